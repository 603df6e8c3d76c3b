//! A device whose kernels are closures.

use std::cell::RefCell;
use std::io::Write;
use std::num::NonZeroUsize;
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use offramp_abi::compile::{CompileError, Compiled, Compiler, Form, Request, Unit};
use offramp_abi::kernel::{self, Block, Failure, Mailbox, NO_PHASE, WARP_SIZE, Wait};
use offramp_abi::notes::Limit;
use offramp_backend::{Backend, Error, Fault, Launch, Module, Queue, Result};
use offramp_cache::Cache;
use offramp_cpu::{AddressSpaces, Settings};
use offramp_ptx::Program;

pub const FRAME_BYTES: usize = 4096;
pub const PTX: &str = "
    .version 7.0
    .target sm_70
    .address_size 64
    .visible .entry phases() { ret; }
    .visible .entry groups() { ret; }
    .visible .entry threads() { ret; }
    .visible .entry fibers() { ret; }
";

/// The kernels of [`PTX`], which [`Stub`] compiles to the four ways of running.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Phases,
    Groups,
    Threads,
    Fibers,
}

pub const KINDS: [Kind; 4] = [Kind::Phases, Kind::Groups, Kind::Threads, Kind::Fibers];

pub static OBJECT: LazyLock<Vec<u8>> = LazyLock::new(|| compile_c(include_str!("kernel.c")));

static CALLING_HOST: LazyLock<Vec<u8>> =
    LazyLock::new(|| compile_c(concat!("#define CALLS_HOST\n", include_str!("kernel.c"))));

pub fn compile_c(source: &str) -> Vec<u8> {
    let mut clang = Command::new("clang-22")
        .args("-x c -c -O1 -fPIC -fno-math-errno -o - -".split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("these tests need clang-22");
    clang.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = clang.wait_with_output().unwrap();
    assert!(output.status.success());
    output.stdout
}

/// A compiler that always gives the same object.
pub struct Stub {
    pub identity: &'static str,
    pub object: std::result::Result<Vec<u8>, CompileError>,
    pub calls: AtomicUsize,
    /// Tells whether a request gets quick code, or fails it.
    pub judge: Box<Judge>,
}

type Judge = dyn Fn(&Request) -> std::result::Result<bool, CompileError> + Send + Sync;

impl Default for Stub {
    fn default() -> Self {
        Self {
            identity: "stub",
            object: Ok(OBJECT.clone()),
            calls: 0.into(),
            judge: Box::new(|_| Ok(false)),
        }
    }
}

impl Compiler for Stub {
    fn can_be_abandoned(&self) -> bool {
        true
    }

    fn identity(&self) -> String {
        self.identity.into()
    }

    fn compile(&self, request: &Request) -> std::result::Result<Compiled, CompileError> {
        self.calls.fetch_add(1, SeqCst);
        let (is_quick, name) = ((self.judge)(request)?, request.kernel.name.as_str());
        let is_wide = matches!(name, "phases" | "groups") && request.form == Form::WarpWide;
        Ok(Compiled {
            notes: Vec::from_iter(is_quick.then_some(Limit::Quick.at(0))),
            object: self.object.clone()?,
            form: if is_wide && !is_quick { Form::WarpWide } else { Form::OneLane },
            suspends: matches!(name, "groups" | "fibers"),
            frame_bytes: FRAME_BYTES as u64,
            local_bytes: 0,
            sites: Vec::new(),
        })
    }
}

/// Closures take addresses as they are, so there is one address space.
pub fn settings(workers: usize) -> Settings {
    Settings {
        workers: NonZeroUsize::new(workers).unwrap(),
        address_spaces: AddressSpaces::Unified,
        ..Settings::default()
    }
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub kind: Kind,
    pub grid: [u32; 3],
    pub threads: u32,
    pub cooperative: bool,
}

impl Kind {
    pub fn shape(self, blocks: u32, threads: u32) -> Shape {
        Shape { kind: self, grid: [blocks, 1, 1], threads, cooperative: false }
    }
}

type Body<'a> = Box<dyn Fn(&KernelEntry) + Sync + 'a>;

/// Dropping it waits for its queues, so kernels may borrow whatever outlives it.
pub struct Device<'a> {
    pub queues: [Box<dyn Queue>; 3],
    pub module: Box<dyn Module>,
    pub backend: Box<dyn Backend>,
    bodies: RefCell<Vec<Arc<Body<'a>>>>,
}

impl<'a> Device<'a> {
    pub fn new(workers: usize) -> Self {
        Self::open(settings(workers), Arc::default(), Cache::disabled(), PTX)
    }

    /// A device whose kernels have [`Call::pause`].
    pub fn calling_host(workers: usize) -> Self {
        let compiler = Stub { object: Ok(CALLING_HOST.clone()), ..Stub::default() };
        Self::open(settings(workers), Arc::new(compiler), Cache::disabled(), PTX)
    }

    pub fn open(settings: Settings, compiler: Arc<Stub>, cache: Cache, ptx: &str) -> Self {
        let backend = offramp_cpu::open(settings, compiler, cache).unwrap();
        let program = Arc::new(Program::link([("test.ptx", ptx)]).unwrap());
        let unit = Unit { name: "test.ptx".into(), text: ptx.into() };
        let module = backend.load(&[unit], &program).unwrap();
        let queues = [(); 3].map(|()| backend.create_queue().unwrap());
        Self { queues, module, backend: Box::new(backend), bodies: RefCell::default() }
    }

    pub fn launch(
        &self,
        queue: usize,
        shape: Shape,
        body: impl Fn(&KernelEntry) + Sync + 'a,
    ) -> Result<()> {
        let body: Arc<Body<'a>> = Arc::new(Box::new(body));
        let arguments = [enter as *const () as usize, Arc::as_ptr(&body) as usize];
        self.bodies.borrow_mut().push(body);
        let launch = Launch {
            module: &*self.module,
            kernel: shape.kind as usize,
            grid: shape.grid,
            block: [shape.threads, 1, 1],
            dynamic_shared_bytes: 256,
            arguments: &arguments.map(usize::to_ne_bytes).concat(),
            cooperative: shape.cooperative,
        };
        // SAFETY: The body lives until the queues are idle.
        unsafe { self.queues[queue].launch(&launch) }
    }

    /// Launches on the first queue, and waits.
    pub fn run(&self, shape: Shape, body: impl Fn(&KernelEntry) + Sync + 'a) -> Result<()> {
        self.launch(0, shape, body)?;
        self.queues[0].synchronize()
    }
}

impl Drop for Device<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            // Kernels may be waiting for what the test would have done next.
            let _ = self.launch(2, Kind::Phases.shape(1, 1), |kernel| kernel.fail(Failure::Trap));
        }
        self.queues.iter().for_each(|queue| _ = queue.synchronize());
    }
}

#[track_caller]
pub fn fault(outcome: Result<()>) -> Fault {
    match outcome {
        Err(Error::Fault(fault)) => fault,
        other => panic!("expected a fault, not {other:?}"),
    }
}

/// Waits without calling the device. The limit only turns a hang into a failure.
#[track_caller]
pub fn eventually(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_micros(100));
    }
}

/// `linked` in kernel.c.
#[repr(C)]
pub struct Linked {
    suspend: extern "C" fn(*mut Block, u32, u32, u64, Wait, *const u64, u32),
    fail: extern "C" fn(*mut Block, Failure) -> !,
    pub clock: extern "C" fn(*mut Block) -> u64,
    pub is_local: extern "C" fn(*mut Block, u64) -> u32,
    pub directed: extern "C" fn(*mut Block, u32, u32, f64, f64, f64) -> f64,
    pub through_half: extern "C" fn(f32) -> f32,
    pub floor_of_fma: extern "C" fn(f64, f64, f64) -> f64,
}

/// `Call` in kernel.c.
#[repr(C)]
pub struct Call {
    pub linked: &'static Linked,
    pub pause: Option<extern "C" fn(*mut Block, u32)>,
    entry: u32,
    pub warp_or_thread: u32,
    pub point: u32,
    pub lanes: u64,
    scalars: *const u64,
}

/// One entry into a kernel.
pub struct KernelEntry<'a> {
    pub block: *mut Block,
    pub call: &'a Call,
    /// The phase, if this is a call of `PHASES`. Unless the body says otherwise, it is the last.
    pub phase: Option<u32>,
}

extern "C" fn enter(block: *mut Block, call: &Call) {
    // SAFETY: The block is running, and `Device::launch` put the body in its second argument.
    unsafe {
        let phase =
            (call.entry == 0).then(|| std::mem::replace(&mut (*block).next_phase, NO_PHASE));
        let body = *(*(*block).launch).params.cast::<&Body<'_>>().add(1);
        body(&KernelEntry { block, call, phase });
    }
}

impl KernelEntry<'_> {
    pub fn with_block<T>(&self, body: impl FnOnce(&mut Block) -> T) -> T {
        // SAFETY: A running block belongs to its code.
        body(unsafe { &mut *self.block })
    }

    pub fn launch(&self) -> &kernel::Launch {
        // SAFETY: The launch outlives its blocks.
        unsafe { &*(*self.block).launch }
    }

    pub fn index(&self) -> usize {
        let ([x, y, z], [width, height, _]) = (self.with_block(|it| it.index), self.launch().grid);
        ((z * height + y) * width + x) as usize
    }

    pub fn thread(&self) -> usize {
        self.call.warp_or_thread as usize
    }

    pub fn scalar(&self) -> u64 {
        // SAFETY: `suspend` always leaves one.
        unsafe { *self.call.scalars }
    }

    pub fn with_mailbox<T>(&self, warp: usize, body: impl FnOnce(&mut Mailbox) -> T) -> T {
        // SAFETY: Tests name only warps that exist, in kernels that suspend.
        body(unsafe { &mut *(*self.block).mailboxes.add(warp) })
    }

    pub fn with_shared<T>(&self, body: impl FnOnce(&mut [u32; 64]) -> T) -> T {
        // SAFETY: Every launch asks for this much.
        body(unsafe { &mut *(*self.block).shared.cast() })
    }

    pub fn suspend(&self, warp: usize, point: u32, lanes: u64, wait: Wait, scalar: u64) {
        (self.call.linked.suspend)(self.block, warp as u32, point, lanes, wait, &scalar, 1);
    }

    /// In the one-lane form: waits, and gives the result.
    pub fn wait(&self, point: u32, wait: Wait, operands: [u64; 3]) -> u64 {
        let (warp, lane) = (self.thread() / WARP_SIZE, self.thread() % WARP_SIZE);
        self.with_mailbox(warp, |it| (0..3).for_each(|row| it.operands[row][lane] = operands[row]));
        self.suspend(warp, point, 1 << lane, wait, 0);
        self.with_mailbox(warp, |mailbox| mailbox.result[lane])
    }

    pub fn fail(&self, failure: Failure) -> ! {
        (self.call.linked.fail)(self.block, failure)
    }

    pub fn poll_cancel(&self) {
        // SAFETY: The flag outlives the launch.
        if unsafe { &*self.launch().cancel }.load(SeqCst) != 0 {
            self.fail(Failure::Cancelled);
        }
    }

    /// The whole of a one-thread kernel of either suspending kind: `first(); while (!ready());`.
    /// Tells whether that is over. The device alone must cancel it: it does not poll.
    pub fn spin(&self, first: impl FnOnce(), ready: impl Fn() -> bool) -> bool {
        if self.call.entry != 2 {
            self.with_block(|block| block.live[0] = 1);
            first();
        }
        while !ready() {
            self.suspend(0, 1, 1, Wait::Spin, 0);
            if self.call.entry != 1 {
                return false;
            }
        }
        true
    }
}

/// Loads a byte as generated code would, whatever the address.
pub fn load(address: u64) -> u8 {
    // SAFETY: Only kernels call this with an address that may fault, and the device catches that.
    unsafe { (address as *const u8).read_volatile() }
}
