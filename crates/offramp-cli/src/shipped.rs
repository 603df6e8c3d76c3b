//! What the wheel ships beside the command, so that its users need neither LLVM nor clang.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use offramp_toolchain::Error;

use crate::{Result, bundle};

/// Where the files are, from the installed command's folder.
const INSTALLED: &str = "../lib/offramp";
/// The link to them in the data folder, beside the command's copy.
pub const LINK: &str = "shipped";
pub const LIBDEVICE: &str = "libdevice.bc";

/// Their folder, if this command came with one.
pub fn folder() -> Option<PathBuf> {
    let command = env::current_exe().ok()?;
    let owner = |path: &Path| fs::metadata(path).ok().map(|it| it.uid());
    // The command may lie where anyone can make such a folder.
    let is_ours = |folder: &PathBuf| owner(folder) == owner(&command);
    let places = [INSTALLED, LINK].map(|place| command.with_file_name(place));
    places.into_iter().filter_map(|it| it.canonicalize().ok()).find(is_ours)
}

/// Writes the files, and returns those of this machine that were copied.
pub fn write(folder: &Path) -> Result<Vec<PathBuf>> {
    fs::create_dir_all(folder).map_err(Error::io("make", folder))?;
    let libdevice = folder.join(LIBDEVICE);
    fs::write(&libdevice, offramp_toolchain::compile_libdevice()?)
        .map_err(Error::io("write", &libdevice))?;
    let (name, llvm) = offramp_codegen::llvm_file()?;
    bundle::copy_library(name, &llvm, folder)
}
