//! An open device.

use std::sync::Arc;

use offramp_backend::{Backend, MemoryUse, Properties};

use super::memory::Regions;
use super::order::Order;
use super::release::Releases;
use crate::Result;

/// A back end, with what the runtime tracks for it. Streams, events and modules keep it alive.
pub struct Context {
    pub(super) order: Order,
    pub(super) regions: Regions,
    pub(super) releases: Releases,
    // Last, so that it is dropped after its queues.
    pub(super) backend: Box<dyn Backend>,
}

impl Context {
    /// Takes charge of a back end that has just been opened.
    pub fn new(backend: Box<dyn Backend>) -> Result<Arc<Self>> {
        let order = Order::new(backend.create_queue()?);
        let releases = Releases::for_device(backend.properties());
        Ok(Arc::new(Self { order, regions: Regions::default(), releases, backend }))
    }

    /// What never changes about the device.
    pub fn properties(&self) -> &Properties {
        self.backend.properties()
    }

    /// Returns the fault that stopped the device, if one is known.
    pub fn check(&self) -> Result<()> {
        match self.backend.fault() {
            None => Ok(()),
            Some(fault) => Err(offramp_backend::Error::Fault(fault).into()),
        }
    }

    /// How much memory the device has now.
    pub fn memory_use(&self) -> Result<MemoryUse> {
        self.check()?;
        Ok(self.backend.memory_use()?)
    }

    /// The bytes of stack that each thread may count on.
    pub fn stack_limit(&self) -> usize {
        self.backend.stack_limit()
    }

    /// Sets the stack limit for later launches.
    pub fn set_stack_limit(&self, bytes: usize) -> Result<()> {
        self.check()?;
        Ok(self.backend.set_stack_limit(bytes)?)
    }

    /// Waits for every stream, even after one fails, and returns the first error.
    pub fn synchronize(&self) -> Result<()> {
        let result = self.order.synchronize_all();
        self.releases.collect(&*self.backend);
        result?;
        self.check()
    }

    /// Whether every stream has finished its work.
    pub fn is_idle(&self) -> Result<bool> {
        self.check()?;
        Ok(self.order.all_idle()?)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // Nobody is left to hear of a fault, and the work has stopped either way.
        let _ = self.synchronize();
        for region in self.regions.take_allocations() {
            // SAFETY: the queues are idle, and nothing that could submit more is left.
            unsafe { region.free(&*self.backend) };
        }
    }
}
