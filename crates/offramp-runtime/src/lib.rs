//! The rules that every device shares, written once above [`offramp_backend`].
//!
//! Internal to offramp: nothing here is stable but what the `offramp` crate exports again.
//!
//! This layer is untyped and works with addresses. The Rust API and the C interfaces are both shells
//! over it. It validates before it queues, so a refused call harms nothing.
//!
//! The core has streams, memory, modules, graphs and host calls. The [`profiler`], [`sparse`] fields,
//! [`Task`]s and offloaded [`loops`] are built on it, and it reaches them only as [`Observer`]s and
//! [`Extensions`].

mod core;
mod error;
pub mod loops;
pub mod names;
mod on_device;
pub mod profiler;
mod shape;
pub mod shared;
pub mod sparse;
mod storage;
mod task;
mod views;

use std::sync::Arc;

pub use error::{CaptureError, Cause, Error, ErrorKind, Result};
pub use offramp_backend::{
    ALLOCATION_ALIGNMENT, Address, Driver, FaultKind, HOST, Hint, KernelSetting, MemoryKind,
    Migration, Properties, mapping, textures,
};
pub use on_device::Invocation;
pub use shape::Shape;
pub use task::Task;

pub use self::core::*;

/// Takes charge of a back end that has just been opened.
pub fn open(backend: Box<dyn offramp_backend::Backend>) -> Result<Arc<Context>> {
    Context::new(backend).inspect(|context| _ = context.observe(views::Tickets::default))
}
