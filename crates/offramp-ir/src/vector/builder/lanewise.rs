//! Arithmetic on scalars and vectors alike.

use smallvec::SmallVec;

use super::Builder;
use crate::analysis::fold::evaluate;
use crate::vector::{Element, Op, Type, Value, Values};
use crate::{Binary, Compare, Convert, Op as Lanewise};

macro_rules! binaries {
    ($($name:ident = $op:ident),*) => {$(
        pub fn $name(&self, a: Value, b: Value) -> Value {
            self.binary(Binary::$op, a, b)
        }
    )*};
}

impl Builder {
    /// It has as many lanes as its last argument.
    pub fn lanewise(&self, op: Lanewise, args: &[Value], element: Element) -> Value {
        let last = args.last().map(|&arg| self.ty(arg));
        let ty = match (op, last) {
            (Lanewise::Const(bits), _) => return self.constant(element, bits),
            (Lanewise::Undef, _) => return self.constant(element, 0),
            (Lanewise::Select, Some(ty)) => ty,
            _ => Type::vector(element, last.map_or(1, Type::lanes)),
        };
        if let Some(simpler) = self.evaluated(op, args, ty).or_else(|| self.identity(op, args)) {
            return simpler;
        }
        if let (Lanewise::Binary(Binary::Add), &[a, b]) = (op, args)
            && let Some(sum) = self.with_constant_last(a, b)
        {
            return sum;
        }
        // A test and its opposite then share the comparison.
        if let (Lanewise::Compare(Compare::Ne), &[a, b], true) = (op, args, ty.is_vector()) {
            return self.not(self.equal(a, b));
        }
        if ty.is_vector()
            && let Some(scalars) =
                args.iter().map(|&arg| self.as_scalar(arg)).collect::<Option<Values>>()
        {
            return self.splat(self.lanewise(op, &scalars, element), ty.lanes());
        }
        if let (Lanewise::Select, Some(condition)) =
            (op, args.first().and_then(|&it| self.as_scalar(it)))
        {
            return self.value(Op::Lanewise(op), &[condition, args[1], args[2]], ty);
        }
        self.value(Op::Lanewise(op), args, ty)
    }

    fn evaluated(&self, op: Lanewise, args: &[Value], ty: Type) -> Option<Value> {
        let from = self.ty(*args.first()?).element();
        let at = |lane| {
            let bits: Option<SmallVec<[u64; 3]>> =
                args.iter().map(|&arg| self.constant_lane(arg, lane)).collect();
            evaluate(op, from, ty.element(), &bits?)
        };
        let lanes: Option<Vec<u64>> = (0..ty.lanes()).map(at).collect();
        Some(self.constants(ty.element(), lanes?))
    }

    fn identity(&self, op: Lanewise, args: &[Value]) -> Option<Value> {
        use Binary::*;
        match (op, args) {
            (Lanewise::Select, &[condition, then, otherwise]) => {
                if self.is_ones(condition) || then == otherwise {
                    return Some(then);
                }
                let swapped = || Some(self.select(self.negated(condition)?, otherwise, then));
                self.is_zero(condition).then_some(otherwise).or_else(swapped)
            }
            (Lanewise::Binary(op @ (Add | Mul | And | Or | Xor)), &[a, b]) => {
                [(a, b), (b, a)].into_iter().find_map(|(x, y)| match op {
                    Add | Or | Xor if self.is_zero(y) => Some(x),
                    Mul | And if self.is_zero(y) => Some(y),
                    Mul if self.as_constant(y) == Some(1) => Some(x),
                    Xor if self.is_ones(y) => self.negated(x),
                    And if self.is_ones(y) || x == y => Some(x),
                    Or if self.is_ones(y) || x == y => Some(y),
                    _ => None,
                })
            }
            // A bit is tested where it is.
            (Lanewise::Compare(Compare::Eq), &[a, zero]) if self.is_zero(zero) => {
                let [shifted, _] =
                    self.operands(And, a).filter(|it| self.as_constant(it[1]) == Some(1))?;
                let [all, amount] = self.operands(LShr, shifted)?;
                let bit = self
                    .as_constant(amount)
                    .map(|_| self.binary(Shl, self.like_value(a, 1), amount))?;
                (self.as_constant(bit) > Some(1)).then(|| self.equal(self.and(all, bit), zero))
            }
            (Lanewise::Binary(Sub | Shl | LShr | AShr), &[a, b]) => self.is_zero(b).then_some(a),
            (Lanewise::Convert(Convert::Bitcast), &[a]) => {
                self.expression(a).filter(|it| it.op == Op::Lanewise(op)).map(|it| it.args[0])
            }
            _ => None,
        }
    }

    /// A sum of scalars, if constants can be moved to its end.
    fn with_constant_last(&self, a: Value, b: Value) -> Option<Value> {
        let ty = Some(self.ty(a)).filter(|ty| !ty.is_vector())?;
        let constant = |bits: i64| self.constant(ty, bits as u64);
        match (self.constant_sum(a), self.constant_sum(b)) {
            _ if self.as_constant(a).is_some() => Some(self.add(b, a)),
            (Some((rest, first)), _) if let Some(second) = self.as_constant(b) => {
                Some(self.add(rest, constant(first.wrapping_add(second as i64))))
            }
            (Some((rest, bits)), _) => Some(self.add(self.add(rest, b), constant(bits))),
            (_, Some((rest, bits))) => Some(self.add(self.add(a, rest), constant(bits))),
            _ => None,
        }
    }

    /// The terms of a sum whose second is a constant.
    pub(super) fn constant_sum(&self, value: Value) -> Option<(Value, i64)> {
        let [rest, constant] = self.operands(Binary::Add, value)?;
        Some((rest, self.ty(value).element().signed(self.as_constant(constant)?)))
    }

    /// What a value is the [`not`](Self::not) of.
    pub(super) fn negated(&self, value: Value) -> Option<Value> {
        self.operands(Binary::Xor, value).filter(|it| self.is_ones(it[1])).map(|it| it[0])
    }

    fn operands(&self, op: Binary, value: Value) -> Option<[Value; 2]> {
        let expression = self.expression(value)?;
        (expression.op == Op::Lanewise(Lanewise::Binary(op)))
            .then(|| [0, 1].map(|it| expression.args[it]))
    }

    pub fn binary(&self, op: Binary, a: Value, b: Value) -> Value {
        self.lanewise(Lanewise::Binary(op), &[a, b], self.ty(a).element())
    }

    binaries!(add = Add, sub = Sub, mul = Mul, and = And, or = Or, xor = Xor);

    pub fn not(&self, a: Value) -> Value {
        self.xor(a, self.like_value(a, u64::MAX))
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.lanewise(Lanewise::Select, &[condition, then, otherwise], self.ty(then).element())
    }

    pub fn compare(&self, test: Compare, a: Value, b: Value) -> Value {
        self.lanewise(Lanewise::Compare(test), &[a, b], Element::I1)
    }

    pub fn equal(&self, a: Value, b: Value) -> Value {
        self.compare(Compare::Eq, a, b)
    }

    pub fn is_set(&self, a: Value) -> Value {
        self.compare(Compare::Ne, a, self.like_value(a, 0))
    }

    /// Truncates or zero-extends each lane.
    pub fn resize(&self, a: Value, to: Element) -> Value {
        self.resize_by(Convert::ZeroExtend, a, to)
    }

    pub fn resize_signed(&self, a: Value, to: Element) -> Value {
        self.resize_by(Convert::SignExtend, a, to)
    }

    fn resize_by(&self, extension: Convert, a: Value, to: Element) -> Value {
        let from = self.ty(a).element();
        let convert = if from.bits() < to.bits() { extension } else { Convert::Truncate };
        if from == to { a } else { self.lanewise(Lanewise::Convert(convert), &[a], to) }
    }
}
