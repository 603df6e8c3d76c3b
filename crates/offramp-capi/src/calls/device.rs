//! Choosing, describing and setting up the device. There is one, and its number is zero.

use std::ffi::{c_int, c_uint};
use std::sync::Arc;

use super::properties::describe;
use crate::entry::{Out, require};
use crate::errors::Result;
use crate::session::{self, Session};
use crate::types::*;

/// The session of the device with this number.
pub fn numbered(device: c_int) -> Result<Arc<Session>> {
    let session = session::get()?;
    if device == 0 { Ok(session) } else { Err(cudaErrorInvalidDevice.into()) }
}

fn synchronize() -> Result {
    Ok(session::get()?.context.synchronize()?)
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
        session::get()?;
        count.set(1)
    }

    fn cudaGetDevice(device: Out<c_int>) {
        device.set_with(|| session::get().map(|_| 0))
    }

    fn cudaSetDevice(device: c_int) {
        numbered(device).map(drop)
    }

    fn cudaChooseDevice(device: Out<c_int>, wanted: *const cudaDeviceProp) {
        require(!wanted.is_null())?;
        device.set_with(|| session::get().map(|_| 0))
    }

    fn cudaGetDeviceProperties(properties: Out<cudaDeviceProp>, device: c_int) {
        properties.set_with(|| Ok(describe(numbered(device)?.context.properties())))
    }

    fn cudaDeviceGetAttribute(value: Out<c_int>, attribute: cudaDeviceAttr, device: c_int) {
        let properties = describe(numbered(device)?.context.properties());
        value.set(properties.attribute(attribute).ok_or(cudaErrorInvalidValue)?)
    }

    /// A device is not its own peer.
    fn cudaDeviceCanAccessPeer(can: Out<c_int>, device: c_int, peer: c_int) {
        numbered(device).and(numbered(peer))?;
        can.set(0)
    }

    fn cudaGetDeviceFlags(flags: Out<c_uint>) {
        flags.set(session::get()?.hints.lock().flags | cudaDeviceMapHost)
    }

    fn cudaSetDeviceFlags(flags: c_uint) {
        let known = cudaDeviceScheduleMask | cudaDeviceMapHost | cudaDeviceLmemResizeToMax;
        require(flags & !known == 0 && (flags & cudaDeviceScheduleMask).count_ones() <= 1)?;
        session::get()?.hints.lock().flags = flags;
        Ok(())
    }

    fn cudaDeviceGetLimit(value: Out<usize>, limit: cudaLimit) {
        let session = session::get()?;
        value.set(match limit {
            cudaLimitStackSize => session.context.stack_limit(),
            cudaLimitPrintfFifoSize => session.hints.lock().printf_bytes,
            cudaLimitMallocHeapSize => session.hints.lock().heap_bytes,
            _ => refuse_limit(limit)?,
        })
    }

    fn cudaDeviceSetLimit(limit: cudaLimit, value: usize) {
        let session = session::get()?;
        match limit {
            cudaLimitStackSize => session.context.set_stack_limit(value)?,
            cudaLimitPrintfFifoSize => session.hints.lock().printf_bytes = value,
            cudaLimitMallocHeapSize => session.hints.lock().heap_bytes = value,
            _ => refuse_limit(limit)?,
        }
        Ok(())
    }

    fn cudaDeviceGetCacheConfig(config: Out<cudaFuncCache>) {
        config.set(session::get()?.hints.lock().cache)
    }

    fn cudaDeviceSetCacheConfig(config: cudaFuncCache) {
        require(config.is_named())?;
        session::get()?.hints.lock().cache = config;
        Ok(())
    }

    fn cudaDeviceGetSharedMemConfig(config: Out<cudaSharedMemConfig>) {
        config.set(session::get()?.hints.lock().banks)
    }

    fn cudaDeviceSetSharedMemConfig(config: cudaSharedMemConfig) {
        require(config.is_named())?;
        session::get()?.hints.lock().banks = match config {
            cudaSharedMemBankSizeDefault => cudaSharedMemBankSizeFourByte,
            chosen => chosen,
        };
        Ok(())
    }

    fn cudaDeviceSynchronize() {
        synchronize()
    }

    fn cudaThreadSynchronize() {
        synchronize()
    }

    fn cudaDeviceReset() {
        session::reset()
    }

    fn cudaThreadExit() {
        session::reset()
    }
}
