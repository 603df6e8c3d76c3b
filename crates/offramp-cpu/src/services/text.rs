//! `printf` and `assert`.

use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use offramp_backend::FaultKind;

use super::format::{Reader, format};
use super::on_host;
use crate::execute::State;
use crate::trap::{self, Stop};

unsafe extern "C" {
    static mut stdout: *mut libc::FILE;
}

/// The C library's standard output, which keeps what kernels print in order with what the program
/// does.
#[derive(Default)]
pub struct Output {
    written: AtomicU64,
    flushed: AtomicU64,
}

impl Output {
    fn write(&self, text: &[u8]) {
        // SAFETY: The stream is the C library's own, which locks it for the one call.
        unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout) };
        self.written.fetch_add(1, SeqCst);
    }

    /// Passes on what kernels have printed, for programs that write by other means.
    #[inline]
    pub fn flush(&self) {
        let written = self.written.load(SeqCst);
        if self.flushed.load(SeqCst) < written {
            // SAFETY: As above.
            unsafe { libc::fflush(stdout) };
            self.flushed.fetch_max(written, SeqCst);
        }
    }
}

/// Reads through pointers that a kernel passed, which may lead nowhere.
///
/// It is made only inside a service, on a thread that is prepared for faults.
struct DeviceMemory(());

impl DeviceMemory {
    fn byte(address: u64) -> u8 {
        // SAFETY: The callers guard this. To Rust a volatile read is input, which may trap.
        unsafe { (address as *const u8).read_volatile() }
    }
}

impl Reader for DeviceMemory {
    fn bytes(&self, address: u64, count: usize) -> Result<Vec<u8>, Stop> {
        let mut bytes = vec![0; count];
        let read = || {
            for (offset, byte) in (0..).zip(&mut bytes) {
                *byte = Self::byte(address.wrapping_add(offset));
            }
        };
        // SAFETY: The thread is prepared, and the loop owns nothing.
        unsafe { trap::guard(None, read) }.map(|()| bytes)
    }

    fn string(&self, address: u64, most: usize) -> Result<Vec<u8>, Stop> {
        let goes_on = |&offset: &usize| Self::byte(address.wrapping_add(offset as u64)) != 0;
        // SAFETY: As above.
        let length = unsafe { trap::guard(None, || (0..most).take_while(goes_on).count()) }?;
        self.bytes(address, length)
    }
}

pub unsafe extern "C" fn vprintf(state: *mut State, template: u64, arguments: u64) -> i32 {
    if template == 0 {
        return -1;
    }
    // SAFETY: The caller is device code.
    unsafe {
        on_host(state, |_, device| {
            let memory = DeviceMemory(());
            let (text, count) = format(&memory.string(template, usize::MAX)?, arguments, &memory)?;
            device.output.write(&text);
            Ok(count)
        })
    }
}

pub unsafe extern "C" fn assert_fail(
    state: *mut State,
    thread: u32,
    message: u64,
    file: u64,
    line: u32,
    function: u64,
) {
    let text = |address| match address {
        0 => Ok(String::new()),
        _ => DeviceMemory(())
            .string(address, usize::MAX)
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
    };
    let report = |state: &State| {
        let (message, file, function) = (text(message)?, text(file)?, text(function)?);
        let ([x, y, z], [width, height, _]) = (state.block.index, state.shape);
        let (i, j, k) = (thread % width, thread / width % height, thread / width / height);
        let report = format!(
            "{file}:{line}: {function}: block: [{x},{y},{z}], thread: [{i},{j},{k}] \
             Assertion `{message}` failed.\n"
        );
        let _ = std::io::stderr().write_all(report.as_bytes());
        let deed = format!("failed the assertion `{message}` at {file}:{line}");
        Err(Stop::Fault(FaultKind::Assert, deed))
    };
    // SAFETY: The caller is device code.
    unsafe { on_host(state, |state, _| report(state)) }
}
