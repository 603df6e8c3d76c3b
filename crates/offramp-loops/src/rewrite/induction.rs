//! Giving induction variables a closed form: those that each iteration moves by the same amount.
//!
//! Each iteration starts with `k = k0 + t * step`, where `t` counts the iterations, and the same
//! follows the loop. No value of `k` then passes from one iteration to the next.

use std::collections::BTreeSet;

use super::compound;
use crate::syntax::{
    Expr, ExprKind, Holder, Loop, Position, Program, Stmt, StmtKind, Type, VariableId,
};

pub fn close(program: &mut Program, statement: &mut Stmt) {
    let closed = match &statement.kind {
        StmtKind::Loop(source) if source.tests_first && source.body.jump_out().is_none() => {
            closed(program, &statement.at, source)
        }
        _ => None,
    };
    match closed {
        Some((before, mut source, after)) => {
            close(program, &mut source.body);
            let at = &statement.at;
            *statement = Stmt::block(at, [before, vec![Stmt::repeat(at, source)], after].concat());
        }
        None => statement.parts_mut().into_iter().for_each(|part| close(program, part)),
    }
}

/// The counter, first value and step of a loop that is written as `for (i = first; …; i += step)`.
fn plain_count(source: &Loop) -> Option<(VariableId, &Expr, i128)> {
    let mut start = source.start.flattened();
    start.retain(|it| !matches!(it.kind, StmtKind::Declare(_)));
    let [
        Stmt {
            kind: StmtKind::Expr(Expr { kind: ExprKind::Assign(place, "=", first), .. }), ..
        },
    ] = start[..]
    else {
        return None;
    };
    let (counter, op, Expr { kind: ExprKind::Integer(amount), .. }) =
        compound(source.step.as_ref()?)?
    else {
        return None;
    };
    let step = match op {
        "+=" => amount,
        "-=" => -amount,
        _ => return None,
    };
    (place.variable == counter && !source.body.variables(true).contains(&counter))
        .then_some((counter, first, step))
}

/// What a variable's arithmetic is done in.
fn promoted(ty: Type) -> Type {
    if ty.bytes() < 4 { Type::INT } else { ty }
}

struct Iteration<'a> {
    program: &'a Program,
    changing: BTreeSet<VariableId>,
}

impl Iteration<'_> {
    /// Whether it is the same throughout the loop, and can be evaluated where the source does not.
    fn is_invariant(&self, expr: &Expr) -> bool {
        !expr.any(&|part| match &part.kind {
            _ if part.ty.is_float() => true,
            ExprKind::Load(place) => {
                let variable = place.variable;
                !place.subscripts.is_empty()
                    || self.changing.contains(&variable)
                    || matches!(self.program[variable].holder, Holder::Behind(_))
            }
            ExprKind::Binary("/" | "%", both) => !matches!(both[1].kind, ExprKind::Integer(1..)),
            kind => matches!(kind, ExprKind::Assign(..) | ExprKind::Step(..) | ExprKind::Call(..)),
        })
    }

    /// What `statement` adds to `variable`.
    fn amount(&self, statement: &Stmt, variable: VariableId) -> Option<Expr> {
        let ty = promoted(self.program[variable].ty);
        let writers =
            statement.flattened().into_iter().filter(|it| it.variables(true).contains(&variable));
        let amounts = writers.map(|writer| match &writer.kind {
            StmtKind::Expr(expr) => {
                match compound(expr).filter(|it| it.0 == variable && self.is_invariant(&it.2))? {
                    (_, "+=", amount) => Some(amount.cast(ty)),
                    (_, "-=", amount) => Some(Expr::integer(ty, 0).with("-", amount.cast(ty))),
                    _ => None,
                }
            }
            StmtKind::Loop(inner) => Some(
                self.trips(inner, variable, ty)?.with("*", self.amount(&inner.body, variable)?),
            ),
            _ => None,
        });
        amounts.collect::<Option<Vec<_>>>()?.into_iter().reduce(|all, next| all.with("+", next))
    }

    /// How often a loop of the form `for (i = a; i < b; i++)` runs, unless `i` is `other`.
    fn trips(&self, source: &Loop, other: VariableId, ty: Type) -> Option<Expr> {
        let ((counter, first, 1), ExprKind::Binary("<", both)) =
            (plain_count(source)?, &source.condition.kind)
        else {
            return None;
        };
        let [tested, bound] = &**both;
        let is_plain = counter != other
            && tested.scalar() == Some(counter)
            && source.body.jump_out().is_none()
            && self.is_invariant(first)
            && self.is_invariant(bound);
        let end =
            Expr::select(first.clone().compared("<", bound.clone()), bound.clone(), first.clone());
        is_plain.then(|| end.cast(ty).with("-", first.clone().cast(ty)))
    }
}

/// The loop with its induction variables closed, and the statements before and after it.
fn closed(
    program: &mut Program,
    at: &Position,
    source: &Loop,
) -> Option<(Vec<Stmt>, Loop, Vec<Stmt>)> {
    let mut step =
        Stmt::block(at, Vec::from_iter(source.step.clone().map(|it| Stmt::evaluate(at, it))));
    super::steps::separate(program, &mut step);
    let whole = Stmt::block(at, vec![source.body.clone(), step]);
    let (written, declared) = (whole.variables(true), whole.declared());
    let iteration = Iteration { program, changing: &written | &declared };
    let plain = plain_count(source)
        .filter(|(_, first, step)| step.abs() == 1 && iteration.is_invariant(first));
    let may_be_one = |it: &VariableId| {
        matches!(program[*it].ty, Type::Integer { .. })
            && program[*it].sizes.is_empty()
            && !program[*it].is_in_memory()
    };
    let variables = written.difference(&declared).copied().filter(may_be_one);
    let mut inductions: Vec<_> =
        variables.filter_map(|it| Some((it, iteration.amount(&whole, it)?))).collect();
    let is_counter = |variable| plain_count(source).is_some_and(|it| it.0 == variable);
    let is_counted = plain.is_some() || inductions.iter().any(|it| source.condition.mentions(it.0));
    if !is_counted || !source.condition.is_pure() || inductions.iter().all(|it| is_counter(it.0)) {
        return None;
    }

    let (mut before, mut rewritten) = (Vec::new(), source.clone());
    let count = match plain {
        Some((counter, first, step)) => {
            inductions.retain(|it| it.0 != counter);
            let [now, first] = [program.load(counter), first.clone()].map(|it| it.cast(Type::LONG));
            if step == 1 { now.with("-", first) } else { first.with("-", now) }
        }
        None => {
            let counter = program.add_scalar("iteration", Type::LONG, None);
            let Loop { start, step, .. } =
                Loop::counting(counter, program.load(counter), whole.clone());
            before.push(std::mem::replace(&mut rewritten.start, start));
            (rewritten.step, rewritten.body) = (step, whole);
            program.load(counter)
        }
    };
    let mut values = Vec::new();
    for (variable, amount) in inductions {
        let (own, text) = (program[variable].ty, program[variable].text.clone());
        if program[variable].holder == Holder::Local && program[variable].on_entry.is_none() {
            let twin = program.add_scalar(&text, own, Some(program[variable].code.clone()));
            program.variables[variable.0].on_entry = Some(program.load(twin));
        }
        let first = program.add_scalar(&text, own, None);
        before.push(Stmt { at: at.clone(), kind: StmtKind::Declare(first) });
        before.push(program.assign(at, first, program.load(variable)));
        let moved = count.clone().cast(amount.ty).with("*", amount);
        values.push((variable, program.load(first).cast(moved.ty).with("+", moved).cast(own)));
    }
    let value = |variable| values.iter().find(|it| it.0 == variable).map(|it| it.1.clone());
    let assignments: Vec<_> =
        values.iter().map(|it| program.assign(at, it.0, it.1.clone())).collect();
    rewritten.condition = rewritten.condition.replaced(&value);
    rewritten.body = Stmt::block(at, [assignments.clone(), vec![rewritten.body]].concat());
    rewritten.keeps_count = true;
    Some((before, rewritten, assignments))
}
