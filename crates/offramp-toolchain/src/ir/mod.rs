//! Editing the text of clang's unoptimised LLVM IR.
//!
//! LLVM prints one global or one instruction on a line, and escapes quotes within strings, so what
//! a user wrote cannot be mistaken for the patterns here.

mod cycles;
mod device;
mod host;
mod managed;
mod on_device;
mod relocatable;
mod syntax;

pub(crate) use cycles::break_cycles;
pub(crate) use device::unite_statics;
pub(crate) use host::complete;
pub(crate) use managed::managed_variables;
pub(crate) use on_device::{holder, loader};

/// Drops the opening comment, which holds the file's name unescaped.
fn body(ir: &str) -> &str {
    &ir[ir.rfind("\nsource_filename = ").unwrap_or(0)..]
}
