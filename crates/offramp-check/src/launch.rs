//! What is known of a launch once it starts: its place in the order of work, and where its pointers lead.

use std::sync::Arc;

use offramp_abi::check::{Access, AccessKind, Event, Root};
use rustc_hash::FxHashMap;

use crate::memory::{self, Allocation};
use crate::signals::Signals;
use crate::timeline::Actor;
use crate::{CheckedKernel, Clock, Timeline, Work};

/// A launch that has started under the checker.
pub struct CheckedLaunch {
    pub(crate) work: Arc<Work>,
    pub(crate) signals: Signals,
    /// Whether it may wait for the host or for other streams, by means that are its own.
    pub(crate) listens: bool,
    pub(crate) calls_host: bool,
    pub(crate) stack_limit: u64,
    /// The roots that are pointers.
    pointers: FxHashMap<Root, (u64, Arc<Allocation>)>,
    /// Where the allocations that it may write start, if that is known.
    written: Option<Vec<u64>>,
}

/// What a launch is given.
#[expect(missing_docs, reason = "the names say it")]
pub struct Inputs<'a> {
    pub arguments: &'a [u8],
    pub variables: &'a [u64],
    pub stack_limit: u64,
    pub calls_host: bool,
}

impl CheckedLaunch {
    /// Starts a launch that the host made when it knew so much.
    pub fn start(
        kernel: &Arc<CheckedKernel>,
        timeline: &Timeline,
        host: &Clock,
        inputs: Inputs<'_>,
    ) -> Arc<Self> {
        let has_acquires = kernel
            .sites
            .iter()
            .any(|it| matches!(it.event, Event::Acquire(space) if space.may_be_global()));
        let listens = has_acquires || inputs.calls_host;
        let work = timeline.start(host, Actor::Kernel(kernel.clone()));
        if inputs.calls_host {
            work.tell_host();
        }
        let pointer = |root| {
            let address = match root {
                Root::Parameter(at) => {
                    u64::from_le_bytes(*inputs.arguments.get(at as usize..)?.first_chunk()?)
                }
                Root::Variable(index) => *inputs.variables.get(index as usize)?,
            };
            Some((root, (address, memory::at(address)?)))
        };
        let pointers = kernel.roots.iter().copied().filter_map(pointer).collect();
        let (signals, Inputs { stack_limit, calls_host, .. }) = (Signals::new(), inputs);
        let mut launch =
            Self { work, signals, listens, calls_host, stack_limit, pointers, written: None };
        launch.written = launch.find_written(kernel);
        Arc::new(launch)
    }

    /// Notes that it is over.
    pub fn finish(&self, timeline: &Timeline) {
        if self.listens {
            timeline.follow(&Clock::of_everything());
        }
    }

    fn find_written(&self, kernel: &CheckedKernel) -> Option<Vec<u64>> {
        let mut starts = Vec::new();
        for access in kernel.accesses() {
            if access.kind != AccessKind::Read
                && access.space.may_be_global()
                && !access.is_for_host
            {
                self.pointers_of(access).next()?;
                starts.extend(self.pointers_of(access).map(|(_, it)| it.start));
            }
        }
        starts.sort_unstable();
        starts.dedup();
        Some(starts)
    }

    fn pointers_of(&self, access: &Access) -> impl Iterator<Item = &(u64, Arc<Allocation>)> {
        access.roots.into_iter().flatten().flatten().filter_map(|root| self.pointers.get(&root))
    }

    /// Whether a read of an allocation could race with anything.
    pub(crate) fn must_watch_reads(&self, allocation: &Allocation) -> bool {
        !self.work.is_alone || self.written.as_ref().is_none_or(|it| it.contains(&allocation.start))
    }

    /// The allocation that an access was meant for, if it has strayed from there into this one.
    pub(crate) fn strayed_from(
        &self,
        access: &Access,
        landing: &Allocation,
    ) -> Option<&Allocation> {
        let may_lead_here = |(pointer, home): &(u64, Arc<Allocation>)| {
            (landing.start..=landing.range().end).contains(pointer) || !home.stands_alone()
        };
        let is_stray = landing.stands_alone() && !self.pointers_of(access).any(may_lead_here);
        self.pointers_of(access).next().filter(|_| is_stray).map(|(_, home)| &**home)
    }
}
