//! The choices and structures of graphs and of stream capture.

use std::ffi::{c_uint, c_ulonglong};

use super::*;
use crate::entry::In;

enumerations! {
    /// What a node does.
    enum cudaGraphNodeType {
        cudaGraphNodeTypeKernel = 0,
        cudaGraphNodeTypeMemcpy = 1,
        cudaGraphNodeTypeMemset = 2,
        cudaGraphNodeTypeHost = 3,
        cudaGraphNodeTypeGraph = 4,
        cudaGraphNodeTypeEmpty = 5,
        cudaGraphNodeTypeWaitEvent = 6,
        cudaGraphNodeTypeEventRecord = 7,
        cudaGraphNodeTypeExtSemaphoreSignal = 8,
        cudaGraphNodeTypeExtSemaphoreWait = 9,
        cudaGraphNodeTypeMemAlloc = 10,
        cudaGraphNodeTypeMemFree = 11,
    }

    /// Flags of cudaGraphInstantiate.
    enum cudaGraphInstantiateFlags {
        cudaGraphInstantiateFlagAutoFreeOnLaunch = 1,
        cudaGraphInstantiateFlagUpload = 2,
        cudaGraphInstantiateFlagDeviceLaunch = 4,
        cudaGraphInstantiateFlagUseNodePriority = 8,
    }

    /// How cudaGraphInstantiateWithParams ended.
    enum cudaGraphInstantiateResult {
        cudaGraphInstantiateSuccess = 0,
        cudaGraphInstantiateError = 1,
        cudaGraphInstantiateInvalidStructure = 2,
        cudaGraphInstantiateNodeOperationNotSupported = 3,
        cudaGraphInstantiateMultipleDevicesNotSupported = 4,
    }

    /// What cudaGraphDebugDotPrint shows.
    enum cudaGraphDebugDotFlags {
        cudaGraphDebugDotFlagsVerbose = 1,
        cudaGraphDebugDotFlagsKernelNodeParams = 4,
        cudaGraphDebugDotFlagsMemcpyNodeParams = 8,
        cudaGraphDebugDotFlagsMemsetNodeParams = 16,
        cudaGraphDebugDotFlagsHostNodeParams = 32,
        cudaGraphDebugDotFlagsEventNodeParams = 64,
        cudaGraphDebugDotFlagsExtSemasSignalNodeParams = 128,
        cudaGraphDebugDotFlagsExtSemasWaitNodeParams = 256,
        cudaGraphDebugDotFlagsKernelNodeAttributes = 512,
        cudaGraphDebugDotFlagsHandles = 1024,
    }

    /// How cudaGraphExecUpdate ended.
    enum cudaGraphExecUpdateResult {
        cudaGraphExecUpdateSuccess = 0,
        cudaGraphExecUpdateError = 1,
        cudaGraphExecUpdateErrorTopologyChanged = 2,
        cudaGraphExecUpdateErrorNodeTypeChanged = 3,
        cudaGraphExecUpdateErrorFunctionChanged = 4,
        cudaGraphExecUpdateErrorParametersChanged = 5,
        cudaGraphExecUpdateErrorNotSupported = 6,
        cudaGraphExecUpdateErrorUnsupportedFunctionChange = 7,
        cudaGraphExecUpdateErrorAttributesChanged = 8,
    }

    /// What can be asked about the memory of allocation nodes. Each is 64 bits.
    enum cudaGraphMemAttributeType {
        cudaGraphMemAttrUsedMemCurrent = 0,
        cudaGraphMemAttrUsedMemHigh = 1,
        cudaGraphMemAttrReservedMemCurrent = 2,
        cudaGraphMemAttrReservedMemHigh = 3,
    }

    /// Which threads a capture bars from calls such as cudaMalloc.
    enum cudaStreamCaptureMode {
        cudaStreamCaptureModeGlobal = 0,
        cudaStreamCaptureModeThreadLocal = 1,
        cudaStreamCaptureModeRelaxed = 2,
    }

    /// Whether a stream is capturing.
    enum cudaStreamCaptureStatus {
        cudaStreamCaptureStatusNone = 0,
        cudaStreamCaptureStatusActive = 1,
        cudaStreamCaptureStatusInvalidated = 2,
    }

    /// Flags of cudaStreamUpdateCaptureDependencies.
    enum cudaStreamUpdateCaptureDependenciesFlags {
        cudaStreamAddCaptureDependencies = 0,
        cudaStreamSetCaptureDependencies = 1,
    }
}

structures! {
    /// A launch.
    struct cudaKernelNodeParams(56) {
        func: Pointer;
        gridDim, blockDim: dim3;
        sharedMemBytes: c_uint;
        kernelParams, extra: Arguments;
    }

    /// A fill. The width counts elements, of 1, 2 or 4 bytes.
    struct cudaMemsetParams(40) {
        dst: Pointer;
        pitch: usize;
        value, elementSize: c_uint;
        width, height: usize;
    }

    /// A call on the host.
    struct cudaHostNodeParams(16) {
        r#fn: cudaHostFn_t;
        userData: Pointer;
    }

    /// An allocation. Adding its node sets the address.
    struct cudaMemAllocNodeParams(120) {
        poolProps: cudaMemPoolProps;
        accessDescs: In<cudaMemAccessDesc>;
        accessDescCount, bytesize: usize;
        dptr: Pointer;
    }

    /// What cudaGraphInstantiateWithParams takes and gives.
    struct cudaGraphInstantiateParams(32) {
        flags: c_ulonglong;
        uploadStream: cudaStream_t;
        errNode_out: cudaGraphNode_t;
        result_out: cudaGraphInstantiateResult;
    }

    /// Why and where an update failed.
    struct cudaGraphExecUpdateResultInfo(24) {
        result: cudaGraphExecUpdateResult;
        errorNode, errorFromNode: cudaGraphNode_t;
    }
}
