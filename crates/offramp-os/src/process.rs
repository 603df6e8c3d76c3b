//! Speaking to the user, ending the process, and asking the loader.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

unsafe extern "C" {
    fn fcloseall() -> c_int;
}

/// Prints one of offramp's own messages in one piece. It never panics, whatever state stderr is in.
pub fn warn(message: &str) {
    let _ = std::io::stderr().write_all(format!("offramp: {message}\n").as_bytes());
}

/// Ends the process. It flushes C's streams, but runs no destructor.
pub fn exit_now(status: c_int) -> ! {
    // SAFETY: this is how `exit` itself flushes the streams. It waits for no lock, and frees none.
    unsafe {
        fcloseall();
        libc::_exit(status)
    }
}

/// What the loader knows of the program or library that `address` lies in. It is null if none.
pub fn object_at(address: *const c_void) -> libc::Dl_info {
    // SAFETY: all zeros is a `Dl_info`, and the call only compares the address.
    unsafe {
        let mut info = std::mem::zeroed();
        libc::dladdr(std::ptr::without_provenance(address.addr()), &mut info);
        info
    }
}

/// The file that this code was loaded from, with no link in its path.
pub fn own_file() -> &'static Path {
    static FILE: LazyLock<PathBuf> = LazyLock::new(|| file_at((&raw const FILE).cast()));
    &FILE
}

/// The same for whatever has this address.
pub(crate) fn file_at(address: *const c_void) -> PathBuf {
    let name = object_at(address).dli_fname;
    // SAFETY: the loader's name for a file lives as long as its code.
    let name = if name.is_null() { c"/" } else { unsafe { CStr::from_ptr(name) } };
    let path = Path::new(OsStr::from_bytes(name.to_bytes()));
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// Whether a variable is set to anything but nothing or `0`.
pub fn is_on(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|it| !matches!(it.to_string_lossy().trim(), "" | "0"))
}
