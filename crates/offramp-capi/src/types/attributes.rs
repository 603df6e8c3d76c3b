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

            /// Takes each attribute that `ask` knows.
            pub fn take_attributes(&mut self, ask: impl Fn(cudaDeviceAttr) -> Option<c_int>) {
                $(if let Some(value) = ask($constant) {
                    self.$field $([$index])? = value as _;
                })*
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
    cudaDevAttrMaxTexture2DLayeredWidth = 27, maxTexture2DLayered[0];
    cudaDevAttrMaxTexture2DLayeredHeight = 28, maxTexture2DLayered[1];
    cudaDevAttrMaxTexture2DLayeredLayers = 29, maxTexture2DLayered[2];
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
    cudaDevAttrMaxTexture1DLayeredWidth = 42, maxTexture1DLayered[0];
    cudaDevAttrMaxTexture1DLayeredLayers = 43, maxTexture1DLayered[1];
    cudaDevAttrMaxTexture2DGatherWidth = 45, maxTexture2DGather[0];
    cudaDevAttrMaxTexture2DGatherHeight = 46, maxTexture2DGather[1];
    cudaDevAttrMaxTexture3DWidthAlt = 47, maxTexture3DAlt[0];
    cudaDevAttrMaxTexture3DHeightAlt = 48, maxTexture3DAlt[1];
    cudaDevAttrMaxTexture3DDepthAlt = 49, maxTexture3DAlt[2];
    cudaDevAttrPciDomainId = 50, pciDomainID;
    cudaDevAttrTexturePitchAlignment = 51, texturePitchAlignment;
    cudaDevAttrMaxTextureCubemapWidth = 52, maxTextureCubemap;
    cudaDevAttrMaxTextureCubemapLayeredWidth = 53, maxTextureCubemapLayered[0];
    cudaDevAttrMaxTextureCubemapLayeredLayers = 54, maxTextureCubemapLayered[1];
    cudaDevAttrMaxSurface1DWidth = 55, maxSurface1D;
    cudaDevAttrMaxSurface2DWidth = 56, maxSurface2D[0];
    cudaDevAttrMaxSurface2DHeight = 57, maxSurface2D[1];
    cudaDevAttrMaxSurface3DWidth = 58, maxSurface3D[0];
    cudaDevAttrMaxSurface3DHeight = 59, maxSurface3D[1];
    cudaDevAttrMaxSurface3DDepth = 60, maxSurface3D[2];
    cudaDevAttrMaxSurface1DLayeredWidth = 61, maxSurface1DLayered[0];
    cudaDevAttrMaxSurface1DLayeredLayers = 62, maxSurface1DLayered[1];
    cudaDevAttrMaxSurface2DLayeredWidth = 63, maxSurface2DLayered[0];
    cudaDevAttrMaxSurface2DLayeredHeight = 64, maxSurface2DLayered[1];
    cudaDevAttrMaxSurface2DLayeredLayers = 65, maxSurface2DLayered[2];
    cudaDevAttrMaxSurfaceCubemapWidth = 66, maxSurfaceCubemap;
    cudaDevAttrMaxSurfaceCubemapLayeredWidth = 67, maxSurfaceCubemapLayered[0];
    cudaDevAttrMaxSurfaceCubemapLayeredLayers = 68, maxSurfaceCubemapLayered[1];
    cudaDevAttrMaxTexture1DLinearWidth = 69, maxTexture1DLinear;
    cudaDevAttrMaxTexture2DLinearWidth = 70, maxTexture2DLinear[0];
    cudaDevAttrMaxTexture2DLinearHeight = 71, maxTexture2DLinear[1];
    cudaDevAttrMaxTexture2DLinearPitch = 72, maxTexture2DLinear[2];
    cudaDevAttrMaxTexture2DMipmappedWidth = 73, maxTexture2DMipmap[0];
    cudaDevAttrMaxTexture2DMipmappedHeight = 74, maxTexture2DMipmap[1];
    cudaDevAttrComputeCapabilityMajor = 75, major;
    cudaDevAttrComputeCapabilityMinor = 76, minor;
    cudaDevAttrMaxTexture1DMipmappedWidth = 77, maxTexture1DMipmap;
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
    cudaDevAttrTimelineSemaphoreInteropSupported = 114, timelineSemaphoreInteropSupported;
    cudaDevAttrMemoryPoolsSupported = 115, memoryPoolsSupported;
    cudaDevAttrGPUDirectRDMASupported = 116, gpuDirectRDMASupported;
    cudaDevAttrGPUDirectRDMAFlushWritesOptions = 117, gpuDirectRDMAFlushWritesOptions;
    cudaDevAttrGPUDirectRDMAWritesOrdering = 118, gpuDirectRDMAWritesOrdering;
    cudaDevAttrMemoryPoolSupportedHandleTypes = 119, memoryPoolSupportedHandleTypes;
    cudaDevAttrClusterLaunch = 120, clusterLaunch;
    cudaDevAttrDeferredMappingCudaArraySupported = 121, deferredMappingCudaArraySupported;
    cudaDevAttrIpcEventSupport = 125, ipcEventSupported;
}
