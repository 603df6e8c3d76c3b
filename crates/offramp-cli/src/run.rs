//! `offramp run`: builds a program, or finds it in the cache, and becomes it.

use std::convert::Infallible;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use offramp_toolchain::{Clang, Error, Goal, Options, Reusable, Scratch, Slot};
use rustix::fs::{MemfdFlags, memfd_create};

use crate::args::Run;
use crate::{Result, runtime};

const DEVICE: &str = "OFFRAMP_DEVICE";

/// A built program.
struct Program {
    bytes: Vec<u8>,
    /// The cache entry that was found to hold the same.
    path: Option<PathBuf>,
}

/// Returns only on failure: the program replaces this process, so its status and its signals are
/// its own.
pub fn run(request: &Run) -> Result<Infallible> {
    let (build_arguments, program_arguments) = request.arguments();
    let options = crate::build_options(build_arguments)?;
    if options.goal() != Goal::Program || options.output.is_some() {
        let message = "`run` keeps no files, so -o, -c, -ptx and -shared are for `offramp cc`";
        return Err(Error::Usage(message.into()).into());
    }
    // The program would be refused too, but it might ignore the error.
    if request.no_fallback
        && let Some(device) = request.device.or_else(|| std::env::var(DEVICE).ok()?.parse().ok())
        && let Some(reason) = device.unavailable()
    {
        return Err(format!("cannot use `{device}`: {reason}").into());
    }
    let name = options.inputs().next().map(|source| source.with_extension("")).unwrap_or_default();

    let program = obtain(build_arguments, options)?;
    let exec = |path: &Path| {
        let mut command = Command::new(path);
        command.arg0(&name).args(program_arguments);
        command.envs(request.device.map(|device| (DEVICE, device.to_string())));
        command.envs(request.no_fallback.then_some(("OFFRAMP_NO_FALLBACK", "1")));
        command.exec()
    };
    if let Some(path) = &program.path {
        // This fails if the entry has just been evicted, or the cache's file system forbids it.
        let _ = exec(path);
    }
    let Err(cause) = exec_from_memory(&program.bytes, exec);
    Err(Error::io("run", &name)(cause).into())
}

fn exec_from_memory(bytes: &[u8], exec: impl Fn(&Path) -> io::Error) -> io::Result<Infallible> {
    let mut file = File::from(memfd_create("program", MemfdFlags::CLOEXEC)?);
    file.write_all(bytes)?;
    Err(exec(format!("/proc/self/fd/{}", file.as_raw_fd()).as_ref()))
}

fn obtain(arguments: &[OsString], mut options: Options) -> Result<Program> {
    let (clang, library) = (Clang::find()?, runtime::unpack()?);
    // Relative paths mean other files in another folder. Absolute ones share a build.
    let inputs: Vec<_> = options.inputs().filter_map(|input| path::absolute(input).ok()).collect();
    let slot = Slot::open(&clang, (&library, arguments, inputs));
    let cached = || slot.get().map(|Reusable { bytes, path }| Program { bytes, path: Some(path) });
    if let Some(program) = cached() {
        return Ok(program);
    }

    let scratch = Scratch::new()?;
    let output = scratch.path().join("program");
    options.output = Some(output.clone());
    let report = offramp_toolchain::build(&clang, &options, || Ok(library))?;
    // Otherwise a first run would print what later ones do not.
    if options.verbose || options.asks_for_warnings() {
        let _ = io::stderr().write_all(report.warnings.as_bytes());
    }
    let bytes = fs::read(&output).map_err(Error::io("read", &output))?;
    slot.put(&bytes, &report.files_read, &options);
    Ok(cached().unwrap_or(Program { bytes, path: None }))
}
