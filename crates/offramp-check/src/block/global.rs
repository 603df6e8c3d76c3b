//! Races on global memory: within the block, with other blocks, and with work on other streams.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use offramp_abi::check::{Access, AccessKind, Space};
use offramp_abi::kernel::MAX_WARPS;
use parking_lot::Mutex;

use super::accesses::Region;
use super::conflicts::{Distance, conflicts};
use super::order::Order;
use super::{WarpAccess, name_race};
use crate::memory::{Allocation, Origin, STREAM_ADVICE};
use crate::segments::{self, Segment};
use crate::shadow::{Past, Stamp};
use crate::signals::{Knowledge, channel};
use crate::timeline::{Actor, Work};
use crate::{CheckedKernel, FindingKind, each_lane};

/// How many numbers of segments are taken at a time.
const BATCH: u64 = 64;
/// How long a store by another worker gets to reach memory.
const PATIENCE: Duration = Duration::from_secs(1);

/// A block's place in the order of its launch.
#[derive(Default)]
pub struct Standing {
    /// Its `own` moments end with the latest segment.
    past: Past,
    spare: Range<u64>,
    /// The latest segment, and its time.
    latest: Option<(u64, u64)>,
    is_open: bool,
    /// The last segment that a fence has followed.
    fenced: Option<u64>,
    /// What each warp knows, what all do, and what any does.
    warps: [Knowledge; MAX_WARPS],
    common: Knowledge,
    any: Knowledge,
    /// The last segment that was found to be over, and for which warp.
    over: Option<(u64, usize)>,
}

impl Standing {
    pub fn new(past: Past) -> Self {
        Self { past, ..Self::default() }
    }

    pub fn start_block(&mut self) {
        self.close();
        if self.any.is_some() {
            (self.warps, self.common, self.any) = Default::default();
        }
        (self.latest, self.fenced, self.over) = (None, None, None);
        self.past.own = self.spare.start..self.spare.start;
    }

    pub fn close(&mut self) {
        if let (true, Some((segment, _))) = (std::mem::take(&mut self.is_open), self.latest) {
            segments::close(segment);
        }
    }

    #[inline(never)]
    fn open(&mut self, here: &WarpAccess<'_>, order: &Order) {
        self.close();
        if self.spare.is_empty() {
            self.spare = segments::reserve(BATCH);
            self.past.own.start = self.spare.start;
        }
        let segment = self.spare.start;
        self.spare.start += 1;
        self.past.own.end = segment + 1;
        if self.latest.is_none_or(|(_, time)| time < order.last_barrier()) {
            self.past.barrier = segment;
        }
        (self.latest, self.is_open) = (Some((segment, order.now())), true);
        segments::open(segment, Segment::of(&here.launch.work, here.view.block.index, order.now()));
    }

    pub fn fence(&mut self) {
        self.close();
        self.fenced = self.latest.map(|(segment, _)| segment);
    }

    pub(super) fn release(&self, here: WarpAccess<'_>, space: Space) {
        if self.fenced.is_some() || self.any.is_some() {
            let block = here.view.block.index;
            here.launch.signals.release(here.channels(space), self.any, block, self.fenced);
        }
    }

    pub(super) fn acquire(&mut self, here: WarpAccess<'_>, space: Space) {
        self.any = self.any.join(here.launch.signals.acquire(here.channels(space)));
        self.hear_from_block(here.warp);
    }

    pub fn hear_from_block(&mut self, warp: usize) {
        self.warps[warp] = self.any;
    }

    pub fn barrier(&mut self) {
        self.common = self.any;
    }

    /// Checks aligned accesses within one allocation.
    #[inline(never)]
    pub(super) fn access(
        &mut self,
        order: &mut Order,
        here: &WarpAccess<'_>,
        access: &Access,
        span: Range<u64>,
        target: &Allocation,
    ) {
        let Some(shadow @ (_, origin)) = target.shadow() else { return };
        if !self.is_open || self.latest.is_none_or(|(_, time)| time != order.now()) {
            self.open(here, order);
        }
        order.inform(here.warp);
        let (past, is_strong) = (self.past.clone(), access.is_strong && !access.is_narrow);
        let stamp =
            Stamp::new(past.own.end - 1, here.site, access.kind != AccessKind::Read, is_strong);
        here.stamp(
            shadow,
            &past,
            stamp,
            access,
            span.start - origin..span.end - origin,
            |earlier, lane| {
                self.over != Some((earlier.moment(), here.warp))
                    && self
                        .judge(order, here, lane, earlier)
                        .is_some_and(|it| it.report(*here, lane, target))
            },
        );
    }

    /// The earlier access as one side of a race, unless it is ordered before a lane's or the two do not conflict.
    #[inline(never)]
    fn judge(
        &mut self,
        order: &Order,
        here: &WarpAccess<'_>,
        lane: usize,
        earlier: Stamp,
    ) -> Option<Race> {
        let (kernel, launch, access) = (here.kernel, here.launch, here.kernel.access(here.site));
        let segment = segments::find(earlier.moment())?;
        let is_own = segment.work == launch.work.point.number;
        let rival = (!is_own && !launch.listens).then(|| launch.work.rival(segment.work)).flatten();
        let is_near = is_own && segment.block == here.view.block.index;
        let known = self.warps[here.warp].join(self.common);
        let is_over = match is_own {
            true => !is_near && launch.signals.precedes(segment.block, earlier.moment(), known),
            false => rival.is_none(),
        };
        if is_over || is_near && segment.time < order.last_barrier() {
            self.over = Some((earlier.moment(), here.warp));
            return None;
        }
        let distance = match earlier.thread() / kernel.lanes == here.warp {
            _ if !is_near => Distance::Beyond,
            _ if order.precedes(earlier.thread(), segment.time, here.thread(lane)) => return None,
            true => Distance::Warp,
            false => Distance::Block,
        };
        let race = Race { earlier, block: segment.block, rival, distance };
        let other = race.kernel(kernel).map(|it| it.access(earlier.site()));
        let is_seen = |other: &Access| {
            !access.is_strong
                && (is_near || !other.is_narrow)
                && order.has_observed(other, here.thread(lane), here.pointer(access.space, lane))
        };
        other
            .map_or(!access.is_strong, |other| {
                conflicts(access, other, distance) && !is_seen(other)
            })
            .then_some(race)
    }
}

/// The earlier side of a race.
struct Race {
    earlier: Stamp,
    block: [u32; 3],
    /// Its work, unless that is the same launch.
    rival: Option<Arc<Work>>,
    distance: Distance,
}

impl Race {
    /// The kernel that made the access, if one did.
    fn kernel<'a>(&'a self, own: &'a CheckedKernel) -> Option<&'a CheckedKernel> {
        match self.rival.as_ref().map(|it| &it.actor) {
            Some(Actor::Kernel(other)) => Some(other),
            Some(Actor::Call(_)) => None,
            None => Some(own),
        }
    }

    fn advice(&self, are_both_strong: bool) -> &'static str {
        match self.distance {
            Distance::Warp => "no `__syncwarp` comes between them, and they are not both atomic",
            Distance::Block => "no barrier comes between them, and they are not both atomic",
            _ if are_both_strong => {
                "the scope of one is only its own block: use the device's, as `atomicAdd` does"
            }
            _ if self.rival.is_none() => {
                "nothing orders the blocks: use atomics, `__threadfence` and a flag, or two launches"
            }
            _ => STREAM_ADVICE,
        }
    }

    /// Tells whether it is an error, which two stores of one value are not.
    #[cold]
    fn report(&self, here: WarpAccess<'_>, lane: usize, target: &Allocation) -> bool {
        let (kernel, access, earlier) = (here.kernel, here.kernel.access(here.site), self.earlier);
        let (other_kernel, is_near) = (self.kernel(kernel), self.distance != Distance::Beyond);
        let other = other_kernel.map(|it| it.access(earlier.site()));
        let (address, sites) = (here.pointer(access.space, lane), [earlier.site(), here.site]);
        let peer = match self.rival {
            Some(_) => other_kernel.map_or(1, |it| std::ptr::from_ref(it).addr()),
            None => 0,
        };
        let place =
            if target.origin == Origin::Registered { address } else { here.view.locate(address) };
        let is_same = || here.stores_the_same(access, lane, place, earlier, is_near);
        let is_harmless = access.kind == AccessKind::Write
            && other.is_some_and(|it| it.kind == AccessKind::Write)
            && (is_same()
                || !is_near
                    && !kernel.knows((FindingKind::Race, sites), peer)
                    && await_store(earlier, is_same));
        let (kind, fault) = name_race(is_harmless);
        kernel.count_with((kind, sites), peer, 1, || {
            let mut first = other_kernel
                .map(|it| it.quote_access(earlier.site(), earlier.thread(), self.block));
            if let Some(rival) = &self.rival {
                first = Some(rival.quote(first, earlier.writes()));
            }
            let advice = self.advice(access.is_strong && other.is_some_and(|it| it.is_strong));
            let mut details = Vec::from_iter(first);
            details.extend([here.quote_access(lane), advice.into(), target.describe(address, 1)]);
            let mut places = Vec::from_iter(other_kernel.map(|it| it.place(earlier.site())));
            places.push(kernel.place(here.site));
            (format!("{fault} global memory"), places, details)
        });
        !is_harmless
    }
}

/// Another worker stamps before it stores, so what it stores may not be there yet.
fn await_store(earlier: Stamp, is_there: impl Fn() -> bool) -> bool {
    // Two that waited for each other would never store, so a second one lets its store pass.
    static WAITER: Mutex<()> = Mutex::new(());
    let Some(_alone) = WAITER.try_lock() else { return true };
    let start = Instant::now();
    while segments::find(earlier.moment()).is_some_and(|it| it.is_open)
        && start.elapsed() < PATIENCE
    {
        if is_there() {
            return true;
        }
        std::thread::yield_now();
    }
    is_there()
}

impl WarpAccess<'_> {
    /// Those of the words that its lanes name, and that other blocks can see.
    fn channels(self, space: Space) -> u64 {
        let words = each_lane(self.lanes).map(|lane| self.pointer(space, lane));
        let shared = words
            .filter(|&it| matches!(self.region(space, it), Region::Global | Region::GridWorkspace));
        shared.map(channel).fold(0, |all, it| all | it)
    }
}
