//! What each statement reads and writes.

use std::collections::BTreeSet;

use super::scalars::Scalars;
use super::walk::{Draft, Scope, Walk};
use super::{Access, Array, array_name, names};
use crate::index::{Index, Op};
use crate::native::isl::{MultiId, Set};
use crate::refusal::{Refusal, Result};
use crate::syntax::{Expr, ExprKind, Position, Stmt, StmtKind, Type, VariableId};

/// A condition with a larger constant is more likely a hash than a boundary.
const MAX_CONDITION_CONSTANT: u128 = 1 << 20;

/// A shorter period may be passed twice, as in `(i + 2) % n` with `n` of 1.
const MIN_PERIOD: i128 = 64;

/// A read or write of a variable.
#[derive(Clone)]
pub(super) struct Use {
    pub at: Position,
    pub variable: VariableId,
    /// Each that follows from counters and parameters. It need not be affine.
    pub subscripts: Vec<Option<Index>>,
    pub scope: Scope,
    writes: bool,
    commutes: bool,
    offset_limit: Option<i128>,
}

impl Walk<'_> {
    /// Replaces known values and subscripts in `statement`, and lists its uses of arrays.
    pub fn lower(&mut self, statement: &mut Stmt, scope: &mut Scope, uses: &mut Vec<Use>) {
        let mut after = scope.clone();
        if let Some(variable) = self.learn(statement, &mut after) {
            *statement =
                Stmt::assign(&statement.at, variable.into(), after.values[&variable].clone());
            return *scope = after;
        }
        let (bounded, bounded_uses) = self.bounded_uses(statement, scope);
        if !matches!(statement.kind, StmtKind::Block(_)) {
            scope.forget(statement);
        }
        let at = &statement.at;
        let mut evaluate = |this: &mut Self, expr: &mut Expr, scope: &Scope| {
            *expr = scope.substituted(expr);
            this.list_uses(expr, at, scope, uses);
        };
        match &mut statement.kind {
            StmtKind::Expr(expr) | StmtKind::Return(expr) => evaluate(self, expr, scope),
            StmtKind::Declare(variable) => {
                self.declared.insert(*variable, scope.counters.len());
            }
            StmtKind::Block(all) => all.iter_mut().for_each(|inner| self.lower(inner, scope, uses)),
            StmtKind::If(condition, sides) => {
                evaluate(self, condition, scope);
                for (side, mut scope) in sides.iter_mut().zip(self.sides(condition, scope)) {
                    self.lower(side, &mut scope, uses);
                }
            }
            StmtKind::Loop(source) => {
                let mut inside = Scope { is_certain: false, ..scope.clone() };
                for expr in source.step.iter_mut().chain([&mut source.condition]) {
                    evaluate(self, expr, &inside);
                }
                self.lower(&mut source.start, scope, uses);
                let mut own = Vec::new();
                self.lower(&mut source.body, &mut inside, &mut own);
                uses.extend(
                    own.into_iter()
                        .filter(|it| !bounded.contains(&it.variable))
                        .chain(bounded_uses),
                );
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Overflow => {}
        }
        *scope = after;
    }

    /// A loop that is part of one statement may still count. Its counter then bounds its uses of the
    /// written arrays that have no size to bound them. Returns those arrays, and those uses.
    fn bounded_uses(
        &mut self,
        statement: &Stmt,
        scope: &Scope,
    ) -> (BTreeSet<VariableId>, Vec<Use>) {
        let StmtKind::Loop(source) = &statement.kind else { return Default::default() };
        let (mut arrays, mut uses) = (source.body.variables(false), Vec::new());
        arrays.retain(|it| {
            self.changing.contains(it)
                && !self.model.program[*it].is_vector
                && self.model.program[*it].sizes.contains(&None)
        });
        match (!arrays.is_empty()).then(|| self.inside_opaque(statement, scope)).flatten() {
            Some(mut inside) => self.lower(&mut source.body.clone(), &mut inside, &mut uses),
            None => arrays.clear(),
        }
        uses.retain(|it| arrays.contains(&it.variable));
        (arrays, uses)
    }

    /// What holds where `condition` is true, and where it is false.
    fn sides(&mut self, condition: &Expr, scope: &Scope) -> [Scope; 2] {
        let is_large = &mut |part: &Index| matches!(part, Index::Constant(it) if it.unsigned_abs() > MAX_CONDITION_CONSTANT);
        let mut narrows = false;
        condition.walk(&mut |part| {
            narrows |= matches!(&part.kind, ExprKind::Cast(it) if it.ty.bytes() > part.ty.bytes());
        });
        let is_plain =
            self.convert(|it| it.exact(condition)).is_some_and(|(it, _)| !it.any(is_large));
        if is_plain
            && !narrows
            && let Some((condition, violation)) = self.affine(condition, scope)
            && scope
                .ever(&Set::always())
                .is_subset(&scope.ever(&violation))
                .is_ok_and(|always| !always)
        {
            self.assume_never(&violation, scope);
            let condition = condition.to_set();
            return [scope.under(&condition), scope.under(&condition.complement())];
        }
        let mut sides = [(); 2].map(|()| Scope { is_certain: false, ..scope.clone() });
        // In `i > 0 && a[i] > 0`, the first part still bounds one side.
        if let ExprKind::Binary(op @ ("&&" | "||"), both) = &condition.kind {
            let side = usize::from(*op == "||");
            for part in &**both {
                sides[side] = self.sides(part, &sides[side])[side].clone();
            }
        }
        sides
    }

    fn list_uses(&mut self, expr: &mut Expr, at: &Position, scope: &Scope, uses: &mut Vec<Use>) {
        let mut touches_arrays = false;
        expr.walk(&mut |it| {
            touches_arrays |= it.place().is_some_and(|(it, _)| !it.subscripts.is_empty())
        });
        let reads = !matches!(expr.kind, ExprKind::Assign(_, "=", _));
        let writes = expr.place().is_some_and(|(_, writes)| writes);
        let place = match &mut expr.kind {
            _ if !touches_arrays => return,
            ExprKind::Select(all) => {
                let [condition, sides @ ..] = &mut **all;
                self.list_uses(condition, at, scope, uses);
                for (side, scope) in sides.iter_mut().zip(self.sides(condition, scope)) {
                    self.list_uses(side, at, &scope, uses);
                }
                return;
            }
            ExprKind::Binary(op @ ("&&" | "||"), both) => {
                self.list_uses(&mut both[0], at, scope, uses);
                let scope = &self.sides(&both[0], scope)[usize::from(*op == "||")];
                return self.list_uses(&mut both[1], at, scope, uses);
            }
            ExprKind::Load(it) | ExprKind::Assign(it, ..) | ExprKind::Step(it, ..) => Some(it),
            _ => None,
        };
        if let Some(place) = place.filter(|place| !place.subscripts.is_empty()) {
            let (mut offset_limit, is_flat) = (None, place.subscripts.len() == 1);
            let subscripts = place.subscripts.iter_mut().map(|subscript| {
                let limit = is_flat.then_some(&mut offset_limit);
                let index = self.subscript(subscript, scope, limit, writes)?;
                subscript.kind = ExprKind::Index(index.clone());
                Some(index)
            });
            let (subscripts, variable) = (subscripts.collect(), place.variable);
            let it = Use {
                at: at.clone(),
                variable,
                subscripts,
                scope: scope.clone(),
                writes,
                commutes: false,
                offset_limit,
            };
            uses.extend((reads && writes).then(|| Use { writes: false, ..it.clone() }));
            uses.push(it);
        }
        expr.operands_mut()
            .into_iter()
            .for_each(|operand| self.list_uses(operand, at, scope, uses));
    }

    /// isl cannot say when `i * n + j` wraps. But if it is the whole offset, the run-time check can.
    fn subscript(
        &mut self,
        expr: &Expr,
        scope: &Scope,
        limit: Option<&mut Option<i128>>,
        writes: bool,
    ) -> Option<Index> {
        let (index, violations, periods) =
            self.convert_with(Some(Vec::new()), |it| it.modular(expr))?;
        if !periods.is_empty() && !writes {
            // A read that may well wrap further does better with a subscript that is not known.
            let short: Vec<_> = periods
                .iter()
                .map(|it| it.is_outside(Index::Constant(MIN_PERIOD), Index::Constant(1 << 28)))
                .collect();
            let wraps = self.any_of(&violations, scope)?.subtract(&self.any_of(&short, scope)?);
            scope.ever(&wraps).is_empty().ok()?.then_some(())?;
        }
        let violation = self.any_of(&violations, scope).or_else(|| {
            let (ExprKind::Cast(narrow), Type::ADDRESS) = (&expr.kind, expr.ty) else {
                return None;
            };
            let (same, violations) = self.convert(|affine| affine.modular(narrow))?;
            let violation = self.any_of(&violations, scope).filter(|_| same == index)?;
            *limit? = Some(*narrow.ty.range()?.end());
            Some(violation)
        })?;
        let is_always_wrong = scope.ever(&Set::always()).is_subset(&scope.ever(&violation)).ok()?;
        if is_always_wrong && !violations.is_empty() {
            return None;
        }
        self.assume_never(&violation, scope);
        let mut used = BTreeSet::new();
        index.add_names_to(&mut used);
        used.retain(|name| !names(&scope.counters).contains(name));
        self.model.parameters.extend(used);
        Some(index)
    }

    pub fn add_accesses(&mut self, drafts: &[Draft]) -> Result<()> {
        let mut all = Vec::new();
        for (statement, draft) in drafts.iter().enumerate() {
            all.extend(draft.uses.iter().map(|it| (statement, it.clone())));
            let Scalars { read_first, written, surely_written } = Scalars::of(&draft.body);
            let reads = read_first.into_iter().map(|it| (it, false, false));
            let writes = written.into_iter().map(|it| (it, true, surely_written.contains(&it)));
            let mut reduced = BTreeSet::new();
            for statement in &draft.body {
                statement.walk_expressions(&mut |it| {
                    if let ExprKind::Reduce(variable, ..) = it.kind {
                        reduced.insert(variable);
                    }
                });
            }
            let terms = reduced.iter().flat_map(|&it| [(it, false, false), (it, true, false)]);
            for (variable, writes, is_certain) in reads.chain(writes).chain(terms) {
                // Whether a scalar is really read matters only if it may not exist.
                let is_certain = is_certain || !writes && is_read_surely(&draft.body, variable);
                let (at, scope) =
                    (draft.body[0].at.clone(), Scope { is_certain, ..draft.scope.clone() });
                let (subscripts, commutes) = (Vec::new(), reduced.contains(&variable));
                let it =
                    Use { at, variable, subscripts, scope, writes, commutes, offset_limit: None };
                all.extend((!self.is_invariant(variable)).then_some((statement, it)));
            }
        }
        for variable in all.iter().map(|(_, it)| it.variable).collect::<BTreeSet<_>>() {
            let (statements, uses): (Vec<_>, Vec<_>) = all
                .iter()
                .filter(|(_, it)| it.variable == variable)
                .map(|(at, it)| (*at, it))
                .unzip();
            let (sizes, elements) = self.dimensions(variable, &uses)?;
            let (array, name) =
                (self.model.arrays.len(), self.model.program[variable].name.clone());
            for ((statement, it), element) in statements.into_iter().zip(&uses).zip(elements) {
                let access = self.access(statement, it, array, &element, &sizes)?;
                let statement = &mut self.model.statements[statement];
                statement.bindings.insert(variable, array);
                statement.accesses.push(access);
            }
            let offset_limit = uses.iter().filter_map(|it| it.offset_limit).min();
            self.check_unbounded(array, &uses, offset_limit)?;
            self.model.arrays.push(Array {
                variable,
                name,
                sizes,
                private_depth: None,
                offset_limit,
            });
        }
        Ok(())
    }

    /// Kernels can test each read that is not bounded, but need to know what they may write.
    fn check_unbounded(
        &self,
        array: usize,
        uses: &[&Use],
        offset_limit: Option<i128>,
    ) -> Result<()> {
        let accesses = || self.model.accesses().filter(|it| it.array == array);
        let Some((_, source)) = accesses().zip(uses).find(|(it, _)| !it.is_bounded) else {
            return Ok(());
        };
        let variable = &self.model.program[source.variable];
        let is_written = |it: &Access| it.writes && (!it.is_bounded || !variable.links.is_empty());
        if offset_limit.is_none() && !accesses().any(is_written) {
            return Ok(());
        }
        let why =
            format!("a subscript of `{}` is not affine, and its size is unknown", variable.text);
        let remedy = "let each iteration write only elements that follow from its counters";
        Err(Refusal::at(&source.at, why, remedy))
    }

    fn access(
        &mut self,
        statement: usize,
        source: &Use,
        array: usize,
        element: &[Option<Index>],
        sizes: &[Option<Index>],
    ) -> Result<Access> {
        let &Use { ref scope, writes, commutes, .. } = source;
        let (variable, mut is_bounded) = (&self.model.program[source.variable], true);
        let is_certain = scope.is_certain && element.iter().all(Option::is_some);
        let dimensions: Vec<_> = (0..sizes.len()).map(|position| format!("a{position}")).collect();
        let mut pairs = scope.condition.clone();
        for (position, (subscript, size)) in element.iter().zip(sizes).enumerate() {
            let here = Index::name(&dimensions[position]);
            if let Some(subscript) = subscript {
                pairs = pairs.intersect(&here.clone().with(Op::Equal, subscript.clone()).to_set());
            }
            match (subscript, size) {
                (Some(subscript), Some(size)) if position > 0 => {
                    self.assume_never(&subscript.misses(size).to_set(), scope);
                }
                (_, Some(size)) if !is_certain => {
                    pairs = pairs.subtract(&here.misses(size).to_set())
                }
                (None, None) => {
                    is_bounded &= variable.is_vector && position == variable.row_depth()
                }
                _ => {}
            }
        }
        let counters = names(&scope.counters);
        let (counters, inner) = counters.split_at(self.model.statements[statement].counters.len());
        if !inner.is_empty() {
            pairs = pairs.unbind_params(&MultiId::new("", inner)).params();
        }
        let elements =
            pairs.coalesce().unbind_params(&MultiId::new(&array_name(array), &dimensions));
        let instance = MultiId::new(&format!("S{statement}"), counters);
        let relation = elements.unbind_params_insert_domain(&instance);
        let subscripts = source
            .subscripts
            .iter()
            .map(|it| it.clone().filter(|it| !it.mentions(inner)))
            .collect();
        Ok(Access { array, relation, writes, is_certain, is_bounded, commutes, subscripts })
    }
}

/// Whether the scalar is loaded on every path through the statements.
fn is_read_surely(body: &[Stmt], variable: VariableId) -> bool {
    body.iter().flat_map(Stmt::flattened).any(|statement| match &statement.kind {
        StmtKind::Expr(expr) | StmtKind::If(expr, _) => expr.surely_used().contains(&variable),
        _ => false,
    })
}
