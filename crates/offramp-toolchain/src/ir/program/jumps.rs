//! `setjmp`.
//!
//! A GPU's thread can leave a function only by returning. So `longjmp` notes its target and returns,
//! and so does each caller, until one finds that it is the target. That is unwinding, and the
//! optimiser is told so: in a function with a `setjmp`, each call becomes an `invoke` with one landing
//! pad, which goes back to a `setjmp` or resumes. The other functions get their test from
//! `offramp_ptx::add_unwinding`, when the whole program is known.

use std::collections::HashMap;

use super::{callee, declare, demote, drop_attribute, is_lifetime_marker};
use crate::ir::Module;
use crate::ir::module::{Block, Function};
use crate::ir::syntax::{Operand, Statement, Word};

const SETJMP: [&str; 4] = ["@setjmp", "@_setjmp", "@sigsetjmp", "@__sigsetjmp"];

/// `returns_twice` keeps a caller from being inlined, so a landing pad stays in its own function.
const LIBRARY: &str = "declare void @__offramp_setjmp(ptr, ptr, i32) returns_twice nounwind
    declare i32 @__offramp_landing(ptr) nounwind
    declare i32 @__gcc_personality_v0(...)";

fn is_setjmp(instruction: &Statement) -> bool {
    SETJMP.contains(&callee(instruction))
}

fn may_jump(instruction: &Statement) -> bool {
    let name = callee(instruction);
    !name.is_empty()
        && !["@llvm.", "@offramp.", "@__offramp_"].iter().any(|it| name.starts_with(it))
}

/// The IR must not have been optimised.
pub(in crate::ir) fn add_landings(module: &mut Module) {
    let targets = module.functions.iter_mut().filter(|it| it.instructions().any(is_setjmp));
    if targets.map(add_landing).count() > 0 {
        drop_attribute(module, "nounwind");
        declare(module, LIBRARY);
    }
}

fn add_landing(function: &mut Function) {
    if function.blocks[0].label.is_empty() {
        let is_numbered = |it: &&Operand| it.last().trim_start_matches('%').parse::<u32>().is_ok();
        let number = function.parameters().iter().filter(is_numbered).count();
        function.blocks[0].label = format!("{number}:").into();
    }
    // A jump may come back into a scope that has ended.
    function.blocks.iter_mut().for_each(|it| it.instructions.retain(|it| !is_lifetime_marker(it)));
    demote::keep_in_memory(function, may_jump, is_setjmp);

    let (mut last_pieces, mut cases) = (HashMap::<Word, Word>::new(), String::new());
    for Block { label, instructions } in std::mem::take(&mut function.blocks) {
        let name = Block::name(&label);
        let mut piece = Block { label, instructions: Vec::new() };
        for mut instruction in instructions {
            if !may_jump(&instruction) {
                piece.instructions.push(instruction);
                continue;
            }
            let site = function.blocks.len() + 1;
            let mut next =
                Block { label: format!("offramp.after.{site}:").into(), ..Block::default() };
            let after = Block::name(&next.label);
            if let Some(call) = instruction.call().filter(|_| is_setjmp(&instruction)) {
                let buffer = call.operands.first().cloned().unwrap_or_default();
                piece.add(&format!(
                    "call void @__offramp_setjmp({buffer}, ptr %offramp.result, i32 {site})"
                ));
                piece.add(&format!("br label {after}"));
                next.add(&format!("{} = load i32, ptr %offramp.result", instruction.result));
                cases += &format!(" i32 {site}, label {after}");
            } else {
                let edges =
                    Operand::parse(&format!("to label {after} unwind label %offramp.landing"));
                instruction.opcode = "invoke".into();
                instruction.operands[0].0.extend(edges.0);
                piece.instructions.push(instruction);
            }
            function.blocks.push(std::mem::replace(&mut piece, next));
        }
        last_pieces.insert(name, Block::name(&piece.label));
        function.blocks.push(piece);
    }
    for (_, from) in function.instructions_mut().flat_map(demote::incoming) {
        last_pieces.get(&from.word).inspect(|&piece| from.word = piece.clone());
    }

    // Its address also tells this call of the function from others.
    function.blocks[0].instructions.insert(0, Statement::parse("%offramp.result = alloca i32"));
    let mut landing = Block { label: "offramp.landing:".into(), ..Block::default() };
    landing.add("%offramp.pad = landingpad i32 cleanup");
    landing.add("%offramp.site = call i32 @__offramp_landing(ptr %offramp.result)");
    landing.add(&format!("switch i32 %offramp.site, label %offramp.onwards [{cases}]"));
    let mut onwards = Block { label: "offramp.onwards:".into(), ..Block::default() };
    onwards.add("resume i32 0");
    function.blocks.extend([landing, onwards]);

    let header = &mut function.header.operands[0].0;
    let end = header.iter().position(|term| term.word.starts_with('!')).unwrap_or(header.len());
    header.splice(end..end, Operand::parse("personality ptr @__gcc_personality_v0").0);
}

/// Makes each `invoke` a call and a test. The IR must have been optimised.
pub(in crate::ir) fn lower_landings(module: &mut Module) {
    let has_landing = |it: &&mut Function| it.header.operands[0].has("personality");
    if module.functions.iter_mut().filter(has_landing).map(lower_landing).count() > 0 {
        drop_attribute(module, "noreturn");
        declare(module, "declare i32 @__offramp_is_unwinding()");
    }
}

fn lower_landing(function: &mut Function) {
    let header = &mut function.header.operands[0].0;
    let start = header.iter().position(|term| term.word == "personality").unwrap_or(0);
    header.drain(start..start + 3);
    let name = header.iter().position(|term| term.word.starts_with('@')).unwrap_or(0);
    let has_space = header[name - 1].word == "addrspace";
    let ty = Operand(header[name - 1 - usize::from(has_space)..name].to_vec());

    for (index, block) in function.blocks.iter_mut().enumerate() {
        // LLVM puts an `invoke`'s edges and a pad's clause on lines of their own.
        for mut statement in std::mem::take(&mut block.instructions) {
            match &*statement.opcode {
                "landingpad" | "cleanup" => {}
                "resume" if ty.has("void") => block.add("ret void"),
                "resume" => block.add(&format!("ret {ty} zeroinitializer")),
                "to" => {
                    let metadata = statement.operands.split_off(1);
                    block
                        .instructions
                        .last_mut()
                        .into_iter()
                        .for_each(|call| call.operands.extend_from_slice(&metadata));
                    let edges = &statement.operands[0];
                    let (after, pad) = (edges.after("label").unwrap_or_default(), edges.last());
                    block.add(&format!(
                        "%offramp.flag.{index} = call i32 @__offramp_is_unwinding()"
                    ));
                    block.add(&format!(
                        "%offramp.test.{index} = icmp ne i32 %offramp.flag.{index}, 0"
                    ));
                    block.add(&format!("br i1 %offramp.test.{index}, label {pad}, label {after}"));
                }
                "invoke" => {
                    statement.opcode = "call".into();
                    block.instructions.push(statement);
                }
                _ => block.instructions.push(statement),
            }
        }
    }
}
