//! Resources that have lost their owner while queued work may still use them.

use std::collections::VecDeque;
use std::sync::Arc;

use offramp_backend::{Backend, Event, Module, Properties};
use parking_lot::Mutex;

use super::Context;
use super::memory::Region;

/// The part of the device's memory that may await release before callers are made to wait.
const BUDGET_DIVISOR: u64 = 8;

pub(super) enum Resource {
    Allocation(Region),
    Module(Box<dyn Module>),
    /// The copy of a source that its owner may already have overwritten.
    Staging(Vec<u8>),
}

struct Pending {
    resource: Resource,
    after: Vec<Arc<dyn Event>>,
}

/// What awaits release, oldest first.
pub(super) struct Releases {
    backlog: Mutex<Backlog>,
    budget: usize,
}

#[derive(Default)]
struct Backlog {
    pending: VecDeque<Pending>,
    bytes: usize,
    /// The length at which to look through it again. Doubling keeps the cost of that constant.
    next_scan: usize,
}

impl Resource {
    fn bytes(&self) -> usize {
        match self {
            Self::Allocation(region) => region.bytes,
            Self::Module(_) => 0,
            Self::Staging(bytes) => bytes.capacity(),
        }
    }
}

impl Pending {
    /// After a fault the work is sure to stop soon.
    fn is_due(&self) -> bool {
        self.after.iter().all(|event| event.is_complete() != Ok(false))
    }

    fn finish(self, backend: &dyn Backend) {
        for event in &self.after {
            // A fault is sticky, so whoever uses the device next hears of it.
            let _ = event.synchronize();
        }
        match self.resource {
            // SAFETY: its owner gave it up, and the work queued until then has stopped.
            Resource::Allocation(region) => unsafe { region.free(backend) },
            Resource::Module(module) => drop(module),
            Resource::Staging(bytes) => drop(bytes),
        }
    }
}

impl Releases {
    pub fn for_device(properties: &Properties) -> Self {
        let budget = (properties.memory_bytes / BUDGET_DIVISOR).try_into().unwrap_or(usize::MAX);
        Self { backlog: Mutex::default(), budget }
    }

    /// Releases `resource` once the events are complete.
    ///
    /// A host that runs far ahead of the device could pile up any amount of memory here, so this
    /// first waits for older resources while they are over the budget.
    pub fn add(&self, backend: &dyn Backend, resource: Resource, after: Vec<Arc<dyn Event>>) {
        let pending = Pending { resource, after };
        if pending.is_due() {
            return pending.finish(backend);
        }
        self.finish_oldest_while(backend, |backlog| backlog.bytes > self.budget);
        let mut backlog = self.backlog.lock();
        backlog.bytes += pending.resource.bytes();
        backlog.pending.push_back(pending);
        if backlog.pending.len() >= backlog.next_scan {
            drop(backlog);
            self.collect(backend);
        }
    }

    /// Releases whatever is due.
    pub fn collect(&self, backend: &dyn Backend) {
        let mut backlog = self.backlog.lock();
        if backlog.pending.is_empty() {
            return;
        }
        let (due, kept): (VecDeque<_>, _) = backlog.pending.drain(..).partition(Pending::is_due);
        backlog.bytes -= due.iter().map(|pending| pending.resource.bytes()).sum::<usize>();
        backlog.next_scan = 2 * kept.len();
        backlog.pending = kept;
        drop(backlog);
        due.into_iter().for_each(|pending| pending.finish(backend));
    }

    /// Waits until all the memory is released, and returns whether there was any.
    pub fn flush(&self, backend: &dyn Backend) -> bool {
        self.finish_oldest_while(backend, |backlog| backlog.bytes > 0)
    }

    fn finish_oldest_while(&self, backend: &dyn Backend, go_on: impl Fn(&Backlog) -> bool) -> bool {
        let take_oldest = || {
            let mut backlog = self.backlog.lock();
            let oldest = go_on(&backlog).then(|| backlog.pending.pop_front())??;
            backlog.bytes -= oldest.resource.bytes();
            Some(oldest)
        };
        std::iter::from_fn(take_oldest).map(|oldest| oldest.finish(backend)).count() > 0
    }
}

impl Context {
    /// Releases `resource` once all the work queued so far, on any stream, is complete.
    pub(super) fn release_after_all_work(&self, resource: Resource) {
        let ends = self.order.ends().unwrap_or_else(|_| {
            let _ = self.order.synchronize_all();
            Vec::new()
        });
        self.releases.add(&*self.backend, resource, ends);
    }
}
