//! Launches that a card would have run, and that offramp could not.
//!
//! Few programs ask how a launch went, so every later wait fails too. Unlike a fault this does not
//! stop the device: the program can try again, or launch something else.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::error::Cause;
use crate::{Error, Result};

/// A device's lost launches, oldest first. Only an interface whose errors are easy to miss notes any.
#[derive(Default)]
pub struct LostLaunches {
    all: Mutex<Vec<LostLaunch>>,
    /// Spares launches and waits the lock.
    are_any: AtomicBool,
}

struct LostLaunch {
    /// What the interface calls the kernel or graph.
    handle: u64,
    error: Error,
    progress: Progress,
}

/// What the program has done since the launch.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Nothing,
    /// It took the error before any wait, and so may be about to choose another kernel.
    TookError,
    Waited,
}

impl LostLaunches {
    /// Keeps the failure of a launch, unless it is the program's own mistake.
    #[cold]
    pub fn note(&self, handle: u64, error: &Error) {
        use Cause::*;
        let is_ours = matches!(
            Cause::of(error),
            NoMachineCode
                | NoCompiler
                | InvalidPtx
                | PtxVersion
                | InvalidImage
                | UnsharedVariable
                | NoDevice
                | OutOfMemory
                | System
        );
        let mut all = self.all.lock();
        if let Some(lost) = all.iter_mut().find(|lost| lost.handle == handle) {
            // Having taken the error of one launch does not excuse the next.
            if lost.progress == Progress::TookError {
                lost.progress = Progress::Nothing;
            }
        } else if is_ours {
            all.push(LostLaunch { handle, error: error.clone(), progress: Progress::Nothing });
            self.are_any.store(true, Relaxed);
        }
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.are_any.load(Relaxed)
    }

    /// Notes that the program has taken the error of a kernel that needs what the device lacks.
    pub fn note_error_taken(&self) {
        for lost in self.all.lock().iter_mut() {
            if Cause::of(&lost.error) == Cause::NoMachineCode && lost.progress == Progress::Nothing
            {
                lost.progress = Progress::TookError;
            }
        }
    }

    /// Forgets the launches that a successful one repeats, or takes the place of.
    pub fn forget_replaced(&self, handle: u64) {
        let mut all = self.all.lock();
        all.retain(|lost| lost.handle != handle && lost.progress != Progress::TookError);
        self.are_any.store(!all.is_empty(), Relaxed);
    }

    /// What a wait ends with.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let mut all = self.all.lock();
        all.iter_mut().for_each(|lost| lost.progress = Progress::Waited);
        all.first().map_or(Ok(()), |lost| Err(lost.error.clone()))
    }
}
