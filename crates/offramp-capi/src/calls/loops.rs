//! What a program built with `--auto` calls. `support.h` in `offramp-loops` declares it.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use offramp_process::{contexts, devices, fork};
use offramp_runtime::loops::{Call, Devices, Region, Run, begin, end_on_host, flush, peek};
use offramp_runtime::{Address, Context, Result};

struct OfThisProcess;

impl Devices for OfThisProcess {
    fn admit(&self) -> Result<()> {
        fork::admit()
    }

    fn has_opened(&self) -> bool {
        devices::has_opened()
    }

    fn current(&self) -> Result<Arc<Context>> {
        Ok(contexts::peek_device()?.context.clone())
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __offrampLoopsBegin(
    region: &'static Region,
    call: Option<&Call>,
) -> Option<Box<Run>> {
    // SAFETY: the program describes the arrays that the region is about to use.
    unsafe { begin(&OfThisProcess, region, call, false) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __offrampLoopsBeginFastMath(
    region: &'static Region,
    call: Option<&Call>,
) -> Option<Box<Run>> {
    // SAFETY: as above.
    unsafe { begin(&OfThisProcess, region, call, true) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __offrampLoopsLaunch(
    run: &mut Run,
    kernel: usize,
    points: &[[i64; 2]; 3],
    arguments: *const *const c_void,
) {
    // SAFETY: the program gives an address for each of the kernel's own parameters.
    unsafe { run.launch(kernel, points, arguments) }
}

#[unsafe(no_mangle)]
extern "C" fn __offrampLoopsEnd(run: Box<Run>) -> c_int {
    run.end().into()
}

#[unsafe(no_mangle)]
extern "C" fn __offrampLoopsHostEnd(region: &Region) {
    end_on_host(region);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __offrampLoopsFlush() {
    // SAFETY: the program calls this before it uses an array that it let a device keep.
    unsafe { flush() }
}

#[unsafe(no_mangle)]
extern "C" fn __offrampLoopsPeek(address: Address) -> Address {
    peek(address)
}
