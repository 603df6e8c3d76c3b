//! Turns a kernel into a state machine that can stop wherever threads wait for each other.
//!
//! Each phase gets its own copy of the blocks that it can reach, so that it compiles like a kernel
//! without barriers. All other points share one further copy, which only resumed groups run.

mod plan;
mod points;
mod recompute;

use cranelift_entity::{EntitySet, SecondaryMap};
use offramp_abi::kernel::Wait;
use offramp_ptx::ir::{Block, BlockData, Edge, Func, Function, Op, Terminator, Type, Value};

use crate::analysis::definitions::is_floating;
use crate::analysis::shape::Carry;
use crate::transform::{dispatch, normalise, simplify, split_inductions};
use plan::Plan;
pub use points::wait_of;

/// The copies may be this many times as large as the kernel, plus [`SMALL_KERNEL`].
const MAX_GROWTH: usize = 4;
const SMALL_KERNEL: usize = 2_000;

/// A place where the machine stops, and later goes on. Point zero is the kernel's start.
///
/// Its `Suspend` passes the carried values and then the wait's operands. Its `Resume` gives the
/// carried values and then the wait's outcome.
pub struct Point {
    pub wait: Wait,
    /// Whether the whole block gets here together, so that no scheduler is needed.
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
}

impl Machine {
    /// The kernel's locals must be laid out already.
    pub fn new(mut kernel: Function, polling_functions: &EntitySet<Func>) -> Self {
        simplify(&mut kernel);
        normalise(&mut kernel);
        let per_thread = plan::per_thread_values(&kernel);
        split_inductions(&mut kernel, &per_thread);
        simplify(&mut kernel);
        points::end_blocks_at_waits(&mut kernel);
        normalise(&mut kernel);

        let budget = MAX_GROWTH * kernel.size() + SMALL_KERNEL;
        let build = |with_phases, budget| {
            let plan = Plan::new(&kernel, polling_functions, with_phases);
            let (cut, points, wakes) = points::cut(&kernel, &plan);
            let function = copy_regions(&cut, &points, &wakes, budget)?;
            Some(Self { function, points })
        };
        let mut machine = (build(true, budget).or_else(|| build(false, usize::MAX)))
            .expect("any size is within an unlimited budget");
        machine.function.rebuild_ssa();
        simplify(&mut machine.function);
        normalise(&mut machine.function);
        machine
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
        let outcome = if point.starts_phase { Carry::Uniform } else { Carry::Varying };
        point.carried.get(index).map_or(outcome, |&(_, carry)| carry)
    }
}

/// The result is not in SSA form: the copies keep the names of their values.
fn copy_regions(
    cut: &Function,
    points: &[Point],
    wakes: &[Block],
    budget: usize,
) -> Option<Function> {
    let mut function =
        Function { values: cut.values.clone(), slots: cut.slots.clone(), ..Function::default() };
    let (is_group, point) = (function.values.push(Type::I1), function.values.push(Type::I32));
    let floating =
        cut.blocks.values().flat_map(|data| &data.insts).filter(|inst| is_floating(inst));
    let insts = floating.cloned().collect();
    let entry = function.blocks.push(BlockData {
        params: vec![is_group, point],
        insts,
        ..BlockData::default()
    });

    let (mut phases, mut groups) = (Vec::new(), Vec::new());
    let mut shared_copies = SecondaryMap::new();
    let mut size = 0;
    for (number, (point, &wake)) in points.iter().zip(wakes).enumerate() {
        let mut own_copies = SecondaryMap::new();
        let (cases, copies) = if point.starts_phase {
            (&mut phases, &mut own_copies)
        } else {
            (&mut groups, &mut shared_copies)
        };
        let root = copy_from(cut, wake, &mut function, copies, &mut size);
        cases.push((number as u32, Edge::from(root)));
        if size > budget {
            return None;
        }
    }
    let to_phases = dispatch(&mut function, point, &phases);
    function.blocks[entry].terminator = match groups[..] {
        [] => Terminator::Jump(to_phases),
        _ => Terminator::Branch(is_group, [dispatch(&mut function, point, &groups), to_phases]),
    };
    Some(function)
}

/// Copies what `root` leads to, as far as it is not among `copies` yet.
fn copy_from(
    cut: &Function,
    root: Block,
    into: &mut Function,
    copies: &mut SecondaryMap<Block, Option<Block>>,
    size: &mut usize,
) -> Block {
    let first = into.add_block();
    let mut pending = vec![(root, first)];
    while let Some((block, copy)) = pending.pop() {
        let mut data = cut.blocks[block].clone();
        data.insts.retain(|inst| !is_floating(inst));
        for edge in data.terminator.edges_mut() {
            let original = edge.target;
            edge.target = *copies[original].get_or_insert_with(|| {
                let copy = into.add_block();
                pending.push((original, copy));
                copy
            });
        }
        *size += data.insts.len() + 1;
        into.blocks[copy] = data;
    }
    first
}
