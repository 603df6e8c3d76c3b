//! Turns the state machine of one thread into the [vector IR](offramp_ir::vector) of a whole block.
//!
//! Divergence becomes a mask. Code runs only if its mask has a lane, so a scalar load is never made on
//! nobody's behalf.

mod alignment;
mod atomics;
mod check;
mod collectives;
mod entry;
mod flow;
mod frame;
mod gather;
mod memory;
mod notes;
mod parts;
mod prefetch;
mod runs;
mod saves;
mod shape;
mod shared;
mod spans;
mod uniform_branch;
mod values;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
pub use entry::vectorise;
use flow::Arrivals;
use frame::{Item, State};
use offramp_abi::notes::{Limit, Note};
use offramp_ir::analysis::convergence::Convergence;
use offramp_ir::analysis::definitions::{Definitions, is_floating, resumes};
use offramp_ir::analysis::neighbours::Neighbours;
use offramp_ir::analysis::partition::Partitions;
use offramp_ir::analysis::structure::{Node, Structure};
use offramp_ir::analysis::variance::Variances;
use offramp_ir::transform::is_outlined_loop;
use offramp_ir::vector::{self, Builder, Value as Val};
use offramp_ir::{Access, Block, Func, Function, Inst, Op, Type, Unary, Value};
use rustc_hash::FxHashMap;
use saves::Saves;
use values::Lanes;

use crate::machine::Machine;
use crate::unit::Unit;

/// What is known about the state machine.
struct Facts<'a> {
    machine: &'a Machine,
    function: &'a Function,
    definitions: Definitions<'a>,
    resumes: FxHashMap<u32, &'a Inst>,
    structure: &'a Structure,
    convergence: Convergence<'a>,
    variances: Variances,
    partitions: RefCell<Partitions>,
    saves: Saves,
    slots: RefCell<FxHashMap<Item, vector::Slot>>,
    notes: RefCell<BTreeSet<Note>>,
}

/// Builds parts of the state machine into one of the kernel's entries.
struct Gang<'a> {
    unit: Unit<'a>,
    facts: &'a Facts<'a>,
    b: &'a Builder,
    state: State,
    /// How many lanes it has. A kernel whose lanes work together has those of a warp.
    width: usize,
    /// The running gang's number.
    number: Val,
    /// In a strip, `blockIdx.x`.
    block_x: Option<Val>,
    /// The basic block that is being built.
    block: Block,
    values: SecondaryMap<Value, Option<Lanes>>,
    arrivals: SecondaryMap<Node, Option<Arrivals>>,
    /// How many more instructions may be spent on copies of branches for whole gangs.
    spare_size: usize,
    /// How many more gathers may be spelled out for each lane.
    spare_gathers: Cell<u32>,
}

impl<'a> Facts<'a> {
    fn new(machine: &'a Machine, structure: &'a Structure, width: usize) -> Self {
        let function = &machine.function;
        let mut convergence = Convergence::new(function, structure, |_| false);
        let carry = |point, index| machine.carry(point, index);
        let variances = Variances::new(function, &mut convergence, &carry, width);
        let definitions = Definitions::new(function);
        Self {
            saves: Saves::new(machine, &structure.cfg, &definitions, &variances),
            machine,
            function,
            definitions,
            resumes: resumes(function),
            structure,
            variances,
            convergence,
            partitions: Default::default(),
            slots: Default::default(),
            notes: Default::default(),
        }
    }

    fn neighbours(&self) -> Neighbours<'_> {
        let Self { function, structure, definitions, variances, .. } = self;
        Neighbours { function, structure, definitions, variances }
    }
}

impl Gang<'_> {
    fn vector_of(&self, element: Type) -> vector::Type {
        vector::Type::vector(element, self.width)
    }

    fn mask_type(&self) -> Type {
        self.facts.function.mask_type()
    }

    /// The lanes of a warp that have their bit set.
    fn mask_of(&self, bits: Val) -> Val {
        self.b.mask(bits, 0, self.width)
    }

    fn count_lanes(&self, bits: Val) -> Val {
        let count = self.b.lanewise(Op::Unary(Unary::Popcount), &[bits], self.mask_type());
        self.b.resize(count, Type::I32)
    }

    fn full_mask(&self) -> Val {
        self.b.constant(self.vector_of(Type::I1), 1)
    }

    fn inst(&mut self, inst: &Inst, mask: Val) {
        let results = match inst.op {
            _ if is_floating(inst) => return,
            Op::Load(access) => self.ordered(access, || self.load(inst, access, mask)),
            Op::Store(access) => return self.ordered(access, || self.store(inst, access, mask)),
            Op::Atomic(op, access) => vec![Lanes::Vector(self.atomic(inst, op, access, mask))],
            Op::AssertAligned(bytes) => return self.assert_aligned(inst.args[0], bytes, mask),
            Op::Fence(scope) => return self.b.effect(vector::Op::Fence(scope), &[]),
            Op::Prefetch => return self.prefetch_lanes(inst.args[0], mask),
            Op::Sleep => return,
            Op::Check(site) => return self.check(site, &inst.args, mask),
            Op::Screen(site, bytes) => {
                return self.screen(site, bytes, inst.args[0], &inst.args[1..], mask);
            }
            Op::Collective(collective) => {
                self.collective(inst, collective, mask).into_iter().collect()
            }
            Op::MatrixMultiply(_, tiles) => self.multiply(inst, tiles),
            Op::ActiveMask => vec![Lanes::uniform(self.b.bits(mask))],
            Op::PeersPresent => vec![Lanes::uniform(self.peers_present(inst.args[0], mask))],
            Op::SpunEnough => vec![Lanes::uniform(self.spun_enough())],
            Op::Resume(point) => self.resume(point, &inst.results),
            Op::Call(callee) => self.call(inst, callee, mask),
            _ => vec![self.compute(inst, mask)],
        };
        for (&result, lanes) in inst.results.iter().zip(results) {
            self.values[result] = Some(lanes);
            self.save_early(result, mask);
        }
    }

    /// Gives whatever `emit` loads or stores the ordering of `access`.
    fn ordered<T>(&self, access: Access, emit: impl FnOnce() -> T) -> T {
        let Some([before, after]) = access.fences() else { return emit() };
        self.b.effect(vector::Op::Order(before), &[]);
        let result = emit();
        self.b.effect(vector::Op::Order(after), &[]);
        result
    }

    fn call(&self, inst: &Inst, callee: Func, mask: Val) -> Vec<Lanes> {
        let (b, is_loop) = (self.b, is_outlined_loop(&self.unit.ir.functions[callee]));
        self.note(if is_loop { Limit::Loop } else { Limit::Call }, inst.line);
        let types = Vec::from_iter(inst.results.iter().map(|&result| self.ty(result).into()));
        let first = b.mul(self.first_warp(), b.i32(self.unit.geometry.lanes()));
        let results = b.each_lane(false, mask, &self.vectors(&inst.args), |lane, args| {
            b.emit(vector::Op::Call(callee), &[&[b.add(first, lane)], args].concat(), &types)
        });
        results.into_iter().map(Lanes::Vector).collect()
    }

    fn first_warp(&self) -> Val {
        self.b.mul(self.number, self.b.i32(self.width as u32 / self.unit.geometry.lanes()))
    }

    fn poll(&self) {
        self.b.effect(vector::Op::Poll, &[]);
    }
}
