//! The data folder, where what offramp embeds is unpacked.
//!
//! Built programs point into it, so unlike the cache it is never cleared. Each set of files has a
//! folder named by a hash of its contents, so releases and processes cannot disturb each other.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::Error;

/// Finds the first place where `fill` can complete a folder called `name`, and returns that folder.
/// The places are the user's data folder, then private folders among the temporary files.
pub fn unpack(name: &str, fill: impl Fn(&Path) -> io::Result<()>) -> Result<PathBuf, Error> {
    let user = rustix::process::geteuid().as_raw();
    let own = offramp_cache::xdg_dir("XDG_DATA_HOME", ".local/share").map(|dir| (dir, false));
    let temporary = std::env::var_os("TMPDIR").map(PathBuf::from).filter(|dir| dir.is_absolute());
    // /var/tmp outlasts a restart, and so do the programs that point there.
    let temporary = temporary.into_iter().chain(["/var/tmp".into(), "/tmp".into()]);
    let temporary = temporary.map(|dir: PathBuf| (dir.join(format!("offramp-{user}")), true));

    let mut first_failure = None;
    for (root, is_public) in own.into_iter().chain(temporary) {
        let dir = root.join(name);
        let ready = if is_public { claim(&root, user) } else { Ok(()) };
        match ready.and_then(|()| fill(&dir)) {
            Ok(()) => return Ok(dir),
            Err(cause) => {
                first_failure.get_or_insert(Error::io("unpack its files in", &root)(cause))
            }
        };
    }
    Err(first_failure.expect("/tmp is always tried"))
}

/// Others can create files beside `root`, so it must be ours alone before we run what is in it.
fn claim(root: &Path, user: u32) -> io::Result<()> {
    let _ = DirBuilder::new().mode(0o700).create(root);
    let metadata = fs::symlink_metadata(root)?;
    if metadata.is_dir() && metadata.uid() == user && metadata.mode() & 0o022 == 0 {
        Ok(())
    } else {
        Err(io::Error::other("others can write there"))
    }
}

/// Makes `path` hold `contents`, unless it does already.
pub fn ensure(path: &Path, contents: &[u8]) -> io::Result<()> {
    if fs::read(path).is_ok_and(|found| found == contents) {
        return Ok(());
    }
    replace(path, 0o644, |file| file.write_all(contents))
}

/// As [`ensure`], for a file that would take too long to read at every start. It is taken as whole
/// while it has its size and the date that this gives it, which any write changes.
pub fn ensure_large(
    path: &Path,
    mode: u32,
    size: u64,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let date = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    let is_whole = |found: fs::Metadata| {
        found.len() == size
            && found.modified().is_ok_and(|it| it == date)
            && found.mode() & mode & 0o700 == mode & 0o700
    };
    if fs::metadata(path).is_ok_and(is_whole) {
        return Ok(());
    }
    replace(path, mode, |file| {
        write(file)?;
        // A crash must not leave it dated and hollow.
        file.sync_data()?;
        file.set_modified(date)
    })
}

/// Makes `path` a symbolic link to `target`, unless it is already.
pub fn ensure_link(path: &Path, target: &Path) -> io::Result<()> {
    if fs::read_link(path).is_ok_and(|found| found == target) {
        return Ok(());
    }
    let dir = path.parent().unwrap_or(path);
    fs::create_dir_all(dir)?;
    let link = tempfile::Builder::new().make_in(dir, |link| symlink(target, link))?;
    Ok(link.into_temp_path().persist(path)?)
}

/// Replaces `path` in one step, so that no process sees part of a file.
fn replace(
    path: &Path,
    mode: u32,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let dir = path.parent().unwrap_or(path);
    fs::create_dir_all(dir)?;
    let mut file =
        tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(dir)?;
    write(file.as_file_mut())?;
    Ok(file.into_temp_path().persist(path)?)
}
