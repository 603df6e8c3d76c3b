//! From BLAS's arguments to operands.

use super::prelude::*;
use crate::libraries::entry::Error;

/// A matrix as a call gives it: where it is, and its leading dimension.
pub type Given = (Place, c_int);

/// A single matrix.
pub fn at(address: Address, leading: c_int) -> Given {
    (Place::Strided(address, 0), leading)
}

/// The place of a batch whose matrices are `stride` elements apart.
pub fn strided(address: Address, stride: c_longlong, format: Format) -> Result<Place> {
    Ok(Place::Strided(address, stride.checked_mul(format.bytes() as i64).ok_or(Error::Invalid)?))
}

pub fn leading(given: c_int, rows: usize) -> Result<usize> {
    size(given).and_then(|leading| require(leading >= rows.max(1)).map(|()| leading))
}

impl cublasOperation_t {
    /// Whether it transposes, and whether it conjugates.
    pub fn effects(self) -> Result<(bool, bool)> {
        require(matches!(self, CUBLAS_OP_N | CUBLAS_OP_T | CUBLAS_OP_C))?;
        Ok((self != CUBLAS_OP_N, self == CUBLAS_OP_C))
    }

    /// The matrix that has this shape after the operation.
    pub fn matrix(
        self,
        name: &'static str,
        given: Given,
        format: Format,
        [rows, columns]: [c_int; 2],
    ) -> Result<Matrix> {
        let (is_transposed, is_conjugated) = self.effects()?;
        let shape = if is_transposed {
            [size(columns)?, size(rows)?]
        } else {
            [size(rows)?, size(columns)?]
        };
        let stored = Matrix::new(name, given.0, format, shape, leading(given.1, shape[0])?);
        Ok(if is_transposed { stored.transposed() } else { stored }.conjugated(is_conjugated))
    }

    pub fn applied_to(self, matrix: Structured) -> Result<Structured> {
        self.effects().map(|(is_transposed, is_conjugated)| Structured {
            is_transposed,
            is_conjugated,
            ..matrix
        })
    }
}

impl cublasFillMode_t {
    pub fn half(self) -> Result<Half> {
        match self {
            CUBLAS_FILL_MODE_LOWER => Ok(Half::Lower),
            CUBLAS_FILL_MODE_UPPER => Ok(Half::Upper),
            _ => Err(Error::Invalid),
        }
    }

    pub fn symmetric(self) -> Result<Symmetry> {
        self.half().map(Symmetry::Symmetric)
    }

    pub fn hermitian(self) -> Result<Symmetry> {
        self.half().map(Symmetry::Hermitian)
    }

    pub fn triangular(self, diagonal: cublasDiagType_t) -> Result<Symmetry> {
        require(diagonal.is_named())?;
        self.half().map(if diagonal == CUBLAS_DIAG_UNIT {
            Symmetry::UnitTriangular
        } else {
            Symmetry::Triangular
        })
    }

    /// The storage of one half of a band, which has `k` diagonals beside the main one.
    pub fn band(self, k: c_int, lda: c_int) -> Result<Storage> {
        let widths = if self.half()? == Half::Lower { [size(k)?, 0] } else { [0, size(k)?] };
        Ok(Storage::Band(leading(lda, size(k)? + 1)?, widths))
    }
}

/// The storage of a whole square matrix.
pub fn full(n: c_int, lda: c_int) -> Result<Storage> {
    leading(lda, size(n)?).map(Storage::Full)
}

impl cublasSideMode_t {
    pub fn is_left(self) -> Result<bool> {
        require(self.is_named()).map(|()| self == CUBLAS_SIDE_LEFT)
    }
}

impl Call {
    pub fn matrix(self, name: &'static str, given: Given, shape: [c_int; 2]) -> Result<Matrix> {
        CUBLAS_OP_N.matrix(name, given, self.format, shape)
    }

    /// As level 1 has it: a negative length is none, and any step will do.
    pub fn any_vector(self, name: &'static str, address: Address, n: c_int, step: c_int) -> Matrix {
        Matrix::vector(name, address, self.format, size(n).unwrap_or(0), step as isize)
    }

    pub fn vector(
        self,
        name: &'static str,
        address: Address,
        n: c_int,
        step: c_int,
    ) -> Result<Matrix> {
        require(n >= 0 && step != 0).map(|()| self.any_vector(name, address, n, step))
    }

    pub fn square(
        self,
        name: &'static str,
        address: Address,
        n: c_int,
        storage: Storage,
        symmetry: Symmetry,
    ) -> Result<Structured> {
        let (place, shape) = (Place::Strided(address, 0), [size(n)?; 2]);
        Ok(Structured {
            name,
            place,
            format: self.format,
            shape,
            storage,
            symmetry,
            is_transposed: false,
            is_conjugated: false,
        })
    }
}

impl Submission {
    /// # Safety
    /// As for [`Submission::scalar`].
    pub unsafe fn alpha(&self, address: Address) -> Result<Scalar> {
        // SAFETY: the contract is the same.
        unsafe { self.scalar("alpha", address, self.call.factor) }
    }

    /// # Safety
    /// As for [`Submission::scalar`].
    pub unsafe fn alpha_and_beta(&self, alpha: Address, beta: Address) -> Result<(Scalar, Scalar)> {
        // SAFETY: the contract is the same.
        unsafe { Ok((self.alpha(alpha)?, self.scalar("beta", beta, self.call.factor)?)) }
    }
}
