//! Varying values whose lanes fall into a few *parts*, within which they differ by known offsets.
//!
//! If `k` counts up from a multiple of 8, then `(k - 1) / 8` has one value in the first lane and another
//! in the next seven, and so has whatever is looked up by it. Rows cannot say that, but blocked arrays,
//! sparse trees and periodic edges are full of it.
//!
//! This is value numbering for each lane. A lane's value is a numbered *base* plus an offset, and lanes
//! that share a base are a part.

use std::rc::Rc;

use offramp_abi::kernel::WARP_SIZE;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::definitions::Definitions;
use super::fold::{evaluate, low_mask};
use super::indexed::Indexed;
use super::variance::{Variance, Variances};
use crate::{Binary, Collective, Convert, Function, Inst, Op, Space, Type, Value};

/// For each warp. With more, a gather is cheaper.
const MAX_PARTS: usize = 8;
/// The longest chain of instructions that is followed.
const MAX_DEPTH: u32 = 48;

/// Lanes, each with its distance from the first of them.
pub type Part = Vec<(usize, i64)>;

/// What has been found so far. Values are analysed on demand, and an answer never changes.
#[derive(Default)]
pub struct Partitions {
    values: FxHashMap<Value, Option<Numbered>>,
    numbers: FxHashMap<Expression, u32>,
}

/// The function, and what is known of it.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub function: &'a Function,
    pub definitions: &'a Definitions<'a>,
    pub variances: &'a Variances,
    pub lanes: usize,
}

#[derive(Clone)]
struct Numbered {
    lanes: Rc<[Term]>,
    depth: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Term {
    /// The base numbered 0 is zero.
    base: u32,
    /// How many of the base's low bits are known to be zero.
    zeros: u32,
    offset: u64,
}

#[derive(PartialEq, Eq, Hash)]
enum Expression {
    /// The row that starts at this lane, less its known low bits.
    Row(Value, usize),
    /// What one lane has of a value.
    Lane(Value, usize),
    Loaded(Value, Term),
    Computed(Op, Type, SmallVec<[Term; 3]>),
}

impl Term {
    fn constant(offset: u64) -> Self {
        Self { base: 0, zeros: u64::BITS, offset }
    }

    fn as_constant(self) -> Option<u64> {
        (self.base == 0).then_some(self.offset)
    }

    /// All but the lowest `bits`, and those, which must be among the base's zeros.
    fn split(self, bits: u32) -> (Self, u64) {
        (Self { offset: self.offset & !low_mask(bits), ..self }, self.offset & low_mask(bits))
    }
}

impl Partitions {
    /// The parts of a varying value, if they are few.
    ///
    /// A load whose first result has parts must be made once for each. Otherwise a racing store could
    /// give its lanes different values.
    pub fn of(&mut self, context: Context, value: Value) -> Option<Vec<Part>> {
        if *context.variances.of(value) != Variance::Varying {
            return None;
        }
        let (terms, ty) = (self.number(context, value, 0)?.lanes, context.function.values[value]);
        let part = |first: usize| {
            let distance = |lane: usize| terms[lane].offset.wrapping_sub(terms[first].offset);
            let lanes = (first..terms.len()).filter(|&lane| terms[lane].base == terms[first].base);
            lanes.map(|lane| (lane, ty.signed(distance(lane)))).collect()
        };
        Some(firsts(&terms).map(part).collect())
    }

    fn number(&mut self, context: Context, value: Value, depth: u32) -> Option<Numbered> {
        if let Some(known) = self.values.get(&value) {
            return known.clone();
        }
        let shape = context.variances.of(value).indexed().filter(|shape| shape.wraps.is_empty());
        // How a value with several rows was computed may show that they are related.
        let is_leaf = shape.is_some_and(|shape| shape.rows == 1) || depth >= MAX_DEPTH;
        let inst = context.definitions.inst(value).filter(|_| !is_leaf);
        let most = MAX_PARTS * context.lanes / WARP_SIZE;
        let numbered = inst
            .and_then(|inst| self.result(context, inst, value, depth))
            .filter(|it| it.depth < MAX_DEPTH && firsts(&it.lanes).count() <= most)
            .or_else(|| Some(self.rows(value, context.function.values[value], shape?)));
        self.values.insert(value, numbered.clone());
        numbered
    }

    fn rows(&mut self, value: Value, ty: Type, shape: &Indexed) -> Numbered {
        let term = |lane: usize| match shape.known(ty, lane) {
            Some(bits) => Term::constant(bits),
            None => {
                let (zeros, low) = shape.low.known();
                let row = Expression::Row(value, lane - lane % shape.row_length());
                self.term(row, ty, zeros, low.wrapping_add_signed(shape.offset(lane)))
            }
        };
        Numbered { lanes: (0..shape.lanes).map(term).collect(), depth: 0 }
    }

    fn result(&mut self, it: Context, inst: &Inst, result: Value, depth: u32) -> Option<Numbered> {
        if let Some(sources) = shuffled_lanes(it, inst) {
            let term = |lane| self.term(Expression::Lane(inst.args[1], lane), Type::I32, 0, 0);
            return Some(Numbered { lanes: sources.into_iter().map(term).collect(), depth: 0 });
        }
        let is_lookup = match inst.op {
            Op::Load(access)
                if matches!(access.space, Space::Global | Space::Generic)
                    && *it.variances.of(inst.args[0]) == Variance::Varying =>
            {
                true
            }
            op if op.is_pure() && !op.needs_lane() && !inst.args.is_empty() => false,
            _ => return None,
        };
        if result != inst.results[0] {
            self.number(it, inst.results[0], depth)?;
        }
        let args = inst.args.iter().map(|&arg| self.number(it, arg, depth + 1));
        let args = args.collect::<Option<Vec<_>>>()?;
        let (from, ty) = (it.function.values[inst.args[0]], it.function.values[result]);
        let term = |lane: usize| {
            let args = SmallVec::from_iter(args.iter().map(|arg| arg.lanes[lane]));
            match is_lookup {
                true => self.term(Expression::Loaded(result, args[0]), ty, 0, 0),
                false => self.simplified(inst.op, from, ty, &args).unwrap_or_else(|| {
                    self.term(Expression::Computed(inst.op, ty, args), ty, 0, 0)
                }),
            }
        };
        let depth = 1 + args.iter().map(|arg| arg.depth).max()?;
        Some(Numbered { lanes: (0..it.lanes).map(term).collect(), depth })
    }

    /// The result, if some of the arguments' offsets can be kept out of its base.
    fn simplified(&mut self, op: Op, from: Type, ty: Type, args: &[Term]) -> Option<Term> {
        use Binary::*;
        if ty.is_float() || from.is_float() {
            return None;
        }
        let fold = |args: &[u64]| evaluate(op, from, ty, args);
        if let Some(constants) =
            args.iter().map(|arg| arg.as_constant()).collect::<Option<Vec<_>>>()
        {
            return fold(&constants).map(Term::constant);
        }
        let base = |term: Term| Term { offset: 0, ..term };
        let (bases, zeros, offset): (&[Term], u32, u64) = match (op, args) {
            (Op::Select, &[condition, then, otherwise]) => {
                return Some(if condition.as_constant()? != 0 { then } else { otherwise });
            }
            (Op::Binary(op @ (Add | Sub)), &[a, b]) => {
                let offset = fold(&[a.offset, b.offset])?;
                match (a.base, b.base) {
                    (_, 0) => return Some(Term { offset, ..a }),
                    (0, _) if op == Add => return Some(Term { offset, ..b }),
                    _ => (&[base(a), base(b)], a.zeros.min(b.zeros), offset),
                }
            }
            (Op::Binary(Mul | Shl), &[a, b]) => {
                let factor = fold(&[1, b.as_constant()?])?;
                (&[base(a), b], a.zeros + factor.trailing_zeros(), a.offset.wrapping_mul(factor))
            }
            (Op::Convert(Convert::Truncate), &[a]) => (&[base(a)], a.zeros, a.offset),
            (Op::ToGeneric(_) | Op::FromGeneric(_), &[a]) => (&[base(a)], 0, a.offset),
            // The rest treat each bit by itself, and no carry leaves the bits below the zeros.
            (Op::Binary(op @ (And | Or | Xor)), &[a, b]) => {
                let zeros = a.zeros.min(b.zeros);
                let [(a, low_a), (b, low_b)] = [a, b].map(|arg| arg.split(zeros));
                let offset = fold(&[low_a, low_b])?;
                let kept = b.as_constant().filter(|_| op == And).map_or(0, u64::trailing_zeros);
                if kept == u64::BITS {
                    return Some(Term::constant(offset));
                }
                (&[a, b], zeros.max(kept), offset)
            }
            (Op::Binary(LShr | AShr), &[a, b]) => {
                let ((high, low), amount) = (a.split(a.zeros), b.as_constant()?);
                (
                    &[high, b],
                    u64::from(a.zeros).saturating_sub(amount) as u32,
                    fold(&[low, amount])?,
                )
            }
            (Op::Convert(Convert::ZeroExtend | Convert::SignExtend), &[a]) => {
                let (high, low) = a.split(a.zeros);
                (&[high], a.zeros, low)
            }
            _ => return None,
        };
        // What is left of an operation is that operation on what is left of its arguments.
        Some(self.term(Expression::Computed(op, ty, bases.into()), ty, zeros, offset))
    }

    /// The sign bit never counts among the zeros, so it stays with the base.
    fn term(&mut self, expression: Expression, ty: Type, zeros: u32, offset: u64) -> Term {
        let next = self.numbers.len() as u32 + 1;
        let base = *self.numbers.entry(expression).or_insert(next);
        Term { base, zeros: zeros.min(ty.bits() - 1), offset: ty.truncate(offset) }
    }
}

/// If the instruction is a shuffle whose lanes are known now, the one that each lane reads. A gang that
/// shuffles is one warp.
pub fn shuffled_lanes(context: Context, inst: &Inst) -> Option<Vec<usize>> {
    let is_shuffle = inst.op == Op::Collective(Collective::Shuffle);
    let sources = context.variances.of(*inst.args.get(2).filter(|_| is_shuffle)?).indexed()?;
    let source = |lane| Some(sources.known(Type::I32, lane)? as usize % context.lanes);
    (0..context.lanes).map(source).collect()
}

/// The first lane of each part.
fn firsts(terms: &[Term]) -> impl Iterator<Item = usize> {
    (0..terms.len()).filter(|&lane| terms[..lane].iter().all(|it| it.base != terms[lane].base))
}
