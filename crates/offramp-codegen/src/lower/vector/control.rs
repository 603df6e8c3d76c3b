//! Branches and loops.

use offramp_ir::vector::{Case, Inst, Op, Region};

use super::{Lowering, MAX_STRAIGHT};
use crate::llvm::{IntTest, Val};

impl Lowering<'_> {
    pub fn control(&self, inst: &Inst, args: &[Val]) -> Vec<Val> {
        let (b, regions, mut results) = (self.b, &inst.regions, Vec::new());
        match inst.op {
            Op::If(expected) => {
                let side = |holds: bool| self.region(&regions[usize::from(!holds)], &[]);
                results = b.choose(args[0], expected, side);
            }
            Op::Loop => b.iterate(args, |params| {
                let mut next = self.region(&regions[0], params);
                results = next.split_off(1 + params.len());
                (next.remove(0), next)
            }),
            Op::Repeat => b.iterate(&[b.i32(0)], |number| {
                self.region(&regions[0], number);
                let next = b.add(number[0], b.i32(1));
                (b.compare(IntTest::LLVMIntULT, next, args[0]), vec![next])
            }),
            Op::Switch(ref cases) => self.switch(args[0], cases, regions),
            ref op => unreachable!("the verifier lets no `{op}` hold a region"),
        }
        results
    }

    fn switch(&self, selector: Val, cases: &[Case], regions: &[Region]) {
        let b = self.b;
        let (labels, end) =
            (Vec::from_iter(cases.iter().map(|it| (it.number, b.label()))), b.label());
        b.switch(selector, &labels, end);
        let mut unbroken = 0;
        for ((case, region), &(_, label)) in cases.iter().zip(regions).zip(&labels) {
            b.go_on_at(label);
            let next = self.region(region, &[])[0];
            // LLVM unrolls the loops over the gangs of short phases.
            unbroken += region.size() * self.kernel.gangs as usize;
            if unbroken > MAX_STRAIGHT && !case.onward.is_empty() {
                self.thread.poll_cancel();
                unbroken = 0;
            }
            let onward = labels.iter().copied().filter(|(next, _)| case.onward.contains(next));
            b.switch(next, &Vec::from_iter(onward), end);
        }
        b.go_on_at(end);
    }
}
