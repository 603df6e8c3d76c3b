//! Loops over the lanes of a mask, which take vectors apart and put them together on the stack.

use offramp_ir::vector::{Element, Inst, Op, Type};

use super::Lowering;
use crate::llvm::{Memory, Val};

/// A body of up to this many instructions is copied, since the loop's own would show beside them.
const SHORT_BODY: usize = 8;
const SHORT_BODY_COPIES: u32 = 4;
const SCRATCH: Memory = Memory::state(1);

impl Lowering<'_> {
    pub fn run_for_each_lane(&self, inst: &Inst, is_rare: bool, args: &[Val]) -> Vec<Val> {
        let (body, typed) = (&inst.regions[0], |&value| self.kernel.ty(value));
        let is_quick = |inst: &Inst| match inst.op {
            Op::Atomic(_, access) => access.is_private(),
            Op::Pointer(space) => !self.thread.unit.translates(space),
            Op::Lanewise(op) => !op.needs_lane(),
            ref op => !matches!(op, Op::Call(_)),
        };
        let copies = match body.size() <= SHORT_BODY && body.all(&is_quick) {
            _ if is_rare => None,
            true => Some(SHORT_BODY_COPIES),
            false => Some(1),
        };
        let inputs = Vec::from_iter(args.iter().copied().zip(inst.args.iter().map(typed)).skip(1));
        let outputs = Vec::from_iter(inst.results.iter().map(typed));
        self.each_lane(args[0], &inputs, &outputs, copies, |params| {
            let sent = body.params.iter().zip(params).map(|(&param, &it)| self.sent(param, it));
            self.region(body, &Vec::from_iter(sent));
            self.values(&body.yields)
        })
    }

    /// `body` gets the lane and its share of each input, and gives its share of each output. If no lane
    /// is missing, a loop that counts has that many `copies` of it.
    pub fn each_lane(
        &self,
        mask: Val,
        inputs: &[(Val, Type)],
        outputs: &[Type],
        copies: Option<u32>,
        body: impl Fn(&[Val]) -> Vec<Val>,
    ) -> Vec<Val> {
        let (b, lanes) = (self.b, mask.ty().length().unwrap_or(1));
        let types = inputs.iter().map(|&(_, ty)| ty).chain(outputs.iter().copied());
        let rows = Vec::from_iter(types.enumerate().map(|(at, ty)| (self.scratch(at, ty), ty)));
        let (input_rows, output_rows) = rows.split_at(inputs.len());
        inputs.iter().zip(input_rows).for_each(|(&(it, ty), &(row, _))| self.keep(it, ty, row));

        let run = |lane: Val| {
            let share = |&(row, ty): &(Val, Type)| {
                let ty = ty.with_lanes(ty.lanes() / lanes);
                (b.index(row, lane, ty.bytes() as u64), ty)
            };
            let shares = input_rows.iter().map(share).map(|(at, ty)| self.kept(ty, at));
            let results = body(&Vec::from_iter([lane].into_iter().chain(shares)));
            for (result, (at, ty)) in results.into_iter().zip(output_rows.iter().map(share)) {
                self.keep(result, ty, at);
            }
        };
        match copies.filter(|_| mask.is_ones()) {
            Some(copies) => b.iterate(&[b.i32(0)], |first| {
                (0..copies).for_each(|copy| run(b.add(first[0], b.i32(copy))));
                let (next, end) = (b.add(first[0], b.i32(copies)), b.i32(lanes as u32));
                // LLVM would unroll a loop of few rounds altogether, and take seconds over the result.
                let end = if copies > 1 { b.in_entry(|| b.opaque(end)) } else { end };
                (b.not(b.equal(next, end)), vec![next])
            }),
            None => b.iterate(&[self.bits(mask)], |bits| {
                run(b.resize(b.apply("llvm.cttz", &[bits[0], b.int(1).ones()]), 32));
                let rest = b.and(bits[0], b.add(bits[0], bits[0].ty().ones()));
                (b.is_set(rest), vec![rest])
            }),
        }
        output_rows.iter().map(|&(row, ty)| b.freeze(self.kept(ty, row))).collect()
    }

    pub fn scratch(&self, number: usize, ty: Type) -> Val {
        let b = self.b;
        let allocate = || b.allocate(b.int(8).array(ty.bytes() as u64), b.i32(1), 64);
        let mut rows = self.scratch.borrow_mut();
        *rows.entry((number, ty.bytes())).or_insert_with(|| b.in_entry(allocate))
    }

    /// Booleans are kept in bytes, which can be addressed.
    fn keep(&self, value: Val, ty: Type, at: Val) {
        let is_truth = ty.element() == Element::I1;
        self.b.store(if is_truth { self.b.resize(value, 8) } else { value }, at, SCRATCH);
    }

    fn kept(&self, ty: Type, at: Val) -> Val {
        match ty.element() {
            Element::I1 => self.b.resize(self.kept(Type::vector(Element::I8, ty.lanes()), at), 1),
            _ => self.b.load(self.ty(ty), at, SCRATCH),
        }
    }
}
