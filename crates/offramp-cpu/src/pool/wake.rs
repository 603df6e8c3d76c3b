//! The word on which one worker waits.
//!
//! The worker announces how it will wait, *then* looks for work once more, and then waits for as
//! long as the word stays the same. Others only change it from a waiting state to a waking one.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use rustix::thread::futex::{self, Flags, Timespec};
use strum::FromRepr;

use super::spin::Spinner;
use crate::tally::shared_writes;

const POLL_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 250_000 };

#[derive(Clone, Copy, PartialEq, FromRepr)]
#[repr(u32)]
pub enum State {
    /// Its thread has not been started.
    Absent,
    /// It will look at the run queue before it waits.
    Awake,
    /// As `Awake`, and it was woken for real work.
    Called,
    Spinning,
    /// Asleep for at most a [`POLL_INTERVAL`].
    Napping,
    Asleep,
}

#[derive(Default)]
pub struct WakeWord(AtomicU32);

impl WakeWord {
    pub fn state(&self) -> State {
        State::from_repr(self.0.load(SeqCst)).expect("only states are stored")
    }

    /// For the worker itself. Tells whether it had been called.
    pub fn announce(&self, state: State) -> bool {
        shared_writes(1);
        self.0.swap(state as u32, SeqCst) == State::Called as u32
    }

    /// For the worker itself: waits in the way that it has announced.
    pub fn wait(&self, announced: State, spinner: &mut Spinner) {
        if announced == State::Spinning {
            spinner.until(|| self.state() != announced);
        } else {
            let timeout = (announced == State::Napping).then_some(&POLL_INTERVAL);
            let _ = futex::wait(&self.0, Flags::PRIVATE, announced as u32, timeout);
        }
    }

    /// Ends the worker's wait if it is in one of the states `from`, and tells whether it was.
    pub fn wake(&self, from: &[State], to: State) -> bool {
        loop {
            let state = self.state();
            if !from.contains(&state) {
                return false;
            }
            shared_writes(1);
            if self.0.compare_exchange(state as u32, to as u32, SeqCst, SeqCst).is_ok() {
                if state != State::Spinning {
                    let _ = futex::wake(&self.0, Flags::PRIVATE, 1);
                }
                return true;
            }
        }
    }
}
