//! A device's properties, in CUDA's terms.

use std::ffi::{c_char, c_int};

use offramp_process::{binaries, devices};
use offramp_runtime::{
    ALLOCATION_ALIGNMENT, Properties, TEXTURE_PITCH_ALIGNMENT, WARP_SIZE, WAVEFRONT_SHARED_BYTES,
    array_limits,
};

use crate::errors::Result;
use crate::types::*;

/// On the CPU, registers never limit a launch. The counts reported are those at which they just do not.
pub const REGISTERS_PER_THREAD: c_int = 32;

// A CPU does not tell these, and programs divide by them. They are two channels of DDR4-3200.
const MEMORY_CLOCK_KHZ: c_int = 1_600_000;
const MEMORY_BUS_BITS: c_int = 128;

const ABILITIES: hipDeviceArch_t = hipDeviceArch_t {
    hasGlobalInt32Atomics: true,
    hasGlobalFloatAtomicExch: true,
    hasSharedInt32Atomics: true,
    hasSharedFloatAtomicExch: true,
    hasFloatAtomicAdd: true,
    hasGlobalInt64Atomics: true,
    hasSharedInt64Atomics: true,
    hasDoubles: true,
    hasWarpVote: true,
    hasWarpBallot: true,
    hasWarpShuffle: true,
    hasFunnelShift: true,
    hasThreadFenceSystem: true,
    hasSyncThreadsExt: true,
    has3dGrid: true,
    hasSurfaceFuncs: true,
    hasDynamicParallelism: true,
};

/// A card may have these features, but offramp refuses their calls.
const WITHHELD: [cudaDeviceAttr; 13] = [
    cudaDevAttrCooperativeMultiDeviceLaunch,
    cudaDevAttrMaxPersistingL2CacheSize,
    cudaDevAttrMaxAccessPolicyWindowSize,
    cudaDevAttrSparseCudaArraySupported,
    cudaDevAttrHostRegisterReadOnlySupported,
    cudaDevAttrTimelineSemaphoreInteropSupported,
    cudaDevAttrGPUDirectRDMASupported,
    cudaDevAttrGPUDirectRDMAFlushWritesOptions,
    cudaDevAttrGPUDirectRDMAWritesOrdering,
    cudaDevAttrMemoryPoolSupportedHandleTypes,
    cudaDevAttrClusterLaunch,
    cudaDevAttrDeferredMappingCudaArraySupported,
    // Pools are offramp's own.
    cudaDevAttrMemoryPoolsSupported,
];

/// Keeps a driver's answers, some of which are slow, and which programs ask for in loops.
struct Described(cudaDeviceProp);

/// The device with this number. A GPU's driver has the last word.
pub fn describe(number: c_int) -> Result<cudaDeviceProp> {
    let context = &devices::numbered(number)?.context;
    let ask = || {
        let mut all = from_properties(context.properties(), number);
        if let Some(driver) = context.driver() {
            all.take_attributes(|it| {
                driver.attribute(Some(it).filter(|it| !WITHHELD.contains(it))?.0)
            });
        }
        Described(all)
    };
    let mut all = context.extensions.get_or_init(ask).0;
    let device = context.properties();
    let built_for = binaries::WAVEFRONT_TARGET.get().filter(|_| device.runs_wide_warps);
    if built_for.is_some() {
        (all.warpSize, all.sharedMemPerBlock) = (64, WAVEFRONT_SHARED_BYTES as usize);
    }
    if let Some(name) = device.amd_architecture.as_ref().or(built_for) {
        all.gcnArchName = c_text(name);
    }
    Ok(all)
}

fn from_properties(device: &Properties, number: c_int) -> cudaDeviceProp {
    let identity = device.identity.unwrap_or_else(|| devices::choice(number).nominal_identity());
    let [pciDomainID, pciBusID, pciDeviceID] = identity.pci_address.map(saturate);
    let shared_with_host = c_int::from(device.shares_host_memory);
    let resident_threads = saturate(device.max_threads_per_multiprocessor);
    let registers = 2048 * REGISTERS_PER_THREAD;
    let (major, minor) = device.compute_capability;
    cudaDeviceProp {
        name: c_text(&device.name),
        uuid: CUuuid_st { bytes: identity.uuid.map(|byte| byte as c_char) },
        pciDomainID,
        pciBusID,
        pciDeviceID,
        major: saturate(major),
        minor: saturate(minor),
        multiProcessorCount: saturate(device.multiprocessors),
        clockRate: saturate(device.clock_khz),
        warpSize: saturate(WARP_SIZE),
        singleToDoublePrecisionPerfRatio: 2,

        maxGridSize: device.max_grid.map(saturate),
        maxThreadsDim: device.max_block.map(saturate),
        maxThreadsPerBlock: saturate(device.max_threads_per_block),
        maxThreadsPerMultiProcessor: resident_threads,
        maxBlocksPerMultiProcessor: saturate(device.max_blocks_per_multiprocessor),
        regsPerBlock: registers,
        regsPerMultiprocessor: registers,
        sharedMemPerBlock: device.shared_bytes_per_block as usize,
        sharedMemPerBlockOptin: device.max_shared_bytes_per_block as usize,
        reservedSharedMemPerBlock: device.reserved_shared_bytes() as usize,
        sharedMemPerMultiprocessor: device.shared_bytes_per_multiprocessor as usize,

        totalGlobalMem: device.memory_bytes as usize,
        totalConstMem: 64 << 10,
        l2CacheSize: saturate(device.cache_bytes),
        memoryClockRate: MEMORY_CLOCK_KHZ,
        memoryBusWidth: MEMORY_BUS_BITS,
        memPitch: c_int::MAX as usize,
        textureAlignment: ALLOCATION_ALIGNMENT,
        texturePitchAlignment: TEXTURE_PITCH_ALIGNMENT,
        surfaceAlignment: ALLOCATION_ALIGNMENT,
        globalL1CacheSupported: 1,
        localL1CacheSupported: 1,

        concurrentKernels: 1,
        deviceOverlap: 1,
        asyncEngineCount: 2,
        cooperativeLaunch: 1,
        unifiedAddressing: 1,
        canMapHostMemory: 1,
        managedMemory: 1,
        concurrentManagedAccess: 1,
        hostRegisterSupported: 1,
        canUseHostPointerForRegisteredMem: 1,
        memoryPoolsSupported: 1,
        ipcEventSupported: 1,
        integrated: shared_with_host,
        hostNativeAtomicSupported: shared_with_host,
        pageableMemoryAccess: shared_with_host,
        pageableMemoryAccessUsesHostPageTables: shared_with_host,
        directManagedMemAccessFromHost: shared_with_host,

        gcnArchName: c_text(&format!("sm_{major}{minor}")),
        clockInstructionRate: saturate(device.clock_khz),
        isLargeBar: shared_with_host,
        maxSharedMemoryPerMultiProcessor: device.shared_bytes_per_multiprocessor as usize,
        arch: ABILITIES,
        ..texture_limits()
    }
}

fn texture_limits() -> cudaDeviceProp {
    use array_limits::*;
    let ([side, layers, solid], flat) =
        ([SPECIAL, LAYERS, THREE_AXES].map(saturate), TWO_AXES.map(saturate));
    cudaDeviceProp {
        maxTexture1D: saturate(ONE_AXIS),
        maxTexture1DMipmap: side,
        maxTexture1DLinear: saturate(LINEAR),
        maxTexture2D: flat,
        maxTexture2DMipmap: [side; 2],
        maxTexture2DLinear: PITCHED.map(saturate),
        maxTexture2DGather: [side; 2],
        maxTexture3D: [solid; 3],
        maxTextureCubemap: side,
        maxTexture1DLayered: [side, layers],
        maxTexture2DLayered: [side, side, layers],
        maxTextureCubemapLayered: [side, layers / 6 * 6],
        maxSurface1D: side,
        maxSurface2D: flat,
        maxSurface3D: [solid; 3],
        maxSurface1DLayered: [side, layers],
        maxSurface2DLayered: [side, side, layers],
        maxSurfaceCubemap: side,
        maxSurfaceCubemapLayered: [side, layers / 6 * 6],
        ..cudaDeviceProp::default()
    }
}

/// As much of `text` as fits with a zero after it.
pub fn c_text<const N: usize>(text: &str) -> [c_char; N] {
    let kept = &text.as_bytes()[..text.floor_char_boundary(N - 1)];
    std::array::from_fn(|index| kept.get(index).map_or(0, |&byte| byte as c_char))
}
