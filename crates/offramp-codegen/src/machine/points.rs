//! Cuts a kernel at the points where it stops, and carries live values across the cuts.

use cranelift_entity::EntitySet;
use offramp_abi::kernel::Wait;
use offramp_ir::analysis::liveness::live_into;
use offramp_ir::analysis::structure::Structure;
use offramp_ir::analysis::variance::Carry;
use offramp_ir::analysis::waits::wait_of;
use offramp_ir::{Block, Edge, Function, Inst, Op, Terminator, Type, Value, Values};

use super::Point;
use super::plan::{Barriers, Plan};
use super::recompute::Recomputer;
use super::rewind::{Destination, make_rewindable};

/// Makes each wait the last instruction of its block, followed by a jump to a new block.
pub fn end_blocks_at_waits(kernel: &mut Function) {
    for block in kernel.blocks.keys() {
        for index in (0..kernel.blocks[block].insts.len()).rev() {
            if wait_of(kernel.blocks[block].insts[index].op).is_some() {
                split_after(kernel, block, index + 1);
            }
        }
    }
}

/// Moves all but the first `count` instructions to a new block, and jumps there.
fn split_after(kernel: &mut Function, block: Block, count: usize) -> Block {
    let after = kernel.add_block();
    kernel.blocks[after].insts = kernel.blocks[block].insts.split_off(count);
    let jump = Terminator::Jump(after.into());
    kernel.blocks[after].terminator = std::mem::replace(&mut kernel.blocks[block].terminator, jump);
    after
}

/// A point while the kernel is still in one piece: `stop` jumps to `wake`.
struct Cut {
    origin: Block,
    stop: Block,
    wake: Block,
    wait: Wait,
}

/// A kernel in pieces, which are not in SSA form: all keep the names of the kernel's values.
pub struct Pieces {
    /// In program order.
    pub points: Vec<Point>,
    /// The kernel with its stops suspending, and the block where each phase starts.
    pub phases: (Function, Vec<(u32, Block)>),
    /// The kernel for resumed groups, and its first block, if any point is scheduled. Its values
    /// include those of the other.
    pub groups: Option<(Function, Block)>,
    /// The variable for the number of the point to start at.
    pub point: Value,
}

pub fn cut(kernel: &Function, plan: &Plan) -> Pieces {
    let mut function = kernel.clone();
    let mut cuts = Vec::new();
    for block in plan.structure.blocks() {
        let wait = kernel.blocks[block].insts.last().and_then(|inst| wait_of(inst.op));
        cuts.extend(match wait {
            Some(wait @ (Wait::Barrier | Wait::Arrive)) => {
                Some(cut_always(&mut function, block, wait))
            }
            Some(wait) => plan
                .scattered
                .contains(block)
                .then(|| cut_unless_present(&mut function, block, wait)),
            None => plan.spin_latches.contains(block).then(|| cut_spin(&mut function, block)),
        });
    }
    let start = add_wake(&mut function, None, Function::ENTRY.into());
    let point = function.values.push(Type::I32);
    let structure = Structure::new(&function);

    let mut wakes = EntitySet::new();
    wakes.extend(cuts.iter().map(|cut| cut.wake));
    let live = live_into(&function, &wakes);
    let recomputer = Recomputer::new(kernel, plan);
    let restores: Vec<_> = cuts.iter().map(|cut| recomputer.restore(&live[cut.wake])).collect();
    let mut points = vec![Point {
        wait: Wait::Step,
        line: 0,
        starts_phase: true,
        ragged: false,
        carried: Vec::new(),
    }];
    let (mut phases, mut destinations) = (vec![(0, start)], Vec::new());
    for (&Cut { origin, stop, wake, wait }, (kept, recomputed)) in cuts.iter().zip(&restores) {
        let number = points.len() as u32;
        let operands = function.blocks[stop].insts.pop().map_or(Values::new(), |inst| inst.args);
        function.blocks[stop].terminator =
            Terminator::Suspend(number, [&kept[..], &operands].concat());

        let starts_phase = plan.barriers != Barriers::Scheduled && wait == Wait::Barrier;
        if starts_phase {
            let mut data = function.blocks[wake].clone();
            data.insts[0].op = Op::Resume(number);
            data.insts[0].results.insert_from_slice(0, kept);
            data.insts.extend_from_slice(recomputed);
            phases.push((number, function.blocks.push(data)));
        } else {
            destinations.push(Destination { number, wake, kept });
        }
        let carry = |value| match starts_phase {
            true => plan.carry_into_phase(value, origin),
            false => Carry::Shaped,
        };
        let carried = kept.iter().map(|&value| (value, carry(value))).collect();
        // The end of a loop may have no instruction of its own.
        let before =
            [origin].into_iter().chain(plan.structure.cfg.predecessors(origin).iter().copied());
        let line =
            before.filter_map(|it| kernel.blocks[it].insts.last()).next().map_or(0, |it| it.line);
        points.push(Point {
            wait,
            line,
            starts_phase,
            ragged: plan.ragged.contains(origin),
            carried,
        });
    }

    let groups = (!destinations.is_empty()).then(|| {
        let mut copy = function.clone();
        let root = make_rewindable(&mut copy, &structure, &recomputer, &destinations, point);
        (copy, root)
    });
    Pieces { points, phases: (function, phases), groups, point }
}

fn add_wake(function: &mut Function, outcome: Option<Value>, onward: Edge) -> Block {
    let wake = function.add_block();
    let outcome = outcome.unwrap_or_else(|| function.values.push(Type::I32));
    function.blocks[wake].insts.push(Inst::new(Op::Resume(0), &[], &[outcome]));
    function.blocks[wake].terminator = Terminator::Jump(onward);
    wake
}

/// Cuts after the wait that ends `stop`. The instruction stays for now, to keep its operands live.
fn cut_always(function: &mut Function, stop: Block, wait: Wait) -> Cut {
    let data = &mut function.blocks[stop];
    let outcome = data.insts.last_mut().and_then(|inst| inst.results.pop());
    let onward = data.terminator.edges()[0].clone();
    let wake = add_wake(function, outcome, onward);
    function.blocks[stop].terminator = Terminator::Jump(wake.into());
    Cut { origin: stop, stop, wake, wait }
}

/// A collective is done on the spot if nobody is missing.
fn cut_unless_present(function: &mut Function, block: Block, wait: Wait) -> Cut {
    let after = function.blocks[block].terminator.edges()[0].target;
    let last = function.blocks[block].insts.len() - 1;
    let collective = function.blocks[block].insts.remove(last);
    function.blocks[after].params = collective.results.to_vec();
    let [at_once, stop] = [(); 2].map(|()| {
        let path = function.add_block();
        let results: Vec<Value> = collective
            .results
            .iter()
            .map(|&it| function.values.push(function.values[it]))
            .collect();
        function.blocks[path]
            .insts
            .push(Inst { results: results[..].into(), ..collective.clone() });
        function.blocks[path].terminator = Terminator::Jump(Edge { target: after, args: results });
        path
    });
    let present = function.append(block, Op::PeersPresent, &collective.args[..1], Type::I1);
    function.blocks[block].terminator =
        Terminator::Branch(present, [at_once, stop].map(Edge::from));
    Cut { origin: block, ..cut_always(function, stop, wait) }
}

fn cut_spin(function: &mut Function, latch: Block) -> Cut {
    let again = split_after(function, latch, function.blocks[latch].insts.len());
    let stop = function.add_block();
    function.blocks[stop].terminator = Terminator::Jump(again.into());
    let enough = function.append(latch, Op::SpunEnough, &[], Type::I1);
    function.blocks[latch].terminator = Terminator::Branch(enough, [stop, again].map(Edge::from));
    Cut { origin: latch, ..cut_always(function, stop, Wait::Spin) }
}
