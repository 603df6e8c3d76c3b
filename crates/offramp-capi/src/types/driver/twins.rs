//! Types of the Runtime API that the Driver API spells in its own way. To Rust each
//! pair is one type, so the calls that take them can be shared.

use super::*;

macro_rules! twin_enumerations {
    ($(enum $name:ident = $twin:ident { $($constant:ident = $value:expr,)* })*) => {
        $(
            #[allow(dead_code)]
            pub type $name = $twin;
            $(#[allow(dead_code)] pub const $constant: $name = $value;)*
        )*

        #[cfg(test)]
        pub(crate) fn write_twin_enumerations(header: &mut crate::headers::Header) {
            $(header.enumeration(
                &[concat!(" As ", stringify!($twin), ".")],
                stringify!($name),
                &[$((stringify!($constant), $constant.0)),*],
            );)*
        }
    };
}

macro_rules! twin_structures {
    ($($keyword:ident $name:ident = $twin:ident { $($($field:ident),+: $type:ty;)* })*) => {
        $(#[allow(dead_code)] pub type $name = $twin;)*

        #[cfg(test)]
        pub(crate) fn write_twin_structures(header: &mut crate::headers::Header) {
            use std::ffi::{c_char, c_int, c_uint};

            use crate::entry::In;
            $({
                #[repr(C)]
                #[allow(dead_code)]
                $keyword Spelled { $($($field: $type,)+)* }
                assert_eq!(size_of::<Spelled>(), size_of::<$twin>(), stringify!($name));
                header.structure(
                    &[concat!(" As ", stringify!($twin), ".")],
                    stringify!($keyword),
                    stringify!($name),
                    &[$($((stringify!($field), stringify!($type)),)+)*],
                );
            })*
        }
    };
}

twin_enumerations! {
    enum CUgraphInstantiateResult = cudaGraphInstantiateResult {
        CUDA_GRAPH_INSTANTIATE_SUCCESS = cudaGraphInstantiateSuccess,
        CUDA_GRAPH_INSTANTIATE_ERROR = cudaGraphInstantiateError,
        CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE = cudaGraphInstantiateInvalidStructure,
        CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED = cudaGraphInstantiateNodeOperationNotSupported,
        CUDA_GRAPH_INSTANTIATE_MULTIPLE_CTXS_NOT_SUPPORTED = cudaGraphInstantiateMultipleDevicesNotSupported,
    }

    enum CUclusterSchedulingPolicy = cudaClusterSchedulingPolicy {
        CU_CLUSTER_SCHEDULING_POLICY_DEFAULT = cudaClusterSchedulingPolicyDefault,
        CU_CLUSTER_SCHEDULING_POLICY_SPREAD = cudaClusterSchedulingPolicySpread,
        CU_CLUSTER_SCHEDULING_POLICY_LOAD_BALANCING = cudaClusterSchedulingPolicyLoadBalancing,
    }

    enum CUlaunchMemSyncDomain = cudaLaunchMemSyncDomain {
        CU_LAUNCH_MEM_SYNC_DOMAIN_DEFAULT = cudaLaunchMemSyncDomainDefault,
        CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE = cudaLaunchMemSyncDomainRemote,
    }

    enum CUlimit = cudaLimit {
        CU_LIMIT_STACK_SIZE = cudaLimitStackSize,
        CU_LIMIT_PRINTF_FIFO_SIZE = cudaLimitPrintfFifoSize,
        CU_LIMIT_MALLOC_HEAP_SIZE = cudaLimitMallocHeapSize,
        CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH = cudaLimitDevRuntimeSyncDepth,
        CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT = cudaLimitDevRuntimePendingLaunchCount,
        CU_LIMIT_MAX_L2_FETCH_GRANULARITY = cudaLimitMaxL2FetchGranularity,
        CU_LIMIT_PERSISTING_L2_CACHE_SIZE = cudaLimitPersistingL2CacheSize,
    }

    enum CUcomputemode = cudaComputeMode {
        CU_COMPUTEMODE_DEFAULT = cudaComputeModeDefault,
        CU_COMPUTEMODE_PROHIBITED = cudaComputeModeProhibited,
        CU_COMPUTEMODE_EXCLUSIVE_PROCESS = cudaComputeModeExclusiveProcess,
    }

    enum CUfunc_cache = cudaFuncCache {
        CU_FUNC_CACHE_PREFER_NONE = cudaFuncCachePreferNone,
        CU_FUNC_CACHE_PREFER_SHARED = cudaFuncCachePreferShared,
        CU_FUNC_CACHE_PREFER_L1 = cudaFuncCachePreferL1,
        CU_FUNC_CACHE_PREFER_EQUAL = cudaFuncCachePreferEqual,
    }

    enum CUsharedconfig = cudaSharedMemConfig {
        CU_SHARED_MEM_CONFIG_DEFAULT_BANK_SIZE = cudaSharedMemBankSizeDefault,
        CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE = cudaSharedMemBankSizeFourByte,
        CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE = cudaSharedMemBankSizeEightByte,
    }

    enum CUshared_carveout = cudaSharedCarveout {
        CU_SHAREDMEM_CARVEOUT_DEFAULT = cudaSharedmemCarveoutDefault,
        CU_SHAREDMEM_CARVEOUT_MAX_L1 = cudaSharedmemCarveoutMaxL1,
        CU_SHAREDMEM_CARVEOUT_MAX_SHARED = cudaSharedmemCarveoutMaxShared,
    }

    enum CUdevice_P2PAttribute = cudaDeviceP2PAttr {
        CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK = cudaDevP2PAttrPerformanceRank,
        CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED = cudaDevP2PAttrAccessSupported,
        CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED = cudaDevP2PAttrNativeAtomicSupported,
        CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED =
            cudaDevP2PAttrCudaArrayAccessSupported,
    }

    enum CUmem_advise = cudaMemoryAdvise {
        CU_MEM_ADVISE_SET_READ_MOSTLY = cudaMemAdviseSetReadMostly,
        CU_MEM_ADVISE_UNSET_READ_MOSTLY = cudaMemAdviseUnsetReadMostly,
        CU_MEM_ADVISE_SET_PREFERRED_LOCATION = cudaMemAdviseSetPreferredLocation,
        CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION = cudaMemAdviseUnsetPreferredLocation,
        CU_MEM_ADVISE_SET_ACCESSED_BY = cudaMemAdviseSetAccessedBy,
        CU_MEM_ADVISE_UNSET_ACCESSED_BY = cudaMemAdviseUnsetAccessedBy,
    }

    enum CUmemPool_attribute = cudaMemPoolAttr {
        CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES = cudaMemPoolReuseFollowEventDependencies,
        CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC = cudaMemPoolReuseAllowOpportunistic,
        CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES =
            cudaMemPoolReuseAllowInternalDependencies,
        CU_MEMPOOL_ATTR_RELEASE_THRESHOLD = cudaMemPoolAttrReleaseThreshold,
        CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT = cudaMemPoolAttrReservedMemCurrent,
        CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH = cudaMemPoolAttrReservedMemHigh,
        CU_MEMPOOL_ATTR_USED_MEM_CURRENT = cudaMemPoolAttrUsedMemCurrent,
        CU_MEMPOOL_ATTR_USED_MEM_HIGH = cudaMemPoolAttrUsedMemHigh,
    }

    enum CUmemAllocationType = cudaMemAllocationType {
        CU_MEM_ALLOCATION_TYPE_INVALID = cudaMemAllocationTypeInvalid,
        CU_MEM_ALLOCATION_TYPE_PINNED = cudaMemAllocationTypePinned,
    }

    enum CUmemAllocationHandleType = cudaMemAllocationHandleType {
        CU_MEM_HANDLE_TYPE_NONE = cudaMemHandleTypeNone,
        CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR = cudaMemHandleTypePosixFileDescriptor,
        CU_MEM_HANDLE_TYPE_WIN32 = cudaMemHandleTypeWin32,
        CU_MEM_HANDLE_TYPE_WIN32_KMT = cudaMemHandleTypeWin32Kmt,
    }

    enum CUmemLocationType = cudaMemLocationType {
        CU_MEM_LOCATION_TYPE_INVALID = cudaMemLocationTypeInvalid,
        CU_MEM_LOCATION_TYPE_DEVICE = cudaMemLocationTypeDevice,
        CU_MEM_LOCATION_TYPE_HOST = cudaMemLocationTypeHost,
        CU_MEM_LOCATION_TYPE_HOST_NUMA = cudaMemLocationTypeHostNuma,
        CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT = cudaMemLocationTypeHostNumaCurrent,
    }

    enum CUmemAccess_flags = cudaMemAccessFlags {
        CU_MEM_ACCESS_FLAGS_PROT_NONE = cudaMemAccessFlagsProtNone,
        CU_MEM_ACCESS_FLAGS_PROT_READ = cudaMemAccessFlagsProtRead,
        CU_MEM_ACCESS_FLAGS_PROT_READWRITE = cudaMemAccessFlagsProtReadWrite,
    }

    enum CUaccessProperty = cudaAccessProperty {
        CU_ACCESS_PROPERTY_NORMAL = cudaAccessPropertyNormal,
        CU_ACCESS_PROPERTY_STREAMING = cudaAccessPropertyStreaming,
        CU_ACCESS_PROPERTY_PERSISTING = cudaAccessPropertyPersisting,
    }

    enum CUsynchronizationPolicy = cudaSynchronizationPolicy {
        CU_SYNC_POLICY_AUTO = cudaSyncPolicyAuto,
        CU_SYNC_POLICY_SPIN = cudaSyncPolicySpin,
        CU_SYNC_POLICY_YIELD = cudaSyncPolicyYield,
        CU_SYNC_POLICY_BLOCKING_SYNC = cudaSyncPolicyBlockingSync,
    }

    enum CUlaunchAttributeID = cudaLaunchAttributeID {
        CU_LAUNCH_ATTRIBUTE_IGNORE = cudaLaunchAttributeIgnore,
        CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW = cudaLaunchAttributeAccessPolicyWindow,
        CU_LAUNCH_ATTRIBUTE_COOPERATIVE = cudaLaunchAttributeCooperative,
        CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY = cudaLaunchAttributeSynchronizationPolicy,
        CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = cudaLaunchAttributeClusterDimension,
        CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE =
            cudaLaunchAttributeClusterSchedulingPolicyPreference,
        CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION =
            cudaLaunchAttributeProgrammaticStreamSerialization,
        CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT = cudaLaunchAttributeProgrammaticEvent,
        CU_LAUNCH_ATTRIBUTE_PRIORITY = cudaLaunchAttributePriority,
        CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP = cudaLaunchAttributeMemSyncDomainMap,
        CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN = cudaLaunchAttributeMemSyncDomain,
    }

    enum CUgraphNodeType = cudaGraphNodeType {
        CU_GRAPH_NODE_TYPE_KERNEL = cudaGraphNodeTypeKernel,
        CU_GRAPH_NODE_TYPE_MEMCPY = cudaGraphNodeTypeMemcpy,
        CU_GRAPH_NODE_TYPE_MEMSET = cudaGraphNodeTypeMemset,
        CU_GRAPH_NODE_TYPE_HOST = cudaGraphNodeTypeHost,
        CU_GRAPH_NODE_TYPE_GRAPH = cudaGraphNodeTypeGraph,
        CU_GRAPH_NODE_TYPE_EMPTY = cudaGraphNodeTypeEmpty,
        CU_GRAPH_NODE_TYPE_WAIT_EVENT = cudaGraphNodeTypeWaitEvent,
        CU_GRAPH_NODE_TYPE_EVENT_RECORD = cudaGraphNodeTypeEventRecord,
        CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL = cudaGraphNodeTypeExtSemaphoreSignal,
        CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT = cudaGraphNodeTypeExtSemaphoreWait,
        CU_GRAPH_NODE_TYPE_MEM_ALLOC = cudaGraphNodeTypeMemAlloc,
        CU_GRAPH_NODE_TYPE_MEM_FREE = cudaGraphNodeTypeMemFree,
        CU_GRAPH_NODE_TYPE_BATCH_MEM_OP = cudaGraphNodeType(12),
    }

    enum CUgraphInstantiate_flags = cudaGraphInstantiateFlags {
        CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH = cudaGraphInstantiateFlagAutoFreeOnLaunch,
        CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD = cudaGraphInstantiateFlagUpload,
        CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH = cudaGraphInstantiateFlagDeviceLaunch,
        CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY = cudaGraphInstantiateFlagUseNodePriority,
    }

    enum CUgraphExecUpdateResult = cudaGraphExecUpdateResult {
        CU_GRAPH_EXEC_UPDATE_SUCCESS = cudaGraphExecUpdateSuccess,
        CU_GRAPH_EXEC_UPDATE_ERROR = cudaGraphExecUpdateError,
        CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED = cudaGraphExecUpdateErrorTopologyChanged,
        CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED = cudaGraphExecUpdateErrorNodeTypeChanged,
        CU_GRAPH_EXEC_UPDATE_ERROR_FUNCTION_CHANGED = cudaGraphExecUpdateErrorFunctionChanged,
        CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED = cudaGraphExecUpdateErrorParametersChanged,
        CU_GRAPH_EXEC_UPDATE_ERROR_NOT_SUPPORTED = cudaGraphExecUpdateErrorNotSupported,
        CU_GRAPH_EXEC_UPDATE_ERROR_UNSUPPORTED_FUNCTION_CHANGE =
            cudaGraphExecUpdateErrorUnsupportedFunctionChange,
        CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED = cudaGraphExecUpdateErrorAttributesChanged,
    }

    enum CUgraphMem_attribute = cudaGraphMemAttributeType {
        CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT = cudaGraphMemAttrUsedMemCurrent,
        CU_GRAPH_MEM_ATTR_USED_MEM_HIGH = cudaGraphMemAttrUsedMemHigh,
        CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT = cudaGraphMemAttrReservedMemCurrent,
        CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH = cudaGraphMemAttrReservedMemHigh,
    }

    enum CUstreamCaptureMode = cudaStreamCaptureMode {
        CU_STREAM_CAPTURE_MODE_GLOBAL = cudaStreamCaptureModeGlobal,
        CU_STREAM_CAPTURE_MODE_THREAD_LOCAL = cudaStreamCaptureModeThreadLocal,
        CU_STREAM_CAPTURE_MODE_RELAXED = cudaStreamCaptureModeRelaxed,
    }

    enum CUstreamCaptureStatus = cudaStreamCaptureStatus {
        CU_STREAM_CAPTURE_STATUS_NONE = cudaStreamCaptureStatusNone,
        CU_STREAM_CAPTURE_STATUS_ACTIVE = cudaStreamCaptureStatusActive,
        CU_STREAM_CAPTURE_STATUS_INVALIDATED = cudaStreamCaptureStatusInvalidated,
    }

    enum CUstreamUpdateCaptureDependencies_flags = cudaStreamUpdateCaptureDependenciesFlags {
        CU_STREAM_ADD_CAPTURE_DEPENDENCIES = cudaStreamAddCaptureDependencies,
        CU_STREAM_SET_CAPTURE_DEPENDENCIES = cudaStreamSetCaptureDependencies,
    }
}

twin_structures! {
    struct CUDA_GRAPH_INSTANTIATE_PARAMS = cudaGraphInstantiateParams {
        flags: cuuint64_t;
        hUploadStream: CUstream;
        hErrNode_out: CUgraphNode;
        result_out: CUgraphInstantiateResult;
    }

    struct CUmemLocation = cudaMemLocation {
        r#type: CUmemLocationType;
        id: c_int;
    }

    struct CUmemAccessDesc = cudaMemAccessDesc {
        location: CUmemLocation;
        flags: CUmemAccess_flags;
    }

    struct CUmemPoolProps = cudaMemPoolProps {
        allocType: CUmemAllocationType;
        handleTypes: CUmemAllocationHandleType;
        location: CUmemLocation;
        win32SecurityAttributes: Pointer;
        maxSize: usize;
        reserved: [c_char; 56];
    }

    struct CUaccessPolicyWindow = cudaAccessPolicyWindow {
        base_ptr: Pointer;
        num_bytes: usize;
        hitRatio: f32;
        hitProp, missProp: CUaccessProperty;
    }

    union CUlaunchAttributeValue = cudaLaunchAttributeValue {
        pad: [c_char; 64];
        accessPolicyWindow: CUaccessPolicyWindow;
        cooperative, programmaticStreamSerializationAllowed, priority: c_int;
        syncPolicy: CUsynchronizationPolicy;
        clusterDim: cudaClusterDim;
        clusterSchedulingPolicyPreference: CUclusterSchedulingPolicy;
        programmaticEvent: cudaProgrammaticEvent;
        memSyncDomainMap: cudaLaunchMemSyncDomainMap;
        memSyncDomain: CUlaunchMemSyncDomain;
    }

    struct CUlaunchAttribute = cudaLaunchAttribute {
        id: CUlaunchAttributeID;
        pad: [c_char; 4];
        value: CUlaunchAttributeValue;
    }

    struct CUDA_KERNEL_NODE_PARAMS_v1 = cudaKernelNodeParams {
        func: CUfunction;
        gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes: c_uint;
        kernelParams, extra: Arguments;
    }

    struct CUDA_MEMSET_NODE_PARAMS = cudaMemsetParams {
        dst: CUdeviceptr;
        pitch: usize;
        value, elementSize: c_uint;
        width, height: usize;
    }

    struct CUDA_HOST_NODE_PARAMS = cudaHostNodeParams {
        r#fn: CUhostFn;
        userData: Pointer;
    }

    struct CUDA_MEM_ALLOC_NODE_PARAMS = cudaMemAllocNodeParams {
        poolProps: CUmemPoolProps;
        accessDescs: In<CUmemAccessDesc>;
        accessDescCount, bytesize: usize;
        dptr: CUdeviceptr;
    }

    struct CUgraphExecUpdateResultInfo = cudaGraphExecUpdateResultInfo {
        result: CUgraphExecUpdateResult;
        errorNode, errorFromNode: CUgraphNode;
    }

    struct CUDA_MEMCPY3D_PEER = CUDA_MEMCPY3D {
        srcXInBytes, srcY, srcZ, srcLOD: usize;
        srcMemoryType: CUmemorytype;
        srcHost: ConstPointer;
        srcDevice: CUdeviceptr;
        srcArray: CUarray;
        srcContext: CUcontext;
        srcPitch, srcHeight, dstXInBytes, dstY, dstZ, dstLOD: usize;
        dstMemoryType: CUmemorytype;
        dstHost: Pointer;
        dstDevice: CUdeviceptr;
        dstArray: CUarray;
        dstContext: CUcontext;
        dstPitch, dstHeight, WidthInBytes, Height, Depth: usize;
    }
}
