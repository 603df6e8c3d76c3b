//! What an event has in common with its twins in other processes.
//!
//! Each record draws a ticket, and its stream hands that in when it gets there.

use std::fs::File;
use std::io;
use std::ptr::NonNull;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::time::Duration;

use offramp_backend::mapping::IpcHandle;
use offramp_os::shared_file;
use rustix::mm::{MapFlags, ProtFlags, mmap, munmap};

const MAGIC: u64 = u64::from_le_bytes(*b"offrampE");
const POLL_INTERVAL: Duration = Duration::from_micros(50);

#[repr(C)]
struct Tickets {
    last_drawn: AtomicU64,
    /// By their remainders, since streams may overtake each other.
    handed_in: [AtomicU64; 511],
}

pub(super) struct SharedEvent {
    file: File,
    tickets: NonNull<Tickets>,
}

// SAFETY: it points only to atomics.
unsafe impl Send for SharedEvent {}
// SAFETY: as above.
unsafe impl Sync for SharedEvent {}

impl SharedEvent {
    pub fn new() -> io::Result<Self> {
        Self::of(shared_file::create(size_of::<Tickets>() as u64)?)
    }

    pub fn open(handle: &IpcHandle) -> io::Result<Self> {
        let [MAGIC, process, descriptor, inode, ..]: [u64; 8] = bytemuck::cast(*handle) else {
            return Err(io::ErrorKind::InvalidInput.into());
        };
        Self::of(shared_file::open([process, descriptor, inode])?)
    }

    fn of(file: File) -> io::Result<Self> {
        let (bytes, access) = (size_of::<Tickets>(), ProtFlags::READ | ProtFlags::WRITE);
        // SAFETY: a new mapping disturbs no other.
        let start =
            unsafe { mmap(std::ptr::null_mut(), bytes, access, MapFlags::SHARED, &file, 0) }?;
        Ok(Self { file, tickets: NonNull::new(start.cast()).ok_or(io::ErrorKind::OutOfMemory)? })
    }

    pub fn handle(&self) -> io::Result<IpcHandle> {
        let [process, descriptor, inode] = shared_file::name(&self.file)?;
        Ok(bytemuck::cast([MAGIC, process, descriptor, inode, 0, 0, 0, 0]))
    }

    fn tickets(&self) -> &Tickets {
        // SAFETY: it is mapped until this is dropped, and any bytes are valid.
        unsafe { self.tickets.as_ref() }
    }

    fn place_of(&self, ticket: u64) -> &AtomicU64 {
        let places = &self.tickets().handed_in;
        &places[ticket as usize % places.len()]
    }

    pub fn draw(&self) -> u64 {
        self.tickets().last_drawn.fetch_add(1, AcqRel) + 1
    }

    pub fn last_drawn(&self) -> u64 {
        self.tickets().last_drawn.load(Acquire)
    }

    pub fn hand_in(&self, ticket: u64) {
        self.place_of(ticket).fetch_max(ticket, AcqRel);
    }

    pub fn is_handed_in(&self, ticket: u64) -> bool {
        self.place_of(ticket).load(Acquire) >= ticket
    }

    pub fn wait(&self, ticket: u64) {
        while !self.is_handed_in(ticket) {
            std::thread::sleep(POLL_INTERVAL);
        }
    }
}

impl Drop for SharedEvent {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the mapping any more.
        let _ = unsafe { munmap(self.tickets.as_ptr().cast(), size_of::<Tickets>()) };
    }
}

/// Hands a ticket in when it is dropped, so that a fault leaves no other process waiting.
pub(super) struct Ticket(pub std::sync::Arc<SharedEvent>, pub u64);

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.hand_in(self.1);
    }
}
