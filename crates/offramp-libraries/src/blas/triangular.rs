//! Multiplying by a triangular matrix in place, and solving with one.

use std::ops::Range;

use offramp_backend::native::Access;

use super::Structured;
use super::structured::{Storage, StructuredView};
use crate::element::Element;
use crate::view::View;
use crate::work::Pieces;
use crate::{Matrix, Scalar, Work};

/// A triangle no larger than this is solved by substitution.
const SMALL: usize = 16;

/// Solves with the block of `a` that has these rows and columns, for those rows of `b`.
pub fn solve<T: Element>(a: StructuredView<'_, T>, block: Range<usize>, b: View<'_, T>) {
    let (form, is_lower) = (a.form, a.form.is_lower());
    if block.len() > SMALL && matches!(form.storage, Storage::Full(_)) {
        let middle = block.start + block.len() / 2;
        let (top, bottom) = (block.start..middle, middle..block.end);
        let (first, second) = if is_lower { (top, bottom) } else { (bottom, top) };
        solve(a, first.clone(), b);
        let whole = if form.is_transposed { a.cells.transposed() } else { a.cells };
        let between = whole.conjugated(form.is_conjugated).part(second.clone(), first.clone());
        b.in_rows(second.clone()).multiply(-T::one(), between, b.in_rows(first), T::one());
        return solve(a, second, b);
    }
    for step in 0..block.len() {
        let row = if is_lower { block.start + step } else { block.end - 1 - step };
        let (used, target) = (form.columns_of(row), b.in_rows(row..row + 1));
        for known in (used.start.max(block.start)..used.end.min(block.end)).filter(|&it| it != row)
        {
            let factor = a.get(row, known);
            target.update(b.in_rows(known..known + 1), |rest, value| rest - factor * value);
        }
        let diagonal = a.get(row, row);
        if !diagonal.is_one() {
            target.map(|rest| rest.over(diagonal));
        }
    }
}

impl Work {
    /// `x = a * x`, for a vector.
    pub fn triangle_times_vector(&mut self, a: Structured, x: Matrix) {
        let (cells, to, order) =
            (a.declare(self, 1, Access::ReadPart), self.updates(x), x.shape[0]);
        computing!(x.format, T => self.stage(order.min(1), order * order / 2, move |memory, _| {
            let (from, x) = (a.view::<T>(&cells, memory, 0)?, to.view::<T>(memory, 0)?);
            // Each row comes before those whose elements it needs.
            for step in 0..order {
                let row = if a.is_lower() { order - 1 - step } else { step };
                x.set(row, 0, from.row_times(row, x));
            }
            Ok(())
        }));
    }

    /// Replaces each of `count` matrices `b` with the `x` for which `a * x = alpha * b`.
    pub fn solve_triangle(&mut self, alpha: Scalar, mut a: Structured, b: Matrix, count: usize) {
        let [order, columns] = b.shape;
        if order == 0 || columns == 0 {
            return;
        }
        a.shape = if alpha.is_zero() { [0, 0] } else { a.shape };
        let (cells, to, alpha) = (
            a.declare(self, count, Access::ReadPart),
            self.accumulates(b, count, alpha),
            self.factor(alpha),
        );
        let strips = Pieces::of(columns, columns.div_ceil(self.workers).clamp(16, 256));
        let cost = [order, columns, count].into_iter().fold(order, usize::saturating_mul) / 8;
        computing!(b.format, T => self.stage(count * strips.count(), cost, move |memory, item| {
            let (index, alpha) = (item / strips.count(), alpha.get::<T>(memory)?);
            let b = to.view::<T>(memory, index)?.in_columns(strips.at(item % strips.count()));
            b.scale(alpha);
            if alpha != T::default() {
                // In a copy that lies in rows, substitution works on contiguous memory.
                let mut buffer = Vec::new();
                let copy = View::<T>::zeros(&mut buffer, [b.columns(), order]).transposed();
                copy.assign(b);
                solve(a.view(&cells, memory, index)?, 0..order, copy);
                b.assign(copy);
            }
            Ok(())
        }));
    }
}
