//! Streams, memory, modules, graphs and host calls.
//!
//! A [`Context`] owns the state of every part here, and each part adds its methods to that and to
//! [`Stream`]. Nothing here names a module beside `core`, apart from `error`, `names` and `shape`.

mod array;
mod context;
mod device_launches;
mod event;
mod extensions;
mod graph;
mod host_calls;
pub mod host_function;
mod kernel;
mod library;
mod lost_launches;
mod memcpy;
mod memory;
mod module;
mod observer;
mod order;
mod peers;
mod pool;
mod regions;
mod release;
mod shared_event;
mod stream;
mod texture;
mod virtual_memory;

pub use array::{Array, ArrayLevel, array_limits};
pub use context::Context;
pub use device_launches::DeviceRuntime;
pub use event::Event;
pub use extensions::Extensions;
pub use graph::{
    CaptureInfo, CaptureMode, Executable, Graph, Mismatch, MismatchKind, NodeId, Reservation, Work,
};
pub(crate) use host_calls::CLIENT_NAME;
pub use kernel::{
    Kernel, KernelNode, PackedArguments, Residency, WARP_SIZE, WAVEFRONT_SHARED_BYTES,
};
pub use library::LibraryCall;
pub use lost_launches::LostLaunches;
pub use memcpy::{Call, Direction, Extent, Layout, Memcpy, Memset};
pub use module::Module;
pub use observer::{Observer, Operation, Submit, Wrapper};
pub use order::StreamKind;
pub use peers::Grant;
pub use pool::{Gauge, Policy, Pool, PoolUse};
pub use regions::Region;
pub use stream::Stream;
pub use texture::{TEXTURE_PITCH_ALIGNMENT, Texture};
pub use virtual_memory::{AddressRange, Imported, Pages};
