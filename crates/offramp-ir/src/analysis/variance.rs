//! Variance analysis: how each value differs between the lanes that compute it together.

use cranelift_entity::{EntitySet, SecondaryMap};
use offramp_abi::kernel::ALIGNMENT;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::convergence::Convergence;
use super::definitions::resumes;
use super::indexed::{Application, Indexed, LowBits};
use crate::{Block, Collective, Function, Inst, Op, Space, Special, Terminator, Type, Value};

/// After this many changes a parameter's low bits are given up, which bounds the sweeps.
const PATIENCE: u8 = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Variance {
    Indexed(Indexed),
    Varying,
}

impl Variance {
    pub fn indexed(&self) -> Option<&Indexed> {
        match self {
            Self::Indexed(indexed) => Some(indexed),
            Self::Varying => None,
        }
    }

    pub fn is_uniform(&self) -> bool {
        self.indexed().is_some_and(Indexed::is_uniform)
    }

    fn meet(&self, other: &Self, ty: Type) -> Self {
        self.indexed().zip(other.indexed()).and_then(|(a, b)| a.meet(b, ty)).into()
    }
}

impl From<Option<Indexed>> for Variance {
    fn from(indexed: Option<Indexed>) -> Self {
        indexed.map_or(Self::Varying, Self::Indexed)
    }
}

/// What may be assumed of a value that is carried across a suspension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carry {
    /// The whole block agrees on it, however it was computed.
    BlockUniform,
    /// Each warp does.
    WarpUniform,
    /// It keeps its shape: only lanes that agree on its scalars are resumed together.
    Shaped,
    /// Nothing.
    Varying,
}

pub struct Variances {
    /// `None` until something flows in.
    values: SecondaryMap<Value, Option<Variance>>,
    undefined: Variance,
}

impl Variances {
    /// Also drives `convergence` to its end. The function's parameters are uniform. `carry` is asked
    /// about a point and a position in its list of values. The `lanes` are those of one warp or several.
    pub fn new(
        function: &Function,
        convergence: &mut Convergence,
        carry: &dyn Fn(u32, usize) -> Carry,
        lanes: usize,
    ) -> Self {
        Self::solve(function, convergence, carry, &EntitySet::new(), lanes)
    }

    /// For a kernel that is not cut yet, and whose warps may run the blocks `scattered` in pieces.
    /// What holds of all pieces together is less than what holds of each.
    pub fn of_whole_warps(
        kernel: &Function,
        convergence: &mut Convergence,
        scattered: &EntitySet<Block>,
    ) -> Self {
        Self::solve(kernel, convergence, &|_, _| Carry::Varying, scattered, kernel.warp.lanes())
    }

    fn solve(
        function: &Function,
        convergence: &mut Convergence,
        carry: &dyn Fn(u32, usize) -> Carry,
        scattered: &EntitySet<Block>,
        lanes: usize,
    ) -> Self {
        let undefined = Variance::Indexed(Indexed::constant(lanes, Type::I64, 0));
        let mut solver = Solver {
            function,
            lanes,
            carry,
            scattered,
            resumes: resumes(function),
            variances: Self { values: SecondaryMap::new(), undefined },
            changes: SecondaryMap::new(),
            changed: false,
            undefined: EntitySet::new(),
            patient: true,
        };
        for &param in &function.blocks[Function::ENTRY].params {
            solver.flow(param, solver.uniform());
        }
        loop {
            solver.changed = false;
            let settled =
                !convergence.sweep(|block, merges| solver.visit(block, merges)) && !solver.changed;
            if settled && !std::mem::take(&mut solver.patient) {
                return solver.variances;
            }
        }
    }

    pub fn of(&self, value: Value) -> &Variance {
        self.values[value].as_ref().unwrap_or(&self.undefined)
    }
}

struct Solver<'a> {
    function: &'a Function,
    lanes: usize,
    carry: &'a dyn Fn(u32, usize) -> Carry,
    scattered: &'a EntitySet<Block>,
    resumes: FxHashMap<u32, &'a Inst>,
    variances: Variances,
    changes: SecondaryMap<Value, u8>,
    changed: bool,
    undefined: EntitySet<Value>,
    /// Whether a value without a shape may yet get one. Afterwards it counts as undefined.
    patient: bool,
}

impl Solver<'_> {
    fn uniform(&self) -> Variance {
        Variance::Indexed(Indexed::flat(self.lanes, 1))
    }

    /// Returns whether the block's branch diverges.
    fn visit(&mut self, block: Block, merges: bool) -> bool {
        let data = &self.function.blocks[block];
        if merges {
            data.params.iter().for_each(|&param| self.flow(param, Variance::Varying));
        }
        for inst in &data.insts {
            match inst.op {
                Op::Undef => self.undefined.extend(inst.results.iter().copied()),
                Op::Resume(point) => {
                    for (index, &result) in inst.results.iter().enumerate() {
                        if (self.carry)(point, index) == Carry::Varying {
                            self.flow(result, Variance::Varying);
                        }
                    }
                }
                op if self.scattered.contains(block) && depends_on_timing(op) => {
                    inst.results.iter().for_each(|&result| self.flow(result, Variance::Varying));
                }
                _ if inst.args.iter().any(|&arg| self.is_awaited(arg)) => {}
                _ => {
                    for &result in &inst.results {
                        self.variances.values[result] = Some(self.result(inst, result));
                    }
                }
            }
        }
        for edge in data.terminator.edges() {
            for (&arg, &param) in edge.args.iter().zip(&self.function.blocks[edge.target].params) {
                if let Some(shape) = self.variances.values[arg].clone() {
                    self.flow(param, shape);
                }
            }
        }
        match &data.terminator {
            Terminator::Branch(condition, _) => return !self.variances.of(*condition).is_uniform(),
            Terminator::Suspend(point, values) => self.suspend(*point, values),
            _ => {}
        }
        false
    }

    /// The values that are carried come first on both sides. The last result is the wait's outcome.
    fn suspend(&mut self, point: u32, values: &[Value]) {
        let Some(resume) = self.resumes.get(&point).copied() else { return };
        let Some((&outcome, carried)) = resume.results.split_last() else { return };
        for (index, (&value, &result)) in values.iter().zip(carried).enumerate() {
            let Some(shape) = self.variances.values[value].clone() else { continue };
            let known_better = !shape.is_uniform()
                && matches!((self.carry)(point, index), Carry::BlockUniform | Carry::WarpUniform);
            self.flow(result, if known_better { self.uniform() } else { shape });
        }
        self.flow(outcome, self.uniform());
    }

    fn is_awaited(&self, value: Value) -> bool {
        self.patient && self.variances.values[value].is_none() && !self.undefined.contains(value)
    }

    fn flow(&mut self, into: Value, shape: Variance) {
        let old = &self.variances.values[into];
        let mut new = shape.meet(old.as_ref().unwrap_or(&shape), self.function.values[into]);
        if old.as_ref() != Some(&new) {
            self.changes[into] += 1;
            if let Variance::Indexed(indexed) = &mut new
                && self.changes[into] > PATIENCE
            {
                indexed.low = LowBits::UNKNOWN;
            }
            self.variances.values[into] = Some(new);
            self.changed = true;
        }
    }

    fn result(&self, inst: &Inst, result: Value) -> Variance {
        let (lanes, ty) = (self.lanes, self.function.values[result]);
        let warps = Indexed::flat(lanes, lanes / self.function.warp.lanes());
        let arg = |index: usize| self.variances.of(inst.args[index]);
        let uniform_if = |uniform: bool| if uniform { self.uniform() } else { Variance::Varying };
        let indexed = match inst.op {
            Op::Const(bits) => Indexed::constant(lanes, ty, bits),
            Op::Special(Special::Lane) => {
                warps.like(ty, LowBits::new(ty, 64, 0), |lane| lane as u64)
            }
            Op::Special(Special::Warp) => warps,
            Op::SlotAddress(_) => Indexed::uniform(lanes, LowBits::new(ty, ALIGNMENT.ilog2(), 0)),
            Op::Special(_) | Op::ActiveMask | Op::PeersPresent | Op::SpunEnough | Op::Barrier => {
                Indexed::flat(lanes, 1)
            }
            Op::Load(access) => {
                let rows = arg(0).indexed().and_then(|address| {
                    let mut address = address.clone();
                    address.wraps.retain(|wrap| wrap.affects(address_type(access.space)));
                    address.flat_rows(Type::I64)
                });
                return rows.map(|rows| Indexed::flat(lanes, rows)).into();
            }
            Op::Collective(Collective::Shuffle) => {
                return uniform_if(arg(1).is_uniform() || arg(2).is_uniform());
            }
            Op::Collective(Collective::Match) => return Variance::Varying,
            Op::Collective(_) => return uniform_if(arg(0).is_uniform()),
            op if op.is_pure() => {
                let known = |&arg| {
                    Some((self.function.values[arg], self.variances.of(arg).indexed()?.clone()))
                };
                let args: Option<SmallVec<[_; 3]>> = inst.args.iter().map(known).collect();
                return args
                    .and_then(|args| Application { lanes, op, args: &args, result, ty }.result())
                    .into();
            }
            _ => return Variance::Varying,
        };
        Variance::Indexed(indexed)
    }
}

/// Whether threads that run this at different times may get different results from it. A weak load
/// may: a race in which all threads store the same value is common, and works on a card.
pub fn depends_on_timing(op: Op) -> bool {
    match op {
        Op::Load(access) => !access.is_invariant(),
        op => matches!(op, Op::ActiveMask | Op::Special(Special::Clock)),
    }
}

/// The part of an address that counts.
pub fn address_type(space: Space) -> Type {
    if space == Space::Shared { Type::I32 } else { Type::I64 }
}
