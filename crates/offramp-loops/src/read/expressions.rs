//! Reading values.

use std::collections::BTreeSet;

use clang_sys::*;

use super::inline::Returned;
use super::objects::Object;
use super::places::is_lvalue;
use super::pointers::is_address;
use super::survey::assigns;
use super::{Reader, STEPS, refuse, scalar_type, wrapped};
use crate::native::clang::{Constant, Cursor};
use crate::refusal::{Result, remedy};
use crate::syntax::{Expr, ExprKind, Stmt, StmtKind, Type};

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
        CXCursor_EnumConstantDecl | CXCursor_NonTypeTemplateParameter => constant(name, ty),
        CXCursor_VarDecl if name.ty().constant() != 0 && name.ty().volatile() == 0 => {
            let has_no_effect = || declaration.descendants().iter().all(|&it| !assigns(it));
            constant(declaration, ty).filter(|_| declaration.attributes() == 0 && has_no_effect())
        }
        _ => None,
    }
}

/// `++` or `--`, and whether it comes after its operand.
pub(super) fn step(cursor: Cursor<'_>) -> Option<(&'static str, bool)> {
    let number = cursor.unary_operator();
    STEPS.contains(&number).then(|| (UNARY[number as usize], number <= CXUnaryOperator_PostDec))
}

/// The expressions that are left to evaluate once a part of one has been read.
pub(super) trait Residue {
    fn expressions(&self) -> Vec<&Expr>;
}

impl Residue for Expr {
    /// clang too assigns last, and loads for `+=` only then.
    fn expressions(&self) -> Vec<&Expr> {
        if let ExprKind::Assign(..) = self.kind { self.operands().collect() } else { vec![self] }
    }
}

impl Residue for Object {
    fn expressions(&self) -> Vec<&Expr> {
        let indices = self.member.iter().flat_map(|it| &it.indices).map(|it| &it.0);
        self.subscripts.iter().chain(indices).collect()
    }
}

impl Reader {
    pub(super) fn expression(&mut self, cursor: Cursor<'_>) -> Result<Expr> {
        self.nested(cursor, |this| this.in_order(cursor, Self::value))
    }

    /// Refuses an expression whose value depends on its hoisted parts running before the rest.
    pub(super) fn in_order<'a, T: Residue>(
        &mut self,
        cursor: Cursor<'a>,
        read: impl FnOnce(&mut Self, Cursor<'a>) -> Result<T>,
    ) -> Result<T> {
        let start = self.current.hoisted.len();
        let residue = read(self, cursor)?;
        let hoisted = &self.current.hoisted[start..];
        let own: BTreeSet<_> = hoisted.iter().flat_map(Stmt::declared).collect();
        let [used, written] = [false, true].map(|only_written| {
            &hoisted.iter().flat_map(|it| it.variables(only_written)).collect() - &own
        });
        let conflicts = |part: &Expr| {
            part.variable()
                .is_some_and(|(it, writes)| if writes { &used } else { &written }.contains(&it))
        };
        if !used.is_empty() && residue.expressions().iter().any(|it| it.any(&conflicts)) {
            let why =
                "a helper and the rest of its expression use the same variable, and one writes it";
            return refuse(cursor, why, "call the helper in a statement of its own");
        }
        Ok(residue)
    }

    fn value(&mut self, cursor: Cursor<'_>) -> Result<Expr> {
        let unknown =
            || refuse(cursor, "it has a kind of expression that is not analysed", remedy::MOVE_OUT);
        let ty = match scalar_type(cursor.ty()) {
            Some(ty) => ty,
            None if is_address(cursor) => {
                return refuse(cursor, "it computes with a pointer", remedy::SUBSCRIPT);
            }
            None => {
                return refuse(
                    cursor,
                    "it computes with a type that devices lack",
                    remedy::PLAIN_DATA,
                );
            }
        };
        if let Some(operand) = wrapped(cursor).filter(|_| !self.casts_to_reference(cursor)) {
            return Ok(self.expression(operand)?.cast(ty));
        }
        if let Some(value) =
            (cursor.kind == CXCursor_DeclRefExpr).then(|| named_constant(cursor, ty)).flatten()
        {
            return Ok(value);
        }
        let kind = match (cursor.kind, &cursor.children()[..]) {
            (
                CXCursor_IntegerLiteral
                | CXCursor_FloatingLiteral
                | CXCursor_CharacterLiteral
                | CXCursor_CXXBoolLiteralExpr
                | CXCursor_UnaryExpr,
                _,
            ) => {
                return constant(cursor, ty).map_or_else(unknown, Ok);
            }
            (CXCursor_InitListExpr, &[value]) => return Ok(self.expression(value)?.cast(ty)),
            (CXCursor_CallExpr, _) => match self.call(cursor)? {
                Returned::Value(value) => return Ok(value),
                Returned::Object(object) => {
                    ExprKind::Load(self.scalar(object, cursor.ty(), cursor)?)
                }
                Returned::Nothing => return unknown(),
            },
            _ if is_lvalue(cursor) => ExprKind::Load(self.place(cursor)?),
            (CXCursor_UnaryOperator, &[operand]) => {
                match (step(cursor), UNARY.get(cursor.unary_operator() as usize)) {
                    (Some(_), _) if ty == Type::Bool => return unknown(),
                    (Some((op, is_after)), _) => ExprKind::Step(self.place(operand)?, op, is_after),
                    (_, None | Some(&"")) => return unknown(),
                    (_, Some(op)) => ExprKind::Unary(op, Box::new(self.expression(operand)?)),
                }
            }
            (CXCursor_BinaryOperator | CXCursor_CompoundAssignOperator, &[left, right]) => {
                match binary_operator(cursor) {
                    "" => return unknown(),
                    op if op == "=" || cursor.kind == CXCursor_CompoundAssignOperator => {
                        // As clang orders them.
                        let value = Box::new(self.expression(right)?);
                        ExprKind::Assign(self.place(left)?, op, value)
                    }
                    op @ ("&&" | "||" | ",") => return self.sequenced(op, [left, right], ty),
                    op if is_address(left) && is_address(right) => {
                        let ([a, b], unit) = self.positions([left, right])?;
                        return Ok(if op == "-" {
                            a.with(op, b).with("/", unit)
                        } else {
                            a.compared(op, b)
                        }
                        .cast(ty));
                    }
                    op => ExprKind::Binary(
                        op,
                        Box::new([self.expression(left)?, self.expression(right)?]),
                    ),
                }
            }
            (CXCursor_ConditionalOperator, &[condition, then, otherwise]) => {
                let condition = self.expression(condition)?;
                let sides = [self.perhaps(then)?, self.perhaps(otherwise)?];
                return Ok(self.choice(cursor, condition, sides));
            }
            _ => return unknown(),
        };
        Ok(Expr { ty, kind })
    }

    /// Such a cast reinterprets, and its type does not show that.
    pub fn casts_to_reference(&self, cursor: Cursor<'_>) -> bool {
        let operand = wrapped(cursor).filter(|it| !it.ty().is_like(cursor.ty()));
        operand.is_some_and(|it| self.text(cursor.span().start..it.span().start).contains(&b'&'))
    }

    /// An operand that may not be evaluated, and what it hoists.
    fn perhaps(&mut self, cursor: Cursor<'_>) -> Result<(Vec<Stmt>, Expr)> {
        self.apart(|this| this.scoped(|this| this.expression(cursor)))
    }

    fn choice(
        &mut self,
        cursor: Cursor<'_>,
        condition: Expr,
        sides: [(Vec<Stmt>, Expr); 2],
    ) -> Expr {
        if sides.iter().all(|(hoisted, _)| hoisted.is_empty()) {
            let [(_, then), (_, otherwise)] = sides;
            return Expr::select(condition, then, otherwise);
        }
        let (result, at) =
            (self.declare_temporary(cursor, "choice", sides[0].1.ty), self.at(cursor));
        let [then, otherwise] = sides.map(|(hoisted, value)| {
            [hoisted, vec![self.program.assign(&at, result, value)]].concat()
        });
        self.current.hoisted.push(Stmt::branch(&at, condition, then, otherwise));
        self.program.load(result)
    }

    fn sequenced(
        &mut self,
        op: &'static str,
        [left, right]: [Cursor<'_>; 2],
        ty: Type,
    ) -> Result<Expr> {
        let (first, (hoisted, second)) = (self.expression(left)?, self.perhaps(right)?);
        let constant = |value| (Vec::new(), Expr::integer(Type::Bool, value));
        let sides = match op {
            _ if hoisted.is_empty() => return Ok(Expr { ty, ..first.with(op, second) }),
            "&&" => [(hoisted, second.cast(Type::Bool)), constant(0)],
            "||" => [constant(1), (hoisted, second.cast(Type::Bool))],
            _ => {
                self.hoist(left, StmtKind::Expr(first));
                self.current.hoisted.extend(hoisted);
                return Ok(second);
            }
        };
        Ok(self.choice(left, first, sides).cast(ty))
    }
}
