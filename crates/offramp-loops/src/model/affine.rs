//! From C's integer expressions, which wrap, to exact ones.

use crate::index::{Index, Op};
use crate::syntax::{Expr, ExprKind, Program, Type, VariableId};

/// Converts expressions whose counters and known variables have been replaced.
pub struct Affine<'a> {
    pub program: &'a Program,
    pub is_parameter: &'a dyn Fn(VariableId) -> bool,
    /// Whether signed arithmetic wraps. If not, a program in which it overflows has no meaning.
    pub wraps: bool,
    /// The divisors of the remainders that were taken to wrap once at most, if any may be.
    pub periods: Option<Vec<Index>>,
    /// The results are right unless one of these conditions holds.
    pub violations: Vec<Index>,
}

pub fn can_wrap(ty: Type, signed_wraps: bool) -> bool {
    signed_wraps || !matches!(ty, Type::Integer { bits: 32.., signed: true })
}

/// The condition that `value` is not one of the type's.
pub fn exceeds(value: &Index, ty: Type) -> Option<Index> {
    let (least, most) = ty.range()?.into_inner();
    Some(value.is_outside(Index::Constant(least), Index::Constant(most)))
}

impl Affine<'_> {
    /// The value of `expr`. It may have products of names.
    pub fn exact(&mut self, expr: &Expr) -> Option<Index> {
        let range = expr.ty.range()?;
        let binary =
            |this: &mut Self, op, [a, b]: [&Expr; 2]| Some(this.exact(a)?.with(op, this.exact(b)?));
        match &expr.kind {
            ExprKind::Integer(value) => Some(Index::Constant(*value)),
            ExprKind::Index(index) => Some(index.clone()),
            ExprKind::Load(_) => {
                let variable = expr.scalar().filter(|&it| (self.is_parameter)(it))?;
                Some(Index::name(&self.program[variable].name))
            }
            ExprKind::Cast(inner) if expr.ty == Type::Bool => {
                Some(self.exact(inner)?.inverted().inverted())
            }
            ExprKind::Cast(inner) => {
                let from = inner.ty.range()?;
                let fits = range.contains(from.start()) && range.contains(from.end());
                if fits { self.exact(inner) } else { self.unwrapped(expr) }
            }
            ExprKind::Unary("!", inner) => Some(self.exact(inner)?.inverted()),
            ExprKind::Select(all) => {
                let condition = self.exact(&all[0])?;
                let then = self.guarded(&condition, &all[1])?;
                let otherwise = self.guarded(&condition.clone().inverted(), &all[2])?;
                Some(choice(condition, then, otherwise))
            }
            ExprKind::Binary(op, both) => match (*op, &**both) {
                ("<", [a, b]) | (">", [b, a]) => binary(self, Op::Less, [a, b]),
                ("<=", [a, b]) | (">=", [b, a]) => binary(self, Op::AtMost, [a, b]),
                ("==", [a, b]) => binary(self, Op::Equal, [a, b]),
                ("!=", [a, b]) => Some(binary(self, Op::Equal, [a, b])?.inverted()),
                ("&&", [a, b]) => {
                    let a = self.exact(a)?;
                    Some(a.clone().with(Op::And, self.guarded(&a, b)?))
                }
                ("||", [a, b]) => {
                    let a = self.exact(a)?;
                    Some(a.clone().with(Op::Or, self.guarded(&a.inverted(), b)?))
                }
                ("/", [a, b]) => Some(self.exact(a)?.with(Op::Div, self.positive(b)?)),
                ("%", [a, b]) => match (self.exact(a)?, self.exact(b)?) {
                    (a, b @ Index::Constant(1..)) => Some(a.with(Op::Rem, b)),
                    (a, period) => self.periodic(a, period),
                },
                (">>", [a, b]) => Some(self.exact(a)?.with(Op::FloorDiv, self.power_of_two(b)?)),
                ("&", [a, b]) => {
                    let Index::Constant(mask) = self.positive(b)? else { return None };
                    let modulus =
                        ((mask + 1).count_ones() == 1).then_some(Index::Constant(mask + 1))?;
                    let value = self.modular(a)?;
                    let whole =
                        value.clone().with(Op::FloorDiv, modulus.clone()).with(Op::Mul, modulus);
                    Some(value.with(Op::Sub, whole))
                }
                ("+" | "-" | "*" | "<<", _) => self.unwrapped(expr),
                _ => None,
            },
            ExprKind::Unary("+" | "-", _) => self.unwrapped(expr),
            _ => None,
        }
    }

    /// A value that is congruent to that of `expr`, modulo the size of its type.
    pub fn modular(&mut self, expr: &Expr) -> Option<Index> {
        let Type::Integer { bits, .. } = expr.ty else { return self.exact(expr) };
        let wraps = can_wrap(expr.ty, self.wraps);
        let operand = |this: &mut Self, it| if wraps { this.modular(it) } else { this.exact(it) };
        match &expr.kind {
            ExprKind::Integer(value) => {
                Some(Index::Constant(Type::Integer { bits, signed: true }.wrap(*value)))
            }
            ExprKind::Cast(inner) if inner.ty.bytes() >= expr.ty.bytes() => self.modular(inner),
            ExprKind::Cast(inner) => self.exact(inner),
            ExprKind::Unary("+", inner) => operand(self, inner),
            ExprKind::Unary("-", inner) => Some(operand(self, inner)?.negated()),
            ExprKind::Binary("<<", both) => {
                Some(operand(self, &both[0])?.with(Op::Mul, self.power_of_two(&both[1])?))
            }
            ExprKind::Binary(op @ ("+" | "-" | "*"), both) => {
                let op = match *op {
                    "+" => Op::Add,
                    "-" => Op::Sub,
                    _ => Op::Mul,
                };
                Some(operand(self, &both[0])?.with(op, operand(self, &both[1])?))
            }
            _ => self.exact(expr),
        }
    }

    /// The result of an operation that may wrap, assuming that it does not.
    fn unwrapped(&mut self, expr: &Expr) -> Option<Index> {
        let value = self.modular(expr)?;
        if let Index::Constant(value) = value {
            return Some(Index::Constant(expr.ty.wrap(value)));
        }
        if can_wrap(expr.ty, self.wraps) || matches!(expr.kind, ExprKind::Cast(_)) {
            self.violations.extend(exceeds(&value, expr.ty));
        }
        Some(value)
    }

    /// `value % period`, as in `(i + 1) % n`.
    fn periodic(&mut self, value: Index, period: Index) -> Option<Index> {
        self.periods.as_mut()?.push(period.clone());
        let most = period.clone().with(Op::Sub, Index::ONE);
        self.violations
            .push(value.is_outside(most.clone().negated(), most.with(Op::Add, period.clone())));
        let is_within = value.clone().with(Op::Less, period.clone());
        Some(Index::select(is_within, value.clone(), value.with(Op::Sub, period)))
    }

    /// The value of an expression that is evaluated only under `condition`.
    fn guarded(&mut self, condition: &Index, expr: &Expr) -> Option<Index> {
        let before = self.violations.len();
        let value = self.exact(expr)?;
        for violation in &mut self.violations[before..] {
            *violation = condition.clone().with(Op::And, violation.clone());
        }
        Some(value)
    }

    fn positive(&mut self, expr: &Expr) -> Option<Index> {
        self.exact(expr).filter(|value| matches!(value, Index::Constant(1..)))
    }

    fn power_of_two(&mut self, exponent: &Expr) -> Option<Index> {
        match self.exact(exponent)? {
            Index::Constant(exponent @ 0..31) => Some(Index::Constant(1 << exponent)),
            _ => None,
        }
    }
}

fn choice(condition: Index, then: Index, otherwise: Index) -> Index {
    match &condition {
        Index::Binary(Op::Less | Op::AtMost, both)
            if [&both[0], &both[1]] == [&then, &otherwise] =>
        {
            then.with(Op::Min, otherwise)
        }
        Index::Binary(Op::Less | Op::AtMost, both)
            if [&both[1], &both[0]] == [&then, &otherwise] =>
        {
            then.with(Op::Max, otherwise)
        }
        _ => Index::select(condition, then, otherwise),
    }
}
