//! Atomic operations, in the order of the lanes. Those on one address reach memory as one.

use offramp_abi::notes::Limit;
use offramp_ir::{Access, Atomic, Binary, Inst, Space, vector};

use super::{Gang, Val};

impl Gang<'_> {
    /// Returns the old values.
    pub fn atomic(&self, inst: &Inst, op: Atomic, access: Access, mask: Val) -> Val {
        let (b, address, ty) = (self.b, inst.args[0], self.ty(inst.results[0]));
        let (operands, none) = (self.vectors(&inst.args[1..]), b.constant(self.vector_of(ty), 0));
        let for_one = |pointer, operands: &[Val]| {
            b.value(vector::Op::Atomic(op, access), &[&[pointer], operands].concat(), ty)
        };
        if !self.shape(address).is_uniform() {
            self.note(Limit::ScatteredAtomic, inst.line);
            let places = self.places(address, access.space);
            // Each atomic waits for the one before, so their cache misses could not overlap.
            if matches!(access.space, Space::Global | Space::Generic) {
                b.each_lane(false, mask, &[places.index], |_, index| {
                    b.effect(vector::Op::Prefetch(true), &[self.place(places, index[0])]);
                    Vec::new()
                });
            }
            let inputs = [&[places.index], &operands[..]].concat();
            return b.each_lane(false, mask, &inputs, |_, args| {
                vec![for_one(self.place(places, args[0]), &args[1..])]
            })[0];
        }

        let pointer = self.pointer(access.space, self.lane(address, 0));
        if op == Atomic::Add && !self.facts.definitions.has_used_result(inst) {
            let terms = b.select(mask, operands[0], none);
            for_one(pointer, &[b.value(vector::Op::Reduce(Binary::Add), &[terms], ty)]);
            return none;
        }
        let args = [&[pointer, mask], &operands[..]].concat();
        b.value(vector::Op::AtomicLanes(op, access), &args, self.vector_of(ty))
    }
}
