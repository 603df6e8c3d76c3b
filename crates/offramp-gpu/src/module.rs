//! Loaded modules, and what the driver knows of their kernels.

use std::ffi::c_int;
use std::sync::{Arc, OnceLock};

use offramp_abi::compile::CompileError;
use offramp_backend::{Address, KernelResources, KernelSetting, Module, Properties, Result};
use offramp_ptx::Program;
use parking_lot::Mutex;

use crate::device::Device;
use crate::driver::{
    Handle, LOCAL_BYTES_ATTRIBUTE, Loaded, MAX_THREADS_ATTRIBUTE, REGISTERS_ATTRIBUTE, checked,
    output,
};

pub struct GpuModule {
    device: Arc<Device>,
    loaded: Loaded,
    pub program: Arc<Program>,
    functions: Vec<OnceLock<Function>>,
    /// What a block may have without asking.
    shared_bytes: u32,
}

/// A kernel, with the answers that every launch needs.
pub struct Function {
    pub handle: Handle,
    most_threads: u32,
    /// The most that the driver lets a launch ask for.
    dynamic_shared_bytes: Mutex<u32>,
    /// The threads and shared bytes of the last question about occupancy, and its answer.
    occupancy: Mutex<Option<((u32, usize), u32)>>,
}

impl GpuModule {
    pub fn new(
        device: &Arc<Device>,
        loaded: Loaded,
        program: &Arc<Program>,
        properties: &Properties,
    ) -> Self {
        Self {
            device: device.clone(),
            loaded,
            program: program.clone(),
            functions: program.kernels().iter().map(|_| OnceLock::new()).collect(),
            shared_bytes: properties.shared_bytes_per_block,
        }
    }

    pub fn function(&self, kernel: usize) -> Result<&Function> {
        if let Some(function) = self.functions[kernel].get() {
            return Ok(function);
        }
        let symbol = self.loaded.kernels[kernel].as_ref().map_err(CompileError::clone)?;
        let handle = self.device.call(|api| {
            // SAFETY: the module is loaded, and the name is a C string.
            output(|it| unsafe { (api.module_function)(it, self.loaded.module, symbol.as_ptr()) })
        })?;
        let most_threads = self.attribute(handle, MAX_THREADS_ATTRIBUTE)?;
        let spare = self.shared_bytes.saturating_sub(self.program.kernels()[kernel].shared_bytes);
        Ok(self.functions[kernel].get_or_init(|| Function {
            handle,
            most_threads,
            dynamic_shared_bytes: Mutex::new(spare),
            occupancy: Mutex::default(),
        }))
    }

    fn attribute(&self, function: Handle, attribute: c_int) -> Result<u32> {
        // SAFETY: it writes only its output.
        let ask =
            |value| unsafe { (self.device.api.function_attribute)(value, attribute, function) };
        self.device.call(|_| output(ask)).map(c_int::unsigned_abs)
    }
}

impl Module for GpuModule {
    fn variable_address(&self, variable: usize) -> Result<Address> {
        self.device.call(|api| self.loaded.variable_address(api, variable))
    }

    fn most_threads(&self, kernel: usize) -> Option<u32> {
        Some(self.function(kernel).ok()?.most_threads)
    }

    fn resources(&self, kernel: usize) -> Option<KernelResources> {
        let function = self.function(kernel).ok()?.handle;
        Some(KernelResources {
            registers: self.attribute(function, REGISTERS_ATTRIBUTE).ok()?,
            local_bytes: self.attribute(function, LOCAL_BYTES_ATTRIBUTE).ok()?,
        })
    }

    fn configure(&self, kernel: usize, mut setting: KernelSetting) -> Result<()> {
        let function = self.function(kernel)?;
        let mut allowed = function.dynamic_shared_bytes.lock();
        // It never falls, since graphs and other handles of the kernel may count on it.
        if let KernelSetting::DynamicSharedBytes(bytes) = &mut setting {
            *bytes = (*bytes).max(*allowed);
        }
        self.device.call(|_| checked(self.device.vendor.configure(function.handle, setting)))?;
        if let KernelSetting::DynamicSharedBytes(bytes) = setting {
            *allowed = bytes;
        }
        *function.occupancy.lock() = None;
        Ok(())
    }

    fn occupancy(&self, kernel: usize, threads: u32, dynamic_shared_bytes: usize) -> Option<u32> {
        let (function, block) = (self.function(kernel).ok()?, (threads, dynamic_shared_bytes));
        let mut last = function.occupancy.lock();
        if last.is_none_or(|(asked, _)| asked != block) {
            let blocks = self.device.call(|api| {
                // SAFETY: it writes only its output.
                output(|it| unsafe {
                    (api.occupancy)(it, function.handle, threads as c_int, dynamic_shared_bytes)
                })
            });
            *last = blocks.ok().map(|blocks| (block, blocks.unsigned_abs()));
        }
        last.map(|(_, blocks)| blocks)
    }
}

impl Drop for GpuModule {
    fn drop(&mut self) {
        self.device.vendor.forget(&self.loaded);
        // SAFETY: no queued work uses it.
        let _ = self.device.call(|api| unsafe { self.loaded.unload(api) });
    }
}
