//! Finds the loops that may wait for another thread, and so have to let it run.

use cranelift_entity::EntitySet;

use super::calls::{inheriting, is_solo};
use super::convergence::Convergence;
use super::definitions::Definitions;
use super::dependence::dependents;
use super::retries::is_retry_loop;
use super::structure::Structure;
use crate::{Block, Func, Function, Inst, Module, Op, Order};

/// Whether an instruction itself can notice what another thread does.
fn polls(inst: &Inst, definitions: &Definitions) -> bool {
    match inst.op {
        Op::Load(access) => access.is_strong(),
        Op::Atomic(..) => definitions.has_used_result(inst),
        Op::Fence(_) | Op::Sleep => true,
        _ => false,
    }
}

/// The functions that poll, themselves or through a callee.
pub fn polling_functions(module: &Module) -> EntitySet<Func> {
    inheriting(module, |_, function| {
        let definitions = Definitions::new(function);
        !is_solo(function) && function.insts().any(|inst| polls(inst, &definitions))
    })
}

/// The [`polling_loops`] in which a thread on the CPU gives way.
pub fn spin_loops(
    function: &Function,
    structure: &Structure,
    polling_functions: &EntitySet<Func>,
) -> EntitySet<Block> {
    if is_solo(function) {
        return EntitySet::new();
    }
    polling_loops(function, structure, polling_functions)
}

/// The headers of the loops that poll, unless their trip count is settled without reading memory.
pub fn polling_loops(
    function: &Function,
    structure: &Structure,
    polling_functions: &EntitySet<Func>,
) -> EntitySet<Block> {
    let definitions = Definitions::new(function);
    let inst_polls = |inst: &Inst| match inst.op {
        Op::Call(callee) => polling_functions.contains(callee),
        _ => polls(inst, &definitions),
    };
    let mut polling = EntitySet::new();
    let mut with_exit = EntitySet::new();
    for block in structure.blocks() {
        let data = &function.blocks[block];
        if data.insts.iter().any(inst_polls) {
            polling.extend(structure.loops.around(block));
        }
        for edge in data.terminator.edges() {
            with_exit.extend(structure.loops.left_between(block, edge.target));
        }
    }
    if polling.is_empty() {
        return polling;
    }

    // Weak loads count too: one thread may poll, and tell the others across a barrier.
    let mut convergence = Convergence::new(function, structure, |_| false);
    dependents(function, &mut convergence, |_, inst| match inst.op {
        Op::Load(access) => access.order != Order::ReadOnly,
        op => !op.is_pure(),
    });
    let mut spinning = EntitySet::new();
    let may_wait = |&l: &Block| {
        (convergence.is_ragged(l) || !with_exit.contains(l))
            && !is_retry_loop(function, structure, &definitions, l)
    };
    spinning.extend(polling.iter().filter(may_wait));
    spinning
}
