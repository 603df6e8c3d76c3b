//! What the compiler, its generated code and the CPU device agree on.
//!
//! Internal to offramp: nothing here is stable, and it reaches the disk only through the cache.

pub mod check;
pub mod compile;
pub mod debug;
pub mod kernel;
pub mod notes;
pub mod texture;
