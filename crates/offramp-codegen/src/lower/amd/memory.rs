//! Addresses and accesses.
//!
//! As on the CPU, shared and parameter addresses are offsets into windows, and all others are
//! generic. The low half of a generic address in local memory is the hardware's private address.

use offramp_ir::{Access, Order, Scope, Space, Type};

use super::{CONSTANT, FLAT, GLOBAL, Lane, PRIVATE, SHARED};
use crate::llvm::IntTest::LLVMIntULT;
use crate::llvm::Opcode::*;
use crate::llvm::Ordering::{self, *};
use crate::llvm::{Memory, Val};
use crate::lower::scalar_type;
use crate::lower::thread::memory;

impl Lane<'_> {
    pub(super) fn generic_address(&self, pointer: Val) -> Val {
        let b = self.b;
        b.convert(LLVMPtrToInt, b.convert(LLVMAddrSpaceCast, pointer, b.pointer()), b.int(64))
    }

    pub(super) fn variable_address(&self, index: usize) -> Val {
        let (b, global) = (self.b, self.kernel.globals[index]);
        match self.kernel.program.variables()[index].managed {
            true => b.load(b.int(64), global, Memory { invariant: true, ..Memory::state(8) }),
            false => b.convert(LLVMPtrToInt, global, b.int(64)),
        }
    }

    /// The generic address that those of a space count from.
    pub(super) fn window_start(&self, space: Space) -> Val {
        let b = self.b;
        match space {
            // LLVM takes the cast of a constant null for a null, so this starts from elsewhere.
            Space::Shared => b.sub(self.generic_address(self.pointer(space, b.i64(4))), b.i64(4)),
            Space::Param => self.generic_address(self.arguments),
            _ => b.i64(0),
        }
    }

    pub(super) fn is_in(&self, space: Space, address: Val) -> Val {
        let b = self.b;
        let test = |name| self.amdgcn(name, &[self.pointer(Space::Generic, address)]);
        match space {
            Space::Shared => test("is.shared"),
            Space::Local => test("is.private"),
            Space::Param => {
                let size = b.i64(self.kernel.description().parameter_bytes.into());
                b.compare(LLVMIntULT, b.sub(address, self.window_start(space)), size)
            }
            _ => unreachable!("the verifier refuses a test for {space} memory"),
        }
    }

    pub(super) fn pointer(&self, space: Space, address: Val) -> Val {
        let b = self.b;
        let (address, address_space) = match space {
            Space::Param => return b.index(self.arguments, address, 1),
            Space::Shared => (b.add(b.resize(address, 32), b.i32(self.tally_bytes)), SHARED),
            Space::Local => (b.resize(address, 32), PRIVATE),
            Space::Generic => (address, FLAT),
            Space::Global => (address, GLOBAL),
            Space::Const => (address, CONSTANT),
        };
        b.convert(LLVMIntToPtr, address, b.pointer_into(address_space))
    }

    /// Loads neighbouring elements.
    pub(super) fn load(&self, access: Access, address: Val, ty: Type, count: usize) -> Vec<Val> {
        let (b, first, memory) = (self.b, self.pointer(access.space, address), memory(access, ty));
        let load = |index| {
            let (from, ty) = (b.offset(first, index * ty.bytes() as usize), scalar_type(b, ty));
            match access.is_strong() {
                true => b.load_in(scope(access.scope), ordering(access.order), ty, from, memory),
                false => b.load(ty, from, memory),
            }
        };
        (0..count).map(load).collect()
    }

    pub(super) fn store(&self, access: Access, address: Val, ty: Type, values: &[Val]) {
        let (b, first, memory) = (self.b, self.pointer(access.space, address), memory(access, ty));
        for (index, &value) in values.iter().enumerate() {
            let to = b.offset(first, index * ty.bytes() as usize);
            match access.is_strong() {
                true => {
                    // A volatile store is one of these, and must not merge with the next.
                    let memory = Memory { volatile: true, ..memory };
                    b.store_in(scope(access.scope), ordering(access.order), value, to, memory);
                }
                false => b.store(value, to, memory),
            }
        }
    }

    pub(super) fn fence(&self, within: Scope) {
        self.b.fence_in(scope(within), LLVMAtomicOrderingSequentiallyConsistent);
    }
}

pub(super) fn scope(scope: Scope) -> &'static str {
    match scope {
        Scope::Block => "workgroup",
        Scope::Device => "agent",
        Scope::System => "",
    }
}

pub(super) fn ordering(order: Order) -> Ordering {
    match order {
        Order::Weak | Order::ReadOnly | Order::Relaxed => LLVMAtomicOrderingMonotonic,
        Order::Acquire => LLVMAtomicOrderingAcquire,
        Order::Release => LLVMAtomicOrderingRelease,
        Order::AcquireRelease => LLVMAtomicOrderingAcquireRelease,
    }
}
