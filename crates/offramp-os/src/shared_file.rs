//! Memory that another process of the same user can open.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Resource, getrlimit};

/// A file of zeros, which takes memory only where it is written.
pub fn create(bytes: u64) -> io::Result<File> {
    // Past this limit the system would end the process.
    if getrlimit(Resource::Fsize).current.is_some_and(|most| bytes > most) {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let file = File::from(memfd_create("offramp", MemfdFlags::CLOEXEC)?);
    file.set_len(bytes).map(|()| file)
}

/// What finds a file while this process has it open: the process, the descriptor and the inode.
pub fn name(file: &File) -> io::Result<[u64; 3]> {
    Ok([std::process::id().into(), file.as_raw_fd() as u64, file.metadata()?.ino()])
}

/// Opens the file that has this [`name`] in another process.
pub fn open([process, descriptor, inode]: [u64; 3]) -> io::Result<File> {
    let path = format!("/proc/{process}/fd/{descriptor}");
    let is_ours =
        std::fs::read_link(&path)?.as_os_str().as_encoded_bytes().starts_with(b"/memfd:offramp");
    let file =
        is_ours.then(|| OpenOptions::new().read(true).write(true).open(&path)).transpose()?;
    let file = file.filter(|it| it.metadata().is_ok_and(|it| it.ino() == inode));
    file.ok_or(io::ErrorKind::NotFound.into())
}
