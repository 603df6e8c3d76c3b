//! Waiting for the host's server, in the middle of a block.
//!
//! Such a wait does not suspend the block, so that kernels pay nothing for calls that they do not
//! make. It always ends, since the server needs no worker. If it lasts, another thread takes over
//! the slot for other queues' work.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread;
use std::time::Duration;

use crate::device::Device;
use crate::execute::{Executor, Place};
use crate::job::{Grid, Job, Work};

/// The client's delay grows by one each turn at first. Up to this one, the thread keeps its core.
const SPINNING: u32 = 128;
/// From this one on, it sleeps.
const SLEEPING: u32 = 4096;

/// A launch's record of long waits.
#[derive(Default)]
pub struct Stall {
    has_happened: AtomicBool,
    has_stand_in: Arc<AtomicBool>,
    /// The threads that have given their core away for a moment.
    yielding: AtomicU32,
}

/// One turn of a wait by a block of `grid`.
pub fn pause(device: &Device, grid: &Grid, slot: usize, nanoseconds: u32) {
    if nanoseconds < SPINNING && device.pool.cores > 1 {
        return std::hint::spin_loop();
    }
    if let Some(server) = device.server.get() {
        server.unpark();
    }
    if nanoseconds < SLEEPING {
        grid.stall.yielding.fetch_add(1, Relaxed);
        thread::yield_now();
        grid.stall.yielding.fetch_sub(1, Relaxed);
        return;
    }
    grid.stall.has_happened.store(true, Relaxed);
    if device.pool.slots.has_available() {
        // Some may have found the launch saturated.
        device.pool.hurry();
    } else if device.pool.has_unclaimed(can_go_on) {
        lend(device, &grid.stall.has_stand_in, slot);
    }
    thread::sleep(Duration::from_nanos(nanoseconds.into()));
}

/// Whether as many of its threads wait for the server as there are cores. More would only come
/// between each of them and its answer, and those that wait will go on to the other blocks.
pub fn is_saturated(job: &Job, cores: usize) -> bool {
    matches!(&job.work, Work::Launch(grid) if !job.suspends() && grid.stall.yielding.load(Relaxed) as usize >= cores)
}

/// More blocks of a launch that has stalled would only wait too, each on a thread of its own.
fn can_go_on(job: &Arc<Job>) -> bool {
    !matches!(&job.work, Work::Launch(grid) if [grid, grid.latest()].iter().any(|it| it.stall.has_happened.load(Relaxed)))
}

fn lend(device: &Device, has_stand_in: &Arc<AtomicBool>, slot: usize) {
    let Some(shared) = device.shared.upgrade().filter(|_| !has_stand_in.swap(true, Relaxed)) else {
        return;
    };
    let flag = has_stand_in.clone();
    let stand_in = move || {
        let place = Place { device: &shared, slot, is_stand_in: true };
        let (mut executor, mut round) = (Executor::default(), 0);
        // It stays no longer than the launch that it stands in for.
        let is_needed = || Arc::strong_count(&flag) > 1;
        super::work_through(place, &mut executor, &mut round, |job| is_needed() && can_go_on(job));
        flag.store(false, Relaxed);
        shared.pool.hurry();
    };
    if device.callers.start(Box::new(stand_in)).is_err() {
        has_stand_in.store(false, Relaxed);
    }
}
