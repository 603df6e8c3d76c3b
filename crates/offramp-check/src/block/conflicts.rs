//! Whether two accesses that nothing orders are a fault, in any kind of memory.

use std::cell::Cell;

use offramp_abi::check::{Access, AccessKind};

use super::WarpAccess;
use super::accesses::{Run, peek};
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
    /// Records a run whose addresses count from the start of a shadow. `suspect` hears of each lane that
    /// may race, with the earlier access, until it says that it has dealt with that lane.
    #[inline(always)]
    pub fn stamp(
        self,
        (shadow, past): (&Shadow, &Past),
        stamp: Stamp,
        access: &Access,
        run: Run,
        mut suspect: impl FnMut(Stamp, usize) -> bool,
    ) {
        let (bytes_each, done) = (u64::from(access.bytes), Cell::new(0u64));
        let suspect = &mut |earlier, thread: usize| {
            let lane = thread - self.thread(0);
            if done.get() & 1 << lane == 0 && suspect(earlier, lane) {
                done.update(|it| it | 1 << lane);
            }
        };
        let tiling = |index: usize, threads| {
            let stamp = stamp.step(self.thread(run.lane + index) as u64);
            Tiling { stamp, offset: run.address_of(index), threads, bytes_each }
        };
        if run.stride == bytes_each as i64 {
            return shadow.visit(past, tiling(0, run.length as u64), suspect);
        }
        // Of the lanes that do the same to one address, the first two and the last stand for all.
        let values = &self.view.block.operands[1];
        let are_alike = run.stride == 0
            && (access.kind != AccessKind::Write
                || values.stride == 0 && 1 << values.row_shift == self.kernel.lanes);
        let is_skipped = |index: usize| {
            let is_counted = access.kind != AccessKind::Read && done.get() != 0;
            index > 1 && index + 1 < run.length && are_alike && !is_counted
        };
        let mut index = 0;
        while index < run.length {
            shadow.visit(past, tiling(index, 1), suspect);
            index = if is_skipped(index + 1) { run.length - 1 } else { index + 1 };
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
