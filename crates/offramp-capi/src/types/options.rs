//! The choices and flags that calls take.

use std::ffi::{c_int, c_uint};

enumerations! {
    /// How the blocks of a cluster are to be placed.
    enum cudaClusterSchedulingPolicy {
        cudaClusterSchedulingPolicyDefault = 0,
        cudaClusterSchedulingPolicySpread = 1,
        cudaClusterSchedulingPolicyLoadBalancing = 2,
    }

    /// Which fences a kernel's writes take part in.
    enum cudaLaunchMemSyncDomain {
        cudaLaunchMemSyncDomainDefault = 0,
        cudaLaunchMemSyncDomainRemote = 1,
    }

    /// What cudaGetDriverEntryPoint found.
    enum cudaDriverEntryPointQueryResult {
        cudaDriverEntryPointSuccess = 0,
        cudaDriverEntryPointSymbolNotFound = 1,
        cudaDriverEntryPointVersionNotSufficent = 2,
    }

    /// What the null stream is to mean to the function that it finds.
    enum cudaGetDriverEntryPointFlags {
        cudaEnableDefault = 0,
        cudaEnableLegacyStream = 1,
        cudaEnablePerThreadDefaultStream = 2,
    }

    /// The direction of a copy. The default one follows from the addresses.
    enum cudaMemcpyKind {
        cudaMemcpyHostToHost = 0,
        cudaMemcpyHostToDevice = 1,
        cudaMemcpyDeviceToHost = 2,
        cudaMemcpyDeviceToDevice = 3,
        cudaMemcpyDefault = 4,
    }

    /// What an address points into.
    enum cudaMemoryType {
        cudaMemoryTypeUnregistered = 0,
        cudaMemoryTypeHost = 1,
        cudaMemoryTypeDevice = 2,
        cudaMemoryTypeManaged = 3,
    }

    /// Hints on how managed memory will be used.
    enum cudaMemoryAdvise {
        cudaMemAdviseSetReadMostly = 1,
        cudaMemAdviseUnsetReadMostly = 2,
        cudaMemAdviseSetPreferredLocation = 3,
        cudaMemAdviseUnsetPreferredLocation = 4,
        cudaMemAdviseSetAccessedBy = 5,
        cudaMemAdviseUnsetAccessedBy = 6,
    }

    /// A device's adjustable limits.
    enum cudaLimit {
        cudaLimitStackSize = 0,
        cudaLimitPrintfFifoSize = 1,
        cudaLimitMallocHeapSize = 2,
        cudaLimitDevRuntimeSyncDepth = 3,
        cudaLimitDevRuntimePendingLaunchCount = 4,
        cudaLimitMaxL2FetchGranularity = 5,
        cudaLimitPersistingL2CacheSize = 6,
    }

    /// Who may use a device.
    enum cudaComputeMode {
        cudaComputeModeDefault = 0,
        cudaComputeModeExclusive = 1,
        cudaComputeModeProhibited = 2,
        cudaComputeModeExclusiveProcess = 3,
    }

    /// Hints on how to split on-chip memory between cache and shared memory.
    enum cudaFuncCache {
        cudaFuncCachePreferNone = 0,
        cudaFuncCachePreferShared = 1,
        cudaFuncCachePreferL1 = 2,
        cudaFuncCachePreferEqual = 3,
    }

    /// Hints on the width of shared memory's banks.
    enum cudaSharedMemConfig {
        cudaSharedMemBankSizeDefault = 0,
        cudaSharedMemBankSizeFourByte = 1,
        cudaSharedMemBankSizeEightByte = 2,
    }

    /// What can be set for one kernel.
    enum cudaFuncAttribute {
        cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
        cudaFuncAttributePreferredSharedMemoryCarveout = 9,
    }

    /// Hints on the percentage of on-chip memory to use as shared memory.
    enum cudaSharedCarveout {
        cudaSharedmemCarveoutDefault = -1,
        cudaSharedmemCarveoutMaxL1 = 0,
        cudaSharedmemCarveoutMaxShared = 100,
    }

    /// What one device can do with another.
    enum cudaDeviceP2PAttr {
        cudaDevP2PAttrPerformanceRank = 1,
        cudaDevP2PAttrAccessSupported = 2,
        cudaDevP2PAttrNativeAtomicSupported = 3,
        cudaDevP2PAttrCudaArrayAccessSupported = 4,
    }

    /// What a pool can be asked or told. The first three are an int, and the rest 64 bits.
    enum cudaMemPoolAttr {
        cudaMemPoolReuseFollowEventDependencies = 1,
        cudaMemPoolReuseAllowOpportunistic = 2,
        cudaMemPoolReuseAllowInternalDependencies = 3,
        cudaMemPoolAttrReleaseThreshold = 4,
        cudaMemPoolAttrReservedMemCurrent = 5,
        cudaMemPoolAttrReservedMemHigh = 6,
        cudaMemPoolAttrUsedMemCurrent = 7,
        cudaMemPoolAttrUsedMemHigh = 8,
    }

    /// What a pool's memory is.
    enum cudaMemAllocationType {
        cudaMemAllocationTypeInvalid = 0,
        cudaMemAllocationTypePinned = 1,
    }

    /// How a pool may be shared with other processes.
    enum cudaMemAllocationHandleType {
        cudaMemHandleTypeNone = 0,
        cudaMemHandleTypePosixFileDescriptor = 1,
        cudaMemHandleTypeWin32 = 2,
        cudaMemHandleTypeWin32Kmt = 4,
    }

    /// Where memory is, or is reached from.
    enum cudaMemLocationType {
        cudaMemLocationTypeInvalid = 0,
        cudaMemLocationTypeDevice = 1,
        cudaMemLocationTypeHost = 2,
        cudaMemLocationTypeHostNuma = 3,
        cudaMemLocationTypeHostNumaCurrent = 4,
    }

    /// What a device may do with a pool.
    enum cudaMemAccessFlags {
        cudaMemAccessFlagsProtNone = 0,
        cudaMemAccessFlagsProtRead = 1,
        cudaMemAccessFlagsProtReadWrite = 3,
    }

    /// Hints on how long the cache should keep data.
    enum cudaAccessProperty {
        cudaAccessPropertyNormal = 0,
        cudaAccessPropertyStreaming = 1,
        cudaAccessPropertyPersisting = 2,
    }

    /// Hints on how the host should wait.
    enum cudaSynchronizationPolicy {
        cudaSyncPolicyAuto = 1,
        cudaSyncPolicySpin = 2,
        cudaSyncPolicyYield = 3,
        cudaSyncPolicyBlockingSync = 4,
    }

    /// What can be said about a launch, and in part about a stream.
    enum cudaLaunchAttributeID {
        cudaLaunchAttributeIgnore = 0,
        cudaLaunchAttributeAccessPolicyWindow = 1,
        cudaLaunchAttributeCooperative = 2,
        cudaLaunchAttributeSynchronizationPolicy = 3,
        cudaLaunchAttributeClusterDimension = 4,
        cudaLaunchAttributeClusterSchedulingPolicyPreference = 5,
        cudaLaunchAttributeProgrammaticStreamSerialization = 6,
        cudaLaunchAttributeProgrammaticEvent = 7,
        cudaLaunchAttributePriority = 8,
        cudaLaunchAttributeMemSyncDomainMap = 9,
        cudaLaunchAttributeMemSyncDomain = 10,
    }
}

macros! {
    /// The release of CUDA whose interface this is, as 1000 * major + 10 * minor.
    group c_int {
        CUDART_VERSION = 12000,
    }

    /// Device numbers that name no device.
    group c_int {
        cudaCpuDeviceId = -1,
        cudaInvalidDeviceId = -2,
    }

    /// Flags of cudaSetDeviceFlags.
    group c_uint {
        cudaDeviceScheduleAuto = 0,
        cudaDeviceScheduleSpin = 1,
        cudaDeviceScheduleYield = 2,
        cudaDeviceScheduleBlockingSync = 4,
        cudaDeviceBlockingSync = 4,
        cudaDeviceScheduleMask = 7,
        cudaDeviceMapHost = 8,
        cudaDeviceLmemResizeToMax = 16,
    }

    /// Flags of cudaHostAlloc.
    group c_uint {
        cudaHostAllocDefault = 0,
        cudaHostAllocPortable = 1,
        cudaHostAllocMapped = 2,
        cudaHostAllocWriteCombined = 4,
    }

    /// Flags of cudaHostRegister.
    group c_uint {
        cudaHostRegisterDefault = 0,
        cudaHostRegisterPortable = 1,
        cudaHostRegisterMapped = 2,
        cudaHostRegisterIoMemory = 4,
        cudaHostRegisterReadOnly = 8,
    }

    /// Flags of cudaMallocManaged and cudaStreamAttachMemAsync.
    group c_uint {
        cudaMemAttachGlobal = 1,
        cudaMemAttachHost = 2,
        cudaMemAttachSingle = 4,
    }

    /// Flags of cudaStreamCreateWithFlags.
    group c_uint {
        cudaStreamDefault = 0,
        cudaStreamNonBlocking = 1,
    }

    /// Flags of cudaEventCreateWithFlags.
    group c_uint {
        cudaEventDefault = 0,
        cudaEventBlockingSync = 1,
        cudaEventDisableTiming = 2,
        cudaEventInterprocess = 4,
    }

    /// Flags of cudaStreamWaitEvent and cudaEventRecordWithFlags.
    group c_uint {
        cudaEventWaitDefault = 0,
        cudaEventWaitExternal = 1,
        cudaEventRecordDefault = 0,
        cudaEventRecordExternal = 1,
    }

    /// Flags for reaching another device's memory.
    group c_uint {
        cudaPeerAccessDefault = 0,
        cudaIpcMemLazyEnablePeerAccess = 1,
    }

    /// Flags of cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags.
    group c_uint {
        cudaOccupancyDefault = 0,
        cudaOccupancyDisableCachingOverride = 1,
    }
}
