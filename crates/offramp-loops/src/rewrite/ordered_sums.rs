//! Taking a floating-point sum that must keep its order out of the rest of its loop.
//!
//! Each iteration lists its terms, and ends by adding them up. Only that last part depends on the
//! iteration before, so the schedule can leave it to one thread, after all the rest has run.

use super::compound;
use crate::index::Index;
use crate::syntax::{
    Expr, ExprKind, Loop, Place, Position, Program, Stmt, StmtKind, Type, VariableId,
};

/// A loop that only sums gains nothing unless each term takes this many operations.
const MIN_TERM_NODES: usize = 40;

/// The sums that have been deferred in a region.
#[derive(Default)]
pub struct Deferred {
    /// With the offset of the loop that each is taken out of.
    pub sums: Vec<(VariableId, usize)>,
    /// How many terms a list holds, where inner loops fill it. The host raises it until they fit.
    pub capacity: Option<VariableId>,
}

/// An update's operator, and its term or the two factors of that. clang may fuse those with the sum.
fn parts(statement: &Stmt, sum: VariableId) -> Option<(&'static str, Vec<Expr>)> {
    let StmtKind::Expr(expr) = &statement.kind else { return None };
    let (_, op @ ("+=" | "-="), term) = compound(expr).filter(|it| it.0 == sum)? else {
        return None;
    };
    match term.kind {
        ExprKind::Binary("*", both) if both.iter().any(Expr::has_loads) => {
            Some((op, both.to_vec()))
        }
        ExprKind::Unary(..) | ExprKind::Binary(",", _) => None,
        _ => Some((op, vec![term])),
    }
}

pub fn defer_sums(program: &mut Program, nests: &mut [Stmt]) -> Deferred {
    let mut deferred = Deferred::default();
    for nest in nests {
        let (declared, at) = (nest.declared(), nest.at.clone());
        let mut sums = nest.variables(true);
        sums.retain(|it| {
            program[*it].ty.is_float() && program[*it].sizes.is_empty() && !declared.contains(it)
        });
        let StmtKind::Loop(source) = &mut nest.kind else { continue };
        let is_in_header = |sum| {
            source.start.variables(false).contains(&sum)
                || source.step.iter().chain([&source.condition]).any(|it| it.mentions(sum))
        };
        sums.retain(|&it| !is_in_header(it));
        if source.body.jump_out().is_some() || !has_other_work(&source.body) {
            continue;
        }
        for sum in sums {
            if let Some(body) = defer(program, &source.body, sum, &mut deferred.capacity) {
                source.body = body;
                deferred.sums.push((sum, at.offset));
            }
        }
    }
    deferred
}

fn has_other_work(body: &Stmt) -> bool {
    let (mut nodes, mut is_heavy) = (0, false);
    body.walk_expressions(&mut |it| {
        nodes += 1;
        is_heavy |=
            it.place().is_some_and(|(place, writes)| writes && !place.subscripts.is_empty())
                || matches!(it.kind, ExprKind::Call(..) | ExprKind::Reduce(..));
    });
    is_heavy || nodes >= MIN_TERM_NODES
}

fn array(program: &mut Program, text: &str, ty: Type, size: Index) -> VariableId {
    let variable = program.add_scalar(text, ty, None);
    program.variables[variable.0].sizes.push(Some(size));
    variable
}

fn element(variable: VariableId, index: &Expr) -> Place {
    Place { variable, subscripts: vec![index.clone().cast(Type::ADDRESS)] }
}

fn defer(
    program: &mut Program,
    body: &Stmt,
    sum: VariableId,
    capacity: &mut Option<VariableId>,
) -> Option<Stmt> {
    let (mut updates, mut is_in_loop) = (Vec::new(), false);
    body.walk(&mut |it| {
        updates.extend(parts(it, sum).map(|parts| (it.at.clone(), parts)));
        is_in_loop |= matches!(it.kind, StmtKind::Loop(_)) && it.variables(true).contains(&sum);
    });
    let shape = |(op, factors): &(&'static str, Vec<Expr>)| (*op, factors.len(), factors[0].ty);
    let (at, (op, factor_count, ty)) =
        updates.first().map(|(at, parts)| (at.clone(), shape(parts)))?;
    let mut others = body.clone();
    replace(&mut others, sum, &|at, _| Stmt::block(at, Vec::new()));
    if others.variables(false).contains(&sum)
        || updates.iter().any(|it| shape(&it.1) != (op, factor_count, ty))
    {
        return None;
    }

    let limit = is_in_loop.then(|| {
        *capacity.get_or_insert_with(|| {
            let code = format!("__offramp_capacity{}", program.variables.len());
            program.add_scalar("capacity", Type::LONG, Some(code))
        })
    });
    let size =
        limit.map_or(Index::Constant(updates.len() as i128), |it| Index::name(&program[it].name));
    let lists: Vec<_> =
        (0..factor_count).map(|_| array(program, "terms", ty, size.clone())).collect();
    let [count, counter] = ["count", "term"].map(|text| program.add_scalar(text, Type::LONG, None));
    // Statements that share a scalar stay together, so the count is passed on in an array.
    let (total, zero) =
        (array(program, "total", Type::LONG, Index::ONE), Expr::integer(Type::LONG, 0));
    let program = &*program;

    let is_single =
        updates.len() == 1 && body.flattened().iter().any(|it| parts(it, sum).is_some());
    let mut listing = body.clone();
    replace(&mut listing, sum, &|at, factors| {
        let next = program.load(count);
        let overflow = vec![Stmt { at: at.clone(), kind: StmtKind::Overflow }];
        let is_full = limit.map(|it| next.clone().compared("==", program.load(it)));
        let mut all = Vec::from_iter(is_full.map(|it| Stmt::branch(at, it, overflow, Vec::new())));
        all.extend(
            lists.iter().zip(factors).map(|(&list, it)| Stmt::assign(at, element(list, &next), it)),
        );
        all.push(program.assign(at, count, next.with("+", Expr::integer(Type::LONG, 1))));
        Stmt::block(at, all)
    });
    let add = |index: &Expr| {
        let factors = lists.iter().map(|&it| Expr { ty, kind: ExprKind::Load(element(it, index)) });
        let term = factors.reduce(|a, b| a.with("*", b)).map(Box::new);
        term.map(|it| {
            Stmt::evaluate(
                &at,
                Expr { ty: program[sum].ty, kind: ExprKind::Assign(sum.into(), op, it) },
            )
        })
    };
    let declarations = lists
        .iter()
        .chain([&count, &total])
        .map(|&it| Stmt { at: at.clone(), kind: StmtKind::Declare(it) });
    let mut all: Vec<_> =
        declarations.chain([program.assign(&at, count, zero.clone()), listing]).collect();
    if is_single {
        all.push(add(&zero)?);
    } else {
        let listed = Expr { ty: Type::LONG, kind: ExprKind::Load(element(total, &zero)) };
        all.push(Stmt::assign(&at, element(total, &zero), program.load(count)));
        all.push(Stmt::repeat(&at, Loop::counting(counter, listed, add(&program.load(counter))?)));
    }
    Some(Stmt::block(&body.at, all))
}

fn replace(statement: &mut Stmt, sum: VariableId, new: &dyn Fn(&Position, Vec<Expr>) -> Stmt) {
    match parts(statement, sum) {
        Some((_, factors)) => *statement = new(&statement.at, factors),
        None => statement.parts_mut().into_iter().for_each(|part| replace(part, sum, new)),
    }
}
