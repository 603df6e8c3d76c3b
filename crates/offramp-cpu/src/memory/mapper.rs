//! Virtual memory management and IPC. Pages that have no addresses of their own are a file in memory.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex};

use offramp_backend::mapping::{Access, Held, IpcHandle, Mapper};
use offramp_backend::{Address, Error, Result};
use offramp_check::memory::{self, Origin};
use offramp_os::limits::page_bytes;
use offramp_os::shared_file;
use rustix::fs::{FallocateFlags, fallocate};

use super::Memory;
use super::address_space::{Pages, Placement, locate};
use super::arena::LARGEST_SLOT;
use super::mapping::{READ_WRITE, protect, replace};
use crate::lock;

/// As on a card.
const GRANULARITY: usize = 2 << 20;
const INVALID_VALUE: i32 = 1;
const INVALID_CONTEXT: i32 = 201;
const MAGIC: u64 = u64::from_le_bytes(*b"offrampM");

pub struct CpuMapper {
    pub memory: Arc<Memory>,
    pub placement: Placement,
    pub is_checked: bool,
    pub shared: Mutex<Shared>,
}

/// The allocations that other processes may map.
///
/// Each of their pages lies in one file, at its own address, so neighbours can have a page in common.
#[derive(Default)]
pub struct Shared {
    file: Option<File>,
    /// The pages of each, by its address.
    pages: BTreeMap<Address, Range<usize>>,
}

fn refused(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::OutOfMemory => Error::OutOfMemory,
        _ => Error::System(format!("cannot map device memory: {error}")),
    }
}

fn invalid(reason: &str) -> Error {
    Error::Driver(INVALID_VALUE, reason.into())
}

fn file_of(pages: &Held) -> ManuallyDrop<File> {
    // SAFETY: `pages` keeps the descriptor open, and this never closes it.
    ManuallyDrop::new(unsafe { File::from_raw_fd(pages.value as RawFd) })
}

fn located(address: Address, bytes: usize) -> Range<usize> {
    locate(address)..locate(address) + bytes
}

impl Shared {
    /// Those of some pages that no shared allocation has. Only the first and the last can be another's.
    fn unshared(&self, address: Address, mut pages: Range<usize>) -> Range<usize> {
        if let Some((_, below)) = self.pages.range(..address).next_back() {
            pages.start = pages.start.max(below.end);
        }
        if let Some((_, above)) = self.pages.range(address..).next() {
            pages.end = pages.end.min(above.start);
        }
        pages
    }
}

impl CpuMapper {
    /// Undoes any [`Mapper::share`] of an allocation that is being freed.
    pub fn unshare(&self, address: Address, bytes: usize) {
        let mut shared = lock(&self.shared);
        let Some((mut pages, file)) = shared.pages.remove(&address).zip(shared.file.as_ref())
        else {
            return;
        };
        // The pages at the ends of a small one may hold others that are in use, so they stay in the file.
        if bytes <= LARGEST_SLOT {
            pages = pages.start + page_bytes()..pages.end - page_bytes();
        }
        // SAFETY: No other allocation has a byte in these.
        if !pages.is_empty() && unsafe { replace(pages.clone(), None, READ_WRITE) }.is_ok() {
            let hole = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
            let _ = fallocate(file, hole, pages.start as u64, pages.len() as u64);
        }
    }

    /// Tells the checker of memory, until the result is called.
    fn announce(&self, address: Address, bytes: usize) -> impl FnOnce() + use<> {
        let range = self.is_checked.then_some(address..address + bytes as u64);
        range.clone().inspect(|it| memory::add(address, bytes as u64, Origin::Mapped, it.clone()));
        move || range.into_iter().for_each(memory::forget)
    }
}

impl Mapper for CpuMapper {
    fn granularity(&self) -> Result<usize> {
        Ok(GRANULARITY)
    }

    fn reserve(&self, bytes: usize, align: usize) -> Result<Held> {
        let pages = Pages::new(self.placement, bytes, align).filter(|it| it.set_accessible(false));
        let pages = pages.ok_or(Error::OutOfMemory)?;
        Ok(Held::new(pages.range().start as Address, move || drop(pages)))
    }

    fn create(&self, bytes: usize, _is_exportable: bool) -> Result<Held> {
        let charge = self.memory.charge(bytes)?;
        let file = shared_file::create(bytes as u64).map_err(refused)?;
        Ok(Held::new(file.as_raw_fd() as u64, move || drop((file, charge))))
    }

    fn export(&self, pages: &Held) -> Result<OwnedFd> {
        Ok(file_of(pages).try_clone().map_err(refused)?.into())
    }

    fn import(&self, file: BorrowedFd<'_>) -> Result<Held> {
        let file =
            file.try_clone_to_owned().ok().filter(|it| rustix::fs::fcntl_get_seals(it).is_ok());
        let file = file.ok_or_else(|| invalid("that descriptor is not of exported memory"))?;
        Ok(Held::new(file.as_raw_fd() as u64, move || drop(file)))
    }

    unsafe fn map(&self, address: Address, bytes: usize, pages: &Held) -> Result<Held> {
        let (file, range) = (file_of(pages), located(address, bytes));
        if file.metadata().map_err(refused)?.len() < bytes as u64 {
            return Err(invalid("the mapping is larger than the allocation"));
        }
        // SAFETY: The addresses are reserved, and have no pages.
        unsafe { replace(range.clone(), Some((&file, 0)), libc::PROT_NONE) }.map_err(refused)?;
        let forget = self.announce(address, bytes);
        Ok(Held::new(address, move || {
            forget();
            // SAFETY: They are still reserved, and no work uses them.
            let _ = unsafe { replace(range, None, libc::PROT_NONE) };
        }))
    }

    unsafe fn protect(
        &self,
        address: Address,
        bytes: usize,
        _own: Access,
        widest: Access,
    ) -> Result<()> {
        let protection = match widest {
            Access::None => libc::PROT_NONE,
            Access::Read => libc::PROT_READ,
            Access::ReadWrite => READ_WRITE,
        };
        // SAFETY: Only kernels and copies use these pages, and by address.
        let is_done = unsafe { protect(located(address, bytes), protection) };
        if is_done { Ok(()) } else { Err(refused(io::Error::last_os_error())) }
    }

    unsafe fn share(&self, address: Address, bytes: usize) -> Result<IpcHandle> {
        let (range, mut shared) = (located(address, bytes), lock(&self.shared));
        let pages =
            range.start / page_bytes() * page_bytes()..range.end.next_multiple_of(page_bytes());
        let new = if shared.pages.contains_key(&address) {
            0..0
        } else {
            shared.unshared(address, pages.clone())
        };
        let file = match &mut shared.file {
            Some(file) => file,
            none => none.insert(shared_file::create(1 << 57).map_err(refused)?),
        };
        if !new.is_empty() {
            // SAFETY: The pages are mapped and not in use, and get their own contents back.
            unsafe {
                let contents = std::slice::from_raw_parts(new.start as *const u8, new.len());
                file.write_all_at(contents, new.start as u64).map_err(refused)?;
                replace(new.clone(), Some((file, new.start as u64)), READ_WRITE)
                    .map_err(refused)?;
            }
        }
        let [process, descriptor, inode] = shared_file::name(file).map_err(refused)?;
        shared.pages.insert(address, pages);
        if self.is_checked {
            // It will not see what another process writes.
            memory::reuse(address, bytes as u64, Origin::Mapped);
        }
        Ok(bytemuck::cast([
            MAGIC,
            process,
            descriptor,
            inode,
            range.start as u64,
            bytes as u64,
            0,
            0,
        ]))
    }

    fn open(&self, handle: &IpcHandle) -> Result<(Held, usize)> {
        let [magic, process, descriptor, inode, start, bytes, ..]: [u64; 8] =
            bytemuck::cast(*handle);
        if magic == MAGIC && process == u64::from(std::process::id()) {
            return Err(Error::Driver(
                INVALID_CONTEXT,
                "a process cannot open its own handle".into(),
            ));
        }
        let is_whole = magic == MAGIC && bytes > 0 && start.saturating_add(bytes) < 1 << 57;
        let file = is_whole.then(|| shared_file::open([process, descriptor, inode]).ok()).flatten();
        let file = file.ok_or_else(|| invalid("the handle names no memory of a live process"))?;
        let (offset, bytes) = (start as usize % page_bytes(), bytes as usize);
        let pages =
            Pages::new(self.placement, offset + bytes, page_bytes()).ok_or(Error::OutOfMemory)?;
        let (address, whole) = (pages.range().start as Address, pages.range().len());
        // SAFETY: Nobody has seen these pages yet.
        unsafe {
            replace(located(address, whole), Some((&file, start - offset as u64)), READ_WRITE)
        }
        .map_err(refused)?;
        let forget = self.announce(address + offset as u64, bytes);
        let release = move || {
            forget();
            drop(pages);
        };
        Ok((Held::new(address + offset as u64, release), bytes))
    }
}
