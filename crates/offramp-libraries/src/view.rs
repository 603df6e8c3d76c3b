//! A matrix in memory, while work runs.
//!
//! A view is like a slice of `Cell`s: any copy of it may write. Each routine gives the items of a
//! stage parts that do not overlap, and a program that makes its operands overlap gets some numbers.

use std::marker::PhantomData;
use std::ops::Range;

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::element::{Element, Stored};

/// So many rows of a transposed matrix stay in the cache, even if they all fall in one of its sets.
const STRIP: usize = 8;

#[derive(Clone, Copy)]
pub struct View<'a, T> {
    first: *mut T,
    shape: [usize; 2],
    steps: [isize; 2],
    is_conjugated: bool,
    memory: PhantomData<&'a ()>,
}

impl<'a, T: Stored> View<'a, T> {
    /// # Safety
    /// All its elements are aligned, and valid while it lives.
    pub unsafe fn new(first: *mut T, shape: [usize; 2], steps: [isize; 2]) -> Self {
        Self { first, shape, steps, is_conjugated: false, memory: PhantomData }
    }

    /// A matrix of zeros that lies in the columns of `buffer`.
    pub fn zeros(buffer: &'a mut Vec<T>, shape: [usize; 2]) -> Self {
        buffer.clear();
        buffer.resize(shape[0] * shape[1], T::default());
        Self::column(buffer).reshaped(shape)
    }

    pub fn column(items: &'a mut [T]) -> Self {
        // SAFETY: the slice is borrowed for as long.
        unsafe { Self::new(items.as_mut_ptr(), [items.len(), 1], [1, 0]) }
    }

    /// A contiguous column, as a matrix.
    pub fn reshaped(self, shape: [usize; 2]) -> Self {
        assert!(self.steps[0] == 1 && self.shape == [shape[0] * shape[1], 1]);
        Self { shape, steps: [1, shape[0] as isize], ..self }
    }

    pub fn rows(self) -> usize {
        self.shape[0]
    }

    pub fn columns(self) -> usize {
        self.shape[1]
    }

    pub fn shape(self) -> [usize; 2] {
        self.shape
    }

    pub fn is_same(self, other: Self) -> bool {
        (self.first, self.shape, self.steps) == (other.first, other.shape, other.steps)
    }

    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.steps.reverse();
        self
    }

    pub fn conjugated(self, is_wanted: bool) -> Self {
        Self { is_conjugated: self.is_conjugated != is_wanted, ..self }
    }

    #[inline]
    fn offset(self, row: usize, column: usize) -> *mut T {
        self.first.wrapping_offset(row as isize * self.steps[0] + column as isize * self.steps[1])
    }

    #[inline]
    pub fn part(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        assert!(rows.end <= self.rows() && columns.end <= self.columns());
        Self {
            first: self.offset(rows.start, columns.start),
            shape: [rows.len(), columns.len()],
            ..self
        }
    }

    #[inline]
    pub fn in_rows(self, rows: Range<usize>) -> Self {
        self.part(rows, 0..self.columns())
    }

    #[inline]
    pub fn in_columns(self, columns: Range<usize>) -> Self {
        self.part(0..self.rows(), columns)
    }

    /// Every `step`th row of a column from `first` on, as `count` columns that start `distance` apart.
    pub fn lines(
        self,
        first: usize,
        [length, count]: [usize; 2],
        [step, distance]: [usize; 2],
    ) -> Self {
        assert!(
            first + (length - 1) * step + (count - 1) * distance < self.rows()
                && self.columns() > 0
        );
        let steps = [step, distance].map(|it| it as isize * self.steps[0]);
        Self { first: self.offset(first, 0), shape: [length, count], steps, ..self }
    }

    #[inline]
    pub fn get(self, row: usize, column: usize) -> T {
        assert!(row < self.rows() && column < self.columns());
        // SAFETY: it is one of the elements.
        let value = unsafe { self.offset(row, column).read() };
        if self.is_conjugated { value.conjugate() } else { value }
    }

    #[inline]
    pub fn set(self, row: usize, column: usize, value: T) {
        assert!(row < self.rows() && column < self.columns());
        // SAFETY: it is one of the elements.
        unsafe { self.offset(row, column).write(value) }
    }

    /// Gives each element, and the one in its place in `other`, to `change`, and stores what that returns.
    #[inline]
    pub fn update<U: Stored>(self, other: View<'_, U>, mut change: impl FnMut(T, U) -> T) {
        assert!(self.shape == other.shape);
        let is_turned =
            self.rows() == 1 || self.columns() > 1 && self.steps[1].abs() < self.steps[0].abs();
        let (to, from) =
            if is_turned { (self.transposed(), other.transposed()) } else { (self, other) };
        let is_plain = to.steps[0] == 1 && from.steps[0] == 1 && !from.is_conjugated;
        if is_plain {
            for column in 0..to.columns() {
                let (ours, theirs) = (to.offset(0, column), from.offset(0, column));
                // SAFETY: both columns are contiguous, and have these rows.
                (0..to.rows()).for_each(|row| unsafe {
                    *ours.add(row) = change(*ours.add(row), *theirs.add(row))
                });
            }
            return;
        }
        let mut strip = |start: usize, height: usize| {
            for column in 0..to.columns() {
                for row in (0..height).map(|row| start + row) {
                    // SAFETY: both have this element.
                    unsafe {
                        let (ours, theirs) = (to.offset(row, column), *from.offset(row, column));
                        *ours = change(
                            *ours,
                            if from.is_conjugated { theirs.conjugate() } else { theirs },
                        );
                    }
                }
            }
        };
        let whole = to.rows() / STRIP * STRIP;
        (0..whole).step_by(STRIP).for_each(|start| strip(start, STRIP));
        strip(whole, to.rows() - whole);
    }

    #[inline]
    pub fn map(self, mut change: impl FnMut(T) -> T) {
        self.update(self, |value, _| change(value));
    }

    /// Copies `source`, converting its elements.
    pub fn assign<U: Stored>(self, source: View<'_, U>) {
        let (widened, narrowed) = (
            self.cast::<f32>().zip(source.cast::<f16>()),
            self.cast::<f16>().zip(source.cast::<f32>()),
        );
        if widened
            .is_some_and(|(to, from)| to.each_slice(from, |to, from| from.convert_to_f32_slice(to)))
            || narrowed.is_some_and(|(to, from)| {
                to.each_slice(from, |to, from| to.convert_from_f32_slice(from))
            })
        {
            return;
        }
        if let Some(same) = source.cast::<T>() {
            self.update(same, |_, value| value);
        } else {
            self.update(source, |_, value| value.convert());
        }
    }

    /// Itself, if its elements are `U`s.
    #[inline]
    pub fn cast<U: Stored>(self) -> Option<View<'a, U>> {
        let Self { first, shape, steps, is_conjugated, memory } = self;
        (T::FORMAT == U::FORMAT).then_some(View {
            first: first.cast(),
            shape,
            steps,
            is_conjugated,
            memory,
        })
    }

    /// Calls `visit` with each column and that of `other`, if they are contiguous and apart. Tells whether so.
    pub fn each_slice<U: Stored>(
        self,
        other: View<'_, U>,
        mut visit: impl FnMut(&mut [T], &[U]),
    ) -> bool {
        let is_plain =
            self.steps[0] == 1 && other.steps[0] == 1 && self.columns() == other.columns();
        let bytes = |column| {
            let (ours, theirs) = (self.offset(0, column).addr(), other.offset(0, column).addr());
            [
                ours..ours + self.rows() * size_of::<T>(),
                theirs..theirs + other.rows() * size_of::<U>(),
            ]
        };
        if !is_plain
            || (0..self.columns()).map(bytes).any(|[a, b]| a.start < b.end && b.start < a.end)
        {
            return false;
        }
        for column in 0..self.columns() {
            // SAFETY: each is one contiguous column, and they do not overlap.
            unsafe {
                let ours = std::slice::from_raw_parts_mut(self.offset(0, column), self.rows());
                visit(ours, std::slice::from_raw_parts(other.offset(0, column), other.rows()));
            }
        }
        true
    }

    /// Calls `visit` with each column, if they are contiguous. Tells whether so.
    pub fn each_own_slice(self, mut visit: impl FnMut(&mut [T])) -> bool {
        let nothing = View::<T>::column(&mut []);
        let nothing = View { shape: [0, self.columns()], ..nothing };
        self.each_slice(nothing, |ours, _| visit(ours))
    }

    /// Its elements in the order of its columns: itself if they lie so, or else a copy in `buffer`.
    pub fn contiguous<'b>(self, buffer: &'b mut Vec<T>) -> &'b [T]
    where
        'a: 'b,
    {
        if self.steps[0] == 1
            && self.columns() == 1
            && !(self.is_conjugated && T::FORMAT.is_complex())
        {
            // SAFETY: it is one contiguous column.
            return unsafe { std::slice::from_raw_parts(self.first, self.rows()) };
        }
        View::zeros(buffer, self.shape).assign(self);
        buffer
    }
}

impl<T: Element> View<'_, T> {
    pub fn scale(self, factor: T) {
        if !factor.is_one() {
            self.map(|value| factor.scaling(|| value));
        }
    }

    /// Becomes `alpha * a * b + beta * self`.
    pub fn multiply(self, alpha: T, a: View<'_, T>, b: View<'_, T>, beta: T) {
        let ([m, n], k) = (self.shape, a.columns());
        if alpha.is_zero() || k == 0 {
            return self.scale(beta);
        }
        assert!(a.rows() == m && b.shape == [k, n]);
        // SAFETY: the shapes agree, and each view's elements are valid.
        unsafe {
            gemm::gemm(
                m,
                n,
                k,
                self.first,
                self.steps[1],
                self.steps[0],
                !beta.is_zero(),
                a.first,
                a.steps[1],
                a.steps[0],
                b.first,
                b.steps[1],
                b.steps[0],
                beta,
                alpha,
                false,
                a.is_conjugated,
                b.is_conjugated,
                gemm::Parallelism::None,
            );
        }
    }
}
