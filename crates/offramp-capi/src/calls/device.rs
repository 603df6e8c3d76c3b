//! Choosing, describing and setting up devices.

use std::ffi::{c_char, c_int, c_uint};
use std::sync::atomic::Ordering::Relaxed;

use offramp_process::devices::numbered;
use offramp_process::{contexts, devices};
use offramp_runtime::{Context, Grant, Hint};
use parking_lot::{Mutex, MutexGuard};

use super::properties::describe;
use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::mpi;
use crate::types::*;

/// Where the device is on the PCI bus, as domain:bus:device.function.
fn bus_address(device: c_int) -> Result<String> {
    let at = describe(device)?;
    Ok(format!("{:04x}:{:02x}:{:02x}.0", at.pciDomainID, at.pciBusID, at.pciDeviceID))
}

/// The domain, bus and device in such an address, whose domain and function may be left out.
pub fn parse_bus_address(text: &str) -> Option<[c_int; 3]> {
    let parts = text.strip_suffix(".0").unwrap_or(text).split(':');
    let numbers: Option<Vec<_>> = parts.map(|part| c_int::from_str_radix(part, 16).ok()).collect();
    match numbers?[..] {
        [bus, device] => Some([0, bus, device]),
        [domain, bus, device] => Some([domain, bus, device]),
        _ => None,
    }
}

/// Writes as much of `text` as fits in `room` bytes with a zero after it.
///
/// # Safety
/// As for [`Out::set_text`].
unsafe fn write_text(place: Out<c_char>, room: c_int, text: &str) -> Result {
    // SAFETY: the contract is the same.
    unsafe { place.set_text(room.try_into().unwrap_or(0), text) }.map(drop)
}

/// Settings that programs read back, and that change nothing on a CPU.
struct Hints {
    cache: cudaFuncCache,
    banks: cudaSharedMemConfig,
    printf_bytes: usize,
}

fn hints(context: &Context) -> MutexGuard<'_, Hints> {
    let (cache, banks) = (cudaFuncCachePreferNone, cudaSharedMemBankSizeFourByte);
    context
        .extensions
        .get_or_init(|| Mutex::new(Hints { cache, banks, printf_bytes: 1 << 20 }))
        .lock()
}

/// Passes on the flags of a context, if they are valid.
pub fn context_flags(flags: c_uint) -> Result<c_uint> {
    let known = cudaDeviceScheduleMask | cudaDeviceMapHost | cudaDeviceLmemResizeToMax;
    require(flags & !known == 0 && (flags & cudaDeviceScheduleMask).count_ones() <= 1)
        .map(|()| flags)
}

fn refuse_limit<T>(limit: cudaLimit) -> Result<T> {
    require(limit.is_named())?;
    Err(cudaErrorUnsupportedLimit.into())
}

calls! {
    fn cudaDriverGetVersion(version: Out<c_int>) {
        version.set(CUDART_VERSION)
    }

    fn cudaRuntimeGetVersion(version: Out<c_int>) {
        version.set(CUDART_VERSION)
    }

    fn cudaGetDeviceCount(count: Out<c_int>) {
        count.set(0)?;
        count.set(devices::count()?)
    }

    fn cudaGetDevice(device: Out<c_int>) {
        device.set_with(|| Ok(contexts::peek_device().map(|_| contexts::device())?))
    }

    fn cudaSetDevice(device: c_int) {
        Ok(numbered(device)?.context.activate().map(|()| contexts::use_primary(device))?)
    }

    fn cudaChooseDevice(device: Out<c_int>, wanted: In<cudaDeviceProp>) {
        wanted.get()?;
        device.set_with(|| Ok(contexts::current_device().map(|_| 0)?))
    }

    fn cudaGetDeviceProperties(properties: Out<cudaDeviceProp>, device: c_int) {
        properties.set_with(|| describe(device))
    }

    fn cudaDeviceGetAttribute(value: Out<c_int>, attribute: cudaDeviceAttr, device: c_int) {
        let properties = describe(device)?;
        value.set(properties.attribute(attribute).ok_or(cudaErrorInvalidValue)?)
    }

    fn cudaDeviceCanAccessPeer(can: Out<c_int>, device: c_int, peer: c_int) {
        can.set(numbered(device)?.context.can_access(&numbered(peer)?.context).into())
    }

    fn cudaDeviceEnablePeerAccess(peer: c_int, flags: c_uint) {
        require(flags == cudaPeerAccessDefault)?;
        let (here, there) = (&contexts::current_device()?.context, &numbered(peer)?.context);
        let refusal = if peer == contexts::device() {
            cudaErrorInvalidDevice
        } else if !here.can_access(there) {
            cudaErrorPeerAccessUnsupported
        } else if !here.set_access(there, Grant::ALLOCATIONS, true)? {
            cudaErrorPeerAccessAlreadyEnabled
        } else {
            return Ok(());
        };
        Err(refusal.into())
    }

    fn cudaDeviceDisablePeerAccess(peer: c_int) {
        let (here, there) = (&contexts::current_device()?.context, &numbered(peer)?.context);
        let was_enabled = here.set_access(there, Grant::ALLOCATIONS, false)?;
        if was_enabled { Ok(()) } else { Err(cudaErrorPeerAccessNotEnabled.into()) }
    }

    /// The two devices must differ.
    fn cudaDeviceGetP2PAttribute(
        value: Out<c_int>, attribute: cudaDeviceP2PAttr, source: c_int, target: c_int,
    ) {
        require(attribute.is_named())?;
        let (here, there) = (&numbered(source)?.context, &numbered(target)?.context);
        let comes_with_link =
            matches!(attribute, cudaDevP2PAttrAccessSupported | cudaDevP2PAttrNativeAtomicSupported);
        value.set(match (here.driver(), there.driver()) {
            _ if source == target => return Err(cudaErrorInvalidDevice.into()),
            (Some(here), Some(there)) => {
                here.link_attribute(there, attribute.0).map_err(offramp_runtime::Error::from)?
            }
            _ => (here.can_access(there) && comes_with_link).into(),
        })
    }

    fn cudaDeviceGetPCIBusId(text: Out<c_char>, room: c_int, device: c_int) {
        write_text(text, room, &bus_address(device)?)
    }

    fn cudaDeviceGetByPCIBusId(device: Out<c_int>, text: In<c_char>) {
        let wanted = parse_bus_address(&text.text()?.to_string_lossy());
        for number in 0..devices::count()? {
            let at = describe(number)?;
            if wanted == Some([at.pciDomainID, at.pciBusID, at.pciDeviceID]) {
                return device.set(number);
            }
        }
        Err(cudaErrorInvalidDevice.into())
    }

    fn hipDeviceGetName(text: Out<c_char>, room: c_int, device: c_int) {
        write_text(text, room, &numbered(device)?.context.properties().name)
    }

    fn cudaSetValidDevices(devices: In<c_int>, count: c_int) {
        require(count >= 0)?;
        devices.list(count as usize, |it| Ok(numbered(it)?)).map(drop)
    }

    fn cudaInitDevice(device: c_int, _device_flags: c_uint, _flags: c_uint) {
        Ok(numbered(device)?.context.activate()?)
    }

    fn cudaGetDeviceFlags(flags: Out<c_uint>) {
        contexts::current_device()?;
        flags.set(contexts::flags(contexts::current())? | cudaDeviceMapHost)
    }

    fn cudaSetDeviceFlags(flags: c_uint) {
        contexts::current_device()?;
        Ok(contexts::set_flags(contexts::current(), context_flags(flags)?)?)
    }

    fn cudaDeviceGetLimit(value: Out<usize>, limit: cudaLimit) {
        let open = contexts::current_device()?;
        value.set(match limit {
            cudaLimitStackSize => open.context.stack_limit(),
            cudaLimitPrintfFifoSize => hints(&open.context).printf_bytes,
            cudaLimitMallocHeapSize => open.context.heap_bytes(),
            cudaLimitDevRuntimePendingLaunchCount => open.context.device_runtime.pending_limit.load(Relaxed),
            _ => refuse_limit(limit)?,
        })
    }

    fn cudaDeviceSetLimit(limit: cudaLimit, value: usize) {
        let open = contexts::current_device()?;
        match limit {
            cudaLimitStackSize => open.context.set_stack_limit(value)?,
            cudaLimitPrintfFifoSize => hints(&open.context).printf_bytes = value,
            cudaLimitMallocHeapSize => open.context.set_heap_bytes(value)?,
            cudaLimitDevRuntimePendingLaunchCount => open.context.device_runtime.pending_limit.store(value, Relaxed),
            _ => refuse_limit(limit)?,
        }
        Ok(())
    }

    fn cudaDeviceGetCacheConfig(config: Out<cudaFuncCache>) {
        config.set(hints(&contexts::current_device()?.context).cache)
    }

    fn cudaDeviceSetCacheConfig(config: cudaFuncCache) {
        require(config.is_named())?;
        let context = &contexts::current_device()?.context;
        context.hint(Hint::Cache(config.0))?;
        hints(context).cache = config;
        Ok(())
    }

    fn cudaDeviceGetSharedMemConfig(config: Out<cudaSharedMemConfig>) {
        config.set(hints(&contexts::current_device()?.context).banks)
    }

    fn cudaDeviceSetSharedMemConfig(config: cudaSharedMemConfig) {
        require(config.is_named())?;
        hints(&contexts::current_device()?.context).banks = match config {
            cudaSharedMemBankSizeDefault => cudaSharedMemBankSizeFourByte,
            chosen => chosen,
        };
        Ok(())
    }

    /// The device reports no cache that could persist, so none does.
    fn cudaCtxResetPersistingL2Cache() {
        Ok(contexts::current_device()?.context.check()?)
    }

    /// These two resume and pause offramp's profiler, and do nothing without it.
    fn cudaProfilerStart() {
        super::profiler::set_recording(true)
    }

    fn cudaProfilerStop() {
        super::profiler::set_recording(false)
    }

    fn cudaDeviceSynchronize() {
        mpi::bind();
        let context = &contexts::current_device()?.context;
        // Programs call this, or free nothing, to keep a GPU's start out of their timings.
        Ok(context.activate().and_then(|()| context.synchronize())?)
    }

    fn cudaDeviceReset() {
        Ok(contexts::reset(contexts::device())?)
    }

    /// This and the next are the former names of the last two.
    fn cudaThreadSynchronize() {
        Ok(contexts::current_device()?.context.synchronize()?)
    }

    fn cudaThreadExit() {
        Ok(contexts::reset(contexts::device())?)
    }
}
