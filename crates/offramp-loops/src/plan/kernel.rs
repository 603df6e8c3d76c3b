//! Mapping the parallel dimensions of a group of statements to blocks and threads.
//!
//! Up to three dimensions are spread over threads, and each thread runs the others as loops. A warp
//! walks along part of one *row*: the values of x for one y and z. So only the end of a row needs a
//! test that differs between lanes, and a block is a tile whose rows share what they load.

use std::collections::BTreeMap;

use super::schedule::{Group, Schedule};
use super::strides::{Stride, stride, successor};
use super::{Bounds, Storage, pick, varies};
use crate::index::{Code, Index, Op};
use crate::model::{Model, from_instances};
use crate::native::isl::{self, Dim, Map, MultiId, Set};

pub const WARP: u32 = 32;

/// What a point's coordinates are called.
const AXES: [&str; 3] = ["x", "y", "z"];

pub struct KernelPlan {
    /// When each of its statements' instances runs.
    pub times: BTreeMap<usize, Map>,
    /// The host runs this many dimensions, and passes the counters of those that are loops.
    outer: usize,
    pub host_loops: Vec<usize>,
    /// The dimension for each of [`AXES`] that is used.
    pub axes: Vec<usize>,
    pub tile: Tile,
    /// The points of one launch, and those of one row.
    pub points: Bounds,
    pub row: Bounds,
    /// What is done at one point.
    pub code: Vec<Code>,
}

/// What a block covers.
#[derive(Clone, Copy)]
pub struct Tile {
    /// Each takes another row, or the next part of the same if there is only one.
    pub warps: u32,
    /// The most points that a warp should take. The runtime chooses how many it does.
    pub longest_walk: u32,
}

/// What became of a loop.
#[derive(Clone, Copy)]
pub enum Role {
    Host,
    Axis(&'static str),
    /// It is combined with others before it is spread over threads.
    Skewed,
    Thread,
}

impl KernelPlan {
    pub fn new(model: &Model<'_>, schedule: &Schedule, group: Group) -> isl::Result<Self> {
        let Group { statements, outer, mut parallel } = group;
        let mut times: BTreeMap<_, _> =
            statements.iter().map(|it| (*it, schedule.times[it].clone())).collect();
        if let Some((x, is_reversed)) = best_x(model, &times, outer, &parallel)? {
            let sign = |at| if is_reversed && at == x { "-" } else { "" };
            let turn = (0..schedule.dimensions).map(|at| format!("{}d{at}", sign(at)));
            let turn = Map::from_tuple(schedule.dimensions, turn);
            times.values_mut().for_each(|time| *time = time.apply_range(&turn));
            parallel.retain(|&dimension| dimension != x);
            parallel.push(x);
        }
        let axes: Vec<_> = parallel.into_iter().rev().take(AXES.len()).collect();

        let points = all_points(&times);
        let mut host_loops = Vec::new();
        for dimension in 0..outer {
            host_loops.extend(points.fixed(dimension)?.is_none().then_some(dimension));
        }
        let names = |names: &[&str]| names.iter().map(|&it| it.into()).collect::<Vec<String>>();
        let counters = counter_names(host_loops.len());
        let coordinates = [counters.clone(), names(&AXES[..axes.len()])].concat();
        let fixed = [&host_loops[..], &axes].concat();
        let at_point =
            |time: &Map| Ok(pick(time, fixed.clone())?.bind_range(&MultiId::new("", &coordinates)));
        let inhabited = at_point(&points.identity())?.params().coalesce();
        let over = |count| {
            let set = inhabited.unbind_params(&MultiId::new("", &names(&AXES[..count])));
            Bounds::around(&set, &Set::always())
        };
        let (points, mut row) = (over(axes.len())?, over(axes.len().min(1))?);

        let mut known = row.is_inhabited.to_set();
        for [first, last] in row.ranges.iter().cloned() {
            known = known.subtract(&Index::name(AXES[0]).is_outside(first, last).to_set());
        }
        let own = times.values().map(|time| Ok(time.intersect_domain(&at_point(time)?)));
        let code = Code::generate(&own.collect::<isl::Result<_>>()?, &known.hull())?;
        // A launch walks from each row's start, as far as `points` are wide. Both are only estimates,
        // so a row may seem to start too early for that.
        if let ([[first, _]], [[least, most], ..]) = (&mut row.ranges[..], &points.ranges[..]) {
            let reach = first.clone().with(Op::Add, most.clone()).with(Op::Sub, least.clone());
            let missed = Index::name(AXES[0]).is_outside(first.clone(), reach).to_set();
            if !inhabited.intersect(&missed).is_empty()? {
                *first = first.clone().with(Op::Max, least.clone());
            }
        }
        let tile = Tile { warps: 1, longest_walk: 1 };
        let mut kernel = Self { times, outer, host_loops, axes, tile, points, row, code };
        kernel.tile = kernel.choose_tile(model)?;
        Ok(kernel)
    }

    fn choose_tile(&self, model: &Model<'_>) -> isl::Result<Tile> {
        let Some(&x) = self.axes.first() else { return Ok(self.tile) };
        let (mut is_long, mut is_scattered) = (has_loops(&self.code), false);
        for (&statement, time) in &self.times {
            let (statement, successor) =
                (&model.statements[statement], successor(time, &self.fixed_in_thread(), x)?);
            is_long |= statement.body.iter().any(|it| !it.loops().is_empty());
            for access in
                statement.accesses.iter().filter(|it| !model.arrays[it.array].sizes.is_empty())
            {
                is_scattered |= stride(access, &successor)? == Stride::Far;
            }
        }
        let (warps, longest_walk) = match self.axes.len() {
            // There must be blocks enough for every core.
            1 if is_long => (2, WARP),
            1 => (4, 2048),
            // The rows reuse what their loops load, or the other elements of its cache lines.
            _ if is_long => (16, WARP),
            _ if is_scattered => (16, 128),
            _ => (8, 2048),
        };
        Ok(Tile { warps, longest_walk })
    }

    /// Whether running a point twice gives what running it once does.
    pub fn is_idempotent(&self, model: &Model<'_>, storage: &[Storage]) -> bool {
        let accesses = self.times.keys().flat_map(|&it| &model.statements[it].accesses);
        let in_memory = accesses.filter(|it| !matches!(storage[it.array], Storage::Register));
        let is_read = |array| in_memory.clone().any(|it| !it.writes && it.array == array);
        !in_memory.clone().any(|it| it.writes && is_read(it.array))
    }

    pub fn block(&self) -> [u32; 3] {
        [if self.axes.is_empty() { 1 } else { WARP }, self.tile.warps, 1]
    }

    /// The names of the counters that the host passes.
    pub fn counters(&self) -> Vec<String> {
        counter_names(self.host_loops.len())
    }

    /// The dimensions that one thread of one launch has a single value of.
    pub fn fixed_in_thread(&self) -> Vec<usize> {
        [&self.host_loops[..], &self.axes].concat()
    }

    /// The values of the host's counters at which it is launched.
    pub fn launches(&self) -> isl::Result<Set> {
        Ok(pick(&all_points(&self.times).identity(), self.host_loops.clone())?.range().coalesce())
    }

    /// The threads of all launches.
    pub fn all_threads(&self) -> isl::Result<Set> {
        Ok(pick(&all_points(&self.times).identity(), self.axes.clone())?.range().coalesce())
    }

    /// From its launches, named after `number`, to their times.
    pub fn launch_order(&self, number: usize) -> Map {
        let points = all_points(&self.times);
        let dimensions = points.dim(Dim::Out).unwrap_or(0);
        let time =
            (0..dimensions).map(|at| if at < self.outer { format!("d{at}") } else { "0".into() });
        let times = points.apply(&Map::from_tuple(dimensions, time)).coalesce();
        let launches = Map::picking(dimensions, self.host_loops.clone()).intersect_domain(&times);
        launches.reverse().named(Dim::In, &format!("K{number}"))
    }

    /// What became of the loop at `level` around a statement.
    pub fn role(&self, model: &Model<'_>, statement: usize, level: usize) -> isl::Result<Role> {
        let (source, time) = (&model.statements[statement], &self.times[&statement]);
        let counter = from_instances(&Map::picking(source.counters.len(), [level]), &source.domain);
        let is_given_by = |dimensions: Vec<usize>| {
            pick(time, dimensions)?.reverse().apply_range(&counter).is_single_valued()
        };
        if !self.host_loops.is_empty() && is_given_by(self.host_loops.clone())? {
            return Ok(Role::Host);
        }
        for (name, &dimension) in AXES.iter().zip(&self.axes) {
            if is_given_by(vec![dimension])? {
                return Ok(Role::Axis(name));
            }
        }
        let is_spread = !self.axes.is_empty() && is_given_by(self.fixed_in_thread())?;
        Ok(if is_spread { Role::Skewed } else { Role::Thread })
    }
}

fn counter_names(count: usize) -> Vec<String> {
    (0..count).map(|position| format!("h{position}")).collect()
}

fn all_points(times: &BTreeMap<usize, Map>) -> Set {
    let points = times.values().map(Map::range).reduce(|all, next| all.union(&next));
    points.unwrap_or_else(Set::never).coalesce()
}

fn has_loops(code: &[Code]) -> bool {
    code.iter().any(|code| match code {
        Code::For { .. } => true,
        Code::If(_, then, otherwise) => has_loops(then) || has_loops(otherwise),
        Code::Run(..) => false,
    })
}

/// The parallel dimension in which neighbours touch the closest memory, and whether it should run
/// backwards. Each loop around a statement makes it count for much more.
fn best_x(
    model: &Model<'_>,
    times: &BTreeMap<usize, Map>,
    outer: usize,
    parallel: &[usize],
) -> isl::Result<Option<(usize, bool)>> {
    let (host, mut choices): (Vec<_>, _) = ((0..outer).collect(), Vec::new());
    let held = [&host[..], parallel].concat();
    for &dimension in parallel.iter().rev() {
        let mut costs = [0.0, 0.0];
        for (&statement, time) in times {
            let statement = &model.statements[statement];
            let weight = 64f64.powi(statement.counters.len() as i32);
            if !varies(time, &host, dimension)? {
                costs = costs.map(|cost| cost + 32.0 * weight);
                continue;
            }
            let successor = successor(time, &held, dimension)?;
            let arrays =
                statement.accesses.iter().filter(|it| !model.arrays[it.array].sizes.is_empty());
            for access in arrays {
                let [forward, backward] = match stride(access, &successor)? {
                    Stride::Zero => [0.0, 0.0],
                    Stride::Forward => [1.0, 2.0],
                    Stride::Backward => [2.0, 1.0],
                    Stride::Near => [4.0, 4.0],
                    Stride::Far => [8.0, 8.0],
                };
                costs = [costs[0] + weight * forward, costs[1] + weight * backward];
            }
        }
        let penalty = if is_narrow(times, dimension)? { 16.0 } else { 1.0 };
        choices.extend([false, true].map(|it| (costs[usize::from(it)] * penalty, (dimension, it))));
    }
    Ok(choices.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, choice)| choice))
}

/// Whether a dimension never has enough values to fill much of a warp, like a colour's channels.
fn is_narrow(times: &BTreeMap<usize, Map>, dimension: usize) -> isl::Result<bool> {
    let values = pick(&all_points(times).identity(), [dimension])?.range();
    values.lex_le_set(&values).deltas().is_subset(&Set::parse("{ [d] : d < 8 }"))
}
