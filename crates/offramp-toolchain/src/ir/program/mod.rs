//! The edits for a whole C or C++ program, which may use what PTX has no word for.
//!
//! The `__offramp_` functions that they call are in `libc/threads.h`.

mod demote;
mod intrinsics;
pub(super) mod jumps;
pub(super) mod labels;
mod objects;
pub(super) mod stack;
mod sycl;
pub(super) mod thread_locals;
mod uses;
pub(super) mod varargs;

use std::collections::HashMap;

pub(crate) use objects::{holder, loader, places_named_in};
pub(crate) use sycl::undo_sycl;
pub(crate) use uses::{Places, first_uses, host_assembly};

use super::Module;
use super::syntax::{Statement, Word, globals};

/// Edits a file before it is optimised.
pub(crate) fn mend_program(module: &mut Module) {
    varargs::pass_structures_whole(module);
    super::mend(module, &[]);
    intrinsics::define_intrinsics(module);
    labels::number_labels(module);
    thread_locals::copy_for_each_thread(module);
    stack::move_to_heap(module);
    jumps::add_landings(module);
}

/// And afterwards.
pub(crate) fn finish_program(module: &mut Module) {
    jumps::lower_landings(module);
    super::cycles::break_cycles(module);
}

/// The function that an instruction calls, if any.
fn callee(instruction: &Statement) -> &str {
    instruction.call().filter(|_| instruction.opcode == "call").map_or("", |call| &call.word)
}

fn is_lifetime_marker(instruction: &Statement) -> bool {
    callee(instruction).starts_with("@llvm.lifetime.")
}

/// Adds those of these declarations, one to a line, that the module lacks.
fn declare(module: &mut Module, declarations: &str) {
    for line in declarations.lines() {
        let header = Statement::parse(line.trim());
        if header.call().is_some_and(|call| module.function(&call.word).is_none()) {
            module.append(line.trim());
        }
    }
}

/// Takes an attribute from every function and call. A string takes its place, since a group of
/// attributes may not be empty.
fn drop_attribute(module: &mut Module, name: &str) {
    let groups = module.tail.iter_mut().filter(|it| it.opcode == "attributes");
    for group in groups.flat_map(|it| &mut it.operands) {
        group.walk(&mut |attributes| {
            for term in attributes.0.iter_mut().filter(|term| term.word == name) {
                term.word = format!("\"was-{name}\"").into();
            }
        });
    }
}

/// The globals that each function and variable names.
fn references(module: &Module) -> HashMap<&str, Vec<&Word>> {
    let variables = module.variables.iter().map(|it| (&*it.name, it.value.globals().collect()));
    let functions = module.functions.iter().map(|function| {
        let statements = function.instructions().chain([&function.header]);
        (function.name(), statements.flat_map(|it| globals(&it.operands)).collect())
    });
    variables.chain(functions).collect()
}
