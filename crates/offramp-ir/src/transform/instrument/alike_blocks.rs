//! Proves that all blocks of a launch use shared memory alike: the same threads access the same addresses,
//! between the same waits. Then what is true of one block's accesses is true of all.
//!
//! A read that cannot race may differ, as under `if (i < n)`. It is checked in every block.

use cranelift_entity::EntitySet;

use super::intervals::quiet_pieces;
use super::{Facts, KernelFacts, insts};
use crate::analysis::calls::inheriting;
use crate::analysis::postdominators::postdominators;
use crate::analysis::reach::{following, leading_to, successors};
use crate::{Block, Inst, Op, Space, Special, Terminator, Value};

/// How a thread may differ from its counterpart in another block.
pub struct Differences {
    values: EntitySet<Value>,
    /// Only one of the two may run these.
    blocks: EntitySet<Block>,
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
    let involved = inheriting(kernel.module, |_, it| insts(it).any(|inst| part(inst).is_some()));
    let is_opaque = |inst: &Inst| match inst.op {
        Op::Call(callee) => involved.contains(callee),
        _ => space(inst) == Some(Space::Generic),
    };
    if kernel.passes_messages
        || insts(function).any(is_opaque)
        || insts(function).all(|inst| space(inst).is_none())
    {
        return None;
    }
    // What an asynchronous copy has yet to write is known only by following every block's.
    let copies = insts(function).any(|it| matches!(it.op, Op::AwaitCopies(_)));
    let (differences, quiet) = (differences(facts), quiet_pieces(kernel, facts));
    let is_alike = facts.structure.blocks().all(|block| {
        let mut barriers = 0;
        function.blocks[block].insts.iter().all(|inst| {
            barriers += usize::from(inst.op == Op::Barrier);
            part(inst).is_none_or(|count| differences.spare(block, &inst.args[..count]))
                || matches!(inst.op, Op::Load(_)) && !copies && quiet.contains(&(block, barriers))
        })
    });
    is_alike.then_some(differences)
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
            return Differences { values, blocks };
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
