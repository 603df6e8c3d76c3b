//! `threadIdx` and its kin, which the headers declare as variables, as CUDA's do.
//!
//! A load of a field becomes a read of its special register. A function that uses such a variable
//! in any other way gets a copy on its stack.

use std::collections::BTreeSet;

use super::module::{Function, Module};
use super::operands::{Prologue, Replacement};
use super::syntax::{Operand, Statement, Term, Word, globals};

const REGISTERS: [(&str, &str); 4] =
    [("@threadIdx", "tid"), ("@blockIdx", "ctaid"), ("@blockDim", "ntid"), ("@gridDim", "nctaid")];
const AXES: [char; 3] = ['x', 'y', 'z'];

struct Indices;

fn register(global: &str) -> Option<&'static str> {
    REGISTERS.iter().find(|(name, _)| *name == global).map(|(_, register)| *register)
}

fn read(register: &str, axis: char) -> String {
    format!("call i32 @llvm.nvvm.read.ptx.sreg.{register}.{axis}()")
}

impl Replacement for Indices {
    fn has(&self, global: &str) -> bool {
        register(global).is_some()
    }

    fn value(&self, global: &str, prologue: &mut Prologue) -> Word {
        let copy = prologue.compute("alloca [3 x i32], align 4");
        for (index, axis) in AXES.into_iter().enumerate() {
            let value = prologue.compute(&read(register(global).unwrap_or_default(), axis));
            let field = prologue.compute(&format!("getelementptr i32, ptr {copy}, i32 {index}"));
            prologue.add(&format!("store i32 {value}, ptr {field}, align 4"));
        }
        copy
    }
}

/// Replaces the loads of fields, and leaves the other uses with plain pointers.
pub(super) fn read_registers(module: &mut Module) {
    for variable in module.variables.iter_mut().filter(|it| Indices.has(&it.name)) {
        variable.qualifiers.0.retain(|term| term.word != "addrspace");
    }
    module.walk_uses(|Operand(terms)| {
        let Some(at) = terms.iter().position(|term| term.word == "addrspacecast") else { return };
        let inner = terms.get(at + 1).and_then(|list| list.operands.first());
        if let Some(name) = inner.and_then(|it| it.0.iter().find(|it| Indices.has(&it.word))) {
            let name = name.clone();
            terms.splice(at..at + 2, [name]);
        }
    });
    let mut used = BTreeSet::new();
    for instruction in module.instructions() {
        if let Some((register, axis)) = loaded_field(instruction) {
            used.insert((register, axis));
            let mut new = Statement::parse(&format!("call i32 @offramp.{register}.{axis}()"));
            new.operands.extend(instruction.operands.drain(..).filter(|it| it.has("!dbg")));
            *instruction = Statement { result: instruction.result.clone(), ..new };
        }
    }
    // These hide a register's range until they are inlined. If LLVM knows it sooner, it narrows
    // `i / n` and `i % n` before it sees that `tile[i / n][i % n]` is one run of elements.
    for (register, axis) in used {
        let name = format!("@offramp.{register}.{axis}");
        if module.function(&name).is_none() {
            let body = format!("%value = {}\n  ret i32 %value", read(register, axis));
            module
                .append(&format!("define linkonce_odr i32 {name}() alwaysinline {{\n  {body}\n}}"));
        }
    }
}

/// The register and the axis that `instruction` reads, if it loads a field.
fn loaded_field(instruction: &Statement) -> Option<(&'static str, char)> {
    let [ty, address, ..] = &instruction.operands[..] else { return None };
    if instruction.opcode != "load" || ty.0 != [Term::new("i32")] {
        return None;
    }
    let (name, field) = match &address.0.last()?.operands[..] {
        [] => (address.last(), 0),
        [ty, base, bytes] if ty.has("i8") => {
            (base.last(), bytes.last().parse::<usize>().ok().filter(|it| it % 4 == 0)? / 4)
        }
        [_, base, zero, field] if zero.last() == "0" => (base.last(), field.last().parse().ok()?),
        _ => return None,
    };
    Some((register(name)?, *AXES.get(field)?))
}

fn uses_address(instruction: &Statement) -> bool {
    !instruction.opcode.is_empty() && globals(&instruction.operands).any(|name| Indices.has(name))
}

fn is_kernel(function: &Function) -> bool {
    function.header.operands.first().is_some_and(|it| it.has("ptx_kernel"))
}

/// Whether the address of a copy might outlive its function, which inlining would prevent.
pub(crate) fn may_lend_indices(module: &Module) -> bool {
    let is_copy = |it: &Statement| it.call().is_some_and(|it| it.word.starts_with("@llvm.memcpy"));
    let functions = module.functions.iter().filter(|function| !is_kernel(function));
    functions.flat_map(Function::instructions).any(|it| uses_address(it) && !is_copy(it))
}

/// Replaces all other uses. A function that would hand out the address of its copy traps instead.
pub(crate) fn copy_indices(module: &mut Module) {
    read_registers(module);
    for function in &mut module.functions {
        if !is_kernel(function) {
            trap_before_escapes(function);
        }
        if function.instructions().any(uses_address) {
            Indices.replace_in(function);
            // A tail call promises not to read its caller's stack.
            for call in function.instructions_mut().filter(|it| it.opcode == "tail") {
                call.opcode = "notail".into();
            }
        }
    }
    // Unoptimised PTX would declare them, and relocatable code would ask the linker for them.
    let uses = module
        .variables
        .iter()
        .flat_map(|it| it.value.globals())
        .chain(module.globals_outside_variables());
    let used = BTreeSet::from_iter(uses.filter(|it| Indices.has(it)).cloned());
    module.variables.retain(|it| !Indices.has(&it.name) || used.contains(&it.name));
}

fn trap_before_escapes(function: &mut Function) {
    let slots = function.instructions().filter(|it| it.opcode == "alloca");
    let slots = Vec::from_iter(slots.map(|it| it.result.clone()));
    let escapes = |it: &Statement| match (&*it.opcode, &it.operands[..]) {
        ("ret", [value, ..]) => Indices.appears_in(value),
        ("store", [value, place, ..]) => {
            Indices.appears_in(value) && !slots.iter().any(|slot| slot == place.last())
        }
        _ => false,
    };
    for block in &mut function.blocks {
        if let Some(at) = block.instructions.iter().position(escapes) {
            block.instructions.insert(at, Statement::parse("call void @llvm.trap()"));
        }
    }
}
