//! Places every thread's local memory in one slot that the whole block shares.
//!
//! A slot whose address does not get away is interleaved by lane, so that lanes which use the same
//! index touch neighbouring memory. Any other is a plain array of one copy for each thread.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use offramp_abi::kernel::ALIGNMENT;

use crate::analysis::addresses::{SlotAddresses, elements};
use crate::{
    Access, Binary, Block, Compare, Convert, Function, Inst, Op, Slot, SlotData, Space, Special,
    Type, Value,
};

#[derive(Clone, Copy, Default)]
struct Place {
    /// Within a warp's area.
    start: u64,
    /// From one lane's data to the next one's.
    lane_stride: u64,
    interleaved: bool,
}

/// Leaves one slot, of a warp's size, whose address stands for the running warp's area. Returns
/// `None` if that would be too large, or would need more alignment than the frame has.
pub fn lay_out_locals(function: &mut Function) -> Option<()> {
    if function.slots.values().any(|slot| slot.align as usize > ALIGNMENT) {
        return None;
    }
    let addresses = SlotAddresses::new(function);
    let (places, size) = choose_places(function, &addresses);
    function.slots = PrimaryMap::new();
    let area =
        function.slots.push(SlotData { size: size.try_into().ok()?, align: ALIGNMENT as u32 });

    for block in function.blocks.keys() {
        for inst in std::mem::take(&mut function.blocks[block].insts) {
            let mut out = Rewriter { function, block, area };
            if let Op::SlotAddress(slot) = inst.op {
                // An interleaved slot's addresses are offsets into one thread's copy.
                let place = places[slot];
                let address =
                    if place.interleaved { out.constant(0) } else { out.lane_start(place) };
                out.push(Inst::new(Op::Copy, &[address], &inst.results));
            } else if let Some(pointer) = addresses.accessed_by(&inst) {
                out.interleaved_access(&inst, places[pointer.slot]);
            } else if let Op::Compare(test) = inst.op
                && addresses.pointer(inst.args[0]).is_some()
            {
                // The offset of a pointer that has passed the first element is negative.
                let test = match test {
                    Compare::ULt => Compare::SLt,
                    Compare::ULe => Compare::SLe,
                    test => test,
                };
                out.push(Inst { op: Op::Compare(test), ..inst });
            } else if inst.op == Op::WidenLocal {
                out.widen(&inst);
            } else {
                out.push(inst);
            }
        }
    }
    Some(())
}

fn choose_places(
    function: &Function,
    addresses: &SlotAddresses,
) -> (SecondaryMap<Slot, Place>, u64) {
    let mut places: SecondaryMap<Slot, Option<Place>> = SecondaryMap::new();
    for inst in function.insts() {
        if let Op::SlotAddress(slot) = inst.op {
            let SlotData { size, align } = function.slots[slot];
            let interleaved = addresses.pointer(inst.results[0]).is_some();
            let lane_stride =
                if interleaved { 1 } else { u64::from(size).next_multiple_of(align.into()) };
            places[slot].get_or_insert(Place { start: 0, lane_stride, interleaved });
        } else if let Some(place) =
            addresses.accessed_by(inst).and_then(|p| places[p.slot].as_mut())
        {
            place.lane_stride = place.lane_stride.max(elements(function, inst).1.bytes().into());
        }
    }
    let (mut placed, mut end) = (SecondaryMap::new(), 0);
    for (slot, place) in places.iter().filter_map(|(slot, place)| Some((slot, (*place)?))) {
        placed[slot] = Place { start: end, ..place };
        let size = u64::from(function.slots[slot].size).next_multiple_of(place.lane_stride.max(1));
        end = (end + size * function.warp.lanes() as u64).next_multiple_of(ALIGNMENT as u64);
    }
    (placed, end)
}

struct Rewriter<'a> {
    function: &'a mut Function,
    block: Block,
    area: Slot,
}

impl Rewriter<'_> {
    fn interleaved_access(&mut self, inst: &Inst, place: Place) {
        let (values, ty) = elements(self.function, inst);
        let access = Access::weak(Space::Local);
        let lane_start = self.lane_start(place);
        for (&value, step) in values.iter().zip((0..).step_by(ty.bytes() as usize)) {
            let offset = self.with_constant(Binary::Add, inst.args[0], step);
            let is_granule = u64::from(ty.bytes()) == place.lane_stride;
            let within = self.with_constant(
                Binary::And,
                offset,
                if is_granule { 0 } else { place.lane_stride - 1 },
            );
            let granule = self.binary(Binary::Sub, offset, within);
            let row = self.with_constant(Binary::Mul, granule, self.function.warp.lanes() as u64);
            let spread = self.binary(Binary::Add, row, within);
            let address = self.binary(Binary::Add, lane_start, spread);
            let piece = match inst.op {
                Op::Load(_) => Inst::new(Op::Load(access), &[address], &[value]),
                _ => Inst::new(Op::Store(access), &[address, value], &[]),
            };
            self.push(Inst { line: inst.line, ..piece });
        }
    }

    /// Every local address is in the area, which is smaller than 4 GiB.
    fn widen(&mut self, inst: &Inst) {
        let mut append = |op, args: &[Value], ty| self.function.append(self.block, op, args, ty);
        let area = append(Op::SlotAddress(self.area), &[], Type::I64);
        let low = append(Op::Convert(Convert::Truncate), &[area], Type::I32);
        let distance = append(Op::Binary(Binary::Sub), &[inst.args[0], low], Type::I32);
        let distance = append(Op::Convert(Convert::ZeroExtend), &[distance], Type::I64);
        self.push(Inst::new(Op::Binary(Binary::Add), &[area, distance], &inst.results));
    }

    fn lane_start(&mut self, place: Place) -> Value {
        let area = self.function.append(self.block, Op::SlotAddress(self.area), &[], Type::I64);
        let start = self.with_constant(Binary::Add, area, place.start);
        let lane = self.function.append(self.block, Op::Special(Special::Lane), &[], Type::I32);
        let lane =
            self.function.append(self.block, Op::Convert(Convert::ZeroExtend), &[lane], Type::I64);
        let offset = self.with_constant(Binary::Mul, lane, place.lane_stride);
        self.binary(Binary::Add, start, offset)
    }

    fn constant(&mut self, bits: u64) -> Value {
        self.function.append(self.block, Op::Const(bits), &[], Type::I64)
    }

    fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.function.append(self.block, Op::Binary(op), &[a, b], Type::I64)
    }

    fn with_constant(&mut self, op: Binary, value: Value, bits: u64) -> Value {
        let constant = self.constant(bits);
        self.binary(op, value, constant)
    }

    fn push(&mut self, inst: Inst) {
        self.function.blocks[self.block].insts.push(inst);
    }
}
