//! A GPU as the runtime sees it.

use std::ffi::c_int;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::sync::Arc;

use offramp_abi::compile::Unit;
use offramp_backend::mapping::Mapper;
use offramp_backend::textures::TextureUnits;
use offramp_backend::{
    Address, Backend, Driver, Error, Fault, Graph, Hint, MemoryKind, MemoryUse, Module, Node,
    Properties, Queue, Result,
};
use offramp_ptx::Program;

use crate::device::{Device, ours};
use crate::driver::{
    ACCESS_IS_DISABLED, ACCESS_IS_ENABLED, ATTACH_GLOBAL, Common, LoadError, PORTABLE_AND_MAPPED,
    Vendor, checked, output,
};
use crate::graph::GpuGraph;
use crate::mapper::GpuMapper;
use crate::module::GpuModule;
use crate::queue::GpuQueue;
use crate::textures::Units;

pub struct Gpu {
    device: Arc<Device>,
    properties: Properties,
    textures: Option<Units>,
    mapper: Option<GpuMapper>,
}

impl Gpu {
    pub fn new(api: Common, vendor: impl Vendor, number: c_int, properties: Properties) -> Self {
        let (calls, mapping_calls) = (vendor.texture_calls(), vendor.mapping_calls());
        let device = Arc::new(Device::new(api, Box::new(vendor), number));
        let textures = calls.map(|calls| Units { device: device.clone(), calls });
        let mapper = mapping_calls.map(|calls| GpuMapper { device: device.clone(), calls });
        Self { device, properties, textures, mapper }
    }

    fn note_host_memory(&self, address: Address, bytes: NonZeroUsize) -> Result<Address> {
        let addresses = address..address + bytes.get() as u64;
        self.device.call(|_| self.device.vendor.note_remote_memory(addresses)).map(|()| address)
    }
}

impl Backend for Gpu {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn driver(&self) -> Option<&dyn Driver> {
        Some(self)
    }

    fn texture_units(&self) -> Option<&dyn TextureUnits> {
        self.textures.as_ref().map(|units| units as _)
    }

    fn mapper(&self) -> Option<&dyn Mapper> {
        self.mapper.as_ref().map(|mapper| mapper as _)
    }

    fn target_rule(&self) -> offramp_backend::TargetRule {
        self.device.vendor.target_rule()
    }

    fn memory_use(&self) -> Result<MemoryUse> {
        let mut total = 0;
        // SAFETY: it writes only its outputs.
        let free =
            self.device.call(|api| output(|free| unsafe { (api.memory_use)(free, &mut total) }))?;
        Ok(MemoryUse { free: free as u64, total: total as u64 })
    }

    fn allocate(&self, kind: MemoryKind, bytes: NonZeroUsize) -> Result<Address> {
        let address = self.device.call(|api| {
            // SAFETY: each writes only its output.
            output(|address| unsafe {
                match kind {
                    MemoryKind::Device => (api.allocate)(address, bytes.get()),
                    MemoryKind::Managed => {
                        (api.allocate_managed)(address, bytes.get(), ATTACH_GLOBAL)
                    }
                    MemoryKind::Pinned => {
                        (api.allocate_pinned)(address, bytes.get(), PORTABLE_AND_MAPPED)
                    }
                }
            })
        })?;
        if kind == MemoryKind::Device {
            return Ok(address);
        }
        // SAFETY: nobody else knows of it.
        let undo = |_: &Error| unsafe { self.free(kind, address, bytes) };
        self.note_host_memory(address, bytes).inspect_err(undo)
    }

    unsafe fn free(&self, kind: MemoryKind, address: Address, _: NonZeroUsize) {
        let api = &self.device.api;
        let free = if kind == MemoryKind::Pinned { api.free_pinned } else { api.free };
        // After a fault the driver refuses, and frees everything when the device is closed.
        // SAFETY: the caller gives the allocation up.
        let _ = self.device.call(|_| checked(unsafe { free(address) }));
    }

    unsafe fn register(&self, address: Address, bytes: NonZeroUsize) -> Result<Address> {
        // SAFETY: the caller keeps the memory valid, and no work knows of it when it is given up. The
        // second call writes only its output.
        unsafe {
            self.device
                .call(|api| checked((api.register)(address, bytes.get(), PORTABLE_AND_MAPPED)))?;
            let mapped = self.device.call(|api| output(|it| (api.device_address)(it, address, 0)));
            let mapped = mapped.and_then(|mapped| self.note_host_memory(mapped, bytes));
            mapped.inspect_err(|_| self.unregister(address))
        }
    }

    unsafe fn unregister(&self, address: Address) {
        // SAFETY: the contract is the same.
        let _ = self.device.call(|api| checked(unsafe { (api.unregister)(address) }));
    }

    fn load(&self, units: &[Unit], program: &Arc<Program>) -> Result<Box<dyn Module>> {
        let loaded = self.device.submit(|_| match self.device.vendor.load(units, program) {
            Ok(loaded) => Ok(Ok(loaded)),
            Err(LoadError::Compile(error)) => Ok(Err(error.into())),
            Err(LoadError::Refused(status, words)) => Ok(Err(Error::Driver(status, words))),
            Err(LoadError::Driver(status)) => Err(status),
        })??;
        Ok(Box::new(GpuModule::new(&self.device, loaded, program, &self.properties)))
    }

    fn create_queue(&self) -> Result<Box<dyn Queue>> {
        self.create_queue_with(false, 0)
    }

    fn stack_limit(&self) -> usize {
        self.device.call(|_| self.device.vendor.stack_limit()).unwrap_or(0)
    }

    fn set_stack_limit(&self, bytes: usize) -> Result<()> {
        self.device.call(|_| checked(self.device.vendor.set_stack_limit(bytes)))
    }

    fn fault(&self) -> Option<Fault> {
        self.device.fault()
    }

    fn stop(&self, fault: Fault) {
        self.device.stop(fault);
    }
}

impl Driver for Gpu {
    fn number(&self) -> i32 {
        self.device.number
    }

    fn activate(&self) -> Result<()> {
        if self.device.is_active() { Ok(()) } else { self.device.call(|_| Ok(())) }
    }

    fn visit(&self, calls: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        if self.device.is_active() { self.device.call(|_| Ok(calls()))? } else { calls() }
    }

    fn legacy_queue(&self) -> Box<dyn Queue> {
        Box::new(GpuQueue::legacy(&self.device))
    }

    fn create_queue_with(&self, is_blocking: bool, priority: i32) -> Result<Box<dyn Queue>> {
        Ok(Box::new(GpuQueue::new(&self.device, is_blocking, priority)?))
    }

    fn priorities(&self) -> Result<RangeInclusive<i32>> {
        let mut greatest = 0;
        // SAFETY: it writes only its outputs.
        let least =
            self.device.call(|api| output(|it| unsafe { (api.priorities)(it, &mut greatest) }))?;
        Ok(greatest..=least)
    }

    fn attribute(&self, attribute: i32) -> Option<i32> {
        let Device { api, vendor, number, .. } = &*self.device;
        let attribute = vendor.attribute_number(attribute)?;
        // SAFETY: it writes only its output.
        output(|value| unsafe { (api.device_attribute)(value, attribute, *number) }).ok()
    }

    fn can_access(&self, peer: &dyn Driver) -> bool {
        let ask = self.device.api.can_access;
        // SAFETY: it writes only its output.
        ours::<Self>(peer).is_ok_and(|peer| self.device.is_of_same_driver(&peer.device))
            && output(|can| unsafe { ask(can, self.number(), peer.number()) }) == Ok(1)
    }

    fn link_attribute(&self, peer: &dyn Driver, attribute: i32) -> Result<i32> {
        let attribute = self.device.vendor.link_attribute_number(attribute);
        let ask = self.device.api.link_attribute;
        // SAFETY: it writes only its output.
        output(|value| unsafe { ask(value, attribute, self.number(), peer.number()) })
            .map_err(|status| self.device.error(status))
    }

    fn set_access(&self, peer: &dyn Driver, is_allowed: bool) -> Result<()> {
        peer.activate()?;
        let (vendor, peer) = (&self.device.vendor, &*ours::<Self>(peer)?.device.vendor);
        self.device.call(|_| {
            vendor.note_remote_memory(0..Address::MAX)?;
            match vendor.set_access(peer, is_allowed) {
                // Another library in the process may have seen to it.
                ACCESS_IS_ENABLED | ACCESS_IS_DISABLED => Ok(()),
                status => checked(status),
            }
        })
    }

    fn hint(&self, hint: Hint) -> Result<()> {
        let device = &self.device;
        // SAFETY: these take numbers, and an address that the driver checks.
        unsafe {
            match hint {
                Hint::Flags(flags) => device.vendor.set_flags(flags).map_err(|it| device.error(it)),
                Hint::Cache(config) => device.call(|api| checked((api.set_cache)(config))),
                Hint::Advice { address, bytes, advice, place } => {
                    device.call(|api| checked((api.advise)(address, bytes, advice, place)))
                }
            }
        }
    }

    fn build_graph(&self, nodes: &[Node<'_>]) -> Result<Box<dyn Graph>> {
        Ok(Box::new(GpuGraph::new(&self.device, nodes)?))
    }
}
