//! The blocks of one launch that one thread has started, and parked because they only spin.
//!
//! A spinning block may be waiting for one that has not started, or it may be busy in a loop that
//! happens to read volatile memory. The two look alike. So the oldest block gets half of the time,
//! which lets a busy one finish, and more blocks are let in only while none finishes.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use offramp_abi::kernel::WARP_SIZE;

use super::context::{Context, Cursor};
use super::turn::Turn;
use super::{Place, Tools};
use crate::job::{Grid, Job};
use crate::module::Entry;
use crate::trap::Stop;

/// How many rotations a block gets before it is first parked, if no other is.
const LONG_PATIENCE: usize = 256;
/// How many it gets once blocks are taking turns.
const SHORT_PATIENCE: usize = 4;
/// One more block is let in for each such time in which none finishes.
const ADMISSION_INTERVAL: Duration = Duration::from_micros(250);
/// The most blocks to claim at once, since those that are claimed cannot start elsewhere.
const MAX_CHUNK: u64 = 32;

// Bounds on residency, all above what the device's properties promise.
const MAX_BLOCKS: usize = 1024;
const MAX_FIBERS: usize = 8192;
const MAX_FRAME_BYTES: usize = 1 << 30;
const PROMISED_BLOCKS: usize = 32;

pub struct Residents {
    /// Oldest first.
    parked: Vec<Context>,
    /// Claimed, but not started.
    unstarted: Range<u64>,
    /// The place in the grid of the first of those.
    cursor: Cursor,
    /// How many may be resident from the start, now, and ever.
    share: usize,
    allowed: usize,
    limit: usize,
    last_progress: Instant,
}

impl Residents {
    pub fn new(place: Place<'_>, job: &Job, grid: &Grid) -> Self {
        let code = &grid.code;
        let (share, limit) = match code.entry {
            _ if grid.workspace.is_some() => {
                ((job.items as usize).div_ceil(place.device.pool.workers()), usize::MAX)
            }
            Entry::Fibers(_) => (1, MAX_FIBERS / code.threads.next_multiple_of(WARP_SIZE)),
            _ => {
                (1, (MAX_FRAME_BYTES / code.frame_bytes.max(1)).clamp(PROMISED_BLOCKS, MAX_BLOCKS))
            }
        };
        Self {
            parked: Vec::new(),
            unstarted: 0..0,
            cursor: Cursor::new(grid, 0),
            share,
            allowed: share,
            limit,
            last_progress: Instant::now(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.parked.is_empty() && self.unstarted.is_empty()
    }

    /// When a block last finished.
    pub fn last_progress(&self) -> Instant {
        self.last_progress
    }

    /// Gives each parked block a try, starts new ones, and says how many blocks are over.
    pub(super) fn visit(
        &mut self,
        tools: &mut Tools,
        place: Place<'_>,
        grid: &Grid,
        turn: &mut Turn<'_>,
    ) -> u64 {
        let mut finished = 0;
        let mut visit = Visit { tools, place, grid, finished: &mut finished };
        let _ = self.resume(&mut visit).and_then(|()| self.admit(&mut visit, turn));
        if place.device.status.is_cancelled() {
            finished += (self.parked.drain(..).count() + self.unstarted.by_ref().count()) as u64;
        } else if !self.is_empty() {
            let now = Instant::now();
            if finished > 0 {
                self.last_progress = now;
            }
            let extra = (now - self.last_progress).div_duration_f32(ADMISSION_INTERVAL) as usize;
            self.allowed = self.allowed.max(self.share + extra).min(self.limit);
        }
        finished
    }

    fn resume(&mut self, visit: &mut Visit<'_>) -> Option<()> {
        let mut position = 0;
        while position < self.parked.len() {
            let turns = if position == 0 { self.parked.len() } else { 1 };
            if visit.run(&mut self.parked[position], turns * SHORT_PATIENCE)? {
                visit.tools.contexts.push(self.parked.remove(position));
            } else {
                position += 1;
            }
        }
        Some(())
    }

    fn admit(&mut self, visit: &mut Visit<'_>, turn: &mut Turn<'_>) -> Option<()> {
        let grid = visit.grid;
        let cooperative = grid.workspace.is_some();
        while self.parked.len() < self.allowed {
            if self.unstarted.is_empty() {
                // Blocks that wait for their predecessors do best side by side.
                let alone = cooperative || grid.code.spins.load(Relaxed);
                self.unstarted = turn.claim(if alone { 1 } else { MAX_CHUNK })?;
                self.cursor = Cursor::new(grid, self.unstarted.start);
            }
            let mut context = visit.tools.context(visit.place, grid)?;
            context.start(grid, self.cursor.index);
            self.cursor.step(grid);
            self.unstarted.start += 1;
            let patient = self.parked.is_empty() && !cooperative;
            let over =
                visit.run(&mut context, if patient { LONG_PATIENCE } else { SHORT_PATIENCE });
            if over == Some(true) {
                visit.tools.contexts.push(context);
            } else {
                self.parked.push(context);
            }
            over?;
        }
        Some(())
    }
}

struct Visit<'a> {
    tools: &'a mut Tools,
    place: Place<'a>,
    grid: &'a Grid,
    finished: &'a mut u64,
}

impl Visit<'_> {
    /// Runs a block, and tells whether it finished. Gives `None` if the device has stopped.
    fn run(&mut self, context: &mut Context, patience: usize) -> Option<bool> {
        let device = self.place.device;
        let outcome = if device.status.is_cancelled() {
            Err(Stop::Cancelled)
        } else {
            context.run_for(self.tools, self.grid, patience)
        };
        let finished = outcome.map_err(|stop| context.report(device, self.grid, stop)).ok()?;
        *self.finished += u64::from(finished);
        Some(finished)
    }
}
