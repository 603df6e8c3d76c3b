//! A thin layer over LLVM's C interface, and the only `unsafe` code in this crate.
//!
//! inkwell gives scalars and vectors different Rust types, which would make every lowering rule be
//! written twice. Here there is one handle for values, and LLVM's verifier checks their types.
//!
//! Every `unsafe` block rests on *the handle rule*: a [`Val`], [`Ty`] or [`Label`] is used only with
//! the [`Module`] that made it, while that lives. Handles are neither `Send` nor public, and a
//! compilation has a thread to itself on which it lowers one module at a time and keeps no handle.

mod assembly;
mod builder;
mod control;
mod debug;
mod functions;
mod gpu;
mod library;
mod module;
mod target;
mod values;

pub use builder::{Builder, Memory};
pub use control::Variable;
pub use gpu::Piece;
pub use library::{file, look_first_in, open};
pub use llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMAtomicRMWBinOp as Update, LLVMIntPredicate as IntTest,
    LLVMOpcode as Opcode, LLVMRealPredicate as FloatTest,
};
pub use module::{Alias, Linkage, Module};
pub use target::Target;
pub use values::{Label, Ty, Val};
