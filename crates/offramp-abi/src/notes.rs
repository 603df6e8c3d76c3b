//! What the compiler says about the speed of a kernel, for the profiler to show.

use serde::{Deserialize, Serialize};

/// Something that slows a kernel down, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Note {
    /// The instruction's line as the IR counts it, or zero for the kernel as a whole.
    pub line: u32,
    /// What happens there.
    pub limit: Limit,
}

/// The sorts of [`Note`]. The first few are reasons for the one-lane form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs, reason = "their descriptions say it")]
pub enum Limit {
    FormRequested,
    ForDebugger,
    OneThread,
    GrowingStack,
    WaitInCall,
    ShortAddressInCall,
    ManyPollingLoops,
    LargeLocals,
    Unverified,
    Quick,
    OverLimit,
    Gather,
    Scatter,
    ScatteredAtomic,
    Call,
    Loop,
    Strided,
    TestedAccess,
    DivergentBranch,
    DivergentLoop,
    FullBarrier,
    ScheduledBarrier,
    ScheduledCollective,
    Polling,
}

impl Limit {
    /// In words for the user.
    pub fn description(self) -> &'static str {
        match self {
            Self::FormRequested => "the settings ask for this form",
            Self::ForDebugger => "it was built with -G",
            Self::OneThread => "a block has only one thread",
            Self::GrowingStack => "`alloca` needs a stack for each thread",
            Self::WaitInCall => "a thread waits for others inside a call that is not inlined",
            Self::ShortAddressInCall => "a call that is not inlined uses a 32-bit local address",
            Self::ManyPollingLoops => "too many loops poll memory",
            Self::LargeLocals => {
                "a warp's local memory is too large, or too strictly aligned, to lay out"
            }
            Self::Unverified => "its warp-wide form failed a check, which is a fault in offramp",
            Self::Quick => "better code was still being compiled",
            Self::OverLimit => "better code takes too much time or memory to compile",
            Self::Gather => "gather",
            Self::Scatter => "scatter",
            Self::ScatteredAtomic => "atomic, one lane at a time",
            Self::Loop => "loop, one lane at a time",
            Self::Call => "call, one lane at a time",
            Self::Strided => "strided access",
            Self::TestedAccess => "access, tested for coalescing at run time",
            Self::DivergentBranch => "divergent branch",
            Self::DivergentLoop => "divergent loop",
            Self::FullBarrier => "barrier, which spills registers",
            Self::ScheduledBarrier => "barrier, through the scheduler",
            Self::ScheduledCollective => "shuffle or vote, which may have to wait",
            Self::Polling => "polling",
        }
    }

    /// A note of it at this line.
    pub fn at(self, line: u32) -> Note {
        Note { line, limit: self }
    }
}
