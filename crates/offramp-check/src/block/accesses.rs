//! Whether an access lies within memory that its thread may use.
//!
//! A warp's addresses are first checked as one range. If that fails they are taken apart into evenly
//! spaced runs, and a run that fails into lanes, to find those at fault.

use std::ops::Range;
use std::sync::Arc;

use offramp_abi::check::{Access, AccessKind, Space};
use offramp_abi::kernel::{GRID_WORKSPACE_BYTES, MAX_LANES};

use super::{State, WarpAccess};
use crate::memory::Allocation;
use crate::{Verdict, each_lane, memory};

/// A generic address this near to the shared window was meant for it. The device keeps as much
/// unmapped on either side.
const SHARED_MARGIN: u64 = 1 << 20;

/// Neighbouring lanes with evenly spaced addresses.
#[derive(Clone, Copy)]
pub struct Run {
    pub lane: usize,
    pub length: usize,
    pub address: u64,
    pub stride: i64,
}

/// The allocation that a site used last in this launch.
#[derive(Clone)]
pub struct Target {
    allocation: Arc<Allocation>,
    /// Whether the site could race there.
    is_watched: bool,
}

/// The sort of memory that an address leads to.
#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    Global,
    Shared,
    Local,
    Param,
    GridWorkspace,
}

impl Run {
    #[inline]
    pub fn address_of(self, index: usize) -> u64 {
        self.address.wrapping_add_signed((index as i64).wrapping_mul(self.stride))
    }

    /// The bytes that its lanes access, which are one range if there are no gaps.
    #[inline(always)]
    pub fn pieces(self, bytes: u64) -> impl Iterator<Item = Range<u64>> {
        let is_dense = self.stride.unsigned_abs() <= bytes;
        let last = if is_dense { self.length - 1 } else { 0 };
        (0..self.length - last).map(move |index| {
            let ends = [self.address_of(index), self.address_of(index + last)];
            ends[0].min(ends[1])..ends[0].max(ends[1]) + bytes
        })
    }

    /// Takes in the lanes that follow, if they go on in steps of `bytes`.
    #[inline(always)]
    fn absorb(&mut self, next: Self, bytes: i64) -> bool {
        let is_dense = |it: Self| it.length == 1 || it.stride == bytes;
        let dense = Self { stride: bytes, length: self.length + next.length, ..*self };
        let fits = dense.address_of(self.length) == next.address
            && self.lane + self.length == next.lane
            && is_dense(*self)
            && is_dense(next);
        if fits {
            *self = dense;
        }
        fits
    }

    /// From the lowest byte that its lanes access to the highest, unless that wraps around or a
    /// lane is misaligned.
    #[inline]
    fn span(self, bytes: u64) -> Option<Range<u64>> {
        if (self.address | self.stride as u64) & (bytes - 1) != 0 {
            return None;
        }
        let last =
            self.address.checked_add_signed(self.stride.checked_mul(self.length as i64 - 1)?)?;
        Some(self.address.min(last)..self.address.max(last).checked_add(bytes)?)
    }
}

/// Whether `span` is within `range`, which counts from `base`.
#[inline]
fn lies_in(span: &Range<u64>, base: u64, range: Range<u64>) -> bool {
    base + range.start <= span.start && span.end <= base + range.end
}

impl WarpAccess<'_> {
    #[inline(always)]
    fn each_row(self, space: Space, mut here: impl FnMut(Run)) {
        let operand = &self.view.block.operands[0];
        if operand.row_shift == 0 {
            for lane in each_lane(self.lanes) {
                let address = self.to_generic(space, operand.rows[lane]);
                here(Run { lane, length: 1, address, stride: 0 });
            }
            return;
        }
        let (row_length, mut rest) = (1 << operand.row_shift, self.lanes);
        while rest != 0 {
            let lane = rest.trailing_zeros() as usize;
            let length = ((rest >> lane).trailing_ones() as usize)
                .min(row_length - (lane & (row_length - 1)));
            rest &= !(u64::MAX >> (MAX_LANES - length) << lane);
            let stride = if length > 1 { operand.stride } else { 0 };
            here(Run { lane, length, address: self.pointer(space, lane), stride });
        }
    }

    #[inline(always)]
    fn each_run(self, access: &Access, mut here: impl FnMut(Run)) {
        let mut open: Option<Run> = None;
        self.each_row(access.space, |row| {
            if !open.as_mut().is_some_and(|it| it.absorb(row, access.bytes.into())) {
                open.replace(row).into_iter().for_each(&mut here);
            }
        });
        open.into_iter().for_each(here);
    }

    /// The bytes that hold all the lanes' accesses, if each is aligned.
    #[inline(always)]
    fn span(self, access: &Access) -> Option<Range<u64>> {
        let (mut start, mut end) = (u64::MAX, 0);
        self.each_row(access.space, |run| {
            let span = run.span(access.bytes.into()).unwrap_or(0..u64::MAX);
            (start, end) = (start.min(span.start), end.max(span.end));
        });
        (start != 0 && start < end).then_some(start..end)
    }

    #[inline]
    fn shared_variable_of(self, span: &Range<u64>) -> Option<Range<u64>> {
        let window = self.view.shared();
        self.shared_variables().map(|(_, range)| range).find(|it| lies_in(span, window, it.clone()))
    }

    #[inline]
    pub fn region(self, space: Space, address: u64) -> Region {
        let (view, launch) = (self.view, self.view.launch);
        let is_within = |start: u64, bytes: u64| address.wrapping_sub(start) < bytes;
        let window_bytes = u64::from(launch.shared_bytes) + 2 * SHARED_MARGIN;
        match space {
            Space::Shared => Region::Shared,
            Space::Local => Region::Local,
            Space::Param => Region::Param,
            _ if launch.grid_workspace != 0
                && is_within(launch.grid_workspace, GRID_WORKSPACE_BYTES) =>
            {
                Region::GridWorkspace
            }
            Space::Global => Region::Global,
            _ if is_within(view.shared() - SHARED_MARGIN, window_bytes) => Region::Shared,
            _ if view.stacks.iter().any(|it| it.contains(&(view.locate(address) as usize))) => {
                Region::Local
            }
            _ if is_within(view.params(), self.kernel.parameter_bytes()) => Region::Param,
            _ => Region::Global,
        }
    }

    /// The names and the offsets of the block's shared variables. Dynamic memory has no name.
    #[inline]
    pub fn shared_variables(&self) -> impl Iterator<Item = (Option<&str>, Range<u64>)> {
        let layout = &self.kernel.shared;
        let fixed = layout.variables.iter().map(|(name, range)| (Some(&**name), range.clone()));
        fixed.chain([(None, layout.dynamic_start.into()..self.view.launch.shared_bytes.into())])
    }
}

impl State {
    #[inline]
    pub(super) fn access(&mut self, here: WarpAccess<'_>, access: &Access) -> Result<(), Verdict> {
        self.waits.note_access(here);
        let verdict = match self.admit_warp(here, access) {
            true => Ok(()),
            false => self.access_by_runs(here, access),
        };
        if !access.polls || !self.stall.has_spun() {
            self.stall.note_progress();
        } else if verdict.is_ok() {
            self.note_polls(here, access);
        }
        verdict
    }

    /// The usual cases: all lanes are in one shared variable, or in one allocation.
    #[inline(always)]
    fn admit_warp(&mut self, here: WarpAccess<'_>, access: &Access) -> bool {
        let Some(span) = here.span(access) else { return false };
        match here.region(access.space, span.start) {
            Region::Global if self.aim(here, access, &span) => {
                here.each_run(access, |run| self.access_global(here, access, run));
                true
            }
            Region::Shared
                if access.may_be_shared
                    && let Some(variable) = here.shared_variable_of(&span) =>
            {
                here.each_run(access, |run| self.access_shared(here, access, run));
                if access.is_quiet {
                    self.clear_shared(here, access, span.start - here.view.shared(), variable);
                }
                true
            }
            _ => false,
        }
    }

    #[inline(never)]
    fn access_by_runs(&mut self, here: WarpAccess<'_>, access: &Access) -> Result<(), Verdict> {
        let mut first = None;
        here.each_run(access, |run| {
            if self.admit(here, access, run) {
                return;
            }
            for lane in run.lane..run.lane + run.length {
                let address = here.pointer(access.space, lane);
                let alone = Run { lane, length: 1, address, stride: 0 };
                if run.length == 1 || !self.admit(here, access, alone) {
                    let verdict = self.report_access(here, access, lane).err();
                    first = first.take().or(verdict);
                }
            }
        });
        first.map_or(Ok(()), Err)
    }

    /// Whether a run is in bounds and aligned. If so, this does its other checks and records it.
    #[inline]
    fn admit(&mut self, here: WarpAccess<'_>, access: &Access, run: Run) -> bool {
        let bytes = u64::from(access.bytes);
        let Some(span) = run.span(bytes) else { return false };
        let launch = here.view.launch;
        match here.region(access.space, run.address) {
            Region::Global => {
                let fits = self.aim(here, access, &span);
                if fits {
                    self.access_global(here, access, run);
                }
                fits
            }
            Region::Shared => {
                let fits = access.may_be_shared && here.shared_variable_of(&span).is_some();
                if fits {
                    self.access_shared(here, access, run);
                }
                fits
            }
            Region::Local => (0..run.length).all(|index| {
                self.locals.admit(here, access, run.lane + index, run.address_of(index))
            }),
            Region::Param => lies_in(&span, here.view.params(), 0..here.kernel.parameter_bytes()),
            Region::GridWorkspace => lies_in(&span, launch.grid_workspace, 0..GRID_WORKSPACE_BYTES),
        }
    }

    /// Makes the site's target an allocation that has all of a span, if it may use one.
    #[inline(always)]
    fn aim(&mut self, here: WarpAccess<'_>, access: &Access, span: &Range<u64>) -> bool {
        let target = self.targets[here.site as usize].as_ref();
        target.is_some_and(|it| it.allocation.holds(span.start, span.end - span.start))
            || self.aim_anew(&here, access, span)
    }

    #[inline(never)]
    fn aim_anew(&mut self, &here: &WarpAccess<'_>, access: &Access, span: &Range<u64>) -> bool {
        let launch = here.launch;
        let found = memory::at(span.start).filter(|it| {
            it.holds(span.start, span.end - span.start)
                && it.allows(access.kind)
                && launch.strayed_from(access, it).is_none()
                && (it.note_user(&launch.work) || launch.listens)
        });
        let Some(allocation) = found else { return false };
        let writes = access.kind != AccessKind::Read;
        if writes && allocation.is_open_to_host() && (access.is_strong || launch.listens) {
            launch.work.tell_host();
        }
        // The ports of host calls are pinned, and what orders their use is not told.
        let may_be_port = launch.calls_host && allocation.origin == memory::Origin::Pinned;
        let is_watched =
            !access.is_for_host && !may_be_port && (writes || launch.must_watch_reads(&allocation));
        let written = allocation.written.prefix().min(allocation.bytes);
        // A kernel may free what is on its heap.
        if !is_watched && !writes && allocation.origin != memory::Origin::Heap {
            self.clearances.grant(
                here.site,
                allocation.start..allocation.start + written,
                access.bytes,
            );
        }
        self.targets[here.site as usize] = Some(Target { allocation, is_watched });
        true
    }

    /// Checks a run of aligned accesses within the site's target.
    #[inline(never)]
    fn access_global(&mut self, here: WarpAccess<'_>, access: &Access, run: Run) {
        let Some(Target { allocation, is_watched }) = &self.targets[here.site as usize] else {
            return;
        };
        if *is_watched {
            self.standing.access(&mut self.order, here, access, run, allocation);
        }
        let (written, bytes) = (&allocation.written, u64::from(access.bytes));
        if written.is_whole() {
            return;
        }
        let run = Run { address: run.address - allocation.start, ..run };
        if access.kind != AccessKind::Write && !run.pieces(bytes).all(|it| written.has_all(it)) {
            for (index, offset) in (0..run.length).map(|index| (index, run.address_of(index))) {
                here.check_written(access, run.lane + index, |start, bytes| {
                    written.has_any(offset + start..offset + start + u64::from(bytes))
                });
                if access.kind == AccessKind::Update {
                    written.mark(offset..offset + bytes);
                }
            }
        }
        if access.kind == AccessKind::Write {
            run.pieces(bytes).for_each(|it| written.mark(it));
        }
    }

    /// Tells the watch for deadlocks what the lanes of a block that has been spinning are about to see.
    fn note_polls(&mut self, here: WarpAccess<'_>, access: &Access) {
        for lane in each_lane(here.lanes) {
            let address = here.pointer(access.space, lane);
            if here.region(access.space, address) == Region::Global {
                match memory::at(address).filter(|it| !it.is_open_to_host()) {
                    Some(_) => self.stall.note_global_poll(),
                    // The host may write it at any time.
                    None => return self.stall.note_progress(),
                }
            }
            if access.is_strong {
                self.waits.note_poll(here.thread(lane), here.site);
            }
            // SAFETY: the kernel is about to access these bytes, and was allowed to.
            self.stall.note_value(address, unsafe {
                peek(here.view.locate(address), access.element_bytes)
            });
        }
    }
}

/// Reads up to eight bytes.
///
/// # Safety
/// This thread may read them. Other threads may be writing them, which only changes the result.
pub unsafe fn peek(address: u64, bytes: u32) -> u64 {
    // SAFETY: the caller's promise.
    let byte = |index| unsafe { ((address + index) as *const u8).read_volatile() };
    (0..bytes.min(8).into()).fold(0, |value, index| value | u64::from(byte(index)) << (8 * index))
}
