//! Events.

use std::ffi::c_uint;

use offramp_process::contexts;
use offramp_runtime::Event;

use super::stream::readiness;
use crate::entry::{Out, require};
use crate::errors::Result;
use crate::mpi;
use crate::types::*;

fn create(event: Out<cudaEvent_t>, flags: c_uint) -> Result {
    require(
        flags & !(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess) == 0,
    )?;
    let timed = flags & cudaEventDisableTiming == 0;
    let open = contexts::current_device()?;
    if flags & cudaEventInterprocess != 0 {
        require(!timed)?;
        return event
            .set_with(|| Ok(open.events.insert(Event::interprocess(&open.context, None)?)));
    }
    let is_blocking = flags & cudaEventBlockingSync != 0;
    event.set_with(|| {
        Ok(open.events.insert(Event::new(&open.context, timed)?.blocking(is_blocking)))
    })
}

calls! {
    fn cudaEventCreate(event: Out<cudaEvent_t>) {
        create(event, cudaEventDefault)
    }

    fn cudaEventCreateWithFlags(event: Out<cudaEvent_t>, flags: c_uint) {
        create(event, flags)
    }

    fn cudaEventDestroy(event: cudaEvent_t) {
        Ok(contexts::current_device()?.events.remove(event)?)
    }

    fn cudaEventRecord, cudaEventRecord_ptsz[null](event: cudaEvent_t, stream: cudaStream_t = 0) {
        let open = contexts::current_device()?;
        Ok(open.stream(stream, null)?.record(&*open.events.get(event)?)?)
    }

    fn cudaEventRecordWithFlags, cudaEventRecordWithFlags_ptsz[null](
        event: cudaEvent_t, stream: cudaStream_t = 0, flags: c_uint = 0,
    ) {
        let open = contexts::current_device()?;
        let (stream, event) = (open.stream(stream, null)?, open.events.get(event)?);
        match flags {
            cudaEventRecordDefault => Ok(stream.record(&event)?),
            cudaEventRecordExternal => Ok(stream.record_externally(&event)?),
            _ => Err(cudaErrorInvalidValue.into()),
        }
    }

    fn cudaEventQuery(event: cudaEvent_t) {
        readiness(contexts::current_device()?.events.get(event)?.is_complete()?)
    }

    fn cudaEventSynchronize(event: cudaEvent_t) {
        mpi::bind();
        Ok(contexts::current_device()?.events.get(event)?.synchronize()?)
    }

    fn cudaEventElapsedTime(milliseconds: Out<f32>, start: cudaEvent_t, end: cudaEvent_t) {
        milliseconds.set_with(|| {
            let events = &contexts::current_device()?.events;
            let elapsed = events.get(end)?.seconds_since(&*events.get(start)?)?;
            elapsed.map(|seconds| (seconds * 1e3) as f32).ok_or(cudaErrorNotReady.into())
        })
    }
}
