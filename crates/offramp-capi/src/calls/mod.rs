//! The exported functions. `cuda_runtime_api.h` is generated from their definitions.
//!
//! Each is `unsafe`, and trusts its caller as far as CUDA does: pointers to host memory are null
//! or valid, and kernels are sound. Handles, symbols and device pointers are checked.

pub mod allocation;
pub mod array;
pub mod capture;
pub mod device;
pub mod driver;
pub mod event;
pub mod graph;
pub mod hip;
pub mod host;
mod host_call;
pub mod ipc;
pub mod kernel;
mod loader;
mod loops;
pub mod pool;
mod profiler;
pub mod properties;
mod reference;
pub mod registration;
pub mod sparse;
mod status;
pub mod stream;
pub mod task;
pub mod texture;
pub mod transfer;
pub mod unsupported;
