//! The streams that kernels use. To them a `FILE *` is a number, which is never used again.

use std::collections::{HashMap, HashSet};
use std::ffi::{CStr, c_int};

use libc::FILE;

use super::caller::Caller;
use super::{Outcome, Result};
use crate::layout::Builtin;
use crate::output::Output;
use crate::port::CallError;

const STDIN: u64 = 1;
pub const STDOUT: u64 = 2;
const STDERR: u64 = 3;

unsafe extern "C" {
    static mut stdin: *mut FILE;
    static mut stdout: *mut FILE;
    static mut stderr: *mut FILE;
    fn flockfile(stream: *mut FILE);
    fn funlockfile(stream: *mut FILE);
}

/// Writes `texts` to the C library's standard output in one piece, and flushes it.
pub fn write_stdout(texts: &[&[u8]]) {
    // SAFETY: the stream is the C library's own, and `File` unlocks it.
    let file = unsafe {
        let stream = stdout;
        flockfile(stream);
        File { stream, output: None }
    };
    texts.iter().for_each(|text| _ = file.put(text));
    file.apply(libc::fflush);
}

pub struct Files<'a> {
    output: &'a Output,
    /// Null stands for a standard stream, which the program may replace at any time.
    open: HashMap<u64, *mut FILE>,
    /// Those that lead to a command.
    commands: HashSet<u64>,
    last_handle: u64,
}

/// An open stream, locked so that one call's data stays in one piece.
pub struct File<'a> {
    stream: *mut FILE,
    /// If it is standard output.
    output: Option<&'a Output>,
}

impl<'a> Files<'a> {
    pub fn new(output: &'a Output) -> Self {
        let open = [STDIN, STDOUT, STDERR].map(|handle| (handle, std::ptr::null_mut())).into();
        Self { output, open, commands: HashSet::new(), last_handle: STDERR }
    }

    /// Gives the table's entry.
    pub fn check_open(&self, handle: u64, function: Builtin) -> Result<*mut FILE> {
        let Some(&opened) = self.open.get(&handle) else {
            let function = <&str>::from(function).to_lowercase();
            let was_open = (STDIN..=self.last_handle).contains(&handle);
            let problem = if was_open { "is closed" } else { "was never opened" };
            return Err(CallError::new(format!(
                "a kernel called {function} with the FILE * {handle:#x}, which {problem}"
            )));
        };
        Ok(opened)
    }

    pub fn get(&self, handle: u64, function: Builtin) -> Result<File<'_>> {
        let opened = self.check_open(handle, function)?;
        // SAFETY: the C library sets these before any of our code runs.
        let stream = unsafe {
            match handle {
                STDIN => stdin,
                STDOUT => stdout,
                STDERR => stderr,
                _ => opened,
            }
        };
        // SAFETY: the stream is open, and stays so while the table is borrowed.
        unsafe { flockfile(stream) };
        Ok(File { stream, output: (handle == STDOUT).then_some(self.output) })
    }

    pub fn open(&mut self, path: &CStr, mode: &CStr) -> Outcome {
        // SAFETY: both are C strings.
        self.add(|| unsafe { libc::fopen(path.as_ptr(), mode.as_ptr()) })
    }

    /// As `popen`.
    pub fn open_command(&mut self, command: &CStr, mode: &CStr) -> Outcome {
        // SAFETY: both are C strings.
        let start = || unsafe { libc::popen(command.as_ptr(), mode.as_ptr()) };
        let outcome = offramp_os::signals::with_inherited_mask(|| self.add(start));
        self.commands.extend((outcome.value != 0).then_some(outcome.value as u64));
        outcome
    }

    /// As `mkstemp`. The name ends in a zero.
    pub fn open_unique(&mut self, name: &mut [u8]) -> Outcome {
        assert_eq!(name.last(), Some(&0));
        // SAFETY: it is a C string, and the stream takes over the new descriptor.
        self.add(|| unsafe {
            match libc::mkstemp(name.as_mut_ptr().cast()) {
                ..0 => std::ptr::null_mut(),
                descriptor => libc::fdopen(descriptor, c"w+".as_ptr()),
            }
        })
    }

    /// As `freopen`. If that fails, the stream is closed.
    pub fn reopen(&mut self, path: Option<&CStr>, mode: &CStr, handle: u64) -> Result<Outcome> {
        if self.commands.contains(&handle) {
            return Err(CallError::new("a kernel called freopen with a FILE * from popen"));
        }
        let file = self.get(handle, Builtin::Freopen)?;
        let path = path.map_or(std::ptr::null(), CStr::as_ptr);
        // SAFETY: the stream is open. The GNU C library never frees it here, so it can be unlocked.
        let outcome =
            Outcome::of(|| unsafe { !libc::freopen(path, mode.as_ptr(), file.stream).is_null() });
        drop(file);
        if outcome.value == 0 {
            return self.close(handle).map(|_| outcome);
        }
        Ok(Outcome::from(handle as i64))
    }

    fn add(&mut self, open: impl FnOnce() -> *mut FILE) -> Outcome {
        let mut stream = std::ptr::null_mut();
        let outcome = Outcome::of(|| {
            stream = open();
            0
        });
        if stream.is_null() {
            return outcome;
        }
        self.last_handle += 1;
        self.open.insert(self.last_handle, stream);
        Outcome::from(self.last_handle as i64)
    }

    /// A standard stream is the host's too, so it is closed only to kernels.
    pub fn close(&mut self, handle: u64) -> Result<Outcome> {
        let flushed = self.get(handle, Builtin::Fclose)?.apply(libc::fflush);
        let opened = self.open.remove(&handle).filter(|stream| !stream.is_null());
        let close = if self.commands.remove(&handle) { libc::pclose } else { libc::fclose };
        // SAFETY: it has left the table, so this is its last use.
        let closed = opened.map(|stream| Outcome::of(|| unsafe { close(stream) }));
        Ok(closed.filter(|_| flushed.value == 0).unwrap_or(flushed))
    }

    pub fn flush_all(&self) -> Outcome {
        let writable = self.open.keys().filter(|&&handle| handle != STDIN);
        let files = writable.filter_map(|&handle| self.get(handle, Builtin::Fflush).ok());
        let outcomes = files.map(|file| file.apply(libc::fflush));
        outcomes.min_by_key(|outcome| outcome.value).unwrap_or_default()
    }
}

impl Drop for Files<'_> {
    fn drop(&mut self) {
        for handle in Vec::from_iter(self.open.keys().copied().filter(|&handle| handle > STDERR)) {
            let _ = self.close(handle);
        }
    }
}

impl File<'_> {
    /// Calls a function that needs nothing but an open stream, and leaves it open.
    pub fn apply<T: Into<i64>>(&self, function: unsafe extern "C" fn(*mut FILE) -> T) -> Outcome {
        // SAFETY: the stream is open.
        Outcome::of(|| unsafe { function(self.stream) })
    }

    /// Gives the length, or -1.
    pub fn put(&self, text: &[u8]) -> Outcome {
        Outcome::of(|| if self.write_some(text) == text.len() { text.len() as i64 } else { -1 })
    }

    pub fn write(&self, caller: &mut Caller, address: u64, bytes: usize) -> Result<Outcome> {
        let mut total = Outcome::default();
        caller.fetch(address, bytes, |chunk| {
            let written = Outcome::of(|| self.write_some(chunk) as i64);
            total = written.with(total.value + written.value);
            written.value as usize == chunk.len()
        })?;
        Ok(total)
    }

    pub fn read(&self, caller: &mut Caller, address: u64, bytes: usize) -> Result<Outcome> {
        let mut total = Outcome::default();
        caller.store_with(address, bytes, |room| {
            // SAFETY: the stream is open, and the room is part of the staging area.
            let read = Outcome::of(|| unsafe {
                libc::fread(room.cast(), 1, room.len(), self.stream) as i64
            });
            total = read.with(total.value + read.value);
            read.value as usize
        })?;
        Ok(total)
    }

    /// As `fgets`.
    pub fn read_line(&self, caller: &mut Caller, address: u64, size: c_int) -> Result<Outcome> {
        let Some(most) = usize::try_from(size).ok().and_then(|size| size.checked_sub(1)) else {
            return Ok(Outcome { value: 0, errno: libc::EINVAL });
        };
        let (mut line, mut last) = (Vec::new(), Outcome::default());
        while line.len() < most && line.last() != Some(&b'\n') {
            last = self.apply(libc::fgetc);
            let Ok(byte) = u8::try_from(last.value) else { break };
            line.push(byte);
        }
        if last.value < 0 && (line.is_empty() || last.errno != 0) {
            return Ok(last.with(0));
        }
        line.push(0);
        caller.store(address, &line)?;
        Ok(Outcome::from(address as i64))
    }

    pub fn unget(&self, byte: c_int) -> Outcome {
        // SAFETY: the stream is open.
        Outcome::of(|| unsafe { libc::ungetc(byte, self.stream) })
    }

    pub fn seek(&self, offset: i64, whence: c_int) -> Outcome {
        // SAFETY: the stream is open.
        Outcome::of(|| unsafe { libc::fseek(self.stream, offset, whence) })
    }

    pub fn set_buffering(&self, mode: c_int) -> Outcome {
        // SAFETY: the stream is open, and the C library provides the buffer.
        Outcome::of(|| unsafe { libc::setvbuf(self.stream, std::ptr::null_mut(), mode, 0) })
    }

    pub fn is_terminal(&self) -> Outcome {
        // SAFETY: the stream is open.
        Outcome::of(|| unsafe { libc::isatty(libc::fileno(self.stream)) })
    }

    pub fn clear_error(&self) -> Outcome {
        // SAFETY: the stream is open.
        unsafe { libc::clearerr(self.stream) };
        Outcome::default()
    }

    /// The bytes are a slice, or part of the staging area.
    fn write_some(&self, bytes: *const [u8]) -> usize {
        // SAFETY: the stream is open, and the bytes are readable.
        let written = unsafe { libc::fwrite(bytes.cast(), 1, bytes.len(), self.stream) };
        self.output.inspect(|output| output.note_write());
        written
    }
}

impl Drop for File<'_> {
    fn drop(&mut self) {
        // SAFETY: this thread locked it in `get`.
        unsafe { funlockfile(self.stream) };
    }
}
