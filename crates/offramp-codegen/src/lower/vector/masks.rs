//! Masks as integers, and across branches.
//!
//! Without mask registers, LLVM packs a mask that leaves its basic block into narrow lanes, and unpacks it
//! for each use. So there it travels as the *signs* of a whole register, of which LLVM is told nothing.

use offramp_ir::vector::{Element, Type, Value};

use super::Lowering;
use crate::llvm::{IntTest, Opcode, Val};

impl Lowering<'_> {
    /// An integer with a bit for each lane.
    pub fn bits(&self, mask: Val) -> Val {
        self.b.bitcast(mask, self.b.int(mask.ty().length().unwrap_or(1) as u32))
    }

    pub fn mask(&self, bits: Val, first: u32, lanes: usize) -> Val {
        let (b, ty) = (self.b, self.ty(Type::vector(Element::I1, lanes)));
        if self.thread.unit.cpu.mask_registers || lanes == 1 {
            let own = b.binary(Opcode::LLVMLShr, bits, bits.ty().constant(first.into()));
            return b.bitcast(b.resize(own, lanes as u32), ty);
        }
        // Without mask registers, LLVM may do a cast one bit at a time.
        let own = bits.ty().constants((0..lanes).map(|lane| 1 << first << lane));
        b.equal(b.and(b.splat(bits, lanes), own), own)
    }

    /// The width of each sign, if the value travels as those.
    fn sign_bits(&self, value: Value) -> Option<u32> {
        let (ty, cpu) = (self.kernel.ty(value), self.thread.unit.cpu);
        let bytes = cpu.register_bytes / ty.lanes();
        let fits = ty.lanes().is_power_of_two() && (1..=8).contains(&bytes);
        (ty.element() == Element::I1 && !cpu.mask_registers && fits).then_some(8 * bytes as u32)
    }

    /// The form in which a value goes to another basic block.
    pub fn sent(&self, value: Value, lowered: Val) -> Val {
        let Some(bits) = self.sign_bits(value) else { return lowered };
        let signs = self.b.convert(Opcode::LLVMSExt, lowered, self.b.int(bits));
        if signs.is_constant() { signs } else { self.b.opaque(signs) }
    }

    pub fn received(&self, value: Value, sent: Val) -> Val {
        let is_negative = |_| self.b.compare(IntTest::LLVMIntSLT, sent, sent.ty().zero());
        self.sign_bits(value).map_or(sent, is_negative)
    }
}
