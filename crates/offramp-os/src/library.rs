//! Shared libraries that are opened when they are first needed, so that nothing links them.

use std::ffi::{OsStr, c_int, c_void};
use std::path::PathBuf;

use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};

/// An open library. It is never closed, since it may have threads of its own.
#[derive(Clone, Copy)]
pub struct Library(&'static unix::Library);

impl Library {
    /// Opens the first of `names` that has all the `required` functions, or fails with the first's
    /// reason. With `RTLD_DEEPBIND` among the `flags`, its calls of its own functions reach no others.
    ///
    /// # Safety
    /// Their initialisers are sound to run.
    pub unsafe fn open(
        names: &[impl AsRef<OsStr>],
        flags: c_int,
        required: &[&str],
    ) -> Result<Self, String> {
        let mut reasons = Vec::new();
        for name in names {
            // SAFETY: the caller vouches for the library, and the symbols are not used.
            let opened = unsafe {
                unix::Library::open(Some(name), RTLD_NOW | RTLD_LOCAL | flags).and_then(|library| {
                    let has = |name: &&str| library.get::<*const ()>(name.as_bytes()).map(drop);
                    required.iter().try_for_each(has).map(|()| library)
                })
            };
            match opened {
                Ok(library) => return Ok(Self(Box::leak(Box::new(library)))),
                Err(error) => reasons.push(error.to_string()),
            }
        }
        Err(reasons.into_iter().next().unwrap_or_default())
    }

    /// The file that has the function with this name.
    pub fn file_of(self, name: &str) -> Option<PathBuf> {
        // SAFETY: any function is an address, and it is not called.
        let address = unsafe { self.function::<*const c_void>(name) }?;
        Some(crate::process::file_at(address))
    }

    /// One of its functions.
    ///
    /// # Safety
    /// `F` is the type of a pointer to the function.
    pub unsafe fn function<F: Copy>(self, name: &str) -> Option<F> {
        // SAFETY: the caller vouches for the type, and the library stays open.
        unsafe { self.0.get::<F>(name.as_bytes()) }.ok().map(|symbol| *symbol)
    }
}

/// A function that is looked up at its first call. See [`function!`](crate::function).
#[derive(Default)]
pub struct Lazy(std::sync::OnceLock<usize>);

impl Lazy {
    /// One that has not been looked up.
    pub const fn new() -> Self {
        Self(std::sync::OnceLock::new())
    }

    /// The function.
    ///
    /// # Safety
    /// As for [`Library::function`].
    ///
    /// # Panics
    /// If the library is not open or lacks it, which what was required at the opening rules out.
    pub unsafe fn get<F: Copy>(&self, library: Option<&Library>, name: &str) -> F {
        const { assert!(size_of::<F>() == size_of::<usize>()) };
        // SAFETY: any function is an address, and the caller vouches for its type.
        unsafe {
            let find = || library?.function::<*const c_void>(name);
            let found = || find().expect("the open library has the function").expose_provenance();
            let address = std::ptr::with_exposed_provenance::<c_void>(*self.0.get_or_init(found));
            std::mem::transmute_copy(&address)
        }
    }
}

/// The function of this name and type, in the library that a `OnceLock` holds. It is `unsafe`, as
/// [`Lazy::get`] is.
#[macro_export]
macro_rules! function {
    ($library:expr, $name:expr, $type:ty) => {{
        static FUNCTION: $crate::library::Lazy = $crate::library::Lazy::new();
        FUNCTION.get::<$type>($library.get(), $name)
    }};
}
