//! Sharing with other processes. Programs link these calls beside a test of whether the device can
//! share, so they exist, and refuse.

use std::ffi::c_uint;

use crate::entry::Out;
use crate::types::*;

macro_rules! refusals {
    ($(fn $name:ident($($parameter:ident: $type:ty),* $(,)?);)*) => {
        calls! {$(
            #[allow(unused_variables)]
            fn $name($($parameter: $type),*) {
                Err(cudaErrorNotSupported.into())
            }
        )*}
    };
}

refusals! {
    fn cudaIpcGetMemHandle(handle: Out<cudaIpcMemHandle_t>, pointer: Pointer);
    fn cudaIpcOpenMemHandle(pointer: Out<Pointer>, handle: cudaIpcMemHandle_t, flags: c_uint);
    fn cudaIpcCloseMemHandle(pointer: Pointer);
    fn cudaIpcGetEventHandle(handle: Out<cudaIpcEventHandle_t>, event: cudaEvent_t);
    fn cudaIpcOpenEventHandle(event: Out<cudaEvent_t>, handle: cudaIpcEventHandle_t);
    fn cudaMemPoolExportToShareableHandle(
        handle: Pointer, pool: cudaMemPool_t, sort: cudaMemAllocationHandleType, flags: c_uint,
    );
    fn cudaMemPoolImportFromShareableHandle(
        pool: Out<cudaMemPool_t>, handle: Pointer, sort: cudaMemAllocationHandleType, flags: c_uint,
    );
    fn cudaMemPoolExportPointer(data: Out<cudaMemPoolPtrExportData>, pointer: Pointer);
    fn cudaMemPoolImportPointer(
        pointer: Out<Pointer>, pool: cudaMemPool_t, data: Out<cudaMemPoolPtrExportData>,
    );
}
