//! The memory that programs allocate.

pub mod address_space;
mod arena;
mod free_list;
mod mapper;
mod mapping;
mod quarantine;
mod slabs;
mod spares;

use std::sync::{Arc, Mutex, Once};

use address_space::{DeviceId, Placement};
use arena::{Arena, LARGEST_SLOT};
pub use mapper::CpuMapper;
pub use mapping::{Mapping, Stack, protect};
use offramp_backend::{ALLOCATION_ALIGNMENT, Address, Error, MemoryKind, MemoryUse, Result};
use offramp_os::limits::MappingLimit;
use offramp_os::warn;
use quarantine::{Held, Quarantine};

use crate::lock;

/// The most that each kind of memory keeps of large allocations, and its fraction of the total.
const MAX_SPARE_BYTES: u64 = 256 << 20;
const SPARE_DIVISOR: u64 = 32;

/// What the host allocates.
pub struct Memory {
    total: u64,
    state: Mutex<AllocatorState>,
}

struct AllocatorState {
    used: u64,
    /// By [`Kind`].
    arenas: [Arena; 4],
    /// Only under the checker.
    quarantine: Option<Quarantine>,
}

/// What an allocation is for.
#[derive(Clone, Copy)]
pub enum Kind {
    Device,
    Pinned,
    Managed,
    /// It exists before `main`, so a child that is forked before the first call needs its own.
    ManagedVariable,
}

impl From<MemoryKind> for Kind {
    fn from(kind: MemoryKind) -> Self {
        match kind {
            MemoryKind::Device => Self::Device,
            MemoryKind::Pinned => Self::Pinned,
            MemoryKind::Managed => Self::Managed,
        }
    }
}

impl Memory {
    /// With no `device` it is all in the host's address space.
    pub fn new(total: u64, device: Option<DeviceId>, is_checked: bool) -> Self {
        let placements = device.map_or([Placement::Unified; 4], |device| {
            [
                Placement::Device(device),
                Placement::Aliased,
                Placement::Aliased,
                Placement::Registered,
            ]
        });
        let has_spares = !is_checked && MappingLimit::current().is_none();
        let spare = if has_spares { MAX_SPARE_BYTES.min(total / SPARE_DIVISOR) } else { 0 };
        let arenas = placements.map(|placement| {
            let spare = if placement == Placement::Registered { 0 } else { spare as usize };
            Arena::new(ALLOCATION_ALIGNMENT, placement, spare)
        });
        let quarantine = is_checked.then(Quarantine::default);
        Self { total, state: Mutex::new(AllocatorState { used: 0, arenas, quarantine }) }
    }

    pub fn usage(&self) -> MemoryUse {
        // The device's threads and stacks have to fit too.
        let room = MappingLimit::current().map_or(u64::MAX, |limit| limit.room() / 4 * 3);
        MemoryUse { free: room.min(self.total - lock(&self.state).used), total: self.total }
    }

    /// It may hold old data.
    pub fn allocate(&self, kind: Kind, bytes: usize) -> Result<Address> {
        let mut state = lock(&self.state);
        if bytes as u64 <= self.total - state.used
            && let Some(address) = state.arena(kind).reuse(bytes)
        {
            state.used += bytes as u64;
            return Ok(address as Address);
        }
        self.allocate_anew(&mut state, kind, bytes)
    }

    pub fn allocate_zeroed(&self, kind: Kind, bytes: usize) -> Result<Address> {
        let address = self.allocate_anew(&mut lock(&self.state), kind, bytes)?;
        if bytes <= LARGEST_SLOT {
            // SAFETY: These bytes were just allocated.
            unsafe { (address_space::locate(address) as *mut u8).write_bytes(0, bytes) };
        }
        Ok(address)
    }

    /// Pages are committed only when touched, so the system would grant far more than it has, and
    /// kill the process later. Hence the limit, near which nothing is kept for reuse.
    fn allocate_anew(
        &self,
        state: &mut AllocatorState,
        kind: Kind,
        bytes: usize,
    ) -> Result<Address> {
        if bytes > LARGEST_SLOT && state.used.saturating_add(bytes as u64) > self.total / 2 {
            state.arenas.iter_mut().for_each(Arena::purge);
        }
        let fits = bytes as u64 <= self.total - state.used;
        let Some(address) = fits.then(|| state.allocate(kind, bytes)).flatten() else {
            blame_limit(bytes);
            return Err(Error::OutOfMemory);
        };
        state.used += bytes as u64;
        Ok(address as Address)
    }

    /// Counts memory from elsewhere against the limit, until the result is dropped.
    pub fn charge(self: &Arc<Self>, bytes: usize) -> Result<Charge> {
        let mut state = lock(&self.state);
        state.used = state
            .used
            .checked_add(bytes as u64)
            .filter(|&it| it <= self.total)
            .ok_or(Error::OutOfMemory)?;
        Ok(Charge(self.clone(), bytes as u64))
    }

    /// Fresh pages, which do not count against the limit. Whoever asks expects to touch few.
    pub fn reserve(&self, bytes: usize) -> Option<Address> {
        (bytes > LARGEST_SLOT)
            .then(|| lock(&self.state).arena(Kind::Device).allocate(bytes))?
            .map(|it| it as Address)
    }

    pub fn unreserve(&self, address: Address, bytes: usize) {
        lock(&self.state).arena(Kind::Device).free(address as usize, bytes);
    }

    pub fn free(&self, kind: Kind, address: Address, bytes: usize) {
        let mut state = lock(&self.state);
        state.used -= bytes as u64;
        let AllocatorState { quarantine: Some(quarantine), arenas, .. } = &mut *state else {
            return state.arena(kind).free(address as usize, bytes);
        };
        let released = quarantine.admit(&arenas[kind as usize], kind, address as usize, bytes);
        for Held { kind, address, room } in released {
            state.arena(kind).free(address, room);
        }
    }
}

pub struct Charge(Arc<Memory>, u64);

impl Drop for Charge {
    fn drop(&mut self) {
        lock(&self.0.state).used -= self.1;
    }
}

/// Says so if a limit of the process stood in the way, since an error number cannot.
#[cold]
fn blame_limit(bytes: usize) {
    static SAID: Once = Once::new();
    // A new slab needs more than the allocation that it is for.
    let needed = (bytes as u64).saturating_add(4 << 20);
    if let Some(limit) = MappingLimit::current().filter(|limit| limit.room() < needed) {
        SAID.call_once(|| warn(&format!("warning: cannot allocate {bytes} bytes; {limit}")));
    }
}

impl Drop for AllocatorState {
    fn drop(&mut self) {
        if self.quarantine.is_some() {
            self.arenas.iter().for_each(quarantine::forget);
        }
    }
}

impl AllocatorState {
    fn allocate(&mut self, kind: Kind, bytes: usize) -> Option<usize> {
        let attempt = |state: &mut Self| match state.quarantine {
            Some(_) => quarantine::allocate(state.arena(kind), kind, bytes),
            None => state.arena(kind).allocate(bytes),
        };
        attempt(self).or_else(|| {
            self.arenas.iter_mut().for_each(Arena::purge);
            attempt(self)
        })
    }

    fn arena(&mut self, kind: Kind) -> &mut Arena {
        &mut self.arenas[kind as usize]
    }
}
