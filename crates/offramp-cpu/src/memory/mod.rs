//! The memory that programs allocate.

mod arena;
mod fence;
mod mapping;
mod quarantine;

use std::sync::{Arc, Mutex};

use offramp_backend::{ALLOCATION_ALIGNMENT, Address, Error, MemoryKind, MemoryUse, Result};

use crate::lock;
use arena::Arena;
pub use fence::Fence;
pub use mapping::{Mapping, Stack, protect};
use quarantine::{Held, Quarantine};

/// What the host allocates.
pub struct Memory {
    total: u64,
    books: Mutex<Books>,
}

struct Books {
    used: u64,
    device: Arena,
    host: Arena,
    /// Only under the checker.
    quarantine: Option<Quarantine>,
}

impl Memory {
    pub fn new(total: u64, fence: Arc<Fence>, is_checked: bool) -> Self {
        let device = Arena::new(ALLOCATION_ALIGNMENT, fence);
        let host = Arena::new(ALLOCATION_ALIGNMENT, Fence::new(None));
        let quarantine = is_checked.then(Quarantine::default);
        Self { total, books: Mutex::new(Books { used: 0, device, host, quarantine }) }
    }

    pub fn usage(&self) -> MemoryUse {
        MemoryUse { free: self.total - lock(&self.books).used, total: self.total }
    }

    /// Pages are committed only when touched, so the system would grant far more than it has, and
    /// kill the process later. Hence the limit.
    pub fn allocate(&self, kind: MemoryKind, bytes: usize) -> Result<Address> {
        let mut books = lock(&self.books);
        if bytes as u64 > self.total - books.used {
            return Err(Error::OutOfMemory);
        }
        let address = match books.quarantine {
            Some(_) => quarantine::allocate(books.arena(kind), kind, bytes),
            None => books.arena(kind).allocate(bytes),
        };
        let address = address.ok_or(Error::OutOfMemory)?;
        books.used += bytes as u64;
        Ok(address as Address)
    }

    /// Fresh pages, which do not count against the limit. Whoever asks expects to touch few.
    pub fn reserve(&self, bytes: usize) -> Option<Address> {
        let is_fresh = !Self::may_be_reused(bytes);
        is_fresh.then(|| lock(&self.books).device.allocate(bytes))?.map(|it| it as Address)
    }

    pub fn unreserve(&self, address: Address, bytes: usize) {
        lock(&self.books).device.free(address as usize, bytes);
    }

    /// Whether an allocation of this size may hold old data. If not it is zero, and uncommitted.
    pub fn may_be_reused(bytes: usize) -> bool {
        bytes <= arena::LARGEST_SLOT
    }

    pub fn free(&self, kind: MemoryKind, address: Address, bytes: usize) {
        let mut books = lock(&self.books);
        books.used -= bytes as u64;
        let Some(quarantine) = &mut books.quarantine else {
            return books.arena(kind).free(address as usize, bytes);
        };
        for Held { kind, address, room } in quarantine.admit(kind, address as usize, bytes) {
            books.arena(kind).free(address, room);
        }
    }
}

impl Drop for Books {
    fn drop(&mut self) {
        if self.quarantine.is_some() {
            [&self.device, &self.host].into_iter().for_each(quarantine::forget);
        }
    }
}

impl Books {
    fn arena(&mut self, kind: MemoryKind) -> &mut Arena {
        match kind {
            MemoryKind::Device => &mut self.device,
            MemoryKind::Pinned | MemoryKind::Managed => &mut self.host,
        }
    }
}
