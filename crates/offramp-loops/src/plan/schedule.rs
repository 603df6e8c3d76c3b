//! A new order for one nest, and where in it the kernels start.

use std::collections::BTreeMap;

use super::{pick, varies};
use crate::model::{Access, Distances, Model, Statement, relations};
use crate::native::isl::{self, Constraints, Dim, Exhausted, Map, MultiId, Set, UnionMap};
use crate::syntax::VariableId;

/// Each statement's instances get a time, and times are ordered as words are.
pub struct Schedule {
    pub times: BTreeMap<usize, Map>,
    pub dimensions: usize,
    pub dependences: UnionMap,
}

/// Statements that become one kernel.
pub struct Group {
    pub statements: Vec<usize>,
    /// The host runs this many dimensions.
    pub outer: usize,
    /// The other dimensions that no dependence within one launch crosses.
    pub parallel: Vec<usize>,
}

impl Schedule {
    pub fn new(model: &Model<'_>, statements: &[usize]) -> isl::Result<Self> {
        let dependences = model.dependences(statements);
        if has_time_steps(model, statements) {
            let stepwise = Self::stepwise(model, statements, &dependences)?;
            if !stepwise.needs_inner_host_loops(statements)? {
                return Ok(stepwise);
            }
        }
        let domains =
            statements.iter().map(|&it| (it, model.statements[it].domain.clone())).collect();
        Self::checked(search(&domains, &dependences), dependences)
    }

    /// The original order, but that the statements at the end which tie the outermost loop's
    /// iterations together run after all others. `None` if that is wrong, or not parallel.
    pub fn as_written(&self, model: &Model<'_>) -> isl::Result<Option<Self>> {
        let (mut times, mut is_last) = (BTreeMap::new(), false);
        for &index in self.times.keys() {
            let statement = &model.statements[index];
            let instances = statement.domain.to_union_set();
            let own = self.dependences.intersect_domain(&instances).intersect_range(&instances);
            is_last |=
                !Distances::new(&own, &model.order(), model.time_dimensions).are_zero_in([1])?;
            let time = (0..model.time_dimensions)
                .map(|at| if at == 0 { u8::from(is_last).to_string() } else { format!("d{at}") });
            times.insert(
                index,
                statement.order.apply_range(&Map::from_tuple(model.time_dimensions, time)),
            );
        }
        let Ok(schedule) = Self::checked(times, self.dependences.clone()) else { return Ok(None) };
        let statements: Vec<_> = self.times.keys().copied().collect();
        let groups = schedule.groups(&statements, 0)?;
        Ok((groups[0].outer <= 1 && !groups[0].parallel.is_empty()).then_some(schedule))
    }

    /// Keeps the outermost loop, and orders one of its iterations. For a stencil's time loop isl
    /// finds the same, but takes seconds over it.
    fn stepwise(
        model: &Model<'_>,
        statements: &[usize],
        dependences: &UnionMap,
    ) -> isl::Result<Self> {
        let step = |statement: usize| pick(&model.statements[statement].order, [1]);
        let name = MultiId::new("", &["step".into()]);
        let one_step = statements.iter().map(|&it| Ok((it, step(it)?.bind_range(&name))));
        let mut times = search(&one_step.collect::<isl::Result<_>>()?, dependences);
        for (&statement, time) in &mut times {
            let any_step =
                time.project_out(Dim::Param, time.find_dim_by_name(Dim::Param, c"step")?, 1);
            *time = step(statement)?.flat_range_product(&any_step);
        }
        Self::checked(times, dependences.clone())
    }

    fn needs_inner_host_loops(&self, statements: &[usize]) -> isl::Result<bool> {
        for group in self.groups(statements, 0)? {
            for (statement, dimension) in
                group.statements.iter().flat_map(|it| (1..group.outer).map(move |at| (it, at)))
            {
                if varies(&self.times[statement], &[0], dimension)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// A wrong result is too high a price for trusting the search.
    fn checked(times: BTreeMap<usize, Map>, dependences: UnionMap) -> isl::Result<Self> {
        let statements: Vec<_> = times.keys().copied().collect();
        let schedule =
            Self { dimensions: times[&statements[0]].dim(Dim::Out)?, times, dependences };
        if schedule.distances(&statements).are_positive()? { Ok(schedule) } else { Err(Exhausted) }
    }

    fn distances(&self, statements: &[usize]) -> Distances {
        let times = statements.iter().map(|statement| self.times[statement].clone()).collect();
        Distances::new(&self.dependences, &times, self.dimensions)
    }

    /// Cuts `statements`, whose first `outer` dimensions the host runs, into kernels.
    pub fn groups(&self, statements: &[usize], outer: usize) -> isl::Result<Vec<Group>> {
        let whole = |parallel| Group { statements: statements.to_vec(), outer, parallel };
        if outer == self.dimensions {
            return Ok(vec![whole(Vec::new())]);
        }
        let mut parts = BTreeMap::<_, Vec<_>>::new();
        for &statement in statements {
            parts.entry(self.times[&statement].range().fixed(outer)?).or_default().push(statement);
        }
        if parts.contains_key(&None) {
            let parallel = self.parallel(statements, outer)?;
            if !parallel.is_empty() {
                return Ok(vec![whole(parallel)]);
            }
            parts = [(None, statements.to_vec())].into();
        }
        let mut groups = Vec::new();
        for part in parts.values() {
            groups.extend(self.groups(part, outer + 1)?);
        }
        let is_sequential = groups.iter().all(|group| group.parallel.is_empty());
        Ok(if is_sequential { vec![whole(Vec::new())] } else { groups })
    }

    fn parallel(&self, statements: &[usize], outer: usize) -> isl::Result<Vec<usize>> {
        let distances = self.distances(statements).within(outer);
        let mut known: Vec<_> = (0..outer).collect();
        for dimension in outer..self.dimensions {
            let has_choice = statements.iter().map(|it| varies(&self.times[it], &known, dimension));
            if distances.are_zero_in([dimension])?
                && has_choice.collect::<isl::Result<Vec<_>>>()?.contains(&true)
            {
                known.push(dimension);
            }
        }
        Ok(known.split_off(outer))
    }

    /// A variable through which the outermost loop's iterations depend on each other.
    pub fn first_obstacle(
        &self,
        model: &Model<'_>,
        statements: &[usize],
    ) -> isl::Result<Option<VariableId>> {
        let accesses = statements.iter().flat_map(|&it| &model.statements[it].accesses);
        for (index, array) in model.arrays.iter().enumerate() {
            let accesses =
                accesses.clone().filter(|access| access.array == index && !access.commutes);
            let writes = relations(accesses.clone().filter(|access| access.writes));
            let conflicts = writes.apply_range(&relations(accesses).reverse());
            if !Distances::new(&conflicts, &model.order(), model.time_dimensions)
                .within(1)
                .are_zero_in([1])?
            {
                return Ok(Some(array.variable));
            }
        }
        Ok(None)
    }
}

/// isl's order for some of each statement's instances.
fn search(domains: &BTreeMap<usize, Set>, dependences: &UnionMap) -> BTreeMap<usize, Map> {
    let all = domains.values().cloned().collect();
    let pairs = dependences.intersect_domain(&all).intersect_range(&all);
    let constraints = Constraints::on_domain(&all).set_validity(&pairs).set_coincidence(&pairs);
    let found = constraints.set_proximity(&pairs).compute_schedule().get_map();
    let time = |domain: &Set| found.intersect_domain(&domain.to_union_set()).as_map();
    domains.iter().map(|(&statement, domain)| (statement, time(domain))).collect()
}

/// Whether every iteration of the outermost loop writes the same elements, and reads their neighbours.
fn has_time_steps(model: &Model<'_>, statements: &[usize]) -> bool {
    let all = || statements.iter().map(|&it| &model.statements[it]);
    let outermost = |statement: &Statement| {
        statement.counters.first().map(|it| (it.at.offset, it.name.clone()))
    };
    let first = all()
        .next()
        .and_then(outermost)
        .filter(|first| all().all(|it| outermost(it).as_ref() == Some(first)));
    let Some((_, counter)) = first else { return false };
    let accesses = || all().flat_map(|statement| &statement.accesses);
    let writes =
        || accesses().filter(|it| it.writes && model.arrays[it.array].private_depth.is_none());
    let subscripts = || writes().flat_map(|it| it.subscripts.iter().flatten());
    let has_neighbour = |write: &Access| {
        accesses().any(|it| it.array == write.array && it.subscripts != write.subscripts)
    };
    !subscripts().any(|it| it.mentions(std::slice::from_ref(&counter)))
        && writes().any(has_neighbour)
}
