//! Reading nvcc's and hipcc's command line. The flags themselves are in [`table`].

mod files;
pub(crate) mod gcc;
mod lists;
mod table;
#[cfg(test)]
mod tests;
mod values;
mod warnings;

use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use files::Arguments;
use table::FLAGS;
pub(crate) use values::without_values;
use values::{apply_to_hip_device, forward, keep_own_nvml};

use crate::options::{Dialect, Driver, Language, Operand};
use crate::{Error, Options};

struct Flag {
    /// Every spelling, the usual one first.
    names: &'static [&'static str],
    action: Action,
    /// Empty for a flag that only keeps existing builds working.
    help: &'static str,
}

/// On failure, what the value should have been.
type Applied = Result<(), &'static str>;

enum Action {
    Switch(fn(&mut Options)),
    /// Takes a value, so named, after `=` or as the next argument.
    Value(&'static str, fn(&mut Options, &OsStr) -> Applied),
    /// Takes a value that may also follow the first name directly, as in `-Idir`.
    Joined(&'static str, fn(&mut Options, &OsStr) -> Applied),
    /// Takes a value that stands for further arguments.
    Expands(&'static str, fn(&mut Options, &mut Arguments, &OsStr) -> Result<(), String>),
    /// One of nvcc's that we lack, listed so that it is not read as a joined value.
    Unsupported,
}

/// The flag that `argument` spells, and the value that is part of it.
fn find(argument: &OsStr) -> Option<(&'static Flag, Option<&OsStr>)> {
    let argument = argument.as_bytes();
    let by_name = FLAGS.iter().find_map(|flag| {
        flag.names.iter().find_map(|name| match argument.strip_prefix(name.as_bytes())? {
            [] => Some((flag, None)),
            [b'=', value @ ..] => Some((flag, Some(OsStr::from_bytes(value)))),
            _ => None,
        })
    });
    by_name.or_else(|| {
        FLAGS.iter().filter(|flag| matches!(flag.action, Action::Joined(..))).find_map(|flag| {
            Some((flag, Some(OsStr::from_bytes(argument.strip_prefix(flag.names[0].as_bytes())?))))
        })
    })
}

/// Whether the argument after this one is its value.
pub fn flag_takes_next(argument: &OsStr) -> bool {
    matches!(
        find(argument),
        Some((
            Flag { action: Action::Value(..) | Action::Joined(..) | Action::Expands(..), .. },
            None
        ))
    )
}

impl Options {
    /// Parses nvcc's arguments: flags and input files.
    pub fn from_flags(
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Self, Error> {
        Self::parse(Driver::Nvcc, arguments.into_iter().map(Into::into).collect())
    }

    /// Parses the arguments of `driver`, with those that it takes from the environment.
    pub fn from_command_line(driver: Driver, arguments: Vec<OsString>) -> Result<Self, Error> {
        let read = |name| -> Result<Vec<_>, _> {
            let words = files::split(std::env::var_os(name).unwrap_or_default().as_bytes());
            let unclosed = || Error::Usage(format!("a quote in {name} is not closed"));
            words.map(Iterator::collect).ok_or_else(unclosed)
        };
        let parts = match driver {
            Driver::Nvcc => [read("NVCC_PREPEND_FLAGS")?, arguments, read("NVCC_APPEND_FLAGS")?],
            Driver::Hipcc => {
                [arguments, read("HIPCC_COMPILE_FLAGS_APPEND")?, read("HIPCC_LINK_FLAGS_APPEND")?]
            }
        };
        Self::parse(driver, parts.concat())
    }

    fn parse(driver: Driver, arguments: Vec<OsString>) -> Result<Self, Error> {
        let mut options = Self { driver, ..Self::default() };
        if driver == Driver::Hipcc {
            options.host.push("-O3".into());
        }
        let (mut rest, mut unknown) = (Arguments::new(arguments), Vec::new());
        while let Some(argument) = rest.next() {
            // To clang these are all warnings, and `-Werror` takes no value.
            let is_warning = driver == Driver::Hipcc && argument.as_bytes().starts_with(b"-W");
            match (argument.as_bytes(), find(&argument).filter(|_| !is_warning)) {
                // As with GCC, the level may be left out.
                (b"-O", _) if !rest.is_at_number() => options.host.push("-O1".into()),
                (_, Some((flag, value))) => {
                    apply(flag, &argument, value, &mut rest, &mut options).map_err(Error::Usage)?;
                }
                ([b'-', ..], None) => {
                    forward(&argument, &mut rest, &mut options);
                    unknown.push(argument);
                }
                // As with GCC, it is an input's name if there is no such file.
                ([b'@', name @ ..], None) if Path::new(OsStr::from_bytes(name)).exists() => {
                    rest.insert_file(OsStr::from_bytes(name).as_ref()).map_err(Error::Usage)?;
                }
                _ => options.operands.push(Operand::Input(argument.into())),
            }
        }
        keep_own_nvml(&mut options);
        if options.is_hip() {
            unknown.iter().for_each(|flag| apply_to_hip_device(&mut options, flag));
        } else if let Some(flag) = unknown.first().filter(|_| !options.forwards_unknown) {
            return Err(refuse(flag));
        }
        Ok(options)
    }

    fn is_hip(&self) -> bool {
        let is_hip =
            |input| matches!(self.language_of(input), Ok(Some(Language::Gpu(Dialect::Hip))));
        self.driver == Driver::Hipcc || self.inputs().any(is_hip)
    }
}

fn refuse(flag: &OsStr) -> Error {
    let (shown, for_host) =
        (flag.display(), matches!(flag.as_bytes(), [_, b'f' | b'm' | b'W', ..]));
    let hint = format!("; the host compiler takes its flags as `-Xcompiler {shown}`");
    Error::Usage(format!("unknown flag `{shown}`{}", if for_host { &hint } else { "" }))
}

fn apply(
    flag: &Flag,
    argument: &OsStr,
    value: Option<&OsStr>,
    rest: &mut Arguments,
    options: &mut Options,
) -> Result<(), String> {
    let (name, shown) = (flag.names[0], argument.display());
    let mut take_value = || {
        let value = value.map(OsString::from).or_else(|| rest.next());
        value.ok_or_else(|| format!("`{shown}` needs a value"))
    };
    match flag.action {
        Action::Unsupported => Err(format!("the flag `{shown}` is not supported")),
        Action::Switch(_) if value.is_some() => Err(format!("`{name}` takes no value: `{shown}`")),
        Action::Switch(set) => {
            set(options);
            Ok(())
        }
        Action::Value(_, set) | Action::Joined(_, set) => {
            let value = take_value()?;
            set(options, &value)
                .map_err(|expected| format!("`{name}` takes {expected}, not `{}`", value.display()))
        }
        Action::Expands(_, expand) => {
            let value = take_value()?;
            expand(options, rest, &value)
        }
    }
}

/// The flags, listed for `--help`.
pub fn flag_help() -> String {
    let mut text = String::from("nvcc and hipcc flags (their long forms work too):\n");
    let mut ignored = Vec::new();
    for flag in FLAGS {
        let name = flag.names[0];
        let usage = match flag.action {
            Action::Unsupported => continue,
            Action::Switch(_) => name.to_owned(),
            Action::Value(value, _) | Action::Joined(value, _) | Action::Expands(value, _) => {
                format!("{name} {value}")
            }
        };
        if flag.help.is_empty() {
            ignored.push(name);
        } else {
            let _ = writeln!(text, "  {usage:<24} {}", flag.help);
        }
    }
    text += "\nAccepted, and without effect:";
    for names in ignored.chunks(4) {
        text += "\n  ";
        text += &names.join(" ");
    }
    text
}
