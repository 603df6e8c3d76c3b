//! Parses and links PTX, and translates it to [the IR](offramp_ir).
//!
//! Internal to offramp: only the format of an [`image`] is stable. This crate knows nothing of LLVM or of devices.

mod declarations;
mod error;
mod extract;
pub mod image;
mod legality;
mod limits;
mod lines;
mod link;
pub mod names;
mod program;
mod syntax;
mod translate;

pub use error::Error;
pub use legality::MemoryLimits;
pub use limits::TEXT_BYTES;
pub use lines::{Location, source_lines, source_text};
pub use link::{
    Binding, Merged, SpacedShared, Symbol, THREAD_STATE_BYTES, add_unwinding, check_text_size,
    symbols, undefined_callee,
};
pub use program::{KernelSignature, Parameter, ParameterKind, Program, Relocation, Variable};

/// After a file's `.target`, this gives its kernels warps of 64 lanes. NVIDIA's PTX has no such thing.
pub const WAVE64: &str = "wave64";
