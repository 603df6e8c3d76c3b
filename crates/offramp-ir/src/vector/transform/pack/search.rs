//! Finds packs: from the shuffles that take a load apart, on to what uses them and what that needs.

use std::collections::{BTreeMap, VecDeque};

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::graph::{Graph, Kind};
use crate::vector::{Kernel, Op, Value, Values};

/// So many users of a value are looked at, which bounds the time.
const MAX_USERS: usize = 64;

/// Sets of shuffles in which each takes the neighbours of the lanes that the one before takes.
pub fn seeds(kernel: &Kernel) -> Vec<Values> {
    let (mut numbers, mut families) =
        (FxHashMap::default(), Vec::<(u16, BTreeMap<u16, Value>)>::new());
    kernel.walk(|inst| {
        let Op::Shuffle(lanes) = &inst.op else { return };
        let steps = Vec::from_iter(lanes.iter().map(|lane| lane.wrapping_sub(lanes[0])));
        let spread = steps.iter().fold(0, |all, step| all | step);
        if spread != 0 && spread % 2 == 0 {
            let number = *numbers.entry((&inst.args, steps)).or_insert_with(|| {
                families.push((if spread % 4 == 0 { 4 } else { 2 }, BTreeMap::new()));
                families.len() - 1
            });
            families[number].1.insert(lanes[0], inst.results[0]);
        }
    });
    let mut seeds = Vec::new();
    for (most, mut family) in families {
        while let Some((&first, _)) = family.first_key_value() {
            let length = (0..most).take_while(|step| family.contains_key(&(first + step))).count();
            let members =
                (first..first + (1 << length.ilog2())).filter_map(|it| family.remove(&it));
            seeds.push(Values::from_iter(members));
        }
    }
    seeds.retain(|members| members.len() > 1);
    seeds
}

#[derive(Default)]
pub struct Packs {
    all: Vec<Values>,
    numbers: SecondaryMap<Value, Option<usize>>,
}

impl Packs {
    /// `None` if nothing joins the seeds.
    pub fn grow(graph: &Graph, seeds: Vec<Values>) -> Option<Self> {
        let mut packs = Self::default();
        let mut pending = VecDeque::from_iter(seeds.into_iter().filter(|it| packs.add(graph, it)));
        let seeds = packs.all.len();
        while let Some(members) = pending.pop_front() {
            pending.extend(graph.operands(&members).filter(|it| packs.add(graph, it)));
            for &user in graph.users[members[0]].iter().take(MAX_USERS) {
                pending
                    .extend(packs.peers(graph, &members, user).filter(|it| packs.add(graph, it)));
            }
        }
        (packs.all.len() > seeds).then_some(packs)
    }

    pub fn of(&self, value: Value) -> Option<&Values> {
        self.numbers[value].map(|number| &self.all[number])
    }

    fn add(&mut self, graph: &Graph, members: &Values) -> bool {
        let fits = |(index, &member): (usize, &Value)| {
            self.are_alike(graph, members[0], member)
                && !members[..index].contains(&member)
                && !graph.sources[member].iter().any(|it| *it != member && members.contains(it))
        };
        let is_new = members.iter().enumerate().all(fits);
        if is_new {
            members.iter().for_each(|&member| self.numbers[member] = Some(self.all.len()));
            self.all.push(members.clone());
        }
        is_new
    }

    fn are_alike(&self, graph: &Graph, a: Value, b: Value) -> bool {
        let is_free = self.numbers[a].is_none() && self.numbers[b].is_none();
        is_free && graph.kinds[a].is_some() && graph.kinds[a] == graph.kinds[b]
    }

    /// For each member, what does with it as `user` does with the first.
    fn peers(&self, graph: &Graph, members: &[Value], user: Value) -> Option<Values> {
        let position = graph.sources[user].iter().position(|&it| it == members[0])?;
        let is_arithmetic = matches!(graph.kinds[user]?, Kind::Lanewise(..));
        let peer = |(index, &member): (usize, &Value)| {
            let likeness = |(&a, &b): (&Value, &Value)| match self.of(a) {
                Some(pack) if pack[0] == a && pack.get(index) == Some(&b) => Some(1),
                _ if a == b => Some(1),
                _ => (self.are_alike(graph, a, b) || !is_arithmetic).then_some(0),
            };
            let scored = graph.users[member].iter().take(MAX_USERS).filter_map(|&other| {
                let sources = &graph.sources[other];
                let fits = self.are_alike(graph, user, other) && sources[position] == member;
                let pairs = fits.then(|| graph.sources[user].iter().zip(sources))?;
                Some((other, pairs.map(likeness).sum::<Option<i32>>()?))
            });
            scored.min_by_key(|&(_, score)| -score).map(|(other, _)| other)
        };
        [Some(user)].into_iter().chain(members.iter().enumerate().skip(1).map(peer)).collect()
    }
}
