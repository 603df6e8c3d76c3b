//! Memory and events that processes share.

use std::ffi::c_uint;

use offramp_process::{contexts, mappings};
use offramp_runtime::Event;

use crate::entry::{Out, require};
use crate::types::*;

calls! {
    fn cudaIpcGetMemHandle(handle: Out<cudaIpcMemHandle_t>, pointer: Pointer) {
        let context = &contexts::current_device()?.context;
        handle.set_with(|| Ok(cudaIpcMemHandle_t { reserved: context.share(pointer)?.map(u8::cast_signed) }))
    }

    fn cudaIpcOpenMemHandle(pointer: Out<Pointer>, handle: cudaIpcMemHandle_t, flags: c_uint) {
        require(flags <= cudaIpcMemLazyEnablePeerAccess)?;
        let context = &contexts::current_device()?.context;
        pointer.set_with(|| Ok(mappings::open(context, handle.reserved.map(i8::cast_unsigned))?))
    }

    fn cudaIpcCloseMemHandle(pointer: Pointer) {
        Ok(mappings::close(pointer)?)
    }

    fn cudaIpcGetEventHandle(handle: Out<cudaIpcEventHandle_t>, event: cudaEvent_t) {
        let event = contexts::current_device()?.events.get(event)?;
        handle.set(cudaIpcEventHandle_t { reserved: event.share()?.map(u8::cast_signed) })
    }

    fn cudaIpcOpenEventHandle(event: Out<cudaEvent_t>, handle: cudaIpcEventHandle_t) {
        let (open, handle) = (contexts::current_device()?, handle.reserved.map(i8::cast_unsigned));
        event.set_with(|| Ok(open.events.insert(Event::interprocess(&open.context, Some(&handle))?)))
    }
}
