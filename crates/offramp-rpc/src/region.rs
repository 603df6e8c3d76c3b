//! The memory that the client shares. The device may write anything there at any time, so it is
//! only ever copied in and out, and no address is taken from it.

use std::mem::offset_of;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use offramp_backend::Address;

use crate::layout::{Header, LANES, Link, SLOT_BYTES, Slot};

/// Two halves, which together stay in a core's cache.
pub const STAGING_BYTES: usize = 256 << 10;
/// Keeps what different sides write in different cache lines.
const ALIGNMENT: usize = 128;
const PORT_BYTES: usize = (1 + LANES) * SLOT_BYTES;

/// An array with a word for each port.
#[derive(Clone, Copy)]
pub(crate) enum Words {
    ClientBits,
    ServerBits,
    Departures,
}

/// A [`Link`], three arrays of words, the packets and the staging area.
pub struct Region {
    start: usize,
    ports: usize,
}

impl Region {
    /// The size of a region with this many ports.
    pub fn bytes(ports: usize) -> usize {
        Self { start: 0, ports }.staging(0) + STAGING_BYTES
    }

    /// The size of the device memory for their locks.
    pub fn lock_bytes(ports: usize) -> usize {
        ports * size_of::<u32>()
    }

    /// Lays out a region whose clients use the zeroed `locks`.
    ///
    /// # Safety
    /// `start` is [`Region::bytes`] of memory, aligned to 128, which the host and the device reach at
    /// that address. It is used for nothing else, and outlives the region.
    pub unsafe fn new(start: Address, ports: usize, locks: Address) -> Self {
        let region = Self { start: start as usize, ports };
        let link = Link {
            ports: ports as u64,
            client_bits: region.array(Words::ClientBits as usize) as u64,
            server_bits: region.array(Words::ServerBits as usize) as u64,
            departures: region.array(Words::Departures as usize) as u64,
            packets: region.packet(0) as u64,
            locks,
            ..Link::default()
        };
        // SAFETY: all of this precedes the packets, and no client knows of it yet.
        unsafe {
            pointer::<u8>(region.start).write_bytes(0, region.packet(0) - region.start);
            pointer::<Link>(region.start).write(link);
        }
        region
    }

    /// The address of the [`Link`].
    pub fn link(&self) -> Address {
        self.start as Address
    }

    /// Gives `malloc` its memory. No kernel may be running.
    pub fn set_heap(&self, address: Address, bytes: usize) {
        self.field(offset_of!(Link, heap)).store(address, Release);
        self.field(offset_of!(Link, heap_bytes)).store(bytes as u64, Release);
    }

    pub(crate) fn ports(&self) -> usize {
        self.ports
    }

    pub(crate) fn stop(&self) {
        self.field(offset_of!(Link, stopped)).store(1, Release);
    }

    pub(crate) fn has_departures(&self) -> bool {
        self.field(offset_of!(Link, has_departures)).load(Acquire) != 0
    }

    pub(crate) fn words(&self, which: Words) -> &[AtomicU32] {
        // SAFETY: the array is within the region, and any bits are an atomic word.
        unsafe { std::slice::from_raw_parts(pointer(self.array(which as usize)), self.ports) }
    }

    /// Whether the server owns the port.
    pub(crate) fn is_pending(&self, port: usize) -> bool {
        let bit = |which| self.words(which)[port].load(Acquire) & 1;
        bit(Words::ClientBits) != bit(Words::ServerBits)
    }

    pub(crate) fn flip(&self, port: usize) {
        let bit = &self.words(Words::ServerBits)[port];
        bit.store(bit.load(Relaxed) ^ 1, Relaxed);
    }

    pub(crate) fn header(&self, port: usize) -> Header {
        // SAFETY: the packet is within the region, and any bits are a header.
        unsafe { pointer::<Header>(self.checked_packet(port)).read_volatile() }
    }

    pub(crate) fn read(&self, port: usize, lane: usize) -> Slot {
        // SAFETY: as for the header.
        unsafe { self.slot(port, lane).read_volatile() }
    }

    pub(crate) fn write(&self, port: usize, lane: usize, slot: &Slot) {
        // SAFETY: the slot is within the region.
        unsafe { self.slot(port, lane).write_volatile(*slot) }
    }

    /// Part of the staging area, for the C library to read or write.
    pub(crate) fn staged(&self, range: Range<usize>) -> *mut [u8] {
        assert!(range.start <= range.end && range.end <= STAGING_BYTES);
        ptr::slice_from_raw_parts_mut(pointer(self.staging(range.start)), range.len())
    }

    fn field(&self, offset: usize) -> &AtomicU64 {
        // SAFETY: callers pass the offset of one of the link's words.
        unsafe { &*pointer(self.start + offset) }
    }

    fn slot(&self, port: usize, lane: usize) -> *mut Slot {
        assert!(lane < LANES);
        pointer(self.checked_packet(port) + (1 + lane) * SLOT_BYTES)
    }

    fn checked_packet(&self, port: usize) -> usize {
        assert!(port < self.ports);
        self.packet(port)
    }

    fn array(&self, index: usize) -> usize {
        let each = (self.ports * size_of::<u32>()).next_multiple_of(ALIGNMENT);
        self.start + size_of::<Link>().next_multiple_of(ALIGNMENT) + index * each
    }

    fn packet(&self, port: usize) -> usize {
        self.array(Words::Departures as usize + 1) + port * PORT_BYTES
    }

    fn staging(&self, offset: usize) -> usize {
        self.packet(self.ports).next_multiple_of(ALIGNMENT) + offset
    }
}

fn pointer<T>(address: usize) -> *mut T {
    ptr::with_exposed_provenance_mut(address)
}
