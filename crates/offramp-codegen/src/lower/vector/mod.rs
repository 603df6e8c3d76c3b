//! The warp-wide form: spells the vector IR in LLVM's, one instruction at a time.
//!
//! Lanes that are switched off hold arbitrary values, but never poison.

mod control;
mod each_lane;
mod frame;
mod masks;
mod matrix;
mod memory;
mod shuffle;
mod suspend;

use std::cell::RefCell;

use cranelift_entity::SecondaryMap;
use frame::Frame;
use offramp_abi::kernel::{Failure, PHASES, RESUME};
use offramp_ir::Binary;
use offramp_ir::vector::{Element, Inst, Kernel, Op, Place, Region, Slot, Type, Value};
use rustc_hash::FxHashMap;

use super::scalar_type;
use super::thread::Thread;
use crate::llvm::{Builder, Label, Linkage, Module, Ty, Val};
use crate::unit::Unit;

/// LLVM takes quadratic time over straight-line code, so a poll breaks it after this many instructions.
const MAX_STRAIGHT: usize = 1000;

/// Returns the size of the frame.
pub fn lower(llvm: &Module, unit: Unit, kernel: &Kernel) -> u64 {
    let (frame, pointer, word) = (&Frame::new(kernel), llvm.pointer(), llvm.int(32));
    let signatures =
        [(PHASES, &[pointer][..]), (RESUME, &[pointer, word, word, llvm.int(64), pointer])];
    for (entry, (name, params)) in kernel.entries.iter().zip(signatures) {
        let handle = llvm.function(name, params, &[], Linkage::External);
        llvm.configure(handle);
        let b = &Builder::new(llvm, handle);
        let (values, stacked, scratch, operands) = Default::default();
        let thread = Thread::new(unit, b);
        let lowering = Lowering { kernel, frame, thread, b, values, stacked, scratch, operands };
        let params = entry.params.iter().zip(b.params().into_iter().skip(1));
        let params = params.map(|(&param, given)| b.resize(given, lowering.element(param).bits()));
        lowering.region(entry, &Vec::from_iter(params));
        b.finish(&[]);
    }
    frame.bytes
}

#[derive(Clone, Copy)]
struct Lowered {
    /// The basic block that made it, and the value for use there.
    own: Option<(Label, Val)>,
    /// And for any other.
    sent: Val,
}

/// Lowers one entry.
struct Lowering<'a> {
    kernel: &'a Kernel,
    frame: &'a Frame,
    thread: Thread<'a>,
    b: &'a Builder<'a>,
    values: RefCell<SecondaryMap<Value, Option<Lowered>>>,
    /// The slots that are on the stack.
    stacked: RefCell<FxHashMap<Slot, Val>>,
    /// Stack space through which vectors are taken apart and put together, by number and size.
    scratch: RefCell<FxHashMap<(usize, usize), Val>>,
    /// The operands of matrix multiplies, by size.
    operands: RefCell<FxHashMap<usize, Vec<matrix::Buffer>>>,
}

impl Lowering<'_> {
    fn ty(&self, ty: Type) -> Ty {
        match ty {
            Type::Pointer => self.b.pointer(),
            Type::Lanes(element, 1) => scalar_type(self.b, element),
            Type::Lanes(element, lanes) => scalar_type(self.b, element).vector(lanes.into()),
        }
    }

    fn element(&self, value: Value) -> Element {
        self.kernel.ty(value).element()
    }

    fn lowered(&self, value: Value) -> Lowered {
        *self.values.borrow_mut()[value].get_or_insert_with(|| {
            let data = &self.kernel.values[value];
            let lanes = data.constant.as_deref().expect("definitions come before uses");
            let int = self.b.int(data.ty.element().bits());
            let bits = match *lanes {
                [bits] => int.like(self.ty(data.ty)).constant(bits),
                _ => int.constants(lanes.iter().copied()),
            };
            Lowered { own: None, sent: self.sent(value, self.b.bitcast(bits, self.ty(data.ty))) }
        })
    }

    fn value(&self, value: Value) -> Val {
        let Lowered { own, sent } = self.lowered(value);
        let own = own.filter(|&(block, _)| block == self.b.here());
        own.map_or_else(|| self.received(value, sent), |(_, own)| own)
    }

    fn values(&self, values: &[Value]) -> Vec<Val> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn send(&self, values: &[Value]) -> Vec<Val> {
        values.iter().map(|&value| self.lowered(value).sent).collect()
    }

    fn define(&self, values: &[Value], lowered: &[Val]) {
        for (&value, &own) in values.iter().zip(lowered) {
            let lowered = Lowered { own: Some((self.b.here(), own)), sent: self.sent(value, own) };
            self.values.borrow_mut()[value] = Some(lowered);
        }
    }

    fn receive(&self, values: &[Value], sent: &[Val]) {
        let mut all = self.values.borrow_mut();
        values
            .iter()
            .zip(sent)
            .for_each(|(&it, &sent)| all[it] = Some(Lowered { own: None, sent }));
    }

    /// Takes the parameters, and returns what it yields, in the form for another basic block.
    fn region(&self, region: &Region, params: &[Val]) -> Vec<Val> {
        self.receive(&region.params, params);
        for (index, part) in region.insts.chunks(MAX_STRAIGHT).enumerate() {
            if index > 0 {
                self.thread.poll_cancel();
            }
            part.iter().for_each(|inst| self.inst(inst));
        }
        self.send(&region.yields)
    }

    fn inst(&self, inst: &Inst) {
        let args = || self.values(&inst.args);
        match inst.op {
            Op::Call(callee) => {
                let args = args();
                self.define(&inst.results, &self.thread.call(callee, args[0], &args[1..]));
            }
            Op::EachLane(is_rare) => {
                self.define(&inst.results, &self.run_for_each_lane(inst, is_rare, &args()))
            }
            Op::Shuffle(ref lanes) => {
                self.define(&inst.results, &[self.shuffle(&inst.args, lanes)])
            }
            _ if !inst.regions.is_empty() => {
                self.receive(&inst.results, &self.control(inst, &self.send(&inst.args)))
            }
            _ if inst.results.is_empty() => self.effect(inst, &args()),
            _ => self.define(&inst.results, &[self.result(inst, &args())]),
        }
    }

    fn result(&self, inst: &Inst, args: &[Val]) -> Val {
        let (b, thread, ty) = (self.b, &self.thread, self.kernel.ty(inst.results[0]));
        match inst.op {
            Op::Lanewise(op) => {
                let from = inst.args.first().map_or(Element::I1, |&arg| self.element(arg));
                thread.compute(op, args, from, ty.element())
            }
            Op::Permute => self.permute(args[0], args[1]),
            Op::Bits => b.resize(self.bits(args[0]), ty.element().bits()),
            Op::Mask(first) => self.mask(args[0], first, ty.lanes()),
            Op::Any => b.is_set(self.bits(args[0])),
            Op::All => b.not(b.is_set(b.not(self.bits(args[0])))),
            Op::First => b.resize(b.apply("llvm.cttz", &[self.bits(args[0]), b.int(1).zero()]), 32),
            Op::Reduce(Binary::UMin) => b.apply("llvm.vector.reduce.umin", args),
            Op::Reduce(op) => b.apply(&format!("llvm.vector.reduce.{op}"), args),
            Op::MatrixMultiply(tiles) => self.multiply(inst, tiles),
            Op::Pointer(space) => thread.pointer_beside(space, args[0], args[args.len() - 1]),
            Op::Offset(scale) => b.index(args[0], args[1], scale.into()),
            Op::Locals => self.locals(),
            Op::Load(access) => self.load(access, ty, args[0], args.get(1).copied()),
            Op::Gather(access, scale) => {
                self.load(access, ty, self.pointers(args[0], args[1], scale), Some(args[2]))
            }
            Op::Atomic(op, access) => thread.atomic(op, access, args[0], ty.element(), &args[1..]),
            Op::AtomicLanes(op, access) => self.atomic_lanes(op, access, ty, args),
            Op::Get(Place::Outcome) => self.outcome(args[0], ty),
            Op::Get(Place::Live) => {
                let live = self.place(Place::Live, Element::I64.into(), Some(args[0]));
                b.resize(b.get(live), ty.element().bits())
            }
            Op::Get(place) => b.get(self.place(place, ty, args.first().copied())),
            ref op => unreachable!("the verifier lets no `{op}` have one result"),
        }
    }

    fn effect(&self, inst: &Inst, args: &[Val]) {
        let (b, thread) = (self.b, &self.thread);
        match inst.op {
            Op::Store(access) => {
                let element = self.element(inst.args[1]);
                self.store(access, element, args[0], args[1], args.get(2).copied());
            }
            Op::Scatter(access, scale) => {
                let pointers = self.pointers(args[0], args[1], scale);
                self.store(access, self.element(inst.args[2]), pointers, args[2], Some(args[3]));
            }
            Op::Prefetch(for_writing) => thread.prefetch(args[0], for_writing),
            Op::Order(scope) => thread.order(scope),
            Op::Fence(scope) => thread.fence(scope),
            Op::Set(Place::Live) => {
                let live = self.place(Place::Live, Element::I64.into(), Some(args[1]));
                b.set(live, b.resize(args[0], 64));
            }
            Op::Set(place) => {
                b.set(
                    self.place(place, self.kernel.ty(inst.args[0]), args.get(1).copied()),
                    args[0],
                );
            }
            Op::AssertAligned(bytes) => thread.assert_aligned(args[0], bytes),
            Op::Trap => thread.fail(Failure::Trap),
            Op::Poll => thread.poll_cancel(),
            Op::CheckOperand(index, stride) => thread.set_operand(index as usize, args, stride),
            Op::Check(site) => thread.check(site, args[0], args[1]),
            Op::WaitOperand(index) => self.set_wait_operand(index, args[0], args[1], args[2]),
            Op::Suspend(point, wait) => self.suspend(point, wait, inst),
            ref op => unreachable!("the verifier lets no `{op}` lack a result"),
        }
    }
}
