//! Handles, their settings, and the helpers that copy.

use std::ffi::c_char;
use std::sync::Arc;

use offramp_process::contexts;
use offramp_process::handles::Handles;
use offramp_runtime::Cause;
use parking_lot::Mutex;

use super::prelude::*;
use crate::calls::transfer::{cudaMemcpy2D, cudaMemcpy2DAsync};
use crate::entry::In;
use crate::libraries::entry::{Error, Library};
use crate::libraries::vendor::Vendor;
use crate::types::*;

pub const VERSION: [c_int; 3] = [12, 0, 1];

pub const STATUSES: [c_int; 5] = [
    CUBLAS_STATUS_NOT_INITIALIZED.0,
    CUBLAS_STATUS_INVALID_VALUE.0,
    CUBLAS_STATUS_NOT_SUPPORTED.0,
    CUBLAS_STATUS_ALLOC_FAILED.0,
    CUBLAS_STATUS_EXECUTION_FAILED.0,
];

pub static BLAS: Library = Library {
    name: "cuBLAS",
    statuses: STATUSES,
    vendor: Vendor::new("libcublas.so", &[12, 13], "cublasSetStream_v2"),
};

static HANDLES: Handles<Mutex<Settings>> = Handles::new("handle", Cause::InvalidHandle);

/// Only the first two change anything.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    stream: cudaStream_t,
    pointer_mode: cublasPointerMode_t,
    math: cublasMath_t,
    atomics: cublasAtomicsMode_t,
    multiprocessors: c_int,
}

pub fn settings(handle: cublasHandle_t) -> Result<Arc<Mutex<Settings>>> {
    HANDLES.get(handle).map_err(|_| Error::NoHandle)
}

pub fn begin(call: Call, handle: cublasHandle_t) -> Result<Submission> {
    let Settings { stream, pointer_mode, .. } = *settings(handle)?.lock();
    Submission::new(call, stream, pointer_mode == CUBLAS_POINTER_MODE_DEVICE)
}

/// Copies a matrix between two places, each with its leading dimension.
///
/// # Safety
/// As for `cudaMemcpy2D`.
unsafe fn copy(
    shape: [c_int; 2],
    element: c_int,
    from: (Address, c_int),
    to: (Address, c_int),
    stream: Option<cudaStream_t>,
) -> Result {
    require(element > 0 && from.1 > 0 && to.1 > 0)?;
    let bytes = |count| Ok::<_, Error>(size(count)? * size(element)?);
    let (mut width, mut height, mut pitches) =
        (bytes(shape[0])?, size(shape[1])?, [bytes(from.1)?, bytes(to.1)?]);
    if pitches == [width; 2] || height == 1 {
        (width, height) = (width.saturating_mul(height), 1);
        pitches = [width; 2];
    }
    let (null, kind) = (cudaStreamLegacy, cudaMemcpyDefault);
    // SAFETY: the contract is the same.
    Ok(unsafe {
        match stream {
            Some(stream) => cudaMemcpy2DAsync(
                null, to.0, pitches[1], from.0, pitches[0], width, height, kind, stream,
            ),
            None => cudaMemcpy2D(null, to.0, pitches[1], from.0, pitches[0], width, height, kind),
        }
    }?)
}

status_names!(cublasStatus_t: cublasGetStatusName, cublasGetStatusString, cublasLtGetStatusName, cublasLtGetStatusString);

library_calls! { BLAS, call;
    plain fn cublasCreate_v2(handle: Out<cublasHandle_t>) {
        contexts::current_device()?.context.check()?;
        Ok(handle.set_with(|| Ok(HANDLES.insert(Mutex::default())))?)
    }

    own fn cublasDestroy_v2(handle: cublasHandle_t) {
        if BLAS.forwards()? { BLAS.destroy(call, handle) } else { HANDLES.remove(handle).map_err(|_| Error::NoHandle) }
    }

    own fn cublasSetStream_v2(handle: cublasHandle_t, stream: cudaStream_t) {
        match BLAS.forwards()? {
            true => BLAS.set_stream(handle, stream),
            false => settings(handle)?.lock().stream = stream,
        }
        Ok(())
    }

    own fn cublasGetStream_v2(handle: cublasHandle_t, stream: Out<cudaStream_t>) {
        Ok(stream.set(if BLAS.forwards()? { BLAS.stream_of(handle) } else { settings(handle)?.lock().stream })?)
    }

    plain fn cublasGetVersion_v2(_handle: cublasHandle_t, version: Out<c_int>) {
        Ok(version.set(VERSION.into_iter().fold(0, |number, part| number * 100 + part))?)
    }

    plain fn cublasGetProperty(property: libraryPropertyType, value: Out<c_int>) {
        property.answer(VERSION, value)
    }

    /// No routine needs one. It is `queued` so that NVIDIA's library knows the stream first.
    queued fn cublasSetWorkspace_v2(handle: cublasHandle_t, workspace: Pointer, _bytes: usize) {
        settings(handle).and(require(workspace.is_multiple_of(256)))
    }

    plain fn cublasLoggerConfigure(is_on: c_int, _to_stdout: c_int, _to_stderr: c_int, _file: In<c_char>) {
        if is_on == 0 { Ok(()) } else { unsupported("logging") }
    }

    plain fn cublasSetPointerMode_v2(handle: cublasHandle_t, mode: cublasPointerMode_t) {
        let settings = settings(handle)?;
        require(mode.is_named()).map(|()| settings.lock().pointer_mode = mode)
    }

    plain fn cublasGetPointerMode_v2(handle: cublasHandle_t, mode: Out<cublasPointerMode_t>) {
        Ok(mode.set(settings(handle)?.lock().pointer_mode)?)
    }

    plain fn cublasSetMathMode(handle: cublasHandle_t, mode: cublasMath_t) {
        let settings = settings(handle)?;
        require(mode.0 & !CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION.0 & !3 == 0).map(|()| settings.lock().math = mode)
    }

    plain fn cublasGetMathMode(handle: cublasHandle_t, mode: Out<cublasMath_t>) {
        Ok(mode.set(settings(handle)?.lock().math)?)
    }

    plain fn cublasSetAtomicsMode(handle: cublasHandle_t, mode: cublasAtomicsMode_t) {
        let settings = settings(handle)?;
        require(mode.is_named()).map(|()| settings.lock().atomics = mode)
    }

    plain fn cublasGetAtomicsMode(handle: cublasHandle_t, mode: Out<cublasAtomicsMode_t>) {
        Ok(mode.set(settings(handle)?.lock().atomics)?)
    }

    plain fn cublasSetSmCountTarget(handle: cublasHandle_t, count: c_int) {
        let settings = settings(handle)?;
        require(count >= 0).map(|()| settings.lock().multiprocessors = count)
    }

    plain fn cublasGetSmCountTarget(handle: cublasHandle_t, count: Out<c_int>) {
        Ok(count.set(settings(handle)?.lock().multiprocessors)?)
    }

    own fn cublasSetVector(
        n: c_int, element: c_int, x: ConstPointer, incx: c_int, y: Pointer, incy: c_int,
    ) {
        copy([1, n], element, (x, incx), (y, incy), None)
    }

    own fn cublasSetMatrix(
        rows: c_int, columns: c_int, element: c_int, a: ConstPointer, lda: c_int, b: Pointer, ldb: c_int,
    ) {
        copy([rows, columns], element, (a, lda), (b, ldb), None)
    }

    own fn cublasSetVectorAsync(
        n: c_int, element: c_int, x: ConstPointer, incx: c_int, y: Pointer, incy: c_int,
        stream: cudaStream_t,
    ) {
        copy([1, n], element, (x, incx), (y, incy), Some(stream))
    }

    own fn cublasSetMatrixAsync(
        rows: c_int, columns: c_int, element: c_int, a: ConstPointer, lda: c_int, b: Pointer, ldb: c_int,
        stream: cudaStream_t,
    ) {
        copy([rows, columns], element, (a, lda), (b, ldb), Some(stream))
    }

    own fn cublasGetVector(
        n: c_int, element: c_int, x: ConstPointer, incx: c_int, y: Pointer, incy: c_int,
    ) {
        copy([1, n], element, (x, incx), (y, incy), None)
    }

    own fn cublasGetMatrix(
        rows: c_int, columns: c_int, element: c_int, a: ConstPointer, lda: c_int, b: Pointer, ldb: c_int,
    ) {
        copy([rows, columns], element, (a, lda), (b, ldb), None)
    }

    own fn cublasGetVectorAsync(
        n: c_int, element: c_int, x: ConstPointer, incx: c_int, y: Pointer, incy: c_int,
        stream: cudaStream_t,
    ) {
        copy([1, n], element, (x, incx), (y, incy), Some(stream))
    }

    own fn cublasGetMatrixAsync(
        rows: c_int, columns: c_int, element: c_int, a: ConstPointer, lda: c_int, b: Pointer, ldb: c_int,
        stream: cudaStream_t,
    ) {
        copy([rows, columns], element, (a, lda), (b, ldb), Some(stream))
    }
}
