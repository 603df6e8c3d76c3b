//! What the flags do with their values.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use super::Applied;
use super::files::{self, Arguments};
use super::lists::{items, macros, paths, words};
use crate::options::{Dialect, Driver, Goal, Language, Operand, Options, Query, TARGETS};
use crate::{child, depfile};

/// The host compiler's flags that take the next argument as their value.
#[rustfmt::skip]
const TAKES_NEXT: &[&str] = &[
    "-D", "-U", "-I", "-include", "-isystem", "-iquote", "-idirafter", "-imacros", "-isysroot",
    "--sysroot", "--param", "-Xclang", "-Xassembler", "-Xpreprocessor", "-mllvm", "-B", "-T", "-u", "-z",
];

const NVML: &str = "-lnvidia-ml";

pub(super) fn output(options: &mut Options, value: &OsStr) -> Applied {
    options.output = Some(non_empty(value, "a file")?.into());
    Ok(())
}

pub(super) fn emit_cuda(options: &mut Options, value: &OsStr) -> Applied {
    options.emit_cuda = Some(non_empty(value, "a file")?.into());
    Ok(())
}

pub(super) fn output_dir(options: &mut Options, value: &OsStr) -> Applied {
    options.output_dir = value.into();
    Ok(())
}

pub(super) fn language(options: &mut Options, value: &OsStr) -> Applied {
    options.language = Some(match value.to_str() {
        Some("cu" | "cuda") => Language::Gpu(Dialect::Cuda),
        Some("hip") => Language::Gpu(Dialect::Hip),
        Some("c++") => Language::Cxx,
        Some("c") => Language::C,
        // It ends the reach of an earlier `-x` before objects, which need no such help.
        Some("none") => return Ok(()),
        _ => return Err("cu, hip, c++ or c"),
    });
    Ok(())
}

/// As with nvcc on Linux, GNU extensions stay on. clang judges the year.
pub(super) fn standard(options: &mut Options, value: &OsStr) -> Applied {
    let name = value.to_str().and_then(|name| name.strip_prefix("gnu").or(name.strip_prefix('c')));
    let name = name.ok_or("a standard such as c++17")?;
    let is_cxx = name.starts_with("++");
    *(if is_cxx { &mut options.cxx_standard } else { &mut options.c_standard }) =
        Some(format!("-std=gnu{name}"));
    Ok(())
}

pub(super) fn header_dirs(options: &mut Options, flag: &str, value: &OsStr) -> Applied {
    for dir in paths(value) {
        options.common.push(joined(flag, &dir));
    }
    Ok(())
}

pub(super) fn pre_include(options: &mut Options, value: &OsStr) -> Applied {
    for file in paths(value) {
        let mut file = file.as_os_str();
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

pub(super) fn macro_flag(options: &mut Options, flag: &str, value: &OsStr) -> Applied {
    let value = non_empty(value, "a macro's name")?;
    // To clang, which hipcc is, a comma is part of the value.
    let macros = if options.driver == Driver::Hipcc { vec![value.into()] } else { macros(value) };
    options.common.extend(macros.iter().map(|definition| joined(flag, definition)));
    Ok(())
}

pub(super) fn library_dirs(options: &mut Options, value: &OsStr) -> Applied {
    for dir in paths(value) {
        options.add_link_flag(joined("-L", &dir));
    }
    Ok(())
}

pub(super) fn libraries(options: &mut Options, value: &OsStr) -> Applied {
    for name in items(value) {
        match name.to_str() {
            Some("nvidia-ml") => options.add_link_flag(NVML),
            Some(name) if crate::RUNTIME_NAMES.iter().any(|(ours, _)| *ours == name) => {}
            // clang's code calls its own OpenMP library, which offers GCC's calls too. With both,
            // one would start the threads and the other be asked their numbers.
            Some("gomp") => options.add_link_flag("-fopenmp"),
            _ => options.add_link_flag(joined("-l", &name)),
        }
    }
    Ok(())
}

/// NVML is offramp's, unless `-L` names a folder that has another.
pub(super) fn keep_own_nvml(options: &mut Options) {
    let has_nvml = |dir: &[u8]| Path::new(OsStr::from_bytes(dir)).join("libnvidia-ml.so").exists();
    if !options.link_flags().filter_map(|flag| flag.as_bytes().strip_prefix(b"-L")).any(has_nvml) {
        options.operands.retain(|it| !matches!(it, Operand::LinkFlag(flag) if flag == NVML));
    }
}

pub(super) fn cubin(options: &mut Options) {
    stop_at(options, Goal::Image);
    options.is_cubin = true;
}

pub(super) fn run_arguments(options: &mut Options, value: &OsStr) -> Applied {
    options.run_arguments.extend(words(value));
    Ok(())
}

pub(super) fn template_depth(options: &mut Options, value: &OsStr) -> Applied {
    any_number(options, value)?;
    add_host_flag(options, joined("-ftemplate-depth=", value));
    Ok(())
}

pub(super) fn compile_relocatable(options: &mut Options) {
    stop_at(options, Goal::Objects);
    options.relocatable = true;
}

pub(super) fn relocatable(options: &mut Options, value: &OsStr) -> Applied {
    options.relocatable = boolean(value)?;
    Ok(())
}

/// `-M` and its kin.
pub(super) fn rule(options: &mut Options, goal: Option<Goal>, omits_system_headers: bool) {
    options.stop_at = options.stop_at.max(goal);
    options.rule.is_wanted = true;
    options.rule.omits_system_headers = omits_system_headers;
}

/// `-E` and `-M` stop earlier than `-c`, whichever comes last.
pub(super) fn stop_at(options: &mut Options, goal: Goal) {
    options.stop_at = options.stop_at.max(Some(goal));
}

pub(super) fn rule_file(options: &mut Options, value: &OsStr) -> Applied {
    options.rule.file = Some(non_empty(value, "a file")?.into());
    Ok(())
}

pub(super) fn rule_target(options: &mut Options, value: &OsStr) -> Applied {
    options.rule.targets.push(value.as_bytes().into());
    Ok(())
}

pub(super) fn quoted_rule_target(options: &mut Options, value: &OsStr) -> Applied {
    options.rule.targets.push(depfile::quote(value.as_ref()));
    Ok(())
}

pub(super) fn options_files(
    _: &mut Options,
    rest: &mut Arguments,
    value: &OsStr,
) -> Result<(), String> {
    paths(value).iter().rev().try_for_each(|path| rest.insert_file(path.as_ref()))
}

/// clang compiles all host code. But MPI's compilers are wrappers, which can say what they add.
pub(super) fn host_compiler(
    options: &mut Options,
    rest: &mut Arguments,
    value: &OsStr,
) -> Result<(), String> {
    if !Path::new(value).file_name().is_some_and(|name| name.as_bytes().starts_with(b"mpi")) {
        options.host_compiler = Some(value.into());
        return Ok(());
    }
    let fail =
        |cause: &dyn std::fmt::Display| format!("cannot run `{} -show`: {cause}", value.display());
    let shown = child::output(Command::new(value).arg("-show"));
    let shown = shown.map_err(|cause| fail(&cause))?;
    let line = files::split(&shown.stdout).filter(|_| shown.status.success());
    let mut line = line.ok_or_else(|| fail(&"it printed no command"))?;
    line.next();
    rest.insert(line);
    options.forwards_unknown = true;
    Ok(())
}

/// A line with one of hipcc's own flags is hipcc's.
pub(super) fn amd_architecture(options: &mut Options, value: &OsStr) -> Applied {
    options.forwards_unknown = true;
    // Features, as in `gfx90a:xnack-`, change nothing here.
    for name in value.to_string_lossy().split(',').filter_map(|it| it.split(':').next()) {
        if !options.amd_architectures.iter().any(|known| known == name) {
            options.amd_architectures.push(name.into());
        }
    }
    Ok(())
}

/// Gives the host compiler a flag that is not in the table, with its value.
pub(super) fn forward(flag: &OsStr, rest: &mut Arguments, options: &mut Options) {
    if flag.as_bytes().starts_with(b"-Wl,") {
        return options.add_link_flag(flag);
    }
    let value = if takes_next(flag) { rest.next() } else { None };
    [flag.into()].into_iter().chain(value).for_each(|word| add_host_flag(options, word));
}

pub(super) fn optimise(options: &mut Options, value: &OsStr) -> Applied {
    let level = match value.as_bytes() {
        [b'0'..=b'3' | b's' | b'z' | b'g'] | b"fast" => value,
        [b'4'..=b'9'] => OsStr::new("3"),
        _ => return Err("a level from 0 to 3"),
    };
    options.host.push(joined("-O", level));
    Ok(())
}

pub(super) fn blocks(options: &mut Options, value: &OsStr) -> Applied {
    let count = value.to_str().and_then(|text| text.parse::<i32>().ok()).filter(|&count| count > 0);
    options.blocks = Some(count.ok_or("a number from 1 to 2147483647")?.unsigned_abs());
    Ok(())
}

/// To nvcc it is the number of compilations at a time, which has no effect here.
pub(super) fn threads(options: &mut Options, value: &OsStr) -> Applied {
    options.threads = Some(value.to_str().and_then(|text| text.parse().ok()).ok_or("a number")?);
    Ok(())
}

pub(super) fn line_info(options: &mut Options) {
    options.device.push("-gline-directives-only".into());
}

pub(super) fn device_debug(options: &mut Options) {
    // Unlike -lineinfo, this marks the PTX as being for a debugger.
    options.device_code.push("-O0".into());
    options.device.extend(["-Xclang", "-debug-info-kind=line-tables-only"].map(Into::into));
    options.declares_variables = true;
    options.common.push("-D__CUDACC_DEBUG__".into());
}

pub(super) fn architecture(options: &mut Options, value: &OsStr) -> Applied {
    let name = value.to_str().unwrap_or_default();
    options.is_native = name == "native";
    options.architectures = match name {
        "native" => Vec::new(),
        "all" => TARGETS.into(),
        "all-major" => TARGETS.into_iter().filter(|target| target % 10 == 0).collect(),
        _ => vec![capability(name).ok_or("an architecture such as sm_70")?],
    };
    Ok(())
}

fn capability(name: &str) -> Option<u32> {
    let number = name.strip_prefix("sm_").or(name.strip_prefix("compute_"))?;
    number.trim_end_matches(['a', 'f']).parse().ok()
}

pub(super) fn generate_code(options: &mut Options, value: &OsStr) -> Applied {
    const EXPECTED: &str = "a pair such as arch=compute_70,code=sm_70";
    let mut parts = value.to_str().unwrap_or_default().split(',');
    let name = parts.find_map(|part| part.strip_prefix("arch=")).ok_or(EXPECTED)?;
    options.further_architectures.push(capability(name.trim_matches('"')).ok_or(EXPECTED)?);
    Ok(())
}

pub(super) fn machine(_: &mut Options, value: &OsStr) -> Applied {
    if value == "64" { Ok(()) } else { Err("only 64") }
}

pub(super) fn any_number(_: &mut Options, value: &OsStr) -> Applied {
    value.to_str().and_then(|text| text.parse::<u32>().ok()).map(drop).ok_or("a number")
}

pub(super) fn default_stream(options: &mut Options, value: &OsStr) -> Applied {
    const PER_THREAD: &str = "-DCUDA_API_PER_THREAD_DEFAULT_STREAM";
    match value.to_str() {
        Some("legacy" | "null") => options.common.retain(|flag| flag != PER_THREAD),
        Some("per-thread") => options.common.push(PER_THREAD.into()),
        _ => return Err("legacy, null or per-thread"),
    }
    Ok(())
}

pub(super) fn set(setting: &mut Option<bool>, value: &OsStr) -> Applied {
    *setting = Some(boolean(value)?);
    Ok(())
}

fn boolean(value: &OsStr) -> Result<bool, &'static str> {
    value.to_str().and_then(|value| value.parse().ok()).ok_or("true or false")
}

pub(super) fn host_flags(options: &mut Options, value: &OsStr) -> Applied {
    words(value).into_iter().for_each(|flag| add_host_flag(options, flag));
    Ok(())
}

pub(super) fn add_host_flag(options: &mut Options, flag: OsString) {
    // Both passes must read the source alike. Other flags would change the device's code.
    #[rustfmt::skip]
    const BOTH_PASSES: &[&str] = &[
        "-D", "-U", "-I", "-i", "--sysroot", "-Xpreprocessor", "-stdlib=", "-std=", "-W",
        "-pthread",
    ];
    // The same for these, after `-f` or `-fno-`.
    #[rustfmt::skip]
    const LANGUAGE: &[&str] = &[
        "signed-char", "unsigned-char", "short-enums", "short-wchar", "pack-struct", "char8_t",
        "exceptions", "rtti", "openmp", "ms-extensions", "operator-names", "constexpr-",
        "template-", "bracket-depth", "macro-prefix-map", "file-prefix-map",
    ];
    if let Some(query) =
        ["--version", "-dumpversion", "-dumpfullversion"].iter().find(|it| flag == **it)
    {
        options.query.get_or_insert(Query::Host(query));
        return;
    }
    if flag == "-w" {
        options.is_quiet = true;
        return;
    }
    // A value goes where its flag went, though it may come in an `-Xcompiler` of its own.
    let decider = options.host.last().filter(|last| takes_next(last)).unwrap_or(&flag);
    let decider = decider.to_string_lossy();
    let feature = decider.strip_prefix("-fno-").or(decider.strip_prefix("-f")).unwrap_or_default();
    if BOTH_PASSES.iter().any(|start| decider.starts_with(start))
        || LANGUAGE.iter().any(|start| feature.starts_with(start)) && feature != "openmp-simd"
    {
        options.device.push(flag.clone());
    }
    options.host.push(flag);
}

/// The host compiler's `flags`, less those that take the next as their value, and those values.
pub(crate) fn without_values(flags: &[OsString]) -> impl Iterator<Item = &str> {
    let mut is_value = false;
    let alone = flags.iter().filter(move |flag| {
        let was_value = std::mem::replace(&mut is_value, takes_next(flag));
        !was_value && !is_value
    });
    alone.filter_map(|flag| flag.to_str())
}

/// hipcc gives clang's flags to the device too. These change what its code computes.
pub(super) fn apply_to_hip_device(options: &mut Options, flag: &OsStr) {
    let math = &mut options.math;
    match flag.to_str().unwrap_or_default() {
        "-ffp-contract=off" => math.contract = Some(false),
        "-ffp-contract=on" | "-ffp-contract=fast" => math.contract = Some(true),
        "-fgpu-flush-denormals-to-zero" => math.flush_subnormals = Some(true),
        "-fno-gpu-flush-denormals-to-zero" => math.flush_subnormals = Some(false),
        "-fwrapv" | "-fno-strict-overflow" => options.device.push(flag.into()),
        _ => {}
    }
}

fn takes_next(flag: &OsStr) -> bool {
    TAKES_NEXT.iter().any(|name| flag == *name)
}

pub(super) fn linker_flags(options: &mut Options, value: &OsStr) -> Applied {
    for flag in words(value) {
        options.add_link_flag("-Xlinker");
        options.add_link_flag(flag);
    }
    Ok(())
}

fn non_empty<'a>(value: &'a OsStr, expected: &'static str) -> Result<&'a OsStr, &'static str> {
    if value.is_empty() { Err(expected) } else { Ok(value) }
}

fn joined(flag: &str, value: &OsStr) -> OsString {
    [flag.as_ref(), value].into_iter().collect()
}
