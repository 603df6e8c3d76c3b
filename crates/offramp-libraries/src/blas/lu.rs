//! Batches of small LU factorisations. Pivots count from one, and there are none if their matrix is empty.

use offramp_backend::FaultKind;
use offramp_backend::native::{Access, Failure, Place};

use super::structured::StructuredView;
use super::triangular::solve;
use super::{Half, Storage, Structured, Symmetry};
use crate::element::Element;
use crate::view::View;
use crate::{Matrix, Work};

fn swap_rows<T: Element>(matrix: View<'_, T>, one: usize, other: usize) {
    for column in 0..matrix.columns() {
        let kept = matrix.get(one, column);
        matrix.set(one, column, matrix.get(other, column));
        matrix.set(other, column, kept);
    }
}

fn factorise<T: Element>(a: View<'_, T>, pivots: View<'_, i32>) {
    let order = a.rows();
    for step in 0..order {
        if pivots.rows() > 0 {
            let larger = |best, row| {
                if a.get(row, step).size() > a.get(best, step).size() { row } else { best }
            };
            let pivot = (step..order).fold(step, larger);
            pivots.set(step, 0, pivot as i32 + 1);
            swap_rows(a, step, pivot);
        }
        let (diagonal, rest) = (a.get(step, step), step + 1..order);
        if diagonal.is_zero() {
            continue;
        }
        let factors = a.part(rest.clone(), step..step + 1);
        factors.map(|value| value.over(diagonal));
        for column in rest.clone() {
            let above = a.get(step, column);
            a.part(rest.clone(), column..column + 1)
                .update(factors, |value, factor| value - factor * above);
        }
    }
}

/// The place, from one, of the first zero on the diagonal, or zero.
fn singular_at<T: Element>(a: View<'_, T>) -> i32 {
    (0..a.rows()).position(|at| a.get(at, at).is_zero()).map_or(0, |at| at as i32 + 1)
}

/// With `is_transposed`, `factors` is the transpose of what was factorised.
fn solve_factored<T: Element>(
    factors: View<'_, T>,
    is_transposed: bool,
    pivots: View<'_, i32>,
    b: View<'_, T>,
) -> Result<(), Failure> {
    let order = factors.rows();
    let swap = |step| {
        let row = Some(pivots.get(step, 0).wrapping_sub(1) as usize).filter(|&row| row < order);
        row.map(|row| swap_rows(b, step, row))
            .ok_or(Failure(FaultKind::IllegalAddress, "was given a pivot that is not a row"))
    };
    let triangles = match is_transposed {
        false => [Symmetry::UnitTriangular(Half::Lower), Symmetry::Triangular(Half::Upper)],
        true => [Symmetry::Triangular(Half::Lower), Symmetry::UnitTriangular(Half::Upper)],
    };
    (0..pivots.rows()).filter(|_| !is_transposed).try_for_each(swap)?;
    for symmetry in triangles {
        let (place, shape, storage) = (Place::Table(0), factors.shape(), Storage::Full(order));
        let form = &Structured {
            name: "",
            place,
            format: T::FORMAT,
            shape,
            storage,
            symmetry,
            is_transposed: false,
            is_conjugated: false,
        };
        solve(StructuredView { form, cells: factors }, 0..order, b);
    }
    (0..pivots.rows()).rev().filter(|_| is_transposed).try_for_each(swap)
}

fn cost(a: Matrix, count: usize) -> usize {
    a.shape[0].saturating_pow(3).saturating_add(100).saturating_mul(count)
}

impl Work {
    /// Factorises each `a`, and notes in its `status` whether it is singular.
    pub fn getrf(&mut self, a: Matrix, pivots: Matrix, status: Matrix, count: usize) {
        let matrices = self.declare(a, count, Access::Update);
        let [pivots, status] = [pivots, status].map(|it| self.declare(it, count, Access::Write));
        computing!(a.format, T => self.stage(count, cost(a, count), move |memory, index| {
            let a = matrices.view::<T>(memory, index)?;
            factorise(a, pivots.view(memory, index)?);
            status.view(memory, index)?.set(0, 0, singular_at(a));
            Ok(())
        }));
    }

    /// Inverts each `a`, given as its factors and their `pivots`, or else as itself.
    pub fn invert(
        &mut self,
        a: Matrix,
        pivots: Option<Matrix>,
        inverse: Matrix,
        status: Matrix,
        count: usize,
    ) {
        let (matrices, pivots) = (
            self.declare(a, count, Access::Read),
            pivots.map(|it| self.declare(it, count, Access::Read)),
        );
        let [inverses, status] = [inverse, status].map(|it| self.declare(it, count, Access::Write));
        computing!(a.format, T => self.stage(count, cost(a, count), move |memory, index| {
            let (mut buffer, mut own_pivots, order) = (Vec::new(), Vec::new(), a.shape[0]);
            let factors = View::<T>::zeros(&mut buffer, a.shape);
            factors.assign(matrices.view::<T>(memory, index)?);
            let pivots = match &pivots {
                Some(given) => given.view(memory, index)?,
                None => {
                    let pivots = View::zeros(&mut own_pivots, [order, 1]);
                    factorise(factors, pivots);
                    pivots
                }
            };
            status.view(memory, index)?.set(0, 0, singular_at(factors));
            let inverse = inverses.view::<T>(memory, index)?;
            inverse.scale(T::default());
            (0..order).for_each(|at| inverse.set(at, at, num_traits::one()));
            solve_factored(factors, false, pivots, inverse)
        }));
    }

    /// Replaces each `b` with the solution, given the factors. `a` has been transposed if it `is_transposed`.
    pub fn getrs(
        &mut self,
        a: Matrix,
        is_transposed: bool,
        pivots: Matrix,
        b: Matrix,
        count: usize,
    ) {
        let [factors, pivots] = [a, pivots].map(|it| self.declare(it, count, Access::Read));
        let sides = self.declare(b, count, Access::Update);
        computing!(a.format, T => self.stage(count, cost(a, count), move |memory, index| {
            solve_factored::<T>(factors.view(memory, index)?, is_transposed, pivots.view(memory, index)?, sides.view(memory, index)?)
        }));
    }
}
