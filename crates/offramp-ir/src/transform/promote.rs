//! Keeps a slot in values when every access to it is at a constant offset.

use std::collections::BTreeMap;

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::analysis::addresses::{SlotAddresses, elements};
use crate::{Binary, Block, Convert, Function, Inst, Op, Slot, Type, Value};

/// The variables that stand for a slot, by offset. Each is as wide as the widest access to it.
type Pieces = BTreeMap<u64, Value>;

/// Returns whether anything changed.
pub fn promote_slots(function: &mut Function) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let addresses = SlotAddresses::new(function);
    let pieces = cut_into_pieces(function, &addresses);
    if pieces.values().all(Pieces::is_empty) {
        return false;
    }
    for block in function.blocks.keys() {
        for inst in std::mem::take(&mut function.blocks[block].insts) {
            let place =
                addresses.accessed_by(&inst).and_then(|p| Some((&pieces[p.slot], p.offset?)));
            let Some((pieces, start)) = place.filter(|(pieces, _)| !pieces.is_empty()) else {
                function.blocks[block].insts.push(inst);
                continue;
            };
            let (values, ty) = elements(function, &inst);
            for (&value, offset) in values.iter().zip((start..).step_by(ty.bytes() as usize)) {
                let Some((&first, &piece)) = pieces.range(..=offset).next_back() else { continue };
                let mut rewriter = Rewriter { function, block, piece, shift: 8 * (offset - first) };
                match inst.op {
                    Op::Load(_) => rewriter.load(value),
                    _ => rewriter.store(value),
                }
            }
        }
    }
    function.rebuild_ssa();
    true
}

/// A slot that has to stay in memory gets no pieces.
fn cut_into_pieces(
    function: &mut Function,
    addresses: &SlotAddresses,
) -> SecondaryMap<Slot, Pieces> {
    let mut widest: SecondaryMap<Slot, BTreeMap<u64, u64>> = SecondaryMap::new();
    let mut in_memory = EntitySet::new();
    for inst in function.insts() {
        let Some(pointer) = addresses.accessed_by(inst) else { continue };
        let (values, ty) = elements(function, inst);
        let (bytes, size) = (u64::from(ty.bytes()), function.slots[pointer.slot].size.into());
        // A misaligned access stays, to fail.
        let whole = bytes * values.len() as u64;
        match pointer.offset.filter(|&start| start < size && start % whole == 0) {
            Some(start) => (0..values.len() as u64).for_each(|index| {
                let width = widest[pointer.slot].entry(start + index * bytes).or_default();
                *width = bytes.max(*width);
            }),
            None => in_memory.extend([pointer.slot]),
        }
    }
    let mut pieces: SecondaryMap<Slot, Pieces> = SecondaryMap::new();
    for (slot, widths) in widest.iter().filter(|(slot, _)| !in_memory.contains(*slot)) {
        // Aligned accesses either nest or keep apart.
        let mut end = 0;
        for (&offset, &bytes) in widths {
            if offset >= end {
                end = offset + bytes;
                pieces[slot].insert(offset, function.values.push(integer(8 * bytes as u32)));
            }
        }
    }
    pieces
}

fn integer(bits: u32) -> Type {
    Type::int(bits).unwrap_or(Type::I64)
}

/// Reads or writes part of a piece, at the end of a block.
struct Rewriter<'a> {
    function: &'a mut Function,
    block: Block,
    piece: Value,
    shift: u64,
}

impl Rewriter<'_> {
    fn load(&mut self, into: Value) {
        let ty = self.function.values[into];
        let shifted = self.with_constant(Binary::LShr, self.piece, self.shift);
        let bits = self.convert(Convert::Truncate, shifted, integer(ty.bits()));
        let value = self.convert(Convert::Bitcast, bits, ty);
        self.assign(into, value);
    }

    fn store(&mut self, value: Value) {
        let (ty, wide) =
            (integer(self.function.values[value].bits()), self.function.values[self.piece]);
        let bits = self.convert(Convert::Bitcast, value, ty);
        let extended = self.convert(Convert::ZeroExtend, bits, wide);
        let placed = self.with_constant(Binary::Shl, extended, self.shift);
        let others = wide.truncate(!(ty.truncate(u64::MAX) << self.shift));
        let rest = self.with_constant(Binary::And, self.piece, others);
        let whole = self.function.append(self.block, Op::Binary(Binary::Or), &[placed, rest], wide);
        self.assign(self.piece, whole);
    }

    fn convert(&mut self, convert: Convert, value: Value, ty: Type) -> Value {
        if self.function.values[value] == ty {
            return value;
        }
        self.function.append(self.block, Op::Convert(convert), &[value], ty)
    }

    fn with_constant(&mut self, op: Binary, value: Value, bits: u64) -> Value {
        let ty = self.function.values[value];
        let constant = self.function.append(self.block, Op::Const(bits), &[], ty);
        self.function.append(self.block, Op::Binary(op), &[value, constant], ty)
    }

    fn assign(&mut self, variable: Value, value: Value) {
        self.function.blocks[self.block].insts.push(Inst::new(Op::Copy, &[value], &[variable]));
    }
}
