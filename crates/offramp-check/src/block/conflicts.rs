//! Whether two accesses that nothing orders are a fault, in any kind of memory.

use std::cell::Cell;
use std::ops::Range;

use offramp_abi::check::{Access, AccessKind};

use super::WarpAccess;
use super::accesses::peek;
use crate::each_lane;
use crate::shadow::{Past, Shadow, Stamp, Tiling};

/// How near two threads are.
#[derive(Clone, Copy, PartialEq)]
pub enum Distance {
    Warp,
    Block,
    Beyond,
}

pub fn conflicts(first: &Access, second: &Access, distance: Distance) -> bool {
    let is_seen = |it: &Access| it.is_strong && !(it.is_narrow && distance == Distance::Beyond);
    if is_seen(first) && is_seen(second) {
        return false;
    }
    let is_volatile = |it: &Access| it.is_strong && it.kind != AccessKind::Update;
    let is_poll = |it: &Access| it.is_strong && it.polls && it.kind == AccessKind::Read;
    // Lanes stay in step at volatile accesses, and programs count on it.
    let is_excused = |it| is_poll(it) || distance == Distance::Warp && is_volatile(it);
    first.is_strong && second.is_strong || !(is_excused(first) || is_excused(second))
}

impl WarpAccess<'_> {
    /// Records the access in a shadow that starts at `origin`, and has it within `span`. `suspect` hears of each lane that may race,
    /// with the earlier access, until it says that it has dealt with that lane.
    #[inline(always)]
    pub fn stamp(
        &self,
        (shadow, origin): (&Shadow, u64),
        past: &Past,
        stamp: Stamp,
        access: &Access,
        span: Range<u64>,
        mut suspect: impl FnMut(Stamp, usize) -> bool,
    ) {
        let (bytes_each, first, done) = (u64::from(access.bytes), self.thread(0), Cell::new(0u64));
        let suspect = &mut |earlier, thread: usize| {
            let lane = thread - first;
            if done.get() & 1 << lane == 0 && suspect(earlier, lane) {
                done.update(|it| it | 1 << lane);
            }
        };
        if bytes_each == shadow.granule_bytes() && self.is_scattered(access) {
            let stamp = stamp.step(first as u64);
            let mut rest = self.lanes;
            if let Some(window) = shadow.window(past, stamp, span) {
                rest = 0;
                self.each_offset(
                    access.space,
                    origin,
                    #[inline(always)]
                    |lane, offset| {
                        if !window.record(stamp.step(lane as u64), offset) {
                            rest |= 1 << lane;
                        }
                    },
                );
            }
            for lane in each_lane(rest) {
                let offset = self.pointer(access.space, lane) - origin;
                shadow.visit(
                    past,
                    Tiling { stamp: stamp.step(lane as u64), offset, threads: 1, bytes_each },
                    suspect,
                );
            }
            return;
        }
        let has_one_value = access.kind != AccessKind::Write || self.uniform(1).is_some();
        for run in self.runs(access) {
            let step = if run.stride == bytes_each as i64 { run.length } else { 1 };
            let mut index = 0;
            while index < run.length {
                let (stamp, offset) =
                    (stamp.step((first + run.lane + index) as u64), run.address_of(index) - origin);
                shadow.visit(
                    past,
                    Tiling { stamp, offset, threads: step as u64, bytes_each },
                    suspect,
                );
                index += step;
                // Of the lanes that do the same to one address, the first two and the last stand for all.
                if run.stride == 0
                    && index > 1
                    && has_one_value
                    && (access.kind == AccessKind::Read || done.get() == 0)
                {
                    index = index.max(run.length - 1);
                }
            }
        }
    }

    /// Whether a lane is about to store what an earlier store has, as when many threads set one flag.
    /// `place` is where its memory is, and `is_near` whether the other is of this block.
    pub fn stores_the_same(
        self,
        access: &Access,
        lane: usize,
        place: u64,
        earlier: Stamp,
        is_near: bool,
    ) -> bool {
        let other = earlier.thread().wrapping_sub(self.thread(0));
        // A lane of this very access has not stored yet.
        let is_pending = is_near
            && earlier.site() == self.site
            && other < lane
            && self.lanes & 1 << other != 0
            && self.pointer(access.space, other) == self.pointer(access.space, lane);
        // SAFETY: the lane is about to access these bytes, and was allowed to.
        let left = || unsafe { peek(place, access.element_bytes) };
        self.operand(1, lane) == if is_pending { self.operand(1, other) } else { left() }
    }
}
