//! The two entries that the device calls: one runs phases, the other a resumed group.

use cranelift_entity::SecondaryMap;
use offramp_abi::kernel::NO_PHASE;
use offramp_abi::notes::Note;
use offramp_ir::analysis::structure::{Node, Structure};
use offramp_ir::vector::{Builder, Kernel, Place};
use offramp_ir::{Block, Function, Type};

use super::flow::MAX_COPIED;
use super::frame::{Item, local_bytes};
use super::gather::MAX_UNROLLED_GATHERS;
use super::values::Lanes;
use super::{Facts, Gang, Val};
use crate::machine::{Barriers, Machine};
use crate::unit::Unit;

pub fn vectorise(unit: Unit, machine: &Machine) -> (Kernel, Vec<Note>) {
    let (function, structure) = (&machine.function, &Structure::new(&machine.function));
    let by_warps = Facts::new(machine, structure, function.warp.lanes());
    let width = by_warps.best_width(unit);
    let facts = &if width == function.warp.lanes() {
        by_warps
    } else {
        Facts::new(machine, structure, width)
    };
    let gangs = unit.geometry.threads().div_ceil(width as u32);
    let local_bytes = local_bytes(machine, gangs).1;
    let builder = Builder::like(&Kernel { gangs, local_bytes, ..Kernel::default() });
    let b = &builder;
    let gang = || Gang {
        unit,
        facts,
        b,
        state: Default::default(),
        width,
        number: b.i32(0),
        block_x: None,
        block: Function::ENTRY,
        values: SecondaryMap::new(),
        arrivals: SecondaryMap::new(),
        spare_gathers: MAX_UNROLLED_GATHERS.into(),
        spare_size: MAX_COPIED + function.size(),
    };
    b.entry(&[], |_| gang().run_phases());
    if let Some(root) = machine.resumption() {
        b.entry(&[Type::I32, Type::I32, function.mask_type()].map(Into::into), |params| {
            gang().run_group(root, params)
        });
    }
    let notes = Vec::from_iter(facts.notes.take());
    (builder.finish(), notes)
}

impl Gang<'_> {
    fn run_group(&mut self, root: Block, params: &[Val]) {
        let &[warp, point, lanes] = params else { return };
        self.number = warp;
        self.values[self.facts.function.blocks[Function::ENTRY].params[1]] =
            Some(Lanes::uniform(point));
        self.run(Node::of_block(root), self.mask_of(lanes));
    }

    fn run_phases(&mut self) {
        let (b, machine) = (self.b, self.facts.machine);
        if !machine.suspends() {
            self.next_phase().set(b.i32(0));
        }
        match machine.barriers {
            _ if self.facts.runs_strips(self.unit) => self.run_strip(),
            Barriers::WarpPhases => self.run_rounds(),
            _ => self.run_phases_of_block(),
        }
        if !machine.suspends() {
            b.write(Place::NextPhase, None, b.i32(NO_PHASE));
        }
    }

    /// The kernel has one phase.
    fn run_strip(&mut self) {
        let (b, phases) = (self.b, self.facts.machine.phases());
        let [first, blocks] = [Place::BlockX, Place::Strip].map(|it| b.read(it, None, Type::I32));
        for (point, root) in phases {
            self.enter_phase(point);
            self.each_gang(|this| {
                b.repeat(blocks, |block| {
                    b.write(Place::BlockX, None, *this.block_x.insert(b.add(first, block)));
                    this.run_gang(point, root);
                });
            });
        }
    }

    /// Each phase is a loop over the gangs.
    fn run_phases_of_block(&mut self) {
        let (points, roots): (Vec<_>, Vec<_>) = self.facts.machine.phases().unzip();
        let b = self.b;
        b.switch(self.next_phase().get(), &points, |position| {
            let (point, root) = (points[position], roots[position]);
            self.enter_phase(point);
            let next = self.each_gang(|this| this.run_gang(point, root));
            let onward = Vec::from_iter(std::mem::take(&mut self.state.onward));
            if onward.iter().any(|&next| next <= point) {
                self.poll();
            }
            (next, onward)
        });
    }

    /// In each round every warp runs the phase that it waits for, until none waits.
    fn run_rounds(&mut self) {
        let (points, roots): (Vec<_>, Vec<_>) = self.facts.machine.phases().unzip();
        let b = self.b;
        b.do_while(|| {
            let has_started = b.is_set(self.next_phase().get());
            self.enter_phase(0);
            let next = self.each_gang(|this| {
                let own = this.of_gang(Item::NextPhaseOfWarp, Type::I32.into());
                let phase = b.select(has_started, own.get(), b.i32(0));
                own.set(b.i32(NO_PHASE));
                b.switch(phase, &points, |position| {
                    this.run_gang(points[position], roots[position]);
                    (b.i32(NO_PHASE), Vec::new())
                });
            });
            self.poll();
            b.not(b.equal(next, b.i32(NO_PHASE)))
        });
    }

    pub fn gangs(&self) -> u32 {
        self.unit.geometry.threads().div_ceil(self.width as u32)
    }

    /// Returns the phase to go on with, which is none if there are groups for the scheduler to resume.
    fn each_gang(&mut self, body: impl FnOnce(&mut Self)) -> Val {
        let b = self.b;
        self.next_phase().set(b.i32(NO_PHASE));
        b.repeat(b.i32(self.gangs()), |number| {
            self.number = number;
            body(self);
        });
        let next = self.next_phase().get();
        if !self.facts.machine.suspends() {
            return next;
        }
        b.select(b.is_set(b.read(Place::Suspended, None, Type::I32)), b.i32(NO_PHASE), next)
    }

    fn run_gang(&mut self, point: u32, root: Block) {
        let (b, machine) = (self.b, self.facts.machine);
        if point == 0 && machine.counts_exits() {
            self.live_lanes().set(b.bits(self.existing_lanes()));
        }
        if point == 0 && machine.suspends() {
            self.of_block(Item::Spins, Type::I32).set(b.i32(0));
        }
        if machine.points[point as usize].ragged {
            let live = self.mask_of(self.live_lanes().get());
            b.when(b.any(live), None, || self.run_maybe_whole(Node::of_block(root), live));
        } else {
            self.run(Node::of_block(root), self.existing_lanes());
        }
    }

    fn existing_lanes(&self) -> Val {
        let (b, geometry) = (self.b, self.unit.geometry);
        if (geometry.threads() as usize).is_multiple_of(self.width) {
            return self.full_mask();
        }
        let last = geometry.warps() - 1;
        let [first_lanes, last_lanes] =
            [0, last].map(|warp| b.constant(self.mask_type(), geometry.lanes_of(warp)));
        self.mask_of(b.select(b.equal(self.number, b.i32(last)), last_lanes, first_lanes))
    }
}
