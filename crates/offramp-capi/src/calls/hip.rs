//! HIP's modules and contexts. They are the Driver API's, but start the runtime and set its last error.

use std::ffi::{c_char, c_int, c_uint};

use offramp_process::{contexts, devices};

use crate::driver::{context, device, kernel, module};
use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::types::driver::*;

type hipModule_t = CUmodule;
type hipCtx_t = CUcontext;
type hipJitOption = CUjit_option;
type hipFunction_attribute = CUfunction_attribute;

fn start() -> Result {
    Ok(contexts::current_device().map(drop)?)
}

/// Defines each call as one of the Driver API, which `first` comes before.
macro_rules! forwards {
    ($(fn $name:ident $(, $per_thread:ident[$null:ident])? ($($parameter:ident: $type:ty),* $(,)?)
        = $first:expr => $($to:ident)::+;)* { $($rest:tt)* }) => {
        calls! {
            $(fn $name $(, $per_thread[$null])? ($($parameter: $type),*) {
                $first?;
                $($to)::+($($null,)? $($parameter),*)
            })*
            $($rest)*
        }
    };
}

/// Opens the devices, and leaves the thread's context as it is.
fn open() -> Result {
    Ok(devices::numbered(0).map(drop)?)
}

forwards! {
    fn hipModuleLoad(module: Out<hipModule_t>, path: In<c_char>) = start() => module::cuModuleLoad;
    fn hipModuleLoadData(module: Out<hipModule_t>, image: ConstPointer)
        = start() => module::cuModuleLoadData;
    fn hipModuleLoadDataEx(
        module: Out<hipModule_t>, image: ConstPointer, count: c_uint, options: In<hipJitOption>,
        values: Out<Pointer>,
    ) = start() => module::cuModuleLoadDataEx;
    fn hipModuleUnload(module: hipModule_t) = open() => module::cuModuleUnload;
    fn hipModuleGetFunction(function: Out<cudaFunction_t>, module: hipModule_t, name: In<c_char>)
        = open() => module::cuModuleGetFunction;
    fn hipModuleGetGlobal(
        address: Out<Pointer>, bytes: Out<usize>, module: hipModule_t, name: In<c_char>,
    ) = open() => module::cuModuleGetGlobal;
    fn hipModuleLaunchKernel, hipModuleLaunchKernel_spt[null](
        function: cudaFunction_t, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
        block_x: c_uint, block_y: c_uint, block_z: c_uint, shared_bytes: c_uint,
        stream: cudaStream_t, arguments: Arguments, extra: Arguments,
    ) = start() => kernel::cuLaunchKernel;
    fn hipModuleLaunchCooperativeKernel, hipModuleLaunchCooperativeKernel_spt[null](
        function: cudaFunction_t, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
        block_x: c_uint, block_y: c_uint, block_z: c_uint, shared_bytes: c_uint,
        stream: cudaStream_t, arguments: Arguments,
    ) = start() => kernel::cuLaunchCooperativeKernel;
    fn hipFuncGetAttribute(
        value: Out<c_int>, attribute: hipFunction_attribute, function: cudaFunction_t,
    ) = open() => kernel::cuFuncGetAttribute;
    fn hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: Out<c_int>, function: cudaFunction_t, threads: c_int, shared_bytes: usize,
    ) = open() => super::kernel::cudaOccupancyMaxActiveBlocksPerMultiprocessor;
    fn hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks: Out<c_int>, function: cudaFunction_t, threads: c_int, shared_bytes: usize,
        flags: c_uint,
    ) = open() => super::kernel::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags;

    fn hipCtxCreate(context: Out<hipCtx_t>, flags: c_uint, device: c_int)
        = open() => context::cuCtxCreate;
    fn hipCtxDestroy(context: hipCtx_t) = open() => context::cuCtxDestroy;
    fn hipCtxPushCurrent(context: hipCtx_t) = open() => context::cuCtxPushCurrent;
    fn hipCtxPopCurrent(context: Out<hipCtx_t>) = open() => context::cuCtxPopCurrent;
    fn hipCtxSetCurrent(context: hipCtx_t) = open() => context::cuCtxSetCurrent;
    fn hipCtxGetCurrent(context: Out<hipCtx_t>) = start() => context::cuCtxGetCurrent;
    fn hipCtxGetDevice(device: Out<c_int>) = start() => super::device::cudaGetDevice;
    fn hipCtxGetFlags(flags: Out<c_uint>) = start() => context::cuCtxGetFlags;
    fn hipCtxSynchronize() = start() => super::device::cudaDeviceSynchronize;
    fn hipCtxGetCacheConfig(config: Out<cudaFuncCache>)
        = start() => super::device::cudaDeviceGetCacheConfig;
    fn hipCtxSetCacheConfig(config: cudaFuncCache)
        = start() => super::device::cudaDeviceSetCacheConfig;
    fn hipCtxGetSharedMemConfig(config: Out<cudaSharedMemConfig>)
        = start() => super::device::cudaDeviceGetSharedMemConfig;
    fn hipCtxSetSharedMemConfig(config: cudaSharedMemConfig)
        = start() => super::device::cudaDeviceSetSharedMemConfig;
    fn hipCtxEnablePeerAccess(peer: hipCtx_t, flags: c_uint)
        = start() => context::cuCtxEnablePeerAccess;
    fn hipCtxDisablePeerAccess(peer: hipCtx_t) = start() => context::cuCtxDisablePeerAccess;
    fn hipDevicePrimaryCtxRetain(context: Out<hipCtx_t>, device: c_int)
        = open() => context::cuDevicePrimaryCtxRetain;
    fn hipDevicePrimaryCtxRelease(device: c_int) = open() => context::cuDevicePrimaryCtxRelease;
    fn hipDevicePrimaryCtxReset(device: c_int) = open() => context::cuDevicePrimaryCtxReset;
    fn hipDevicePrimaryCtxSetFlags(device: c_int, flags: c_uint)
        = open() => context::cuDevicePrimaryCtxSetFlags;
    fn hipDevicePrimaryCtxGetState(device: c_int, flags: Out<c_uint>, is_active: Out<c_int>)
        = open() => context::cuDevicePrimaryCtxGetState;
    fn hipDeviceGetUuid(uuid: Out<cudaUUID_t>, device: c_int) = open() => device::cuDeviceGetUuid;

    {
        fn hipCtxGetApiVersion(context: hipCtx_t, version: Out<c_int>) {
            start()?;
            context::cuCtxGetApiVersion(context, version.cast())
        }

        fn hipModuleOccupancyMaxPotentialBlockSize(
            blocks: Out<c_int>, threads: Out<c_int>, function: cudaFunction_t, shared_bytes: usize,
            limit: c_int,
        ) {
            kernel::cuOccupancyMaxPotentialBlockSize(blocks, threads, function, None, shared_bytes, limit)
        }

        fn hipModuleOccupancyMaxPotentialBlockSizeWithFlags(
            blocks: Out<c_int>, threads: Out<c_int>, function: cudaFunction_t, shared_bytes: usize,
            limit: c_int, flags: c_uint,
        ) {
            require(flags & !cudaOccupancyDisableCachingOverride == 0)?;
            hipModuleOccupancyMaxPotentialBlockSize(blocks, threads, function, shared_bytes, limit)
        }
    }
}
