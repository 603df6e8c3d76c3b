//! Asks early for the memory that an access will want in a later block or round.
//!
//! A CPU follows a few dozen rising streams by itself. A block of 16 rows has more than that, and
//! a grid-stride loop jumps by megabytes. A wrong guess costs only its instruction.

use std::cell::Cell;

use offramp_ir::vector::CACHE_LINE;
use offramp_ir::{Binary, Block, Convert, Op, Space, Special, Type, Value, vector};

use super::{Gang, Val};

/// How many blocks or rounds ahead.
const LEAD: u64 = 4;
/// There the next block comes sooner.
const LEAD_IN_STRIP: u64 = 24;
/// How many values are looked at for one address.
const MAX_STEPS: u32 = 256;
/// How deep a loop's step is followed.
const MAX_DEPTH: u32 = 12;

const GRID_SIZE: [Special; 3] = [Special::GridDimX, Special::GridDimY, Special::GridDimZ];

/// How a value changes from one time that its instruction runs to the next.
#[derive(Clone, Copy)]
enum Slope {
    Flat,
    Of(Val),
    Unknown,
}

/// What advances between those times.
#[derive(Clone, Copy)]
enum Clock {
    Blocks,
    /// The loop with this header.
    Rounds(Block),
}

impl Gang<'_> {
    /// How far past `address` to prefetch, if at all.
    pub fn lead(&self, address: Value, space: Space) -> Option<Val> {
        let (b, facts) = (self.b, self.facts);
        if !matches!(space, Space::Global | Space::Generic) {
            return None;
        }
        let by = |clock| match self.slope(address, clock, &Cell::new(MAX_STEPS)) {
            Slope::Of(slope) => Some(slope),
            _ => None,
        };
        let slope = match facts.structure.loops.around(self.block).next() {
            Some(header) => by(Clock::Rounds(header))
                .or_else(|| self.fills_tile(header).then(|| by(Clock::Blocks))?),
            None => by(Clock::Blocks),
        }?;
        Some(b.mul(slope, b.i64(if self.block_x.is_some() { LEAD_IN_STRIP } else { LEAD })))
    }

    pub fn prefetch(&self, pointer: Val, bytes: usize, lead: Val, is_load: bool) {
        let b = self.b;
        for offset in (0..bytes as i64).step_by(CACHE_LINE) {
            b.effect(
                vector::Op::Prefetch(!is_load),
                &[b.offset(b.index(pointer, lead, 1), offset)],
            );
        }
    }

    /// What the program itself asks for, once for each line where the addresses have a shape.
    pub fn prefetch_lanes(&self, address: Value, mask: Val) {
        let (b, space) = (self.b, Space::Global);
        let fetch = |pointer| b.effect(vector::Op::Prefetch(false), &[pointer]);
        let Some(shape) = self.shape(address).indexed() else {
            let places = self.places(address, space);
            b.each_lane(false, mask, &[places.index], |_, index| {
                fetch(self.place(places, index[0]));
                Vec::new()
            });
            return;
        };
        let line = |lane: usize| {
            (lane / shape.row_length(), shape.offset(lane).div_euclid(CACHE_LINE as i64))
        };
        for lane in (0..self.width).filter(|&lane| lane == 0 || line(lane) != line(lane - 1)) {
            fetch(self.pointer(space, self.lane(address, lane)));
        }
    }

    /// Whether a loop stores to shared memory, and so is probably short.
    pub fn fills_tile(&self, header: Block) -> bool {
        let blocks = self.facts.structure.blocks_of_loop(header);
        let insts = blocks.flat_map(|block| &self.facts.function.blocks[block].insts);
        let stores = |op| matches!(op, Op::Store(access) if access.space == Space::Shared);
        insts.take(MAX_STEPS as usize).any(|inst| stores(inst.op))
    }

    /// As an `i64`. It looks at no more values than it has `steps` left.
    fn slope(&self, value: Value, clock: Clock, steps: &Cell<u32>) -> Slope {
        let (b, definitions) = (self.b, &self.facts.definitions);
        if steps.replace(steps.get().saturating_sub(1)) == 0 {
            return Slope::Unknown;
        }
        if let Clock::Rounds(header) = clock {
            if !self.facts.structure.loops.contains(header, definitions.block(value)) {
                return Slope::Flat;
            }
            if definitions.inst(value).is_none() {
                return self.grid_stride(value, header).map_or(Slope::Unknown, Slope::Of);
            }
        }
        let Some(inst) = definitions.inst(value) else {
            let is_counter =
                self.facts.structure.loops.contains(definitions.block(value), self.block);
            let start = self.facts.neighbours().first_argument(value).filter(|_| is_counter);
            return start.map_or(Slope::Unknown, |start| self.slope(start, clock, steps));
        };
        let arg = |index: usize| self.slope(inst.args[index], clock, steps);
        let factor = |index: usize| self.signed_if_uniform(inst.args[index]);
        match inst.op {
            Op::Special(Special::BlockX) => Slope::Of(b.i64(1)),
            Op::Convert(Convert::SignExtend | Convert::ZeroExtend)
            | Op::FromGeneric(_)
            | Op::ToGeneric(_) => arg(0),
            Op::Binary(op) => match (op, arg(0), arg(1)) {
                (_, Slope::Flat, Slope::Flat) => Slope::Flat,
                (Binary::Add | Binary::Sub, slope, Slope::Flat)
                | (Binary::Add, Slope::Flat, slope) => slope,
                (Binary::Add, Slope::Of(x), Slope::Of(y)) => Slope::Of(b.add(x, y)),
                (Binary::Mul, Slope::Of(x), Slope::Flat) => {
                    factor(1).map_or(Slope::Unknown, |y| Slope::Of(b.mul(x, y)))
                }
                (Binary::Mul, Slope::Flat, Slope::Of(y)) => {
                    factor(0).map_or(Slope::Unknown, |x| Slope::Of(b.mul(x, y)))
                }
                (Binary::Shl, Slope::Of(x), _) => match definitions.constant(inst.args[1]) {
                    Some(amount @ ..32) => Slope::Of(b.mul(x, b.i64(1 << amount))),
                    _ => Slope::Unknown,
                },
                _ => Slope::Unknown,
            },
            Op::Load(access) if access.space == Space::Param => Slope::Flat,
            op if op.is_pure() && (0..inst.args.len()).all(|i| matches!(arg(i), Slope::Flat)) => {
                Slope::Flat
            }
            _ => Slope::Unknown,
        }
    }

    /// What each round adds to a loop's parameter, if that grows with the grid. Other loops mostly
    /// go over data that neighbouring warps have just brought in.
    fn grid_stride(&self, param: Value, header: Block) -> Option<Val> {
        let (function, definitions) = (self.facts.function, &self.facts.definitions);
        let index = function.blocks[header].params.iter().position(|&other| other == param)?;
        let latch = self.facts.structure.cfg.predecessors(header)[1];
        let (mut next, mut sum) =
            (function.blocks[latch].terminator.edges()[0].args[index], self.b.i64(0));
        for _ in 0..MAX_DEPTH {
            let add = definitions.inst(next).filter(|inst| inst.op == Op::Binary(Binary::Add))?;
            let is_step = |&arg: &Value| {
                !self.facts.structure.loops.contains(header, definitions.block(arg))
                    && self.mentions(arg, &GRID_SIZE, MAX_DEPTH / 2)
            };
            let step = add.args.iter().position(is_step)?;
            sum = self.b.add(sum, self.signed_if_uniform(add.args[step])?);
            next = add.args[1 - step];
            if next == param {
                return Some(sum);
            }
        }
        None
    }

    /// Whether a value is computed from one of the `registers` in so many steps.
    pub fn mentions(&self, value: Value, registers: &[Special], depth: u32) -> bool {
        self.facts.definitions.inst(value).is_some_and(|inst| {
            registers.iter().any(|&register| inst.op == Op::Special(register))
                || depth > 0
                    && inst.op.is_pure()
                    && inst.args.iter().any(|&arg| self.mentions(arg, registers, depth - 1))
        })
    }

    fn signed_if_uniform(&self, value: Value) -> Option<Val> {
        let widen = || self.b.resize_signed(self.lane(value, 0), Type::I64);
        self.shape(value).is_uniform().then(widen)
    }
}
