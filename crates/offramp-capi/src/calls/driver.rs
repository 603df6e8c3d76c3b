//! The Runtime API's ways to the Driver API.

use std::ffi::{c_char, c_uint, c_ulonglong};

use offramp_process::contexts;

use crate::driver::lookup::cuGetProcAddress_v2;
use crate::entry::{In, Out};
use crate::types::*;

calls! {
    /// The two interfaces number the flags and the results alike.
    fn cudaGetDriverEntryPoint, cudaGetDriverEntryPoint_ptsz[null](
        name: In<c_char>, function: Out<Pointer>, flags: c_ulonglong,
        status: Out<cudaDriverEntryPointQueryResult> = 0,
    ) {
        cudaGetDriverEntryPointByVersion(null, name, function, CUDART_VERSION as _, flags, status)
    }

    fn cudaGetDriverEntryPointByVersion, cudaGetDriverEntryPointByVersion_ptsz[null](
        name: In<c_char>, function: Out<Pointer>, release: c_uint, flags: c_ulonglong,
        status: Out<cudaDriverEntryPointQueryResult> = 0,
    ) {
        let is_per_thread = flags == 0 && null == cudaStreamPerThread;
        let flags = if is_per_thread { cudaEnablePerThreadDefaultStream.0 as u64 } else { flags };
        cuGetProcAddress_v2(name, function, saturate(release), flags, status.cast())
    }

    /// The Driver API takes the same handle.
    fn cudaGetFuncBySymbol(function: Out<cudaFunction_t>, kernel: ConstPointer) {
        contexts::current_device()?.kernel(kernel)?;
        function.set(kernel)
    }
}
