//! Tests a region's guards all at once, and gives the case that they hold a copy with no branch.
//!
//! Each guarded access of a stencil is a branch, across which whole vectors wait in registers or on the
//! stack. In straight code they can be finished a register at a time.

use std::cell::Cell;
use std::ptr;

use rustc_hash::{FxHashMap, FxHashSet};

use super::rewrite::{Copying, Pass, Rewriter};
use crate::Space;
use crate::vector::{Inst, Kernel, Op, Region, Value};

/// The most instructions that are copied for one region.
const MAX_COPIED: usize = 600;
/// And for all.
const MAX_GROWTH: usize = 2 * MAX_COPIED;

pub fn straighten(kernel: &Kernel) -> Kernel {
    Rewriter::new(kernel).run(&Straighten { spare: MAX_GROWTH.into() })
}

struct Straighten {
    spare: Cell<usize>,
}

impl Pass for Straighten {
    fn region(&self, rewriter: &Rewriter, region: &Region) -> Vec<Value> {
        let mut trace = Trace::default();
        let fits = trace.follow(rewriter.old, region, self.spare.get().min(MAX_COPIED)).is_some();
        if !fits || !trace.pays {
            return rewriter.copy_region(self, region);
        }
        self.spare.set(self.spare.get() - trace.size);
        let b = &rewriter.b;
        let all_hold = trace.guards.iter().fold(b.truth(true), |all, &(guard, side)| {
            let holds = trace.hoist(rewriter, guard.args[0], &mut FxHashSet::default());
            b.and(all, if side { holds } else { b.not(holds) })
        });
        b.choose(all_hold, Some(true), |all_hold| match all_hold {
            true => rewriter.copy_region(&trace, region),
            false => rewriter.copy_region(&Copying, region),
        })
    }
}

/// The way through a region that takes the expected side of each guard.
#[derive(Default)]
struct Trace<'a> {
    /// The branches that can be decided at the start, each with that side.
    guards: Vec<(&'a Inst, bool)>,
    /// The values on the way, each with its instruction if that could run at the start.
    values: FxHashMap<Value, Option<&'a Inst>>,
    size: usize,
    pays: bool,
}

impl<'a> Trace<'a> {
    /// `None` if it has a loop, or is longer than the `limit`.
    fn follow(&mut self, kernel: &Kernel, region: &'a Region, limit: usize) -> Option<()> {
        for inst in &region.insts {
            let is_early =
                inst.args.iter().all(|arg| self.values.get(arg).is_none_or(Option::is_some));
            let is_scalar = inst.results.iter().all(|&result| !kernel.ty(result).is_vector());
            match inst.op {
                Op::If(Some(side)) if is_early => {
                    self.guards.push((inst, side));
                    self.pays |= !is_scalar;
                    self.follow(kernel, &inst.regions[usize::from(!side)], limit)?;
                }
                _ => self.count(inst, limit)?,
            }
            let is_harmless = match inst.op {
                Op::Load(access) => {
                    access.space == Space::Param && self.is_fixed(kernel, inst.args[0])
                }
                Op::Lanewise(op) => op.is_pure(),
                Op::Pointer(space) => space == Space::Param,
                ref op => matches!(op, Op::Offset(_)),
            };
            let early = (is_early && is_scalar && is_harmless).then_some(inst);
            self.values.extend(inst.results.iter().map(|&result| (result, early)));
        }
        Some(())
    }

    /// Whether a pointer follows from constants alone, so that no guard can have kept it in bounds.
    fn is_fixed(&self, kernel: &Kernel, value: Value) -> bool {
        let made_by = self.values.get(&value).copied().flatten();
        kernel.constant(value).is_some()
            || made_by.is_some_and(|inst| {
                !matches!(inst.op, Op::Lanewise(_))
                    && inst.args.iter().all(|&it| self.is_fixed(kernel, it))
            })
    }

    fn count(&mut self, inst: &Inst, limit: usize) -> Option<()> {
        self.size += 1;
        if self.size > limit || matches!(inst.op, Op::Loop | Op::Repeat | Op::Switch(_)) {
            return None;
        }
        inst.regions
            .iter()
            .flat_map(|region| &region.insts)
            .try_for_each(|it| self.count(it, limit))
    }

    fn hoist(&self, rewriter: &Rewriter, value: Value, done: &mut FxHashSet<Value>) -> Value {
        if let Some(inst) =
            self.values.get(&value).copied().flatten().filter(|_| done.insert(value))
        {
            inst.args.iter().for_each(|&arg| _ = self.hoist(rewriter, arg, done));
            rewriter.copy(&Copying, inst);
        }
        rewriter.get(value)
    }
}

impl Pass for Trace<'_> {
    fn inst(&self, rewriter: &Rewriter, inst: &Inst) {
        match self.guards.iter().find(|(guard, _)| ptr::eq(*guard, inst)) {
            Some(&(_, side)) => {
                let yields = rewriter.copy_region(self, &inst.regions[usize::from(!side)]);
                rewriter.define(&inst.results, &yields);
            }
            None => rewriter.copy(&Copying, inst),
        }
    }
}
