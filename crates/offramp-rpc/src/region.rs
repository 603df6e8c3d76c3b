//! The memory that the client shares. The device may write anything there at any time, so it is
//! only ever copied in and out, and no address is taken from it.

use std::ops::Range;
use std::ptr;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use offramp_backend::Address;

use crate::layout::{Header, LANES, Link, SLOT_BYTES, STOPPED, Slot};

/// Two halves, which together stay in a core's cache.
pub const STAGING_BYTES: usize = 256 << 10;
/// Keeps what different sides write in different cache lines.
const ALIGNMENT: usize = 128;
const LINK_BYTES: usize = size_of::<Link>().next_multiple_of(ALIGNMENT);
const PORT_BYTES: usize = (1 + LANES) * SLOT_BYTES;

/// An array with a word for each port.
#[derive(Clone, Copy)]
pub(crate) enum Words {
    ClientBits,
    ServerBits,
    Departures,
}

/// A word for whether any client has departed, three arrays of words, the packets and the staging area.
pub struct Region {
    start: usize,
    ports: usize,
    /// In device memory: the [`Link`], the locks, and the clients' copies of their bits.
    on_device: Address,
}

impl Region {
    /// The size of a region with this many ports.
    pub fn bytes(ports: usize) -> usize {
        Self { start: 0, ports, on_device: 0 }.staging(0) + STAGING_BYTES
    }

    /// The size of the device memory that goes with it.
    pub fn device_bytes(ports: usize) -> usize {
        LINK_BYTES + 2 * ports * size_of::<u32>()
    }

    /// Lays out a region whose clients use the zeroed [`Region::device_bytes`] that are `on_device`.
    ///
    /// # Safety
    /// `start` is [`Region::bytes`] of memory, aligned to 128, which the host and the device reach at
    /// that address. It is used for nothing else, and outlives the region.
    pub unsafe fn new(start: Address, ports: usize, on_device: Address) -> Self {
        let region = Self { start: start as usize, ports, on_device };
        // SAFETY: all of this precedes the packets, and no client knows of it yet.
        unsafe { pointer::<u8>(region.start).write_bytes(0, region.packet(0) - region.start) };
        region
    }

    /// Where the [`Region::link`] must be written.
    pub fn link_address(&self) -> Address {
        self.on_device
    }

    /// What tells clients of the region, and gives `malloc` this memory.
    pub fn link(&self, heap: Address, heap_bytes: usize) -> Link {
        let locks = self.on_device + LINK_BYTES as u64;
        Link {
            ports: self.ports as u64,
            client_bits: self.array(Words::ClientBits as usize) as u64,
            server_bits: self.array(Words::ServerBits as usize) as u64,
            departures: self.array(Words::Departures as usize) as u64,
            packets: self.packet(0) as u64,
            locks,
            own_bits: locks + (self.ports * size_of::<u32>()) as u64,
            has_departures: self.start as u64,
            heap,
            heap_bytes: heap_bytes as u64,
        }
    }

    pub(crate) fn ports(&self) -> usize {
        self.ports
    }

    pub(crate) fn stop(&self) {
        for bit in self.words(Words::ServerBits) {
            bit.store(bit.load(Relaxed) | STOPPED, Release);
        }
    }

    pub(crate) fn has_departures(&self) -> bool {
        // SAFETY: the region starts with that word.
        unsafe { &*pointer::<AtomicU32>(self.start) }.load(Acquire) != 0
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
        self.start + ALIGNMENT + index * each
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
