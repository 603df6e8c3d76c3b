//! The Driver API. `cuda.h` is generated from these definitions.
//!
//! Most of its calls are the Runtime API's under another name, and share their bodies. What
//! it adds is contexts, and modules that the program loads for itself.

#[macro_use]
mod entry;

pub mod context;
pub mod device;
mod graph;
mod image;
mod jit;
pub mod kernel;
mod link;
pub mod lookup;
mod mapping;
mod memory;
pub mod module;
mod pointer;
mod stream;
mod texture;
mod transfer;
pub mod unsupported;

/// Every call that is implemented, under its heading in `cuda.h`.
pub const GROUPS: &[(&str, &[entry::Call])] = &[
    ("Looking up errors and calls", lookup::CALLS),
    ("Devices", device::CALLS),
    ("Contexts", context::CALLS),
    ("Modules and libraries", module::CALLS),
    ("Linking", link::CALLS),
    ("Kernels. A CUkernel and its CUfunction are the same handle.", kernel::CALLS),
    ("Allocation and pools", memory::CALLS),
    ("Virtual memory, and sharing with other processes", mapping::CALLS),
    ("Pointers", pointer::CALLS),
    ("Memcpy and memset", transfer::CALLS),
    ("Arrays, textures and surfaces", texture::CALLS),
    ("Streams and events", stream::CALLS),
    ("Graphs", graph::CALLS),
];

/// Tells this library from a vendor's driver of the same name.
#[unsafe(no_mangle)]
static offramp_marker: u8 = 1;
