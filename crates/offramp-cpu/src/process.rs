//! Living in someone else's process: forks, signal masks and futexes.

use std::mem::MaybeUninit;
use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;
use std::{io, ptr, thread};

use offramp_backend::{Error, Result};

use crate::trap;

static FORKS: AtomicU32 = AtomicU32::new(0);

/// Tells a process from the children that it forks, which have none of its threads and may have
/// inherited its locks taken.
#[derive(Clone, Copy)]
pub struct Process(u32);

impl Process {
    pub fn current() -> Self {
        extern "C" fn in_child() {
            FORKS.fetch_add(1, Relaxed);
        }
        static WATCH: Once = Once::new();
        // SAFETY: The handler only touches an atomic, which is allowed after a fork.
        WATCH.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
        Self(FORKS.load(Relaxed))
    }

    /// Fails in a forked child.
    pub fn check(self) -> Result<()> {
        if self.0 == FORKS.load(Relaxed) {
            return Ok(());
        }
        Err(Error::System("the device was opened before this process was forked".into()))
    }
}

/// Starts a thread that takes no signal meant for the program, but does take its own faults.
pub fn spawn(name: String, body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let (mut blocked, mut previous) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: Each set is filled before it is read. A new thread inherits the mask, so there is no
    // moment at which it could take a signal.
    unsafe {
        libc::sigfillset(blocked.as_mut_ptr());
        for signal in trap::SIGNALS.into_iter().chain([libc::SIGPROF, libc::SIGSYS]) {
            libc::sigdelset(blocked.as_mut_ptr(), signal);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, blocked.as_ptr(), previous.as_mut_ptr());
    }
    // Host functions run on these threads, and expect the stack that C programs get.
    let spawned = thread::Builder::new().name(name).stack_size(8 << 20).spawn(body);
    // SAFETY: The call above filled `previous`.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, previous.as_ptr(), ptr::null_mut()) };
    spawned.map(drop)
}

/// Sleeps unless `word` differs from `seen`. It may return early for no reason.
pub fn futex_wait(word: &AtomicU32, seen: u32, timeout: Option<Duration>) {
    let timeout = timeout.map(|timeout| libc::timespec {
        tv_sec: timeout.as_secs() as _,
        tv_nsec: timeout.subsec_nanos().into(),
    });
    let timeout = timeout.as_ref().map_or(ptr::null(), ptr::from_ref);
    let operation = libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG;
    // SAFETY: The kernel only reads the word and the timeout, which outlive the call.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, seen, timeout) };
}

/// Wakes up to `count` threads that sleep on `word`.
pub fn futex_wake(word: &AtomicU32, count: u32) {
    let operation = libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG;
    // SAFETY: The kernel uses the address only as a name.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, count) };
}
