//! Checks a local array in the kernel's own code, if its address does not get away.
//!
//! Its bounds are the same for all threads, so one clearance of offsets serves them all. What a thread has
//! written is a bit for each element, in a *shadow* that is local too, and is mostly one register.

use cranelift_entity::{EntitySet, SecondaryMap};
use offramp_abi::check::{self, AccessKind, Event, Space};

use super::{Facts, Rewriter};
use crate::analysis::addresses::{SlotAddresses, elements};
use crate::{Access, Binary, Compare, Convert, Function, Inst, Op, Slot, SlotData, Type, Value};

/// A longer array counts as written.
const MOST_FOLLOWED_ELEMENTS: u32 = 1 << 14;
const SHADOW_ACCESS: Access = Access::weak(crate::Space::Local);

pub struct Arrays {
    addresses: SlotAddresses,
    arrays: SecondaryMap<Slot, Option<Array>>,
}

#[derive(Clone, Copy)]
pub struct Array {
    slot: Slot,
    bytes: u32,
    shadow: Option<Shadow>,
}

#[derive(Clone, Copy)]
struct Shadow {
    slot: Slot,
    /// How many bytes of the array a bit stands for.
    granule: u32,
    word: Type,
    words: u32,
}

impl Arrays {
    /// Adds the shadows to `function`. A recursive one has no arrays, since the checker adds up its frames.
    pub fn new(facts: &Facts<'_>, function: &mut Function, is_recursive: bool) -> Self {
        let addresses = SlotAddresses::new(facts.function);
        let (mut granules, mut unsuited) = (SecondaryMap::with_default(u32::MAX), EntitySet::new());
        for block in facts.structure.blocks() {
            for inst in &facts.function.blocks[block].insts {
                let Some(slot) = addresses.accessed_by(inst).map(|it| it.slot) else { continue };
                granules[slot] = elements(facts.function, inst).1.bytes().min(granules[slot]);
                // The watch for deadlocks has to see all that a polling loop accesses.
                if is_recursive || facts.polls_in(block) || facts.is_widened(inst) {
                    unsuited.insert(slot);
                }
            }
        }
        let mut arrays = SecondaryMap::new();
        for (slot, &granule) in granules.iter() {
            if granule != u32::MAX && !unsuited.contains(slot) {
                let bytes = function.slots[slot].size;
                arrays[slot] =
                    Some(Array { slot, bytes, shadow: Shadow::add(function, bytes, granule) });
            }
        }
        Self { addresses, arrays }
    }

    pub fn contains(&self, slot: Slot) -> bool {
        self.arrays[slot].is_some()
    }

    pub fn accessed_by(&self, inst: &Inst) -> Option<Array> {
        self.arrays[self.addresses.accessed_by(inst)?.slot]
    }
}

impl Shadow {
    fn add(function: &mut Function, bytes: u32, granule: u32) -> Option<Self> {
        let bits = bytes.div_ceil(granule);
        let word = if bits <= Type::I32.bits() { Type::I32 } else { Type::I64 };
        let words = bits.div_ceil(word.bits());
        (1..=MOST_FOLLOWED_ELEMENTS).contains(&bits).then(|| {
            let slot = function.slots.push(SlotData { size: words * word.bytes(), align: 8 });
            Self { slot, granule, word, words }
        })
    }

    /// The bits for so many bytes, counted from those of an access's first.
    fn mask(self, start: u32, bytes: u32) -> u64 {
        u64::MAX >> (64 - bytes / self.granule) << (start / self.granule)
    }
}

impl Rewriter<'_, '_> {
    pub(super) fn clear_shadows(&mut self) {
        for shadow in self.arrays.arrays.values().filter_map(|it| it.as_ref()?.shadow) {
            let start = self.emit(Op::SlotAddress(shadow.slot), &[], Type::I64);
            let nothing = self.emit(Op::Const(0), &[], shadow.word);
            for index in 0..shadow.words {
                let address = self.with(Binary::Add, start, (index * shadow.word.bytes()).into());
                self.store_shadow(address, nothing);
            }
        }
    }

    pub(super) fn check_array(&mut self, array: Array, inst: &Inst, access: check::Access) {
        let start = self.emit(Op::SlotAddress(array.slot), &[], Type::I64);
        let offset = self.emit(Op::Binary(Binary::Sub), &[inst.args[0], start], Type::I64);
        // Through a generic address, it may be copying a structure of which only some members are set.
        let needed = if access.space == Space::Local { access.needed } else { 0 };
        let mut key = offset;
        match array.shadow {
            Some(shadow) if access.kind == AccessKind::Write => {
                let (address, word, shift) = self.load_shadow(shadow, offset);
                let mask = self.emit(Op::Const(shadow.mask(0, access.bytes)), &[], shadow.word);
                let bits = self.emit(Op::Binary(Binary::Shl), &[mask, shift], shadow.word);
                let word = self.emit(Op::Binary(Binary::Or), &[word, bits], shadow.word);
                self.store_shadow(address, word);
            }
            Some(shadow) if needed != 0 => {
                let (_, word, shift) = self.load_shadow(shadow, offset);
                let bits = self.emit(Op::Binary(Binary::LShr), &[word, shift], shadow.word);
                let nothing = self.emit(Op::Const(0), &[], shadow.word);
                let outside = self.emit(Op::Const(u64::MAX), &[], Type::I64);
                for index in (0..u32::BITS).filter(|index| needed & 1 << index != 0) {
                    let mask = shadow.mask(index * access.element_bytes, access.element_bytes);
                    let written = self.with(Binary::And, bits, mask);
                    let lacks = self.emit(Op::Compare(Compare::Eq), &[written, nothing], Type::I1);
                    key = self.emit(Op::Select, &[lacks, outside, key], Type::I64);
                }
            }
            _ => {}
        }
        let is_good = |at: u64| {
            at.is_multiple_of(access.bytes.into())
                && at.saturating_add(access.bytes.into()) <= array.bytes.into()
        };
        let fixed = self.arrays.addresses.pointer(inst.args[0]).and_then(|it| it.offset);
        if key != offset || !fixed.is_some_and(is_good) {
            let screen = Op::Screen(self.sites.len() as u32, access.bytes);
            self.add(screen, Event::ArrayAccess(access, array.bytes), &[key, key, offset]);
        }
    }

    /// The address of the word that has an offset's bit, that word, and the bit's position.
    /// The offset has not been checked yet.
    fn load_shadow(&mut self, shadow: Shadow, offset: Value) -> (Value, Value, Value) {
        let Shadow { slot, granule, word: ty, words } = shadow;
        let mut bit = self.with(Binary::LShr, offset, granule.ilog2().into());
        let mut address = self.emit(Op::SlotAddress(slot), &[], Type::I64);
        if words > 1 {
            let index = self.with(Binary::LShr, bit, ty.bits().ilog2().into());
            let index = self.with(Binary::UMin, index, (words - 1).into());
            let step = self.with(Binary::Mul, index, ty.bytes().into());
            address = self.emit(Op::Binary(Binary::Add), &[address, step], Type::I64);
        }
        if ty != Type::I64 {
            bit = self.emit(Op::Convert(Convert::Truncate), &[bit], ty);
        }
        let word = self.emit(Op::Load(SHADOW_ACCESS), &[address], ty);
        (address, word, self.with(Binary::And, bit, (ty.bits() - 1).into()))
    }

    fn store_shadow(&mut self, address: Value, word: Value) {
        let store = Inst::new(Op::Store(SHADOW_ACCESS), &[address, word], &[]);
        self.function.blocks[self.block].insts.push(store);
    }

    fn with(&mut self, op: Binary, value: Value, bits: u64) -> Value {
        let ty = self.function.values[value];
        let constant = self.emit(Op::Const(bits), &[], ty);
        self.emit(Op::Binary(op), &[value, constant], ty)
    }

    fn emit(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        self.function.append(self.block, op, args, ty)
    }
}
