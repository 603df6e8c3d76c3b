//! Editing the text of clang's unoptimised LLVM IR.
//!
//! LLVM prints one global or one instruction on a line, and escapes quotes within strings, so what
//! a user wrote cannot be mistaken for the patterns here.

mod device;
mod host;
mod managed;
mod relocatable;
mod syntax;

pub(crate) use device::unite_statics;
pub(crate) use host::complete;
pub(crate) use managed::managed_variables;

/// Drops the opening comment, which holds the file's name unescaped.
fn body(ir: &str) -> &str {
    &ir[ir.rfind("\nsource_filename = ").unwrap_or(0)..]
}
