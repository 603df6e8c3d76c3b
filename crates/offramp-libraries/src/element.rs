//! The numbers that are stored, and those that are computed with.

use std::ops::Neg;

use half::{bf16, f16};
use num_complex::{Complex32, Complex64};
use num_traits::NumAssign;

/// A scalar of any format, held exactly.
pub type Number = Complex64;

/// How an element is stored. `C32` and `C64` are pairs of `F32` and `F64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Format {
    F16,
    Bf16,
    F32,
    F64,
    C32,
    C64,
    I8,
    I32,
    I64,
}

/// Evaluates `body` with `T` as the type in which elements of this format are computed with.
macro_rules! computing {
    ($format:expr, $T:ident => $body:expr) => {{
        use $crate::Format::*;
        match $format {
            F16 | Bf16 | F32 => {
                type $T = f32;
                $body
            }
            F64 | I8 | I32 | I64 => {
                type $T = f64;
                $body
            }
            C32 => {
                type $T = num_complex::Complex32;
                $body
            }
            C64 => {
                type $T = num_complex::Complex64;
                $body
            }
        }
    }};
}

/// Evaluates `body` with `T` as the type in which elements of this format are stored.
macro_rules! storing {
    ($format:expr, $T:ident => $body:expr) => {{
        use $crate::Format::*;
        match $format {
            F16 => {
                type $T = half::f16;
                $body
            }
            Bf16 => {
                type $T = half::bf16;
                $body
            }
            F32 => {
                type $T = f32;
                $body
            }
            F64 => {
                type $T = f64;
                $body
            }
            C32 => {
                type $T = num_complex::Complex32;
                $body
            }
            C64 => {
                type $T = num_complex::Complex64;
                $body
            }
            I8 => {
                type $T = i8;
                $body
            }
            I32 => {
                type $T = i32;
                $body
            }
            I64 => {
                type $T = i64;
                $body
            }
        }
    }};
}

impl Format {
    /// The size of an element.
    pub fn bytes(self) -> usize {
        storing!(self, T => size_of::<T>())
    }

    /// The format of an element's real part.
    pub fn real(self) -> Self {
        match self {
            Self::C32 => Self::F32,
            Self::C64 => Self::F64,
            real => real,
        }
    }

    /// Whether an element has two parts.
    pub fn is_complex(self) -> bool {
        self != self.real()
    }

    /// The element at `place`.
    ///
    /// # Safety
    /// One can be read there.
    pub unsafe fn read(self, place: *const u8) -> Number {
        // SAFETY: the contract is the same, and any bits are a number.
        storing!(self, T => unsafe { place.cast::<T>().read_unaligned() }.to_number())
    }
}

/// The type of a [`Format`]. Any bits are a value of it.
pub trait Stored: Copy + Default + Send + Sync + 'static {
    const FORMAT: Format;

    fn to_number(self) -> Number;

    fn from_number(number: Number) -> Self;

    #[inline]
    fn conjugate(self) -> Self {
        self
    }

    #[inline]
    fn convert<U: Stored>(self) -> U {
        U::from_number(self.to_number())
    }
}

macro_rules! real_formats {
    ($($type:ty: $format:ident, $to:expr, $from:expr;)*) => {$(
        impl Stored for $type {
            const FORMAT: Format = Format::$format;

            #[inline]
            fn to_number(self) -> Number {
                Number::new($to(self), 0.0)
            }

            #[inline]
            fn from_number(number: Number) -> Self {
                $from(number.re)
            }
        }
    )*};
}

// Halves are computed with as floats, so going through one rounds only once.
real_formats! {
    f16: F16, |it: f16| f64::from(it.to_f32()), |it| f16::from_f32(it as f32);
    bf16: Bf16, |it: bf16| f64::from(it.to_f32()), |it| bf16::from_f32(it as f32);
    f32: F32, f64::from, |it| it as f32;
    f64: F64, f64::from, f64::from;
    i8: I8, f64::from, |it: f64| it.round_ties_even() as i8;
    i32: I32, f64::from, |it| it as i64 as i32;
    i64: I64, |it| it as f64, |it| it as i64;
}

macro_rules! complex_formats {
    ($($type:ty: $format:ident;)*) => {$(
        impl Stored for $type {
            const FORMAT: Format = Format::$format;

            #[inline]
            fn to_number(self) -> Number {
                Number::new(self.re.into(), self.im.into())
            }

            #[inline]
            fn from_number(number: Number) -> Self {
                Self::new(number.re as _, number.im as _)
            }

            #[inline]
            fn conjugate(self) -> Self {
                self.conj()
            }
        }
    )*};
}

complex_formats! {
    Complex32: C32;
    Complex64: C64;
}

/// A type that is computed with.
pub trait Element: Stored + NumAssign + Neg<Output = Self> {
    /// The sum of the sizes of its parts, by which BLAS compares.
    #[inline]
    fn size(self) -> f64 {
        let number = self.to_number();
        if Self::FORMAT.is_complex() { number.l1_norm() } else { number.re.abs() }
    }

    #[inline]
    fn real(self) -> Self {
        Self::from_number(self.to_number().re.into())
    }

    /// A quotient, without the square of a complex divisor, which may overflow.
    #[inline]
    fn over(self, divisor: Self) -> Self {
        if !Self::FORMAT.is_complex() {
            return self / divisor;
        }
        let scale = divisor.size();
        Self::from_number((self.to_number() / scale) / (divisor.to_number() / scale))
    }

    /// `self` times what `value` gives. BLAS does not read what it multiplies by zero, be it a NaN.
    #[inline]
    fn scaling(self, value: impl FnOnce() -> Self) -> Self {
        match self {
            _ if self.is_zero() => self,
            _ if self.is_one() => value(),
            _ => self * value(),
        }
    }
}

impl<T: Stored + NumAssign + Neg<Output = T>> Element for T {}
