//! The C library's functions, as the host serves them. Nothing that a kernel sends is trusted.

mod calendar;
mod caller;
mod files;
mod format;
mod scan;

use std::ffi::{CStr, CString, c_int};
use std::io::{self, Write};
use std::time::Duration;

use caller::Caller;
pub use files::write_stdout;
use files::{Files, STDOUT};
use format::Reader;
pub use format::format_numbers;
use offramp_backend::FaultKind;

use crate::layout::{Builtin, LANES, Request, Slot};
use crate::output::Output;
use crate::port::{CallError, Port};
use crate::region::Region;

type Result<T> = std::result::Result<T, CallError>;

/// Text that grows past this is measured before more is kept, so that a refusal takes little memory.
const UNMEASURED_BYTES: usize = 16 << 20;

/// What a lane's call returns, and its `errno` if it failed.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    value: i64,
    errno: c_int,
}

impl Outcome {
    /// Runs a function of the host's C library.
    fn of<T: Into<i64>>(function: impl FnOnce() -> T) -> Self {
        // SAFETY: it is this thread's own `errno`.
        unsafe { *libc::__errno_location() = 0 };
        let value = function().into();
        Self { value, errno: io::Error::last_os_error().raw_os_error().unwrap_or(0) }
    }

    fn with(self, value: i64) -> Self {
        Self { value, ..self }
    }
}

impl From<i64> for Outcome {
    fn from(value: i64) -> Self {
        Self { value, errno: 0 }
    }
}

pub struct Services<'a> {
    files: Files<'a>,
    output: &'a Output,
}

impl<'a> Services<'a> {
    pub fn new(output: &'a Output) -> Self {
        Self { files: Files::new(output), output }
    }

    /// Serves one lane after another, and then lets all return.
    pub fn answer(&mut self, builtin: Builtin, port: Port<'_>, region: &Region) -> Result<()> {
        let mut calls = Vec::new();
        let mut port = port.recv(|lane, slot| calls.push((lane, *slot)))?;
        let mut outcomes = [Outcome::default(); LANES];
        for (lane, arguments) in calls {
            let mut caller = Caller::new(port, lane, region);
            outcomes[lane] = self.run(builtin, arguments, &mut caller)?;
            port = caller.into_port();
        }
        let reply = |Outcome { value, errno }| {
            [Request::Return as u64, value as u64, errno as u64, 0, 0, 0, 0, 0]
        };
        port.send(|lane| reply(outcomes[lane])).map(drop)
    }

    fn run(&mut self, builtin: Builtin, arguments: Slot, caller: &mut Caller) -> Result<Outcome> {
        let [a, b, c, d, ..] = arguments;
        let files = &mut self.files;
        let file = |handle| files.get(handle, builtin);
        Ok(match builtin {
            Builtin::Vprintf if a == 0 => Outcome::from(-1),
            Builtin::Vprintf => {
                let (text, count) = format::format(a, b, caller)?;
                files.check_open(STDOUT, builtin)?;
                self.output.hold(&text);
                Outcome::from(count)
            }
            Builtin::Vfprintf => file(a)?.put(&format::format(b, c, caller)?.0),
            Builtin::Vsnprintf => {
                let text = format::format(c, d, caller)?.0;
                store_text(caller, a, b, &text)?;
                Outcome::from(text.len() as i64)
            }
            Builtin::Vsscanf => Outcome::from(scan::scan(a, b, c, caller)?),
            Builtin::Puts => {
                file(STDOUT)?.put(&[&caller.string(a, usize::MAX)?[..], b"\n"].concat())
            }
            Builtin::Fputs => file(b)?.put(&caller.string(a, usize::MAX)?),
            Builtin::Fputc => {
                let written = file(b)?.put(&[a as u8]);
                if written.value < 0 { written } else { written.with((a as u8).into()) }
            }
            Builtin::Fwrite => in_items(b, c, |bytes| file(d)?.write(caller, a, bytes))?,
            Builtin::Fread => in_items(b, c, |bytes| file(d)?.read(caller, a, bytes))?,
            Builtin::Fgets => file(c)?.read_line(caller, a, b as c_int)?,
            Builtin::Fgetc => file(a)?.apply(libc::fgetc),
            Builtin::Ungetc => file(b)?.unget(a as c_int),
            Builtin::Fopen => files.open(&c_string(caller, a)?, &c_string(caller, b)?),
            Builtin::Freopen => {
                let path = (a != 0).then(|| c_string(caller, a)).transpose()?;
                files.reopen(path.as_deref(), &c_string(caller, b)?, c)?
            }
            Builtin::Popen => files.open_command(&c_string(caller, a)?, &c_string(caller, b)?),
            Builtin::Mkstemp => {
                let mut name = c_string(caller, a)?.into_bytes_with_nul();
                let outcome = files.open_unique(&mut name);
                caller.store(a, &name)?;
                outcome
            }
            Builtin::Setvbuf => file(a)?.set_buffering(b as c_int),
            Builtin::Isatty => file(a)?.is_terminal(),
            Builtin::Fclose => files.close(a)?,
            Builtin::Fflush if a == 0 => files.flush_all(),
            Builtin::Fflush => file(a)?.apply(libc::fflush),
            Builtin::Fseek => file(a)?.seek(b as i64, c as c_int),
            Builtin::Ftell => file(a)?.apply(libc::ftell),
            Builtin::Feof => file(a)?.apply(libc::feof),
            Builtin::Ferror => file(a)?.apply(libc::ferror),
            Builtin::Clearerr => file(a)?.clear_error(),
            Builtin::Remove => with_string(libc::remove, &c_string(caller, a)?),
            Builtin::Rename => {
                let (old, new) = (c_string(caller, a)?, c_string(caller, b)?);
                // SAFETY: both are C strings.
                Outcome::of(|| unsafe { libc::rename(old.as_ptr(), new.as_ptr()) })
            }
            // There is a shell.
            Builtin::System if a == 0 => Outcome::from(1),
            Builtin::System => {
                let command = c_string(caller, a)?;
                offramp_os::signals::with_inherited_mask(|| with_string(libc::system, &command))
            }
            Builtin::Strerror => {
                let text = io::Error::from_raw_os_error(a as c_int).to_string();
                let text = text.split(" (os error").next().unwrap_or_default().as_bytes();
                store_text(caller, b, c, text)?;
                Outcome::from(0)
            }
            Builtin::Clock => clock(a as libc::clockid_t),
            Builtin::Localtime => calendar::split(a as i64, b != 0, c, d, caller)?,
            Builtin::Mktime => calendar::join(a, b != 0, caller)?,
            Builtin::Strftime => calendar::format(a, b, c, d, caller)?,
            Builtin::Exit => {
                let status = a as i32;
                let message = format!("a kernel called exit({status})");
                return Err(CallError::of_kind(FaultKind::Exit(status), message));
            }
            Builtin::Abort => {
                return Err(CallError::of_kind(FaultKind::Abort, "a kernel called abort"));
            }
            Builtin::Assert => return Err(report_assertion(arguments, caller)?),
            Builtin::BadFree => {
                let message =
                    format!("a kernel freed {a:#x}, which is not a live result of `malloc`");
                return Err(CallError::of_kind(FaultKind::IllegalAddress, message));
            }
        })
    }
}

fn c_string(caller: &mut Caller, address: u64) -> Result<CString> {
    CString::new(caller.string(address, usize::MAX)?)
        .map_err(|_| CallError::new("a kernel changed a string during a host call"))
}

/// Stores as much of `text` as fits in `room` bytes with its zero.
fn store_text(caller: &mut Caller, address: u64, room: u64, text: &[u8]) -> Result<()> {
    let Some(most) = (room as usize).checked_sub(1) else { return Ok(()) };
    caller.store(address, &[&text[..text.len().min(most)], b"\0"].concat())
}

fn with_string(
    function: unsafe extern "C" fn(*const libc::c_char) -> c_int,
    text: &CStr,
) -> Outcome {
    // SAFETY: the callers' functions need no more than a C string.
    Outcome::of(|| unsafe { function(text.as_ptr()) })
}

/// Counts as `fread` and `fwrite` do.
fn in_items(
    size: u64,
    count: u64,
    transfer: impl FnOnce(usize) -> Result<Outcome>,
) -> Result<Outcome> {
    let bytes =
        size.checked_mul(count).and_then(|bytes| isize::try_from(bytes).ok()).ok_or_else(|| {
            CallError::new(format!(
                "a kernel asked to transfer {count} items of {size} bytes, which is a bad length"
            ))
        })?;
    let outcome = transfer(bytes.unsigned_abs())?;
    Ok(outcome.with(outcome.value.checked_div(size as i64).unwrap_or(0)))
}

fn clock(id: libc::clockid_t) -> Outcome {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only `time`.
    let outcome = Outcome::of(|| unsafe { libc::clock_gettime(id, &mut time) });
    let nanoseconds = Duration::new(time.tv_sec as u64, time.tv_nsec as u32).as_nanos();
    if outcome.value < 0 { outcome } else { outcome.with(nanoseconds as i64) }
}

/// Prints CUDA's message, and gives the fault.
fn report_assertion(arguments: Slot, caller: &mut Caller) -> Result<CallError> {
    let [message, file, line, function, block, thread, ..] = arguments;
    let mut text = |address| match address {
        0 => Ok(String::new()),
        _ => caller
            .string(address, usize::MAX)
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
    };
    let (message, file, function) = (text(message)?, text(file)?, text(function)?);
    let [block, thread] = [block, thread]
        .map(|place| format!("[{},{},{}]", place as u32, (place >> 32) as u16, place >> 48));
    let report = format!(
        "{file}:{line}: {function}: block: {block}, thread: {thread} Assertion `{message}` failed.\n"
    );
    let _ = io::stderr().write_all(report.as_bytes());
    let message = format!("a kernel failed the assertion `{message}` at {file}:{line}");
    Ok(CallError::of_kind(FaultKind::Assert, message))
}
