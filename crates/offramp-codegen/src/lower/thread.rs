//! What one thread does to the world: memory, registers, calls and services. Both forms use it.

use std::cell::{Cell, RefCell};
use std::mem::offset_of;

use offramp_abi::kernel::{Block, Failure, Launch, MAX_LANES, Mailbox, Service, Wait};
use offramp_ir::{Access, Atomic, Binary, Convert, Func, Op, Order, Scope, Space, Special, Type};
use rustc_hash::FxHashMap;

use super::arithmetic::Arithmetic;
use super::{scalar, scalar_type};
use crate::llvm::IntTest::*;
use crate::llvm::Opcode::*;
use crate::llvm::Ordering::*;
use crate::llvm::{Alias, Builder, Linkage, Memory, Module, Ordering, Ty, Update, Val, Variable};
use crate::machine::SPINS_PER_TURN;
use crate::unit::Unit;

/// The largest block of kernel parameters that CUDA allows.
const PARAM_WINDOW: u64 = 32 * 1024;

pub struct Thread<'a> {
    pub unit: Unit<'a>,
    pub b: &'a Builder<'a>,
    pub math: Arithmetic<'a>,
    /// The running [`Block`].
    pub block: Val,
    fixed: RefCell<FxHashMap<(Val, usize, Ty), Val>>,
    /// How many accesses have been given an entry of [`Block::translations`].
    pub(super) translated: Cell<usize>,
}

impl<'a> Thread<'a> {
    /// Starts the body of a function whose first parameter is the block.
    pub fn new(unit: Unit<'a>, b: &'a Builder<'a>) -> Self {
        let math = Arithmetic { b, cpu: unit.cpu };
        Self {
            unit,
            b,
            math,
            block: b.params()[0],
            fixed: RefCell::default(),
            translated: Cell::new(0),
        }
    }

    /// Something that stays the same while the block runs. It is read once, on entry.
    pub fn fixed(&self, base: Val, offset: usize, ty: Ty) -> Val {
        let memory = Memory { invariant: true, ..Memory::state(1) };
        let read = || self.b.in_entry(|| self.b.load(ty, self.b.offset(base, offset), memory));
        *self.fixed.borrow_mut().entry((base, offset, ty)).or_insert_with(read)
    }

    pub(super) fn launch_field(&self, offset: usize, ty: Ty) -> Val {
        self.fixed(self.block_pointer(offset_of!(Block, launch)), offset, ty)
    }

    pub fn block_pointer(&self, offset: usize) -> Val {
        self.fixed(self.block, offset, self.b.pointer())
    }

    /// A pure operation, or the clock. Arguments may be vectors unless it [needs a lane](Op::needs_lane).
    pub fn compute(&self, op: Op, args: &[Val], from: Type, to: Type) -> Val {
        let (b, ty) = (self.b, scalar_type(self.b, to));
        let window_start = |space| {
            let start = self.window(space).map_or(b.i64(0), |window| self.address_of(window));
            args[0].ty().length().map_or(start, |lanes| b.splat(start, lanes))
        };
        match op {
            Op::Const(bits) => b.bitcast(b.int(to.bits()).constant(bits), ty),
            Op::Undef => ty.zero(),
            Op::Special(register) => self.special(register, ty),
            Op::VariableAddress(index) => self.fixed(
                self.launch_field(offset_of!(Launch, variables), b.pointer()),
                8 * index as usize,
                ty,
            ),
            Op::ToGeneric(space) => b.add(window_start(space), args[0]),
            Op::FromGeneric(space) => b.sub(args[0], window_start(space)),
            Op::InSpace(space) => self.is_in(space, args[0]),
            // Only the one-lane form gets here, and there all local memory is on the thread's stack.
            Op::WidenLocal => {
                let near = self.address_of(b.variable(ty).pointer);
                let distance = b.sub(args[0], b.resize(near, 32));
                b.add(near, b.convert(LLVMSExt, distance, ty))
            }
            Op::Directed(operation, rounding) => {
                let operands = args.iter().copied().chain([ty.zero(); 2]).take(3);
                let all: Vec<_> = [b.i32(operation as u32), b.i32(rounding as u32)]
                    .into_iter()
                    .chain(operands)
                    .collect();
                self.service(Service::Directed, &all, &[ty])
            }
            _ => self
                .math
                .compute(op, args, from, to)
                .unwrap_or_else(|| panic!("{op:?} is not computed")),
        }
    }

    fn special(&self, register: Special, ty: Ty) -> Val {
        let of_block = |offset| self.fixed(self.block, offset, ty);
        let of_launch = |offset| self.launch_field(offset, ty);
        let axis = |first: Special| 4 * (register as usize - first as usize);
        match register {
            Special::BlockX | Special::BlockY | Special::BlockZ => {
                of_block(offset_of!(Block, index) + axis(Special::BlockX))
            }
            Special::GridDimX | Special::GridDimY | Special::GridDimZ => {
                of_launch(offset_of!(Launch, grid) + axis(Special::GridDimX))
            }
            Special::Multiprocessor => of_block(offset_of!(Block, multiprocessor)),
            Special::Multiprocessors => of_launch(offset_of!(Launch, multiprocessors)),
            Special::DynamicSharedBytes => of_launch(offset_of!(Launch, dynamic_shared_bytes)),
            Special::SharedBytes => of_launch(offset_of!(Launch, shared_bytes)),
            Special::GridId => of_launch(offset_of!(Launch, id)),
            Special::GridWorkspace => of_launch(offset_of!(Launch, grid_workspace)),
            Special::Clock => self.service(Service::Clock, &[], &[ty]),
            _ => panic!("{register} depends on the form"),
        }
    }

    fn is_in(&self, space: Space, address: Val) -> Val {
        let b = self.b;
        let within = |size| {
            b.compare(
                LLVMIntULT,
                self.compute(Op::FromGeneric(space), &[address], Type::I64, Type::I64),
                size,
            )
        };
        match space {
            Space::Shared => within(b.resize(self.special(Special::SharedBytes, b.int(32)), 64)),
            Space::Param => within(b.i64(PARAM_WINDOW)),
            Space::Local => b.is_set(self.service(Service::IsLocal, &[address], &[b.int(32)])),
            _ => unreachable!("the verifier refuses a test for {space} memory"),
        }
    }

    pub fn service(&self, service: Service, args: &[Val], results: &[Ty]) -> Val {
        let args = [&[self.block], args].concat();
        let params: Vec<_> = args.iter().map(|arg| arg.ty()).collect();
        let function = self.b.function(service.into(), &params, results, Linkage::External);
        if matches!(service, Service::Fail | Service::Misaligned) {
            ["noreturn", "cold"].into_iter().for_each(|flag| self.b.add_flag(function, flag));
        }
        self.b.call(function, &args)
    }

    pub fn fail(&self, failure: Failure) {
        self.service(Service::Fail, &[self.b.i32(failure as u32)], &[]);
    }

    /// An address modulo the size of an access, in 32 bits.
    pub fn misalignment(&self, address: Val, bytes: u32) -> Val {
        let low = self.b.resize(address, 32);
        self.b.and(low, low.ty().constant((bytes - 1).into()))
    }

    /// Fails the launch if a scalar [misalignment](Self::misalignment) is not zero.
    pub fn assert_aligned(&self, misalignment: Val, bytes: u32) {
        self.b.when(self.b.is_set(misalignment), Some(false), || {
            self.service(Service::Misaligned, &[self.b.i32(bytes), misalignment], &[]);
        });
    }

    pub fn poll_cancel(&self) {
        let b = self.b;
        let flag = self.launch_field(offset_of!(Launch, cancel), b.pointer());
        let cancelled =
            b.is_set(b.load(b.int(32), flag, Memory { volatile: true, ..Memory::state(4) }));
        b.when(cancelled, Some(false), || self.fail(Failure::Cancelled));
    }

    pub fn prefetch(&self, pointer: Val, for_writing: bool) {
        let [is_write, locality, is_data] = [for_writing.into(), 3, 1].map(|n| self.b.i32(n));
        self.b.apply("llvm.prefetch", &[pointer, is_write, locality, is_data]);
    }

    /// Counts one more turn of a polling loop, and tells whether it is time to give way.
    pub fn spun_enough(&self, spins: Variable) -> Val {
        let b = self.b;
        let count = b.change(spins, |count| b.add(count, b.i32(1)));
        b.equal(b.binary(LLVMURem, count, b.i32(SPINS_PER_TURN)), b.i32(0))
    }

    /// The row of a warp's mailbox for an operand, or for the result.
    pub fn mailbox(&self, warp: Val, operand: Option<usize>) -> Val {
        let mailbox = self.b.index(
            self.block_pointer(offset_of!(Block, mailboxes)),
            warp,
            size_of::<Mailbox>() as u64,
        );
        let operand_row =
            |index| offset_of!(Mailbox, operands) + index * size_of::<[u64; MAX_LANES]>();
        self.b.offset(mailbox, operand.map_or(offset_of!(Mailbox, result), operand_row))
    }

    pub fn suspend(&self, warp: Val, point: u32, lanes: Val, wait: Wait, scalars: Val, count: u32) {
        let [point, wait, count] = [point, wait as u32, count].map(|number| self.b.i32(number));
        self.service(
            Service::Suspend,
            &[warp, point, self.b.resize(lanes, 64), wait, scalars, count],
            &[],
        );
    }

    /// A call by the thread with that index in the block.
    pub fn call(&self, callee: Func, thread: Val, args: &[Val]) -> Vec<Val> {
        let args = [&[self.block, thread], args].concat();
        scalar::call(
            self.b,
            declare(self.b, self.unit, callee),
            &self.unit.ir.functions[callee],
            &args,
        )
    }

    pub fn lane_bit(&self, lane: Val) -> Val {
        self.b.binary(LLVMShl, self.b.i64(1), self.b.resize(lane, 64))
    }

    pub fn thread_index(&self, warp: Val, lane: Val) -> Val {
        self.b.add(self.b.mul(warp, self.b.i32(self.unit.geometry.lanes())), lane)
    }

    /// A block never runs on two workers at once, so within it the compiler's order is enough.
    pub fn fence(&self, scope: Scope) {
        self.b.fence(LLVMAtomicOrderingSequentiallyConsistent, scope == Scope::Block);
    }

    /// The acquire and release that go with a strong access.
    pub fn order(&self, scope: Scope) {
        self.b.fence(LLVMAtomicOrderingAcquireRelease, scope == Scope::Block);
    }

    /// Gives whatever `emit` loads or stores the ordering of `access`.
    pub fn ordered<T>(&self, access: Access, emit: impl FnOnce() -> T) -> T {
        let Some([before, after]) = access.fences() else { return emit() };
        self.order(before);
        let result = emit();
        self.order(after);
        result
    }

    /// Loads neighbouring elements.
    pub fn load(&self, access: Access, pointer: Val, ty: Type, count: usize) -> Vec<Val> {
        let element = |index| self.b.offset(pointer, index * ty.bytes() as usize);
        (0..count)
            .map(|index| self.b.load(scalar_type(self.b, ty), element(index), memory(access, ty)))
            .collect()
    }

    pub fn store(&self, access: Access, pointer: Val, ty: Type, values: &[Val]) {
        for (index, &value) in values.iter().enumerate() {
            self.b.store(
                value,
                self.b.offset(pointer, index * ty.bytes() as usize),
                memory(access, ty),
            );
        }
    }

    /// Returns the old value.
    pub fn atomic(
        &self,
        op: Atomic,
        access: Access,
        pointer: Val,
        ty: Type,
        operands: &[Val],
    ) -> Val {
        let native = match op {
            _ if access.is_private() => None,
            Atomic::CompareSwap => {
                return self.b.compare_swap(pointer, operands[0], operands[1], ordering(access));
            }
            Atomic::Exchange => Some(Update::LLVMAtomicRMWBinOpXchg),
            Atomic::Add => Some(Update::LLVMAtomicRMWBinOpAdd),
            _ => None,
        };
        match native {
            Some(update) => self.b.update(update, pointer, operands[0], ordering(access)),
            None => self.modify(access, pointer, ty, operands[0].ty().length(), |old| {
                (self.combine(op, access.space, pointer, old, operands, ty), old)
            }),
        }
    }

    /// Atomically replaces a value, or a vector of that `length`. `change` gives the new one, and something to return.
    pub fn modify<T>(
        &self,
        access: Access,
        pointer: Val,
        ty: Type,
        length: Option<usize>,
        change: impl FnOnce(Val) -> (Val, T),
    ) -> T {
        let (b, element) = (self.b, scalar_type(self.b, ty));
        let whole = length.map_or(element, |length| element.vector(length));
        let bits = b.int(ty.bits() * length.unwrap_or(1) as u32);
        if access.is_private() {
            let (new, result) = change(self.load(access, pointer, ty, 1)[0]);
            self.store(access, pointer, ty, &[new]);
            return result;
        }
        let seen =
            b.variable_with(b.load(bits, pointer, Memory { volatile: true, ..memory(access, ty) }));
        let again = b.mark();
        let old = b.get(seen);
        let (new, result) = change(b.bitcast(old, whole));
        let found = b
            .change(seen, |_| b.compare_swap(pointer, old, b.bitcast(new, bits), ordering(access)));
        b.jump_if(b.not(b.equal(found, old)), Some(false), again);
        result
    }

    /// The value that an atomic operation leaves in memory.
    pub fn combine(
        &self,
        op: Atomic,
        space: Space,
        pointer: Val,
        old: Val,
        operands: &[Val],
        ty: Type,
    ) -> Val {
        let (b, math, operand) = (self.b, self.math, operands[0]);
        let binary = match op {
            Atomic::Exchange => return operand,
            Atomic::CompareSwap => return b.select(b.equal(old, operand), operands[1], old),
            Atomic::Increment => {
                let next = b.add(old, old.ty().constant(1));
                return b.select(b.compare(LLVMIntUGE, old, operand), old.ty().zero(), next);
            }
            Atomic::Decrement => {
                return b.apply("llvm.umin", &[b.add(old, old.ty().ones()), operand]);
            }
            Atomic::HalfAdd => {
                let [x, y] =
                    [old, operand].map(|half| math.convert(Convert::HalfToFloat, half, Type::F32));
                return math.convert(Convert::FloatToHalf, b.binary(LLVMFAdd, x, y), ty);
            }
            Atomic::FAdd if ty == Type::F32 && space != Space::Shared => {
                let is_shared = || match space {
                    Space::Generic => self.is_in(Space::Shared, self.address_of(pointer)),
                    _ => b.int(1).zero(),
                };
                return math.flushed_sum(old, operand, is_shared);
            }
            Atomic::Add => Binary::Add,
            Atomic::And => Binary::And,
            Atomic::Or => Binary::Or,
            Atomic::Xor => Binary::Xor,
            Atomic::SMin => Binary::SMin,
            Atomic::SMax => Binary::SMax,
            Atomic::UMin => Binary::UMin,
            Atomic::UMax => Binary::UMax,
            Atomic::FAdd => Binary::FAdd,
        };
        math.binary(binary, old, operand, ty)
    }
}

/// A device function takes the block and the thread's index before its own parameters.
pub fn declare(llvm: &Module, unit: Unit, func: Func) -> Val {
    let function = &unit.ir.functions[func];
    scalar::declare(llvm, function, &func.to_string(), &[llvm.pointer(), llvm.int(32)])
}

fn ordering(access: Access) -> Ordering {
    match access.order {
        Order::Relaxed => LLVMAtomicOrderingMonotonic,
        _ => LLVMAtomicOrderingSequentiallyConsistent,
    }
}

pub fn memory(access: Access, ty: Type) -> Memory {
    let alias = match access.space {
        Space::Generic => Alias::Generic,
        Space::Global | Space::Const | Space::Param => Alias::Global,
        Space::Shared => Alias::Shared,
        Space::Local => Alias::Local,
    };

    Memory { alias, align: ty.bytes(), invariant: access.order == Order::ReadOnly, volatile: false }
}
