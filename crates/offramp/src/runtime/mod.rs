//! The rules that every device shares, written once above [`offramp_backend`].
//!
//! This layer is untyped and works with addresses. The safe Rust interface and the C interfaces
//! are both shells over it. It validates before it queues, so a refused call harms nothing.

mod context;
mod event;
mod kernel;
mod memory;
mod module;
pub mod names;
mod order;
mod release;
mod stream;
mod transfer;

pub use context::Context;
pub use event::Event;
pub use kernel::{Kernel, PackedArguments, Residency, WARP_SIZE};
pub use memory::Region;
pub use module::Module;
pub use order::StreamKind;
pub use stream::Stream;
pub use transfer::{Call, Direction, copy_of_bytes, fill_of_bytes};
