//! The back ends for GPUs, over their makers' drivers, which are opened at run time.
//!
//! Internal to offramp: nothing here is stable. This crate knows nothing of LLVM.
//!
//! NVIDIA's driver and AMD's HIP runtime have nearly the same functions under different names, and
//! the same error numbers. So there is one back end, over the table in `driver`, and a `Vendor`
//! supplies what differs.

#[macro_use]
mod library;

pub mod amd;
mod backend;
mod device;
mod driver;
mod event;
mod graph;
mod mapper;
mod module;
pub mod nvidia;
mod queue;
mod textures;
