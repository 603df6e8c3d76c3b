//! `const __device__` variables.
//!
//! clang defines one in constant memory, but declares it in global memory, where CUDA has it. Only
//! a variable that is written `__constant__` belongs in the former, and the macro annotates those.

use std::collections::{BTreeSet, HashSet};

use super::module::{Module, Variable};
use super::symbols::without_suffix;
use super::syntax::Word;
use super::{CONSTANT_SPACE, GLOBAL_SPACE};

const ANNOTATIONS: &str = "@llvm.global.annotations";

/// Moves those that other files can name. Also drops the annotations, which would keep their
/// variables from being optimised away.
pub(super) fn move_to_global_memory(module: &mut Module) {
    move_where(module, |Variable { qualifiers, .. }| {
        qualifiers.0[0].word == "dso_local" && qualifiers.has("externally_initialized")
    });
    module.take_variable(ANNOTATIONS);
}

/// Moves even those that no other file can name, for a file whose constant memory is full.
pub(crate) fn move_tables_to_global_memory(module: &mut Module) {
    move_where(module, |variable| !variable.qualifiers.has("external"));
}

/// The variables that are written `__constant__`. A `static` one may get its `registered` name.
pub(crate) fn declared_constants(module: &Module, registered: &[String]) -> BTreeSet<String> {
    let mut names = BTreeSet::from_iter(annotated(module).iter().map(|name| name[1..].to_owned()));
    let renamed = registered.iter().filter(|name| names.contains(without_suffix(name)));
    names.extend(Vec::from_iter(renamed.cloned()));
    names
}

fn annotated(module: &Module) -> HashSet<Word> {
    module.variable(ANNOTATIONS).iter().flat_map(|list| list.value.globals()).cloned().collect()
}

fn move_where(module: &mut Module, is_chosen: impl Fn(&Variable) -> bool) {
    let annotated = annotated(module);
    module.move_variables(CONSTANT_SPACE, GLOBAL_SPACE, |variable| {
        is_chosen(variable) && !annotated.contains(&variable.name)
    });
}
