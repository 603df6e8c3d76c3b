//! What the checker cannot see from the device: pools, refused calls and leaks.

use std::sync::Arc;

use offramp_backend::{Queue, Result};
use offramp_check::{Checker, Finding, mark};
use offramp_runtime::{Address, Context, Error, MemoryKind, Observer, Region};

/// How many leaks are listed one by one.
const LEAKS_SHOWN: usize = 5;

/// Passes on to the CPU device's checker what the runtime knows.
pub(crate) struct Checking(pub Arc<Checker>);

impl Observer for Checking {
    fn follows_pools(&self) -> bool {
        true
    }

    fn allocated(&self, queue: &dyn Queue, address: Address, bytes: usize) -> Result<()> {
        offramp_cpu::note_allocation(queue, address, bytes)
    }

    fn freed(&self, queue: &dyn Queue, address: Address) -> Result<()> {
        offramp_cpu::note_free(queue, address)
    }

    /// That is a finding, since programs ignore errors.
    fn refused(&self, call: &str, address: Address, bytes: usize, error: &Error) {
        self.0.note_refusal(call, address, bytes as u64, &error.to_string());
    }
}

/// Whether the checker is on.
pub fn is_on(context: &Context) -> bool {
    context.observer::<Checking>().is_some()
}

/// What the checker has found so far.
pub fn findings(context: &Context) -> Vec<Finding> {
    context.observer().map(|Checking(checker)| checker.findings()).unwrap_or_default()
}

/// Under the checker, warns of what the program has not freed, unless a fault cut it short.
pub(crate) fn warn_of_leaks(context: &Context) {
    if !is_on(context) || context.fault().is_some() {
        return;
    }
    let mut leaks = context.allocations();
    if leaks.is_empty() {
        return;
    }
    leaks.sort_by_key(|region| std::cmp::Reverse(region.bytes));
    let bytes: usize = leaks.iter().map(|region| region.bytes).sum();
    let count = offramp_check::counted(leaks.len() as u64, "allocation");
    let summary = format!("the program leaked {bytes} bytes in {count}");
    if offramp_os::is_on(mark::LEAKS_VARIABLE) {
        mark::leave(&summary);
    }
    let mut text = format!("warning: {summary}");
    for Region { address, bytes, kind, .. } in leaks.iter().take(LEAKS_SHOWN) {
        let kind = match kind {
            MemoryKind::Device => "device",
            MemoryKind::Pinned => "pinned",
            MemoryKind::Managed => "managed",
        };
        text += &format!("\n  {bytes} bytes of {kind} memory at {address:#x}");
    }
    if leaks.len() > LEAKS_SHOWN {
        text += &format!("\n  and {} more", leaks.len() - LEAKS_SHOWN);
    }
    offramp_os::warn(&text);
}
