//! Variables, which become the results of branches and the parameters of loops as those are built.

use std::collections::BTreeMap;

use cranelift_entity::{PrimaryMap, entity_impl};

use super::{Builder, State};
use crate::vector::Value;

/// It can be used in the region where it was made, and in branches and loops inside that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable(u32);
entity_impl!(Variable);

/// A variable's value, and the depth of the open region in which it got that.
type Binding = (Value, usize);

#[derive(Default)]
pub struct Variables {
    current: PrimaryMap<Variable, Binding>,
    /// For each open region, what the outer variables that it has changed were before.
    shadowed: Vec<BTreeMap<Variable, Binding>>,
    /// The depths of the open regions that are bodies of loops.
    loops: Vec<usize>,
}

/// A variable that a region has changed, or for a loop, used.
pub struct Change {
    pub before: Value,
    pub after: Value,
}

impl Variables {
    pub fn open(&mut self, is_loop: bool) {
        self.loops.extend(is_loop.then_some(self.shadowed.len()));
        self.shadowed.push(BTreeMap::new());
    }

    /// Undoes what the innermost region did.
    pub fn close(&mut self) -> BTreeMap<Variable, Change> {
        let shadowed = self.shadowed.pop().unwrap_or_default();
        self.loops.pop_if(|depth| *depth == self.shadowed.len());
        let undo = |(variable, before): (Variable, Binding)| {
            let (after, _) = std::mem::replace(&mut self.current[variable], before);
            (variable, Change { before: before.0, after })
        };
        shadowed.into_iter().map(undo).collect()
    }

    fn bind(&mut self, variable: Variable, binding: Binding) {
        let before = std::mem::replace(&mut self.current[variable], binding);
        if before.1 < binding.1 {
            self.shadowed[binding.1].insert(variable, before);
        }
    }
}

impl State {
    /// Makes the variable a parameter of each loop that has been entered since it got its value.
    fn carry_in(&mut self, variable: Variable) -> Value {
        let (value, depth) = self.variables.current[variable];
        let entered = self.variables.loops.partition_point(|&body| body <= depth);
        for index in entered..self.variables.loops.len() {
            let body = self.variables.loops[index];
            let param = self.define_at(body, self.kernel.ty(value));
            self.open[body].1.params.push(param);
            self.facts[param].variable = Some(variable);
            self.variables.bind(variable, (param, body));
        }
        self.variables.current[variable].0
    }
}

impl Builder {
    pub fn variable(&self, value: Value) -> Variable {
        let state = &mut *self.0.borrow_mut();
        state.variables.current.push((value, state.open.len() - 1))
    }

    pub fn get(&self, variable: Variable) -> Value {
        self.0.borrow_mut().carry_in(variable)
    }

    pub fn set(&self, variable: Variable, value: Value) {
        let state = &mut *self.0.borrow_mut();
        state.carry_in(variable);
        state.variables.bind(variable, (value, state.open.len() - 1));
    }

    /// Returns the new value.
    pub fn change(&self, variable: Variable, change: impl FnOnce(Value) -> Value) -> Value {
        let new = change(self.get(variable));
        self.set(variable, new);
        new
    }
}
