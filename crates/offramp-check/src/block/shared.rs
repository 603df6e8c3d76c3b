//! Shared memory: what has been written, what is still being copied, and races.

use std::collections::VecDeque;
use std::ops::Range;

use offramp_abi::check::{Access, AccessKind};

use super::accesses::Run;
use super::bits::Bits;
use super::conflicts::{Distance, conflicts};
use super::order::Order;
use super::repeats::Repeats;
use super::{State, WarpAccess};
use crate::shadow::{Shadow, Stamp};
use crate::{FindingKind, each_lane};

/// A granule is as large as the kernel's smallest access.
pub struct SharedMemory {
    /// It is never cleared: a block's start is a barrier.
    shadow: Shadow,
    /// A bit for each granule that has been written, and for each that no copy is still writing either.
    pub written: Bits,
    ready: Bits,
    /// By thread, its copies that are under way, oldest first. `None` closes a group.
    copies: Vec<VecDeque<Option<Range<u64>>>>,
}

impl SharedMemory {
    pub fn new(shift: u32) -> Self {
        Self {
            shadow: Shadow::new(0, shift),
            written: Bits::default(),
            ready: Bits::default(),
            copies: Vec::new(),
        }
    }

    pub(super) fn start_block(&mut self, here: WarpAccess<'_>) {
        let (bytes, shift) = (u64::from(here.view.launch.shared_bytes), here.kernel.granule_shift);
        if self.shadow.bytes() < bytes >> shift << shift {
            self.shadow = Shadow::new(bytes, shift);
        }
        for Bits(words) in [&mut self.written, &mut self.ready] {
            words.clear();
            words.resize((bytes >> shift) as usize / 64 + 1, 0);
        }
        self.copies.iter_mut().for_each(VecDeque::clear);
    }

    fn copies_of(
        &mut self,
        here: WarpAccess<'_>,
        lane: usize,
    ) -> &mut VecDeque<Option<Range<u64>>> {
        self.copies.resize_with(here.kernel.threads(), VecDeque::new);
        &mut self.copies[here.thread(lane)]
    }

    pub(super) fn commit_copies(&mut self, here: WarpAccess<'_>) {
        each_lane(here.lanes).for_each(|lane| self.copies_of(here, lane).push_back(None));
    }

    pub(super) fn await_copies(&mut self, here: WarpAccess<'_>, groups_left: u32) {
        for lane in each_lane(here.lanes) {
            let mut copies = std::mem::take(self.copies_of(here, lane));
            let mut ends = copies.iter().enumerate().rev().filter(|(_, it)| it.is_none());
            let count = ends.nth(groups_left as usize).map_or(0, |(at, _)| at + 1);
            copies.drain(..count).flatten().for_each(|granules| self.ready.set(granules, true));
            *self.copies_of(here, lane) = copies;
        }
    }

    #[cold]
    fn report_unready(&mut self, here: WarpAccess<'_>, access: &Access, run: Run) {
        let granules = |start: u64, bytes: u32| {
            start >> here.kernel.granule_shift
                ..((start + u64::from(bytes) - 1) >> here.kernel.granule_shift) + 1
        };
        for (lane, offset) in (0..run.length).map(|index| (run.lane + index, run.address_of(index)))
        {
            let all = granules(offset, access.bytes);
            if !self.written.has_all(all.clone()) {
                here.check_written(access, lane, offset, |start, bytes| {
                    access.is_ahead || self.written.has_any(granules(start, bytes))
                });
                if access.kind == AccessKind::Update {
                    [&mut self.written, &mut self.ready]
                        .into_iter()
                        .for_each(|it| it.set(all.clone(), true));
                }
            } else if !self.ready.has_all(all) {
                here.kernel.count((FindingKind::Race, [here.site; 2]), 1, || {
                    let advice = "the thread that copies must wait for its group, and then meet the reader at a barrier";
                    let details = vec![here.quote_access(lane), advice.into(), here.describe_shared(offset as i64, 1)];
                    ("read of shared memory that `cp.async` is still writing".into(), details)
                });
            }
        }
    }

    /// Follows what is written and what is ready, where the quick test of a whole warp's span fails.
    #[inline(never)]
    pub(super) fn follow_writing(&mut self, here: &WarpAccess<'_>, access: &Access) {
        let (shift, bytes) = (here.kernel.granule_shift, u64::from(access.bytes));
        let granules = |it: Range<u64>| it.start >> shift..it.end >> shift;
        for run in
            here.runs(access).map(|run| Run { address: run.address - here.view.shared(), ..run })
        {
            if access.kind == AccessKind::Write {
                for piece in run.pieces(bytes).map(granules) {
                    self.written.set(piece.clone(), true);
                    self.ready.set(piece, !access.is_async);
                }
            } else if !run.pieces(bytes).all(|it| self.ready.has_all(granules(it))) {
                self.report_unready(*here, access, run);
            }
            for index in (0..run.length).take_while(|_| access.is_async) {
                let start = run.address_of(index);
                self.copies_of(*here, run.lane + index)
                    .push_back(Some(granules(start..start + bytes)));
            }
        }
    }
}

impl State {
    /// Checks aligned accesses whose offsets lie in a span, and that within one variable.
    #[inline(always)]
    pub(super) fn access_shared(
        &mut self,
        here: &WarpAccess<'_>,
        access: &Access,
        span: Range<u64>,
        variable: Range<u64>,
    ) {
        if matches!(self.repeats, Repeats::FirstBlock(Some(_))) && !access.is_quiet {
            self.try_stores(here, access, span.clone());
        }
        let (shift, shared) = (here.kernel.granule_shift, &mut self.shared);
        if access.is_async || !shared.ready.has_all(span.start >> shift..span.end >> shift) {
            shared.follow_writing(here, access);
        }
        if access.is_async {
            self.clearances.revoke_block();
        }
        if !access.is_quiet {
            self.order.inform(here.warp);
            let (order, past) = (&self.order, self.order.past(here.warp));
            let stamp = Stamp::new(
                order.now(),
                here.site,
                access.kind != AccessKind::Read,
                access.is_strong,
            );
            here.stamp(
                (&shared.shadow, here.view.shared()),
                &past,
                stamp,
                access,
                span,
                |earlier, lane| judge(order, here, access, lane, earlier),
            );
        } else if !self.clearances.covers(here.site, span.start) {
            // It would find the same anywhere in what is ready around here.
            let limits = variable.start.div_ceil(1 << shift)..variable.end >> shift;
            let Range { start, end } = shared.ready.around(span.start >> shift, limits);
            self.clearances.grant_for_block(here.site, start << shift..end << shift, access.bytes);
        }
    }
}

/// Tells whether it found a race.
#[inline(never)]
fn judge(
    order: &Order,
    &here: &WarpAccess<'_>,
    access: &Access,
    lane: usize,
    earlier: Stamp,
) -> bool {
    let (kernel, block) = (here.kernel, here.view.block.index);
    let other = kernel.access(earlier.site());
    let distance =
        if earlier.thread() / kernel.lanes == here.warp { Distance::Warp } else { Distance::Block };
    if order.precedes(earlier.thread(), earlier.moment(), here.thread(lane))
        || !conflicts(access, other, distance)
        || order.has_observed(other, here.thread(lane), here.pointer(access.space, lane))
    {
        return false;
    }
    let offset = here.pointer(access.space, lane) - here.view.shared();
    let is_harmless = [access.kind, other.kind] == [AccessKind::Write; 2]
        && here.stores_the_same(
            access,
            lane,
            here.view.block.shared as u64 + offset,
            earlier,
            true,
        );
    let (kind, fault) = super::name_race(is_harmless);
    kernel.count((kind, [earlier.site(), here.site]), 1, || {
        let details = vec![
            kernel.quote_access(earlier.site(), earlier.thread(), block),
            here.quote_access(lane),
            "no barrier comes between them".into(),
            here.describe_shared(offset as i64, 1),
        ];
        (format!("{fault} shared memory"), details)
    });
    !is_harmless
}
