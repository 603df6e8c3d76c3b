//! What a library needs from Linux to live in someone else's process.
//!
//! Internal to offramp: nothing here is stable. This crate knows nothing of devices.

mod cgroup;
pub mod descriptors;
mod facility;
pub mod library;
pub mod limits;
mod process;
pub mod shared_file;
pub mod signals;
pub mod thread_sanitizer;

pub use facility::Facility;
pub use process::{exit_now, is_on, object_at, own_file, warn};
