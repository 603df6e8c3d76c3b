//! Making, choosing and setting up contexts.

use std::ffi::{c_int, c_uint, c_ulonglong};

use offramp_process::{contexts, devices};

use crate::calls::device::{
    context_flags, cudaDeviceDisablePeerAccess, cudaDeviceEnablePeerAccess,
};
use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::types::driver::*;

/// The release in which the interface to contexts last changed.
const API_VERSION: c_uint = 3020;

/// The context that a call names, where null is the thread's.
fn named(context: CUcontext) -> Result<CUcontext> {
    let context = if context == 0 { contexts::current() } else { context };
    Ok(contexts::device_of(context).map(|_| context)?)
}

driver_calls! {
    once_initialised {
        fn cuDevicePrimaryCtxRetain(context: Out<CUcontext>, device: CUdevice) {
            context.set_with(|| Ok(contexts::retain(device)?))
        }

        fn cuDevicePrimaryCtxRelease + _v2 (device: CUdevice) {
            Ok(contexts::release(device)?)
        }

        fn cuDevicePrimaryCtxReset + _v2 (device: CUdevice) {
            devices::numbered(device).map(drop)?;
            Ok(contexts::reset(device)?)
        }

        fn cuDevicePrimaryCtxSetFlags + _v2 (device: CUdevice, flags: c_uint) {
            Ok(contexts::set_flags(contexts::primary(device)?, context_flags(flags)?)?)
        }

        fn cuDevicePrimaryCtxGetState(device: CUdevice, flags: Out<c_uint>, is_active: Out<c_int>) {
            let context = contexts::primary(device)?;
            flags.set(contexts::flags(context)?)?;
            is_active.set(contexts::is_live(context).into())
        }

        fn cuCtxCreate + _v2 (context: Out<CUcontext>, flags: c_uint, device: CUdevice) {
            context.set_with(|| Ok(contexts::create(device, context_flags(flags)?)?))
        }

        fn cuCtxCreate_v3 since 11040 (
            context: Out<CUcontext>, _affinities: Pointer, count: c_int, flags: c_uint,
            device: CUdevice,
        ) {
            if count != 0 {
                return Err(cudaErrorUnsupportedExecAffinity.into());
            }
            cuCtxCreate(context, flags, device)
        }

        fn cuCtxCreate_v4 since 12050 (
            context: Out<CUcontext>, wishes: In<CUctxCreateParams>, flags: c_uint, device: CUdevice,
        ) {
            let wishes = wishes.get().unwrap_or_default();
            if wishes.cigParams != 0 {
                return Err(cudaErrorNotSupported.into());
            }
            let (affinities, count) = (wishes.execAffinityParams, wishes.numExecAffinityParams);
            cuCtxCreate_v3(context, affinities, count, flags, device)
        }

        fn cuCtxDestroy + _v2 (context: CUcontext) {
            Ok(contexts::destroy(context)?)
        }

        fn cuCtxPushCurrent + _v2 (context: CUcontext) {
            Ok(contexts::push(context)?)
        }

        fn cuCtxPopCurrent + _v2 (context: Out<CUcontext>) {
            if contexts::current() == 0 {
                return Err(cudaErrorDeviceUninitialized.into());
            }
            context.offer(contexts::current());
            Ok(contexts::set_current(0)?)
        }

        fn cuCtxSetCurrent(context: CUcontext) {
            Ok(contexts::set_current(context)?)
        }

        fn cuCtxGetCurrent(context: Out<CUcontext>) {
            context.set(contexts::current())
        }

        fn cuCtxGetId(context: CUcontext, id: Out<c_ulonglong>) {
            id.set(named(context)? as _)
        }

        fn cuCtxGetApiVersion(context: CUcontext, version: Out<c_uint>) {
            version.set(named(context).map(|_| API_VERSION)?)
        }
    }

    in_context {
        fn cuCtxGetDevice(device: Out<CUdevice>) = device::cudaGetDevice;
        fn cuCtxSynchronize() = device::cudaDeviceSynchronize;

        fn cuCtxAttach(context: Out<CUcontext>, flags: c_uint) {
            require(flags == 0)?;
            context.set_with(|| Ok(contexts::attach()?))
        }

        fn cuCtxDetach(context: CUcontext) {
            Ok(contexts::detach(context)?)
        }

        fn cuCtxGetFlags(flags: Out<c_uint>) {
            flags.set(contexts::flags(contexts::current())?)
        }

        fn cuCtxSetFlags(flags: c_uint) = device::cudaSetDeviceFlags;
        fn cuCtxGetLimit(value: Out<usize>, limit: CUlimit) = device::cudaDeviceGetLimit;
        fn cuCtxSetLimit(limit: CUlimit, value: usize) = device::cudaDeviceSetLimit;
        fn cuCtxGetCacheConfig(config: Out<CUfunc_cache>) = device::cudaDeviceGetCacheConfig;
        fn cuCtxSetCacheConfig(config: CUfunc_cache) = device::cudaDeviceSetCacheConfig;
        fn cuCtxGetSharedMemConfig(config: Out<CUsharedconfig>)
            = device::cudaDeviceGetSharedMemConfig;
        fn cuCtxSetSharedMemConfig(config: CUsharedconfig) = device::cudaDeviceSetSharedMemConfig;
        fn cuCtxGetStreamPriorityRange(least: Out<c_int>, greatest: Out<c_int>)
            = stream::cudaDeviceGetStreamPriorityRange;
        fn cuCtxResetPersistingL2Cache() = device::cudaCtxResetPersistingL2Cache;

        fn cuCtxEnablePeerAccess(peer: CUcontext, flags: c_uint) {
            cudaDeviceEnablePeerAccess(contexts::device_of(peer)?, flags)
        }

        fn cuCtxDisablePeerAccess(peer: CUcontext) {
            cudaDeviceDisablePeerAccess(contexts::device_of(peer)?)
        }
    }
}
