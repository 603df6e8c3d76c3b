//! Caching the result of a build.
//!
//! Which files a build reads is known only afterwards, so a result takes two entries. One, found by
//! the command, is a snapshot of the files that its last build read. The other, found by the
//! command and that snapshot, is the result.

use std::fmt::Debug;
use std::path::PathBuf;
use std::time::SystemTime;

use offramp_cache::{Cache, Key};

use crate::snapshot::{Snapshot, Stamp};
use crate::{Clang, Options, search};

/// The variables that change what clang and the linker do, besides where they search.
const VARIABLES: [&str; 3] = ["CCC_OVERRIDE_OPTIONS", "COMPILER_PATH", "LD_RUN_PATH"];

/// The cache's place for the result of one command.
pub struct Slot {
    cache: Cache,
    command: Key,
    /// No earlier than this did the build read its files.
    opened: SystemTime,
}

/// A result that is still good.
pub struct Reusable {
    /// Its contents.
    pub bytes: Vec<u8>,
    /// The cache entry that they were read from.
    pub path: PathBuf,
}

impl Slot {
    /// Opens the slot, before building. `command` is whatever decides the result, other than clang,
    /// its variables and the contents of files.
    pub fn open(clang: &Clang, command: impl Debug) -> Self {
        let variables: Vec<_> =
            VARIABLES.iter().chain(&search::VARIABLES).map(std::env::var_os).collect();
        let all =
            (clang.path(), Stamp::of(clang.path()), variables, crate::cccl::find().ok(), command);
        let command = Key::of("build").with(format!("{all:?}"));
        Self { cache: Cache::from_env(), command, opened: SystemTime::now() }
    }

    /// The last result, unless a file that went into it has changed.
    pub fn get(&self) -> Option<Reusable> {
        let mut snapshot: Snapshot = postcard::from_bytes(&self.cache.get(&self.command)?).ok()?;
        if snapshot.confirm()? {
            self.keep(&snapshot);
        }
        let key = self.command.with(snapshot.contents());
        Some(Reusable { bytes: self.cache.get(&key)?, path: self.cache.path(&key)? })
    }

    /// Keeps `result`, if it can.
    pub fn put(&self, result: &[u8], files_read: &[PathBuf], options: &Options) {
        if let Some(snapshot) = Snapshot::take(files_read, options, self.opened) {
            self.cache.put(&self.command.with(snapshot.contents()), result);
            self.keep(&snapshot);
        }
    }

    fn keep(&self, snapshot: &Snapshot) {
        if let Ok(bytes) = postcard::to_stdvec(snapshot) {
            self.cache.put(&self.command, &bytes);
        }
    }

    /// Whether this was asked before of the same command.
    pub(crate) fn is_repeat(&self) -> bool {
        let mark = self.command.with("seen");
        let seen = self.cache.get(&mark).is_some();
        if !seen {
            self.cache.put(&mark, &[]);
        }
        seen
    }
}
