//! Running a checked command as a child, so that a finding in any process under it fails the run.

use std::ffi::{c_int, c_void};
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command, ExitStatus};
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use offramp_check::{exit, mark};
use offramp_toolchain::Scratch;
use rustix::process::{
    DumpableBehavior, Signal, getpid, getppid, set_dumpable_behavior,
    set_parent_process_death_signal,
};

use crate::children;
use crate::orphans::Orphans;

/// How long processes may outlive the command. A daemon never ends.
const PATIENCE: Duration = Duration::from_secs(10);

/// What is sent to a program to end it, or to tell it something.
const FORWARDED: [c_int; 7] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGALRM,
];

/// The child, or zero once it has ended.
static CHILD: AtomicI32 = AtomicI32::new(0);

/// Runs `command`, and ends this process as that ends, but with a failure in place of success if the
/// checker found anything. Returns only if it cannot be run.
fn run(command: &mut Command) -> io::Error {
    match wait_for(command) {
        Ok((status, finding)) => end_as(status, finding),
        Err(error) => error,
    }
}

/// Ends this process as a command did that had this `finding`.
pub fn end_as(status: ExitStatus, finding: Option<String>) -> ! {
    if let Some(finding) = finding {
        // This run may be part of another.
        mark::leave(&finding);
        if status.success() {
            offramp_os::warn(&format!(
                "the checker found an error in a process of this run: {finding}"
            ));
            process::exit(exit::FAILURE);
        }
    }
    if let Some(signal) = status.signal() {
        // A core of this process would overwrite the child's.
        let _ = set_dumpable_behavior(DumpableBehavior::NotDumpable);
        // SAFETY: the default action runs no code.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
        process::exit(128 + signal);
    }
    process::exit(status.code().unwrap_or(exit::FAILURE))
}

/// How the command ended, and the first finding.
pub fn wait_for(command: &mut Command) -> io::Result<(ExitStatus, Option<String>)> {
    let scratch = Scratch::new().map_err(io::Error::other)?;
    let (place, parent) = (scratch.path().join("finding"), getpid());
    let prepare = move || {
        children::restore_inherited();
        // What cannot be forwarded must still end the child.
        set_parent_process_death_signal(Some(Signal::KILL))?;
        if getppid() == Some(parent) { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
    };
    let orphans = Orphans::adopt();
    // SAFETY: it makes only system calls, and neither locks nor allocates.
    let child = unsafe { command.env(mark::VARIABLE, &place).pre_exec(prepare) }.spawn()?;

    // Only now, so that the child still ignores what this process was started ignoring.
    CHILD.store(child.id().cast_signed(), Relaxed);
    let inherited = FORWARDED.map(forward);
    let status = Orphans::wait_for_command(&child)?;
    CHILD.store(0, Relaxed);
    for (signal, action) in FORWARDED.into_iter().zip(inherited) {
        // SAFETY: this program has no other handlers, so the action runs no code.
        unsafe { libc::signal(signal, action) };
    }

    let left = orphans.wait(PATIENCE, || !status.success() || mark::read(&place).is_some());
    if !left.is_empty() {
        let (seconds, names) = (PATIENCE.as_secs(), left.join(", "));
        offramp_os::warn(&format!(
            "warning: still running {seconds} seconds after the command, and no longer watched \
             for findings: {names}"
        ));
    }
    Ok((status, mark::read(&place)))
}

/// Gives the action that `signal` had.
fn forward(signal: c_int) -> libc::sighandler_t {
    extern "C" fn handle(signal: c_int, details: *mut libc::siginfo_t, _: *mut c_void) {
        let child = CHILD.load(Relaxed);
        // SAFETY: the kernel passes valid details, and these calls are allowed in a handler.
        unsafe {
            let is_for_the_child = match (*details).si_code {
                // A terminal's keys reach the child by themselves.
                libc::SI_KERNEL => signal != libc::SIGINT && signal != libc::SIGQUIT,
                _ => (*details).si_pid() != child,
            };
            if child != 0 && is_for_the_child {
                libc::kill(child, signal);
            }
        }
    }

    // SAFETY: zeros are a valid action, and the handler has the signature that the flags announce.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = handle as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        let mut old: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, &action, &mut old);
        old.sa_sigaction
    }
}

/// Replaces this process with `command`, which inherits what we did, or supervises it if it
/// `is_checked`. Returns only on failure.
pub fn exec(command: &mut Command, is_checked: bool) -> io::Error {
    if is_checked {
        return run(command);
    }
    children::restore_inherited();
    command.exec()
}
