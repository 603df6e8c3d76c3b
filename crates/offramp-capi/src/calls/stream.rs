//! Streams.

use std::ffi::{c_int, c_uint, c_ulonglong};

use offramp_process::contexts;
use offramp_runtime::{Stream, StreamKind};

use super::kernel::check_hint;
use crate::entry::{In, Out, require};
use crate::errors::Result;
use crate::mpi;
use crate::types::*;

fn create(stream: Out<cudaStream_t>, flags: c_uint, priority: c_int) -> Result {
    let kind = match flags {
        cudaStreamDefault => StreamKind::Blocking,
        cudaStreamNonBlocking => StreamKind::NonBlocking,
        _ => return Err(cudaErrorInvalidValue.into()),
    };
    let open = contexts::current_device()?;
    stream
        .set_with(|| Ok(open.streams.insert(Stream::with_priority(&open.context, kind, priority)?)))
}

/// What a query returns.
pub fn readiness(is_complete: bool) -> Result {
    if is_complete { Ok(()) } else { Err(cudaErrorNotReady.into()) }
}

calls! {
    fn cudaStreamCreate(stream: Out<cudaStream_t>) {
        create(stream, cudaStreamDefault, 0)
    }

    fn cudaStreamCreateWithFlags(stream: Out<cudaStream_t>, flags: c_uint) {
        create(stream, flags, 0)
    }

    /// CUDA clamps the priority to the device's range.
    fn cudaStreamCreateWithPriority(stream: Out<cudaStream_t>, flags: c_uint, priority: c_int) {
        create(stream, flags, priority)
    }

    fn cudaDeviceGetStreamPriorityRange(least: Out<c_int>, greatest: Out<c_int>) {
        let range = contexts::current_device()?.context.priorities()?;
        least.offer(*range.end());
        greatest.offer(*range.start());
        Ok(())
    }

    fn cudaStreamDestroy(stream: cudaStream_t) {
        let open = contexts::current_device()?;
        open.graphs.forget_frontier(&*open.streams.get(stream)?);
        Ok(open.streams.remove(stream)?)
    }

    fn cudaStreamGetFlags, cudaStreamGetFlags_ptsz[null](stream: cudaStream_t, flags: Out<c_uint>) {
        flags.set(match contexts::stream(stream, null)?.kind() {
            Some(StreamKind::NonBlocking) => cudaStreamNonBlocking,
            Some(StreamKind::Blocking) | None => cudaStreamDefault,
        })
    }

    fn cudaStreamGetPriority, cudaStreamGetPriority_ptsz[null](
        stream: cudaStream_t, priority: Out<c_int>,
    ) {
        priority.set(contexts::stream(stream, null)?.priority())
    }

    fn cudaStreamQuery, cudaStreamQuery_ptsz[null](stream: cudaStream_t) {
        readiness(contexts::stream(stream, null)?.is_idle()?)
    }

    fn cudaStreamSynchronize, cudaStreamSynchronize_ptsz[null](stream: cudaStream_t) {
        mpi::bind();
        Ok(contexts::stream(stream, null)?.synchronize()?)
    }

    fn cudaStreamWaitEvent, cudaStreamWaitEvent_ptsz[null](
        stream: cudaStream_t, event: cudaEvent_t, flags: c_uint = 0,
    ) {
        let open = contexts::current_device()?;
        let (stream, event) = (open.stream(stream, null)?, open.events.get(event)?);
        match flags {
            cudaEventWaitDefault => Ok(stream.wait(&event)?),
            cudaEventWaitExternal => Ok(stream.wait_externally(&event)?),
            _ => Err(cudaErrorInvalidValue.into()),
        }
    }

    fn cudaStreamGetId, cudaStreamGetId_ptsz[null](stream: cudaStream_t, id: Out<c_ulonglong>) {
        id.set(contexts::stream(stream, null)?.unique_id())
    }

    fn cudaStreamSetAttribute, cudaStreamSetAttribute_ptsz[null](
        stream: cudaStream_t, attribute: cudaStreamAttrID, value: In<cudaStreamAttrValue>,
    ) {
        contexts::stream(stream, null)?;
        check_hint(attribute, value.get()?)
    }

    /// No attribute that can be set is kept, so there is none to copy.
    fn cudaStreamCopyAttributes, cudaStreamCopyAttributes_ptsz[null](
        target: cudaStream_t, source: cudaStream_t,
    ) {
        Ok(contexts::stream(target, null).and(contexts::stream(source, null)).map(drop)?)
    }

    /// What was set later is not followed, so each has the value that the stream was made with.
    fn cudaStreamGetAttribute, cudaStreamGetAttribute_ptsz[null](
        stream: cudaStream_t, attribute: cudaStreamAttrID, value: Out<cudaStreamAttrValue>,
    ) {
        let stream = contexts::stream(stream, null)?;
        let mut default = cudaStreamAttrValue::default();
        match attribute {
            cudaLaunchAttributeSynchronizationPolicy => default.syncPolicy = cudaSyncPolicyAuto,
            cudaLaunchAttributePriority => default.priority = stream.priority(),
            _ => require(attribute == cudaLaunchAttributeAccessPolicyWindow)?,
        }
        value.set(default)
    }
}
