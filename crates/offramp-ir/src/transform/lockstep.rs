//! Lets the lanes of a warp wait for each other on hardware that runs them in lockstep.
//!
//! There, lanes that leave a loop stand still until the rest have left it, and one side of a branch
//! runs to its end before the other starts. So a function whose lanes may wait for each other is
//! cut at *points*, and becomes one loop. In each round, all its lanes come together to settle the
//! meetings that are complete, and then the earliest group that is ready runs to its next point:
//!
//! ```text
//! repeat
//!     for each kind of meeting: hold it, for the lanes whose peers have all come
//!     if some lanes are ready: those at the lowest point run    else: wake the lanes that spun
//! until this lane is done
//! ```
//!
//! Afterwards every meeting has all its peers running with it, as the hardware needs.

use cranelift_entity::EntitySet;

use super::{dispatch, normalise};
use crate::analysis::structure::Structure;
use crate::{
    Binary, Block, Collective, Compare, Edge, Function, Inst, Op, Terminator, Type, Value, Values,
};

/// What a lane waits for. Each kind of meeting has a number from `FIRST_MEETING` on.
const READY: u32 = 0;
const SPINNING: u32 = 1;
const DONE: u32 = 2;
const TRAPPED: u32 = 3;
const FIRST_MEETING: u32 = 4;

const SPINS_PER_TURN: u32 = 32;
const NO_POINT: u32 = u32::MAX;

/// Whether threads wait for each other in this operation.
pub fn is_meeting(op: Op) -> bool {
    matches!(op, Op::Barrier | Op::Collective(_))
}

/// Takes and leaves a normalised function, whose barriers must all be for the whole block.
/// `spin_loops` are the headers of the loops that have to give way.
pub fn take_turns(function: &mut Function, spin_loops: &EntitySet<Block>) {
    let structure = Structure::new(function);
    let [point, wait, spins] = [(); 3].map(|()| function.values.push(Type::I32));
    let [members, together] = [function.mask_type(); 2].map(|ty| function.values.push(ty));
    let returned =
        function.returns.clone().into_iter().map(|ty| function.values.push(ty)).collect();
    let [header, latch, end] = [(); 3].map(|()| function.add_block());
    let mut turns = Turns {
        function,
        here: Function::ENTRY,
        latch,
        end,
        point,
        wait,
        members,
        together,
        spins,
        returned,
        points: Vec::new(),
        meetings: Vec::new(),
    };

    // What comes before the first point stays outside the loop, where LLVM sees it to be uniform.
    let first = turns.function.add_block();
    let entry = &mut turns.function.blocks[Function::ENTRY];
    let cut = entry.insts.iter().position(|inst| is_point(inst.op)).unwrap_or(entry.insts.len());
    let insts = entry.insts.split_off(cut);
    let terminator = std::mem::replace(&mut entry.terminator, Terminator::Jump(header.into()));
    (turns.function.blocks[first].insts, turns.function.blocks[first].terminator) =
        (insts, terminator);
    turns.points.push((0, first.into()));
    [(point, 0), (wait, READY), (spins, 0)].into_iter().for_each(|(it, to)| turns.set_to(it, to));

    let mut loops_with_points = EntitySet::new();
    for block in structure.blocks() {
        turns.here = if block == Function::ENTRY { first } else { block };
        if turns.cut_instructions() {
            loops_with_points.extend(structure.loops.around(block));
        }
        match turns.function.blocks[turns.here].terminator.clone() {
            Terminator::Jump(edge) if structure.cfg.dominates(edge.target, block) => {
                let has = |loops: &EntitySet<Block>| loops.contains(edge.target);
                turns.end_iteration(has(spin_loops), has(&loops_with_points), edge);
            }
            Terminator::Jump(_) | Terminator::Branch(..) => {}
            leaving => turns.leave(leaving),
        }
    }
    turns.schedule(header);
    function.rebuild_ssa();
    normalise(function);
}

fn is_point(op: Op) -> bool {
    is_meeting(op) || op == Op::ActiveMask
}

/// Writes the function with values as variables, which each lane has its own of.
struct Turns<'f> {
    function: &'f mut Function,
    /// The block being written.
    here: Block,
    /// Where a lane's turn ends.
    latch: Block,
    /// Where lanes go that are done.
    end: Block,
    point: Value,
    wait: Value,
    /// The mask of the collective that the lane waits at.
    members: Value,
    /// The lanes whose turn it is.
    together: Value,
    spins: Value,
    returned: Vec<Value>,
    /// In running order, with the way on from each.
    points: Vec<(u32, Edge)>,
    /// Each kind of meeting, as an instruction on the variables for its arguments and result.
    meetings: Vec<Inst>,
}

impl Turns<'_> {
    /// Returns whether the block had a point.
    fn cut_instructions(&mut self) -> bool {
        let start = self.here;
        let data = &mut self.function.blocks[start];
        let (insts, terminator) = (std::mem::take(&mut data.insts), data.terminator.clone());
        for inst in insts {
            if !is_point(inst.op) {
                self.function.blocks[self.here].insts.push(inst);
                continue;
            }
            let (wait, result) = match inst.op {
                Op::ActiveMask => (READY, self.together),
                _ => self.join_meeting(&inst),
            };
            self.set_to(self.wait, wait);
            let next = self.function.add_block();
            self.give_way(next.into());
            self.here = next;
            inst.results.iter().for_each(|&value| self.set(value, result));
        }
        self.end_with(terminator);
        self.here != start
    }

    /// Leaves the arguments for the meeting, and returns its number and its result.
    fn join_meeting(&mut self, inst: &Inst) -> (u32, Value) {
        let types = &mut self.function.values;
        let fits = |Inst { op, args, .. }: &Inst| {
            *op == inst.op && args.iter().zip(&inst.args).all(|(&a, &b)| types[a] == types[b])
        };
        let index = self.meetings.iter().position(fits).unwrap_or(self.meetings.len());
        if index == self.meetings.len() {
            let mut args: Values = inst.args.iter().map(|&arg| types.push(types[arg])).collect();
            args[0] = if inst.op == Op::Barrier { args[0] } else { self.members };
            let ty = inst.results.first().map_or(Type::I32, |&result| types[result]);
            self.meetings.push(Inst::new(inst.op, &args, &[types.push(ty)]));
        }
        for (variable, &arg) in self.meetings[index].args.clone().into_iter().zip(&inst.args) {
            self.set(variable, arg);
        }
        (FIRST_MEETING + index as u32, self.meetings[index].results[0])
    }

    /// Lanes that part inside a loop come together before they go round again.
    fn end_iteration(&mut self, spins: bool, has_points: bool, back: Edge) {
        if spins {
            let [one, turn] = [1, SPINS_PER_TURN].map(|number| self.constant(number));
            let more = self.emit(Op::Binary(Binary::Add), &[self.spins, one]);
            let count = self.emit(Op::Binary(Binary::URem), &[more, turn]);
            self.set(self.spins, count);
            let is_enough = self.is(count, 0);
            let (pause, next) = (self.function.add_block(), self.function.add_block());
            self.end_with(Terminator::Branch(is_enough, [pause.into(), next.into()]));
            self.here = pause;
            self.set_to(self.wait, SPINNING);
            self.give_way(back.clone());
            self.here = next;
        }
        if has_points {
            self.give_way(back);
        } else {
            self.end_with(Terminator::Jump(back));
        }
    }

    /// Even the way out leads through the latch. Code that could not reach it would lie outside the
    /// loop, and a lock that it releases would stay held while the other lanes spin.
    fn leave(&mut self, terminator: Terminator) {
        for (variable, &value) in self.returned.clone().into_iter().zip(terminator.operands()) {
            self.set(variable, value);
        }
        self.set_to(self.wait, if terminator == Terminator::Trap { TRAPPED } else { DONE });
        self.end_with(Terminator::Jump(self.latch.into()));
        self.function.blocks[self.end].terminator = match terminator {
            Terminator::Trap => return,
            Terminator::Return(_) => Terminator::Return(self.returned.clone()),
            exit => exit,
        };
    }

    /// Ends the turn. Neighbouring points with the same way on are one.
    fn give_way(&mut self, onward: Edge) {
        if self.points.last().is_none_or(|(_, last)| *last != onward) {
            self.points.push((self.points.len() as u32, onward));
        }
        self.set_to(self.point, self.points.len() as u32 - 1);
        self.end_with(Terminator::Jump(self.latch.into()));
    }

    fn schedule(&mut self, header: Block) {
        self.here = header;
        let (has_trapped, trap) = (self.is(self.wait, TRAPPED), self.function.add_block());
        self.unless_any(has_trapped, trap);
        for (number, meeting) in (FIRST_MEETING..).zip(self.meetings.clone()) {
            self.hold_meeting(number, meeting);
        }

        let (all, no_point) = (self.all_lanes(), self.constant(NO_POINT));
        let is_ready = self.is(self.wait, READY);
        let bid = self.emit(Op::Select, &[is_ready, self.point, no_point]);
        let lowest = self.emit(Op::Collective(Collective::ReduceMin), &[all, bid]);
        let is_lowest = self.equal(bid, lowest);
        let runs = self.both(is_ready, is_lowest);
        let together = self.ballot(runs);
        self.set(self.together, together);
        let (is_idle, has_spun) = (self.is(lowest, NO_POINT), self.is(self.wait, SPINNING));
        let wakes = self.both(is_idle, has_spun);
        self.wake(wakes);
        let resume = dispatch(self.function, self.point, &self.points);
        self.end_with(Terminator::Branch(runs, [resume, self.latch.into()]));

        // LLVM never copies a block that has a collective, so this stays the only way round or out.
        self.here = self.latch;
        let all = self.all_lanes();
        self.push(Op::Collective(Collective::Sync), &[all], &[]);
        let is_done = self.is(self.wait, DONE);
        self.end_with(Terminator::Branch(is_done, [self.end.into(), header.into()]));
    }

    /// Every lane goes through the motions, and those whose peers have all come keep the result.
    fn hold_meeting(&mut self, number: u32, Inst { op, args, results, .. }: Inst) {
        let (all, waits) = (self.all_lanes(), self.is(self.wait, number));
        let (live, mut present) = (self.emit_mask(Op::ActiveMask, &[]), self.ballot(waits));
        let mut peers = live;
        if op != Op::Barrier {
            let alike = self.emit_mask(Op::Collective(Collective::Match), &[all, self.members]);
            present = self.both(present, alike);
            peers = self.both(live, self.members);
        }
        let peers_present = self.both(peers, present);
        let all_came = self.equal(peers_present, peers);
        let is_over = self.both(waits, all_came);

        let held = self.function.add_block();
        self.unless_any(is_over, held);
        let after = std::mem::replace(&mut self.here, held);
        if op == Op::Collective(Collective::Sync) {
            self.push(op, &args, &[]);
        } else {
            let ty = self.function.values[results[0]];
            let result = self.function.append(self.here, op, &args, ty);
            self.push(Op::Select, &[is_over, result, results[0]], &results);
        }
        self.wake(is_over);
        self.end_with(Terminator::Jump(after.into()));
        self.here = after;
    }

    /// Takes all lanes to `otherwise` if the condition holds for any.
    fn unless_any(&mut self, condition: Value, otherwise: Block) {
        let (lanes, next) = (self.ballot(condition), self.function.add_block());
        let none = self.is(lanes, 0);
        self.end_with(Terminator::Branch(none, [next.into(), otherwise.into()]));
        self.here = next;
    }

    fn wake(&mut self, condition: Value) {
        let ready = self.constant(READY);
        self.push(Op::Select, &[condition, ready, self.wait], &[self.wait]);
    }

    fn ballot(&mut self, vote: Value) -> Value {
        let all = self.all_lanes();
        self.emit_mask(Op::Collective(Collective::Ballot), &[all, vote])
    }

    fn both(&mut self, a: Value, b: Value) -> Value {
        self.function.append(self.here, Op::Binary(Binary::And), &[a, b], self.function.values[a])
    }

    fn is(&mut self, value: Value, number: u32) -> Value {
        let ty = self.function.values[value];
        let number = self.function.append(self.here, Op::Const(number.into()), &[], ty);
        self.equal(value, number)
    }

    fn equal(&mut self, a: Value, b: Value) -> Value {
        self.function.append(self.here, Op::Compare(Compare::Eq), &[a, b], Type::I1)
    }

    fn constant(&mut self, number: u32) -> Value {
        self.emit(Op::Const(number.into()), &[])
    }

    fn emit(&mut self, op: Op, args: &[Value]) -> Value {
        self.function.append(self.here, op, args, Type::I32)
    }

    fn emit_mask(&mut self, op: Op, args: &[Value]) -> Value {
        self.function.append(self.here, op, args, self.function.mask_type())
    }

    fn all_lanes(&mut self) -> Value {
        self.emit_mask(Op::Const(self.function.mask_type().truncate(u64::MAX)), &[])
    }

    fn set_to(&mut self, variable: Value, number: u32) {
        self.push(Op::Const(number.into()), &[], &[variable]);
    }

    fn set(&mut self, variable: Value, value: Value) {
        self.push(Op::Copy, &[value], &[variable]);
    }

    fn push(&mut self, op: Op, args: &[Value], results: &[Value]) {
        self.function.blocks[self.here].insts.push(Inst::new(op, args, results));
    }

    fn end_with(&mut self, terminator: Terminator) {
        self.function.blocks[self.here].terminator = terminator;
    }
}
