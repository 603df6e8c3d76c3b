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
