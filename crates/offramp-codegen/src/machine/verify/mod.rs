//! Checks what the warp-wide form assumes, so that a hole in a proof gives no wrong result.
//!
//! [`Convergence`](offramp_ir::analysis::convergence::Convergence) reasons over the running order. The
//! checks here take only its divergent branches on trust, and reason over post-dominators.

#[cfg(test)]
mod tests;

use cranelift_entity::{EntitySet, SecondaryMap};
use offramp_ir::analysis::calls::callees_first;
use offramp_ir::analysis::definitions::resumes;
use offramp_ir::analysis::loops::latches;
use offramp_ir::analysis::postdominators::postdominators;
use offramp_ir::analysis::reach::{following, leading_to, successors};
use offramp_ir::analysis::structure::Structure;
use offramp_ir::analysis::variance::Carry;
use offramp_ir::analysis::waits::wait_of;
use offramp_ir::{self, Block, Function, Module, Op, Order, Space, Special, Terminator, Value};

use super::Machine;
use super::plan::{Barriers, Plan, ends_in_barrier, ends_in_collective, stores};

type Verdict = Result<(), String>;

/// A call runs lane by lane, so no lane may look for another in it.
pub fn callees(module: &Module) -> Verdict {
    offramp_ir::verify(module).map_err(|error| error.to_string())?;
    let callees = callees_first(module).0.into_iter().filter(|&func| func != module.kernel);
    let mut insts = callees.flat_map(|func| module.functions[func].insts());
    match insts.find(|inst| wait_of(inst.op).is_some() || inst.op == Op::ActiveMask) {
        Some(inst) => Err(format!("line {} needs the warp, but runs lane by lane", inst.line)),
        None => Ok(()),
    }
}

/// No lane is missing where the plan takes all to be there, and none is there that has exited.
pub fn plan(kernel: &Function, plan: &Plan) -> Verdict {
    let structure = &plan.structure;
    let is_barrier = |block| ends_in_barrier(kernel, block);
    let is_collective = |block| ends_in_collective(kernel, block);
    let forbid = |is_wrong: &dyn Fn(Block) -> bool, complaint: &str| {
        let wrong = structure.blocks().find(|&block| is_wrong(block));
        let wait = wrong.and_then(|block| kernel.blocks[block].insts.last());
        wait.map_or(Ok(()), |wait| Err(format!("the wait in line {} {complaint}", wait.line)))
    };

    let is_meeting = |block| is_barrier(block) || is_collective(block);
    let lanes = Parting::new(kernel, structure, is_meeting, |v| !plan.variances.of(v).is_uniform());
    forbid(
        &|b| is_collective(b) && lanes.apart.contains(b) && !plan.scattered.contains(b),
        "does not wait for lanes that come another way",
    )?;

    let may_store = leading_to(&structure.cfg, |block| stores(kernel, block));
    let storing = lanes.ways_out.iter().filter(|&&(_, to)| may_store.contains(to));
    let overtaking = following(kernel, storing.map(|&(from, _)| from), is_barrier);
    forbid(
        &|b| is_collective(b) && overtaking.contains(b) && !plan.scattered.contains(b),
        "does not wait for lanes that store and exit",
    )?;

    let differing = match plan.barriers {
        Barriers::BlockPhases => &plan.per_thread,
        Barriers::WarpPhases => &plan.per_lane,
        Barriers::Scheduled => return Ok(()),
    };
    let threads = Parting::new(kernel, structure, is_barrier, |value| differing.contains(value));
    forbid(&|b| is_barrier(b) && threads.apart.contains(b), "ends a phase for only some threads")?;
    let after_loss = following(kernel, threads.ways_out.iter().map(|&(from, _)| from), |_| false);
    forbid(
        &|b| is_barrier(b) && after_loss.contains(b) && !plan.ragged.contains(b),
        "lets threads go on that have exited",
    )
}

/// What divergent branches do to threads between one meeting and the next.
struct Parting {
    /// The blocks that some may run while others are on another way to a meeting.
    apart: EntitySet<Block>,
    /// The edges by which some may go to their exit, while others go on to a meeting.
    ways_out: Vec<(Block, Block)>,
}

impl Parting {
    fn new(
        kernel: &Function,
        structure: &Structure,
        is_meeting: impl Fn(Block) -> bool,
        differs: impl Fn(Value) -> bool,
    ) -> Self {
        let Structure { cfg, loops, .. } = structure;
        let may_meet = leading_to(cfg, &is_meeting);
        let blocks = Vec::from_iter(structure.blocks().filter(|&b| may_meet.contains(b)));
        let onward = |b| Vec::from_iter(successors(kernel, b).filter(|&to| may_meet.contains(to)));

        // Threads that reach a meeting in different iterations have not come together.
        let mut ends = EntitySet::new();
        for &meeting in blocks.iter().filter(|&&block| is_meeting(block)) {
            ends.insert(meeting);
            ends.extend(loops.around(meeting).flat_map(|header| latches(cfg, header)));
        }
        let joins = postdominators(&blocks, |b| if ends.contains(b) { vec![] } else { onward(b) });

        let diverges = |block: Block| match kernel.blocks[block].terminator {
            Terminator::Branch(condition, _) => differs(condition),
            _ => false,
        };
        let mut apart = EntitySet::new();
        let mut walked_to: SecondaryMap<Block, Option<Option<Block>>> = SecondaryMap::new();
        for &branch in blocks.iter().filter(|&&b| diverges(b) && onward(b).len() > 1) {
            let (join, mut pending) = (joins[branch], onward(branch));
            if join.is_some() && apart.contains(branch) {
                continue;
            }
            while let Some(block) = pending.pop() {
                if Some(block) != join && walked_to[block].replace(join) != Some(join) {
                    apart.insert(block);
                    pending.extend(if is_meeting(block) { vec![] } else { onward(block) });
                }
            }
        }

        let may_exit = leading_to(cfg, |b| kernel.blocks[b].terminator == Terminator::Exit);
        let ways_out = (blocks.iter().filter(|&&block| diverges(block) || apart.contains(block)))
            .flat_map(|&from| successors(kernel, from).map(move |to| (from, to)))
            .filter(|&(_, to)| !may_meet.contains(to) && may_exit.contains(to))
            .collect();
        Self { apart, ways_out }
    }
}

/// What is kept once for the block follows from nothing that a thread or a store could change.
pub fn machine(machine: &Machine) -> Verdict {
    let function = &machine.function;
    offramp_ir::verify_function(function).map_err(|error| error.to_string())?;
    for point in &machine.points {
        let mut places = EntitySet::new();
        if !point.carried.iter().all(|&(name, _)| places.insert(name)) {
            return Err("two values are kept in one place".into());
        }
    }
    let resumes = resumes(function);
    let mut sources: SecondaryMap<Value, Vec<Value>> = SecondaryMap::new();
    let mut unsteady: SecondaryMap<Value, Option<u32>> = SecondaryMap::new();
    let mut pending = Vec::new();
    for data in function.blocks.values() {
        for inst in &data.insts {
            if matches!(inst.op, Op::Barrier | Op::Arrive) {
                return Err(format!("the barrier in line {} was not cut", inst.line));
            }
            for &result in &inst.results {
                sources[result].extend(&inst.args);
                unsteady[result] = (!is_steady(inst.op)).then_some(inst.line);
            }
        }
        for edge in data.terminator.edges() {
            let params = &function.blocks[edge.target].params;
            params.iter().zip(&edge.args).for_each(|(&param, &arg)| sources[param].push(arg));
        }
        if let Terminator::Suspend(point, values) = &data.terminator {
            let carried = &machine.points[*point as usize].carried;
            for ((&value, &(_, carry)), &result) in
                values.iter().zip(carried).zip(&resumes[point].results)
            {
                sources[result].push(value);
                pending.extend((carry == Carry::BlockUniform).then_some(value));
            }
        }
    }
    let mut seen = EntitySet::new();
    while let Some(value) = pending.pop() {
        if let Some(line) = unsteady[value] {
            return Err(format!("the result of line {line} is kept once for the whole block"));
        } else if seen.insert(value) {
            pending.extend(&sources[value]);
        }
    }
    Ok(())
}

/// Whether all threads of a block get one result from the same arguments, whenever they ask.
fn is_steady(op: Op) -> bool {
    match op {
        Op::Special(Special::Lane | Special::Warp) | Op::SlotAddress(_) => false,
        Op::Load(access) => {
            access.order == Order::ReadOnly || matches!(access.space, Space::Param | Space::Const)
        }
        op => op.is_pure() || matches!(op, Op::Resume(_)),
    }
}
