//! Moving lanes. A shuffle is composed with those that made its sources, so no source is a shuffle.

use std::ops::Range;

use smallvec::SmallVec;

use super::Builder;
use crate::vector::{Op, Type, Value, Values};

/// A value, and one of its lanes.
pub type Pick = (Value, usize);

impl Builder {
    /// Picks `lanes` of the `sources`, which lie end to end.
    pub fn shuffle(&self, sources: &[Value], lanes: impl IntoIterator<Item = usize>) -> Value {
        let all = Vec::from_iter(sources.iter().flat_map(|&source| self.picks(source)));
        self.pick(&Vec::from_iter(lanes.into_iter().map(|lane| all[lane])))
    }

    /// Where each lane of a value comes from.
    pub fn picks(&self, value: Value) -> Vec<Pick> {
        let own = |value| (0..self.lanes(value)).map(move |lane| (value, lane));
        let Some(expression) = self.expression(value) else { return own(value).collect() };
        let Op::Shuffle(lanes) = &expression.op else { return own(value).collect() };
        let all = Vec::from_iter(expression.args.iter().flat_map(|&source| own(source)));
        lanes.iter().map(|&lane| all[usize::from(lane)]).collect()
    }

    /// Where one lane of a value comes from.
    pub(super) fn lane(&self, value: Value, lane: usize) -> Pick {
        let is_shuffle = self.expression(value).is_some_and(|it| matches!(it.op, Op::Shuffle(_)));
        if is_shuffle { self.picks(value)[lane] } else { (value, lane) }
    }

    /// The vector of these lanes, which must be of values that are no shuffles.
    pub fn pick(&self, picks: &[Pick]) -> Value {
        let (first, element) = (picks[0].0, self.ty(picks[0].0).element());
        if picks.iter().copied().eq((0..self.lanes(first)).map(|lane| (first, lane))) {
            return first;
        }
        let known =
            Vec::from_iter(picks.iter().map(|&(from, lane)| self.constant_lane(from, lane)));
        // All constants go into one, each in the lane that it is wanted in.
        let constants = known.iter().flatten().next().map(|&filler| {
            self.constants(element, known.iter().map(|bits| bits.unwrap_or(filler)))
        });
        if let Some(constants) = constants.filter(|_| known.iter().all(Option::is_some)) {
            return constants;
        }
        let (mut sources, mut starts, mut end) = (Values::new(), SmallVec::<[usize; 4]>::new(), 0);
        let lanes = picks.iter().zip(&known).enumerate().map(|(position, (&pick, bits))| {
            let (source, lane) = bits.and(constants).map_or(pick, |all| (all, position));
            let index = sources.iter().rposition(|&other| other == source).unwrap_or_else(|| {
                sources.push(source);
                starts.push(end);
                end += self.lanes(source);
                sources.len() - 1
            });
            u16::try_from(starts[index] + lane).expect("sources have fewer lanes than that")
        });
        let op = Op::Shuffle(lanes.collect());
        self.value(op, &sources, Type::vector(element, picks.len()))
    }

    pub fn slice(&self, vector: Value, lanes: Range<usize>) -> Value {
        self.shuffle(&[vector], lanes)
    }

    pub fn extract(&self, vector: Value, lane: usize) -> Value {
        self.shuffle(&[vector], [lane])
    }

    pub fn splat(&self, scalar: Value, lanes: usize) -> Value {
        self.shuffle(&[scalar], std::iter::repeat_n(0, lanes))
    }

    pub fn concatenate(&self, parts: &[Value]) -> Value {
        self.shuffle(parts, 0..parts.iter().map(|&part| self.lanes(part)).sum())
    }

    /// The first lane of each vector, then the second of each, and so on.
    pub fn interleave(&self, vectors: &[Value]) -> Value {
        let (count, lanes) = (vectors.len(), self.lanes(vectors[0]));
        self.shuffle(vectors, (0..count * lanes).map(|at| at % count * lanes + at / count))
    }

    /// The `count` vectors that were interleaved.
    pub fn deinterleave(&self, vector: Value, count: usize) -> Vec<Value> {
        let part = |first| self.shuffle(&[vector], (first..self.lanes(vector)).step_by(count));
        (0..count).map(part).collect()
    }

    /// See [`Op::Permute`].
    pub fn permute(&self, table: Value, indices: Value) -> Value {
        let (length, lanes) = (self.lanes(table), self.lanes(indices));
        let known = |lane| Some(self.constant_lane(indices, lane)? as usize % length);
        if let Some(known) = (0..lanes).map(known).collect::<Option<Vec<_>>>() {
            return self.shuffle(&[table], known);
        }
        match (self.as_scalar(table), self.as_scalar(indices)) {
            (Some(scalar), _) => self.splat(scalar, lanes),
            (_, Some(index)) if lanes > 1 => self.splat(self.permute(table, index), lanes),
            _ => self.value(Op::Permute, &[table, indices], self.ty(table).with_lanes(lanes)),
        }
    }

    /// The scalar that is in all its lanes, if there is one already.
    pub fn as_scalar(&self, value: Value) -> Option<Value> {
        let ty = self.ty(value);
        if !ty.is_vector() {
            return Some(value);
        } else if let Some(bits) = self.as_constant(value) {
            return Some(self.constant(ty.element(), bits));
        }
        let expression = self.expression(value).filter(|it| matches!(it.op, Op::Shuffle(_)))?;
        let &[source] = &expression.args[..] else { return None };
        (self.lanes(source) == 1).then_some(source)
    }
}
