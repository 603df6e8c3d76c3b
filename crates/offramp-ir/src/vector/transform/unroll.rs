//! Gives each gang its own copy of a phase in which few threads do anything.
//!
//! Towards the root of a tree the threads are few and far apart. With the gang's number known, so are
//! they and their addresses, and a gather or scatter becomes a handful of scalar accesses.

use rustc_hash::FxHashSet;

use super::remove_dead_code;
use super::rewrite::{Pass, Rewriter};
use crate::vector::{Builder, Inst, Kernel, Op, Region, Type, Value};

/// The largest phase that is tried.
const MAX_PHASE: usize = 400;
/// The most instructions that are spent on trying, and that a phase may grow by.
const MAX_TRIED: usize = 40_000;
const MAX_GROWTH: usize = 300;
/// The largest body that is copied for each lane.
const MAX_LANE_BODY: usize = 4;

/// `None` if no phase gains.
pub fn unroll_gangs(kernel: &Kernel) -> Option<Kernel> {
    let (before, mut spare) = (phases(kernel), MAX_TRIED);
    let is_plain =
        |inst: &Inst| !matches!(inst.op, Op::Gather(..) | Op::Scatter(..) | Op::EachLane(false));
    let is_tried = |phase: &&Region| {
        let left = spare.checked_sub(phase.size() * kernel.gangs as usize);
        let left = left.filter(|_| phase.size() <= MAX_PHASE && !phase.all(&is_plain));
        left.inspect(|&left| spare = left).is_some()
    };
    let unroll = |phases: &[&Region]| {
        let chosen = FxHashSet::from_iter(phases.iter().map(|&it| std::ptr::from_ref(it)));
        let mut new = (!chosen.is_empty()).then(|| Rewriter::new(kernel).run(&Choose(chosen)))?;
        remove_dead_code(&mut new);
        Some(new)
    };
    let tried = Vec::from_iter(before.iter().filter(is_tried));
    let trial = unroll(&tried)?;
    let gains = |&(old, new): &(&Region, &Region)| {
        !old.all(&is_plain) && new.all(&is_plain) && new.size() <= old.size() + MAX_GROWTH
    };
    unroll(&Vec::from_iter(before.iter().zip(phases(&trial)).filter(gains).map(|(old, _)| old)))
}

fn phases(kernel: &Kernel) -> &[Region] {
    let mut insts = kernel.entries[0].insts.iter();
    insts.find(|inst| matches!(inst.op, Op::Switch(_))).map_or(&[], |inst| &inst.regions)
}

struct Choose(FxHashSet<*const Region>);

impl Pass for Choose {
    fn region(&self, rewriter: &Rewriter, region: &Region) -> Vec<Value> {
        match self.0.contains(&std::ptr::from_ref(region)) {
            true => rewriter.copy_region(&Unroll, region),
            false => rewriter.copy_region(self, region),
        }
    }
}

struct Unroll;

impl Pass for Unroll {
    fn inst(&self, rewriter: &Rewriter, inst: &Inst) {
        let (b, args) = (&rewriter.b, rewriter.all(&inst.args));
        let are_known =
            |values: &[Value]| values.iter().all(|&it| b.constant_lane(it, 0).is_some());
        let run = |params: &[Value]| rewriter.copy_body(self, &inst.regions[0], params);
        let types = Vec::from_iter(inst.results.iter().map(|&result| rewriter.old.ty(result)));
        let results = match (&inst.op, &args[..]) {
            (Op::Repeat, &[count]) if let Some(count) = b.as_constant(count) => {
                return (0..count as u32).for_each(|number| _ = run(&[b.i32(number)]));
            }
            (&Op::Gather(access, scale), &[base, indices, mask]) if are_known(&[indices, mask]) => {
                let at = |lane| b.index(base, b.extract(indices, lane), scale);
                by_lane(b, mask, &types, |lane| {
                    vec![b.load(access, types[0].with_lanes(1), at(lane), None)]
                })
            }
            (&Op::Scatter(access, scale), &[base, indices, values, mask])
                if are_known(&[indices, mask]) =>
            {
                by_lane(b, mask, &[], |lane| {
                    let pointer = b.index(base, b.extract(indices, lane), scale);
                    b.store(access, pointer, b.extract(values, lane), None);
                    Vec::new()
                })
            }
            (Op::EachLane(_), &[mask, first, ..])
                if are_known(&[mask, first]) && inst.regions[0].size() <= MAX_LANE_BODY =>
            {
                by_lane(b, mask, &types, |lane| {
                    let share = |&vector: &Value| {
                        let length = b.lanes(vector) / b.lanes(mask);
                        b.slice(vector, lane * length..(lane + 1) * length)
                    };
                    run(&Vec::from_iter(
                        [b.i32(lane as u32)].into_iter().chain(args[1..].iter().map(share)),
                    ))
                })
            }
            _ => return rewriter.copy(self, inst),
        };
        rewriter.define(&inst.results, &results);
    }
}

/// Puts together what `body` gives for each lane of a constant mask.
fn by_lane(
    b: &Builder,
    mask: Value,
    types: &[Type],
    body: impl Fn(usize) -> Vec<Value>,
) -> Vec<Value> {
    let lanes = b.lanes(mask);
    let shares = Vec::from_iter((0..lanes).map(|lane| match b.constant_lane(mask, lane) {
        Some(0) => {
            types.iter().map(|ty| b.constant(ty.with_lanes(ty.lanes() / lanes), 0)).collect()
        }
        _ => body(lane),
    }));
    let whole = |index: usize| b.concatenate(&Vec::from_iter(shares.iter().map(|it| it[index])));
    (0..types.len()).map(whole).collect()
}
