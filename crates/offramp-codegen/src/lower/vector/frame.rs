//! Where the places of the vector IR are: in the block, in its frame, or on the stack.

use std::mem::offset_of;

use cranelift_entity::SecondaryMap;
use offramp_abi::kernel::Block;
use offramp_ir::vector::{self, Kernel, Place, Slot, Type};

use super::Lowering;
use crate::llvm::{Memory, Val, Variable};

const CACHE_LINE: u64 = vector::CACHE_LINE as u64;
/// A word in which any scalar fits.
pub const WORD: usize = 8;
const MAX_STACKED_BYTES: u64 = 32 * 1024;

/// It holds the local memory, the block's slots, and then a record of slots for each gang.
pub struct Frame {
    pub bytes: u64,
    /// That of the first gang. A slot without one is on the stack.
    offsets: SecondaryMap<Slot, Option<u64>>,
    record_bytes: u64,
}

/// A mask takes a bit for each lane.
fn slot_bytes(ty: Type) -> u64 {
    (u64::from(ty.element().bits()) * ty.lanes() as u64).div_ceil(8)
}

fn slot_alignment(ty: Type) -> u64 {
    (1 << slot_bytes(ty).trailing_zeros()).min(CACHE_LINE)
}

impl Frame {
    /// On the stack LLVM can keep values in registers, but only until the entry returns.
    pub fn new(kernel: &Kernel) -> Self {
        let slots = |per_gang| kernel.slots.iter().filter(move |(_, it)| it.per_gang == per_gang);
        let mut offsets = SecondaryMap::new();
        let mut lay_out = |per_gang, start: u64| {
            let mut slots = Vec::from_iter(slots(per_gang));
            slots.sort_by_key(|(_, data)| std::cmp::Reverse(slot_alignment(data.ty)));
            let end = slots.iter().fold(start, |offset, &(slot, data)| {
                offsets[slot] = Some(offset);
                offset + slot_bytes(data.ty)
            });
            end.next_multiple_of(CACHE_LINE)
        };
        let mut start = kernel.local_bytes.next_multiple_of(CACHE_LINE);
        if kernel.suspends() {
            start = lay_out(false, start);
        }
        let (gangs, own) = (u64::from(kernel.gangs), slots(true).map(|(_, it)| slot_bytes(it.ty)));
        let is_stacked = !kernel.suspends() && own.sum::<u64>() * gangs <= MAX_STACKED_BYTES;
        let record_bytes = if is_stacked { 0 } else { lay_out(true, start) - start };
        Self { bytes: start + gangs * record_bytes, offsets, record_bytes }
    }
}

impl Lowering<'_> {
    fn frame_start(&self) -> Val {
        self.thread.block_pointer(offset_of!(Block, frame))
    }

    pub fn locals(&self) -> Val {
        self.thread.address_of(self.frame_start())
    }

    pub fn place(&self, place: Place, ty: Type, gang: Option<Val>) -> Variable {
        let (b, thread) = (self.b, &self.thread);
        let number = gang.unwrap_or(b.i32(0));
        let of_block = |offset| (b.offset(thread.block, offset), 4);
        let (pointer, align) = match place {
            Place::Slot(slot) => (self.slot(slot, b.resize(number, 64)), slot_alignment(ty) as u32),
            Place::NextPhase => of_block(offset_of!(Block, next_phase)),
            Place::Suspended => of_block(offset_of!(Block, suspended)),
            Place::BlockX => of_block(offset_of!(Block, index)),
            Place::Strip => of_block(offset_of!(Block, strip)),
            Place::Live => (b.index(of_block(offset_of!(Block, live)).0, number, 8), 8),
            Place::ClearedStart(site) => (thread.clearance(site)[0], 8),
            Place::ClearedCount(site) => (thread.clearance(site)[1], 8),
            Place::Outcome => unreachable!("it is only read, and in another width"),
            Place::Scalar(index) => (b.offset(b.params()[4], index as usize * WORD), 1),
        };
        Variable { ty: self.ty(ty), pointer, memory: Memory::state(align) }
    }

    fn slot(&self, slot: Slot, gang: Val) -> Val {
        let (b, data) = (self.b, self.kernel.slots[slot]);
        if let Some(offset) = self.frame.offsets[slot] {
            // With the constant last, all of a gang's slots share a register.
            let record = b.index(self.frame_start(), gang, self.frame.record_bytes);
            return b.offset(record, offset as usize);
        }
        let allocate = || match data.per_gang {
            true => {
                let bytes = slot_bytes(data.ty) * u64::from(self.kernel.gangs);
                b.allocate(b.int(8).array(bytes), b.i32(1), slot_alignment(data.ty) as u32)
            }
            false => b.variable_with(self.ty(data.ty).zero()).pointer,
        };
        let all = *self.stacked.borrow_mut().entry(slot).or_insert_with(|| b.in_entry(allocate));
        b.index(all, gang, slot_bytes(data.ty))
    }
}
