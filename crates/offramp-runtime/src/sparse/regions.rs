//! Memcpy a box of a field to and from a dense array.

use std::ops::Range;

use offramp_backend::Address;

use super::Tree;
use super::jobs::Job;
use crate::error::Cause;
use crate::shared::MAX_BYTES;
use crate::storage::Storage;
use crate::{Call, Direction, Memcpy, Result};

/// The most that passes through the device's memory at a time.
const STAGED_BYTES: u64 = 16 << 20;

impl Tree {
    /// How many cells a box has, if it lies within the place.
    pub fn cells_in(&self, place: usize, ranges: &[Range<i64>]) -> Result<u64> {
        let node = self.layout.place(place)?;
        let fits = |(range, whole): (&Range<i64>, Range<i64>)| {
            whole.start <= range.start && range.start <= range.end && range.end <= whole.end
        };
        if ranges.len() != node.rank || !ranges.iter().zip(node.ranges()).all(fits) {
            return Err(Cause::InvalidValue
                .because(format!("the box {ranges:?} is {}", self.outside(node))));
        }
        let cells = ranges.iter().map(|it| (it.end - it.start) as u64).fold(1, u64::saturating_mul);
        if cells > MAX_BYTES {
            return Err(
                Cause::InvalidValue.because(format!("the box {ranges:?} has over 2^40 cells"))
            );
        }
        Ok(cells)
    }

    /// Copies a box to a row-major array, on the host or the device.
    ///
    /// # Safety
    /// The array can be written, and is as large as the box.
    pub unsafe fn read(&self, place: usize, ranges: &[Range<i64>], array: Address) -> Result<()> {
        self.in_stages(place, ranges, |job, offset, bytes| {
            self.run("read", job)?;
            let target = array.saturating_add(offset);
            // SAFETY: these bytes are part of the array, and have just been staged.
            unsafe {
                self.stream.memcpy(
                    &Memcpy::bytes(target, job.array, bytes, Direction::FROM_DEVICE),
                    Call::Plain,
                )
            }
        })
    }

    /// The opposite. A zero activates nothing.
    ///
    /// # Safety
    /// The array can be read, and is as large as the box.
    pub unsafe fn write(&self, place: usize, ranges: &[Range<i64>], array: Address) -> Result<()> {
        self.in_stages(place, ranges, |job, offset, bytes| {
            let source = array.saturating_add(offset);
            // SAFETY: as in `read`.
            unsafe {
                self.stream.memcpy(
                    &Memcpy::bytes(job.array, source, bytes, Direction::TO_DEVICE),
                    Call::Plain,
                )
            }?;
            self.run("write", job)
        })
    }

    /// Calls `copy` with a job for each part of the box, and that part's offset and size in bytes.
    fn in_stages(
        &self,
        place: usize,
        ranges: &[Range<i64>],
        copy: impl Fn(Job, u64, usize) -> Result<()>,
    ) -> Result<()> {
        let (cells, node) = (self.cells_in(place, ranges)?, self.layout.place(place)?);
        let (mut whole, bytes) = (Job::new(place, 0), node.shared.cell_bytes);
        for (axis, range) in ranges.iter().enumerate() {
            whole.first[axis] = (range.start - i64::from(node.lowest[axis])) as u32;
            whole.size[axis] = (range.end - range.start) as u32;
        }
        let most = STAGED_BYTES / bytes;
        self.at_rest(|_| {
            let staging = Storage::new(self.context(), (cells.min(most) * bytes) as usize)?;
            (0..cells).step_by(most as usize).try_for_each(|done| {
                let threads = most.min(cells - done);
                let job = Job { threads, array: staging.address, value: done, ..whole };
                copy(job, done * bytes, (threads * bytes) as usize)
            })
        })
    }
}
