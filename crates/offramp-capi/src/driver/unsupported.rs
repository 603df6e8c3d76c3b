//! The documented calls that cannot be honoured. Frameworks bind them and wrappers name them whether or
//! not they use them, so they exist, and refuse.

use crate::types::driver::cudaErrorNotSupported;

/// C lets a function ignore the arguments that it is called with. `cuda.h` declares those that have
/// parameters here. The others came after its release.
macro_rules! refusals {
    ($($name:ident $(+ $version:ident)? $(since $since:literal)? $(: $parameters:literal)?,)*) => {
        driver_calls! {
            always {$(
                fn $name $(+ $version)? $(since $since)? () {
                    Err(cudaErrorNotSupported.into())
                }
            )*}
        }

        #[cfg(test)]
        pub const DECLARATIONS: &[(&str, &str)] = &[$((stringify!($name), concat!($($parameters)?))),*];
    };
}

refusals! {
    // Sparse arrays, texture references and tensor maps
    cuModuleGetTexRef: "CUtexref *, CUmodule, const char *",
    cuModuleGetSurfRef: "CUsurfref *, CUmodule, const char *",
    cuArrayGetSparseProperties: "CUDA_ARRAY_SPARSE_PROPERTIES *, CUarray",
    cuMipmappedArrayGetSparseProperties: "CUDA_ARRAY_SPARSE_PROPERTIES *, CUmipmappedArray",
    cuArrayGetMemoryRequirements: "CUDA_ARRAY_MEMORY_REQUIREMENTS *, CUarray, CUdevice",
    cuMipmappedArrayGetMemoryRequirements: "CUDA_ARRAY_MEMORY_REQUIREMENTS *, CUmipmappedArray, CUdevice",
    cuArrayGetPlane: "CUarray *, CUarray, unsigned int",
    cuMemMapArrayAsync: "CUarrayMapInfo *, unsigned int, CUstream",
    cuExternalMemoryGetMappedMipmappedArray: "CUmipmappedArray *, CUexternalMemory, const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC *",
    cuParamSetTexRef: "CUfunction, int, CUtexref",
    cuTexRefSetArray: "CUtexref, CUarray, unsigned int",
    cuTexRefSetMipmappedArray: "CUtexref, CUmipmappedArray, unsigned int",
    cuTexRefSetAddress + _v2: "size_t *, CUtexref, CUdeviceptr, size_t",
    cuTexRefSetAddress2D + _v3: "CUtexref, const CUDA_ARRAY_DESCRIPTOR *, CUdeviceptr, size_t",
    cuTexRefSetFormat: "CUtexref, CUarray_format, int",
    cuTexRefSetAddressMode: "CUtexref, int, CUaddress_mode",
    cuTexRefSetFilterMode: "CUtexref, CUfilter_mode",
    cuTexRefSetMipmapFilterMode: "CUtexref, CUfilter_mode",
    cuTexRefSetMipmapLevelBias: "CUtexref, float",
    cuTexRefSetMipmapLevelClamp: "CUtexref, float, float",
    cuTexRefSetMaxAnisotropy: "CUtexref, unsigned int",
    cuTexRefSetBorderColor: "CUtexref, float *",
    cuTexRefSetFlags: "CUtexref, unsigned int",
    cuTexRefGetAddress + _v2: "CUdeviceptr *, CUtexref",
    cuTexRefGetArray: "CUarray *, CUtexref",
    cuTexRefGetMipmappedArray: "CUmipmappedArray *, CUtexref",
    cuTexRefGetAddressMode: "CUaddress_mode *, CUtexref, int",
    cuTexRefGetFilterMode: "CUfilter_mode *, CUtexref",
    cuTexRefGetFormat: "CUarray_format *, int *, CUtexref",
    cuTexRefGetMipmapFilterMode: "CUfilter_mode *, CUtexref",
    cuTexRefGetMipmapLevelBias: "float *, CUtexref",
    cuTexRefGetMipmapLevelClamp: "float *, float *, CUtexref",
    cuTexRefGetMaxAnisotropy: "int *, CUtexref",
    cuTexRefGetBorderColor: "float *, CUtexref",
    cuTexRefGetFlags: "unsigned int *, CUtexref",
    cuTexRefCreate: "CUtexref *",
    cuTexRefDestroy: "CUtexref",
    cuSurfRefSetArray: "CUsurfref, CUarray, unsigned int",
    cuSurfRefGetArray: "CUarray *, CUsurfref",
    cuTensorMapEncodeTiled: "CUtensorMap *, CUtensorMapDataType, cuuint32_t, void *, const cuuint64_t *, const cuuint64_t *, const cuuint32_t *, const cuuint32_t *, CUtensorMapInterleave, CUtensorMapSwizzle, CUtensorMapL2promotion, CUtensorMapFloatOOBfill",
    cuTensorMapEncodeIm2col: "CUtensorMap *, CUtensorMapDataType, cuuint32_t, void *, const cuuint64_t *, const cuuint64_t *, const int *, const int *, cuuint32_t, cuuint32_t, const cuuint32_t *, CUtensorMapInterleave, CUtensorMapSwizzle, CUtensorMapL2promotion, CUtensorMapFloatOOBfill",
    cuTensorMapReplaceAddress: "CUtensorMap *, void *",
    cuGraphicsSubResourceGetMappedArray: "CUarray *, CUgraphicsResource, unsigned int, unsigned int",
    cuGraphicsResourceGetMappedMipmappedArray: "CUmipmappedArray *, CUgraphicsResource",
    cuTensorMapEncodeIm2colWide,

    // Sharing pools, and sharing with other interfaces
    cuDeviceGetLuid: "char *, unsigned int *, CUdevice",
    cuDeviceGetNvSciSyncAttributes: "void *, CUdevice, int",
    cuFlushGPUDirectRDMAWrites: "CUflushGPUDirectRDMAWritesTarget, CUflushGPUDirectRDMAWritesScope",
    cuMemGetHandleForAddressRange: "void *, CUdeviceptr, size_t, CUmemRangeHandleType, unsigned long long",
    cuMemPoolExportToShareableHandle: "void *, CUmemoryPool, CUmemAllocationHandleType, unsigned long long",
    cuMemPoolImportFromShareableHandle: "CUmemoryPool *, void *, CUmemAllocationHandleType, unsigned long long",
    cuMemPoolExportPointer: "CUmemPoolPtrExportData *, CUdeviceptr",
    cuMemPoolImportPointer: "CUdeviceptr *, CUmemoryPool, CUmemPoolPtrExportData *",
    cuImportExternalMemory: "CUexternalMemory *, const CUDA_EXTERNAL_MEMORY_HANDLE_DESC *",
    cuExternalMemoryGetMappedBuffer: "CUdeviceptr *, CUexternalMemory, const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *",
    cuDestroyExternalMemory: "CUexternalMemory",
    cuImportExternalSemaphore: "CUexternalSemaphore *, const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC *",
    cuSignalExternalSemaphoresAsync: "const CUexternalSemaphore *, const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS *, unsigned int, CUstream",
    cuWaitExternalSemaphoresAsync: "const CUexternalSemaphore *, const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS *, unsigned int, CUstream",
    cuDestroyExternalSemaphore: "CUexternalSemaphore",
    cuGraphAddExternalSemaphoresSignalNode: "CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS *",
    cuGraphExternalSemaphoresSignalNodeGetParams: "CUgraphNode, CUDA_EXT_SEM_SIGNAL_NODE_PARAMS *",
    cuGraphExternalSemaphoresSignalNodeSetParams: "CUgraphNode, const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS *",
    cuGraphAddExternalSemaphoresWaitNode: "CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_EXT_SEM_WAIT_NODE_PARAMS *",
    cuGraphExternalSemaphoresWaitNodeGetParams: "CUgraphNode, CUDA_EXT_SEM_WAIT_NODE_PARAMS *",
    cuGraphExternalSemaphoresWaitNodeSetParams: "CUgraphNode, const CUDA_EXT_SEM_WAIT_NODE_PARAMS *",
    cuGraphExecExternalSemaphoresSignalNodeSetParams: "CUgraphExec, CUgraphNode, const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS *",
    cuGraphExecExternalSemaphoresWaitNodeSetParams: "CUgraphExec, CUgraphNode, const CUDA_EXT_SEM_WAIT_NODE_PARAMS *",
    cuGraphicsUnregisterResource: "CUgraphicsResource",
    cuGraphicsResourceGetMappedPointer + _v2: "CUdeviceptr *, size_t *, CUgraphicsResource",
    cuGraphicsResourceSetMapFlags + _v2: "CUgraphicsResource, unsigned int",
    cuGraphicsMapResources: "unsigned int, CUgraphicsResource *, CUstream",
    cuGraphicsUnmapResources: "unsigned int, CUgraphicsResource *, CUstream",

    // Multicast
    cuMulticastCreate, cuMulticastAddDevice, cuMulticastBindMem + _v2, cuMulticastBindAddr + _v2,
    cuMulticastUnbind, cuMulticastGetGranularity,

    // Waiting for memory, and batches
    cuStreamWaitValue32 + _v2: "CUstream, CUdeviceptr, cuuint32_t, unsigned int",
    cuStreamWaitValue64 + _v2: "CUstream, CUdeviceptr, cuuint64_t, unsigned int",
    cuStreamWriteValue32 + _v2: "CUstream, CUdeviceptr, cuuint32_t, unsigned int",
    cuStreamWriteValue64 + _v2: "CUstream, CUdeviceptr, cuuint64_t, unsigned int",
    cuStreamBatchMemOp + _v2: "CUstream, unsigned int, CUstreamBatchMemOpParams *, unsigned int",
    cuGraphAddBatchMemOpNode: "CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_BATCH_MEM_OP_NODE_PARAMS *",
    cuGraphBatchMemOpNodeGetParams: "CUgraphNode, CUDA_BATCH_MEM_OP_NODE_PARAMS *",
    cuGraphBatchMemOpNodeSetParams: "CUgraphNode, const CUDA_BATCH_MEM_OP_NODE_PARAMS *",
    cuGraphExecBatchMemOpNodeSetParams: "CUgraphExec, CUgraphNode, const CUDA_BATCH_MEM_OP_NODE_PARAMS *",
    cuMemcpyBatchAsync + _v2, cuMemcpy3DBatchAsync + _v2, cuMemBatchDecompressAsync,

    // Parts of a device, and clusters
    cuDeviceGetExecAffinitySupport: "int *, CUexecAffinityType, CUdevice",
    cuCtxGetExecAffinity: "CUexecAffinityParam *, CUexecAffinityType",
    cuOccupancyMaxPotentialClusterSize: "int *, CUfunction, const CUlaunchConfig *",
    cuOccupancyMaxActiveClusters: "int *, CUfunction, const CUlaunchConfig *",
    cuGreenCtxCreate, cuGreenCtxDestroy, cuCtxFromGreenCtx, cuDeviceGetDevResource,
    cuCtxGetDevResource, cuGreenCtxGetDevResource, cuDevSmResourceSplitByCount,
    cuDevResourceGenerateDesc, cuGreenCtxRecordEvent, cuGreenCtxWaitEvent, cuStreamGetGreenCtx,
    cuGreenCtxStreamCreate,

    // Launching as before CUDA 4
    cuDeviceGetProperties: "CUdevprop *, CUdevice",
    cuFuncSetSharedSize: "CUfunction, unsigned int",
    cuParamSetSize: "CUfunction, unsigned int",
    cuParamSeti: "CUfunction, int, unsigned int",
    cuParamSetf: "CUfunction, int, float",
    cuParamSetv: "CUfunction, int, void *, unsigned int",
    cuLaunch: "CUfunction",
    cuLaunchGrid: "CUfunction, int, int",
    cuLaunchGridAsync: "CUfunction, int, int, CUstream",

    // The rest of graphs
    cuGraphKernelNodeCopyAttributes: "CUgraphNode, CUgraphNode",
    cuGraphKernelNodeGetAttribute: "CUgraphNode, CUkernelNodeAttrID, CUkernelNodeAttrValue *",
    cuGraphKernelNodeSetAttribute: "CUgraphNode, CUkernelNodeAttrID, const CUkernelNodeAttrValue *",
    cuUserObjectCreate: "CUuserObject *, void *, CUhostFn, unsigned int, unsigned int",
    cuUserObjectRetain: "CUuserObject, unsigned int",
    cuUserObjectRelease: "CUuserObject, unsigned int",
    cuGraphRetainUserObject: "CUgraph, CUuserObject, unsigned int, unsigned int",
    cuGraphReleaseUserObject: "CUgraph, CUuserObject, unsigned int",
    cuStreamBeginCaptureToGraph, cuGraphAddNode, cuGraphNodeSetParams + _v2,
    cuGraphExecNodeSetParams, cuGraphConditionalHandleCreate,

    // Tools
    cuProfilerInitialize: "const char *, const char *, CUoutput_mode",
    cuDeviceRegisterAsyncNotification, cuDeviceUnregisterAsyncNotification, cuCoredumpGetAttribute,
    cuCoredumpGetAttributeGlobal, cuCoredumpSetAttribute, cuCoredumpSetAttributeGlobal,
    cuLogsRegisterCallback, cuLogsUnregisterCallback, cuLogsCurrent, cuLogsDumpToFile,
    cuLogsDumpToMemory, cuCheckpointProcessGetRestoreThreadId, cuCheckpointProcessGetState,
    cuCheckpointProcessLock, cuCheckpointProcessCheckpoint, cuCheckpointProcessRestore,
    cuCheckpointProcessUnlock,

    // Others
    cuLibraryGetUnifiedFunction: "void **, CUlibrary, const char *",
    cuMemRangeGetAttribute: "void *, size_t, CUmem_range_attribute, CUdeviceptr, size_t",
    cuMemRangeGetAttributes: "void **, size_t *, CUmem_range_attribute *, size_t, CUdeviceptr, size_t",
    cuPointerSetAttribute: "const void *, CUpointer_attribute, CUdeviceptr",
    cuLaunchCooperativeKernelMultiDevice: "CUDA_LAUNCH_PARAMS *, unsigned int, unsigned int",
    cuCtxRecordEvent, cuCtxWaitEvent, cuFuncIsLoaded, cuFuncLoad,

    // Later forms, which a lookup must not answer with the earlier ones
    cuStreamGetCtx_v2 since 12050, cuStreamGetCaptureInfo_v3 since 12030,
    cuStreamUpdateCaptureDependencies_v2 since 12030, cuGraphGetEdges_v2 since 12030,
    cuGraphNodeGetDependencies_v2 since 12030, cuGraphNodeGetDependentNodes_v2 since 12030,
    cuGraphAddDependencies_v2 since 12030, cuGraphRemoveDependencies_v2 since 12030,
    cuGraphAddNode_v2 since 12030,
}
