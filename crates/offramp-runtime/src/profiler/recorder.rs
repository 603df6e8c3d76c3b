//! Where the spans of some devices go.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use super::clock;
use super::records::Records;
use super::span::Span;
use super::trace::Trace;
use super::trace_file::TraceFile;
use crate::sparse::Report;
use crate::{Cause, Context, Result};

/// What has been measured on some devices.
#[derive(Default)]
pub struct Recorder {
    is_recording: AtomicBool,
    pub(super) records: Mutex<Records>,
    trace: OnceLock<Trace>,
    pub(super) devices: Mutex<Vec<Weak<Context>>>,
    /// The reports of the trees that lived on GPUs when the process began to exit.
    pub(super) last_trees: Mutex<Option<Vec<Report>>>,
}

impl Recorder {
    /// Says whether the work that is submitted from now on is recorded.
    pub fn set_recording(&self, is_recording: bool) {
        self.is_recording.store(is_recording, Relaxed);
    }

    /// Whether work that is submitted now is recorded.
    pub fn is_recording(&self) -> bool {
        self.is_recording.load(Relaxed)
    }

    /// Replaces the file at `path` with a trace, to which all that is recorded from now on goes.
    pub fn trace_to(&self, path: &Path) -> Result<()> {
        self.set_trace(|| TraceFile::create(path))
    }

    /// As [`Recorder::trace_to`], but adds to a trace that has been begun.
    pub fn add_to_trace(&self, path: &Path) -> Result<()> {
        self.set_trace(|| TraceFile::open(path))
    }

    fn set_trace(&self, open: impl FnOnce() -> Result<TraceFile>) -> Result<()> {
        let refuse = || Cause::IllegalState.because("the profiler has a trace file already");
        if self.trace.get().is_some() {
            return Err(refuse());
        }
        self.trace.set(Trace::new(open()?)).map_err(|_| refuse())
    }

    /// The trace, if there is one.
    pub fn trace(&self) -> Option<&Trace> {
        self.trace.get()
    }

    /// How many launches, copies and memsets it has.
    pub fn span_count(&self) -> u64 {
        self.records.lock().spans
    }

    pub(super) fn devices(&self) -> Vec<Arc<Context>> {
        self.devices.lock().iter().filter_map(Weak::upgrade).collect()
    }

    pub(super) fn add(&self, span: Span) {
        self.trace().inspect(|trace| trace.add_span(&span));
        self.records.lock().add(span);
    }

    /// Counts a compilation that has just ended.
    pub(super) fn add_compile(&self, name: &str, duration: Duration) {
        self.trace().inspect(|trace| trace.add_compile(name, clock::now() - duration, duration));
        self.records.lock().add_compile(name, duration);
    }
}

impl offramp_rpc::Observer for Recorder {
    fn begin_call(&self, opcode: u32, lanes: u32) -> bool {
        let is_recording = self.is_recording();
        if is_recording {
            self.records.lock().add_host_calls(opcode, lanes.count_ones(), Duration::ZERO);
        }
        is_recording
    }

    fn end_call(&self, opcode: u32, duration: Duration) {
        self.records.lock().add_host_calls(opcode, 0, duration);
    }
}
