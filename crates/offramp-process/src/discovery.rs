//! Finding devices, and choosing one.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, Once};

use offramp_abi::compile::Compiler;
use offramp_backend::{Identity, Properties};
use offramp_cache::Cache;
use offramp_cpu::{AddressSpaces, CHECK_VARIABLE, Settings};
use offramp_gpu::{amd, nvidia};
use offramp_os::warn;
use offramp_runtime::{Cause, Context, Result};

use crate::checker::Checking;
use crate::visibility::VisibleDevices;

const DEVICE: &str = "OFFRAMP_DEVICE";
const NO_FALLBACK: &str = "OFFRAMP_NO_FALLBACK";
const CPU_DEVICES: &str = "OFFRAMP_CPU_DEVICES";
const MAX_CPU_DEVICES: usize = 64;

/// The kinds of GPU, in order of preference.
const GPUS: [fn(u32) -> DeviceChoice; 2] = [DeviceChoice::Nvidia, DeviceChoice::Amd];

/// Each device of one kind, or why it cannot be used; or why there are none.
pub type Found = Result<Vec<Result<Properties, String>>, String>;

/// The release of NVIDIA's driver that goes with CUDA 12.0, which tools report where there is none.
pub const DRIVER_VERSION: &str = "525.60.13";

/// A UUID as NVIDIA's tools print it.
pub fn uuid_text(uuid: [u8; 16]) -> String {
    let hex = format!("{:032x}", u128::from_be_bytes(uuid));
    format!("GPU-{}", [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hex[part]).join("-"))
}

/// A device as the user names it: `cpu`, `nvidia[:N]` or `amd[:N]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceChoice {
    /// The CPU device with this number. Users name only the first.
    Cpu(u32),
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
    /// What there is.
    pub devices: Found,
}

impl DeviceChoice {
    /// Why it cannot be used, if so.
    pub fn unavailable(&self) -> Option<String> {
        let (Self::Nvidia(number) | Self::Amd(number)) = *self else { return None };
        match self.gpus_of_its_kind() {
            Ok(all) => match all.get(number as usize) {
                Some(Ok(_)) if !self.visible(&all).contains(&number) => {
                    VisibleDevices::from_env().map(|list| format!("no device: `{list}` hides it"))
                }
                Some(device) => device.as_ref().err().cloned(),
                None => Some(format!(
                    "no device: the last is `{}:{}`",
                    self.kind(),
                    all.len().max(1) - 1
                )),
            },
            Err(reason) => Some(reason),
        }
    }

    /// As [`DeviceChoice::unavailable`], for a program that may want the checker.
    pub fn unfit(&self, is_checked: bool) -> Option<String> {
        if is_checked && !self.is_cpu() {
            return Some("the checker runs only on the CPU".into());
        }
        self.unavailable()
    }

    /// Whether it is a CPU device.
    pub fn is_cpu(self) -> bool {
        matches!(self, Self::Cpu(_))
    }

    /// For a device whose driver gives none: its number is its bus, and ends its UUID.
    pub fn nominal_identity(self) -> Identity {
        let (Self::Cpu(number) | Self::Nvidia(number) | Self::Amd(number)) = self;
        let mut uuid = *b"offramp\0\0\0\0\0\0\0\0\0";
        uuid[12..].copy_from_slice(&number.to_be_bytes());
        Identity { uuid, pci_address: [0, number, 0] }
    }

    /// Opens it, or fails with the reason.
    pub fn open(self, compiler: Arc<dyn Compiler>) -> Result<Arc<Context>> {
        self.open_for(compiler, None)
    }

    /// The same, for a program that was `built_for` a compute capability. The CPU reports that one,
    /// so that the program's host code picks the kernels that were compiled.
    pub fn open_for(
        self,
        compiler: Arc<dyn Compiler>,
        built_for: Option<(u32, u32)>,
    ) -> Result<Arc<Context>> {
        let refuse = |reason| Cause::NoDevice.because(format!("cannot use `{self}`: {reason}"));
        self.unavailable().map_or(Ok(()), |reason| Err(refuse(reason)))?;
        offramp_runtime::open(match self {
            Self::Cpu(_) => {
                let mut defaults = Settings::default();
                defaults.compute_capability = built_for.unwrap_or(defaults.compute_capability);
                return open_cpu_from_env(defaults, compiler);
            }
            Self::Nvidia(number) => nvidia::open(number as usize).map_err(refuse)?,
            Self::Amd(number) => {
                amd::open(number as usize, compiler, Cache::from_env()).map_err(refuse)?
            }
        })
    }

    fn gpus_of_its_kind(self) -> Found {
        match self {
            Self::Cpu(_) => Ok(Vec::new()),
            Self::Nvidia(_) => nvidia::devices(),
            Self::Amd(_) => amd::devices(),
        }
    }

    /// Which of `all` the GPUs that its driver shows a program may see, in order.
    fn visible(self, all: &[Result<Properties, String>]) -> Vec<u32> {
        match (self, VisibleDevices::from_env()) {
            (Self::Nvidia(_), Some(list)) if !list.is_read_by_nvidia() => {
                list.select(&Vec::from_iter(all.iter().map(|it| it.as_ref().ok()?.identity)))
            }
            _ => (0..all.len() as u32).collect(),
        }
    }

    fn kind(self) -> &'static str {
        match self {
            Self::Cpu(_) => "cpu",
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
            _ if text == "cpu" => Ok(Self::Cpu(0)),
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
pub fn survey(compiler: Arc<dyn Compiler>) -> Vec<Probe> {
    let gpus = GPUS.map(|kind| Probe { kind: kind(0).kind(), devices: kind(0).gpus_of_its_kind() });
    let cpu = DeviceChoice::Cpu(0).open(compiler).map_err(|error| error.to_string());
    let devices = cpu.map(|cpu| vec![Ok(cpu.properties().clone())]);
    gpus.into_iter().chain([Probe { kind: "cpu", devices }]).collect()
}

/// The devices that a program sees, of which there is at least one: the one that the environment
/// names, or else every GPU of the first kind that has any, or else the visible CPU devices.
pub fn devices_from_env() -> Result<Vec<DeviceChoice>> {
    let variable = |name| std::env::var_os(name).map(|value| value.to_string_lossy().into_owned());
    let (named, may_fall_back) = named(variable(DEVICE), variable(NO_FALLBACK))?;
    let gpus = match named {
        _ if stands_in_for_driver() => Vec::new(),
        None if !may_fall_back => required_gpus(is_checked_by_env())?,
        None if is_checked_by_env() => Vec::new(),
        None => usable_gpus(),
        Some(DeviceChoice::Cpu(_)) => Vec::new(),
        Some(gpu) => match gpu.unfit(is_checked_by_env()) {
            Some(reason) if may_fall_back => {
                static WARNING: Once = Once::new();
                WARNING.call_once(|| {
                    warn(&format!("warning: using the CPU in place of `{gpu}`: {reason}"))
                });
                Vec::new()
            }
            Some(reason) => {
                return Err(Cause::NoDevice.because(format!("cannot use `{gpu}`: {reason}")));
            }
            None => vec![gpu],
        },
    };
    if gpus.is_empty() { visible_cpus(cpu_count(variable(CPU_DEVICES))?) } else { Ok(gpus) }
}

/// The GPUs of a program that names no device and may not use the CPU, or why there are none.
pub fn required_gpus(is_checked: bool) -> Result<Vec<DeviceChoice>> {
    let gpus = if is_checked { Vec::new() } else { usable_gpus() };
    if !gpus.is_empty() {
        return Ok(gpus);
    }
    let firsts = GPUS.map(|kind| kind(0)).into_iter();
    let reasons = firsts.filter_map(|gpu| Some(format!("\n  {gpu}: {}", gpu.unfit(is_checked)?)));
    Err(Cause::NoDevice.because(format!(
        "no GPU can be used, and the fallback to the CPU is off:{}",
        String::from_iter(reasons)
    )))
}

/// Whether the environment asks for the checker. The CPU device refuses a bad value.
pub fn is_checked_by_env() -> bool {
    offramp_os::is_on(CHECK_VARIABLE)
}

/// Those of the first kind that has any.
fn usable_gpus() -> Vec<DeviceChoice> {
    GPUS.into_iter().map(usable).find(|gpus| !gpus.is_empty()).unwrap_or_default()
}

fn usable(kind: fn(u32) -> DeviceChoice) -> Vec<DeviceChoice> {
    let all = kind(0).gpus_of_its_kind().unwrap_or_default();
    let visible = kind(0).visible(&all).into_iter();
    visible.filter(|&number| all[number as usize].is_ok()).map(kind).collect()
}

/// Those of `count` CPU devices that a program may see, in order.
fn visible_cpus(count: usize) -> Result<Vec<DeviceChoice>> {
    let (all, is_driver) = ((0..count as u32).map(DeviceChoice::Cpu), stands_in_for_driver());
    let list = VisibleDevices::from_env().filter(|list| !is_driver || list.is_read_by_nvidia());
    let Some(list) = list else { return Ok(all.collect()) };
    let selected =
        list.select(&Vec::from_iter(all.clone().map(|cpu| Some(cpu.nominal_identity()))));
    if !selected.is_empty() {
        Ok(selected.into_iter().map(DeviceChoice::Cpu).collect())
    } else if !is_driver && !usable_gpus().is_empty() {
        // The list names this machine's GPUs, and the CPU was asked for in their place.
        Ok(all.collect())
    } else {
        Err(Cause::NoDevice.because(format!("`{list}` hides every device")))
    }
}

/// Whether this is a copy of the library that the NVIDIA back end is being tested against. A driver that
/// wraps it has its name with a suffix.
pub(crate) fn stands_in_for_driver() -> bool {
    std::env::var_os(nvidia::DRIVER_VARIABLE).is_some_and(|path| {
        let own = offramp_os::own_file();
        std::fs::canonicalize(path).is_ok_and(|it| it == own || it.with_extension("") == own)
    })
}

/// Opens a CPU device with these settings, whatever the environment says.
pub fn open_cpu(
    settings: Settings,
    compiler: Arc<dyn Compiler>,
    cache: Cache,
) -> Result<Arc<Context>> {
    let cpu = offramp_cpu::open(settings, compiler, cache)?;
    let checker = cpu.checker().cloned();
    let context = offramp_runtime::open(Box::new(cpu))?;
    checker.inspect(|checker| _ = context.observe(|| Checking(checker.clone())));
    Ok(context)
}

/// Opens a CPU device with what the environment makes of these settings. It cannot turn the checker off.
pub fn open_cpu_from_env(defaults: Settings, compiler: Arc<dyn Compiler>) -> Result<Arc<Context>> {
    let check = defaults.check;
    let mut settings = defaults.changed_by_env().map_err(|error| Cause::NoDevice.because(error))?;
    settings.check = settings.check.or(check);
    if stands_in_for_driver() {
        settings.address_spaces = AddressSpaces::Discrete;
    }
    open_cpu(settings, compiler, Cache::from_env())
}

fn cpu_count(text: Option<String>) -> Result<usize> {
    let Some(text) = text.filter(|text| !text.is_empty()) else { return Ok(1) };
    text.trim().parse().ok().filter(|count| (1..=MAX_CPU_DEVICES).contains(count)).ok_or_else(
        || {
            Cause::NoDevice.because(format!(
                "{CPU_DEVICES} is `{text}`, but it must be from 1 to {MAX_CPU_DEVICES}"
            ))
        },
    )
}

/// The device that the variables name, if any, and whether the CPU may stand in for it.
fn named(
    device: Option<String>,
    no_fallback: Option<String>,
) -> Result<(Option<DeviceChoice>, bool)> {
    let refuse = |message: String| Cause::NoDevice.because(message);
    let may_fall_back = match no_fallback.as_deref() {
        None | Some("" | "0") => true,
        Some("1") => false,
        Some(value) => {
            return Err(refuse(format!("{NO_FALLBACK} is `{value}`, but it must be `0` or `1`")));
        }
    };
    let Some(name) = device.filter(|name| !name.is_empty()) else {
        return Ok((None, may_fall_back));
    };
    let choice: DeviceChoice =
        name.parse().map_err(|reason| refuse(format!("{DEVICE} is `{name}`, but {reason}")))?;
    Ok((Some(choice), may_fall_back))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decide(device: &str, no_fallback: &str) -> Result<(Option<DeviceChoice>, bool), String> {
        named(Some(device.into()), Some(no_fallback.into())).map_err(|error| error.to_string())
    }

    #[test]
    fn an_empty_name_is_none() {
        assert_eq!(decide("", "1"), Ok((None, false)));
        assert_eq!(decide("nvidia:1", ""), Ok((Some(DeviceChoice::Nvidia(1)), true)));
        assert_eq!(decide("amd", "1"), Ok((Some(DeviceChoice::Amd(0)), false)));
    }

    #[test]
    fn a_misspelling_is_never_a_fallback() {
        for name in ["gpu", "cpu:0", "nvidia:", "nvidia:-1", "amd:x"] {
            assert!(decide(name, "").unwrap_err().starts_with(&format!("{DEVICE} is `{name}`")));
        }
        assert!(decide("cpu", "yes").unwrap_err().starts_with(NO_FALLBACK));
    }
}
