//! Products of general matrices, in any formats.

use std::ops::Range;

use offramp_backend::native::{Access, Failure, Memory};

use super::Epilogue;
use super::epilogue::Finisher;
use crate::element::Element;
use crate::operand::{Factor, Operand};
use crate::view::View;
use crate::work::Pieces;
use crate::{Format, Matrix, Scalar, Work};

/// An item has at least this many multiplications, unless the product has fewer.
const LEAST_ITEM: usize = 1 << 18;
/// The longest side of what an item converts or holds.
const BUFFERED_SIDE: usize = 512;

/// `d = epilogue(alpha * a * b + beta * c)`, for each of `count` matrices.
#[expect(missing_docs, reason = "the formula says it")]
pub struct Product {
    pub alpha: Scalar,
    pub a: Matrix,
    pub b: Matrix,
    pub beta: Scalar,
    /// `None` stands for `d`.
    pub c: Option<Matrix>,
    pub d: Matrix,
    pub count: usize,
    /// The format in which the sums are kept. Those of integers are exact, and halves count as floats.
    pub compute: Format,
    pub epilogue: Option<Box<Epilogue>>,
}

struct Tiles {
    factors: [Factor; 2],
    a: Operand,
    b: Operand,
    c: Option<Operand>,
    d: Operand,
    finisher: Option<Box<Finisher>>,
    rows: Pieces,
    columns: Pieces,
    depth: Pieces,
}

impl Product {
    /// `d = alpha * a * b + beta * d`.
    pub fn new(alpha: Scalar, a: Matrix, b: Matrix, beta: Scalar, d: Matrix) -> Self {
        Self { alpha, a, b, beta, c: None, d, count: 1, compute: d.format, epilogue: None }
    }
}

/// The sides of a tile. Each tile packs its own panels, so there are as few as keep the workers busy.
fn tile([m, n, k]: [usize; 3], count: usize, workers: usize, longest: usize) -> [usize; 2] {
    let mut cuts = [m, n].map(|side| side.div_ceil(longest));
    loop {
        let sides = [m.div_ceil(cuts[0]), n.div_ceil(cuts[1])];
        let (items, size) =
            (cuts[0] * cuts[1] * count, (sides[0] * sides[1]).saturating_mul(k.max(16)));
        let is_even = items.is_multiple_of(workers) || items >= 4 * workers;
        if is_even || size < 2 * LEAST_ITEM || sides[0].max(sides[1]) <= 16 {
            // Rows come in whole registers, and in whole bytes of a mask.
            return [sides[0].next_multiple_of(16), sides[1]];
        }
        cuts[usize::from(sides[1] >= sides[0])] += 1;
    }
}

impl Tiles {
    fn run<T: Element>(&self, memory: &dyn Memory, item: usize) -> Result<(), Failure> {
        let (across, down) = (self.columns.count(), self.rows.count());
        let (index, rows, columns) = (
            item / down / across,
            self.rows.at(item % down),
            self.columns.at(item / down % across),
        );
        let (alpha, mut beta) =
            (self.factors[0].get::<T>(memory)?, self.factors[1].get::<T>(memory)?);
        let (mut held, mut left, mut right) = (Vec::new(), Vec::new(), Vec::new());
        let part = |rows: &Range<usize>, columns: &Range<usize>| [rows.clone(), columns.clone()];

        let is_direct = self.d.format() == T::FORMAT;
        let sums = match is_direct {
            true => self.d.view(memory, index)?.part(rows.clone(), columns.clone()),
            false => View::zeros(&mut held, [rows.len(), columns.len()]),
        };
        if !beta.is_zero() && (self.c.is_some() || !is_direct) {
            let c = self.c.as_ref().unwrap_or(&self.d);
            sums.assign(c.converted::<T>(memory, index, part(&rows, &columns), &mut left)?);
        }
        for depth in self.depth.iter().filter(|_| !alpha.is_zero()) {
            let a = self.a.converted(memory, index, part(&rows, &depth), &mut left)?;
            let b = self.b.converted(memory, index, part(&depth, &columns), &mut right)?;
            sums.multiply(alpha, a, b, std::mem::replace(&mut beta, T::one()));
        }
        sums.scale(beta);
        if let Some(finisher) = &self.finisher {
            finisher.apply(memory, index, [rows.start, columns.start], sums)?;
        }
        if is_direct {
            Ok(())
        } else {
            self.d.store(memory, index, [rows.start, columns.start], sums)
        }
    }
}

impl Work {
    /// Does a [`Product`].
    pub fn product(&mut self, product: Product) {
        let Product { alpha, a, b, d, count, .. } = product;
        if !d.shape.contains(&0) && count > 0 {
            let (a, b) = (self.scales(a, count, alpha), self.scales(b, count, alpha));
            self.product_of(a, b, product);
        }
    }

    /// The same, with these in place of its `a` and `b`.
    pub(super) fn product_of(&mut self, a: Operand, b: Operand, product: Product) {
        let Product { alpha, beta, c, d, count, compute, .. } = product;
        let ([m, n], k) = (d.shape, a.shape()[1]);
        let c = c
            .filter(|c| c.place != d.place || c.steps != d.steps)
            .map(|c| self.scales(c, count, beta));
        let d = if c.is_some() {
            self.declare(d, count, Access::Write)
        } else {
            self.accumulates(d, count, beta)
        };

        let own = computing!(compute, T => <T as crate::element::Stored>::FORMAT);
        let is_buffered = [&a, &b, &d].into_iter().chain(&c).any(|it| it.format() != own);
        let longest = if is_buffered { BUFFERED_SIDE } else { usize::MAX };
        let [height, width] = tile([m, n, k], count, self.workers, longest);
        let sum = product
            .epilogue
            .as_ref()
            .and_then(|it| it.gradient_of([&product.a, &product.b], &d, self, count));
        let tiles = Tiles {
            factors: [self.factor(alpha), self.factor(beta)],
            finisher: product.epilogue.map(|it| Box::new(it.declare(self, count))),
            rows: Pieces::of(m, height),
            columns: Pieces::of(n, width),
            depth: Pieces::of(k, longest),
            a,
            b,
            c,
            d,
        };
        let items = tiles.rows.count() * tiles.columns.count() * count;
        // A thin product waits for memory, and any other for the multiplications.
        let cost = ((m * n).saturating_mul(k) / 32)
            .saturating_add((m * n + m * k + k * n) / 8)
            .saturating_mul(count);
        computing!(compute, T => self.stage(items, cost, move |memory, item| tiles.run::<T>(memory, item)));
        if let Some((source, gradient)) = sum {
            self.sum_rows(source, gradient, count);
        }
    }
}
