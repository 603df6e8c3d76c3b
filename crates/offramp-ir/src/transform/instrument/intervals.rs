//! Finds the stretches between two barriers in which no thread writes shared memory. A read there
//! can race with nothing.

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Facts, KernelFacts};
use crate::analysis::calls::inheriting;
use crate::{Block, Func, Inst, Op};

/// A part of a basic block, with the number of barriers before it there.
pub type Piece = (Block, usize);

pub fn quiet_pieces(kernel: &KernelFacts<'_>, facts: &Facts<'_>) -> FxHashSet<Piece> {
    let (module, function) = (kernel.module, facts.function);
    let writes = |inst: &Inst| match inst.op {
        Op::Store(access) | Op::Atomic(_, access) => kernel.may_be_shared(access),
        _ => false,
    };
    let is_barrier = |inst: &Inst| inst.op == Op::Barrier;
    let calls = |inst: &Inst, these: &EntitySet<Func>| matches!(inst.op, Op::Call(callee) if these.contains(callee));
    let [writing, waiting] = [&writes as &dyn Fn(&Inst) -> bool, &is_barrier]
        .map(|test| inheriting(module, |_, function| function.insts().any(test)));
    if facts.func != module.kernel
        || !kernel.has_plain_barriers
        || function.insts().any(|it| calls(it, &waiting))
    {
        return FxHashSet::default();
    }

    let (mut quiet, mut noisy) = (FxHashSet::default(), Vec::new());
    let mut neighbours: FxHashMap<Piece, Vec<Piece>> = FxHashMap::default();
    for (block, data) in function.blocks.iter() {
        let pieces = data.insts.split(is_barrier).enumerate();
        let mut last = (block, 0);
        for (number, insts) in pieces {
            last = (block, number);
            quiet.insert(last);
            noisy.extend(insts.iter().any(|it| writes(it) || calls(it, &writing)).then_some(last));
        }
        for next in data.terminator.edges().iter().map(|edge| (edge.target, 0)) {
            neighbours.entry(last).or_default().push(next);
            neighbours.entry(next).or_default().push(last);
        }
    }
    while let Some(piece) = noisy.pop() {
        if quiet.remove(&piece) {
            noisy.extend(neighbours.remove(&piece).unwrap_or_default());
        }
    }
    quiet
}
