//! Tells the checker of a queue's work and of its order, as the queue gets to each.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use offramp_backend::{Address, HostFunction, Queue, Result};
use offramp_check::memory::{self, Source};
use offramp_check::{CheckedLaunch, Checker, Clock, Inputs, Timeline, Work};

use super::state::Operation;
use super::{CpuQueue, ours};
use crate::job::{self, Grid};

/// Tells the checker that a pool's block is a new allocation from this point of a CPU device's queue.
pub fn note_allocation(queue: &dyn Queue, address: Address, bytes: usize) -> Result<()> {
    let source = Source::here();
    memory::promise(address);
    ours::<CpuQueue>(queue)?.note_call("an allocation", move |_, work| {
        memory::allocate(work, address, bytes as u64, source);
    })
}

/// Tells it that an allocation ends there.
pub fn note_free(queue: &dyn Queue, address: Address) -> Result<()> {
    ours::<CpuQueue>(queue)?
        .note_call("a free", move |checker, work| memory::release(checker, work, address))
}

impl CpuQueue {
    /// Does nothing unless the checker is on.
    #[inline]
    pub(super) fn note(&self, note: impl FnOnce(&Timeline) + Send + 'static) -> Result<()> {
        if let Some(timeline) = self.timeline.clone() {
            self.queue.submit(self.device()?, Operation::Note(Box::new(move || note(&timeline))));
        }
        Ok(())
    }

    /// Announces the work that is submitted next.
    #[inline]
    pub(super) fn note_call(
        &self,
        name: &'static str,
        note: impl FnOnce(&Checker, &Work) + Send + 'static,
    ) -> Result<()> {
        let Some(checker) = self.device.status.checker.clone() else { return Ok(()) };
        let host = Clock::of_host();
        self.note(move |timeline| note(&checker, &timeline.start_call(&host, name)))
    }

    pub(super) fn launch_checked(&self, grid: Grid) -> Result<()> {
        let (started, host) = (Arc::new(OnceLock::new()), Clock::of_host());
        let (code, arguments, launch) =
            (grid.code.clone(), grid.arguments.clone(), started.clone());
        let stack_limit = self.device.stack_limit.load(Relaxed) as u64;
        self.note(move |timeline| {
            let inputs = Inputs {
                arguments: &arguments,
                variables: &code.variables,
                stack_limit,
                calls_host: code.calls_host,
            };
            if let Some(kernel) = &code.checked {
                launch.get_or_init(|| CheckedLaunch::start(kernel, timeline, &host, inputs));
            }
        })?;
        self.submit(
            &self.device,
            job::Work::Launch(Grid { checked: Some(started.clone()), ..grid }),
        )?;
        // If the kernel has faulted already, that is for a later call to report.
        let _ =
            self.note(move |timeline| started.get().into_iter().for_each(|it| it.finish(timeline)));
        Ok(())
    }

    /// A host function may tell the host of all before it, and wait for whatever the host knows of.
    pub(super) fn observe(&self, function: HostFunction) -> HostFunction {
        let Some(timeline) = self.timeline.clone() else { return function };
        Box::new(move || {
            timeline.clock().tell_host();
            function();
            timeline.follow(&Clock::of_host());
        })
    }
}
