//! The profiler.
//!
//! A device that is watched has a *probe*, which puts a timed event before and after each launch,
//! copy and fill. When the device has passed both, the span between them goes to a [`Recorder`],
//! which several devices may share. That adds it to sums and to the trace file, and keeps only the
//! latest launches, so its memory does not grow with their number.
//!
//! A device that is not watched pays one load for each operation.

mod activity;
mod clock;
mod probe;
pub mod process;
mod records;
mod table;
mod trace;
mod trace_file;
mod trees;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use super::{Context, host};
use crate::Result;
use crate::error::Cause;
use crate::profiler::Profile;
pub(super) use activity::{Activity, Variants};
use probe::Span;
pub(super) use probe::{Probe, Timeline};
pub(crate) use records::Details;
use records::Records;
pub use trace::{Nesting, RangeId, Trace};
use trace_file::TraceFile;

/// What has been measured on some devices.
#[derive(Default)]
pub struct Recorder {
    is_recording: AtomicBool,
    records: Mutex<Records>,
    trace: OnceLock<Trace>,
    devices: Mutex<Vec<Weak<Context>>>,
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
        let refuse = || Cause::IllegalState.because("the profiler has a trace file already");
        if self.trace.get().is_some() {
            return Err(refuse());
        }
        self.trace.set(Trace::new(TraceFile::create(path)?)).map_err(|_| refuse())
    }

    /// The trace, if there is one.
    pub fn trace(&self) -> Option<&Trace> {
        self.trace.get()
    }

    /// Waits for the devices, completes the trace file, and returns all that has been recorded.
    pub fn read(&self) -> Profile {
        self.wait();
        self.snapshot()
    }

    /// Waits for the devices, and forgets all that has been recorded. The trace keeps it.
    pub fn clear(&self) {
        self.wait();
        self.devices().iter().for_each(|device| device.regions.reset_peaks());
        *self.records.lock() = Records::default();
    }

    fn devices(&self) -> Vec<Arc<Context>> {
        self.devices.lock().iter().filter_map(Weak::upgrade).collect()
    }

    /// A host function could wait for itself, and so sees only what is complete.
    fn wait(&self) {
        for device in self.devices() {
            if host::check_outside().is_ok() {
                // A fault is sticky, so whoever uses the device next hears of it.
                let _ = device.conclude_wait(device.order.synchronize_all());
            }
            device.collect_spans();
        }
    }

    fn snapshot(&self) -> Profile {
        self.trace().inspect(|trace| trace.flush());
        let devices = self.devices();
        let trees = Vec::from_iter(devices.iter().flat_map(|device| trees::of(device)));
        self.records.lock().profile(&devices, trees)
    }

    fn add(&self, span: Span) {
        self.trace().inspect(|trace| trace.add_span(&span));
        self.records.lock().add(span);
    }

    /// Does `work`, and counts its time as that of compiling what `name` gives, if it gives any.
    fn compile<T>(&self, work: impl FnOnce() -> T, name: impl FnOnce(&T) -> Option<&str>) -> T {
        let start = clock::now();
        let result = work();
        let duration = clock::now() - start;
        if let Some(name) = name(&result) {
            self.trace().inspect(|trace| trace.add_compile(name, start, duration));
            self.records.lock().add_compile(name, duration);
        }
        result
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

impl Context {
    /// The device's recorder. If it has none it takes `recorder`, which knows it by `number`.
    pub fn watch(self: &Arc<Self>, recorder: Arc<Recorder>, number: usize) -> &Arc<Recorder> {
        let attach = || {
            let mut devices = recorder.devices.lock();
            devices.retain(|device| device.strong_count() > 0);
            devices.push(Arc::downgrade(self));
            drop(devices);
            self.host_calls.server.observe(recorder.clone());
            Probe::new(recorder, &*self.backend, number)
        };
        &self.probe.get_or_init(attach).recorder
    }

    /// The probe, if work that is submitted now is to be recorded.
    #[inline]
    fn active_probe(&self) -> Option<&Probe> {
        self.probe.get().filter(|probe| probe.recorder.is_recording() && !trees::is_asking())
    }

    /// Hands the recorder the work that is complete, or that a fault has stopped.
    #[inline]
    pub(super) fn collect_spans(&self) {
        self.probe.get().inspect(|probe| probe.collect());
    }

    /// Loads a module, and counts that as compiling, which on a GPU it is.
    pub(super) fn timing_load<T>(&self, load: impl FnOnce() -> T) -> T {
        match self.active_probe() {
            Some(probe) => probe.recorder.compile(load, |_| Some("loading modules")),
            None => load(),
        }
    }

    /// Leaves with the recorder what it could no longer ask of a closed device.
    pub(super) fn end_watch(&self) {
        if let Some(Probe { recorder, .. }) = self.probe.get() {
            recorder.records.lock().add_closed(self);
            recorder.trace().inspect(|trace| trace.flush());
        }
    }
}
