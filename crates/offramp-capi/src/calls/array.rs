//! Arrays, and copies to and from them.

use std::ffi::{c_int, c_uint};

use offramp_process::contexts;
use offramp_process::textures::{self, ARRAYS, MIPMAPS};
use offramp_runtime::textures::{ArrayShape, ChannelKind, Format};
use offramp_runtime::{Extent, Layout};

use super::transfer::{Submission, rows};
use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::types::*;

impl cudaChannelFormatDesc {
    pub fn of(format: Format) -> Self {
        let bits = 8 * format.channel_bytes as c_int;
        let [x, y, z, w] = std::array::from_fn(|it| if it < format.channels { bits } else { 0 });
        let f = match format.kind {
            ChannelKind::Signed => cudaChannelFormatKindSigned,
            ChannelKind::Unsigned => cudaChannelFormatKindUnsigned,
            ChannelKind::Float => cudaChannelFormatKindFloat,
        };
        Self { x, y, z, w, f }
    }

    pub fn format(self) -> Result<Format> {
        if self.f.is_named() && self.f.0 > cudaChannelFormatKindNone.0 {
            return Err(cudaErrorNotSupported.into());
        }
        let fields = |it: Self| (it.x, it.y, it.z, it.w, it.f);
        Ok(Format::all()
            .find(|&it| fields(Self::of(it)) == fields(self))
            .ok_or(cudaErrorInvalidChannelDescriptor)?)
    }
}

/// Makes an array, or a mipmapped one if it has `levels`.
pub fn create(handle: Out<usize>, shape: ArrayShape, levels: Option<u32>) -> Result {
    handle.set(0)?;
    handle.set(textures::create_array(&contexts::current_device()?.context, shape, levels)?)
}

fn shape(
    format: In<cudaChannelFormatDesc>,
    extent: cudaExtent,
    flags: c_uint,
) -> Result<ArrayShape> {
    Ok(ArrayShape {
        format: format.get()?.format()?,
        size: [extent.width, extent.height, extent.depth],
        flags,
    })
}

/// One side of a copy in two dimensions, or of a run of bytes.
#[derive(Clone, Copy)]
pub enum Place {
    /// With its pitch, which a run does not need.
    Memory(Pointer, usize),
    /// From this byte of this row on.
    Array(cudaArray_t, usize, usize),
}

impl Place {
    fn layout(self, extent: Extent) -> Result<Layout> {
        match self {
            Self::Memory(address, pitch) => Ok(Layout::flat(address, pitch)),
            Self::Array(array, byte, row) => Ok(ARRAYS.get(array)?.part([byte, row, 0], extent)?),
        }
    }

    /// Where a run is after so many bytes, if it goes on in rows of `pitch` bytes, and what is left of
    /// an array's row there.
    fn after(self, bytes: usize, pitch: usize) -> Result<(Self, Option<usize>)> {
        Ok(match self {
            Self::Memory(address, _) => {
                (Self::Memory(address.saturating_add(bytes as u64), pitch), None)
            }
            Self::Array(array, byte, row) => {
                let (width, byte) = (ARRAYS.get(array)?.extent().width, byte.saturating_add(bytes));
                (
                    Self::Array(array, byte % width, row.saturating_add(byte / width)),
                    Some(width - byte % width),
                )
            }
        })
    }
}

/// # Safety
/// As for [`Submission::memcpy`].
unsafe fn copy_rows(
    how: Submission,
    [target, source]: [Place; 2],
    extent: Extent,
    kind: cudaMemcpyKind,
) -> Result {
    // SAFETY: the contract is the same.
    unsafe { how.memcpy(rows(target.layout(extent)?, source.layout(extent)?, extent, kind)?) }
}

/// Copies bytes that run on from one row of an array into the next.
///
/// # Safety
/// As for [`Submission::memcpy`].
pub unsafe fn copy_run(
    how: Submission,
    places: [Place; 2],
    bytes: usize,
    kind: cudaMemcpyKind,
) -> Result {
    let (mut copies, mut done) = (Vec::new(), 0);
    while done < bytes {
        let after = |pitch| {
            Ok::<_, crate::errors::Failure>([
                places[0].after(done, pitch)?,
                places[1].after(done, pitch)?,
            ])
        };
        let width = after(0)?.iter().filter_map(|it| it.1).fold(bytes - done, usize::min);
        let sides = after(width)?;
        let is_whole_row = |&(place, left): &(Place, _)| match place {
            Place::Array(_, byte, _) => byte == 0 && left == Some(width),
            Place::Memory(..) => true,
        };
        let extent = Extent::flat(
            width,
            if sides.iter().all(is_whole_row) { (bytes - done) / width } else { 1 },
        );
        copies.push(rows(sides[0].0.layout(extent)?, sides[1].0.layout(extent)?, extent, kind)?);
        done += width * extent.height;
    }
    // SAFETY: the contract is the same.
    copies.into_iter().try_for_each(|copy| unsafe { how.memcpy(copy) })
}

#[unsafe(no_mangle)]
extern "C" fn cudaCreateChannelDesc(
    x: c_int,
    y: c_int,
    z: c_int,
    w: c_int,
    f: cudaChannelFormatKind,
) -> cudaChannelFormatDesc {
    cudaChannelFormatDesc { x, y, z, w, f }
}

calls! {
    fn cudaMallocArray(
        array: Out<cudaArray_t>, format: In<cudaChannelFormatDesc>, width: usize, height: usize = 0,
        flags: c_uint = 0,
    ) {
        cudaMalloc3DArray(array, format, cudaExtent { width, height, depth: 0 }, flags)
    }

    fn cudaMalloc3DArray(
        array: Out<cudaArray_t>, format: In<cudaChannelFormatDesc>, extent: cudaExtent, flags: c_uint = 0,
    ) {
        create(array, shape(format, extent, flags)?, None)
    }

    fn cudaMallocMipmappedArray(
        array: Out<cudaMipmappedArray_t>, format: In<cudaChannelFormatDesc>, extent: cudaExtent,
        levels: c_uint, flags: c_uint = 0,
    ) {
        create(array, shape(format, extent, flags)?, Some(levels))
    }

    fn cudaGetMipmappedArrayLevel(level: Out<cudaArray_t>, array: cudaMipmappedArray_const_t, number: c_uint) {
        level.set(*MIPMAPS.get(array)?.levels.get(number as usize).ok_or(cudaErrorInvalidValue)?)
    }

    fn cudaFreeArray(array: cudaArray_t) {
        if array == 0 { Ok(()) } else { Ok(textures::destroy_array(array)?) }
    }

    fn cudaFreeMipmappedArray(array: cudaMipmappedArray_t) {
        if array == 0 { Ok(()) } else { Ok(textures::destroy_mipmap(array)?) }
    }

    fn cudaArrayGetInfo(
        format: Out<cudaChannelFormatDesc>, extent: Out<cudaExtent>, flags: Out<c_uint>, array: cudaArray_t,
    ) {
        let shape = ARRAYS.get(array)?.shape();
        let [width, height, depth] = shape.size;
        format.offer(cudaChannelFormatDesc::of(shape.format));
        extent.offer(cudaExtent { width, height, depth });
        flags.offer(shape.flags);
        Ok(())
    }

    fn cudaGetChannelDesc(format: Out<cudaChannelFormatDesc>, array: cudaArray_const_t) {
        require(!format.is_null())?;
        cudaArrayGetInfo(format, Out::NONE, Out::NONE, array)
    }

    fn cudaMemcpy2DToArray, cudaMemcpy2DToArray_ptds[null](
        target: cudaArray_t, byte: usize, row: usize, source: ConstPointer, pitch: usize, width: usize,
        height: usize, kind: cudaMemcpyKind,
    ) {
        let places = [Place::Array(target, byte, row), Place::Memory(source, pitch)];
        copy_rows(Submission::plain(null), places, Extent::flat(width, height), kind)
    }

    fn cudaMemcpy2DToArrayAsync, cudaMemcpy2DToArrayAsync_ptsz[null](
        target: cudaArray_t, byte: usize, row: usize, source: ConstPointer, pitch: usize, width: usize,
        height: usize, kind: cudaMemcpyKind, stream: cudaStream_t = 0,
    ) {
        let places = [Place::Array(target, byte, row), Place::Memory(source, pitch)];
        copy_rows(Submission::on(stream, null), places, Extent::flat(width, height), kind)
    }

    fn cudaMemcpy2DFromArray, cudaMemcpy2DFromArray_ptds[null](
        target: Pointer, pitch: usize, source: cudaArray_const_t, byte: usize, row: usize, width: usize,
        height: usize, kind: cudaMemcpyKind,
    ) {
        let places = [Place::Memory(target, pitch), Place::Array(source, byte, row)];
        copy_rows(Submission::plain(null), places, Extent::flat(width, height), kind)
    }

    fn cudaMemcpy2DFromArrayAsync, cudaMemcpy2DFromArrayAsync_ptsz[null](
        target: Pointer, pitch: usize, source: cudaArray_const_t, byte: usize, row: usize, width: usize,
        height: usize, kind: cudaMemcpyKind, stream: cudaStream_t = 0,
    ) {
        let places = [Place::Memory(target, pitch), Place::Array(source, byte, row)];
        copy_rows(Submission::on(stream, null), places, Extent::flat(width, height), kind)
    }

    fn cudaMemcpy2DArrayToArray, cudaMemcpy2DArrayToArray_ptds[null](
        target: cudaArray_t, target_byte: usize, target_row: usize, source: cudaArray_const_t,
        source_byte: usize, source_row: usize, width: usize, height: usize,
        kind: cudaMemcpyKind = cudaMemcpyDeviceToDevice,
    ) {
        let places = [Place::Array(target, target_byte, target_row), Place::Array(source, source_byte, source_row)];
        copy_rows(Submission::plain(null), places, Extent::flat(width, height), kind)
    }

    fn cudaMemcpyToArray, cudaMemcpyToArray_ptds[null](
        target: cudaArray_t, byte: usize, row: usize, source: ConstPointer, bytes: usize, kind: cudaMemcpyKind,
    ) {
        copy_run(Submission::plain(null), [Place::Array(target, byte, row), Place::Memory(source, 0)], bytes, kind)
    }

    fn cudaMemcpyToArrayAsync, cudaMemcpyToArrayAsync_ptsz[null](
        target: cudaArray_t, byte: usize, row: usize, source: ConstPointer, bytes: usize, kind: cudaMemcpyKind,
        stream: cudaStream_t = 0,
    ) {
        let places = [Place::Array(target, byte, row), Place::Memory(source, 0)];
        copy_run(Submission::on(stream, null), places, bytes, kind)
    }

    fn cudaMemcpyFromArray, cudaMemcpyFromArray_ptds[null](
        target: Pointer, source: cudaArray_const_t, byte: usize, row: usize, bytes: usize, kind: cudaMemcpyKind,
    ) {
        copy_run(Submission::plain(null), [Place::Memory(target, 0), Place::Array(source, byte, row)], bytes, kind)
    }

    fn cudaMemcpyFromArrayAsync, cudaMemcpyFromArrayAsync_ptsz[null](
        target: Pointer, source: cudaArray_const_t, byte: usize, row: usize, bytes: usize, kind: cudaMemcpyKind,
        stream: cudaStream_t = 0,
    ) {
        let places = [Place::Memory(target, 0), Place::Array(source, byte, row)];
        copy_run(Submission::on(stream, null), places, bytes, kind)
    }

    fn cudaMemcpyArrayToArray, cudaMemcpyArrayToArray_ptds[null](
        target: cudaArray_t, target_byte: usize, target_row: usize, source: cudaArray_const_t,
        source_byte: usize, source_row: usize, bytes: usize, kind: cudaMemcpyKind = cudaMemcpyDeviceToDevice,
    ) {
        let places = [Place::Array(target, target_byte, target_row), Place::Array(source, source_byte, source_row)];
        copy_run(Submission::plain(null), places, bytes, kind)
    }
}
