//! Making plain IR of what clang wrote as if for SYCL.
//!
//! Only in that mode does it let variable-length arrays and thread-local variables through.

use std::collections::HashSet;

use super::{drop_attribute, references};
use crate::ir::syntax::{Operand, Term, Word, globals};
use crate::ir::{GLOBAL_SPACE, Module};

const DISCARDABLE: [&str; 4] = ["internal", "private", "linkonce_odr", "available_externally"];

pub(crate) fn undo_sycl(module: &mut Module) {
    drop_unused(module);
    // SYCL forbids recursion.
    drop_attribute(module, "norecurse");
    make_pointers_generic(module);
}

/// The mode writes either nothing or everything, down to the last inline function of each header.
fn drop_unused(module: &mut Module) {
    let is_root = |words: &Operand| !DISCARDABLE.iter().any(|linkage| words.has(linkage));
    let variables = module.variables.iter().filter(|it| !it.value.0.is_empty());
    let variables = variables.filter(|it| is_root(&it.qualifiers)).map(|it| &*it.name);
    let functions = module.functions.iter().filter(|it| !it.blocks.is_empty());
    let functions = functions.filter(|it| is_root(&it.header.operands[0])).map(|it| it.name());
    let aliased = module.tail.iter().flat_map(|it| globals(&it.operands)).map(Word::as_str);

    let (references, mut used) = (references(module), HashSet::<Word>::new());
    let mut pending = Vec::from_iter(variables.chain(functions).chain(aliased));
    while let Some(name) = pending.pop() {
        if used.insert(name.into()) {
            pending.extend(references.get(name).into_iter().flatten().map(|it| it.as_str()));
        }
    }
    module.variables.retain(|it| used.contains(&it.name));
    module.functions.retain(|it| used.contains(it.name()));
}

/// SYCL's variables are in global memory by name, and those of other files by default.
fn make_pointers_generic(module: &mut Module) {
    let global = Term::address_space(GLOBAL_SPACE);
    let mut drop_space = |Operand(terms): &mut Operand| terms.retain(|term| *term != global);
    let headers = module.functions.iter_mut().map(|it| &mut it.header).chain(&mut module.head);
    let variables = module.variables.iter_mut().flat_map(|it| [&mut it.qualifiers, &mut it.ty]);
    headers
        .flat_map(|it| &mut it.operands)
        .chain(variables)
        .for_each(|it| it.walk(&mut drop_space));
    module.walk_uses(drop_space);

    let mend_cast = |operator: &mut Word, operands: &[Operand]| {
        if operator == "addrspacecast" && !operands.iter().any(|it| it.has("addrspace")) {
            *operator = "bitcast".into();
        }
    };
    module.instructions().for_each(|it| mend_cast(&mut it.opcode, &it.operands));
    module.walk_uses(|Operand(terms)| {
        for index in 1..terms.len() {
            let (before, list) = terms.split_at_mut(index);
            mend_cast(&mut before[index - 1].word, &list[0].operands);
        }
    });
}
