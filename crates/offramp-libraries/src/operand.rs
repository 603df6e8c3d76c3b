//! Operands that have been declared, and so may be reached.

use std::alloc::{self, Layout};
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

use offramp_backend::FaultKind;
use offramp_backend::native::{Access, Failure, Memory, Place, Span};

use crate::element::{Element, Stored};
use crate::view::View;
use crate::{Format, Matrix, Number, Refusal, Scalar, Work};

/// A batch of matrices that work may use.
#[derive(Clone)]
pub struct Operand {
    matrix: Matrix,
    count: usize,
    home: Home,
}

#[derive(Clone)]
enum Home {
    Device {
        bytes: usize,
        writes: bool,
    },
    /// The caller waits for the work.
    Host,
    Scratch(#[expect(dead_code, reason = "it keeps the memory")] Arc<Scratch>),
}

struct Scratch(NonNull<u8>, Layout);

// SAFETY: it is only an allocation, which is reached through views.
unsafe impl Send for Scratch {}
// SAFETY: as above.
unsafe impl Sync for Scratch {}

impl Drop for Scratch {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.0.as_ptr(), self.1) }
    }
}

/// A [`Scalar`] that work may use.
#[derive(Clone)]
pub enum Factor {
    Value(Number),
    Device(Box<Operand>),
}

impl Work {
    /// Declares a batch of `count` matrices.
    pub(crate) fn declare(&mut self, matrix: Matrix, count: usize, access: Access) -> Operand {
        let Matrix { name, place, format, shape, steps, .. } = matrix;
        let (size, writes) = (format.bytes(), access.writes());
        if count == 0 || shape.contains(&0) {
            let matrix = Matrix { place: Place::Strided(size as u64, 0), ..matrix };
            return Operand { matrix, count, home: Home::Host };
        }
        if writes && self.results_on_host {
            return Operand { matrix, count, home: Home::Host };
        }
        // The lengths of its axes, and their steps in bytes. An axis with no step is one element.
        let mut axes = [0, 1].map(|axis| match (shape[axis], steps[axis].unsigned_abs()) {
            (1, _) | (_, 0) => (1, size),
            (length, step) => (length, step.saturating_mul(size)),
        });
        axes.sort_by_key(|&(length, step)| (step, usize::MAX - length));
        let [(inner, step), (outer, pitch)] = axes;
        let (width, height, pitch) = match (inner, outer) {
            (_, 1) if step != size => (size, inner, step),
            _ => (step.saturating_mul(inner - 1).saturating_add(size), outer, pitch),
        };
        let has_gaps = step != size && inner > 1 && outer > 1;
        let access = match access {
            Access::Read if has_gaps => Access::ReadPart,
            Access::Update if has_gaps => Access::Write,
            _ => access,
        };
        let behind =
            [0, 1].map(|axis| steps[axis].min(0).unsigned_abs().saturating_mul(shape[axis] - 1));
        let behind = behind[0].saturating_add(behind[1]).saturating_mul(size) as u64;
        let place = match place {
            Place::Strided(first, step) => {
                if !(first | step as u64).is_multiple_of(format.real().bytes() as u64) {
                    self.refuse(Refusal::Misaligned(name));
                }
                Place::Strided(first.saturating_sub(behind), step)
            }
            Place::Table(table) => {
                assert!(behind == 0);
                self.declare(Matrix::vector(name, table, Format::I64, count, 1), 1, Access::Read);
                place
            }
        };
        let span = Span { name, place, count, width, height, pitch, access };
        self.add_span(span);
        Operand { matrix, count, home: Home::Device { bytes: span.bytes(), writes } }
    }

    pub(crate) fn reads(&mut self, matrix: Matrix) -> Operand {
        self.declare(matrix, 1, Access::Read)
    }

    pub(crate) fn writes(&mut self, matrix: Matrix) -> Operand {
        self.declare(matrix, 1, Access::Write)
    }

    pub(crate) fn updates(&mut self, matrix: Matrix) -> Operand {
        self.declare(matrix, 1, Access::Update)
    }

    /// Declares matrices that become something plus `beta` times themselves.
    pub(crate) fn accumulates(&mut self, matrix: Matrix, count: usize, beta: Scalar) -> Operand {
        let is_read = matches!(beta, Scalar::Value(_)) && !beta.is_zero();
        self.declare(matrix, count, if is_read { Access::Update } else { Access::Write })
    }

    /// Declares matrices that are multiplied by `alpha`, which may turn out to be zero.
    pub(crate) fn scales(&mut self, matrix: Matrix, count: usize, alpha: Scalar) -> Operand {
        self.declare(matrix.only_if(!alpha.is_zero()), count, Access::Read)
    }

    pub(crate) fn factor(&mut self, scalar: Scalar) -> Factor {
        match scalar {
            Scalar::Value(value) => Factor::Value(value),
            Scalar::Device(name, address, format) => {
                Factor::Device(Box::new(self.reads(Matrix::single(name, address, format))))
            }
        }
    }

    /// A matrix of zeros that the stages share.
    pub(crate) fn scratch(&mut self, format: Format, shape: [usize; 2]) -> Operand {
        let bytes = shape[0].saturating_mul(shape[1]).saturating_mul(format.bytes());
        let scratch =
            Layout::from_size_align(bytes.max(1), align_of::<Number>()).ok().and_then(|layout| {
                // SAFETY: the size is not zero.
                Some(Scratch(NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?, layout))
            });
        let Some(scratch) = scratch else {
            self.refuse(Refusal::OutOfMemory);
            return self.reads(Matrix::vector("", 0, format, 0, 1));
        };
        let place = Place::Strided(scratch.0.as_ptr().expose_provenance() as u64, 0);
        let matrix = Matrix::new("", place, format, shape, shape[0]);
        Operand { matrix, count: 1, home: Home::Scratch(Arc::new(scratch)) }
    }
}

impl Operand {
    pub fn format(&self) -> Format {
        self.matrix.format
    }

    pub fn shape(&self) -> [usize; 2] {
        self.matrix.shape
    }

    /// One matrix of the batch, whose elements are `T`s.
    pub fn view<'a, T: Stored>(
        &'a self,
        memory: &'a dyn Memory,
        index: usize,
    ) -> Result<View<'a, T>, Failure> {
        let Matrix { place, format, shape, steps, is_conjugated, .. } = self.matrix;
        assert!(index < self.count && format == T::FORMAT);
        // SAFETY: a table was declared with an entry for each matrix.
        let address = unsafe { place.of(index, memory) };
        let first = match self.home {
            Home::Device { bytes, writes } if matches!(place, Place::Table(_)) => {
                if !memory.is_mapped(address, bytes, writes) {
                    let what = "was given an array of pointers, of which one is not to the device's memory";
                    return Err(Failure(FaultKind::IllegalAddress, what));
                } else if !address.is_multiple_of(align_of::<T>() as u64) {
                    let what = "was given an array of pointers, of which one is misaligned";
                    return Err(Failure(FaultKind::MisalignedAddress, what));
                }
                memory.locate(address)
            }
            Home::Device { .. } => memory.locate(address),
            Home::Host | Home::Scratch(_) => {
                std::ptr::with_exposed_provenance_mut(address as usize)
            }
        };
        // SAFETY: the runtime has checked the span that was declared, a table's entry was checked
        // above, scratch lives as long as this, and the caller vouched for the host's memory.
        Ok(unsafe { View::new(first.cast(), shape, steps) }.conjugated(is_conjugated))
    }

    /// Part of a matrix as `T`s: itself, or a copy in `buffer` if its format is another.
    pub fn converted<'a, T: Stored>(
        &'a self,
        memory: &'a dyn Memory,
        index: usize,
        [rows, columns]: [Range<usize>; 2],
        buffer: &'a mut Vec<T>,
    ) -> Result<View<'a, T>, Failure> {
        if self.format() == T::FORMAT {
            return Ok(self.view(memory, index)?.part(rows, columns));
        }
        // The copy lies as the matrix does.
        let is_turned = self.matrix.steps[0] != 1;
        let copy = match is_turned {
            true => View::zeros(buffer, [columns.len(), rows.len()]),
            false => View::zeros(buffer, [rows.len(), columns.len()]),
        };
        storing!(self.format(), S => {
            let source = self.view::<S>(memory, index)?.part(rows, columns);
            copy.assign(if is_turned { source.transposed() } else { source });
        });
        Ok(if is_turned { copy.transposed() } else { copy })
    }

    /// Converts `values` to its format, and stores them from this row and column on.
    pub fn store<T: Stored>(
        &self,
        memory: &dyn Memory,
        index: usize,
        [row, column]: [usize; 2],
        values: View<'_, T>,
    ) -> Result<(), Failure> {
        let (rows, columns) = (row..row + values.rows(), column..column + values.columns());
        storing!(self.format(), S => self.view::<S>(memory, index)?.part(rows, columns).assign(values));
        Ok(())
    }

    /// An element of the first column, whatever its format.
    pub fn number(&self, memory: &dyn Memory, row: usize) -> Result<Number, Failure> {
        storing!(self.format(), S => Ok(self.view::<S>(memory, 0)?.get(row, 0).to_number()))
    }

    pub fn set_number(
        &self,
        memory: &dyn Memory,
        row: usize,
        value: impl Into<Number>,
    ) -> Result<(), Failure> {
        self.store(memory, 0, [row, 0], View::column(&mut [value.into()]))
    }
}

impl Factor {
    #[inline]
    pub fn get<T: Element>(&self, memory: &dyn Memory) -> Result<T, Failure> {
        match self {
            Self::Value(value) => Ok(T::from_number(*value)),
            Self::Device(operand) => operand.number(memory, 0).map(T::from_number),
        }
    }
}
