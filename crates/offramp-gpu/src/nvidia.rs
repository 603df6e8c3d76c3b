//! NVIDIA's GPUs, through `libcuda`. The driver compiles the PTX, and keeps its own cache.

use std::any::Any;
use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_int, c_uint};
use std::sync::{LazyLock, OnceLock};

use offramp_abi::compile::{CompileError, Unit};
use offramp_backend::textures::{self, ArrayCopy};
use offramp_backend::{
    Address, Backend, Identity, KernelSetting, Launch, Memcpy2D, Memset2D, Properties, Rows,
};
use offramp_ptx::Program;

use crate::backend::Gpu;
use crate::driver::{
    Arguments, Common, Handle, INVALID_VALUE, LoadError, Loaded, NO_DEVICE, NOT_SUPPORTED, SUCCESS,
    Status, Vendor, checked, output,
};
use crate::library::Library;

/// Names the driver's file, in place of the search for it.
pub const DRIVER_VARIABLE: &str = "OFFRAMP_NVIDIA_DRIVER";

/// The first to take PTX 8.0, which `offramp cc` writes.
const OLDEST_DRIVER: c_int = 12_000;
/// The first on which a warp's lanes can wait for each other, as the host-call client's do.
const OLDEST_CAPABILITY: (u32, u32) = (7, 0);

const LEGACY_STREAM: Handle = 1;
const STACK_LIMIT: c_int = 0;
const MAX_DYNAMIC_SHARED_BYTES: c_int = 8;
const CARVEOUT: c_int = 9;
/// A flag of the Runtime API that a primary context does not take, since it always holds.
const MAP_HOST: c_uint = 8;
const ERROR_LOG: [c_int; 2] = [5, 6];
const ARRAY: c_uint = 3;
const UNIFIED_ADDRESS: c_uint = 4;
/// No machine code, bad PTX, no compiler, PTX too new.
const COMPILE_ERRORS: [Status; 4] = [209, 218, 221, 222];

functions! {
    /// What only this driver has.
    struct Own {
        required {
            version(*mut c_int): "cuDriverGetVersion";
            error_name(Status, *mut *const c_char): "cuGetErrorName";
            retain(*mut Handle, c_int): "cuDevicePrimaryCtxRetain";
            release(c_int): "cuDevicePrimaryCtxRelease_v2";
            push(Handle): "cuCtxPushCurrent_v2";
            pop(*mut Handle): "cuCtxPopCurrent_v2";
            limit(*mut usize, c_int): "cuCtxGetLimit";
            set_limit(c_int, usize): "cuCtxSetLimit";
            load(*mut Handle, *const c_char, c_uint, *const c_int, *mut usize): "cuModuleLoadDataEx";
            set_function_attribute(Handle, c_int, c_int): "cuFuncSetAttribute";
            launch_cooperative(Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, Arguments):
                "cuLaunchCooperativeKernel";
            copy(Address, Address, usize, Handle): "cuMemcpyAsync";
            fill(Address, u8, usize, Handle): "cuMemsetD8Async";
            fill_rows(Address, usize, u8, usize, usize, Handle): "cuMemsetD2D8Async";
        }
        optional {
            current(*mut Handle): "cuCtxGetCurrent";
            make_current(Handle): "cuCtxSetCurrent";
            set_flags(c_int, c_uint): "cuDevicePrimaryCtxSetFlags_v2";
            enable_access(Handle, c_uint): "cuCtxEnablePeerAccess";
            disable_access(Handle): "cuCtxDisablePeerAccess";
            set_function_cache(Handle, c_int): "cuFuncSetCacheConfig";
            copy_box(*const BoxCopy, Handle): "cuMemcpy3DAsync_v2";
            fill_rows_16(Address, usize, u16, usize, usize, Handle): "cuMemsetD2D16Async";
            fill_rows_32(Address, usize, u32, usize, usize, Handle): "cuMemsetD2D32Async";
        }
    }
}

/// `CUDA_MEMCPY3D`. The call for two dimensions may refuse pitches that the driver did not choose.
#[repr(C)]
pub(crate) struct BoxCopy {
    source: Side,
    target: Side,
    extent: [usize; 3],
}

#[repr(C)]
#[derive(Default)]
struct Side {
    position: [usize; 3],
    level: usize,
    kind: c_uint,
    host: Address,
    device: Address,
    array: Handle,
    reserved: Address,
    pitch: usize,
    height: usize,
}

thread_local! {
    /// The context that this thread has current only because a call of ours left it so.
    static LEFT_CURRENT: Cell<Handle> = const { Cell::new(0) };
}

struct Driver {
    common: Common,
    own: Own,
    textures: crate::textures::Calls,
    mapping: crate::mapper::Calls,
    devices: Vec<c_int>,
}

/// From its first use on, a hold on a device's primary context. The last to go resets the device.
struct Nvidia {
    driver: &'static Driver,
    device: c_int,
    context: OnceLock<Handle>,
}

/// Each GPU, or why it cannot be used; or why there are none.
pub fn devices() -> Result<Vec<Result<Properties, String>>, String> {
    let driver = driver()?;
    Ok(driver.devices.iter().map(|&device| driver.describe(device)).collect())
}

/// Opens the GPU at this position among the [`devices`].
pub fn open(ordinal: usize) -> Result<Box<dyn Backend>, String> {
    let driver = driver()?;
    let device = *driver.devices.get(ordinal).ok_or("no such device")?;
    let properties = driver.describe(device)?;
    let vendor = Nvidia { driver, device, context: OnceLock::new() };
    Ok(Box::new(Gpu::new(driver.common, vendor, device, properties)))
}

fn driver() -> Result<&'static Driver, String> {
    static DRIVER: LazyLock<Result<Driver, String>> = LazyLock::new(|| {
        let library = Library::open(DRIVER_VARIABLE, &["libcuda.so.1"])?;
        let (common, own) = (Common::load(&library, 0)?, Own::load(&library, 0)?);
        // SAFETY: it writes only its output.
        let version = output(|version| unsafe { (own.version)(version) }).unwrap_or(0);
        if version < OLDEST_DRIVER {
            let (major, minor) = (version / 1000, version % 1000 / 10);
            return Err(format!(
                "the driver is too old: it is for CUDA {major}.{minor}, and 12.0 is needed"
            ));
        }
        let devices = common.devices().map_err(|status| match status {
            NO_DEVICE => "no device: the driver found no GPU".into(),
            _ => format!("no device: the driver did not start ({})", own.name_of(status)),
        })?;
        Ok(Driver {
            common,
            own,
            textures: crate::textures::Calls::load(&library, 0)?,
            mapping: crate::mapper::Calls::load(&library, 0)?,
            devices,
        })
    });
    DRIVER.as_ref().map_err(String::clone)
}

impl Own {
    fn name_of(&self, status: Status) -> String {
        // SAFETY: it writes only its output, which is a constant C string or null.
        let name = unsafe {
            let name =
                output(|name| (self.error_name)(status, name)).ok().filter(|name| !name.is_null());
            name.map(|name| CStr::from_ptr(name))
        };
        name.map_or_else(|| format!("error {status}"), |name| name.to_string_lossy().into())
    }
}

impl Driver {
    fn describe(&self, device: c_int) -> Result<Properties, String> {
        let properties = self.properties(device).map_err(|status| self.own.name_of(status))?;
        let (major, minor) = properties.compute_capability;
        if (major, minor) < OLDEST_CAPABILITY {
            let name = properties.name;
            return Err(format!(
                "the device is too old: {name} has compute capability {major}.{minor}, and 7.0 is needed"
            ));
        }
        Ok(properties)
    }

    /// The numbers are those of `CUdevice_attribute`.
    fn properties(&self, device: c_int) -> Result<Properties, Status> {
        let get = |attribute| self.common.attribute_of(device, attribute);
        let pci_address = [get(50)?, get(33)?, get(34)?];
        Ok(Properties {
            runs_wide_warps: false,
            amd_architecture: None,
            name: self.common.name_of(device)?,
            identity: self.common.uuid_of(device).ok().map(|uuid| Identity { uuid, pci_address }),
            compute_capability: (get(75)?, get(76)?),
            memory_bytes: self.common.memory_of(device)?,
            shares_host_memory: false,
            host_window: None,
            host_offset: None,
            multiprocessors: get(16)?,
            clock_khz: get(13)?,
            cache_bytes: get(38)?,
            max_grid: [get(5)?, get(6)?, get(7)?],
            max_block: [get(2)?, get(3)?, get(4)?],
            max_threads_per_block: get(1)?,
            max_threads_per_multiprocessor: get(39)?,
            max_blocks_per_multiprocessor: get(106)?,
            shared_bytes_per_block: get(8)?,
            max_shared_bytes_per_block: get(97)?,
            shared_bytes_per_multiprocessor: get(81)?,
        })
    }
}

impl Nvidia {
    fn context(&self) -> Result<Handle, Status> {
        if let Some(&context) = self.context.get() {
            return Ok(context);
        }
        // SAFETY: the first writes only its output, and the second undoes it for a thread that lost.
        unsafe {
            let context = output(|context| (self.driver.own.retain)(context, self.device))?;
            if self.context.set(context).is_err() {
                (self.driver.own.release)(self.device);
            }
            Ok(context)
        }
    }
}

impl Vendor for Nvidia {
    fn target_rule(&self) -> offramp_backend::TargetRule {
        offramp_backend::TargetRule::ByDriver
    }

    /// A thread with no context keeps this one, as under CUDA's runtime. One with a context of its own
    /// gets that back.
    fn enter(&self) -> Result<bool, Status> {
        let (own, context) = (&self.driver.own, self.context()?);
        // SAFETY: the first writes only its output, and the context is retained.
        unsafe {
            match output(|current| (own.current)(current)) {
                Ok(current) if current == context => Ok(false),
                Ok(current) if current == 0 || current == LEFT_CURRENT.get() => {
                    checked((own.make_current)(context))?;
                    LEFT_CURRENT.set(context);
                    Ok(false)
                }
                _ => checked((own.push)(context)).map(|()| true),
            }
        }
    }

    fn leave(&self) {
        // SAFETY: it writes only its output.
        let _ = output(|context| unsafe { (self.driver.own.pop)(context) });
    }

    fn legacy_stream(&self) -> Handle {
        LEGACY_STREAM
    }

    fn attribute_number(&self, attribute: c_int) -> Option<c_int> {
        Some(attribute)
    }

    fn link_attribute_number(&self, attribute: c_int) -> c_int {
        attribute
    }

    fn set_flags(&self, flags: c_uint) -> Result<(), Status> {
        // SAFETY: it takes only numbers.
        checked(unsafe { (self.driver.own.set_flags)(self.device, flags & !MAP_HOST) })
    }

    fn describe(&self, status: Status) -> String {
        self.driver.own.name_of(status)
    }

    fn texture_calls(&self) -> Option<crate::textures::Calls> {
        Some(self.driver.textures)
    }

    fn mapping_calls(&self) -> Option<crate::mapper::Calls> {
        Some(self.driver.mapping)
    }

    fn load(&self, units: &[Unit], program: &Program) -> Result<Loaded, LoadError> {
        let words = |reason: &dyn std::fmt::Display| {
            let name = units.first().map_or("", |unit| &unit.name);
            format!("{name} cannot be compiled for the GPU: {reason}")
        };
        let refuse = |reason: &dyn std::fmt::Display| {
            LoadError::Compile(CompileError::Refused(words(reason)))
        };
        let c_string = |text: String| CString::new(text).map_err(|error| refuse(&error));
        let merged = program.merged().map_err(|error| refuse(&error))?;
        let kernels = merged
            .kernels
            .into_iter()
            .map(|name| c_string(name).map(Ok))
            .collect::<Result<_, _>>()?;
        let variables = merged.variables.into_iter().map(|name| name.map(c_string).transpose());
        let (variables, text) = (variables.collect::<Result<_, _>>()?, c_string(merged.text)?);

        let mut log = vec![0u8; 8 << 10];
        let mut values = [log.as_mut_ptr().expose_provenance(), log.len() - 1];
        // SAFETY: the text is a C string, and the options are a buffer and its size.
        let module = output(|module| unsafe {
            (self.driver.own.load)(
                module,
                text.as_ptr(),
                2,
                ERROR_LOG.as_ptr(),
                values.as_mut_ptr(),
            )
        });
        let module = module.map_err(|status| match COMPILE_ERRORS.contains(&status) {
            true => {
                let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
                let reason = format!("{}\n{}", self.describe(status), log.trim_end());
                LoadError::Refused(status, words(&reason))
            }
            false => LoadError::Driver(status),
        })?;
        Ok(Loaded { module, kernels, variables, ..Loaded::default() })
    }

    fn configure(&self, function: Handle, setting: KernelSetting) -> Status {
        let Own { set_function_attribute: set, set_function_cache, .. } = self.driver.own;
        // SAFETY: the function is live.
        unsafe {
            match setting {
                KernelSetting::DynamicSharedBytes(bytes) => {
                    set(function, MAX_DYNAMIC_SHARED_BYTES, bytes as c_int)
                }
                KernelSetting::Carveout(percentage) => set(function, CARVEOUT, percentage),
                KernelSetting::Cache(config) => set_function_cache(function, config),
            }
        }
    }

    fn set_access(&self, peer: &dyn Vendor, is_allowed: bool) -> Status {
        let peer = (peer as &dyn Any).downcast_ref::<Self>().and_then(|peer| peer.context.get());
        // SAFETY: the peer's context is retained.
        peer.map_or(INVALID_VALUE, |&peer| unsafe {
            match is_allowed {
                true => (self.driver.own.enable_access)(peer, 0),
                false => (self.driver.own.disable_access)(peer),
            }
        })
    }

    unsafe fn launch_cooperative(
        &self,
        function: Handle,
        launch: &Launch<'_>,
        arguments: Arguments,
        stream: Handle,
    ) -> Status {
        let ([x, y, z], [width, height, depth], shared) =
            (launch.grid, launch.block, launch.dynamic_shared_bytes);
        // SAFETY: the contract is the same.
        unsafe {
            (self.driver.own.launch_cooperative)(
                function, x, y, z, width, height, depth, shared, stream, arguments,
            )
        }
    }

    unsafe fn copy(
        &self,
        &Memcpy2D { target, source, width, height }: &Memcpy2D,
        stream: Handle,
    ) -> Status {
        let own = &self.driver.own;
        let side = |Rows { address, pitch }| Side {
            kind: UNIFIED_ADDRESS,
            device: address,
            pitch,
            height,
            ..Side::default()
        };
        let whole =
            BoxCopy { source: side(source), target: side(target), extent: [width, height, 1] };
        let start = |rows: Rows, row: usize| rows.address + (row * rows.pitch) as u64;
        // SAFETY: the contract is the same.
        unsafe {
            match (height > 1).then(|| (own.copy_box)(&whole, stream)) {
                // The driver has a largest pitch, and the runtime none.
                None | Some(INVALID_VALUE | NOT_SUPPORTED) => (0..height)
                    .map(|row| (own.copy)(start(target, row), start(source, row), width, stream))
                    .find(|&status| status != SUCCESS)
                    .unwrap_or(SUCCESS),
                Some(status) => status,
            }
        }
    }

    unsafe fn copy_array(
        &self,
        &ArrayCopy { target, source, extent }: &ArrayCopy,
        stream: Handle,
    ) -> Status {
        let [source, target] = [source, target].map(|side| match side {
            textures::Side::Memory { address, pitch, rows } => {
                let height = rows.max(extent[1]);
                Side { kind: UNIFIED_ADDRESS, device: address, pitch, height, ..Side::default() }
            }
            textures::Side::Array { handle, position } => {
                Side { kind: ARRAY, array: handle as Handle, position, ..Side::default() }
            }
        });
        // SAFETY: the contract is the same.
        unsafe { (self.driver.own.copy_box)(&BoxCopy { source, target, extent }, stream) }
    }

    unsafe fn fill(
        &self,
        &Memset2D { target, width, height, byte }: &Memset2D,
        stream: Handle,
    ) -> Status {
        // SAFETY: the contract is the same.
        unsafe {
            match height {
                1 => (self.driver.own.fill)(target.address, byte, width, stream),
                _ => (self.driver.own.fill_rows)(
                    target.address,
                    target.pitch,
                    byte,
                    width,
                    height,
                    stream,
                ),
            }
        }
    }

    unsafe fn fill_rows(&self, fill: &Memset2D, element: &[u8], stream: Handle) -> Status {
        let (own, Rows { address, pitch }) = (&self.driver.own, fill.target);
        let (count, height) = (fill.width / element.len(), fill.height);
        // SAFETY: the contract is the same.
        unsafe {
            match *element {
                [a, b] => {
                    let value = u16::from_le_bytes([a, b]);
                    (own.fill_rows_16)(address, pitch, value, count, height, stream)
                }
                [a, b, c, d] => {
                    let value = u32::from_le_bytes([a, b, c, d]);
                    (own.fill_rows_32)(address, pitch, value, count, height, stream)
                }
                _ => NOT_SUPPORTED,
            }
        }
    }

    fn stack_limit(&self) -> Result<usize, Status> {
        // SAFETY: it writes only its output.
        output(|bytes| unsafe { (self.driver.own.limit)(bytes, STACK_LIMIT) })
    }

    fn set_stack_limit(&self, bytes: usize) -> Status {
        // SAFETY: it takes only numbers.
        unsafe { (self.driver.own.set_limit)(STACK_LIMIT, bytes) }
    }
}

impl Drop for Nvidia {
    fn drop(&mut self) {
        if self.context.get().is_some() {
            // SAFETY: it was retained, and all that lived in it has gone.
            unsafe { (self.driver.own.release)(self.device) };
        }
    }
}
