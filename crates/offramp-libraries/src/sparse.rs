//! Sparse matrices times dense ones.

use std::ops::Range;

use offramp_backend::FaultKind;
use offramp_backend::native::{Failure, Memory};

use crate::element::{Element, Stored};
use crate::operand::{Factor, Operand};
use crate::view::View;
use crate::work::Pieces;
use crate::{Format, Matrix, Scalar, Work};

const BAD_INDEX: Failure =
    Failure(FaultKind::IllegalAddress, "was given an index outside its sparse matrix");

/// A matrix in CSR or COO.
#[derive(Clone, Copy)]
pub struct Sparse {
    /// As it is stored, before any transpose.
    pub shape: [usize; 2],
    /// Where each row starts if it is compressed, and otherwise the row of each value.
    pub rows: Matrix,
    /// The column of each value.
    pub columns: Matrix,
    /// They may be conjugated.
    pub values: Matrix,
    /// Whether it is in CSR.
    pub is_compressed: bool,
    /// The first index: 0 or 1.
    pub base: i64,
    /// Whether it stands for its transpose.
    pub is_transposed: bool,
}

#[derive(Clone, Copy)]
enum Indices<'a> {
    Narrow(View<'a, i32>),
    Wide(View<'a, i64>),
}

impl<'a> Indices<'a> {
    fn of(operand: &'a Operand, memory: &'a dyn Memory) -> Result<Self, Failure> {
        match operand.format() {
            Format::I32 => operand.view(memory, 0).map(Self::Narrow),
            _ => operand.view(memory, 0).map(Self::Wide),
        }
    }

    #[inline]
    fn get(self, at: usize, base: i64, limit: usize) -> Result<usize, Failure> {
        let index = match self {
            Self::Narrow(all) => all.get(at, 0).into(),
            Self::Wide(all) => all.get(at, 0),
        };
        Some(index.wrapping_sub(base) as usize).filter(|&index| index < limit).ok_or(BAD_INDEX)
    }
}

struct Multiplication {
    a: Sparse,
    parts: [Operand; 3],
    b: Operand,
    c: Operand,
    factors: [Factor; 2],
}

impl Multiplication {
    /// Computes these rows and columns of `c`. Only a plain CSR matrix is given some of its rows.
    fn run<T: Element>(
        &self,
        memory: &dyn Memory,
        rows: Range<usize>,
        columns: Range<usize>,
    ) -> Result<(), Failure> {
        let Sparse { shape: [height, width], base, is_compressed, is_transposed, .. } = self.a;
        let (starts, places) =
            (Indices::of(&self.parts[0], memory)?, Indices::of(&self.parts[1], memory)?);
        let (values, alpha) =
            (self.parts[2].view::<T>(memory, 0)?, self.factors[0].get::<T>(memory)?);
        let (b, c) = (
            self.b.view::<T>(memory, 0)?.in_columns(columns.clone()),
            self.c.view::<T>(memory, 0)?.in_columns(columns),
        );
        c.in_rows(rows.clone()).scale(self.factors[1].get(memory)?);
        let add = |row: usize, at: usize| {
            let (column, factor) = (places.get(at, base, width)?, alpha * values.get(at, 0));
            let (to, from) = if is_transposed { (column, row) } else { (row, column) };
            c.in_rows(to..to + 1)
                .update(b.in_rows(from..from + 1), |sum, value| sum + factor * value);
            Ok(())
        };
        let count = if alpha.is_zero() { 0 } else { values.rows() };
        if !is_compressed || count == 0 {
            return (0..count).try_for_each(|at| add(starts.get(at, base, height)?, at));
        }
        for row in if is_transposed { 0..height } else { rows } {
            let mut stored =
                starts.get(row, base, count + 1)?..starts.get(row + 1, base, count + 1)?;
            if is_transposed || c.columns() > 1 {
                stored.try_for_each(|at| add(row, at))?;
            } else {
                let term =
                    |sum, at| Ok(sum + values.get(at, 0) * b.get(places.get(at, base, width)?, 0));
                c.set(row, 0, c.get(row, 0) + alpha * stored.try_fold(T::zero(), term)?);
            }
        }
        Ok(())
    }
}

impl Work {
    /// `c = alpha * a * b + beta * c`.
    pub fn sparse_product(&mut self, alpha: Scalar, a: Sparse, b: Matrix, beta: Scalar, c: Matrix) {
        let ([height, width], count) = (c.shape, a.values.shape[0]);
        let all = Multiplication {
            a,
            parts: [a.rows.only_if(count > 0), a.columns, a.values].map(|it| self.reads(it)),
            b: self.declare(b, 1, offramp_backend::native::Access::ReadPart),
            c: self.accumulates(c, 1, beta),
            factors: [self.factor(alpha), self.factor(beta)],
        };
        // Where any value may add to any row, only columns are apart.
        let (rows, columns) = match a.is_compressed && !a.is_transposed {
            true => (
                Pieces::weighing(height, (count / height.max(1) + 1).saturating_mul(width)),
                Pieces::of(width, width),
            ),
            false => {
                (Pieces::of(height, height), Pieces::of(width, width.div_ceil(self.workers).max(8)))
            }
        };
        let cost = count.saturating_add(height).saturating_mul(width);
        computing!(c.format, T => self.stage(rows.count() * columns.count(), cost, move |memory, item| {
            debug_assert_eq!(T::FORMAT, c.format);
            all.run::<T>(memory, rows.at(item % rows.count()), columns.at(item / rows.count()))
        }));
    }
}
