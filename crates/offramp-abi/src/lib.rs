//! What the compiler, its generated code and the CPU device agree on.
//!
//! Internal to offramp: only the format of an [`image`] is stable. The rest only ever reaches the
//! disk through the cache.

pub mod check;
pub mod compile;
pub mod image;
pub mod kernel;
pub mod notes;
