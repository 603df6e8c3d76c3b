//! Knowing what an address points into.

use std::collections::BTreeMap;

use offramp_backend::{Address, MemoryKind};
use parking_lot::{Mutex, RwLock};

use super::pool::{Gauge, PoolId};
use crate::Result;
use crate::error::Cause;

/// An allocation, a module's variable, or registered host memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// Where it starts.
    pub address: Address,
    /// Its size.
    pub bytes: usize,
    /// Who can reach it.
    pub kind: MemoryKind,
    /// Whatever the interface that made it wants to remember.
    pub flags: u32,
    pub(super) origin: Origin,
    /// Where it starts for kernels. If that is elsewhere, it is a region too, like a variable.
    pub(super) mapped: Address,
}

/// Where a region's memory came from, and so how it goes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Backend,
    Pool(PoolId),
    /// An allocation node's. It is held by that node, and from each launch until it is freed.
    Graph {
        has_node: bool,
        is_live: bool,
    },
    Variable,
    Registered,
    /// A run of mappings, in the reservation that has this start.
    Mapped {
        start: Address,
        is_writable: bool,
    },
    /// The runtime's own, which is freed with the device and is no leak of the program's.
    Lasting,
}

/// A device's regions, by address. None is empty, and none overlaps another. Beside them are the
/// bytes that are allocated, by [`MemoryKind`].
#[derive(Default)]
pub(crate) struct Regions(RwLock<BTreeMap<Address, Region>>, Mutex<[Gauge; 3]>);

impl Region {
    pub(super) fn new(address: Address, bytes: usize, kind: MemoryKind, origin: Origin) -> Self {
        Self { address, bytes, kind, flags: 0, origin, mapped: address }
    }

    /// Where kernels reach the byte at `address`. Only AMD's driver may map registered memory elsewhere.
    pub fn device_address(&self, address: Address) -> Address {
        address - self.address + self.mapped
    }

    pub(super) fn is_read_only(&self) -> bool {
        matches!(self.origin, Origin::Mapped { is_writable: false, .. })
    }

    fn allocated_bytes(&self) -> usize {
        match self.origin {
            Origin::Backend | Origin::Pool(_) | Origin::Graph { .. } => self.bytes,
            Origin::Variable | Origin::Registered | Origin::Mapped { .. } | Origin::Lasting => 0,
        }
    }

    /// Whether `bytes` bytes from `address` on lie within it.
    pub fn holds(&self, address: Address, bytes: usize) -> bool {
        let end = address.checked_sub(self.address).and_then(|at| at.checked_add(bytes as u64));
        end.is_some_and(|end| end <= self.bytes as u64)
    }
}

fn overlapping(regions: &BTreeMap<Address, Region>, region: Region) -> Option<Region> {
    let (_, last) = regions.range(..region.address + region.bytes as u64).next_back()?;
    (last.address + last.bytes as u64 > region.address).then_some(*last)
}

impl Regions {
    /// The region that has the byte at `address`.
    pub fn at(&self, address: Address) -> Option<Region> {
        let regions = self.0.read();
        let (_, region) = regions.range(..=address).next_back()?;
        region.holds(address, 1).then_some(*region)
    }

    pub fn insert(&self, region: Region) {
        if region.bytes > 0 {
            self.0.write().insert(region.address, region);
            self.1.lock()[region.kind as usize].raise(region.allocated_bytes());
        }
    }

    /// What the program has allocated and not freed.
    pub fn allocations(&self) -> Vec<Region> {
        let is_live = |region: &&Region| match region.origin {
            Origin::Graph { is_live, .. } => is_live,
            _ => region.allocated_bytes() > 0,
        };
        self.0.read().values().filter(is_live).copied().collect()
    }

    /// The most bytes that were allocated at once, by [`MemoryKind`].
    pub fn peaks(&self) -> [usize; 3] {
        self.1.lock().map(|gauge| gauge.high)
    }

    pub fn reset_peaks(&self) {
        self.1.lock().iter_mut().for_each(|gauge| gauge.high = gauge.current);
    }

    /// Inserts a region whose address the program chose, or returns one that is in its way.
    pub fn try_insert(&self, region: Region) -> Result<(), Region> {
        let mut regions = self.0.write();
        match overlapping(&regions, region) {
            Some(other) => Err(other),
            None => Ok(_ = regions.insert(region.address, region)),
        }
    }

    /// One that has a byte in common with `region`.
    pub fn overlapping(&self, region: Region) -> Option<Region> {
        overlapping(&self.0.read(), region)
    }

    pub fn remove(&self, region: Region) {
        if region.bytes > 0 {
            self.0.write().remove(&region.address);
        }
    }

    /// Exchanges regions that count as no allocation, in one step.
    pub fn replace(&self, old: &[Region], new: &[Region]) {
        let mut regions = self.0.write();
        old.iter().for_each(|region| _ = regions.remove(&region.address));
        regions.extend(new.iter().map(|region| (region.address, *region)));
    }

    pub fn take_all(&mut self) -> impl Iterator<Item = Region> + use<> {
        std::mem::take(self.0.get_mut()).into_values()
    }

    /// Changes the region that starts at `address`, if any, and removes it if `change` says so.
    pub fn take_if(
        &self,
        address: Address,
        change: impl FnOnce(&mut Region) -> bool,
    ) -> Option<Region> {
        let mut regions = self.0.write();
        let region = change(regions.get_mut(&address)?).then(|| regions.remove(&address))??;
        self.1.lock()[region.kind as usize].current -= region.allocated_bytes();
        Some(region)
    }

    /// Ends the allocation that starts at `address`, if it is of one of the `kinds`. Returns it
    /// unless a graph still holds it.
    pub fn free(&self, address: Address, kinds: &[MemoryKind]) -> Result<Option<Region>> {
        let mut was_live = false;
        let taken = self.take_if(address, |region| {
            let has_kind = kinds.contains(&region.kind);
            let is_held;
            (was_live, is_held) = match &mut region.origin {
                Origin::Backend | Origin::Pool(_) if has_kind => (true, false),
                Origin::Graph { has_node, is_live } if has_kind => {
                    (std::mem::take(is_live), *has_node)
                }
                _ => (false, true),
            };
            !is_held
        });
        was_live.then_some(taken).ok_or_else(|| {
            Cause::InvalidValue
                .because(format!("no allocation of this kind starts at {address:#x}"))
        })
    }
}
