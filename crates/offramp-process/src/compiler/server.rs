//! The child's side.

use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use offramp_abi::compile::{CompileError, Compiler, Effort, Request, SourceReply, SourceRequest};

use super::messages::{Question, Reply, receive, send};

const MAX_RESIDENT_BYTES: u64 = 2 << 30;
const WATCH_INTERVAL: Duration = Duration::from_millis(50);

/// Compiles source.
type FrontEnd = fn(&SourceRequest) -> SourceReply;

/// Takes over this process, and answers a [`ChildCompiler`](super::ChildCompiler) until it goes away.
///
/// Call it before the process has started a thread or opened a file.
pub fn serve_compiler(compiler: &dyn Compiler, front_end: FrontEnd) -> io::Result<()> {
    if UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?).local_addr().is_err() {
        return Err(io::Error::other("this command is for programs built by offramp to run"));
    }
    detach()?;
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    end_with_client();
    match serve(&socket, compiler, front_end) {
        Err(error)
            if matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) =>
        {
            Ok(())
        }
        result => result,
    }
}

/// Leaves the host program with no child to find in `wait`, and none that holds its pipes open.
fn detach() -> io::Result<()> {
    let names = std::fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = names.filter_map(|it| it.file_name().to_str()?.parse().ok()).collect();
    // SAFETY: with one thread the copy is whole, and with no open file nothing here owns the
    // descriptors.
    unsafe {
        open.into_iter().filter(|&it| it > libc::STDERR_FILENO).for_each(|it| _ = libc::close(it));
        // If the program ignores this signal then so do we, and could not wait for the linker.
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => Ok(()),
            _ => libc::_exit(0),
        }
    }
}

/// Ends the process when the socket closes, even in the middle of a kernel.
fn end_with_client() {
    let watch = || {
        let (fd, events) = (io::stdin().as_raw_fd(), libc::POLLRDHUP);
        // SAFETY: the first call gets one entry, and nobody needs what the second cuts short.
        unsafe {
            while libc::poll(&mut libc::pollfd { fd, events, revents: 0 }, 1, -1) < 1 {}
            libc::_exit(0)
        }
    };
    // Without the thread it ends after the kernel.
    let _ = std::thread::Builder::new().stack_size(64 << 10).spawn(watch);
}

pub(super) fn serve(
    socket: &UnixStream,
    compiler: &dyn Compiler,
    front_end: FrontEnd,
) -> io::Result<()> {
    let cpu = std::env::var(super::CPU_VARIABLE).unwrap_or_default();
    while let Some(question) = receive(socket)? {
        match question {
            Question::Cpu(request) => {
                let mut request = Request::clone(&request);
                request.cpu = offramp_cpu::cpu_meant(&request.cpu, &cpu).into();
                send(socket, &compile(socket, compiler, &request))?;
            }
            Question::Source(request) => {
                // If the program's folder is gone, so are the files that it names there.
                let _ = std::env::set_current_dir(&request.folder);
                send::<Reply<_>>(socket, &Ok(front_end(&request)))?;
            }
            Question::Amd(request) => send(socket, &compiler.compile_for_amd(&request))?,
        }
    }
    Ok(())
}

/// Nothing can interrupt LLVM, so past a limit another thread answers, and ends the process.
fn compile(socket: &UnixStream, compiler: &dyn Compiler, request: &Request) -> Reply {
    let (start, (working, done)) = (Usage::now(), channel::<()>());
    let watch = move || {
        while done.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            if let Some(excess) = Usage::now().excess_since(start, request.effort) {
                let _ = send::<Reply>(socket, &Err(CompileError::OverLimit(excess)));
                offramp_os::exit_now(0);
            }
        }
    };
    std::thread::scope(|scope| {
        // Without the thread there is no limit.
        let _ = std::thread::Builder::new().stack_size(64 << 10).spawn_scoped(scope, watch);
        let _working = working;
        compiler.compile(request)
    })
}

/// Processor time, so that the limits mean the same on a loaded machine.
#[derive(Clone, Copy)]
struct Usage {
    seconds: i64,
    peak_bytes: u64,
}

impl Usage {
    fn now() -> Self {
        // SAFETY: the structure is all numbers, and the call only fills it.
        let usage = unsafe {
            let mut usage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_SELF, &mut usage);
            usage
        };
        Self { seconds: usage.ru_utime.tv_sec, peak_bytes: (usage.ru_maxrss as u64) << 10 }
    }

    fn excess_since(self, start: Self, effort: Effort) -> Option<String> {
        let seconds = match effort {
            Effort::Least => return None,
            Effort::Bounded => 10,
            Effort::Full => 120,
        };
        // The peak may be inherited from the program.
        if self.peak_bytes > MAX_RESIDENT_BYTES.max(start.peak_bytes) {
            return Some(format!("compiling it takes over {} GiB", MAX_RESIDENT_BYTES >> 30));
        }
        (self.seconds - start.seconds > seconds)
            .then(|| format!("compiling it takes over {seconds} s"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_resort_has_no_limit() {
        let start = Usage { seconds: 1000, peak_bytes: 0 };
        let is_over = |seconds: i64, peak_bytes| {
            let now = Usage { seconds: start.seconds + seconds, peak_bytes };
            [Effort::Least, Effort::Bounded, Effort::Full]
                .map(|it| now.excess_since(start, it).is_some())
        };
        assert_eq!(is_over(10, 2 << 30), [false, false, false]);
        assert_eq!(is_over(11, 0), [false, true, false]);
        assert_eq!(is_over(121, 0), [false, true, true]);
        assert_eq!(is_over(0, 3 << 30), [false, true, true]);
    }
}
