//! A GPU's copies of stretches of the program's memory, which several arrays, and several runs, may
//! share. Rows are mirrored for one run, and arrays for as long as the host does not use them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Refusal, memory};
use crate::{Address, MemoryKind, Stream};

/// What `malloc` leaves between rows is copied with them. So short a gap has no page of its own.
const MAX_GAP_BYTES: u64 = 64;
const ALIGNMENT: u64 = 8;
/// How many runs are taken to share a copy, at most.
const MAX_SHARING_RUNS: u32 = 16;

struct Stretch {
    /// What the device was given.
    before: Vec<u8>,
    allocation: Address,
    /// The size of the smallest element that kernels may have written, if they may have.
    written_unit: Option<usize>,
}

pub struct Mirror {
    stream: Arc<Stream>,
    /// By the host's address. They do not overlap.
    stretches: BTreeMap<Address, Stretch>,
    runs: u32,
    /// To the device, and from it, since they were last taken.
    pub bytes_copied: [usize; 2],
}

thread_local! {
    /// Between runs.
    pub static KEPT: RefCell<Option<Mirror>> = const { RefCell::new(None) };
    /// How many runs the last mirror that was kept served.
    pub static SHARING_RUNS: Cell<u32> = const { Cell::new(MAX_SHARING_RUNS) };
}

impl Mirror {
    pub fn new(stream: Arc<Stream>) -> Self {
        Self { stream, stretches: BTreeMap::new(), runs: 0, bytes_copied: [0; 2] }
    }

    pub fn keep(mut self) {
        self.runs += 1;
        KEPT.set(Some(self));
    }

    fn overlapping(&self, bytes: &Range<Address>) -> impl Iterator<Item = Range<Address>> {
        let earlier = self.stretches.range(..bytes.end).rev();
        earlier
            .map(|(&start, it)| start..start + it.before.len() as u64)
            .take_while(|it| it.end > bytes.start)
    }

    pub fn overlaps(&self, bytes: &Range<Address>) -> bool {
        self.overlapping(bytes).next().is_some()
    }

    /// Makes sure that each of `wanted` lies in one stretch.
    ///
    /// # Safety
    /// They can be read, and the host uses none of them until they are flushed.
    pub unsafe fn cover(&mut self, mut wanted: Vec<Range<Address>>) -> Result<(), Refusal> {
        wanted.sort_by_key(|it| it.start);
        wanted.dedup_by(|next, last| {
            let is_near = next.start <= last.end + MAX_GAP_BYTES;
            last.end = if is_near { last.end.max(next.end) } else { last.end };
            is_near
        });
        for mut bytes in wanted {
            let known: Vec<_> = self.overlapping(&bytes).collect();
            if matches!(&known[..], [one] if one.start <= bytes.start && bytes.end <= one.end) {
                continue;
            }
            for other in known {
                bytes = bytes.start.min(other.start)..bytes.end.max(other.end);
                // SAFETY: the caller vouched for it when it was covered.
                unsafe { self.flush_one(other.start) }?;
            }
            let (start, length) = (bytes.start, (bytes.end - bytes.start) as usize);
            // SAFETY: the caller vouches for all but gaps, which share pages with what it vouches for.
            let before = unsafe { memory::snapshot(start, length) }?;
            let allocation =
                self.stream.context().allocate(MemoryKind::Device, length + ALIGNMENT as usize)?;
            let source = memory::address_of(&before);
            self.stretches.insert(start, Stretch { before, allocation, written_unit: None });
            // SAFETY: both are the stretch's own.
            unsafe {
                memory::upload(&self.stream, allocation + start % ALIGNMENT, source, length)
            }?;
            self.bytes_copied[0] += length;
        }
        Ok(())
    }

    /// What kernels add to the addresses around `address`, which is covered. They may write elements
    /// of `written_unit` bytes there.
    pub fn distance(&mut self, address: Address, written_unit: Option<usize>) -> u64 {
        let Some((&start, stretch)) = self.stretches.range_mut(..=address).next_back() else {
            return 0;
        };
        // Units count from the stretch's start.
        let unit = written_unit.map(|it| it.min(1 << start.trailing_zeros().min(3)));
        stretch.written_unit = stretch.written_unit.into_iter().chain(unit).min();
        (stretch.allocation + start % ALIGNMENT).wrapping_sub(start)
    }

    unsafe fn flush_one(&mut self, start: Address) -> crate::Result<()> {
        if let Some(Stretch { before, allocation, written_unit: Some(unit) }) =
            self.stretches.get(&start)
        {
            self.bytes_copied[1] += before.len();
            // SAFETY: the host has left the stretch to kernels.
            unsafe {
                memory::store_changes(
                    &self.stream,
                    start,
                    allocation + start % ALIGNMENT,
                    before,
                    *unit,
                )
            }?;
        }
        // SAFETY: only work that has ended used it.
        self.stretches
            .remove(&start)
            .map_or(Ok(()), |it| unsafe { self.stream.free(it.allocation) })
    }

    /// Brings the host's memory up to date, and empties it.
    ///
    /// # Safety
    /// The host has used none of it since it was covered.
    pub unsafe fn flush(&mut self) -> crate::Result<()> {
        if self.runs > 0 {
            SHARING_RUNS.set(std::mem::take(&mut self.runs).min(MAX_SHARING_RUNS));
        }
        while let Some(&start) = self.stretches.keys().next() {
            // SAFETY: the contract is the same.
            unsafe { self.flush_one(start) }?;
        }
        Ok(())
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        for stretch in self.stretches.values() {
            // SAFETY: only work that is already in the stream uses it.
            let _ = unsafe { self.stream.free(stretch.allocation) };
        }
        let _ = self.stream.synchronize();
    }
}
