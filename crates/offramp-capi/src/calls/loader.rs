//! What the `main` of a program built with `--on-device` calls.

use std::ffi::{CStr, c_char, c_int};

use offramp_process::contexts;
use offramp_process::errors::report_once;
use offramp_ptx::image::Image;
use offramp_runtime::{Invocation, Shape};

use crate::errors::conclude;
use crate::types::*;

/// What a shell shows for a program that a signal ended.
const fn killed_by(signal: c_int) -> c_int {
    128 + signal
}

/// # Safety
/// `list` ends in null, and it and its strings are never freed.
unsafe fn strings(list: *const *const c_char) -> Vec<&'static CStr> {
    // SAFETY: reading stops at the null.
    let entries =
        (0..).map(|index| unsafe { *list.add(index) }).take_while(|entry| !entry.is_null());
    // SAFETY: the caller vouches for the strings.
    entries.map(|entry| unsafe { CStr::from_ptr(entry) }).collect()
}

/// Runs the program whose images lie between `start` and `stop`, and returns its status.
#[unsafe(no_mangle)]
unsafe extern "C" fn __offrampRunOnDevice(
    start: *const u8,
    stop: *const u8,
    argv: *const *const c_char,
    envp: *const *const c_char,
    blocks: u32,
    threads: u32,
) -> c_int {
    // SAFETY: the linker put the first two around a section, and the others are `main`'s.
    let (images, arguments, environment) = unsafe {
        (
            std::slice::from_raw_parts(start, stop.addr() - start.addr()),
            strings(argv),
            strings(envp),
        )
    };
    let mut status = 1;
    let error = conclude(|| {
        let context = &contexts::current_device()?.context;
        let image = Image::decode(images, context.properties().compute_capability);
        let image = image.inspect_err(|error| report_once(error));
        let units = image.map_err(|_| cudaErrorInvalidKernelImage)?.units;
        let shape = Shape::new(blocks, threads);
        let invocation = Invocation { arguments: &arguments, environment: &environment, shape };
        let outcome = invocation.run(context, units);
        if let (Err(error), None) = (&outcome, context.fault()) {
            // No program is there to hear of it.
            report_once(error);
        }
        status = outcome?;
        Ok(())
    });
    match error {
        cudaErrorIllegalAddress | cudaErrorMisalignedAddress | cudaErrorHardwareStackError => {
            killed_by(libc::SIGSEGV)
        }
        cudaErrorAssert | cudaErrorLaunchFailure => killed_by(libc::SIGABRT),
        _ => status,
    }
}
