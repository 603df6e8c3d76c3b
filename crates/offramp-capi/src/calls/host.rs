//! Host functions and callbacks.

use std::ffi::{c_uint, c_void};
use std::ptr::with_exposed_provenance_mut;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use offramp::internal::{Context, host};

use crate::entry::require;
use crate::errors::{Result, status_of};
use crate::session;
use crate::types::*;

impl host::Task for cudaHostNodeParams {
    fn call(&self) {
        if let Some(function) = self.r#fn {
            // SAFETY: the program asked for this call.
            unsafe { function(with_exposed_provenance_mut(self.userData as usize)) }
        }
    }
}

impl cudaHostNodeParams {
    /// The call that it describes.
    pub fn task(self) -> Result<Arc<dyn host::Task>> {
        require(self.r#fn.is_some())?;
        Ok(Arc::new(self))
    }
}

/// Unlike a host function, a callback is called even after a fault, when the queue drops it.
struct Callback {
    function: unsafe extern "C" fn(cudaStream_t, cudaError_t, *mut c_void),
    stream: cudaStream_t,
    data: Pointer,
    context: Weak<Context>,
    is_due: AtomicBool,
}

impl Callback {
    fn call(&self, status: cudaError_t) {
        self.is_due.store(false, Relaxed);
        let data = with_exposed_provenance_mut(self.data as usize);
        // SAFETY: the program asked for this call.
        unsafe { (self.function)(self.stream, status, data) }
    }
}

impl Drop for Callback {
    fn drop(&mut self) {
        if *self.is_due.get_mut() {
            let fault = self.context.upgrade().and_then(|context| context.fault());
            host::enter(|| self.call(fault.as_ref().map_or(cudaErrorLaunchFailure, status_of)));
        }
    }
}

calls! {
    fn cudaLaunchHostFunc, cudaLaunchHostFunc_ptsz[null](
        stream: cudaStream_t, function: cudaHostFn_t, data: Pointer,
    ) {
        let task = cudaHostNodeParams { r#fn: function, userData: data }.task()?;
        Ok(session::stream(stream, null)?.call_task(task)?)
    }

    fn cudaStreamAddCallback, cudaStreamAddCallback_ptsz[null](
        stream: cudaStream_t, function: cudaStreamCallback_t, data: Pointer, flags: c_uint,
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
