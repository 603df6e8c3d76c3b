//! Queues and events as the runtime sees them.

mod checked;
mod state;

use std::any::Any;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

pub use checked::{note_allocation, note_free};
use offramp_backend::native::Native;
use offramp_backend::{Error, Event, HostFunction, Launch, Memcpy2D, Memset2D, Queue, Result};
use offramp_check::{Clock, HostWait, Timeline};
use state::Operation;
pub use state::QueueState;

use crate::device::Device;
use crate::execute::Memcpy;
use crate::job::{Grid, Job, Work};
use crate::module::CpuModule;
use crate::{checking, pool};

/// A queue this long makes the host wait until half of it is done.
const MAX_LENGTH: u64 = 16_384;
/// The least stack of a thread. Code for a CPU has larger frames than code for a GPU, which is
/// also why each byte of the stack limit gets several.
const STACK_FLOOR_BYTES: usize = 256 << 10;
const STACK_LIMIT_FACTOR: usize = 8;

pub struct CpuQueue {
    device: Arc<Device>,
    queue: Arc<QueueState>,
    /// Only under the checker.
    timeline: Option<Arc<Timeline>>,
}

struct CpuEvent {
    device: Arc<Device>,
    queue: Arc<QueueState>,
    ticket: u64,
    time: Option<Arc<OnceLock<Instant>>>,
    /// Under the checker, what is over once it is.
    clock: Option<Arc<OnceLock<Clock>>>,
}

impl CpuQueue {
    pub fn new(device: Arc<Device>) -> Self {
        let timeline = device.status.checker.as_ref().map(|_| Timeline::new());
        Self { device, queue: Arc::default(), timeline }
    }

    /// The device, if it can do work.
    fn device(&self) -> Result<&Arc<Device>> {
        self.device.check().map(|()| &self.device)
    }

    fn submit(&self, device: &Arc<Device>, work: Work) -> Result<()> {
        pool::start(device)?;
        self.queue.submit(device, Operation::Job(Job::new(work, self.queue.clone())));
        Ok(())
    }

    #[inline]
    fn tell_host(&self) {
        self.timeline.as_ref().inspect(|it| it.clock().tell_host());
    }

    /// # Safety
    /// As for [`Queue::memcpy`].
    unsafe fn submit_movement(&self, memcpy: Memcpy) -> Result<()> {
        let device = self.device()?;
        if memcpy.is_small() && self.queue.is_past(self.queue.submitted()) {
            // SAFETY: The caller vouches for the memory, and all earlier work is complete.
            unsafe { memcpy.run(0..memcpy.pieces()) };
            self.queue.announce();
            return Ok(());
        }
        self.submit(device, Work::Move(memcpy))
    }
}

impl Queue for CpuQueue {
    fn wait_for_room(&self) {
        let submitted = self.queue.submitted();
        if self.queue.completed() < submitted.saturating_sub(MAX_LENGTH) {
            // Submitting reports any error.
            let _ = wait(&self.device, &self.queue, submitted - MAX_LENGTH / 2);
        }
    }

    unsafe fn launch(&self, launch: &Launch<'_>) -> Result<()> {
        static LAUNCHES: AtomicU64 = AtomicU64::new(1);
        let device = self.device()?;
        let code = ours::<CpuModule>(launch.module)?.code(launch.kernel, launch.block)?;
        let stack_bytes = STACK_FLOOR_BYTES + device.stack_limit.load(Relaxed) * STACK_LIMIT_FACTOR;
        let grid = Grid {
            id: LAUNCHES.fetch_add(1, Relaxed),
            size: launch.grid,
            dynamic_shared_bytes: launch.dynamic_shared_bytes,
            stack_bytes: stack_bytes.saturating_add(code.local_bytes),
            arguments: smallvec::SmallVec::from_slice(launch.arguments),
            workspace: launch.cooperative.then(Box::default),
            stall: Default::default(),
            checked: None,
            successor: OnceLock::new(),
            code,
        };
        if self.timeline.is_some() {
            return self.launch_checked(grid);
        }
        self.submit(device, Work::Launch(grid))
    }

    unsafe fn memcpy(&self, transfer: &Memcpy2D) -> Result<()> {
        let copy = *transfer;
        self.note_call("a copy", move |checker, work| checking::note_copy(checker, work, copy))?;
        // SAFETY: The contract is the same.
        unsafe { self.submit_movement(transfer.into()) }
    }

    unsafe fn memset(&self, fill: &Memset2D) -> Result<()> {
        let set = *fill;
        self.note_call("a memset", move |checker, work| checking::note_fill(checker, work, set))?;
        // SAFETY: The contract is the same.
        unsafe { self.submit_movement(fill.into()) }
    }

    unsafe fn native(&self, work: &Arc<Native>) -> Result<()> {
        let device = self.device()?;
        if device.status.checker.is_some() {
            let (shared, work) = (device.clone(), work.clone());
            // SAFETY: The caller vouches for the spans, and their turn has come.
            self.note_call(work.name, move |_, call| unsafe {
                checking::note_native(&shared, call, &work)
            })?;
        }
        (0..work.stages.len())
            .try_for_each(|stage| self.submit(device, Work::Native(work.clone(), stage)))
    }

    fn call(&self, function: HostFunction) -> Result<()> {
        self.queue.submit(self.device()?, Operation::Call(self.observe(function)));
        Ok(())
    }

    fn record(&self, timed: bool) -> Result<Arc<dyn Event>> {
        let device = self.device()?.clone();
        self.queue.announce();
        let clock = self.timeline.as_ref().map(|_| Arc::<OnceLock<_>>::default());
        if let Some(clock) = clock.clone() {
            self.note(move |timeline| _ = clock.set(timeline.clock()))?;
        }
        let time = timed.then(Arc::<OnceLock<_>>::default);
        let ticket = match &time {
            Some(time) => self.queue.submit(&device, Operation::Stamp(time.clone())),
            None => self.queue.submitted(),
        };
        Ok(Arc::new(CpuEvent { device, queue: self.queue.clone(), ticket, time, clock }))
    }

    fn wait(&self, event: &Arc<dyn Event>) -> Result<()> {
        let device = self.device()?;
        let CpuEvent { queue, ticket, clock, .. } = ours(&**event)?;
        if !queue.is_past(*ticket) && !Arc::ptr_eq(queue, &self.queue) {
            self.queue.submit(device, Operation::Follow(queue.clone(), *ticket));
        }
        if let Some(clock) = clock.clone() {
            self.note(move |timeline| clock.get().into_iter().for_each(|it| timeline.follow(it)))?;
        }
        self.queue.announce();
        Ok(())
    }

    fn is_idle(&self) -> Result<bool> {
        let is_idle = query(&self.device, &self.queue, self.queue.submitted())?;
        if is_idle {
            self.tell_host();
        }
        Ok(is_idle)
    }

    fn is_known_idle(&self) -> Result<bool> {
        Ok(query(&self.device, &self.queue, self.queue.submitted())?
            && self.timeline.as_ref().is_none_or(|it| it.clock().is_known_to_host()))
    }

    fn looks_for_races(&self) -> bool {
        self.timeline.is_some()
    }

    fn synchronize(&self) -> Result<()> {
        wait(&self.device, &self.queue, self.queue.submitted()).inspect(|()| self.tell_host())
    }
}

impl CpuEvent {
    #[inline]
    fn tell_host(&self) {
        self.clock.as_ref().and_then(|it| it.get()).inspect(|it| it.tell_host());
    }
}

impl Event for CpuEvent {
    fn is_complete(&self) -> Result<bool> {
        let is_complete = query(&self.device, &self.queue, self.ticket)?;
        if is_complete {
            self.tell_host();
        }
        Ok(is_complete)
    }

    fn is_known_complete(&self) -> Result<bool> {
        Ok(query(&self.device, &self.queue, self.ticket)?
            && self.clock.as_ref().and_then(|it| it.get()).is_none_or(Clock::is_known_to_host))
    }

    fn synchronize(&self) -> Result<()> {
        wait(&self.device, &self.queue, self.ticket).inspect(|()| self.tell_host())
    }

    fn duration_since(&self, earlier: &dyn Event) -> Result<Option<Duration>> {
        let time = |event: &Self| {
            let time = event.time.as_ref().and_then(|time| time.get().copied());
            time.ok_or_else(|| Error::System("the event has no time".into()))
        };
        Ok(time(self)?.checked_duration_since(time(ours(earlier)?)?))
    }
}

fn ours<T: Any>(object: &dyn Any) -> Result<&T> {
    object.downcast_ref().ok_or_else(|| Error::System("that belongs to another device".into()))
}

fn query(device: &Device, queue: &QueueState, ticket: u64) -> Result<bool> {
    // In this order, so that work which was dropped never looks complete.
    let complete = queue.is_past(ticket);
    device.check()?;
    if !complete {
        device.pool.hurry();
    }
    Ok(complete)
}

fn wait(device: &Arc<Device>, queue: &Arc<QueueState>, ticket: u64) -> Result<()> {
    device.process.check()?;
    if !queue.is_past(ticket) {
        let _waiting = device.status.checker.as_ref().map(|_| HostWait::start());
        pool::assist(device, queue, ticket);
        queue.sleep_until(ticket);
    }
    device.check()
}
