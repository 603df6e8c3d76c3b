//! NVML: what a program asks about the devices that the runtime uses.
//!
//! On an NVIDIA GPU every call goes to the driver's own NVML, which knows more. Elsewhere the answers
//! are those of the Runtime API, and what only a card's sensors could tell is not supported.

pub mod types;

use std::ffi::{CStr, c_char, c_int, c_uint, c_ulonglong};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use offramp_os::library::Library;
use offramp_process::devices;
use offramp_process::discovery::{DeviceChoice, uuid_text};
use types::*;

use crate::calls::device::parse_bus_address;
use crate::calls::properties::{c_text, describe};
use crate::entry::{In, Out};
use crate::errors::Failure;
use crate::types::{CUDART_VERSION, cudaDeviceProp, cudaErrorInvalidValue};

type Result<T = ()> = std::result::Result<T, nvmlReturn_t>;

/// Calls of `nvmlInit` that no `nvmlShutdown` has matched.
static USERS: AtomicUsize = AtomicUsize::new(0);

static DRIVERS: LazyLock<Option<Library>> = LazyLock::new(|| {
    devices::count().ok().filter(|_| matches!(devices::choice(0), DeviceChoice::Nvidia(_)))?;
    // SAFETY: it comes with the driver, which is loaded already.
    unsafe { Library::open(&["libnvidia-ml.so.1"], libc::RTLD_DEEPBIND, &["nvmlInit_v2"]) }.ok()
});

impl From<Failure> for nvmlReturn_t {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Status(status) if status == cudaErrorInvalidValue => {
                NVML_ERROR_INVALID_ARGUMENT
            }
            _ => NVML_ERROR_UNKNOWN,
        }
    }
}

/// Defines exported functions that return an `nvmlReturn_t`. Their contract is that of `calls!`.
macro_rules! nvml_calls {
    ($(
        $(#[$attribute:meta])* fn $name:ident($($parameter:ident: $type:ty),* $(,)?) $body:block
    )*) => {
        $(
            $(#[$attribute])*
            #[unsafe(no_mangle)]
            #[allow(unsafe_op_in_unsafe_fn)]
            unsafe extern "C" fn $name($($parameter: $type),*) -> nvmlReturn_t {
                let call = || {
                    let Some(library) = *DRIVERS else {
                        let answer = || -> Result { $body };
                        return answer().err().unwrap_or(NVML_SUCCESS);
                    };
                    type Function = unsafe extern "C" fn($($type),*) -> nvmlReturn_t;
                    let function = library.function::<Function>(stringify!($name));
                    function.map_or(NVML_ERROR_FUNCTION_NOT_FOUND, |it| it($($parameter),*))
                };
                catch_unwind(AssertUnwindSafe(call)).unwrap_or(NVML_ERROR_UNKNOWN)
            }
        )*

        #[cfg(test)]
        pub const FUNCTIONS: &[crate::headers::Function] = &[$(crate::headers::Function {
            name: stringify!($name),
            per_thread: "",
            parameters: &[$((stringify!($parameter), stringify!($type), "")),*],
        }),*];
    };
}

fn count() -> Result<c_int> {
    match USERS.load(Relaxed) {
        0 => Err(NVML_ERROR_UNINITIALIZED),
        _ => devices::count().map_err(|_| NVML_ERROR_GPU_IS_LOST),
    }
}

fn number_of(device: nvmlDevice_t) -> Result<c_int> {
    let count = count()?;
    let number = c_int::try_from(device.wrapping_sub(1)).ok().filter(|&it| it < count);
    number.ok_or(NVML_ERROR_INVALID_ARGUMENT)
}

fn properties(device: nvmlDevice_t) -> Result<cudaDeviceProp> {
    Ok(describe(number_of(device)?)?)
}

fn search(device: Out<nvmlDevice_t>, is_wanted: impl Fn(&cudaDeviceProp) -> bool) -> Result {
    let mut all = 1..=count()? as usize;
    let found = all.find(|&it| properties(it).is_ok_and(|it| is_wanted(&it)));
    Ok(device.set(found.ok_or(NVML_ERROR_NOT_FOUND)?)?)
}

fn uuid(device: &cudaDeviceProp) -> String {
    uuid_text(device.uuid.bytes.map(|byte| byte as u8))
}

/// # Safety
/// As for [`Out::set_text`].
unsafe fn write_text(place: Out<c_char>, room: c_uint, text: &str) -> Result {
    if text.len() >= room as usize && !place.is_null() {
        return Err(NVML_ERROR_INSUFFICIENT_SIZE);
    }
    // SAFETY: the contract is the same.
    Ok(unsafe { place.set_text(room as usize, text) }.map(drop)?)
}

fn clock(device: nvmlDevice_t, part: nvmlClockType_t, megahertz: Out<c_uint>) -> Result {
    let device = properties(device)?;
    let kilohertz = match part {
        NVML_CLOCK_GRAPHICS | NVML_CLOCK_SM => device.clockRate,
        NVML_CLOCK_MEM => device.memoryClockRate,
        NVML_CLOCK_VIDEO => return Err(NVML_ERROR_NOT_SUPPORTED),
        _ => return Err(NVML_ERROR_INVALID_ARGUMENT),
    };
    Ok(megahertz.set(kilohertz.unsigned_abs() / 1000)?)
}

fn unsupported(device: nvmlDevice_t) -> Result {
    number_of(device).and(Err(NVML_ERROR_NOT_SUPPORTED))
}

nvml_calls! {
    fn nvmlInit_v2() {
        devices::count().map_err(|_| NVML_ERROR_DRIVER_NOT_LOADED)?;
        USERS.fetch_add(1, Relaxed);
        Ok(())
    }

    fn nvmlInitWithFlags(_flags: c_uint) {
        Some(nvmlInit_v2()).filter(|&status| status != NVML_SUCCESS).map_or(Ok(()), Err)
    }

    fn nvmlShutdown() {
        let left = USERS.fetch_update(Relaxed, Relaxed, |users| users.checked_sub(1));
        left.map(drop).map_err(|_| NVML_ERROR_UNINITIALIZED)
    }

    fn nvmlSystemGetDriverVersion(text: Out<c_char>, room: c_uint) {
        count().and_then(|_| write_text(text, room, offramp_process::discovery::DRIVER_VERSION))
    }

    fn nvmlSystemGetNVMLVersion(text: Out<c_char>, room: c_uint) {
        write_text(text, room, &format!("12.{}", offramp_process::discovery::DRIVER_VERSION))
    }

    fn nvmlSystemGetCudaDriverVersion(version: Out<c_int>) {
        Ok(version.set(CUDART_VERSION)?)
    }

    fn nvmlSystemGetCudaDriverVersion_v2(version: Out<c_int>) {
        Ok(version.set(CUDART_VERSION)?)
    }

    fn nvmlDeviceGetCount_v2(devices: Out<c_uint>) {
        Ok(devices.set(count()?.unsigned_abs())?)
    }

    fn nvmlDeviceGetHandleByIndex_v2(index: c_uint, device: Out<nvmlDevice_t>) {
        let handle = index as usize + 1;
        number_of(handle).and_then(|_| Ok(device.set(handle)?))
    }

    fn nvmlDeviceGetHandleByPciBusId_v2(text: In<c_char>, device: Out<nvmlDevice_t>) {
        let address = parse_bus_address(&text.text()?.to_string_lossy());
        let address = address.ok_or(NVML_ERROR_INVALID_ARGUMENT)?;
        search(device, |it| [it.pciDomainID, it.pciBusID, it.pciDeviceID] == address)
    }

    fn nvmlDeviceGetHandleByUUID(text: In<c_char>, device: Out<nvmlDevice_t>) {
        let text = text.text()?.to_bytes();
        search(device, |it| uuid(it).as_bytes().eq_ignore_ascii_case(text))
    }

    fn nvmlDeviceGetIndex(device: nvmlDevice_t, index: Out<c_uint>) {
        Ok(index.set(number_of(device)?.unsigned_abs())?)
    }

    fn nvmlDeviceGetName(device: nvmlDevice_t, text: Out<c_char>, room: c_uint) {
        let name = properties(device)?.name.map(|byte| byte as u8);
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
        // NVML promises that so much room is enough.
        let promised = NVML_DEVICE_NAME_BUFFER_SIZE.max(room) as usize - 1;
        write_text(text, room, &name[..name.floor_char_boundary(promised)])
    }

    fn nvmlDeviceGetUUID(device: nvmlDevice_t, text: Out<c_char>, room: c_uint) {
        write_text(text, room, &uuid(&properties(device)?))
    }

    fn nvmlDeviceGetPciInfo_v3(device: nvmlDevice_t, info: Out<nvmlPciInfo_t>) {
        let at = properties(device)?;
        let [domain, bus, device] =
            [at.pciDomainID, at.pciBusID, at.pciDeviceID].map(c_int::unsigned_abs);
        let busIdLegacy = c_text(&format!("{domain:04X}:{bus:02X}:{device:02X}.0"));
        let busId = c_text(&format!("{domain:08X}:{bus:02X}:{device:02X}.0"));
        let unknown = nvmlPciInfo_t::default();
        Ok(info.set(nvmlPciInfo_t { busIdLegacy, domain, bus, device, busId, ..unknown })?)
    }

    fn nvmlDeviceGetMemoryInfo(device: nvmlDevice_t, info: Out<nvmlMemory_t>) {
        let memory = devices::numbered(number_of(device)?).and_then(|it| it.context.memory_use());
        let memory = memory.map_err(|_| NVML_ERROR_GPU_IS_LOST)?;
        let (total, free) = (memory.total, memory.free);
        Ok(info.set(nvmlMemory_t { total, free, used: total.saturating_sub(free) })?)
    }

    fn nvmlDeviceGetCudaComputeCapability(
        device: nvmlDevice_t, major: Out<c_int>, minor: Out<c_int>,
    ) {
        let device = properties(device)?;
        Ok(major.set(device.major).and(minor.set(device.minor))?)
    }

    fn nvmlDeviceGetComputeMode(device: nvmlDevice_t, mode: Out<nvmlComputeMode_t>) {
        number_of(device).and_then(|_| Ok(mode.set(NVML_COMPUTEMODE_DEFAULT)?))
    }

    fn nvmlDeviceGetMemoryBusWidth(device: nvmlDevice_t, bits: Out<c_uint>) {
        Ok(bits.set(properties(device)?.memoryBusWidth.unsigned_abs())?)
    }

    fn nvmlDeviceGetClockInfo(device: nvmlDevice_t, part: nvmlClockType_t, megahertz: Out<c_uint>) {
        clock(device, part, megahertz)
    }

    fn nvmlDeviceGetMaxClockInfo(
        device: nvmlDevice_t, part: nvmlClockType_t, megahertz: Out<c_uint>,
    ) {
        clock(device, part, megahertz)
    }

    fn nvmlDeviceGetApplicationsClock(
        device: nvmlDevice_t, part: nvmlClockType_t, megahertz: Out<c_uint>,
    ) {
        clock(device, part, megahertz)
    }

    fn nvmlDeviceGetSerial(device: nvmlDevice_t, _text: Out<c_char>, _room: c_uint) {
        unsupported(device)
    }
    fn nvmlDeviceGetMinorNumber(device: nvmlDevice_t, _number: Out<c_uint>) { unsupported(device) }
    fn nvmlDeviceGetFanSpeed(device: nvmlDevice_t, _percent: Out<c_uint>) { unsupported(device) }
    fn nvmlDeviceGetPowerUsage(device: nvmlDevice_t, _milliwatts: Out<c_uint>) {
        unsupported(device)
    }
    fn nvmlDeviceGetPowerManagementLimit(device: nvmlDevice_t, _milliwatts: Out<c_uint>) {
        unsupported(device)
    }
    fn nvmlDeviceGetEnforcedPowerLimit(device: nvmlDevice_t, _milliwatts: Out<c_uint>) {
        unsupported(device)
    }
    fn nvmlDeviceGetTotalEnergyConsumption(device: nvmlDevice_t, _millijoules: Out<c_ulonglong>) {
        unsupported(device)
    }
    fn nvmlDeviceGetUtilizationRates(device: nvmlDevice_t, _rates: Out<nvmlUtilization_t>) {
        unsupported(device)
    }
    fn nvmlDeviceGetPersistenceMode(device: nvmlDevice_t, _mode: Out<nvmlEnableState_t>) {
        unsupported(device)
    }
    fn nvmlDeviceGetCurrPcieLinkGeneration(device: nvmlDevice_t, _generation: Out<c_uint>) {
        unsupported(device)
    }
    fn nvmlDeviceGetCurrPcieLinkWidth(device: nvmlDevice_t, _lanes: Out<c_uint>) {
        unsupported(device)
    }
    fn nvmlDeviceSetCpuAffinity(device: nvmlDevice_t) { unsupported(device) }

    fn nvmlDeviceGetTemperature(
        device: nvmlDevice_t, _sensor: nvmlTemperatureSensors_t, _celsius: Out<c_uint>,
    ) {
        unsupported(device)
    }
}

#[unsafe(no_mangle)]
extern "C" fn nvmlErrorString(status: nvmlReturn_t) -> *const c_char {
    let text = match status {
        NVML_SUCCESS => c"Success",
        NVML_ERROR_UNINITIALIZED => c"Uninitialized",
        NVML_ERROR_INVALID_ARGUMENT => c"Invalid Argument",
        NVML_ERROR_NOT_SUPPORTED => c"Not Supported",
        NVML_ERROR_NO_PERMISSION => c"Insufficient Permissions",
        NVML_ERROR_NOT_FOUND => c"Not Found",
        NVML_ERROR_INSUFFICIENT_SIZE => c"Insufficient Size",
        NVML_ERROR_DRIVER_NOT_LOADED => c"Driver Not Loaded",
        NVML_ERROR_FUNCTION_NOT_FOUND => c"Function Not Found",
        NVML_ERROR_GPU_IS_LOST => c"GPU is lost",
        _ => c"Unknown Error",
    };
    text.as_ptr()
}
