//! Streams, and host functions in them.

use std::ffi::{c_int, c_uint, c_void};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use offramp::internal::{Context, Stream, StreamKind};

use crate::entry::{Out, require};
use crate::errors::{Result, status_of};
use crate::process::run_host_function;
use crate::session;
use crate::types::*;

/// The only priority that there is.
const PRIORITY: c_int = 0;

/// What a program asks to have passed to its function, on whichever thread.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct UserData(*mut c_void);

// SAFETY: it is never dereferenced here, only handed back.
unsafe impl Send for UserData {}
// SAFETY: as above.
unsafe impl Sync for UserData {}

impl UserData {
    fn pointer(self) -> *mut c_void {
        self.0
    }
}

/// Unlike a host function, a callback is called even after a fault, when the queue drops it.
struct Callback {
    function: unsafe extern "C" fn(cudaStream_t, cudaError_t, *mut c_void),
    stream: cudaStream_t,
    data: UserData,
    context: Weak<Context>,
    is_due: AtomicBool,
}

impl Callback {
    fn call(&self, status: cudaError_t) {
        self.is_due.store(false, Relaxed);
        // SAFETY: the program asked for this call.
        run_host_function(|| unsafe { (self.function)(self.stream, status, self.data.pointer()) });
    }
}

impl Drop for Callback {
    fn drop(&mut self) {
        if *self.is_due.get_mut() {
            let fault = self.context.upgrade().and_then(|context| context.check().err());
            self.call(fault.as_ref().map_or(cudaErrorLaunchFailure, status_of));
        }
    }
}

fn create(stream: Out<cudaStream_t>, flags: c_uint) -> Result {
    let kind = match flags {
        cudaStreamDefault => StreamKind::Blocking,
        cudaStreamNonBlocking => StreamKind::NonBlocking,
        _ => return Err(cudaErrorInvalidValue.into()),
    };
    let session = session::get()?;
    stream.set_with(|| Ok(session.streams.insert(Stream::new(&session.context, kind)?)))
}

/// What a query returns.
pub fn readiness(is_complete: bool) -> Result {
    if is_complete { Ok(()) } else { Err(cudaErrorNotReady.into()) }
}

calls! {
    fn cudaStreamCreate(stream: Out<cudaStream_t>) {
        create(stream, cudaStreamDefault)
    }

    fn cudaStreamCreateWithFlags(stream: Out<cudaStream_t>, flags: c_uint) {
        create(stream, flags)
    }

    /// CUDA clamps the priority to the device's range.
    fn cudaStreamCreateWithPriority(stream: Out<cudaStream_t>, flags: c_uint, _priority: c_int) {
        create(stream, flags)
    }

    fn cudaDeviceGetStreamPriorityRange(least: Out<c_int>, greatest: Out<c_int>) {
        let mut wanted = [least, greatest].into_iter().filter(|place| !place.is_null());
        wanted.try_for_each(|place| place.set(PRIORITY))
    }

    fn cudaStreamDestroy(stream: cudaStream_t) {
        session::get()?.streams.remove(stream)
    }

    fn cudaStreamGetFlags, cudaStreamGetFlags_ptsz[null](stream: cudaStream_t, flags: Out<c_uint>) {
        flags.set(match session::stream(stream, null)?.kind() {
            Some(StreamKind::NonBlocking) => cudaStreamNonBlocking,
            Some(StreamKind::Blocking) | None => cudaStreamDefault,
        })
    }

    fn cudaStreamGetPriority, cudaStreamGetPriority_ptsz[null](
        stream: cudaStream_t, priority: Out<c_int>,
    ) {
        session::stream(stream, null)?;
        priority.set(PRIORITY)
    }

    fn cudaStreamQuery, cudaStreamQuery_ptsz[null](stream: cudaStream_t) {
        readiness(session::stream(stream, null)?.is_idle()?)
    }

    fn cudaStreamSynchronize, cudaStreamSynchronize_ptsz[null](stream: cudaStream_t) {
        Ok(session::stream(stream, null)?.synchronize()?)
    }

    fn cudaStreamWaitEvent, cudaStreamWaitEvent_ptsz[null](
        stream: cudaStream_t, event: cudaEvent_t, flags: c_uint,
    ) {
        require(flags == cudaEventWaitDefault)?;
        let session = session::get()?;
        Ok(session.stream(stream, null)?.wait(&*session.events.get(event)?)?)
    }

    fn cudaLaunchHostFunc, cudaLaunchHostFunc_ptsz[null](
        stream: cudaStream_t, function: cudaHostFn_t, data: UserData,
    ) {
        let function = function.ok_or(cudaErrorInvalidValue)?;
        // SAFETY: the program asked for this call.
        let call = move || run_host_function(|| unsafe { function(data.pointer()) });
        Ok(session::stream(stream, null)?.call(Box::new(call))?)
    }

    fn cudaStreamAddCallback, cudaStreamAddCallback_ptsz[null](
        stream: cudaStream_t, function: cudaStreamCallback_t, data: UserData, flags: c_uint,
    ) {
        require(flags == 0)?;
        let function = function.ok_or(cudaErrorInvalidValue)?;
        let target = session::stream(stream, null)?;
        let context = Arc::downgrade(target.context());
        let callback = Arc::new(Callback { function, stream, data, context, is_due: true.into() });
        let queued = callback.clone();
        let result = target.call(Box::new(move || queued.call(cudaSuccess)));
        Ok(result.inspect_err(|_| callback.is_due.store(false, Relaxed))?)
    }
}
