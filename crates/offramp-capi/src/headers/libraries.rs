//! The headers of the libraries, under CUDA's names and HIP's, and the page that lists their calls.

use std::collections::BTreeSet;

use offramp_libraries::Format;

use super::{Function, Header, INCLUDE};
use crate::libraries::{blas, fft, lt, random, rtc, sparse, types};

/// What `library_calls!` notes of a function, as it was written.
pub struct Routine {
    pub name: &'static str,
    /// The letters of each form, with its `T` and its `Factor`.
    pub forms: &'static [(&'static str, [Format; 2])],
    pub parameters: &'static [(&'static str, &'static str)],
}

struct Library {
    name: &'static str,
    header: &'static str,
    /// Its header under HIP's names, and the one that that includes.
    hip_header: [&'static str; 2],
    template: &'static str,
    status: &'static str,
    write_types: fn(&mut Header),
    groups: &'static [(&'static str, &'static [Routine])],
}

const LIBRARIES: &[Library] = &[
    Library {
        name: "cuBLAS",
        header: "cublas_v2.h",
        hip_header: ["hipblas/hipblas.h", "hip_complex.h"],
        template: include_str!("cublas_v2.h.in"),
        status: "cublasStatus_t",
        write_types: blas::types::write_enumerations,
        groups: &[
            ("Handles and copies", blas::handle::ROUTINES),
            ("Level 1", blas::level1::ROUTINES),
            ("Level 2", blas::level2::ROUTINES),
            ("General products", blas::products::ROUTINES),
            ("Level 3", blas::level3::ROUTINES),
            ("Batched solvers", blas::batched::ROUTINES),
        ],
    },
    Library {
        name: "cuBLASLt",
        header: "cublasLt.h",
        hip_header: ["hipblaslt/hipblaslt.h", "../hipblas/hipblas.h"],
        template: include_str!("cublasLt.h.in"),
        status: "cublasStatus_t",
        write_types: |header| {
            lt::types::write_enumerations(header);
            lt::types::write_structures(header);
        },
        groups: &[("All", lt::ROUTINES)],
    },
    Library {
        name: "cuFFT",
        header: "cufft.h",
        hip_header: ["hipfft/hipfft.h", "hip_complex.h"],
        template: include_str!("cufft.h.in"),
        status: "cufftResult",
        write_types: |header| {
            fft::write_enumerations(header);
            fft::write_macros(header);
        },
        groups: &[("All", fft::ROUTINES)],
    },
    Library {
        name: "cuRAND",
        header: "curand.h",
        hip_header: ["hiprand/hiprand.h", "hip_version.h"],
        template: include_str!("curand.h.in"),
        status: "curandStatus",
        write_types: random::write_enumerations,
        groups: &[("From the host", random::ROUTINES)],
    },
    Library {
        name: "cuSPARSE",
        header: "cusparse.h",
        hip_header: ["hipsparse/hipsparse.h", "hip_complex.h"],
        template: include_str!("cusparse.h.in"),
        status: "cusparseStatus_t",
        write_types: sparse::write_enumerations,
        groups: &[("All", sparse::ROUTINES)],
    },
    Library {
        name: "NVRTC",
        header: "nvrtc.h",
        hip_header: ["hip/hiprtc.h", "hip_version.h"],
        template: include_str!("nvrtc.h.in"),
        status: "nvrtcResult",
        write_types: rtc::write_enumerations,
        groups: &[("All", rtc::ROUTINES)],
    },
];

/// HIP's names that do not follow from CUDA's, after the start of their header's name.
const IRREGULAR: &[(&str, &str, &str)] = &[
    ("hipblas/", "hipblasHalf", "__half"),
    ("hipblas/", "hipblasComplex", "cuComplex"),
    ("hipblas/", "hipblasDoubleComplex", "cuDoubleComplex"),
    ("hipblas/", "hipblasDatatype_t", "cudaDataType_t"),
    ("hipblas/", "hipblasStatusToString", "cublasGetStatusName"),
    ("hipblas/", "HIPBLAS_R_16F", "CUDA_R_16F"),
    ("hipblas/", "HIPBLAS_R_16B", "CUDA_R_16BF"),
    ("hipblas/", "HIPBLAS_R_32F", "CUDA_R_32F"),
    ("hipblas/", "HIPBLAS_R_64F", "CUDA_R_64F"),
    ("hipblas/", "HIPBLAS_R_8I", "CUDA_R_8I"),
    ("hipblas/", "HIPBLAS_R_32I", "CUDA_R_32I"),
    ("hipfft/", "HIPFFT_BACKWARD", "CUFFT_INVERSE"),
    ("hip/hiprtc", "hiprtcGetCode", "nvrtcGetPTX"),
    ("hip/hiprtc", "hiprtcGetCodeSize", "nvrtcGetPTXSize"),
];

fn c_type(format: Format) -> &'static str {
    match format {
        Format::F16 => "__half",
        Format::F32 => "float",
        Format::F64 => "double",
        Format::C32 => "cuComplex",
        _ => "cuDoubleComplex",
    }
}

impl Routine {
    fn functions(&self) -> Vec<Function> {
        let form = |name: String, [element, factor]: [Format; 2]| {
            let parameters = self.parameters.iter().map(|(name, r#type)| {
                let meanings = [("<T>", element), ("<Real>", element.real()), ("<Factor>", factor)];
                let spell = |text: String, (word, format)| {
                    text.replace(word, &format!("<{}>", c_type(format)))
                };
                (*name, &*meanings.into_iter().fold(r#type.replace(' ', ""), spell).leak(), "")
            });
            Function {
                name: name.leak(),
                per_thread: "",
                parameters: Vec::from_iter(parameters).leak(),
            }
        };
        match self.forms {
            [] => vec![form(self.name.into(), [Format::F32; 2])],
            forms => forms
                .iter()
                .map(|(letters, formats)| form(format!("cublas{letters}{}", self.name), *formats))
                .collect(),
        }
    }

    fn listed(&self) -> String {
        let (name, letters) =
            (self.name.trim_end_matches("_v2"), Vec::from_iter(self.forms.iter().map(|it| it.0)));
        if letters.is_empty() {
            format!("`{name}`")
        } else {
            format!("`{name}` ({})", letters.join(" "))
        }
    }
}

impl Library {
    fn text(&self) -> String {
        let (mut header, mut versions) = (Header::default(), String::new());
        (self.write_types)(&mut header);
        for (title, routines) in self.groups {
            let functions = Vec::from_iter(routines.iter().flat_map(Routine::functions));
            header.functions(title, self.status, &functions);
            let versioned = functions.iter().filter_map(|it| it.name.strip_suffix("_v2"));
            versions.extend(versioned.map(|name| format!("#define {name} {name}_v2\n")));
        }
        let note =
            "/* Generated from crates/offramp-capi/src/libraries: edit the definitions there. */\n";
        [note, &header.within(self.template).replace("@VERSIONS@\n", &versions)].concat()
    }
}

/// A header that includes `included`, and gives HIP's name to whatever `text` names in CUDA's way.
fn hip_text(own: &str, included: [&str; 2], text: &str) -> String {
    let words = BTreeSet::from_iter(text.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let spelling = |word: &str| {
        let starts = ["cublas", "cufft", "curand", "cusparse", "nvrtc"];
        let start = starts
            .iter()
            .flat_map(|it| [it.to_string(), it.to_uppercase()])
            .find(|it| word.starts_with(it) && word != it)?;
        let hip = if start.starts_with(char::is_lowercase) { "hip" } else { "HIP" };
        Some(format!("{hip}{}", &word[2..])).filter(|it| !words.contains(&**it))
    };
    let regular = words.iter().filter_map(|word| Some((spelling(word)?, *word)));
    let irregular = IRREGULAR
        .iter()
        .filter(|it| own.starts_with(it.0))
        .map(|&(_, hip, cuda)| (hip.into(), cuda));
    let lines = String::from_iter(
        regular.chain(irregular).map(|(hip, cuda)| format!("#define {hip} {cuda}\n")),
    );
    format!(
        "/* HIP's names for {0}. Generated by crates/offramp-capi/src/headers/libraries.rs. */\n#pragma once\n\n\
         #include \"../{0}\"\n#include \"../hip/hip_runtime_api.h\"\n#include \"../hip/library_types.h\"\n#include \"../hip/{1}\"\n\n{lines}",
        included[0], included[1]
    )
}

#[test]
fn the_libraries_headers_are_current() {
    let check = |name: &str, text: &str| {
        expect_test::expect_file![format!("{INCLUDE}/{name}")].assert_eq(text)
    };
    let mut shared = Header::default();
    types::write_enumerations(&mut shared);
    let names = shared.text().split_whitespace().filter_map(|word| word.strip_prefix("CUDA_"));
    let lines = String::from_iter(names.map(|name| format!("#define HIP_{name} CUDA_{name}\n")));
    let note = "/* Generated from crates/offramp-capi/src/libraries/types.rs. */\n#pragma once\n";
    check(
        "hip/library_types.h",
        &format!(
            "{note}\n#include \"../library_types.h\"\n\n#define hipDataType cudaDataType_t\n#define hipLibraryPropertyType libraryPropertyType\n{lines}"
        ),
    );
    check(
        "library_types.h",
        &format!(
            "{note}{}\ntypedef cudaDataType_t cudaDataType;\ntypedef libraryPropertyType libraryPropertyType_t;\n",
            shared.text()
        ),
    );

    for library in LIBRARIES {
        let ([own, other], text) = (library.hip_header, library.text());
        check(library.header, &text);
        check(own, &hip_text(own, [library.header, other], &text));
    }
    let parts = ["curand_kernel.h", "offramp/random/engines.h"]
        .map(|it| std::fs::read_to_string(format!("{INCLUDE}/{it}")).unwrap());
    check(
        "hiprand/hiprand_kernel.h",
        &hip_text("", ["curand_kernel.h", "../hiprand/hiprand.h"], &parts.concat()),
    );
}

#[test]
fn the_table_of_routines_is_current() {
    let rows = LIBRARIES.iter().flat_map(|library| {
        library.groups.iter().map(|(title, routines)| {
            let public = routines.iter().filter(|it| !it.name.ends_with("_internal"));
            format!(
                "| {} | {title} | {} |\n",
                library.name,
                Vec::from_iter(public.map(Routine::listed)).join(", ")
            )
        })
    });
    let page = include_str!("library-calls.md.in").replace("@ROWS@\n", &String::from_iter(rows));
    expect_test::expect_file![format!("{INCLUDE}/../../../docs/library-calls.md")].assert_eq(&page);
}
