//! Host functions. One that used a device could wait for itself, so none may.

use std::any::Any;
use std::cell::Cell;

use crate::Result;
use crate::error::Cause;

/// A host function that can be called again and again, and so can be part of a graph.
pub trait Callable: Any + Send + Sync {
    /// Calls it. A failure stops the device, with that message.
    fn call(&self) -> Result<(), String>;
}

thread_local! {
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Runs `function` as a host function.
pub fn enter(function: impl FnOnce()) {
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            IS_INSIDE.set(self.0);
        }
    }

    let _restore = Restore(IS_INSIDE.replace(true));
    let _revealed = offramp_os::thread_sanitizer::reveal();
    function();
}

/// Fails inside a host function.
#[inline]
pub fn check_outside() -> Result<()> {
    if IS_INSIDE.get() {
        return Err(Cause::NotPermitted.because("a host function may not use a device"));
    }
    Ok(())
}
