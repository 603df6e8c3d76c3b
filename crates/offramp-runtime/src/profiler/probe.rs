//! Timing a device's work with its own events.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use offramp_backend::{Backend, Event, Queue, Result};
use parking_lot::{Mutex, RwLock};

use super::clock::{self, Clock};
use super::recorder::Recorder;
use super::span::{Activity, Ending, Span, StreamTrack};
use crate::{Context, Observer, Operation, Stream, Submit, Wrapper};

/// How much work may await collection before anyone asks the device about it.
const MIN_BATCH: usize = 32;
/// How long the exit waits for a submission, which a driver with a full queue may never finish.
const PATIENCE: Duration = Duration::from_millis(500);

thread_local! {
    /// Whether this thread's work is the profiler's own.
    static IS_UNRECORDED: Cell<bool> = const { Cell::new(false) };
}

/// Does some work of the profiler's own.
pub fn unrecorded<T>(work: impl FnOnce() -> T) -> T {
    IS_UNRECORDED.set(true);
    let result = work();
    IS_UNRECORDED.set(false);
    result
}

/// A device's link to its recorder.
pub struct Probe {
    pub(super) recorder: Arc<Recorder>,
    device_number: usize,
    state: Mutex<State>,
    /// Held while work may be running that is not yet listed as pending.
    submitting: RwLock<()>,
}

/// What the profiler keeps with a stream. Its lock keeps an operation next to its two events.
struct Timeline(Mutex<Arc<StreamTrack>>);

struct State {
    clock: Option<Clock>,
    /// By stream, oldest first. No list is empty, and the device's queues bound them.
    pending: BTreeMap<u64, VecDeque<Pending>>,
    count: usize,
    /// The count at which to collect again. Doubling keeps the cost of that constant.
    next_scan: usize,
}

struct Pending {
    activity: Activity,
    track: Arc<StreamTrack>,
    submitted: Duration,
    start: Option<Arc<dyn Event>>,
    end: Option<Arc<dyn Event>>,
}

impl Pending {
    fn is_running(&self) -> bool {
        self.end.as_ref().is_some_and(|end| end.is_complete() == Ok(false))
    }

    fn into_span(self, clock: &mut Option<Clock>) -> Span {
        let mut time_of = |event: Option<_>| clock.as_mut()?.time_of(&event?);
        let (start, end, ending) = match (time_of(self.start), time_of(self.end)) {
            (Some(start), Some(end)) => (start, end, Ending::Complete),
            (Some(start), None) => (start, clock::now(), Ending::CutShort),
            (None, _) => (self.submitted, self.submitted, Ending::NotTimed),
        };
        let duration = end.saturating_sub(start);
        Span { activity: self.activity, track: self.track, start, duration, ending }
    }
}

impl Probe {
    pub(super) fn new(recorder: Arc<Recorder>, backend: &dyn Backend, number: usize) -> Self {
        let (clock, pending) = (Clock::new(backend), BTreeMap::new());
        let state = State { clock, pending, count: 0, next_scan: MIN_BATCH };
        Self {
            recorder,
            device_number: number,
            state: Mutex::new(state),
            submitting: RwLock::new(()),
        }
    }

    pub(super) fn collect(&self) {
        self.collect_unless(Pending::is_running);
    }

    /// Takes even the work that is not complete, for a process that is ending.
    pub(super) fn collect_all(&self) {
        // A kernel may call `exit` before its launch has returned.
        let _listed = self.submitting.try_write_for(PATIENCE);
        self.collect_unless(|_| false);
    }

    fn collect_unless(&self, must_stay: fn(&Pending) -> bool) {
        let State { clock, pending, count, next_scan } = &mut *self.state.lock();
        pending.retain(|_, list| {
            while let Some(oldest) = list.pop_front_if(|oldest| !must_stay(oldest)) {
                self.recorder.add(oldest.into_span(clock));
                *count -= 1;
            }
            !list.is_empty()
        });
        *next_scan = MIN_BATCH.max(2 * *count);
    }

    fn is_recording(&self) -> bool {
        self.recorder.is_recording() && !IS_UNRECORDED.get()
    }

    fn timeline<'a>(&self, stream: &'a Stream) -> &'a Mutex<Arc<StreamTrack>> {
        let track = || Arc::new(StreamTrack::new(self.device_number, stream.id()));
        &stream.extensions().get_or_init(|| Timeline(Mutex::new(track()))).0
    }

    pub(super) fn name_stream(&self, stream: &Stream, name: &str) {
        self.recorder.trace().inspect(|it| it.name_stream(&self.timeline(stream).lock(), name));
    }

    /// A queue that refuses an event has failed, and the operation's own result will say so.
    fn time(
        &self,
        stream: &Stream,
        activity: Activity,
        queue: &dyn Queue,
        submit: &mut Submit<'_>,
    ) -> Result<()> {
        let timeline = self.timeline(stream).lock();
        let (track, submitted) = (timeline.clone(), clock::now());
        let submitting = self.submitting.read();
        let start = queue.record(true).ok();
        submit()?;
        let end = queue.record(true).ok();

        let mut state = self.state.lock();
        let pending = Pending { activity, track, submitted, start, end };
        state.pending.entry(stream.id()).or_default().push_back(pending);
        state.count += 1;
        drop(submitting);
        if state.count >= state.next_scan {
            drop(state);
            self.collect();
        }
        Ok(())
    }
}

impl Observer for Probe {
    fn wraps(&self) -> bool {
        true
    }

    fn wrap<'a>(&'a self, stream: &'a Stream, operation: Operation<'_>) -> Option<Wrapper<'a>> {
        let describe = || Activity::of(operation, stream.context(), &self.recorder);
        let activity = self.is_recording().then(describe)?;
        Some(Box::new(move |queue, submit| self.time(stream, activity, queue, submit)))
    }

    fn waited(&self) {
        self.collect();
    }

    /// That counts as compiling, which on a GPU it is.
    fn loaded(&self, duration: Duration) {
        if self.is_recording() {
            self.recorder.add_compile("loading modules", duration);
        }
    }

    /// Leaves with the recorder what it could no longer ask.
    fn closing(&self, context: &Context) {
        self.recorder.records.lock().add_closed(context);
        self.recorder.trace().inspect(|trace| trace.flush());
    }
}
