//! Events in Chrome's trace format.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use offramp_os::warn;
use parking_lot::Mutex;
use serde::Serialize;

use super::clock;
use super::span::{Activity, Span, StreamTrack};
use super::trace_file::TraceFile;

const BUFFER_BYTES: usize = 256 << 10;
/// The category of a program's own marks and ranges.
const NVTX: &str = "nvtx";

/// A trace that is being written.
pub struct Trace(Mutex<Writer>);

/// A range that has begun.
pub type RangeId = u64;

/// How a range lies among the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nesting {
    /// It ends before those that its thread began earlier, and so fits on that thread's track.
    Stacked,
    /// In any way.
    Free,
}

struct Writer {
    /// It is given up after a failure.
    file: Option<TraceFile>,
    process: u32,
    buffer: Vec<u8>,
    ranges: BTreeMap<RangeId, Range>,
    last_range: RangeId,
}

struct Range {
    name: String,
    thread: u32,
    start: Duration,
    nesting: Nesting,
}

/// The format's own field names. Times are in microseconds.
#[derive(Clone, Copy, Default, Serialize)]
struct Event<'a> {
    name: &'a str,
    cat: &'a str,
    ph: char,
    ts: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    dur: Option<f64>,
    pid: u32,
    tid: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    args: Option<Arguments<'a>>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
enum Arguments<'a> {
    Launch { grid: [u32; 3], block: [u32; 3] },
    Transfer { bytes: usize },
    Name { name: &'a str },
}

impl<'a> Event<'a> {
    fn complete(name: &'a str, cat: &'a str, tid: u32, start: Duration, length: Duration) -> Self {
        let (ts, dur) = (microseconds(start), Some(microseconds(length)));
        Self { name, cat, ph: 'X', ts, dur, tid, ..Self::default() }
    }

    fn naming(what: &'a str, tid: u32, name: &'a str) -> Self {
        let args = Some(Arguments::Name { name });
        Self { name: what, cat: "__metadata", ph: 'M', tid, args, ..Self::default() }
    }
}

impl Trace {
    pub(super) fn new(file: TraceFile) -> Self {
        let (file, process, (buffer, ranges, last_range)) =
            (Some(file), std::process::id(), Default::default());
        let mut writer = Writer { file, process, buffer, ranges, last_range };
        let program = std::env::args_os().next().unwrap_or_default();
        writer.add(Event::naming("process_name", process, &program.to_string_lossy()));
        Self(Mutex::new(writer))
    }

    /// Adds an instant to this thread's track.
    pub fn mark(&self, name: &str) {
        let (ts, tid) = (microseconds(clock::now()), this_thread());
        self.0.lock().add(Event { name, cat: NVTX, ph: 'i', ts, tid, ..Event::default() });
    }

    /// Begins a range. Its id is never zero.
    pub fn begin_range(&self, name: String, nesting: Nesting) -> RangeId {
        let range = Range { name, thread: this_thread(), start: clock::now(), nesting };
        let writer = &mut *self.0.lock();
        writer.last_range += 1;
        writer.ranges.insert(writer.last_range, range);
        writer.last_range
    }

    /// Ends a range, if one with this id is open.
    pub fn end_range(&self, id: RangeId) {
        let mut writer = self.0.lock();
        if let Some(range) = writer.ranges.remove(&id) {
            writer.add_range(id, range);
        }
    }

    /// Names the track of the thread with this number, or of this thread if there is no such.
    pub fn name_thread(&self, thread: u32, name: &str) {
        let exists = std::fs::exists(format!("/proc/self/task/{thread}")).unwrap_or(false);
        let thread = if exists { thread } else { this_thread() };
        self.0.lock().add(Event::naming("thread_name", thread, name));
    }

    pub(super) fn name_stream(&self, track: &StreamTrack, name: &str) {
        track.is_named.store(true, Relaxed);
        self.0.lock().add(Event::naming("thread_name", track.number, name));
    }

    pub(super) fn add_span(&self, Span { activity, track, start, duration, ending }: &Span) {
        if !track.is_named.load(Relaxed) {
            self.name_stream(track, &track.default_name());
        }
        let (name, category, arguments) = match *activity {
            Activity::Launch { ref variant, grid } => {
                (&*variant.name, "kernel", Arguments::Launch { grid, block: variant.block })
            }
            Activity::Library(name) => (name, "kernel", Arguments::Name { name }),
            Activity::Transfer { name, bytes } => (name, "copy", Arguments::Transfer { bytes }),
        };
        let name = &ending.label(name);
        let event = Event::complete(name, category, track.number, *start, *duration);
        self.0.lock().add(Event { args: Some(arguments), ..event });
    }

    pub(super) fn add_compile(&self, name: &str, start: Duration, duration: Duration) {
        self.0.lock().add(Event::complete(name, "compile", this_thread(), start, duration));
    }

    /// Ends the ranges that are open, the inner ones first.
    pub(super) fn end_ranges(&self) {
        let mut writer = self.0.lock();
        while let Some((id, range)) = writer.ranges.pop_last() {
            writer.add_range(id, range);
        }
    }

    pub(super) fn flush(&self) {
        self.0.lock().flush();
    }
}

impl Writer {
    fn add(&mut self, event: Event<'_>) {
        self.buffer.extend(b",\n");
        let written =
            serde_json::to_writer(&mut self.buffer, &Event { pid: self.process, ..event });
        written.expect("a vector takes any bytes, and an event has only named fields");
        if self.buffer.len() >= BUFFER_BYTES {
            self.flush();
        }
    }

    fn add_range(&mut self, id: RangeId, Range { name, thread, start, nesting }: Range) {
        let end = clock::now();
        let event = Event::complete(&name, NVTX, thread, start, end - start);
        if nesting == Nesting::Stacked {
            return self.add(event);
        }
        // Ids are matched across the whole file, which other processes may share.
        let id = Some(u64::from(self.process) << 31 ^ id);
        self.add(Event { ph: 'b', dur: None, id, ..event });
        self.add(Event { ph: 'e', ts: microseconds(end), dur: None, id, ..event });
    }

    fn flush(&mut self) {
        if let Some(file) = self.file.as_ref().filter(|_| !self.buffer.is_empty())
            && let Err(error) = file.append(&self.buffer)
        {
            warn(&format!("warning: {error}; it ends here"));
            self.file = None;
        }
        self.buffer.clear();
    }
}

fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}

fn this_thread() -> u32 {
    rustix::thread::gettid().as_raw_pid() as u32
}
