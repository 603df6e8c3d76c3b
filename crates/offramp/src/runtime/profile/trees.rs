//! The memory reports of sparse fields.

use std::cell::Cell;

use crate::runtime::Context;
use crate::runtime::sparse::{Report, Tree};

thread_local! {
    static IS_ASKING: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread's work is the profiler's own, and so must not be recorded.
pub fn is_asking() -> bool {
    IS_ASKING.get()
}

fn ask<T>(question: impl FnOnce() -> T) -> T {
    IS_ASKING.set(true);
    let answer = question();
    IS_ASKING.set(false);
    answer
}

/// Those of a device's trees. A report is read from the device, so a busy or stopped one has none.
pub fn of(device: &Context) -> Vec<Report> {
    if device.is_idle() != Ok(true) {
        return Vec::new();
    }
    ask(|| device.sparse_reports()).unwrap_or_default()
}

impl Tree {
    /// Gives the profiler a last report, since most trees are destroyed before the process exits.
    pub(in crate::runtime) fn leave_report(&self) {
        if let Some(probe) = self.context().probe.get()
            && let Ok(report) = ask(|| self.report())
        {
            probe.recorder.records.lock().add_destroyed(report);
        }
    }
}
