//! The device as the runtime sees it.

use std::any::Any;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::Thread;

use offramp_abi::compile::Unit;
use offramp_backend::mapping::Mapper;
use offramp_backend::{
    Address, Backend, Error, Fault, MemoryKind, MemoryUse, Module, PeerAccess, Properties, Queue,
    Result, TargetRule,
};
use offramp_check::Checker;
use offramp_check::memory::{self, Origin};
use offramp_os::limits;
use offramp_ptx::Program;

use crate::device::Device;
use crate::memory::address_space::{self, Placement};
use crate::memory::{CpuMapper, Memory};
use crate::module::{CodeSource, CpuModule};
use crate::queue::CpuQueue;
use crate::{AddressSpaces, Settings, arch, host, trap};

const MAX_STACK_LIMIT: usize = 16 << 20;

/// The CPU device.
pub struct Cpu {
    device: Arc<Device>,
    memory: Arc<Memory>,
    mapper: CpuMapper,
    source: Arc<CodeSource>,
    properties: Properties,
    is_capability_chosen: bool,
}

impl Cpu {
    pub(crate) fn new(settings: &Settings, source: CodeSource) -> Self {
        let name = arch::cpu_name().filter(|name| !name.is_empty()).unwrap_or_else(|| "CPU".into());
        let (workers, memory_bytes) = (settings.workers.get() as u32, limits::memory_bytes());
        let device = Device::new(settings);
        let properties = Properties {
            runs_wide_warps: true,
            shares_host_memory: settings.address_spaces == AddressSpaces::Unified,
            host_window: (settings.address_spaces != AddressSpaces::Discrete)
                .then_some(device.displacement.wrapping_neg()),
            host_offset: Some(device.displacement),
            // The clock service counts nanoseconds.
            clock_khz: 1_000_000,
            cache_bytes: host::cache_bytes().min(i32::MAX as usize) as u32,
            ..Properties::with_standard_limits(name, workers, memory_bytes)
                .with_capability(settings.compute_capability)
        };
        let owner = (device.displacement != 0).then_some(device.id);
        let memory = Arc::new(Memory::new(memory_bytes, owner, settings.check.is_some()));
        let is_capability_chosen = settings.is_capability_chosen;
        let mapper = CpuMapper {
            memory: memory.clone(),
            placement: owner.map_or(Placement::Unified, Placement::Device),
            is_checked: settings.check.is_some(),
            shared: Default::default(),
        };
        Self { device, memory, mapper, source: Arc::new(source), properties, is_capability_chosen }
    }

    /// Its checker, if that is on.
    pub fn checker(&self) -> Option<&Arc<Checker>> {
        self.device.status.checker.as_ref()
    }

    /// The device, unless this is a forked child.
    fn device(&self) -> Result<&Arc<Device>> {
        self.device.process.check().map(|()| &self.device)
    }
}

impl Backend for Cpu {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn mapper(&self) -> Option<&dyn Mapper> {
        // The host may fault on the memory before any kernel has run.
        if self.device().ok()?.displacement != 0 {
            trap::refresh_handlers();
        }
        Some(&self.mapper)
    }

    fn target_rule(&self) -> TargetRule {
        if self.is_capability_chosen { TargetRule::AllMustFit } else { TargetRule::GivenMustFit }
    }

    fn memory_use(&self) -> Result<MemoryUse> {
        self.device().map(|_| self.memory.usage())
    }

    fn allocate(&self, kind: MemoryKind, bytes: NonZeroUsize) -> Result<Address> {
        if self.device()?.displacement != 0 {
            // The host may fault on the memory before any kernel has run.
            trap::refresh_handlers();
        }
        self.memory.allocate(kind.into(), bytes.get())
    }

    fn reserve(&self, bytes: NonZeroUsize) -> Option<Address> {
        let (device, address) = (self.device().ok()?, self.memory.reserve(bytes.get())?);
        if device.status.checker.is_some() {
            let bytes = bytes.get() as u64;
            memory::add(address, bytes, Origin::Heap, address..address + bytes);
        }
        Some(address)
    }

    unsafe fn unreserve(&self, address: Address, bytes: NonZeroUsize) {
        if let Ok(device) = self.device() {
            if device.status.checker.is_some() {
                memory::forget(address..address + 1);
            }
            self.memory.unreserve(address, bytes.get());
        }
    }

    unsafe fn free(&self, kind: MemoryKind, address: Address, bytes: NonZeroUsize) {
        if self.device().is_ok() {
            self.mapper.unshare(address, bytes.get());
            self.memory.free(kind.into(), address, bytes.get());
        }
    }

    unsafe fn register(&self, address: Address, bytes: NonZeroUsize) -> Result<Address> {
        if self.device()?.status.checker.is_some() {
            let bytes = bytes.get() as u64;
            memory::add(address, bytes, Origin::Registered, address..address + bytes);
        }
        address_space::register(address as usize..address as usize + bytes.get());
        Ok(address)
    }

    unsafe fn unregister(&self, address: Address) {
        let Ok(device) = self.device() else { return };
        if device.status.checker.is_some() {
            memory::forget(address..address + 1);
        }
        address_space::unregister(address as usize);
    }

    fn note_peers(&self, access: PeerAccess) {
        self.device.peer_access.get_or_init(|| access);
    }

    fn load(&self, units: &[Unit], program: &Arc<Program>) -> Result<Box<dyn Module>> {
        Ok(Box::new(CpuModule::load(
            self.device()?,
            &self.memory,
            &self.source,
            units,
            program,
            None,
        )?))
    }

    fn load_twin(
        &self,
        units: &[Unit],
        program: &Arc<Program>,
        twin: &dyn Module,
    ) -> Result<Box<dyn Module>> {
        let (device, twin) = (self.device()?, (twin as &dyn Any).downcast_ref());
        Ok(Box::new(CpuModule::load(device, &self.memory, &self.source, units, program, twin)?))
    }

    fn create_queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(CpuQueue::new(self.device()?.clone())))
    }

    fn stack_limit(&self) -> usize {
        self.device.stack_limit.load(Relaxed)
    }

    fn set_stack_limit(&self, bytes: usize) -> Result<()> {
        if bytes > MAX_STACK_LIMIT {
            return Err(Error::OutOfMemory);
        }
        self.device()?.stack_limit.store(bytes, Relaxed);
        Ok(())
    }

    fn fault(&self) -> Option<Fault> {
        self.device().ok()?.status.fault()
    }

    fn stop(&self, fault: Fault) {
        self.device.status.raise(fault);
    }

    fn note_server(&self, thread: Thread) {
        self.device.server.get_or_init(|| thread);
    }
}

impl Drop for Cpu {
    fn drop(&mut self) {
        self.device.pool.close();
    }
}
