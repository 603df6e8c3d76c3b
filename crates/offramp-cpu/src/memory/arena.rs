//! An allocator that keeps its books apart from the memory it hands out, so that a kernel which
//! writes out of bounds can damage only other device data.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::fence::{Fence, Fenced};
use super::mapping::Mapping;

/// Larger allocations get a mapping of their own, which goes back to the system when freed.
pub const LARGEST_SLOT: usize = 256 << 10;
const SLAB_BYTES: usize = 4 << 20;
pub const PAGE_BYTES: usize = 4096;
const HUGE_PAGE_BYTES: usize = 2 << 20;
/// Harmless room at each end of a mapping. On a card an allocation is rounded up and has
/// neighbours, and programs rely on it.
const SLACK_BYTES: usize = 64 << 10;
const GUARD_BYTES: usize = 64 << 10;
/// Large allocations start at different multiples of this, so that the same element of several
/// arrays falls in different cache sets, and loads do not wait for stores 4 KiB apart.
const STAGGER_BYTES: usize = PAGE_BYTES + 256;
const STAGGER_STEPS: usize = 15;

pub struct Arena {
    align: usize,
    fence: Arc<Fence>,
    slabs: Vec<Fenced>,
    /// What is left of the newest slab.
    fresh: Range<usize>,
    /// Free slots, by their size.
    free: HashMap<usize, Vec<usize>>,
    /// With their sizes, by address.
    large: HashMap<usize, (usize, Fenced)>,
    stagger: usize,
}

impl Arena {
    /// An arena whose addresses are multiples of `align`, a power of two up to 256.
    pub fn new(align: usize, fence: Arc<Fence>) -> Self {
        let (free, large) = Default::default();
        Self { align, fence, slabs: Vec::new(), fresh: 0..0, free, large, stagger: 0 }
    }

    pub fn allocate(&mut self, bytes: usize) -> Option<usize> {
        if bytes > LARGEST_SLOT {
            return self.allocate_large(bytes);
        }
        let slot = self.slot_bytes(bytes);
        if let Some(address) = self.free.get_mut(&slot).and_then(Vec::pop) {
            return Some(address);
        }
        if self.fresh.len() < slot {
            let slab = self.fence.enclose(Mapping::new(SLAB_BYTES, GUARD_BYTES)?)?;
            let Range { start, end } = slab.range();
            self.fresh = start + SLACK_BYTES + STAGGER_BYTES..end - SLACK_BYTES;
            self.slabs.push(slab);
        }
        self.fresh.start += slot;
        Some(self.fresh.start - slot)
    }

    /// Takes back what [`Arena::allocate`] gave for this size.
    pub fn free(&mut self, address: usize, bytes: usize) {
        if bytes > LARGEST_SLOT {
            self.large.remove(&address);
        } else {
            self.free.entry(self.slot_bytes(bytes)).or_default().push(address);
        }
    }

    /// All the memory that it has from the system.
    pub fn mappings(&self) -> impl Iterator<Item = Range<usize>> {
        self.slabs
            .iter()
            .rev()
            .chain(self.large.values().map(|(_, mapping)| mapping))
            .map(Fenced::range)
    }

    /// The one that an allocation lies in.
    pub fn mapping_of(&self, address: usize) -> Option<Range<usize>> {
        let own = self.large.get(&address).map(|(_, mapping)| mapping.range());
        own.or_else(|| self.mappings().find(|range| range.contains(&address)))
    }

    /// There are four sizes for each power of two. The gap after a slot absorbs a small overrun,
    /// and staggers arrays whose size is a power of two.
    fn slot_bytes(&self, bytes: usize) -> usize {
        let step = (bytes.next_power_of_two() / 8).max(self.align);
        bytes.next_multiple_of(step) + self.align
    }

    fn allocate_large(&mut self, bytes: usize) -> Option<usize> {
        self.stagger = self.stagger % STAGGER_STEPS + 1;
        // On a card large allocations start on a page, and a program that carves up whole pages may
        // rely on it. Such a one moves off the boundary only to avoid another of its size.
        let keeps_to_pages = bytes.is_multiple_of(PAGE_BYTES)
            && self.large.values().all(|&(other, _)| other != bytes);
        let step = if keeps_to_pages { PAGE_BYTES } else { STAGGER_BYTES };
        let offset = SLACK_BYTES + self.stagger * step;
        let size = bytes.checked_add(offset + SLACK_BYTES)?;
        let mapping = Mapping::aligned(size, GUARD_BYTES, HUGE_PAGE_BYTES)?;
        mapping.prefer_huge_pages(true);
        let address = mapping.range().start + offset;
        self.large.insert(address, (bytes, self.fence.enclose(mapping)?));
        Some(address)
    }
}
