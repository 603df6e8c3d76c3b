//! Turns clang's debug information for variables into [comments in the PTX](offramp_abi::debug).
//!
//! The DWARF that PTX can hold speaks of a card's registers and frames. The CPU device needs only each
//! variable's address, which a `prefetch` takes without changing what the program does.

mod host;
mod metadata;
mod types;

use std::collections::{BTreeSet, HashMap};

pub(crate) use host::add_device_lines;
use metadata::{Metadata, Node, keep_only_lines};
use offramp_abi::debug::{TYPES, VARIABLE, Variable};
use serde::Serialize;
use types::Types;

use super::SHARED_SPACE;
use super::module::{self, Function, Module};
use super::syntax::{Operand, Statement, attribute, escape, globals};

pub(super) fn declare_variables(module: &mut Module) {
    if !keep_only_lines(module) {
        return;
    }
    let metadata = Metadata::new(&module.tail);
    let mut types = Types::new();
    let described = module.variables.iter().filter_map(|it| {
        Some((
            it.name.as_str(),
            mark(&generic_address(it), &describe_global(it, &metadata, &mut types)?),
        ))
    });
    let marks: HashMap<_, _> = described.collect();
    let inlined = module
        .tail
        .iter()
        .filter(|it| it.opcode == "attributes" && it.to_string().contains(" alwaysinline "));
    let inlined = Vec::from_iter(
        inlined.filter_map(|it| Some(it.operands.first()?.0.first()?.word.as_str())),
    );

    let bodies = Vec::from_iter(module.functions.iter().map(|function| {
        let is_inlined =
            function.header.operands.iter().any(|it| inlined.iter().any(|group| it.has(group)));
        let mut copy = function.clone();
        let mut opening = declare_locals(&mut copy, function, is_inlined, &metadata, &mut types);
        if !is_inlined {
            let used =
                BTreeSet::from_iter(function.instructions().flat_map(|it| globals(&it.operands)));
            opening.extend(used.into_iter().filter_map(|name| marks.get(name.as_str()).cloned()));
        }
        // Before its first line, a function only stores its arguments.
        if let Some(entry) = copy.blocks.first_mut() {
            let lineless =
                entry.instructions.iter().take_while(|it| it.attribute("!dbg").is_none());
            let at = lineless.count().min(entry.instructions.len() - 1);
            entry.instructions.splice(at..at, opening.iter().map(|it| Statement::parse(it)));
        }
        copy
    }));
    let table = Statement::parse(&format!("module asm \"{TYPES}{}\"", quote(&types.finish())));
    module.functions = bodies;
    module.head.push(table);
    module.variables.iter_mut().for_each(|it| it.attributes.retain(|it| !it.has("!dbg")));
}

fn describe_global<'a>(
    global: &'a module::Variable,
    metadata: &'a Metadata<'a>,
    types: &mut Types<'a>,
) -> Option<Variable> {
    let node = attribute(&global.attributes, "!dbg").and_then(|it| metadata.get(it)?.node("var"));
    let (name, ty) = match node {
        Some(node) => (node.name(), types.number(node.node("type"))),
        None if global.is_in_space(SHARED_SPACE) && global.value.0.is_empty() => {
            let name = offramp_ptx::names::bare(&global.name[1..]);
            (name.rsplit("::").next()?.into(), types.of_unsized_array(&global.ty))
        }
        None => return None,
    };
    (!name.is_empty()).then_some(Variable { name, ty, argument: None, scope: None })
}

fn generic_address(global: &module::Variable) -> String {
    match global.qualifiers.0.iter().find(|it| it.word == "addrspace") {
        Some(space) => format!("ptr addrspacecast (ptr {space} {} to ptr)", global.name),
        None => format!("ptr {}", global.name),
    }
}

/// Takes LLVM's records out of a `copy` of a function. Returns the marks that go at its start, where
/// those of the outermost scope come last and so end the prologue. A function that `is_inlined` has
/// its marks where the records were, and is one more scope of its caller.
fn declare_locals<'a>(
    copy: &mut Function,
    function: &'a Function,
    is_inlined: bool,
    metadata: &'a Metadata<'a>,
    types: &mut Types<'a>,
) -> Vec<String> {
    let scopes = scopes(function, metadata);
    let entry = function.blocks.first().map_or(&[][..], |it| &it.instructions);
    let allocas =
        entry.iter().take_while(|it| it.attribute("!dbg").is_none()).map(|it| it.result.as_str());
    let fixed = BTreeSet::from_iter(allocas.chain(function.parameters().iter().map(Operand::last)));
    let mut opening = Vec::new();
    for (block, original) in copy.blocks.iter_mut().zip(&function.blocks) {
        block.instructions.clear();
        for instruction in &original.instructions {
            let Some(record) = record(instruction) else {
                block.instructions.push(instruction.clone());
                continue;
            };
            if let [address, node, expression, place] = record
                && expression.to_string() == "!DIExpression()"
                && fixed.contains(address.last())
                && let Some(node) = metadata.get(node.last()).filter(|it| !it.name().is_empty())
            {
                let scope =
                    node.node("scope").filter(|it| is_inlined || it.kind() != "!DISubprogram");
                let variable = Variable {
                    name: node.name(),
                    ty: types.number(node.node("type")),
                    argument: node.number("arg").filter(|_| !is_inlined),
                    scope: scope.and_then(|it| scopes.get(it.id).copied()),
                };
                let mark = mark(&address.to_string(), &variable);
                match is_inlined {
                    true => block.add(&format!("{mark}, !dbg {place}")),
                    false => opening.push((variable.scope.is_none(), mark)),
                }
            }
        }
    }
    opening.sort_by_key(|&(is_outermost, _)| is_outermost);
    opening.into_iter().map(|(_, mark)| mark).collect()
}

/// The operands of `#dbg_declare` or one of its kin.
fn record(instruction: &Statement) -> Option<&[Operand]> {
    let term = instruction.operands.first()?.0.first()?;
    term.word.starts_with("#dbg_").then_some(&term.operands)
}

/// The first and the last line of each of a function's scopes.
fn scopes<'a>(function: &'a Function, metadata: &'a Metadata<'a>) -> HashMap<&'a str, [u32; 2]> {
    let mut ranges = HashMap::new();
    let places = function
        .instructions()
        .filter_map(|it| it.attribute("!dbg").or_else(|| record(it)?.last().map(Operand::last)));
    for place in places.filter_map(|id| metadata.get(id)) {
        let Some(line) = place.number::<u32>("line").filter(|&it| it != 0) else { continue };
        let outer = |it: &Node<'a>| it.node("scope").filter(|_| it.kind() != "!DISubprogram");
        for scope in std::iter::successors(place.node("scope"), outer) {
            let [first, last] = ranges.entry(scope.id).or_insert([line; 2]);
            (*first, *last) = (line.min(*first), line.max(*last));
        }
    }
    ranges
}

fn mark(address: &str, variable: &Variable) -> String {
    format!(
        "call void asm sideeffect \"prefetch.L1 [$0]; {VARIABLE}{}\", \"l\"({address})",
        quote(variable)
    )
}

/// JSON within a string of LLVM's. PTX must be ASCII, and `$` would name an operand.
fn quote(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("it has no maps");
    let spell = |unit: u16| match char::from_u32(unit.into()) {
        Some(plain) if plain.is_ascii() && plain != '$' => plain.to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    escape(String::from_iter(json.encode_utf16().map(spell)).as_bytes())
}
