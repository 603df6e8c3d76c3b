//! Launching kernels, and asking about them.

use std::cmp::Reverse;
use std::ffi::{c_char, c_int, c_uint};
use std::sync::Arc;

use offramp_process::devices::RegisteredKernel;
use offramp_process::{contexts, devices};
use offramp_runtime::Residency;

use crate::calls::kernel::{self, Configuration, Passed, set_attribute};
use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::exceptions::catch;
use crate::types::driver::*;

fn find(function: CUfunction) -> Result<Arc<RegisteredKernel>> {
    Ok(contexts::peek_device()?.kernel(function)?)
}

fn configure(
    grid: [c_uint; 3],
    block: [c_uint; 3],
    shared: c_uint,
    stream: CUstream,
) -> Configuration {
    Configuration { grid: dim3(grid), block: dim3(block), shared_bytes: shared as usize, stream }
}

fn attribute_of(kernel: &RegisteredKernel, attribute: CUfunction_attribute) -> Result<c_int> {
    let all = kernel::attributes(kernel);
    Ok(match attribute {
        CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK => all.maxThreadsPerBlock,
        CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES => saturate(all.sharedSizeBytes),
        CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES => saturate(all.constSizeBytes),
        CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES => saturate(all.localSizeBytes),
        CU_FUNC_ATTRIBUTE_NUM_REGS => all.numRegs,
        CU_FUNC_ATTRIBUTE_PTX_VERSION => all.ptxVersion,
        CU_FUNC_ATTRIBUTE_BINARY_VERSION => all.binaryVersion,
        CU_FUNC_ATTRIBUTE_CACHE_MODE_CA => all.cacheModeCA,
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => all.maxDynamicSharedSizeBytes,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => all.preferredShmemCarveout,
        // The rest are about clusters.
        _ => require(attribute.is_named() && attribute != CU_FUNC_ATTRIBUTE_MAX).map(|()| 0)?,
    })
}

driver_calls! {
    on_objects {
        fn cuLaunchKernel[_ptsz null](
            function: CUfunction, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint, block_x: c_uint,
            block_y: c_uint, block_z: c_uint, shared_bytes: c_uint, stream: CUstream,
            arguments: Arguments, extra: Arguments,
        ) {
            let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
            let configuration = configure(grid, block, shared_bytes, stream);
            let arguments = Passed { each: arguments, extra };
            kernel::launch(function, configuration, arguments, null, Residency::Any)
        }

        fn cuLaunchCooperativeKernel[_ptsz null](
            function: CUfunction, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint, block_x: c_uint,
            block_y: c_uint, block_z: c_uint, shared_bytes: c_uint, stream: CUstream,
            arguments: Arguments,
        ) {
            let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
            let configuration = configure(grid, block, shared_bytes, stream);
            let arguments = Passed::each(arguments);
            kernel::launch(function, configuration, arguments, null, Residency::Cooperative)
        }

        fn cuLaunchKernelEx[_ptsz null](
            config: In<CUlaunchConfig>, function: CUfunction, arguments: Arguments,
            extra: Arguments,
        ) {
            let config = config.get()?;
            let grid = [config.gridDimX, config.gridDimY, config.gridDimZ];
            let block = [config.blockDimX, config.blockDimY, config.blockDimZ];
            let configuration = configure(grid, block, config.sharedMemBytes, config.hStream);
            let residency = kernel::residency(config.attrs, config.numAttrs)?;
            let arguments = Passed { each: arguments, extra };
            kernel::launch(function, configuration, arguments, null, residency)
        }

        fn cuFuncSetCacheConfig(function: CUfunction, config: CUfunc_cache)
            = kernel::cudaFuncSetCacheConfig;
        fn cuFuncSetSharedMemConfig(function: CUfunction, config: CUsharedconfig)
            = kernel::cudaFuncSetSharedMemConfig;

        fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
            blocks: Out<c_int>, function: CUfunction, threads: c_int, shared_bytes: usize,
        ) = kernel::cudaOccupancyMaxActiveBlocksPerMultiprocessor;
        fn cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
            blocks: Out<c_int>, function: CUfunction, threads: c_int, shared_bytes: usize,
            flags: c_uint,
        ) = kernel::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags;
        fn cuOccupancyAvailableDynamicSMemPerBlock(
            shared_bytes: Out<usize>, function: CUfunction, blocks: c_int, threads: c_int,
        ) = kernel::cudaOccupancyAvailableDynamicSMemPerBlock;

        /// The largest block that keeps the most threads resident, and how many fill the device.
        fn cuOccupancyMaxPotentialBlockSize(
            blocks: Out<c_int>, threads: Out<c_int>, function: CUfunction,
            shared_bytes_for: CUoccupancyB2DSize, shared_bytes: usize, limit: c_int,
        ) {
            require(limit >= 0)?;
            let kernel = &find(function)?.inner;
            let most = kernel.most_threads().min(if limit == 0 { u32::MAX } else { limit as u32 });
            let warp = kernel.signature().warp.lanes();
            let sizes = (warp as u32..most).step_by(warp).chain([most]);
            let mut choices = Vec::new();
            for size in sizes {
                // SAFETY: the program asked for this call.
                let asked = shared_bytes_for.map(|ask| catch(|| unsafe { ask(size as _) }));
                let bytes = asked.transpose()?.unwrap_or(shared_bytes);
                choices.push((kernel.occupancy(size, bytes), size));
            }
            let possible = choices.into_iter().filter(|&(resident, _)| resident > 0);
            let best = possible.min_by_key(|&(resident, size)| Reverse((resident * size, size)));
            let (resident, size) = best.unwrap_or_default();
            blocks.set(saturate(resident * kernel.properties().multiprocessors))?;
            threads.set(saturate(size))
        }

        fn cuOccupancyMaxPotentialBlockSizeWithFlags(
            blocks: Out<c_int>, threads: Out<c_int>, function: CUfunction,
            shared_bytes_for: CUoccupancyB2DSize, shared_bytes: usize, limit: c_int, flags: c_uint,
        ) {
            require(flags & !cudaOccupancyDisableCachingOverride == 0)?;
            cuOccupancyMaxPotentialBlockSize(
                blocks, threads, function, shared_bytes_for, shared_bytes, limit,
            )
        }
    }

    once_initialised {
        fn cuFuncGetAttribute(
            value: Out<c_int>, attribute: CUfunction_attribute, function: CUfunction,
        ) {
            value.set(attribute_of(&*find(function)?, attribute)?)
        }

        fn cuFuncSetAttribute(function: CUfunction, attribute: CUfunction_attribute, value: c_int) {
            set_attribute(&*find(function)?, cudaFuncAttribute(attribute.0), value)
        }

        /// Only `cuLaunchGrid` would use the shape, and that refuses. PyCUDA sets it for every launch.
        fn cuFuncSetBlockShape(function: CUfunction, x: c_int, y: c_int, z: c_int) {
            find(function)?;
            require(x.min(y).min(z) > 0)
        }

        fn cuFuncGetModule(module: Out<CUmodule>, function: CUfunction) {
            module.set(find(function)?.binary)
        }

        fn cuFuncGetName(name: Out<In<c_char>>, function: CUfunction) {
            name.cast().set(find(function)?.name.as_ptr())
        }

        fn cuFuncGetParamInfo(
            function: CUfunction, index: usize, offset: Out<usize>, bytes: Out<usize>,
        ) {
            let kernel = find(function)?;
            let parameter = kernel.inner.signature().parameters.get(index);
            let parameter = parameter.ok_or(cudaErrorInvalidValue)?;
            bytes.offer(parameter.size as usize);
            offset.set(parameter.offset as usize)
        }

        fn cuKernelGetFunction(function: Out<CUfunction>, kernel: CUkernel) {
            function.set(find(kernel).map(|_| kernel)?)
        }

        fn cuKernelGetAttribute(
            value: Out<c_int>, attribute: CUfunction_attribute, kernel: CUkernel, device: CUdevice,
        ) {
            value.set(attribute_of(&*devices::numbered(device)?.kernel(kernel)?, attribute)?)
        }

        fn cuKernelSetAttribute(
            attribute: CUfunction_attribute, value: c_int, kernel: CUkernel, device: CUdevice,
        ) {
            let kernel = devices::numbered(device)?.kernel(kernel)?;
            set_attribute(&kernel, cudaFuncAttribute(attribute.0), value)
        }

        fn cuKernelSetCacheConfig(kernel: CUkernel, config: CUfunc_cache, device: CUdevice) {
            kernel::set_cache(&*devices::numbered(device)?.kernel(kernel)?, config)
        }

        fn cuKernelGetLibrary(library: Out<CUlibrary>, kernel: CUkernel) {
            cuFuncGetModule(library, kernel)
        }

        fn cuKernelGetName(name: Out<In<c_char>>, kernel: CUkernel) {
            cuFuncGetName(name, kernel)
        }

        fn cuKernelGetParamInfo(
            kernel: CUkernel, index: usize, offset: Out<usize>, bytes: Out<usize>,
        ) {
            cuFuncGetParamInfo(kernel, index, offset, bytes)
        }
    }
}
