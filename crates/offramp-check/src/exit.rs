//! The end of a checked process: the summary, and a status that tells of the findings.

use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32};
use std::sync::{Arc, LazyLock, Once};

use offramp_os::{exit_now, warn};
use parking_lot::Mutex;

use crate::findings::Tally;
use crate::{counted, json, mark};

/// What a status of zero becomes.
pub const FAILURE: c_int = 1;

/// The process's rank under MPI, as the launchers of Open MPI and MPICH give it.
pub(crate) static RANK: LazyLock<Option<u32>> = LazyLock::new(|| {
    let names = ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"];
    names.into_iter().find_map(|name| std::env::var(name).ok()?.parse().ok())
});

/// Each fault's summary, and its tally on each device that has had it.
static FAULTS: Mutex<Vec<(String, Vec<Arc<Tally>>)>> = Mutex::new(Vec::new());
static HAS_FAULTED: AtomicBool = AtomicBool::new(false);
/// The process that is checked, or zero. Its forked children are not.
static PROCESS: AtomicU32 = AtomicU32::new(0);
static STATUS: AtomicI32 = AtomicI32::new(0);

/// The number makes it run after the library's other finalisers, which may still run kernels.
#[used]
#[unsafe(link_section = ".fini_array.00101")]
static FINISH: extern "C" fn() = finish;

unsafe extern "C" {
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

pub(crate) fn watch() {
    extern "C" fn note_status(status: c_int, _: *mut c_void) {
        STATUS.store(status, Relaxed);
    }

    static WATCHING: Once = Once::new();
    WATCHING.call_once(|| {
        PROCESS.store(std::process::id(), Relaxed);
        LazyLock::force(&mark::PLACE);
        LazyLock::force(&json::FILE);
        LazyLock::force(&RANK);
        // SAFETY: the library is never unloaded, so the handler stays valid.
        unsafe { on_exit(note_status, std::ptr::null_mut()) };
    });
}

/// Keeps a tally for the summary, and tells whether its fault is new to the process.
pub(crate) fn remember(tally: &Arc<Tally>) -> bool {
    let (mut faults, summary) = (FAULTS.lock(), tally.summary());
    mark::leave(&summary);
    let known = faults.iter().position(|(other, _)| *other == summary);
    match known {
        Some(index) => faults[index].1.push(tally.clone()),
        None => faults.push((summary, vec![tally.clone()])),
    }
    known.is_none()
}

pub(crate) fn note_fault() {
    HAS_FAULTED.store(true, Relaxed);
    mark::leave("a fault stopped the device");
}

extern "C" fn finish() {
    let status = STATUS.load(Relaxed);
    if conclude(status) != status {
        exit_now(FAILURE);
    }
}

/// Prints the summary, once, and gives the status to end with: a failure in place of zero, if the
/// checker has found anything.
pub fn conclude(status: c_int) -> c_int {
    let checked = PROCESS.swap(0, Relaxed);
    if checked == 0 || checked != std::process::id() {
        return status;
    }
    let faults = FAULTS.lock();
    if !faults.is_empty() {
        let mut text = format!("the checker found {}:", counted(faults.len() as u64, "error"));
        for (summary, tallies) in faults.iter() {
            let count = tallies.iter().map(|tally| tally.count()).sum();
            text += &format!("\n  {}: {summary}", counted(count, "time"));
        }
        warn(&text);
    }
    let has_failed = !faults.is_empty() || HAS_FAULTED.load(Relaxed);
    if has_failed && status as u8 == 0 { FAILURE } else { status }
}
