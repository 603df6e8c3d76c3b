//! Memcpy and memset, and the device variables that they may name.

use std::ffi::{c_int, c_ushort};
use std::sync::Arc;

use offramp_process::textures::ARRAYS;
use offramp_process::{contexts, devices};
use offramp_runtime::{ArrayLevel, Call, Direction, Extent, Layout, Memcpy, Memset};

use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::mpi;
use crate::types::*;

/// The form of a call, its stream, and what a null stream means.
#[derive(Clone, Copy)]
pub struct Submission(Call, cudaStream_t, cudaStream_t);

impl Submission {
    pub fn plain(null: cudaStream_t) -> Self {
        Self(Call::Plain, 0, null)
    }

    pub fn on(stream: cudaStream_t, null: cudaStream_t) -> Self {
        Self(Call::Async, stream, null)
    }

    /// # Safety
    /// As for [`offramp_runtime::Stream::memcpy`].
    pub unsafe fn memcpy(self, memcpy: Memcpy) -> Result {
        mpi::bind();
        let Self(call, stream, null) = self;
        // SAFETY: the contract is the same.
        Ok(unsafe { contexts::stream(stream, null)?.memcpy(&memcpy, call) }?)
    }

    /// # Safety
    /// As for [`offramp_runtime::Stream::memset`].
    pub unsafe fn memset(self, memset: Memset) -> Result {
        let Self(call, stream, null) = self;
        // SAFETY: the contract is the same.
        Ok(unsafe { contexts::stream(stream, null)?.memset(&memset, call) }?)
    }
}

/// Where two kinds mean the same, the first is the one to report.
const DIRECTIONS: [(cudaMemcpyKind, Direction); 5] = [
    (cudaMemcpyHostToDevice, Direction::TO_DEVICE),
    (cudaMemcpyDeviceToHost, Direction::FROM_DEVICE),
    (cudaMemcpyDeviceToDevice, Direction::WITHIN_DEVICE),
    (cudaMemcpyDefault, Direction::INFERRED),
    (cudaMemcpyHostToHost, Direction::INFERRED),
];

fn direction(kind: cudaMemcpyKind) -> Result<Direction> {
    let known = DIRECTIONS.iter().find(|(named, _)| *named == kind);
    Ok(known.ok_or(cudaErrorInvalidMemcpyDirection)?.1)
}

/// A copy of one run of bytes.
pub fn run(target: Pointer, source: Pointer, bytes: usize, kind: cudaMemcpyKind) -> Result<Memcpy> {
    Ok(Memcpy::bytes(target, source, bytes, direction(kind)?))
}

pub fn rows(
    target: Layout,
    source: Layout,
    extent: Extent,
    kind: cudaMemcpyKind,
) -> Result<Memcpy> {
    Ok(Memcpy { target, source, extent, direction: direction(kind)? })
}

/// The direction of a copy between two devices, given their numbers.
fn between(devices: [c_int; 2]) -> Result<cudaMemcpyKind> {
    devices.into_iter().try_for_each(|number| devices::numbered(number).map(drop))?;
    Ok(cudaMemcpyDeviceToDevice)
}

/// Where `bytes` bytes at `offset` in a variable are. `wrong_way` is the direction that would put
/// the variable on the host.
fn locate(
    symbol: ConstPointer,
    offset: usize,
    bytes: usize,
    kind: cudaMemcpyKind,
    wrong_way: cudaMemcpyKind,
) -> Result<Pointer> {
    if kind == cudaMemcpyHostToHost || kind == wrong_way {
        return Err(cudaErrorInvalidMemcpyDirection.into());
    }
    let variable = contexts::current_device()?.variable(symbol)?;
    let address = variable.address.saturating_add(offset as u64);
    require(variable.holds(address, bytes))?;
    Ok(address)
}

/// A copy into a variable.
pub fn to_symbol(
    symbol: ConstPointer,
    source: Pointer,
    bytes: usize,
    offset: usize,
    kind: cudaMemcpyKind,
) -> Result<Memcpy> {
    run(locate(symbol, offset, bytes, kind, cudaMemcpyDeviceToHost)?, source, bytes, kind)
}

/// A copy out of a variable.
pub fn from_symbol(
    target: Pointer,
    symbol: ConstPointer,
    bytes: usize,
    offset: usize,
    kind: cudaMemcpyKind,
) -> Result<Memcpy> {
    run(target, locate(symbol, offset, bytes, kind, cudaMemcpyHostToDevice)?, bytes, kind)
}

fn elements(target: Pointer, count: usize, element: &[u8]) -> Memset {
    Memset::bytes(target, count.saturating_mul(element.len()), element)
}

impl cudaExtent {
    fn extent(self) -> Extent {
        Extent { width: self.width, height: self.height, depth: self.depth }
    }
}

impl cudaPitchedPtr {
    fn layout(self) -> Layout {
        Layout { rows: self.ysize, ..Layout::flat(self.ptr, self.pitch) }
    }

    /// The part from `start` on, in which a box of this `extent` must not wrap into the next row.
    fn part(self, start: cudaPos, extent: cudaExtent) -> Result<Layout> {
        let fits = |start: usize, size, room| start == 0 || start.saturating_add(size) <= room;
        require(
            fits(start.x, extent.width, self.pitch) && fits(start.y, extent.height, self.ysize),
        )?;
        // A single row needs no pitch.
        let is_one_row = (extent.height, extent.depth, self.pitch) == (1, 1, 0);
        let layout = self.layout().at(start.x, start.y, start.z);
        Ok(if is_one_row { Layout { pitch: extent.width, ..layout } } else { layout })
    }
}

impl cudaMemcpy3DParms {
    /// The copy that it describes.
    pub fn memcpy(self) -> Result<Memcpy> {
        let array = |handle| (handle != 0).then(|| ARRAYS.get(handle)).transpose();
        let (target, source) = (array(self.dstArray)?, array(self.srcArray)?);
        // With an array, the width counts its texels.
        let texel = self.texel_bytes()?;
        let extent = cudaExtent { width: self.extent.width.saturating_mul(texel), ..self.extent };
        let side =
            |array: Option<Arc<ArrayLevel>>, memory: cudaPitchedPtr, start: cudaPos| match array {
                None => memory.part(start, extent),
                Some(array) => {
                    require(memory.ptr == 0 && array.shape().format.bytes() == texel)?;
                    Ok(array
                        .part([start.x.saturating_mul(texel), start.y, start.z], extent.extent())?)
                }
            };
        let (target, source) =
            (side(target, self.dstPtr, self.dstPos)?, side(source, self.srcPtr, self.srcPos)?);
        rows(target, source, extent.extent(), self.kind)
    }

    /// What its width counts.
    pub fn texel_bytes(&self) -> Result<usize> {
        match [self.srcArray, self.dstArray].into_iter().find(|&array| array != 0) {
            Some(array) => Ok(ARRAYS.get(array)?.shape().format.bytes()),
            None => Ok(1),
        }
    }

    /// A description of a copy, in which both positions are zero, and an array is the memory that holds it.
    pub fn of(memcpy: &Memcpy) -> Result<Self> {
        if memcpy.target.array.or(memcpy.source.array).is_some() {
            return Err(cudaErrorNotSupported.into());
        }
        let Extent { width, height, depth } = memcpy.extent;
        let side = |Layout { address, pitch, rows, .. }| cudaPitchedPtr {
            ptr: address,
            pitch,
            xsize: width,
            ysize: rows.max(height),
        };
        let named = DIRECTIONS.iter().find(|(_, direction)| *direction == memcpy.direction);
        Ok(Self {
            dstPtr: side(memcpy.target),
            srcPtr: side(memcpy.source),
            extent: cudaExtent { width, height, depth },
            kind: named.map_or(cudaMemcpyDefault, |(kind, _)| *kind),
            ..Self::default()
        })
    }
}

impl cudaMemcpy3DPeerParms {
    fn memcpy(self) -> Result<Memcpy> {
        let Self { srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, .. } = self;
        let kind = between([self.dstDevice, self.srcDevice])?;
        cudaMemcpy3DParms { srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, kind }
            .memcpy()
    }
}

calls! {
    fn cudaMemcpy, cudaMemcpy_ptds[null](
        target: Pointer, source: ConstPointer, bytes: usize, kind: cudaMemcpyKind,
    ) {
        Submission::plain(null).memcpy(run(target, source, bytes, kind)?)
    }

    fn cudaMemcpyAsync, cudaMemcpyAsync_ptsz[null](
        target: Pointer, source: ConstPointer, bytes: usize, kind: cudaMemcpyKind,
        stream: cudaStream_t = 0,
    ) {
        Submission::on(stream, null).memcpy(run(target, source, bytes, kind)?)
    }

    fn cudaMemcpy2D, cudaMemcpy2D_ptds[null](
        target: Pointer, target_pitch: usize, source: ConstPointer, source_pitch: usize,
        width: usize, height: usize, kind: cudaMemcpyKind,
    ) {
        let sides = (Layout::flat(target, target_pitch), Layout::flat(source, source_pitch));
        Submission::plain(null).memcpy(rows(sides.0, sides.1, Extent::flat(width, height), kind)?)
    }

    fn cudaMemcpy2DAsync, cudaMemcpy2DAsync_ptsz[null](
        target: Pointer, target_pitch: usize, source: ConstPointer, source_pitch: usize,
        width: usize, height: usize, kind: cudaMemcpyKind, stream: cudaStream_t = 0,
    ) {
        let sides = (Layout::flat(target, target_pitch), Layout::flat(source, source_pitch));
        Submission::on(stream, null).memcpy(rows(sides.0, sides.1, Extent::flat(width, height), kind)?)
    }

    fn cudaMemcpy3D, cudaMemcpy3D_ptds[null](copy: In<cudaMemcpy3DParms>) {
        Submission::plain(null).memcpy(copy.get()?.memcpy()?)
    }

    fn cudaMemcpy3DAsync, cudaMemcpy3DAsync_ptsz[null](
        copy: In<cudaMemcpy3DParms>, stream: cudaStream_t = 0,
    ) {
        Submission::on(stream, null).memcpy(copy.get()?.memcpy()?)
    }

    fn cudaMemcpyPeer, cudaMemcpyPeer_ptds[null](
        target: Pointer, to: c_int, source: ConstPointer, from: c_int, bytes: usize,
    ) {
        Submission::plain(null).memcpy(run(target, source, bytes, between([to, from])?)?)
    }

    fn cudaMemcpyPeerAsync, cudaMemcpyPeerAsync_ptsz[null](
        target: Pointer, to: c_int, source: ConstPointer, from: c_int, bytes: usize,
        stream: cudaStream_t = 0,
    ) {
        Submission::on(stream, null).memcpy(run(target, source, bytes, between([to, from])?)?)
    }

    fn cudaMemcpy3DPeer, cudaMemcpy3DPeer_ptds[null](copy: In<cudaMemcpy3DPeerParms>) {
        Submission::plain(null).memcpy(copy.get()?.memcpy()?)
    }

    fn cudaMemcpy3DPeerAsync, cudaMemcpy3DPeerAsync_ptsz[null](
        copy: In<cudaMemcpy3DPeerParms>, stream: cudaStream_t = 0,
    ) {
        Submission::on(stream, null).memcpy(copy.get()?.memcpy()?)
    }

    fn cudaMemset, cudaMemset_ptds[null](target: Pointer, byte: c_int, bytes: usize) {
        Submission::plain(null).memset(elements(target, bytes, &[byte as u8]))
    }

    fn cudaMemsetAsync, cudaMemsetAsync_ptsz[null](
        target: Pointer, byte: c_int, bytes: usize, stream: cudaStream_t = 0,
    ) {
        Submission::on(stream, null).memset(elements(target, bytes, &[byte as u8]))
    }

    fn cudaMemset2D, cudaMemset2D_ptds[null](
        target: Pointer, pitch: usize, byte: c_int, width: usize, height: usize,
    ) {
        let target = Layout::flat(target, pitch);
        Submission::plain(null).memset(Memset::new(target, Extent::flat(width, height), &[byte as u8]))
    }

    fn cudaMemset2DAsync, cudaMemset2DAsync_ptsz[null](
        target: Pointer, pitch: usize, byte: c_int, width: usize, height: usize,
        stream: cudaStream_t = 0,
    ) {
        let target = Layout::flat(target, pitch);
        Submission::on(stream, null).memset(Memset::new(target, Extent::flat(width, height), &[byte as u8]))
    }

    fn cudaMemset3D, cudaMemset3D_ptds[null](
        target: cudaPitchedPtr, byte: c_int, extent: cudaExtent,
    ) {
        Submission::plain(null).memset(Memset::new(target.layout(), extent.extent(), &[byte as u8]))
    }

    fn cudaMemset3DAsync, cudaMemset3DAsync_ptsz[null](
        target: cudaPitchedPtr, byte: c_int, extent: cudaExtent, stream: cudaStream_t = 0,
    ) {
        Submission::on(stream, null).memset(Memset::new(target.layout(), extent.extent(), &[byte as u8]))
    }

    fn hipMemsetD16, hipMemsetD16_ptds[null](target: Pointer, value: c_ushort, count: usize) {
        Submission::plain(null).memset(elements(target, count, &value.to_le_bytes()))
    }

    fn hipMemsetD16Async, hipMemsetD16Async_ptsz[null](
        target: Pointer, value: c_ushort, count: usize, stream: cudaStream_t = 0,
    ) {
        Submission::on(stream, null).memset(elements(target, count, &value.to_le_bytes()))
    }

    fn hipMemsetD32, hipMemsetD32_ptds[null](target: Pointer, value: c_int, count: usize) {
        Submission::plain(null).memset(elements(target, count, &value.to_le_bytes()))
    }

    fn hipMemsetD32Async, hipMemsetD32Async_ptsz[null](
        target: Pointer, value: c_int, count: usize, stream: cudaStream_t = 0,
    ) {
        Submission::on(stream, null).memset(elements(target, count, &value.to_le_bytes()))
    }

    fn cudaGetSymbolAddress(pointer: Out<Pointer>, symbol: ConstPointer) {
        pointer.set(contexts::current_device()?.variable(symbol)?.address)
    }

    fn cudaGetSymbolSize(bytes: Out<usize>, symbol: ConstPointer) {
        bytes.set(contexts::current_device()?.variable(symbol)?.bytes)
    }

    fn cudaMemcpyToSymbol, cudaMemcpyToSymbol_ptds[null](
        symbol: ConstPointer, source: ConstPointer, bytes: usize, offset: usize = 0,
        kind: cudaMemcpyKind = cudaMemcpyHostToDevice,
    ) {
        Submission::plain(null).memcpy(to_symbol(symbol, source, bytes, offset, kind)?)
    }

    fn cudaMemcpyToSymbolAsync, cudaMemcpyToSymbolAsync_ptsz[null](
        symbol: ConstPointer, source: ConstPointer, bytes: usize, offset: usize,
        kind: cudaMemcpyKind, stream: cudaStream_t = 0,
    ) {
        Submission::on(stream, null).memcpy(to_symbol(symbol, source, bytes, offset, kind)?)
    }

    fn cudaMemcpyFromSymbol, cudaMemcpyFromSymbol_ptds[null](
        target: Pointer, symbol: ConstPointer, bytes: usize, offset: usize = 0,
        kind: cudaMemcpyKind = cudaMemcpyDeviceToHost,
    ) {
        Submission::plain(null).memcpy(from_symbol(target, symbol, bytes, offset, kind)?)
    }

    fn cudaMemcpyFromSymbolAsync, cudaMemcpyFromSymbolAsync_ptsz[null](
        target: Pointer, symbol: ConstPointer, bytes: usize, offset: usize, kind: cudaMemcpyKind,
        stream: cudaStream_t = 0,
    ) {
        Submission::on(stream, null).memcpy(from_symbol(target, symbol, bytes, offset, kind)?)
    }
}
