//! Gives gdb a place in the host's code for each line of a kernel.
//!
//! A kernel's code exists only from its first launch. Until then gdb would move a breakpoint to the next
//! line of the host's, and refuse a condition on `threadIdx`. So a function that never runs has them all.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::super::module::Module;
use super::super::syntax::{Statement, escape};

const NAME: &str = "__offramp_device_lines";

/// Does nothing if the host has no debug information.
pub(crate) fn add_device_lines(host: &mut Module, lines: &BTreeSet<(String, u32)>) {
    let is_unit = |it: &&Statement| it.operands.iter().any(|it| it.has("!DICompileUnit"));
    let Some(unit) = host.tail.iter().find(is_unit).filter(|_| !lines.is_empty()) else { return };
    // LLVM crashes on a variable in a unit that has only lines.
    let (has_variables, unit) =
        (unit.to_string().contains("emissionKind: FullDebug"), &unit.result);
    let numbers =
        host.tail.iter().filter_map(|it| it.result.strip_prefix('!')?.parse::<usize>().ok());
    let (mut last, mut nodes) = (numbers.max().unwrap_or(0), String::new());
    let mut node = |text: &str| {
        last += 1;
        _ = writeln!(nodes, "!{last} = {text}");
        format!("!{last}")
    };
    let signature = node("!DISubroutineType(types: !{})");
    let function = node(&format!(
        r#"distinct !DISubprogram(name: "{NAME}", type: {signature}, spFlags: DISPFlagDefinition, unit: {unit})"#
    ));
    let word = node(r#"!DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)"#);
    let axes = [("x", 0), ("y", 32), ("z", 64)].map(|(axis, offset)| {
        node(&format!(r#"!DIDerivedType(tag: DW_TAG_member, name: "{axis}", baseType: {word}, offset: {offset})"#))
    });
    let index = node(&format!(
        "!DICompositeType(tag: DW_TAG_structure_type, size: 96, elements: !{{{}}})",
        axes.join(", ")
    ));
    let start = node(&format!("!DILocation(line: 0, scope: {function})"));
    let mut body = String::new();
    for name in ["threadIdx", "blockIdx", "blockDim", "gridDim"].iter().filter(|_| has_variables) {
        let variable =
            node(&format!(r#"!DILocalVariable(name: "{name}", scope: {function}, type: {index})"#));
        _ = writeln!(
            body,
            "  %{name} = alloca [3 x i32]\n  #dbg_declare(ptr %{name}, {variable}, !DIExpression(), {start})"
        );
    }
    for (file, line) in lines {
        let file = format!(r#"!DIFile(filename: "{}", directory: "")"#, escape(file.as_bytes()));
        let scope =
            format!("!DILexicalBlockFile(scope: {function}, file: {file}, discriminator: 0)");
        let place = node(&format!("!DILocation(line: {line}, scope: {scope})"));
        _ = writeln!(body, r#"  call void asm sideeffect "nop", ""(), !dbg {place}"#);
    }
    host.append(&format!(
        "define weak hidden void @{NAME}() noinline noprofile optnone !dbg {function} {{\n{body}  ret void\n}}\n{nodes}"
    ));
}
