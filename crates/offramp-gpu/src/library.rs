//! Finding and opening a driver's shared library.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use object::read::elf::ElfFile64;
use object::{NativeEndian, Object, ObjectSymbol, ReadCache};

/// offramp's own library goes by the drivers' names too, and exports this.
const MARKER: &str = "offramp_marker";

/// Where drivers are, apart from the folders that the loader's cache covers.
const FOLDERS: [&str; 7] = [
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib64",
    "/usr/lib",
    "/usr/lib/wsl/lib",
    "/usr/local/nvidia/lib64",
    "/run/opengl-driver/lib",
    "/opt/rocm/lib",
];

/// Declares a table of C functions that return a status. Each row ends in its symbols, of which
/// `load` takes the one in a given column. A driver may lack the `optional` ones, which then fail as
/// not supported.
macro_rules! functions {
    ($(#[$doc:meta])* struct $table:ident {
        required { $($name:ident($($parameter:ty),*): $($symbol:literal),+;)* }
        optional { $($extra:ident($($its_parameter:ty),*): $($its_symbol:literal),+;)* }
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub(crate) struct $table {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> $crate::driver::Status,)*
            $(pub $extra: unsafe extern "C" fn($($its_parameter),*) -> $crate::driver::Status,)*
        }

        impl $table {
            pub(crate) fn load(library: &$crate::library::Library, column: usize) -> std::result::Result<Self, String> {
                $(unsafe extern "C" fn $extra($(_: $its_parameter),*) -> $crate::driver::Status {
                    $crate::driver::NOT_SUPPORTED
                })*
                // SAFETY: each row has the type that the driver's manual gives.
                Ok(unsafe {
                    Self {
                        $($name: library.function([$($symbol),+][column])?,)*
                        $($extra: library
                            .function::<unsafe extern "C" fn($($its_parameter),*) -> _>([$($its_symbol),+][column])
                            .unwrap_or($extra),)*
                    }
                })
            }
        }
    };
}

/// A driver.
pub struct Library {
    library: offramp_os::library::Library,
    path: PathBuf,
}

impl Library {
    /// Opens the file that `variable` names, or else the first real one with one of the `names`.
    pub fn open(variable: &str, names: &[&str]) -> std::result::Result<Self, String> {
        let path = match std::env::var_os(variable).filter(|path| !path.is_empty()) {
            Some(path) => {
                std::path::absolute(path).map_err(|error| format!("{variable}: {error}"))?
            }
            None => find(names).ok_or_else(|| format!("no driver: there is no {}", names[0]))?,
        };
        // The flag keeps its calls of its own functions from reaching ours of the same names. But it
        // would also pass over the program's allocator, so sanitizers refuse it.
        let flags = if has_own_allocator() { 0 } else { libc::RTLD_DEEPBIND };
        // SAFETY: it is the driver that the machine or the user provides.
        let library = unsafe { offramp_os::library::Library::open(&[&path], flags, &[]) };
        Ok(Self { library: library.map_err(|error| format!("no driver: {error}"))?, path })
    }

    /// # Safety
    /// `F` is the type of a pointer to the function.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F, String> {
        // SAFETY: the contract is the same.
        unsafe { self.library.function(name) }
            .ok_or_else(|| format!("the driver is too old: {} lacks {name}", self.path.display()))
    }
}

/// Whether the program's `malloc` is another than the C library's.
fn has_own_allocator() -> bool {
    // SAFETY: the C library is loaded already, and the addresses are only compared.
    unsafe {
        let c_library = libc::dlopen(c"libc.so.6".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        libc::dlsym(c_library, c"malloc".as_ptr())
            != libc::dlsym(libc::RTLD_DEFAULT, c"malloc".as_ptr())
    }
}

/// Searches as the loader would, since asking it by name could give offramp's own library.
fn find(names: &[&str]) -> Option<PathBuf> {
    let search = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let cache = fs::read("/etc/ld.so.cache").unwrap_or_default();
    names.iter().find_map(|&name| {
        let searched = std::env::split_paths(&search).filter(|dir| dir.is_absolute());
        let cached = cache.split(|&byte| byte == 0).filter(|text| text.ends_with(name.as_bytes()));
        let cached = cached
            .map(|text| PathBuf::from(OsStr::from_bytes(text)))
            .filter(|path| path.is_absolute());
        let usual = FOLDERS.iter().map(|dir| Path::new(dir).join(name));
        searched
            .map(|dir| dir.join(name))
            .chain(cached)
            .chain(usual)
            .find(|path| is_foreign_library(path))
    })
}

/// Whether it is a 64-bit library, and none of offramp's.
fn is_foreign_library(path: &Path) -> bool {
    let Ok(file) = File::open(path).map(ReadCache::new) else { return false };
    let Ok(library) = ElfFile64::<NativeEndian, _>::parse(&file) else { return false };
    !library.dynamic_symbols().any(|symbol| symbol.name() == Ok(MARKER))
}
