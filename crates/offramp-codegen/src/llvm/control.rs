//! Control flow, and variables that LLVM later turns into values.

use super::builder::UNNAMED;
use super::functions::*;
use super::{Builder, Label, Memory, Ty, Val};

/// How much likelier the expected side of a branch is said to be.
const ODDS: u64 = 2000;

#[derive(Clone, Copy)]
pub struct Variable {
    pub ty: Ty,
    pub pointer: Val,
    pub memory: Memory,
}

impl Builder<'_> {
    pub fn go_on_at(&self, label: Label) {
        // SAFETY: the handle rule.
        unsafe { LLVMPositionBuilderAtEnd(self.raw, label.0) }
    }

    pub fn here(&self) -> Label {
        // SAFETY: the builder always has a position.
        Label(unsafe { LLVMGetInsertBlock(self.raw) })
    }

    /// Emits straight-line code at the start of the function.
    pub fn in_entry<T>(&self, emit: impl FnOnce() -> T) -> T {
        let here = self.here();
        // SAFETY: the entry block's jump is never removed while the function is built.
        let (was_in_entry, line) = unsafe {
            let line = LLVMGetCurrentDebugLocation2(self.raw);
            LLVMPositionBuilderBefore(self.raw, self.entry_end.0);
            (LLVMGetInstructionParent(self.entry_end.0) == here.0, line)
        };
        let result = emit();
        if !was_in_entry {
            self.go_on_at(here);
        }
        // SAFETY: the line is null, or what the builder had before it moved.
        unsafe { LLVMSetCurrentDebugLocation2(self.raw, line) };
        result
    }

    pub fn jump(&self, to: Label) {
        // SAFETY: the handle rule.
        unsafe { LLVMBuildBr(self.raw, to.0) };
    }

    /// Jumps to a new label, and goes on there.
    pub fn mark(&self) -> Label {
        let label = self.label();
        self.jump(label);
        self.go_on_at(label);
        label
    }

    /// `expected` is the value that the condition nearly always has.
    pub fn branch(&self, condition: Val, expected: Option<bool>, then: Label, otherwise: Label) {
        // SAFETY: the handle rule.
        let branch = Val(unsafe { LLVMBuildCondBr(self.raw, condition.0, then.0, otherwise.0) });
        if let Some(expected) = expected {
            let weight = |side| self.number(32, if side == expected { ODDS } else { 1 });
            self.annotate(
                branch,
                "prof",
                &[self.text("branch_weights"), weight(true), weight(false)],
            );
        }
    }

    /// Jumps if the condition holds, and otherwise goes on.
    pub fn jump_if(&self, condition: Val, expected: Option<bool>, to: Label) {
        let onward = self.label();
        self.branch(condition, expected, to, onward);
        self.go_on_at(onward);
    }

    pub fn switch(&self, value: Val, cases: &[(u32, Label)], otherwise: Label) {
        // SAFETY: the handle rule; cases are added to the switch just made.
        unsafe {
            let switch = LLVMBuildSwitch(self.raw, value.0, otherwise.0, cases.len() as u32);
            cases.iter().for_each(|&(case, label)| LLVMAddCase(switch, self.i32(case).0, label.0));
        }
    }

    /// Ends the current block with code that is never reached.
    pub fn unreachable(&self) {
        // SAFETY: the builder always has a position.
        unsafe { LLVMBuildUnreachable(self.raw) };
    }

    pub fn when(&self, condition: Val, expected: Option<bool>, then: impl FnOnce()) {
        let mut then = Some(then);
        self.choose(condition, expected, |holds| {
            then.take_if(|_| holds).into_iter().for_each(|then| then());
            Vec::new()
        });
    }

    /// Emits `side(true)` and `side(false)` as the two sides of a branch, and merges their values.
    pub fn choose(
        &self,
        condition: Val,
        expected: Option<bool>,
        mut side: impl FnMut(bool) -> Vec<Val>,
    ) -> Vec<Val> {
        if condition.is_ones() || condition == condition.ty().zero() {
            return side(condition.is_ones());
        }
        let [then, otherwise, join] = [(); 3].map(|()| self.label());
        self.branch(condition, expected, then, otherwise);
        let [(a, a_end), (b, b_end)] = [(then, true), (otherwise, false)].map(|(label, holds)| {
            self.go_on_at(label);
            let ending = (side(holds), self.here());
            self.jump(join);
            ending
        });
        self.go_on_at(join);
        let merge = |(a, b): (Val, Val)| {
            let phi = self.phi(a, a_end);
            add_incoming(phi, b, b_end);
            phi
        };
        a.into_iter().zip(b).map(merge).collect()
    }

    /// A loop whose parameters start as `first`. `body` tells whether to run it again, and with which.
    pub fn iterate(&self, first: &[Val], body: impl FnOnce(&[Val]) -> (Val, Vec<Val>)) {
        let (before, start) = (self.here(), self.mark());
        let params = Vec::from_iter(first.iter().map(|&value| self.phi(value, before)));
        let (again, next) = body(&params);
        params.into_iter().zip(next).for_each(|(phi, it)| add_incoming(phi, it, self.here()));
        self.jump_if(again, None, start);
    }

    fn phi(&self, value: Val, from: Label) -> Val {
        // SAFETY: the handle rule.
        let phi = Val(unsafe { LLVMBuildPhi(self.raw, value.ty().0, UNNAMED) });
        add_incoming(phi, value, from);
        phi
    }

    pub fn variable(&self, ty: Ty) -> Variable {
        let pointer = self.in_entry(|| self.allocate(ty, self.i32(1), 8));
        Variable { ty, pointer, memory: Memory::state(1) }
    }

    pub fn variable_with(&self, value: Val) -> Variable {
        let variable = self.variable(value.ty());
        self.set(variable, value);
        variable
    }

    pub fn get(&self, variable: Variable) -> Val {
        self.load(variable.ty, variable.pointer, variable.memory)
    }

    pub fn set(&self, variable: Variable, value: Val) {
        assert!(value.ty() == variable.ty, "a variable is given a value of another type");
        self.store(value, variable.pointer, variable.memory);
    }

    /// Returns the new value.
    pub fn change(&self, variable: Variable, change: impl FnOnce(Val) -> Val) -> Val {
        let new = change(self.get(variable));
        self.set(variable, new);
        new
    }
}

fn add_incoming(phi: Val, mut value: Val, mut from: Label) {
    // SAFETY: the handle rule; callers pass what `Builder::phi` made, and each list has one entry.
    unsafe { LLVMAddIncoming(phi.0, &mut value.0, &mut from.0, 1) }
}
