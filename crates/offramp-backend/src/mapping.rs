//! Device memory whose addresses and pages are managed apart, or that another process can map.

use std::os::fd::{BorrowedFd, OwnedFd};

use crate::{Address, Result};

/// What may be done with mapped pages. The numbers are CUDA's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Access {
    #[default]
    None = 0,
    Read = 1,
    ReadWrite = 3,
}

/// What names an allocation or an event to another process.
pub type IpcHandle = [u8; 64];

/// Addresses or pages, which are given up when this is dropped.
pub struct Held {
    /// The first address, or what the back end calls the pages.
    pub value: u64,
    release: Option<Box<dyn FnOnce() + Send + Sync>>,
}

impl Held {
    /// Has `release` called at the end.
    pub fn new(value: u64, release: impl FnOnce() + Send + Sync + 'static) -> Self {
        Self { value, release: Some(Box::new(release)) }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if let Some(release) = self.release.take() {
            release();
        }
    }
}

/// A device's page tables. Addresses and sizes are multiples of its granularity, except for IPC.
pub trait Mapper {
    /// The size of a page.
    fn granularity(&self) -> Result<usize>;

    /// Sets aside addresses that have no pages. `align` is a power of two.
    fn reserve(&self, bytes: usize, align: usize) -> Result<Held>;

    /// Allocates pages that have no addresses.
    fn create(&self, bytes: usize, is_exportable: bool) -> Result<Held>;

    /// Names pages to another process.
    fn export(&self, pages: &Held) -> Result<OwnedFd>;

    /// Takes up what [`Mapper::export`] gave.
    fn import(&self, file: BorrowedFd<'_>) -> Result<Held>;

    /// Puts the first of the pages at an address, with no access, until the result is dropped.
    ///
    /// # Safety
    /// The addresses are reserved and have no pages, and stay reserved until then. No work uses them then.
    unsafe fn map(&self, address: Address, bytes: usize, pages: &Held) -> Result<Held>;

    /// Sets this device's access to the whole of a mapping. One that shares its page tables with its peers
    /// goes by the `widest` that any device has.
    ///
    /// # Safety
    /// The mapping is live, and no queued work needs an access that is taken away.
    unsafe fn protect(
        &self,
        address: Address,
        bytes: usize,
        own: Access,
        widest: Access,
    ) -> Result<()>;

    /// Lets other processes map an allocation, until it is freed.
    ///
    /// # Safety
    /// It is a whole allocation of device memory, and the device is idle.
    unsafe fn share(&self, address: Address, bytes: usize) -> Result<IpcHandle>;

    /// Maps what another process has shared, and gives its size too.
    fn open(&self, handle: &IpcHandle) -> Result<(Held, usize)>;
}
