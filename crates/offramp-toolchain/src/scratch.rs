//! A folder for intermediate files.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::Error;

/// A private folder that is removed when dropped, or when a signal ends the process.
pub struct Scratch {
    dir: TempDir,
    /// Waits for a pipe from this process to close, then removes the folder. Unlike a signal
    /// handler, it changes nothing in a process that may not be ours.
    cleaner: Option<Child>,
}

impl Scratch {
    /// Creates one among the temporary files.
    pub fn new() -> Result<Self, Error> {
        let create = |parent: &Path| tempfile::Builder::new().prefix("offramp-").tempdir_in(parent);
        let parent = std::env::temp_dir();
        let dir = create(&parent).or_else(|cause| create(Path::new("/tmp")).map_err(|_| cause));
        let dir = dir.map_err(Error::io("create a folder in", &parent))?;

        let mut cleaner = Command::new("/bin/sh");
        cleaner.args(["-c", r#"read line; command -p rm -rf -- "$0""#]).arg(dir.path());
        cleaner.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // In its own group, Ctrl-C does not reach it.
        Ok(Self { cleaner: cleaner.process_group(0).spawn().ok(), dir })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.dir.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some(cleaner) = &mut self.cleaner {
            let _ = cleaner.kill().and_then(|()| cleaner.wait());
        }
    }
}
