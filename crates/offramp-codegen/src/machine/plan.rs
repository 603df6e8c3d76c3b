//! Decides which of a kernel's waits need the scheduler, and which are settled now.

use cranelift_entity::EntitySet;
use offramp_ptx::ir::{Block, Func, Function, Inst, Op, Order, Special, Value};

use crate::analysis::convergence::Convergence;
use crate::analysis::definitions::Definitions;
use crate::analysis::dependence::dependents;
use crate::analysis::loops::latches;
use crate::analysis::polling::spin_loops;
use crate::analysis::shape::{Carry, Shapes};
use crate::analysis::structure::Structure;

/// For a normalised kernel in which every wait ends its block.
pub struct Plan {
    pub structure: Structure,
    pub shapes: Shapes,
    /// Whether the barriers divide the kernel into phases. Otherwise they are scheduled.
    pub has_phases: bool,
    /// The blocks that end a loop which may be waiting for another thread.
    pub spin_latches: EntitySet<Block>,
    /// The blocks that a warp may run in pieces, or after some of its lanes were suspended.
    pub scattered: EntitySet<Block>,
    /// The blocks that may run after some threads have exited.
    pub ragged: EntitySet<Block>,
    /// The values that may differ between the threads of a block.
    pub per_thread: EntitySet<Value>,
}

impl Plan {
    pub fn new(kernel: &Function, polling_functions: &EntitySet<Func>, with_phases: bool) -> Self {
        let structure = Structure::new(kernel);
        let last_op = |block: Block| kernel.blocks[block].insts.last().map(|inst| inst.op);
        let is_barrier = |block| matches!(last_op(block), Some(Op::Barrier | Op::Arrive));
        let is_collective = |block| matches!(last_op(block), Some(Op::Collective(_)));

        let mut in_warp =
            Convergence::new(kernel, &structure, |b| is_barrier(b) || is_collective(b));
        let shapes = Shapes::new(kernel, &mut in_warp, &|_, _| Carry::Varying);
        let mut spin_latches = EntitySet::new();
        for header in spin_loops(kernel, &structure, polling_functions).iter() {
            spin_latches.extend(latches(&structure.cfg, header));
        }
        let parts_warp =
            |b| spin_latches.contains(b) || is_collective(b) && !in_warp.is_convergent(b);
        let mut scattered =
            onwards(kernel, structure.blocks().filter(|&b| parts_warp(b)), is_barrier);

        // Memory that all threads read in one phase is the same for all of them, or they race.
        // Only a wait for another thread could order their reads around a write.
        let mut in_block = Convergence::new(kernel, &structure, is_barrier);
        let per_thread = dependents(kernel, &mut in_block, |block, inst| match inst.op {
            Op::Load(access) if access.order == Order::Weak => scattered.contains(block),
            _ => differs_by_thread(inst),
        });
        let ragged =
            onwards(kernel, structure.blocks().filter(|&b| in_block.loses_threads(b)), |_| false);

        let definitions = Definitions::new(kernel);
        let is_for_all = |inst: &Inst| {
            inst.op == Op::Barrier
                && !per_thread.contains(inst.args[0])
                && definitions.constant(inst.args[1]) == Some(0)
        };
        let has_phases = with_phases
            && structure.blocks().filter(|&block| is_barrier(block)).all(|block| {
                in_block.is_convergent(block)
                    && kernel.blocks[block].insts.last().is_some_and(is_for_all)
            });
        if !has_phases {
            scattered = onwards(
                kernel,
                structure.blocks().filter(|&b| parts_warp(b) || is_barrier(b)),
                |_| false,
            );
        }
        Self { structure, shapes, has_phases, spin_latches, scattered, ragged, per_thread }
    }
}

/// A guess that is good enough to choose between equivalent forms of a normalised kernel.
pub fn per_thread_values(kernel: &Function) -> EntitySet<Value> {
    let structure = Structure::new(kernel);
    let mut convergence = Convergence::new(kernel, &structure, |_| false);
    dependents(kernel, &mut convergence, |_, inst| differs_by_thread(inst))
}

/// Whether threads may get different results from the same arguments.
fn differs_by_thread(inst: &Inst) -> bool {
    match inst.op {
        Op::Special(Special::Lane | Special::Warp) | Op::SlotAddress(_) => true,
        Op::Load(access) => access.is_strong(),
        Op::Barrier => false,
        op => !op.is_pure(),
    }
}

/// The blocks that follow `starts`, themselves included, without going past one that `stops`.
fn onwards(
    kernel: &Function,
    starts: impl Iterator<Item = Block>,
    stops: impl Fn(Block) -> bool,
) -> EntitySet<Block> {
    let mut reached = EntitySet::new();
    let mut pending: Vec<Block> = starts.collect();
    while let Some(block) = pending.pop() {
        if reached.insert(block) && !stops(block) {
            pending.extend(kernel.blocks[block].terminator.edges().iter().map(|edge| edge.target));
        }
    }
    reached
}
