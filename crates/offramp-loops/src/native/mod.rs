//! Safe layers over libclang and isl, and the crate's only `unsafe` code.
//!
//! Both libraries are opened at first use, so nothing that links this crate needs them to start.

use std::ffi::OsStr;
use std::sync::OnceLock;

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

/// Calls a function of an open [`Shared`] library, which must have the signature given.
macro_rules! call {
    ($library:expr, $name:expr, ($($argument:expr => $ty:ty),*) -> $result:ty) => {{
        static FUNCTION: std::sync::OnceLock<unsafe extern "C" fn()> = std::sync::OnceLock::new();
        let function = *FUNCTION.get_or_init(|| $library.function($name));
        std::mem::transmute::<unsafe extern "C" fn(), unsafe extern "C" fn($($ty),*) -> $result>(
            function,
        )($($argument),*)
    }};
}

mod budget;
pub mod clang;
pub mod isl;
mod objects;

/// A library that stays open for the rest of the process.
struct Shared(OnceLock<Result<Library, String>>);

impl Shared {
    const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// Opens the first of `names` that has the function `newest`, and so all the older ones.
    fn open(&self, names: &[&OsStr], flags: i32, newest: &str) -> Result<(), String> {
        let open = |name: &&OsStr| {
            // SAFETY: the initialisers of both libraries touch only their own state, and the symbol
            // is not used.
            unsafe {
                let library = Library::open(Some(name), RTLD_NOW | RTLD_LOCAL | flags)?;
                library.get::<*const ()>(newest.as_bytes())?;
                Ok(library)
            }
        };
        let opened = self.0.get_or_init(|| {
            let mut problem = String::new();
            let mut note = |error: libloading::Error| problem = error.to_string();
            names.iter().find_map(|name| open(name).map_err(&mut note).ok()).ok_or(problem)
        });
        opened.as_ref().map(drop).map_err(String::clone)
    }

    /// A function, with its type erased.
    fn function(&self, name: &str) -> unsafe extern "C" fn() {
        let library = self.0.get().and_then(|opened| opened.as_ref().ok());
        // SAFETY: the name is a function's, and the library is never closed.
        let symbol = unsafe { library.expect("the library is open").get(name.as_bytes()) };
        *symbol.expect("the library has every function older than the one that was checked")
    }
}
