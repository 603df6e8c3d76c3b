//! The order of a queue's operations.
//!
//! A queue has no thread. Whoever completes an operation starts the next, and whoever submits to
//! an idle queue starts that one. Operations are numbered from one: an operation's *ticket* is
//! how many are complete once it is.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::Instant;

use offramp_backend::{Fault, FaultKind, HostFunction};
use offramp_os::limits::with_mapping_limit;
use offramp_os::thread_sanitizer;

use crate::device::Device;
use crate::job::Job;
use crate::lock;

#[allow(clippy::large_enum_variant, reason = "most are jobs, and a box would slow each launch")]
pub enum Operation {
    Job(Job),
    Call(HostFunction),
    Stamp(Arc<OnceLock<Instant>>),
    /// Tells the checker of the operation that follows.
    Note(Box<dyn FnOnce() + Send>),
    /// Waits for another queue to pass a ticket.
    Follow(Arc<QueueState>, u64),
}

#[derive(Default)]
pub struct QueueState {
    /// Both counts change only under the lock.
    submitted: AtomicU64,
    completed: AtomicU64,
    state: Mutex<Pending>,
    progress: Condvar,
}

#[derive(Default)]
struct Pending {
    /// The operations after the one that has started.
    pending: VecDeque<Operation>,
    /// The queues whose current operation waits for a ticket of this one.
    followers: Vec<(u64, Arc<QueueState>)>,
    /// The lowest ticket that a thread sleeps for.
    alarm: Option<u64>,
}

impl QueueState {
    pub fn submitted(&self) -> u64 {
        self.submitted.load(Acquire)
    }

    pub fn completed(&self) -> u64 {
        self.completed.load(Acquire)
    }

    pub fn is_past(&self, ticket: u64) -> bool {
        let is_past = self.completed() >= ticket;
        if is_past {
            thread_sanitizer::acquire(&self.completed);
        }
        is_past
    }

    /// Tells ThreadSanitizer that what this thread has done comes before the queue's later work.
    pub fn announce(&self) {
        thread_sanitizer::release(&self.completed);
    }

    /// Appends an operation, and returns its ticket.
    pub fn submit(self: &Arc<Self>, device: &Arc<Device>, mut operation: Operation) -> u64 {
        crate::process::Process::watch_for_forks();
        self.announce();
        let mut state = lock(&self.state);
        let ticket = self.submitted.load(Relaxed) + 1;
        self.submitted.store(ticket, Release);
        let mut brief = false;
        if let Operation::Job(job) = &mut operation {
            job.ticket = ticket;
            brief = job.is_brief();
        }
        let idle = self.completed.load(Relaxed) + 1 == ticket;
        if idle {
            drop(state);
            if self.start(device, operation) {
                self.advance(device);
            }
        } else {
            state.pending.push_back(operation);
            drop(state);
        }
        // Brief jobs are left lying for a while, but not in the way of anything else.
        match (brief, idle) {
            (true, true) => _ = device.pool.remind(),
            (true, false) => {}
            (false, _) => device.pool.hurry(),
        }
        ticket
    }

    /// Completes the operation that has started, and starts whatever was waiting for it.
    ///
    /// It wakes no worker: the caller looks for a job next, or else hurries the pool.
    pub fn advance(self: &Arc<Self>, device: &Arc<Device>) {
        // A list, not recursion, since a chain of queues may be as long as it likes.
        let mut released = Vec::new();
        self.advance_alone(device, &mut released);
        while let Some(queue) = released.pop() {
            queue.advance_alone(device, &mut released);
        }
    }

    fn advance_alone(self: &Arc<Self>, device: &Arc<Device>, released: &mut Vec<Arc<Self>>) {
        while let Some(next) = self.complete(released) {
            if !self.start(device, next) {
                break;
            }
        }
    }

    fn complete(&self, released: &mut Vec<Arc<Self>>) -> Option<Operation> {
        let mut state = lock(&self.state);
        let completed = self.completed.load(Relaxed) + 1;
        // The queues that follow go on from this thread.
        thread_sanitizer::acquire(&self.completed);
        self.announce();
        self.completed.store(completed, Release);
        let followers = state.followers.extract_if(.., |(ticket, _)| *ticket <= completed);
        released.extend(followers.map(|(_, queue)| queue));
        let next = state.pending.pop_front();
        let ring = state.alarm.take_if(|ticket| *ticket <= completed).is_some();
        drop(state);
        if ring {
            self.progress.notify_all();
        }
        next
    }

    /// Starts an operation, and tells whether it is over already.
    fn start(self: &Arc<Self>, device: &Arc<Device>, operation: Operation) -> bool {
        match operation {
            Operation::Follow(other, ticket) => {
                let mut state = lock(&other.state);
                if other.is_past(ticket) {
                    return true;
                }
                state.followers.push((ticket, self.clone()));
                false
            }
            _ if device.status.is_cancelled() => true,
            Operation::Job(job) => {
                device.pool.post(job);
                false
            }
            Operation::Call(function) => !self.start_call(device, function),
            Operation::Note(note) => {
                note();
                true
            }
            Operation::Stamp(time) => {
                time.get_or_init(Instant::now);
                true
            }
        }
    }

    fn start_call(self: &Arc<Self>, device: &Arc<Device>, function: HostFunction) -> bool {
        let fail = |device: &Device, message| {
            device.status.raise(Fault { kind: FaultKind::Trap, message });
        };
        let (queue, shared) = (self.clone(), device.clone());
        let started = device.callers.start(Box::new(move || {
            thread_sanitizer::acquire(&queue.completed);
            if catch_unwind(AssertUnwindSafe(function)).is_err() {
                fail(&shared, "a host function panicked".into());
            }
            queue.advance(&shared);
            shared.pool.hurry();
        }));
        started
            .map_err(|error| {
                fail(device, with_mapping_limit(format!("a host function got no thread: {error}")))
            })
            .is_ok()
    }

    pub fn sleep_until(&self, ticket: u64) {
        if self.is_past(ticket) {
            return;
        }
        let mut state = lock(&self.state);
        while !self.is_past(ticket) {
            state.alarm = Some(state.alarm.map_or(ticket, |alarm| alarm.min(ticket)));
            state = self.progress.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }
}
