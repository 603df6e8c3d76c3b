//! What each vector is made from and used for, through branches, loops and slots.

use std::ptr;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::vector::{Inst, Kernel, Op, Place, Region, Slot, Type, Value, Values};

/// Values of one kind can form a pack. Regions are told apart by their addresses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// With the types of its first argument and its result.
    Lanewise(crate::Op, [Type; 2], *const Region),
    Shuffle(Type),
    Result(Type, *const Inst),
    Param(Type, *const Inst),
    /// In this run.
    Get(Type, usize),
    /// A slot counts as a value that is made from all that it is set to. It has the number of its runs.
    Slot(Type, usize),
}

/// An access to a slot. Those of one *run* are all of the same sort and gang, with no branch among them.
struct Access {
    run: usize,
    inst: *const Inst,
    position: usize,
    value: Value,
}

#[derive(Default)]
pub struct Graph {
    pub kinds: SecondaryMap<Value, Option<Kind>>,
    pub sources: SecondaryMap<Value, Values>,
    pub users: SecondaryMap<Value, Vec<Value>>,
    /// Whether anything but arithmetic uses it.
    escapes: SecondaryMap<Value, bool>,
    first_slot: usize,
    accesses: FxHashMap<Value, Vec<Access>>,
    runs: usize,
}

impl Graph {
    pub fn new(kernel: &Kernel) -> Self {
        let mut graph = Self { first_slot: kernel.values.len(), ..Self::default() };
        kernel.entries.iter().for_each(|entry| graph.region(kernel, entry));
        let mut numbers = FxHashMap::default();
        for (slot, data) in kernel.slots.iter().filter(|(_, data)| data.ty.is_vector()) {
            let (slot, next) = (graph.of_slot(slot), numbers.len());
            let runs =
                Vec::from_iter(graph.accesses.get(&slot).into_iter().flatten().map(|it| it.run));
            if runs.is_sorted_by(|a, b| a < b) {
                graph.kinds[slot] = Some(Kind::Slot(data.ty, *numbers.entry(runs).or_insert(next)));
            }
        }
        graph
    }

    pub fn of_slot(&self, slot: Slot) -> Value {
        Value::new(self.first_slot + slot.index())
    }

    /// The first sources of all members, then the second, and so on.
    pub fn operands(&self, members: &[Value]) -> impl Iterator<Item = Values> {
        let at = move |index: usize| members.iter().map(|&it| self.sources[it][index]).collect();
        (0..self.sources[members[0]].len()).map(at)
    }

    pub fn feeds_arithmetic(&self, value: Value) -> bool {
        !self.escapes[value]
    }

    /// What each of some slots gives or is given in the run of `inst`, and whether that is the last to.
    pub fn beside(&self, inst: &Inst, slots: &[Value]) -> (Values, bool) {
        let accesses = |slot| &self.accesses[slot];
        let own = |slot| accesses(slot).iter().position(|it| ptr::eq(it.inst, inst));
        let index = slots.iter().find_map(own).expect("it accesses one of them");
        let all = slots.iter().map(|slot| &accesses(slot)[index]);
        let last = all.clone().max_by_key(|it| it.position).map(|it| it.inst);
        (all.map(|it| it.value).collect(), last == Some(inst))
    }

    fn add(&mut self, value: Value, kind: Option<Kind>, sources: impl IntoIterator<Item = Value>) {
        self.kinds[value] = kind;
        for source in sources {
            self.sources[value].push(source);
            self.users[source].push(value);
        }
    }

    fn region(&mut self, kernel: &Kernel, region: &Region) {
        let (mut sort, mut run) = (None, 0);
        for (position, inst) in region.insts.iter().enumerate() {
            inst.regions.iter().for_each(|region| self.region(kernel, region));
            sort = sort.filter(|_| inst.regions.is_empty());
            if let Op::Get(Place::Slot(slot)) | Op::Set(Place::Slot(slot)) = inst.op
                && kernel.slots[slot].ty.is_vector()
            {
                let (value, gang) = match inst.results[..] {
                    [result] => (result, inst.args.first()),
                    _ => (inst.args[0], inst.args.get(1)),
                };
                if sort.replace((inst.results.len(), gang)) != Some((inst.results.len(), gang)) {
                    self.runs += 1;
                    run = self.runs;
                }
                let slot = self.of_slot(slot);
                self.accesses.entry(slot).or_default().push(Access { run, inst, position, value });
                match inst.results[..] {
                    [_] => self.add(value, Some(Kind::Get(kernel.ty(value), run)), [slot]),
                    _ => self.add(slot, None, [value]),
                }
            }
            self.inst(kernel, region, inst);
        }
        region.yields.iter().for_each(|&value| self.escapes[value] = true);
    }

    fn inst(&mut self, kernel: &Kernel, region: &Region, inst: &Inst) {
        if !matches!(inst.op, Op::Lanewise(_)) {
            inst.args.iter().for_each(|&arg| self.escapes[arg] = true);
        }
        let vectors = |values: &[Value]| {
            let typed = values.iter().enumerate().map(|(index, &it)| (index, it, kernel.ty(it)));
            Vec::from_iter(typed.filter(|(.., ty)| ty.is_vector()))
        };
        for (index, result, ty) in vectors(&inst.results) {
            let merged = Some(Kind::Result(ty, inst));
            match inst.op {
                Op::Lanewise(op) => {
                    let kind = Kind::Lanewise(op, [kernel.ty(inst.args[0]), ty], region);
                    self.add(result, Some(kind), inst.args.iter().copied());
                }
                Op::Shuffle(_) => self.add(result, Some(Kind::Shuffle(ty)), []),
                Op::If(_) => {
                    self.add(result, merged, inst.regions.iter().map(|it| it.yields[index]))
                }
                Op::Loop => self.add(result, merged, [inst.regions[0].round().2[index]]),
                _ => {}
            }
        }
        if let (Op::Loop, [body]) = (&inst.op, &inst.regions[..]) {
            for (index, param, ty) in vectors(&body.params) {
                self.add(
                    param,
                    Some(Kind::Param(ty, inst)),
                    [inst.args[index], body.round().1[index]],
                );
            }
        }
    }
}
