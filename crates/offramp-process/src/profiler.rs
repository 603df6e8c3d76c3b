//! The profiler that the variables ask for, which watches all the devices of a process.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Once, OnceLock};

use offramp_os::warn;
use offramp_runtime::profiler::{self, Recorder};
use offramp_runtime::{Cause, Context, Result};
use parking_lot::Mutex;

use crate::discovery::stands_in_for_driver;

/// Asks for the table.
pub const PROFILE: &str = "OFFRAMP_PROFILE";
const TRACE: &str = "OFFRAMP_TRACE";
/// The trace that an outer process has begun, for all that it starts to add to.
const SHARED_TRACE: &str = "OFFRAMP_SHARED_TRACE";

static SETTINGS: LazyLock<Result<Option<Settings>>> = LazyLock::new(Settings::from_env);
static RUNNING: OnceLock<Running> = OnceLock::new();

struct Settings {
    wants_table: bool,
    starts_paused: bool,
    trace: Option<PathBuf>,
}

struct Running {
    recorder: Arc<Recorder>,
    wants_table: bool,
    /// The child of a `fork` has a copy of the records, which are not its own to report.
    process: u32,
    /// How many spans the last table had, if there was one.
    printed: Mutex<Option<u64>>,
}

impl Settings {
    fn from_env() -> Result<Option<Self>> {
        // The library that this copy serves does the profiling.
        if stands_in_for_driver() {
            return Ok(None);
        }
        let (wants_table, starts_paused) = profile_from_env()?;
        let trace = begin_trace(None)?;
        Ok((wants_table || trace.is_some()).then_some(Self { wants_table, starts_paused, trace }))
    }

    fn start(&self) -> Result<Running> {
        let recorder = Recorder::default();
        self.trace.iter().try_for_each(|path| recorder.add_to_trace(path))?;
        recorder.set_recording(!self.starts_paused);
        let (recorder, process) = (Arc::new(recorder), std::process::id());
        Ok(Running { recorder, wants_table: self.wants_table, process, printed: Mutex::default() })
    }
}

/// Whether the variable asks for the table, and whether recording is to wait for the program.
pub fn profile_from_env() -> Result<(bool, bool)> {
    match &*env::var_os(PROFILE).unwrap_or_default().to_string_lossy() {
        "" | "0" => Ok((false, false)),
        "1" => Ok((true, false)),
        "paused" => Ok((true, true)),
        value => Err(Cause::NoDevice
            .because(format!("{PROFILE} is `{value}`, but it must be `0`, `1` or `paused`"))),
    }
}

/// Empties the trace file at `path`, or else the variable's, and returns its whole path.
fn begin_trace(path: Option<&Path>) -> Result<Option<PathBuf>> {
    let inherited = env::var_os(TRACE).filter(|path| !path.is_empty()).map(PathBuf::from);
    let Some(chosen) = path.or(inherited.as_deref()) else { return Ok(None) };
    if path.is_some() || env::var_os(SHARED_TRACE).is_none_or(|shared| shared != chosen) {
        profiler::begin_trace(chosen)?;
    }
    Ok(Some(std::path::absolute(chosen).unwrap_or_else(|_| chosen.into())))
}

/// Begins the trace at `path`, or else the variable's, and returns the variables with which other
/// processes add to it.
pub fn share_trace(path: Option<&Path>) -> Result<Vec<(&'static str, OsString)>> {
    let variables = |path: PathBuf| [TRACE, SHARED_TRACE].map(|name| (name, path.clone().into()));
    Ok(begin_trace(path)?.into_iter().flat_map(variables).collect())
}

/// Fails if the variables are wrong, or the trace cannot be written.
pub fn check() -> Result<()> {
    SETTINGS.as_ref().map(drop).map_err(Clone::clone)
}

/// The process's recorder, if the variables ask for one.
pub fn recorder() -> Result<Option<&'static Arc<Recorder>>> {
    let Some(settings) = SETTINGS.as_ref().map_err(Clone::clone)? else { return Ok(None) };
    // A failure is not kept, since its reason may pass.
    if RUNNING.get().is_none() {
        let _ = RUNNING.set(settings.start()?);
    }
    Ok(running().map(|running| &running.recorder))
}

/// Has the process's recorder watch a device, if there is one, and tells whether there is.
pub fn watch(device: &Arc<Context>, number: usize) -> Result<bool> {
    Ok(recorder()?.map(|recorder| profiler::watch(device, recorder.clone(), number)).is_some())
}

/// Writes the reports now, since a program may well abort when it hears of a fault.
pub(crate) fn report_fault() {
    if let Some(running) = running() {
        running.recorder.collect();
        running.report();
    }
}

/// Comes while every driver still answers.
pub(crate) fn prepare_for_exit() {
    running().inspect(|running| running.recorder.prepare_for_exit());
}

/// Writes the reports of a process that is ending. It waits for no device.
pub(crate) fn report_exit() {
    if let Some(running) = running() {
        running.recorder.finish();
        running.report();
    }
}

/// Has the reports written at `exit`, in a program that has no `libofframp.so` to do that.
pub fn report_at_exit() {
    extern "C" fn report() {
        report_exit();
    }
    static AT_EXIT: Once = Once::new();
    // SAFETY: the C library calls the handler before it unloads the code that holds it.
    AT_EXIT.call_once(|| _ = unsafe { libc::atexit(report) });
}

fn running() -> Option<&'static Running> {
    RUNNING.get().filter(|running| running.process == std::process::id())
}

impl Running {
    /// The table is printed again only if it has more to say.
    fn report(&self) {
        let mut printed = self.printed.lock();
        let profile = self.recorder.snapshot();
        let spans = self.recorder.span_count();
        let is_news = printed.replace(spans) != Some(spans);
        if self.wants_table && is_news && profile.has_devices() {
            warn(profile.to_string().trim_end());
        }
    }
}
