//! What one process shares: devices, contexts, handles, registered code, `fork` and `exit`.
//!
//! Internal to offramp: nothing here is stable. This crate knows nothing of C's types or of LLVM.
//! Each module uses only those above it.
//!
//! | Module | Job |
//! |---|---|
//! | [`fork`], [`errors`], [`handles`] | the child of a `fork`; what is said on stderr; numbers for objects |
//! | [`compiler`] | asking a child process for machine code |
//! | [`checker`], [`discovery`], [`profiler`] | finding and opening devices, as the variables say |
//! | [`exit`] | a process that is ending |
//! | [`textures`], [`references`], [`mappings`] | arrays and textures; virtual memory and IPC |
//! | [`graphs`], [`objects`], [`binaries`] | the program's streams, events, graphs and so on, and its device code |
//! | [`devices`] | the open devices, by number |
//! | [`loading`] | device code on a device |
//! | [`contexts`] | each thread's current device, and closing one |
//!
//! The Rust API opens its own devices, and so uses only the first three rows.

pub mod binaries;
pub mod checker;
pub mod compiler;
pub mod contexts;
pub mod devices;
pub mod discovery;
pub mod errors;
pub mod exit;
pub mod fork;
pub mod graphs;
pub mod handles;
pub mod loading;
pub mod mappings;
pub mod objects;
pub mod profiler;
pub mod references;
pub mod textures;
mod visibility;
