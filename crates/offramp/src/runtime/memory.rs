//! Allocating and freeing, and knowing what an address points into.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use offramp_backend::{Address, Backend, MemoryKind};
use parking_lot::RwLock;

use super::release::Resource;
use super::{Context, Stream};
use crate::Result;
use crate::error::Cause;

/// An allocation, or a module's variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// Where it starts.
    pub address: Address,
    /// Its size.
    pub bytes: usize,
    /// Who can reach it.
    pub kind: MemoryKind,
    /// Whether it belongs to a module, and so cannot be freed.
    pub is_variable: bool,
}

/// A device's regions, by address. None is empty.
#[derive(Default)]
pub(super) struct Regions(RwLock<BTreeMap<Address, Region>>);

impl Region {
    /// Whether `bytes` bytes from `address` on lie within it.
    pub fn holds(&self, address: Address, bytes: usize) -> bool {
        let end = address.checked_sub(self.address).and_then(|at| at.checked_add(bytes as u64));
        end.is_some_and(|end| end <= self.bytes as u64)
    }

    /// # Safety
    /// It is an allocation of `backend` that has left the table, and no work uses it.
    pub(super) unsafe fn free(self, backend: &dyn Backend) {
        if let Some(bytes) = NonZeroUsize::new(self.bytes) {
            // SAFETY: it can leave the table only once, so this is the only free.
            unsafe { backend.free(self.kind, self.address, bytes) }
        }
    }
}

impl Regions {
    pub fn insert(&self, region: Region) {
        if region.bytes > 0 {
            self.0.write().insert(region.address, region);
        }
    }

    pub fn remove(&self, region: Region) {
        if region.bytes > 0 {
            self.0.write().remove(&region.address);
        }
    }

    pub fn take_allocations(&mut self) -> impl Iterator<Item = Region> + use<> {
        std::mem::take(self.0.get_mut()).into_values().filter(|region| !region.is_variable)
    }

    /// Removes the allocation that starts at `address`, if it is of one of the `kinds`.
    fn take_allocation(&self, address: Address, kinds: &[MemoryKind]) -> Result<Region> {
        let mut regions = self.0.write();
        match regions.get(&address) {
            Some(&region) if !region.is_variable && kinds.contains(&region.kind) => {
                regions.remove(&address);
                Ok(region)
            }
            _ => Err(Cause::InvalidValue
                .because(format!("no allocation of this kind starts at {address:#x}"))),
        }
    }
}

impl Context {
    /// The region that has the byte at `address`.
    pub fn region_at(&self, address: Address) -> Option<Region> {
        let regions = self.regions.0.read();
        let (_, region) = regions.range(..=address).next_back()?;
        region.holds(address, 1).then_some(*region)
    }

    /// Allocates memory with unspecified contents. No bytes give a null address.
    pub fn allocate(&self, kind: MemoryKind, bytes: usize) -> Result<Address> {
        self.check()?;
        let Some(size) = NonZeroUsize::new(bytes) else { return Ok(0) };
        let address = loop {
            match self.backend.allocate(kind, size) {
                Err(offramp_backend::Error::OutOfMemory) => {
                    if !self.releases.flush(&*self.backend) {
                        let message = format!("out of memory: cannot allocate {bytes} bytes");
                        return Err(Cause::OutOfMemory.because(message));
                    }
                }
                result => break result?,
            }
        };
        self.regions.insert(Region { address, bytes, kind, is_variable: false });
        Ok(address)
    }

    /// Waits for all streams, and frees the allocation at `address`, which must be null or of one
    /// of the `kinds`. It is freed even if the wait returns a fault.
    ///
    /// # Safety
    /// Nothing but work that is already queued will use the memory.
    pub unsafe fn free(&self, address: Address, kinds: &[MemoryKind]) -> Result<()> {
        if address == 0 {
            return self.check();
        }
        let region = self.regions.take_allocation(address, kinds)?;
        let result = self.synchronize();
        // SAFETY: the queued work has stopped, fault or no fault.
        unsafe { region.free(&*self.backend) };
        result
    }

    /// Frees any device memory that starts at `address`, once the work queued so far is complete.
    ///
    /// # Safety
    /// As for [`Context::free`].
    pub(crate) unsafe fn free_when_unused(&self, address: Address) {
        if let Ok(region) = self.regions.take_allocation(address, &[MemoryKind::Device]) {
            self.release_after_all_work(Resource::Allocation(region));
        }
    }
}

impl Stream {
    /// Frees the device memory at `address`, which may be null, when the stream gets here.
    ///
    /// # Safety
    /// Only work that is ordered before this point uses the memory.
    pub unsafe fn free(&self, address: Address) -> Result<()> {
        let context = self.context();
        if address == 0 {
            return context.check();
        }
        let region = context.regions.take_allocation(address, &[MemoryKind::Device])?;
        let resource = Resource::Allocation(region);
        match self.submit(|queue| queue.record(false)) {
            Ok(here) => context.releases.add(&*context.backend, resource, vec![here]),
            Err(error) => {
                context.release_after_all_work(resource);
                return Err(error);
            }
        }
        Ok(())
    }
}
