//! The documented calls that cannot be honoured. Programs name them beside a test of whether the device
//! has the feature, so they exist, and refuse.

use crate::types::cudaErrorNotSupported;

/// C lets a function ignore the arguments that it is called with.
macro_rules! refusals {
    ($($name:ident: $parameters:literal,)*) => {
        calls! {$(
            fn $name() {
                Err(cudaErrorNotSupported.into())
            }
        )*}

        #[cfg(test)]
        pub const DECLARATIONS: &[(&str, &str)] = &[$((stringify!($name), $parameters)),*];
    };
}

refusals! {
    // Sparse arrays
    cudaArrayGetMemoryRequirements: "cudaArrayMemoryRequirements *, cudaArray_t, int",
    cudaArrayGetPlane: "cudaArray_t *, cudaArray_t, unsigned int",
    cudaArrayGetSparseProperties: "cudaArraySparseProperties *, cudaArray_t",
    cudaMipmappedArrayGetMemoryRequirements: "cudaArrayMemoryRequirements *, cudaMipmappedArray_t, int",
    cudaMipmappedArrayGetSparseProperties: "cudaArraySparseProperties *, cudaMipmappedArray_t",

    // Sharing pools, and sharing with other interfaces
    cudaMemPoolExportToShareableHandle: "void *, cudaMemPool_t, cudaMemAllocationHandleType, unsigned int",
    cudaMemPoolImportFromShareableHandle: "cudaMemPool_t *, void *, cudaMemAllocationHandleType, unsigned int",
    cudaMemPoolExportPointer: "cudaMemPoolPtrExportData *, void *",
    cudaMemPoolImportPointer: "void **, cudaMemPool_t, cudaMemPoolPtrExportData *",
    cudaDeviceFlushGPUDirectRDMAWrites: "cudaFlushGPUDirectRDMAWritesTarget, cudaFlushGPUDirectRDMAWritesScope",
    cudaDeviceGetNvSciSyncAttributes: "void *, int, int",
    cudaImportExternalMemory: "cudaExternalMemory_t *, const cudaExternalMemoryHandleDesc *",
    cudaExternalMemoryGetMappedBuffer: "void **, cudaExternalMemory_t, const cudaExternalMemoryBufferDesc *",
    cudaExternalMemoryGetMappedMipmappedArray: "cudaMipmappedArray_t *, cudaExternalMemory_t, const cudaExternalMemoryMipmappedArrayDesc *",
    cudaDestroyExternalMemory: "cudaExternalMemory_t",
    cudaImportExternalSemaphore: "cudaExternalSemaphore_t *, const cudaExternalSemaphoreHandleDesc *",
    cudaSignalExternalSemaphoresAsync: "const cudaExternalSemaphore_t *, const cudaExternalSemaphoreSignalParams *, unsigned int, cudaStream_t OFFRAMP_DEFAULT(0)",
    cudaWaitExternalSemaphoresAsync: "const cudaExternalSemaphore_t *, const cudaExternalSemaphoreWaitParams *, unsigned int, cudaStream_t OFFRAMP_DEFAULT(0)",
    cudaDestroyExternalSemaphore: "cudaExternalSemaphore_t",
    cudaGraphAddExternalSemaphoresSignalNode: "cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, const cudaExternalSemaphoreSignalNodeParams *",
    cudaGraphAddExternalSemaphoresWaitNode: "cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, const cudaExternalSemaphoreWaitNodeParams *",
    cudaGraphExternalSemaphoresSignalNodeGetParams: "cudaGraphNode_t, cudaExternalSemaphoreSignalNodeParams *",
    cudaGraphExternalSemaphoresSignalNodeSetParams: "cudaGraphNode_t, const cudaExternalSemaphoreSignalNodeParams *",
    cudaGraphExternalSemaphoresWaitNodeGetParams: "cudaGraphNode_t, cudaExternalSemaphoreWaitNodeParams *",
    cudaGraphExternalSemaphoresWaitNodeSetParams: "cudaGraphNode_t, const cudaExternalSemaphoreWaitNodeParams *",
    cudaGraphExecExternalSemaphoresSignalNodeSetParams: "cudaGraphExec_t, cudaGraphNode_t, const cudaExternalSemaphoreSignalNodeParams *",
    cudaGraphExecExternalSemaphoresWaitNodeSetParams: "cudaGraphExec_t, cudaGraphNode_t, const cudaExternalSemaphoreWaitNodeParams *",
    cudaGraphicsMapResources: "int, cudaGraphicsResource_t *, cudaStream_t OFFRAMP_DEFAULT(0)",
    cudaGraphicsUnmapResources: "int, cudaGraphicsResource_t *, cudaStream_t OFFRAMP_DEFAULT(0)",
    cudaGraphicsResourceGetMappedMipmappedArray: "cudaMipmappedArray_t *, cudaGraphicsResource_t",
    cudaGraphicsResourceGetMappedPointer: "void **, size_t *, cudaGraphicsResource_t",
    cudaGraphicsResourceSetMapFlags: "cudaGraphicsResource_t, unsigned int",
    cudaGraphicsSubResourceGetMappedArray: "cudaArray_t *, cudaGraphicsResource_t, unsigned int, unsigned int",
    cudaGraphicsUnregisterResource: "cudaGraphicsResource_t",

    // The rest of graphs
    cudaGraphKernelNodeCopyAttributes: "cudaGraphNode_t, cudaGraphNode_t",
    cudaGraphKernelNodeGetAttribute: "cudaGraphNode_t, cudaKernelNodeAttrID, cudaKernelNodeAttrValue *",
    cudaGraphKernelNodeSetAttribute: "cudaGraphNode_t, cudaKernelNodeAttrID, const cudaKernelNodeAttrValue *",
    cudaUserObjectCreate: "cudaUserObject_t *, void *, cudaHostFn_t, unsigned int, unsigned int",
    cudaUserObjectRetain: "cudaUserObject_t, unsigned int OFFRAMP_DEFAULT(1)",
    cudaUserObjectRelease: "cudaUserObject_t, unsigned int OFFRAMP_DEFAULT(1)",
    cudaGraphRetainUserObject: "cudaGraph_t, cudaUserObject_t, unsigned int OFFRAMP_DEFAULT(1), unsigned int OFFRAMP_DEFAULT(0)",
    cudaGraphReleaseUserObject: "cudaGraph_t, cudaUserObject_t, unsigned int OFFRAMP_DEFAULT(1)",

    // Others
    cudaMemRangeGetAttribute: "void *, size_t, cudaMemRangeAttribute, const void *, size_t",
    cudaMemRangeGetAttributes: "void **, size_t *, cudaMemRangeAttribute **, size_t, const void *, size_t",
    cudaLaunchCooperativeKernelMultiDevice: "cudaLaunchParams *, unsigned int, unsigned int OFFRAMP_DEFAULT(0)",
    cudaGetExportTable: "const void **, const cudaUUID_t *",
}
