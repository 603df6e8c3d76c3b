//! Files of further arguments.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

/// Past this many, a file must be naming itself.
const MOST_FILES: usize = 1000;

/// The arguments yet to be read, to which a file can add.
pub(super) struct Arguments {
    reversed: Vec<OsString>,
    files_read: usize,
}

impl Arguments {
    pub fn new(mut arguments: Vec<OsString>) -> Self {
        arguments.reverse();
        Self { reversed: arguments, files_read: 0 }
    }

    pub fn next(&mut self) -> Option<OsString> {
        self.reversed.pop()
    }

    /// Whether the next one is a number.
    pub fn is_at_number(&self) -> bool {
        self.reversed.last().and_then(|next| next.to_str()?.parse::<u32>().ok()).is_some()
    }

    /// Makes `words` the next arguments.
    pub fn insert(&mut self, words: impl DoubleEndedIterator<Item = OsString>) {
        self.reversed.extend(words.rev());
    }

    /// Makes the contents of a file the next arguments.
    pub fn insert_file(&mut self, path: &Path) -> Result<(), String> {
        let shown = path.display();
        self.files_read += 1;
        if self.files_read > MOST_FILES {
            return Err(format!("the options file {shown} includes itself"));
        }
        let text = fs::read(path).map_err(|cause| format!("cannot read {shown}: {cause}"))?;
        self.insert(split(&text).ok_or_else(|| format!("a quote in {shown} is not closed"))?);
        Ok(())
    }
}

/// Splits as a shell does.
pub(super) fn split(text: &[u8]) -> Option<impl DoubleEndedIterator<Item = OsString> + use<>> {
    let text: Vec<u8> = text.iter().copied().filter(|&byte| byte != b'\r').collect();
    Some(shlex::bytes::split(&text)?.into_iter().map(OsString::from_vec))
}
