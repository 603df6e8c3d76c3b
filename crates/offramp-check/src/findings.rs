//! A fault that the checker found: its kind, its report and its count.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use offramp_ptx::names::shorten;

/// One fault that the checker found, however often it happened. It displays as the full report.
#[derive(Clone, Debug)]
pub struct Finding {
    kind: FindingKind,
    report: Arc<Report>,
    count: u64,
}

/// The sorts of [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// An access outside every allocation and variable, or a write to constant memory.
    OutOfBounds,
    /// An access to memory that has been freed, or that its stream has yet to allocate.
    UseAfterFree,
    /// An access that is not aligned to its size.
    Misaligned,
    /// A kernel's access to the host's own memory.
    HostPointer,
    /// A read of memory that nothing has written.
    Unwritten,
    /// Two accesses that nothing orders, of which one writes.
    Race,
    /// Two stores of the same value that nothing orders. It is no error, and only the JSON form has it.
    SameValue,
    /// A value is stored that depends on what a shuffle read from a lane which took no part.
    AbsentLane,
    /// Recursion needs more stack than the device's limit.
    StackDepth,
    /// Threads of one block wait at different barriers.
    DivergentBarrier,
    /// A warp operation's mask names a lane that does not take part, or leaves out one that does.
    WarpMask,
    /// Threads wait for something that cannot happen.
    Deadlock,
    /// A memcpy, a memset or a free that the runtime refused for the bytes that it names.
    RefusedCall,
}

impl FindingKind {
    /// What suppressions and the JSON form call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::OutOfBounds => "out-of-bounds",
            Self::UseAfterFree => "use-after-free",
            Self::Misaligned => "misaligned",
            Self::HostPointer => "host-pointer",
            Self::Unwritten => "unwritten",
            Self::Race => "race",
            Self::SameValue => "same-value",
            Self::AbsentLane => "absent-lane",
            Self::StackDepth => "stack",
            Self::DivergentBarrier => "barrier",
            Self::WarpMask => "warp-mask",
            Self::Deadlock => "deadlock",
            Self::RefusedCall => "refused-call",
        }
    }
}

/// Only an error is printed, and fails the run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Note,
    Suppressed,
}

impl Severity {
    pub fn name(self) -> &'static str {
        ["error", "note", "suppressed"][self as usize]
    }
}

/// The words for the first time that a fault happened.
#[derive(Debug)]
pub struct Report {
    /// Such as `out-of-bounds write`.
    pub fault: String,
    /// Its readable name, in full.
    pub kernel: Option<String>,
    /// Where in the program. Faults with the same name and places are one, in whatever kernel.
    pub places: Vec<String>,
    pub details: Vec<String>,
}

/// A fault, and how often it has happened.
pub struct Tally {
    pub kind: FindingKind,
    pub severity: Severity,
    pub report: Arc<Report>,
    count: AtomicU64,
}

/// Why the device has to stop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// The sort of fault.
    pub kind: FindingKind,
    /// One line for the user.
    pub summary: String,
}

impl Finding {
    /// What sort of fault it is.
    pub fn kind(&self) -> FindingKind {
        self.kind
    }

    /// How often it happened. Each thread counts, and so does each launch.
    pub fn count(&self) -> u64 {
        self.count
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.report.fmt(f)
    }
}

impl Report {
    pub fn title(&self) -> String {
        let kernel = self.kernel.as_ref().map(|name| format!(" in kernel `{}`", shorten(name)));
        let rank = crate::exit::RANK.map(|rank| format!(" on rank {rank}"));
        [Some(self.fault.clone()), kernel, rank].into_iter().flatten().collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.title())?;
        self.details.iter().flat_map(|it| it.lines()).try_for_each(|line| write!(f, "\n  {line}"))
    }
}

impl Tally {
    pub fn new(kind: FindingKind, severity: Severity, report: Report) -> Self {
        Self { kind, severity, report: Arc::new(report), count: 0.into() }
    }

    pub fn finding(&self) -> Finding {
        Finding { kind: self.kind, report: self.report.clone(), count: self.count() }
    }

    pub fn add(&self, count: u64) {
        self.count.fetch_add(count, Relaxed);
    }

    pub fn count(&self) -> u64 {
        self.count.load(Relaxed)
    }

    pub fn summary(&self) -> String {
        match &self.report.places[..] {
            [] => self.report.title(),
            places => format!("{}, at {}", self.report.title(), places.join(" and ")),
        }
    }

    pub fn verdict(&self) -> Verdict {
        Verdict { kind: self.kind, summary: self.summary() }
    }
}
