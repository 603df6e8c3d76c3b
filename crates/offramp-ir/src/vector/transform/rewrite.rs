//! Builds a kernel again, with the changes of a [`Pass`].

use std::cell::RefCell;

use cranelift_entity::SecondaryMap;

use crate::Binary;
use crate::vector::{Builder, Inst, Kernel, Op, Region, Round, Type, Value};

/// Lets the builder see what only became plain after it had gone by, such as parameters that never change.
pub fn simplify(kernel: &Kernel) -> Kernel {
    Rewriter::new(kernel).run(&Simplify)
}

/// The most additions that are done on both sides of a branch instead of one.
const MAX_SPECULATED: usize = 16;

/// The branch that ends a loop often holds the steps of its counters. Without them it only passes values on.
struct Simplify;

impl Pass for Simplify {
    fn inst(&self, rewriter: &Rewriter, inst: &Inst) {
        let inside = || inst.regions.iter().flat_map(|region| &region.insts);
        let is_step = |inst: &Inst| {
            inst.op == Op::Lanewise(crate::Op::Binary(Binary::Add))
                && !rewriter.old.ty(inst.results[0]).is_vector()
        };
        if matches!(inst.op, Op::If(_))
            && inside().count() <= MAX_SPECULATED
            && inside().all(is_step)
        {
            inside().for_each(|step| rewriter.copy(self, step));
        }
        rewriter.copy(self, inst);
    }
}

/// Changes nothing.
pub struct Copying;

impl Pass for Copying {}

/// How the parameters or the results of an instruction are to be held: for each new value, which lane of
/// which old one each of its lanes is. The old ones are counted from zero.
pub type Grouping = Vec<Vec<(usize, usize)>>;

pub trait Pass: Sized {
    fn inst(&self, rewriter: &Rewriter, inst: &Inst) {
        rewriter.copy(self, inst);
    }

    /// Returns what it yields. Its parameters are defined.
    fn region(&self, rewriter: &Rewriter, region: &Region) -> Vec<Value> {
        rewriter.copy_region(self, region)
    }

    fn grouping(&self, old: &Kernel, values: &[Value]) -> Grouping {
        (0..values.len()).map(|index| whole(index, old.ty(values[index]))).collect()
    }
}

pub fn whole(index: usize, ty: Type) -> Vec<(usize, usize)> {
    (0..ty.lanes()).map(|lane| (index, lane)).collect()
}

pub struct Rewriter<'a> {
    pub old: &'a Kernel,
    pub b: Builder,
    new: RefCell<SecondaryMap<Value, Option<Value>>>,
}

impl<'a> Rewriter<'a> {
    pub fn new(old: &'a Kernel) -> Self {
        Self { old, b: Builder::like(old), new: RefCell::default() }
    }

    pub fn run(self, pass: &impl Pass) -> Kernel {
        for entry in &self.old.entries {
            self.b.entry(&self.types(&entry.params), |params| {
                _ = self.copy_body(pass, entry, params)
            });
        }
        self.b.finish()
    }

    /// What stands for an old value.
    pub fn get(&self, old: Value) -> Value {
        *self.new.borrow_mut()[old].get_or_insert_with(|| {
            let data = &self.old.values[old];
            match *data.constant.as_deref().expect("definitions come before uses") {
                [bits] => self.b.constant(data.ty, bits),
                ref lanes => self.b.constants(data.ty.element(), lanes.iter().copied()),
            }
        })
    }

    pub fn has(&self, old: Value) -> bool {
        self.new.borrow()[old].is_some()
    }

    pub fn all(&self, old: &[Value]) -> Vec<Value> {
        old.iter().map(|&value| self.get(value)).collect()
    }

    pub fn define(&self, old: &[Value], new: &[Value]) {
        old.iter().zip(new).for_each(|(&old, &new)| self.new.borrow_mut()[old] = Some(new));
    }

    fn types(&self, old: &[Value]) -> Vec<Type> {
        old.iter().map(|&value| self.old.ty(value)).collect()
    }

    /// Returns what it yields.
    pub fn copy_body(&self, pass: &impl Pass, region: &Region, params: &[Value]) -> Vec<Value> {
        self.define(&region.params, params);
        pass.region(self, region)
    }

    pub fn copy_region(&self, pass: &impl Pass, region: &Region) -> Vec<Value> {
        region.insts.iter().for_each(|inst| pass.inst(self, inst));
        self.all(&region.yields)
    }

    /// Leaves the instruction as it is, and the pass to deal with those inside it.
    pub fn copy(&self, pass: &impl Pass, inst: &Inst) {
        let (b, args, regions) = (&self.b, self.all(&inst.args), &inst.regions);
        let mut results = Vec::new();
        match inst.op {
            Op::If(expected) => {
                let grouping = pass.grouping(self.old, &inst.results);
                let grouped = b.choose(args[0], expected, |holds| {
                    self.group(&grouping, &self.copy_body(pass, &regions[usize::from(!holds)], &[]))
                });
                results = self.ungroup(&grouping, &grouped);
            }
            Op::Loop => results = self.copy_loop(pass, inst, &args),
            Op::Repeat => {
                b.repeat(args[0], |number| _ = self.copy_body(pass, &regions[0], &[number]))
            }
            Op::EachLane(is_rare) => {
                results = b.each_lane(is_rare, args[0], &args[1..], |lane, shares| {
                    self.copy_body(pass, &regions[0], &[&[lane], shares].concat())
                });
            }
            Op::Switch(ref cases) => {
                let numbers = Vec::from_iter(cases.iter().map(|case| case.number));
                b.switch(args[0], &numbers, |position| {
                    (
                        self.copy_body(pass, &regions[position], &[])[0],
                        cases[position].onward.clone(),
                    )
                });
            }
            ref op => results = b.emit(op.clone(), &args, &self.types(&inst.results)),
        }
        self.define(&inst.results, &results);
    }

    fn copy_loop(&self, pass: &impl Pass, inst: &Inst, args: &[Value]) -> Vec<Value> {
        let body = &inst.regions[0];
        let (again, next, _) = body.round();
        if self.old.constant(again) == Some(0) {
            return self.copy_body(pass, body, args).split_off(1 + args.len());
        }
        let changes =
            |&index: &usize| ![body.params[index], inst.args[index]].contains(&next[index]);
        let changing = Vec::from_iter((0..args.len()).filter(changes));
        let those = |values: &[Value]| Vec::from_iter(changing.iter().map(|&index| values[index]));
        let grouping = pass.grouping(self.old, &those(&body.params));
        self.b.iterate(&self.group(&grouping, &those(args)), |grouped| {
            let mut params = args.to_vec();
            let ungrouped = self.ungroup(&grouping, grouped);
            changing.iter().zip(ungrouped).for_each(|(&index, param)| params[index] = param);
            let mut yields = self.copy_body(pass, body, &params);
            let results = yields.split_off(1 + args.len());
            Round { again: yields[0], next: self.group(&grouping, &those(&yields[1..])), results }
        })
    }

    fn group(&self, grouping: &Grouping, values: &[Value]) -> Vec<Value> {
        let picks = Vec::from_iter(values.iter().map(|&value| self.b.picks(value)));
        let new = |lanes: &Vec<(usize, usize)>| {
            self.b.pick(&Vec::from_iter(lanes.iter().map(|&(index, lane)| picks[index][lane])))
        };
        grouping.iter().map(new).collect()
    }

    fn ungroup(&self, grouping: &Grouping, grouped: &[Value]) -> Vec<Value> {
        let lanes =
            grouping.iter().zip(grouped).flat_map(|(it, &new)| it.iter().zip(self.b.picks(new)));
        let mut lanes = Vec::from_iter(lanes);
        lanes.sort_unstable_by_key(|&(&old, _)| old);
        let values = lanes.chunk_by(|a, b| a.0.0 == b.0.0);
        values.map(|it| self.b.pick(&Vec::from_iter(it.iter().map(|&(_, pick)| pick)))).collect()
    }
}
