//! Allocating, registering and freeing, with and without pools.

use std::ffi::c_uint;

use crate::calls::allocation;
use crate::entry::{In, Out, require};
use crate::types::driver::*;

driver_calls! {
    in_context {
        fn cuMemGetInfo + _v2 (free_bytes: Out<usize>, total_bytes: Out<usize>)
            = allocation::cudaMemGetInfo;

        /// Unlike the Runtime API, this and the next two refuse to allocate nothing.
        fn cuMemAlloc + _v2 (pointer: Out<CUdeviceptr>, bytes: usize) {
            require(bytes > 0)?;
            allocation::cudaMalloc(pointer, bytes)
        }

        fn cuMemAllocPitch + _v2 (
            pointer: Out<CUdeviceptr>, pitch: Out<usize>, width: usize, height: usize,
            element_bytes: c_uint,
        ) {
            require(width > 0 && height > 0 && matches!(element_bytes, 4 | 8 | 16))?;
            allocation::cudaMallocPitch(pointer, pitch, width, height)
        }

        fn cuMemAllocManaged(pointer: Out<CUdeviceptr>, bytes: usize, flags: c_uint) {
            require(bytes > 0)?;
            allocation::cudaMallocManaged(pointer, bytes, flags)
        }

        fn cuMemAllocHost + _v2 (pointer: Out<Pointer>, bytes: usize) = allocation::cudaMallocHost;
        fn cuMemHostAlloc(pointer: Out<Pointer>, bytes: usize, flags: c_uint)
            = allocation::cudaHostAlloc;
        fn cuMemHostRegister + _v2 (pointer: Pointer, bytes: usize, flags: c_uint)
            = allocation::cudaHostRegister;
    }

    on_objects {
        fn cuMemFree + _v2 (pointer: CUdeviceptr) = allocation::cudaFree;
        fn cuMemFreeHost(pointer: Pointer) = allocation::cudaFreeHost;
        fn cuMemHostUnregister(pointer: Pointer) = allocation::cudaHostUnregister;
        fn cuMemHostGetFlags(flags: Out<c_uint>, pointer: Pointer) = allocation::cudaHostGetFlags;
        fn cuMemHostGetDevicePointer + _v2 (pointer: Out<CUdeviceptr>, host: Pointer, flags: c_uint)
            = allocation::cudaHostGetDevicePointer;
        fn cuMemGetAddressRange + _v2 (
            start: Out<CUdeviceptr>, bytes: Out<usize>, pointer: CUdeviceptr,
        ) = allocation::hipMemGetAddressRange;

        fn cuMemAdvise(pointer: CUdeviceptr, bytes: usize, advice: CUmem_advise, device: CUdevice)
            = allocation::cudaMemAdvise;

        fn cuMemAdvise_v2 since 12020 (
            pointer: CUdeviceptr, bytes: usize, advice: CUmem_advise, location: CUmemLocation,
        ) = allocation::cudaMemAdvise_v2;

        fn cuMemPrefetchAsync[_ptsz](
            pointer: CUdeviceptr, bytes: usize, device: CUdevice, stream: CUstream,
        ) = allocation::cudaMemPrefetchAsync;

        fn cuMemPrefetchAsync_v2 since 12020 [_ptsz](
            pointer: CUdeviceptr, bytes: usize, location: CUmemLocation, flags: c_uint,
            stream: CUstream,
        ) = allocation::cudaMemPrefetchAsync_v2;

        fn cuMemAllocAsync[_ptsz](pointer: Out<CUdeviceptr>, bytes: usize, stream: CUstream)
            = pool::cudaMallocAsync;
        fn cuMemAllocFromPoolAsync[_ptsz](
            pointer: Out<CUdeviceptr>, bytes: usize, pool: CUmemoryPool, stream: CUstream,
        ) = pool::cudaMallocFromPoolAsync;
        fn cuMemFreeAsync[_ptsz](pointer: CUdeviceptr, stream: CUstream)
            = allocation::cudaFreeAsync;

        fn cuMemPoolCreate(pool: Out<CUmemoryPool>, properties: In<CUmemPoolProps>)
            = pool::cudaMemPoolCreate;
        fn cuMemPoolDestroy(pool: CUmemoryPool) = pool::cudaMemPoolDestroy;
        fn cuMemPoolTrimTo(pool: CUmemoryPool, keep_bytes: usize) = pool::cudaMemPoolTrimTo;
        fn cuMemPoolGetAttribute(pool: CUmemoryPool, attribute: CUmemPool_attribute, value: Out<()>)
            = pool::cudaMemPoolGetAttribute;
        fn cuMemPoolSetAttribute(pool: CUmemoryPool, attribute: CUmemPool_attribute, value: Out<()>)
            = pool::cudaMemPoolSetAttribute;
        fn cuMemPoolGetAccess(
            flags: Out<CUmemAccess_flags>, pool: CUmemoryPool, location: In<CUmemLocation>,
        ) = pool::cudaMemPoolGetAccess;
        fn cuMemPoolSetAccess(pool: CUmemoryPool, access: In<CUmemAccessDesc>, count: usize)
            = pool::cudaMemPoolSetAccess;
    }

    once_initialised {
        fn cuDeviceGetDefaultMemPool(pool: Out<CUmemoryPool>, device: CUdevice)
            = pool::cudaDeviceGetDefaultMemPool;
        fn cuDeviceGetMemPool(pool: Out<CUmemoryPool>, device: CUdevice)
            = pool::cudaDeviceGetMemPool;
        fn cuDeviceSetMemPool(device: CUdevice, pool: CUmemoryPool) = pool::cudaDeviceSetMemPool;
        fn cuDeviceGetGraphMemAttribute(
            device: CUdevice, attribute: CUgraphMem_attribute, value: Out<()>,
        ) = pool::cudaDeviceGetGraphMemAttribute;
        fn cuDeviceSetGraphMemAttribute(
            device: CUdevice, attribute: CUgraphMem_attribute, value: Out<()>,
        ) = pool::cudaDeviceSetGraphMemAttribute;
        fn cuDeviceGraphMemTrim(device: CUdevice) = pool::cudaDeviceGraphMemTrim;
    }
}
