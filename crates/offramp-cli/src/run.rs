//! `offramp run`: builds a program, or finds it in the cache, and becomes it.

use std::convert::Infallible;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use offramp_codegen::LlvmCompiler;
use offramp_toolchain::{Clang, Driver, Error, Options, Reusable, Scratch, Slot};
use rustix::fs::{MemfdFlags, memfd_create};

use crate::args::Run;
use crate::{Result, devices, loops, runtime, supervisor};

/// A built program.
struct Program {
    bytes: Vec<u8>,
    /// The cache entry that was found to hold the same.
    path: Option<PathBuf>,
}

/// Returns only on failure: this process ends with the program, and as it does.
pub fn run(request: &Run) -> Result<Infallible> {
    let (build_arguments, program_arguments) = request.arguments();
    let wants_lines = request.profiling.wants_table() || request.settings.is_checked();
    let options = Options::from_command_line(Driver::Nvcc, build_arguments.into())?;
    let options = options
        .with_lines(wants_lines)
        .with_native(devices::capabilities)
        .with_native_amd(devices::amd_architecture);
    if options.keeps_files() {
        let message = "`run` keeps no files, so -o, -c, -M and the like are for `offramp cc`";
        return Err(Error::Usage(message.into()).into());
    }
    let variables = request.settings.variables()?;
    let name = options.inputs().next().map(|source| source.with_extension("")).unwrap_or_default();

    let program = obtain(options)?;
    // Only now, so that a build that fails leaves the last trace.
    let profiling = request.profiling.begin()?;
    let exec = |path: &Path| {
        let mut command = Command::new(path);
        command.arg0(&name).args(program_arguments);
        command.envs(variables.iter().cloned()).envs(profiling.iter().cloned());
        supervisor::exec(&mut command, request.settings.is_checked())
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

fn obtain(mut options: Options) -> Result<Program> {
    let (clang, library) = (Clang::find()?, runtime::unpack()?);
    // Relative paths mean other files in another folder. Absolute ones share a build.
    let inputs: Vec<_> = options.inputs().filter_map(|input| path::absolute(input).ok()).collect();
    let slot = Slot::open(&clang, (&library, &options, inputs));
    let cached = || slot.get().map(|Reusable { bytes, path }| Program { bytes, path: Some(path) });
    if let Some(program) = cached().filter(|_| !options.shows_loops()) {
        return Ok(program);
    }

    let scratch = Scratch::new()?;
    let output = scratch.path().join("program");
    options.colour = crate::wants_colour();
    options.output = Some(output.clone());
    let report =
        offramp_toolchain::build(&clang, &options, &LlvmCompiler, || Ok(library), loops::find)?;
    let _ = io::stderr().write_all(report.remarks.as_bytes());
    // Otherwise a first run would print what later ones do not.
    if options.verbose || options.asks_for_warnings() {
        let _ = io::stderr().write_all(report.warnings.as_bytes());
    }
    let bytes = fs::read(&output).map_err(Error::io("read", &output))?;
    slot.put(&bytes, &report.files_read, &options);
    Ok(cached().unwrap_or(Program { bytes, path: None }))
}
