//! The arithmetic of cuBLAS, cuFFT, cuRAND and cuSPARSE.
//!
//! Internal to offramp: nothing here is stable. A routine computes nothing when it is called. It adds
//! operands and stages to a [`Work`], which the CPU device's workers run. This crate knows nothing of
//! C, handles or streams, and its callers have checked that the sizes of the operands agree.
//!
//! Memory is reached only through an operand that has been declared, in `operand` and `view`.

#[macro_use]
mod element;

pub mod blas;
pub mod fft;
mod matrix;
mod operand;
pub mod random;
pub mod sparse;
mod view;
mod work;

pub use element::{Format, Number};
pub use matrix::{Matrix, Scalar};
pub use offramp_backend::native::Place;
pub use work::{Refusal, Work};
