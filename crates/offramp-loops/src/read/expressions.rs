//! Reading values.

use super::{DEREFERENCE, Reader, STEPS, converted, refuse, scalar_type};
use crate::Result;
use crate::native::clang::{Constant, Cursor, kind};
use crate::syntax::{Expr, ExprKind, Type};

/// In the order of `CXBinaryOperatorKind`.
#[rustfmt::skip]
const BINARY: [&str; 34] = [
    "", "", "", "*", "/", "%", "+", "-", "<<", ">>", "", "<", ">", "<=", ">=", "==", "!=", "&", "^", "|",
    "&&", "||", "=", "*=", "/=", "%=", "+=", "-=", "<<=", ">>=", "&=", "^=", "|=", ",",
];
/// In the order of `CXUnaryOperatorKind`.
const UNARY: [&str; 11] = ["", "++", "--", "++", "--", "", "", "+", "-", "~", "!"];

pub(super) fn binary_operator(cursor: Cursor<'_>) -> &'static str {
    BINARY.get(cursor.binary_operator() as usize).unwrap_or(&"")
}

pub(super) fn constant(cursor: Cursor<'_>, ty: Type) -> Option<Expr> {
    match cursor.evaluate()? {
        Constant::Integer(value) if ty.range().is_some() => Some(Expr::integer(ty, value)),
        Constant::Float(value) if ty.range().is_none() && !value.is_nan() => {
            Some(Expr { ty, kind: ExprKind::Float(value) })
        }
        _ => None,
    }
}

/// The value of an enumerator, or of a `const` variable that has a constant initialiser.
fn named_constant(name: Cursor<'_>, ty: Type) -> Option<Expr> {
    let declaration = name.referenced();
    match declaration.kind {
        kind::ENUM_CONSTANT => constant(name, ty),
        kind::VARIABLE if name.ty().constant() != 0 && name.ty().volatile() == 0 => {
            constant(declaration, ty).filter(|_| declaration.attributes() == 0)
        }
        _ => None,
    }
}

impl Reader {
    pub(super) fn expression(&mut self, cursor: Cursor<'_>) -> Result<Expr> {
        self.nested(cursor, |this| this.value(cursor))
    }

    fn value(&mut self, cursor: Cursor<'_>) -> Result<Expr> {
        if cursor.kind == kind::CALL {
            return self.call(cursor);
        }
        let Some(ty) = scalar_type(cursor.ty()) else {
            let is_pointer = cursor.ty().is_pointer() || cursor.ty().is_array();
            let what = if is_pointer { "a pointer" } else { "a type that devices lack" };
            return refuse(cursor, format!("it computes with {what}"));
        };
        if let Some(operand) = converted(cursor) {
            return Ok(self.expression(operand)?.cast(ty));
        }
        if let Some(value) =
            (cursor.kind == kind::NAME).then(|| named_constant(cursor, ty)).flatten()
        {
            return Ok(value);
        }
        let unknown = || refuse(cursor, "it has a kind of expression that is not analysed");
        let kind = match (cursor.kind, &cursor.children()[..]) {
            (kind::INTEGER | kind::FLOAT | kind::CHARACTER | kind::SIZEOF, _) => {
                return constant(cursor, ty).map_or_else(unknown, Ok);
            }
            (kind::PARENTHESES | kind::CAST, &[.., operand]) => {
                return Ok(self.expression(operand)?.cast(ty));
            }
            (kind::NAME | kind::MEMBER | kind::SUBSCRIPT, _) => ExprKind::Load(self.place(cursor)?),
            (kind::UNARY, &[operand]) => {
                let number = cursor.unary_operator();
                match UNARY.get(number as usize).copied().unwrap_or_default() {
                    _ if number == DEREFERENCE => ExprKind::Load(self.place(cursor)?),
                    "" => return unknown(),
                    _ if STEPS.contains(&number) && ty == Type::Bool => return unknown(),
                    op if STEPS.contains(&number) => {
                        ExprKind::Step(self.place(operand)?, op, number <= 2)
                    }
                    op => ExprKind::Unary(op, Box::new(self.expression(operand)?)),
                }
            }
            (kind::BINARY | kind::COMPOUND_ASSIGNMENT, &[left, right]) => {
                match binary_operator(cursor) {
                    "" => return unknown(),
                    op if op == "=" || cursor.kind == kind::COMPOUND_ASSIGNMENT => {
                        ExprKind::Assign(self.place(left)?, op, Box::new(self.expression(right)?))
                    }
                    op => ExprKind::Binary(
                        op,
                        Box::new([self.expression(left)?, self.expression(right)?]),
                    ),
                }
            }
            (kind::CONDITIONAL, &[condition, then, otherwise]) => ExprKind::Select(Box::new([
                self.expression(condition)?,
                self.expression(then)?,
                self.expression(otherwise)?,
            ])),
            _ => return unknown(),
        };
        Ok(Expr { ty, kind })
    }
}
