//! AMD's GPUs, through the HIP runtime. offramp compiles the PTX, and caches the code object.

use std::any::Any;
use std::ffi::{CStr, CString, c_char, c_int, c_uint};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use offramp_abi::compile::{
    AmdRequest, CodeObject, CompileError, Compiler, REMOTE_VARIABLE, Unit, amd_wave_size,
};
use offramp_abi::kernel::WarpSize;
use offramp_backend::{
    Address, Backend, Identity, KernelSetting, Launch, Memcpy2D, Memset2D, Properties,
};
use offramp_cache::{Cache, Key};
use offramp_ptx::Program;
use parking_lot::Mutex;

use crate::backend::Gpu;
use crate::driver::{
    ATTACH_GLOBAL, Arguments, Common, Handle, INVALID_VALUE, LoadError, Loaded, NO_DEVICE,
    NOT_SUPPORTED, STREAM_NON_BLOCKING, SUCCESS, Status, Vendor, checked, output,
};
use crate::library::Library;

/// Names the HIP runtime's file, in place of the search for it.
pub const DRIVER_VARIABLE: &str = "OFFRAMP_AMD_DRIVER";

const LIBRARIES: [&str; 4] =
    ["libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"];
/// The kernel's driver. Without it, the runtime is not worth the time that it takes to load.
const DEVICE_FILE: &str = "/dev/kfd";

// `tests/hip_header.rs` gives HIP's names for these.
const STACK_LIMIT: c_int = 0;
const ANY_DIRECTION: c_int = 4;
const CACHE_BYTES: c_int = 19;
const RESIDENT_THREADS: c_int = 57;
const MULTIPROCESSORS: c_int = 63;
const SHARED_BYTES: c_int = 74;
const PCI_DOMAIN: c_int = 69;
const PCI_BUS: c_int = 67;
const PCI_DEVICE: c_int = 68;
const FIRST_LINK_ATTRIBUTE: c_int = 0;

/// CUDA's number for an attribute, and HIP's. The others describe how offramp runs PTX.
const ATTRIBUTES: &[(c_int, c_int)] = &[
    (12, 71), // MaxRegistersPerBlock
    (17, 18), // KernelExecTimeout
    (18, 16), // Integrated
    (20, 6),  // ComputeMode
    (31, 8),  // ConcurrentKernels
    (32, 0),  // EccEnabled
    (36, 60), // MemoryClockRate
    (37, 59), // MemoryBusWidth
    (84, 17), // IsMultiGpuBoard
    (88, 65), // PageableMemoryAccess
    (89, 9),  // ConcurrentManagedAccess
    (91, 4),  // CanUseHostPointerForRegisteredMem
];

/// Generated code gives `%clock` in nanoseconds.
const CLOCK_KHZ: u32 = 1_000_000;

const DESCRIPTION_NAME_BYTES: usize = 256;

/// Room for the `hipDeviceProp_t` of any release, which starts with the device's name.
#[repr(C, align(8))]
pub(crate) struct Description {
    name: [u8; DESCRIPTION_NAME_BYTES],
    rest: [u8; 8 << 10],
}

functions! {
    /// What only this driver has.
    struct Own {
        required {
            current(*mut c_int): "hipGetDevice";
            make_current(c_int): "hipSetDevice";
            describe(*mut Description, c_int): "hipGetDeviceProperties";
            limit(*mut usize, c_int): "hipDeviceGetLimit";
            set_limit(c_int, usize): "hipDeviceSetLimit";
            load(*mut Handle, *const u8): "hipModuleLoadData";
            copy(Address, Address, usize, c_int, Handle): "hipMemcpyAsync";
            copy_rows(Address, usize, Address, usize, usize, usize, c_int, Handle): "hipMemcpy2DAsync";
            fill(Address, c_int, usize, Handle): "hipMemsetAsync";
            fill_rows(Address, usize, c_int, usize, usize, Handle): "hipMemset2DAsync";
        }
        optional {
            set_flags(c_uint): "hipSetDeviceFlags";
            enable_access(c_int, c_uint): "hipDeviceEnablePeerAccess";
            disable_access(c_int): "hipDeviceDisablePeerAccess";
        }
    }
}

struct Driver {
    common: Common,
    own: Own,
    error_name: unsafe extern "C" fn(Status) -> *const c_char,
    devices: Vec<c_int>,
}

/// The memory that kernels may reach over the bus, where most of their atomics must be loops.
struct Remote {
    /// The lowest address, and the one after the highest.
    hull: [Address; 2],
    /// Each module that has a copy of that, and where.
    variables: Vec<(Handle, Address)>,
}

/// Pinned and managed memory serve every device.
static REMOTE: Mutex<Remote> =
    Mutex::new(Remote { hull: [Address::MAX, 0], variables: Vec::new() });

struct Amd {
    driver: &'static Driver,
    device: c_int,
    architecture: String,
    compiler: Arc<dyn Compiler>,
    cache: Cache,
}

/// Each GPU, or why it cannot be used; or why there are none.
pub fn devices() -> Result<Vec<Result<Properties, String>>, String> {
    let driver = driver()?;
    Ok(driver.devices.iter().map(|&device| Ok(driver.describe(device)?.0)).collect())
}

/// Opens the GPU at this position among the [`devices`].
pub fn open(
    ordinal: usize,
    compiler: Arc<dyn Compiler>,
    cache: Cache,
) -> Result<Box<dyn Backend>, String> {
    let driver = driver()?;
    let device = *driver.devices.get(ordinal).ok_or("no such device")?;
    let (properties, architecture) = driver.describe(device)?;
    let vendor = Amd { driver, device, architecture, compiler, cache };
    Ok(Box::new(Gpu::new(driver.common, vendor, device, properties)))
}

fn driver() -> Result<&'static Driver, String> {
    static DRIVER: LazyLock<Result<Driver, String>> = LazyLock::new(|| {
        let is_named = std::env::var_os(DRIVER_VARIABLE).is_some_and(|path| !path.is_empty());
        if !is_named && !Path::new(DEVICE_FILE).exists() {
            return Err(format!("no driver: there is no {DEVICE_FILE}"));
        }
        let library = Library::open(DRIVER_VARIABLE, &LIBRARIES)?;
        let (common, own) = (Common::load(&library, 1)?, Own::load(&library, 0)?);
        // SAFETY: the field has the function's type.
        let error_name = unsafe { library.function("hipGetErrorName") }?;
        let driver = Driver { common, own, error_name, devices: Vec::new() };
        let devices = common.devices().map_err(|status| match status {
            NO_DEVICE => "no device: the driver found no GPU".into(),
            _ => format!("no device: the driver did not start ({})", driver.name_of(status)),
        })?;
        Ok(Driver { devices, ..driver })
    });
    DRIVER.as_ref().map_err(String::clone)
}

impl Driver {
    fn name_of(&self, status: Status) -> String {
        // SAFETY: it gives a constant C string, or null.
        let name = unsafe { (self.error_name)(status).as_ref().map(|name| CStr::from_ptr(name)) };
        name.map_or_else(|| format!("error {status}"), |name| name.to_string_lossy().into())
    }

    /// With the name of its architecture.
    fn describe(&self, device: c_int) -> Result<(Properties, String), String> {
        let both = self.properties(device).and_then(|it| Ok((it, self.architecture(device)?)));
        let (mut properties, architecture) = both.map_err(|status| self.name_of(status))?;
        let wave = amd_wave_size(&architecture)
            .map_err(|error| format!("{} cannot be used: {error}", properties.name))?;
        properties.runs_wide_warps = wave == WarpSize::Wide;
        properties.amd_architecture = Some(architecture.clone());
        Ok((properties, architecture))
    }

    /// No attribute gives it, and its place in the description differs between releases. But it is
    /// the only text there that starts with `gfx`, as in `gfx90a:xnack-`.
    fn architecture(&self, device: c_int) -> Result<String, Status> {
        let mut description = Description { name: [0; _], rest: [0; _] };
        // SAFETY: it writes only its output, for which there is room.
        checked(unsafe { (self.own.describe)(&raw mut description, device) })?;
        let start = description.rest.windows(3).position(|text| text == b"gfx");
        let text = start.map_or(&[][..], |start| &description.rest[start..]);
        Ok(text
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric())
            .map(|&byte| char::from(byte))
            .collect())
    }

    /// Kernels are PTX, so the compute capability and the shape of a launch are CUDA's.
    fn properties(&self, device: c_int) -> Result<Properties, Status> {
        let get = |attribute| self.common.attribute_of(device, attribute);
        let (name, memory) = (self.common.name_of(device)?, self.common.memory_of(device)?);
        let pci_address = [get(PCI_DOMAIN)?, get(PCI_BUS)?, get(PCI_DEVICE)?];
        Ok(Properties {
            identity: self.common.uuid_of(device).ok().map(|uuid| Identity { uuid, pci_address }),
            clock_khz: CLOCK_KHZ,
            cache_bytes: get(CACHE_BYTES)?,
            max_threads_per_multiprocessor: get(RESIDENT_THREADS)?,
            max_shared_bytes_per_block: get(SHARED_BYTES)?,
            shared_bytes_per_multiprocessor: get(SHARED_BYTES)?,
            ..Properties::with_standard_limits(name, get(MULTIPROCESSORS)?, memory)
        })
    }
}

impl Amd {
    fn compile(&self, units: &[Unit]) -> Result<CodeObject, CompileError> {
        // The names are part of the errors that are kept for kernels.
        let key = Key::of("amd module").with(self.compiler.identity()).with(&self.architecture);
        let key = units.iter().fold(key, |key, unit| key.with(&unit.name).with(&*unit.text));
        if let Some(cached) =
            self.cache.get(&key).and_then(|bytes| postcard::from_bytes(&bytes).ok())
        {
            return Ok(cached);
        }
        let request = AmdRequest {
            image: Vec::new(),
            units: units.into(),
            architecture: self.architecture.clone(),
            knows_remote_memory: true,
        };
        let compiled = self.compiler.compile_for_amd(&request)?;
        if let Ok(bytes) = postcard::to_stdvec(&compiled) {
            self.cache.put(&key, &bytes);
        }
        Ok(compiled)
    }

    /// Gives each managed variable its memory, and then its first value, which may point to another.
    fn place_managed(&self, loaded: &mut Loaded, program: &Program) -> Result<(), Status> {
        let api = &self.driver.common;
        let managed = || program.variables().iter().enumerate().filter(|(_, it)| it.managed);
        for (index, variable) in managed() {
            let (pointer, bytes) =
                (loaded.variable_address(api, index)?, variable.size.max(1) as usize);
            // SAFETY: it writes only its output.
            let address = output(|it| unsafe { (api.allocate_managed)(it, bytes, ATTACH_GLOBAL) })?;
            loaded.allocated.push((index, address));
            self.note_remote_memory(address..address + bytes as u64)?;
            // SAFETY: the code object holds a pointer in the variable's place.
            unsafe { self.write(pointer, &address.to_le_bytes()) }?;
        }
        for (index, variable) in managed() {
            let mut contents = vec![0; variable.size as usize];
            contents[..variable.bytes.len()].copy_from_slice(&variable.bytes);
            for relocation in &variable.relocations {
                let bytes =
                    relocation.bytes(loaded.variable_address(api, relocation.variable as usize)?);
                contents[relocation.offset as usize..][..bytes.len()].copy_from_slice(&bytes);
            }
            // SAFETY: that much was allocated above.
            unsafe { self.write(loaded.variable_address(api, index)?, &contents) }?;
        }
        Ok(())
    }

    /// Keeps the module's copy of the remote addresses up to date from now on.
    fn watch(&self, loaded: &Loaded) -> Result<(), Status> {
        let (api, name) = (&self.driver.common, CString::new(REMOTE_VARIABLE).unwrap_or_default());
        // SAFETY: the module is loaded, and the name is a C string.
        let found =
            output(|it| unsafe { (api.module_variable)(it, &mut 0, loaded.module, name.as_ptr()) });
        // Only a module with atomics that care has it.
        let Ok(variable) = found else { return Ok(()) };
        let mut remote = REMOTE.lock();
        // SAFETY: the variable is two addresses, and no kernel of the module has run.
        unsafe { self.write(variable, remote.hull.map(u64::to_le_bytes).as_flattened()) }?;
        remote.variables.push((loaded.module, variable));
        Ok(())
    }

    /// Copies at once, in order with no stream.
    ///
    /// # Safety
    /// There is room at `target`.
    unsafe fn write(&self, target: Address, bytes: &[u8]) -> Result<(), Status> {
        let (api, source) = (&self.driver.common, bytes.as_ptr().expose_provenance() as Address);
        // SAFETY: the caller vouches for the target, and the copy is over when the stream goes.
        unsafe {
            let stream = output(|it| (api.stream_create)(it, STREAM_NON_BLOCKING))?;
            let queued = (self.driver.own.copy)(target, source, bytes.len(), ANY_DIRECTION, stream);
            let ended = (api.stream_synchronize)(stream);
            (api.stream_destroy)(stream);
            checked(queued).and(checked(ended))
        }
    }
}

impl Vendor for Amd {
    fn target_rule(&self) -> offramp_backend::TargetRule {
        offramp_backend::TargetRule::Any
    }

    /// The thread keeps the device, as after `hipSetDevice`.
    fn enter(&self) -> Result<bool, Status> {
        // SAFETY: the first writes only its output, and the second takes a number.
        unsafe {
            if output(|device| (self.driver.own.current)(device))? != self.device {
                checked((self.driver.own.make_current)(self.device))?;
            }
        }
        Ok(false)
    }

    fn legacy_stream(&self) -> Handle {
        0
    }

    fn attribute_number(&self, attribute: c_int) -> Option<c_int> {
        ATTRIBUTES.iter().find(|&&(cuda, _)| cuda == attribute).map(|&(_, hip)| hip)
    }

    /// CUDA counts the same ones from 1.
    fn link_attribute_number(&self, attribute: c_int) -> c_int {
        attribute - 1 + FIRST_LINK_ATTRIBUTE
    }

    fn set_flags(&self, flags: c_uint) -> Result<(), Status> {
        // SAFETY: it takes a number.
        self.enter().and_then(|_| checked(unsafe { (self.driver.own.set_flags)(flags) }))
    }

    fn describe(&self, status: Status) -> String {
        self.driver.name_of(status)
    }

    fn load(&self, units: &[Unit], program: &Program) -> Result<Loaded, LoadError> {
        let CodeObject { object, kernels, variables } =
            self.compile(units).map_err(LoadError::Compile)?;
        // SAFETY: it is a whole code object, which `Loaded` keeps for as long as the module.
        let module = output(|module| unsafe { (self.driver.own.load)(module, object.as_ptr()) });
        let symbol = |name: String| CString::new(name).unwrap_or_default();
        let mut loaded = Loaded {
            module: module.map_err(LoadError::Driver)?,
            kernels: kernels.into_iter().map(|kernel| kernel.map(symbol)).collect(),
            variables: variables.into_iter().map(|name| Some(symbol(name))).collect(),
            allocated: Vec::new(),
            _image: object,
        };
        if let Err(status) =
            self.place_managed(&mut loaded, program).and_then(|()| self.watch(&loaded))
        {
            // SAFETY: nothing has been launched from it.
            let _ = unsafe { loaded.unload(&self.driver.common) };
            return Err(LoadError::Driver(status));
        }
        Ok(loaded)
    }

    fn forget(&self, loaded: &Loaded) {
        REMOTE.lock().variables.retain(|&(module, _)| module != loaded.module);
    }

    /// Any launch may have all the shared memory without asking, and no cache is carved out of it.
    fn configure(&self, _: Handle, _: KernelSetting) -> Status {
        SUCCESS
    }

    fn set_access(&self, peer: &dyn Vendor, is_allowed: bool) -> Status {
        // SAFETY: these take only numbers.
        (peer as &dyn Any).downcast_ref().map_or(INVALID_VALUE, |peer: &Self| unsafe {
            match is_allowed {
                true => (self.driver.own.enable_access)(peer.device, 0),
                false => (self.driver.own.disable_access)(peer.device),
            }
        })
    }

    fn note_remote_memory(&self, addresses: Range<Address>) -> Result<(), Status> {
        let mut remote = REMOTE.lock();
        let hull = [remote.hull[0].min(addresses.start), remote.hull[1].max(addresses.end)];
        if hull != remote.hull {
            for &(_, variable) in &remote.variables {
                // SAFETY: the variable is two addresses. No running kernel has the new memory, and
                // each half only ever widens the range.
                unsafe { self.write(variable, hull.map(u64::to_le_bytes).as_flattened()) }?;
            }
            remote.hull = hull;
        }
        Ok(())
    }

    /// Generated code has nowhere to keep a barrier for the grid.
    unsafe fn launch_cooperative(
        &self,
        _: Handle,
        _: &Launch<'_>,
        _: Arguments,
        _: Handle,
    ) -> Status {
        NOT_SUPPORTED
    }

    unsafe fn copy(
        &self,
        &Memcpy2D { target, source, width, height }: &Memcpy2D,
        stream: Handle,
    ) -> Status {
        let (own, to, from) = (&self.driver.own, target.address, source.address);
        // SAFETY: the contract is the same.
        unsafe {
            match height {
                1 => (own.copy)(to, from, width, ANY_DIRECTION, stream),
                _ => (own.copy_rows)(
                    to,
                    target.pitch,
                    from,
                    source.pitch,
                    width,
                    height,
                    ANY_DIRECTION,
                    stream,
                ),
            }
        }
    }

    unsafe fn fill(
        &self,
        &Memset2D { target, width, height, byte }: &Memset2D,
        stream: Handle,
    ) -> Status {
        let own = &self.driver.own;
        // SAFETY: the contract is the same.
        unsafe {
            match height {
                1 => (own.fill)(target.address, byte.into(), width, stream),
                _ => (own.fill_rows)(
                    target.address,
                    target.pitch,
                    byte.into(),
                    width,
                    height,
                    stream,
                ),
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
