//! Keeps a block's values while it, or some of it, is not running.

use std::collections::BTreeSet;

use offramp_ir::analysis::variance::{Carry, Variance};
use offramp_ir::vector::{self, Builder, Place};
use offramp_ir::{Binary, Type, Value};
use rustc_hash::FxHashMap;

use super::values::Lanes;
use super::{Gang, Val};
use crate::machine::{Barriers, Machine, SPINS_PER_TURN};

/// Something that is kept in a slot. A value is named as in the kernel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    /// A value's lanes, for each gang.
    Vector(Value),
    /// One of a value's rows, for each gang.
    Row(Value, usize),
    /// One value for the whole block.
    Shared(Value),
    /// The votes at the barrier that ends this phase.
    Votes,
    NextPhase,
    /// The phase that each warp runs next, where warps may disagree.
    NextPhaseOfWarp,
    Spins,
}

/// What one entry knows of the block's progress.
#[derive(Default)]
pub struct State {
    /// The block's scalars as they were when the phase began.
    on_entry: FxHashMap<Item, Val>,
    /// The phases that the code built so far leads to.
    pub onward: BTreeSet<u32>,
}

/// A place, with the gang whose part of it is meant.
#[derive(Clone, Copy)]
pub struct Home<'a> {
    b: &'a Builder,
    place: Place,
    gang: Option<Val>,
    ty: vector::Type,
}

impl Home<'_> {
    pub fn get(self) -> Val {
        self.b.read(self.place, self.gang, self.ty)
    }

    pub fn set(self, value: Val) {
        self.b.write(self.place, self.gang, value);
    }

    fn change(self, change: impl FnOnce(Val) -> Val) -> Val {
        let new = change(self.get());
        self.set(new);
        new
    }
}

/// From one warp's local memory to the next, and the size of all. Warps that run from start to end can
/// all use the same.
pub fn local_bytes(machine: &Machine, warps: u32) -> (u64, u64) {
    let bytes = machine.function.slots.values().map(|slot| u64::from(slot.size)).sum();
    if machine.points.len() == 1 { (0, bytes) } else { (bytes, bytes * u64::from(warps)) }
}

impl<'a> Gang<'a> {
    fn home(&self, place: Place, ty: vector::Type, per_gang: bool) -> Home<'a> {
        Home { b: self.b, place, gang: per_gang.then_some(self.number), ty }
    }

    fn slot(&self, item: Item, ty: vector::Type, per_gang: bool) -> Home<'a> {
        let mut slots = self.facts.slots.borrow_mut();
        let slot = *slots.entry(item).or_insert_with(|| self.b.add_slot(ty, per_gang));
        self.home(Place::Slot(slot), ty, per_gang)
    }

    pub fn of_gang(&self, item: Item, ty: vector::Type) -> Home<'a> {
        self.slot(item, ty, true)
    }

    pub fn of_block(&self, item: Item, ty: Type) -> Home<'a> {
        self.slot(item, ty.into(), false)
    }

    pub fn next_phase(&self) -> Home<'a> {
        match self.facts.machine.suspends() {
            true => self.home(Place::NextPhase, Type::I32.into(), false),
            false => self.of_block(Item::NextPhase, Type::I32),
        }
    }

    pub fn live_lanes(&self) -> Home<'a> {
        self.home(Place::Live, self.mask_type().into(), true)
    }

    pub fn local_area(&self) -> Val {
        let (b, (stride, _)) = (self.b, local_bytes(self.facts.machine, self.gangs()));
        let own = b.mul(b.resize(self.number, Type::I64), b.i64(stride));
        b.add(b.value(vector::Op::Locals, &[], Type::I64), own)
    }

    pub fn exit(&self, mask: Val) {
        if self.facts.machine.counts_exits() {
            self.live_lanes().change(|live| self.b.and(live, self.b.not(self.b.bits(mask))));
        }
    }

    /// Counts one more turn of a polling loop, and tells whether it is time to give way.
    pub fn spun_enough(&self) -> Val {
        let b = self.b;
        let count = self.of_block(Item::Spins, Type::I32).change(|count| b.add(count, b.i32(1)));
        b.equal(b.binary(Binary::URem, count, b.i32(SPINS_PER_TURN)), b.i32(0))
    }

    /// For each value that a point carries, where each of its parts is kept, or `None` if with the group.
    fn items(&self, number: u32) -> Vec<Vec<Option<Item>>> {
        let point = &self.facts.machine.points[number as usize];
        let items = |(&(name, carry), &result): (&(Value, Carry), &Value)| match self.shape(result)
        {
            Variance::Varying => vec![Some(Item::Vector(name))],
            Variance::Indexed(shape) if !point.starts_phase => vec![None; shape.rows],
            Variance::Indexed(shape) if carry == Carry::BlockUniform => {
                vec![Some(Item::Shared(name)); shape.rows]
            }
            Variance::Indexed(shape) => {
                (0..shape.rows).map(|it| Some(Item::Row(name, it))).collect()
            }
        };
        point.carried.iter().zip(&self.facts.resumes[&number].results).map(items).collect()
    }

    fn home_of_part(&self, item: Item, result: Value) -> Home<'a> {
        self.slot(item, self.part_types(result)[0], !matches!(item, Item::Shared(_)))
    }

    /// Reads what the whole block carries into a phase, before its gangs overwrite it.
    pub fn enter_phase(&mut self, point: u32) {
        let votes = self.of_block(Item::Votes, Type::I32);
        self.state.on_entry = FxHashMap::from_iter([(Item::Votes, votes.get())]);
        votes.set(self.b.i32(0));
        for (items, &result) in self.items(point).iter().zip(&self.facts.resumes[&point].results) {
            if let Some(item @ Item::Shared(_)) = items[0] {
                let value = self.home_of_part(item, result).get();
                self.state.on_entry.insert(item, value);
            }
        }
    }

    pub fn resume(&self, point: u32, results: &[Value]) -> Vec<Lanes> {
        let (b, mut scalars) = (self.b, 0);
        let restore = |(items, &result): (Vec<_>, &Value)| {
            let part = |item| match item {
                Some(item @ Item::Shared(_)) => self.state.on_entry[&item],
                Some(item) => self.home_of_part(item, result).get(),
                None => {
                    scalars += 1;
                    b.read(Place::Scalar(scalars - 1), None, self.ty(result))
                }
            };
            Lanes::from_parts(self.shape(result), items.into_iter().map(part))
        };
        let mut restored = Vec::from_iter(self.items(point).into_iter().zip(results).map(restore));
        restored.push(match self.facts.machine.points[point as usize].starts_phase {
            true => Lanes::uniform(self.state.on_entry[&Item::Votes]),
            false => Lanes::Vector(b.read(
                Place::Outcome,
                Some(self.number),
                self.vector_of(self.ty(results[results.len() - 1])),
            )),
        });
        restored
    }

    pub fn suspend(&mut self, number: u32, values: &[Value], mask: Val) {
        let (b, machine, items) = (self.b, self.facts.machine, self.items(number));
        let (point, results) =
            (&machine.points[number as usize], &self.facts.resumes[&number].results);
        let (mut scalars, mut bytes) = (Vec::new(), 0);
        for ((items, &result), &value) in items.iter().zip(results).zip(values) {
            if matches!(items[0], Some(Item::Vector(name)) if self.facts.saves.is_needless(self.block, name))
            {
                continue;
            }
            for (&item, part) in items.iter().zip(self.parts(value, self.shape(result), mask)) {
                match item {
                    Some(Item::Vector(name)) => {
                        bytes += b.ty(part).bytes();
                        self.save_vector(name, part, mask);
                    }
                    Some(item) => self.home_of_part(item, result).set(part),
                    None => scalars.push(part),
                }
            }
        }

        self.note_wait(number, bytes);
        let operands = &values[items.len()..];
        if point.starts_phase {
            let voters = b.bits(b.and(mask, self.vector(operands[2])));
            let votes = self.count_lanes(voters);
            if !b.is_zero(votes) {
                self.of_block(Item::Votes, Type::I32).change(|earlier| b.add(earlier, votes));
            }
            self.next_phase().set(b.i32(number));
            if machine.barriers == Barriers::WarpPhases {
                self.of_gang(Item::NextPhaseOfWarp, Type::I32.into()).set(b.i32(number));
            }
            self.state.onward.insert(number);
        } else {
            for (index, &operand) in (0..).zip(operands) {
                let ty = if self.ty(operand) == Type::I64 { Type::I64 } else { Type::I32 };
                let args = [self.number, b.bits(mask), b.resize(self.vector(operand), ty)];
                b.effect(vector::Op::WaitOperand(index), &args);
            }
            let args = [&[self.number, b.bits(mask)], &scalars[..]].concat();
            b.effect(vector::Op::Suspend(number, point.wait), &args);
        }
    }

    pub fn enter_with(&mut self, param: Value, mask: Val) {
        if let Some(name) = self.facts.saves.restored(param) {
            let vector = self.home_of_part(Item::Vector(name), param).get();
            self.values[param] = Some(Lanes::Vector(vector));
        }
        self.save_early(param, mask);
    }

    pub fn save_early(&self, value: Value, mask: Val) {
        for &name in self.facts.saves.early(value) {
            self.save_vector(name, self.vector(value), mask);
        }
    }

    fn save_vector(&self, name: Value, vector: Val, mask: Val) {
        let home = self.of_gang(Item::Vector(name), self.b.ty(vector));
        // Other lanes of the warp may be suspended elsewhere.
        let mask = if self.facts.machine.suspends() { mask } else { self.full_mask() };
        home.change(|old| self.b.select(mask, vector, old));
    }
}
