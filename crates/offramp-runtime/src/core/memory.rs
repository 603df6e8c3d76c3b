//! Allocating, registering and freeing.

use std::num::NonZeroUsize;

use offramp_backend::{Address, MemoryKind, Queue};
use offramp_os::thread_sanitizer;

use super::pool::PoolId;
use super::regions::{Origin, Region};
use super::release::{LastUse, Resource};
use super::{Context, Direction, Memcpy, Stream, Work};
use crate::error::Cause;
use crate::{Error, Result};

pub(super) fn out_of_memory(bytes: usize) -> Error {
    Cause::OutOfMemory.because(format!("out of memory: cannot allocate {bytes} bytes"))
}

/// Whether these bytes could be memory of the process at all.
pub(super) fn is_plausible(address: Address, bytes: usize) -> bool {
    address != 0 && address.saturating_add(bytes as u64) <= i64::MAX as u64
}

impl Context {
    /// Allocates memory with unspecified contents. No bytes give a null address.
    pub fn allocate(&self, kind: MemoryKind, bytes: usize) -> Result<Address> {
        self.allocate_with_flags(kind, bytes, 0)
    }

    /// As [`Context::allocate`], and sets [`Region::flags`].
    pub fn allocate_with_flags(
        &self,
        kind: MemoryKind,
        bytes: usize,
        flags: u32,
    ) -> Result<Address> {
        self.check()?;
        self.captures.check_unrecorded_call()?;
        let Some(size) = NonZeroUsize::new(bytes) else { return Ok(0) };
        let address = self.allocate_from_backend(kind, size)?;
        // Another thread may have had the same bytes.
        thread_sanitizer::acquire(&self.regions);
        self.regions.insert(Region { flags, ..Region::new(address, bytes, kind, Origin::Backend) });
        Ok(address)
    }

    /// What the program has allocated and not freed.
    pub fn allocations(&self) -> Vec<Region> {
        self.regions.allocations()
    }

    /// Allocates device memory that stays until the device is closed, or until [`Context::free_own`].
    pub(crate) fn allocate_for_good(&self, bytes: usize) -> Result<Address> {
        let Some(size) = NonZeroUsize::new(bytes) else { return Ok(0) };
        let address = self.allocate_from_backend(MemoryKind::Device, size)?;
        self.regions.insert(Region::new(address, bytes, MemoryKind::Device, Origin::Lasting));
        Ok(address)
    }

    /// Undoes an [`allocate_for_good`](Self::allocate_for_good), once the work queued so far is complete.
    pub(super) fn free_own(&self, address: Address) {
        if let Some(region) = self.regions.take_if(address, |it| it.origin == Origin::Lasting) {
            self.dispose(region, self.all_work());
        }
    }

    /// Does some work at once, in order with no stream.
    pub(super) fn now(
        &self,
        work: impl FnOnce(&dyn Queue) -> offramp_backend::Result<()>,
    ) -> Result<()> {
        let queue = self.backend.create_queue()?;
        let queued = work(&*queue);
        Ok(queued.and(queue.synchronize())?)
    }

    /// Writes device memory at once, in order with no stream.
    ///
    /// # Safety
    /// There is room at `target`, and no kernel uses it.
    pub unsafe fn write_now<T: ?Sized>(&self, target: Address, value: &T) -> Result<()> {
        let source = std::ptr::from_ref(value).expose_provenance() as Address;
        let copy = Memcpy::bytes(target, source, size_of_val(value), Direction::TO_DEVICE);
        // SAFETY: the caller vouches for the target, and the source outlives the copy.
        self.now(|queue| unsafe { copy.enqueue(queue) })
    }

    /// Fails only once all that awaits release or lies idle in pools has been given back.
    pub(super) fn allocate_from_backend(
        &self,
        kind: MemoryKind,
        bytes: NonZeroUsize,
    ) -> Result<Address> {
        let backend = &*self.backend;
        loop {
            match backend.allocate(kind, bytes) {
                Err(offramp_backend::Error::OutOfMemory) => {
                    if !self.releases.flush(backend) && !self.pools.flush(self) {
                        return Err(out_of_memory(bytes.get()));
                    }
                }
                result => return Ok(result?),
            }
        }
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
        self.captures.check_unrecorded_call()?;
        thread_sanitizer::release(&self.regions);
        if let Some(peer) = self.peer_with(address) {
            let here = self.synchronize();
            // SAFETY: the contract is the same, and this device's work has stopped.
            return unsafe { peer.free(address, kinds) }.and(here);
        }
        let region =
            self.regions.free(address, kinds).map_err(|it| self.refuse("free", address, 1, it))?;
        self.dispose_when_drained(region)
    }

    /// Frees any device memory that starts at `address`, once the work queued so far is complete.
    ///
    /// # Safety
    /// As for [`Context::free`].
    pub unsafe fn free_when_unused(&self, address: Address) {
        if let Ok(Some(region)) = self.regions.free(address, &[MemoryKind::Device]) {
            self.dispose(region, self.all_work());
        }
    }

    /// Makes the program's own memory pinned memory, which kernels reach at its
    /// [`Region::device_address`].
    ///
    /// # Safety
    /// The memory stays valid until it is unregistered.
    pub unsafe fn register(&self, address: Address, bytes: usize, flags: u32) -> Result<()> {
        self.check()?;
        self.captures.check_unrecorded_call()?;
        let refuse = |cause: Cause, problem| {
            cause.because(format!("the {bytes} bytes at {address:#x} {problem}"))
        };
        let size = NonZeroUsize::new(bytes).filter(|_| is_plausible(address, bytes));
        let size = size.ok_or_else(|| refuse(Cause::InvalidValue, "are not memory"))?;
        let region = Region::new(address, bytes, MemoryKind::Pinned, Origin::Registered);
        let on_peer = self.peers.all().iter().find_map(|peer| peer.regions.overlapping(region));
        let inserted =
            on_peer.map_or_else(|| self.regions.try_insert(Region { flags, ..region }), Err);
        inserted.map_err(|other| match other.origin {
            Origin::Registered => refuse(Cause::AlreadyRegistered, "overlap registered memory"),
            _ => refuse(Cause::InvalidValue, "overlap an allocation"),
        })?;
        // SAFETY: the table shows that nothing else overlaps it, and the caller keeps it valid.
        let result = unsafe { self.backend.register(address, size) };
        let mapped = result.inspect_err(|_| self.regions.remove(region))?;
        if mapped != address {
            self.regions.take_if(address, |region| {
                region.mapped = mapped;
                false
            });
            self.regions.insert(Region::new(mapped, bytes, MemoryKind::Device, Origin::Variable));
        }
        Ok(())
    }

    /// Waits for all streams, and undoes the [`Context::register`] of `address`.
    pub fn unregister(&self, address: Address) -> Result<()> {
        self.captures.check_unrecorded_call()?;
        if let Some(peer) = self.peer_with(address) {
            let here = self.synchronize();
            return peer.unregister(address).and(here);
        }
        match self.regions.take_if(address, |region| region.origin == Origin::Registered) {
            None => Err(Cause::NotRegistered.because(format!("{address:#x} is not registered"))),
            Some(region) => {
                if region.mapped != address {
                    self.regions.remove(Region { address: region.mapped, ..region });
                }
                self.dispose_when_drained(Some(region))
            }
        }
    }

    fn dispose_when_drained(&self, region: Option<Region>) -> Result<()> {
        let result = self.order.synchronize_all();
        self.peers.wait_for_uses();
        region.into_iter().for_each(|region| self.dispose(region, LastUse::default()));
        self.conclude_wait(result)
    }

    /// Sends the memory of a region that has left the table back to where it came from.
    pub(super) fn dispose(&self, region: Region, last_use: LastUse) {
        match region.origin {
            Origin::Backend | Origin::Lasting => {
                self.release(Resource::Allocation(region), last_use)
            }
            Origin::Registered => self.release(Resource::Registration(region), last_use),
            Origin::Pool(pool) => self.pools.give_back(pool, region, last_use),
            Origin::Graph { .. } => self.pools.give_back(PoolId::GRAPHS, region, last_use),
            Origin::Variable | Origin::Mapped { .. } => {}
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
        if address == 0 || self.capture(|| Ok(Work::Free(address)))? {
            return context.check();
        }
        if let Some(peer) = context.peer_with(address) {
            // SAFETY: the contract is the same, since that stream follows this one.
            return self.on_device(&peer, |there| unsafe { there.free(address) });
        }
        let freed = context.regions.free(address, &[MemoryKind::Device]);
        let freed = freed.map_err(|error| context.refuse("free", address, 1, error))?;
        let noted = self.note_free(address);
        let Some(region) = freed else { return noted.and(context.check()) };
        let (last_use, result) = match self.mark() {
            Ok(here) => (LastUse::on(self, here), Ok(())),
            Err(error) => (context.all_work(), Err(error)),
        };
        context.dispose(region, last_use);
        noted.and(result)
    }
}
