//! Random numbers in bulk.
//!
//! A generator is a sequence of 32-bit words. A call fills its output with the next words, and then
//! turns them into its distribution in place, so an element takes as many words as it has room for.

mod distributions;
mod engines;
mod jumps;
mod sobol;

use std::sync::Arc;

pub use distributions::Distribution;
use engines::{Mrg, Xorwow, philox};
use offramp_backend::Address;
use offramp_backend::native::{Failure, Memory};
use parking_lot::Mutex;
pub use sobol::{MOST_DIMENSIONS, direction_vectors, scramble_constant};

use crate::operand::Operand;
use crate::view::View;
use crate::{Format, Matrix, Work};

/// Consecutive words of XORWOW and MRG32k3a come from so many subsequences in turn.
const ROUND: usize = 4096;
/// An item has so many of them.
const GROUP: usize = 256;
/// Philox gives four words from each of so many subsequences in turn.
const PHILOX_SUBSEQUENCES: u64 = 1 << 16;

/// A kind of generator.
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Engine {
    Xorwow,
    Mrg32k3a,
    Philox,
    Sobol { is_wide: bool, is_scrambled: bool },
}

/// A generator from one seed and offset on. It advances when work runs, so each launch of a graph gets new numbers.
pub struct Sequence {
    engine: Engine,
    seed: u64,
    dimensions: usize,
    groups: [Mutex<Group>; ROUND / GROUP],
}

struct Group {
    /// The place in the sequence of the next call's first word.
    position: u64,
    /// The states of its subsequences, once it has run.
    lanes: Lanes,
}

enum Lanes {
    None,
    Xorwow(Vec<Xorwow>),
    Mrg(Vec<Mrg>),
}

impl Sequence {
    /// `dimensions` matters only to Sobol, and `seed` to the others.
    pub fn new(engine: Engine, seed: u64, offset: u64, dimensions: usize) -> Arc<Self> {
        let groups =
            std::array::from_fn(|_| Mutex::new(Group { position: offset, lanes: Lanes::None }));
        Arc::new(Self { engine, seed, dimensions, groups })
    }

    /// Writes those of the next words that come from the subsequences of one group.
    fn fill(&self, number: usize, words: View<'_, i32>) {
        let Group { position, lanes } = &mut *self.groups[number].lock();
        let (start, own) = (*position, number * GROUP..(number + 1) * GROUP);
        *position = start.wrapping_add(words.rows() as u64);
        let phase = (start % ROUND as u64) as usize;
        // How many words each subsequence has given before the start.
        let taken =
            own.clone().map(|lane| (lane as u64, start / ROUND as u64 + u64::from(lane < phase)));
        match (self.engine, &*lanes) {
            (Engine::Xorwow, Lanes::None) => {
                *lanes = Lanes::Xorwow(
                    taken.map(|(lane, at)| Xorwow::new(self.seed, lane, at)).collect(),
                )
            }
            (Engine::Mrg32k3a, Lanes::None) => {
                *lanes = Lanes::Mrg(taken.map(|(lane, at)| Mrg::new(self.seed, lane, at)).collect())
            }
            _ => {}
        }
        for round in (0..phase + words.rows()).step_by(ROUND) {
            let slots = (round + own.start).max(phase)..(round + own.end).min(phase + words.rows());
            let (lane, mut block) = (|slot: usize| slot % GROUP, [0; 4]);
            for slot in slots.clone() {
                let word = match lanes {
                    Lanes::Xorwow(all) => all[lane(slot)].next(),
                    Lanes::Mrg(all) => all[lane(slot)].next(),
                    Lanes::None => {
                        let at = start.wrapping_add((slot - phase) as u64);
                        if at.is_multiple_of(4) || slot == slots.start {
                            block = philox(
                                self.seed,
                                at / 4 % PHILOX_SUBSEQUENCES,
                                at / 4 / PHILOX_SUBSEQUENCES,
                            );
                        }
                        block[at as usize % 4]
                    }
                };
                words.set(slot - phase, 0, word as i32);
            }
        }
    }

    /// Writes the next points, a dimension after another, for the dimensions of one group.
    fn fill_sobol(
        &self,
        number: usize,
        memory: &dyn Memory,
        out: &Operand,
        is_scrambled: bool,
        is_wide: bool,
    ) -> Result<(), Failure> {
        let (mut group, points) = (self.groups[number].lock(), out.shape()[0] / self.dimensions);
        let start = group.position;
        group.position = start.wrapping_add(points as u64);
        for dimension in (number..self.dimensions).step_by(self.groups.len()) {
            let values = sobol::points(dimension, start, is_scrambled, is_wide)
                .zip(dimension * points..(dimension + 1) * points);
            if out.format() == Format::I64 {
                let out = out.view::<i64>(memory, 0)?;
                values.for_each(|(value, at)| out.set(at, 0, value as i64));
            } else {
                let out = out.view::<i32>(memory, 0)?;
                values.for_each(|(value, at)| out.set(at, 0, (value >> 32) as i32));
            }
        }
        Ok(())
    }
}

impl Work {
    /// Writes `count` elements of this format. Sobol needs a multiple of its dimensions, and the
    /// other engines an even count for a normal distribution.
    pub fn generate(
        &mut self,
        sequence: &Arc<Sequence>,
        distribution: Distribution,
        address: Address,
        format: Format,
        count: usize,
    ) {
        let (sequence, groups, engine) =
            (sequence.clone(), if count == 0 { 0 } else { ROUND / GROUP }, sequence.engine);
        let mut as_format =
            |format, count| self.writes(Matrix::vector("outputPtr", address, format, count, 1));
        let (values, bits) = (
            as_format(format, count),
            as_format(if format.bytes() == 8 { Format::I64 } else { Format::I32 }, count),
        );
        let out = match engine {
            Engine::Sobol { .. } => bits.clone(),
            _ => as_format(Format::I32, count.saturating_mul(format.bytes() / 4)),
        };
        self.stage(groups, count.saturating_mul(2), move |memory, number| match engine {
            Engine::Sobol { is_wide, is_scrambled } => {
                sequence.fill_sobol(number, memory, &out, is_scrambled, is_wide)
            }
            _ => out.view(memory, 0).map(|words| sequence.fill(number, words)),
        });
        self.distribute(distribution, matches!(engine, Engine::Sobol { .. }), bits, values);
    }
}
