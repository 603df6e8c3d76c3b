//! `__shared__` variables: those that only nvcc defines, and initialisers that hold their addresses.

use std::collections::{HashMap, HashSet};

use super::module::{Module, Variable};
use super::operands::{Prologue, Replacement};
use super::syntax::{Operand, Word, attribute};
use super::{GLOBAL_SPACE, SHARED_SPACE};

/// Marks an `extern __shared__` variable that was respelt as an `extern __device__` one.
pub(crate) const SECTION: &str = "offramp.shared";

/// Puts those back in shared memory, and defines all but the arrays of unknown size.
pub(super) fn define_marked(module: &mut Module) {
    let is_marked = |variable: &Variable| variable.section() == Some(SECTION);
    module.move_variables(GLOBAL_SPACE, SHARED_SPACE, is_marked);
    for variable in module.variables.iter_mut().filter(|it| is_marked(it)) {
        variable.attributes.retain(|it| !it.has("section"));
        if !variable.ty.to_string().starts_with("[0 x") {
            variable.qualifiers = Operand::parse(&format!("internal addrspace({SHARED_SPACE})"));
            variable.value = Operand::parse("undef");
        }
    }
}

struct Constants(HashMap<Word, Variable>);

impl Replacement for Constants {
    fn has(&self, global: &str) -> bool {
        self.0.contains_key(global)
    }

    fn value(&self, global: &str, prologue: &mut Prologue) -> Word {
        let Variable { ty, value, attributes, .. } = &self.0[global];
        let align = attribute(attributes, "align").unwrap_or("8");
        let copy = prologue.compute(&format!("alloca {ty}, align {align}"));
        prologue.add(&format!("store {ty} {value}, ptr {copy}, align {align}"));
        copy
    }
}

/// clang fills a local array or structure by copying it from a constant. But each block has its own
/// shared memory, so PTX allows no such address in a constant. Each function builds its own copy.
pub(super) fn build_constants_on_the_stack(module: &mut Module) {
    let shared = module.variables.iter().filter(|variable| variable.is_in_space(SHARED_SPACE));
    let shared: HashSet<_> = shared.map(|variable| variable.name.clone()).collect();
    // One whose address another variable holds must outlive any function.
    let held: HashSet<_> =
        module.variables.iter().flat_map(|variable| variable.value.globals()).cloned().collect();
    let constants =
        module.variables.extract_if(.., |Variable { name, qualifiers, value, .. }| {
            qualifiers.has("private")
                && !qualifiers.has("addrspace")
                && !held.contains(name)
                && value.globals().any(|name| shared.contains(name))
        });
    let constants = Constants(constants.map(|it| (it.name.clone(), it)).collect());
    if !constants.0.is_empty() {
        module.functions.iter_mut().for_each(|function| constants.replace_in(function));
    }
}
