//! Deciding how a region runs: a new order, its kernels, and the memory that they need.

mod cost;
mod footprint;
mod kernel;
mod schedule;
mod strides;

use std::collections::BTreeMap;

pub use cost::{Cost, Weighted};
pub use footprint::{Footprint, Rows, Storage, row_names};
pub use kernel::{KernelPlan, Role, WARP};
use schedule::{Group, Schedule};

use crate::index::{Code, Index, Op};
use crate::model::Model;
use crate::native::isl::{self, Dim, Map, Set};
use crate::refusal::{Refusal, Result, remedy};
use crate::rewrite::compound;
use crate::syntax::{StmtKind, VariableId};

pub struct Plan {
    pub kernels: Vec<KernelPlan>,
    /// The host's loops, which run kernels.
    pub host: Vec<Code>,
    /// For each of the model's arrays.
    pub storage: Vec<Storage>,
    /// For each kernel.
    pub costs: Vec<Cost>,
    /// The cycles that the original is expected to take.
    pub original_cycles: Vec<Weighted>,
    /// The condition under which the model is not true.
    pub fails: Index,
    /// For each loop's offset: what became of it, and in which kernel.
    pub roles: BTreeMap<usize, (Role, usize)>,
}

impl Plan {
    pub fn new(model: &Model<'_>) -> Result<Self> {
        let mut nests = BTreeMap::<_, Vec<_>>::new();
        for (index, statement) in model.statements.iter().enumerate() {
            if !statement.body.is_empty() {
                nests.entry(statement.nest).or_default().push(index);
            }
        }
        let (mut kernels, mut host, mut schedules) = (Vec::new(), Vec::new(), Vec::new());
        for statements in nests.values() {
            // Nests are ordered one at a time, which is far quicker, and loses little.
            let mut schedule = Schedule::new(model, statements)?;
            let (first, mut groups) = (kernels.len(), schedule.groups(statements, 0)?);
            if spills_inner_scalar(model, &groups)
                && let Some(as_written) = schedule.as_written(model)?
            {
                (groups, schedule) = (as_written.groups(statements, 0)?, as_written);
            }
            for group in groups {
                kernels.push(KernelPlan::new(model, &schedule, group)?);
            }
            if kernels[first..].iter().all(|kernel| kernel.axes.is_empty()) {
                refuse_loops(model, statements, &schedule)?;
            }
            let launches = kernels.iter().enumerate().skip(first);
            let launches = launches.map(|(number, kernel)| kernel.launch_order(number));
            host.extend(Code::generate(&launches.collect(), &Set::always())?);
            schedules.push(schedule);
        }
        if kernels.iter().all(|kernel| kernel.axes.is_empty()) {
            return Err(Refusal::anywhere(
                "it has no effect that could be computed in parallel",
                remedy::MORE_WORK,
            ));
        }

        let (storage, violations) = footprint::storage(model, &kernels)?;
        let mut original_cycles = Vec::new();
        for (statements, schedule) in nests.values().zip(&schedules) {
            for &statement in statements {
                original_cycles.push(cost::original(model, statement, &schedule.dependences)?);
            }
        }
        let costs = kernels.iter().map(|kernel| Cost::new(model, kernel, &storage));
        let costs = costs.collect::<isl::Result<_>>()?;
        let fails = Index::from_set(&violations.union(&model.violations), &model.known)?;
        let roles = roles(model, &kernels)?;
        Ok(Self { kernels, host, storage, costs, original_cycles, fails, roles })
    }

    /// How many of the host's loops lie around a launch, at most.
    pub fn host_depth(&self) -> usize {
        self.kernels.iter().map(|kernel| kernel.host_loops.len()).max().unwrap_or(0)
    }
}

/// Whether kernels pass a scalar of an inner loop to one another, which takes an array as large as
/// the nest.
fn spills_inner_scalar(model: &Model<'_>, groups: &[Group]) -> bool {
    model.arrays.iter().enumerate().any(|(index, array)| {
        let uses = |it: &usize| model.statements[*it].accesses.iter().any(|it| it.array == index);
        array.sizes.is_empty()
            && array.private_depth > Some(1)
            && groups.iter().filter(|group| group.statements.iter().any(uses)).count() > 1
    })
}

/// A statement between two nests can run as one thread, but a whole nest had better stay.
fn refuse_loops(model: &Model<'_>, statements: &[usize], schedule: &Schedule) -> Result<()> {
    for &index in statements {
        let statement = &model.statements[index];
        if let Some(inner) = statement.body.iter().flat_map(|it| it.loops()).next()
            && statement.counters.is_empty()
        {
            return Err(model.opaque_loops[&inner.offset].clone());
        } else if let Some(outer) = statement.counters.first() {
            let Some(variable) = schedule.first_obstacle(model, statements)? else {
                return Err(Refusal::at(&outer.at, "it has too few iterations", remedy::MORE_WORK));
            };
            let why = format!(
                "its iterations depend on each other through `{}`",
                model.program[variable].text
            );
            return Err(Refusal::at(
                &outer.at,
                why,
                dependence_remedy(model, statements, variable),
            ));
        }
    }
    Ok(())
}

fn dependence_remedy(
    model: &Model<'_>,
    statements: &[usize],
    variable: VariableId,
) -> &'static str {
    let mut is_only_summed = true;
    for body in statements.iter().flat_map(|&it| &model.statements[it].body) {
        body.walk(&mut |it| match &it.kind {
            StmtKind::Expr(expr) if expr.mentions(variable) => {
                is_only_summed &= compound(expr).is_some_and(|it| it.0 == variable);
            }
            StmtKind::If(condition, _) => is_only_summed &= !condition.mentions(variable),
            _ => {}
        });
    }
    match &model.program[variable] {
        it if !it.sizes.is_empty() => "let each iteration write elements that no other uses",
        it if it.ty.is_float() && is_only_summed => remedy::REORDER,
        _ => "give it a new value in each iteration before it is read",
    }
}

/// A loop is described by the deepest statement in it.
fn roles(model: &Model<'_>, kernels: &[KernelPlan]) -> isl::Result<BTreeMap<usize, (Role, usize)>> {
    let mut placed = Vec::new();
    for (number, kernel) in kernels.iter().enumerate() {
        placed.extend(kernel.times.keys().map(|&statement| (statement, number)));
    }
    placed.sort_by_key(|&(statement, _)| {
        std::cmp::Reverse(model.statements[statement].counters.len())
    });
    let mut roles = BTreeMap::new();
    for (index, number) in placed {
        for (level, counter) in model.statements[index].counters.iter().enumerate() {
            if let std::collections::btree_map::Entry::Vacant(entry) =
                roles.entry(counter.at.offset)
            {
                entry.insert((kernels[number].role(model, index, level)?, number));
            }
        }
    }
    Ok(roles)
}

/// The least and greatest value of each dimension of a set, where it is not empty.
pub struct Bounds {
    pub is_inhabited: Index,
    pub ranges: Vec<[Index; 2]>,
}

impl Bounds {
    fn nothing() -> Self {
        Self { is_inhabited: Index::ZERO, ranges: Vec::new() }
    }

    /// They may be wider than the set, and are then simpler.
    fn around(set: &Set, known: &Set) -> isl::Result<Self> {
        let hull = set.hull();
        let is_bounded = hull.is_bounded()?;
        Self::of(if is_bounded { &hull } else { set }, known)
    }

    fn of(set: &Set, known: &Set) -> isl::Result<Self> {
        let range = |at| {
            Ok([Index::from_function(&set.dim_min(at))?, Index::from_function(&set.dim_max(at))?])
        };
        let ranges = (0..set.dim(Dim::Out)?).map(range).collect::<isl::Result<_>>()?;
        Ok(Self { is_inhabited: Index::from_set(&set.params(), known)?, ranges })
    }

    pub fn lengths(&self) -> impl Iterator<Item = Index> {
        let length = |[first, last]: &[Index; 2]| {
            last.clone().with(Op::Sub, first.clone()).with(Op::Add, Index::ONE)
        };
        self.ranges.iter().map(length)
    }
}

/// Some dimensions of a map's range.
fn pick(map: &Map, dimensions: impl IntoIterator<Item = usize>) -> isl::Result<Map> {
    Ok(map.apply_range(&Map::picking(map.dim(Dim::Out)?, dimensions)))
}

/// Whether the dimensions `known` of `time` leave dimension `next` a choice.
fn varies(time: &Map, known: &[usize], next: usize) -> isl::Result<bool> {
    let choices = pick(time, known.iter().copied())?.reverse().apply_range(&pick(time, [next])?);
    Ok(!choices.is_single_valued()?)
}
