//! A folder shaped like CUDA's toolkit and like ROCm, and what build tools expect to be told of it.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use offramp_cache::folders;
use offramp_toolchain::{Clang, Driver, Error, Options, RUNTIME_NAMES, data, unpack_headers};

use crate::tools::TOOLS;
use crate::{python, runtime};

/// The releases that it stands in for.
const CUDA_VERSION: &str = "12.0.0";
pub const HIP_VERSION: &str = "6.0.0";

/// The names by which `offramp` is `offramp cc`.
pub const COMPILERS: [(&str, Driver); 3] =
    [("nvcc", Driver::Nvcc), ("hipcc", Driver::Hipcc), ("amdclang++", Driver::Hipcc)];

/// What CMake's `find_package(hip)` and its HIP language read.
const CMAKE_FILES: [(&str, &str); 3] = [
    ("hip/hip-config.cmake", include_str!("cmake/hip-config.cmake")),
    ("hip/hip-config-version.cmake", include_str!("cmake/hip-config-version.cmake")),
    ("hip-lang/hip-lang-config.cmake", include_str!("cmake/hip-lang-config.cmake")),
];

/// The folder. It lies beside the library, and lasts as long.
pub struct Toolkit(PathBuf);

impl Toolkit {
    /// Makes the folder, or mends it.
    pub fn unpack() -> Result<Self, Error> {
        let (library, headers) = (runtime::unpack_for_keeps()?, unpack_headers()?);
        let root = library.with_file_name("toolkit");
        fill(&root, &library, &headers).map_err(Error::io("make a toolkit in", &root))?;
        Ok(Self(root))
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    /// What leads build tools here. The search paths serve files that name /usr/local/cuda outright.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, OsString)> {
        let first_in = |name, dir: PathBuf, default: Option<&str>| {
            let mut list = dir.into_os_string();
            let old = env::var_os(name).filter(|old| !old.is_empty());
            list.extend(
                old.or(default.map(Into::into)).into_iter().flat_map(|old| [":".into(), old]),
            );
            (name, list)
        };
        let mut headers = self.0.join("include").into_os_string();
        // A bad OFFRAMP_CCCL is the compiler's to report.
        let cccl = offramp_toolchain::cccl_folder().ok().flatten();
        headers.extend(cccl.into_iter().flat_map(|folder| [":".into(), folder.into_os_string()]));
        let roots = ["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "HIP_PATH", "ROCM_PATH"];
        roots.map(|name| (name, self.0.clone().into())).into_iter().chain([
            // CMake refuses a compiler that is called hipcc.
            ("HIPCXX", self.0.join("bin/amdclang++").into()),
            ("CUDACXX", self.0.join("bin/nvcc").into()),
            first_in("PATH", self.0.join("bin"), Some(offramp_toolchain::DEFAULT_PATH)),
            first_in("CPATH", headers.into(), None),
            // Not lib64, which CMake would then never name, so that its build worked only here.
            first_in("LIBRARY_PATH", self.0.join("lib"), None),
            // The library's own folder, where frameworks find it as libcuda.
            first_in("LD_LIBRARY_PATH", self.0.with_file_name(""), None),
            first_in("PYTHONPATH", self.0.join("python"), None),
        ])
    }

    /// The lines of `nvcc -v` from which CMake learns the folder, how to link, and the default target.
    pub fn describe(&self, clang: &Clang, options: &Options) -> String {
        let (top, clang) = (self.0.display(), clang.path().display());
        let libraries = format!("\"-L{top}/lib64\"");
        format!(
            "#$ target -arch compute_{}\n\
             #$ TOP={top}\n\
             #$ INCLUDES=\"-I{top}/include\"\n\
             #$ LIBRARIES={libraries}\n\
             #$ \"{clang}\" {libraries} -lcudart\n",
            options.architecture()
        )
    }
}

/// The answer to `--version`. Build tools search it for the vendor's own phrases.
pub fn version(driver: Driver) -> String {
    let role = match driver {
        Driver::Nvcc => format!(
            "nvcc: NVIDIA (R) Cuda compiler driver\nCuda compilation tools, release 12.0, V{CUDA_VERSION}"
        ),
        Driver::Hipcc => format!("hipcc\nHIP version: {HIP_VERSION}"),
    };
    format!("offramp {}, standing in for {role}\n", env!("CARGO_PKG_VERSION"))
}

fn fill(root: &Path, library: &Path, headers: &Path) -> io::Result<()> {
    // CMake wants the folder and clang the file, though they need nothing from either.
    let (libdevice, clang) = (root.join("nvvm/libdevice/libdevice.10.bc"), Clang::find().ok());
    folders::create(&root.join("nvvm/libdevice"))?;
    if let Some(bitcode) =
        clang.as_ref().filter(|_| !libdevice.exists()).and_then(Clang::empty_bitcode)
    {
        data::ensure(&libdevice, &bitcode)?;
    }
    data::ensure(&root.join("version.txt"), format!("CUDA Version {CUDA_VERSION}\n").as_bytes())?;
    let versions = serde_json::json!({"cuda": {"name": "CUDA SDK", "version": CUDA_VERSION}});
    data::ensure(&root.join("version.json"), format!("{versions:#}\n").as_bytes())?;
    for (name, text) in CMAKE_FILES {
        let text = text.replace("@VERSION@", HIP_VERSION);
        data::ensure(&root.join("lib/cmake").join(name), text.as_bytes())?;
    }
    data::ensure(&root.join(".info/version"), format!("{HIP_VERSION}\n").as_bytes())?;
    data::ensure_link(&root.join("include"), headers)?;
    python::unpack(&root.join("python"))?;
    for name in COMPILERS.map(|(name, _)| name).into_iter().chain(TOOLS.map(|tool| tool.name)) {
        data::ensure_link(&root.join("bin").join(name), &library.with_file_name("offramp"))?;
    }

    // Through a linker script, unlike a link, any compiler records the library's whole path.
    let library = library.as_os_str().as_bytes();
    if library.contains(&b'"') {
        return Err(io::Error::other("a linker script cannot name a path that contains `\"`"));
    }
    let mut script = [b"INPUT(\"", library, b"\")\n"].concat();
    // g++ would link only its own OpenMP library, which the code of a CUDA file cannot call.
    if let Some(openmp) = clang.and_then(|clang| clang.openmp_library()) {
        script.extend([b"INPUT(AS_NEEDED(\"", openmp.as_os_str().as_bytes(), b"\"))\n"].concat());
    }
    data::ensure(&root.join("lib64/stubs/libcuda.so"), &script)?;
    for (name, _) in RUNTIME_NAMES {
        let extension = if name.ends_with("_static") || matches!(*name, "cudadevrt" | "culibos") {
            "a"
        } else {
            "so"
        };
        for dir in ["lib", "lib64"] {
            data::ensure(&root.join(format!("{dir}/lib{name}.{extension}")), &script)?;
        }
    }
    Ok(())
}
