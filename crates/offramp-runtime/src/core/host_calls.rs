//! Gives modules the host-call client, and runs its server.
//!
//! Nothing is allocated or started until a module that needs it is launched.

use std::num::NonZeroUsize;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread::JoinHandle;

use offramp_abi::compile::Unit;
use offramp_backend::{Address, Backend, Fault, FaultKind, MemoryKind};
use offramp_os::limits::with_mapping_limit;
use offramp_os::signals;
use offramp_rpc::layout::HEAP_CLEARED_BYTES;
use offramp_rpc::{Handler, Region, Server};
use parking_lot::Mutex;

use super::order::Order;
use super::{Context, Direction, Memcpy, Memset, WARP_SIZE, host_function};
use crate::Result;
use crate::error::Cause;

/// What messages call the client's PTX.
pub(crate) const CLIENT_NAME: &str = "offramp's client";
/// CUDA's default.
const HEAP_BYTES: usize = 8 << 20;
const MAX_PORTS: usize = 1 << 16;

/// A device's server, and the memory that its client needs. The server's thread shares it.
pub(super) struct HostCalls {
    pub server: Server,
    /// What ends the process when a kernel calls `exit`, if anything is to.
    on_exit: OnceLock<fn(i32) -> !>,
    /// The launches that a driver may be waiting in, which no queue shows yet.
    launching: AtomicUsize,
    memory: Mutex<Memory>,
    order: Arc<Order>,
    // Last, so that it is dropped after its queues.
    backend: Arc<dyn Backend>,
}

#[derive(Default)]
struct Memory {
    heap_bytes: Option<usize>,
    heap: Option<Block>,
    /// The shared region, and what the clients keep on the device.
    others: Vec<Block>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Clone, Copy)]
struct Block {
    kind: MemoryKind,
    address: Address,
    bytes: NonZeroUsize,
}

/// The client, if `units` want anything that they may not define themselves.
pub(super) fn client_for(units: &[Unit]) -> Option<Unit> {
    static CLIENT: LazyLock<Unit> =
        LazyLock::new(|| Unit { name: CLIENT_NAME.into(), text: offramp_rpc::CLIENT.into() });
    let wants = |unit: &Unit| {
        let mut declarations = unit.text.split(".extern").skip(1);
        declarations.any(|declaration| !declaration.trim_start().starts_with(".shared"))
    };
    units.iter().any(wants).then(|| CLIENT.clone())
}

impl HostCalls {
    pub fn new(backend: Arc<dyn Backend>, order: Arc<Order>) -> Arc<Self> {
        let (server, on_exit, launching, memory) = Default::default();
        Arc::new(Self { server, on_exit, launching, memory, order, backend })
    }

    /// Ends the server. A GPU is reset only once that has let go of it, so this waits.
    pub fn close(&self) {
        self.server.close();
        let thread = self.memory.lock().thread.take().filter(|_| self.backend.driver().is_some());
        thread.filter(|it| it.thread().id() != std::thread::current().id()).map(JoinHandle::join);
    }

    /// A port for every warp that can be resident, since one that waits for a port could starve
    /// the warp that holds it.
    fn port_count(&self) -> Result<usize> {
        let Some(text) = std::env::var_os("OFFRAMP_PORTS").filter(|text| !text.is_empty()) else {
            let device = self.backend.properties();
            return Ok(
                (device.multiprocessors * (device.max_threads_per_multiprocessor / WARP_SIZE))
                    as usize,
            );
        };
        let count = text.to_str().and_then(|text| text.trim().parse().ok());
        count.filter(|count| (1..=MAX_PORTS).contains(count)).ok_or_else(|| {
            let text = text.display();
            Cause::NoDevice
                .because(format!("OFFRAMP_PORTS is `{text}`, but must be from 1 to {MAX_PORTS}"))
        })
    }

    /// # Safety
    /// No kernel uses it, and it is not freed again.
    unsafe fn free(&self, block: Block) {
        // SAFETY: it describes one allocation.
        unsafe { self.backend.free(block.kind, block.address, block.bytes) }
    }
}

impl offramp_rpc::Device for HostCalls {
    fn is_busy(&self) -> bool {
        self.launching.load(SeqCst) > 0 || self.order.all_idle() == Ok(false)
    }

    fn has_stopped(&self) -> bool {
        self.backend.fault().is_some()
    }

    fn stop(&self, fault: Fault) {
        if let (FaultKind::Exit(status), Some(exit)) = (fault.kind, self.on_exit.get()) {
            offramp_rpc::flush_at_exit();
            exit(status);
        }
        self.backend.stop(fault);
    }
}

impl Drop for HostCalls {
    fn drop(&mut self) {
        let Memory { heap, others, .. } = std::mem::take(self.memory.get_mut());
        for block in others.into_iter().chain(heap) {
            // SAFETY: the context has waited for the device, and the server's thread has ended.
            unsafe { self.free(block) };
        }
    }
}

impl Context {
    /// Makes `handler` answer the kernels' calls with this id.
    pub fn register_handler(&self, id: u32, handler: Handler) -> Result<()> {
        self.check()?;
        self.host_calls
            .server
            .register(id, handler)
            .map_err(|error| Cause::InvalidValue.because(error))
    }

    /// Has `observer` hear of each call that the server answers.
    pub(crate) fn observe_host_calls(&self, observer: Arc<dyn offramp_rpc::Observer>) {
        self.host_calls.server.observe(observer);
    }

    /// Lets a kernel's `exit` end the process, rather than stop the device.
    pub fn on_exit(&self, exit: fn(i32) -> !) {
        self.host_calls.on_exit.get_or_init(|| exit);
    }

    /// The size of the heap from which kernels allocate.
    pub fn heap_bytes(&self) -> usize {
        self.host_calls.memory.lock().heap_bytes.unwrap_or(HEAP_BYTES)
    }

    /// That heap, once there is one.
    pub(super) fn heap(&self) -> Option<super::Region> {
        let Block { kind, address, bytes } = self.host_calls.memory.lock().heap?;
        Some(super::Region::new(address, bytes.get(), kind, super::regions::Origin::Lasting))
    }

    /// Sets [`Context::heap_bytes`], unless a kernel has used the heap.
    pub fn set_heap_bytes(&self, bytes: usize) -> Result<()> {
        self.check()?;
        let calls = &*self.host_calls;
        if bytes as u64 > self.properties().memory_bytes {
            return Err(super::memory::out_of_memory(bytes));
        }
        if calls.server.region().is_some() {
            self.synchronize()?;
        }
        let mut memory = calls.memory.lock();
        if let (Some(old), Some(region)) = (memory.heap, calls.server.region())
            && memory.heap_bytes.unwrap_or(HEAP_BYTES) != bytes
        {
            let mut first_word = 0u64;
            let target = (&raw mut first_word).expose_provenance() as Address;
            let copy = Memcpy::bytes(target, old.address, size_of::<u64>(), Direction::FROM_DEVICE);
            // SAFETY: the word outlives the copy, and every heap is longer.
            self.now(|queue| unsafe { copy.enqueue(queue) })?;
            if first_word != 0 {
                return Err(Cause::InvalidValue
                    .because("the heap's size is fixed once a kernel has used it"));
            }
            memory.heap = Some(self.new_heap(region, bytes)?);
            // SAFETY: the device is idle, and the heap has just been replaced.
            unsafe { calls.free(old) };
        }
        memory.heap_bytes = Some(bytes);
        Ok(())
    }

    /// Has `submit` queue a kernel that may call the host, and sees that the server is awake for it.
    #[inline]
    pub(super) fn launch_with_server(&self, submit: impl FnOnce() -> Result<()>) -> Result<()> {
        let HostCalls { server, launching, .. } = &*self.host_calls;
        if self.driver().is_none() {
            return submit().map(|()| server.expect_calls());
        }
        // Under a profiler or `CUDA_LAUNCH_BLOCKING`, a driver returns only once the kernel has ended.
        launching.fetch_add(1, SeqCst);
        server.expect_calls();
        let result = submit();
        launching.fetch_sub(1, SeqCst);
        result
    }

    /// Tells a module's client, through its variable at `link`, where the server is.
    pub(super) fn connect_client(&self, link: Address) -> Result<()> {
        let calls = &self.host_calls;
        let mut memory = calls.memory.lock();
        let region = match calls.server.region() {
            Some(region) => region,
            None => self.start_server(&mut memory)?,
        };
        if memory.heap.is_none() {
            memory.heap = Some(self.new_heap(region, memory.heap_bytes.unwrap_or(HEAP_BYTES))?);
        }
        // SAFETY: the variable is a pointer that no kernel can use yet.
        unsafe { self.write_now(link, &region.link_address()) }
    }

    fn start_server(&self, memory: &mut Memory) -> Result<&Region> {
        let ports = self.host_calls.port_count()?;
        let own = self.new_block(MemoryKind::Device, Region::device_bytes(ports), usize::MAX)?;
        memory.others.push(own);
        let shared = self.new_block(MemoryKind::Pinned, Region::bytes(ports), 0)?;
        memory.others.push(shared);

        let calls = self.host_calls.clone();
        let serve = move || host_function::enter(|| calls.server.run(&*calls));
        let spawned = signals::spawn("offramp-server".into(), serve).map_err(|error| {
            let message = format!("the server for host calls got no thread: {error}");
            Cause::System.because(with_mapping_limit(message))
        })?;
        let thread = memory.thread.insert(spawned).thread().clone();
        self.backend.note_server(thread.clone());
        // SAFETY: the memory is pinned and as large as asked, and is freed only with the server.
        let region = unsafe { Region::new(shared.address, ports, own.address) };
        Ok(self.host_calls.server.attach(region, thread))
    }

    fn new_heap(&self, region: &Region, bytes: usize) -> Result<Block> {
        let heap =
            self.new_block(MemoryKind::Device, bytes.max(HEAP_CLEARED_BYTES), HEAP_CLEARED_BYTES)?;
        let link = region.link(heap.address, heap.bytes.get());
        // SAFETY: the region has that room, no kernel runs that could use it, and nobody knows of the heap.
        unsafe {
            let written = self.write_now(region.link_address(), &link);
            written.inspect_err(|_| self.host_calls.free(heap))?;
        }
        Ok(heap)
    }

    /// Allocates memory that the program cannot name, and clears up to `cleared` bytes of it.
    fn new_block(&self, kind: MemoryKind, bytes: usize, cleared: usize) -> Result<Block> {
        let size = NonZeroUsize::new(bytes).unwrap_or(NonZeroUsize::MIN);
        let block = Block { kind, address: self.allocate_from_backend(kind, size)?, bytes: size };
        let fill = Memset::bytes(block.address, cleared.min(bytes), &[0]);
        // SAFETY: the fill lies within the block, of which nobody else knows.
        unsafe {
            let filled = self.now(|queue| fill.enqueue(queue));
            filled.inspect_err(|_| self.host_calls.free(block))?;
        }
        Ok(block)
    }
}
