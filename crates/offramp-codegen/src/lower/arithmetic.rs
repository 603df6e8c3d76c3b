//! The operations that need nothing but their arguments, for scalars and vectors alike.
//!
//! No result is ever poison, whatever a switched-off lane holds, and nothing traps.

use offramp_ir::vector::Cpu;
use offramp_ir::{Binary, Compare, Convert, Op, Type, Unary};

use super::scalar_type;
use crate::llvm::FloatTest::*;
use crate::llvm::IntTest::*;
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Linkage, Memory, Val};

/// The lanes of an AVX-512 register of floats.
const REGISTER_FLOATS: usize = 16;

#[derive(Clone, Copy)]
pub struct Arithmetic<'a> {
    pub b: &'a Builder<'a>,
    pub cpu: Cpu,
}

impl Arithmetic<'_> {
    /// `from` is the type of the first argument. Returns `None` for any other kind of operation.
    pub fn compute(self, op: Op, args: &[Val], from: Type, to: Type) -> Option<Val> {
        if args.first()?.ty().length().is_some() && self.lacks_vector_form(op, to) {
            return self.lane_by_lane(op, args, from, to);
        }
        let b = self.b;
        Some(match op {
            Op::Unary(unary) => self.unary(unary, args[0], to),
            Op::Binary(binary) => self.binary(binary, args[0], args[1], to),
            Op::Fma => b.apply("llvm.fma", args),
            Op::Compare(compare) => self.compare(compare, args[0], args[1]),
            Op::Select => b.select(args[0], args[1], args[2]),
            Op::Convert(convert) => self.convert(convert, args[0], to),
            _ => return None,
        })
    }

    /// Whether LLVM would spell the operation out for each lane, at great length.
    fn lacks_vector_form(self, op: Op, to: Type) -> bool {
        use Binary::*;
        match op {
            Op::Binary(SDiv | UDiv | SRem | URem | SMulHigh | UMulHigh) => to == Type::I64,
            Op::Fma
            | Op::Unary(Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::RoundEven)
            | Op::Convert(Convert::HalfToFloat | Convert::FloatToHalf) => !self.cpu.full_float,
            _ => false,
        }
    }

    /// Calls a function that loops over the lanes. Each module has one for each operation.
    fn lane_by_lane(self, op: Op, args: &[Val], from: Type, to: Type) -> Option<Val> {
        let params: Vec<_> = args.iter().map(|arg| arg.ty()).collect();
        let (element, lanes) = (scalar_type(self.b, to), params[0].length()?);
        let result = element.vector(lanes);
        let function = self.b.function(
            &format!("{op:?}.{from}.{lanes}"),
            &params,
            &[result],
            Linkage::Internal,
        );
        if !self.b.is_defined(function) {
            let b = &Builder::new(self.b.module(), function);
            b.configure(function);
            let inputs: Vec<_> =
                b.params().into_iter().map(|param| b.variable_with(param)).collect();
            let (output, lane) = (b.variable(result), b.variable_with(b.i32(0)));
            let again = b.mark();
            let at = |vector: Val, ty: Type| b.index(vector, b.get(lane), ty.bytes().into());
            let scalars: Vec<_> = inputs
                .iter()
                .map(|input| b.load(input.ty.element(), at(input.pointer, from), Memory::state(1)))
                .collect();
            let scalar = Arithmetic { b, ..self }.compute(op, &scalars, from, to)?;
            b.store(scalar, at(output.pointer, to), Memory::state(1));
            let next = b.change(lane, |lane| b.add(lane, b.i32(1)));
            b.jump_if(b.compare(LLVMIntULT, next, b.i32(lanes as u32)), None, again);
            b.finish(&[b.get(output)]);
        }
        Some(self.b.call(function, args))
    }

    fn unary(self, op: Unary, a: Val, ty: Type) -> Val {
        let b = self.b;
        let name = match op {
            Unary::LeadingZeros => return b.apply("llvm.ctlz", &[a, b.int(1).zero()]),
            Unary::FNeg => return b.negate_float(a),
            Unary::Rsqrt if self.cpu.rsqrt && ty == Type::F32 => {
                return self.refined_rsqrt(a);
            }
            Unary::Rsqrt => {
                return b.binary(LLVMFDiv, a.ty().real(1.0), b.apply("llvm.sqrt", &[a]));
            }
            Unary::Reciprocal => "llvm.amdgcn.rcp",
            Unary::Exp2 => "llvm.exp2",
            Unary::Log2 => "llvm.log2",
            Unary::Sin => "llvm.sin",
            Unary::Cos => "llvm.cos",
            Unary::Popcount => "llvm.ctpop",
            Unary::ReverseBits => "llvm.bitreverse",
            Unary::FAbs => "llvm.fabs",
            Unary::Sqrt => "llvm.sqrt",
            Unary::Floor => "llvm.floor",
            Unary::Ceil => "llvm.ceil",
            Unary::Trunc => "llvm.trunc",
            Unary::RoundEven => "llvm.roundeven",
        };
        b.apply(name, &[a])
    }

    /// A 14-bit estimate and one Newton step. Scalars take it too, so that all lanes agree.
    fn refined_rsqrt(self, x: Val) -> Val {
        let b = self.b;
        let Some(lanes) = x.ty().length() else {
            return b.extract(self.refined_rsqrt(b.splat(x, REGISTER_FLOATS)), b.i32(0));
        };
        let estimate = |first| {
            let part = b.shuffle(x, (first..first + REGISTER_FLOATS).map(|lane| lane % lanes));
            b.intrinsic(
                "llvm.x86.avx512.rsqrt14.ps.512",
                &[],
                &[part, part.ty().zero(), b.int(16).ones()],
            )
        };
        let all = b.concatenate(&Vec::from_iter((0..lanes).step_by(REGISTER_FLOATS).map(estimate)));
        let y = b.shuffle(all, 0..lanes);
        let error =
            b.apply("llvm.fma", &[b.negate_float(b.binary(LLVMFMul, x, y)), y, x.ty().real(1.0)]);
        let refined = b.apply("llvm.fma", &[b.binary(LLVMFMul, y, x.ty().real(0.5)), error, y]);
        // For zero and infinity the estimate is exact, and the error is not a number.
        b.select(b.compare_floats(LLVMRealORD, error, error), refined, y)
    }

    pub fn binary(self, op: Binary, x: Val, y: Val, ty: Type) -> Val {
        let b = self.b;
        let named = |name| b.apply(name, &[x, y]);
        let width = || x.ty().constant(ty.bits().into());
        let shift = |opcode| {
            b.select(b.compare(LLVMIntULT, y, width()), b.binary(opcode, x, y), x.ty().zero())
        };
        let high = |extend| {
            let [x, y] = [x, y].map(|value| b.convert(extend, value, b.int(2 * ty.bits())));
            b.resize(b.binary(LLVMLShr, b.mul(x, y), x.ty().constant(ty.bits().into())), ty.bits())
        };
        match op {
            Binary::Add => b.add(x, y),
            Binary::Sub => b.sub(x, y),
            Binary::Mul => b.mul(x, y),
            Binary::SMulHigh => high(LLVMSExt),
            Binary::UMulHigh => high(LLVMZExt),
            Binary::SDiv => self.quotient(x, y, true, ty),
            Binary::UDiv => self.quotient(x, y, false, ty),
            Binary::SRem => b.sub(x, b.mul(self.quotient(x, y, true, ty), y)),
            Binary::URem => b.sub(x, b.mul(self.quotient(x, y, false, ty), y)),
            Binary::And => b.and(x, y),
            Binary::Or => b.or(x, y),
            Binary::Xor => b.xor(x, y),
            Binary::Shl => shift(LLVMShl),
            Binary::LShr => shift(LLVMLShr),
            Binary::AShr => {
                b.binary(LLVMAShr, x, b.apply("llvm.umin", &[y, b.add(width(), x.ty().ones())]))
            }
            Binary::SMin => named("llvm.smin"),
            Binary::SMax => named("llvm.smax"),
            Binary::UMin => named("llvm.umin"),
            Binary::UMax => named("llvm.umax"),
            Binary::FAdd => b.binary(LLVMFAdd, x, y),
            Binary::FSub => b.binary(LLVMFSub, x, y),
            Binary::FMul => b.binary(LLVMFMul, x, y),
            Binary::FDiv => b.binary(LLVMFDiv, x, y),
            Binary::FMin => named("llvm.minimumnum"),
            Binary::FMax => named("llvm.maximumnum"),
        }
    }

    fn quotient(self, x: Val, y: Val, signed: bool, ty: Type) -> Val {
        let (b, lanes) = (self.b, x.ty());
        let by_zero = b.equal(y, lanes.zero());
        // Dividing by -1 can overflow, so it is a negation.
        let negates = if signed { b.equal(y, lanes.ones()) } else { by_zero };
        let divisor = b.select(b.or(by_zero, negates), lanes.constant(1), y);
        let quotient = if lanes.length().is_some() && !y.is_constant() {
            // No CPU divides vectors of integers, but a float twice as wide gives the exact result.
            let (there, back) =
                if signed { (LLVMSIToFP, LLVMFPToSI) } else { (LLVMUIToFP, LLVMFPToUI) };
            let [x, divisor] =
                [x, divisor].map(|v| b.convert(there, v, b.float((2 * ty.bits()).max(32))));
            b.convert(back, b.binary(LLVMFDiv, x, divisor), lanes.element())
        } else {
            b.binary(if signed { LLVMSDiv } else { LLVMUDiv }, x, divisor)
        };
        b.select(by_zero, lanes.ones(), b.select(negates, b.sub(lanes.zero(), x), quotient))
    }

    fn compare(self, op: Compare, x: Val, y: Val) -> Val {
        let (ints, floats) =
            (|test| self.b.compare(test, x, y), |test| self.b.compare_floats(test, x, y));
        match op {
            Compare::Eq => ints(LLVMIntEQ),
            Compare::Ne => ints(LLVMIntNE),
            Compare::SLt => ints(LLVMIntSLT),
            Compare::SLe => ints(LLVMIntSLE),
            Compare::ULt => ints(LLVMIntULT),
            Compare::ULe => ints(LLVMIntULE),
            Compare::FEq => floats(LLVMRealOEQ),
            Compare::FNe => floats(LLVMRealONE),
            Compare::FLt => floats(LLVMRealOLT),
            Compare::FLe => floats(LLVMRealOLE),
            Compare::FUnordered => floats(LLVMRealUNO),
        }
    }

    /// The sum of two `f32` or vectors of them, with subnormal terms and results flushed unless `keeps`
    /// says otherwise. It waits for `x` no longer than a plain sum does, unless `y` is tiny.
    pub fn flushed_sum(self, x: Val, y: Val, keeps: impl FnOnce() -> Val) -> Val {
        // From 2^-100 on, a subnormal `x` is lost in rounding, and no difference is subnormal.
        const LEAST_SAFE: u64 = (127 - 100) << 23;
        let (b, word) = (self.b, self.b.int(32).like(x.ty()));
        let exponent = |bits| b.and(bits, word.constant(0xff << 23));
        let is_tiny =
            b.compare(LLVMIntULT, exponent(b.bitcast(y, word)), word.constant(LEAST_SAFE));
        let tiny_lanes = b.bitcast(is_tiny, b.int(x.ty().length().unwrap_or(1) as u32));
        let sum = b.variable_with(self.binary(Binary::FAdd, x, y, Type::F32));
        b.when(b.is_set(tiny_lanes), Some(false), || {
            let kept_bits = b.select(keeps(), word.ones(), word.constant(1 << 31));
            let flush = |value: Val| {
                let bits = b.bitcast(value, word);
                let kept = b.select(b.is_set(exponent(bits)), bits, b.and(bits, kept_bits));
                b.bitcast(kept, value.ty())
            };
            b.set(sum, flush(self.binary(Binary::FAdd, flush(x), flush(y), Type::F32)));
        });
        b.get(sum)
    }

    pub fn convert(self, op: Convert, x: Val, to: Type) -> Val {
        let (b, ty) = (self.b, scalar_type(self.b, to));
        match op {
            Convert::Truncate => b.convert(LLVMTrunc, x, ty),
            Convert::ZeroExtend => b.convert(LLVMZExt, x, ty),
            Convert::SignExtend => b.convert(LLVMSExt, x, ty),
            Convert::Bitcast => b.convert(LLVMBitCast, x, ty),
            Convert::Float => {
                b.convert(if to == Type::F64 { LLVMFPExt } else { LLVMFPTrunc }, x, ty)
            }
            Convert::SignedToFloat => b.convert(LLVMSIToFP, x, ty),
            Convert::UnsignedToFloat => b.convert(LLVMUIToFP, x, ty),
            Convert::HalfToFloat => {
                b.convert(LLVMFPExt, b.convert(LLVMBitCast, x, b.float(16)), ty)
            }
            Convert::FloatToHalf => {
                b.convert(LLVMBitCast, b.convert(LLVMFPTrunc, x, b.float(16)), ty)
            }
            Convert::FloatToSigned => self.saturate(x, to, true),
            Convert::FloatToUnsigned => self.saturate(x, to, false),
        }
    }

    /// LLVM's own saturating conversion takes vectors apart.
    fn saturate(self, x: Val, to: Type, signed: bool) -> Val {
        let b = self.b;
        let magnitude_bits = to.bits() - u32::from(signed);
        let limit = 2f64.powi(magnitude_bits as i32);
        let least = x.ty().real(if signed { -limit } else { 0.0 });
        let raised = b.select(b.compare_floats(LLVMRealOGT, x, least), x, least);
        let exact =
            b.convert(if signed { LLVMFPToSI } else { LLVMFPToUI }, raised, b.int(to.bits()));
        let most = exact.ty().constant(u64::MAX >> (64 - magnitude_bits));
        let clamped = b.select(b.compare_floats(LLVMRealOGE, x, x.ty().real(limit)), most, exact);
        if signed {
            b.select(b.compare_floats(LLVMRealORD, x, x), clamped, exact.ty().zero())
        } else {
            clamped
        }
    }
}
