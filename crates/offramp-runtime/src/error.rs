//! What goes wrong.

use offramp_abi::compile::CompileError;
use offramp_backend::{Fault, FaultKind};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. It displays as a message for the user.
///
/// Unless it comes from a kernel, the call queued nothing and harmed nothing.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    cause: Cause,
    message: Box<str>,
}

/// The sorts of [`Error`] that a program can act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The device asked for is missing, or an `OFFRAMP_` variable has a value that cannot be used.
    NoDevice,
    /// The device has too little memory.
    OutOfMemory,
    /// A length does not match, or a buffer, kernel, event or graph is another device's.
    InvalidValue,
    /// The device or the kernel does not allow the launch's [`Shape`](crate::Shape).
    InvalidShape,
    /// The arguments do not fit the kernel's parameters.
    ArgumentMismatch,
    /// No kernel has the name, or several have.
    NotFound,
    /// CUDA source or PTX is wrong, or a kernel needs something that the device lacks.
    Compile,
    /// A kernel's fault: it used an address that it may not.
    IllegalAddress,
    /// A kernel's fault: it trapped, aborted, failed an `assert`, overflowed its stack or made a
    /// host call that failed.
    KernelFailed,
    /// A kernel called `exit`, with this status. Like a fault, that stops the device.
    Exited(i32),
    /// A thread failed a task's assertion or a sparse field's check, and stopped.
    /// The device is still usable.
    AssertionFailed,
    /// The operating system or a driver refused.
    System,
    /// The call cannot be made here: inside a host function, or on a stream that is capturing.
    NotPermitted,
}

/// The finer distinctions that the C interfaces draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// No device can be opened.
    NoDevice,
    /// No device has the number.
    InvalidDevice,
    /// The thread has no context of the Driver API, or the handle names none.
    InvalidContext,
    /// The thread's context has ended.
    ContextDestroyed,
    /// No kernel is registered under the address.
    UnknownKernel,
    /// No variable is registered under the address.
    UnknownSymbol,
    /// The process is the child of one that had used a device.
    Forked,
    /// An allocation failed.
    OutOfMemory,
    /// A bad address, size or setting.
    InvalidValue,
    /// Rows are wider than their pitch.
    InvalidPitch,
    /// A texture of integers is to be filtered.
    InvalidFilter,
    /// A stream, event or kernel cannot be used in this way.
    InvalidHandle,
    /// A grid or block that no kernel could have.
    InvalidShape,
    /// A block, or an amount of shared memory, that this kernel cannot have.
    KernelLimit,
    /// More blocks than can be resident at once.
    CooperativeGridTooLarge,
    /// Arguments that do not fit the parameters.
    ArgumentMismatch,
    /// A name that picks out no one kernel.
    NotFound,
    /// CUDA source that does not compile.
    InvalidSource,
    /// PTX that does not parse or link.
    InvalidPtx,
    /// PTX from a later release.
    PtxVersion,
    /// An image in the program that cannot be read.
    InvalidImage,
    /// A kernel with no machine code for the device.
    NoMachineCode,
    /// A kernel that was built only for later devices.
    NewerTarget,
    /// A kernel that cannot be compiled for now.
    NoCompiler,
    /// Host memory that overlaps some which is registered.
    AlreadyRegistered,
    /// An address at which no registered memory starts.
    NotRegistered,
    /// A call from inside a host function.
    NotPermitted,
    /// Something that this sort of object cannot do.
    NotSupported,
    /// A managed variable that another GPU has.
    UnsharedVariable,
    /// Something that the object cannot do in its present state.
    IllegalState,
    /// A broken rule of stream capture.
    Capture(CaptureError),
    /// A thread recorded a failure, and only it stopped.
    Assertion,
    /// The device has stopped.
    Fault(FaultKind),
    /// A GPU's driver refused, with this number of CUDA's.
    Driver(i32),
    /// The operating system refused.
    System,
}

/// The rules of capture that a call can break.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum CaptureError {
    #[error("this cannot be done during a capture")]
    Unsupported,
    #[error("an earlier error spoiled the capture")]
    Invalidated,
    #[error("the wait would merge two captures")]
    Merge,
    #[error("the capture began on another stream")]
    Unmatched,
    #[error("a stream was forked from the capture and not joined to it again")]
    Unjoined,
    #[error("captured work cannot wait for work outside the capture")]
    Isolation,
    #[error("the legacy stream would have to wait for a stream that is capturing")]
    Implicit,
    #[error("the event was recorded in a capture")]
    CapturedEvent,
    #[error("the capture began on another thread")]
    WrongThread,
}

impl Error {
    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        match self.cause {
            Cause::NoDevice | Cause::InvalidDevice | Cause::Forked => ErrorKind::NoDevice,
            Cause::OutOfMemory => ErrorKind::OutOfMemory,
            Cause::InvalidValue
            | Cause::InvalidPitch
            | Cause::InvalidFilter
            | Cause::InvalidHandle
            | Cause::InvalidContext
            | Cause::ContextDestroyed
            | Cause::AlreadyRegistered
            | Cause::NotRegistered => ErrorKind::InvalidValue,
            Cause::InvalidShape | Cause::KernelLimit | Cause::CooperativeGridTooLarge => {
                ErrorKind::InvalidShape
            }
            Cause::ArgumentMismatch => ErrorKind::ArgumentMismatch,
            Cause::NotFound | Cause::UnknownKernel | Cause::UnknownSymbol => ErrorKind::NotFound,
            Cause::InvalidSource
            | Cause::InvalidPtx
            | Cause::PtxVersion
            | Cause::InvalidImage
            | Cause::NoMachineCode
            | Cause::NewerTarget
            | Cause::NoCompiler => ErrorKind::Compile,
            Cause::Fault(FaultKind::IllegalAddress | FaultKind::MisalignedAddress) => {
                ErrorKind::IllegalAddress
            }
            Cause::Fault(FaultKind::Exit(status)) => ErrorKind::Exited(status),
            Cause::Fault(_) => ErrorKind::KernelFailed,
            Cause::NotPermitted
            | Cause::UnsharedVariable
            | Cause::NotSupported
            | Cause::IllegalState
            | Cause::Capture(_) => ErrorKind::NotPermitted,
            Cause::Assertion => ErrorKind::AssertionFailed,
            Cause::Driver(_) | Cause::System => ErrorKind::System,
        }
    }
}

// `unwrap` and `main` show this form, in which a compiler's diagnostics must keep their lines.
impl std::fmt::Debug for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:?}: {}", self.kind(), self.message)
    }
}

impl Cause {
    /// The cause of `error`.
    pub fn of(error: &Error) -> Self {
        error.cause
    }

    /// An error with this cause.
    #[cold]
    pub fn because(self, message: impl ToString) -> Error {
        Error { cause: self, message: message.to_string().into() }
    }
}

#[doc(hidden)]
impl From<offramp_backend::Error> for Error {
    fn from(error: offramp_backend::Error) -> Self {
        let cause = match &error {
            offramp_backend::Error::OutOfMemory => Cause::OutOfMemory,
            offramp_backend::Error::Compile(CompileError::Unavailable(_)) => Cause::NoCompiler,
            offramp_backend::Error::Compile(_) => Cause::NoMachineCode,
            offramp_backend::Error::Fault(Fault { kind, .. }) => Cause::Fault(*kind),
            offramp_backend::Error::Driver(209, _) => Cause::NoMachineCode,
            offramp_backend::Error::Driver(218, _) => Cause::InvalidPtx,
            offramp_backend::Error::Driver(221, _) => Cause::NoCompiler,
            offramp_backend::Error::Driver(222, _) => Cause::PtxVersion,
            offramp_backend::Error::Driver(status, _) => Cause::Driver(*status),
            offramp_backend::Error::System(_) => Cause::System,
        };
        cause.because(error)
    }
}
