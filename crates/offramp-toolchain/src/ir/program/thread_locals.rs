//! Thread-local variables.
//!
//! The variable keeps the initial value. Beside it, `NAME$copies` holds the address and the stride of
//! an array that a constructor fills with a copy for each thread.

use std::collections::HashSet;
use std::fmt::Write;

use super::stack::size_of;
use super::{callee, declare};
use crate::ir::Module;
use crate::ir::operands::{Prologue, Replacement};
use crate::ir::syntax::{Operand, Statement, Term, Word, attribute};

const CONSTRUCTOR: &str = "@offramp.thread_locals";
/// How C++ starts the name of the function that constructs a thread's copy.
const INITIALISER: &str = "@_ZTH";

const OWN_COPY: &str = "define internal ptr @offramp.own_copy(ptr %copies) alwaysinline nounwind {
  %array = load { ptr, i64 }, ptr %copies
  %first = extractvalue { ptr, i64 } %array, 0
  %stride = extractvalue { ptr, i64 } %array, 1
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %threads = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %wide.block = zext i32 %block to i64
  %wide.threads = zext i32 %threads to i64
  %wide.thread = zext i32 %thread to i64
  %before = mul i64 %wide.block, %wide.threads
  %number = add i64 %before, %wide.thread
  %offset = mul i64 %number, %stride
  %own = getelementptr i8, ptr %first, i64 %offset
  ret ptr %own
}
";

struct ThreadLocals(HashSet<Word>);

impl Replacement for ThreadLocals {
    fn has(&self, global: &str) -> bool {
        self.0.contains(global)
    }

    fn value(&self, global: &str, prologue: &mut Prologue) -> Word {
        prologue.compute(&format!("call ptr @offramp.own_copy(ptr {})", copies_of(global)))
    }
}

fn copies_of(variable: &str) -> String {
    format!("@\"{}$copies\"", variable[1..].trim_matches('"'))
}

pub(in crate::ir) fn copy_for_each_thread(module: &mut Module) {
    let (mut names, mut added, mut calls) = (HashSet::new(), String::new(), String::new());
    for variable in module.variables.iter_mut().filter(|it| it.qualifiers.has("thread_local")) {
        variable.qualifiers.0.retain(|term| term.word != "thread_local");
        let (name, copies) = (&variable.name, copies_of(&variable.name));
        let value = if variable.value.0.is_empty() { "" } else { "zeroinitializer" };
        let _ = writeln!(added, "{copies} = {} global {{ ptr, i64 }} {value}", variable.qualifiers);
        if !value.is_empty() {
            let align = attribute(&variable.attributes, "align").unwrap_or("1");
            let arguments =
                format!("ptr {copies}, ptr {name}, {}, i64 {align}", size_of(&variable.ty));
            let _ = writeln!(calls, "  call void @__offramp_copy_for_threads({arguments})");
        }
        names.insert(name.clone());
    }
    if names.is_empty() {
        return;
    }
    for call in module.instructions().filter(|it| callee(it).starts_with("@llvm.threadlocal.")) {
        let variable = call.call().and_then(|it| it.operands.first()).cloned().unwrap_or_default();
        let is_value = |term: &Term| term.word.starts_with('@') || term.word == "bitcast";
        let value = Operand(variable.0.into_iter().skip_while(|it| !is_value(it)).collect());
        *call = Statement::parse(&format!("{} = bitcast ptr {value} to ptr", call.result));
    }
    let variables = ThreadLocals(names);
    module.functions.iter_mut().for_each(|function| variables.replace_in(function));
    module.append(&(added + OWN_COPY));
    define_initialisers(module);
    if !calls.is_empty() {
        module.append(&format!("define internal void {CONSTRUCTOR}() {{\n{calls}  ret void\n}}"));
        declare(module, "declare void @__offramp_copy_for_threads(ptr, ptr, i64, i64)");
        // After the one that completes the initial values.
        module.set_constructor(CONSTRUCTOR, 2);
    }
}

/// An initialiser is an alias where the variable is defined, and a weak reference elsewhere. PTX has
/// neither a weak alias nor a weak reference, but has weak functions.
fn define_initialisers(module: &mut Module) {
    let mut functions = String::new();
    for alias in module.tail.extract_if(.., |it| it.result.starts_with(INITIALISER)) {
        let words =
            [&alias.opcode].into_iter().chain(alias.operands[0].0.iter().map(|it| &it.word));
        let linkage = Vec::from_iter(words.map(Word::as_str).take_while(|&it| it != "alias"));
        let (name, linkage, target) = (&alias.result, linkage.join(" "), &alias.operands[1]);
        let body = format!("  call void {}()\n  ret void", target.last());
        let _ = writeln!(functions, "define {linkage} void {name}() {{\n{body}\n}}");
    }
    let weak = module.functions.extract_if(.., |it| {
        it.name().starts_with(INITIALISER) && it.header.operands[0].has("extern_weak")
    });
    functions
        .extend(weak.map(|it| format!("define weak void {}() {{\n  ret void\n}}\n", it.name())));
    module.append(&functions);
}
