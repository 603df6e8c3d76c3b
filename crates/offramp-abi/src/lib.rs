//! What the compiler, its generated code and the CPU device agree on.
//!
//! Internal to offramp: nothing here is stable. It only ever reaches the disk through the cache.

pub mod compile;
pub mod kernel;
