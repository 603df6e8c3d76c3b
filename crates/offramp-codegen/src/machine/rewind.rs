//! The copy of a kernel that resumed groups run, which can be entered at any scheduled point.
//!
//! Jumping straight to a point would give its loops several entries, and make every live value
//! meet itself at every join. Instead a group *rewinds*: it descends the dominator tree to its
//! point, and in place of each block on the way it restores the values which that block defines.
//! Loops and joins stay as they were, and so do the variances of values.

use std::collections::BTreeMap;

use cranelift_entity::{EntitySet, SecondaryMap};
use offramp_ir::analysis::structure::{Node, Structure};
use offramp_ir::transform::dispatch;
use offramp_ir::{Block, BlockData, Edge, Function, Inst, Op, Terminator, Type, Value};

use super::recompute::Recomputer;

/// A scheduled point.
pub struct Destination<'a> {
    pub number: u32,
    /// It holds nothing but the definition of the wait's outcome.
    pub wake: Block,
    pub kept: &'a [Value],
}

/// Rewrites a kernel whose stops suspend. `structure` is from when they jumped to their wakes.
/// Returns the block to start in, with the point's number in `point`.
pub fn make_rewindable(
    function: &mut Function,
    structure: &Structure,
    recomputer: &Recomputer,
    destinations: &[Destination],
    point: Value,
) -> Block {
    let [no, yes] =
        [0, 1].map(|bit| function.append(Function::ENTRY, Op::Const(bit), &[], Type::I1));
    let mut rewinder = Rewinder {
        function,
        structure,
        point,
        no,
        yes,
        restored: BTreeMap::new(),
        routes: SecondaryMap::new(),
        headers: EntitySet::new(),
    };
    let start = rewinder.function.add_block();
    let arrivals: Vec<_> =
        destinations.iter().map(|to| (to.number, rewinder.arrive(to, start))).collect();
    for &node in structure.order().iter().rev().filter(|node| !node.is_loop()) {
        let block = node.block();
        let Some(&(first, _)) = rewinder.routes[block].iter().min_by_key(|(number, _)| *number)
        else {
            continue;
        };
        let edge = rewinder.add_bypass(block, recomputer);
        match rewinder.station_above(block) {
            Some(station) => rewinder.routes[station].push((first, edge)),
            None => rewinder.function.blocks[start].terminator = Terminator::Jump(edge),
        }
    }

    let Rewinder { function, headers, .. } = rewinder;
    for block in function.blocks.keys() {
        for index in 0..function.blocks[block].terminator.edges().len() {
            let Edge { target, args } = &function.blocks[block].terminator.edges()[index];
            if headers.contains(*target) && args.len() < function.blocks[*target].params.len() {
                function.blocks[block].terminator.edges_mut()[index].args.push(no);
            }
        }
    }
    let root = function.add_block();
    function.blocks[root].terminator = Terminator::Jump(dispatch(function, point, &arrivals));
    root
}

struct Rewinder<'a> {
    function: &'a mut Function,
    structure: &'a Structure,
    point: Value,
    no: Value,
    yes: Value,
    /// The variable that holds each kept value until its definition is reached.
    restored: BTreeMap<Value, Value>,
    /// Where rewinding goes on from each block, for the points from each number up.
    routes: SecondaryMap<Block, Vec<(u32, Edge)>>,
    /// The loop headers that take a further parameter, which tells whether a group is rewinding.
    headers: EntitySet<Block>,
}

impl Rewinder<'_> {
    /// Adds the block that takes a group's values in, and leads the way to its wake.
    fn arrive(&mut self, to: &Destination, start: Block) -> Edge {
        let function = &mut *self.function;
        let mut results: Vec<Value> = (to.kept.iter())
            .map(|&kept| {
                *self
                    .restored
                    .entry(kept)
                    .or_insert_with(|| function.values.push(function.values[kept]))
            })
            .collect();
        let outcome = function.blocks[to.wake].insts[0].results[0];
        let outcome = function.values.push(function.values[outcome]);
        results.push(outcome);
        let defined = &mut function.blocks[to.wake].insts[0];
        *defined = Inst::new(Op::Copy, &[outcome], &defined.results);

        let insts = vec![Inst::new(Op::Resume(to.number), &[], &results)];
        let arrival = function.blocks.push(BlockData {
            params: vec![],
            insts,
            terminator: Terminator::Jump(start.into()),
        });
        if let Some(stop) = self.station_above(to.wake) {
            self.routes[stop].push((to.number, to.wake.into()));
        }
        arrival.into()
    }

    /// The block from which rewinding comes to this one. It steps over loops that it only leaves.
    fn station_above(&self, block: Block) -> Option<Block> {
        let above =
            std::iter::successors(Some(Node::of_block(block)), |&node| self.structure[node].parent);
        above.skip(1).find(|node| !node.is_loop()).map(Node::block)
    }

    /// Adds a way around a block's instructions, and returns the edge into it.
    fn add_bypass(&mut self, block: Block, recomputer: &Recomputer) -> Edge {
        let mut routes = std::mem::take(&mut self.routes[block]);
        routes.sort_by_key(|&(number, _)| number);
        let function = &mut *self.function;
        let [bypass, join, onward] = [(); 3].map(|()| function.add_block());
        let rewinding = function.values.push(Type::I1);
        let to_join = |flag| Terminator::Jump(Edge { target: join, args: vec![flag] });
        let route = dispatch(function, self.point, &routes);

        let data = &mut function.blocks[block];
        let restore = |value| Some(Inst::new(Op::Copy, &[*self.restored.get(&value)?], &[value]));
        let restores = data.definitions().filter_map(restore).collect();
        let repeated = data.insts.iter().filter(|inst| recomputer.repeats(inst)).cloned().collect();
        function.blocks[onward].terminator =
            std::mem::replace(&mut data.terminator, to_join(self.no));
        function.blocks[bypass] =
            BlockData { params: vec![], insts: restores, terminator: to_join(self.yes) };
        let terminator = Terminator::Branch(rewinding, [route, onward.into()]);
        function.blocks[join] = BlockData { params: vec![rewinding], insts: repeated, terminator };
        if !self.structure.loops.is_header(block) {
            return bypass.into();
        }

        // A loop keeps its one entry, and the way around starts inside it.
        let flag = function.values.push(Type::I1);
        let header = &mut function.blocks[block];
        let body = BlockData {
            params: vec![],
            insts: std::mem::take(&mut header.insts),
            terminator: to_join(self.no),
        };
        let body = function.blocks.push(body);
        let params = function.blocks[block].params.clone();
        let undefined = params.iter().map(|&param| function.values.push(function.values[param]));
        let args = undefined.chain([self.yes]).collect();
        function.blocks[block].params.push(flag);
        function.blocks[block].terminator =
            Terminator::Branch(flag, [bypass, body].map(Edge::from));
        self.headers.insert(block);
        Edge { target: block, args }
    }
}
