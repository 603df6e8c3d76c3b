//! The structures that calls take and fill in.

use std::ffi::{c_char, c_int, c_uchar, c_uint};

use super::*;
use crate::entry::In;

/// The fields of `cudaDeviceProp` that CUDA 13 dropped.
pub const NOT_IN_CUDA_13: [&str; 8] = [
    "clockRate",
    "deviceOverlap",
    "kernelExecTimeoutEnabled",
    "computeMode",
    "maxTexture1DLinear",
    "memoryClockRate",
    "singleToDoublePrecisionPerfRatio",
    "cooperativeMultiDeviceLaunch",
];

structures! {
    /// What tells one device from all others.
    struct CUuuid_st(16) {
        bytes: [c_char; 16];
    }

    /// HIP's list of what kernels can do.
    struct hipDeviceArch_t(17) {
        hasGlobalInt32Atomics, hasGlobalFloatAtomicExch, hasSharedInt32Atomics: bool;
        hasSharedFloatAtomicExch, hasFloatAtomicAdd, hasGlobalInt64Atomics: bool;
        hasSharedInt64Atomics, hasDoubles, hasWarpVote, hasWarpBallot, hasWarpShuffle: bool;
        hasFunnelShift, hasThreadFenceSystem, hasSyncThreadsExt, hasSurfaceFuncs: bool;
        has3dGrid, hasDynamicParallelism: bool;
    }

    /// What a device is and can do. The fields of features that it lacks are zero.
    /// Those from gcnArch on are HIP's.
    struct cudaDeviceProp(1032) {
        name: [c_char; 256];
        uuid: cudaUUID_t;
        luid: [c_char; 8];
        luidDeviceNodeMask: c_uint;
        totalGlobalMem, sharedMemPerBlock: usize;
        regsPerBlock, warpSize: c_int;
        memPitch: usize;
        maxThreadsPerBlock: c_int;
        maxThreadsDim, maxGridSize: [c_int; 3];
        clockRate: c_int;
        totalConstMem: usize;
        major, minor: c_int;
        textureAlignment, texturePitchAlignment: usize;
        deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled, integrated: c_int;
        canMapHostMemory, computeMode: c_int;
        maxTexture1D, maxTexture1DMipmap, maxTexture1DLinear: c_int;
        maxTexture2D, maxTexture2DMipmap: [c_int; 2];
        maxTexture2DLinear: [c_int; 3];
        maxTexture2DGather: [c_int; 2];
        maxTexture3D, maxTexture3DAlt: [c_int; 3];
        maxTextureCubemap: c_int;
        maxTexture1DLayered: [c_int; 2];
        maxTexture2DLayered: [c_int; 3];
        maxTextureCubemapLayered: [c_int; 2];
        maxSurface1D: c_int;
        maxSurface2D: [c_int; 2];
        maxSurface3D: [c_int; 3];
        maxSurface1DLayered: [c_int; 2];
        maxSurface2DLayered: [c_int; 3];
        maxSurfaceCubemap: c_int;
        maxSurfaceCubemapLayered: [c_int; 2];
        surfaceAlignment: usize;
        concurrentKernels, ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver: c_int;
        asyncEngineCount, unifiedAddressing, memoryClockRate, memoryBusWidth: c_int;
        l2CacheSize, persistingL2CacheMaxSize, maxThreadsPerMultiProcessor: c_int;
        streamPrioritiesSupported, globalL1CacheSupported, localL1CacheSupported: c_int;
        sharedMemPerMultiprocessor: usize;
        regsPerMultiprocessor, managedMemory, isMultiGpuBoard, multiGpuBoardGroupID: c_int;
        hostNativeAtomicSupported, singleToDoublePrecisionPerfRatio: c_int;
        pageableMemoryAccess, concurrentManagedAccess, computePreemptionSupported: c_int;
        canUseHostPointerForRegisteredMem, cooperativeLaunch, cooperativeMultiDeviceLaunch: c_int;
        sharedMemPerBlockOptin: usize;
        pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost: c_int;
        maxBlocksPerMultiProcessor, accessPolicyMaxWindowSize: c_int;
        reservedSharedMemPerBlock: usize;
        hostRegisterSupported, sparseCudaArraySupported, hostRegisterReadOnlySupported: c_int;
        timelineSemaphoreInteropSupported, memoryPoolsSupported, gpuDirectRDMASupported: c_int;
        gpuDirectRDMAFlushWritesOptions: c_uint;
        gpuDirectRDMAWritesOrdering: c_int;
        memoryPoolSupportedHandleTypes: c_uint;
        deferredMappingCudaArraySupported, ipcEventSupported, clusterLaunch: c_int;
        unifiedFunctionPointers: c_int;
        gcnArch, clockInstructionRate, isLargeBar, asicRevision: c_int;
        maxSharedMemoryPerMultiProcessor: usize;
        gcnArchName: [c_char; 32];
        arch: hipDeviceArch_t;
        reserved: [c_int; 43];
    }

    /// What a kernel needs and allows.
    struct cudaFuncAttributes(144) {
        sharedSizeBytes, constSizeBytes, localSizeBytes: usize;
        maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA: c_int;
        maxDynamicSharedSizeBytes, preferredShmemCarveout, clusterDimMustBeSet: c_int;
        requiredClusterWidth, requiredClusterHeight, requiredClusterDepth: c_int;
        clusterSchedulingPolicyPreference, nonPortableClusterSizeAllowed: c_int;
        reserved: [c_int; 16];
    }

    /// What is known about an address.
    struct cudaPointerAttributes(24) {
        r#type: cudaMemoryType;
        device: c_int;
        devicePointer, hostPointer: Pointer;
    }

    /// The size of a box. Its width is in bytes.
    struct cudaExtent(24) {
        width, height, depth: usize;
    }

    /// A byte of a box.
    struct cudaPos(24) {
        x, y, z: usize;
    }

    /// Memory whose rows are `pitch` bytes apart, and whose slices have `ysize` rows.
    struct cudaPitchedPtr(32) {
        ptr: Pointer;
        pitch, xsize, ysize: usize;
    }

    /// A copy of a box.
    struct cudaMemcpy3DParms(160) {
        srcArray: cudaArray_t;
        srcPos: cudaPos;
        srcPtr: cudaPitchedPtr;
        dstArray: cudaArray_t;
        dstPos: cudaPos;
        dstPtr: cudaPitchedPtr;
        extent: cudaExtent;
        kind: cudaMemcpyKind;
    }

    /// A copy of a box between devices.
    struct cudaMemcpy3DPeerParms(168) {
        srcArray: cudaArray_t;
        srcPos: cudaPos;
        srcPtr: cudaPitchedPtr;
        srcDevice: c_int;
        dstArray: cudaArray_t;
        dstPos: cudaPos;
        dstPtr: cudaPitchedPtr;
        dstDevice: c_int;
        extent: cudaExtent;
    }

    /// A device.
    struct cudaMemLocation(8) {
        r#type: cudaMemLocationType;
        id: c_int;
    }

    /// What a device may do with a pool.
    struct cudaMemAccessDesc(12) {
        location: cudaMemLocation;
        flags: cudaMemAccessFlags;
    }

    /// What a pool is to be. A maxSize of zero is no limit.
    struct cudaMemPoolProps(88) {
        allocType: cudaMemAllocationType;
        handleTypes: cudaMemAllocationHandleType;
        location: cudaMemLocation;
        win32SecurityAttributes: Pointer;
        maxSize: usize;
        reserved: [c_char; 56];
    }

    /// Memory of a pool, as another process would name it.
    struct cudaMemPoolPtrExportData(64) {
        reserved: [c_char; 64];
    }

    /// An allocation, as another process would name it.
    struct cudaIpcMemHandle_t(64) {
        reserved: [c_char; 64];
    }

    /// An event, as another process would name it.
    struct cudaIpcEventHandle_t(64) {
        reserved: [c_char; 64];
    }

    /// Hints on how to cache a range of memory.
    struct cudaAccessPolicyWindow(32) {
        base_ptr: Pointer;
        num_bytes: usize;
        hitRatio: f32;
        hitProp, missProp: cudaAccessProperty;
    }

    /// Blocks in a cluster.
    struct cudaClusterDim(12) {
        x, y, z: c_uint;
    }

    /// An event that a kernel would record while it runs.
    struct cudaProgrammaticEvent(16) {
        event: cudaEvent_t;
        flags, triggerAtBlockStart: c_int;
    }

    /// The hardware's number for each cudaLaunchMemSyncDomain.
    struct cudaLaunchMemSyncDomainMap(2) {
        default_, remote: c_uchar;
    }

    /// The value of an attribute of a launch or a stream.
    union cudaLaunchAttributeValue(64) {
        pad: [c_char; 64];
        accessPolicyWindow: cudaAccessPolicyWindow;
        cooperative, programmaticStreamSerializationAllowed, priority: c_int;
        syncPolicy: cudaSynchronizationPolicy;
        clusterDim: cudaClusterDim;
        clusterSchedulingPolicyPreference: cudaClusterSchedulingPolicy;
        programmaticEvent: cudaProgrammaticEvent;
        memSyncDomainMap: cudaLaunchMemSyncDomainMap;
        memSyncDomain: cudaLaunchMemSyncDomain;
    }

    /// An attribute of a launch, with its value.
    struct cudaLaunchAttribute(72) {
        id: cudaLaunchAttributeID;
        pad: [c_char; 4];
        val: cudaLaunchAttributeValue;
    }

    /// All about a launch but its kernel and arguments.
    struct cudaLaunchConfig_t(56) {
        gridDim, blockDim: dim3;
        dynamicSmemBytes: usize;
        stream: cudaStream_t;
        attrs: In<cudaLaunchAttribute>;
        numAttrs: c_uint;
    }
}
