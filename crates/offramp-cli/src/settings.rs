//! The options that `run` and `exec` hand to a program, as variables.

use std::ffi::OsString;
use std::fs::File;
use std::path::{PathBuf, absolute};

use clap::Args;
use offramp_check::json;
use offramp_check::suppressions::{self, Suppressions};
use offramp_cpu::CHECK_VARIABLE;
use offramp_process::discovery::{DeviceChoice, is_checked_by_env, required_gpus};
use offramp_toolchain::Error;

use crate::Result;

const DEVICE: &str = "OFFRAMP_DEVICE";

#[derive(Args)]
pub struct Settings {
    #[arg(long, help = "cpu, nvidia[:N] or amd[:N]; by default the first GPU, else the CPU")]
    device: Option<DeviceChoice>,
    /// Fail if the device, or by default a GPU, is missing, rather than use the CPU
    #[arg(long)]
    no_fallback: bool,
    /// Find memory errors, races and misused barriers, on the CPU
    #[arg(long)]
    check: bool,
    /// Append the checker's findings to this file, as lines of JSON
    #[arg(long, value_name = "FILE", requires = "check")]
    check_json: Option<PathBuf>,
    /// Keep quiet about the known findings that this file lists
    #[arg(long, value_name = "FILE", requires = "check")]
    suppressions: Option<PathBuf>,
}

impl Settings {
    pub fn is_checked(&self) -> bool {
        self.check || is_checked_by_env()
    }

    /// The variables to set, unless the device is missing and must not be. The program would be
    /// refused too, but it might ignore the error.
    pub fn variables(&self) -> Result<Vec<(&'static str, OsString)>> {
        if self.no_fallback {
            self.require_device()?;
        }
        let device = self.device.map(|device| (DEVICE, device.to_string().into()));
        let no_fallback = self.no_fallback.then(|| ("OFFRAMP_NO_FALLBACK", "1".into()));
        let check = self.check.then(|| (CHECK_VARIABLE, "1".into()));
        let mut variables = Vec::from_iter(device.into_iter().chain(no_fallback).chain(check));
        if let Some(file) = &self.check_json {
            let opened = File::options().create(true).append(true).open(file);
            let path = opened.and_then(|_| absolute(file)).map_err(Error::io("write", file))?;
            variables.push((json::VARIABLE, path.into()));
        }
        if let Some(file) = &self.suppressions {
            Suppressions::read(file)?;
            variables.push((
                suppressions::VARIABLE,
                absolute(file).map_err(Error::io("read", file))?.into(),
            ));
        }
        Ok(variables)
    }

    fn require_device(&self) -> Result<()> {
        let name = std::env::var(DEVICE).ok().filter(|name| !name.is_empty());
        let device: DeviceChoice = match (self.device, name) {
            (Some(device), _) => device,
            (None, Some(name)) => {
                name.parse().map_err(|reason| format!("{DEVICE} is `{name}`, but {reason}"))?
            }
            (None, None) => return Ok(required_gpus(self.is_checked()).map(drop)?),
        };
        let reason = device.unfit(self.is_checked());
        reason.map_or(Ok(()), |reason| Err(format!("cannot use `{device}`: {reason}").into()))
    }
}
