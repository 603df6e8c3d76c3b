//! Matrices of which only a part is stored: banded, packed, symmetric, Hermitian and triangular ones.

use std::ops::Range;

use offramp_backend::native::{Access, Failure, Memory, Place};

use super::Product;
use crate::element::Element;
use crate::operand::Operand;
use crate::view::View;
use crate::{Format, Matrix, Scalar, Work};

/// The triangle that is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Half {
    Lower,
    Upper,
}

/// How the stored elements lie.
#[derive(Clone, Copy)]
pub enum Storage {
    /// In columns, with this leading dimension.
    Full(usize),
    /// A diagonal to a row, with this leading dimension, and so many diagonals below and above the main one.
    Band(usize, [usize; 2]),
    /// The columns of a triangle, end to end.
    Packed,
}

/// What the elements are that are not stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symmetry {
    /// Zeros, outside the band.
    None,
    /// Mirror images.
    Symmetric(Half),
    /// Their conjugates, and the diagonal is real.
    Hermitian(Half),
    /// Zeros.
    Triangular(Half),
    /// Zeros, and ones on the diagonal.
    UnitTriangular(Half),
}

/// A matrix of which a part is stored, or a batch of them.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "as in `Matrix`")]
pub struct Structured {
    pub name: &'static str,
    pub place: Place,
    pub format: Format,
    /// As it is stored, before any transpose.
    pub shape: [usize; 2],
    pub storage: Storage,
    pub symmetry: Symmetry,
    pub is_transposed: bool,
    pub is_conjugated: bool,
}

/// One of them in memory.
#[derive(Clone, Copy)]
pub struct StructuredView<'a, T> {
    pub form: &'a Structured,
    pub cells: View<'a, T>,
}

impl Structured {
    /// With rows for columns.
    pub fn transposed(self) -> Self {
        Self { is_transposed: !self.is_transposed, ..self }
    }

    pub(super) fn half(&self) -> Option<Half> {
        use Symmetry::*;
        match self.symmetry {
            None => Option::None,
            Symmetric(half) | Hermitian(half) | Triangular(half) | UnitTriangular(half) => {
                Some(half)
            }
        }
    }

    /// Whether a triangular one has its zeros above the diagonal, once it is transposed.
    pub(super) fn is_lower(&self) -> bool {
        (self.half() == Some(Half::Lower)) != self.is_transposed
    }

    /// The rows of a column that are stored.
    pub(super) fn stored_rows(&self, column: usize) -> Range<usize> {
        let [below, above] = match self.storage {
            Storage::Band(_, widths) => widths,
            _ => self.shape,
        };
        let [below, above] = match self.half() {
            Some(Half::Lower) => [below, 0],
            Some(Half::Upper) => [0, above],
            None => [below, above],
        };
        column.saturating_sub(above)..self.shape[0].min(column + below + 1)
    }

    /// The columns of a row that may not be zero, once it is transposed.
    pub(super) fn columns_of(&self, row: usize) -> Range<usize> {
        let widths = if let Storage::Band(_, widths) = self.storage { widths } else { self.shape };
        let [mut left, mut right] = match self.symmetry {
            Symmetry::None => widths,
            Symmetry::Symmetric(_) | Symmetry::Hermitian(_) => [widths[0].max(widths[1]); 2],
            _ if self.half() == Some(Half::Lower) => [widths[0], 0],
            _ => [0, widths[1]],
        };
        if self.is_transposed {
            (left, right) = (right, left);
        }
        row.saturating_sub(left)..self.shape[usize::from(!self.is_transposed)].min(row + right + 1)
    }

    pub(super) fn view<'a, T: Element>(
        &'a self,
        cells: &'a Operand,
        memory: &'a dyn Memory,
        index: usize,
    ) -> Result<StructuredView<'a, T>, Failure> {
        Ok(StructuredView { form: self, cells: cells.view(memory, index)? })
    }

    pub(super) fn declare(&self, work: &mut Work, count: usize, access: Access) -> Operand {
        let [rows, columns] = self.shape;
        let (shape, leading) = match self.storage {
            _ if rows == 0 || columns == 0 => ([0, 0], 0),
            Storage::Full(leading) => (self.shape, leading),
            // The last column need be no longer than what is used of it.
            Storage::Band(leading, [_, above]) => {
                let last = columns.min(rows + above) - 1;
                ([last * leading + above + self.stored_rows(last).end - last, 1], 0)
            }
            Storage::Packed => ([rows * (rows + 1) / 2, 1], 0),
        };
        work.declare(Matrix::new(self.name, self.place, self.format, shape, leading), count, access)
    }
}

impl<T: Element> StructuredView<'_, T> {
    #[inline]
    fn cell(self, row: usize, column: usize) -> (usize, usize) {
        match (self.form.storage, self.form.half()) {
            (Storage::Full(_), _) => (row, column),
            (Storage::Band(leading, [_, above]), _) => (column * leading + above + row - column, 0),
            (Storage::Packed, Some(Half::Upper)) => (row + column * (column + 1) / 2, 0),
            (Storage::Packed, _) => (row + column * (2 * self.form.shape[0] - column - 1) / 2, 0),
        }
    }

    #[inline]
    pub fn stored(self, row: usize, column: usize) -> T {
        let (at, within) = self.cell(row, column);
        let value = self.cells.get(at, within);
        if row == column && matches!(self.form.symmetry, Symmetry::Hermitian(_)) {
            value.real()
        } else {
            value
        }
    }

    #[inline]
    pub fn store(self, row: usize, column: usize, value: T) {
        let is_real = row == column && matches!(self.form.symmetry, Symmetry::Hermitian(_));
        let (at, within) = self.cell(row, column);
        self.cells.set(at, within, if is_real { value.real() } else { value });
    }

    /// An element among the [`Structured::columns_of`] its row.
    #[inline]
    pub fn get(self, row: usize, column: usize) -> T {
        let (row, column) = if self.form.is_transposed { (column, row) } else { (row, column) };
        let is_mirrored = |half| row != column && (row < column) == (half == Half::Lower);
        let value = match self.form.symmetry {
            Symmetry::UnitTriangular(_) if row == column => T::one(),
            Symmetry::Symmetric(half) if is_mirrored(half) => self.stored(column, row),
            Symmetry::Hermitian(half) if is_mirrored(half) => self.stored(column, row).conjugate(),
            _ => self.stored(row, column),
        };
        if self.form.is_conjugated { value.conjugate() } else { value }
    }

    /// The product of a row and the vector `x`.
    pub fn row_times(self, row: usize, x: View<'_, T>) -> T {
        self.form
            .columns_of(row)
            .fold(T::zero(), |sum, column| sum + self.get(row, column) * x.get(column, 0))
    }
}

impl Work {
    /// `y = alpha * a * x + beta * y`, for vectors.
    pub fn structured_times_vector(
        &mut self,
        alpha: Scalar,
        mut a: Structured,
        x: Matrix,
        beta: Scalar,
        y: Matrix,
    ) {
        let weight = a.columns_of(y.shape[0] / 2).len().max(1);
        a.shape = if alpha.is_zero() { [0, 0] } else { a.shape };
        let (cells, x, to) = (
            a.declare(self, 1, Access::ReadPart),
            self.scales(x, 1, alpha),
            self.accumulates(y, 1, beta),
        );
        let (alpha, beta) = (self.factor(alpha), self.factor(beta));
        computing!(y.format, T => self.in_pieces(y.shape[0], weight, move |memory, rows| {
            let (a, x, y) = (a.view::<T>(&cells, memory, 0)?, x.view(memory, 0)?, to.view::<T>(memory, 0)?);
            let (alpha, beta) = (alpha.get::<T>(memory)?, beta.get::<T>(memory)?);
            for row in rows {
                y.set(row, 0, alpha.scaling(|| a.row_times(row, x)) + beta.scaling(|| y.get(row, 0)));
            }
            Ok(())
        }));
    }

    /// `c = alpha * a * b + beta * c`, for a square `a`. `c` may be `b` if `beta` is zero.
    pub fn structured_times_matrix(
        &mut self,
        alpha: Scalar,
        a: Structured,
        b: Matrix,
        beta: Scalar,
        c: Matrix,
    ) {
        let product = Product::new(alpha, b, b, beta, c);
        if alpha.is_zero() || c.shape.contains(&0) {
            return self.product(product);
        }
        let (cells, whole, order) =
            (a.declare(self, 1, Access::ReadPart), self.scratch(a.format, a.shape), a.shape[0]);
        let to = whole.clone();
        computing!(a.format, T => self.in_pieces(order, order, move |memory, rows| {
            let (from, to) = (a.view::<T>(&cells, memory, 0)?, to.view::<T>(memory, 0)?);
            rows.for_each(|row| a.columns_of(row).for_each(|column| to.set(row, column, from.get(row, column))));
            Ok(())
        }));
        let mut right = self.reads(b);
        if b.place == c.place {
            let from = std::mem::replace(&mut right, self.scratch(b.format, b.shape));
            let to = right.clone();
            computing!(b.format, T => self.in_pieces(b.shape[1], order, move |memory, columns| {
                to.store(memory, 0, [0, columns.start], from.view::<T>(memory, 0)?.in_columns(columns))
            }));
        }
        self.product_of(whole, right, product);
    }
}
