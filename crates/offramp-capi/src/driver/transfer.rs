//! Memcpy and memset.

use std::ffi::{c_uchar, c_uint, c_ushort};

use offramp_process::contexts::device_of;
use offramp_runtime::{Extent, Layout, Memset};

use crate::calls::transfer::*;
use crate::entry::{In, require};
use crate::errors::Result;
use crate::types::driver::*;

/// A fill of rows of elements, which must be aligned.
fn rows(
    target: CUdeviceptr,
    pitch: usize,
    element: &[u8],
    width: usize,
    height: usize,
) -> Result<Memset> {
    let extent = Extent::flat(width.saturating_mul(element.len()), height);
    let pitch = if height == 1 { extent.width } else { pitch };
    require((target as usize | pitch).is_multiple_of(element.len()))?;
    Ok(Memset::new(Layout::flat(target, pitch), extent, element))
}

/// The address or the array of one side of a copy.
fn side(
    kind: CUmemorytype,
    host: ConstPointer,
    device: CUdeviceptr,
    array: CUarray,
) -> Result<(Pointer, CUarray)> {
    match kind {
        CU_MEMORYTYPE_HOST => Ok((host, 0)),
        CU_MEMORYTYPE_DEVICE | CU_MEMORYTYPE_UNIFIED => Ok((device, 0)),
        CU_MEMORYTYPE_ARRAY if array != 0 => Ok((0, array)),
        _ => Err(cudaErrorInvalidValue.into()),
    }
}

/// The types of the source and the target that each kind of copy has.
const KINDS: [(cudaMemcpyKind, [CUmemorytype; 2]); 3] = [
    (cudaMemcpyHostToDevice, [CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE]),
    (cudaMemcpyDeviceToHost, [CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST]),
    (cudaMemcpyDeviceToDevice, [CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE]),
];

impl CUDA_MEMCPY3D {
    /// Passes the same copy to a call of the Runtime API.
    pub fn pass(self, call: impl FnOnce(In<cudaMemcpy3DParms>) -> Result) -> Result {
        let (width, height, depth) = (self.WidthInBytes, self.Height, self.Depth);
        let part = |ptr, pitch, rows: usize, x: usize, y: usize, z| {
            // A single row needs no pitch, and a single slice no height.
            let is_flat = (depth, z) == (1, 0);
            let is_row = is_flat && (height, y) == (1, 0);
            let pitch = if is_row { x.saturating_add(width) } else { pitch };
            let ysize = if is_flat { y.saturating_add(height) } else { rows };
            (cudaPitchedPtr { ptr, pitch, xsize: width, ysize }, cudaPos { x, y, z })
        };
        let (source, srcArray) =
            side(self.srcMemoryType, self.srcHost, self.srcDevice, self.srcArray)?;
        let (target, dstArray) =
            side(self.dstMemoryType, self.dstHost, self.dstDevice, self.dstArray)?;
        let (srcPtr, srcPos) =
            part(source, self.srcPitch, self.srcHeight, self.srcXInBytes, self.srcY, self.srcZ);
        let (dstPtr, dstPos) =
            part(target, self.dstPitch, self.dstHeight, self.dstXInBytes, self.dstY, self.dstZ);
        let named = KINDS.iter().find(|(_, it)| *it == [self.srcMemoryType, self.dstMemoryType]);
        let kind = named.map_or(cudaMemcpyDefault, |(kind, _)| *kind);
        let extent = cudaExtent { width, height, depth };
        let mut copy =
            cudaMemcpy3DParms { srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, kind };
        // The Runtime API counts an array's texels.
        let texel = copy.texel_bytes()?;
        let counts = [
            (&mut copy.extent.width, true),
            (&mut copy.srcPos.x, srcArray != 0),
            (&mut copy.dstPos.x, dstArray != 0),
        ];
        for (bytes, _) in counts.into_iter().filter(|(_, is_of_array)| *is_of_array) {
            require(bytes.is_multiple_of(texel))?;
            *bytes /= texel;
        }
        In::lend(copy, call)
    }

    /// The same copy as one that the Runtime API describes, whose positions are zero.
    pub fn of(cudaMemcpy3DParms { srcPtr, dstPtr, extent, kind, .. }: cudaMemcpy3DParms) -> Self {
        let named = KINDS.iter().find(|(named, _)| *named == kind);
        let [srcMemoryType, dstMemoryType] = named.map_or([CU_MEMORYTYPE_UNIFIED; 2], |it| it.1);
        Self {
            srcMemoryType,
            srcHost: srcPtr.ptr,
            srcDevice: srcPtr.ptr,
            srcPitch: srcPtr.pitch,
            srcHeight: srcPtr.ysize,
            dstMemoryType,
            dstHost: dstPtr.ptr,
            dstDevice: dstPtr.ptr,
            dstPitch: dstPtr.pitch,
            dstHeight: dstPtr.ysize,
            WidthInBytes: extent.width,
            Height: extent.height,
            Depth: extent.depth,
            ..Self::default()
        }
    }
}

impl CUDA_MEMCPY2D {
    fn deepen(self) -> CUDA_MEMCPY3D {
        macro_rules! with_same {
            ($($field:ident)*) => {
                CUDA_MEMCPY3D { $($field: self.$field,)* Depth: 1, ..Default::default() }
            };
        }
        with_same! {
            srcXInBytes srcY srcMemoryType srcHost srcDevice srcArray srcPitch
            dstXInBytes dstY dstMemoryType dstHost dstDevice dstArray dstPitch WidthInBytes Height
        }
    }
}

/// Defines the other calls, and the four fills for each size of element.
macro_rules! fills {
    (
        $([$type:ty] $run:ident, $run_async:ident, $rows:ident, $rows_async:ident;)*
        others { $($others:tt)* }
    ) => {
        driver_calls! {
            on_objects {
                $($others)*
                $(
                    fn $run + _v2 [_ptds null](target: CUdeviceptr, value: $type, count: usize) {
                        $rows(null, target, 0, value, count, 1)
                    }

                    fn $run_async[_ptsz null](
                        target: CUdeviceptr, value: $type, count: usize, stream: CUstream,
                    ) {
                        $rows_async(null, target, 0, value, count, 1, stream)
                    }

                    fn $rows + _v2 [_ptds null](
                        target: CUdeviceptr, pitch: usize, value: $type, width: usize,
                        height: usize,
                    ) {
                        let memset = rows(target, pitch, &value.to_le_bytes(), width, height)?;
                        Submission::plain(null).memset(memset)
                    }

                    fn $rows_async[_ptsz null](
                        target: CUdeviceptr, pitch: usize, value: $type, width: usize,
                        height: usize, stream: CUstream,
                    ) {
                        let memset = rows(target, pitch, &value.to_le_bytes(), width, height)?;
                        Submission::on(stream, null).memset(memset)
                    }
                )*
            }
        }
    };
}

fills! {
    [c_uchar] cuMemsetD8, cuMemsetD8Async, cuMemsetD2D8, cuMemsetD2D8Async;
    [c_ushort] cuMemsetD16, cuMemsetD16Async, cuMemsetD2D16, cuMemsetD2D16Async;
    [c_uint] cuMemsetD32, cuMemsetD32Async, cuMemsetD2D32, cuMemsetD2D32Async;

    others {
        fn cuMemcpy[_ptds null](target: CUdeviceptr, source: CUdeviceptr, bytes: usize) {
            cudaMemcpy(null, target, source, bytes, cudaMemcpyDefault)
        }

        fn cuMemcpyAsync[_ptsz null](
            target: CUdeviceptr, source: CUdeviceptr, bytes: usize, stream: CUstream,
        ) {
            cudaMemcpyAsync(null, target, source, bytes, cudaMemcpyDefault, stream)
        }

        fn cuMemcpyHtoD + _v2 [_ptds null](
            target: CUdeviceptr, source: ConstPointer, bytes: usize,
        ) {
            cudaMemcpy(null, target, source, bytes, cudaMemcpyHostToDevice)
        }

        fn cuMemcpyHtoDAsync + _v2 [_ptsz null](
            target: CUdeviceptr, source: ConstPointer, bytes: usize, stream: CUstream,
        ) {
            cudaMemcpyAsync(null, target, source, bytes, cudaMemcpyHostToDevice, stream)
        }

        fn cuMemcpyDtoH + _v2 [_ptds null](target: Pointer, source: CUdeviceptr, bytes: usize) {
            cudaMemcpy(null, target, source, bytes, cudaMemcpyDeviceToHost)
        }

        fn cuMemcpyDtoHAsync + _v2 [_ptsz null](
            target: Pointer, source: CUdeviceptr, bytes: usize, stream: CUstream,
        ) {
            cudaMemcpyAsync(null, target, source, bytes, cudaMemcpyDeviceToHost, stream)
        }

        fn cuMemcpyDtoD + _v2 [_ptds null](target: CUdeviceptr, source: CUdeviceptr, bytes: usize) {
            cudaMemcpy(null, target, source, bytes, cudaMemcpyDeviceToDevice)
        }

        fn cuMemcpyDtoDAsync + _v2 [_ptsz null](
            target: CUdeviceptr, source: CUdeviceptr, bytes: usize, stream: CUstream,
        ) {
            cudaMemcpyAsync(null, target, source, bytes, cudaMemcpyDeviceToDevice, stream)
        }

        fn cuMemcpyPeer[_ptds null](
            target: CUdeviceptr, to: CUcontext, source: CUdeviceptr, from: CUcontext, bytes: usize,
        ) {
            cudaMemcpyPeer(null, target, device_of(to)?, source, device_of(from)?, bytes)
        }

        fn cuMemcpyPeerAsync[_ptsz null](
            target: CUdeviceptr, to: CUcontext, source: CUdeviceptr, from: CUcontext, bytes: usize,
            stream: CUstream,
        ) {
            let (to, from) = (device_of(to)?, device_of(from)?);
            cudaMemcpyPeerAsync(null, target, to, source, from, bytes, stream)
        }

        fn cuMemcpy2D + _v2 [_ptds null](copy: In<CUDA_MEMCPY2D>) {
            copy.get()?.deepen().pass(|copy| cudaMemcpy3D(null, copy))
        }

        fn cuMemcpy2DUnaligned + _v2 [_ptds null](copy: In<CUDA_MEMCPY2D>) {
            cuMemcpy2D(null, copy)
        }

        fn cuMemcpy2DAsync + _v2 [_ptsz null](copy: In<CUDA_MEMCPY2D>, stream: CUstream) {
            copy.get()?.deepen().pass(|copy| cudaMemcpy3DAsync(null, copy, stream))
        }

        fn cuMemcpy3D + _v2 [_ptds null](copy: In<CUDA_MEMCPY3D>) {
            copy.get()?.pass(|copy| cudaMemcpy3D(null, copy))
        }

        fn cuMemcpy3DAsync + _v2 [_ptsz null](copy: In<CUDA_MEMCPY3D>, stream: CUstream) {
            copy.get()?.pass(|copy| cudaMemcpy3DAsync(null, copy, stream))
        }

        /// Addresses are unique across devices, so this and the next need not read the contexts.
        fn cuMemcpy3DPeer[_ptds null](copy: In<CUDA_MEMCPY3D_PEER>) {
            cuMemcpy3D(null, copy)
        }

        fn cuMemcpy3DPeerAsync[_ptsz null](copy: In<CUDA_MEMCPY3D_PEER>, stream: CUstream) {
            cuMemcpy3DAsync(null, copy, stream)
        }
    }
}
