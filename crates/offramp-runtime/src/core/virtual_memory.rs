//! Addresses and pages that a program manages apart, and memory that processes share.

use std::collections::BTreeMap;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::{Arc, Weak};

use offramp_backend::mapping::{Access, Held, IpcHandle, Mapper};
use offramp_backend::{Address, MemoryKind};
use parking_lot::Mutex;

use super::regions::Origin;
use super::{Context, Grant, Region};
use crate::error::Cause;
use crate::{Error, Result};

/// Device memory that has no addresses of its own. It lasts while it is mapped.
pub struct Pages {
    held: Held,
    /// Whether another process can be given it.
    pub is_exportable: bool,
    context: Arc<Context>,
}

/// Addresses at which [`Pages`] can be mapped.
pub struct AddressRange {
    // First, so that they end before the addresses do.
    mappings: Mutex<Mappings>,
    held: Held,
    bytes: usize,
    context: Arc<Context>,
}

#[derive(Default)]
struct Mappings {
    by_address: BTreeMap<Address, Mapping>,
    /// Each run of neighbouring mappings that allow the same. A copy may cross from one to the next.
    regions: Vec<Region>,
}

struct Mapping {
    _held: Held,
    bytes: usize,
    pages: Arc<Pages>,
    access: Vec<(Weak<Context>, Access)>,
}

/// An allocation of another process.
pub struct Imported {
    held: Held,
    region: Region,
    context: Arc<Context>,
}

fn invalid(reason: &str) -> Error {
    Cause::InvalidValue.because(reason)
}

impl Context {
    fn mapper(&self) -> Result<&dyn Mapper> {
        self.check()?;
        let refusal = || {
            Cause::NotSupported
                .because("this device cannot map memory or share it with another process")
        };
        self.backend.mapper().ok_or_else(refusal)
    }

    /// Whether it has [`Pages`], and can share memory with other processes.
    pub fn can_map(&self) -> bool {
        self.backend.mapper().is_some()
    }

    /// What the sizes and addresses of mappings are multiples of.
    pub fn granularity(&self) -> Result<usize> {
        Ok(self.mapper()?.granularity()?)
    }

    fn check_granular(&self, address: Address, bytes: usize) -> Result<()> {
        let unit = self.granularity()?;
        if bytes > 0 && bytes.is_multiple_of(unit) && address.is_multiple_of(unit as u64) {
            return Ok(());
        }
        Err(invalid(&format!("an address and a size must be multiples of {unit} bytes")))
    }

    /// Waits for the device, and lets other processes open the allocation that has this byte.
    pub fn share(&self, address: Address) -> Result<IpcHandle> {
        if let Some(peer) = self.peer_with(address) {
            return peer.share(address);
        }
        let is_plain = |it: &Region| it.origin == Origin::Backend && it.kind == MemoryKind::Device;
        let region = self.regions.at(address).filter(is_plain);
        let region =
            region.ok_or_else(|| invalid("only memory from `cudaMalloc` can be shared"))?;
        if self.driver().is_none() {
            self.synchronize()?;
        }
        // SAFETY: it is one allocation, and a driver needs no idle device.
        Ok(unsafe { self.mapper()?.share(region.address, region.bytes) }?)
    }
}

impl Pages {
    /// Allocates them.
    pub fn new(context: &Arc<Context>, bytes: usize, is_exportable: bool) -> Result<Self> {
        context.check_granular(0, bytes)?;
        let held = context.mapper()?.create(bytes, is_exportable)?;
        Ok(Self { held, is_exportable, context: context.clone() })
    }

    /// Takes up what [`Pages::export`] gave, in any process.
    pub fn import(context: &Arc<Context>, file: BorrowedFd<'_>) -> Result<Self> {
        Ok(Self {
            held: context.mapper()?.import(file)?,
            is_exportable: true,
            context: context.clone(),
        })
    }

    /// A descriptor that can be sent to another process.
    pub fn export(&self) -> Result<OwnedFd> {
        if !self.is_exportable {
            return Err(invalid("the memory was created with no type of handle"));
        }
        Ok(self.context.mapper()?.export(&self.held)?)
    }

    /// The device that they are on.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }
}

impl Mapping {
    fn access_of(&self, device: &Arc<Context>) -> Access {
        let own = self.access.iter().find(|(holder, _)| holder.as_ptr() == Arc::as_ptr(device));
        own.map_or(Access::None, |it| it.1)
    }

    fn widest(&self) -> Access {
        self.access.iter().map(|it| it.1).max().unwrap_or_default()
    }
}

impl Mappings {
    fn at(&self, address: Address) -> Result<&Mapping> {
        let found = self.by_address.range(..=address).next_back();
        let found = found.filter(|&(start, mapping)| address - start < mapping.bytes as u64);
        found.map(|it| it.1).ok_or_else(|| invalid("nothing is mapped at that address"))
    }

    /// Where each starts of the whole mappings that make up a range.
    fn making_up(&self, mut address: Address, bytes: usize) -> Result<Vec<Address>> {
        let (end, mut starts) = (address.saturating_add(bytes as u64), Vec::new());
        while let Some(mapping) = self.by_address.get(&address).filter(|_| address < end) {
            starts.push(address);
            address += mapping.bytes as u64;
        }
        if bytes > 0 && address == end {
            Ok(starts)
        } else {
            Err(invalid("the range is not made of whole mappings"))
        }
    }
}

impl AddressRange {
    /// Reserves addresses. `align` is zero or a power of two.
    pub fn new(context: &Arc<Context>, bytes: usize, align: usize) -> Result<Self> {
        context.check_granular(0, bytes)?;
        if align != 0 && !align.is_power_of_two() {
            return Err(invalid("an alignment must be a power of two"));
        }
        let held = context.mapper()?.reserve(bytes, align.max(context.granularity()?))?;
        Ok(Self { mappings: Mutex::default(), held, bytes, context: context.clone() })
    }

    /// Its addresses.
    pub fn range(&self) -> std::ops::Range<Address> {
        self.held.value..self.held.value + self.bytes as u64
    }

    /// The device that reserved it.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// Whether anything is mapped in it.
    pub fn is_in_use(&self) -> bool {
        !self.mappings.lock().by_address.is_empty()
    }

    /// Puts the first of the pages at an address. No device has access yet.
    pub fn map(&self, address: Address, bytes: usize, pages: &Arc<Pages>) -> Result<()> {
        self.context.check_granular(address, bytes)?;
        let (end, mut mappings) = (address.saturating_add(bytes as u64), self.mappings.lock());
        let last = mappings.by_address.range(..end).next_back();
        if address < self.range().start || end > self.range().end {
            return Err(invalid("the mapping does not lie within one reservation"));
        } else if last.is_some_and(|(start, mapping)| start + mapping.bytes as u64 > address) {
            return Err(invalid("some of those addresses are mapped already"));
        }
        self.context.check_maps_as(&pages.context)?;
        // SAFETY: the addresses are reserved and free, and unmapping waits for the devices.
        let _held = unsafe { self.context.mapper()?.map(address, bytes, &pages.held) }?;
        mappings
            .by_address
            .insert(address, Mapping { _held, bytes, pages: pages.clone(), access: Vec::new() });
        Ok(())
    }

    /// Waits for the devices, and ends whole mappings.
    pub fn unmap(&self, address: Address, bytes: usize) -> Result<()> {
        let mut mappings = self.mappings.lock();
        let starts = mappings.making_up(address, bytes)?;
        let waited = self.wait_for_uses();
        starts.iter().for_each(|start| drop(mappings.by_address.remove(start)));
        self.list_regions(&mut mappings);
        waited
    }

    /// Sets a device's access to whole mappings.
    pub fn set_access(
        &self,
        address: Address,
        bytes: usize,
        device: &Arc<Context>,
        access: Access,
    ) -> Result<()> {
        self.context.check_maps_as(device)?;
        let mut mappings = self.mappings.lock();
        let starts = mappings.making_up(address, bytes)?;
        if starts.iter().any(|start| mappings.by_address[start].access_of(device) > access) {
            self.wait_for_uses()?;
        }
        let result = mappings.by_address.range_mut(address..address + bytes as u64).try_for_each(
            |(&start, mapping)| {
                mapping.access.retain(|(holder, _)| holder.as_ptr() != Arc::as_ptr(device));
                mapping.access.push((Arc::downgrade(device), access));
                // SAFETY: the mapping is live, and the devices are idle if it loses any access.
                Ok(unsafe {
                    device.mapper()?.protect(start, mapping.bytes, access, mapping.widest())
                }?)
            },
        );
        self.list_regions(&mut mappings);
        if device.driver().is_none() && !Arc::ptr_eq(device, &self.context) {
            let has_any =
                mappings.by_address.values().any(|it| it.access_of(device) != Access::None);
            device.set_access(&self.context, Grant::of_addresses(self.held.value), has_any)?;
        }
        result
    }

    /// A device's access to the byte at `address`.
    pub fn access(&self, address: Address, device: &Arc<Context>) -> Result<Access> {
        Ok(self.mappings.lock().at(address)?.access_of(device))
    }

    /// What is mapped at `address`.
    pub fn pages_at(&self, address: Address) -> Result<Arc<Pages>> {
        Ok(self.mappings.lock().at(address)?.pages.clone())
    }

    fn wait_for_uses(&self) -> Result<()> {
        self.context.peers.all().iter().for_each(|peer| drop(peer.drain()));
        self.context.drain()
    }

    fn list_regions(&self, mappings: &mut Mappings) {
        let mut runs = Vec::<Region>::new();
        for (&start, mapping) in
            mappings.by_address.iter().filter(|it| it.1.widest() != Access::None)
        {
            let origin = Origin::Mapped {
                start: self.held.value,
                is_writable: mapping.widest() == Access::ReadWrite,
            };
            match runs
                .last_mut()
                .filter(|run| run.address + run.bytes as u64 == start && run.origin == origin)
            {
                Some(run) => run.bytes += mapping.bytes,
                None => runs.push(Region::new(start, mapping.bytes, MemoryKind::Device, origin)),
            }
        }
        self.context.regions.replace(&mappings.regions, &runs);
        mappings.regions = runs;
    }
}

impl Context {
    fn check_maps_as(&self, other: &Self) -> Result<()> {
        if other.can_map() && self.driver().is_some() == other.driver().is_some() {
            return Ok(());
        }
        Err(Cause::NotSupported
            .because("devices of different kinds cannot map each other's memory"))
    }
}

impl Drop for AddressRange {
    fn drop(&mut self) {
        if self.is_in_use() {
            let _ = self.wait_for_uses();
        }
        self.context.regions.replace(&self.mappings.lock().regions, &[]);
        self.context.peers.revoke(Grant::of_addresses(self.held.value));
    }
}

impl Imported {
    /// Maps what [`Context::share`] gave another process.
    pub fn open(context: &Arc<Context>, handle: &IpcHandle) -> Result<Self> {
        let (held, bytes) = context.mapper()?.open(handle)?;
        let region = Region::new(held.value, bytes, MemoryKind::Device, Origin::Variable);
        context.regions.insert(region);
        Ok(Self { held, region, context: context.clone() })
    }

    /// Where it is in this process.
    pub fn address(&self) -> Address {
        self.held.value
    }

    /// The device that opened it.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }
}

impl Drop for Imported {
    fn drop(&mut self) {
        // A fault is sticky, so whoever uses the device next hears of it.
        let _ = self.context.drain();
        self.context.peers.wait_for_uses();
        self.context.regions.remove(self.region);
    }
}
