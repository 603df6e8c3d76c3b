//! From uniform bits to other distributions.

use std::f64::consts::{SQRT_2, TAU};
use std::sync::OnceLock;

use crate::element::Stored;
use crate::operand::Operand;
use crate::view::View;
use crate::{Format, Work};

/// Above this mean a Poisson distribution is taken from the normal one, corrected for its skew.
const LARGEST_TABULATED: f64 = 400_000.0;

/// What is drawn.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Distribution {
    Bits,
    /// Above zero, and up to one.
    Uniform,
    Normal {
        mean: f64,
        deviation: f64,
        is_exponentiated: bool,
    },
    Poisson(f64),
}

/// The middle of the interval that a word stands for.
#[inline]
fn narrow_fraction(bits: i32) -> f64 {
    (f64::from(bits as u32) + 0.5) / 2f64.powi(32)
}

#[inline]
fn wide_fraction(bits: i64) -> f64 {
    ((bits as u64 >> 12) as f64 + 0.5) / 2f64.powi(52)
}

/// The point below which a standard normal variable lies with this probability.
fn normal_quantile(probability: f64) -> f64 {
    let tail = probability.min(1.0 - probability);
    // Abramowitz and Stegun's 26.2.22, and then Halley's method.
    let t = (-2.0 * libm::log(tail)).sqrt();
    let guess = (2.30753 + 0.27061 * t) / (1.0 + 0.99229 * t + 0.04481 * t * t) - t;
    let point = (0..3).fold(guess, |x, _| {
        let step = (0.5 * libm::erfc(-x / SQRT_2) - tail) * TAU.sqrt() * libm::exp(0.5 * x * x);
        x - step / (1.0 + 0.5 * x * step)
    });
    point.copysign(probability - 0.5)
}

/// The least count that has any chance, and the chance of no more than each count from there on.
fn poisson_table(mean: f64) -> (usize, Vec<f64>) {
    let (reach, mut sum) = (8.0 * mean.sqrt() + 20.0, 0.0);
    let counts = (mean - reach) as usize..(mean + reach) as usize;
    let sums = counts.clone().map(|count| {
        sum += libm::exp(count as f64 * libm::log(mean) - mean - libm::lgamma(count as f64 + 1.0));
        sum
    });
    let sums = Vec::from_iter(sums);
    (counts.start, sums.iter().map(|it| it / sum).collect())
}

/// A quasirandom point has to keep its place, so it gets the quantile. Others go in pairs, by Box and Muller.
fn normal<B: Stored, T: Stored>(
    bits: View<'_, B>,
    out: View<'_, T>,
    is_quasi: bool,
    fraction: fn(B) -> f64,
    finish: impl Fn(f64) -> f64,
) {
    if is_quasi {
        return out.update(bits, |_, bits| finish(normal_quantile(fraction(bits))).convert());
    }
    for at in (0..out.rows()).step_by(2) {
        let radius = (-2.0 * libm::log(fraction(bits.get(at, 0)))).sqrt();
        let (sine, cosine) = libm::sincos(TAU * fraction(bits.get(at + 1, 0)));
        out.set(at, 0, finish(radius * sine).convert());
        out.set(at + 1, 0, finish(radius * cosine).convert());
    }
}

impl Work {
    /// `bits` and `values` are the same memory.
    pub(super) fn distribute(
        &mut self,
        distribution: Distribution,
        is_quasi: bool,
        bits: Operand,
        values: Operand,
    ) {
        let (table, is_wide) = (OnceLock::new(), bits.format() == Format::I64);
        let weight = match distribution {
            Distribution::Bits => return,
            Distribution::Uniform => 1,
            _ => 16,
        };
        self.in_pieces(values.shape()[0], weight, move |memory, rows| {
            let narrow = || bits.view::<i32>(memory, 0).map(|it| it.in_rows(rows.clone()));
            let wide = || bits.view::<i64>(memory, 0).map(|it| it.in_rows(rows.clone()));
            let floats = || values.view::<f32>(memory, 0).map(|it| it.in_rows(rows.clone()));
            let doubles = || values.view::<f64>(memory, 0).map(|it| it.in_rows(rows.clone()));
            match distribution {
                Distribution::Bits => {}
                Distribution::Uniform if is_wide => {
                    doubles()?.update(wide()?, |_, bits| wide_fraction(bits))
                }
                Distribution::Uniform => floats()?
                    .update(narrow()?, |_, bits| (bits as u32 as f32 + 0.5) / 2f32.powi(32)),
                Distribution::Normal { mean, deviation, is_exponentiated } => {
                    let finish = |it: f64| {
                        if is_exponentiated {
                            libm::exp(mean + deviation * it)
                        } else {
                            mean + deviation * it
                        }
                    };
                    match is_wide {
                        true => normal(wide()?, doubles()?, is_quasi, wide_fraction, finish),
                        false => normal(narrow()?, floats()?, is_quasi, narrow_fraction, finish),
                    }
                }
                Distribution::Poisson(mean) if mean > LARGEST_TABULATED => narrow()?.map(|bits| {
                    let point = normal_quantile(narrow_fraction(bits));
                    (mean + mean.sqrt() * point + (point * point - 1.0) / 6.0 + 0.5) as u32 as i32
                }),
                Distribution::Poisson(mean) => {
                    let (least, sums) = table.get_or_init(|| poisson_table(mean));
                    narrow()?.map(|bits| {
                        (least + sums.partition_point(|&sum| sum < narrow_fraction(bits))) as i32
                    });
                }
            }
            Ok(())
        });
    }
}

#[test]
fn quantiles_are_exact() {
    assert!((normal_quantile(0.975) - 1.959_963_984_540_054).abs() < 1e-13);
    assert!((normal_quantile(1e-10) + 6.361_340_902_404_056).abs() < 1e-13);
}
