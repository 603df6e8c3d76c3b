//! `ex2`, `lg2`, `sin`, `cos` and `tanh`, as branch-free polynomials in `f32`, or as a GPU's estimates.
//!
//! The coefficients are minimax fits over the reduced ranges, lowest power first.

use std::f64::consts::{FRAC_1_PI, LOG2_E};

use offramp_ir::{Convert, Type, Unary};

use super::rounding::{Round, flush, narrow, widen, with_sign_of};
use crate::syntax::DataType as T;
use crate::translate::Translated;
use crate::translate::builder::Val;
use crate::translate::step::Step;

/// `2^x` for `|x| <= 1/2`, with a relative error of 2e-9.
#[expect(clippy::approx_constant, reason = "a fitted coefficient, which only comes near ln 2")]
const EXP2: &[f64] =
    &[1.0, 0.6931472, 0.24022648, 0.055503324, 0.009618437, 0.0013398875, 0.00015353362];
/// `log2(1 + x) / x` for `1 + x` between the square roots of 1/2 and 2, with a relative error of 3e-8.
const LOG2: &[f64] = &[
    LOG2_E,
    -0.72134733,
    0.48091063,
    -0.36070368,
    0.28791624,
    -0.2389448,
    0.21571566,
    -0.20726994,
    0.12583712,
];
/// `sin(x) / x` in powers of `x^2`, for `|x| <= pi/2`. The sine's error is 5e-9.
const SINE: &[f64] = &[1.0, -0.16666657, 0.008333016, -0.0001980651, 2.5998222e-6];
/// `cos(x)` in powers of `x^2`, for `|x| <= pi/2`, with an error of 6e-8.
const COSINE: &[f64] = &[1.0, -0.4999993, 0.04166398, -0.0013855828, 2.3191993e-5];

/// Adding this rounds a small `f32` to an integer, and leaves that integer in the low bits.
const SHIFTER: f64 = (3 << 22) as f64;

pub fn approximate(step: &Step<'_, '_>) -> Translated {
    let ty = match step.name {
        "ex2" | "tanh" => step.ty(&[T::F32, T::F16, T::F16X2, T::BF16, T::BF16X2])?,
        _ => step.ty(&[T::F32])?,
    };
    step.mode(&["approx"])?;
    let (element, ftz) = (ty.element(), step.name != "tanh" && step.flag("ftz"));
    let has_estimates = step.frame.context.has_estimates;
    step.elementwise(ty, |[a]| {
        let x = widen(a, element);
        let result = match step.name {
            "ex2" if has_estimates => flush(x.unary(Unary::Exp2), T::F32, ftz),
            "lg2" if has_estimates => flush(x, T::F32, ftz).unary(Unary::Log2),
            "sin" if has_estimates => x.unary(Unary::Sin),
            "cos" if has_estimates => x.unary(Unary::Cos),
            "ex2" => exp2(x, ftz),
            "lg2" => log2(x, ftz),
            "sin" => sine_or_cosine(flush(x, element, ftz), true),
            "cos" => sine_or_cosine(x, false),
            _ => tanh(x),
        };
        narrow(result, element, Round::Nearest)
    })
}

fn polynomial<'b>(x: Val<'b>, coefficients: &[f64]) -> Val<'b> {
    let highest_first = coefficients.iter().rev().map(|&coefficient| x.with(coefficient));
    highest_first.reduce(|sum, coefficient| sum.fma(x, coefficient)).unwrap_or(x)
}

fn exp2(x: Val<'_>, ftz: bool) -> Val<'_> {
    // Arithmetic that underflows is slow, so lanes whose result is zero are kept out of it.
    let vanishes = x.less(if ftz { -126.0 } else { -150.0 });
    let x = x.unless(vanishes, 0.0).unless(x.greater(128.0), 128.0);
    let shifted = x + SHIFTER;
    let power = polynomial(x - (shifted - SHIFTER), EXP2);
    // The scale comes in two halves, since it may be no normal number itself.
    let whole = shifted.bits() - i64::from((SHIFTER as f32).to_bits());
    let half = whole.shift_right(true, 1);
    let [first, second] = [half, whole - half].map(|n| ((n + 127) << 23).cast(Type::F32));
    (power * first * second).unless(vanishes, 0.0)
}

pub fn log2(x: Val<'_>, ftz: bool) -> Val<'_> {
    let tiny = x.abs().less(f64::from(f32::MIN_POSITIVE));
    let bits = if ftz { x.bits() } else { x.unless(tiny, x * 2f64.powi(24)).bits() };
    let root_half = i64::from(std::f32::consts::FRAC_1_SQRT_2.to_bits());
    let exponent = (bits - root_half).shift_right(true, 23);
    let fraction = (bits - (exponent << 23)).cast(Type::F32) - 1.0;
    let exponent = if ftz { exponent } else { exponent.unless(tiny, exponent - 24) };
    let whole = exponent.convert(Convert::SignedToFloat, Type::F32);
    let finite = fraction.fma(polynomial(fraction, LOG2), whole);
    let is_zero = if ftz { tiny } else { x.equals(0.0) };
    let result = x.less(f64::INFINITY).select(finite, x);
    result.unless(x.less(0.0), f64::NAN).unless(is_zero, f64::NEG_INFINITY)
}

fn sine_or_cosine(x: Val<'_>, is_sine: bool) -> Val<'_> {
    // Both parts of pi are positive, which keeps the sign of a zero.
    let pi_high = f64::from(std::f32::consts::PI.next_down());
    let shifted = x.fma(FRAC_1_PI, SHIFTER);
    let turns = shifted - SHIFTER;
    let reduced = turns.fma(pi_high - std::f64::consts::PI, turns.fma(-pi_high, x));
    // The reduction fails for huge angles. PTX promises nothing there, but a sine stays small.
    let reduced = reduced.unless(reduced.abs().greater(2.0), 0.0);
    let square = reduced * reduced;
    let result =
        if is_sine { reduced * polynomial(square, SINE) } else { polynomial(square, COSINE) };
    (result.bits() ^ (shifted.bits() << 31)).cast(Type::F32)
}

fn tanh(x: Val<'_>) -> Val<'_> {
    let size = x.abs();
    let grown = exp2(size * (2.0 * LOG2_E), true);
    let large = x.with(1.0) - x.with(2.0) / (grown + 1.0);
    // Near zero that difference cancels, and two terms of the series do better.
    let small = size * (size * size).fma(-1.0 / 3.0, 1.0);
    with_sign_of(size.less(1.0 / 16.0).select(small, large), x)
}
