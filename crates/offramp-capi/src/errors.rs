//! Error numbers for the runtime's errors, and each thread's last error and its message.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::LocalKey;

use offramp_process::contexts;
use offramp_process::errors::{LAST_ERROR, report_once};
use offramp_runtime::{CaptureError, Cause, FaultKind};

use crate::exceptions::Thrown;
use crate::types::*;

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// Why a call did not succeed.
#[derive(Clone, Debug)]
pub enum Failure {
    /// There is no more to say than the number.
    Status(cudaError_t),
    /// A number, and words for `offrampErrorMessage`.
    Explained(cudaError_t, &'static str),
    /// The runtime refused, or the device has stopped.
    Runtime(offramp_runtime::Error),
}

impl From<cudaError_t> for Failure {
    fn from(status: cudaError_t) -> Self {
        Self::Status(status)
    }
}

impl From<offramp_runtime::Error> for Failure {
    fn from(error: offramp_runtime::Error) -> Self {
        Self::Runtime(error)
    }
}

/// A function that the call was given has thrown.
impl From<Thrown> for Failure {
    fn from(thrown: Thrown) -> Self {
        report_once(&format!("a function that the program passed to a call {thrown}"));
        Self::Explained(cudaErrorUnknown, "the function that was passed threw an exception")
    }
}

/// Runs the body of a call, and turns its end into a number and the thread's last error.
#[inline]
pub fn conclude(body: impl FnOnce() -> Result) -> cudaError_t {
    let status = run(body);
    if !matches!(status, cudaSuccess | cudaErrorNotReady) {
        LAST_ERROR.set(status.0);
    }
    status
}

/// As [`conclude`], but leaves the thread's last error alone.
#[inline]
pub fn run(body: impl FnOnce() -> Result) -> cudaError_t {
    let _hidden = offramp_os::thread_sanitizer::hide();
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => cudaSuccess,
        Ok(Err(failure)) => note(failure),
        Err(_panic) => cudaErrorUnknown,
    }
}

/// The thread's last error, or the fault of its current device, which outranks that.
pub fn peek() -> cudaError_t {
    contexts::known_fault().map_or(cudaError(LAST_ERROR.get()), |fault| status_of(&fault))
}

/// As [`peek`], and clears the thread's last error.
pub fn take() -> cudaError_t {
    let error = peek();
    LAST_ERROR.set(cudaSuccess.0);
    error
}

/// CUDA's number for an error of the runtime.
pub fn status_of(error: &offramp_runtime::Error) -> cudaError_t {
    match Cause::of(error) {
        Cause::NoDevice => cudaErrorNoDevice,
        Cause::InvalidDevice => cudaErrorInvalidDevice,
        Cause::InvalidContext => cudaErrorDeviceUninitialized,
        Cause::ContextDestroyed => cudaErrorContextIsDestroyed,
        Cause::UnknownKernel => cudaErrorInvalidDeviceFunction,
        Cause::UnknownSymbol => cudaErrorInvalidSymbol,
        Cause::Forked => cudaErrorInitializationError,
        Cause::OutOfMemory => cudaErrorMemoryAllocation,
        Cause::InvalidValue | Cause::KernelLimit | Cause::ArgumentMismatch => cudaErrorInvalidValue,
        Cause::InvalidPitch => cudaErrorInvalidPitchValue,
        Cause::InvalidFilter => cudaErrorInvalidFilterSetting,
        Cause::InvalidHandle => cudaErrorInvalidResourceHandle,
        Cause::InvalidShape => cudaErrorInvalidConfiguration,
        Cause::CooperativeGridTooLarge => cudaErrorCooperativeLaunchTooLarge,
        Cause::NotFound => cudaErrorSymbolNotFound,
        Cause::InvalidSource => cudaErrorInvalidSource,
        Cause::InvalidPtx => cudaErrorInvalidPtx,
        Cause::PtxVersion => cudaErrorUnsupportedPtxVersion,
        Cause::InvalidImage => cudaErrorInvalidKernelImage,
        Cause::NoMachineCode | Cause::NewerTarget | Cause::NoCompiler => {
            cudaErrorNoKernelImageForDevice
        }
        Cause::Fault(FaultKind::IllegalAddress) => cudaErrorIllegalAddress,
        Cause::Fault(FaultKind::MisalignedAddress) => cudaErrorMisalignedAddress,
        Cause::Fault(FaultKind::StackOverflow) => cudaErrorHardwareStackError,
        Cause::Fault(FaultKind::Assert) | Cause::Assertion => cudaErrorAssert,
        Cause::Fault(FaultKind::Trap | FaultKind::Abort | FaultKind::Exit(_)) => {
            cudaErrorLaunchFailure
        }
        Cause::Driver(status) | Cause::Fault(FaultKind::Driver(status)) => {
            Some(cudaError(status)).filter(|it| it.is_named()).unwrap_or(cudaErrorUnknown)
        }
        Cause::System => cudaErrorOperatingSystem,
        Cause::AlreadyRegistered => cudaErrorHostMemoryAlreadyRegistered,
        Cause::NotRegistered => cudaErrorHostMemoryNotRegistered,
        Cause::NotPermitted => cudaErrorNotPermitted,
        Cause::NotSupported | Cause::UnsharedVariable => cudaErrorNotSupported,
        Cause::IllegalState => cudaErrorIllegalState,
        Cause::Capture(CaptureError::Unsupported) => cudaErrorStreamCaptureUnsupported,
        Cause::Capture(CaptureError::Invalidated) => cudaErrorStreamCaptureInvalidated,
        Cause::Capture(CaptureError::Merge) => cudaErrorStreamCaptureMerge,
        Cause::Capture(CaptureError::Unmatched) => cudaErrorStreamCaptureUnmatched,
        Cause::Capture(CaptureError::Unjoined) => cudaErrorStreamCaptureUnjoined,
        Cause::Capture(CaptureError::Isolation) => cudaErrorStreamCaptureIsolation,
        Cause::Capture(CaptureError::Implicit) => cudaErrorStreamCaptureImplicit,
        Cause::Capture(CaptureError::WrongThread) => cudaErrorStreamCaptureWrongThread,
        Cause::Capture(CaptureError::CapturedEvent) => cudaErrorCapturedEvent,
    }
}

#[cold]
fn note(failure: Failure) -> cudaError_t {
    remember(&failure);
    match failure {
        Failure::Status(status) | Failure::Explained(status, _) => status,
        Failure::Runtime(error) => {
            contexts::note_returned(&error);
            status_of(&error)
        }
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Keeps `text` until the thread next uses this `place`. An ending thread has lost it.
pub fn keep(place: &'static LocalKey<RefCell<CString>>, text: &str) -> *const c_char {
    let store = |place: &RefCell<CString>| {
        place.replace(CString::new(text.replace('\0', " ")).unwrap_or_default());
        place.borrow().as_ptr()
    };
    place.try_with(store).unwrap_or(c"".as_ptr())
}

/// Keeps the words of a failure for `offrampErrorMessage`.
fn remember(failure: &Failure) {
    match failure {
        Failure::Status(cudaErrorNotReady) => {}
        Failure::Status(status) => {
            _ = keep(&MESSAGE, &status.texts().map_or(c"", |(_, text)| text).to_string_lossy());
        }
        Failure::Explained(_, text) => _ = keep(&MESSAGE, text),
        Failure::Runtime(error) => _ = keep(&MESSAGE, &error.to_string()),
    }
}

#[unsafe(no_mangle)]
extern "C" fn offrampErrorMessage() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_failure_changes_the_last_error() {
        assert_eq!(conclude(|| Err(cudaErrorInvalidDevice.into())), cudaErrorInvalidDevice);
        assert_eq!(conclude(|| Ok(())), cudaSuccess);
        assert_eq!(conclude(|| Err(cudaErrorNotReady.into())), cudaErrorNotReady);
        assert_eq!(std::thread::spawn(peek).join().unwrap(), cudaSuccess);
        assert_eq!(
            [peek(), take(), take()],
            [cudaErrorInvalidDevice, cudaErrorInvalidDevice, cudaSuccess]
        );
    }

    #[test]
    fn a_panic_does_not_reach_c() {
        assert_eq!(conclude(|| panic!("on purpose")), cudaErrorUnknown);
    }
}
