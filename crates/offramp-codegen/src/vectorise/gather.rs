//! Accesses whose addresses have no shape.

use offramp_ir::analysis::variance::address_type;
use offramp_ir::{Binary, Compare, Convert, Inst, Op, Space, Type, Value, vector};

use super::memory::Transfer;
use super::{Gang, Val};

/// Without the instruction, a gather that is spelled out runs twice as fast as a loop, and takes
/// ten times as long to compile.
pub const MAX_UNROLLED_GATHERS: u32 = 16;
/// Lanes are tested for being neighbours in runs of this length, the narrowest usual block's.
pub const RUN: usize = 8;
/// How deep the sum that makes an address is searched for its uniform part.
const MAX_TERMS: usize = 6;
/// The most that one lane moves at once.
const MAX_PACKED_BITS: u32 = 128;

impl Gang<'_> {
    fn has_gathers(&self, places: Places, ty: Type) -> bool {
        self.unit.cpu.gathers && ty.bits() >= 32 && places.translated.is_none()
    }

    /// Each lane's pointer, if all lanes move a packed vector of shared memory at known distances.
    fn known_pointers(&self, transfer: Transfer) -> Option<impl Iterator<Item = Val>> {
        let (b, Transfer { access, address, mask, .. }) = (self.b, transfer);
        let shape = self.shape(address).indexed()?.clone();
        let wraps = shape.wraps.iter().any(|wrap| wrap.affects(address_type(access.space)));
        let is_known =
            access.space == Space::Shared && is_packed(transfer) && b.is_ones(mask) && !wraps;
        is_known.then(|| {
            shape.firsts().flat_map(move |first| {
                let (start, shape) =
                    (self.pointer(access.space, self.lane(address, first)), shape.clone());
                (first..first + shape.row_length())
                    .map(move |lane| b.offset(start, shape.offset(lane) - shape.offset(first)))
            })
        })
    }

    /// `is_rare` if there is a faster way beside this one.
    pub fn gather(&self, transfer: Transfer, is_rare: bool) -> Vec<Val> {
        let (b, Transfer { access, address, ty, count, mask, .. }) = (self.b, transfer);
        let places = self.places(address, access.space);
        if let Some(pointers) = self.known_pointers(transfer).filter(|_| !is_rare) {
            let load = |pointer| b.load(access, vector::Type::vector(ty, count), pointer, None);
            return b.deinterleave(b.concatenate(&Vec::from_iter(pointers.map(load))), count);
        } else if is_packed(transfer) {
            let all = b.each_lane(is_rare, mask, &[places.index], |_, index| {
                let pointer = self.place(places, index[0]);
                vec![b.load(access, vector::Type::vector(ty, count), pointer, None)]
            });
            return b.deinterleave(all[0], count);
        }
        let at_once = |mask| {
            let load = |element: usize| {
                let base = b.offset(places.base, element as i64 * i64::from(ty.bytes()));
                let op = vector::Op::Gather(access, places.scale);
                b.value(op, &[base, places.index, mask], self.vector_of(ty))
            };
            (0..count).map(load).collect()
        };
        let in_turn = || {
            b.each_lane(true, mask, &[places.index], |_, index| {
                self.load_scalars(transfer, self.place(places, index[0]), None)
            })
        };
        if self.has_gathers(places, ty) {
            return at_once(mask);
        }
        let spare = self.spare_gathers.get().checked_sub(count as u32);
        let spare = spare.filter(|_| !is_rare && places.translated.is_none());
        let Some(spare) = spare else { return in_turn() };
        self.spare_gathers.set(spare);
        b.choose(
            b.all(mask),
            None,
            |is_full| {
                if is_full { at_once(self.full_mask()) } else { in_turn() }
            },
        )
    }

    pub fn scatter(&self, transfer: Transfer, vectors: &[Val], is_rare: bool) {
        let (b, Transfer { access, address, ty, mask, .. }) = (self.b, transfer);
        let places = self.places(address, access.space);
        let in_turn = |vectors: &[Val]| {
            b.each_lane(is_rare, mask, &[&[places.index], vectors].concat(), |_, args| {
                self.store_scalars(transfer, self.place(places, args[0]), &args[1..]);
                Vec::new()
            });
        };
        if let Some(pointers) = self.known_pointers(transfer).filter(|_| !is_rare) {
            let (all, count) = (b.interleave(vectors), transfer.count);
            let share = |lane| b.slice(all, lane * count..(lane + 1) * count);
            return pointers
                .enumerate()
                .for_each(|(lane, it)| b.store(access, it, share(lane), None));
        } else if is_packed(transfer) {
            return in_turn(&[b.interleave(vectors)]);
        } else if !self.has_gathers(places, ty) || b.is_ones(mask) && !self.unit.cpu.scatters {
            return in_turn(vectors);
        }
        for (element, &vector) in (0..).zip(vectors) {
            let base = b.offset(places.base, element * i64::from(ty.bytes()));
            b.effect(
                vector::Op::Scatter(access, places.scale),
                &[base, places.index, vector, mask],
            );
        }
    }

    /// Whether each lane of `mask` is `bytes` times its place in its [`RUN`] past the run's first.
    pub fn are_neighbours(&self, places: Places, bytes: u32, mask: Val) -> Option<Val> {
        let (b, Places { index, scale, .. }) = (self.b, places);
        let (ty, step) =
            (b.ty(index).element(), bytes.is_multiple_of(scale).then_some(bytes / scale)?);
        let steps =
            b.constants(ty, (0..self.width).map(|lane| (lane % RUN) as u64 * u64::from(step)));
        let firsts = b.shuffle(&[index], (0..self.width).map(|lane| lane - lane % RUN));
        let mut strays = b.compare(Compare::Ne, index, b.add(firsts, steps));
        if ty != Type::I64 {
            // Indices that wrap are not neighbours.
            strays = b.or(strays, b.compare(Compare::SLt, index, firsts));
        }
        Some(b.not(b.any(b.and(mask, strays))))
    }

    /// The pointer for one lane's index.
    pub fn place(&self, places: Places, index: Val) -> Val {
        self.place_beside(places, index, || index)
    }

    /// The pointer for an index that may be out of bounds, near one that is `accessed`.
    pub fn place_beside(&self, places: Places, index: Val, accessed: impl FnOnce() -> Val) -> Val {
        let b = self.b;
        let Some(space) = places.translated else {
            return b.index(places.base, index, places.scale);
        };
        let address = |index| {
            let index = b.resize_signed(index, Type::I64);
            b.add(places.base, b.mul(index, b.i64(places.scale.into())))
        };
        self.pointer_beside(space, address(index), || address(accessed()))
    }

    /// Splits an address into a uniform base and an index that is as narrow as possible.
    pub fn places(&self, address: Value, space: Space) -> Places {
        let (b, definitions) = (self.b, &self.facts.definitions);
        if matches!(space, Space::Shared | Space::Param) {
            let base = self.pointer(space, b.i32(0));
            return Places { base, index: self.low_words(address), scale: 1, translated: None };
        }
        let (mut base, mut rest, mut scale) = (b.i64(0), address, 1u64);
        for _ in 0..MAX_TERMS {
            let Some(Inst { op: Op::Binary(op), args, .. }) = definitions.inst(rest) else { break };
            let uniform = args.iter().position(|&arg| self.shape(arg).is_uniform());
            match (op, uniform, definitions.constant(args[1])) {
                (Binary::Add, Some(side), _) => {
                    base = b.add(base, b.mul(self.lane(args[side], 0), b.i64(scale)));
                    rest = args[1 - side];
                }
                (Binary::Mul, _, Some(factor @ (2 | 4 | 8))) if scale == 1 => {
                    (rest, scale) = (args[0], factor)
                }
                (Binary::Shl, _, Some(amount @ 1..=3)) if scale == 1 => {
                    (rest, scale) = (args[0], 1 << amount)
                }
                _ => break,
            }
        }
        let index = match definitions
            .inst(rest)
            .filter(|inst| inst.args.len() == 1 && self.ty(inst.args[0]) == Type::I32)
        {
            Some(Inst { op: Op::Convert(Convert::SignExtend), args, .. }) => self.vector(args[0]),
            Some(Inst { op: Op::Convert(Convert::ZeroExtend), args, .. }) => {
                // Indices are signed, so an unsigned one counts from the middle of its range.
                base = b.add(base, b.i64(scale << 31));
                b.xor(self.vector(args[0]), b.constant(self.vector_of(Type::I32), 1 << 31))
            }
            _ => self.vector(rest),
        };
        let translated = self.unit.translates(space).then_some(space);
        let base = if translated.is_some() { base } else { self.pointer(space, base) };
        Places { base, index, scale: scale as u32, translated }
    }
}

/// Whether a lane has several elements, which it can move at once.
fn is_packed(transfer: Transfer) -> bool {
    let bits = transfer.ty.bits() * transfer.count as u32;
    transfer.count > 1 && bits.is_power_of_two() && bits <= MAX_PACKED_BITS
}

/// The addresses `base + index * scale`.
#[derive(Clone, Copy)]
pub struct Places {
    /// A pointer, unless each lane's address has yet to be `translated` in that space.
    base: Val,
    translated: Option<Space>,
    pub index: Val,
    pub scale: u32,
}
