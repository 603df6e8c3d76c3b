//! Runs a loop once for each set of its sums that fits in the registers.
//!
//! A tile of sums in each of 32 threads is many times what a CPU has room for. Loading the terms again
//! costs less than loading and storing the sums in every round.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::rewrite::{Copying, Pass, Rewriter};
use crate::vector::{Cpu, Inst, Kernel, Op, Region, Value};

/// The kernel must be split. `None` if no loop gains.
pub fn fission(kernel: &Kernel, cpu: Cpu) -> Option<Kernel> {
    let mut parts = FxHashMap::default();
    kernel.walk(|inst| parts.extend(divide(kernel, cpu, inst).map(|it| (inst.results[0], it))));
    (!parts.is_empty()).then(|| Rewriter::new(kernel).run(&Fission(parts)))
}

/// The loops that stand for one, by its first result.
struct Fission(FxHashMap<Value, Vec<Inst>>);

impl Pass for Fission {
    fn inst(&self, rewriter: &Rewriter, inst: &Inst) {
        match inst.results.first().and_then(|first| self.0.get(first)) {
            Some(parts) => parts.iter().for_each(|part| rewriter.copy(&Copying, part)),
            None => rewriter.copy(self, inst),
        }
    }
}

fn divide(kernel: &Kernel, cpu: Cpu, inst: &Inst) -> Option<Vec<Inst>> {
    let (Op::Loop, [body]) = (&inst.op, &inst.regions[..]) else { return None };
    let is_vector = |value: &&Value| kernel.ty(**value).is_vector();
    let sums = |body: &Region| body.params.iter().filter(is_vector).count();
    let can_repeat = |inst: &Inst| match inst.op {
        Op::Load(access) => inst.is_optional() && !access.may_race(),
        Op::Gather(..) | Op::Get(_) | Op::MatrixMultiply(_) => false,
        Op::Poll => true,
        _ => inst.is_optional() && inst.regions.is_empty(),
    };
    // The other half is for the terms.
    let room = cpu.registers / 2;
    if sums(body) <= room + room / 2 || inst.results.len() <= room || !body.all(&can_repeat) {
        return None;
    }
    let arithmetic = |body: &Region| {
        let insts = body.insts.iter().filter(|inst| matches!(inst.op, Op::Lanewise(_)));
        insts.flat_map(|inst| &inst.results).filter(is_vector).count()
    };
    let mut spare = arithmetic(body) + arithmetic(body) / 4;
    let part = |first: usize| {
        let part = slice(inst, first..inst.results.len().min(first + room));
        spare = spare.checked_sub(arithmetic(&part.regions[0]))?;
        (sums(&part.regions[0]) <= room + room / 2).then_some(part)
    };
    (0..inst.results.len()).step_by(room).map(part).collect()
}

/// As much of a loop as gives these of its results.
fn slice(inst: &Inst, wanted: Range<usize>) -> Inst {
    let body = &inst.regions[0];
    let (again, next, results) = body.round();
    let carried = body.params.iter().copied().zip(next.chunks(1));
    let computed = body.insts.iter().filter_map(|it| Some((*it.results.first()?, &it.args[..])));
    let sources = FxHashMap::from_iter(carried.chain(computed));
    let (mut needed, mut pending) =
        (FxHashSet::default(), [&[again], &results[wanted.clone()]].concat());
    while let Some(value) = pending.pop() {
        if needed.insert(value) {
            pending.extend(sources.get(&value).copied().unwrap_or_default());
        }
    }
    let kept = |values: &[Value]| {
        let pairs = values.iter().zip(&body.params).filter(|(_, param)| needed.contains(param));
        Vec::from_iter(pairs.map(|(&value, _)| value))
    };
    let insts = body.insts.iter().filter(|it| it.results.iter().all(|it| needed.contains(it)));
    let yields = [&[again], &kept(next)[..], &results[wanted.clone()]].concat();
    let body = Region { params: kept(&body.params), insts: insts.cloned().collect(), yields };
    Inst { regions: vec![body], ..Inst::new(Op::Loop, &kept(&inst.args), &inst.results[wanted]) }
}
