//! A typed SSA form that describes one thread, with its analyses and transforms, and the
//! [vector IR](vector) that a block of such threads becomes.
//!
//! Internal to offramp: nothing here is stable. This crate knows nothing of PTX's syntax or of LLVM.
//!
//! It is far smaller than PTX: the translator spells each instruction in a few total operations,
//! so that its meaning is written once and analyses see through it.
//!
//! Code that builds or rewrites a function may treat values as variables, defining one several
//! times or using it where no definition dominates, and then call [`Function::rebuild_ssa`].

#[expect(missing_docs, reason = "a comment is there where the name does not say it")]
pub mod analysis;
mod cfg;
mod function;
#[expect(missing_docs, reason = "as above")]
pub mod geometry;
mod op;
mod parse;
mod print;
mod ssa;
#[expect(missing_docs, reason = "as above")]
pub mod transform;
#[expect(missing_docs, reason = "as above")]
pub mod vector;
mod verify;

pub use cfg::Cfg;
pub use function::*;
pub use op::*;
pub use parse::ParseError;
pub use verify::{VerifyError, verify, verify_function};

/// The most instructions and blocks in a kernel and its callees.
pub const MAX_OPERATIONS: usize = 1 << 22;
