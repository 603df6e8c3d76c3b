//! Device attributes. Each is a field of the properties, so the two cannot disagree.

use std::ffi::c_int;

use super::cudaDeviceProp;

macro_rules! attributes {
    ($($constant:ident = $value:literal, $field:ident $([$index:literal])?;)*) => {
        enumerations! {
            /// What cudaDeviceGetAttribute can be asked.
            enum cudaDeviceAttr { $($constant = $value,)* }
        }

        impl cudaDeviceProp {
            /// The value of an attribute, if there is such a one.
            pub fn attribute(&self, attribute: cudaDeviceAttr) -> Option<c_int> {
                match attribute {
                    $($constant => Some(saturate(self.$field $([$index])?)),)*
                    _ => None,
                }
            }
        }
    };
}

/// A count as C's `int`, or the largest that there is.
pub fn saturate(count: impl TryInto<c_int>) -> c_int {
    count.try_into().unwrap_or(c_int::MAX)
}

attributes! {
    cudaDevAttrMaxThreadsPerBlock = 1, maxThreadsPerBlock;
    cudaDevAttrMaxBlockDimX = 2, maxThreadsDim[0];
    cudaDevAttrMaxBlockDimY = 3, maxThreadsDim[1];
    cudaDevAttrMaxBlockDimZ = 4, maxThreadsDim[2];
    cudaDevAttrMaxGridDimX = 5, maxGridSize[0];
    cudaDevAttrMaxGridDimY = 6, maxGridSize[1];
    cudaDevAttrMaxGridDimZ = 7, maxGridSize[2];
    cudaDevAttrMaxSharedMemoryPerBlock = 8, sharedMemPerBlock;
    cudaDevAttrTotalConstantMemory = 9, totalConstMem;
    cudaDevAttrWarpSize = 10, warpSize;
    cudaDevAttrMaxPitch = 11, memPitch;
    cudaDevAttrMaxRegistersPerBlock = 12, regsPerBlock;
    cudaDevAttrClockRate = 13, clockRate;
    cudaDevAttrTextureAlignment = 14, textureAlignment;
    cudaDevAttrGpuOverlap = 15, deviceOverlap;
    cudaDevAttrMultiProcessorCount = 16, multiProcessorCount;
    cudaDevAttrKernelExecTimeout = 17, kernelExecTimeoutEnabled;
    cudaDevAttrIntegrated = 18, integrated;
    cudaDevAttrCanMapHostMemory = 19, canMapHostMemory;
    cudaDevAttrComputeMode = 20, computeMode;
    cudaDevAttrMaxTexture1DWidth = 21, maxTexture1D;
    cudaDevAttrMaxTexture2DWidth = 22, maxTexture2D[0];
    cudaDevAttrMaxTexture2DHeight = 23, maxTexture2D[1];
    cudaDevAttrMaxTexture3DWidth = 24, maxTexture3D[0];
    cudaDevAttrMaxTexture3DHeight = 25, maxTexture3D[1];
    cudaDevAttrMaxTexture3DDepth = 26, maxTexture3D[2];
    cudaDevAttrSurfaceAlignment = 30, surfaceAlignment;
    cudaDevAttrConcurrentKernels = 31, concurrentKernels;
    cudaDevAttrEccEnabled = 32, ECCEnabled;
    cudaDevAttrPciBusId = 33, pciBusID;
    cudaDevAttrPciDeviceId = 34, pciDeviceID;
    cudaDevAttrTccDriver = 35, tccDriver;
    cudaDevAttrMemoryClockRate = 36, memoryClockRate;
    cudaDevAttrGlobalMemoryBusWidth = 37, memoryBusWidth;
    cudaDevAttrL2CacheSize = 38, l2CacheSize;
    cudaDevAttrMaxThreadsPerMultiProcessor = 39, maxThreadsPerMultiProcessor;
    cudaDevAttrAsyncEngineCount = 40, asyncEngineCount;
    cudaDevAttrUnifiedAddressing = 41, unifiedAddressing;
    cudaDevAttrPciDomainId = 50, pciDomainID;
    cudaDevAttrTexturePitchAlignment = 51, texturePitchAlignment;
    cudaDevAttrComputeCapabilityMajor = 75, major;
    cudaDevAttrComputeCapabilityMinor = 76, minor;
    cudaDevAttrStreamPrioritiesSupported = 78, streamPrioritiesSupported;
    cudaDevAttrGlobalL1CacheSupported = 79, globalL1CacheSupported;
    cudaDevAttrLocalL1CacheSupported = 80, localL1CacheSupported;
    cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81, sharedMemPerMultiprocessor;
    cudaDevAttrMaxRegistersPerMultiprocessor = 82, regsPerMultiprocessor;
    cudaDevAttrManagedMemory = 83, managedMemory;
    cudaDevAttrIsMultiGpuBoard = 84, isMultiGpuBoard;
    cudaDevAttrMultiGpuBoardGroupID = 85, multiGpuBoardGroupID;
    cudaDevAttrHostNativeAtomicSupported = 86, hostNativeAtomicSupported;
    cudaDevAttrSingleToDoublePrecisionPerfRatio = 87, singleToDoublePrecisionPerfRatio;
    cudaDevAttrPageableMemoryAccess = 88, pageableMemoryAccess;
    cudaDevAttrConcurrentManagedAccess = 89, concurrentManagedAccess;
    cudaDevAttrComputePreemptionSupported = 90, computePreemptionSupported;
    cudaDevAttrCanUseHostPointerForRegisteredMem = 91, canUseHostPointerForRegisteredMem;
    cudaDevAttrCooperativeLaunch = 95, cooperativeLaunch;
    cudaDevAttrCooperativeMultiDeviceLaunch = 96, cooperativeMultiDeviceLaunch;
    cudaDevAttrMaxSharedMemoryPerBlockOptin = 97, sharedMemPerBlockOptin;
    cudaDevAttrHostRegisterSupported = 99, hostRegisterSupported;
    cudaDevAttrPageableMemoryAccessUsesHostPageTables = 100, pageableMemoryAccessUsesHostPageTables;
    cudaDevAttrDirectManagedMemAccessFromHost = 101, directManagedMemAccessFromHost;
    cudaDevAttrMaxBlocksPerMultiprocessor = 106, maxBlocksPerMultiProcessor;
    cudaDevAttrMaxPersistingL2CacheSize = 108, persistingL2CacheMaxSize;
    cudaDevAttrMaxAccessPolicyWindowSize = 109, accessPolicyMaxWindowSize;
    cudaDevAttrReservedSharedMemoryPerBlock = 111, reservedSharedMemPerBlock;
    cudaDevAttrSparseCudaArraySupported = 112, sparseCudaArraySupported;
    cudaDevAttrHostRegisterReadOnlySupported = 113, hostRegisterReadOnlySupported;
    cudaDevAttrMemoryPoolsSupported = 115, memoryPoolsSupported;
    cudaDevAttrGPUDirectRDMASupported = 116, gpuDirectRDMASupported;
    cudaDevAttrClusterLaunch = 120, clusterLaunch;
    cudaDevAttrIpcEventSupport = 125, ipcEventSupported;
}
