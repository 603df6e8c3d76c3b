//! Proves that all blocks of a launch use shared memory alike: the same threads access the same addresses,
//! between the same waits. Then what is true of one block's accesses is true of all.
//!
//! A read that cannot race may differ, as under `if (i < n)`. It is checked in every block. A store
//! may differ too if it follows a read of the same place, which the checker then tries as a store.

use cranelift_entity::EntitySet;

use super::intervals::quiet_pieces;
use super::{Facts, KernelFacts};
use crate::analysis::calls::inheriting;
use crate::analysis::postdominators::postdominators;
use crate::analysis::reach::{following, leading_to, successors};
use crate::analysis::waits::wait_of;
use crate::{Access, Block, Inst, Op, Space, Special, Terminator, Value};

/// How many instructions before a store are searched for its read.
const MOST_BETWEEN: usize = 200;

/// How a thread may differ from its counterpart in another block.
pub struct Differences {
    values: EntitySet<Value>,
    /// Only one of the two may run these.
    blocks: EntitySet<Block>,
    /// What is read from places that only one of the two may then store to.
    pub overwritten: EntitySet<Value>,
}

impl Differences {
    /// Whether both run a basic block equally often, and with the same values.
    pub fn spare(&self, block: Block, values: &[Value]) -> bool {
        !self.blocks.contains(block) && !values.iter().any(|&it| self.values.contains(it))
    }
}

/// The differences, if they are harmless. `facts` are those of the kernel's own function.
pub fn prove_blocks_alike(kernel: &KernelFacts<'_>, facts: &Facts<'_>) -> Option<Differences> {
    let function = facts.function;
    let space = |inst: &Inst| match inst.op {
        Op::Load(it) | Op::Store(it) | Op::Atomic(_, it) => {
            kernel.may_be_shared(it).then_some(it.space)
        }
        _ => None,
    };
    // If an instruction has a part in that use, how many of its first arguments do.
    let part = |inst: &Inst| match inst.op {
        Op::Barrier | Op::Arrive => Some(2),
        Op::Collective(_) => Some(1),
        Op::CommitCopies | Op::AwaitCopies(_) => Some(0),
        _ => space(inst).map(|_| 1),
    };
    let involved = inheriting(kernel.module, |_, it| it.insts().any(|inst| part(inst).is_some()));
    let is_opaque = |inst: &Inst| match inst.op {
        Op::Call(callee) => involved.contains(callee),
        _ => space(inst) == Some(Space::Generic),
    };
    if kernel.passes_messages
        || function.insts().any(is_opaque)
        || function.insts().all(|inst| space(inst).is_none())
    {
        return None;
    }
    // What an asynchronous copy has yet to write is known only by following every block's.
    let copies = function.insts().any(|it| matches!(it.op, Op::AwaitCopies(_)));
    let (mut differences, quiet) = (differences(facts), quiet_pieces(kernel, facts));
    for block in facts.structure.blocks() {
        let mut barriers = 0;
        for (position, inst) in function.blocks[block].insts.iter().enumerate() {
            barriers += usize::from(inst.op == Op::Barrier);
            if part(inst).is_none_or(|count| differences.spare(block, &inst.args[..count]))
                || matches!(inst.op, Op::Load(_)) && !copies && quiet.contains(&(block, barriers))
            {
                continue;
            }
            let (home, read) = read_before(facts, block, position).filter(|_| !copies)?;
            differences.spare(home, &read.args).then_some(())?;
            differences.overwritten.insert(read.results[0]);
        }
    }
    Some(differences)
}

/// For a plain store of one value, a read of the same place that leads straight to it, with its basic block.
fn read_before<'a>(facts: &Facts<'a>, block: Block, position: usize) -> Option<(Block, &'a Inst)> {
    let (function, plain) = (facts.function, Access::weak(Space::Shared));
    let store = &function.blocks[block].insts[position];
    let (Op::Store(access), &[address, value]) = (store.op, &store.args[..]) else { return None };
    let only_predecessor = |&it: &Block| match facts.structure.cfg.predecessors(it) {
        &[only] => Some(only),
        _ => None,
    };
    let earlier = std::iter::successors(Some(block), only_predecessor).flat_map(|home| {
        let insts = &function.blocks[home].insts;
        insts[..if home == block { position } else { insts.len() }]
            .iter()
            .rev()
            .map(move |it| (home, it))
    });
    let is_read = |inst: &Inst| {
        inst.op == Op::Load(plain)
            && inst.args[0] == address
            && matches!(inst.results[..], [result] if function.values[result].bytes() == function.values[value].bytes())
    };
    let mut unordered = earlier.take(MOST_BETWEEN).take_while(|(_, it)| wait_of(it.op).is_none());
    unordered.find(|(_, it)| is_read(it)).filter(|_| access == plain)
}

fn differences(facts: &Facts<'_>) -> Differences {
    let function = facts.function;
    // A thread that traps ends the launch, so an assertion makes no difference.
    let viable =
        leading_to(&facts.structure.cfg, |it| function.blocks[it].terminator == Terminator::Exit);
    let onward =
        |block| Vec::from_iter(successors(function, block).filter(|&it| viable.contains(it)));
    let order = Vec::from_iter(facts.structure.blocks());
    let joins = postdominators(&order, onward);

    let (mut values, mut blocks, mut forks) =
        (EntitySet::new(), EntitySet::new(), EntitySet::new());
    // Without a way out, nothing says where paths join.
    blocks.extend(order.iter().copied().filter(|&it| !viable.contains(it)));
    loop {
        let mut has_grown = false;
        for &block in &order {
            let (data, is_optional) = (&function.blocks[block], blocks.contains(block));
            values.extend(data.params.iter().copied().filter(|_| is_optional));
            for inst in &data.insts {
                if is_optional || is_source(inst) || inst.args.iter().any(|&it| values.contains(it))
                {
                    values.extend(inst.results.iter().copied());
                }
            }
            for edge in data.terminator.edges() {
                for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.target].params) {
                    has_grown |= values.contains(arg) && values.insert(param);
                }
            }
            if let Terminator::Branch(condition, _) = data.terminator
                && values.contains(condition)
                && onward(block).len() > 1
                && forks.insert(block)
            {
                let is_join = |it| Some(it) == joins[block];
                blocks.extend(
                    following(function, onward(block), is_join).iter().filter(|&it| !is_join(it)),
                );
                values.extend(
                    joins[block].iter().flat_map(|&it| &function.blocks[it].params).copied(),
                );
                has_grown = true;
            }
        }
        if !has_grown {
            return Differences { values, blocks, overwritten: EntitySet::new() };
        }
    }
}

fn is_source(inst: &Inst) -> bool {
    use Special::*;
    match inst.op {
        Op::Special(BlockX | BlockY | BlockZ | Multiprocessor) | Op::SlotAddress(_) | Op::Undef => {
            true
        }
        Op::Load(access) => access.space != Space::Param,
        op => !op.is_pure(),
    }
}
