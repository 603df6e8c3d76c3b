//! What is kept for a file and a region between their runs.

use std::collections::HashMap;
use std::sync::Arc;

use super::Refusal;
use super::run::TOO_LITTLE;
use super::trials::{Side, Trials, size_class};
use crate::{Context, Kernel, Module, Stream};

#[derive(Default)]
pub struct FileState {
    pub module: Option<(Arc<Context>, Arc<Module>)>,
}

/// The kernels on a device, or why they do not run there.
type Prepared = Result<Arc<[Kernel]>, String>;

#[derive(Default)]
pub struct RegionState {
    /// What earlier calls would have gained, had the kernels been ready.
    forgone_cycles: f64,
    /// How many runs have been abandoned in a row, and how many calls are not to try again.
    abandoned_runs: u32,
    calls_to_skip: u32,
    /// For each size class.
    pub trials: HashMap<u32, Trials>,
    pub prepared: Option<(Arc<Context>, Prepared)>,
    pub idle_streams: Vec<Arc<Stream>>,
}

impl RegionState {
    /// Whether a call is to run on the device, given its cycles on each side, and those of loading
    /// its kernels.
    pub(super) fn admit(&mut self, estimates: [f64; 2], preparing: f64) -> Result<(), Refusal> {
        if estimates[1].is_infinite() {
            return Err(Refusal::Because("its temporaries would take too much memory"));
        }
        if self.prepared.is_none() {
            // Even what is not expected to gain is worth a trial, if enough time goes into it.
            self.forgone_cycles += (estimates[0] - estimates[1]).max(estimates[0] / 64.0);
            if self.forgone_cycles < preparing {
                return Err(TOO_LITTLE);
            }
        }
        if let Some(left) = self.calls_to_skip.checked_sub(1) {
            self.calls_to_skip = left;
            return Err(Refusal::Because("its last run was abandoned"));
        }
        match self.trials.entry(size_class(estimates[0])).or_default().choose(estimates) {
            Side::Device => Ok(()),
            Side::Host => Err(TOO_LITTLE),
        }
    }

    /// What was abandoned once will mostly be again, so it is tried ever less often.
    pub fn note_end(&mut self, is_abandoned: bool) {
        self.abandoned_runs = if is_abandoned { self.abandoned_runs + 1 } else { 0 };
        self.calls_to_skip = 4u32.saturating_pow(self.abandoned_runs) - 1;
    }
}
