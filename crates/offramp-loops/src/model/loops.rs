//! The loops and branches whose course is known from the parameters, and the counters' last values.

use super::affine::{can_wrap, exceeds};
use super::walk::{Scope, Walk};
use super::{Counter, names, original_time};
use crate::index::{Index, LIMIT, Op};
use crate::native::isl::{Dim, Map, MultiId, Set};
use crate::refusal::{Refusal, Result, remedy};
use crate::rewrite::compound;
use crate::syntax::{Expr, ExprKind, Holder, Loop, Stmt, StmtKind, Type, VariableId};

/// The control of a statement, with the condition that makes it wrong.
pub(super) enum Header<'a> {
    Branch { condition: Set, violation: Set, sides: &'a [Stmt; 2] },
    Count(Box<Count<'a>>),
}

pub(super) struct Count<'a> {
    variable: VariableId,
    counter: Counter,
    /// The variable, in terms of the counter. They differ if it takes longer steps than one.
    value: Index,
    first: Index,
    condition: Set,
    violation_at_start: Set,
    violation_at_test: Set,
    source: &'a Loop,
}

/// Where a loop leaves its variable.
pub(super) struct Exit {
    variable: VariableId,
    around: Vec<Counter>,
    number: usize,
    /// A condition on the counters around it and on `value`.
    condition: Set,
}

impl Exit {
    pub fn depth(&self) -> usize {
        self.around.len()
    }
}

impl Walk<'_> {
    pub fn header<'b>(&mut self, statement: &'b Stmt, scope: &Scope) -> Result<Header<'b>> {
        let refuse = |why| Refusal::at(&statement.at, why, remedy::COUNT);
        match &statement.kind {
            StmtKind::If(condition, sides) => {
                let affine = self.affine(condition, scope);
                let (condition, violation) =
                    affine.ok_or_else(|| refuse("a condition around it is not affine"))?;
                Ok(Header::Branch { condition: condition.to_set(), violation, sides })
            }
            StmtKind::Loop(it) => match it.body.jump_out() {
                Some(jump) => Err(Refusal::at(&jump.at, "it can be left early", remedy::NO_JUMP)),
                None => self
                    .count(statement, it, scope)
                    .map(Box::new)
                    .map(Header::Count)
                    .map_err(refuse),
            },
            _ => Err(refuse("it is not analysed")),
        }
    }

    fn count<'b>(
        &mut self,
        statement: &Stmt,
        source: &'b Loop,
        scope: &Scope,
    ) -> std::result::Result<Count<'b>, &'static str> {
        const NO_COUNTER: &str = "it has no single integer counter with a constant step";
        let mut start = source.start.flattened();
        start.retain(|it| !matches!(it.kind, StmtKind::Declare(_)));
        let [
            Stmt {
                kind: StmtKind::Expr(Expr { ty, kind: ExprKind::Assign(place, "=", first) }),
                ..
            },
        ] = start[..]
        else {
            return Err(NO_COUNTER);
        };
        let (variable, source_variable) = (place.variable, &self.model.program[place.variable]);
        let is_plain = place.subscripts.is_empty()
            && matches!(ty, Type::Integer { .. })
            && !matches!(source_variable.holder, Holder::Behind(_));
        let step = source.step.as_ref().filter(|_| is_plain).and_then(|it| self.step(it, variable));
        let step = step.ok_or(NO_COUNTER)?;
        if source.body.variables(true).contains(&variable) {
            return Err("its body changes its counter");
        }

        const NOT_AFFINE: &str = "its bounds are not affine";
        let (first, violation_at_start) = self.affine(first, scope).ok_or(NOT_AFFINE)?;
        let (name, value, first) = if step.abs() == 1 {
            (source_variable.name.clone(), Index::name(&source_variable.name), first)
        } else {
            let name = format!("{}steps", source_variable.name);
            let value =
                first.with(Op::Add, Index::Constant(step).with(Op::Mul, Index::name(&name)));
            (name, value, Index::ZERO)
        };
        let counter = Counter { name, at: statement.at.clone(), number: 0, descends: step == -1 };
        let mut inside = scope.clone();
        inside.forget(statement);
        inside.counters.push(counter.clone());
        inside.values.insert(variable, Expr { ty: *ty, kind: ExprKind::Index(value.clone()) });
        let (condition, violation_at_test) =
            self.affine(&source.condition, &inside).ok_or(NOT_AFFINE)?;
        let condition = condition.to_set();
        Ok(Count {
            variable,
            counter,
            value,
            first,
            condition,
            violation_at_start,
            violation_at_test,
            source,
        })
    }

    /// What `expr` adds to the variable, if that is a constant other than zero.
    fn step(&self, expr: &Expr, variable: VariableId) -> Option<i128> {
        let (_, op @ ("+=" | "-="), amount) = compound(expr).filter(|it| it.0 == variable)? else {
            return None;
        };
        match self.convert(|affine| affine.modular(&amount))? {
            (Index::Constant(amount), _) if amount != 0 && amount.abs() < 1 << 20 => {
                Some(if op.starts_with('+') { amount } else { -amount })
            }
            _ => None,
        }
    }

    /// Returns where a loop leaves its counter, if what follows needs that.
    pub fn enter(
        &mut self,
        header: Header<'_>,
        scope: &Scope,
    ) -> Result<Option<(VariableId, Expr)>> {
        match header {
            Header::Branch { condition, violation, sides } => {
                self.assume_never(&violation, scope);
                self.sequence(&sides[0], &mut scope.under(&condition))?;
                self.sequence(&sides[1], &mut scope.under(&condition.complement()))?;
                Ok(None)
            }
            Header::Count(count) => self.enter_loop(*count, scope),
        }
    }

    fn enter_loop(
        &mut self,
        mut count: Count<'_>,
        scope: &Scope,
    ) -> Result<Option<(VariableId, Expr)>> {
        let (variable, source, number) = (count.variable, count.source, self.next_number());
        count.counter.number = number;
        let (mut inside, condition, violation) = self.iterations(count, scope)?;
        self.model.violations = self.model.violations.union(&violation).coalesce();
        let last = || {
            Index::from_function(
                &condition.unbind_params(&MultiId::new("", &["value".into()])).dim_max(0),
            )
        };
        let last = source.keeps_count.then(last).transpose()?;
        self.exits.push(Exit { variable, around: scope.counters.clone(), number, condition });
        self.sequence(&source.body, &mut inside)?;
        let ty = self.model.program[variable].ty;
        Ok(last.map(|it| (variable, Expr { ty, kind: ExprKind::Index(it) })))
    }

    /// What holds inside a loop that is part of one statement, if it counts. It may stop early.
    pub fn inside_opaque(&mut self, statement: &Stmt, scope: &Scope) -> Option<Scope> {
        let StmtKind::Loop(source) = &statement.kind else { return None };
        let count = self.count(statement, source, scope).ok()?;
        let (inside, _, violation) = self.iterations(count, scope).ok()?;
        (!scope.ever(&Set::always()).is_subset(&violation).ok()?).then_some(())?;
        self.model.violations = self.model.violations.union(&violation).coalesce();
        Some(Scope { is_certain: false, ..inside })
    }

    /// What holds in a loop's body, the condition on the `value` that it leaves in its variable, and
    /// the parameters for which those are wrong.
    fn iterations(&self, count: Count<'_>, scope: &Scope) -> Result<(Scope, Set, Set)> {
        let Count { variable, counter, value, first, condition, source, .. } = count;
        let (here, ty) =
            (Index::name(&counter.name).to_function(), self.model.program[variable].ty);
        let ordered = |a, b| if counter.descends { [b, a] } else { [a, b] };
        let first = first.to_function();
        let [low, high] = ordered(&first, &here);
        let started = scope.condition.intersect(&low.le_set(high));

        // The loop ends where its test first fails, whatever later tests would have said.
        let own = MultiId::new("", std::slice::from_ref(&counter.name));
        let failing = started.subtract(&condition).unbind_params(&own);
        let end = if counter.descends { failing.dim_max(0) } else { failing.dim_min(0) };
        let [low, high] = ordered(&here, &end);
        let (before_end, at_end) = (started.intersect(&low.lt_set(high)), here.eq_set(&end));
        let passing = started.intersect(&condition);
        let iterations =
            if passing.is_equal(&before_end)? { passing } else { before_end }.coalesce();
        let at_start = scope.ever(&count.violation_at_start.union(&end.domain().complement()));

        let mut inside = Scope { condition: iterations.union(&at_end), ..scope.clone() };
        inside.counters.push(counter.clone());
        let wraps = exceeds(&value, ty).filter(|_| can_wrap(ty, self.around.wraps));
        let is_huge = value.is_outside(Index::Constant(-LIMIT), Index::Constant(LIMIT));
        let violations = wraps.into_iter().chain((ty.bytes() > 4).then_some(is_huge));
        let at_test = inside
            .ever(&violations.fold(count.violation_at_test, |all, it| all.union(&it.to_set())));
        let leaves =
            at_end.intersect(&value.clone().with(Op::Equal, Index::name("value")).to_set());

        inside.condition = iterations;
        inside.forget(&source.body);
        inside.values.insert(variable, Expr { ty, kind: ExprKind::Index(value) });
        Ok((inside, leaves.unbind_params(&own).params(), at_start.union(&at_test)))
    }

    pub fn add_last_counter_values(&mut self) -> Result<()> {
        let mut variables: Vec<_> = self.exits.iter().map(|exit| exit.variable).collect();
        variables.sort_unstable();
        variables.dedup();
        let dimensions = self.model.time_dimensions;
        for id in variables {
            let variable = &self.model.program[id];
            if let Some(user) =
                self.model.statements.iter().find(|it| it.bindings.contains_key(&id))
            {
                let why = format!("the counter `{}` is used outside its loop", variable.text);
                return Err(Refusal::at(&user.at, why, "use another variable there"));
            }
            if !self.around.is_used_after(variable) {
                continue;
            }
            let timed = self.exits.iter().filter(|exit| exit.variable == id).map(|exit| {
                let names = [names(&exit.around), vec!["value".into()]].concat();
                let mut time = original_time(&exit.around, exit.number, dimensions);
                time.push(format!("d{}", exit.depth()));
                let points = exit.condition.unbind_params(&MultiId::new("", &names));
                points.apply(&Map::from_tuple(names.len(), time))
            });
            let Some(all) = timed.reduce(|all, next| all.union(&next)) else { continue };
            let last = all.lexmax().project_out(Dim::Out, 0, dimensions).dim_max(0);
            let is_set = Index::from_set(&last.domain(), &self.model.violations.complement())?;
            self.model.counters.push((id, [is_set, Index::from_function(&last)?]));
        }
        Ok(())
    }
}
