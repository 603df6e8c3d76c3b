//! Opens LLVM when the first kernel is compiled.
//!
//! Linking it would add tens of milliseconds to every start of the `offramp` command, and make
//! LLVM's headers a need of every build.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

use offramp_os::library::Library;

use super::functions::LIBRARY;
use super::target::version;

/// Names the library's file, in place of the search for it.
const VARIABLE: &str = "OFFRAMP_LLVM";
const NAMES: [&str; 3] = ["libLLVM.so.22.1", "libLLVM-22.so", "libLLVM.so.22"];
const MAJOR_VERSION: u32 = 22;

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// Has the search for LLVM's library start in `folder`.
pub fn look_first_in(folder: PathBuf) {
    _ = FOLDER.set(folder);
}

fn load() -> Result<Library, String> {
    let chosen = std::env::var_os(VARIABLE).filter(|path| !path.is_empty());
    let shipped = FOLDER.get().map(|folder| folder.join(NAMES[0]).into_os_string());
    let searched = || shipped.into_iter().chain(NAMES.map(OsString::from)).collect();
    let names = chosen.map_or_else(searched, |path| vec![path]);
    // SAFETY: it is the LLVM that the machine or the user provides.
    unsafe { Library::open(&names, 0, &["LLVMGetVersion"]) }
}

/// The first name that is tried, and the file that is in use.
pub fn file() -> Result<(&'static str, PathBuf), String> {
    open()?;
    let file = LIBRARY.get().and_then(|library| library.file_of("LLVMGetVersion"));
    Ok((NAMES[0], file.ok_or("LLVM's library has no file")?))
}

/// Gives LLVM's version. Nothing else in this module may be used unless this has succeeded.
pub fn open() -> Result<[u32; 3], String> {
    let loaded = LIBRARY.get().map_or_else(|| load().map(|it| LIBRARY.get_or_init(|| it)), Ok);
    let found = loaded.map(|_| version());
    let right = found.and_then(|version| match version[0] {
        MAJOR_VERSION => Ok(version),
        other => Err(format!("its version is {other}")),
    });
    right.map_err(|reason| {
        format!(
            "cannot use LLVM {MAJOR_VERSION}: {reason}. Install it (on Debian, libllvm22), \
             or name its library in {VARIABLE}"
        )
    })
}
