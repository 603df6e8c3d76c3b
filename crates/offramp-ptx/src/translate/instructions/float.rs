//! Floating-point arithmetic.
//!
//! Halves are computed in `f32`, which has so many more bits that rounding a sum or a product
//! twice does no harm. A fused multiply-add is first rounded to odd.

use offramp_ir::{Binary, Compare, Convert, Directed, Op, Rounding, Type, Unary};

use super::rounding::{
    Clamp, Exact, Round, exponent_mask, flush, is_half, narrow, sign_bit, widen, with_sign_of,
};
use crate::syntax::DataType as T;
use crate::translate::Translated;
use crate::translate::builder::{Val, Vals};
use crate::translate::step::{Step, require};

pub const FLOATS: &[T] = &[T::F16, T::F16X2, T::BF16, T::BF16X2, T::F32, T::F32X2, T::F64];
const CANONICAL_NAN: i64 = 0x7fff_ffff;

/// Like [`Step::elementwise`], but `compute` sees only `f32` or `f64`, and `.ftz` is dealt with.
fn widened<'t, const N: usize>(
    step: &Step<'t, '_>,
    ty: T,
    compute: impl Fn([Val<'t>; N]) -> Val<'t>,
) -> Translated {
    widened_and_rounded(step, ty, Round::Nearest, compute)
}

/// `round` says how a half is made of the `f32` that `compute` gives.
fn widened_and_rounded<'t, const N: usize>(
    step: &Step<'t, '_>,
    ty: T,
    round: Round,
    compute: impl Fn([Val<'t>; N]) -> Val<'t>,
) -> Translated {
    let element = ty.element();
    let ftz = (ty != T::F64 || step.name == "rcp") && step.flag("ftz");
    step.elementwise(ty, |sources| {
        let result = compute(sources.map(|source| widen(flush(source, element, ftz), element)));
        flush(narrow(result, element, round), element, ftz)
    })
}

pub fn arithmetic(step: &Step<'_, '_>) -> Translated {
    if step.types.len() == 2 {
        return mixed_precision(step);
    }
    let ty = step.ty(FLOATS)?;
    let is_basic = matches!(step.name, "add" | "sub" | "mul" | "fma" | "mad");
    require(is_basic || matches!(ty, T::F32 | T::F64))?;
    let approximate = !is_basic && step.flag("approx");
    if approximate && (step.name, ty) == ("rcp", T::F64) && step.flag("ftz") {
        return step.elementwise(ty, |[a]| gross(a, |a| a.with(1.0) / a));
    }
    let may_estimate = approximate && ty == T::F32 && step.frame.context.has_estimates;
    if may_estimate && step.name == "rcp" && step.flag("ftz") {
        return step.elementwise(ty, |[a]| a.unary(Unary::Reciprocal));
    } else if may_estimate && step.name == "div" && step.flag("ftz") {
        return step.elementwise(ty, |[a, b]| {
            flush(flush(a, ty, true) * b.unary(Unary::Reciprocal), ty, true)
        });
    }
    if step.name == "div" && ty == T::F32 {
        step.flag("full");
    }
    let round = Round::take(step, "").unwrap_or(Round::Nearest);
    require(
        round == Round::Nearest || !is_half(ty) || (step.name, ty.element()) == ("fma", T::BF16),
    )?;
    let clamp = Clamp::take(step);
    let rounded = |op, sources: &[_]| clamp.apply(compute(op, sources, round));
    match step.name {
        "add" => widened(step, ty, |[a, b]| rounded(Directed::Add, &[a, b])),
        "sub" if round == Round::Nearest => widened(step, ty, |[a, b]| clamp.apply(a - b)),
        "sub" => widened(step, ty, |[a, b]| rounded(Directed::Add, &[a, -b])),
        "mul" => widened(step, ty, |[a, b]| rounded(Directed::Mul, &[a, b])),
        // Its reciprocal of a huge divisor is zero, and programs are told to expect that.
        "div" if approximate => widened(step, ty, |[a, b]| {
            clamp.apply(a / b.unless(b.abs().greater(2f64.powi(126)), b * f64::INFINITY))
        }),
        "div" => widened(step, ty, |[a, b]| rounded(Directed::Div, &[a, b])),
        "rcp" => widened(step, ty, |[a]| rounded(Directed::Div, &[a.with(1.0), a])),
        "sqrt" => widened(step, ty, |[a]| rounded(Directed::Sqrt, &[a])),
        _ => widened_and_rounded(step, ty, round, |[a, b, c]| match ty.element() {
            T::F16 => clamp.apply(Exact::sum(a * b, c).round(Type::F32, Round::Odd)),
            // Rounding downwards, terms that cancel give minus zero.
            T::BF16 if round == Round::Directed(Rounding::Down) => {
                clamp.apply(-compute(Directed::Fma, &[-a, b, -c], Round::Odd))
            }
            T::BF16 => clamp.apply(compute(Directed::Fma, &[a, b, c], Round::Odd)),
            _ => rounded(Directed::Fma, &[a, b, c]),
        }),
    }
}

/// The forms such as `fma.rn.f32.f16`, whose last operand and result are `f32`.
fn mixed_precision(step: &Step<'_, '_>) -> Translated {
    let [wide, half] = step.all_types()?;
    require(wide == T::F32 && matches!(half, T::F16 | T::BF16))?;
    let (round, clamp) = (Round::take(step, "").unwrap_or(Round::Nearest), Clamp::take(step));
    let read_half = |index| step.read(index, half).map(|source| widen(source, half));
    let result = match step.name {
        "add" => compute(Directed::Add, &[read_half(1)?, step.read(2, wide)?], round),
        "sub" => compute(Directed::Add, &[read_half(1)?, -step.read(2, wide)?], round),
        name => {
            require(name == "fma")?;
            compute(Directed::Fma, &[read_half(1)?, read_half(2)?, step.read(3, wide)?], round)
        }
    };
    step.write(clamp.apply(result))
}

fn compute<'b>(op: Directed, x: &[Val<'b>], round: Round) -> Val<'b> {
    let nearest = |x: &[Val<'b>]| match op {
        Directed::Add => x[0] + x[1],
        Directed::Mul => x[0] * x[1],
        Directed::Div => x[0] / x[1],
        Directed::Sqrt => x[0].unary(Unary::Sqrt),
        Directed::Fma => x[0].fma(x[1], x[2]),
    };
    match (round, x[0].ty) {
        (Round::Nearest, _) => return nearest(x),
        (Round::Directed(rounding), Type::F64) => {
            return x[0].builder.emit(Op::Directed(op, rounding), x, Type::F64);
        }
        _ => {}
    }
    // In `f64` a product of two `f32` is exact, and a quotient or a root that is not exact is never
    // near enough to an `f32` to be mistaken for it.
    let x: Vals<'b> = x.iter().map(|source| source.convert(Convert::Float, Type::F64)).collect();
    let sum =
        if round == Round::Directed(Rounding::Down) { Exact::sum_for_floor } else { Exact::sum };
    let exact = match op {
        Directed::Add => sum(x[0], x[1]),
        Directed::Fma => sum(x[0] * x[1], x[2]),
        _ => nearest(&x).into(),
    };
    exact.round(Type::F32, round)
}

/// The `.approx.ftz.f64` forms, which read and write only the upper word.
fn gross<'b>(a: Val<'b>, function: impl Fn(Val<'b>) -> Val<'b>) -> Val<'b> {
    let upper = |x: Val<'b>| (flush(x, T::F64, true).bits() & (-1 << 32)).cast(Type::F64);
    let result = function(upper(a));
    upper(result).unless(result.is_nan(), CANONICAL_NAN << 32)
}

pub fn reciprocal_root(step: &Step<'_, '_>) -> Translated {
    let ty = step.ty(&[T::F32, T::F64])?;
    step.mode(&["approx"])?;
    if ty == T::F64 && step.flag("ftz") {
        return step.elementwise(ty, |[a]| gross(a, |a| a.with(1.0) / a.unary(Unary::Sqrt)));
    }
    // The result is never subnormal.
    let ftz = step.flag("ftz");
    step.elementwise(ty, |[a]| flush(a, ty, ftz).unary(Unary::Rsqrt))
}

pub fn sign(step: &Step<'_, '_>) -> Translated {
    let (ty, ftz) = (step.ty(FLOATS)?, step.flag("ftz"));
    step.elementwise(ty, |[a]| {
        let a = flush(a, ty.element(), ftz);
        match (step.name, is_half(ty)) {
            ("abs", false) => a.abs(),
            ("abs", true) => a & !sign_bit(a),
            (_, false) => -a,
            (_, true) => a ^ sign_bit(a),
        }
    })
}

pub fn extreme<'t>(step: &Step<'t, '_>) -> Translated {
    let ty = step.ty(FLOATS)?;
    let op = if step.name == "min" { Binary::FMin } else { Binary::FMax };
    let (absolute, keeps_nan) = (step.flag("abs"), ty != T::F64 && step.flag("NaN"));
    let two = |a: Val<'t>, b: Val<'t>| {
        let extreme = if absolute { a.abs().binary(op, b.abs()) } else { a.binary(op, b) };
        match keeps_nan {
            true => extreme.unless(a.compare(Compare::FUnordered, b), CANONICAL_NAN),
            false => extreme,
        }
    };
    if step.operand_count() > 3 {
        widened(step, ty, |[a, b, c]| two(two(a, b), c))
    } else if step.flag("xorsign") {
        widened(step, ty, |[a, b]| {
            let extreme = two(a, b);
            with_sign_of(extreme, a.bits() ^ b.bits()).unless(extreme.is_nan(), extreme)
        })
    } else {
        widened(step, ty, |[a, b]| two(a, b))
    }
}

pub fn copy_sign(step: &Step<'_, '_>) -> Translated {
    step.elementwise(step.ty(&[T::F32, T::F64])?, |[sign, magnitude]| with_sign_of(magnitude, sign))
}

pub fn classify(step: &Step<'_, '_>) -> Translated {
    let ty = step.ty(&[T::F32, T::F64])?;
    let class =
        step.mode(&["finite", "infinite", "number", "notanumber", "normal", "subnormal"])?;
    step.elementwise(ty, |[a]| {
        let finite = || a.abs().less(f64::INFINITY);
        let subnormal = || (a.bits() & exponent_mask(ty)).equals(0) & a.differs(0.0);
        match class {
            "finite" => finite(),
            "infinite" => a.abs().equals(f64::INFINITY),
            "number" => !a.is_nan(),
            "notanumber" => a.is_nan(),
            // PTX counts zero as normal.
            "normal" => finite() & !subnormal(),
            _ => subnormal(),
        }
    })
}
