//! Launching kernels, and asking about them.

use std::cell::RefCell;
use std::ffi::{c_int, c_uint};
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::Relaxed;

use offramp::Shape;
use offramp::internal::{Address, Residency};
use smallvec::SmallVec;

use super::properties::REGISTERS_PER_THREAD;
use crate::entry::{Out, require};
use crate::errors::Result;
use crate::session;
use crate::types::*;

/// A pointer to each of a kernel's arguments. Only C makes one.
#[repr(transparent)]
struct Arguments(*const *const u8);

/// What stands between `<<<` and `>>>`.
#[derive(Clone, Copy)]
struct Configuration {
    grid: dim3,
    block: dim3,
    shared_bytes: usize,
    stream: cudaStream_t,
}

thread_local! {
    /// A stack, since working out a launch's arguments may launch too. It has no destructor, so it
    /// still works in static destructors; it gives its heap back whenever it empties.
    static PENDING: ManuallyDrop<RefCell<SmallVec<[Configuration; 4]>>> =
        ManuallyDrop::new(RefCell::default());
}

fn launch(
    kernel: Address,
    configuration: Configuration,
    arguments: Arguments,
    null: cudaStream_t,
    residency: Residency,
) -> Result {
    let Configuration { grid, block, shared_bytes, stream } = configuration;
    let session = session::get()?;
    let kernel = &session.kernel(kernel)?.inner;
    let packed = kernel.pack(|index, parameter| {
        require(!arguments.0.is_null())?;
        // SAFETY: the caller gives a pointer for each parameter.
        let argument = unsafe { arguments.0.add(index).read() };
        require(!argument.is_null())?;
        // SAFETY: and each points to a value of its parameter's type.
        Result::Ok(unsafe { std::slice::from_raw_parts(argument, parameter.size as usize) })
    })?;
    let shape = Shape::xyz(grid.0, block.0).with_shared_bytes(shared_bytes);
    // SAFETY: the caller vouches for the kernel.
    Ok(unsafe { session.stream(stream, null)?.launch(kernel, shape, &packed, residency) }?)
}

fn occupancy(blocks: Out<c_int>, kernel: Address, threads: c_int, shared_bytes: usize) -> Result {
    require(threads > 0)?;
    let kernel = session::get()?.kernel(kernel)?;
    blocks.set(saturate(kernel.inner.occupancy(threads.unsigned_abs(), shared_bytes)))
}

calls! {
    /// Null is resolved here, because the stub that clang writes knows only one `cudaLaunchKernel`.
    fn __cudaPushCallConfiguration, __cudaPushCallConfiguration_ptsz[null](
        grid: dim3, block: dim3, shared_bytes: usize, stream: cudaStream_t,
    ) {
        let stream = if stream == 0 { null } else { stream };
        let configuration = Configuration { grid, block, shared_bytes, stream };
        PENDING.with(|pending| pending.borrow_mut().push(configuration));
        Ok(())
    }

    fn __cudaPopCallConfiguration(
        grid: Out<dim3>, block: Out<dim3>, shared_bytes: Out<usize>, stream: Out<cudaStream_t>,
    ) {
        let popped = PENDING.with(|pending| {
            let mut pending = pending.borrow_mut();
            let popped = pending.pop();
            if pending.is_empty() {
                pending.shrink_to_fit();
            }
            popped
        });
        // The stub goes on to launch whatever this returns, so give it a shape that is refused.
        let none = dim3([0; 3]);
        let refused = Configuration { grid: none, block: none, shared_bytes: 0, stream: 0 };
        let configuration = popped.unwrap_or(refused);
        grid.set(configuration.grid)?;
        block.set(configuration.block)?;
        shared_bytes.set(configuration.shared_bytes)?;
        stream.set(configuration.stream)?;
        popped.map(drop).ok_or(cudaErrorMissingConfiguration.into())
    }

    fn cudaLaunchKernel, cudaLaunchKernel_ptsz[null](
        kernel: Address, grid: dim3, block: dim3, arguments: Arguments, shared_bytes: usize,
        stream: cudaStream_t,
    ) {
        let configuration = Configuration { grid, block, shared_bytes, stream };
        launch(kernel, configuration, arguments, null, Residency::Any)
    }

    fn cudaLaunchCooperativeKernel, cudaLaunchCooperativeKernel_ptsz[null](
        kernel: Address, grid: dim3, block: dim3, arguments: Arguments, shared_bytes: usize,
        stream: cudaStream_t,
    ) {
        let configuration = Configuration { grid, block, shared_bytes, stream };
        launch(kernel, configuration, arguments, null, Residency::Cooperative)
    }

    fn cudaFuncGetAttributes(attributes: Out<cudaFuncAttributes>, kernel: Address) {
        let session = session::get()?;
        let kernel = session.kernel(kernel)?;
        let (major, minor) = session.context.properties().compute_capability;
        let version = saturate(10 * major + minor);
        attributes.set(cudaFuncAttributes {
            sharedSizeBytes: kernel.inner.signature().shared_bytes as usize,
            constSizeBytes: kernel.inner.module().constant_bytes(),
            maxThreadsPerBlock: saturate(kernel.inner.most_threads()),
            numRegs: REGISTERS_PER_THREAD,
            ptxVersion: version,
            binaryVersion: version,
            maxDynamicSharedSizeBytes: saturate(kernel.inner.allowed_dynamic_shared_bytes()),
            preferredShmemCarveout: kernel.carveout.load(Relaxed),
            ..cudaFuncAttributes::default()
        })
    }

    fn cudaFuncSetAttribute(kernel: Address, attribute: cudaFuncAttribute, value: c_int) {
        let kernel = session::get()?.kernel(kernel)?;
        match (attribute, value) {
            (cudaFuncAttributeMaxDynamicSharedMemorySize, 0..) => {
                kernel.inner.allow_dynamic_shared_bytes(value as usize)?;
            }
            (cudaFuncAttributePreferredSharedMemoryCarveout, -1..=100) => {
                kernel.carveout.store(value, Relaxed);
            }
            _ => return Err(cudaErrorInvalidValue.into()),
        }
        Ok(())
    }

    fn cudaFuncSetCacheConfig(kernel: Address, config: cudaFuncCache) {
        session::get()?.kernel(kernel)?;
        require(config.is_named())
    }

    fn cudaFuncSetSharedMemConfig(kernel: Address, config: cudaSharedMemConfig) {
        session::get()?.kernel(kernel)?;
        require(config.is_named())
    }

    fn cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: Out<c_int>, kernel: Address, threads: c_int, shared_bytes: usize,
    ) {
        occupancy(blocks, kernel, threads, shared_bytes)
    }

    fn cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks: Out<c_int>, kernel: Address, threads: c_int, shared_bytes: usize, flags: c_uint,
    ) {
        require(flags & !cudaOccupancyDisableCachingOverride == 0)?;
        occupancy(blocks, kernel, threads, shared_bytes)
    }
}
