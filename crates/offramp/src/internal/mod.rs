//! What offramp's C interfaces, its command and its tests need.
//!
//! **Internal: nothing here is stable**, and any release may change it.

mod compiler;
mod discovery;

pub use compiler::{ChildCompiler, own_compiler, serve_compiler};
pub(crate) use discovery::stands_in_for_driver;
pub use discovery::{DeviceChoice, Probe, devices_from_env, survey, warn};
pub use offramp_backend::{ALLOCATION_ALIGNMENT, Address, FaultKind, MemoryKind, Properties};
pub use offramp_cache::Cache;
pub use offramp_cpu::Settings as CpuSettings;
pub use offramp_rpc::Handler;

pub use crate::error::Cause;
pub use crate::runtime::*;
use crate::{Device, Result};

/// Opens a CPU device with these settings, whatever the environment says.
pub fn open_cpu(settings: CpuSettings, cache: Cache) -> Result<Device> {
    Context::new(offramp_cpu::open(settings, own_compiler(), cache)?).map(Device::over)
}
