//! Loads, stores and atomic operations of several lanes.

use offramp_ir::vector::{Element, Type};
use offramp_ir::{Access, Atomic};

use super::Lowering;
use crate::llvm::Val;
use crate::lower::thread::memory;

impl Lowering<'_> {
    /// From a pointer, or from a vector of them under a mask.
    pub fn load(&self, access: Access, ty: Type, from: Val, mask: Option<Val>) -> Val {
        let (b, memory) = (self.b, memory(access, ty.element()));
        match mask {
            None => b.load(self.ty(ty), from, memory),
            Some(mask) if ty.is_vector() => b.load_masked(self.ty(ty), from, mask, memory),
            // The block can always be read.
            Some(holds) => b.load(self.ty(ty), b.select(holds, from, self.thread.block), memory),
        }
    }

    pub fn store(&self, access: Access, element: Element, to: Val, value: Val, mask: Option<Val>) {
        let (b, memory) = (self.b, memory(access, element));
        match mask {
            None => b.store(value, to, memory),
            Some(mask) if mask.ty().length().is_some() => b.store_masked(value, to, mask, memory),
            Some(holds) => b.when(holds, None, || b.store(value, to, memory)),
        }
    }

    pub fn pointers(&self, base: Val, indices: Val, scale: u32) -> Val {
        let (b, cpu) = (self.b, self.thread.unit.cpu);
        let (base, indices) = match (indices.ty().int_bits(), indices.ty().length()) {
            // With wide indices and a constant base, LLVM 22's x86 code generator may never end.
            (Some(64), _) => (b.opaque(base), indices),
            // It would widen narrow ones along with what they are computed from.
            (Some(32), Some(lanes @ 8..)) if lanes <= cpu.lanes(Element::I32) => {
                (base, b.opaque(indices))
            }
            _ => (base, indices),
        };
        b.index(base, indices, scale.into())
    }

    /// Returns what each lane finds.
    pub fn atomic_lanes(&self, op: Atomic, access: Access, ty: Type, args: &[Val]) -> Val {
        let (b, thread, element) = (self.b, &self.thread, ty.element());
        let (pointer, mask) = (args[0], args[1]);
        let operands = Vec::from_iter(args[2..].iter().map(|&operand| (operand, ty)));
        // From the value in memory: the value to leave there, and what each lane finds.
        let apply_all = |start: Val| {
            let current = b.variable_with(start);
            let found = self.each_lane(mask, &operands, &[ty], Some(1), |own| {
                let old = b.get(current);
                b.set(current, thread.combine(op, access.space, pointer, old, &own[1..], element));
                vec![old]
            });
            (b.get(current), found[0])
        };
        if op != Atomic::Add {
            return thread.modify(access, pointer, element, None, apply_all);
        }
        let (total, before) = apply_all(self.ty(element.into()).zero());
        b.add(b.splat(thread.atomic(op, access, pointer, element, &[total]), ty.lanes()), before)
    }
}
