//! What the user may choose about the device.

use std::ffi::OsString;
use std::num::NonZeroUsize;

use offramp_abi::compile::Form;
use offramp_check::Reporting;

use crate::host;

/// The variable that turns the checker on.
pub const CHECK_VARIABLE: &str = "OFFRAMP_CHECK";
const CAPABILITY_VARIABLE: &str = "OFFRAMP_COMPUTE_CAPABILITY";

const MAX_WORKERS: usize = 4096;

/// How the device is set up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// How many threads may run kernels at once.
    pub workers: NonZeroUsize,
    /// `native`, or a level of the architecture that this machine can run.
    pub cpu: String,
    /// The form to compile kernels to.
    pub form: Form,
    /// The major and minor compute capability to report.
    pub compute_capability: (u32, u32),
    /// Whether the user chose that, so that a program built only for later ones is refused.
    pub is_capability_chosen: bool,
    /// Whether the host and kernels can use each other's memory.
    pub address_spaces: AddressSpaces,
    /// Who hears from the checker, if it is on. It brings discrete memory with it.
    pub check: Option<Reporting>,
}

/// How the device's memory relates to the host's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressSpaces {
    /// Each side can use any pointer, as on a system with unified memory.
    Unified,
    /// Each side faults on the other's pointers, but offloaded loops work in the host's arrays.
    Separate,
    /// As [`AddressSpaces::Separate`], and offloaded loops copy their arrays as they do for a card.
    Discrete,
}

/// An environment variable with a value that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{variable} is `{value}`, but {reason}")]
pub struct SettingError {
    variable: &'static str,
    value: String,
    reason: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            workers: host::cores(),
            cpu: host::NATIVE.into(),
            form: Form::WarpWide,
            compute_capability: (8, 0),
            is_capability_chosen: false,
            address_spaces: AddressSpaces::Separate,
            check: None,
        }
    }
}

impl Settings {
    /// These settings, changed by the `OFFRAMP_` variables that are set and not empty.
    pub fn changed_by_env(self) -> Result<Self, SettingError> {
        self.changed_by(|name| std::env::var_os(name))
    }

    fn changed_by(self, lookup: impl Fn(&str) -> Option<OsString>) -> Result<Self, SettingError> {
        fn read<T>(
            lookup: impl Fn(&str) -> Option<OsString>,
            variable: &'static str,
            parse: fn(&str) -> Result<T, String>,
            default: T,
        ) -> Result<T, SettingError> {
            let Some(value) = lookup(variable).filter(|value| !value.is_empty()) else {
                return Ok(default);
            };
            let value = value.to_string_lossy().into_owned();
            parse(value.trim()).map_err(|reason| SettingError { variable, value, reason })
        }

        let Self {
            workers,
            cpu,
            form,
            compute_capability: capability,
            is_capability_chosen: is_chosen,
            address_spaces,
            check,
        } = self;
        let env = &lookup;
        Ok(Self {
            workers: read(env, "OFFRAMP_WORKERS", parse_workers, workers)?,
            cpu: read(env, "OFFRAMP_CPU", parse_cpu, cpu)?,
            form: read(env, "OFFRAMP_FORM", parse_form, form)?,
            compute_capability: read(env, CAPABILITY_VARIABLE, parse_version, capability)?,
            is_capability_chosen: read(env, CAPABILITY_VARIABLE, |_| Ok(true), is_chosen)?,
            address_spaces: read(env, "OFFRAMP_DISCRETE_MEMORY", parse_discrete, address_spaces)?,
            check: read(env, CHECK_VARIABLE, parse_check, check)?,
        })
    }
}

fn parse_workers(text: &str) -> Result<NonZeroUsize, String> {
    let workers = text.parse::<NonZeroUsize>().ok().filter(|count| count.get() <= MAX_WORKERS);
    workers.ok_or_else(|| format!("it must be a number from 1 to {MAX_WORKERS}"))
}

fn parse_cpu(text: &str) -> Result<String, String> {
    host::check_cpu(text).map(|()| text.into())
}

fn parse_form(text: &str) -> Result<Form, String> {
    match text {
        "warp-wide" => Ok(Form::WarpWide),
        "one-lane" => Ok(Form::OneLane),
        _ => Err("it must be `warp-wide` or `one-lane`".into()),
    }
}

fn parse_version(text: &str) -> Result<(u32, u32), String> {
    text.split_once('.')
        .and_then(|(major, minor)| Some((major.parse().ok()?, minor.parse().ok()?)))
        .filter(|version| matches!(version, (1..=99, 0..=9)))
        .ok_or_else(|| "it must be a version such as `7.0` or `8.6`".into())
}

fn parse_discrete(text: &str) -> Result<AddressSpaces, String> {
    Ok(if parse_switch(text)? { AddressSpaces::Discrete } else { AddressSpaces::Unified })
}

fn parse_check(text: &str) -> Result<Option<Reporting>, String> {
    match parse_switch(text)? {
        true if let Some(problem) = offramp_check::suppressions::problem() => Err(problem.into()),
        is_on => Ok(is_on.then_some(Reporting::Aloud)),
    }
}

fn parse_switch(text: &str) -> Result<bool, String> {
    match text {
        "0" => Ok(false),
        "1" => Ok(true),
        _ => Err("it must be `0` or `1`".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(variables: &[(&str, &str)]) -> Result<Settings, SettingError> {
        Settings::default().changed_by(|name| {
            variables.iter().find(|(variable, _)| *variable == name).map(|(_, value)| value.into())
        })
    }

    #[test]
    fn every_variable_is_read() {
        let settings = with(&[
            ("OFFRAMP_WORKERS", "3"),
            ("OFFRAMP_CPU", "x86-64"),
            ("OFFRAMP_FORM", "one-lane"),
            ("OFFRAMP_COMPUTE_CAPABILITY", "12.1"),
            ("OFFRAMP_DISCRETE_MEMORY", "1"),
            ("OFFRAMP_CHECK", "1"),
        ]);
        let expected = Settings {
            workers: NonZeroUsize::new(3).unwrap(),
            cpu: "x86-64".into(),
            form: Form::OneLane,
            compute_capability: (12, 1),
            is_capability_chosen: true,
            address_spaces: AddressSpaces::Discrete,
            check: Some(Reporting::Aloud),
        };
        assert_eq!(settings, Ok(expected));
    }

    #[test]
    fn empty_means_unset() {
        assert_eq!(with(&[("OFFRAMP_WORKERS", "")]), Ok(Settings::default()));
    }

    #[test]
    fn a_bad_value_is_explained() {
        for (variable, value, advice) in [
            ("OFFRAMP_WORKERS", "0", "from 1 to"),
            ("OFFRAMP_WORKERS", "-1", "from 1 to"),
            ("OFFRAMP_WORKERS", "1000000", "from 1 to"),
            ("OFFRAMP_CPU", "z80", "`x86-64-v3`"),
            ("OFFRAMP_FORM", "wide", "`warp-wide`"),
            ("OFFRAMP_COMPUTE_CAPABILITY", "70", "`7.0`"),
            ("OFFRAMP_COMPUTE_CAPABILITY", "7.10", "`7.0`"),
            ("OFFRAMP_DISCRETE_MEMORY", "maybe", "`1`"),
            ("OFFRAMP_CHECK", "yes", "`1`"),
        ] {
            let message = with(&[(variable, value)]).unwrap_err().to_string();
            assert!(message.starts_with(&format!("{variable} is `{value}`")), "{message}");
            assert!(message.contains(advice), "{message}");
        }
    }
}
