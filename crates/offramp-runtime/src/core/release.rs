//! Resources that have lost their owner while queued work may still use them.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::Arc;

use offramp_backend::textures::Native;
use offramp_backend::{Backend, Event, Graph, Module, Properties};
use parking_lot::Mutex;

use super::{Context, Region, Stream};
use crate::Result;

/// The part of the device's memory that may await release before callers are made to wait.
const BUDGET_DIVISOR: u64 = 8;

pub(super) enum Resource {
    Allocation(Region),
    Registration(Region),
    Module(Box<dyn Module>),
    Graph(Box<dyn Graph>),
    Native(Box<dyn Native>),
    /// The copy of a source that its owner may already have overwritten.
    Staging(Vec<u8>),
}

/// The end of the queued work that may use something. By default there is none.
#[derive(Default)]
pub(crate) struct LastUse {
    /// The stream that it is all ordered before the end of, if there is one.
    pub stream: Option<u64>,
    ends: Vec<Arc<dyn Event>>,
}

struct Pending {
    resource: Resource,
    last_use: LastUse,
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

/// A driver's free may wait for the whole device, so it is put off until that is idle. This asks once,
/// and only if need be.
struct Idleness<'a>(&'a Context, OnceCell<bool>);

impl<'a> Idleness<'a> {
    fn of(context: &'a Context) -> Self {
        Self(context, OnceCell::new())
    }

    fn would_hold_up_a_free(&self) -> bool {
        self.0.driver().is_some() && *self.1.get_or_init(|| self.0.order.all_idle() == Ok(false))
    }
}

impl Resource {
    fn bytes(&self) -> usize {
        match self {
            Self::Allocation(region) => region.bytes,
            Self::Registration(_) | Self::Module(_) | Self::Graph(_) | Self::Native(_) => 0,
            Self::Staging(bytes) => bytes.capacity(),
        }
    }
}

impl LastUse {
    pub fn on(stream: &Stream, end: Arc<dyn Event>) -> Self {
        Self { stream: Some(stream.id()), ends: vec![end] }
    }

    /// After a fault the work is sure to stop soon.
    pub fn is_over(&self) -> bool {
        self.ends.iter().all(|end| end.is_known_complete() != Ok(false))
    }

    pub fn wait(&self) {
        for end in &self.ends {
            // A fault is sticky, so whoever uses the device next hears of it.
            let _ = end.synchronize();
        }
    }

    /// Makes `stream` wait for it.
    pub fn hold_back(&self, stream: &Stream) -> Result<()> {
        stream.submit(|queue| self.ends.iter().try_for_each(|end| queue.wait(end)))
    }
}

impl Pending {
    fn is_due(&self, device: &Idleness<'_>) -> bool {
        let may_wait = !matches!(self.resource, Resource::Graph(_) | Resource::Staging(_));
        !(may_wait && device.would_hold_up_a_free()) && self.last_use.is_over()
    }

    fn finish(self, backend: &dyn Backend) {
        self.last_use.wait();
        match self.resource {
            Resource::Allocation(Region { kind, address, bytes, .. }) => {
                let bytes = NonZeroUsize::new(bytes).expect("no allocation is empty");
                // SAFETY: it has left the table, and the work queued until then has stopped.
                unsafe { backend.free(kind, address, bytes) }
            }
            // SAFETY: as above.
            Resource::Registration(region) => unsafe { backend.unregister(region.address) },
            Resource::Module(module) => drop(module),
            Resource::Graph(graph) => drop(graph),
            Resource::Native(object) => drop(object),
            Resource::Staging(bytes) => drop(bytes),
        }
    }
}

impl Releases {
    pub fn for_device(properties: &Properties) -> Self {
        let budget = (properties.memory_bytes / BUDGET_DIVISOR).try_into().unwrap_or(usize::MAX);
        Self { backlog: Mutex::default(), budget }
    }

    /// The bytes that may lie unused for want of a wait.
    pub fn budget(&self) -> usize {
        self.budget
    }

    /// Releases `resource` after its last use.
    ///
    /// A host that runs far ahead of the device could pile up any amount of memory here, so this
    /// first waits for older resources while they are over the budget.
    fn add(&self, context: &Context, resource: Resource, last_use: LastUse) {
        let (backend, pending) = (&*context.backend, Pending { resource, last_use });
        if pending.is_due(&Idleness::of(context)) {
            return pending.finish(backend);
        }
        self.finish_oldest_while(backend, |backlog| backlog.bytes > self.budget);
        let mut backlog = self.backlog.lock();
        backlog.bytes += pending.resource.bytes();
        backlog.pending.push_back(pending);
        if backlog.pending.len() >= backlog.next_scan {
            drop(backlog);
            self.collect(context);
        }
    }

    /// Releases whatever is due.
    pub fn collect(&self, context: &Context) {
        let mut backlog = self.backlog.lock();
        if backlog.pending.is_empty() {
            return;
        }
        let device = Idleness::of(context);
        let (due, kept): (VecDeque<_>, _) =
            backlog.pending.drain(..).partition(|it| it.is_due(&device));
        backlog.bytes -= due.iter().map(|pending| pending.resource.bytes()).sum::<usize>();
        backlog.next_scan = 2 * kept.len();
        backlog.pending = kept;
        drop(backlog);
        due.into_iter().for_each(|pending| pending.finish(&*context.backend));
    }

    /// Waits until all the memory is released, and returns whether there was any.
    pub fn flush(&self, backend: &dyn Backend) -> bool {
        self.finish_oldest_while(backend, |backlog| backlog.bytes > 0)
    }

    /// Waits until everything is released.
    pub fn finish_all(&self, context: &Context) {
        self.finish_oldest_while(&*context.backend, |_| true);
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
    /// The end of all the work queued so far, on any stream.
    pub(crate) fn all_work(&self) -> LastUse {
        let ends = self.order.ends().unwrap_or_else(|_| {
            let _ = self.order.synchronize_all();
            Vec::new()
        });
        LastUse { stream: None, ends }
    }

    pub(super) fn release(&self, resource: Resource, last_use: LastUse) {
        self.releases.add(self, resource, last_use);
    }
}
