//! Finding devices, and choosing one.

use std::fmt;
use std::io::Write;
use std::str::FromStr;
use std::sync::{Arc, Once};

use offramp_abi::compile::Compiler;
use offramp_backend::{Backend, Properties};
use offramp_cache::Cache;

use super::own_compiler;
use crate::Result;
use crate::error::Cause;
use crate::runtime::Context;

const DEVICE: &str = "OFFRAMP_DEVICE";
const NO_FALLBACK: &str = "OFFRAMP_NO_FALLBACK";

/// A device as the user names it: `cpu`, `nvidia[:N]` or `amd[:N]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceChoice {
    /// The CPU.
    Cpu,
    /// The NVIDIA GPU with this number.
    Nvidia(u32),
    /// The AMD GPU with this number.
    Amd(u32),
}

/// The result of looking for one kind of device.
#[derive(Clone, Debug)]
pub struct Probe {
    /// `nvidia`, `amd` or `cpu`.
    pub kind: &'static str,
    /// The devices, or why there are none.
    pub devices: Result<Vec<Properties>, String>,
}

impl DeviceChoice {
    /// Why it cannot be used, if so.
    pub fn unavailable(&self) -> Option<String> {
        let vendor = match self {
            Self::Cpu => return None,
            Self::Nvidia(_) => "NVIDIA",
            Self::Amd(_) => "AMD",
        };
        Some(format!("this release of offramp has no back end for {vendor} GPUs"))
    }

    fn kind(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Nvidia(_) => "nvidia",
            Self::Amd(_) => "amd",
        }
    }
}

impl FromStr for DeviceChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, number) = text.split_once(':').unwrap_or((text, "0"));
        match (kind, number.parse()) {
            _ if text == "cpu" => Ok(Self::Cpu),
            ("nvidia", Ok(number)) => Ok(Self::Nvidia(number)),
            ("amd", Ok(number)) => Ok(Self::Amd(number)),
            _ => Err("a device is `cpu`, `nvidia[:N]` or `amd[:N]`".into()),
        }
    }
}

impl fmt::Display for DeviceChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nvidia(number @ 1..) | Self::Amd(number @ 1..) => {
                write!(formatter, "{}:{number}", self.kind())
            }
            _ => formatter.write_str(self.kind()),
        }
    }
}

/// Looks for every kind of device, in order of preference.
pub fn survey() -> Vec<Probe> {
    let probe = |choice: DeviceChoice| {
        let devices = match choice.unavailable() {
            Some(reason) => Err(reason),
            None => open_cpu_from_env(own_compiler())
                .map(|cpu| vec![cpu.properties().clone()])
                .map_err(|error| error.to_string()),
        };
        Probe { kind: choice.kind(), devices }
    };
    [DeviceChoice::Nvidia(0), DeviceChoice::Amd(0), DeviceChoice::Cpu].map(probe).into()
}

/// Opens the device that the environment asks for.
pub fn open_from_env(compiler: Arc<dyn Compiler>) -> Result<Arc<Context>> {
    let variable = |name| std::env::var_os(name).map(|value| value.to_string_lossy().into_owned());
    if let Some(warning) = fall_back(variable(DEVICE), variable(NO_FALLBACK))? {
        static WARNING: Once = Once::new();
        WARNING.call_once(|| warn(&warning));
    }
    Context::new(open_cpu_from_env(compiler)?)
}

/// Prints one of offramp's own messages. It never panics, whatever state stderr is in.
pub fn warn(message: &str) {
    let _ = std::io::stderr().write_all(format!("offramp: {message}\n").as_bytes());
}

fn open_cpu_from_env(compiler: Arc<dyn Compiler>) -> Result<Box<dyn Backend>> {
    let settings = offramp_cpu::Settings::from_env();
    let settings = settings.map_err(|error| Cause::NoDevice.because(error))?;
    Ok(offramp_cpu::open(settings, compiler, Cache::from_env())?)
}

/// Decides whether the CPU will do, and returns the warning if it stands in for another device.
fn fall_back(device: Option<String>, no_fallback: Option<String>) -> Result<Option<String>> {
    let refuse = |message: String| Cause::NoDevice.because(message);
    let may_fall_back = match no_fallback.as_deref() {
        None | Some("" | "0") => true,
        Some("1") => false,
        Some(value) => {
            return Err(refuse(format!("{NO_FALLBACK} is `{value}`, but it must be `0` or `1`")));
        }
    };
    let Some(name) = device.filter(|name| !name.is_empty()) else { return Ok(None) };
    let choice: DeviceChoice =
        name.parse().map_err(|reason| refuse(format!("{DEVICE} is `{name}`, but {reason}")))?;
    match choice.unavailable() {
        None => Ok(None),
        Some(reason) if may_fall_back => {
            Ok(Some(format!("warning: using the CPU in place of `{choice}`: {reason}")))
        }
        Some(reason) => Err(refuse(format!("cannot use `{choice}`: {reason}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decide(device: &str, no_fallback: &str) -> Result<Option<String>, String> {
        fall_back(Some(device.into()), Some(no_fallback.into())).map_err(|error| error.to_string())
    }

    #[test]
    fn the_cpu_needs_no_warning() {
        assert_eq!(fall_back(None, None), Ok(None));
        assert_eq!(decide("", "1"), Ok(None));
        assert_eq!(decide("cpu", "1"), Ok(None));
    }

    #[test]
    fn a_missing_device_warns_or_fails_with_the_reason() {
        let warning = decide("nvidia:1", "").unwrap().unwrap();
        assert!(warning.contains("`nvidia:1`") && warning.contains("no back end for NVIDIA"));
        assert!(decide("amd", "1").unwrap_err().starts_with("cannot use `amd`: this release"));
    }

    #[test]
    fn a_misspelling_is_never_a_fallback() {
        for name in ["gpu", "cpu:0", "nvidia:", "nvidia:-1", "amd:x"] {
            assert!(decide(name, "").unwrap_err().starts_with(&format!("{DEVICE} is `{name}`")));
        }
        assert!(decide("cpu", "yes").unwrap_err().starts_with(NO_FALLBACK));
    }
}
