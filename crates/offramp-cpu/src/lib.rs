//! The CPU device.
//!
//! Internal to offramp: nothing here is stable.

#[allow(dead_code)]
mod arch;
#[allow(dead_code)]
mod host;
mod settings;

use std::sync::Arc;

use offramp_abi::compile::Compiler;
use offramp_backend::{Backend, Error, Result};
use offramp_cache::Cache;

pub use settings::{Isolation, SettingError, Settings};

/// Opens the device. This is cheap: threads start and kernels are compiled when first needed.
pub fn open(
    _settings: Settings,
    _compiler: Arc<dyn Compiler>,
    _cache: Cache,
) -> Result<Box<dyn Backend>> {
    Err(Error::System("the CPU device is not written yet".into()))
}
