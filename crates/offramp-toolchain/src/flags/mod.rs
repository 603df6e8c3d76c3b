//! Reading nvcc's command line. The flags themselves are in [`table`].

mod table;
#[cfg(test)]
mod tests;

use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;

use crate::{Error, Options};
use table::FLAGS;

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
        Some((Flag { action: Action::Value(..) | Action::Joined(..), .. }, None))
    )
}

impl Options {
    /// Parses nvcc's arguments: flags and input files.
    pub fn from_flags(
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Self, Error> {
        let mut options = Self::default();
        let mut arguments = arguments.into_iter().map(Into::into);
        while let Some(argument) = arguments.next() {
            if argument.as_bytes().starts_with(b"-") {
                apply(&argument, &mut arguments, &mut options).map_err(Error::Usage)?;
            } else {
                options.inputs.push(argument.into());
            }
        }
        Ok(options)
    }
}

fn apply(
    argument: &OsStr,
    rest: &mut impl Iterator<Item = OsString>,
    options: &mut Options,
) -> Result<(), String> {
    let shown = argument.display();
    let Some((flag, value)) = find(argument) else {
        let for_host = matches!(argument.as_bytes(), [b'-', b'f' | b'm' | b'W', ..]);
        let hint = format!("; the host compiler takes its flags as `-Xcompiler {shown}`");
        return Err(format!("unknown flag `{shown}`{}", if for_host { &hint } else { "" }));
    };
    let name = flag.names[0];
    match flag.action {
        Action::Unsupported => Err(format!("the flag `{shown}` is not supported")),
        Action::Switch(_) if value.is_some() => Err(format!("`{name}` takes no value: `{shown}`")),
        Action::Switch(set) => {
            set(options);
            Ok(())
        }
        Action::Value(_, set) | Action::Joined(_, set) => {
            let value = value.map(OsString::from).or_else(|| rest.next());
            let value = value.ok_or_else(|| format!("`{shown}` needs a value"))?;
            set(options, &value)
                .map_err(|expected| format!("`{name}` takes {expected}, not `{}`", value.display()))
        }
    }
}

/// The flags, listed for `--help`.
pub fn flag_help() -> String {
    let mut text = String::from("nvcc flags (their long forms work too):\n");
    let mut ignored = Vec::new();
    for flag in FLAGS {
        let name = flag.names[0];
        let usage = match flag.action {
            Action::Unsupported => continue,
            Action::Switch(_) => name.to_owned(),
            Action::Value(value, _) | Action::Joined(value, _) => format!("{name} {value}"),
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
