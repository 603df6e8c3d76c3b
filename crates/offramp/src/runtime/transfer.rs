//! Copies and fills: what they may touch, and when they return.

use offramp_backend::{Address, Fill, MemoryKind, Rows, Transfer};

use super::release::Resource;
use super::{Context, Stream};
use crate::Result;
use crate::error::Cause;

/// The largest pageable source that is set aside, rather than waited with, when its stream is busy.
const MAX_STAGED_BYTES: usize = 64 << 20;

/// Which of CUDA's two forms of a copy or fill is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    /// Returns once the host may use its memory again.
    Plain,
    /// Returns as soon as it can. Pinned and managed memory are in use until the stream is done.
    Async,
}

/// Which sides of a copy the caller says that the device can reach. Any other side is whatever
/// its address shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Direction {
    /// Whether the target must be in an allocation or a variable.
    pub to_device: bool,
    /// Whether the source must be.
    pub from_device: bool,
}

impl Direction {
    /// From anywhere to the device.
    pub const TO_DEVICE: Self = Self { to_device: true, from_device: false };
    /// From the device to anywhere.
    pub const FROM_DEVICE: Self = Self { to_device: false, from_device: true };
}

/// A copy of one run of bytes.
pub fn copy_of_bytes(target: Address, source: Address, bytes: usize) -> Transfer {
    let row = |address| Rows { address, pitch: bytes };
    Transfer { target: row(target), source: row(source), width: bytes, height: 1 }
}

/// A fill of one run of bytes.
pub fn fill_of_bytes(target: Address, bytes: usize, byte: u8) -> Fill {
    Fill { target: Rows { address: target, pitch: bytes }, width: bytes, height: 1, byte }
}

/// When a copy returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Until {
    Queued,
    SourceRead,
    Complete,
}

impl Until {
    /// `None` stands for pageable memory.
    fn of(target: Option<MemoryKind>, source: Option<MemoryKind>, call: Call) -> Self {
        use MemoryKind::{Device, Pinned};
        match (target, source, call) {
            (None, _, _) | (Some(Pinned), None | Some(Pinned), _) => Self::Complete,
            (Some(Device), Some(Device), _) | (_, Some(_), Call::Async) => Self::Queued,
            (_, None, Call::Async) => Self::SourceRead,
            (_, _, Call::Plain) => Self::Complete,
        }
    }
}

impl Context {
    /// Checks one side of a copy or fill that is not empty, and returns its kind unless it is
    /// pageable.
    fn classify(
        &self,
        rows: Rows,
        (width, height): (usize, usize),
        must_be_known: bool,
    ) -> Result<Option<MemoryKind>> {
        let Rows { address, pitch } = rows;
        if width > pitch {
            return Err(Cause::InvalidPitch.because(format!("{width} bytes exceed the pitch")));
        }
        let span = pitch.saturating_mul(height - 1).saturating_add(width);
        let problem = match self.region_at(address) {
            Some(region) if region.holds(address, span) => return Ok(Some(region.kind)),
            Some(_) => "run past the end of their allocation",
            None if must_be_known => "are not in device memory",
            None if address == 0 || address.saturating_add(span as u64) > i64::MAX as u64 => {
                "are not in memory"
            }
            None => return Ok(None),
        };
        Err(Cause::InvalidValue.because(format!("the {span} bytes at {address:#x} {problem}")))
    }
}

impl Stream {
    /// Copies, and returns when CUDA's rules for this `call` say. An empty copy does nothing.
    ///
    /// # Safety
    /// A side in pageable memory is valid during the call. A side in an allocation is not freed
    /// or raced for until the copy is complete.
    pub unsafe fn copy(&self, transfer: Transfer, direction: Direction, call: Call) -> Result<()> {
        let context = self.context();
        let extent = (transfer.width, transfer.height);
        if transfer.width == 0 || transfer.height == 0 {
            return context.check();
        }
        let target = context.classify(transfer.target, extent, direction.to_device)?;
        let source = context.classify(transfer.source, extent, direction.from_device)?;
        // SAFETY: both sides were checked, and this returns only once it is done with pageable
        // memory. The caller vouches for the rest.
        let copy = |queue: &dyn offramp_backend::Queue| unsafe { queue.copy(&transfer) };
        match Until::of(target, source, call) {
            Until::Queued => self.submit(copy),
            Until::SourceRead
                if transfer.width * transfer.height <= MAX_STAGED_BYTES
                    && self.is_held_back()? =>
            {
                // SAFETY: as above.
                unsafe { self.copy_through_staging(transfer) }
            }
            Until::SourceRead | Until::Complete => {
                Ok(self.submit_and_record(copy)?.synchronize()?)
            }
        }
    }

    /// # Safety
    /// The source is readable pageable memory, and the target is as [`Stream::copy`] needs it.
    unsafe fn copy_through_staging(&self, transfer: Transfer) -> Result<()> {
        let Transfer { source, width, height, .. } = transfer;
        let mut staging = Vec::<u8>::with_capacity(width * height);
        for row in 0..height {
            let start =
                std::ptr::with_exposed_provenance(source.address as usize + row * source.pitch);
            // SAFETY: the row is readable, and the new vector has room for every row.
            unsafe { staging.as_mut_ptr().add(row * width).copy_from_nonoverlapping(start, width) };
        }
        let address = staging.as_ptr().expose_provenance() as Address;
        let staged = Transfer { source: Rows { address, pitch: width }, ..transfer };
        // SAFETY: the vector is kept until the event that follows the copy.
        let end = self.submit_and_record(|queue| unsafe { queue.copy(&staged) })?;
        let context = self.context();
        context.releases.add(&*context.backend, Resource::Staging(staging), vec![end]);
        Ok(())
    }

    /// Fills an allocation or a variable. Only a plain fill of memory that the host can read waits.
    ///
    /// # Safety
    /// The target is not freed or raced for until the fill is complete.
    pub unsafe fn fill(&self, fill: Fill, call: Call) -> Result<()> {
        if fill.width == 0 || fill.height == 0 {
            return self.context().check();
        }
        let kind = self.context().classify(fill.target, (fill.width, fill.height), true)?;
        // SAFETY: the target was checked, and the caller vouches for the rest.
        let fill = |queue: &dyn offramp_backend::Queue| unsafe { queue.fill(&fill) };
        if call == Call::Async || kind == Some(MemoryKind::Device) {
            return self.submit(fill);
        }
        Ok(self.submit_and_record(fill)?.synchronize()?)
    }
}
