//! One thread's share of the device's work.

mod blocks;
mod context;
mod fibers;
mod memcpy;
mod native;
mod report;
mod residents;
mod turn;

use std::sync::Arc;
use std::time::{Duration, Instant};

use blocks::Blocks;
use context::Context;
pub use context::State;
use fibers::Stacks;
pub use memcpy::Memcpy;
pub use native::DeviceMemory;
use residents::Residents;
use turn::Turn;

use crate::arch::FloatMode;
use crate::device::Device;
use crate::job::{Grid, Job, Work};
use crate::memory::Stack;
use crate::trap::{self, Prepared, Stop};

/// The least stack for kernels that need no fibers. Warp-wide frames are large.
pub const STACK_BYTES: usize = 8 << 20;
/// How many contexts an idle thread keeps.
const SPARE_CONTEXTS: usize = 8;
/// The least and the most time for which parked blocks are run without offering the core to others.
const YIELD_INTERVAL: (Duration, Duration) = (Duration::from_micros(30), Duration::from_millis(4));

/// Where a thread works.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub device: &'a Arc<Device>,
    pub slot: usize,
    /// Whether the slot is only lent to it, by a thread that waits for the host.
    pub is_stand_in: bool,
}

/// What a thread keeps from one job to the next.
#[derive(Default)]
pub struct Executor {
    tools: Tools,
    /// The launches of which this thread has parked blocks.
    parked: Vec<(Arc<Job>, Residents)>,
    last_yield: Option<Instant>,
}

/// What it takes to run a block.
#[derive(Default)]
struct Tools {
    prepared: Option<Prepared>,
    stack: Option<Stack>,
    fiber_stacks: Stacks,
    contexts: Vec<Context>,
}

impl Executor {
    /// Readies one of the program's threads to run kernels, and tells whether it can.
    pub fn prepare(&mut self) -> bool {
        self.tools.prepare(0).is_ok() && self.tools.prepared.as_mut().is_some_and(Prepared::verify)
    }

    pub fn is_idle(&self) -> bool {
        self.parked.is_empty()
    }

    pub fn has_parked(&self, job: &Arc<Job>) -> bool {
        self.parked.iter().any(|(other, _)| Arc::ptr_eq(job, other))
    }

    /// Gives back what a burst of parked blocks needed.
    pub fn trim(&mut self) {
        self.tools.contexts.truncate(SPARE_CONTEXTS);
        self.tools.fiber_stacks.trim();
    }

    /// Works on a job for a while.
    pub fn take_turn(&mut self, place: Place<'_>, job: &Arc<Job>) {
        if let Work::Launch(_) = job.work {
            trap::verify_handlers();
        }
        match &job.work {
            Work::Launch(grid) if grid.code.suspends() && grid.latest().code.suspends() => {
                let mut residents = Residents::new(place, job, grid);
                if self.tools.visit(place, job, &mut residents) {
                    self.parked.push((job.clone(), residents));
                }
            }
            Work::Launch(grid) => session(place, job, |turn| {
                self.tools.run(place, grid, turn);
                turn.claimed()
            }),
            Work::Native(native, stage) => session(place, job, |turn| {
                self.tools.run_native(place, native, *stage, turn);
                turn.claimed()
            }),
            Work::Move(memcpy) => session(place, job, |turn| {
                while let Some(pieces) = turn.claim(u64::MAX) {
                    // SAFETY: Whoever queued it vouched for the memory, and these pieces are ours.
                    unsafe { memcpy.run(pieces) };
                }
                turn.claimed()
            }),
        }
    }

    /// Lets every parked block try again.
    pub fn revisit_parked(&mut self, place: Place<'_>) {
        if !self.is_idle() {
            trap::refresh_handlers();
        }
        self.parked.retain_mut(|(job, residents)| self.tools.visit(place, job, residents));
        let Some(progress) = self.parked.iter().map(|(_, all)| all.last_progress()).max() else {
            return;
        };
        // What the blocks wait for may need this core. But a block that seems to spin may be busy,
        // and then on a loaded machine each yield costs it a time slice, so they get rarer.
        let now = Instant::now();
        let interval = ((now - progress) / 8).clamp(YIELD_INTERVAL.0, YIELD_INTERVAL.1);
        let is_due = now - self.last_yield.map_or(progress, |last| last.max(progress)) > interval;
        if is_due || place.device.pool.is_crowded() {
            std::thread::yield_now();
            self.last_yield = Some(Instant::now());
        }
    }
}

impl Tools {
    /// Makes sure that the thread can take a fault, and of a stack of at least this size.
    fn prepare(&mut self, stack_bytes: usize) -> Result<(), Stop> {
        if self.prepared.is_none() {
            self.prepared = Some(Prepared::new().ok_or_else(Stop::out_of_memory)?);
        }
        let bytes = stack_bytes.max(STACK_BYTES);
        if self.stack.as_ref().is_none_or(|stack| stack.range().len() < bytes) {
            self.stack = Some(Stack::new(bytes).ok_or_else(Stop::out_of_memory)?);
        }
        Ok(())
    }

    /// A context for the blocks of a launch. If there is none, the device has been stopped.
    fn context(&mut self, place: Place<'_>, grid: &Grid) -> Option<Context> {
        let mut context = self.contexts.pop().unwrap_or_default();
        match self.prepare(grid.stack_bytes).and_then(|()| context.bind(place, grid)) {
            Ok(()) => Some(context),
            Err(stop) => {
                context.report(place.device, grid, stop);
                None
            }
        }
    }

    /// Runs blocks that never suspend, until the turn is over or there is better code.
    fn run(&mut self, place: Place<'_>, launch: &Grid, turn: &mut Turn<'_>) {
        let grid = launch.latest();
        let Some(mut context) = self.context(place, grid) else { return };
        while !place.device.status.is_cancelled()
            && std::ptr::eq(grid, launch.latest())
            && let Some(blocks) = turn.claim(u64::MAX)
        {
            if let Err(stop) = context.run_through(self, grid, Blocks::new(grid.size, blocks)) {
                return context.report(place.device, grid, stop);
            }
        }
        self.contexts.push(context);
    }

    /// Runs blocks that may suspend, and tells whether any are left with this thread.
    fn visit(&mut self, place: Place<'_>, job: &Arc<Job>, residents: &mut Residents) -> bool {
        if let Work::Launch(grid) = &job.work {
            session(place, job, |turn| residents.visit(self, place, grid, turn));
        }
        !residents.is_empty()
    }

    /// The stack for device code.
    fn stack(&self) -> &Stack {
        self.stack.as_ref().expect("a thread is prepared before it gets a context")
    }
}

/// Makes this thread a part of the device while `work` takes a turn. That returns how many items
/// are over, and if they were the last, the job's queue moves on.
fn session(place: Place<'_>, job: &Arc<Job>, work: impl FnOnce(&mut Turn<'_>) -> u64) {
    let device = place.device;
    let mut turn = Turn::new(place, job);
    // SAFETY: Rust and kernels both expect the default. The other mode is the program's own, which
    // its thread had before, and which a worker inherited from it.
    let mut finished = unsafe {
        let mode = FloatMode::DEFAULT.install();
        let finished = work(&mut turn);
        mode.install();
        finished
    };
    turn.end();
    if device.status.is_cancelled() {
        finished += job.claim_rest();
    }
    if job.finish(finished) {
        device.status.enforce_verdict();
        device.pool.remove(job);
        job.queue.advance(device);
    }
}
