//! Launching kernels, and asking about them.

use std::cell::RefCell;
use std::ffi::{c_int, c_uint};
use std::mem::ManuallyDrop;
use std::ptr::with_exposed_provenance;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use offramp_process::contexts;
use offramp_process::devices::{Device, RegisteredKernel};
use offramp_runtime::{Address, Context, Kernel, KernelSetting, PackedArguments, Residency, Shape};
use smallvec::SmallVec;

use super::properties::REGISTERS_PER_THREAD;
use crate::entry::{In, Out, require};
use crate::errors::{self, Failure, Result};
use crate::types::driver::*;

/// What stands between `<<<` and `>>>`.
#[derive(Clone, Copy)]
pub struct Configuration {
    pub grid: dim3,
    pub block: dim3,
    pub shared_bytes: usize,
    pub stream: cudaStream_t,
}

/// The two ways to pass a kernel's arguments, of which at most one is used.
#[derive(Clone, Copy)]
pub struct Passed {
    /// A pointer to each.
    pub each: Arguments,
    /// Keys and values that lead to one buffer with them all.
    pub extra: Arguments,
}

impl Passed {
    pub fn each(each: Arguments) -> Self {
        Self { each, extra: 0 }
    }
}

thread_local! {
    /// A stack, since working out a launch's arguments may launch too. It has no destructor, so it
    /// still works in static destructors; it gives its heap back whenever it empties.
    static PENDING: ManuallyDrop<RefCell<SmallVec<[Configuration; 4]>>> =
        ManuallyDrop::new(RefCell::default());
}

/// The kernel that host code knows by `address`, which it remembers for a graph to tell.
#[inline]
pub fn named(open: &Device, address: Address) -> Result<Arc<RegisteredKernel>> {
    Ok(open.kernel(address).inspect(|kernel| _ = kernel.inner.handle().get_or_init(|| address))?)
}

/// Lays out the arguments that C passed.
///
/// # Safety
/// Each address is null, or leads to a value for every parameter of the kernel.
#[inline]
pub unsafe fn pack(kernel: &Kernel, Passed { each, extra }: Passed) -> Result<PackedArguments> {
    if extra != 0 {
        // SAFETY: the contract is the same.
        return require(each == 0).and_then(|()| unsafe { pack_extra(kernel, extra) });
    }
    let arguments = with_exposed_provenance::<*const u8>(each as usize);
    kernel.pack(|index, parameter| {
        require(!arguments.is_null())?;
        // SAFETY: the caller gives a pointer for each parameter.
        let argument = unsafe { arguments.add(index).read() };
        require(!argument.is_null())?;
        // SAFETY: and each points to a value of its parameter's type.
        Ok(unsafe { std::slice::from_raw_parts(argument, parameter.size as usize) })
    })
}

/// # Safety
/// As for [`pack`].
unsafe fn pack_extra(kernel: &Kernel, extra: Arguments) -> Result<PackedArguments> {
    // SAFETY: the caller gives keys and values up to the key that ends them.
    let word = |address| unsafe { with_exposed_provenance::<usize>(address).read_unaligned() };
    let (mut buffer, mut bytes) = (0, 0);
    for entry in (extra as usize..).step_by(2 * size_of::<usize>()) {
        let value = || Some(word(entry + size_of::<usize>())).filter(|&value| value != 0);
        match c_uint::try_from(word(entry)) {
            Ok(CU_LAUNCH_PARAM_END_AS_INT) => break,
            Ok(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) => buffer = value().unwrap_or(0),
            Ok(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT) => {
                bytes = word(value().ok_or(cudaErrorInvalidValue)?)
            }
            _ => return Err(cudaErrorInvalidValue.into()),
        }
    }
    require(bytes >= kernel.signature().parameter_bytes as usize)?;
    kernel.pack(|_, parameter| {
        require(buffer != 0)?;
        let argument = with_exposed_provenance(buffer + parameter.offset as usize);
        // SAFETY: the buffer is at least as long as the parameters.
        Ok(unsafe { std::slice::from_raw_parts(argument, parameter.size as usize) })
    })
}

/// Checks an attribute that a stream or a launch may have, and that changes no result.
pub fn check_hint(attribute: cudaLaunchAttributeID, value: cudaLaunchAttributeValue) -> Result {
    // SAFETY: the attribute says which field the caller set.
    require(unsafe {
        match attribute {
            cudaLaunchAttributePriority => true,
            cudaLaunchAttributeSynchronizationPolicy => value.syncPolicy.is_named(),
            // The largest window that the device reports is empty.
            cudaLaunchAttributeAccessPolicyWindow => value.accessPolicyWindow.num_bytes == 0,
            _ => false,
        }
    })
}

/// Whether an attribute of a launch makes it cooperative.
fn is_cooperative(cudaLaunchAttribute { id, val, .. }: cudaLaunchAttribute) -> Result<bool> {
    // SAFETY: these are plain numbers, in bytes that came from C.
    match unsafe { (id, val.cooperative, val.clusterDim) } {
        (cudaLaunchAttributeCooperative, is_set, _) => Ok(is_set != 0),
        (cudaLaunchAttributeClusterDimension, _, cudaClusterDim { x: 1, y: 1, z: 1 }) => Ok(false),
        (cudaLaunchAttributeClusterDimension | cudaLaunchAttributeProgrammaticEvent, ..) => {
            Err(cudaErrorNotSupported.into())
        }
        (cudaLaunchAttributeAccessPolicyWindow, ..) => check_hint(id, val).map(|()| false),
        // The rest allow an overlap, or suggest a schedule.
        _ => require(id.is_named()).map(|()| false),
    }
}

/// What the attributes of a launch make of it.
///
/// # Safety
/// As for [`In::list`].
pub unsafe fn residency(attributes: In<cudaLaunchAttribute>, count: c_uint) -> Result<Residency> {
    // SAFETY: the contract is the same.
    let cooperative = unsafe { attributes.list(count as usize, is_cooperative) }?;
    Ok(if cooperative.contains(&true) { Residency::Cooperative } else { Residency::Any })
}

/// Launches the kernel or graph that the program knows by `handle`, and keeps the device's
/// [`LostLaunches`](offramp_runtime::LostLaunches) up to date.
#[inline]
pub fn attempt(context: &Context, handle: u64, launch: impl FnOnce() -> Result) -> Result {
    let (result, lost) = (launch(), &context.lost_launches);
    match &result {
        Err(Failure::Runtime(error)) => lost.note(handle, error),
        // A program that has not taken the error is not trying again, and has still lost a launch.
        Ok(()) if !lost.is_empty() && errors::peek() == cudaSuccess => lost.forget_replaced(handle),
        _ => {}
    }
    result
}

/// # Safety
/// As for [`pack`], and the kernel is sound to run with these arguments.
pub unsafe fn launch(
    kernel: Address,
    configuration: Configuration,
    arguments: Passed,
    null: cudaStream_t,
    residency: Residency,
) -> Result {
    let Configuration { grid, block, shared_bytes, stream } = configuration;
    let open = contexts::current_device()?;
    let stream = open.stream(stream, null)?;
    attempt(&open.context, kernel, || {
        super::reference::refresh(&open)?;
        let kernel = &named(&open, kernel)?.inner;
        // SAFETY: the caller vouches for the arguments.
        let packed = unsafe { pack(kernel, arguments) }?;
        let shape = Shape::xyz(grid.0, block.0).with_shared_bytes(shared_bytes);
        // SAFETY: the caller vouches for the kernel.
        Ok(unsafe { stream.launch(kernel, shape, &packed, residency) }?)
    })?;
    Ok(stream.finish_launch()?)
}

fn occupancy(blocks: Out<c_int>, kernel: Address, threads: c_int, shared_bytes: usize) -> Result {
    require(threads > 0)?;
    let kernel = contexts::current_device()?.kernel(kernel)?;
    blocks.set(saturate(kernel.inner.occupancy(threads.unsigned_abs(), shared_bytes)))
}

/// What a kernel needs and allows.
pub fn attributes(kernel: &RegisteredKernel) -> cudaFuncAttributes {
    let (major, minor) = kernel.inner.properties().compute_capability;
    let version = saturate(10 * major + minor);
    let resources = kernel.inner.resources();
    cudaFuncAttributes {
        localSizeBytes: resources.map_or(0, |it| it.local_bytes as usize),
        sharedSizeBytes: kernel.inner.signature().shared_bytes as usize,
        constSizeBytes: kernel.inner.module().constant_bytes(),
        maxThreadsPerBlock: saturate(kernel.inner.most_threads()),
        numRegs: resources.map_or(REGISTERS_PER_THREAD, |it| saturate(it.registers)),
        ptxVersion: kernel.inner.module().target.map_or(version, saturate),
        binaryVersion: version,
        maxDynamicSharedSizeBytes: saturate(kernel.inner.allowed_dynamic_shared_bytes()),
        preferredShmemCarveout: kernel.carveout.load(Relaxed),
        ..cudaFuncAttributes::default()
    }
}

/// Changes one of those.
pub fn set_attribute(
    kernel: &RegisteredKernel,
    attribute: cudaFuncAttribute,
    value: c_int,
) -> Result {
    match (attribute, value) {
        (cudaFuncAttributeMaxDynamicSharedMemorySize, 0..) => {
            kernel.inner.allow_dynamic_shared_bytes(value as usize)?;
        }
        (cudaFuncAttributePreferredSharedMemoryCarveout, -1..=100) => {
            kernel.inner.configure(KernelSetting::Carveout(value))?;
            kernel.carveout.store(value, Relaxed);
        }
        _ => return Err(cudaErrorInvalidValue.into()),
    }
    Ok(())
}

/// Says how a kernel would like a GPU's first-level cache divided.
pub fn set_cache(kernel: &RegisteredKernel, config: cudaFuncCache) -> Result {
    require(config.is_named())?;
    Ok(kernel.inner.configure(KernelSetting::Cache(config.0))?)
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
        kernel: ConstPointer, grid: dim3, block: dim3, arguments: Arguments, shared_bytes: usize,
        stream: cudaStream_t,
    ) {
        let configuration = Configuration { grid, block, shared_bytes, stream };
        launch(kernel, configuration, Passed::each(arguments), null, Residency::Any)
    }

    fn cudaLaunchCooperativeKernel, cudaLaunchCooperativeKernel_ptsz[null](
        kernel: ConstPointer, grid: dim3, block: dim3, arguments: Arguments, shared_bytes: usize,
        stream: cudaStream_t,
    ) {
        let configuration = Configuration { grid, block, shared_bytes, stream };
        launch(kernel, configuration, Passed::each(arguments), null, Residency::Cooperative)
    }

    fn cudaLaunchKernelExC, cudaLaunchKernelExC_ptsz[null](
        config: In<cudaLaunchConfig_t>, kernel: ConstPointer, arguments: Arguments,
    ) {
        let config = config.get()?;
        let residency = residency(config.attrs, config.numAttrs)?;
        let configuration = Configuration {
            grid: config.gridDim,
            block: config.blockDim,
            shared_bytes: config.dynamicSmemBytes,
            stream: config.stream,
        };
        launch(kernel, configuration, Passed::each(arguments), null, residency)
    }

    fn cudaFuncGetAttributes(attributes: Out<cudaFuncAttributes>, kernel: ConstPointer) {
        attributes.set(self::attributes(&*contexts::current_device()?.kernel(kernel)?))
    }

    fn cudaFuncSetAttribute(kernel: ConstPointer, attribute: cudaFuncAttribute, value: c_int) {
        set_attribute(&*contexts::current_device()?.kernel(kernel)?, attribute, value)
    }

    fn cudaFuncSetCacheConfig(kernel: ConstPointer, config: cudaFuncCache) {
        set_cache(&*contexts::current_device()?.kernel(kernel)?, config)
    }

    fn cudaFuncSetSharedMemConfig(kernel: ConstPointer, config: cudaSharedMemConfig) {
        contexts::current_device()?.kernel(kernel)?;
        require(config.is_named())
    }

    fn cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: Out<c_int>, kernel: ConstPointer, threads: c_int, shared_bytes: usize,
    ) {
        occupancy(blocks, kernel, threads, shared_bytes)
    }

    fn cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks: Out<c_int>, kernel: ConstPointer, threads: c_int, shared_bytes: usize,
        flags: c_uint,
    ) {
        require(flags & !cudaOccupancyDisableCachingOverride == 0)?;
        occupancy(blocks, kernel, threads, shared_bytes)
    }

    /// A cluster is one block.
    fn cudaOccupancyMaxPotentialClusterSize(
        blocks: Out<c_int>, kernel: ConstPointer, config: In<cudaLaunchConfig_t>,
    ) {
        config.get()?;
        contexts::current_device()?.kernel(kernel)?;
        blocks.set(1)
    }

    fn cudaOccupancyMaxActiveClusters(
        clusters: Out<c_int>, kernel: ConstPointer, config: In<cudaLaunchConfig_t>,
    ) {
        let (config, kernel) = (config.get()?, contexts::current_device()?.kernel(kernel)?);
        residency(config.attrs, config.numAttrs)?;
        let threads = config.blockDim.0.into_iter().fold(1, u32::saturating_mul);
        require(threads > 0)?;
        let each = kernel.inner.occupancy(threads, config.dynamicSmemBytes);
        clusters.set(saturate(each * kernel.inner.properties().multiprocessors))
    }

    fn cudaOccupancyAvailableDynamicSMemPerBlock(
        shared_bytes: Out<usize>, kernel: ConstPointer, blocks: c_int, threads: c_int,
    ) {
        require(blocks > 0 && threads > 0)?;
        let kernel = &contexts::current_device()?.kernel(kernel)?.inner;
        let spare = kernel.spare_shared_bytes(blocks.unsigned_abs(), threads.unsigned_abs());
        shared_bytes.set(spare.ok_or(cudaErrorInvalidValue)?)
    }
}
