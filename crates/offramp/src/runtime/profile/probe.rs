//! Timing a device's work with its own events.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use offramp_backend::{Backend, Event, Queue, Result};
use parking_lot::{Mutex, RwLock};

use super::clock::{self, Clock};
use super::trace::StreamTrack;
use super::{Activity, Recorder};
use crate::runtime::Stream;

/// How much work may await collection before anyone asks the device about it.
const MIN_BATCH: usize = 32;
/// How long the exit waits for a submission, which a driver with a full queue may never finish.
const PATIENCE: Duration = Duration::from_millis(500);

/// A device's link to its recorder.
pub struct Probe {
    pub(super) recorder: Arc<Recorder>,
    device_number: usize,
    state: Mutex<State>,
    /// Held while work may be running that is not yet listed as pending.
    submitting: RwLock<()>,
}

/// What the profiler keeps with a stream. Its lock keeps an operation next to its two events.
#[derive(Default)]
pub struct Timeline(Mutex<Option<Arc<StreamTrack>>>);

/// When one launch, copy or fill ran.
pub struct Span {
    pub activity: Activity,
    pub track: Arc<StreamTrack>,
    pub start: Duration,
    pub duration: Duration,
    pub ending: Ending,
}

/// How much is known of a span.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ending {
    Complete,
    /// It was running at a fault or at the exit, and counts until the host learned of that.
    CutShort,
    /// It never started, or a GPU that has faulted will not say. It counts as taking no time.
    NotTimed,
}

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

impl Ending {
    /// What tables and traces call work of this name that ended so.
    pub fn label(self, name: &str) -> String {
        match self {
            Self::Complete => name.into(),
            Self::CutShort => format!("{name} (cut short)"),
            Self::NotTimed => format!("{name} (not timed)"),
        }
    }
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

    fn track<'a>(
        &self,
        stream: &Stream,
        track: &'a mut Option<Arc<StreamTrack>>,
    ) -> &'a Arc<StreamTrack> {
        track.get_or_insert_with(|| Arc::new(StreamTrack::new(self.device_number, stream.id())))
    }

    /// A queue that refuses an event has failed, and the operation's own result will say so.
    #[cold]
    fn time(
        &self,
        stream: &Stream,
        activity: Activity,
        queue: &dyn Queue,
        operation: impl FnOnce(&dyn Queue) -> Result<()>,
    ) -> Result<()> {
        let mut timeline = stream.timeline().0.lock();
        let (track, submitted) = (self.track(stream, &mut timeline).clone(), clock::now());
        let submitting = self.submitting.read();
        let start = queue.record(true).ok();
        operation(queue)?;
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

impl Stream {
    /// Wraps an operation so that it is timed, if the profiler is recording. Only then is
    /// `describe` called, which is at once, and so with no lock held.
    #[inline]
    pub(in crate::runtime) fn timed(
        &self,
        describe: impl FnOnce(&Recorder) -> Activity,
        operation: impl FnOnce(&dyn Queue) -> Result<()>,
    ) -> impl FnOnce(&dyn Queue) -> Result<()> {
        let watched = self.context().active_probe().map(|probe| (probe, describe(&probe.recorder)));
        move |queue| match watched {
            None => operation(queue),
            Some((probe, activity)) => probe.time(self, activity, queue, operation),
        }
    }

    /// Names its track in the trace, if there is one.
    pub fn name_track(&self, name: &str) {
        if let Some(probe) = self.context().probe.get()
            && let Some(trace) = probe.recorder.trace()
        {
            trace.name_stream(probe.track(self, &mut self.timeline().0.lock()), name);
        }
    }
}
