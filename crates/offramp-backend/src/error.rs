//! What the runtime cannot foresee.

use offramp_abi::compile::CompileError;

/// The result of a call to a back end.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. Apart from a fault, it queued nothing and harmed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// There is not enough memory.
    #[error("out of memory")]
    OutOfMemory,
    /// The kernel or module has no machine code for this device.
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// The device has stopped.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// A GPU's driver refused, with this number of CUDA's and these words.
    #[error("{1}")]
    Driver(i32, String),
    /// The operating system refused, for the reason given.
    #[error("{0}")]
    System(String),
}

/// A failure of running code, which stops the whole device.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    /// What sort it is.
    pub kind: FaultKind,
    /// One line for the user, with what is known of the kernel, the block and the address. The back
    /// end does not print it.
    pub message: String,
}

/// The sorts of [`Fault`] that programs tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// An access to memory that is not there.
    IllegalAddress,
    /// An access that is not aligned to its size.
    MisalignedAddress,
    /// A thread ran out of stack.
    StackOverflow,
    /// A failed `assert`. CUDA's message for it has been printed.
    Assert,
    /// A call of `exit`, with its status.
    Exit(i32),
    /// A call of `abort`.
    Abort,
    /// A `trap`, or any other failure.
    Trap,
    /// One that only a GPU has, by CUDA's number.
    Driver(i32),
}
