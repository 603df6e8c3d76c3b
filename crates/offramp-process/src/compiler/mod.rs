//! Compiling in children, for a process that must not load LLVM.

mod messages;
mod server;

use std::io::{self, ErrorKind, IsTerminal};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock};

use messages::{Question, Reply, receive, send};
use offramp_abi::compile::{
    AmdRequest, CodeObject, CompileError, Compiler, Effort, Request, SourceFailure, SourceReply,
    SourceRequest,
};
use offramp_cache::folders;
use offramp_os::descriptors::{Kept, above_standard_streams};
use offramp_os::limits::with_mapping_limit;
use offramp_os::{own_file, signals, warn};
use offramp_ptx::names;
use parking_lot::{Condvar, Mutex};
use serde::de::DeserializeOwned;
pub use server::serve_compiler;

/// Tells the child of the CPU that the program sees.
const CPU_VARIABLE: &str = "OFFRAMP_INTERNAL_PROGRAM_CPU";
const SEARCH_VARIABLE: &str = "LD_LIBRARY_PATH";

/// A launch that has waited this long says so on a terminal.
const PATIENCE_MILLISECONDS: i32 = 2000;

/// The `offramp` executable beside this library.
pub(crate) fn beside_this_library() -> Arc<ChildCompiler> {
    static COMPILER: LazyLock<Arc<ChildCompiler>> =
        LazyLock::new(|| Arc::new(ChildCompiler::beside(own_file())));
    COMPILER.clone()
}

/// Compiles a program that was given to NVRTC.
pub fn compile_source(request: SourceRequest) -> SourceReply {
    let failed = |error: CompileError| SourceReply {
        output: Err(SourceFailure::Compiler),
        log: error.to_string(),
    };
    beside_this_library().ask(&Question::Source(request)).unwrap_or_else(failed)
}

/// Fails unless only this user can change this library and its compiler. Their folder was private when
/// the program was built, but its owner or modes may have changed.
pub fn check_data_folder() -> Result<(), String> {
    let (dir, compiler) = (own_file().parent().unwrap_or(own_file()), beside_this_library());
    folders::check_in_use(dir, &[own_file(), &compiler.executable]).map_err(|reason| {
        format!(
            "this program's data folder is not private: {reason}; remove {} and build it again",
            dir.display()
        )
    })
}

/// Asks `offramp serve-compiler`, of which it starts another when none is idle.
pub struct ChildCompiler {
    executable: PathBuf,
    children: Mutex<Children>,
    has_room: Condvar,
}

#[derive(Default)]
struct Children {
    idle: Vec<Kept<UnixStream>>,
    busy: usize,
}

impl ChildCompiler {
    /// A compiler that will run the `offramp` in the folder of `library`.
    pub fn beside(library: &Path) -> Self {
        let executable = library.with_file_name("offramp");
        Self { executable, children: Mutex::default(), has_room: Condvar::new() }
    }

    fn start(&self) -> io::Result<Kept<UnixStream>> {
        let (ours, mut child) = above_standard_streams(|| {
            let (ours, theirs) = UnixStream::pair()?;
            let mut command = Command::new(&self.executable);
            command.arg("serve-compiler").env_remove("LD_PRELOAD");
            command.env(CPU_VARIABLE, offramp_cpu::describe_cpu());
            // A bundle has LLVM beside the compiler.
            let inherited = std::env::var_os(SEARCH_VARIABLE).filter(|it| !it.is_empty());
            let inherited = inherited.iter().flat_map(std::env::split_paths);
            let search = std::env::join_paths(["$ORIGIN".into()].into_iter().chain(inherited));
            command.env(SEARCH_VARIABLE, search.map_err(io::Error::other)?);
            command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null());
            // A signal to the program's whole group or job is for the program to act on. The child
            // keeps this mask, and ends when the program does.
            signals::with_all_blocked(|| command.spawn()).map(|child| (ours, child))
        })?;
        // It detaches at once. The wait fails only if the host program has reaped it for us.
        let _ = child.wait();
        Kept::new(ours)
    }

    fn exchange<T: DeserializeOwned>(&self, request: &Question) -> io::Result<Reply<T>> {
        let ask = |kept: Kept<UnixStream>| -> io::Result<(Reply<T>, _)> {
            let socket = kept.get().ok_or(ErrorKind::BrokenPipe)?;
            send(socket, request)?;
            announce_long_wait(socket, request);
            Ok((receive(socket)?.ok_or(ErrorKind::UnexpectedEof)?, kept))
        };
        // An old child may have been lost while idle, which is no fault of this request.
        let answered = self.claim().and_then(|idle| ask(idle).ok());
        let answered = answered.map_or_else(|| ask(self.start()?), Ok);
        let mut children = self.children.lock();
        children.busy -= 1;
        self.has_room.notify_one();
        let (reply, kept) = answered?;
        // A child keeps the limits that it was started under, so one that they hinder is replaced.
        if matches!(reply, Ok(_) | Err(CompileError::Refused(_))) {
            children.idle.push(kept);
        }
        Ok(reply)
    }

    /// Waits for a turn, and gives a child if one is idle. There is one more turn than there are
    /// cores, for the compilation in the background.
    fn claim(&self) -> Option<Kept<UnixStream>> {
        let is_full = |children: &mut Children| {
            children.busy > 1
                && children.busy > std::thread::available_parallelism().map_or(1, usize::from)
        };
        let mut children = self.children.lock();
        self.has_room.wait_while(&mut children, is_full);
        children.busy += 1;
        children.idle.pop()
    }

    fn ask<T: DeserializeOwned>(&self, request: &Question) -> Reply<T> {
        self.exchange(request).unwrap_or_else(|error| {
            let executable = self.executable.display();
            Err(CompileError::Unavailable(with_mapping_limit(match error.kind() {
                ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => {
                    format!("the compiler {executable} ended without an answer")
                }
                ErrorKind::NotFound => format!(
                    "cannot run the compiler {executable}: {error}; \
                     a bundle made with --no-compiler runs only on NVIDIA's GPUs"
                ),
                _ => format!("cannot run the compiler {executable}: {error}"),
            })))
        })
    }
}

fn announce_long_wait(socket: &UnixStream, question: &Question) {
    let what = match question {
        Question::Cpu(request) if request.effort == Effort::Full && !request.checked => return,
        Question::Cpu(request) => format!("kernel `{}`", names::readable(&request.kernel.name)),
        Question::Source(request) => request.name.clone(),
        Question::Amd(request) => format!("a module for {}", request.architecture),
    };
    let mut reply = libc::pollfd { fd: socket.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: it gets one entry.
    let mut is_slow = || unsafe { libc::poll(&mut reply, 1, PATIENCE_MILLISECONDS) } == 0;
    if io::stderr().is_terminal() && is_slow() {
        warn(&format!("compiling {what}"));
    }
}

impl Compiler for ChildCompiler {
    fn can_be_abandoned(&self) -> bool {
        true
    }

    /// An installed folder is named by a hash of its contents. The size and the time tell builds
    /// apart in any other folder.
    fn identity(&self) -> String {
        let folder = self.executable.parent().and_then(|folder| folder.file_name());
        let stamp = self.executable.metadata().map(|file| (file.len(), file.modified().ok()));
        format!("{folder:?} {:?}", stamp.ok())
    }

    fn compile(&self, request: &Request) -> Reply {
        self.ask(&Question::Cpu(request.clone()))
    }

    fn compile_for_amd(&self, request: &AmdRequest) -> Reply<CodeObject> {
        self.ask(&Question::Amd(request.clone()))
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use offramp_abi::compile::{Compiled, Extract, Form};

    use super::server::serve;
    use super::*;

    /// Answers with the IR, or with an error for a kernel that has shared memory.
    struct Echo;

    impl Compiler for Echo {
        fn identity(&self) -> String {
            "echo".into()
        }

        fn compile(&self, request: &Request) -> Reply {
            if request.kernel.shared_bytes > 0 {
                return Err(CompileError::Refused("no such kernel".into()));
            }
            let (object, form) = (request.kernel.ir.as_bytes().into(), request.form);
            Ok(Compiled {
                object,
                form,
                suspends: false,
                frame_bytes: 1,
                local_bytes: 2,
                notes: vec![],
                sites: Vec::new(),
            })
        }

        fn compile_for_amd(&self, request: &AmdRequest) -> Reply<CodeObject> {
            let kernels = vec![Err(CompileError::Refused(request.architecture.clone()))];
            Ok(CodeObject { object: vec![1], kernels, variables: vec!["x".into()] })
        }
    }

    fn client(executable: &Path, sockets: impl IntoIterator<Item = UnixStream>) -> ChildCompiler {
        let client = ChildCompiler::beside(executable);
        client.children.lock().idle.extend(sockets.into_iter().map(|it| Kept::new(it).unwrap()));
        client
    }

    fn request(shared_bytes: u32) -> Request {
        Request {
            // More than a socket's buffer holds.
            kernel: Extract { ir: "exit".repeat(1 << 18), shared_bytes, ..Extract::default() },
            effort: Effort::Bounded,
            block: [32, 1, 1],
            cpu: "native".into(),
            form: Form::WarpWide,
            checked: false,
            translated: false,
        }
    }

    #[test]
    fn replies_cross_and_the_server_ends_with_its_client() {
        let (ours, theirs) = UnixStream::pair().unwrap();
        let server = std::thread::spawn(move || serve(&theirs, &Echo, |_| unreachable!()));
        let client = client("unused".as_ref(), [ours]);
        for kernel in [0, 1, 0] {
            assert!(client.compile(&request(kernel)) == Echo.compile(&request(kernel)));
        }
        let module = AmdRequest {
            image: Vec::new(),
            units: Vec::new(),
            architecture: "gfx1100".into(),
            knows_remote_memory: true,
        };
        assert_eq!(client.compile_for_amd(&module), Echo.compile_for_amd(&module));
        drop(client);
        server.join().unwrap().unwrap();
    }

    #[test]
    fn two_kernels_are_compiled_side_by_side() {
        let [(a, a_child), (b, b_child)] = [(); 2].map(|()| UnixStream::pair().unwrap());
        let client = client("unused".as_ref(), [a, b]);
        std::thread::scope(|scope| {
            let asking = [(); 2].map(|()| scope.spawn(|| client.compile(&request(1))));
            // Neither is answered until both have asked.
            for child in [&a_child, &b_child] {
                child.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
                assert!(receive::<Question>(child).unwrap().is_some());
            }
            let reply = Echo.compile(&request(1));
            [a_child, b_child].iter().for_each(|child| send(child, &reply).unwrap());
            assert!(asking.into_iter().all(|it| it.join().unwrap() == reply));
        });
    }

    #[test]
    fn a_child_that_dies_is_an_error_and_is_started_again() {
        let folder = tempfile::tempdir().unwrap();
        let executable = folder.path().join("offramp");
        let (dead, _) = UnixStream::pair().unwrap();
        let client = client(&executable, [dead]);
        let message = || client.compile(&request(0)).err().unwrap().to_string();
        assert!(message().starts_with("cannot run the compiler"));

        let before = client.identity();
        std::fs::write(&executable, "#!/bin/sh\necho \"$1\" >> \"$0.log\"\n").unwrap();
        std::fs::set_permissions(&executable, PermissionsExt::from_mode(0o755)).unwrap();
        assert_ne!(client.identity(), before);
        for _ in 0..2 {
            assert!(message().ends_with("ended without an answer"));
        }
        let log = std::fs::read_to_string(executable.with_extension("log")).unwrap();
        assert_eq!(log, "serve-compiler\nserve-compiler\n");
    }
}
