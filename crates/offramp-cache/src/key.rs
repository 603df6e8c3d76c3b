//! Naming an entry by everything that it depends on.

use std::fmt;

/// The hash of everything that an entry depends on. It displays as hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(blake3::Hash);

impl Key {
    /// Starts a key for one kind of entry, such as `kernel`.
    pub fn of(kind: &str) -> Self {
        Self(blake3::hash(kind.as_bytes()))
    }

    /// Adds a field. Order and boundaries count: `ab`, `c` differs from `a`, `bc`.
    #[must_use]
    pub fn with(self, field: impl AsRef<[u8]>) -> Self {
        Self(blake3::keyed_hash(self.0.as_bytes(), field.as_ref()))
    }

    /// The hash itself, which can be a field of another key.
    pub fn as_bytes(&self) -> &[u8; 32] {
        self.0.as_bytes()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
