//! The workers, the jobs on offer to them, and when they are woken.
//!
//! A wake-up costs more than a small kernel, so there are two ways to get a worker:
//!
//! - [`Pool::notify`] gets one now. That is free if one is spinning, as one does after real work.
//! - [`Pool::remind`] only makes sure that one will look before long. That is free if one is in a
//!   timed sleep, as one is while jobs keep coming. Brief jobs get no more, because most often the
//!   host is about to wait for them and can run them itself. If it does not, that sleep is all that
//!   is lost.
//!
//! No job is missed. A poster adds to the run queue and *then* reads the workers' states and which
//! slots are free. A thread announces a wait or frees its slot and *then* reads the run queue. All
//! of that is in one sequentially consistent order.

mod slots;
mod spin;
mod stall;
#[cfg(test)]
mod tests;
mod wake;

use std::cell::RefCell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};

use offramp_backend::{Error, Result};
use offramp_os::limits::{MappingLimit, with_mapping_limit};
use offramp_os::signals;
use slots::Slots;
use spin::Spinner;
pub use stall::{Stall, pause};
use wake::State::{self, Absent, Asleep, Awake, Called, Napping, Spinning};

use crate::device::Device;
use crate::execute::{self, Executor, Place};
use crate::job::Job;
use crate::queue::QueueState;
use crate::tally::shared_writes;
use crate::{host, lock, trap};

/// The address space that a worker takes: its two stacks, and the heap that `malloc` reserves.
const WORKER_BYTES: usize = signals::THREAD_STACK_BYTES + execute::STACK_BYTES + (64 << 20);

pub struct Pool {
    workers: usize,
    cores: usize,
    started: AtomicBool,
    starting: Mutex<()>,
    closed: AtomicBool,
    slots: Slots,
    /// The jobs that have started and are not complete, at most one for each queue.
    run_queue: RwLock<Vec<Arc<Job>>>,
    /// How many there are, for a look without the lock.
    jobs: AtomicUsize,
    /// Whether one was posted since a worker last began a timed sleep.
    has_posted: AtomicBool,
}

impl Pool {
    pub fn new(workers: usize) -> Self {
        Self {
            workers,
            cores: host::cores().get(),
            started: AtomicBool::new(false),
            starting: Mutex::default(),
            closed: AtomicBool::new(false),
            slots: Slots::new(workers),
            run_queue: RwLock::default(),
            jobs: AtomicUsize::new(0),
            has_posted: AtomicBool::new(false),
        }
    }

    pub fn workers(&self) -> usize {
        self.workers
    }

    /// Whether more threads are at work than there are cores.
    pub fn is_crowded(&self) -> bool {
        self.workers > self.cores && self.slots.taken() > self.cores
    }

    /// Whether several queues have a job under way.
    pub fn has_several_jobs(&self) -> bool {
        self.jobs.load(Relaxed) > 1
    }

    /// Tells the workers to end.
    pub fn close(&self) {
        self.closed.store(true, SeqCst);
        for number in 0..self.workers {
            self.slots.worker(number).wake(&[Spinning, Napping, Asleep], Awake);
        }
    }

    /// Offers a job. The caller sees to it that somebody looks.
    #[inline]
    pub fn post(&self, mut job: Job) {
        // Workers start from the lowest up. A range with no worker would be left for last.
        if job.suits_homes(self.workers) && self.slots.worker(self.workers - 1).state() != Absent {
            job.divide(self.workers);
        }
        let job = Arc::new(job);
        shared_writes(4);
        let mut run_queue = self.run_queue.write().unwrap_or_else(PoisonError::into_inner);
        run_queue.push(job);
        self.has_posted.store(true, Relaxed);
        self.jobs.store(run_queue.len(), SeqCst);
    }

    /// Takes down a job that is complete.
    pub fn remove(&self, job: &Arc<Job>) {
        shared_writes(3);
        let mut run_queue = self.run_queue.write().unwrap_or_else(PoisonError::into_inner);
        run_queue.retain(|other| !Arc::ptr_eq(job, other));
        self.jobs.store(run_queue.len(), Relaxed);
    }

    fn run_queue(&self) -> RwLockReadGuard<'_, Vec<Arc<Job>>> {
        shared_writes(2);
        self.run_queue.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Chooses among the `wanted` jobs that have unclaimed items, by turns as `round` grows, and
    /// calls a worker if that leaves any job untouched.
    fn pick(&self, round: usize, wanted: impl Fn(&Arc<Job>) -> bool) -> Option<Arc<Job>> {
        if self.jobs.load(SeqCst) == 0 {
            return None;
        }
        let run_queue = self.run_queue();
        let (earlier, later) =
            run_queue.split_at(if run_queue.len() > 1 { round % run_queue.len() } else { 0 });
        let (mut picked, mut left) = (None, false);
        for job in later.iter().chain(earlier).filter(|job| self.is_open(job)) {
            if picked.is_none() && wanted(job) {
                shared_writes(2);
                picked = Some(job.clone());
            } else {
                left = true;
            }
            if left && picked.is_some() {
                break;
            }
        }
        drop(run_queue);
        if left {
            self.notify(1);
        }
        picked
    }

    fn has_unclaimed(&self, wanted: impl Fn(&Arc<Job>) -> bool) -> bool {
        self.jobs.load(SeqCst) > 0
            && self.run_queue().iter().any(|job| self.is_open(job) && wanted(job))
    }

    fn is_open(&self, job: &Job) -> bool {
        job.has_unclaimed() && !(self.workers > self.cores && stall::is_saturated(job, self.cores))
    }

    /// Calls a worker if any job has unclaimed items.
    pub fn hurry(&self) {
        self.pick(0, |_| false);
    }

    /// Gets at least `count` more workers to look at the run queue, as far as their slots are free.
    pub fn notify(&self, count: usize) {
        // Those that spin cost no system call, so all of them are called.
        let spinners = self.slots.available().filter(|it| it.wake(&[Spinning], Called)).count();
        let woken =
            self.slots.available().filter(|it| it.wake(&[Spinning, Napping, Asleep], Called));
        woken.take(count.saturating_sub(spinners)).for_each(drop);
    }

    /// Makes sure that a worker will look at the run queue before long, and tells whether that took a
    /// wake-up.
    pub fn remind(&self) -> bool {
        self.slots.available().all(|worker| worker.state() == Asleep)
            && self.slots.available().any(|worker| worker.wake(&[Asleep], Awake))
    }

    /// Lets a worker wait until there may be work for it, and tells whether it was called.
    fn idle(&self, number: usize, expecting: bool, spinner: &mut Spinner) -> bool {
        let worker = self.slots.worker(number);
        let state = self.announce_wait(number, expecting);
        let has_work = self.has_unclaimed(|_| true);
        let is_displaced = self.slots.is_taken(number);
        if has_work && is_displaced {
            // The poster may have counted on this worker before the host took its slot.
            self.notify(1);
        }
        if (is_displaced || !has_work) && !self.closed.load(SeqCst) {
            worker.wait(state, spinner);
        }
        worker.announce(Awake)
    }

    /// Chooses how a worker will wait, and lets others know.
    fn announce_wait(&self, number: usize, expecting: bool) -> State {
        let (slots, worker) = (&self.slots, self.slots.worker(number));
        let count = |state| slots.available().filter(|other| other.state() == state).count();
        let is_displaced = slots.is_taken(number);
        if expecting && !is_displaced {
            // Before counting, or workers that finish together would all find room.
            worker.announce(Spinning);
            // One core is left to the host, unless it has a slot.
            if count(Spinning) + slots.taken().max(1) <= self.cores {
                return Spinning;
            }
            worker.announce(Awake);
        }
        // Polling is best left to a worker that could take what it finds.
        let polls = self.has_posted.load(Relaxed)
            && !(is_displaced && slots.has_available())
            && count(Spinning) + count(Napping) == 0;
        if polls {
            shared_writes(1);
            self.has_posted.store(false, Relaxed);
        }
        let state = if polls { Napping } else { Asleep };
        worker.announce(state);
        state
    }
}

/// Starts the workers, unless that has been done. Fewer than were asked for will do, and if none
/// could start, the next call tries again.
#[inline]
pub fn start(device: &Arc<Device>) -> Result<()> {
    if device.pool.started.load(Acquire) { Ok(()) } else { spawn_workers(device) }
}

#[cold]
fn spawn_workers(device: &Arc<Device>) -> Result<()> {
    let pool = &device.pool;
    let _starting = lock(&pool.starting);
    if pool.started.load(Relaxed) {
        return Ok(());
    }
    let spawn = |number| {
        let device = device.clone();
        let worker = pool.slots.worker(number);
        worker.announce(Awake);
        let spawned = signals::spawn(format!("offramp-{number}"), move || work(&device, number));
        spawned.map(drop).inspect_err(|_| _ = worker.announce(Absent))
    };
    // Under a limit, most of the address space is left to the program.
    let room = MappingLimit::current().map_or(usize::MAX, |limit| limit.room() as usize / 4);
    spawn(0).map_err(|error| {
        Error::System(with_mapping_limit(format!("no worker could start: {error}")))
    })?;
    let _ = (1..pool.workers.min(room / WORKER_BYTES)).try_for_each(spawn);
    pool.started.store(true, Release);
    Ok(())
}

/// A worker's life.
fn work(device: &Arc<Device>, number: usize) {
    let pool = &device.pool;
    let (mut executor, mut spinner) = (Executor::default(), Spinner::default());
    // After real work, or a call to some, more is likely to follow.
    let (mut round, mut expecting) = (0, false);
    while !pool.closed.load(SeqCst) {
        // A slot that is taken for nothing would keep the host from helping.
        if pool.has_unclaimed(|_| true)
            && let Some(_slot) = pool.slots.take(number)
        {
            let place = Place { device, slot: number, is_stand_in: false };
            expecting |= work_through(place, &mut executor, &mut round, |_| true);
            executor.trim();
        }
        expecting = pool.idle(number, expecting, &mut spinner);
    }
}

/// Takes turns at the `wanted` jobs until none is left, and tells whether any was not brief.
fn work_through(
    place: Place<'_>,
    executor: &mut Executor,
    round: &mut usize,
    wanted: impl Fn(&Arc<Job>) -> bool,
) -> bool {
    let mut was_long = false;
    loop {
        *round += 1;
        executor.revisit_parked(place);
        match place.device.pool.pick(*round, |job| !executor.has_parked(job) && wanted(job)) {
            Some(job) => {
                was_long |= !job.is_brief();
                executor.take_turn(place, &job);
            }
            None if executor.is_idle() => return was_long,
            None => {}
        }
    }
}

/// Lets a host thread that is about to wait for `ticket` do that work itself, for as long as there
/// is some that it can do.
///
/// It takes only work that it would have to wait for anyway, and no kernel that suspends, whose
/// parked blocks would tie it down.
pub fn assist(device: &Arc<Device>, queue: &Arc<QueueState>, ticket: u64) {
    thread_local! {
        static HELPER: RefCell<(Executor, Spinner)> = RefCell::default();
    }
    let pool = &device.pool;
    let wanted =
        |job: &Arc<Job>| Arc::ptr_eq(&job.queue, queue) && job.ticket <= ticket && !job.suspends();
    // The program may have replaced them since a worker began what it now waits for.
    if pool.started.load(Relaxed) {
        trap::refresh_handlers();
    }
    // The executor is gone if this thread is running its destructors.
    let _ = HELPER.try_with(|helper| {
        let Ok(mut helper) = helper.try_borrow_mut() else { return };
        let (executor, spinner) = &mut *helper;
        if !executor.prepare() {
            return;
        }
        let mut slot = None;
        while !queue.is_past(ticket) {
            let completed = queue.completed();
            slot = slot.or_else(|| pool.slots.take_highest());
            let Some(number) = slot.as_ref().map(|slot| slot.number) else { break };
            if let Some(job) = pool.pick(0, wanted) {
                executor.take_turn(Place { device, slot: number, is_stand_in: false }, &job);
                // A worker in this slot would give other queues their turn.
                if pool.has_unclaimed(|job| !wanted(job)) && !pool.slots.has_available() {
                    break;
                }
                continue;
            }
            // The slot saves waking a worker between the jobs of this queue. But it must not be
            // kept from one who has work to do.
            if pool.has_unclaimed(|_| true) {
                slot = None;
                pool.hurry();
            }
            let computing = pool.slots.taken() - usize::from(slot.is_some());
            let has_core = pool.cores > computing.max(1);
            if !(has_core && spinner.until(|| queue.completed() != completed)) {
                break;
            }
        }
    });
    pool.hurry();
}
