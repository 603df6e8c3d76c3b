//! The `offramp` command.

mod args;
mod bundle;
mod children;
mod devices;
mod folders;
mod loops;
mod manuals;
mod orphans;
mod profiling;
mod python;
mod run;
mod runtime;
mod settings;
mod shipped;
mod supervisor;
mod toolkit;
mod tools;

use std::convert::Infallible;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::process::{self, ExitCode};

use args::Command;
use offramp_codegen::LlvmCompiler;
use offramp_toolchain::{Clang, Driver, Options, Query, TARGETS};
use profiling::Profiling;
use settings::Settings;
use toolkit::Toolkit;

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

fn main() -> ExitCode {
    children::allow_waiting();
    let outcome = tools::run_by_name().unwrap_or_else(|| execute(args::parse()));
    let Err(error) = outcome else { return ExitCode::SUCCESS };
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
    if let Some(folder) = shipped::folder() {
        offramp_codegen::look_for_llvm_in(folder);
    }
    match command {
        Command::Run(request) => match run::run(&request)? {},
        Command::Cc { alias, arguments } => cc(alias, arguments),
        Command::Exec { settings, profiling, command } => {
            match exec(&settings, &profiling, &command)? {}
        }
        Command::Bundle(request) => bundle::bundle(&request),
        Command::Devices { json } => Ok(devices::print(json, &mut io::stdout())?),
        Command::Cache(command) => folders::execute(command),
        Command::WriteManuals { share } => Ok(manuals::write(&share)?),
        Command::WriteShipped { folder } => {
            Ok(shipped::write(&folder)?.iter().try_for_each(|it| folders::print("", it))?)
        }
        Command::Libdevice => Ok(folders::print("", &python::libdevice()?)?),
        Command::ServeCompiler => Ok(offramp_process::compiler::serve_compiler(
            &LlvmCompiler,
            offramp_toolchain::compile_at_run_time,
        )?),
    }
}

fn wants_colour() -> bool {
    io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_some_and(|terminal| terminal != "dumb")
}

fn cc(alias: Option<Driver>, arguments: Vec<OsString>) -> Result<()> {
    let driver = alias.unwrap_or_default();
    let wants_lines =
        profiling::is_profiled_by_env() || offramp_process::discovery::is_checked_by_env();
    let options = Options::from_command_line(driver, arguments)?;
    let mut options = options
        .with_lines(wants_lines)
        .with_native(devices::capabilities)
        .with_native_amd(devices::amd_architecture);
    options.colour = wants_colour();
    if let Some(query) = options.query {
        let answer = match query {
            Query::Version => toolkit::version(driver),
            Query::Targets(word) => TARGETS.map(|target| format!("{word}_{target}\n")).concat(),
            Query::Host(flag) => Clang::find()?.answer(flag)?,
        };
        return Ok(io::stdout().write_all(answer.as_bytes())?);
    }
    if options.built_program().is_none() {
        build(alias, &options)?;
    }
    let Some((program, arguments)) = options.to_run() else { return Ok(()) };
    let cause = supervisor::exec(process::Command::new(&program).args(arguments), false);
    Err(offramp_toolchain::Error::io("run", &program)(cause).into())
}

fn build(alias: Option<Driver>, options: &Options) -> Result<()> {
    let clang = Clang::find()?;
    if options.verbose && alias == Some(Driver::Nvcc) {
        let _ = io::stderr().write_all(Toolkit::unpack()?.describe(&clang, options).as_bytes());
    }
    let report = offramp_toolchain::build(
        &clang,
        options,
        &LlvmCompiler,
        runtime::unpack_for_keeps,
        loops::find,
    )?;
    let _ = io::stderr().write_all((report.warnings + &report.remarks).as_bytes());
    Ok(())
}

/// Returns only on failure: this process ends with the command, and as it does.
fn exec(settings: &Settings, profiling: &Profiling, line: &[OsString]) -> Result<Infallible> {
    let (program, arguments) = line.split_first().ok_or("no command")?;
    let mut command = process::Command::new(program);
    command.args(arguments).envs(settings.variables()?).envs(Toolkit::unpack()?.variables());
    command.envs(profiling.begin()?);
    let cause = supervisor::exec(&mut command, settings.is_checked());
    Err(offramp_toolchain::Error::io("run", program.as_ref())(cause).into())
}
