//! Walks the [`Structure`](offramp_ir::analysis::structure::Structure), keeping track of who is where.
//!
//! A uniform branch stays a branch. At a divergent one each side runs in turn, if it has a lane.

use std::ops::Range;

use offramp_ir::analysis::calls::is_solo;
use offramp_ir::analysis::structure::Node;
use offramp_ir::vector::{self, Variable};
use offramp_ir::{Block, Edge, Inst, Op, Special, Terminator, Type, Value};

use super::values::Lanes;
use super::{Gang, Val};

/// A region of up to this many instructions is copied for the case that no lane is missing.
pub const MAX_COPIED: usize = 600;
/// A region this small is copied whatever it does.
const TRIFLE: usize = 4;
const BLOCK_INDEX: [Special; 3] = [Special::BlockX, Special::BlockY, Special::BlockZ];
/// How deep a condition is searched for that.
const GUARD_DEPTH: u32 = 6;

/// What the edges into a node have brought so far.
#[derive(Clone)]
pub struct Arrivals {
    reached: Variable,
    mask: Variable,
    params: Vec<Vec<Variable>>,
}

impl Gang<'_> {
    /// Runs a node and its subtree. Its parameters must have their values.
    pub fn run(&mut self, node: Node, mask: Val) {
        let (b, structure) = (self.b, self.facts.structure);
        let body = usize::from(node.is_loop());
        let later = || {
            structure[node].children[body..]
                .iter()
                .copied()
                .filter(|&child| !structure[child].direct)
        };
        later().for_each(|child| _ = self.await_arrivals(child));
        if node.is_loop() {
            self.run_loop(node.block(), mask);
        } else {
            self.run_block(node.block(), mask);
        }
        for child in later() {
            if structure[child].receives_all {
                self.admit(child);
                self.run(child, mask);
            } else {
                b.when(self.is_reached(child), None, || {
                    let mask = self.admit(child);
                    self.run(child, mask);
                });
            }
        }
    }

    /// As [`Gang::run`], with a copy for a whole gang if that pays.
    pub fn run_maybe_whole(&mut self, node: Node, mask: Val) {
        let Some(cost) = self.cost_of_copy(node, self.facts.structure[node].size) else {
            return self.run(node, mask);
        };
        self.spare_size -= cost;
        self.b.choose(self.b.all(mask), Some(true), |is_full| {
            self.run(node, if is_full { self.full_mask() } else { mask });
            Vec::new()
        });
    }

    /// Whether the mask of the running code has one of these lanes.
    pub fn has_lane(&self, mask: Val, lanes: Range<usize>) -> Val {
        let b = self.b;
        if lanes.len() == self.width { b.truth(true) } else { b.any(b.slice(mask, lanes)) }
    }

    fn run_block(&mut self, block: Block, mask: Val) {
        let (b, facts) = (self.b, self.facts);
        let data = &facts.function.blocks[block];
        self.block = block;
        data.params.iter().for_each(|&param| self.enter_with(param, mask));
        let mut rest = &data.insts[..];
        while let Some(first) = rest.first() {
            let done = self.add_jointly(rest, mask).unwrap_or_else(|| {
                self.inst(first, mask);
                1
            });
            rest = &rest[done..];
        }
        match &data.terminator {
            Terminator::Jump(edge) => self.take(block, edge, mask),
            Terminator::Branch(condition, edges) if !facts.convergence.is_divergent(block) => {
                let warm_side =
                    edges.iter().position(|edge| self.is_cold(edge.target)).map(|cold| cold == 1);
                b.choose(
                    self.lane(*condition, 0),
                    self.expectation(*condition).or(warm_side),
                    |holds| {
                        self.take(block, &edges[usize::from(!holds)], mask);
                        Vec::new()
                    },
                );
            }
            Terminator::Branch(condition, edges) if b.is_ones(mask) => {
                let usual = self.usual_side(block, *condition, edges);
                let sides = usual
                    .map_or([(true, None), (false, None)], |it| [(it, Some(true)), (!it, None)]);
                self.branch_whole(block, *condition, edges, &sides)
            }
            Terminator::Branch(condition, edges) => self.diverge(block, *condition, edges, mask),
            Terminator::Exit | Terminator::Return(_) => self.exit(mask),
            Terminator::Trap => b.effect(vector::Op::Trap, &[]),
            Terminator::Suspend(point, values) => self.suspend(*point, values, mask),
        }
    }

    /// A test of the thread's place in the grid is mostly a guard, which sends few threads the short way.
    fn usual_side(&self, block: Block, condition: Value, edges: &[Edge; 2]) -> Option<bool> {
        let structure = self.facts.structure;
        let nodes = edges.each_ref().map(|edge| &structure[structure.target(block, edge.target)]);
        let [then, otherwise] = nodes.map(|node| if node.direct { node.size } else { 0 });
        let is_guard = self.mentions(condition, &BLOCK_INDEX, GUARD_DEPTH);
        (is_guard && then != otherwise).then_some(then > otherwise)
    }

    /// Gives the whole gang its own copy of each of the `sides` that it may well take as one, with what
    /// is expected of that.
    fn branch_whole(
        &mut self,
        block: Block,
        condition: Value,
        edges: &[Edge; 2],
        sides: &[(bool, Option<bool>)],
    ) {
        let mask = self.full_mask();
        let Some((&(side, expected), others)) = sides.split_first() else {
            return self.diverge(block, condition, edges, mask);
        };
        let edge = &edges[usize::from(!side)];
        let node = self.facts.structure.target(block, edge.target);
        let data = &self.facts.structure[node];
        let cost = self.cost_of_copy(node, if data.direct { data.size } else { 0 });
        let test = cost.and_then(|cost| Some((cost, self.all_lanes_agree(condition, side)?)));
        let Some((cost, is_uniform)) = test else {
            return self.branch_whole(block, condition, edges, others);
        };
        self.spare_size -= cost;
        self.b.choose(is_uniform, expected, |is_uniform| {
            match is_uniform {
                true => self.take(block, edge, mask),
                false => self.branch_whole(block, condition, edges, others),
            }
            Vec::new()
        });
    }

    /// The `size` of a copy that starts at `node`, if it is worth that.
    fn cost_of_copy(&self, node: Node, size: usize) -> Option<usize> {
        let pays = size <= TRIFLE || self.gains_from_full_mask(node);
        (pays && size <= self.spare_size).then_some(size)
    }

    fn diverge(&mut self, block: Block, condition: Value, edges: &[Edge; 2], mask: Val) {
        let (b, structure) = (self.b, self.facts.structure);
        let holds = self.vector(condition);
        let traps = |edge: &Edge| {
            structure[structure.target(block, edge.target)].direct
                && self.facts.function.blocks[edge.target].terminator == Terminator::Trap
        };
        if let Some(side) = edges.iter().position(traps) {
            // Nothing comes back from a trap, so the other side has every lane.
            let trapping = b.and(mask, if side == 0 { holds } else { b.not(holds) });
            b.when(b.any(trapping), Some(false), || self.take(block, &edges[side], trapping));
            return self.take(block, &edges[1 - side], mask);
        }
        self.note_divergence(block, condition, edges);
        let mut sides = [(&edges[0], b.and(mask, holds)), (&edges[1], b.and(mask, b.not(holds)))];
        // Lanes that are about to exit go first, so that no collective waits for them.
        sides.sort_by_key(|(edge, _)| structure[structure.target(block, edge.target)].size);
        for (edge, mask) in sides {
            if self.merges(structure.target(block, edge.target)) {
                self.take(block, edge, mask);
            } else {
                let expected = self.is_cold(edge.target).then_some(false);
                b.when(b.any(mask), expected, || self.take(block, edge, mask));
            }
        }
    }

    /// Whether a block traps or calls the host. A call clobbers every vector register, and the code
    /// around it must not pay for that.
    fn is_cold(&self, block: Block) -> bool {
        let (data, module) = (&self.facts.function.blocks[block], self.unit.ir);
        let calls_host =
            |inst: &Inst| matches!(inst.op, Op::Call(callee) if is_solo(&module.functions[callee]));
        data.terminator == Terminator::Trap || data.insts.iter().any(calls_host)
    }

    fn expectation(&self, condition: Value) -> Option<bool> {
        match self.facts.definitions.op(condition)? {
            Op::PeersPresent => Some(true),
            Op::SpunEnough => Some(false),
            _ => None,
        }
    }

    /// The header's parameters must have their first values.
    fn run_loop(&mut self, header: Block, mask: Val) {
        let (b, body) = (self.b, Node::of_block(header));
        let arrivals = self.await_arrivals(body);
        for (&param, variables) in
            self.facts.function.blocks[header].params.iter().zip(&arrivals.params)
        {
            let parts = self.parts(param, self.shape(param), mask);
            variables.iter().zip(parts).for_each(|(&variable, part)| b.set(variable, part));
        }
        b.set(arrivals.mask, mask);
        b.set(arrivals.reached, b.truth(true));

        let shrinks = self.facts.convergence.is_ragged(header);
        let iterate = |this: &mut Self, whole: bool| {
            b.do_while(|| {
                this.poll();
                let current = this.admit(body);
                b.set(arrivals.reached, b.truth(false));
                let lanes = if shrinks { current } else { mask };
                this.run(body, if whole { this.full_mask() } else { lanes });
                let reached = b.get(arrivals.reached);
                if !(whole && shrinks) {
                    return reached;
                }
                let stays_whole = |reached| match reached {
                    true => vec![b.all(b.get(arrivals.mask))],
                    false => vec![b.truth(false)],
                };
                b.choose(reached, None, stays_whole)[0]
            });
        };
        let tries_whole = b.is_ones(mask) && !shrinks || self.gains_from_full_mask(body);
        let whole = if tries_whole { b.all(mask) } else { b.truth(false) };
        if shrinks {
            b.when(whole, Some(true), || iterate(self, true));
            b.when(b.get(arrivals.reached), None, || iterate(self, false));
        } else {
            b.choose(whole, Some(true), |whole| {
                iterate(self, whole);
                Vec::new()
            });
        }
    }

    /// Whether the subtree is small, has no loop, and accesses memory in several lanes.
    fn gains_from_full_mask(&self, body: Node) -> bool {
        let (function, structure) = (self.facts.function, self.facts.structure);
        if structure[body].size > MAX_COPIED {
            return false;
        }
        let (mut pending, mut gains) = (vec![body], false);
        while let Some(node) = pending.pop() {
            if node.is_loop() {
                return false;
            }
            gains |= function.blocks[node.block()].insts.iter().any(|inst| {
                matches!(inst.op, Op::Load(_) | Op::Store(_))
                    && !self.shape(inst.args[0]).is_uniform()
            });
            pending.extend(&structure[node].children);
        }
        gains
    }

    fn merges(&self, node: Node) -> bool {
        !node.is_loop() && self.facts.convergence.merges(node.block())
    }

    /// Notes that nobody has arrived at `node` yet.
    fn await_arrivals(&mut self, node: Node) -> Arrivals {
        let b = self.b;
        let params = self.facts.function.blocks[node.block()].params.iter();
        let empty = |ty: vector::Type| b.variable(b.constant(ty, 0));
        let arrivals = Arrivals {
            reached: empty(Type::I1.into()),
            mask: empty(self.vector_of(Type::I1)),
            params: params
                .map(|&param| self.part_types(param).into_iter().map(empty).collect())
                .collect(),
        };
        self.arrivals[node].insert(arrivals).clone()
    }

    fn arrivals(&self, node: Node) -> &Arrivals {
        self.arrivals[node].as_ref().expect("an ancestor awaits every edge")
    }

    fn is_reached(&self, node: Node) -> Val {
        let arrivals = self.arrivals(node);
        if self.merges(node) {
            self.b.any(self.b.get(arrivals.mask))
        } else {
            self.b.get(arrivals.reached)
        }
    }

    /// Gives the node's parameters their values, and returns the lanes that arrived.
    fn admit(&mut self, node: Node) -> Val {
        let (b, arrivals) = (self.b, self.arrivals(node).clone());
        for (&param, variables) in
            self.facts.function.blocks[node.block()].params.iter().zip(&arrivals.params)
        {
            self.values[param] =
                Some(Lanes::from_parts(self.shape(param), variables.iter().map(|&v| b.get(v))));
        }
        b.get(arrivals.mask)
    }

    /// The mask may be empty only if the target merges.
    fn take(&mut self, from: Block, edge: &Edge, mask: Val) {
        let (b, facts) = (self.b, self.facts);
        let node = facts.structure.target(from, edge.target);
        let params = &facts.function.blocks[edge.target].params;
        let args: Vec<_> = edge
            .args
            .iter()
            .zip(params)
            .map(|(&arg, &param)| self.parts(arg, self.shape(param), mask))
            .collect();
        if facts.structure[node].direct {
            for (&param, parts) in params.iter().zip(args) {
                self.values[param] = Some(Lanes::from_parts(self.shape(param), parts.into_iter()));
            }
            return self.run(node, mask);
        }

        let arrivals = self.arrivals(node);
        let brought = arrivals.params.iter().flatten().copied().zip(args.into_iter().flatten());
        if self.merges(node) {
            b.change(arrivals.mask, |earlier| b.or(earlier, mask));
            brought.for_each(|(variable, arg)| {
                _ = b.change(variable, |earlier| b.select(mask, arg, earlier))
            });
        } else {
            b.set(arrivals.reached, b.truth(true));
            b.set(arrivals.mask, mask);
            brought.for_each(|(variable, arg)| b.set(variable, arg));
        }
    }
}
