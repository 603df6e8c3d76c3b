//! Finding the scalars that a nest only adds terms to, in an order that does not matter.

use std::collections::BTreeSet;

use super::compound;
use crate::semantics::Semantics;
use crate::syntax::{Callee, Expr, ExprKind, Program, Reduction, Stmt, StmtKind, Type, VariableId};

pub fn mark(program: &Program, nest: &mut Stmt, semantics: Semantics) {
    if !matches!(nest.kind, StmtKind::Loop(_)) {
        return;
    }
    let (mut found, mut in_clauses) = (BTreeSet::new(), Vec::new());
    nest.walk(&mut |it| {
        found.extend(update(program, it).map(|(variable, kind, _)| (variable, kind)));
        if let StmtKind::Loop(source) = &it.kind {
            in_clauses.extend(source.reductions.iter().cloned());
        }
    });
    let declared = nest.declared();
    for (variable, kind) in found.into_iter().filter(|it| !declared.contains(&it.0)) {
        let (ty, text) = (program[variable].ty, &program[variable].text);
        let is_allowed = match kind {
            Reduction::Set(_) => true,
            // Devices have no narrower atomics.
            _ if ty.bytes() < 4 => false,
            Reduction::Min | Reduction::Max => true,
            _ => !ty.is_float() || semantics.may_reassociate || in_clauses.contains(text),
        };
        let mut marked = nest.clone();
        replace(program, &mut marked, (variable, kind));
        let mut is_used = false;
        marked.walk_expressions(&mut |it| {
            is_used |= it.place().is_some_and(|it| it.0.variable == variable)
        });
        if is_allowed && !is_used {
            *nest = marked;
        }
    }
}

fn replace(program: &Program, statement: &mut Stmt, wanted: (VariableId, Reduction)) {
    match update(program, statement) {
        Some((variable, kind, term)) if (variable, kind) == wanted => {
            let kind = ExprKind::Reduce(variable, kind, Box::new(term));
            statement.kind = StmtKind::Expr(Expr { ty: program[variable].ty, kind });
        }
        _ => statement.parts_mut().into_iter().for_each(|part| replace(program, part, wanted)),
    }
}

/// The variable that a statement adds a term to, how, and the term. For `Set` that is a condition.
fn update(program: &Program, statement: &Stmt) -> Option<(VariableId, Reduction, Expr)> {
    let assigned = |expr: &Expr| match &expr.kind {
        ExprKind::Assign(place, "=", value) if place.subscripts.is_empty() => {
            Some((place.variable, (**value).clone()))
        }
        _ => None,
    };
    let (variable, value) = match &statement.kind {
        StmtKind::Expr(expr) if let Some((variable, op, term)) = compound(expr) => {
            let (ty, term) = (expr.ty, term.cast(expr.ty));
            let (kind, term) = match op {
                "|=" if ty == Type::Bool => (Reduction::Set(1), term),
                "+=" => (Reduction::Sum, term),
                "-=" => (Reduction::Sum, Expr { ty, kind: ExprKind::Unary("-", Box::new(term)) }),
                "*=" => (Reduction::Product, term),
                "&=" => (Reduction::And, term),
                "|=" => (Reduction::Or, term),
                _ => (Reduction::Xor, term),
            };
            return Some((variable, kind, term));
        }
        StmtKind::Expr(expr) => assigned(expr)?,
        StmtKind::If(condition, sides) if sides[1].flattened().is_empty() => {
            let [Stmt { kind: StmtKind::Expr(expr), .. }] = sides[0].flattened()[..] else {
                return None;
            };
            let (variable, value) = assigned(expr)?;
            (variable, Expr::select(condition.clone(), value, program.load(variable)))
        }
        _ => return None,
    };
    if let ExprKind::Integer(constant) = value.kind {
        return Some((variable, Reduction::Set(constant), Expr::integer(Type::Bool, 1)));
    }
    let (kind, both) = extreme(program, &value).filter(|_| value.is_pure())?;
    let own = both.iter().position(|it| it.scalar() == Some(variable))?;
    Some((variable, kind, both[1 - own].clone()))
}

/// Two values that `expr` gives the least or the greatest of, NaNs and the signs of zeros aside.
fn extreme(program: &Program, expr: &Expr) -> Option<(Reduction, [Expr; 2])> {
    match &expr.kind {
        ExprKind::Call(Callee::Defined(_), _) => extreme(program, &program.expanded(expr)?),
        ExprKind::Call(Callee::Library(name), both) => match name.trim_end_matches('f') {
            "fmin" => Some((Reduction::Min, both.clone().try_into().ok()?)),
            "fmax" => Some((Reduction::Max, both.clone().try_into().ok()?)),
            _ => None,
        },
        ExprKind::Select(all) => {
            let [condition, then, otherwise] = &**all;
            let (low, high) = match &condition.kind {
                ExprKind::Binary("<" | "<=", both) => (&both[0], &both[1]),
                ExprKind::Binary(">" | ">=", both) => (&both[1], &both[0]),
                _ => return None,
            };
            let kind = match (then, otherwise) {
                sides if sides == (low, high) => Reduction::Min,
                sides if sides == (high, low) => Reduction::Max,
                _ => return None,
            };
            Some((kind, [low.clone(), high.clone()]))
        }
        _ => None,
    }
}
