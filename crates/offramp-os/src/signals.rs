//! Keeping the program's signals away from our threads and children, and noticing when it changes
//! how signals are handled.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread::{Builder, JoinHandle};
use std::{io, mem, ptr};

/// The signals that an instruction can raise.
pub const FAULTS: [c_int; 5] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP];
/// Signals that come of a thread's own system calls, or that sample it.
const PER_THREAD: [c_int; 6] =
    [libc::SIGPIPE, libc::SIGXFSZ, libc::SIGTTIN, libc::SIGTTOU, libc::SIGSYS, libc::SIGPROF];
/// Our threads run the program's own functions, which expect the stack that C programs get.
pub const THREAD_STACK_BYTES: usize = 8 << 20;
/// [`epoch`] changes at least this often.
const EPOCH_MILLISECONDS: u64 = 8;

static CHANGES: AtomicU64 = AtomicU64::new(0);
static IS_INTERPOSED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// On a thread of ours, the mask of the program's thread that it comes from.
    static INHERITED: Cell<Option<Mask>> = const { Cell::new(None) };
}

/// A set of blocked signals.
#[derive(Clone, Copy)]
struct Mask(libc::sigset_t);

impl Mask {
    fn all_but(signals: impl IntoIterator<Item = c_int>) -> Self {
        // SAFETY: Zeros are a set, and these calls change nothing else.
        unsafe {
            let mut set = mem::zeroed();
            libc::sigfillset(&mut set);
            signals.into_iter().for_each(|signal| _ = libc::sigdelset(&mut set, signal));
            Self(set)
        }
    }

    /// Gives this thread's mask, and replaces it if there is a `new` one.
    fn exchange(new: Option<&Self>) -> Self {
        let new = new.map_or(ptr::null(), |mask| &mask.0);
        // SAFETY: Zeros are a set, and the call takes null for no change.
        unsafe {
            let mut old = mem::zeroed();
            libc::pthread_sigmask(libc::SIG_SETMASK, new, &mut old);
            Self(old)
        }
    }

    fn blocks(&self, signal: c_int) -> bool {
        // SAFETY: This only reads the set.
        unsafe { libc::sigismember(&self.0, signal) == 1 }
    }

    fn during<T>(&self, body: impl FnOnce() -> T) -> T {
        let outer = Self::exchange(Some(self));
        let result = body();
        Self::exchange(Some(&outer));
        result
    }
}

/// Starts a thread that takes no signal meant for the program, but does take its own faults.
pub fn spawn(name: String, body: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    let inherited = INHERITED.get().unwrap_or_else(|| Mask::exchange(None));
    let own = PER_THREAD.into_iter().filter(|&signal| !inherited.blocks(signal));
    let thread = Builder::new().name(name).stack_size(THREAD_STACK_BYTES);
    // It starts with the mask, so there is no moment at which it could take a signal.
    Mask::all_but(own.chain(FAULTS)).during(|| {
        thread.spawn(move || {
            INHERITED.set(Some(inherited));
            let _hidden = crate::thread_sanitizer::hide();
            body();
        })
    })
}

/// Runs `body` with every signal blocked, as they then are in any process that it starts.
pub fn with_all_blocked<T>(body: impl FnOnce() -> T) -> T {
    Mask::all_but([]).during(body)
}

/// Runs `body` with the mask that the program would have given this thread, for starting a process
/// on its behalf.
pub fn with_inherited_mask<T>(body: impl FnOnce() -> T) -> T {
    match INHERITED.get() {
        Some(mask) => mask.during(body),
        None => body(),
    }
}

/// Whether a fault on this thread would end the process, whatever its handlers.
pub fn blocks_faults() -> bool {
    let mask = Mask::exchange(None);
    FAULTS.into_iter().any(|signal| mask.blocks(signal))
}

/// Promises a call of [`note_change`] whenever the program sets a handler, a mask or a signal stack
/// through the C library's usual functions.
pub fn note_interposition() {
    IS_INTERPOSED.store(true, Relaxed);
}

/// Whether that promise has been made. If not, only a system call shows a change at once.
#[inline]
pub fn is_interposed() -> bool {
    IS_INTERPOSED.load(Relaxed)
}

/// Advances the [`epoch`]. This is async-signal-safe.
pub fn note_change() {
    CHANGES.fetch_add(1, Release);
}

/// A number that grows with each change that we hear of, and with time for those that we do not.
/// Reading it takes no system call.
#[inline]
pub fn epoch() -> u64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: This only fills `now`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC_COARSE, &mut now) };
    let milliseconds = now.tv_sec as u64 * 1000 + now.tv_nsec as u64 / 1_000_000;
    CHANGES.load(Acquire) + milliseconds / EPOCH_MILLISECONDS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_threads_take_only_their_own_signals() {
        let blocked = || {
            let mask = Mask::exchange(None);
            [libc::SIGTERM, libc::SIGSEGV, libc::SIGPIPE].map(|signal| mask.blocks(signal))
        };
        let start = |body: Box<dyn FnOnce() + Send>| spawn("test".into(), body).unwrap().join();
        let from_open = Box::new(move || {
            assert_eq!(blocked(), [true, false, false]);
            assert_eq!(with_inherited_mask(blocked), [false; 3]);
        });
        start(from_open).unwrap();
        let from_blocked = Box::new(move || assert_eq!(blocked(), [true, false, true]));
        with_all_blocked(|| start(from_blocked)).unwrap();
        assert_eq!(blocked(), [false; 3]);
    }
}
