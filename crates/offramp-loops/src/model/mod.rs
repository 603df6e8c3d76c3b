//! A region as integer sets: where each statement runs, what it touches, and in what order.
//!
//! While a region is walked, counters are parameters like any other, and a set in that form is
//! called a *condition*. Only finished statements and accesses have dimensions.

mod accesses;
mod affine;
mod dimensions;
mod loops;
mod private;
mod scalars;
mod split;
mod walk;

use std::collections::{BTreeMap, BTreeSet};

use crate::index::Index;
use crate::native::isl::{self, AccessInfo, Dim, Flow, Map, MultiId, Set, UnionMap};
use crate::refusal::{Refusal, Result};
use crate::syntax::{
    ExprKind, Holder, Position, Program, Reduction, Stmt, StmtKind, Variable, VariableId,
};

/// What a region's statements do not show.
#[derive(Clone, Copy)]
pub struct Surroundings {
    /// The offsets at which the region starts and ends.
    pub span: (usize, usize),
    /// Whether code that stands before the region can run after it.
    pub can_repeat: bool,
    /// Whether signed arithmetic wraps.
    pub wraps: bool,
}

#[derive(Clone)]
pub struct Model<'a> {
    pub program: &'a Program,
    pub statements: Vec<Statement>,
    pub arrays: Vec<Array>,
    /// How many dimensions the original order has.
    pub time_dimensions: usize,
    /// The variables that must be within [`crate::index::LIMIT`].
    pub parameters: BTreeSet<String>,
    /// Further parameters, each the product of expressions in earlier ones.
    pub products: Vec<(String, [Index; 2])>,
    /// What the types and that limit say of the parameters.
    pub known: Set,
    /// The parameters for which the model is not true.
    pub violations: Set,
    /// Each counter that is used afterwards: whether it is set, and its last value.
    pub counters: Vec<(VariableId, [Index; 2])>,
    /// The pointers that the region follows before anything else.
    pub valid_pointers: BTreeSet<usize>,
    /// The loops that are part of one statement, and why.
    pub opaque_loops: BTreeMap<usize, Refusal>,
}

/// A loop around a statement.
#[derive(Clone)]
pub struct Counter {
    pub name: String,
    pub at: Position,
    /// Its place in the text, among all loops and statements.
    number: usize,
    descends: bool,
}

/// One or more of the source's statements that always run together. That at position 3 is `S3`.
#[derive(Clone)]
pub struct Statement {
    pub at: Position,
    /// Empty if it has no effect.
    pub body: Vec<Stmt>,
    pub counters: Vec<Counter>,
    /// Which of the region's outermost statements it is in.
    pub nest: usize,
    pub domain: Set,
    /// When each instance originally runs.
    pub order: Map,
    pub accesses: Vec<Access>,
    /// The array that each variable means here, unless it is a scalar passed by value.
    pub bindings: BTreeMap<VariableId, usize>,
    pub last_writes: Vec<LastWrite>,
}

#[derive(Clone)]
pub struct Access {
    pub array: usize,
    /// From instances to elements.
    pub relation: Map,
    pub writes: bool,
    /// Whether every pair in the relation happens.
    pub is_certain: bool,
    /// Whether the elements that it may reach have an end that is known on entry.
    pub is_bounded: bool,
    /// Whether it adds a term to a reduction, and so orders nothing in its nest.
    pub commutes: bool,
    /// As the source has them, if they are known.
    pub subscripts: Option<Vec<Index>>,
}

/// Under the condition, an element of a private copy has the value that the region leaves.
#[derive(Clone)]
pub struct LastWrite {
    pub condition: Index,
    pub private: usize,
    pub original: usize,
    pub subscripts: Vec<Index>,
}

/// Memory, as the model sees it. A scalar has no dimensions. That at position 3 is `A3`.
#[derive(Clone)]
pub struct Array {
    pub variable: VariableId,
    pub name: String,
    /// Those of the variable, with any that were recovered.
    pub sizes: Vec<Option<Index>>,
    /// For a private copy: how many loops have one for each iteration. Their counters come before
    /// the subscripts.
    pub private_depth: Option<usize>,
    /// The greatest offset that the source's arithmetic can reach without wrapping.
    pub offset_limit: Option<i128>,
}

impl Surroundings {
    /// Whether code outside may read what the region leaves in `variable`.
    fn is_used_after(self, variable: &Variable) -> bool {
        let (start, end) = self.span;
        let may_follow = |&at: &usize| at >= end || at < start && self.can_repeat;
        variable.holder != Holder::Region
            && (variable.is_in_memory()
                || !variable.sizes.is_empty()
                || variable.mentions.iter().any(may_follow)
// The model does not see the region itself read a value on entry.
|| self.can_repeat && variable.on_entry.is_some())
    }
}

impl<'a> Model<'a> {
    pub fn new(program: &'a Program, region: &[Stmt], around: Surroundings) -> Result<Self> {
        let (mut model, declared) = walk::Walk::new(program, region, around).finish(region)?;
        model.privatise(&declared, around)?;
        model.check_inner_tables()?;
        Ok(model)
    }

    /// Only the outermost table of pointers is checked at run time, and C lets a `char` overwrite any.
    fn check_inner_tables(&self) -> Result<()> {
        let variable = |access: &Access| &self.program[self.arrays[access.array].variable];
        let stores_bytes =
            |it: &Access| it.writes && variable(it).ty.bytes() == 1 && variable(it).is_pointer;
        match self.accesses().map(variable).find(|it| it.links.len() > 1) {
            Some(deep) if self.accesses().any(stores_bytes) => {
                let why =
                    format!("a `char` that it stores might change a pointer in `{}`", deep.text);
                Err(Refusal::anywhere(&why, "keep the elements in one allocation"))
            }
            _ => Ok(()),
        }
    }

    pub fn order(&self) -> UnionMap {
        self.statements.iter().map(|statement| statement.order.clone()).collect()
    }

    pub fn accesses(&self) -> impl Iterator<Item = &Access> + Clone {
        self.statements.iter().flat_map(|statement| &statement.accesses)
    }

    /// Whether a kernel may find that the run cannot go on: that a read reaches what is written, that
    /// a list of terms is full, or that the order of a minimum's or maximum's terms matters.
    pub fn may_be_abandoned(&self) -> bool {
        let mut may = self.accesses().any(|it| !it.is_bounded);
        for body in self.statements.iter().flat_map(|it| &it.body) {
            may |= body.any(|it| matches!(it, StmtKind::Overflow));
            body.walk_expressions(&mut |it| {
                may |= it.ty.is_float()
                    && matches!(it.kind, ExprKind::Reduce(_, Reduction::Min | Reduction::Max, _));
            });
        }
        may
    }

    /// The writes that each of the chosen arrays' reads may see.
    pub fn flow(&self, chosen: impl Fn(usize) -> bool) -> Flow {
        let accesses = self.accesses().filter(|access| chosen(access.array));
        let reads = relations(accesses.clone().filter(|access| !access.writes));
        self.sources(&reads, accesses.filter(|access| access.writes))
    }

    /// Enough of the pairs of instances that must stay in order to imply the rest.
    pub fn dependences(&self, statements: &[usize]) -> UnionMap {
        let all = statements.iter().flat_map(|&statement| &self.statements[statement].accesses);
        let all = all.filter(|access| !access.commutes);
        let is_written = |array| all.clone().any(|access| access.writes && access.array == array);
        let all = all.clone().filter(|access| is_written(access.array));
        let (writes, reads) =
            (all.clone().filter(|it| it.writes), all.clone().filter(|it| !it.writes));
        let after_writes = self.sources(&relations(reads), writes.clone()).get_may_dependence();
        let before_writes = self.sources(&relations(writes), all).get_may_dependence();
        after_writes.union(&before_writes).coalesce()
    }

    /// Only a certain write hides what came before it.
    fn sources<'b>(&self, sinks: &UnionMap, sources: impl Iterator<Item = &'b Access>) -> Flow {
        let (hiding, others): (Vec<_>, Vec<_>) = sources.partition(|it| it.writes && it.is_certain);
        let info = AccessInfo::from_sink(sinks).set_schedule_map(&self.order());
        info.set_must_source(&relations(hiding)).set_may_source(&relations(others)).compute_flow()
    }
}

impl Statement {
    pub fn counter_names(&self) -> Vec<String> {
        names(&self.counters)
    }

    /// Some of its instances as a condition on its counters.
    pub fn condition(&self, instances: &Set) -> Set {
        instances.reset_tuple_id().bind(&MultiId::new("", &self.counter_names()))
    }
}

fn names(counters: &[Counter]) -> Vec<String> {
    counters.iter().map(|counter| counter.name.clone()).collect()
}

pub fn relations<'a>(accesses: impl IntoIterator<Item = &'a Access>) -> UnionMap {
    accesses.into_iter().map(|access| access.relation.clone()).collect::<UnionMap>().coalesce()
}

/// The differences in time between the two ends of some pairs of instances.
pub struct Distances(Set, usize);

impl Distances {
    /// Pairs that `time` does not cover are left out.
    pub fn new(pairs: &UnionMap, time: &UnionMap, dimensions: usize) -> Self {
        let space = Map::picking(dimensions, []).domain().get_space();
        Self(pairs.apply_domain(time).apply_range(time).deltas().extract_set(&space), dimensions)
    }

    /// Those that are zero in the first `count` dimensions.
    pub fn within(&self, count: usize) -> Self {
        Self(self.0.intersect(&self.zero_in(0..count)), self.1)
    }

    pub fn are_zero_in(&self, dimensions: impl IntoIterator<Item = usize>) -> isl::Result<bool> {
        self.0.is_subset(&self.zero_in(dimensions))
    }

    /// Whether every pair's second end is the later.
    pub fn are_positive(&self) -> isl::Result<bool> {
        self.0.lex_le_set(&self.zero_in(0..self.1)).is_empty()
    }

    fn zero_in(&self, dimensions: impl IntoIterator<Item = usize>) -> Set {
        let mut tuple: Vec<_> = (0..self.1).map(|position| format!("d{position}")).collect();
        dimensions.into_iter().for_each(|position| tuple[position] = "0".into());
        Set::parse(&format!("{{ [{}] }}", tuple.join(", ")))
    }
}

/// From the counters, to the original time of what has this number inside their loops.
fn original_time(counters: &[Counter], number: usize, dimensions: usize) -> Vec<String> {
    let mut time = Vec::new();
    for (depth, counter) in counters.iter().enumerate() {
        let sign = if counter.descends { "-" } else { "" };
        time.extend([counter.number.to_string(), format!("{sign}d{depth}")]);
    }
    time.push(number.to_string());
    time.resize(dimensions, "0".into());
    time
}

fn array_name(array: usize) -> String {
    format!("A{array}")
}

/// A map from anonymous tuples, made to start from the instances in `domain`.
pub fn from_instances(map: &Map, domain: &Set) -> Map {
    domain.identity().reset_tuple_id(Dim::Out).apply_range(map)
}
