//! What a group leaves for the scheduler, and finds when it is resumed.

use offramp_abi::kernel::Wait;
use offramp_ir::vector::{Inst, Type};

use super::Lowering;
use super::frame::WORD;
use crate::llvm::{Builder, Linkage, Memory, Val};

const MAILBOX: Memory = Memory::state(WORD as u32);

impl Lowering<'_> {
    /// This is a call, since a kernel may have thousands of points that it never stops at.
    pub fn set_wait_operand(&self, index: u32, warp: Val, lanes: Val, values: Val) {
        let (b, row) = (self.b, self.thread.mailbox(warp, Some(index as usize)));
        let name = format!("wait_operand.{}", values.ty().int_bits().unwrap_or(0));
        let function =
            b.function(&name, &[row.ty(), lanes.ty(), values.ty()], &[], Linkage::Internal);
        if !b.is_defined(function) {
            let b = &Builder::new(b.module(), function);
            b.configure(function);
            let &[row, lanes, values] = &b.params()[..] else { return };
            let count = self.thread.unit.geometry.lanes() as usize;
            let bits = lanes.ty().constants((0..count).map(|lane| 1 << lane));
            let (mask, new) = (b.is_set(b.and(b.splat(lanes, count), bits)), b.resize(values, 64));
            b.store(b.select(mask, new, b.load(new.ty(), row, MAILBOX)), row, MAILBOX);
            b.finish(&[]);
        }
        b.call(function, &[row, lanes, values]);
    }

    pub fn outcome(&self, warp: Val, ty: Type) -> Val {
        let b = self.b;
        let words = b.load(b.int(64).vector(ty.lanes()), self.thread.mailbox(warp, None), MAILBOX);
        b.resize(words, ty.element().bits())
    }

    pub fn suspend(&self, point: u32, wait: Wait, inst: &Inst) {
        let (b, scalars) = (self.b, &inst.args[2..]);
        let count = scalars.len() as u32;
        let words = b.in_entry(|| b.allocate(b.int(64), b.i32(count), WORD as u32));
        for (index, &scalar) in scalars.iter().enumerate() {
            // Groups are compared word by word, so all of a word is written.
            let bits = b.bitcast(self.value(scalar), b.int(self.element(scalar).bits()));
            let word = b.resize(bits, 64);
            b.store(word, b.offset(words, index * WORD), Memory::state(1));
        }
        let [warp, lanes] = [0, 1].map(|index| self.value(inst.args[index]));
        self.thread.suspend(warp, point, lanes, wait, words, count);
    }
}
