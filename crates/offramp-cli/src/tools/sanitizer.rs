//! `compute-sanitizer`: runs a program under the checker, which does the work of all its tools at once.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::process::{self, Command};

use offramp_check::mark;
use offramp_cpu::CHECK_VARIABLE;
use offramp_toolchain::Error;

use super::{Arguments, identity, print, refuse};
use crate::{Result, supervisor};

const PREFIX: &str = "=========";

/// The options with a value that choose what is shown or watched. The checker has no less to say.
const WITHOUT_EFFECT: [&str; 11] = [
    "--check-device-heap",
    "--check-exit-code",
    "--demangle",
    "--destroy-on-device-error",
    "--launch-timeout",
    "--print-level",
    "--print-limit",
    "--racecheck-report",
    "--require-cuda-init",
    "--show-backtrace",
    "--target-processes",
];

pub fn run(tool: &str, arguments: &[OsString]) -> Result<()> {
    let mut arguments = Arguments::new(arguments);
    let (mut status_for_errors, mut counts_leaks, mut is_racecheck) = (0, false, false);
    let mut log: Box<dyn Write> = Box::new(io::stdout());
    loop {
        match arguments.next().ok_or(Error::Usage("no program to run".into()))? {
            "" => break,
            "--" => {}
            "--tool" => match &*arguments.text()? {
                "memcheck" | "initcheck" | "synccheck" => is_racecheck = false,
                "racecheck" => is_racecheck = true,
                other => return refuse(tool, format!("--tool {other}")),
            },
            "--error-exitcode" => {
                let number = Error::Usage("`--error-exitcode` takes a number".into());
                status_for_errors = arguments.text()?.parse().map_err(|_| number)?;
            }
            "--leak-check" => counts_leaks = arguments.value()? == "full",
            "--log-file" => {
                let path = arguments.text()?.replace("%p", &process::id().to_string());
                log = Box::new(File::create(&path).map_err(Error::io("write", path.as_ref()))?);
            }
            "--report-api-errors" if arguments.value()? == "no" => {}
            "--version" | "-V" | "--help" | "-h" => return print(&identity(tool)),
            name if WITHOUT_EFFECT.contains(&name) => drop(arguments.value()?),
            _ => return refuse(tool, arguments.last),
        }
    }

    let mut command = Command::new(arguments.last);
    command.args(arguments.rest).env(CHECK_VARIABLE, "1").env("OFFRAMP_DEVICE", "cpu");
    command.envs(counts_leaks.then_some((mark::LEAKS_VARIABLE, "1")));
    writeln!(log, "{PREFIX} COMPUTE-SANITIZER: {}", identity(tool))?;
    let outcome = supervisor::wait_for(&mut command);
    let (status, finding) = outcome.map_err(Error::io("run", arguments.last.as_ref()))?;
    // Only the first finding comes back. The checker has printed them all.
    let summary = match (&finding, is_racecheck) {
        (None, false) => "ERROR SUMMARY: 0 errors".into(),
        (None, true) => "RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)".into(),
        (Some(first), false) => format!("{first}\n{PREFIX} ERROR SUMMARY: 1 error or more"),
        (Some(first), true) => format!("{first}\n{PREFIX} RACECHECK SUMMARY: 1 hazard or more"),
    };
    writeln!(log, "{PREFIX} {summary}")?;
    if let Some(finding) = finding.as_ref().filter(|_| status_for_errors != 0) {
        mark::leave(finding);
        process::exit(status_for_errors);
    }
    supervisor::end_as(status, finding)
}
