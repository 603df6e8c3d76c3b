//! What the checker has found on one device, and who hears of it.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::findings::{Finding, FindingKind, Report, Severity, Tally, Verdict};
use crate::{exit, json, suppressions};

/// Who hears of findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reporting {
    /// Whoever asks for them.
    OnRequest,
    /// The user too: they go to stderr, and make the process fail.
    Aloud,
}

/// One device's findings.
pub struct Checker {
    reporting: Reporting,
    tallies: Mutex<Vec<Arc<Tally>>>,
    verdict: Mutex<Option<Verdict>>,
}

impl Checker {
    /// A checker that has found nothing.
    pub fn new(reporting: Reporting) -> Arc<Self> {
        if reporting == Reporting::Aloud {
            exit::watch();
        }
        Arc::new(Self { reporting, tallies: Mutex::default(), verdict: Mutex::default() })
    }

    /// All that it has found, in the order of discovery.
    pub fn findings(&self) -> Vec<Finding> {
        let tallies = self.tallies.lock();
        tallies.iter().filter(|it| it.severity == Severity::Error).map(|it| it.finding()).collect()
    }

    /// The first fault that would have stopped a card. The kernel went on, so that its other faults
    /// could be counted, and the device should stop when it ends.
    pub fn verdict(&self) -> Option<Verdict> {
        self.verdict.lock().clone()
    }

    /// Notes that the device has stopped for a fault, which fails the process like a finding.
    pub fn note_fault(&self) {
        // No wait will succeed now, and after a reset all of this is over.
        crate::Clock::of_everything().tell_host();
        if self.reporting == Reporting::Aloud {
            exit::note_fault();
        }
    }

    /// The tally of this fault, which is announced if it is new.
    pub(crate) fn tally(&self, kind: FindingKind, report: Report) -> Arc<Tally> {
        let rules = suppressions::OF_PROCESS.as_ref().ok();
        let severity = match kind {
            FindingKind::SameValue => Severity::Note,
            _ if rules.is_some_and(|it| it.cover(kind, &report)) => Severity::Suppressed,
            _ => Severity::Error,
        };
        let mut tallies = self.tallies.lock();
        let is_same = |old: &Report| old.fault == report.fault && old.places == report.places;
        if let Some(known) =
            tallies.iter().find(|it| it.severity == severity && is_same(&it.report))
        {
            return known.clone();
        }
        let tally = Arc::new(Tally::new(kind, severity, report));
        let is_error = severity == Severity::Error;
        if self.reporting == Reporting::Aloud && (!is_error || exit::remember(&tally)) {
            json::append(&tally);
            if is_error {
                offramp_os::warn(&format!("error: {}", tally.report));
            }
        }
        tallies.push(tally.clone());
        tally
    }

    pub(crate) fn condemn(&self, tally: &Tally) {
        self.verdict.lock().get_or_insert_with(|| tally.verdict());
    }
}
