//! NVRTC and hipRTC: from source in memory to PTX.

use std::ffi::OsString;
use std::path::Path;

use offramp_abi::compile::{SourceFailure, SourceReply, SourceRequest};
use serde_json::json;

use crate::compile::{Compiler, Log};
use crate::options::Dialect;
use crate::{Clang, Error, Options, Source};

/// Where clang is told that the headers in memory are.
const HEADERS: &str = "/offramp-headers-in-memory/";
/// With a number, a variable that points to what a name expression names.
const POINTER: &str = "__offramp_name_expression_";

/// Options that only NVRTC has, and that change nothing here.
const IGNORED: &[&str] = &[
    "builtin-initializer-list",
    "builtin-move-forward",
    "device-int128",
    "dopt",
    "minimal",
    "no-source-include",
    "extensible-whole-program",
    "ewp",
    "version-ident",
    "dQ",
    "pch",
    "no-cache",
];

/// NVRTC has no C library, so programs define these themselves, and often as other types than glibc's.
const INTEGER_TYPES: &[&str] =
    &["int8_t", "int64_t", "uint64_t", "intptr_t", "uintptr_t", "size_t", "ptrdiff_t"];

/// Compiles a program that was given to NVRTC or hipRTC.
pub fn compile_at_run_time(request: &SourceRequest) -> SourceReply {
    let mut log = Log::default();
    let output =
        compile(request, &mut log).map_err(|error| error.with_diagnostics(&log.diagnostics));
    let text = output
        .as_ref()
        .err()
        .map_or_else(|| log.diagnostics.to_string(), |error| format!("{error}\n"));
    let output = output.map_err(|error| match error {
        Error::Usage(_) => SourceFailure::Option,
        Error::Failed { .. } => SourceFailure::Source,
        _ => SourceFailure::Compiler,
    });
    SourceReply { output, log: text.replace(HEADERS, "") }
}

fn compile(request: &SourceRequest, log: &mut Log) -> Result<(String, Vec<String>), Error> {
    let (flags, mut prelude) = translate(request);
    let options = Options::from_flags(flags)?;
    if let Some(input) = options.inputs().next() {
        return Err(Error::Usage(format!("`{}` is not an option", input.display())));
    }
    let texts = || request.headers.iter().map(|(_, text)| text).chain([&request.text]);
    for name in INTEGER_TYPES.iter().filter(|name| texts().any(|text| defines_type(text, name))) {
        prelude.push(format!("#define {name} __offramp_own_{name}"));
    }
    let (clang, dialect) =
        (Clang::find()?, if request.is_hip { Dialect::Hip } else { Dialect::Cuda });
    let compiler = Compiler::new(&clang, &options)?;

    let mut text = format!(
        "{}\n#line 1\n{}\n\n",
        prelude.join("\n"),
        request.text.trim_start_matches('\u{feff}')
    );
    if prelude.iter().any(|line| line.starts_with("#pragma")) {
        text += "#pragma clang force_cuda_host_device end\n";
    }
    for (number, expression) in request.expressions.iter().enumerate() {
        text += "#line 1 \"name expression\"\n";
        text += &format!(
            "extern \"C\" {{ __device__ void *{POINTER}{number} = (void *)({expression}); }}\n"
        );
    }
    let source = Source::Text { name: &request.name, text: &text };
    let ptx =
        compiler.ptx_with(source, dialect, header_flags(&compiler, &request.headers)?, log)?;

    let lowered = request.expressions.iter().enumerate().map(|(number, expression)| {
        let value = ptx
            .split_once(&format!(" {POINTER}{number} = "))
            .and_then(|(_, rest)| rest.split(';').next());
        let symbol = value.map(|it| it.trim_start_matches("generic(").trim_end_matches(')'));
        let is_name = |it: &&str| !it.starts_with(char::is_numeric) && !it.contains('+');
        symbol.filter(is_name).map(String::from).ok_or_else(|| Error::Failed {
            summary: format!("`{expression}` is neither a kernel nor the address of a variable"),
            diagnostics: String::new(),
        })
    });
    let kept = ptx.split_inclusive('\n').filter(|line| !line.contains(POINTER));
    Ok((kept.collect(), lowered.collect::<Result<_, _>>()?))
}

/// nvcc's flags for the options, and the lines that go before the source.
fn translate(request: &SourceRequest) -> (Vec<String>, Vec<String>) {
    let (mut flags, mut prelude) = match request.is_hip {
        true => (
            vec!["-x=hip".into()],
            vec!["#define __HIPCC_RTC__ 1".into(), "#include <hip/hip_runtime.h>".into()],
        ),
        false => (Vec::new(), vec!["#define __CUDACC_RTC__ 1".to_owned()]),
    };
    for option in request.options.iter().map(|it| it.trim()).filter(|it| !it.is_empty()) {
        // A value may follow its option in the same string.
        let (word, spaced) = option.split_once(' ').filter(|(word, _)| !word.contains('=')).unzip();
        let option = word.unwrap_or(option);
        let (name, value) = option
            .trim_start_matches('-')
            .split_once('=')
            .unwrap_or((option.trim_start_matches('-'), ""));
        match name {
            "device-as-default-execution-space" | "default-device" => {
                if !prelude.iter().any(|line| line.starts_with("#pragma")) {
                    prelude.push("#pragma clang force_cuda_host_device begin".into());
                }
            }
            "device-c" | "dc" => flags.push("-rdc=true".into()),
            "gpu-architecture" | "arch" if value.starts_with("gfx") => {
                flags.push(format!("--offload-arch={value}"))
            }
            "offload-arch" if value.starts_with("sm_") => flags.push(format!("-arch={value}")),
            _ if IGNORED.contains(&name) => {}
            // Unlike nvcc, NVRTC takes no lists.
            _ => flags.extend(
                [option].into_iter().chain(spaced.map(str::trim)).map(|it| it.replace(',', "\\,")),
            ),
        }
    }
    (flags, prelude)
}

fn defines_type(text: &str, name: &str) -> bool {
    text.split(';').any(|statement| {
        let words = Vec::from_iter(
            statement.split(|c: char| c.is_whitespace() || c == '=').filter(|it| !it.is_empty()),
        );
        let is_alias =
            statement.contains('=') && words.windows(2).any(|pair| pair == ["using", name]);
        is_alias || words.contains(&"typedef") && words.last() == Some(&name)
    })
}

/// A header's name may be any path, so it is only a name in clang's virtual file system.
fn header_flags(
    compiler: &Compiler<'_>,
    headers: &[(String, String)],
) -> Result<Vec<OsString>, Error> {
    let mut roots = Vec::new();
    for (name, text) in headers {
        let (name, file) =
            (Path::new(HEADERS).join(name), compiler.write_scratch("header.h", text)?);
        roots.push(
            json!({"type": "file", "name": name, "external-contents": file.to_string_lossy()}),
        );
    }
    if roots.is_empty() {
        return Ok(Vec::new());
    }
    let overlay = json!({"version": 0, "use-external-names": false, "roots": roots});
    let overlay = compiler.write_scratch("headers.json", overlay.to_string())?;
    // offramp's own headers must find the system's, whatever the program has in their place.
    let searched = ["-iquote", HEADERS, "-idirafter", HEADERS, "-ivfsoverlay"].map(OsString::from);
    Ok(searched.into_iter().chain([overlay.into()]).collect())
}
