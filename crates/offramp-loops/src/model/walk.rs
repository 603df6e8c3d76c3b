//! Cutting a region into statements, and following its control flow to their domains.

use std::collections::{BTreeMap, BTreeSet};

use super::accesses::Use;
use super::affine::Affine;
use super::loops::Exit;
use super::scalars::Scalars;
use super::{Counter, Model, Statement, Surroundings, from_instances, names, original_time};
use crate::index::{Index, LIMIT, Op};
use crate::native::isl::{Map, MultiId, Set};
use crate::refusal::{Refusal, Result, remedy};
use crate::rewrite::compound;
use crate::syntax::{Expr, ExprKind, Holder, Program, Stmt, StmtKind, Type, VariableId};

/// A variable's known value is copied to each use, so it must be small.
const MAX_VALUE_NODES: usize = 128;

/// What holds at one point of the region.
#[derive(Clone)]
pub(super) struct Scope {
    pub counters: Vec<Counter>,
    pub condition: Set,
    /// Whether the point is reached whenever the condition holds.
    pub is_certain: bool,
    /// The scalars whose values follow from counters and parameters.
    pub values: BTreeMap<VariableId, Expr>,
}

/// A statement whose arrays' dimensions are not yet known.
pub(super) struct Draft {
    pub body: Vec<Stmt>,
    pub scope: Scope,
    pub uses: Vec<Use>,
    number: usize,
    nest: usize,
}

pub(super) struct Walk<'a> {
    pub model: Model<'a>,
    pub around: Surroundings,
    pub drafts: Vec<Draft>,
    pub exits: Vec<Exit>,
    /// How many loops are around each declaration.
    pub declared: BTreeMap<VariableId, usize>,
    /// The variables that are written or declared.
    pub changing: BTreeSet<VariableId>,
    numbers: std::ops::RangeFrom<usize>,
    nest: usize,
}

impl Scope {
    pub fn under(&self, condition: &Set) -> Self {
        Self { condition: self.condition.intersect(condition).coalesce(), ..self.clone() }
    }

    pub fn forget(&mut self, changer: &Stmt) {
        let written = changer.variables(true);
        self.values.retain(|variable, _| !written.contains(variable));
    }

    pub fn substituted(&self, expr: &Expr) -> Expr {
        expr.replaced(&|variable| self.values.get(&variable).cloned())
    }

    /// The parameters for which `condition` holds in some iteration.
    pub fn ever(&self, condition: &Set) -> Set {
        let counters = MultiId::new("", &names(&self.counters));
        self.condition.intersect(condition).unbind_params(&counters).params()
    }
}

impl<'a> Walk<'a> {
    pub fn new(program: &'a Program, region: &[Stmt], around: Surroundings) -> Self {
        let changing = region.iter().flat_map(|it| &it.variables(true) | &it.declared()).collect();
        let model = Model {
            program,
            statements: Vec::new(),
            arrays: Vec::new(),
            time_dimensions: 1,
            parameters: BTreeSet::new(),
            products: Vec::new(),
            known: Set::always(),
            violations: Set::never(),
            counters: Vec::new(),
            valid_pointers: followed_first(program, region),
            opaque_loops: BTreeMap::new(),
        };
        let (drafts, exits, declared) = Default::default();
        Self { model, around, drafts, exits, declared, changing, numbers: 0.., nest: 0 }
    }

    /// Also returns how many loops are around each declaration.
    pub fn finish(mut self, region: &[Stmt]) -> Result<(Model<'a>, BTreeMap<VariableId, usize>)> {
        let used = region.iter().flat_map(|it| it.variables(false));
        let values =
            used.filter_map(|it| Some((it, self.model.program[it].on_entry.clone()?))).collect();
        let mut scope =
            Scope { counters: Vec::new(), condition: Set::always(), is_certain: true, values };
        for (nest, statement) in region.iter().enumerate() {
            if let Some(jump) = statement.jump_out() {
                return Err(Refusal::at(&jump.at, "it can be left early", remedy::NO_JUMP));
            }
            self.nest = nest;
            self.sequence(statement, &mut scope)?;
        }
        let depths = self.drafts.iter().map(|draft| draft.scope.counters.len());
        let depth = depths.chain(self.exits.iter().map(Exit::depth)).max().unwrap_or(0);
        self.model.time_dimensions = 2 * depth + 1;

        let drafts = std::mem::take(&mut self.drafts);
        self.model.statements = (0..).zip(&drafts).map(|(n, it)| self.statement(n, it)).collect();
        self.add_accesses(&drafts)?;
        self.add_last_counter_values()?;
        self.add_known_ranges()?;
        Ok((self.model, self.declared))
    }

    fn statement(&self, position: usize, draft: &Draft) -> Statement {
        let Scope { counters, condition, .. } = &draft.scope;
        let domain =
            condition.unbind_params(&MultiId::new(&format!("S{position}"), &names(counters)));
        let time = original_time(counters, draft.number, self.model.time_dimensions);
        Statement {
            at: draft.body[0].at.clone(),
            body: draft.body.clone(),
            counters: counters.clone(),
            nest: draft.nest,
            order: from_instances(&Map::from_tuple(counters.len(), time), &domain),
            domain,
            accesses: Vec::new(),
            bindings: BTreeMap::new(),
            last_writes: Vec::new(),
        }
    }

    /// Refuses a statement that could never run on a device, since the model is never true of it.
    fn add_known_ranges(&mut self) -> Result<()> {
        let model = &mut self.model;
        for name in &model.parameters {
            let ty = model.program.variables.iter().find(|it| it.name == *name).map(|it| it.ty);
            let (least, most) = ty.and_then(|ty| ty.range()).unwrap_or(-LIMIT..=LIMIT).into_inner();
            let [least, most] = [least.max(-LIMIT), most.min(LIMIT)].map(Index::Constant);
            model.known = model.known.subtract(&Index::name(name).is_outside(least, most).to_set());
        }
        model.violations = model.violations.intersect(&model.known).coalesce();
        for statement in &model.statements {
            let runs = statement.domain.params().intersect(&model.known);
            if !runs.is_empty()? && runs.is_subset(&model.violations)? {
                let why =
                    "a subscript leaves its dimension, an integer wraps, or a loop never ends";
                return Err(Refusal::at(
                    &statement.at,
                    why,
                    "keep each subscript and counter within its range",
                ));
            }
        }
        Ok(())
    }

    pub fn next_number(&mut self) -> usize {
        self.numbers.next().unwrap_or_default()
    }

    /// Whether a variable is a scalar that does not change, and can be loaded before the region.
    pub fn is_invariant(&self, id: VariableId) -> bool {
        let variable = &self.model.program[id];
        let can_load = match variable.holder {
            Holder::Behind(pointer) => self.model.valid_pointers.contains(&pointer),
            _ => true,
        };
        can_load && variable.sizes.is_empty() && !self.changing.contains(&id)
    }

    /// Applies one of [`Affine`]'s conversions, and also returns the conditions that make it wrong.
    pub fn convert(
        &self,
        convert: impl FnOnce(&mut Affine<'_>) -> Option<Index>,
    ) -> Option<(Index, Vec<Index>)> {
        self.convert_with(None, convert).map(|(index, violations, _)| (index, violations))
    }

    /// Given `periods`, it allows a remainder by a parameter, and also returns their divisors.
    pub fn convert_with(
        &self,
        periods: Option<Vec<Index>>,
        convert: impl FnOnce(&mut Affine<'_>) -> Option<Index>,
    ) -> Option<(Index, Vec<Index>, Vec<Index>)> {
        let (program, wraps) = (self.model.program, self.around.wraps);
        let is_parameter = &|variable| self.is_invariant(variable);
        let mut affine = Affine { program, is_parameter, wraps, periods, violations: Vec::new() };
        Some((convert(&mut affine)?, affine.violations, affine.periods.unwrap_or_default()))
    }

    /// The value of `expr` if it is affine, and the condition that makes that wrong.
    pub fn affine(&mut self, expr: &Expr, scope: &Scope) -> Option<(Index, Set)> {
        let expr = scope.substituted(expr);
        let (value, violations) = self.convert(|affine| affine.exact(&expr))?;
        Some((self.linear(&value, scope)?, self.any_of(&violations, scope)?))
    }

    pub fn any_of(&mut self, conditions: &[Index], scope: &Scope) -> Option<Set> {
        let mut sets = conditions.iter().map(|it| Some(self.linear(it, scope)?.to_set()));
        sets.try_fold(Set::never(), |all, next| Some(all.union(&next?)))
    }

    /// Makes `index` affine, if it can, by naming the products of parameters. Its other names are
    /// parameters from now on.
    pub fn linear(&mut self, index: &Index, scope: &Scope) -> Option<Index> {
        let counters = names(&scope.counters);
        let (op, both) = match index {
            Index::Constant(_) => return Some(index.clone()),
            Index::Name(name) => {
                self.model.parameters.extend((!counters.contains(name)).then(|| name.clone()));
                return Some(index.clone());
            }
            Index::Select(all) => {
                let [condition, then, otherwise] = all.each_ref().map(|it| self.linear(it, scope));
                return Some(Index::select(condition?, then?, otherwise?));
            }
            Index::Binary(op, both) => (*op, both),
        };
        let mut factors = [self.linear(&both[0], scope)?, self.linear(&both[1], scope)?];
        let whole = factors[0].clone().with(op, factors[1].clone());
        if whole.is_affine() || op != Op::Mul || whole.mentions(&counters) {
            return whole.is_affine().then_some(whole);
        }
        factors.sort();
        let products = &mut self.model.products;
        let known = products.iter().position(|(_, known)| *known == factors);
        let name = format!("product{}", known.unwrap_or(products.len()));
        products.extend(known.is_none().then(|| (name.clone(), factors)));
        self.model.parameters.insert(name.clone());
        Some(Index::Name(name))
    }

    /// Notes that the model is not true if `violation` ever holds here.
    pub fn assume_never(&mut self, violation: &Set, scope: &Scope) {
        self.model.violations = self.model.violations.union(&scope.ever(violation)).coalesce();
    }

    pub fn sequence(&mut self, block: &Stmt, scope: &mut Scope) -> Result<()> {
        let mut straight = Vec::new();
        for statement in block.flattened() {
            if let StmtKind::Declare(variable) = statement.kind {
                self.declared.insert(variable, scope.counters.len());
            } else if statement.loops().is_empty() {
                straight.push(statement);
            } else {
                // What the header may use is known only after the statements before it.
                let mut ahead = scope.clone();
                straight.iter().for_each(|it| _ = self.learn(it, &mut ahead));
                match self.header(statement, &ahead) {
                    Ok(header) => {
                        self.straight_line(&std::mem::take(&mut straight), scope)?;
                        let count = self.enter(header, scope)?;
                        scope.forget(statement);
                        scope.values.extend(count);
                    }
                    Err(refusal) => {
                        let loops = statement.loops().into_iter();
                        self.model
                            .opaque_loops
                            .extend(loops.map(|it| (it.offset, refusal.clone())));
                        straight.push(statement);
                    }
                }
            }
        }
        self.straight_line(&straight, scope)
    }

    /// Updates the known values for having run `statement`. Returns the variable that it makes known.
    pub fn learn(&self, statement: &Stmt, scope: &mut Scope) -> Option<VariableId> {
        let learnt =
            assignment(statement).map(|(variable, value)| (variable, scope.substituted(&value)));
        let learnt = learnt.filter(|(_, value)| match value.ty {
            // Arithmetic on them would be fused with what uses it.
            Type::Float | Type::Double => {
                value.scalar().is_some_and(|it| self.is_invariant(it))
                    || matches!(value.kind, ExprKind::Float(_))
            }
            _ => {
                value.node_count() <= MAX_VALUE_NODES
                    && self.convert_with(Some(Vec::new()), |it| it.exact(value)).is_some()
            }
        });
        let variable = learnt.as_ref().map(|it| it.0);
        scope.forget(statement);
        scope.values.extend(learnt);
        variable
    }

    /// Statements that pass values through scalars stay together. Others may part.
    fn straight_line(&mut self, statements: &[&Stmt], scope: &mut Scope) -> Result<()> {
        let mut parts = Vec::new();
        for &statement in statements {
            let (mut body, mut uses) = (statement.clone(), Vec::new());
            self.lower(&mut body, scope, &mut uses);
            parts.push((Scalars::of(std::slice::from_ref(&body)), body, uses));
        }
        while !parts.is_empty() {
            let (mut count, mut checked) = (1, 0);
            while checked < count {
                let last =
                    parts.iter().rposition(|other| parts[checked].0.interferes_with(&other.0));
                (count, checked) = (count.max(last.map_or(0, |last| last + 1)), checked + 1);
            }
            let (body, uses): (Vec<_>, Vec<_>) =
                parts.drain(..count).map(|it| (it.1, it.2)).unzip();
            if !scope.condition.is_empty()? {
                let (number, nest, uses) = (self.next_number(), self.nest, uses.concat());
                self.drafts.push(Draft { body, scope: scope.clone(), uses, number, nest });
            }
        }
        Ok(())
    }
}

/// The scalar that a statement gives a value, and that value.
fn assignment(statement: &Stmt) -> Option<(VariableId, Expr)> {
    let StmtKind::Expr(expr) = &statement.kind else { return None };
    match &expr.kind {
        ExprKind::Assign(place, "=", value) => {
            place.subscripts.is_empty().then(|| (place.variable, (**value).clone()))
        }
        _ => {
            let (variable, op, operand) = compound(expr)?;
            let before = Expr { ty: expr.ty, kind: ExprKind::Load(variable.into()) };
            Some((variable, before.cast(operand.ty).with(&op[..1], operand).cast(expr.ty)))
        }
    }
}

/// The pointers that a region follows before its first iteration, whatever their values.
fn followed_first(program: &Program, region: &[Stmt]) -> BTreeSet<usize> {
    let mut used = Vec::new();
    for statement in region {
        match &statement.kind {
            StmtKind::Expr(expr) => used.extend(expr.surely_used()),
            StmtKind::Declare(_) => {}
            StmtKind::Loop(it) if it.tests_first => {
                used.extend(it.condition.surely_used());
                break;
            }
            _ => break,
        }
    }
    let pointer = |id: VariableId| match program[id].holder {
        Holder::Behind(pointer) => Some(pointer),
        _ => None,
    };
    used.into_iter().filter_map(pointer).collect()
}
