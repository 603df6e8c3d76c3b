//! The implicit order between a device's streams.
//!
//! 1. Work on the legacy stream starts after all that was given earlier to blocking streams.
//! 2. Work on a blocking stream starts after all that was given earlier to the legacy stream.
//!
//! Both are waits for events, which leave the host free. An event is made only if the other
//! stream has been given work since it was last waited for and has not finished it, so streams
//! that stand idle cost nothing.
//!
//! A queue keeps what it needs of an event that it waits for, and queues are bounded. So no list
//! of events is kept here, and nothing can fail in reclaiming one. Only the end of the legacy
//! stream is held, until that moves on or the device is synchronised.
//!
//! A GPU's driver keeps both rules itself, so its queues are given work with no lock and no event.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicU64};

use offramp_backend::{Backend, Event, Queue, Result};
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::Extensions;

/// With more destroyed streams than this, the idle ones go even if the program never waited for them.
const MOST_RETIRED: usize = 64;

/// What a stream is implicitly ordered with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamKind {
    /// The legacy stream.
    Blocking,
    /// Nothing.
    NonBlocking,
}

/// What all handles to a stream share. It outlives the stream until its work is done.
pub(super) struct StreamState {
    pub queue: Box<dyn Queue>,
    /// The legacy stream has none.
    pub kind: Option<StreamKind>,
    /// Counts the streams of its device.
    pub id: u64,
    /// Counts the streams of the process.
    pub unique_id: u64,
    pub extensions: Extensions,
    /// How many of the legacy stream's operations it follows. Used under the lock.
    follows: AtomicU64,
}

/// All the queues of a device.
pub(super) struct Order {
    pub legacy: Arc<StreamState>,
    state: Mutex<Dependencies>,
    /// Present if the driver keeps the rules.
    by_driver: Option<DriverWork>,
}

/// What is known of a driver's streams without asking it.
#[derive(Default)]
struct DriverWork {
    /// Counts of the legacy stream's operations.
    given: AtomicU64,
    awaited: AtomicU64,
    /// Whether any stream was given work since the last wait for them all began.
    is_new: AtomicBool,
}

#[derive(Default)]
struct Dependencies {
    last_id: u64,
    /// All but the legacy stream's.
    streams: BTreeMap<u64, Arc<StreamState>>,
    /// Those whose streams are gone.
    retired: Vec<Arc<StreamState>>,
    /// The blocking ones that were given work since the legacy stream last waited for them.
    ahead: BTreeMap<u64, Arc<StreamState>>,
    legacy_operations: u64,
    /// The end of the legacy stream's work, once a blocking stream has needed it.
    legacy_end: Option<Arc<dyn Event>>,
    /// What a new non-blocking stream must start after.
    barrier: Option<Arc<dyn Event>>,
}

type Streams = SmallVec<[Arc<StreamState>; 8]>;

impl StreamState {
    fn new(queue: Box<dyn Queue>, kind: Option<StreamKind>, id: u64) -> Arc<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self {
            queue,
            kind,
            id,
            unique_id: NEXT.fetch_add(1, Relaxed),
            extensions: Extensions::default(),
            follows: AtomicU64::new(0),
        })
    }

    /// An event at the end of the work so far, unless that is complete.
    pub fn end(&self) -> Result<Option<Arc<dyn Event>>> {
        if self.queue.is_known_idle()? { Ok(None) } else { self.queue.record(false).map(Some) }
    }
}

impl Order {
    pub fn new(backend: &dyn Backend) -> Result<Self> {
        let legacy =
            backend.driver().map_or_else(|| backend.create_queue(), |it| Ok(it.legacy_queue()))?;
        let by_driver = backend.driver().map(|_| DriverWork::default());
        Ok(Self { legacy: StreamState::new(legacy, None, 0), state: Mutex::default(), by_driver })
    }

    pub fn add(&self, queue: Box<dyn Queue>, kind: StreamKind) -> Result<Arc<StreamState>> {
        let mut state = self.state.lock();
        state.barrier.take_if(|barrier| barrier.is_known_complete() != Ok(false));
        if let (Some(barrier), StreamKind::NonBlocking) = (&state.barrier, kind) {
            queue.wait(barrier)?;
        }
        state.last_id += 1;
        let id = state.last_id;
        let stream = StreamState::new(queue, Some(kind), id);
        state.streams.insert(id, stream.clone());
        Ok(stream)
    }

    /// Makes all later work of non-blocking streams, and of those yet to be made, wait for `event`.
    pub fn hold_back_non_blocking(&self, event: Arc<dyn Event>) -> Result<()> {
        let mut state = self.state.lock();
        let is_non_blocking =
            |stream: &&Arc<StreamState>| stream.kind == Some(StreamKind::NonBlocking);
        state.streams.values().filter(is_non_blocking).try_for_each(|it| it.queue.wait(&event))?;
        state.barrier = Some(event);
        Ok(())
    }

    /// Forgets a stream once it is idle. Until then it is ordered and awaited as before.
    pub fn retire(&self, stream: Arc<StreamState>) {
        let mut state = self.state.lock();
        state.retired.push(stream);
        state.forget_idle_retired();
    }

    /// Takes the implicit dependencies and submits, as one step for other threads.
    pub fn submit<T>(
        &self,
        stream: &Arc<StreamState>,
        operation: impl FnOnce(&dyn Queue) -> Result<T>,
    ) -> Result<T> {
        if let Some(work) = &self.by_driver {
            let result = operation(&*stream.queue);
            work.is_new.store(true, Relaxed);
            if stream.kind.is_none() {
                work.given.fetch_add(1, AcqRel);
            }
            return result;
        }
        stream.queue.wait_for_room();
        let _lock = match stream.kind {
            Some(StreamKind::NonBlocking) => None,
            Some(StreamKind::Blocking) => {
                let mut state = self.state.lock();
                state.follow_legacy(stream, &self.legacy)?;
                Some(state)
            }
            None => {
                let mut state = self.state.lock();
                state.follow_blocking(stream)?;
                Some(state)
            }
        };
        operation(&*stream.queue)
    }

    /// Whether the stream's work is complete. The legacy stream's takes in the blocking streams'.
    pub fn is_idle(&self, stream: &StreamState) -> Result<bool> {
        all_idle(&self.awaited_with(stream), stream)
    }

    /// Whether work given to the stream now would have to wait.
    pub fn is_held_back(&self, stream: &StreamState) -> Result<bool> {
        let follows_legacy = stream.kind == Some(StreamKind::Blocking);
        Ok(!self.is_idle(stream)? || follows_legacy && !self.legacy.queue.is_idle()?)
    }

    /// Waits for the work that [`Order::is_idle`] asks about.
    pub fn synchronize(&self, stream: &StreamState) -> Result<()> {
        self.synchronize_each(&self.awaited_with(stream), stream)
    }

    pub fn all_idle(&self) -> Result<bool> {
        all_idle(&self.others(), &self.legacy)
    }

    /// Whether a driver was given nothing since the last wait for all its streams.
    pub fn is_drained(&self) -> bool {
        self.by_driver.as_ref().is_some_and(|work| !work.is_new.load(Relaxed))
    }

    pub fn synchronize_all(&self) -> Result<()> {
        self.by_driver.as_ref().inspect(|work| work.is_new.store(false, Relaxed));
        let others = self.others();
        let result = self.synchronize_each(&others, &self.legacy);
        if !others.is_empty() {
            let mut state = self.state.lock();
            state.legacy_end = None;
            state.forget_idle_retired();
        }
        result
    }

    /// Events that together mark the end of all the work so far. They order nothing.
    pub fn ends(&self) -> Result<Vec<Arc<dyn Event>>> {
        let others = self.others();
        // An event in a driver's legacy stream does order the others, so it is left out if it can be.
        let has_work = |work: &DriverWork| work.given.load(Acquire) > work.awaited.load(Acquire);
        let legacy = self.by_driver.as_ref().is_none_or(has_work).then_some(&self.legacy);
        others.iter().chain(legacy).filter_map(|stream| stream.end().transpose()).collect()
    }

    /// Waits for all, even after one fails, and returns the first error.
    fn synchronize_each(&self, others: &[Arc<StreamState>], last: &StreamState) -> Result<()> {
        let work = self.by_driver.as_ref().filter(|_| last.kind.is_none());
        let given = work.map(|work| (work, work.given.load(Acquire)));
        let streams = others.iter().map(|stream| &**stream).chain([last]);
        streams.map(|stream| stream.queue.synchronize()).fold(Ok(()), Result::and)?;
        given.inspect(|(work, given)| _ = work.awaited.fetch_max(*given, AcqRel));
        Ok(())
    }

    fn others(&self) -> Streams {
        self.state.lock().streams.values().cloned().collect()
    }

    fn awaited_with(&self, stream: &StreamState) -> Streams {
        match stream.kind {
            None => self.state.lock().ahead.values().cloned().collect(),
            Some(_) => Streams::new(),
        }
    }
}

impl Dependencies {
    /// Rule 1.
    fn follow_blocking(&mut self, legacy: &StreamState) -> Result<()> {
        while let Some(entry) = self.ahead.first_entry() {
            if let Some(end) = entry.get().end()? {
                legacy.queue.wait(&end)?;
            }
            entry.remove();
        }
        self.legacy_operations += 1;
        self.legacy_end = None;
        Ok(())
    }

    /// Rule 2.
    fn follow_legacy(&mut self, stream: &Arc<StreamState>, legacy: &StreamState) -> Result<()> {
        if stream.follows.load(Relaxed) != self.legacy_operations {
            if self.legacy_end.is_none() {
                self.legacy_end = legacy.end()?;
            }
            if let Some(end) = &self.legacy_end {
                stream.queue.wait(end)?;
            }
            stream.follows.store(self.legacy_operations, Relaxed);
        }
        self.ahead.entry(stream.id).or_insert_with(|| stream.clone());
        Ok(())
    }

    fn forget_idle_retired(&mut self) {
        let is_idle =
            if self.retired.len() > MOST_RETIRED { Queue::is_idle } else { Queue::is_known_idle };
        for stream in self.retired.extract_if(.., |stream| is_idle(&*stream.queue) == Ok(true)) {
            self.streams.remove(&stream.id);
            self.ahead.remove(&stream.id);
        }
    }
}

fn all_idle(others: &[Arc<StreamState>], last: &StreamState) -> Result<bool> {
    for stream in others {
        if !stream.queue.is_idle()? {
            return Ok(false);
        }
    }
    last.queue.is_idle()
}
