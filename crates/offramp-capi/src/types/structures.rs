//! The structures that calls fill in.

use std::ffi::{c_char, c_int, c_uint, c_void};

use super::cudaMemoryType;

structures! {
    /// What tells one device from all others.
    struct CUuuid_st(16) {
        bytes: [c_char; 16];
    }

    /// What a device is and can do. The fields of features that it lacks are zero.
    struct cudaDeviceProp(1032) {
        name: [c_char; 256];
        uuid: CUuuid_st;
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
        reserved: [c_int; 63];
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
    struct cudaPointerAttributes(88) {
        r#type: cudaMemoryType;
        device: c_int;
        devicePointer, hostPointer: *mut c_void;
        reserved: [usize; 8];
    }
}
