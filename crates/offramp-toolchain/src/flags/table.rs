//! nvcc's flags, and what each means to clang. A new flag is a new row.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use super::Action::{Joined, Switch, Unsupported, Value};
use super::{Action, Applied, Flag};
use crate::options::{Goal, Language, Options};

const fn flag(names: &'static [&'static str], help: &'static str, action: Action) -> Flag {
    Flag { names, action, help }
}

const fn ignored(names: &'static [&'static str]) -> Flag {
    flag(names, "", Switch(|_| ()))
}

const fn ignored_with_value(names: &'static [&'static str]) -> Flag {
    flag(names, "", Value("", |_, _| Ok(())))
}

#[rustfmt::skip]
pub(super) const FLAGS: &[Flag] = &[
    flag(&["-o", "--output-file"], "Write the result here", Value("FILE", output)),
    flag(&["-c", "--compile"], "Stop at an object for each source", Switch(|o| o.stop_at = Some(Goal::Objects))),
    flag(&["-ptx", "--ptx"], "Stop at the PTX of each source", Switch(|o| o.stop_at = Some(Goal::Ptx))),
    flag(&["-shared", "--shared"], "Build a shared library", Switch(|o| o.shared = true)),
    flag(&["-x", "--x"], "The language of every source", Value("cu|c++|c", language)),
    flag(&["-std", "--std"], "The language standard; c++17 by default", Value("c++NN", standard)),

    flag(&["-I", "--include-path"], "Search here for headers", Joined("DIR", |o, v| header_dirs(o, "-I", v))),
    flag(&["-isystem", "--system-include"], "Search here for system headers", Joined("DIR", |o, v| header_dirs(o, "-isystem", v))),
    flag(&["-include", "--pre-include"], "Include this before each source", Value("FILE", pre_include)),
    flag(&["-D", "--define-macro"], "Define a macro", Joined("NAME[=VALUE]", |o, v| macro_flag(o, "-D", v))),
    flag(&["-U", "--undefine-macro"], "Undefine a macro", Joined("NAME", |o, v| macro_flag(o, "-U", v))),
    flag(&["-L", "--library-path"], "Search here for libraries", Joined("DIR", library_dirs)),
    flag(&["-l", "--library"], "Link a library; cudart and cuda are built in", Joined("NAME", libraries)),

    flag(&["-O", "--optimize"], "Optimise host code; device code always is", Joined("LEVEL", optimise)),
    flag(&["-g", "--debug"], "Debug information for host code", Switch(|o| o.host.push("-g".into()))),
    flag(&["-lineinfo", "--generate-line-info"], "Line information for device code", Switch(line_info)),
    flag(&["-G", "--device-debug"], "The same, and define __CUDACC_DEBUG__", Switch(device_debug)),
    flag(&["-arch", "--gpu-architecture"], "The compute capability; 7.0 at least", Value("sm_NN", architecture)),
    flag(&["-gencode", "--generate-code"], "The same; the lowest one named is used", Value("arch=...", generate_code)),

    flag(&["--use_fast_math", "-use_fast_math"], "Faster, less exact float functions", Switch(|o| o.math.fast = true)),
    flag(&["--fmad", "-fmad"], "Fuse multiplies with adds; true by default", Value("BOOL", |o, v| set(&mut o.math.contract, v))),
    flag(&["--ftz", "-ftz"], "Flush subnormal floats to zero", Value("BOOL", |o, v| set(&mut o.math.flush_subnormals, v))),
    flag(&["--prec-div", "-prec-div"], "Round float division exactly", Value("BOOL", |o, v| set(&mut o.math.precise_division, v))),
    flag(&["--prec-sqrt", "-prec-sqrt"], "Round float square roots exactly", Value("BOOL", |o, v| set(&mut o.math.precise_sqrt, v))),
    flag(&["--expt-relaxed-constexpr", "-expt-relaxed-constexpr"], "Always allowed; defines its macro",
        Switch(|o| o.common.push("-D__CUDACC_RELAXED_CONSTEXPR__".into()))),
    flag(&["--extended-lambda", "-extended-lambda", "--expt-extended-lambda", "-expt-extended-lambda"], "Always allowed; defines its macro",
        Switch(|o| o.common.push("-D__CUDACC_EXTENDED_LAMBDA__".into()))),

    flag(&["--default-stream", "-default-stream"], "legacy, the default, or per-thread", Value("KIND", default_stream)),

    flag(&["-Xcompiler", "--compiler-options"], "Flags for the host compiler, clang", Value("A,B", host_flags)),
    flag(&["-Xlinker", "--linker-options"], "Flags for the linker", Value("A,B", linker_flags)),
    flag(&["-w", "--disable-warnings"], "No warnings", Switch(|o| o.common.push("-w".into()))),
    flag(&["-v", "--verbose"], "Print each command", Switch(|o| o.verbose = true)),

    ignored(&["-m64", "--m64"]),
    ignored(&["-link", "--link"]),
    ignored(&["-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets"]),
    ignored_with_value(&["-code", "--gpu-code"]),
    ignored_with_value(&["-cudart", "--cudart"]),
    ignored_with_value(&["-Xptxas", "--ptxas-options"]),
    ignored_with_value(&["-maxrregcount", "--maxrregcount"]),

    flag(&["-rdc", "--relocatable-device-code", "-dc", "--device-c", "-dlink", "--device-link"], "", Unsupported),
    flag(&["-lib", "--lib", "-lto", "--lto", "-ltoir", "--ltoir", "-ldir", "--libdevice-directory"], "", Unsupported),
];

fn output(options: &mut Options, value: &OsStr) -> Applied {
    options.output = Some(non_empty(value, "a file")?.into());
    Ok(())
}

fn language(options: &mut Options, value: &OsStr) -> Applied {
    options.language = Some(match value.to_str() {
        Some("cu" | "cuda") => Language::Cuda,
        Some("c++") => Language::Cxx,
        Some("c") => Language::C,
        _ => return Err("cu, c++ or c"),
    });
    Ok(())
}

/// As with nvcc on Linux, GNU extensions stay on. clang judges the year.
fn standard(options: &mut Options, value: &OsStr) -> Applied {
    let name = value.to_str().and_then(|name| name.strip_prefix("gnu").or(name.strip_prefix('c')));
    let name = name.ok_or("a standard such as c++17")?;
    let is_cxx = name.starts_with("++");
    *(if is_cxx { &mut options.cxx_standard } else { &mut options.c_standard }) =
        Some(format!("-std=gnu{name}"));
    Ok(())
}

fn header_dirs(options: &mut Options, flag: &str, value: &OsStr) -> Applied {
    for dir in paths(value) {
        options.common.push(joined(flag, dir));
        options.search_dirs.push(dir.into());
    }
    Ok(())
}

fn pre_include(options: &mut Options, value: &OsStr) -> Applied {
    for mut file in paths(value) {
        // clang pastes the path between quotes, so it must be told of such a folder another way.
        let path = Path::new(file);
        if let Some((dir, name)) = path.parent().zip(path.file_name())
            && dir.as_os_str().as_bytes().contains(&b'"')
        {
            header_dirs(options, "-iquote", dir.as_os_str())?;
            file = name;
        }
        options.pre_includes.push(joined("--include=", file));
    }
    Ok(())
}

fn macro_flag(options: &mut Options, flag: &str, value: &OsStr) -> Applied {
    options.common.push(joined(flag, non_empty(value, "a macro's name")?));
    Ok(())
}

fn library_dirs(options: &mut Options, value: &OsStr) -> Applied {
    for dir in paths(value) {
        options.link.push(joined("-L", dir));
        options.search_dirs.push(dir.into());
    }
    Ok(())
}

fn libraries(options: &mut Options, value: &OsStr) -> Applied {
    const BUILT_IN: [&str; 4] = ["cudart", "cudart_static", "cudadevrt", "cuda"];
    let wanted = list(value).filter(|name| !BUILT_IN.iter().any(|built_in| name == built_in));
    options.link.extend(wanted.map(|name| joined("-l", name)));
    Ok(())
}

fn optimise(options: &mut Options, value: &OsStr) -> Applied {
    let level = match value.as_bytes() {
        [b'0'..=b'3' | b's' | b'z' | b'g'] => value,
        [b'4'..=b'9'] => OsStr::new("3"),
        _ => return Err("a level from 0 to 3"),
    };
    options.host.push(joined("-O", level));
    Ok(())
}

fn line_info(options: &mut Options) {
    options.device.push("-gline-directives-only".into());
}

fn device_debug(options: &mut Options) {
    line_info(options);
    options.common.push("-D__CUDACC_DEBUG__".into());
}

fn architecture(options: &mut Options, value: &OsStr) -> Applied {
    let name = value.to_str().unwrap_or_default();
    if !matches!(name, "native" | "all" | "all-major") {
        let number = name.strip_prefix("sm_").or(name.strip_prefix("compute_"));
        let number = number.and_then(|number| number.trim_end_matches(['a', 'f']).parse().ok());
        options.architectures.push(number.ok_or("an architecture such as sm_70")?);
    }
    Ok(())
}

fn generate_code(options: &mut Options, value: &OsStr) -> Applied {
    const EXPECTED: &str = "a pair such as arch=compute_70,code=sm_70";
    let mut parts = value.to_str().unwrap_or_default().split(',');
    let name = parts.find_map(|part| part.strip_prefix("arch=")).ok_or(EXPECTED)?;
    architecture(options, name.trim_matches('"').as_ref()).map_err(|_| EXPECTED)
}

fn default_stream(options: &mut Options, value: &OsStr) -> Applied {
    match value.to_str() {
        Some("legacy" | "null") => {}
        Some("per-thread") => options.common.push("-DCUDA_API_PER_THREAD_DEFAULT_STREAM".into()),
        _ => return Err("legacy, null or per-thread"),
    }
    Ok(())
}

fn set(setting: &mut Option<bool>, value: &OsStr) -> Applied {
    *setting = Some(value.to_str().and_then(|value| value.parse().ok()).ok_or("true or false")?);
    Ok(())
}

fn host_flags(options: &mut Options, value: &OsStr) -> Applied {
    // Both passes must read the source alike. Other flags would change the device's code.
    const BOTH_PASSES: &[&str] = &[
        "-D",
        "-U",
        "-I",
        "-W",
        "-w",
        "-std=",
        "-fsigned-char",
        "-funsigned-char",
        "-fshort-enums",
        "-fno-exceptions",
        "-fno-rtti",
        "-fopenmp",
    ];
    for flag in words(value) {
        let bytes = flag.as_bytes();
        let is_value = options
            .host
            .last()
            .is_some_and(|last| ["-D", "-U", "-I"].iter().any(|name| last == name));
        if is_value || BOTH_PASSES.iter().any(|start| bytes.starts_with(start.as_bytes())) {
            options.device.push(flag.clone());
        }
        options.host.push(flag);
    }
    Ok(())
}

fn linker_flags(options: &mut Options, value: &OsStr) -> Applied {
    options.link.extend(words(value).into_iter().flat_map(|flag| ["-Xlinker".into(), flag]));
    Ok(())
}

fn non_empty<'a>(value: &'a OsStr, expected: &'static str) -> Result<&'a OsStr, &'static str> {
    if value.is_empty() { Err(expected) } else { Ok(value) }
}

fn joined(flag: &str, value: &OsStr) -> OsString {
    [flag.as_ref(), value].into_iter().collect()
}

fn list(value: &OsStr) -> impl Iterator<Item = &OsStr> {
    let items = value.as_bytes().split(|&byte| byte == b',');
    items.filter(|item| !item.is_empty()).map(OsStr::from_bytes)
}

/// A list of paths, unless the commas are part of one that exists.
fn paths(value: &OsStr) -> impl Iterator<Item = &OsStr> {
    let items = if Path::new(value).exists() { vec![value] } else { list(value).collect() };
    items.into_iter()
}

/// Splits at commas and spaces, except after a backslash, as nvcc and then its shell do. Quotes
/// around the whole value, which build files often add, are dropped.
fn words(value: &OsStr) -> Vec<OsString> {
    let value = match value.as_bytes() {
        [b'"', inner @ .., b'"'] if !inner.contains(&b'"') => inner,
        value => value,
    };
    let mut words = vec![Vec::new()];
    let mut bytes = value.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        let is_separator = |byte: &u8| matches!(byte, b',' | b' ');
        if is_separator(&byte) {
            words.push(Vec::new());
        } else if let Some(word) = words.last_mut() {
            word.push(bytes.next_if(|next| byte == b'\\' && is_separator(next)).unwrap_or(byte));
        }
    }
    words.into_iter().filter(|word| !word.is_empty()).map(OsString::from_vec).collect()
}
