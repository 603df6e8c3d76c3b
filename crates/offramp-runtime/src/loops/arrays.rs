//! Where a run's kernels find its arrays, and how the program gets their results.

use std::sync::Arc;

use super::interface::Array;
use super::mirror::{KEPT, Mirror};
use super::spans::{Span, at, length};
use super::{Refusal, memory};
use crate::{Address, Call, MemoryKind, Memset, Stream};

/// The host may use a scalar at any time.
const MAX_SCALAR_BYTES: usize = 16;

/// Whether a device with its own memory must be given the array's contents.
pub fn needs_copy_in(array: &Array) -> bool {
    array.is(Array::READ_FIRST | Array::GAPS)
}

/// Whether such a device may keep its copies after the run. It could not undo one that is abandoned.
pub fn may_keep(arrays: &[Array]) -> bool {
    arrays.iter().any(|it| it.is(Array::KEEP)) && !arrays.iter().any(|it| it.is(Array::UNDO))
}

/// Elements that the program has at `host`, and the device at `device`.
struct Pair {
    host: Address,
    device: Address,
    bytes: usize,
    element_bytes: usize,
}

pub struct DeviceArrays {
    stream: Arc<Stream>,
    allocations: Vec<Address>,
    /// What is to be copied back, and if not every element is written, what the device was given.
    outputs: Vec<(Pair, Option<Vec<u8>>)>,
    verdict: Option<Pair>,
    /// Where kernels copy what they overwrite.
    saved: Vec<Pair>,
    mirror: Option<Mirror>,
    /// Whether the mirror outlives the run.
    pub keeps: bool,
    /// Whether it has a copy of something that the run uses by other means.
    must_flush: bool,
    /// To the device, and from it.
    pub bytes_copied: [usize; 2],
}

impl DeviceArrays {
    pub fn new(stream: Arc<Stream>) -> Self {
        let (allocations, outputs, verdict, saved, mirror, keeps, must_flush, bytes_copied) =
            Default::default();
        Self {
            stream,
            allocations,
            outputs,
            verdict,
            saved,
            mirror,
            keeps,
            must_flush,
            bytes_copied,
        }
    }

    /// Whether kernels work in the program's own arrays.
    pub fn are_the_hosts(&self) -> bool {
        self.stream.context().properties().host_window.is_some()
    }

    fn allocate(&mut self, bytes: usize) -> crate::Result<Address> {
        self.stream
            .context()
            .allocate(MemoryKind::Device, bytes)
            .inspect(|&it| self.allocations.push(it))
    }

    /// Allocates all that the device needs, and copies in.
    ///
    /// # Safety
    /// The `spans` are of these arrays, and those that are not uncertain can be read.
    pub unsafe fn place(&mut self, arrays: &mut [Array], spans: &[Span]) -> Result<(), Refusal> {
        let window = self.stream.context().properties().host_window;
        if window.is_none() {
            // SAFETY: the contract is the same.
            unsafe { self.mirror(arrays, spans) }?;
        }
        let mut copied = Vec::new();
        for (array, span) in arrays.iter_mut().zip(spans) {
            let (bytes, element_bytes) = (length(&span.used), array.element_bytes as usize);
            let written_unit = (!span.written.is_empty()).then_some(element_bytes);
            let is_mirrored = self.is_mirrored(array, span);
            let mut distance = |address| {
                window
                    .or_else(|| Some(self.mirror.as_mut()?.distance(address, written_unit)))
                    .unwrap_or(0)
            };
            let origin = |start| at(start, span.used.start.wrapping_neg());
            array.device = if array.is(Array::ON_HOST)
                || bytes == 0
                || array.is(Array::UNDO) && window.is_none()
            {
                if array.is(Array::UNDO) { 0 } else { array.host.wrapping_add(window.unwrap_or(0)) }
            } else if array.is(Array::TEMPORARY) {
                origin(self.allocate(bytes)?)
            } else if array.is(Array::UNDO) {
                let device = self.allocate(bytes + bytes / element_bytes)?;
                // SAFETY: the marks are in that allocation.
                unsafe {
                    self.stream.memset(
                        &Memset::bytes(device + bytes as u64, bytes / element_bytes, &[0]),
                        Call::Async,
                    )
                }?;
                self.saved.push(Pair { host: array.host, device, bytes, element_bytes });
                device
            } else if array.is(Array::ROWS) {
                let mut moved = |host: Address, [first, last]: [i64; 2]| match first <= last {
                    true => host.wrapping_add(distance(at(host, first * array.element_bytes))),
                    false => 0,
                };
                let table: Vec<_> =
                    array.rows().iter().map(|row| moved(row.host, row.used)).collect();
                let device = self.allocate(bytes)?;
                // SAFETY: both are ours.
                unsafe { memory::upload(&self.stream, device, memory::address_of(&table), bytes) }?;
                origin(device)
            } else if window.is_some() || is_mirrored {
                array.host.wrapping_add(distance(at(array.host, span.used.start)))
            } else {
                array.device = origin(self.allocate(bytes)?);
                copied.push((&*array, span));
                continue;
            };
            if array.is(Array::VERDICT) {
                self.verdict =
                    Some(Pair { host: array.host, device: array.device, bytes, element_bytes });
            }
        }
        // SAFETY: the contract is the same.
        copied.into_iter().try_for_each(|(array, span)| unsafe { self.copy_in(array, span) })
    }

    fn is_mirrored(&self, array: &Array, span: &Span) -> bool {
        let is_plain = !array.is(Array::ON_HOST | Array::TEMPORARY | Array::UNDO);
        array.is(Array::ROWS) || self.keeps && is_plain && length(&span.used) > MAX_SCALAR_BYTES
    }

    /// Takes over the mirror that an earlier run has kept, and extends it to this run's arrays.
    unsafe fn mirror(&mut self, arrays: &[Array], spans: &[Span]) -> Result<(), Refusal> {
        let all = || arrays.iter().zip(spans);
        let is_doubtful = |(array, span): &(&Array, &Span)| {
            array.is(Array::GUARDED) || array.is(Array::UNCERTAIN) && !span.used.is_empty()
        };
        if let Some((array, _)) = all().find(is_doubtful) {
            return Err(Refusal::Detailed(format!(
                "how much of `{}` exists is not known",
                array.name
            )));
        }
        self.keeps = may_keep(arrays);
        let pieces = |this: &Self, mirrored: bool| -> Vec<_> {
            let chosen = all().filter(|(array, span)| this.is_mirrored(array, span) == mirrored);
            chosen.flat_map(|(array, span)| span.in_host(array)).collect()
        };
        let (wanted, others) = (pieces(self, true), pieces(self, false));
        let overlaps = |mirror: &Mirror| others.iter().any(|it| mirror.overlaps(it));
        if KEPT.with_borrow(|kept| kept.as_ref().is_some_and(|it| !self.keeps || overlaps(it))) {
            // The program has read its scalars already, perhaps from memory that was out of date.
            return Err(Refusal::Because(
                "it needs the arrays that earlier regions left on the device",
            ));
        }
        if wanted.is_empty() {
            self.keeps = false;
            return Ok(());
        }
        let mirror =
            self.mirror.insert(KEPT.take().unwrap_or_else(|| Mirror::new(self.stream.clone())));
        // SAFETY: the caller vouches for the arrays, and the program flushes those that it lets us keep.
        let covered = unsafe { mirror.cover(wanted) };
        self.bytes_copied = std::mem::take(&mut mirror.bytes_copied);
        self.must_flush = overlaps(mirror);
        covered
    }

    unsafe fn copy_in(
        &mut self,
        array: &Array,
        Span { used, written, .. }: &Span,
    ) -> Result<(), Refusal> {
        let (mut source, bytes, mut before) = (at(array.host, used.start), length(used), None);
        if array.is(Array::GAPS) && !written.is_empty() {
            // SAFETY: the caller vouches for the source.
            source = memory::address_of(before.insert(unsafe { memory::snapshot(source, bytes) }?));
        }
        if needs_copy_in(array) {
            // SAFETY: the source is readable, and the target is ours.
            unsafe { memory::upload(&self.stream, at(array.device, used.start), source, bytes) }?;
            self.bytes_copied[0] += bytes;
        }
        if let Some(before) = &mut before {
            before.truncate(length(&(used.start..written.end)));
            before.drain(..length(&(used.start..written.start)));
        }
        let [host, device] = [array.host, array.device].map(|base| at(base, written.start));
        let pair = Pair {
            host,
            device,
            bytes: length(written),
            element_bytes: array.element_bytes as usize,
        };
        match array.is(Array::VERDICT) {
            true => self.verdict = Some(pair),
            false => self.outputs.push((pair, before)),
        }
        Ok(())
    }

    /// Why a kernel abandoned the run, or zero. The program is told too.
    ///
    /// # Safety
    /// The kernels have ended, and the program has not yet gone on from the region.
    pub unsafe fn verdict(&self) -> crate::Result<i32> {
        let Some(Pair { host, device, bytes, .. }) = self.verdict else { return Ok(0) };
        // SAFETY: it is an `int` that the program lends to the run.
        unsafe {
            if !self.are_the_hosts() {
                memory::download(&self.stream, host, device, bytes)?;
            }
            Ok(memory::pointer_to(host).cast::<i32>().read())
        }
    }

    /// Puts back what kernels have saved.
    ///
    /// # Safety
    /// As for [`Self::verdict`].
    pub unsafe fn undo(&self) -> crate::Result<()> {
        self.saved.iter().try_for_each(|&Pair { host, device, bytes, element_bytes }| {
            memory::read_in_pieces(
                &self.stream,
                device + bytes as u64,
                bytes / element_bytes,
                |mut next, marks| {
                    for run in marks.chunk_by(|a, b| a == b) {
                        let offset = (next * element_bytes) as u64;
                        next += run.len();
                        if run[0] != 0 {
                            // SAFETY: a kernel has written these elements, so they are the region's.
                            unsafe {
                                memory::download(
                                    &self.stream,
                                    host + offset,
                                    device + offset,
                                    run.len() * element_bytes,
                                )
                            }?;
                        }
                    }
                    Ok(())
                },
            )
        })
    }

    /// # Safety
    /// The elements that the region writes are still the region's to write.
    pub unsafe fn copy_out(&mut self) -> crate::Result<()> {
        for (Pair { host, device, bytes, element_bytes }, before) in self.outputs.drain(..) {
            self.bytes_copied[1] += bytes;
            // SAFETY: the contract is the same.
            unsafe {
                match before {
                    Some(before) => {
                        memory::store_changes(&self.stream, host, device, &before, element_bytes)
                    }
                    None => memory::download(&self.stream, host, device, bytes),
                }
            }?;
        }
        if let Some(mirror) = self.mirror.as_mut().filter(|_| !self.keeps || self.must_flush) {
            // SAFETY: as above.
            unsafe { mirror.flush() }?;
            self.bytes_copied[1] += std::mem::take(&mut mirror.bytes_copied)[1];
        }
        Ok(())
    }
}

/// Frees all that is not kept, even if the device has stopped.
impl Drop for DeviceArrays {
    fn drop(&mut self) {
        if let Some(mirror) = self.mirror.take().filter(|_| self.keeps) {
            mirror.keep();
        }
        if self.allocations.is_empty() {
            return;
        }
        for address in self.allocations.drain(..) {
            // SAFETY: only work that is already in the stream uses it.
            let _ = unsafe { self.stream.free(address) };
        }
        let _ = self.stream.synchronize();
    }
}
