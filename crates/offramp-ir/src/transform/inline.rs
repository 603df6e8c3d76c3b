//! Inlines every call that is not recursive, as long as the code stays a reasonable size.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};

use crate::analysis::calls::{callees, callees_first, is_solo};
use crate::{Block, Edge, Func, Function, Module, Op, Slot, Terminator, Value};

/// Inlining may double a module, or bring it to this many instructions.
const SIZE_ALLOWANCE: usize = 20_000;
/// The slots of all inlined callees add up in one frame, and recursion multiplies that.
const SMALL_FRAME_BYTES: u64 = 256;

/// A function larger than `limit` is not copied. If there is a limit, and recursion, one with a large
/// frame is not even moved. Those that are no longer called are left empty.
pub fn inline(module: &mut Module, mut limit: usize) {
    let (order, mut kept) = callees_first(module);
    let saves_stack = limit != usize::MAX && !kept.is_empty();
    for &func in &order {
        let frame: u64 = module.functions[func].slots.values().map(|it| u64::from(it.size)).sum();
        kept.extend((saves_stack && frame > SMALL_FRAME_BYTES).then_some(func));
        // What it allocates is freed when it returns.
        if is_solo(&module.functions[func])
            || module.functions[func].insts().any(|inst| matches!(inst.op, Op::Alloca(_)))
        {
            kept.insert(func);
        }
    }
    kept.insert(module.kernel);

    let budget =
        SIZE_ALLOWANCE.max(2 * order.iter().map(|&f| module.functions[f].size()).sum::<usize>());
    let kept = loop {
        let (kept, total) = plan(module, &order, &kept, limit);
        if total <= budget || limit == 0 {
            break kept;
        }
        limit = limit.min(budget) / 2;
    };

    for func in kept.iter() {
        let mut function = module.functions[func].clone();
        let mut next = 0;
        while next < function.blocks.len() {
            inline_calls_of(&mut function, Block::new(next), module, &kept);
            next += 1;
        }
        module.functions[func] = function;
    }
    for (_, function) in module.functions.iter_mut().filter(|(func, _)| !kept.contains(*func)) {
        *function = Function::default();
        function.add_block();
    }
}

/// The functions that stay if those larger than `limit` are not copied, and their total size.
fn plan(
    module: &Module,
    order: &[Func],
    fixed: &EntitySet<Func>,
    limit: usize,
) -> (EntitySet<Func>, usize) {
    let mut calls = SecondaryMap::with_default(0);
    order
        .iter()
        .flat_map(|&func| callees(&module.functions[func]))
        .for_each(|callee| calls[callee] += 1);
    let mut kept = fixed.clone();
    let mut sizes = SecondaryMap::with_default(0);
    for &func in order {
        let function = &module.functions[func];
        let inlined = callees(function).filter(|&callee| !kept.contains(callee));
        sizes[func] =
            inlined.map(|callee| sizes[callee]).fold(function.size(), usize::saturating_add);
        if sizes[func] > limit && calls[func] > 1 {
            kept.insert(func);
        }
    }
    let total = kept.iter().map(|func| sizes[func]).fold(0, usize::saturating_add);
    (kept, total)
}

/// Works from the end of the block, so that no instruction is moved twice.
fn inline_calls_of(function: &mut Function, block: Block, module: &Module, kept: &EntitySet<Func>) {
    for index in (0..function.blocks[block].insts.len()).rev() {
        let Op::Call(callee) = function.blocks[block].insts[index].op else { continue };
        if kept.contains(callee) {
            continue;
        }
        let after = function.add_block();
        function.blocks[after].insts = function.blocks[block].insts.split_off(index + 1);
        let call = function.blocks[block].insts.remove(index);
        let target = copy_body(function, &module.functions[callee], after);
        let enter = Terminator::Jump(Edge { target, args: call.args.to_vec() });
        function.blocks[after].terminator =
            std::mem::replace(&mut function.blocks[block].terminator, enter);
        function.blocks[after].params = call.results.to_vec();
    }
}

/// Returns the copy's entry.
fn copy_body(function: &mut Function, callee: &Function, after: Block) -> Block {
    let (values, blocks, slots) =
        (function.values.len(), function.blocks.len(), function.slots.len());
    let rename = |value: Value| Value::new(value.index() + values);
    for &ty in callee.values.values() {
        function.values.push(ty);
    }
    for &slot in callee.slots.values() {
        function.slots.push(slot);
    }
    for mut data in callee.blocks.values().cloned() {
        data.map_uses(rename);
        data.params.iter_mut().for_each(|param| *param = rename(*param));
        for inst in &mut data.insts {
            inst.results.iter_mut().for_each(|result| *result = rename(*result));
            if let Op::SlotAddress(slot) = &mut inst.op {
                *slot = Slot::new(slot.index() + slots);
            }
        }
        for edge in data.terminator.edges_mut() {
            edge.target = Block::new(edge.target.index() + blocks);
        }
        if let Terminator::Return(args) = data.terminator {
            data.terminator = Terminator::Jump(Edge { target: after, args });
        }
        function.blocks.push(data);
    }
    Block::new(blocks)
}
