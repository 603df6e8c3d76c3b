//! Memcpy and memset: what they may touch, and when they return.

use offramp_backend::textures::{ArrayCopy, Side};
use offramp_backend::{self as backend, Address, Memcpy2D, MemoryKind, Memset2D, Queue, Rows};
use smallvec::SmallVec;

use super::memory::is_plausible;
use super::release::{LastUse, Resource};
use super::{Context, Operation, Stream, Work};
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

/// The size of a box of bytes. Any side may be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// Bytes in a row.
    pub width: usize,
    /// Rows in a slice.
    pub height: usize,
    /// Slices.
    pub depth: usize,
}

/// Where the bytes of a box lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The first.
    pub address: Address,
    /// The bytes from one row to the next.
    pub pitch: usize,
    /// The rows from one slice to the next.
    pub rows: usize,
    /// The driver's handle, if the box lies in an array of its own. The address is then an offset.
    pub array: Option<u64>,
}

/// A copy in up to three dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memcpy {
    /// What is written.
    pub target: Layout,
    /// What is read.
    pub source: Layout,
    /// How much.
    pub extent: Extent,
    /// What the caller says about the sides.
    pub direction: Direction,
}

/// A fill in up to three dimensions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Memset {
    /// What is written.
    pub target: Layout,
    /// How much. Its width is a multiple of the element's size.
    pub extent: Extent,
    /// The bytes that are repeated along each row.
    pub element: SmallVec<[u8; 8]>,
}

impl Direction {
    /// From anywhere to anywhere.
    pub const INFERRED: Self = Self { to_device: false, from_device: false };
    /// From anywhere to the device.
    pub const TO_DEVICE: Self = Self { to_device: true, from_device: false };
    /// From the device to anywhere.
    pub const FROM_DEVICE: Self = Self { to_device: false, from_device: true };
    /// From the device to the device.
    pub const WITHIN_DEVICE: Self = Self { to_device: true, from_device: true };
}

impl Extent {
    /// One slice.
    pub fn flat(width: usize, height: usize) -> Self {
        Self { width, height, depth: 1 }
    }

    pub(crate) fn bytes(self) -> usize {
        self.width.saturating_mul(self.height).saturating_mul(self.depth)
    }

    /// The fewest runs of evenly spaced rows that make it up in all the `layouts`: how many, and
    /// how high each is.
    fn runs(self, layouts: &[Layout]) -> (usize, usize) {
        if self.bytes() == 0 {
            (0, 0)
        } else if layouts.iter().all(|layout| layout.rows == self.height) {
            (1, self.height * self.depth)
        } else {
            (self.depth, self.height)
        }
    }
}

impl Layout {
    /// The layout of one slice.
    pub fn flat(address: Address, pitch: usize) -> Self {
        Self { address, pitch, rows: 0, array: None }
    }

    /// The layout that starts at this byte of this row of this slice.
    pub fn at(self, byte: usize, row: usize, slice: usize) -> Self {
        let row = self.rows.saturating_mul(slice).saturating_add(row);
        let offset = self.pitch.saturating_mul(row).saturating_add(byte);
        Self { address: self.address.saturating_add(offset as u64), ..self }
    }

    fn side(self) -> Side {
        let Self { address, pitch, rows, array } = self;
        let Some(handle) = array else { return Side::Memory { address, pitch, rows } };
        let (byte, row) = (address as usize % pitch, address as usize / pitch);
        Side::Array { handle, position: [byte, row % rows, row / rows] }
    }

    fn rows_from(self, byte: usize, slice: usize) -> Rows {
        Rows { address: self.at(byte, 0, slice).address, pitch: self.pitch }
    }
}

impl Memcpy {
    /// A copy of one run of bytes.
    pub fn bytes(target: Address, source: Address, bytes: usize, direction: Direction) -> Self {
        let (target, source) = (Layout::flat(target, bytes), Layout::flat(source, bytes));
        Self { target, source, extent: Extent::flat(bytes, 1), direction }
    }

    pub(super) fn sides(&self) -> [Address; 2] {
        [self.target.address, self.source.address]
    }

    /// Checks both sides, and returns the kinds of the target and the source.
    pub(crate) fn check(&self, context: &Context) -> Result<[Option<MemoryKind>; 2]> {
        Ok([
            context.classify(self.target, self.extent, self.direction.to_device, true)?,
            context.classify(self.source, self.extent, self.direction.from_device, false)?,
        ])
    }

    /// # Safety
    /// It has been checked, and both sides are valid and not raced for until it is complete.
    pub(super) unsafe fn enqueue(&self, queue: &dyn Queue) -> backend::Result<()> {
        if self.target.array.or(self.source.array).is_some() {
            let ([target, source], extent) =
                ([self.target, self.source].map(Layout::side), self.extent);
            let copy =
                ArrayCopy { target, source, extent: [extent.width, extent.height, extent.depth] };
            // SAFETY: the array checked its side when it made it.
            return unsafe { queue.memcpy_array(&copy) };
        }
        let (runs, height) = self.extent.runs(&[self.target, self.source]);
        (0..runs).try_for_each(|run| {
            let (target, source) = (self.target.rows_from(0, run), self.source.rows_from(0, run));
            // SAFETY: the rows are part of the box.
            unsafe { queue.memcpy(&Memcpy2D { target, source, width: self.extent.width, height }) }
        })
    }
}

impl Memset {
    /// A fill of one run of bytes.
    pub fn bytes(target: Address, bytes: usize, element: &[u8]) -> Self {
        Self::new(Layout::flat(target, bytes), Extent::flat(bytes, 1), element)
    }

    /// A fill of a box.
    pub fn new(target: Layout, extent: Extent, element: &[u8]) -> Self {
        Self { target, extent, element: element.into() }
    }

    /// Checks the target, and returns its kind.
    pub(super) fn check(&self, context: &Context) -> Result<Option<MemoryKind>> {
        if !self.extent.width.is_multiple_of(self.element.len()) {
            return Err(Cause::InvalidValue.because("a row must hold whole elements"));
        }
        context.classify(self.target, self.extent, true, true)
    }

    /// An element that the back end cannot repeat is written once and then doubled.
    ///
    /// # Safety
    /// It has been checked, and the target is valid and not raced for until it is complete.
    pub(super) unsafe fn enqueue(&self, queue: &dyn Queue) -> backend::Result<()> {
        let (width, element) = (self.extent.width, &self.element[..]);
        let (runs, height) = self.extent.runs(&[self.target]);
        for run in 0..runs {
            let column = |offset| self.target.rows_from(offset, run);
            let fill = |offset, width, byte| {
                // SAFETY: these columns are part of the box.
                unsafe { queue.memset(&Memset2D { target: column(offset), width, height, byte }) }
            };
            if element.iter().all(|&byte| byte == element[0]) {
                fill(0, width, element[0])?;
                continue;
            }
            let whole = Memset2D { target: column(0), width, height, byte: 0 };
            // SAFETY: as above.
            if unsafe { queue.memset_elements(&whole, element) }? {
                continue;
            }
            element.iter().enumerate().try_for_each(|(offset, &byte)| fill(offset, 1, byte))?;
            let mut done = element.len();
            while done < width {
                let (target, source, width) = (column(done), column(0), done.min(width - done));
                // SAFETY: as above.
                unsafe { queue.memcpy(&Memcpy2D { target, source, width, height }) }?;
                done += width;
            }
        }
        Ok(())
    }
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
    fn of([target, source]: [Option<MemoryKind>; 2], call: Call) -> Self {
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
    /// Checks one side of a copy or fill, and returns its kind unless it is pageable or empty.
    fn classify(
        &self,
        layout: Layout,
        extent: Extent,
        must_be_known: bool,
        is_written: bool,
    ) -> Result<Option<MemoryKind>> {
        let (address, Extent { width, height, depth }) = (layout.address, extent);
        if extent.bytes() == 0 {
            return Ok(None);
        } else if layout.array.is_some() {
            return Ok(Some(MemoryKind::Device));
        } else if width > layout.pitch {
            return Err(Cause::InvalidPitch.because(format!("{width} bytes exceed the pitch")));
        } else if depth > 1 && height > layout.rows {
            return Err(Cause::InvalidValue.because(format!("{height} rows exceed a slice")));
        }
        let span =
            Layout { address: 0, ..layout }.at(width, height - 1, depth - 1).address as usize;
        let problem = match self.region_at(address) {
            Some(region) if is_written && region.is_read_only() => "are mapped only for reading",
            Some(region) if region.holds(address, span) => return Ok(Some(region.kind)),
            Some(_) => "run past the end of their allocation",
            None if must_be_known => "are not in device memory",
            None if !is_plausible(address, span) => "are not in memory",
            None => return Ok(None),
        };
        let error =
            Cause::InvalidValue.because(format!("the {span} bytes at {address:#x} {problem}"));
        Err(self.refuse("copy or fill", address, span, error))
    }
}

impl Stream {
    /// Copies, and returns when CUDA's rules for this `call` say. An empty copy does nothing.
    ///
    /// # Safety
    /// A side in pageable memory is valid during the call. A side in an allocation is not freed
    /// or raced for until the copy is complete.
    pub unsafe fn memcpy(&self, memcpy: &Memcpy, call: Call) -> Result<()> {
        let bytes = memcpy.extent.bytes();
        if bytes == 0 || call == Call::Async && self.capture(|| Ok(Work::Memcpy(*memcpy)))? {
            return self.context().check();
        }
        // SAFETY: both sides are checked first, and this returns only once it is done with
        // pageable memory. The caller vouches for the rest.
        let copy = unsafe { self.memcpy_operation(memcpy) };
        let until = Until::of(memcpy.check(self.context())?, call);
        self.order_with_peers(&memcpy.sides(), call, || match until {
            Until::Queued => self.submit(copy),
            Until::SourceRead if self.context().driver().is_some() => self.submit(copy),
            Until::SourceRead if bytes <= MAX_STAGED_BYTES && !self.suits_waiting()? => {
                // SAFETY: as above.
                unsafe { self.copy_through_staging(memcpy) }
            }
            Until::SourceRead | Until::Complete => self.submit_and_wait(copy),
        })
    }

    /// # Safety
    /// The source is readable pageable memory, and the target is as [`Stream::memcpy`] needs it.
    unsafe fn copy_through_staging(&self, memcpy: &Memcpy) -> Result<()> {
        let Extent { width, height, depth } = memcpy.extent;
        let mut staging = Vec::<u8>::with_capacity(memcpy.extent.bytes());
        for row in 0..height * depth {
            let start = memcpy.source.at(0, row % height, row / height).address;
            let start = std::ptr::with_exposed_provenance(start as usize);
            // SAFETY: the row is readable, and the new vector has room for every row.
            unsafe { staging.as_mut_ptr().add(row * width).copy_from_nonoverlapping(start, width) };
        }
        let address = staging.as_ptr().expose_provenance() as Address;
        let staged =
            Memcpy { source: Layout { rows: height, ..Layout::flat(address, width) }, ..*memcpy };
        // SAFETY: the vector is kept until the event that follows the copy.
        let end = self.submit_and_record(unsafe { self.memcpy_operation(&staged) })?;
        self.context().release(Resource::Staging(staging), LastUse::on(self, end));
        Ok(())
    }

    /// Fills an allocation or a variable. Only a plain fill of memory that the host can read waits.
    ///
    /// # Safety
    /// The target is not freed or raced for until the fill is complete.
    pub unsafe fn memset(&self, memset: &Memset, call: Call) -> Result<()> {
        let is_empty = memset.extent.bytes() == 0;
        if is_empty || call == Call::Async && self.capture(|| Ok(Work::Memset(memset.clone())))? {
            return self.context().check();
        }
        let kind = memset.check(self.context())?;
        // SAFETY: the target was checked, and the caller vouches for the rest.
        let fill = unsafe { self.memset_operation(memset) };
        let waits = call == Call::Plain && kind != Some(MemoryKind::Device);
        let submit = || if waits { self.submit_and_wait(fill) } else { self.submit(fill) };
        self.order_with_peers(&[memset.target.address], call, submit)
    }

    /// # Safety
    /// As for [`Memcpy::enqueue`], if the operation is submitted.
    pub(super) unsafe fn memcpy_operation(
        &self,
        memcpy: &Memcpy,
    ) -> impl FnOnce(&dyn Queue) -> backend::Result<()> {
        // SAFETY: the contract is the same.
        let copy = |queue: &dyn Queue| unsafe { memcpy.enqueue(queue) };
        self.observed(Operation::Memcpy(memcpy), copy)
    }

    /// # Safety
    /// As for [`Memset::enqueue`], if the operation is submitted.
    pub(super) unsafe fn memset_operation(
        &self,
        memset: &Memset,
    ) -> impl FnOnce(&dyn Queue) -> backend::Result<()> {
        // SAFETY: the contract is the same.
        self.observed(Operation::Memset(memset), |queue| unsafe { memset.enqueue(queue) })
    }
}
