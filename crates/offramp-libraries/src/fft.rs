//! Fourier transforms of one to three dimensions: one axis after another, each by `rustfft`.

use std::sync::Arc;

use num_complex::Complex;
use offramp_backend::Address;
use offramp_backend::native::{Access, Failure, Memory};
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

use crate::element::Stored;
use crate::operand::Operand;
use crate::view::View;
use crate::work::Pieces;
use crate::{Format, Matrix, Work};

/// How many lines that are not contiguous are gathered at once.
const GATHERED: usize = 16;

/// What a transform takes and gives.
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Kind {
    Complex,
    RealToComplex,
    ComplexToReal,
}

/// The transforms of one size. The last axis is the one that a real transform halves.
pub struct Plan {
    kind: Kind,
    sizes: Vec<usize>,
    lines: Precision,
}

enum Precision {
    Single(Arc<Lines<f32>>),
    Double(Arc<Lines<f64>>),
}

/// The transforms of single lines.
struct Lines<R> {
    /// For each axis that is complex, forward and inverse.
    complex: Vec<[Arc<dyn Fft<R>>; 2]>,
    real: Option<RealLines<R>>,
}

type RealLines<R> = (Arc<dyn RealToComplex<R>>, Arc<dyn ComplexToReal<R>>);

/// Where a batch of arrays is, and how many elements apart its arrays and then each axis's elements are.
#[derive(Clone)]
#[expect(missing_docs, reason = "the comment says it")]
pub struct Layout {
    pub address: Address,
    pub steps: Vec<usize>,
}

/// A batch of arrays in a column. The batch is its first axis.
#[derive(Clone)]
struct Array {
    cells: Operand,
    sizes: Vec<usize>,
    steps: Vec<usize>,
}

/// The lines along one axis, in groups that lie side by side along another.
#[derive(Clone, Copy)]
struct Groups {
    axis: usize,
    across: usize,
    pieces: Pieces,
    count: usize,
}

impl Array {
    fn groups(&self, axis: usize) -> Groups {
        let others = (0..self.sizes.len()).filter(|&other| other != axis);
        let across =
            others.clone().min_by_key(|&it| (self.sizes[it] == 1, self.steps[it])).unwrap_or(0);
        let least = if self.steps[axis] == 1 { 1 } else { GATHERED };
        let pieces = Pieces::of(self.sizes[across], ((1 << 13) / self.sizes[axis]).max(least));
        let outer: usize = others.filter(|&it| it != across).map(|it| self.sizes[it]).product();
        Groups { axis, across, pieces, count: outer * pieces.count() }
    }

    /// The lines of one group, as columns.
    fn group<'a, T: Stored>(
        &'a self,
        memory: &'a dyn Memory,
        groups: Groups,
        item: usize,
    ) -> Result<View<'a, T>, Failure> {
        let Groups { axis, across, pieces, .. } = groups;
        let (lines, mut rest) = (pieces.at(item % pieces.count()), item / pieces.count());
        let mut first = lines.start * self.steps[across];
        for other in (0..self.sizes.len()).rev().filter(|&it| it != axis && it != across) {
            first += rest % self.sizes[other] * self.steps[other];
            rest /= self.sizes[other];
        }
        Ok(self.cells.view(memory, 0)?.lines(
            first,
            [self.sizes[axis], lines.len()],
            [self.steps[axis], self.steps[across]],
        ))
    }

    fn cost(&self, axis: usize) -> usize {
        self.sizes
            .iter()
            .fold(self.sizes[axis].ilog2() as usize + 1, |all, &size| all.saturating_mul(size))
            / 8
    }
}

impl<R: FftNum + Stored> Lines<R>
where
    Complex<R>: Stored,
{
    fn new(kind: Kind, sizes: &[usize]) -> Arc<Self> {
        let (mut planner, mut real_planner) = (FftPlanner::new(), RealFftPlanner::new());
        let (complex, real) = sizes.split_at(sizes.len() - usize::from(kind != Kind::Complex));
        let both = |&size| {
            [FftDirection::Forward, FftDirection::Inverse].map(|it| planner.plan_fft(size, it))
        };
        let real = real.first().map(|&size| {
            (real_planner.plan_fft_forward(size), real_planner.plan_fft_inverse(size))
        });
        Arc::new(Self { complex: complex.iter().map(both).collect(), real })
    }

    fn add_complex(&self, work: &mut Work, axis: usize, is_inverse: bool, from: Array, to: Array) {
        let (fft, groups) =
            (self.complex[axis - 1][usize::from(is_inverse)].clone(), to.groups(axis));
        work.stage(groups.count, to.cost(axis), move |memory, item| {
            let (from, to) =
                (from.group::<Complex<R>>(memory, groups, item)?, to.group(memory, groups, item)?);
            with_scratch(
                fft.get_inplace_scratch_len().max(fft.get_immutable_scratch_len()),
                |scratch| {
                    let is_done = to.each_slice(from, |to, from| {
                        fft.process_immutable_with_scratch(from, to, scratch)
                    }) || to.is_same(from)
                        && to.each_own_slice(|line| fft.process_with_scratch(line, scratch));
                    if !is_done {
                        let mut buffer = Vec::new();
                        View::zeros(&mut buffer, to.shape()).assign(from);
                        fft.process_with_scratch(&mut buffer, scratch);
                        to.assign(View::column(&mut buffer).reshaped(to.shape()));
                    }
                },
            );
            Ok(())
        });
    }

    /// Adds the last axis. Each line of `from` is copied, since `transform` spoils it.
    fn add_real<I: Stored, O: Stored>(
        work: &mut Work,
        (from, to): (Array, Array),
        scratch: usize,
        transform: impl Fn(&mut [I], &mut [O], &mut [Complex<R>]) + Send + Sync + 'static,
    ) {
        let groups = to.groups(to.sizes.len() - 1);
        work.stage(groups.count, to.cost(groups.axis), move |memory, item| {
            let (from, to) =
                (from.group::<I>(memory, groups, item)?, to.group::<O>(memory, groups, item)?);
            let (mut input, mut output) = (vec![I::default(); from.rows()], Vec::new());
            with_scratch(scratch, |scratch| {
                for line in 0..to.columns() {
                    let to = to.in_columns(line..line + 1);
                    View::column(&mut input).assign(from.in_columns(line..line + 1));
                    if !to.each_own_slice(|output| transform(&mut input, output, scratch)) {
                        output.resize(to.rows(), O::default());
                        transform(&mut input, &mut output, scratch);
                        to.assign(View::column(&mut output));
                    }
                }
            });
            Ok(())
        });
    }

    fn add(&self, work: &mut Work, kind: Kind, is_inverse: bool, from: Array, to: Array) {
        let last = to.sizes.len() - 1;
        match (kind, self.real.clone()) {
            (Kind::ComplexToReal, Some((_, fft))) => {
                // As cuFFT's does, this spoils the input.
                (1..last).for_each(|axis| {
                    self.add_complex(work, axis, true, from.clone(), from.clone())
                });
                // It complains of imaginary parts that a real signal cannot have, and ignores them.
                return Self::add_real(
                    work,
                    (from, to),
                    fft.get_scratch_len(),
                    move |from, to, scratch| {
                        _ = fft.process_with_scratch(from, to, scratch);
                    },
                );
            }
            (_, Some((fft, _))) => Self::add_real(
                work,
                (from, to.clone()),
                fft.get_scratch_len(),
                move |from, to, scratch| {
                    fft.process_with_scratch(from, to, scratch)
                        .expect("the lengths are the plan's");
                },
            ),
            (_, None) => self.add_complex(work, last, is_inverse, from, to.clone()),
        }
        (1..last).for_each(|axis| self.add_complex(work, axis, is_inverse, to.clone(), to.clone()));
    }
}

fn with_scratch<R: FftNum>(length: usize, run: impl FnOnce(&mut [Complex<R>])) {
    run(&mut vec![Complex::new(R::zero(), R::zero()); length]);
}

impl Plan {
    /// A plan for arrays of these sizes, of which none is zero. `format` is that of a complex element.
    pub fn new(kind: Kind, format: Format, sizes: Vec<usize>) -> Self {
        let lines = match format {
            Format::C32 => Precision::Single(Lines::new(kind, &sizes)),
            _ => Precision::Double(Lines::new(kind, &sizes)),
        };
        Self { kind, sizes, lines }
    }

    /// The sizes of the input and of the output.
    pub fn sizes(&self) -> [Vec<usize>; 2] {
        let mut halved = self.sizes.clone();
        halved.last_mut().into_iter().for_each(|size| *size = *size / 2 + 1);
        match self.kind {
            Kind::Complex => [self.sizes.clone(), self.sizes.clone()],
            Kind::RealToComplex => [self.sizes.clone(), halved],
            Kind::ComplexToReal => [halved, self.sizes.clone()],
        }
    }

    fn formats(&self) -> [Format; 2] {
        let complex =
            if matches!(self.lines, Precision::Single(_)) { Format::C32 } else { Format::C64 };
        [Kind::RealToComplex, Kind::ComplexToReal]
            .map(|real| if self.kind == real { complex.real() } else { complex })
    }
}

impl Work {
    fn array(
        &mut self,
        name: &'static str,
        layout: Layout,
        sizes: Vec<usize>,
        format: Format,
        writes: bool,
    ) -> Array {
        let reach =
            sizes.iter().zip(&layout.steps).map(|(size, step)| (size - 1).saturating_mul(*step));
        let length = reach.fold(1, usize::saturating_add);
        let is_dense =
            sizes.iter().try_fold(1usize, |all, &size| all.checked_mul(size)) == Some(length);
        let access = if writes {
            Access::Write
        } else if is_dense {
            Access::Read
        } else {
            Access::ReadPart
        };
        let cells =
            self.declare(Matrix::vector(name, layout.address, format, length, 1), 1, access);
        Array { cells, sizes, steps: layout.steps }
    }

    /// Transforms a batch. The plan's kind fixes the direction of a real transform.
    pub fn transform(
        &mut self,
        plan: &Plan,
        batch: usize,
        is_inverse: bool,
        input: Layout,
        output: Layout,
    ) {
        let ([from_sizes, to_sizes], formats) =
            (plan.sizes().map(|it| [vec![batch], it].concat()), plan.formats());
        let last = to_sizes.len() - 1;
        // In place, a line may be written once it is read only if it has the same memory on both sides.
        let agree = |axis: usize| {
            to_sizes[axis] == 1
                || input.steps[axis] * formats[0].bytes() == output.steps[axis] * formats[1].bytes()
        };
        let lines_agree = if plan.kind == Kind::Complex {
            agree(last)
        } else {
            input.steps[last] == 1 && output.steps[last] == 1
        };
        let needs_copy = input.address == output.address && !(lines_agree && (0..last).all(agree));

        let mut from = self.array("idata", input.clone(), from_sizes.clone(), formats[0], false);
        if plan.kind == Kind::ComplexToReal && last > 1 {
            from = self.array("idata", input, from_sizes, formats[0], true);
        }
        if needs_copy {
            let copy = self.scratch(formats[0], from.cells.shape());
            let source = std::mem::replace(&mut from.cells, copy.clone());
            computing!(formats[0], T => self.in_pieces(source.shape()[0], 1, move |memory, rows| {
                copy.store(memory, 0, [rows.start, 0], source.view::<T>(memory, 0)?.in_rows(rows))
            }));
        }
        let to = self.array("odata", output, to_sizes, formats[1], true);
        let is_inverse = is_inverse && plan.kind == Kind::Complex;
        match &plan.lines {
            Precision::Single(lines) => lines.add(self, plan.kind, is_inverse, from, to),
            Precision::Double(lines) => lines.add(self, plan.kind, is_inverse, from, to),
        }
    }
}
