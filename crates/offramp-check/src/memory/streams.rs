//! Memory in the order of streams: copies that race, and the lives of a pool's allocations.

use std::ops::Range;
use std::sync::Arc;

use super::{Allocation, Life, Origin, Source, TABLE};
use crate::findings::Report;
use crate::shadow::Stamp;
use crate::timeline::Actor;
use crate::{Checker, FindingKind, Work, segments};

pub const STREAM_ADVICE: &str =
    "nothing orders the two streams: use `cudaStreamWaitEvent`, or synchronise";

/// Notes that a stream will allocate this block. If it is new to its pool, nothing may use it until then.
pub fn promise(address: u64) {
    if let Some(it) =
        TABLE.write().0.get_mut(&address).filter(|it| it.birth.is_none() && !it.is_freed())
    {
        *it = it.end(Life::Promised);
    }
}

/// Notes that a stream has come to that allocation.
pub fn allocate(work: &Work, address: u64, bytes: u64, source: Source) {
    let mut table = TABLE.write();
    let surroundings = table.surroundings_of(address, bytes);
    let allocation = Allocation::new(address, bytes, Origin::Device, surroundings);
    table.insert(Allocation { birth: Some(work.point), source, ..allocation });
}

/// Notes that a stream has come to the free of an allocation.
pub fn release(checker: &Checker, work: &Work, address: u64) {
    if let Some(it) = super::at(address) {
        let users = it.users.lock().clone();
        if let Some(user) = users.iter().find_map(|user| work.rival(user.number)) {
            let fault = format!("free that is not ordered after {}", user.name());
            checker.report_order(
                FindingKind::UseAfterFree,
                fault,
                Vec::new(),
                vec![STREAM_ADVICE.into(), it.describe(address, 1)],
            );
        }
    }
    super::free(address..address + 1);
}

impl Allocation {
    /// Notes that some work uses it, and tells whether that is ordered after its allocation.
    pub(crate) fn note_user(&self, work: &Work) -> bool {
        let mut users = self.users.lock();
        users.retain(|&it| !work.clock.covers(it));
        work.point.add_to(&mut users);
        self.birth.is_none_or(|birth| work.clock.covers(birth))
    }
}

impl Work {
    /// Words for its access, given those for the thread if it has threads.
    pub(crate) fn quote(&self, by_thread: Option<String>, writes: bool) -> String {
        match by_thread {
            Some(words) => format!("in {} on another stream:\n{words}", self.name()),
            None => format!(
                "{} by {} on another stream",
                if writes { "write" } else { "read" },
                self.name()
            ),
        }
    }
}

impl Checker {
    fn report_order(
        &self,
        kind: FindingKind,
        fault: String,
        places: Vec<String>,
        details: Vec<String>,
    ) {
        self.tally(kind, Report { fault, kernel: None, places, details }).add(1);
    }

    /// Notes that a call reads or writes some addresses of an allocation.
    pub(super) fn note_use(
        &self,
        work: &Work,
        it: &Arc<Allocation>,
        addresses: Range<u64>,
        writes: bool,
    ) {
        let whereabouts = || it.describe(addresses.start, 1);
        if !it.note_user(work) {
            let fault = format!("use before allocation in {}", work.name());
            self.report_order(
                FindingKind::UseAfterFree,
                fault,
                Vec::new(),
                vec![STREAM_ADVICE.into(), whereabouts()],
            );
        }
        let Some((shadow, origin)) = (!work.is_alone).then(|| it.shadow()).flatten() else {
            return;
        };
        let (stamp, mut last) = (Stamp::new(work.point.number, 0, writes, false), None);
        let mut judge = |earlier: Stamp, _| {
            let key = (earlier.moment(), earlier.site());
            let segment = segments::find(key.0).filter(|_| last.replace(key) != Some(key))?;
            let rival = work.rival(segment.work)?;
            let kernel = match &rival.actor {
                // Programs copy flags and counters that a running kernel uses.
                Actor::Kernel(kernel) if kernel.access(earlier.site()).is_strong => return None,
                Actor::Kernel(kernel) => Some(kernel),
                Actor::Call(_) => None,
            };
            let first =
                kernel.map(|it| it.quote_access(earlier.site(), earlier.thread(), segment.block));
            let second = format!("{} by {}", if writes { "write" } else { "read" }, work.name());
            let details = vec![
                rival.quote(first, earlier.writes()),
                second,
                STREAM_ADVICE.into(),
                whereabouts(),
            ];
            Some((Vec::from_iter(kernel.map(|it| it.place(earlier.site()))), details))
        };
        let mut found = None;
        shadow.sweep(
            &work.past(),
            stamp,
            addresses.start - origin..addresses.end - origin,
            &mut |earlier, thread| {
                found = found.take().or_else(|| judge(earlier, thread));
            },
        );
        if let Some((places, details)) = found {
            self.report_order(
                FindingKind::Race,
                format!("race on global memory in {}", work.name()),
                places,
                details,
            );
        }
    }
}
