//! The `offramp` command.

mod args;
mod devices;
mod run;
mod runtime;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use offramp_cache::Cache;
use offramp_toolchain::{Clang, Options};

use args::{CacheCommand, Command};

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

fn main() -> ExitCode {
    let Err(error) = execute(args::parse()) else { return ExitCode::SUCCESS };
    // Whoever closed the pipe has read all they want.
    if error
        .downcast_ref()
        .is_none_or(|error: &io::Error| error.kind() != io::ErrorKind::BrokenPipe)
    {
        let _ = writeln!(io::stderr(), "offramp: {error}");
    }
    let is_usage = matches!(error.downcast_ref(), Some(offramp_toolchain::Error::Usage(_)));
    ExitCode::from(if is_usage { 2 } else { 1 })
}

fn execute(command: Command) -> Result<()> {
    match command {
        Command::Run(request) => match run::run(&request)? {},
        Command::Cc { arguments } => cc(&arguments),
        Command::Devices { json } => Ok(devices::print(json, &mut io::stdout())?),
        Command::Cache(command) => cache(command),
        Command::ServeCompiler => Ok(offramp::internal::serve_compiler()?),
    }
}

fn build_options(arguments: &[OsString]) -> Result<Options> {
    let mut options = Options::from_flags(arguments)?;
    options.colour = io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_some_and(|terminal| terminal != "dumb");
    Ok(options)
}

fn cc(arguments: &[OsString]) -> Result<()> {
    let options = build_options(arguments)?;
    let report = offramp_toolchain::build(&Clang::find()?, &options, runtime::unpack)?;
    let _ = io::stderr().write_all(report.warnings.as_bytes());
    Ok(())
}

fn cache(command: CacheCommand) -> Result<()> {
    let cache = Cache::from_env();
    match (command, cache.dir()) {
        (CacheCommand::Dir, None) => {
            Err("there is no cache, since neither XDG_CACHE_HOME nor HOME is an absolute path"
                .into())
        }
        (CacheCommand::Dir, Some(dir)) => {
            Ok(io::stdout().write_all(&[dir.as_os_str().as_encoded_bytes(), b"\n"].concat())?)
        }
        (CacheCommand::Clear, None) => Ok(()),
        (CacheCommand::Clear, Some(dir)) => {
            Ok(cache.clear().map_err(offramp_toolchain::Error::io("clear", dir))?)
        }
    }
}
