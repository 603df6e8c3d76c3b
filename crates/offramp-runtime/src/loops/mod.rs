//! What a program built with `--auto` calls to run a region of its loops as kernels.
//!
//! The program has checked that the region's model is true. [`begin`] checks the
//! rest, and gets the device ready. The program then launches its kernels, and ends the run. Until
//! host memory has changed, any failure just sends it to its original loops.

mod arrays;
mod interface;
mod memory;
mod mirror;
mod profit;
mod run;
mod spans;
mod state;
mod trials;

use std::ffi::c_void;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};

use interface::VERSION;
pub use interface::{Call, Region};
use offramp_os::warn;
pub use run::Run;

use crate::{Address, Context};

/// Where regions get their device.
pub trait Devices {
    /// Fails if this thread may not use one.
    fn admit(&self) -> crate::Result<()>;

    /// Whether one has been opened already.
    fn has_opened(&self) -> bool;

    /// The thread's device, which this opens if need be.
    fn current(&self) -> crate::Result<Arc<Context>>;
}

/// What decides whether a region that could be offloaded is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Policy {
    Profit,
    Always,
    Never,
}

struct Settings {
    policy: Policy,
    logs: bool,
}

static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    fn choose<T: Copy>(name: &str, choices: &[(&str, T)]) -> T {
        let value = std::env::var_os(name).filter(|value| !value.is_empty());
        let Some(value) = value else { return choices[0].1 };
        choices.iter().find(|(word, _)| value == *word).map_or_else(
            || {
                let words: Vec<_> = choices.iter().map(|(word, _)| format!("`{word}`")).collect();
                warn(&format!(
                    "warning: {name} is ignored, as it is not one of {}",
                    words.join(", ")
                ));
                choices[0].1
            },
            |choice| choice.1,
        )
    }
    let policies =
        [("profit", Policy::Profit), ("always", Policy::Always), ("never", Policy::Never)];
    Settings {
        policy: choose("OFFRAMP_AUTO", &policies),
        logs: choose("OFFRAMP_AUTO_LOG", &[("0", false), ("1", true)]),
    }
});

/// Why the original loops run.
enum Refusal {
    Because(&'static str),
    Detailed(String),
}

impl From<crate::Error> for Refusal {
    fn from(error: crate::Error) -> Self {
        Self::Detailed(error.to_string())
    }
}

impl Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Because(why) => why,
            Self::Detailed(why) => why,
        })
    }
}

fn log(region: &Region, what: std::fmt::Arguments<'_>) {
    if SETTINGS.logs {
        warn(&format!("{}: {what}", region.place));
    }
}

/// The program must find `errno` as its own loops would have left it.
fn guarded<T>(body: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    // SAFETY: this is the calling thread's own `errno`.
    let (place, errno) = unsafe { (libc::__errno_location(), *libc::__errno_location()) };
    let result = catch_unwind(AssertUnwindSafe(body));
    // SAFETY: as above.
    unsafe { *place = errno };
    result.unwrap_or(Err(Refusal::Because("offramp met a fault of its own")))
}

/// Whether this thread rounds to nearest, keeps subnormals and masks exceptions, as kernels do.
fn has_default_arithmetic(may_flush: bool) -> bool {
    const DEFAULT: u32 = 0x1f80;
    const STATUS_FLAGS: u32 = 0x3f;
    const FLUSHING: u32 = 0x8040;
    let mut control = 0u32;
    // SAFETY: it only stores four bytes in `control`.
    unsafe { std::arch::asm!("stmxcsr [{}]", in(reg) &raw mut control, options(nostack)) };
    control & !STATUS_FLAGS & !(if may_flush { FLUSHING } else { 0 }) == DEFAULT
}

/// Gives nothing if the original loops are to run. There is no `call` if the model is not true.
///
/// `-ffast-math` makes a program flush subnormal numbers from its start, so a file that is built with
/// it `may_flush`.
///
/// # Safety
/// `call` describes the arrays that the region is about to use, and its tables outlive the run.
pub unsafe fn begin(
    devices: &dyn Devices,
    region: &'static Region,
    call: Option<&Call>,
    may_flush: bool,
) -> Option<Box<Run>> {
    if region.file.version > VERSION {
        return None;
    }
    let begin = || {
        let Settings { policy, logs } = *SETTINGS;
        memory::end_peeking()?;
        match policy {
            Policy::Profit if !logs => region.least_cycles.store(profit::LEAST_CYCLES, Relaxed),
            Policy::Never if !logs => region.least_cycles.store(i64::MAX, Relaxed),
            _ => {}
        }
        let why = "a subscript leaves its dimension, an integer wraps or is too large, or a loop never ends";
        let call = call.ok_or(Refusal::Because(why))?;
        if policy == Policy::Never {
            return Err(Refusal::Because("OFFRAMP_AUTO is `never`"));
        } else if !has_default_arithmetic(may_flush) {
            return Err(Refusal::Because("the floating-point mode is not the default"));
        }
        // SAFETY: the program keeps its tables until it has ended the run, and only reads them.
        let (arrays, kernels) = unsafe { call.tables() };
        let original_cycles = (policy == Policy::Profit).then_some(call.original_cycles);
        Run::begin(devices, region, arrays, kernels, original_cycles).map(Box::new)
    };
    guarded(|| begin().inspect_err(|why| log(region, format_args!("ran on the host: {why}")))).ok()
}

/// Hears that the original loops have ended, after [`begin`] or [`Run::end`] left a call to them.
pub fn end_on_host(region: &Region) {
    let _ = guarded(|| {
        trials::Timing::end_on_host(region);
        memory::end_peeking()
    });
}

/// The pointer at `address`, or null if that cannot be read. The program lists rows with it that its
/// loops may never reach.
pub fn peek(address: Address) -> Address {
    guarded(|| Ok(memory::peek(address))).unwrap_or(0)
}

/// Brings back the arrays that this thread's regions have left on a device.
///
/// # Safety
/// The host has used none of them since.
pub unsafe fn flush() {
    let flushed = guarded(|| {
        let Some(mut mirror) = mirror::KEPT.take() else { return Ok(()) };
        // SAFETY: the contract is the same.
        unsafe { mirror.flush() }?;
        if SETTINGS.logs {
            warn(&format!(
                "the arrays that stayed on the device came back: bytes out {}",
                mirror.bytes_copied[1]
            ));
        }
        Ok(())
    });
    if let Err(why) = flushed {
        warn(&format!("error: the arrays of offloaded loops are lost on the device: {why}"));
        std::process::abort()
    }
}

impl Run {
    /// Launches a kernel for the points from the first to the last coordinate on each axis.
    ///
    /// # Safety
    /// `arguments` has the address of each of the kernel's own parameters.
    pub unsafe fn launch(
        &mut self,
        kernel: usize,
        points: &[[i64; 2]; 3],
        arguments: *const *const c_void,
    ) {
        if self.failure.is_none() {
            // SAFETY: the contract is the same.
            let launch = || unsafe { self.launch_in_pieces(kernel, points, arguments) };
            self.failure = guarded(launch).err();
        }
    }

    /// Returns whether the region has run. If not, host memory is as it was.
    pub fn end(mut self) -> bool {
        let ended = guarded(move || {
            let (region, result) = (self.region, self.finish());
            match &result {
                Ok(()) => log(region, format_args!("ran on the device: {self}")),
                Err(why) if self.has_changed_host => {
                    warn(&format!(
                        "error: the loops at {} failed on the device: {why}",
                        region.place
                    ));
                    std::process::abort()
                }
                Err(why) => log(region, format_args!("ran on the host: {why}")),
            }
            result
        });
        ended.is_ok()
    }
}
