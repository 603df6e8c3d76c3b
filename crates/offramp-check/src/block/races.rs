//! Shared memory: who used each piece of it last, and whether that was safely before.

use offramp_abi::check::{Access, AccessKind};

use super::accesses::Run;
use super::{State, WarpAccess};
use crate::FindingKind;

/// One access by one thread. Time zero is before any block.
#[derive(Clone, Copy, Default)]
struct Stamp {
    time: u64,
    site: u32,
    thread: u32,
}

/// The history of one granule, which is as large as the kernel's smallest access.
#[derive(Clone, Copy, Default)]
struct Cell {
    /// The last plain write, and the last volatile or atomic one.
    writes: [Stamp; 2],
    /// Two of the reads since the last barrier, from different warps if possible. A later write
    /// cannot be by the thread of both.
    reads: [Stamp; 2],
}

/// They are never cleared: stamps from before the block's start mean nothing.
#[derive(Default)]
pub struct Cells {
    all: Vec<Cell>,
    block_start: u64,
}

impl Cells {
    pub(super) fn start_block(&mut self, here: WarpAccess<'_>, now: u64) {
        let count = (here.view.launch.shared_bytes >> here.kernel.granule_shift) as usize + 1;
        if self.all.len() < count {
            self.all.resize(count, Cell::default());
        }
        self.block_start = now;
    }
}

impl Cell {
    #[inline]
    fn note_read(&mut self, read: Stamp, last_barrier: u64, warp_shift: u32) {
        let warp = |stamp: Stamp| stamp.thread >> warp_shift;
        let [first, second] = &mut self.reads;
        let is_neighbour = warp(*first) == warp(read);
        if first.time < last_barrier || is_neighbour && first.time < read.time {
            *first = read;
        } else if first.thread != read.thread
            && (!is_neighbour || second.time < last_barrier || warp(*second) == warp(read))
        {
            *second = read;
        }
    }
}

impl State {
    /// Checks a run of aligned accesses within one shared variable.
    #[inline(always)]
    pub(super) fn access_shared(&mut self, here: WarpAccess<'_>, access: &Access, run: Run) {
        // The commonest kinds each get a loop of their own.
        match ((access.bytes >> here.kernel.granule_shift) as usize, access.kind) {
            (1, AccessKind::Read) => self.stamp(here, access, run, 1, AccessKind::Read),
            (1, AccessKind::Write) => self.stamp(here, access, run, 1, AccessKind::Write),
            (1, AccessKind::Update) => self.stamp(here, access, run, 1, AccessKind::Update),
            (granules, kind) => self.stamp(here, access, run, granules, kind),
        }
    }

    #[inline(always)]
    fn stamp(
        &mut self,
        here: WarpAccess<'_>,
        access: &Access,
        run: Run,
        granules: usize,
        kind: AccessKind,
    ) {
        self.order.inform(here.warp);
        let (shift, time, is_strong) =
            (here.kernel.granule_shift, self.order.now(), access.is_strong);
        let (last_barrier, block_start) = (self.order.last_barrier(), self.cells.block_start);
        let run = Run { address: run.address - here.view.shared(), ..run };
        // Of the lanes that read one address, the first and the last stand for all.
        let leap =
            if kind == AccessKind::Read && run.stride == 0 { run.length.max(2) - 1 } else { 1 };
        let mut index = 0;
        while index < run.length {
            let (lane, offset) = (run.lane + index, run.address_of(index));
            let stamp = Stamp { time, site: here.site, thread: here.thread(lane) as u32 };
            let first = (offset >> shift) as usize;
            let is_over = |it: &Stamp| it.time < last_barrier || it.thread == stamp.thread;
            let is_plain = |Cell { writes: [plain, strong], reads }: &Cell| {
                is_over(plain)
                    && (is_strong || is_over(strong))
                    && (kind == AccessKind::Read || reads.iter().all(is_over))
                    && (kind == AccessKind::Write
                        || plain.time >= block_start
                        || strong.time >= block_start)
            };
            if !self.cells.all[first..][..granules].iter().all(is_plain) {
                self.examine(&here, access, lane, offset);
            }
            for cell in &mut self.cells.all[first..][..granules] {
                match kind {
                    AccessKind::Read => {
                        cell.note_read(stamp, last_barrier, here.kernel.lanes.trailing_zeros())
                    }
                    _ => cell.writes[usize::from(is_strong)] = stamp,
                }
            }
            index += leap;
        }
    }

    /// Looks closely at an access to cells that others have used since the last barrier, or nobody has written.
    #[cold]
    #[inline(never)]
    fn examine(&self, &here: &WarpAccess<'_>, access: &Access, lane: usize, offset: u64) {
        let (shift, thread) = (here.kernel.granule_shift, here.thread(lane));
        let cells = |start: u64, bytes: u32| {
            &self.cells.all
                [(start >> shift) as usize..=((start + u64::from(bytes) - 1) >> shift) as usize]
        };
        let is_written =
            |cell: &Cell| cell.writes.iter().any(|it| it.time >= self.cells.block_start);
        let mut is_whole = true;
        for cell in cells(offset, access.bytes) {
            is_whole &= is_written(cell);
            let reads = if access.kind == AccessKind::Read { &[][..] } else { &cell.reads };
            for &earlier in cell.writes.iter().chain(reads) {
                if !self.order.precedes(earlier.thread as usize, earlier.time, thread)
                    && conflicts(here, access, lane, offset, earlier)
                {
                    return report_race(here, lane, offset, earlier);
                }
            }
        }
        if !is_whole {
            let has_any = |start, bytes| cells(offset + start, bytes).iter().any(is_written);
            here.check_written(access, lane, has_any);
        }
    }
}

/// Whether two accesses that nothing orders are a fault.
#[inline]
fn conflicts(
    here: WarpAccess<'_>,
    access: &Access,
    lane: usize,
    offset: u64,
    earlier: Stamp,
) -> bool {
    let other = here.kernel.access(earlier.site);
    if access.is_strong && other.is_strong {
        return false;
    }
    let is_volatile = |it: &Access| it.is_strong && it.kind != AccessKind::Update;
    let is_poll = |it: &Access| it.is_strong && it.polls && it.kind == AccessKind::Read;
    // Lanes stay in step at volatile accesses, and programs count on it.
    let in_step = earlier.thread as usize / here.kernel.lanes == here.warp;
    if [access, other].into_iter().any(|it| is_poll(it) || in_step && is_volatile(it)) {
        return false;
    }
    // Many threads may set a flag to one value.
    let both_write = access.kind == AccessKind::Write && other.kind == AccessKind::Write;
    !(both_write && here.operand(1, lane) == value_left(here, access, lane, offset, earlier))
}

/// What an earlier store has left in the first element of this one.
fn value_left(
    here: WarpAccess<'_>,
    access: &Access,
    lane: usize,
    offset: u64,
    earlier: Stamp,
) -> u64 {
    let other = (earlier.thread as usize).wrapping_sub(here.thread(0));
    // A lane of this very access has not stored yet.
    if earlier.site == here.site
        && other < lane
        && here.lanes & 1 << other != 0
        && here.pointer(access.space, other) == here.pointer(access.space, lane)
    {
        return here.operand(1, other);
    }
    // SAFETY: the access lies within a shared variable of a running block.
    unsafe { super::accesses::peek(here.view.block.shared as u64 + offset, access.element_bytes) }
}

#[cold]
fn report_race(here: WarpAccess<'_>, lane: usize, offset: u64, earlier: Stamp) {
    let (kernel, block) = (here.kernel, here.view.block.index);
    kernel.count((FindingKind::Race, [earlier.site, here.site]), 1, || {
        let details = vec![
            kernel.quote_access(earlier.site, earlier.thread as usize, block),
            kernel.quote_access(here.site, here.thread(lane), block),
            "no barrier comes between them".into(),
            here.describe_shared(offset as i64, 1),
        ];
        ("race on shared memory".into(), details)
    });
}
