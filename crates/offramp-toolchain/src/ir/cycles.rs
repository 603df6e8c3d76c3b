//! Variables that point to themselves, or to each other. PTX can name only what came before, so a
//! constructor gives them their values.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::module::{Module, Variable};
use super::syntax::{Operand, Word};

const CONSTRUCTOR: &str = "@offramp.cycles";

/// The IR must have been optimised, or the optimiser would put the values back.
pub(super) fn break_cycles(module: &mut Module) {
    let (cut, mut stores) = (closing_cycles(&module.variables), String::new());
    for variable in module.variables.iter_mut().filter(|variable| cut.contains(&variable.name)) {
        let value = std::mem::replace(&mut variable.value, Operand::parse("zeroinitializer"));
        let _ = writeln!(stores, "  store {} {value}, ptr {}, align 1", variable.ty, variable.name);
        variable.is_constant = false;
    }
    if !cut.is_empty() {
        module.append(&format!("define internal void {CONSTRUCTOR}() {{\n{stores}  ret void\n}}"));
        module.set_constructor(CONSTRUCTOR, 1);
    }
}

/// Some variables without whose values there is no cycle.
fn closing_cycles(variables: &[Variable]) -> HashSet<Word> {
    let values: HashMap<_, _> = variables.iter().map(|it| (&it.name, &it.value)).collect();
    let named_by = |name| values[name].globals().filter(|name| values.contains_key(name));
    let (mut cut, mut entered, mut finished) = (HashSet::new(), HashSet::new(), HashSet::new());
    for root in variables.iter().map(|variable| &variable.name) {
        let mut path = Vec::from_iter(entered.insert(root).then(|| (root, named_by(root))));
        while let Some((name, others)) = path.last_mut() {
            match others.next() {
                Some(other) if entered.insert(other) => path.push((other, named_by(other))),
                Some(other) => cut.extend((!finished.contains(other)).then(|| name.clone())),
                None => finished.extend(path.pop().map(|(name, _)| name)),
            }
        }
    }
    cut
}
