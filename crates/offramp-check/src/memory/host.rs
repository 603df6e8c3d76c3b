//! The host's own accesses to device memory, which fault.

use super::Source;
use crate::findings::{Report, Severity, Tally};
use crate::{FindingKind, exit, json, mark};

/// Reports that an `instruction` of the host touched device memory at `address`, and ends the
/// process, since the access can be neither made nor skipped.
///
/// It locks and allocates, so it runs in that instruction's place once the signal handler has
/// returned.
pub extern "C" fn report_host_access(address: u64, instruction: u64) -> ! {
    let line = Source::here().line(Some(instruction));
    let quote = line.as_ref().map(|(place, text)| format!("  at {place}\n    {text}"));
    let report = Report {
        fault: "the host dereferenced a device pointer".into(),
        kernel: None,
        places: line.into_iter().map(|(place, _)| place).collect(),
        details: quote.into_iter().chain(super::describe(address, 1)).collect(),
    };
    mark::leave(&report.title());
    offramp_os::warn(&format!("error: {report}"));
    json::append(&Tally::new(FindingKind::HostPointer, Severity::Error, report));
    offramp_os::exit_now(exit::conclude(exit::FAILURE))
}
