//! cuBLAS, cuBLASLt, cuFFT, cuRAND, cuSPARSE and NVRTC, which HIP's names also lead to.
//!
//! These check arguments as each manual says, and describe the operands. `offramp-libraries` has the arithmetic.

#[macro_use]
pub mod entry;

pub mod blas;
pub mod fft;
pub mod lt;
pub mod random;
pub mod rtc;
pub mod sparse;
mod submission;
pub mod types;
mod vendor;
