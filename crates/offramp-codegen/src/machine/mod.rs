//! Turns a kernel into a state machine that can stop wherever threads wait for each other.
//!
//! Each phase gets its own copy of the blocks that it can reach, so that it compiles like a kernel
//! without barriers. All other points share one further copy, which only resumed groups run.

mod coalesce;
mod plan;
mod points;
mod recompute;
mod rewind;
mod verify;

use offramp_abi::kernel::Wait;
use offramp_ir::analysis::definitions::is_floating;
use offramp_ir::analysis::polling::polling_functions;
use offramp_ir::analysis::variance::Carry;
use offramp_ir::transform::{dispatch, normalise, run, simplify};
use offramp_ir::{Block, BlockData, Edge, Function, Module, Op, Terminator, Type, Value};
pub use plan::Barriers;
use plan::Plan;
use points::Pieces;
use rustc_hash::FxHashMap;

/// The copies may be this many times as large as the kernel, plus [`SMALL_KERNEL`].
const MAX_GROWTH: usize = 4;
const SMALL_KERNEL: usize = 2_000;

/// How often a loop polls memory before it gives way.
pub const SPINS_PER_TURN: u32 = 32;

/// A place where the machine stops, and later goes on. Point zero is the kernel's start.
///
/// Its `Suspend` passes the carried values and then the wait's operands. Its `Resume` gives the
/// carried values and then the wait's outcome.
pub struct Point {
    pub wait: Wait,
    pub line: u32,
    /// Whether every warp gets here as one, so that no scheduler is needed.
    pub starts_phase: bool,
    /// Whether some threads may have exited by then.
    pub ragged: bool,
    /// The kernel's values, which identify the places that they are kept in.
    pub carried: Vec<(Value, Carry)>,
}

pub struct Machine {
    /// Its parameters are an `i1` that is true to resume a group, and the point. It is normalised.
    pub function: Function,
    pub points: Vec<Point>,
    pub barriers: Barriers,
}

impl Machine {
    /// The kernel's locals must be laid out already. An error is a fault of the compiler's.
    pub fn new(module: &Module) -> Result<Self, String> {
        let (kernel, polling) = (ready_to_cut(module), polling_functions(module));
        let build = |with_phases, budget| {
            let plan = Plan::new(&kernel, &polling, with_phases);
            let pieces = points::cut(&kernel, &plan);
            let function = assemble(&pieces, budget)?;
            Some((Self { function, points: pieces.points, barriers: plan.barriers }, plan))
        };
        let budget = MAX_GROWTH * kernel.size() + SMALL_KERNEL;
        let (mut machine, plan) = (build(true, budget).or_else(|| build(false, usize::MAX)))
            .expect("any size is within an unlimited budget");
        machine.function.rebuild_ssa();
        run(&mut machine.function, simplify);
        run(&mut machine.function, normalise);
        if !machine.suspends() {
            coalesce::coalesce(&machine.function, &mut machine.points);
        }

        verify::callees(module)?;
        verify::plan(&kernel, &plan)?;
        verify::machine(&machine)?;
        Ok(machine)
    }

    /// Its instructions, and the values that it saves and restores.
    pub fn size(&self) -> usize {
        let carried = self.points.iter().map(|point| point.carried.len());
        self.function.size() + carried.sum::<usize>()
    }

    /// Whether it ever needs the scheduler.
    pub fn suspends(&self) -> bool {
        self.points.iter().any(|point| !point.starts_phase)
    }

    /// Whether anything asks which lanes have exited.
    pub fn counts_exits(&self) -> bool {
        self.points.iter().any(|point| point.ragged || !point.starts_phase)
    }

    /// The block where each phase starts.
    pub fn phases(&self) -> impl Iterator<Item = (u32, Block)> {
        self.function.blocks.iter().flat_map(move |(block, data)| {
            data.insts.iter().filter_map(move |inst| match inst.op {
                Op::Resume(point) if self.points[point as usize].starts_phase => {
                    Some((point, block))
                }
                _ => None,
            })
        })
    }

    /// The block where resumed groups start, if there are any.
    pub fn resumption(&self) -> Option<Block> {
        let edges = self.function.blocks[Function::ENTRY].terminator.edges();
        self.suspends().then(|| edges[0].target)
    }

    pub fn carry(&self, point: u32, index: usize) -> Carry {
        let point = &self.points[point as usize];
        let outcome = if point.starts_phase { Carry::BlockUniform } else { Carry::Varying };
        point.carried.get(index).map_or(outcome, |&(_, carry)| carry)
    }
}

fn ready_to_cut(module: &Module) -> Function {
    let mut kernel = module.functions[module.kernel].clone();
    run(&mut kernel, simplify);
    run(&mut kernel, points::end_blocks_at_waits);
    run(&mut kernel, normalise);
    kernel
}

/// Joins the pieces into one function, which is not in SSA form. Gives up if the phases take more
/// instructions than the `budget`.
fn assemble(pieces: &Pieces, budget: usize) -> Option<Function> {
    let (kernel, starts) = &pieces.phases;
    let fullest = pieces.groups.as_ref().map_or(kernel, |(function, _)| function);
    let mut function = Function {
        warp: kernel.warp,
        values: fullest.values.clone(),
        slots: kernel.slots.clone(),
        ..Function::default()
    };
    let is_group = function.values.push(Type::I1);
    let insts = fullest.insts();
    let entry = function.blocks.push(BlockData {
        params: vec![is_group, pieces.point],
        insts: insts.filter(|inst| is_floating(inst)).cloned().collect(),
        ..BlockData::default()
    });

    let (mut phases, mut size) = (Vec::new(), 0);
    for &(number, start) in starts {
        phases.push((number, copy_from(kernel, start, &mut function, &mut size)));
        if size > budget {
            return None;
        }
    }
    let to_phases = dispatch(&mut function, pieces.point, &phases);
    function.blocks[entry].terminator = match &pieces.groups {
        None => Terminator::Jump(to_phases),
        Some((groups, root)) => Terminator::Branch(
            is_group,
            [copy_from(groups, *root, &mut function, &mut size), to_phases],
        ),
    };
    Some(function)
}

/// Copies the blocks that `root` leads to, and adds their instructions to `size`.
fn copy_from(from: &Function, root: Block, into: &mut Function, size: &mut usize) -> Edge {
    let first = into.add_block();
    let mut copies = FxHashMap::default();
    let mut pending = vec![(root, first)];
    while let Some((block, copy)) = pending.pop() {
        let mut data = from.blocks[block].clone();
        data.insts.retain(|inst| !is_floating(inst));
        for edge in data.terminator.edges_mut() {
            let original = edge.target;
            edge.target = *copies.entry(original).or_insert_with(|| {
                let copy = into.add_block();
                pending.push((original, copy));
                copy
            });
        }
        *size += data.insts.len() + 1;
        into.blocks[copy] = data;
    }
    first.into()
}
