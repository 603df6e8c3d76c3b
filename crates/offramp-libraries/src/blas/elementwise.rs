//! Routines in which an element of the result needs one element of each operand.

use std::ops::Range;

use offramp_backend::native::{Failure, Memory};

use crate::element::Element;
use crate::view::View;
use crate::{Matrix, Scalar, Work};

impl Work {
    /// Adds a stage over pieces of a vector. With a step of zero all its elements are one, and go in turn.
    pub(super) fn along(
        &mut self,
        written: &[Matrix],
        run: impl Fn(&dyn Memory, Range<usize>) -> Result<(), Failure> + Send + Sync + 'static,
    ) {
        let length = written[0].shape[0];
        if written.iter().any(|vector| vector.steps[0] == 0) {
            self.stage(length.min(1), length, move |memory, _| run(memory, 0..length));
        } else {
            self.in_pieces(length, 1, run);
        }
    }

    /// `y += alpha * x`.
    pub fn axpy(&mut self, alpha: Scalar, x: Matrix, y: Matrix) {
        let (from, to, alpha) = (self.scales(x, 1, alpha), self.updates(y), self.factor(alpha));
        computing!(y.format, T => self.along(&[y], move |memory, rows| {
            let alpha = alpha.get::<T>(memory)?;
            if alpha != T::default() {
                let x = from.view::<T>(memory, 0)?.in_rows(rows.clone());
                to.view::<T>(memory, 0)?.in_rows(rows).update(x, |y, x| y + alpha * x);
            }
            Ok(())
        }));
    }

    /// `x *= alpha`.
    pub fn scal(&mut self, alpha: Scalar, x: Matrix) {
        let (to, alpha) = (self.updates(x), self.factor(alpha));
        computing!(x.format, T => self.along(&[x], move |memory, rows| {
            let alpha = alpha.get::<T>(memory)?;
            to.view::<T>(memory, 0)?.in_rows(rows).map(|x| alpha * x);
            Ok(())
        }));
    }

    /// `y = x`.
    pub fn copy(&mut self, x: Matrix, y: Matrix) {
        let (from, to) = (self.reads(x), self.writes(y));
        computing!(y.format, T => self.along(&[y], move |memory, rows| {
            let x = from.view::<T>(memory, 0)?.in_rows(rows.clone());
            to.view::<T>(memory, 0)?.in_rows(rows).assign(x);
            Ok(())
        }));
    }

    /// Exchanges `x` and `y`.
    pub fn swap(&mut self, x: Matrix, y: Matrix) {
        let (first, second) = (self.updates(x), self.updates(y));
        computing!(y.format, T => self.along(&[x, y], move |memory, rows| {
            change_pairs::<T>(first.view(memory, 0)?, second.view(memory, 0)?, rows, |x, y| (y, x));
            Ok(())
        }));
    }

    /// `c = alpha * a + beta * b`. Either may be `c` itself.
    pub fn geam(&mut self, alpha: Scalar, a: Matrix, beta: Scalar, b: Matrix, c: Matrix) {
        let terms = [(alpha, a), (beta, b)]
            .map(|(factor, it)| (self.scales(it, 1, factor), self.factor(factor)));
        let (to, [rows, columns]) = (self.writes(c), c.shape);
        // What is `c` itself has to be read first.
        let order = if b.place == c.place { [1, 0] } else { [0, 1] };
        let are_both = a.place == c.place && b.place == c.place;
        computing!(c.format, T => self.in_pieces(columns, rows.min(1024), move |memory, columns| {
            let (c, mut is_first) = (to.view::<T>(memory, 0)?.in_columns(columns.clone()), true);
            let factors = [terms[0].1.get::<T>(memory)?, terms[1].1.get(memory)?];
            if are_both {
                c.map(|c| factors[0].scaling(|| c) + factors[1].scaling(|| c));
                return Ok(());
            }
            for term in order.into_iter().filter(|&term| factors[term] != T::default()) {
                let (from, factor) = (terms[term].0.view::<T>(memory, 0)?.in_columns(columns.clone()), factors[term]);
                match std::mem::take(&mut is_first) {
                    true => c.update(from, |_, value| factor.scaling(|| value)),
                    false => c.update(from, |sum, value| sum + factor * value),
                }
            }
            if is_first {
                c.scale(T::default());
            }
            Ok(())
        }));
    }

    /// Each element of `c` is the product of those of `a` and `b`.
    pub fn multiply_elements(&mut self, a: Matrix, b: Matrix, c: Matrix) {
        let (a, b, to, [rows, columns]) = (self.reads(a), self.reads(b), self.writes(c), c.shape);
        computing!(c.format, T => self.in_pieces(columns, rows, move |memory, columns| {
            let c = to.view::<T>(memory, 0)?.in_columns(columns.clone());
            c.assign(a.view::<T>(memory, 0)?.in_columns(columns.clone()));
            c.update(b.view::<T>(memory, 0)?.in_columns(columns), |a, b| a * b);
            Ok(())
        }));
    }
}

#[inline]
pub fn change_pairs<T: Element>(
    x: View<'_, T>,
    y: View<'_, T>,
    rows: Range<usize>,
    change: impl Fn(T, T) -> (T, T),
) {
    for row in rows {
        let (first, second) = change(x.get(row, 0), y.get(row, 0));
        x.set(row, 0, first);
        y.set(row, 0, second);
    }
}
