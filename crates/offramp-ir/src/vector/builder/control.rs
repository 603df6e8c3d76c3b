//! Branches, loops and the other instructions that hold regions.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::variables::Change;
use super::{Builder, Variable};
use crate::vector::{Case, Element, Op, Region, Type, Value};

/// How one round of a loop ends.
pub struct Round {
    pub again: Value,
    /// The parameters of the next round.
    pub next: Vec<Value>,
    /// What the loop gives if this was the last.
    pub results: Vec<Value>,
}

impl Builder {
    /// Builds a region with parameters of these types. `body` returns what it yields.
    fn region(
        &self,
        types: &[Type],
        repeats: bool,
        body: impl FnOnce(&[Value]) -> Vec<Value>,
    ) -> (Region, BTreeMap<Variable, Change>) {
        let params = {
            let state = &mut *self.0.borrow_mut();
            state.open.push((state.is_open.len(), Region::default()));
            state.is_open.push(true);
            state.variables.open(repeats);
            // A later store of one round comes before a load of the next.
            state.epoch += u32::from(repeats);
            let params = Vec::from_iter(types.iter().map(|&ty| state.define(ty)));
            state.open.last_mut().expect("it was just opened").1.params = params.clone();
            params
        };
        let yields = body(&params);
        let state = &mut *self.0.borrow_mut();
        let (number, region) = state.open.pop().expect("it is still open");
        state.is_open[number] = false;
        (Region { yields, ..region }, state.variables.close())
    }

    /// A region that may run several times, and carries nothing from one time to the next.
    fn plain_region(&self, types: &[Type], body: impl FnOnce(&[Value]) -> Vec<Value>) -> Region {
        let (region, changes) = self.region(types, true, body);
        assert!(changes.is_empty(), "only branches and loops may use variables from outside");
        region
    }

    fn hold(&self, op: Op, args: &[Value], types: &[Type], regions: Vec<Region>) -> Vec<Value> {
        self.0.borrow_mut().push(op, args, types, regions)
    }

    fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    /// Adds the next of the kernel's entries.
    pub fn entry(&self, types: &[Type], body: impl FnOnce(&[Value])) {
        let region = self.plain_region(types, |params| {
            body(params);
            Vec::new()
        });
        self.0.borrow_mut().kernel.entries.push(region);
    }

    pub fn when(&self, condition: Value, expected: Option<bool>, then: impl FnOnce()) {
        let mut then = Some(then);
        self.choose(condition, expected, |holds| {
            then.take_if(|_| holds).into_iter().for_each(|then| then());
            Vec::new()
        });
    }

    /// Emits `side(true)` and `side(false)` as the two sides of a branch, and merges their values.
    pub fn choose(
        &self,
        condition: Value,
        expected: Option<bool>,
        mut side: impl FnMut(bool) -> Vec<Value>,
    ) -> Vec<Value> {
        let assumed = self.0.borrow().assumed.get(&condition).copied();
        if let Some(holds) = assumed.or(self.as_constant(condition).map(|bits| bits != 0)) {
            return side(holds);
        }
        let sides = [true, false].map(|holds| {
            self.0.borrow_mut().assumed.insert(condition, holds);
            self.region(&[], false, |_| side(holds))
        });
        self.0.borrow_mut().assumed.remove(&condition);

        let changed = BTreeSet::from_iter(sides.iter().flat_map(|(_, it)| it.keys().copied()));
        let mut regions = sides.map(|(mut region, changes)| {
            let after = |&it| changes.get(&it).map_or_else(|| self.get(it), |change| change.after);
            region.yields.extend(changed.iter().map(after));
            region
        });
        let [then, otherwise] = regions.each_mut().map(|it| std::mem::take(&mut it.yields));
        let pairs = Vec::from_iter(then.into_iter().zip(otherwise).map(|(a, b)| [a, b]));
        let [yes, no] = [true, false].map(|holds| self.truth(holds));
        let mut merged = FxHashMap::from_iter([([yes, no], None), ([no, yes], None)]);
        for &pair in pairs.iter().filter(|[a, b]| a != b) {
            merged.entry(pair).or_insert_with(|| {
                regions.iter_mut().zip(pair).for_each(|(region, value)| region.yields.push(value));
                Some(regions[0].yields.len() - 1)
            });
        }
        let types = self.types(&regions[0].yields);
        let results = self.hold(Op::If(expected), &[condition], &types, regions.into());
        let result = |pair: &[Value; 2]| match merged.get(pair) {
            None => pair[0],
            Some(None) if pair[0] == yes => condition,
            Some(None) => self.not(condition),
            Some(&Some(index)) => {
                self.0.borrow_mut().facts[results[index]].choice = Some((condition, *pair));
                results[index]
            }
        };
        let mut values = Vec::from_iter(pairs.iter().map(result));
        let of_variables = values.split_off(values.len() - changed.len());
        changed.into_iter().zip(of_variables).for_each(|(it, value)| self.set(it, value));
        values
    }

    /// What a value is, given that a condition `holds` or not.
    fn given(&self, mut value: Value, condition: Value, holds: bool) -> Value {
        if value == condition {
            return self.truth(holds);
        }
        let (condition, holds) =
            self.negated(condition).map_or((condition, holds), |it| (it, !holds));
        let state = self.0.borrow();
        while let Some((_, sides)) = state.facts[value].choice.filter(|it| it.0 == condition)
            && state.is_in_scope(sides[usize::from(!holds)])
        {
            value = sides[usize::from(!holds)];
        }
        value
    }

    /// A loop that carries only variables. `body` tells whether to run it again.
    pub fn do_while(&self, body: impl FnOnce() -> Value) {
        self.iterate(&[], |_| Round { again: body(), next: Vec::new(), results: Vec::new() });
    }

    /// A loop whose parameters start as `first`. Returns its results.
    pub fn iterate(&self, first: &[Value], body: impl FnOnce(&[Value]) -> Round) -> Vec<Value> {
        let (mut variables, mut results) = (Vec::new(), Vec::new());
        let (mut region, changes) = self.region(&self.types(first), true, |params| {
            let Round { again, mut next, results: mut last } = body(params);
            variables = {
                let state = self.0.borrow();
                let added = &state.open[state.open.len() - 1].1.params[first.len()..];
                added.iter().filter_map(|&param| state.facts[param].variable).collect()
            };
            for &variable in &variables {
                next.push(self.get(variable));
                last.push(self.get(variable));
            }
            results = last.into_iter().map(|value| self.given(value, again, false)).collect();
            let next = next.into_iter().map(|value| self.given(value, again, true));
            [again].into_iter().chain(next).collect()
        });
        let before = variables.iter().map(|variable| changes[variable].before);
        let args = Vec::from_iter(first.iter().copied().chain(before));

        // What never changes is what it was before, and a shuffle can wait until the loop has ended.
        let steady = (region.params.iter().zip(&region.yields[1..]).zip(&args))
            .filter_map(|((param, next), &arg)| (param == next).then_some((*param, arg)));
        let mut outside = FxHashMap::from_iter(steady);
        let picks = Vec::from_iter(results.iter().map(|&result| self.picks(result)));
        let mut seen = BTreeSet::new();
        let sources = picks.iter().flatten().map(|&(source, _)| source);
        let inside = Vec::from_iter(sources.filter(|&source| {
            seen.insert(source)
                && !outside.contains_key(&source)
                && !self.0.borrow().is_in_scope(source)
        }));
        region.yields.extend(&inside);
        let exported = self.hold(Op::Loop, &args, &self.types(&inside), vec![region]);
        outside.extend(inside.into_iter().zip(exported));
        let mut results = Vec::from_iter(picks.iter().map(|picks| {
            let lane = |&(source, lane)| self.lane(*outside.get(&source).unwrap_or(&source), lane);
            self.pick(&Vec::from_iter(picks.iter().map(lane)))
        }));

        let of_variables = results.split_off(results.len() - variables.len());
        variables.into_iter().zip(of_variables).for_each(|(it, value)| self.set(it, value));
        results
    }

    /// See [`Op::Repeat`].
    pub fn repeat(&self, count: Value, body: impl FnOnce(Value)) {
        if self.as_constant(count) == Some(1) {
            return body(self.i32(0));
        }
        let region = self.plain_region(&[Element::I32.into()], |params| {
            body(params[0]);
            Vec::new()
        });
        self.hold(Op::Repeat, &[count], &[], vec![region]);
    }

    /// See [`Op::EachLane`]. `body` gets the lane and its share of each input. A scalar is every lane's.
    pub fn each_lane(
        &self,
        is_rare: bool,
        mask: Value,
        inputs: &[Value],
        body: impl FnOnce(Value, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let lanes = self.lanes(mask);
        let vectors = inputs.iter().copied().filter(|&input| self.as_scalar(input).is_none());
        let args = Vec::from_iter([mask].into_iter().chain(vectors));
        let share = |&vector: &Value| self.ty(vector).with_lanes(self.lanes(vector) / lanes);
        let types = [Element::I32.into()].into_iter().chain(args[1..].iter().map(share));
        let region = self.plain_region(&Vec::from_iter(types), |params| {
            let mut shares = params[1..].iter().copied();
            let of_input = |&input: &Value| match self.as_scalar(input) {
                Some(scalar) => self.splat(scalar, self.lanes(input).div_ceil(lanes)),
                None => shares.next().expect("each vector has a parameter"),
            };
            body(params[0], &Vec::from_iter(inputs.iter().map(of_input)))
        });
        let whole = |&share: &Value| self.ty(share).with_lanes(self.lanes(share) * lanes);
        let types = Vec::from_iter(region.yields.iter().map(whole));
        self.hold(Op::EachLane(is_rare), &args, &types, vec![region])
    }

    /// See [`Op::Switch`]. `case` builds the one at a position, and gives the next number and its onward cases.
    pub fn switch(
        &self,
        selector: Value,
        numbers: &[u32],
        mut case: impl FnMut(usize) -> (Value, Vec<u32>),
    ) {
        let build = |(position, &number): (usize, &u32)| {
            let mut onward = Vec::new();
            let region = self.plain_region(&[], |_| {
                let next;
                (next, onward) = case(position);
                vec![next]
            });
            (Case { number, onward }, region)
        };
        let (cases, regions): (Vec<_>, _) = numbers.iter().enumerate().map(build).unzip();
        self.hold(Op::Switch(cases.into()), &[selector], &[], regions);
    }
}
