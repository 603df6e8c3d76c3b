//! What is said on stderr, and each thread's last error.

use std::cell::Cell;
use std::collections::BTreeSet;

use offramp_os::warn;
use offramp_runtime::{Cause, Error, FaultKind};
use parking_lot::Mutex;

static REPORTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

thread_local! {
    /// The number of the thread's last error, or zero. It has no destructor, so it still works in
    /// static destructors.
    pub static LAST_ERROR: Cell<i32> = const { Cell::new(0) };
}

/// Starts afresh for a device that has been reset.
pub(crate) fn forget() {
    LAST_ERROR.set(0);
    REPORTED.lock().clear();
}

/// Says on stderr what a program that ignores errors would otherwise get silently wrong.
pub fn report_once(message: &dyn std::fmt::Display) {
    let message = message.to_string();
    let mut reported = REPORTED.lock();
    if !reported.contains(&message) {
        warn(&format!("error: {message}"));
        reported.insert(message);
    }
}

/// Says once what went wrong, if a number cannot.
pub fn explain(error: &Error) {
    if needs_report(Cause::of(error)) {
        report_once(error);
    }
}

/// Whether the number alone leaves the user in the dark. A failed `assert` speaks for itself.
fn needs_report(cause: Cause) -> bool {
    match cause {
        Cause::Fault(kind) => kind != FaultKind::Assert,
        Cause::NoDevice
        | Cause::InvalidPtx
        | Cause::PtxVersion
        | Cause::InvalidImage
        | Cause::NoMachineCode
        | Cause::NewerTarget
        | Cause::NoCompiler
        | Cause::UnsharedVariable
        | Cause::System => true,
        _ => false,
    }
}
