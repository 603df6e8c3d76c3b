//! Operands as a caller describes them.

use offramp_backend::Address;
use offramp_backend::native::Place;

use crate::{Format, Number};

/// A matrix or a vector in the device's memory, or a batch of them.
#[derive(Clone, Copy, Debug)]
pub struct Matrix {
    /// What messages call it.
    pub name: &'static str,
    /// Where the element in the first row and column is.
    pub place: Place,
    /// How its elements are stored.
    pub format: Format,
    /// Its rows and columns.
    pub shape: [usize; 2],
    /// How many elements further on the next row is, and the next column.
    pub steps: [isize; 2],
    /// Whether its elements are read as their conjugates.
    pub is_conjugated: bool,
}

impl Matrix {
    /// One that lies in columns.
    pub fn new(
        name: &'static str,
        place: Place,
        format: Format,
        shape: [usize; 2],
        leading: usize,
    ) -> Self {
        Self { name, place, format, shape, steps: [1, leading as isize], is_conjugated: false }
    }

    /// A column, as BLAS has it: with a negative step, its last element is the one at `address`.
    pub fn vector(
        name: &'static str,
        address: Address,
        format: Format,
        length: usize,
        step: isize,
    ) -> Self {
        let behind = step.min(0).unsigned_abs() * length.saturating_sub(1);
        let first = address.saturating_add((behind as u64).saturating_mul(format.bytes() as u64));
        Self {
            steps: [step, 0],
            ..Self::new(name, Place::Strided(first, 0), format, [length, 1], 0)
        }
    }

    /// A single element.
    pub fn single(name: &'static str, address: Address, format: Format) -> Self {
        Self::vector(name, address, format, 1, 1)
    }

    /// With rows for columns.
    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.steps.reverse();
        self
    }

    /// Its conjugate, if that `is_wanted`.
    pub fn conjugated(self, is_wanted: bool) -> Self {
        Self { is_conjugated: self.is_conjugated != is_wanted, ..self }
    }

    /// With no elements, so that its address does not matter, unless it `is_used`.
    pub(crate) fn only_if(self, is_used: bool) -> Self {
        if is_used { self } else { Self { shape: [0, 0], ..self } }
    }
}

/// A factor such as `alpha`.
#[derive(Clone, Copy, Debug)]
pub enum Scalar {
    /// One that is known now.
    Value(Number),
    /// One that is read when the work runs.
    Device(&'static str, Address, Format),
}

impl Scalar {
    /// 0.
    pub const ZERO: Self = Self::Value(Number::ZERO);
    /// 1.
    pub const ONE: Self = Self::Value(Number::ONE);

    pub(crate) fn is_zero(self) -> bool {
        matches!(self, Self::Value(Number::ZERO))
    }
}
