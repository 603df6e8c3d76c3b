//! Running device code so that its crashes stop the device and not the process.
//!
//! Device code runs under a [`guard`]. A fault, or a call of [`stop`], makes the guard return at
//! once and abandons the frames above it, so none of those may own anything or hold a lock. Code
//! that does runs [`unguarded`].

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::mem::{self, MaybeUninit};
use std::ptr;
use std::sync::OnceLock;

use offramp_backend::{Fault, FaultKind};
use offramp_check::memory;

use crate::arch;
use crate::memory::Stack;

/// The signals that an instruction can raise.
pub const SIGNALS: [c_int; 5] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP];
const SIGNAL_STACK_BYTES: usize = 128 << 10;

/// Why device code did not run to its end.
#[derive(Debug, PartialEq, Eq)]
pub enum Stop {
    /// It saw that the device has a fault.
    Cancelled,
    /// An instruction raised a signal.
    Signal { number: c_int, code: c_int, address: usize },
    /// It did what the text says, which follows the kernel's name in a sentence.
    Fault(FaultKind, String),
    /// The checker found this, and has reported it.
    Found(Fault),
}

impl Stop {
    pub fn out_of_memory() -> Self {
        Self::Fault(FaultKind::Trap, "found no memory for its stacks and frames".into())
    }
}

struct Guard {
    landing: Cell<usize>,
    stop: Cell<Option<Stop>>,
}

thread_local! {
    /// Not null exactly while this thread runs device code.
    static GUARD: Cell<*const Guard> = const { Cell::new(ptr::null()) };
}

static PREVIOUS_HANDLERS: OnceLock<[libc::sigaction; SIGNALS.len()]> = OnceLock::new();

/// Runs device code, on `stack` if there is one.
///
/// # Safety
/// This thread is [`Prepared`], nothing else uses the stack, and `body` can be abandoned wherever
/// it may fault or stop.
#[inline]
pub unsafe fn guard<T>(stack: Option<&Stack>, body: impl FnOnce() -> T) -> Result<T, Stop> {
    let guard = Guard { landing: Cell::new(0), stop: Cell::new(None) };
    let outer = GUARD.replace(&guard);
    // SAFETY: The caller vouches for the stack.
    let result = unsafe { call(stack.map_or(0, Stack::top), guard.landing.as_ptr(), body) };
    GUARD.set(outer);
    result.ok_or_else(|| guard.stop.take().unwrap_or(Stop::Cancelled))
}

/// Makes the innermost [`guard`] return `reason`.
///
/// # Safety
/// The caller is device code, and no frame above the guard has anything to drop.
pub unsafe fn stop(reason: Stop) -> ! {
    // SAFETY: Device code runs only under a guard, whose call is in progress.
    unsafe {
        let guard = &*GUARD.get();
        guard.stop.set(Some(reason));
        arch::land(guard.landing.get())
    }
}

/// Runs host code for device code: on the thread's own stack, which the kernel cannot have used
/// up, and with its crashes left to the program's handlers.
///
/// # Safety
/// The caller is device code, under a guard that was given a stack.
pub unsafe fn unguarded<T>(body: impl FnOnce() -> T) -> T {
    // The switch must not overflow the stack once faults are no longer claimed, so the guard is
    // lifted on the other side.
    let lifted = || {
        let guard = GUARD.replace(ptr::null());
        let result = body();
        GUARD.set(guard);
        result
    };
    // SAFETY: The guard has moved to another stack, so all below its landing is free. Nothing can
    // land in this call, since no guard knows of it.
    unsafe { call((*GUARD.get()).landing.get(), &mut 0, lifted).unwrap_unchecked() }
}

/// Calls `body` through [`arch::call_on_stack`], and gives `None` if that call was landed in.
#[inline]
unsafe fn call<T, F: FnOnce() -> T>(stack: usize, landing: *mut usize, body: F) -> Option<T> {
    unsafe extern "C" fn enter<T, F: FnOnce() -> T>(data: *mut c_void) {
        // SAFETY: `call` passes its pair, which it leaves alone meanwhile.
        let (body, result) = unsafe { &mut *data.cast::<(Option<F>, Option<T>)>() };
        *result = body.take().map(|body| body());
    }
    let mut data = (Some(body), None);
    // SAFETY: The caller vouches for the stack, and a panic in `enter` aborts.
    unsafe { arch::call_on_stack((&raw mut data).cast(), enter::<T, F>, stack, landing) };
    data.1
}

/// Shows that the faults of this thread reach our handler, even when its stack is full.
pub struct Prepared {
    signal_stack: Option<Stack>,
}

impl Prepared {
    /// Fails if the thread blocks such signals, or if there is no memory.
    pub fn new() -> Option<Self> {
        install_handlers();
        let mut blocked = MaybeUninit::uninit();
        // SAFETY: The first call only fills the set.
        let deaf = unsafe {
            libc::pthread_sigmask(libc::SIG_BLOCK, ptr::null(), blocked.as_mut_ptr());
            SIGNALS.into_iter().any(|signal| libc::sigismember(blocked.as_ptr(), signal) == 1)
        };
        if deaf {
            return None;
        }
        if current_signal_stack().ss_flags & libc::SS_DISABLE == 0 {
            return Some(Self { signal_stack: None });
        }
        let stack = Stack::new(SIGNAL_STACK_BYTES)?;
        let range = stack.range();
        let wanted = libc::stack_t { ss_sp: range.start as _, ss_flags: 0, ss_size: range.len() };
        // SAFETY: The stack stays mapped until `drop` has withdrawn it.
        let installed = unsafe { libc::sigaltstack(&wanted, ptr::null_mut()) } == 0;
        installed.then_some(Self { signal_stack: Some(stack) })
    }
}

impl Drop for Prepared {
    fn drop(&mut self) {
        let Some(stack) = &self.signal_stack else { return };
        let current = current_signal_stack();
        if current.ss_sp as usize == stack.range().start {
            let none = libc::stack_t { ss_flags: libc::SS_DISABLE, ..current };
            // SAFETY: Withdrawing a signal stack touches no memory.
            unsafe { libc::sigaltstack(&none, ptr::null_mut()) };
        }
    }
}

fn current_signal_stack() -> libc::stack_t {
    let mut stack = libc::stack_t { ss_sp: ptr::null_mut(), ss_flags: 0, ss_size: 0 };
    // SAFETY: This only fills `stack`.
    unsafe { libc::sigaltstack(ptr::null(), &mut stack) };
    stack
}

pub fn install_handlers() {
    PREVIOUS_HANDLERS.get_or_init(|| SIGNALS.map(install_handler));
}

fn install_handler(signal: c_int) -> libc::sigaction {
    // SAFETY: Zeros are a valid action with an empty mask, and `handle` has the type that
    // `SA_SIGINFO` asks for.
    unsafe {
        let (mut action, mut previous): (libc::sigaction, libc::sigaction) = mem::zeroed();
        action.sa_sigaction = handle as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(signal, &action, &mut previous);
        previous
    }
}

type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

unsafe extern "C" fn handle(number: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: The kernel passes valid pointers, and a guard outlives its mention in `GUARD`.
    unsafe {
        let code = (*info).si_code;
        // Codes above zero come from an instruction, and the others from `kill` and its like.
        let address = (*info).si_addr() as usize;
        match GUARD.get().as_ref().filter(|_| code > 0) {
            Some(guard) => {
                guard.stop.set(Some(Stop::Signal { number, code, address }));
                arch::land_after_signal(&mut *context.cast(), guard.landing.get());
            }
            // Only the checker knows of any.
            None if number == libc::SIGSEGV
                && code > 0
                && memory::is_device_memory(address as u64) =>
            {
                memory::report_host_access(
                    address as u64,
                    arch::faulting_instruction(&*context.cast()),
                )
            }
            None => forward(number, info, context),
        }
    }
}

/// Does with a signal what would have been done without us.
unsafe fn forward(number: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let position = SIGNALS.iter().position(|&signal| signal == number);
    let previous = PREVIOUS_HANDLERS.get().zip(position).map(|(all, position)| &all[position]);
    let (handler, flags) = previous.map_or((libc::SIG_DFL, 0), |it| (it.sa_sigaction, it.sa_flags));
    // SAFETY: The flags tell the type of the handler, which gets the kernel's own arguments. All
    // other calls are allowed in a signal handler.
    unsafe {
        let sent = (*info).si_code <= 0;
        match handler {
            libc::SIG_IGN if sent => {}
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::signal(number, libc::SIG_DFL);
                // A fault repeats by itself when we return, with its true address. A breakpoint
                // does not.
                if sent || number == libc::SIGTRAP {
                    libc::raise(number);
                }
            }
            _ => {
                if flags & libc::SA_RESETHAND != 0 {
                    libc::signal(number, libc::SIG_DFL);
                }
                if flags & libc::SA_SIGINFO != 0 {
                    mem::transmute::<usize, Handler>(handler)(number, info, context);
                } else {
                    mem::transmute::<usize, unsafe extern "C" fn(c_int)>(handler)(number);
                }
            }
        }
    }
}
