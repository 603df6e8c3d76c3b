//! Asking for a kernel's machine code, in this process or in another.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Turns PTX into machine code for the CPU device.
pub trait Compiler: Send + Sync {
    /// Changes whenever the code for the same request might. It is part of every cache key.
    fn identity(&self) -> String;

    /// Compiles one kernel.
    fn compile(&self, request: &Request) -> Result<Compiled, CompileError>;
}

/// One PTX file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    /// What messages call it.
    pub name: String,
    /// The PTX.
    pub text: Arc<str>,
}

/// Everything that a kernel's machine code depends on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// The files of the module, in link order.
    pub units: Vec<Unit>,
    /// The kernel's position among the linked module's kernels.
    pub kernel: u32,
    /// Threads in a block, along x, y and z.
    pub block: [u32; 3],
    /// `native`, or LLVM's name for a CPU, such as `x86-64-v3`.
    pub cpu: String,
    /// The form wanted. A kernel that cannot run warp-wide comes back in the one-lane form.
    pub form: Form,
}

/// How a kernel's threads map to the CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    /// A warp at a time, in vector registers: [`PHASES`](crate::kernel::PHASES), and
    /// [`RESUME`](crate::kernel::RESUME) if the kernel can suspend.
    WarpWide,
    /// A thread at a time, each on its own fiber: [`THREAD`](crate::kernel::THREAD).
    OneLane,
}

/// A kernel's machine code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Compiled {
    /// A position-independent ELF relocatable object with no writable data. It imports the
    /// [`Service`](crate::kernel::Service)s, and the C and compiler-support functions that LLVM
    /// calls where the CPU lacks an instruction.
    pub object: Vec<u8>,
    /// The form it is in.
    pub form: Form,
    /// Whether it ever calls [`Service::Suspend`](crate::kernel::Service::Suspend).
    pub suspends: bool,
    /// The size of [`Block::frame`](crate::kernel::Block::frame).
    pub frame_bytes: u64,
    /// The local memory of one thread, not counting recursion.
    pub local_bytes: u64,
}

/// Why a kernel has no machine code, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{0}")]
pub struct CompileError(pub String);
