//! What the drivers have in common, and where they differ.

use std::any::Any;
use std::ffi::{CString, c_char, c_int, c_uint, c_void};
use std::ops::Range;

use offramp_abi::compile::{CompileError, Unit};
use offramp_backend::textures::ArrayCopy;
use offramp_backend::{Address, KernelSetting, Launch, Memcpy2D, Memset2D};
use offramp_ptx::Program;

pub type Status = c_int;
/// A stream, an event, a module or a function. The drivers' objects work from any thread.
pub type Handle = usize;
pub type Callback = unsafe extern "C" fn(Handle, Status, *mut c_void);
/// A pointer to each of a kernel's arguments.
pub type Arguments = *const *const u8;

pub const SUCCESS: Status = 0;
pub const INVALID_VALUE: Status = 1;
pub const OUT_OF_MEMORY: Status = 2;
pub const NO_DEVICE: Status = 100;
pub const NOT_READY: Status = 600;
pub const ACCESS_IS_ENABLED: Status = 704;
pub const ACCESS_IS_DISABLED: Status = 705;
pub const NOT_SUPPORTED: Status = 801;

pub const STREAM_NON_BLOCKING: c_uint = 1;
pub const EVENT_BLOCKING: c_uint = 1;
pub const EVENT_DISABLE_TIMING: c_uint = 2;
pub const ATTACH_GLOBAL: c_uint = 1;
/// Pinned for every device, and mapped into them.
pub const PORTABLE_AND_MAPPED: c_uint = 1 | 2;
/// A capture that forbids nothing on other threads.
pub const CAPTURE_RELAXED: c_int = 2;
pub const SET_DEPENDENCIES: c_uint = 1;
pub const MAX_THREADS_ATTRIBUTE: c_int = 0;
pub const LOCAL_BYTES_ATTRIBUTE: c_int = 3;
pub const REGISTERS_ATTRIBUTE: c_int = 4;

functions! {
    /// The functions that have one signature in both drivers: NVIDIA's, and then AMD's.
    struct Common {
        required {
            init(c_uint): "cuInit", "hipInit";
            device_count(*mut c_int): "cuDeviceGetCount", "hipGetDeviceCount";
            device(*mut c_int, c_int): "cuDeviceGet", "hipDeviceGet";
            device_name(*mut c_char, c_int, c_int): "cuDeviceGetName", "hipDeviceGetName";
            device_memory(*mut usize, c_int): "cuDeviceTotalMem_v2", "hipDeviceTotalMem";
            device_attribute(*mut c_int, c_int, c_int): "cuDeviceGetAttribute", "hipDeviceGetAttribute";

            memory_use(*mut usize, *mut usize): "cuMemGetInfo_v2", "hipMemGetInfo";
            allocate(*mut Address, usize): "cuMemAlloc_v2", "hipMalloc";
            allocate_managed(*mut Address, usize, c_uint): "cuMemAllocManaged", "hipMallocManaged";
            allocate_pinned(*mut Address, usize, c_uint): "cuMemHostAlloc", "hipHostMalloc";
            free(Address): "cuMemFree_v2", "hipFree";
            free_pinned(Address): "cuMemFreeHost", "hipHostFree";
            register(Address, usize, c_uint): "cuMemHostRegister_v2", "hipHostRegister";
            unregister(Address): "cuMemHostUnregister", "hipHostUnregister";
            device_address(*mut Address, Address, c_uint): "cuMemHostGetDevicePointer_v2", "hipHostGetDevicePointer";

            stream_create(*mut Handle, c_uint): "cuStreamCreate", "hipStreamCreateWithFlags";
            stream_destroy(Handle): "cuStreamDestroy_v2", "hipStreamDestroy";
            stream_query(Handle): "cuStreamQuery", "hipStreamQuery";
            stream_synchronize(Handle): "cuStreamSynchronize", "hipStreamSynchronize";
            stream_wait(Handle, Handle, c_uint): "cuStreamWaitEvent", "hipStreamWaitEvent";
            stream_call(Handle, Callback, *mut c_void, c_uint): "cuStreamAddCallback", "hipStreamAddCallback";

            event_create(*mut Handle, c_uint): "cuEventCreate", "hipEventCreateWithFlags";
            event_destroy(Handle): "cuEventDestroy_v2", "hipEventDestroy";
            event_record(Handle, Handle): "cuEventRecord", "hipEventRecord";
            event_query(Handle): "cuEventQuery", "hipEventQuery";
            event_synchronize(Handle): "cuEventSynchronize", "hipEventSynchronize";
            event_milliseconds(*mut f32, Handle, Handle): "cuEventElapsedTime", "hipEventElapsedTime";

            module_unload(Handle): "cuModuleUnload", "hipModuleUnload";
            module_function(*mut Handle, Handle, *const c_char): "cuModuleGetFunction", "hipModuleGetFunction";
            module_variable(*mut Address, *mut usize, Handle, *const c_char): "cuModuleGetGlobal_v2", "hipModuleGetGlobal";
            function_attribute(*mut c_int, c_int, Handle): "cuFuncGetAttribute", "hipFuncGetAttribute";
            occupancy(*mut c_int, Handle, c_int, usize): "cuOccupancyMaxActiveBlocksPerMultiprocessor",
                "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor";
            launch(Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, Arguments, *const c_void):
                "cuLaunchKernel", "hipModuleLaunchKernel";
        }
        optional {
            device_uuid(*mut u8, c_int): "cuDeviceGetUuid_v2", "hipDeviceGetUuid";
            can_access(*mut c_int, c_int, c_int): "cuDeviceCanAccessPeer", "hipDeviceCanAccessPeer";
            link_attribute(*mut c_int, c_int, c_int, c_int): "cuDeviceGetP2PAttribute", "hipDeviceGetP2PAttribute";
            set_cache(c_int): "cuCtxSetCacheConfig", "hipDeviceSetCacheConfig";

            advise(Address, usize, c_int, c_int): "cuMemAdvise", "hipMemAdvise";
            prefetch(Address, usize, c_int, Handle): "cuMemPrefetchAsync", "hipMemPrefetchAsync";
            attach(Handle, Address, usize, c_uint): "cuStreamAttachMemAsync", "hipStreamAttachMemAsync";
            fill_16(Address, u16, usize, Handle): "cuMemsetD16Async", "hipMemsetD16Async";
            fill_32(Address, c_uint, usize, Handle): "cuMemsetD32Async", "hipMemsetD32Async";

            priorities(*mut c_int, *mut c_int): "cuCtxGetStreamPriorityRange", "hipDeviceGetStreamPriorityRange";
            stream_create_with_priority(*mut Handle, c_uint, c_int): "cuStreamCreateWithPriority",
                "hipStreamCreateWithPriority";

            begin_capture(Handle, c_int): "cuStreamBeginCapture_v2", "hipStreamBeginCapture";
            end_capture(Handle, *mut Handle): "cuStreamEndCapture", "hipStreamEndCapture";
            capture_info(Handle, *mut c_int, *mut u64, *mut Handle, *mut *const Handle, *mut usize):
                "cuStreamGetCaptureInfo_v2", "hipStreamGetCaptureInfo_v2";
            capture_after(Handle, *const Handle, usize, c_uint): "cuStreamUpdateCaptureDependencies",
                "hipStreamUpdateCaptureDependencies";
            graph_destroy(Handle): "cuGraphDestroy", "hipGraphDestroy";
            instantiate(*mut Handle, Handle, u64): "cuGraphInstantiateWithFlags", "hipGraphInstantiateWithFlags";
            executable_update(Handle, Handle, *mut Handle, *mut c_int): "cuGraphExecUpdate", "hipGraphExecUpdate";
            executable_launch(Handle, Handle): "cuGraphLaunch", "hipGraphLaunch";
            executable_destroy(Handle): "cuGraphExecDestroy", "hipGraphExecDestroy";
        }
    }
}

/// A module that the driver has loaded.
#[derive(Default)]
pub struct Loaded {
    pub module: Handle,
    /// The symbol of each kernel, or why it has none.
    pub kernels: Vec<Result<CString, CompileError>>,
    /// The symbol of each variable, if it has one.
    pub variables: Vec<Option<CString>>,
    /// The variables that have allocations of their own, by index.
    pub allocated: Vec<(usize, Address)>,
    /// What the module was loaded from, for a driver that goes on reading it.
    pub _image: Vec<u8>,
}

impl Loaded {
    /// Zero for a variable with no symbol.
    pub fn variable_address(&self, api: &Common, variable: usize) -> Result<Address, Status> {
        if let Some(&(_, address)) = self.allocated.iter().find(|(index, _)| *index == variable) {
            return Ok(address);
        }
        let Some(symbol) = &self.variables[variable] else { return Ok(0) };
        // SAFETY: the module is loaded, and the name is a C string.
        output(|address| unsafe {
            (api.module_variable)(address, &mut 0, self.module, symbol.as_ptr())
        })
    }

    /// # Safety
    /// No queued work uses the module, and this is its last use.
    pub unsafe fn unload(&self, api: &Common) -> Result<(), Status> {
        // SAFETY: the caller gives the module up, and with it its variables.
        unsafe {
            self.allocated.iter().for_each(|&(_, address)| _ = (api.free)(address));
            checked((api.module_unload)(self.module))
        }
    }
}

/// Why a module was not loaded.
pub enum LoadError {
    Compile(CompileError),
    /// The driver's compiler refused it, with these words.
    Refused(Status, String),
    Driver(Status),
}

/// One device of one maker. From [`Vendor::load`] on, all is called while it is entered.
pub trait Vendor: Any + Send + Sync {
    /// Makes the device this thread's current one. Tells whether [`Vendor::leave`] must undo that.
    fn enter(&self) -> Result<bool, Status>;
    fn leave(&self) {}

    /// The handle of the legacy default stream.
    fn legacy_stream(&self) -> Handle;

    /// The driver's number for one of CUDA's attributes of a device.
    fn attribute_number(&self, attribute: c_int) -> Option<c_int>;

    /// The same for a link between two devices.
    fn link_attribute_number(&self, attribute: c_int) -> c_int;

    fn set_flags(&self, flags: c_uint) -> Result<(), Status>;

    /// The name of a status.
    fn describe(&self, status: Status) -> String;

    fn target_rule(&self) -> offramp_backend::TargetRule;

    /// Those of the driver, if it compiles the kernels, which then use its textures.
    fn texture_calls(&self) -> Option<crate::textures::Calls> {
        None
    }

    /// Those for virtual memory and IPC.
    fn mapping_calls(&self) -> Option<crate::mapper::Calls> {
        None
    }

    fn load(&self, units: &[Unit], program: &Program) -> Result<Loaded, LoadError>;

    /// Hears that a module is about to be unloaded.
    fn forget(&self, _loaded: &Loaded) {}

    fn configure(&self, function: Handle, setting: KernelSetting) -> Status;

    /// The `peer` is of the same maker, and has been entered before.
    fn set_access(&self, peer: &dyn Vendor, is_allowed: bool) -> Status;

    /// Hears of memory that kernels may reach over the bus.
    fn note_remote_memory(&self, _addresses: Range<Address>) -> Result<(), Status> {
        Ok(())
    }

    /// # Safety
    /// As for [`offramp_backend::Queue::launch`].
    unsafe fn launch_cooperative(
        &self,
        function: Handle,
        launch: &Launch<'_>,
        arguments: Arguments,
        stream: Handle,
    ) -> Status;

    /// # Safety
    /// As for [`offramp_backend::Queue::memcpy`].
    unsafe fn copy(&self, transfer: &Memcpy2D, stream: Handle) -> Status;

    /// # Safety
    /// As for [`offramp_backend::Queue::memcpy_array`].
    unsafe fn copy_array(&self, _copy: &ArrayCopy, _stream: Handle) -> Status {
        NOT_SUPPORTED
    }

    /// # Safety
    /// As for [`offramp_backend::Queue::memset`].
    unsafe fn fill(&self, fill: &Memset2D, stream: Handle) -> Status;

    /// Fills several rows with an aligned element of two or four bytes, if the driver can.
    ///
    /// # Safety
    /// As for [`offramp_backend::Queue::memset_elements`].
    unsafe fn fill_rows(&self, _fill: &Memset2D, _element: &[u8], _stream: Handle) -> Status {
        NOT_SUPPORTED
    }

    fn stack_limit(&self) -> Result<usize, Status>;
    fn set_stack_limit(&self, bytes: usize) -> Status;
}

/// The value that `call` writes, if it succeeds.
pub fn output<T: Default>(call: impl FnOnce(*mut T) -> Status) -> Result<T, Status> {
    let mut value = T::default();
    checked(call(&raw mut value)).map(|()| value)
}

pub fn checked(status: Status) -> Result<(), Status> {
    if status == SUCCESS { Ok(()) } else { Err(status) }
}

impl Common {
    /// Starts the driver, and gives its devices.
    pub fn devices(&self) -> Result<Vec<c_int>, Status> {
        // SAFETY: these write only their outputs.
        unsafe {
            checked((self.init)(0))?;
            let count = output(|count| (self.device_count)(count))?;
            let devices = (0..count).map(|ordinal| output(|device| (self.device)(device, ordinal)));
            if count > 0 { devices.collect() } else { Err(NO_DEVICE) }
        }
    }

    pub fn name_of(&self, device: c_int) -> Result<String, Status> {
        let mut name = [0u8; 256];
        // SAFETY: it is told the buffer's size.
        checked(unsafe {
            (self.device_name)(name.as_mut_ptr().cast(), name.len() as c_int, device)
        })?;
        Ok(String::from_utf8_lossy(name.split(|&byte| byte == 0).next().unwrap_or_default()).into())
    }

    pub fn uuid_of(&self, device: c_int) -> Result<[u8; 16], Status> {
        // SAFETY: it writes only its output.
        output(|uuid: *mut [u8; 16]| unsafe { (self.device_uuid)(uuid.cast(), device) })
    }

    pub fn memory_of(&self, device: c_int) -> Result<u64, Status> {
        // SAFETY: it writes only its output.
        output(|bytes| unsafe { (self.device_memory)(bytes, device) }).map(|bytes| bytes as u64)
    }

    pub fn attribute_of(&self, device: c_int, attribute: c_int) -> Result<u32, Status> {
        // SAFETY: it writes only its output.
        output(|value| unsafe { (self.device_attribute)(value, attribute, device) })
            .map(c_int::unsigned_abs)
    }
}
