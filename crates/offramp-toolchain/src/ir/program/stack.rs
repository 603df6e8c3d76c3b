//! Variable-length arrays, `alloca` and large local variables.
//!
//! A GPU's stack is a small part of the host's. So these come from the heap, and the C library keeps
//! them in a stack for each thread.

use std::collections::{HashMap, HashSet};

use super::{callee, declare, is_lifetime_marker};
use crate::ir::Module;
use crate::ir::module::Function;
use crate::ir::syntax::{Operand, Statement, Term, Word};

/// The largest variable that stays on the stack.
const MOST_BYTES: u64 = 16 << 10;

const LIBRARY: &str = "declare noalias ptr @__offramp_stack_allocate(i64, i64, i64)
    declare ptr @__offramp_stack_save()
    declare void @__offramp_stack_restore(ptr)";

pub(in crate::ir) fn move_to_heap(module: &mut Module) {
    let mut sizes = Sizes { types: &module.head, known: HashMap::new() };
    let moved = module.functions.iter_mut().map(|function| move_variables(function, &mut sizes));
    if moved.fold(false, |any, moved| any | moved) {
        let names = [("stacksave", "save"), ("stackrestore", "restore")].map(|(old, new)| {
            (format!("@llvm.{old}.p0").into(), format!("@__offramp_stack_{new}").into())
        });
        module.replace_uses(&names.into());
        declare(module, LIBRARY);
    }
}

/// Tells whether the function had any.
fn move_variables(function: &mut Function, sizes: &mut Sizes<'_>) -> bool {
    // A coroutine's variables outlive its return.
    if function.instructions().any(|it| callee(it) == "@llvm.coro.id") {
        return false;
    }
    let mut moved = HashSet::new();
    for variable in function.instructions_mut().filter(|it| it.opcode == "alloca") {
        let ty = &variable.operands[0];
        let count = variable.operands.get(1).filter(|it| !it.has("align"));
        if count.is_some() || sizes.at_least(&ty.0) > MOST_BYTES {
            let (name, count) = (variable.result.clone(), count.map_or("1", Operand::last));
            let align = variable.attribute("align").unwrap_or("1");
            let arguments = format!("i64 {count}, {}, i64 {align}", size_of(ty));
            *variable = Statement::parse(&format!(
                "{name} = call ptr @__offramp_stack_allocate({arguments})"
            ));
            moved.insert(name);
        }
    }
    if moved.is_empty() {
        return false;
    }
    for block in &mut function.blocks {
        block.instructions.retain(|it| {
            let mut arguments = it.call().into_iter().flat_map(|call| &call.operands);
            !(is_lifetime_marker(it) && arguments.any(|it| moved.contains(it.last())))
        });
        if block.instructions.last().is_some_and(|last| last.opcode == "ret") {
            let restore =
                Statement::parse("call void @__offramp_stack_restore(ptr %offramp.stack)");
            block.instructions.insert(block.instructions.len() - 1, restore);
        }
    }
    let save = Statement::parse("%offramp.stack = call ptr @__offramp_stack_save()");
    function.blocks[0].instructions.insert(0, save);
    true
}

/// A constant `i64`, which LLVM works out.
pub(super) fn size_of(ty: &Operand) -> String {
    format!("i64 ptrtoint (ptr getelementptr ({ty}, ptr null, i32 1) to i64)")
}

struct Sizes<'a> {
    types: &'a [Statement],
    known: HashMap<Word, u64>,
}

impl Sizes<'_> {
    /// The size of a type without its padding.
    fn at_least(&mut self, ty: &[Term]) -> u64 {
        match ty {
            [count, times, element @ ..] if times.word == "x" => {
                self.at_least(element).saturating_mul(count.word.parse().unwrap_or(0))
            }
            [list, ..] if list.word.is_empty() => {
                list.operands.iter().fold(0, |sum, part| sum.saturating_add(self.at_least(&part.0)))
            }
            [name, ..] if name.word.starts_with('%') => {
                if !self.known.contains_key(&name.word) {
                    let definition = self.types.iter().find(|it| it.result == name.word);
                    let size = definition.map_or(0, |it| self.at_least(&it.operands[0].0));
                    self.known.insert(name.word.clone(), size);
                }
                self.known[&name.word]
            }
            [scalar, ..] => match &*scalar.word {
                "ptr" | "double" => 8,
                "float" => 4,
                other => other[1..].parse().map_or(2, |bits: u64| bits / 8),
            },
            [] => 0,
        }
    }
}
