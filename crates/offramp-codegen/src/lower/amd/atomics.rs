//! Atomics.
//!
//! Over the bus the hardware can only add integers, exchange, and compare and swap. It silently drops any
//! other operation, so those are instructions in the GPU's own memory and loops elsewhere.

use offramp_abi::compile::REMOTE_VARIABLE;
use offramp_ir::vector::Cpu;
use offramp_ir::{Access, Atomic, Order, Scope, Space, Type};

use super::memory::{ordering, scope};
use super::{GLOBAL, Lane};
use crate::llvm::IntTest::{LLVMIntUGE, LLVMIntULT};
use crate::llvm::Update::*;
use crate::llvm::{Memory, Piece, Val};
use crate::lower::arithmetic::Arithmetic;

/// What lets LLVM use the instruction.
const IN_OWN_MEMORY: [&str; 3] =
    ["amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory", "amdgpu.ignore.denormal.mode"];

impl Lane<'_> {
    /// Returns the old value.
    pub(super) fn atomic(&self, op: Atomic, access: Access, address: Val, operands: &[Val]) -> Val {
        let (b, at) = (self.b, self.pointer(access.space, address));
        let update = match op {
            Atomic::CompareSwap => {
                return self.compare_swap(access, at, [operands[0], operands[1]]);
            }
            Atomic::Exchange => LLVMAtomicRMWBinOpXchg,
            Atomic::Add => LLVMAtomicRMWBinOpAdd,
            Atomic::And => LLVMAtomicRMWBinOpAnd,
            Atomic::Or => LLVMAtomicRMWBinOpOr,
            Atomic::Xor => LLVMAtomicRMWBinOpXor,
            Atomic::SMin => LLVMAtomicRMWBinOpMin,
            Atomic::SMax => LLVMAtomicRMWBinOpMax,
            Atomic::UMin => LLVMAtomicRMWBinOpUMin,
            Atomic::UMax => LLVMAtomicRMWBinOpUMax,
            Atomic::Increment => LLVMAtomicRMWBinOpUIncWrap,
            Atomic::Decrement => LLVMAtomicRMWBinOpUDecWrap,
            Atomic::FAdd | Atomic::HalfAdd => LLVMAtomicRMWBinOpFAdd,
        };
        let ty = operands[0].ty();
        let value = b.bitcast(operands[0], if op == Atomic::HalfAdd { b.float(16) } else { ty });
        let emit = |within| b.update_in(scope(within), ordering(access.order), update, at, value);
        if matches!(op, Atomic::Exchange | Atomic::Add) || access.space == Space::Shared {
            return b.bitcast(emit(access.scope), ty);
        }
        let is_float_sum = op == Atomic::FAdd && ty == b.float(32);
        let has_instruction =
            access.scope != Scope::System && (!is_float_sum || self.kernel.adds_floats);
        let needs_loop =
            if has_instruction { self.is_remote(address) } else { b.int(1).constant(1) };
        let old = b.choose(needs_loop, Some(false), |needs_loop| {
            vec![match needs_loop {
                false => b.promise(emit(access.scope), &IN_OWN_MEMORY),
                true if is_float_sum => self.add_in_a_loop(access, address, value),
                // LLVM writes the loop.
                true => emit(Scope::System),
            }]
        });
        b.bitcast(old[0], ty)
    }

    fn is_remote(&self, address: Val) -> Val {
        let (b, llvm) = (self.b, self.kernel.llvm);
        let Some(variable) = self.kernel.remote else { return b.int(1).zero() };
        let define = || llvm.globals(GLOBAL, &[(REMOTE_VARIABLE, 8, vec![Piece::Zeros(16)])])[0];
        let variable = *variable.get_or_init(define);
        let [low, high] =
            [0, 8].map(|at| b.load(b.int(64), b.offset(variable, at), Memory::state(8)));
        b.and(b.compare(LLVMIntUGE, address, low), b.compare(LLVMIntULT, address, high))
    }

    fn compare_swap(&self, access: Access, at: Val, values: [Val; 2]) -> Val {
        let acquires = matches!(access.order, Order::Acquire | Order::AcquireRelease);
        let failure = ordering(if acquires { Order::Acquire } else { Order::Relaxed });
        self.b.compare_swap_in(scope(access.scope), [ordering(access.order), failure], at, values)
    }

    /// LLVM's own loop would not flush subnormal numbers.
    fn add_in_a_loop(&self, access: Access, address: Val, value: Val) -> Val {
        let (b, at) = (self.b, self.pointer(access.space, address));
        let is_shared = match access.space {
            Space::Generic => self.is_in(Space::Shared, address),
            _ => b.int(1).zero(),
        };
        let relaxed = Access { order: Order::Relaxed, ..access };
        let seen = b.variable_with(self.load(relaxed, address, Type::I32, 1)[0]);
        let again = b.mark();
        let (expected, math) = (b.get(seen), Arithmetic { b, cpu: Cpu::BASELINE });
        let old = b.bitcast(expected, b.float(32));
        let new = b.bitcast(math.flushed_sum(old, value, || is_shared), b.int(32));
        let found = b.change(seen, |_| self.compare_swap(access, at, [expected, new]));
        b.jump_if(b.not(b.equal(found, expected)), Some(false), again);
        old
    }
}
