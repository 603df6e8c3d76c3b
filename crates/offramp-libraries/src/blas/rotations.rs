//! Givens rotations.

use super::elementwise::change_pairs;
use crate::element::Stored;
use crate::{Matrix, Number, Scalar, Work};

/// `rotmg` keeps its scales within this factor of one.
const GAMMA: f64 = 4096.0;

/// The matrix that `rotm`'s flag and its `h11`, `h21`, `h12` and `h22` stand for, in that order.
fn expand(flag: f64, [h11, h21, h12, h22]: [f64; 4]) -> [f64; 4] {
    match flag {
        0.0 => [1.0, h21, h12, 1.0],
        1.0 => [h11, -1.0, 1.0, h22],
        _ => [h11, h21, h12, h22],
    }
}

/// Gives the flag and the matrix, and changes the scales and `x`.
fn modified_rotation(d1: &mut f64, d2: &mut f64, x: &mut f64, y: f64) -> (f64, [f64; 4]) {
    let (p1, p2) = (*d1 * *x, *d2 * y);
    if *d1 >= 0.0 && p2 == 0.0 {
        return (-2.0, [0.0; 4]);
    }
    let (mut flag, mut h);
    if *d1 >= 0.0 && (p1 * *x).abs() > (p2 * y).abs() {
        (flag, h) = (0.0, [1.0, -y / *x, p2 / p1, 1.0]);
        let u = 1.0 - h[1] * h[2];
        (*d1, *d2, *x) = (*d1 / u, *d2 / u, *x * u);
    } else if *d1 >= 0.0 && p2 * y >= 0.0 {
        (flag, h) = (1.0, [p1 / p2, -1.0, 1.0, *x / y]);
        let u = 1.0 + h[0] * h[3];
        (*d1, *d2, *x) = (*d2 / u, *d1 / u, y * u);
    } else {
        (*d1, *d2, *x) = (0.0, 0.0, 0.0);
        return (-1.0, [0.0; 4]);
    }
    for (row, d) in [d1, d2].into_iter().enumerate() {
        while d.is_finite() && *d != 0.0 && (d.abs() <= GAMMA.powi(-2) || d.abs() >= GAMMA.powi(2))
        {
            let factor = if d.abs() < 1.0 { 1.0 / GAMMA } else { GAMMA };
            (flag, *d) = (-1.0, *d / (factor * factor));
            (h[row], h[row + 2]) = (h[row] * factor, h[row + 2] * factor);
            *x *= if row == 0 { factor } else { 1.0 };
        }
    }
    (flag, h)
}

impl Work {
    /// Rotates each pair of elements by this cosine and sine.
    pub fn rot(&mut self, x: Matrix, y: Matrix, cosine: Scalar, sine: Scalar) {
        let (first, second, cosine, sine) =
            (self.updates(x), self.updates(y), self.factor(cosine), self.factor(sine));
        computing!(x.format, T => self.along(&[x, y], move |memory, rows| {
            let (c, s) = (cosine.get::<T>(memory)?, sine.get::<T>(memory)?);
            let rotate = |x: T, y: T| (c * x + s * y, c * y - s.conjugate() * x);
            change_pairs(first.view(memory, 0)?, second.view(memory, 0)?, rows, rotate);
            Ok(())
        }));
    }

    /// Applies a modified rotation. Its `parameters` are the flag and four entries, some of which that implies.
    pub fn rotm(&mut self, x: Matrix, y: Matrix, parameters: Result<[f64; 5], Matrix>) {
        let (first, second) = (self.updates(x), self.updates(y));
        let parameters =
            parameters.map_err(|it| self.declare(it, 1, offramp_backend::native::Access::ReadPart));
        computing!(x.format, T => self.along(&[x, y], move |memory, rows| {
            let mut given = *parameters.as_ref().unwrap_or(&[0.0; 5]);
            if let Err(on_device) = &parameters {
                for (row, value) in given.iter_mut().enumerate() {
                    *value = on_device.number(memory, row)?.re;
                }
            }
            let [flag, entries @ ..] = given;
            let [h11, h21, h12, h22] = expand(flag, entries).map(|it| it.convert::<T>());
            if flag != -2.0 {
                let rotate = |x: T, y: T| (h11 * x + h12 * y, h21 * x + h22 * y);
                change_pairs(first.view(memory, 0)?, second.view(memory, 0)?, rows, rotate);
            }
            Ok(())
        }));
    }

    /// Finds the rotation that takes `(a, b)` to `(r, 0)`.
    pub fn rotg(&mut self, a: Matrix, b: Matrix, cosine: Matrix, sine: Matrix) {
        let (is_complex, cosine, sine) =
            (a.format.is_complex(), self.writes(cosine), self.writes(sine));
        let (first, second) = (self.updates(a), self.updates(b));
        self.stage(1, 0, move |memory, _| {
            let (a, b) = (first.number(memory, 0)?, second.number(memory, 0)?);
            let [size_a, size_b] = [a, b].map(|it| libm::hypot(it.re, it.im));
            let length = libm::hypot(size_a, size_b);
            let (r, c, s) = match is_complex {
                _ if size_b == 0.0 => (a, 1.0, Number::ZERO),
                true if size_a == 0.0 => (size_b.into(), 0.0, b.conj() / size_b),
                true => (a / size_a * length, size_a / length, a / size_a * b.conj() / length),
                false => {
                    let r = length.copysign(if size_a > size_b { a.re } else { b.re });
                    (r.into(), a.re / r, b / r)
                }
            };
            if !is_complex {
                // From this one number the rotation can be found again.
                let z = if size_a > size_b || size_b == 0.0 {
                    s.re
                } else if c != 0.0 {
                    1.0 / c
                } else {
                    1.0
                };
                second.set_number(memory, 0, z)?;
            }
            first.set_number(memory, 0, r)?;
            cosine.set_number(memory, 0, c).and(sine.set_number(memory, 0, s))
        });
    }

    /// Finds the modified rotation that zeroes `y`.
    pub fn rotmg(&mut self, [d1, d2, x]: [Matrix; 3], y: Scalar, parameters: Matrix) {
        let (changed, y, parameters) =
            ([d1, d2, x].map(|it| self.updates(it)), self.factor(y), self.writes(parameters));
        self.stage(1, 0, move |memory, _| {
            let mut values = [0.0; 3];
            for (value, operand) in values.iter_mut().zip(&changed) {
                *value = operand.number(memory, 0)?.re;
            }
            let [d1, d2, x] = &mut values;
            let (flag, entries) = modified_rotation(d1, d2, x, y.get(memory)?);
            changed
                .iter()
                .zip(values)
                .try_for_each(|(operand, value)| operand.set_number(memory, 0, value))?;
            let stored: &[usize] = match flag {
                -1.0 => &[0, 1, 2, 3],
                0.0 => &[1, 2],
                1.0 => &[0, 3],
                _ => &[],
            };
            stored.iter().try_for_each(|&at| parameters.set_number(memory, at + 1, entries[at]))?;
            parameters.set_number(memory, 0, flag)
        });
    }
}
