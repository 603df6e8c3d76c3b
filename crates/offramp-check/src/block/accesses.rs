//! Whether an access lies within memory that its thread may use.
//!
//! A warp's addresses are first checked as one range. If that fails they are taken apart into evenly
//! spaced runs, and a run that fails into lanes, to find those at fault.

use std::ops::Range;
use std::sync::Arc;

use offramp_abi::check::{Access, AccessKind, Space};
use offramp_abi::kernel::GRID_WORKSPACE_BYTES;

use super::{State, WarpAccess};
use crate::memory::Allocation;
use crate::{Verdict, each_lane, low_bits, memory};

/// A generic address this near to the shared window was meant for it. The device keeps as much
/// unmapped on either side.
const SHARED_MARGIN: u64 = 1 << 20;

/// A warp whose lanes lie in more pieces than this is checked lane by lane.
const MOST_RUNS: u32 = 2;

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

    fn lanes(self) -> u64 {
        low_bits(self.length) << self.lane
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

/// A warp's lanes, by rows. Single lanes that go on where the one before ends are joined.
pub struct Runs<'a> {
    rest: WarpAccess<'a>,
    access: &'a Access,
}

impl Iterator for Runs<'_> {
    type Item = Run;

    #[inline(always)]
    fn next(&mut self) -> Option<Run> {
        let (here, bytes) = (self.rest, u64::from(self.access.bytes));
        let (operand, lane) = (&here.view.block.operands[0], each_lane(here.lanes).next()?);
        let (raw, present) = (operand.lane(lane), (here.lanes >> lane).trailing_ones() as usize);
        let row_length = 1 << operand.row_shift;
        let (length, stride) = if row_length == 1 {
            let goes_on = |&index: &usize| {
                operand.rows[lane + index] == raw.wrapping_add(index as u64 * bytes)
            };
            (1 + (1..present).take_while(goes_on).count(), bytes as i64)
        } else {
            (present.min(row_length - (lane & (row_length - 1))), operand.stride)
        };
        let stride = if length > 1 { stride } else { 0 };
        let run = Run { lane, length, address: here.to_generic(self.access.space, raw), stride };
        self.rest.lanes &= !run.lanes();
        Some(run)
    }
}

impl<'a> WarpAccess<'a> {
    #[inline(always)]
    pub fn runs(self, access: &'a Access) -> Runs<'a> {
        Runs { rest: self, access }
    }

    /// Whether its runs are likely to be too short to be worth finding.
    #[inline(always)]
    pub fn is_scattered(&self, access: &Access) -> bool {
        let (operand, bytes) = (&self.view.block.operands[0], u64::from(access.bytes));
        if (self.lanes & !(self.lanes << 1)).count_ones() > MOST_RUNS {
            return true;
        } else if operand.row_shift > 0 {
            return operand.stride != 0 && operand.stride != bytes as i64 || operand.row_shift < 3;
        }
        let is_run = |(group, rows): (usize, &[u64; 8])| {
            (self.lanes >> (8 * group)) as u8 == u8::MAX
                && rows[7].wrapping_sub(rows[0]) == 7 * bytes
        };
        !operand.rows[..self.kernel.lanes].as_chunks().0.iter().enumerate().any(is_run)
    }

    /// The bytes that hold all the lanes' accesses, if each is aligned.
    #[inline(always)]
    fn span(&self, access: &Access) -> Option<Range<u64>> {
        let (operand, bytes) = (&self.view.block.operands[0], u64::from(access.bytes));
        let (mut start, mut end) = (u64::MAX, 0);
        if operand.row_shift == 0 {
            let mut bits = 0;
            self.each_offset(access.space, 0, |_, address| {
                (start, end, bits) = (start.min(address), end.max(address), bits | address);
            });
            end = end.checked_add(bytes).filter(|_| bits & (bytes - 1) == 0)?;
        } else {
            // Lanes that are switched off between others of their row change nothing.
            let (row_length, mut rest) = (1 << operand.row_shift, self.lanes);
            while let Some(lane) = each_lane(rest).next() {
                let row = rest & low_bits(row_length) << (lane & !(row_length - 1));
                let length = row.ilog2() as usize + 1 - lane;
                let stride = if length > 1 { operand.stride } else { 0 };
                let span = Run { lane, length, address: self.pointer(access.space, lane), stride }
                    .span(bytes)?;
                (start, end, rest) = (start.min(span.start), end.max(span.end), rest & !row);
            }
        }
        (start != 0 && start < end).then_some(start..end)
    }

    #[inline(always)]
    fn shared_variable_of(&self, span: &Range<u64>) -> Option<Range<u64>> {
        let (window, layout) = (self.view.shared(), &self.kernel.shared);
        let fixed = layout
            .variables
            .iter()
            .map(|(_, range)| range)
            .find(|&it| lies_in(span, window, it.clone()));
        let dynamic = layout.dynamic_start.into()..self.view.launch.shared_bytes.into();
        fixed.cloned().or_else(|| lies_in(span, window, dynamic.clone()).then_some(dynamic))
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
    #[inline(always)]
    pub(super) fn access(
        &mut self,
        here: &WarpAccess<'_>,
        access: &Access,
    ) -> Result<(), Box<Verdict>> {
        if access.is_repeated && self.repeat(here, access) {
            return Ok(());
        }
        self.waits.note_access(here);
        let verdict =
            if self.admit(here, access) { Ok(()) } else { self.access_by_runs(here, access) };
        if !access.polls || !self.stall.has_spun() {
            self.stall.note_progress();
        } else if verdict.is_ok() {
            self.note_polls(*here, access);
        }
        verdict
    }

    #[inline(never)]
    fn access_by_runs(
        &mut self,
        here: &WarpAccess<'_>,
        access: &Access,
    ) -> Result<(), Box<Verdict>> {
        let mut first = None;
        for run in here.runs(access) {
            if run.length == 1 || !self.admit(&WarpAccess { lanes: run.lanes(), ..*here }, access) {
                for lane in each_lane(run.lanes()) {
                    if !self.admit(&WarpAccess { lanes: 1 << lane, ..*here }, access) {
                        first = first.or(self.report_access(*here, access, lane).err());
                    }
                }
            }
        }
        first.map_or(Ok(()), |it| Err(it.into()))
    }

    /// Whether the lanes are aligned, and all in one variable or allocation, or each in its own local
    /// memory. If so, this does their other checks and records them.
    #[inline(always)]
    fn admit(&mut self, here: &WarpAccess<'_>, access: &Access) -> bool {
        match access.space {
            Space::Local => self.locals.admit(here, access),
            _ => self.admit_span(here, access),
        }
    }

    #[inline(never)]
    fn admit_span(&mut self, here: &WarpAccess<'_>, access: &Access) -> bool {
        let Some(span) = here.span(access) else { return false };
        if access.observes {
            here.each_offset(access.space, 0, |lane, address| {
                self.order.observe(here.thread(lane), address)
            });
        }
        match here.region(access.space, span.start) {
            Region::Global if self.aim(here, access, &span) => {
                self.access_global(here, access, span)
            }
            Region::Shared
                if access.may_be_shared
                    && let Some(variable) = here.shared_variable_of(&span) =>
            {
                let window = here.view.shared();
                self.access_shared(here, access, span.start - window..span.end - window, variable);
            }
            Region::Local => return self.locals.admit(here, access),
            Region::Param => {
                return lies_in(&span, here.view.params(), 0..here.kernel.parameter_bytes());
            }
            Region::GridWorkspace => {
                return lies_in(&span, here.view.launch.grid_workspace, 0..GRID_WORKSPACE_BYTES);
            }
            _ => return false,
        }
        true
    }

    /// Makes the site's target an allocation that has all of a span, if it may use one.
    #[inline(always)]
    fn aim(&mut self, here: &WarpAccess<'_>, access: &Access, span: &Range<u64>) -> bool {
        let target = self.targets[here.site as usize].as_ref();
        target.is_some_and(|it| it.allocation.holds(span.start, span.end - span.start))
            || self.aim_anew(here, access, span)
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

    /// Checks aligned accesses within the site's target.
    #[inline(always)]
    fn access_global(&mut self, here: &WarpAccess<'_>, access: &Access, span: Range<u64>) {
        let Some(Target { allocation, is_watched }) = &self.targets[here.site as usize] else {
            return;
        };
        if *is_watched {
            self.standing.access(&mut self.order, here, access, span, allocation);
        }
        if !allocation.written.is_whole() {
            here.follow_writing(access, allocation);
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

impl WarpAccess<'_> {
    #[inline(never)]
    fn follow_writing(&self, access: &Access, Allocation { written, start, .. }: &Allocation) {
        let bytes = u64::from(access.bytes);
        for run in self.runs(access).map(|run| Run { address: run.address - start, ..run }) {
            if access.kind == AccessKind::Write {
                run.pieces(bytes).for_each(|it| written.mark(it));
            } else if !run.pieces(bytes).all(|it| written.has_all(it)) {
                for (index, offset) in (0..run.length).map(|index| (index, run.address_of(index))) {
                    self.check_written(access, run.lane + index, offset, |start, bytes| {
                        written.has_any(start..start + u64::from(bytes))
                    });
                    if access.kind == AccessKind::Update {
                        written.mark(offset..offset + bytes);
                    }
                }
            }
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
