//! Editing clang's unoptimised LLVM IR where nvcc means something else.
//!
//! A file is parsed once into a [`Module`], each edit changes that, and it is printed for clang to
//! finish. `tests/ir` has a file test of each edit.

mod alignment;
mod arguments;
mod constants;
mod conversions;
mod cycles;
mod debug;
mod host;
mod indices;
mod managed;
mod module;
mod operands;
mod program;
mod references;
mod registration;
mod relocatable;
mod shared;
mod symbols;
mod syntax;
#[cfg(test)]
mod tests;
mod wide_conversions;

pub(crate) use constants::{declared_constants, move_tables_to_global_memory};
pub(crate) use debug::add_device_lines;
pub(crate) use host::{announce_target, complete};
pub(crate) use indices::{copy_indices, may_lend_indices};
pub(crate) use managed::managed_variables;
pub(crate) use module::Module;
pub(crate) use program::{
    Places, finish_program, first_uses, holder, host_assembly, loader, mend_program,
    places_named_in, undo_sycl,
};
pub(crate) use registration::{Registered, register_extern_definitions};
pub(crate) use relocatable::SECTION as RELOCATABLE_SECTION;
pub(crate) use shared::SECTION as SHARED_SECTION;
pub(crate) use symbols::{defines_all, drop_spare_variables};

const GLOBAL_SPACE: u32 = 1;
const SHARED_SPACE: u32 = 3;
const CONSTANT_SPACE: u32 = 4;

/// Makes the device half of a CUDA file mean what it would to nvcc. The host uses the `registered`
/// variables.
pub(crate) fn mend_device(module: &mut Module, registered: &[String]) {
    indices::read_registers(module);
    shared::define_marked(module);
    references::make_variables(module);
    mend(module, registered);
    alignment::keep_accesses_whole(module);
    debug::declare_variables(module);
}

fn mend(module: &mut Module, registered: &[String]) {
    arguments::pass_objects_by_address(module);
    constants::move_to_global_memory(module);
    symbols::export(module, registered);
    shared::build_constants_on_the_stack(module);
    conversions::use_cvt(module);
    wide_conversions::define(module);
}
