//! Whether an access lies within memory that its thread may use.
//!
//! Lanes with evenly spaced addresses are checked as one range. Only a range that fails is taken
//! apart, to find the lanes at fault.

use std::ops::Range;

use offramp_abi::check::{Access, Deed, Space};
use offramp_abi::kernel::{GRID_WORKSPACE_BYTES, WARP_SIZE};

use super::{REMEMBERED, State, Visit};
use crate::Verdict;
use crate::memory::{self, Origin};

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

    /// From the lowest byte that its lanes access to the highest, unless that wraps around.
    #[inline]
    fn span(self, bytes: u64) -> Option<Range<u64>> {
        let last =
            self.address.checked_add_signed(self.stride.checked_mul(self.length as i64 - 1)?)?;
        Some(self.address.min(last)..self.address.max(last).checked_add(bytes)?)
    }
}

impl Visit<'_> {
    #[inline]
    pub fn region(self, space: Space, address: u64) -> Region {
        let (block, launch) = (self.scene.block, self.scene.launch);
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
            _ if is_within(block.shared as u64 - SHARED_MARGIN, window_bytes) => Region::Shared,
            _ if self.scene.stacks.iter().any(|it| it.contains(&(address as usize))) => {
                Region::Local
            }
            _ if is_within(launch.params as u64, self.kernel.parameter_bytes()) => Region::Param,
            _ => Region::Global,
        }
    }

    /// The names and the offsets of the block's shared variables. Dynamic memory has no name.
    #[inline]
    pub fn shared_variables(&self) -> impl Iterator<Item = (Option<&str>, Range<u64>)> {
        let layout = &self.kernel.shared;
        let fixed = layout.variables.iter().map(|(name, range)| (Some(&**name), range.clone()));
        fixed.chain([(None, layout.dynamic_start.into()..self.scene.launch.shared_bytes.into())])
    }
}

impl State {
    #[inline]
    pub(super) fn access(&mut self, visit: Visit<'_>, access: &Access) -> Result<(), Verdict> {
        self.waits.note_access(visit);
        let operand = &visit.scene.block.operands[0];
        let (row_length, mut rest, mut verdict) = (1 << operand.row_shift, visit.lanes, Ok(()));
        while rest != 0 {
            let lane = rest.trailing_zeros() as usize;
            let length = ((rest >> lane).trailing_ones() as usize)
                .min(row_length - (lane & (row_length - 1)));
            rest &= !(u32::MAX >> (WARP_SIZE - length) << lane);
            let run = |lane, length| {
                let stride = if length > 1 { operand.stride } else { 0 };
                Run { lane, length, address: visit.pointer(access.space, lane), stride }
            };
            if self.admit(visit, access, run(lane, length)) {
                continue;
            }
            for lane in lane..lane + length {
                if length == 1 || !self.admit(visit, access, run(lane, 1)) {
                    verdict = verdict.and(self.report_access(visit, access, lane));
                }
            }
        }
        if !access.polls || !self.stall.has_spun() {
            self.stall.note_progress();
        } else if verdict.is_ok() {
            self.note_polls(visit, access);
        }
        verdict
    }

    /// Whether a run is in bounds and aligned. If so, this does its other checks and records it.
    #[inline]
    fn admit(&mut self, visit: Visit<'_>, access: &Access, run: Run) -> bool {
        let bytes = u64::from(access.bytes);
        let is_aligned = (run.address | run.stride as u64) & (bytes - 1) == 0;
        let Some(span) = run.span(bytes).filter(|_| is_aligned) else { return false };
        let is_within = |base: u64, range: Range<u64>| {
            base + range.start <= span.start && span.end <= base + range.end
        };
        let (block, launch) = (visit.scene.block, visit.scene.launch);
        match visit.region(access.space, run.address) {
            Region::Global => self.admit_global(visit, access, run, span),
            Region::Shared => {
                let window = block.shared as u64;
                let fits = access.may_be_shared
                    && visit.shared_variables().any(|(_, range)| is_within(window, range));
                if fits {
                    self.access_shared(visit, access, Run { address: run.address - window, ..run });
                }
                fits
            }
            Region::Local => (0..run.length).all(|index| {
                self.locals.holds(visit.thread(run.lane + index), run.address_of(index), bytes)
            }),
            Region::Param => is_within(launch.params as u64, 0..visit.kernel.parameter_bytes()),
            Region::GridWorkspace => is_within(launch.grid_workspace, 0..GRID_WORKSPACE_BYTES),
        }
    }

    #[inline]
    fn admit_global(
        &mut self,
        visit: Visit<'_>,
        access: &Access,
        run: Run,
        span: Range<u64>,
    ) -> bool {
        let (bytes, extent) = (u64::from(access.bytes), span.end - span.start);
        let recent = &mut self.recent[visit.site as usize % REMEMBERED];
        if !recent.as_ref().is_some_and(|it| it.holds(span.start, extent)) {
            *recent = memory::at(span.start).filter(|it| it.holds(span.start, extent));
        }
        let Some(allocation) = recent else { return false };
        if access.deed != Deed::Read && matches!(allocation.origin, Origin::Constant(_)) {
            return false;
        }
        let written = &allocation.written;
        if written.is_whole() {
            return true;
        }
        let offsets = span.start - allocation.start..span.end - allocation.start;
        if run.stride.unsigned_abs() <= bytes {
            if access.deed == Deed::Write {
                written.mark(offsets);
                return true;
            } else if written.has_all(offsets) {
                return true;
            }
        }
        for index in 0..run.length {
            let offset = run.address_of(index) - allocation.start;
            if access.deed != Deed::Write && !written.has_all(offset..offset + bytes) {
                visit.check_written(access, run.lane + index, |start, bytes| {
                    written.has_any(offset + start..offset + start + u64::from(bytes))
                });
            }
            if access.deed != Deed::Read {
                written.mark(offset..offset + bytes);
            }
        }
        true
    }

    /// Tells the watch for deadlocks what the lanes of a block that has been spinning are about to see.
    fn note_polls(&mut self, visit: Visit<'_>, access: &Access) {
        for lane in crate::each_lane(visit.lanes) {
            let address = visit.pointer(access.space, lane);
            if visit.region(access.space, address) == Region::Global {
                match memory::at(address).filter(|it| !it.is_open_to_host()) {
                    Some(_) => self.stall.note_global_poll(),
                    // The host may write it at any time.
                    None => return self.stall.note_progress(),
                }
            }
            if access.is_strong {
                self.waits.note_poll(visit.thread(lane), visit.site);
            }
            // SAFETY: the kernel is about to access these bytes, and was allowed to.
            self.stall.note_value(address, unsafe { peek(address, access.element_bytes) });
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
