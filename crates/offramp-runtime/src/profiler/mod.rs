//! The profiler.
//!
//! A device that is watched has a *probe*, an observer which puts a timed event before and after each launch,
//! copy and fill. When the device has passed both, the span between them goes to a [`Recorder`],
//! which several devices may share. That adds it to sums and to the trace file, and keeps only the
//! latest launches, so its memory does not grow with their number.

mod activity;
mod clock;
mod probe;
mod profile;
mod recorder;
mod records;
mod span;
mod table;
mod trace;
mod trace_file;

use std::path::Path;
use std::sync::Arc;

use probe::{Probe, unrecorded};
pub use profile::{HostCalls, Launch, Profile, Timing};
pub use recorder::Recorder;
pub use trace::{Nesting, RangeId, Trace};

use crate::sparse::{Report, Tree};
use crate::{Context, Result, Stream, host_function};

/// The device's recorder. If it has none it takes `recorder`, which knows it by `number`.
pub fn watch(device: &Arc<Context>, recorder: Arc<Recorder>, number: usize) -> &Arc<Recorder> {
    let attach = || {
        let mut devices = recorder.devices.lock();
        devices.retain(|device| device.strong_count() > 0);
        devices.push(Arc::downgrade(device));
        drop(devices);
        device.observe_host_calls(recorder.clone());
        device.on_tree_destroy(keep_report);
        Probe::new(recorder.clone(), &*device.backend, number)
    };
    &device.observe(attach).recorder
}

/// Makes the file at `path` a trace that has no events.
pub fn begin_trace(path: &Path) -> Result<()> {
    trace_file::TraceFile::create(path).map(drop)
}

/// Names a stream's track in the trace, if there is one.
pub fn name_stream(stream: &Stream, name: &str) {
    stream.context().observer::<Probe>().inspect(|probe| probe.name_stream(stream, name));
}

/// Most trees are destroyed before the process exits.
fn keep_report(tree: &Tree) {
    if let Some(probe) = tree.context().observer::<Probe>()
        && let Ok(report) = unrecorded(|| tree.report())
    {
        probe.recorder.records.lock().add_destroyed(report);
    }
}

/// A tree's report is read from its device, so a busy or stopped one has none.
fn tree_reports(devices: &[Arc<Context>]) -> Vec<Report> {
    let idle = devices.iter().filter(|device| device.is_idle() == Ok(true));
    idle.flat_map(|it| unrecorded(|| it.sparse_reports()).unwrap_or_default()).collect()
}

impl Recorder {
    /// Waits for the devices, completes the trace file, and returns all that has been recorded.
    pub fn read(&self) -> Profile {
        self.wait();
        self.snapshot()
    }

    /// Waits for the devices, and forgets all that has been recorded. The trace keeps it.
    pub fn clear(&self) {
        self.wait();
        self.devices().iter().for_each(|device| device.regions.reset_peaks());
        *self.records.lock() = records::Records::default();
    }

    /// Takes in the work that is complete, or that a fault has stopped.
    pub fn collect(&self) {
        self.devices().iter().filter_map(|device| device.observer()).for_each(Probe::collect);
    }

    /// Takes in all the work, and ends all ranges, for a process that is ending.
    pub fn finish(&self) {
        self.devices().iter().filter_map(|device| device.observer()).for_each(Probe::collect_all);
        self.trace().inspect(|trace| trace.end_ranges());
    }

    /// Completes the trace file, and returns what has been taken in. It waits for no device.
    pub fn snapshot(&self) -> Profile {
        self.trace().inspect(|trace| trace.flush());
        let devices = self.devices();
        let last_trees = self.last_trees.lock().clone();
        let trees = last_trees.unwrap_or_else(|| tree_reports(&devices));
        self.records.lock().profile(&devices, trees)
    }

    /// Reads from GPUs what the last snapshot needs, since their driver shuts down before that.
    pub fn prepare_for_exit(&self) {
        let devices = self.devices();
        if devices.iter().any(|device| device.driver().is_some()) {
            *self.last_trees.lock() = Some(tree_reports(&devices));
        }
    }

    /// A host function could wait for itself, and so sees only what is complete.
    fn wait(&self) {
        if host_function::check_outside().is_ok() {
            // A fault is sticky, so whoever uses the device next hears of it.
            self.devices().iter().for_each(|device| _ = device.drain());
        }
        self.collect();
    }
}

impl Profile {
    /// Whether any device was watched.
    #[doc(hidden)]
    pub fn has_devices(&self) -> bool {
        !self.details.devices.is_empty()
    }
}
