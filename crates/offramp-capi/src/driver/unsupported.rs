//! The documented calls that cannot be honoured. Frameworks bind them whether or not they use them,
//! so they exist, and refuse. `cuda.h` leaves them out, so a program that needs one fails to build.

use crate::types::driver::cudaErrorNotSupported;

/// C lets a function ignore the arguments that it is called with.
macro_rules! refusals {
    ($($name:ident $(+ $version:ident)? $(since $since:literal)?,)*) => {
        driver_calls! {
            always {$(
                fn $name $(+ $version)? $(since $since)? () {
                    Err(cudaErrorNotSupported.into())
                }
            )*}
        }
    };
}

refusals! {
    // Arrays, textures and surfaces
    cuDeviceGetTexture1DLinearMaxWidth, cuModuleGetTexRef, cuModuleGetSurfRef, cuMemcpyDtoA + _v2,
    cuMemcpyAtoD + _v2, cuMemcpyHtoA + _v2, cuMemcpyAtoH + _v2, cuMemcpyAtoA + _v2,
    cuMemcpyHtoAAsync + _v2, cuMemcpyAtoHAsync + _v2, cuArrayCreate + _v2,
    cuArrayGetDescriptor + _v2, cuArrayGetSparseProperties, cuMipmappedArrayGetSparseProperties,
    cuArrayGetMemoryRequirements, cuMipmappedArrayGetMemoryRequirements, cuArrayGetPlane,
    cuArrayDestroy, cuArray3DCreate + _v2, cuArray3DGetDescriptor + _v2, cuMipmappedArrayCreate,
    cuMipmappedArrayGetLevel, cuMipmappedArrayDestroy, cuMemMapArrayAsync,
    cuExternalMemoryGetMappedMipmappedArray, cuParamSetTexRef, cuTexRefSetArray,
    cuTexRefSetMipmappedArray, cuTexRefSetAddress + _v2, cuTexRefSetAddress2D + _v3,
    cuTexRefSetFormat, cuTexRefSetAddressMode, cuTexRefSetFilterMode, cuTexRefSetMipmapFilterMode,
    cuTexRefSetMipmapLevelBias, cuTexRefSetMipmapLevelClamp, cuTexRefSetMaxAnisotropy,
    cuTexRefSetBorderColor, cuTexRefSetFlags, cuTexRefGetAddress + _v2, cuTexRefGetArray,
    cuTexRefGetMipmappedArray, cuTexRefGetAddressMode, cuTexRefGetFilterMode, cuTexRefGetFormat,
    cuTexRefGetMipmapFilterMode, cuTexRefGetMipmapLevelBias, cuTexRefGetMipmapLevelClamp,
    cuTexRefGetMaxAnisotropy, cuTexRefGetBorderColor, cuTexRefGetFlags, cuTexRefCreate,
    cuTexRefDestroy, cuSurfRefSetArray, cuSurfRefGetArray, cuTexObjectCreate, cuTexObjectDestroy,
    cuTexObjectGetResourceDesc, cuTexObjectGetTextureDesc, cuTexObjectGetResourceViewDesc,
    cuSurfObjectCreate, cuSurfObjectDestroy, cuSurfObjectGetResourceDesc, cuTensorMapEncodeTiled,
    cuTensorMapEncodeIm2col, cuTensorMapEncodeIm2colWide, cuTensorMapReplaceAddress,
    cuGraphicsSubResourceGetMappedArray, cuGraphicsResourceGetMappedMipmappedArray,

    // Sharing with other processes and other interfaces
    cuDeviceGetLuid, cuDeviceGetNvSciSyncAttributes, cuFlushGPUDirectRDMAWrites,
    cuIpcGetEventHandle, cuIpcOpenEventHandle, cuIpcGetMemHandle, cuIpcOpenMemHandle + _v2,
    cuIpcCloseMemHandle, cuMemGetHandleForAddressRange, cuMemExportToShareableHandle,
    cuMemImportFromShareableHandle, cuMemPoolExportToShareableHandle,
    cuMemPoolImportFromShareableHandle, cuMemPoolExportPointer, cuMemPoolImportPointer,
    cuImportExternalMemory, cuExternalMemoryGetMappedBuffer, cuDestroyExternalMemory,
    cuImportExternalSemaphore, cuSignalExternalSemaphoresAsync, cuWaitExternalSemaphoresAsync,
    cuDestroyExternalSemaphore, cuGraphAddExternalSemaphoresSignalNode,
    cuGraphExternalSemaphoresSignalNodeGetParams, cuGraphExternalSemaphoresSignalNodeSetParams,
    cuGraphAddExternalSemaphoresWaitNode, cuGraphExternalSemaphoresWaitNodeGetParams,
    cuGraphExternalSemaphoresWaitNodeSetParams, cuGraphExecExternalSemaphoresSignalNodeSetParams,
    cuGraphExecExternalSemaphoresWaitNodeSetParams, cuGraphicsUnregisterResource,
    cuGraphicsResourceGetMappedPointer + _v2, cuGraphicsResourceSetMapFlags + _v2,
    cuGraphicsMapResources, cuGraphicsUnmapResources,

    // Virtual memory
    cuMemAddressReserve, cuMemAddressFree, cuMemCreate, cuMemRelease, cuMemMap, cuMemUnmap,
    cuMemSetAccess, cuMemGetAccess, cuMemGetAllocationGranularity,
    cuMemGetAllocationPropertiesFromHandle, cuMemRetainAllocationHandle, cuMulticastCreate,
    cuMulticastAddDevice, cuMulticastBindMem + _v2, cuMulticastBindAddr + _v2, cuMulticastUnbind,
    cuMulticastGetGranularity,

    // Waiting for memory, and batches
    cuMemcpyBatchAsync + _v2, cuMemcpy3DBatchAsync + _v2, cuMemBatchDecompressAsync,
    cuStreamWaitValue32 + _v2, cuStreamWaitValue64 + _v2, cuStreamWriteValue32 + _v2,
    cuStreamWriteValue64 + _v2, cuStreamBatchMemOp + _v2, cuGraphAddBatchMemOpNode,
    cuGraphBatchMemOpNodeGetParams, cuGraphBatchMemOpNodeSetParams,
    cuGraphExecBatchMemOpNodeSetParams,

    // Parts of a device, and clusters
    cuDeviceGetExecAffinitySupport, cuCtxGetExecAffinity, cuOccupancyMaxPotentialClusterSize,
    cuOccupancyMaxActiveClusters, cuGreenCtxCreate, cuGreenCtxDestroy, cuCtxFromGreenCtx,
    cuDeviceGetDevResource, cuCtxGetDevResource, cuGreenCtxGetDevResource,
    cuDevSmResourceSplitByCount, cuDevResourceGenerateDesc, cuGreenCtxRecordEvent,
    cuGreenCtxWaitEvent, cuStreamGetGreenCtx, cuGreenCtxStreamCreate,

    // Launching as before CUDA 4
    cuDeviceGetProperties, cuCtxAttach, cuCtxDetach, cuFuncSetBlockShape, cuFuncSetSharedSize,
    cuParamSetSize, cuParamSeti, cuParamSetf, cuParamSetv, cuLaunch, cuLaunchGrid,
    cuLaunchGridAsync,

    // The rest of graphs
    cuStreamBeginCaptureToGraph, cuGraphKernelNodeCopyAttributes, cuGraphKernelNodeGetAttribute,
    cuGraphKernelNodeSetAttribute, cuUserObjectCreate, cuUserObjectRetain,
    cuUserObjectRelease, cuGraphRetainUserObject, cuGraphReleaseUserObject, cuGraphAddNode,
    cuGraphNodeSetParams + _v2, cuGraphExecNodeSetParams, cuGraphConditionalHandleCreate,

    // Tools
    cuDeviceRegisterAsyncNotification, cuDeviceUnregisterAsyncNotification, cuCoredumpGetAttribute,
    cuCoredumpGetAttributeGlobal, cuCoredumpSetAttribute, cuCoredumpSetAttributeGlobal,
    cuLogsRegisterCallback, cuLogsUnregisterCallback, cuLogsCurrent, cuLogsDumpToFile,
    cuLogsDumpToMemory, cuCheckpointProcessGetRestoreThreadId, cuCheckpointProcessGetState,
    cuCheckpointProcessLock, cuCheckpointProcessCheckpoint, cuCheckpointProcessRestore,
    cuCheckpointProcessUnlock, cuProfilerInitialize,

    // Others
    cuCtxRecordEvent, cuCtxWaitEvent, cuLibraryGetUnifiedFunction, cuMemRangeGetAttribute,
    cuMemRangeGetAttributes, cuPointerSetAttribute, cuFuncIsLoaded,
    cuFuncLoad, cuLaunchCooperativeKernelMultiDevice,

    // Later forms, which a lookup must not answer with the earlier ones
    cuStreamGetCtx_v2 since 12050, cuStreamGetCaptureInfo_v3 since 12030,
    cuStreamUpdateCaptureDependencies_v2 since 12030, cuGraphGetEdges_v2 since 12030,
    cuGraphNodeGetDependencies_v2 since 12030, cuGraphNodeGetDependentNodes_v2 since 12030,
    cuGraphAddDependencies_v2 since 12030, cuGraphRemoveDependencies_v2 since 12030,
    cuGraphAddNode_v2 since 12030,
}
