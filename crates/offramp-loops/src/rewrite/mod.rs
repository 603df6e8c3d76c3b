//! Rewrites of the typed form that let the model see more. Each keeps the meaning of any statement.

mod induction;
mod ordered_sums;
mod reductions;
mod steps;

pub use ordered_sums::{Deferred, defer_sums};

use crate::semantics::Semantics;
use crate::syntax::{Expr, ExprKind, Program, Stmt, Type, VariableId};

/// A region's statements, as nests whose loops count and whose reductions are marked.
pub fn prepare(program: &mut Program, statements: &[Stmt], semantics: Semantics) -> Vec<Stmt> {
    let mut nests = Vec::new();
    for mut statement in statements.iter().cloned() {
        steps::separate(program, &mut statement);
        induction::close(program, &mut statement);
        nests.extend(statement.flattened().into_iter().cloned());
    }
    nests.iter_mut().for_each(|nest| reductions::mark(program, nest, semantics));
    nests
}

fn without_cast(expr: &Expr) -> &Expr {
    if let ExprKind::Cast(inner) = &expr.kind { inner } else { expr }
}

/// A scalar's update as `variable op operand`, such as `+=`, however it is written. The operation
/// is done in the operand's type, which is no narrower than the variable's.
pub fn compound(expr: &Expr) -> Option<(VariableId, &'static str, Expr)> {
    let variable =
        expr.place().filter(|(place, writes)| *writes && place.subscripts.is_empty())?.0.variable;
    let (op, operand) = match &expr.kind {
        ExprKind::Step(_, op, _) => {
            let ty = if expr.ty.bytes() < 4 { Type::INT } else { expr.ty };
            (if *op == "++" { "+=" } else { "-=" }, Expr::integer(Type::INT, 1).cast(ty))
        }
        ExprKind::Assign(_, "=", value) => {
            let ExprKind::Binary(op, both) = &without_cast(value).kind else { return None };
            let op = ["+=", "-=", "*=", "&=", "|=", "^="].into_iter().find(|it| it[..1] == **op)?;
            let own = both.iter().position(|it| without_cast(it).scalar() == Some(variable))?;
            (op, (own == 0 || op != "-=").then(|| both[1 - own].clone())?)
        }
        ExprKind::Assign(_, op @ ("+=" | "-=" | "*=" | "&=" | "|=" | "^="), operand) => {
            (*op, (**operand).clone())
        }
        _ => return None,
    };
    let is_exact =
        operand.ty.is_float() == expr.ty.is_float() && operand.ty.bytes() >= expr.ty.bytes();
    (is_exact && !operand.mentions(variable)).then_some((variable, op, operand))
}
