//! Where a device's time and memory go.
//!
//! ```
//! let device = offramp::Device::open()?;
//! let profiler = device.profiler();
//! profiler.start();
//! let data = device.upload(&[0u8; 4096])?;
//!
//! let profile = profiler.read();
//! assert_eq!((profile.copies[0].name.as_str(), profile.copies[0].bytes), ("host to device", 4096));
//! println!("{profile}");
//! # Ok::<(), offramp::Error>(())
//! ```

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Once};
use std::time::Duration;

use crate::runtime::Context;
use crate::runtime::profile::{Details, Recorder, process};
use crate::{Device, Result};

/// Times a device's launches, copies and fills. A clone is another handle to the same profiler.
#[derive(Clone)]
pub struct Profiler {
    recorder: Arc<Recorder>,
}

/// All that a [`Profiler`] has recorded. It displays as the table of `offramp run --profile`.
///
/// Each list of sums starts with the longest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// Launches, by kernel. Those that a fault stopped are apart, with a remark after the name.
    pub kernels: Vec<Timing>,
    /// Copies by direction, such as `host to device`, and `fill`.
    pub copies: Vec<Timing>,
    /// Compiling, or reading the cache, by kernel, and `loading modules`.
    pub compiles: Vec<Timing>,
    /// The latest 10,000 launches, in the order in which they started.
    pub launches: Vec<Launch>,
    /// The calls that kernels made to the host, by kind.
    pub host_calls: Vec<HostCalls>,
    /// The most device memory that was allocated at once.
    pub peak_bytes: usize,
    /// The device memory that has not been freed.
    pub live_bytes: usize,
    pub(crate) details: Details,
}

/// The sum of all the work of one name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// For a kernel, its C++ name and parameters.
    pub name: String,
    /// How often it ran.
    pub count: u64,
    /// The time of all runs.
    pub total: Duration,
    /// That of the shortest.
    pub min: Duration,
    /// That of the longest.
    pub max: Duration,
    /// What all runs of a copy or fill wrote.
    pub bytes: u64,
}

/// One run of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// As in [`Profile::kernels`].
    pub name: String,
    /// How long after the first of the list it started.
    pub start: Duration,
    /// How long it ran.
    pub duration: Duration,
}

/// The sum of the host calls of one kind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HostCalls {
    /// A C function's name, or `handler` and an id.
    pub name: String,
    /// How many there were, counting each thread's.
    pub count: u64,
    /// The time that the host spent on them.
    pub total: Duration,
}

impl Timing {
    /// The mean time of a run.
    pub fn mean(&self) -> Duration {
        self.total.div_f64(self.count.max(1) as f64)
    }
}

impl Device {
    /// The device's profiler, which records nothing until it is started.
    ///
    /// If `OFFRAMP_PROFILE` or `OFFRAMP_TRACE` is set, all devices share one, which runs from the
    /// start and reports when the process exits.
    pub fn profiler(&self) -> Profiler {
        Profiler { recorder: self.context().watch(Arc::default(), 0).clone() }
    }
}

impl Profiler {
    /// Records the work that is submitted from now on.
    pub fn start(&self) {
        self.recorder.set_recording(true);
    }

    /// Leaves out the work that is submitted from now on.
    pub fn stop(&self) {
        self.recorder.set_recording(false);
    }

    /// Also writes what is recorded from now on to `path`, as Chrome trace JSON. The file is
    /// replaced, and is up to date after [`read`](Self::read) and once the device is closed.
    ///
    /// It fails if the file cannot be written, or the profiler has one already.
    pub fn trace_to(&self, path: impl AsRef<Path>) -> Result<()> {
        self.recorder.trace_to(path.as_ref())
    }

    /// Waits for the device, and returns the records. This works after a fault too.
    pub fn read(&self) -> Profile {
        self.recorder.read()
    }

    /// Waits for the device, and forgets the records and the peak of memory.
    pub fn clear(&self) {
        self.recorder.clear();
    }
}

impl fmt::Debug for Profiler {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Profiler").finish_non_exhaustive()
    }
}

/// Profiles a new device until the process exits, if the variables ask for that.
pub(crate) fn obey_variables(context: &Arc<Context>) -> Result<()> {
    extern "C" fn report() {
        process::report_exit();
    }

    static AT_EXIT: Once = Once::new();
    if process::watch(context, 0)? {
        // SAFETY: the C library calls the handler before it unloads the code that holds it.
        AT_EXIT.call_once(|| _ = unsafe { libc::atexit(report) });
    }
    Ok(())
}
