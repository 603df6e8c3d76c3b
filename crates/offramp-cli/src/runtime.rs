//! The files that built programs need: `libofframp.so`, and beside it this executable, which the
//! library starts to compile kernels.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use object::read::elf::{FileHeader, ProgramHeader};
use object::{NativeEndian, ReadCache, elf};
use offramp_cache::Key;
use offramp_toolchain::{Error, RUNTIME_NAMES, data};
use rustix::fs::{Access, access};

use crate::shipped;

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libofframp.so"));

pub const LIBRARY_NAME: &str = "libofframp.so";
pub const COMPILER_NAME: &str = "offramp";

/// Still this executable, even after an upgrade has replaced its file.
const EXECUTABLE: &str = "/proc/self/exe";

/// The name of their data folder. It comes from this executable's contents, so the library's path
/// identifies the headers, the library and the compiler.
pub fn folder_name() -> Result<String, Error> {
    let identity = build_id().map_or_else(|| fs::read(EXECUTABLE), Ok);
    let identity = identity.map_err(Error::io("read", Path::new(EXECUTABLE)))?;
    Ok(data::name("", &Key::of("runtime").with(identity)))
}

/// Unpacks the files if need be, and returns the library's path.
pub fn unpack() -> Result<PathBuf, Error> {
    Ok(unpack_folder()?.path.join(LIBRARY_NAME))
}

/// As [`unpack`], for a program that the user keeps. It warns if the library may not last.
pub fn unpack_for_keeps() -> Result<PathBuf, Error> {
    let data::Unpacked { path, why_temporary } = unpack_folder()?;
    if let Some(why) = why_temporary {
        offramp_os::warn(&format!(
            "warning: programs built here need the temporary folder {}, since {why}; \
             set XDG_DATA_HOME to a private folder that lasts",
            path.display()
        ));
    }
    Ok(path.join(LIBRARY_NAME))
}

/// The names by which programs open the driver and the libraries.
fn opened_names() -> impl Iterator<Item = String> {
    RUNTIME_NAMES.iter().flat_map(|(name, versions)| {
        versions
            .iter()
            .flat_map(move |version| [format!("lib{name}.so"), format!("lib{name}.so.{version}")])
    })
}

fn unpack_folder() -> Result<data::Unpacked, Error> {
    data::unpack(&folder_name()?, |dir| {
        check_searchable(dir)?;
        // A copy, not a link: installing over the original must not change old programs' compiler.
        ensure_executable(&dir.join(COMPILER_NAME))?;
        data::ensure_large(&dir.join(LIBRARY_NAME), 0o644, LIBRARY.len() as u64, |file| {
            file.write_all(LIBRARY)
        })?;
        if let Some(folder) = shipped::folder() {
            data::ensure_link(&dir.join(shipped::LINK), &folder)?;
        }
        // Relative, so that a copy of the folder stands alone.
        opened_names()
            .try_for_each(|name| data::ensure_link(&dir.join(name), Path::new(LIBRARY_NAME)))
    })
}

/// The hash that the linker made of this executable.
fn build_id() -> Option<Vec<u8>> {
    let file = &ReadCache::new(File::open(EXECUTABLE).ok()?);
    let header = elf::FileHeader64::<NativeEndian>::parse(file).ok()?;
    let segments = header.program_headers(NativeEndian, file).ok()?.iter();
    let mut notes =
        segments.filter_map(|segment| segment.notes(NativeEndian, file).ok()?).flatten();
    notes.find_map(|note| {
        let note = note.ok()?;
        let is_id =
            note.name() == elf::ELF_NOTE_GNU && note.n_type(NativeEndian) == elf::NT_GNU_BUILD_ID;
        is_id.then(|| note.desc().to_vec())
    })
}

/// The loader splits a program's search path at colons and expands these names, with no way to quote.
fn check_searchable(dir: &Path) -> io::Result<()> {
    let dir = dir.to_string_lossy();
    match [":", "${", "$ORIGIN", "$LIB", "$PLATFORM"].into_iter().find(|text| dir.contains(text)) {
        Some(text) => Err(io::Error::other(format!("a library's path cannot contain `{text}`"))),
        None => Ok(()),
    }
}

fn ensure_executable(path: &Path) -> io::Result<()> {
    let size = fs::metadata(EXECUTABLE)?.len();
    data::ensure_large(path, 0o755, size, |copy| {
        io::copy(&mut File::open(EXECUTABLE)?, copy).map(drop)
    })?;
    // The file system may forbid running anything.
    Ok(access(path, Access::EXEC_OK)?)
}
