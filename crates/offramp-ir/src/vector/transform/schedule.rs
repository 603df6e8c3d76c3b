//! Orders long stretches of arithmetic so that fewer vectors are spilled.
//!
//! A thread on a GPU has hundreds of registers, and a tile of sums takes one step of all of them at a
//! time. A CPU does better to finish one sum before it starts the next.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::vector::{Cpu, Effect, Element, Inst, Kernel, Memory, Op, Region, Value};

/// The kernel must be split.
pub fn schedule(kernel: &mut Kernel, cpu: Cpu) {
    let mut entries = std::mem::take(&mut kernel.entries);
    let mut uses = SecondaryMap::new();
    for entry in &entries {
        entry.walk(&mut |inst| {
            let yields = inst.regions.iter().flat_map(|region| &region.yields);
            inst.args.iter().chain(yields).for_each(|&value| uses[value] += 1);
        });
    }
    let scheduler = Scheduler { kernel, cpu, uses };
    entries.iter_mut().for_each(|entry| scheduler.region(entry));
    kernel.entries = entries;
}

struct Scheduler<'a> {
    kernel: &'a Kernel,
    cpu: Cpu,
    uses: SecondaryMap<Value, usize>,
}

impl Scheduler<'_> {
    fn region(&self, region: &mut Region) {
        region.insts.iter_mut().flat_map(|inst| &mut inst.regions).for_each(|it| self.region(it));
        let is_fixed =
            |inst: &Inst| !inst.regions.is_empty() || inst.op.effect() == Effect::Anything;
        for stretch in region.insts.split_mut(is_fixed) {
            self.raise_assertions(stretch);
            if stretch.len() > self.cpu.registers {
                self.spare_registers(stretch);
            }
        }
    }

    /// Each is a branch, past which LLVM would sink the arithmetic before it, in an order of its own.
    fn raise_assertions(&self, stretch: &mut [Inst]) {
        let (mut late, mut needed) = (FxHashSet::default(), FxHashSet::default());
        let is_assertion = |inst: &Inst| matches!(inst.op, Op::AssertAligned(_));
        let mut end = 0;
        for (index, inst) in stretch.iter().enumerate() {
            let is_early = !inst.args.iter().any(|arg| late.contains(arg));
            if is_assertion(inst) && !is_early {
                break;
            } else if is_assertion(inst) {
                end = index + 1;
            } else if !is_early || inst.op.effect() != Effect::None {
                late.extend(inst.results.iter().copied());
            }
        }
        let (mut raised, mut others) = (Vec::new(), Vec::new());
        for inst in stretch[..end].iter().rev().cloned() {
            if is_assertion(&inst) || inst.results.iter().any(|it| needed.contains(it)) {
                needed.extend(inst.args.iter().copied());
                raised.push(inst);
            } else {
                others.push(inst);
            }
        }
        stretch
            .iter_mut()
            .zip(others.into_iter().chain(raised).rev())
            .for_each(|(old, new)| *old = new);
    }

    fn spare_registers(&self, stretch: &mut [Inst]) {
        let mut uses = FxHashMap::<Value, usize>::default();
        stretch.iter().flat_map(|it| &it.args).for_each(|&it| *uses.entry(it).or_default() += 1);
        let escapes = |value| uses.get(&value) != Some(&self.uses[value]);
        let lazy = on_demand(stretch, escapes);
        let [before, after] = [stretch, &lazy[..]].map(|it| self.traffic(it, escapes));
        // The order of the source hides latencies, which is worth a spill for every few instructions.
        if after + self.cpu.registers + stretch.len() / 4 < before {
            stretch.clone_from_slice(&lazy);
        }
    }

    fn takes_register(&self, value: Value) -> bool {
        let ty = self.kernel.ty(value);
        let is_apart = ty.element() == Element::I1 && self.cpu.mask_registers;
        let is_constant = self.kernel.values[value].constant.is_some();
        !is_constant && (ty.element().is_float() || ty.is_vector() && !is_apart)
    }

    /// The loads and stores of registers that the instructions take, if what is needed last is spilled.
    fn traffic(&self, insts: &[Inst], escapes: impl Fn(Value) -> bool) -> usize {
        let touches = insts.iter().flat_map(|inst| {
            inst.args.iter().map(|&it| (it, false)).chain(inst.results.iter().map(|&it| (it, true)))
        });
        let touches = Vec::from_iter(touches.filter(|&(value, _)| self.takes_register(value)));
        let (mut following, mut next) = (FxHashMap::default(), vec![None; touches.len()]);
        for (time, &(value, _)) in touches.iter().enumerate().rev() {
            next[time] =
                following.insert(value, time).or(escapes(value).then_some(touches.len() + time));
        }
        // By the time of its next use, whether memory lacks what a register holds.
        let (mut held, mut traffic) = (BTreeMap::new(), 0);
        for (time, &(_, is_result)) in touches.iter().enumerate() {
            let found = held.remove(&time);
            traffic += usize::from(found.is_none() && !is_result);
            held.extend(next[time].map(|next| (next, found.unwrap_or(is_result))));
            if held.len() > self.cpu.registers {
                traffic += usize::from(held.pop_last().is_some_and(|(_, is_dirty)| is_dirty));
            }
        }
        traffic
    }
}

/// Each instruction comes just before the first that needs it, or that may overwrite what it reads.
fn on_demand(insts: &[Inst], escapes: impl Fn(Value) -> bool) -> Vec<Inst> {
    let (mut waiting, mut order) = (FxHashMap::<Value, &Inst>::default(), Vec::new());
    let mut readers = FxHashMap::<Memory, Vec<Value>>::default();
    // Spaces may overlap, and places do not.
    let class = |memory| match memory {
        Memory::Space(_) => Memory::Space(crate::Space::Generic),
        place => place,
    };
    for inst in insts {
        if inst.is_optional() && !escapes(inst.results[0]) {
            waiting.insert(inst.results[0], inst);
            if let Effect::Reads(memory) = inst.op.effect() {
                readers.entry(class(memory)).or_default().push(inst.results[0]);
            }
            continue;
        }
        let mut overtaken = match inst.op.effect() {
            Effect::Writes(memory) => readers.remove(&class(memory)).unwrap_or_default(),
            _ => Vec::new(),
        };
        overtaken.reverse();
        let mut pending = vec![inst];
        while let Some(top) = pending.last() {
            let operand = top.args.iter().find_map(|arg| waiting.remove(arg));
            let reader = || {
                let mut readers = std::iter::from_fn(|| overtaken.pop());
                (pending.len() == 1).then(|| readers.find_map(|it| waiting.remove(&it)))?
            };
            match operand.or_else(reader) {
                Some(earlier) => pending.push(earlier),
                None => order.extend(pending.pop().cloned()),
            }
        }
    }
    order
}
