//! Values that differ between the lanes of a gang in a way that is known beforehand.
//!
//! The gang is cut into equal *rows*, at most four for each of its warps. A lane's value is that of its row's first
//! lane, which is computed at run time as a scalar, plus an offset that is known now. A uniform
//! value has one row and no offsets, and `threadIdx.x` has the offsets 0, 1, 2 and so on. In a
//! block 16 threads wide, `threadIdx.y * width + threadIdx.x` has two such rows.

use std::rc::Rc;

use smallvec::SmallVec;

use super::fold::{evaluate, low_mask};
use crate::{Binary, Compare, Convert, Op, Type, Value};

/// With shorter rows, a vector is cheaper than their scalars.
const MIN_ROW_LENGTH: usize = 8;
const MAX_WRAPS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Indexed {
    pub lanes: usize,
    pub rows: usize,
    /// Zero at the start of each row. `None` if zero everywhere.
    offsets: Option<Rc<[i64]>>,
    /// What the first lanes of all rows are known to have in common.
    pub low: LowBits,
    /// If this is not empty, rows and offsets give only an *ideal* value, which these correct.
    pub wraps: SmallVec<[Wrap; 1]>,
}

/// The ideal value of an extension assumes that its narrow operand does not wrap around within a
/// row. The true value of whatever is computed from it is off by `scale` times that one's error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wrap {
    pub extension: Value,
    pub scale: u64,
    narrow_bits: u32,
}

impl Wrap {
    /// Whether the error can reach the low bits that fit in `ty`.
    pub fn affects(&self, ty: Type) -> bool {
        self.narrow_bits + self.scale.trailing_zeros() < ty.bits()
    }
}

/// The lowest `count` bits of a value. All 64 are known of a constant, whatever its type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LowBits {
    count: u32,
    bits: u64,
}

impl LowBits {
    pub const UNKNOWN: Self = Self { count: 0, bits: 0 };

    pub fn new(ty: Type, count: u32, bits: u64) -> Self {
        match count {
            _ if ty.is_float() => Self::UNKNOWN,
            _ if count >= ty.bits() => Self { count: 64, bits: ty.truncate(bits) },
            _ => Self { count, bits: bits & low_mask(count) },
        }
    }

    /// How many there are, and what they are.
    pub fn known(self) -> (u32, u64) {
        (self.count, self.bits)
    }

    fn constant(self) -> Option<u64> {
        (self.count == 64).then_some(self.bits)
    }

    fn zeros(self) -> u32 {
        self.bits.trailing_zeros().min(self.count)
    }

    fn meet(self, other: Self) -> Self {
        let count = self.count.min(other.count).min((self.bits ^ other.bits).trailing_zeros());
        Self { count, bits: self.bits & low_mask(count) }
    }
}

impl Indexed {
    pub fn uniform(lanes: usize, low: LowBits) -> Self {
        Self { lanes, rows: 1, offsets: None, low, wraps: SmallVec::new() }
    }

    pub fn constant(lanes: usize, ty: Type, bits: u64) -> Self {
        Self::uniform(lanes, LowBits::new(ty, 64, bits))
    }

    /// Any value that is the same throughout each of that many rows.
    pub fn flat(lanes: usize, rows: usize) -> Self {
        Self { rows, ..Self::uniform(lanes, LowBits::UNKNOWN) }
    }

    /// The value whose lanes differ, within each of these rows, as those of `model` do.
    pub fn like(&self, ty: Type, low: LowBits, model: impl Fn(usize) -> u64) -> Self {
        let values: SmallVec<[u64; 32]> = (0..self.lanes).map(model).collect();
        let first = |lane: usize| values[lane - lane % self.row_length()];
        let offsets = (0..self.lanes).map(|lane| ty.signed(values[lane].wrapping_sub(first(lane))));
        let offsets = offsets.clone().any(|offset| offset != 0).then(|| offsets.collect());
        Self { offsets, low, ..Self::flat(self.lanes, self.rows) }
    }

    pub fn row_length(&self) -> usize {
        self.lanes / self.rows
    }

    /// The first lane of each row.
    pub fn firsts(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.lanes).step_by(self.row_length())
    }

    /// From `at_least` on, the numbers of rows that a value may have.
    fn row_counts(&self, at_least: usize) -> impl Iterator<Item = usize> + use<> {
        (at_least.ilog2()..=(self.lanes / MIN_ROW_LENGTH).ilog2()).map(|power| 1 << power)
    }

    pub fn offset(&self, lane: usize) -> i64 {
        self.offsets.as_ref().map_or(0, |offsets| offsets[lane])
    }

    pub fn is_flat(&self) -> bool {
        self.offsets.is_none() && self.wraps.is_empty()
    }

    pub fn is_uniform(&self) -> bool {
        self.rows == 1 && self.is_flat()
    }

    /// A lane's value, if every lane's is known now.
    pub fn known(&self, ty: Type, lane: usize) -> Option<u64> {
        let first = self.low.constant().filter(|_| self.wraps.is_empty())?;
        Some(ty.truncate(first.wrapping_add_signed(self.offset(lane))))
    }

    /// A lane's value modulo a power of two, if that is known now.
    pub fn remainder(&self, lane: usize, modulus: u64) -> Option<u64> {
        (self.low.count >= modulus.ilog2()).then(|| self.sample(Type::I64, lane) % modulus)
    }

    fn uniform_constant(&self) -> Option<u64> {
        self.low.constant().filter(|_| self.is_flat())
    }

    /// The same value, cut into at least as many rows.
    fn in_rows(&self, ty: Type, rows: usize) -> Self {
        if rows == self.rows || self.offsets.is_none() {
            return Self { rows, ..self.clone() };
        }
        let low_at = |lane| {
            LowBits::new(ty, self.low.count, self.low.bits.wrapping_add_signed(self.offset(lane)))
        };
        let finer = Self::flat(self.lanes, rows);
        let low = finer.firsts().map(low_at).fold(self.low, LowBits::meet);
        Self { wraps: self.wraps.clone(), ..finer.like(ty, low, |lane| self.offset(lane) as u64) }
    }

    /// The fewest rows in which this value is flat.
    pub fn flat_rows(&self, ty: Type) -> Option<usize> {
        self.row_counts(self.rows).find(|&rows| self.in_rows(ty, rows).is_flat())
    }

    /// A description that fits both values.
    pub fn meet(&self, other: &Self, ty: Type) -> Option<Self> {
        if !self.wraps.is_empty() || !other.wraps.is_empty() {
            return None;
        }
        self.row_counts(self.rows.max(other.rows)).find_map(|rows| {
            let (a, b) = (self.in_rows(ty, rows), other.in_rows(ty, rows));
            (a.offsets == b.offsets).then_some(Self { low: a.low.meet(b.low), ..a })
        })
    }

    /// How many low bits the lanes of a row differ in, if all those are known. No carry leaves
    /// them, so the bits above are the same throughout the row.
    fn varying_bits(&self, ty: Type) -> Option<u32> {
        let offsets = self.offsets.as_deref().unwrap_or(&[0]);
        let (least, most) = (offsets.iter().min()?, offsets.iter().max()?);
        (0..=self.low.count.min(ty.bits() - 1)).find(|&count| {
            let first = i128::from(self.low.bits & low_mask(count));
            first + i128::from(*least) >= 0 && first + i128::from(*most) < 1 << count
        })
    }

    /// The value that a lane would have if the unknown bits of its row were zero.
    fn sample(&self, ty: Type, lane: usize) -> u64 {
        ty.truncate(self.low.bits.wrapping_add_signed(self.offset(lane)))
    }
}

/// One pure instruction, with what is known of its arguments.
pub struct Application<'a> {
    pub lanes: usize,
    pub op: Op,
    pub args: &'a [(Type, Indexed)],
    pub result: Value,
    pub ty: Type,
}

impl Application<'_> {
    /// The shape of the result, such that applying the operation to each row's first lane gives
    /// that row's scalar.
    pub fn result(&self) -> Option<Indexed> {
        let rows = self.args.iter().map(|(_, arg)| arg.rows).max().unwrap_or(1);
        if self.args.iter().all(|(_, arg)| arg.is_flat()) {
            return Some(Indexed { rows, ..Indexed::uniform(self.lanes, self.low_bits()) });
        }
        if let Some(constant) = self.constant() {
            return Some(constant);
        }
        for finer in self.args[0].1.row_counts(rows) {
            let args: SmallVec<[_; 3]> =
                self.args.iter().map(|(ty, arg)| (*ty, arg.in_rows(*ty, finer))).collect();
            let this = Application { args: &args, ..*self };
            // More rows would only make a comparison's mask or an address dearer.
            let worth_it = finer == rows || matches!(self.op, Op::Binary(_));
            let exact = args.iter().all(|(_, arg)| arg.wraps.is_empty());
            if args.iter().all(|(_, arg)| arg.is_flat()) {
                return this.result();
            } else if let Some(linear) = this.linear() {
                return Some(linear);
            } else if exact && worth_it && this.ignores_unknown_bits() {
                return Some(this.sampled());
            }
        }
        self.widened()
    }

    fn evaluate(&self, arg: impl Fn(Type, &Indexed) -> Option<u64>) -> Option<u64> {
        let args: Option<SmallVec<[u64; 3]>> =
            self.args.iter().map(|(ty, a)| arg(*ty, a)).collect();
        evaluate(self.op, self.args.first()?.0, self.ty, &args?).filter(|_| !self.ty.is_float())
    }

    fn constant(&self) -> Option<Indexed> {
        let at = |lane| self.evaluate(|ty, arg| arg.known(ty, lane));
        let low = LowBits::new(self.ty, 64, at(0)?);
        Some(Indexed::flat(self.lanes, 1).like(self.ty, low, |lane| at(lane).unwrap_or(0)))
    }

    /// The result of an operation whose offsets do not depend on the unknown bits.
    fn sampled(&self) -> Indexed {
        let at = |lane| self.evaluate(|ty, arg| Some(arg.sample(ty, lane))).unwrap_or(0);
        self.args[0].1.like(self.ty, self.low_bits(), at)
    }

    /// Operations that carry offsets, and their errors, through wrapping arithmetic.
    fn linear(&self) -> Option<Indexed> {
        let constant = |index: usize| self.args[index].1.uniform_constant();
        let factors: &[u64] = match self.op {
            Op::Binary(Binary::Add) => &[1, 1],
            Op::Binary(Binary::Sub) => &[1, u64::MAX],
            Op::Binary(Binary::Mul) if constant(0).is_some() => &[0, constant(0)?],
            Op::Binary(Binary::Mul) => &[constant(1)?],
            Op::Binary(Binary::Shl) => &[evaluate(self.op, self.ty, self.ty, &[1, constant(1)?])?],
            Op::Convert(Convert::Truncate) | Op::ToGeneric(_) | Op::FromGeneric(_) => &[1],
            Op::Select => {
                let [(_, condition), (_, a), (_, b)] = self.args else { return None };
                return a
                    .meet(b, self.ty)
                    .filter(|both| condition.is_flat() && both.rows == a.rows);
            }
            _ => return None,
        };
        let terms = || self.args.iter().map(|(_, arg)| arg).zip(factors);
        let offset = |lane| {
            let products =
                terms().map(|(arg, factor)| factor.wrapping_mul(arg.offset(lane) as u64));
            products.fold(0, u64::wrapping_add)
        };
        let wraps: SmallVec<_> = terms()
            .flat_map(|(arg, &factor)| {
                arg.wraps.iter().map(move |w| Wrap { scale: w.scale.wrapping_mul(factor), ..*w })
            })
            .filter(|wrap| wrap.affects(self.ty))
            .collect();
        let ideal = self.args[0].1.like(self.ty, self.low_bits(), offset);
        (wraps.len() <= MAX_WRAPS).then_some(Indexed { wraps, ..ideal })
    }

    /// Whether the operation treats the low bits that vary apart from the unknown ones above.
    fn ignores_unknown_bits(&self) -> bool {
        let varying_bits = |index: usize| self.args[index].1.varying_bits(self.args[index].0);
        let known_below = |index: usize, bits: u32| {
            let arg = &self.args[index].1;
            (arg.is_flat() && arg.low.count >= bits).then_some(arg.low.bits & low_mask(bits))
        };
        // Whether one argument varies, and `test` accepts the other's bits in those places.
        let against = |index: usize, test: &dyn Fn(u64, u64) -> bool| {
            varying_bits(index).is_some_and(|bits| {
                known_below(1 - index, bits).is_some_and(|other| test(other, low_mask(bits)))
            })
        };
        let (any, zeros, ones) = (|_, _| true, |bits, _| bits == 0, |bits, all| bits == all);
        let constant = || self.args[1].1.uniform_constant();
        match self.op {
            Op::Convert(Convert::ZeroExtend | Convert::SignExtend) => varying_bits(0).is_some(),
            Op::Binary(Binary::And | Binary::Or | Binary::Xor) => {
                against(0, &any) || against(1, &any)
            }
            Op::Binary(Binary::LShr | Binary::AShr) => {
                constant().is_some() && varying_bits(0).is_some()
            }
            Op::Binary(Binary::UDiv | Binary::URem) => constant().is_some() && against(0, &zeros),
            Op::Compare(Compare::ULt | Compare::SLt) => against(0, &zeros) || against(1, &ones),
            Op::Compare(Compare::ULe | Compare::SLe) => against(0, &ones) || against(1, &zeros),
            _ => false,
        }
    }

    /// An extension that is right only if no lane wraps, which an access can test for.
    fn widened(&self) -> Option<Indexed> {
        let (Op::Convert(Convert::ZeroExtend | Convert::SignExtend), [(from, narrow)]) =
            (self.op, self.args)
        else {
            return None;
        };
        let wrap = Wrap { extension: self.result, scale: 1, narrow_bits: from.bits() };
        (narrow.wraps.is_empty() && *from == Type::I32).then(|| Indexed {
            low: self.low_bits(),
            wraps: SmallVec::from_elem(wrap, 1),
            ..narrow.clone()
        })
    }

    fn low_bits(&self) -> LowBits {
        if let Some(constant) = self.evaluate(|_, arg| arg.low.constant()) {
            return LowBits::new(self.ty, 64, constant);
        }
        let low = |index: usize| self.args.get(index).map_or(LowBits::UNKNOWN, |(_, arg)| arg.low);
        let (a, b) = (low(0), low(1));
        let shift = b.constant().map(|amount| amount.min(64) as u32);
        let count = match self.op {
            Op::Binary(Binary::Add | Binary::Sub | Binary::Or | Binary::Xor) => {
                a.count.min(b.count)
            }
            Op::Binary(Binary::Mul) => (a.count + b.zeros()).min(b.count + a.zeros()),
            Op::Binary(Binary::And) => {
                let unknown = |x: LowBits| !low_mask(x.count);
                let possible = |x: LowBits| x.bits | unknown(x);
                ((unknown(a) | unknown(b)) & possible(a) & possible(b)).trailing_zeros()
            }
            Op::Binary(Binary::Shl) => match shift {
                Some(shift) => a.count + shift,
                None => return LowBits::new(self.ty, a.zeros(), 0),
            },
            Op::Binary(Binary::LShr | Binary::AShr) => {
                shift.map_or(0, |s| a.count.saturating_sub(s))
            }
            Op::Binary(Binary::URem) => b.constant().map_or(0, |b| a.count.min(b.trailing_zeros())),
            Op::Convert(Convert::Truncate | Convert::ZeroExtend | Convert::SignExtend) => a.count,
            Op::Select => return b.meet(low(2)),
            _ => 0,
        };
        LowBits::new(self.ty, count, self.evaluate(|_, arg| Some(arg.low.bits)).unwrap_or(0))
    }
}
