//! Atomic operations, in the order of the lanes. Those on one address reach memory as one.

use offramp_abi::notes::Limit;
use offramp_ir::{Access, Atomic, Binary, Inst, Op, Order, Space, vector};

use super::{Gang, Val};

impl Gang<'_> {
    /// Returns the old values.
    pub fn atomic(&self, inst: &Inst, op: Atomic, access: Access, mask: Val) -> Val {
        let (b, address, ty) = (self.b, inst.args[0], self.ty(inst.results[0]));
        let (operands, none) = (self.vectors(&inst.args[1..]), b.constant(self.vector_of(ty), 0));
        if !self.shape(address).is_uniform() {
            return self.in_turn(inst, op, access, mask, &operands);
        }

        let pointer = self.pointer(access.space, self.lane(address, 0));
        if op == Atomic::Add && !self.facts.definitions.has_used_result(inst) {
            let terms = b.select(mask, operands[0], none);
            let sum = b.value(vector::Op::Reduce(Binary::Add), &[terms], ty);
            b.value(vector::Op::Atomic(op, access), &[pointer, sum], ty);
            return none;
        }
        let args = [&[pointer, mask], &operands[..]].concat();
        b.value(vector::Op::AtomicLanes(op, access), &args, self.vector_of(ty))
    }

    /// Each lane's operation at its own address, on its share of the `operands`.
    fn in_turn(&self, inst: &Inst, op: Atomic, access: Access, mask: Val, operands: &[Val]) -> Val {
        let b = self.b;
        self.note(Limit::ScatteredAtomic, inst.line);
        let places = self.places(inst.args[0], access.space);
        // Each atomic waits for the one before, so their cache misses could not overlap.
        if matches!(access.space, Space::Global | Space::Generic) {
            b.each_lane(false, mask, &[places.index], |_, index| {
                b.effect(vector::Op::Prefetch(true), &[self.place(places, index[0])]);
                Vec::new()
            });
        }
        b.each_lane(false, mask, &[&[places.index], operands].concat(), |_, own| {
            let args = [&[self.place(places, own[0])], &own[1..]].concat();
            vec![b.value(vector::Op::Atomic(op, access), &args, b.ty(own[1]))]
        })[0]
    }

    /// If `insts` start by adding to neighbouring floats, as `atomicAdd` of a vector does, this runs
    /// them and says how many. One compare-and-swap then serves all, at the price of one.
    pub fn add_jointly(&mut self, insts: &[Inst], mask: Val) -> Option<usize> {
        let (b, (access, sums)) = (self.b, self.neighbouring_sums(insts)?);
        let (first, end) = (&insts[0], sums.last()? + 1);
        for between in (0..end).filter(|index| !sums.contains(index)) {
            self.inst(&insts[between], mask);
        }
        let terms = Vec::from_iter(sums.iter().map(|&sum| self.vector(insts[sum].args[1])));
        let (bytes, low) = (self.ty(first.args[1]).bytes() as usize, self.low_words(first.args[0]));
        let remainder = b.and(low, b.like_value(low, (bytes * sums.len() - 1) as u64));
        b.choose(b.any(b.and(mask, b.is_set(remainder))), None, |is_misaligned| {
            if is_misaligned {
                sums.iter()
                    .for_each(|&sum| _ = self.atomic(&insts[sum], Atomic::FAdd, access, mask));
            } else {
                self.in_turn(first, Atomic::FAdd, access, mask, &[b.interleave(&terms)]);
            }
            Vec::new()
        });
        Some(end)
    }

    /// The positions of those additions. Nothing between them can tell that they have been put off.
    fn neighbouring_sums(&self, insts: &[Inst]) -> Option<(Access, Vec<usize>)> {
        let (definitions, first) = (&self.facts.definitions, &insts[0]);
        let Op::Atomic(Atomic::FAdd, access) = first.op else { return None };
        let is_scattered = !access.is_private() && !self.shape(first.args[0]).is_uniform();
        if !is_scattered || access.order != Order::Relaxed {
            return None;
        }
        let split = |address| {
            let sum = definitions.inst(address).filter(|it| it.op == Op::Binary(Binary::Add));
            let terms = sum.and_then(|sum| Some((sum.args[0], definitions.constant(sum.args[1])?)));
            terms.unwrap_or((address, 0))
        };
        let (ty, (base, offset)) = (self.ty(first.args[1]), split(first.args[0]));
        let is_next = |&(count, (_, inst)): &(usize, (usize, &Inst))| {
            inst.op == first.op
                && self.ty(inst.args[1]) == ty
                && !definitions.has_used_result(inst)
                && split(inst.args[0])
                    == (base, offset.wrapping_add(count as u64 * u64::from(ty.bytes())))
        };
        let matters = |(_, inst): &(usize, &Inst)| {
            !inst.op.is_pure() && !matches!(inst.op, Op::AssertAligned(_))
        };
        let run = insts.iter().enumerate().filter(matters).enumerate().take_while(is_next);
        let most = self.unit.cpu.atomic_bytes / ty.bytes() as usize;
        let mut sums = Vec::from_iter(run.map(|(_, (index, _))| index).take(most));
        sums.truncate(1 << sums.len().checked_ilog2()?);
        (sums.len() > 1).then_some((access, sums))
    }
}
