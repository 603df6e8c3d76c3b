//! Memcpy and memset, which the host asks for.

use std::sync::Arc;

use super::{Allocation, at};
use crate::findings::Report;
use crate::{Checker, FindingKind, Work, counted};

/// Notes a fill of rows of `width` bytes, given by where they start.
pub fn fill(checker: &Checker, work: &Work, rows: impl Iterator<Item = u64>, width: u64) {
    for row in rows {
        if let Some(target) = live(checker, work, row, width, true) {
            let start = row - target.start;
            target.written.mark(start..start + width);
        }
    }
}

/// Notes a copy of rows of `width` bytes, given by where their targets and their sources start.
///
/// Between allocations of device memory, what was never written stays so. A copy for the host is
/// at fault only if none of it was written, since results often have gaps.
pub fn copy(checker: &Checker, work: &Work, rows: impl Iterator<Item = (u64, u64)>, width: u64) {
    let (mut blank, mut has_content) = (None, false);
    for (to, from) in rows {
        let source = live(checker, work, from, width, false).map(|it| (from - it.start, it));
        let target = live(checker, work, to, width, true).filter(|it| !it.is_open_to_host());
        match (target, source) {
            (Some(target), Some((offset, source))) => {
                target.written.mark_like(
                    to - target.start,
                    &source.written,
                    offset..offset + width,
                );
            }
            (Some(target), None) => {
                target.written.mark(to - target.start..to - target.start + width)
            }
            (None, Some((offset, source))) if !source.written.has_any(offset..offset + width) => {
                blank.get_or_insert((from, source));
            }
            (None, _) => has_content = true,
        }
    }
    if let Some((address, source)) = blank.filter(|_| !has_content) {
        let title = "copy to the host of memory that was never written";
        report(checker, FindingKind::Unwritten, title, &source, address, width);
    }
}

/// The allocation that holds a row, whose use this notes. The runtime takes one that was freed for the host's memory.
fn live(
    checker: &Checker,
    work: &Work,
    address: u64,
    width: u64,
    writes: bool,
) -> Option<Arc<Allocation>> {
    let allocation = at(address)?;
    if allocation.is_freed() {
        let title = format!("{} in a copy by the host", allocation.misuse());
        report(checker, FindingKind::UseAfterFree, &title, &allocation, address, width);
    }
    let held = Some(allocation).filter(|it| it.holds(address, width));
    held.inspect(|it| checker.note_use(work, it, address..address + width, writes))
}

fn report(checker: &Checker, kind: FindingKind, title: &str, it: &Allocation, at: u64, bytes: u64) {
    let details = vec![format!("copy of {}", counted(bytes, "byte")), it.describe(at, bytes)];
    checker
        .tally(kind, Report { fault: title.into(), kernel: None, places: Vec::new(), details })
        .add(1);
}

impl Checker {
    /// Notes that the runtime refused a `call`, such as `copy`, for its address.
    pub fn note_refusal(&self, call: &str, address: u64, bytes: u64, reason: &str) {
        let whereabouts = super::at(address).map(|it| it.describe(address, bytes));
        let details = [reason.into()].into_iter().chain(whereabouts);
        let fault = format!("invalid {call} by the host");
        let report = Report { fault, kernel: None, places: Vec::new(), details: details.collect() };
        self.tally(FindingKind::RefusedCall, report).add(1);
    }
}
