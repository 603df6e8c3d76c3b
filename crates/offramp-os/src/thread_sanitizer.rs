//! Telling ThreadSanitizer, if the program has it, what it cannot see.
//!
//! It sees the library's calls of `memcpy` and `malloc`, but not the locks that order them. So all
//! that the library does is hidden from it, and the order that programs rely on is announced.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::transmute;
use std::ptr;
use std::sync::LazyLock;

type Order = unsafe extern "C" fn(*const c_void);
type Annotation = unsafe extern "C" fn(*const c_char, c_int);

struct Sanitizer {
    acquire: Order,
    release: Order,
    /// Despite their names, these two cover reads too.
    hide: Annotation,
    reveal: Annotation,
}

static SANITIZER: LazyLock<Option<Sanitizer>> = LazyLock::new(|| {
    // SAFETY: the names are C strings, and the types are those of the sanitizer's interface.
    unsafe {
        let find = |name: &CStr| {
            let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
            if address.is_null() {
                // The program must not take this failure for one of its own.
                libc::dlerror();
            }
            Some(address).filter(|it| !it.is_null())
        };
        Some(Sanitizer {
            acquire: transmute::<*mut c_void, Order>(find(c"__tsan_acquire")?),
            release: transmute::<*mut c_void, Order>(find(c"__tsan_release")?),
            hide: transmute::<*mut c_void, Annotation>(find(c"AnnotateIgnoreWritesBegin")?),
            reveal: transmute::<*mut c_void, Annotation>(find(c"AnnotateIgnoreWritesEnd")?),
        })
    }
});

thread_local! {
    static IS_HIDDEN: Cell<bool> = const { Cell::new(false) };
}

/// Whether the program has it.
#[inline]
pub fn is_present() -> bool {
    SANITIZER.is_some()
}

/// What this thread has done so far comes before what follows any later [`acquire`] of `object`.
#[inline]
pub fn release<T>(object: &T) {
    if let Some(sanitizer) = &*SANITIZER {
        // SAFETY: the address only names the object.
        unsafe { (sanitizer.release)(ptr::from_ref(object).cast()) }
    }
}

/// See [`release`].
#[inline]
pub fn acquire<T>(object: &T) {
    if let Some(sanitizer) = &*SANITIZER {
        // SAFETY: the address only names the object.
        unsafe { (sanitizer.acquire)(ptr::from_ref(object).cast()) }
    }
}

/// Gives the thread back its earlier state when it is dropped.
#[must_use]
pub struct Scope(Option<bool>);

/// Hides this thread's accesses, for a stretch of the library's own code.
#[inline]
pub fn hide() -> Scope {
    Scope(is_present().then(|| set_hidden(true)))
}

/// Shows them, for a function of the program's.
#[inline]
pub fn reveal() -> Scope {
    Scope(is_present().then(|| set_hidden(false)))
}

impl Drop for Scope {
    #[inline]
    fn drop(&mut self) {
        self.0.map(set_hidden);
    }
}

#[cold]
fn set_hidden(is_hidden: bool) -> bool {
    let was_hidden = IS_HIDDEN.replace(is_hidden);
    if let Some(sanitizer) = SANITIZER.as_ref().filter(|_| was_hidden != is_hidden) {
        // SAFETY: they take a file and a line, for their messages, and here they alternate.
        unsafe {
            (if is_hidden { sanitizer.hide } else { sanitizer.reveal })(c"offramp".as_ptr(), 0)
        }
    }
    was_hidden
}
