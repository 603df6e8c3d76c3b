//! The structures that only the Driver API has.

use std::ffi::{c_int, c_uchar, c_uint, c_ushort};

use super::*;
use crate::entry::In;

structures! {
    /// A copy of a rectangle. Each side's type says which of its addresses counts.
    struct CUDA_MEMCPY2D(128) {
        srcXInBytes, srcY: usize;
        srcMemoryType: CUmemorytype;
        srcHost: ConstPointer;
        srcDevice: CUdeviceptr;
        srcArray: CUarray;
        srcPitch, dstXInBytes, dstY: usize;
        dstMemoryType: CUmemorytype;
        dstHost: Pointer;
        dstDevice: CUdeviceptr;
        dstArray: CUarray;
        dstPitch, WidthInBytes, Height: usize;
    }

    /// A copy of a box. Each side's type says which of its addresses counts.
    struct CUDA_MEMCPY3D(200) {
        srcXInBytes, srcY, srcZ, srcLOD: usize;
        srcMemoryType: CUmemorytype;
        srcHost: ConstPointer;
        srcDevice: CUdeviceptr;
        srcArray: CUarray;
        reserved0: Pointer;
        srcPitch, srcHeight, dstXInBytes, dstY, dstZ, dstLOD: usize;
        dstMemoryType: CUmemorytype;
        dstHost: Pointer;
        dstDevice: CUdeviceptr;
        dstArray: CUarray;
        reserved1: Pointer;
        dstPitch, dstHeight, WidthInBytes, Height, Depth: usize;
    }

    /// All about a launch but its kernel and arguments.
    struct CUlaunchConfig(56) {
        gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes: c_uint;
        hStream: CUstream;
        attrs: In<CUlaunchAttribute>;
        numAttrs: c_uint;
    }

    /// A launch in a graph. It runs kern if func is null.
    struct CUDA_KERNEL_NODE_PARAMS(72) {
        func: CUfunction;
        gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes: c_uint;
        kernelParams, extra: Arguments;
        kern: CUkernel;
        ctx: CUcontext;
    }

    /// Hints, none of which is taken.
    struct CUmemAllocationHints(8) {
        compressionType, gpuDirectRDMACapable: c_uchar;
        usage: c_ushort;
        reserved: [c_uchar; 4];
    }

    /// Where cuMemCreate allocates, and how that can be shared.
    struct CUmemAllocationProp(32) {
        r#type: CUmemAllocationType;
        requestedHandleTypes: CUmemAllocationHandleType;
        location: CUmemLocation;
        win32HandleMetaData: Pointer;
        allocFlags: CUmemAllocationHints;
    }

    /// Wishes for a context, none of which can be met.
    struct CUctxCreateParams(24) {
        execAffinityParams: Pointer;
        numExecAffinityParams: c_int;
        cigParams: Pointer;
    }
}
