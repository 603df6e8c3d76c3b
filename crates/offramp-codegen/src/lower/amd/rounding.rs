//! Arithmetic on doubles that does not round to nearest.

use offramp_abi::kernel::WarpSize;
use offramp_ir::{Directed, Rounding};

use super::Lane;
use crate::llvm::FloatTest::*;
use crate::llvm::IntTest::LLVMIntSLT;
use crate::llvm::Opcode::*;
use crate::llvm::Val;

impl Lane<'_> {
    pub(super) fn directed(&self, operation: Directed, rounding: Rounding, args: &[Val]) -> Val {
        let b = self.b;
        let instruction = match operation {
            Directed::Add => "v_add_f64 $0, $1, $2",
            Directed::Mul => "v_mul_f64 $0, $1, $2",
            Directed::Fma => "v_fma_f64 $0, $1, $2, $3",
            Directed::Div => {
                return self.correct(
                    b.binary(LLVMFDiv, args[0], args[1]),
                    args[0],
                    args[1],
                    rounding,
                );
            }
            Directed::Sqrt => {
                let root = b.apply("llvm.sqrt", args);
                return self.correct(root, args[0], root, rounding);
            }
        };
        let mode = match rounding {
            Rounding::Up => 1,
            Rounding::Down => 2,
            Rounding::Zero => 3,
        };
        // In one piece, so that LLVM moves nothing else to where the mode is changed.
        let text = format!("{}\n{instruction}\n{}", self.set_rounding(mode), self.set_rounding(0));
        b.assembly(&text, &format!("=v{}", ",v".repeat(args.len())), args)
    }

    /// Bits 2 and 3 of the mode are for doubles. The GPUs with wide waves have no instruction for just that.
    fn set_rounding(&self, mode: u32) -> String {
        match self.function.warp {
            WarpSize::Narrow => format!("s_round_mode {}", mode << 2),
            WarpSize::Wide => {
                format!("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 2), {mode}\ns_nop 1")
            }
        }
    }

    /// Division and square roots take many instructions, which count on rounding to nearest. So
    /// this moves their result by one place, if multiplying it back shows it on the wrong side.
    fn correct(&self, nearest: Val, dividend: Val, divisor: Val, rounding: Rounding) -> Val {
        let (b, double, int) = (self.b, nearest.ty(), self.b.int(32));
        let size = |x| b.apply("llvm.fabs", &[x]);
        let is_ordinary = |x| {
            let differs = |from| b.compare_floats(LLVMRealONE, size(x), double.real(from));
            b.and(differs(0.0), differs(f64::INFINITY))
        };
        // Near one, the product can neither overflow nor vanish.
        let [top, bottom] =
            [dividend, divisor].map(|x| b.intrinsic("llvm.frexp", &[double, int], &[size(x)]));
        let shift = b.sub(b.field(bottom, 1), b.field(top, 1));
        let scaled = b.intrinsic("llvm.ldexp", &[double, int], &[size(nearest), shift]);
        let excess =
            b.apply("llvm.fma", &[scaled, b.field(bottom, 0), b.negate_float(b.field(top, 0))]);

        let bits = b.bitcast(nearest, b.int(64));
        let is_negative = b.compare(LLVMIntSLT, bits, b.i64(0));
        let outwards = match rounding {
            Rounding::Zero => b.int(1).zero(),
            Rounding::Down => is_negative,
            Rounding::Up => b.not(is_negative),
        };
        let [too_small, too_large] =
            [LLVMRealOLT, LLVMRealOGT].map(|test| b.compare_floats(test, excess, double.zero()));
        let step =
            b.select(outwards, b.resize(too_small, 64), b.convert(LLVMSExt, too_large, b.int(64)));
        let may_be_inexact = b.and(is_ordinary(dividend), is_ordinary(divisor));
        b.select(may_be_inexact, b.bitcast(b.add(bits, step), double), nearest)
    }
}
