//! What goes wrong with PTX.

/// A fault in some PTX, or something in it that is not supported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{unit}:{line}: {message}")]
pub struct Error {
    /// The name of the file.
    pub unit: String,
    /// Counted from one.
    pub line: u32,
    /// What is wrong, in words for the user.
    pub message: String,
}

/// An [`Error`] that does not know its file yet.
#[derive(Debug)]
pub(crate) struct Fault {
    pub line: u32,
    pub message: String,
}

impl Fault {
    pub fn new(line: u32, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }

    pub fn in_unit(self, unit: &str) -> Error {
        Error { unit: unit.into(), line: self.line, message: self.message }
    }
}

/// Text from the input as a message shows it: in backticks, printable, and cut if it is very long.
pub(crate) fn quote(text: &str) -> String {
    const LONGEST: usize = 400;
    let mut shown = String::new();
    for character in text.chars().take(LONGEST) {
        match character {
            ' '..='~' => shown.push(character),
            _ => shown.extend(character.escape_default()),
        }
    }
    let cut = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("`{shown}{cut}`")
}
