//! Error numbers, with their names and descriptions.

use std::ffi::CStr;

/// How a call ended.
pub type cudaError_t = cudaError;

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
        }
    };
}

const fn c_string(text: &str) -> &CStr {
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
    cudaErrorInvalidConfiguration = 9, c"invalid configuration argument";
    cudaErrorInvalidPitchValue = 12, c"invalid pitch argument";
    cudaErrorInvalidSymbol = 13, c"invalid device symbol";
    cudaErrorInvalidHostPointer = 16, c"invalid host pointer";
    cudaErrorInvalidDevicePointer = 17, c"invalid device pointer";
    cudaErrorInvalidMemcpyDirection = 21, c"invalid direction for a copy";
    cudaErrorInsufficientDriver = 35, c"the driver is too old";
    cudaErrorDevicesUnavailable = 46, c"all devices are busy or unavailable";
    cudaErrorMissingConfiguration = 52, c"a kernel was called without a launch configuration";
    cudaErrorInvalidDeviceFunction = 98, c"invalid device function";
    cudaErrorNoDevice = 100, c"no device was found";
    cudaErrorInvalidDevice = 101, c"invalid device ordinal";
    cudaErrorInvalidKernelImage = 200, c"the program's device code cannot be read";
    cudaErrorNoKernelImageForDevice = 209, c"the kernel cannot be compiled for the device";
    cudaErrorECCUncorrectable = 214, c"an uncorrectable memory error";
    cudaErrorUnsupportedLimit = 215, c"the device has no such limit";
    cudaErrorPeerAccessUnsupported = 217, c"these devices cannot reach each other's memory";
    cudaErrorInvalidPtx = 218, c"invalid PTX";
    cudaErrorUnsupportedPtxVersion = 222, c"unsupported PTX version";
    cudaErrorInvalidSource = 300, c"invalid kernel source";
    cudaErrorFileNotFound = 301, c"file not found";
    cudaErrorOperatingSystem = 304, c"a call to the operating system failed";
    cudaErrorInvalidResourceHandle = 400, c"invalid resource handle";
    cudaErrorIllegalState = 401, c"the operation is not possible in the present state";
    cudaErrorSymbolNotFound = 500, c"named symbol not found";
    cudaErrorNotReady = 600, c"device not ready";
    cudaErrorIllegalAddress = 700, c"an illegal memory access was encountered";
    cudaErrorLaunchOutOfResources = 701, c"too many resources requested for launch";
    cudaErrorLaunchTimeout = 702, c"the kernel ran out of time";
    cudaErrorPeerAccessAlreadyEnabled = 704, c"peer access is already enabled";
    cudaErrorPeerAccessNotEnabled = 705, c"peer access is not enabled";
    cudaErrorSetOnActiveProcess = 708, c"the setting cannot change once the device is in use";
    cudaErrorAssert = 710, c"device-side assert triggered";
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
    cudaErrorUnknown = 999, c"unknown error";
}
