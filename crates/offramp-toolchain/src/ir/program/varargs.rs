//! Structures that a program for the device passes to a variadic function.
//!
//! clang passes a structure's fields one by one, which loses its padding and its alignment, while
//! `va_arg` reads it whole. So such a call is made to pass the bytes, at a multiple of 8, which is
//! where `include/offramp/on_device/va_arg.h` looks for them.

use std::collections::HashMap;

use crate::ir::Module;
use crate::ir::syntax::{Operand, Statement};

/// The module's types and one function's values, by name.
struct Definitions<'a> {
    types: &'a HashMap<&'a str, &'a Statement>,
    values: HashMap<&'a str, &'a Statement>,
}

/// The IR must not have been optimised.
pub(in crate::ir) fn pass_structures_whole(module: &mut Module) {
    let types = &module.head.iter().map(|it| (&*it.result, it)).collect();
    for function in &mut module.functions {
        if function.instructions().all(|it| fixed_parameters(it).is_none()) {
            continue;
        }
        let values = function.instructions().map(|it| (&*it.result, it)).collect();
        let definitions = Definitions { types, values };
        let mended = Vec::from_iter(function.instructions().map(|it| definitions.arguments(it)));
        for (instruction, arguments) in function.instructions_mut().zip(mended) {
            if let Some((call, arguments)) = instruction.call_mut().zip(arguments) {
                call.operands = arguments;
            }
        }
    }
}

/// A variadic call reads `call TYPE (PARAMETERS, ...) CALLEE(ARGUMENTS)`.
fn fixed_parameters(instruction: &Statement) -> Option<usize> {
    let terms = &instruction.operands.first().filter(|_| instruction.opcode == "call")?.0;
    let (last, fixed) = terms.iter().find(|term| term.is_list('('))?.operands.split_last()?;
    last.has("...").then_some(fixed.len())
}

impl Definitions<'_> {
    /// What a variadic call should pass.
    fn arguments(&self, instruction: &Statement) -> Option<Vec<Operand>> {
        let arguments = &instruction.call()?.operands;
        let (fixed, mut rest) = arguments.split_at_checked(fixed_parameters(instruction)?)?;
        let mut mended = fixed.to_vec();
        while let [first, ..] = rest {
            let Some((field, address)) = self.field(first) else {
                mended.push(first.clone());
                rest = &rest[1..];
                continue;
            };
            let (ty, count) = self.structure(rest).unwrap_or((field, 1));
            mended.push(Operand::parse("[0 x i64] zeroinitializer"));
            mended.push(Operand::parse(&format!("ptr byval(<{{ {ty} }}>) align 1 {address}")));
            rest = &rest[count..];
        }
        Some(mended)
    }

    /// The type and the address of the field that an argument is. A scalar says `noundef`.
    fn field(&self, argument: &Operand) -> Option<(Operand, Operand)> {
        let (ty, Operand(value)) = argument.split_type();
        let [name] = &value[..] else { return None };
        let load = self.values.get(&*name.word).filter(|it| it.opcode == "load")?;
        Some((ty, load.operands.get(1)?.split_type().1))
    }

    /// The structure whose several fields `arguments` start with, and their number. Only the
    /// address of the second is sure to name it.
    fn structure(&self, arguments: &[Operand]) -> Option<(Operand, usize)> {
        let (_, address) = self.field(arguments.get(1)?)?;
        let name = match address.0.last().filter(|_| address.has("getelementptr")) {
            Some(list) => list.operands.first()?.last(),
            None => {
                let selection = self.values.get(address.last())?;
                selection.operands.first().filter(|_| selection.opcode == "getelementptr")?.last()
            }
        };
        let fields = self.types.get(name)?.operands.first()?.0.first()?.elements()?;
        let passed = arguments.iter().take(fields.len()).map(|it| Some(self.field(it)?.0));
        let is_whole = passed.eq(fields.iter().cloned().map(Some));
        is_whole.then(|| (Operand::parse(name), fields.len()))
    }
}
