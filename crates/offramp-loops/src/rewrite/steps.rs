//! Giving each `++` and `--` of a counter a statement of its own, as in `*to++ = *from++`.

use crate::syntax::{Expr, ExprKind, Program, Stmt, StmtKind, Type};

pub fn separate(program: &Program, statement: &mut Stmt) {
    statement.parts_mut().into_iter().for_each(|part| separate(program, part));
    let at = statement.at.clone();
    let statements =
        |all: Vec<Expr>| all.into_iter().map(|it| Stmt::evaluate(&at, it)).collect::<Vec<_>>();
    match &mut statement.kind {
        StmtKind::Expr(Expr { kind: ExprKind::Binary(",", both), .. }) => {
            *statement = Stmt::block(&at, statements(both.to_vec()));
            separate(program, statement);
        }
        StmtKind::Expr(expr) => {
            let (whole, mut steps) = (expr.clone(), [Vec::new(), Vec::new()]);
            operands(expr).into_iter().for_each(|it| extract(program, it, &whole, &mut steps));
            let [before, after] = steps;
            if !before.is_empty() || !after.is_empty() {
                *statement =
                    Stmt::block(&at, statements([before, vec![expr.clone()], after].concat()));
            }
        }
        // `while (n--) body` becomes `while (n) { n--; body } n--;`.
        StmtKind::Loop(source) if source.tests_first && source.body.jump_out().is_none() => {
            let (whole, mut steps) = (source.condition.clone(), [Vec::new(), Vec::new()]);
            extract(program, &mut source.condition, &whole, &mut steps);
            for step in &steps[0] {
                let Some((variable, op, one)) = super::compound(step) else { continue };
                let next = program.load(variable).cast(one.ty).with(&op[..1], one).cast(step.ty);
                source.condition =
                    source.condition.replaced(&|it| (it == variable).then(|| next.clone()));
            }
            let steps = statements(steps.concat());
            if !steps.is_empty() {
                source.body = Stmt::block(&at, [steps.clone(), vec![source.body.clone()]].concat());
                *statement = Stmt::block(&at, [vec![statement.clone()], steps].concat());
            }
        }
        _ => {}
    }
}

/// Those that are always evaluated.
fn operands(expr: &mut Expr) -> Vec<&mut Expr> {
    let is_lazy = matches!(expr.kind, ExprKind::Select(_) | ExprKind::Binary("&&" | "||", _));
    expr.operands_mut().into_iter().take(if is_lazy { 1 } else { usize::MAX }).collect()
}

/// Moves the steps of variables that `whole` uses once into those to run before it, or after.
fn extract(program: &Program, expr: &mut Expr, whole: &Expr, steps: &mut [Vec<Expr>; 2]) {
    if let ExprKind::Step(place, _, is_after) = &expr.kind
        && place.subscripts.is_empty()
        && matches!(expr.ty, Type::Integer { .. })
        && !program[place.variable].is_in_memory()
    {
        let (variable, mut uses) = (place.variable, 0);
        whole.walk(&mut |it| uses += usize::from(it.variable().is_some_and(|it| it.0 == variable)));
        if uses == 1 {
            steps[usize::from(*is_after)].push(std::mem::replace(expr, program.load(variable)));
        }
        return;
    }
    operands(expr).into_iter().for_each(|it| extract(program, it, whole, steps));
}
