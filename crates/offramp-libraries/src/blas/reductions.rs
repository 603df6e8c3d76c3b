//! From vectors to one number. Sums are kept in doubles, and their order does not depend on the workers.

use std::ops::{AddAssign, Range};

use offramp_backend::native::{Failure, Memory};

use crate::element::{Element, Stored};
use crate::operand::Operand;
use crate::work::Pieces;
use crate::{Format, Matrix, Number, Work};

/// Which element an index is wanted of.
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Extreme {
    Least,
    Greatest,
}

/// Several sums at once, so that the compiler may use vectors.
#[inline]
fn sum<T: Copy, S: Default + Copy + AddAssign>(x: &[T], y: &[T], term: impl Fn(T, T) -> S) -> S {
    let ((xs, x_rest), (ys, y_rest)) = (x.as_chunks::<8>(), y.as_chunks::<8>());
    let (mut sums, mut total) = ([S::default(); 8], S::default());
    for (x, y) in xs.iter().zip(ys) {
        (0..8).for_each(|lane| sums[lane] += term(x[lane], y[lane]));
    }
    let rest = x_rest.iter().zip(y_rest).map(|(&x, &y)| term(x, y));
    sums.into_iter().chain(rest).for_each(|it| total += it);
    total
}

fn norm<T: Element>(x: &[T]) -> f64 {
    let squares = |scale: f64| sum(x, x, |x, _| (x.to_number() * scale).norm_sqr()).sqrt() / scale;
    // Squares of doubles may leave their range.
    match squares(1.0) {
        f64::INFINITY => squares(2f64.powi(-600)),
        ..1e-140 => squares(2f64.powi(600)),
        plain => plain,
    }
}

fn piece<T: Element, R>(
    x: &Operand,
    memory: &dyn Memory,
    rows: Range<usize>,
    visit: impl FnOnce(&[T]) -> R,
) -> Result<R, Failure> {
    Ok(visit(x.view::<T>(memory, 0)?.in_rows(rows).contiguous(&mut Vec::new())))
}

impl Work {
    /// `part` makes a number of each piece, `combine` folds them, and `finish` gives the result.
    fn reduce(
        &mut self,
        length: usize,
        result: Matrix,
        part: impl Fn(&dyn Memory, Range<usize>) -> Result<Number, Failure> + Send + Sync + 'static,
        combine: fn(Number, Number) -> Number,
        finish: fn(Number) -> Number,
    ) {
        let (pieces, result) = (Pieces::weighing(length, 1), self.writes(result));
        if pieces.count() <= 1 {
            return self.stage(1, length, move |memory, _| {
                let value =
                    if length == 0 { Number::ZERO } else { finish(part(memory, 0..length)?) };
                result.set_number(memory, 0, value)
            });
        }
        let parts = self.scratch(Format::C64, [pieces.count(), 1]);
        let each = parts.clone();
        self.stage(pieces.count(), length, move |memory, item| {
            each.set_number(memory, item, part(memory, pieces.at(item))?)
        });
        self.stage(1, pieces.count(), move |memory, _| {
            let parts = parts.view::<Number>(memory, 0)?;
            let all = (0..parts.rows()).map(|row| parts.get(row, 0)).reduce(combine);
            result.set_number(memory, 0, finish(all.unwrap_or_default()))
        });
    }

    /// The sum of the products of the elements of `x` and `y`.
    pub fn dot(&mut self, x: Matrix, y: Matrix, result: Matrix) {
        let (first, second) = (self.reads(x), self.reads(y));
        computing!(x.format, T => self.reduce(x.shape[0], result, move |memory, rows| {
            piece(&first, memory, rows.clone(), |x: &[T]| piece(&second, memory, rows, |y: &[T]| {
                match T::FORMAT.is_complex() {
                    true => sum(x, y, |x, y| x.to_number() * y.to_number()),
                    false => sum(x, y, |x, y| x.to_number().re * y.to_number().re).into(),
                }
            }))?
        }, |a, b| a + b, |it| it));
    }

    /// The Euclidean norm.
    pub fn nrm2(&mut self, x: Matrix, result: Matrix) {
        let from = self.reads(x);
        computing!(x.format, T => self.reduce(x.shape[0], result, move |memory, rows| {
            piece(&from, memory, rows, |x: &[T]| norm(x).into())
        }, |a, b| libm::hypot(a.re, b.re).into(), |it| it));
    }

    /// The sum of the sizes of all parts of the elements.
    pub fn asum(&mut self, x: Matrix, result: Matrix) {
        let from = self.reads(x);
        computing!(x.format, T => self.reduce(x.shape[0], result, move |memory, rows| {
            piece(&from, memory, rows, |x: &[T]| sum(x, x, |x, _| x.size()).into())
        }, |a, b| a + b, |it| it));
    }

    /// The index, from one, of the first element of extreme size.
    pub fn index_of(&mut self, extreme: Extreme, x: Matrix, result: Matrix) {
        let (from, sign) = (self.reads(x), if extreme == Extreme::Least { -1.0 } else { 1.0 });
        // A candidate is its signed size and its index.
        let better = |a: Number, b: Number| if b.re > a.re { b } else { a };
        computing!(x.format, T => self.reduce(x.shape[0], result, move |memory, rows| {
            let first = Number::new(f64::NEG_INFINITY, (rows.start + 1) as f64);
            piece(&from, memory, rows.clone(), |x: &[T]| {
                x.iter().zip(rows).map(|(x, row)| Number::new(sign * x.size(), (row + 1) as f64)).fold(first, better)
            })
        }, better, |best| best.im.into()));
    }
}
