//! Adding products to one triangle of a symmetric or Hermitian matrix.

use offramp_backend::native::Access;

use super::{Structured, Symmetry};
use crate::element::{Element, Stored};
use crate::view::View;
use crate::work::Pieces;
use crate::{Matrix, Scalar, Work};

/// How many columns an item has.
const STRIP: usize = 64;

/// `c = alpha * a * b' + beta * c`, where `'` transposes, and for a Hermitian `c` also conjugates.
#[expect(missing_docs, reason = "the formula says it")]
pub struct RankUpdate {
    pub alpha: Scalar,
    pub a: Matrix,
    pub b: Matrix,
    /// Whether `(alpha * a * b')'` is added too.
    pub is_mirrored: bool,
    pub beta: Scalar,
    pub c: Structured,
}

impl Work {
    /// Does a [`RankUpdate`].
    pub fn rank_update(&mut self, RankUpdate { alpha, a, b, is_mirrored, beta, c }: RankUpdate) {
        let ([order, depth], is_hermitian) =
            (a.shape, matches!(c.symmetry, Symmetry::Hermitian(_)));
        let (a, b, cells) =
            (self.scales(a, 1, alpha), self.scales(b, 1, alpha), c.declare(self, 1, Access::Write));
        let (alpha, beta, strips) =
            (self.factor(alpha), self.factor(beta), Pieces::of(order, STRIP));
        let cost = (order * order).saturating_mul(1 + depth / 32);
        computing!(c.format, T => self.stage(strips.count(), cost, move |memory, item| {
            let (alpha, beta, columns) = (alpha.get::<T>(memory)?, beta.get::<T>(memory)?, strips.at(item));
            let adds = alpha != T::default() && depth > 0;
            if !adds && beta == 1.0f64.convert::<T>() {
                return Ok(());
            }
            let rows = c.stored_rows(columns.start).start..c.stored_rows(columns.end - 1).end;
            let mut buffer = Vec::new();
            let sums = View::<T>::zeros(&mut buffer, [rows.len(), columns.len()]);
            let mirrored = if is_hermitian { alpha.conjugate() } else { alpha };
            let terms = [(alpha, &a, &b), (mirrored, &b, &a)];
            for (factor, left, right) in terms.into_iter().take(usize::from(adds) << u8::from(is_mirrored)) {
                let right = right.view(memory, 0)?.in_rows(columns.clone()).transposed().conjugated(is_hermitian);
                sums.multiply(factor, left.view(memory, 0)?.in_rows(rows.clone()), right, 1.0f64.convert());
            }
            let to = c.view::<T>(&cells, memory, 0)?;
            for column in columns.clone() {
                for row in c.stored_rows(column) {
                    let sum = sums.get(row - rows.start, column - columns.start);
                    to.store(row, column, sum + beta.scaling(|| to.stored(row, column)));
                }
            }
            Ok(())
        }));
    }
}
