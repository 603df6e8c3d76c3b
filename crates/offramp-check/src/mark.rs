//! Telling `offramp run` or `exec` of a finding at once, since the process's status may be lost.
//!
//! The mark is a symbolic link whose text is the first finding. Making one is atomic, and takes no
//! descriptor, of which the program may have none left.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// Where the mark is wanted.
pub const VARIABLE: &str = "OFFRAMP_INTERNAL_FINDING";

/// Whether a leak leaves it too.
pub const LEAKS_VARIABLE: &str = "OFFRAMP_INTERNAL_LEAKS_FAIL";

/// At four bytes each, this many still fit the shortest link that file systems allow.
const MOST_CHARACTERS: usize = 250;

/// Read early, since a program may clear its environment.
pub(crate) static PLACE: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os(VARIABLE).map(PathBuf::from));

/// Leaves the mark, if one is wanted and no process has left it yet.
pub fn leave(summary: &str) {
    if let Some(place) = &*PLACE {
        let text: String = summary.chars().filter(|&it| it != '\0').take(MOST_CHARACTERS).collect();
        let _ = std::os::unix::fs::symlink(text, place);
    }
}

/// The finding that was left at `place`, if any was.
pub fn read(place: &Path) -> Option<String> {
    Some(std::fs::read_link(place).ok()?.to_string_lossy().into_owned())
}
