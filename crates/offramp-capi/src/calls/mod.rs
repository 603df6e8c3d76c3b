//! The exported functions, grouped as in the header.
//!
//! Each trusts its caller as far as CUDA does: pointers to host memory are null or valid, and
//! kernels are sound. Handles, symbols and device pointers are checked.

mod allocation;
mod device;
mod event;
mod kernel;
mod properties;
mod registration;
mod status;
mod stream;
#[cfg(test)]
mod tests;
mod transfer;
