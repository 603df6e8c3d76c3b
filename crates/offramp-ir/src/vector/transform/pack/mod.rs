//! Computes on the elements of a `float4` as they lie in memory.
//!
//! A load of several elements for each lane gives them interleaved, and taking them apart costs more
//! than most arithmetic. Where the same is then done to each, it can be done to all of them as one
//! long vector, a *pack*.

mod graph;
mod search;

use std::cell::RefCell;

use graph::Graph;
use rustc_hash::FxHashMap;
use search::Packs;

use super::rewrite::{Grouping, Pass, Rewriter, whole};
use crate::vector::{Inst, Kernel, Op, Place, Slot, Value, Values};

/// Members that are this few steps from what is taken apart anyway are cheaper to compute again than
/// to take out of their pack.
const MAX_RECOMPUTED: u32 = 2;

/// `None` if there is nothing to pack. The result is right, but need not be faster.
pub fn pack(kernel: &Kernel) -> Option<Kernel> {
    let seeds = search::seeds(kernel);
    let graph = &(!seeds.is_empty()).then(|| Graph::new(kernel))?;
    let packs = &Packs::grow(graph, seeds)?;
    let (made, slots) = Default::default();
    Some(Rewriter::new(kernel).run(&Packing { graph, packs, made, slots }))
}

/// The members are copied as well, so that any use can have them. Most end up dead.
struct Packing<'a> {
    graph: &'a Graph,
    packs: &'a Packs,
    /// By a pack's first member: its vector, and how many steps of arithmetic led to that.
    made: RefCell<FxHashMap<Value, (Value, u32)>>,
    /// By the first member.
    slots: RefCell<FxHashMap<Value, Slot>>,
}

impl Pass for Packing<'_> {
    fn inst(&self, rewriter: &Rewriter, inst: &Inst) {
        match inst.op {
            Op::Get(Place::Slot(slot)) | Op::Set(Place::Slot(slot)) => {
                match self.packs.of(self.graph.of_slot(slot)) {
                    Some(slots) => self.access(rewriter, inst, slot, slots),
                    None => rewriter.copy(self, inst),
                }
            }
            Op::Lanewise(op) => {
                rewriter.copy(self, inst);
                let is_last = |all: &&Values| all.iter().all(|&it| rewriter.has(it));
                if let Some(members) = self.packs.of(inst.results[0]).filter(is_last) {
                    self.compute(rewriter, op, members);
                }
            }
            _ => rewriter.copy(self, inst),
        }
    }

    fn grouping(&self, old: &Kernel, values: &[Value]) -> Grouping {
        let positions = FxHashMap::from_iter(values.iter().copied().zip(0..));
        let new = |(index, &value): (usize, &Value)| {
            let places = |all: &Values| all.iter().map(|it| positions.get(it).copied()).collect();
            let Some::<Vec<usize>>(members) = self.packs.of(value).and_then(places) else {
                return Some(whole(index, old.ty(value)));
            };
            let lanes = 0..old.ty(value).lanes();
            let lanes = lanes.flat_map(|lane| members.iter().map(move |&member| (member, lane)));
            (members[0] == index).then(|| lanes.collect())
        };
        values.iter().enumerate().filter_map(new).collect()
    }
}

impl Packing<'_> {
    fn vector(&self, rewriter: &Rewriter, members: &[Value]) -> (Value, u32) {
        let is_pack = self.packs.of(members[0]).is_some_and(|pack| **pack == *members);
        let made = self.made.borrow().get(&members[0]).copied().filter(|_| is_pack);
        made.unwrap_or_else(|| (rewriter.b.interleave(&rewriter.all(members)), 0))
    }

    fn compute(&self, rewriter: &Rewriter, op: crate::Op, members: &[Value]) {
        let (b, ty) = (&rewriter.b, rewriter.old.ty(members[0]));
        let operand = |operands: Values| {
            let wide = |&it: &Value| match rewriter.get(it) {
                scalar if b.lanes(scalar) == 1 => b.splat(scalar, ty.lanes()),
                vector => vector,
            };
            match rewriter.old.ty(operands[0]).is_vector() {
                true => self.vector(rewriter, &operands),
                false => (b.interleave(&Vec::from_iter(operands.iter().map(wide))), 0),
            }
        };
        let (args, steps): (Vec<_>, Vec<_>) = self.graph.operands(members).map(operand).unzip();
        let (vector, steps) =
            (b.lanewise(op, &args, ty.element()), steps.into_iter().max().unwrap_or(0) + 1);
        self.made.borrow_mut().insert(members[0], (vector, steps));
        if steps > MAX_RECOMPUTED || !members.iter().all(|&it| self.graph.feeds_arithmetic(it)) {
            rewriter.define(members, &b.deinterleave(vector, members.len()));
        }
    }

    /// The slots of a pack are accessed in the same runs, so one access can stand for those of a run.
    fn access(&self, rewriter: &Rewriter, inst: &Inst, slot: Slot, slots: &[Value]) {
        let (b, data) = (&rewriter.b, rewriter.old.slots[slot]);
        let ty = data.ty.with_lanes(data.ty.lanes() * slots.len());
        let mut made = self.slots.borrow_mut();
        let place =
            Place::Slot(*made.entry(slots[0]).or_insert_with(|| b.add_slot(ty, data.per_gang)));
        let (values, is_last) = self.graph.beside(inst, slots);
        match inst.results[..] {
            [result] if rewriter.has(result) => {}
            [_] => {
                let vector = b.read(place, inst.args.first().map(|&it| rewriter.get(it)), ty);
                rewriter.define(&values, &b.deinterleave(vector, slots.len()));
            }
            _ if is_last => {
                let gang = inst.args.get(1).map(|&it| rewriter.get(it));
                b.write(place, gang, self.vector(rewriter, &values).0);
            }
            _ => {}
        }
    }
}
