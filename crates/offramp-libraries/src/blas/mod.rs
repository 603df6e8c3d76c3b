//! BLAS. Its many routines are a few here, since transposes, conjugates and steps are part of a
//! [`Matrix`](crate::Matrix), and bands, packing and symmetry of a [`Structured`] one.

mod elementwise;
mod epilogue;
mod lu;
mod product;
mod rank_update;
mod reductions;
mod rotations;
mod structured;
mod triangular;

pub use epilogue::{Activation, Epilogue};
pub use product::Product;
pub use rank_update::RankUpdate;
pub use reductions::Extreme;
pub use structured::{Half, Storage, Structured, Symmetry};
