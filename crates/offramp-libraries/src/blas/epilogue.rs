//! What cuBLASLt does to a product before it stores it.

use offramp_backend::native::{Access, Failure, Memory};

use crate::element::{Element, Stored};
use crate::operand::Operand;
use crate::view::View;
use crate::work::Pieces;
use crate::{Matrix, Work};

/// A function that is applied to each element, or whose derivative is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activation {
    /// `max(x, 0)`. Its auxiliary matrix has a bit for each element, in bytes of eight rows.
    Relu,
    /// The approximation by `tanh`. Its auxiliary matrix is its input.
    Gelu,
}

/// The steps, in order.
#[derive(Default)]
pub struct Epilogue {
    /// Is added. Its columns are all the same.
    pub bias: Option<Matrix>,
    /// Is applied.
    pub activation: Option<Activation>,
    /// Whether the product is multiplied by the activation's derivative instead.
    pub is_backward: bool,
    /// What a forward pass keeps, and a backward one reads.
    pub auxiliary: Option<Matrix>,
    /// Gets the sum of each row of `a` (0) or of the result (2), or of each column of `b` (1).
    pub gradient: Option<(usize, Matrix)>,
}

pub struct Finisher {
    bias: Option<Operand>,
    activation: Option<Activation>,
    is_backward: bool,
    auxiliary: Option<Operand>,
}

const GELU_SCALE: f64 = 0.797_884_560_802_865_4;
const GELU_CUBE: f64 = 0.044_715;

/// Half of one plus the hyperbolic tangent in GELU.
#[inline]
fn gate(x: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-2.0 * GELU_SCALE * (x + GELU_CUBE * x * x * x)))
}

#[inline]
fn gelu_slope(x: f64) -> f64 {
    let gate = gate(x);
    gate + 2.0 * x * gate * (1.0 - gate) * GELU_SCALE * (1.0 + 3.0 * GELU_CUBE * x * x)
}

impl Epilogue {
    pub(super) fn declare(&self, work: &mut Work, count: usize) -> Finisher {
        let Self { activation, is_backward, .. } = *self;
        let access = if is_backward { Access::Read } else { Access::Write };
        let bias = self.bias.map(|it| work.declare(it, count, Access::Read));
        Finisher {
            bias,
            activation,
            is_backward,
            auxiliary: self.auxiliary.map(|it| work.declare(it, count, access)),
        }
    }

    /// The matrix whose rows are summed, and where the sums go.
    pub(super) fn gradient_of(
        &self,
        [a, b]: [&Matrix; 2],
        d: &Operand,
        work: &mut Work,
        count: usize,
    ) -> Option<(Operand, Operand)> {
        let (which, sums) = self.gradient?;
        let source = [*a, b.transposed()]
            .get(which)
            .map_or_else(|| d.clone(), |it| work.declare(*it, count, Access::Read));
        Some((source, work.declare(sums, count, Access::Write)))
    }
}

impl Finisher {
    /// Finishes a tile that starts at this row, which is a multiple of eight, and column.
    pub fn apply<T: Element>(
        &self,
        memory: &dyn Memory,
        index: usize,
        [top, left]: [usize; 2],
        tile: View<'_, T>,
    ) -> Result<(), Failure> {
        let (rows, columns, mut buffer) =
            (top..top + tile.rows(), left..left + tile.columns(), Vec::new());
        if let Some(bias) = &self.bias {
            let bias = bias.converted::<T>(memory, index, [rows.clone(), 0..1], &mut buffer)?;
            (0..tile.columns())
                .for_each(|at| tile.in_columns(at..at + 1).update(bias, |sum, bias| sum + bias));
        }
        let real = |value: T| value.convert::<f64>();
        match (self.activation, &self.auxiliary) {
            (Some(Activation::Gelu), Some(input)) if self.is_backward => {
                let input = input.converted::<T>(memory, index, [rows, columns], &mut buffer)?;
                tile.update(input, |slope, x| slope * gelu_slope(real(x)).convert());
            }
            (Some(Activation::Gelu), input) => {
                input.iter().try_for_each(|it| it.store(memory, index, [top, left], tile))?;
                tile.map(|x| x * gate(real(x)).convert());
            }
            (Some(Activation::Relu), Some(mask)) => {
                let mask = mask.view::<i8>(memory, index)?;
                for (column, row) in
                    (0..tile.columns()).flat_map(|at| (0..tile.rows()).map(move |row| (at, row)))
                {
                    let (byte, bit) = ((top + row) / 8, 1i8 << (row % 8));
                    let old = if row % 8 == 0 && !self.is_backward {
                        0
                    } else {
                        mask.get(byte, left + column)
                    };
                    let passes = if self.is_backward {
                        old & bit != 0
                    } else {
                        real(tile.get(row, column)) > 0.0
                    };
                    if !passes {
                        tile.set(row, column, T::zero());
                    }
                    if !self.is_backward {
                        mask.set(byte, left + column, if passes { old | bit } else { old });
                    }
                }
            }
            (Some(Activation::Relu), None) => {
                tile.map(|x| if real(x) < 0.0 { T::zero() } else { x })
            }
            (None, _) => {}
        }
        Ok(())
    }
}

impl Work {
    pub(super) fn sum_rows(&mut self, source: Operand, target: Operand, count: usize) {
        let [rows, columns] = source.shape();
        let strips = Pieces::of(rows, 256);
        self.stage(
            strips.count() * count,
            (rows * columns).saturating_mul(count),
            move |memory, item| {
                let (index, rows) = (item / strips.count(), strips.at(item % strips.count()));
                let (mut sums, mut buffer) = (Vec::new(), Vec::new());
                let sums = View::<f64>::zeros(&mut sums, [rows.len(), 1]);
                for columns in Pieces::of(columns, 64).iter() {
                    let part = source.converted::<f64>(
                        memory,
                        index,
                        [rows.clone(), columns],
                        &mut buffer,
                    )?;
                    (0..part.columns()).for_each(|at| {
                        sums.update(part.in_columns(at..at + 1), |sum, it| sum + it)
                    });
                }
                target.store(memory, index, [rows.start, 0], sums)
            },
        );
    }
}
