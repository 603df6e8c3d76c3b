//! Error numbers, with their names and descriptions.

use std::ffi::{CStr, CString};
use std::sync::LazyLock;

macro_rules! statuses {
    ($($constant:ident = $value:literal, $description:literal;)*) => {
        enumerations! {
            /// How a call ended. Some are never returned, and are here for programs that name them.
            enum cudaError { $($constant = $value,)* }
        }

        impl cudaError {
            /// Its name and its description, if it has them.
            pub fn texts(self) -> Option<(&'static CStr, &'static CStr)> {
                match self {
                    $($constant => Some((
                        const { c_string(concat!(stringify!($constant), "\0")) },
                        $description,
                    )),)*
                    _ => None,
                }
            }

            /// What HIP calls it, if it has a name.
            pub fn hip_name(self) -> Option<&'static CStr> {
                static NAMES: LazyLock<Vec<(cudaError, CString)>> = LazyLock::new(|| {
                    let name = |name| CString::new(crate::hip::spelling(name)).unwrap_or_default();
                    vec![$(($constant, name(stringify!($constant)))),*]
                });
                NAMES.iter().find(|(error, _)| *error == self).map(|(_, name)| &**name)
            }
        }
    };
}

/// A name that ends in its only zero byte, as a C string.
pub const fn c_string(text: &str) -> &CStr {
    match CStr::from_bytes_with_nul(text.as_bytes()) {
        Ok(text) => text,
        Err(_) => panic!("a name ends at its only zero byte"),
    }
}

statuses! {
    cudaSuccess = 0, c"no error";
    cudaErrorInvalidValue = 1, c"invalid argument";
    cudaErrorMemoryAllocation = 2, c"out of memory";
    cudaErrorInitializationError = 3, c"initialization error";
    cudaErrorCudartUnloading = 4, c"the runtime is shutting down";
    cudaErrorProfilerDisabled = 5, c"the profiler is disabled";
    cudaErrorProfilerNotInitialized = 6, c"the profiler has not been set up";
    cudaErrorProfilerAlreadyStarted = 7, c"the profiler is running already";
    cudaErrorProfilerAlreadyStopped = 8, c"the profiler has stopped already";
    cudaErrorInvalidConfiguration = 9, c"invalid configuration argument";
    cudaErrorInvalidPitchValue = 12, c"invalid pitch argument";
    cudaErrorInvalidSymbol = 13, c"invalid device symbol";
    cudaErrorInvalidHostPointer = 16, c"invalid host pointer";
    cudaErrorInvalidDevicePointer = 17, c"invalid device pointer";
    cudaErrorInvalidTexture = 18, c"invalid texture";
    cudaErrorInvalidTextureBinding = 19, c"invalid texture binding";
    cudaErrorInvalidChannelDescriptor = 20, c"invalid channel descriptor";
    cudaErrorInvalidMemcpyDirection = 21, c"invalid direction for a copy";
    cudaErrorAddressOfConstant = 22, c"the address of a constant was taken";
    cudaErrorTextureFetchFailed = 23, c"a texture could not be read";
    cudaErrorTextureNotBound = 24, c"the texture is not bound";
    cudaErrorSynchronizationError = 25, c"a synchronisation failed";
    cudaErrorInvalidFilterSetting = 26, c"the texture cannot be filtered in this way";
    cudaErrorInvalidNormSetting = 27, c"the texture cannot be normalised in this way";
    cudaErrorMixedDeviceExecution = 28, c"real and emulated devices were mixed";
    cudaErrorNotYetImplemented = 31, c"the call is not implemented";
    cudaErrorMemoryValueTooLarge = 32, c"a size or address is too large";
    cudaErrorStubLibrary = 34, c"the driver is only a stub";
    cudaErrorInsufficientDriver = 35, c"the driver is too old";
    cudaErrorCallRequiresNewerDriver = 36, c"the call needs a newer driver";
    cudaErrorInvalidSurface = 37, c"invalid surface";
    cudaErrorDuplicateVariableName = 43, c"two variables have one name";
    cudaErrorDuplicateTextureName = 44, c"two textures have one name";
    cudaErrorDuplicateSurfaceName = 45, c"two surfaces have one name";
    cudaErrorDevicesUnavailable = 46, c"all devices are busy or unavailable";
    cudaErrorIncompatibleDriverContext = 49, c"the driver's context does not suit the runtime";
    cudaErrorMissingConfiguration = 52, c"a kernel was called without a launch configuration";
    cudaErrorPriorLaunchFailure = 53, c"an earlier launch failed";
    cudaErrorLaunchMaxDepthExceeded = 65, c"launches are nested too deeply";
    cudaErrorLaunchFileScopedTex = 66, c"a nested launch uses a global texture";
    cudaErrorLaunchFileScopedSurf = 67, c"a nested launch uses a global surface";
    cudaErrorSyncDepthExceeded = 68, c"a kernel synchronised at too great a depth";
    cudaErrorLaunchPendingCountExceeded = 69, c"too many nested launches are pending";
    cudaErrorInvalidDeviceFunction = 98, c"invalid device function";
    cudaErrorNoDevice = 100, c"no device was found";
    cudaErrorInvalidDevice = 101, c"invalid device ordinal";
    cudaErrorDeviceNotLicensed = 102, c"the device has no licence";
    cudaErrorSoftwareValidityNotEstablished = 103, c"the software failed its self-test";
    cudaErrorStartupFailure = 127, c"the runtime could not start";
    cudaErrorInvalidKernelImage = 200, c"the program's device code cannot be read";
    cudaErrorDeviceUninitialized = 201, c"invalid device context";
    cudaErrorMapBufferObjectFailed = 205, c"the buffer could not be mapped";
    cudaErrorUnmapBufferObjectFailed = 206, c"the buffer could not be unmapped";
    cudaErrorArrayIsMapped = 207, c"the array is mapped";
    cudaErrorAlreadyMapped = 208, c"the resource is mapped already";
    cudaErrorNoKernelImageForDevice = 209, c"the kernel cannot be compiled for the device";
    cudaErrorAlreadyAcquired = 210, c"the resource is acquired already";
    cudaErrorNotMapped = 211, c"the resource is not mapped";
    cudaErrorNotMappedAsArray = 212, c"the resource is not mapped as an array";
    cudaErrorNotMappedAsPointer = 213, c"the resource is not mapped as a pointer";
    cudaErrorECCUncorrectable = 214, c"an uncorrectable memory error";
    cudaErrorUnsupportedLimit = 215, c"the device has no such limit";
    cudaErrorDeviceAlreadyInUse = 216, c"another thread has the device to itself";
    cudaErrorPeerAccessUnsupported = 217, c"these devices cannot reach each other's memory";
    cudaErrorInvalidPtx = 218, c"invalid PTX";
    cudaErrorInvalidGraphicsContext = 219, c"invalid graphics context";
    cudaErrorNvlinkUncorrectable = 220, c"an uncorrectable error on a link between devices";
    cudaErrorJitCompilerNotFound = 221, c"there is no compiler for PTX";
    cudaErrorUnsupportedPtxVersion = 222, c"unsupported PTX version";
    cudaErrorJitCompilationDisabled = 223, c"compiling PTX is disabled";
    cudaErrorUnsupportedExecAffinity = 224, c"unsupported execution affinity";
    cudaErrorUnsupportedDevSideSync = 225, c"a kernel may not synchronise the device";
    cudaErrorInvalidSource = 300, c"invalid kernel source";
    cudaErrorFileNotFound = 301, c"file not found";
    cudaErrorSharedObjectSymbolNotFound = 302, c"a symbol of a shared object is missing";
    cudaErrorSharedObjectInitFailed = 303, c"a shared object could not start";
    cudaErrorOperatingSystem = 304, c"a call to the operating system failed";
    cudaErrorInvalidResourceHandle = 400, c"invalid resource handle";
    cudaErrorIllegalState = 401, c"the operation is not possible in the present state";
    cudaErrorLossyQuery = 402, c"the answer would leave something out";
    cudaErrorSymbolNotFound = 500, c"named symbol not found";
    cudaErrorNotReady = 600, c"device not ready";
    cudaErrorIllegalAddress = 700, c"an illegal memory access was encountered";
    cudaErrorLaunchOutOfResources = 701, c"too many resources requested for launch";
    cudaErrorLaunchTimeout = 702, c"the kernel ran out of time";
    cudaErrorLaunchIncompatibleTexturing = 703, c"the launch mixes texturing modes";
    cudaErrorPeerAccessAlreadyEnabled = 704, c"peer access is already enabled";
    cudaErrorPeerAccessNotEnabled = 705, c"peer access is not enabled";
    cudaErrorSetOnActiveProcess = 708, c"the setting cannot change once the device is in use";
    cudaErrorContextIsDestroyed = 709, c"the context has been destroyed";
    cudaErrorAssert = 710, c"device-side assert triggered";
    cudaErrorTooManyPeers = 711, c"too many peers";
    cudaErrorHostMemoryAlreadyRegistered = 712, c"the host memory is already registered";
    cudaErrorHostMemoryNotRegistered = 713, c"the host memory is not registered";
    cudaErrorHardwareStackError = 714, c"a thread overflowed its stack";
    cudaErrorIllegalInstruction = 715, c"illegal instruction";
    cudaErrorMisalignedAddress = 716, c"misaligned address";
    cudaErrorInvalidAddressSpace = 717, c"an address in the wrong memory space";
    cudaErrorInvalidPc = 718, c"invalid program counter";
    cudaErrorLaunchFailure = 719, c"unspecified launch failure";
    cudaErrorCooperativeLaunchTooLarge = 720, c"too many blocks in cooperative launch";
    cudaErrorNotPermitted = 800, c"operation not permitted";
    cudaErrorNotSupported = 801, c"operation not supported";
    cudaErrorSystemNotReady = 802, c"the system is not ready";
    cudaErrorSystemDriverMismatch = 803, c"the parts of the driver do not match";
    cudaErrorCompatNotSupportedOnDevice = 804, c"the device has no forward compatibility";
    cudaErrorMpsConnectionFailed = 805, c"the multi-process service cannot be reached";
    cudaErrorMpsRpcFailure = 806, c"a call to the multi-process service failed";
    cudaErrorMpsServerNotReady = 807, c"the multi-process service is not ready";
    cudaErrorMpsMaxClientsReached = 808, c"the multi-process service has too many clients";
    cudaErrorMpsMaxConnectionsReached = 809, c"the multi-process service has too many connections";
    cudaErrorMpsClientTerminated = 810, c"the multi-process service ended this client";
    cudaErrorCdpNotSupported = 811, c"kernels cannot launch kernels here";
    cudaErrorCdpVersionMismatch = 812, c"two versions of nested launching were mixed";
    cudaErrorStreamCaptureUnsupported = 900, c"the call is not permitted during a capture";
    cudaErrorStreamCaptureInvalidated = 901, c"an earlier error spoiled the capture";
    cudaErrorStreamCaptureMerge = 902, c"the call would merge two captures";
    cudaErrorStreamCaptureUnmatched = 903, c"the capture began on another stream";
    cudaErrorStreamCaptureUnjoined = 904, c"a forked stream has not joined the capture again";
    cudaErrorStreamCaptureIsolation = 905, c"captured work cannot wait for work outside the capture";
    cudaErrorStreamCaptureImplicit = 906, c"the legacy stream would wait for a capturing stream";
    cudaErrorCapturedEvent = 907, c"the event was recorded in a capture";
    cudaErrorStreamCaptureWrongThread = 908, c"the capture began on another thread";
    cudaErrorTimeout = 909, c"the wait ran out of time";
    cudaErrorGraphExecUpdateFailure = 910, c"the graph cannot be updated in this way";
    cudaErrorExternalDevice = 911, c"an external device failed";
    cudaErrorInvalidClusterSize = 912, c"invalid cluster size";
    cudaErrorUnknown = 999, c"unknown error";
    cudaErrorApiFailureBase = 10000, c"the driver failed";
}
