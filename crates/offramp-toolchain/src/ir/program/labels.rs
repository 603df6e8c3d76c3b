//! Computed `goto`. PTX cannot take a label's address, so each label gets a number, and the jump
//! becomes a `switch`.

use std::collections::{BTreeSet, HashMap};

use crate::ir::Module;
use crate::ir::module::Block;
use crate::ir::syntax::{Operand, Statement, Word};

pub(in crate::ir) fn number_labels(module: &mut Module) {
    let mut numbers = HashMap::<(Word, Word), usize>::new();
    let mut number_of = |function: &str, label: &str| {
        let next = numbers.len() + 1;
        *numbers.entry((function.into(), label.into())).or_insert(next)
    };
    for function in &mut module.functions {
        let name = function.name().to_owned();
        // clang sends all of a function's computed jumps through one block.
        let is_jump = |block: &&mut Block| {
            block.instructions.last().is_some_and(|last| last.opcode == "indirectbr")
        };
        let Some(block) = function.blocks.iter_mut().find(is_jump) else { continue };
        let jump = block.instructions.pop().unwrap_or_default();
        let [address, targets, ..] = &jump.operands[..] else { continue };
        let labels = targets.0.iter().flat_map(|list| &list.operands).map(Operand::last);
        let case = |label| format!(" i64 {}, label {label}", number_of(&name, label));
        let cases = String::from_iter(BTreeSet::from_iter(labels).into_iter().map(case));
        block.instructions.extend([
            Statement::parse(&format!("%offramp.label = ptrtoint {address} to i64")),
            Statement::parse(&format!("switch i64 %offramp.label, label %offramp.stray [{cases}]")),
        ]);
        let instructions = ["call void @llvm.trap()", "unreachable"].map(Statement::parse).into();
        function.blocks.push(Block { label: "offramp.stray:".into(), instructions });
    }
    module.walk_uses(|Operand(terms)| {
        if let Some(index) = terms.iter().position(|term| term.word == "blockaddress")
            && let [function, label] = &terms[index].operands[..]
        {
            let number = number_of(function.last(), label.last());
            terms.splice(
                index..=index,
                Operand::parse(&format!("inttoptr (i64 {number} to ptr)")).0,
            );
        }
    });
}
