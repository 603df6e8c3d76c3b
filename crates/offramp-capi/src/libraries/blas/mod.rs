//! cuBLAS.

pub mod batched;
pub mod handle;
pub mod level1;
pub mod level2;
pub mod level3;
pub mod operands;
pub mod products;
pub mod types;

/// What every group of routines uses.
mod prelude {
    pub use std::ffi::{c_int, c_longlong};

    pub use offramp_libraries::blas::{Half, Product, RankUpdate, Storage, Structured, Symmetry};
    pub use offramp_libraries::{Format, Matrix, Place, Scalar};
    pub use offramp_runtime::Address;

    pub use super::handle::{BLAS, begin};
    pub use super::operands::*;
    pub use super::types::*;
    pub use crate::entry::Out;
    pub use crate::libraries::entry::{Call, Result, require, size, unsupported};
    pub use crate::libraries::submission::Submission;
    pub use crate::libraries::types::*;
}
