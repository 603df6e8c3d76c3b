//! cuBLASLt. It has one algorithm, which needs no workspace.

mod descriptor;
mod product;
pub mod types;

use std::ffi::c_int;

use descriptor::{Descriptors, LAYOUTS, OPERATIONS, PREFERENCES};
use offramp_libraries::blas::Product;
use product::{Described, describe};
use types::*;

use super::blas::handle::{self, STATUSES, VERSION, settings};
use super::blas::types::*;
use super::entry::{Error, Library, require};
use super::submission::Submission;
use super::types::*;
use super::vendor::{Vendor, on_driver};
use crate::entry::{In, Out};
use crate::types::cudaStream_t;

pub static LT: Library = Library {
    name: "cuBLASLt",
    statuses: STATUSES,
    vendor: Vendor::new("libcublasLt.so", &[12, 13], ""),
};

#[unsafe(no_mangle)]
extern "C" fn cublasLtGetVersion() -> usize {
    VERSION.into_iter().fold(0, |number, part| number * 100 + part as usize)
}

fn only_algorithm() -> cublasLtMatmulHeuristicResult_t {
    cublasLtMatmulHeuristicResult_t { wavesCount: 1.0, ..Default::default() }
}

library_calls! { LT, call;
    /// A handle of cuBLAS's may be used as one of these.
    plain fn cublasLtCreate(handle: Out<cublasLtHandle_t>) {
        handle::cublasCreate_v2(call, handle)
    }

    plain fn cublasLtDestroy(handle: cublasLtHandle_t) {
        handle::cublasDestroy_v2(call, handle)
    }

    plain fn cublasLtGetProperty(property: libraryPropertyType, value: Out<c_int>) {
        property.answer(VERSION, value)
    }

    plain fn cublasLtMatmulDescInit_internal(
        descriptor: cublasLtMatmulDesc_t, _bytes: usize, compute: cublasComputeType_t,
        scale: cudaDataType_t,
    ) {
        require(compute.is_named() && scale.is_named())?;
        OPERATIONS.start(descriptor, &[
            (CUBLASLT_MATMUL_DESC_COMPUTE_TYPE.0, compute.0.into()),
            (CUBLASLT_MATMUL_DESC_SCALE_TYPE.0, scale.0.into()),
        ])
    }

    plain fn cublasLtMatmulDescCreate(
        descriptor: Out<cublasLtMatmulDesc_t>, compute: cublasComputeType_t, scale: cudaDataType_t,
    ) {
        Descriptors::create(descriptor, |it| cublasLtMatmulDescInit_internal(call, it, 0, compute, scale))
    }

    plain fn cublasLtMatmulDescDestroy(descriptor: cublasLtMatmulDesc_t) {
        OPERATIONS.destroy(descriptor)
    }

    plain fn cublasLtMatmulDescSetAttribute(
        descriptor: cublasLtMatmulDesc_t, attribute: cublasLtMatmulDescAttributes_t,
        buffer: Const<()>, bytes: usize,
    ) {
        OPERATIONS.set(descriptor, attribute.0, buffer, bytes)
    }

    plain fn cublasLtMatmulDescGetAttribute(
        descriptor: cublasLtMatmulDesc_t, attribute: cublasLtMatmulDescAttributes_t,
        buffer: Mut<()>, bytes: usize, written: Out<usize>,
    ) {
        OPERATIONS.get(descriptor, attribute.0, buffer, bytes, written)
    }

    plain fn cublasLtMatrixLayoutInit_internal(
        descriptor: cublasLtMatrixLayout_t, _bytes: usize, element: cudaDataType_t, rows: u64,
        columns: u64, leading: i64,
    ) {
        require(element.is_named())?;
        LAYOUTS.start(descriptor, &[
            (CUBLASLT_MATRIX_LAYOUT_TYPE.0, element.0.into()),
            (CUBLASLT_MATRIX_LAYOUT_ROWS.0, rows as i64),
            (CUBLASLT_MATRIX_LAYOUT_COLS.0, columns as i64),
            (CUBLASLT_MATRIX_LAYOUT_LD.0, leading),
        ])
    }

    plain fn cublasLtMatrixLayoutCreate(
        descriptor: Out<cublasLtMatrixLayout_t>, element: cudaDataType_t, rows: u64, columns: u64,
        leading: i64,
    ) {
        Descriptors::create(descriptor, |it| cublasLtMatrixLayoutInit_internal(call, it, 0, element, rows, columns, leading))
    }

    plain fn cublasLtMatrixLayoutDestroy(descriptor: cublasLtMatrixLayout_t) {
        LAYOUTS.destroy(descriptor)
    }

    plain fn cublasLtMatrixLayoutSetAttribute(
        descriptor: cublasLtMatrixLayout_t, attribute: cublasLtMatrixLayoutAttribute_t,
        buffer: Const<()>, bytes: usize,
    ) {
        LAYOUTS.set(descriptor, attribute.0, buffer, bytes)
    }

    plain fn cublasLtMatrixLayoutGetAttribute(
        descriptor: cublasLtMatrixLayout_t, attribute: cublasLtMatrixLayoutAttribute_t,
        buffer: Mut<()>, bytes: usize, written: Out<usize>,
    ) {
        LAYOUTS.get(descriptor, attribute.0, buffer, bytes, written)
    }

    plain fn cublasLtMatmulPreferenceInit_internal(
        descriptor: cublasLtMatmulPreference_t, _bytes: usize,
    ) {
        PREFERENCES.start(descriptor, &[])
    }

    plain fn cublasLtMatmulPreferenceCreate(descriptor: Out<cublasLtMatmulPreference_t>) {
        Descriptors::create(descriptor, |it| cublasLtMatmulPreferenceInit_internal(call, it, 0))
    }

    plain fn cublasLtMatmulPreferenceDestroy(descriptor: cublasLtMatmulPreference_t) {
        PREFERENCES.destroy(descriptor)
    }

    plain fn cublasLtMatmulPreferenceSetAttribute(
        descriptor: cublasLtMatmulPreference_t, attribute: cublasLtMatmulPreferenceAttributes_t,
        buffer: Const<()>, bytes: usize,
    ) {
        PREFERENCES.set(descriptor, attribute.0, buffer, bytes)
    }

    plain fn cublasLtMatmulPreferenceGetAttribute(
        descriptor: cublasLtMatmulPreference_t, attribute: cublasLtMatmulPreferenceAttributes_t,
        buffer: Mut<()>, bytes: usize, written: Out<usize>,
    ) {
        PREFERENCES.get(descriptor, attribute.0, buffer, bytes, written)
    }

    plain fn cublasLtMatmulAlgoGetHeuristic(
        handle: cublasLtHandle_t, operation: cublasLtMatmulDesc_t, a_layout: cublasLtMatrixLayout_t,
        b_layout: cublasLtMatrixLayout_t, c_layout: cublasLtMatrixLayout_t,
        d_layout: cublasLtMatrixLayout_t, preference: cublasLtMatmulPreference_t, room: c_int,
        results: Out<cublasLtMatmulHeuristicResult_t>, count: Out<c_int>,
    ) {
        settings(handle).and(PREFERENCES.values(preference)).and(require(room > 0))?;
        count.set(0)?;
        describe(operation, [a_layout, b_layout, c_layout, d_layout], [0; 4])?;
        results.set(only_algorithm())?;
        let none = cublasLtMatmulHeuristicResult_t { state: CUBLAS_STATUS_NOT_SUPPORTED, ..Default::default() };
        (1..room as usize).for_each(|rest| results.item(rest).offer(none));
        Ok(count.set(1)?)
    }

    plain fn cublasLtMatmulAlgoCheck(
        handle: cublasLtHandle_t, operation: cublasLtMatmulDesc_t, a_layout: cublasLtMatrixLayout_t,
        b_layout: cublasLtMatrixLayout_t, c_layout: cublasLtMatrixLayout_t,
        d_layout: cublasLtMatrixLayout_t, algorithm: In<cublasLtMatmulAlgo_t>,
        result: Out<cublasLtMatmulHeuristicResult_t>,
    ) {
        settings(handle).and(require(!algorithm.is_null()))?;
        describe(operation, [a_layout, b_layout, c_layout, d_layout], [0; 4])?;
        Ok(result.set(only_algorithm())?)
    }

    own fn cublasLtMatmul(
        handle: cublasLtHandle_t, operation: cublasLtMatmulDesc_t, alpha: Const<()>, a: Const<()>,
        a_layout: cublasLtMatrixLayout_t, b: Const<()>, b_layout: cublasLtMatrixLayout_t,
        beta: Const<()>, c: Const<()>, c_layout: cublasLtMatrixLayout_t, d: Mut<()>,
        d_layout: cublasLtMatrixLayout_t, algorithm: In<cublasLtMatmulAlgo_t>, workspace: Mut<()>,
        workspace_bytes: usize, stream: cudaStream_t,
    ) {
        if LT.forwards()? {
            type Function = unsafe extern "C" fn(
                usize, usize, u64, u64, usize, u64, usize, u64, u64, usize, u64, usize,
                In<cublasLtMatmulAlgo_t>, u64, usize, usize,
            ) -> c_int;
            let function = LT.function::<Function>(call.symbol)?;
            return on_driver(call, stream, &mut |stream| Err(Error::Status(function(
                handle, operation, alpha, a, a_layout, b, b_layout, beta, c, c_layout, d, d_layout,
                algorithm, workspace, workspace_bytes, stream,
            ))));
        }
        settings(handle)?;
        let Described { product, scale, scalars_on_device } =
            describe(operation, [a_layout, b_layout, c_layout, d_layout], [a, b, c, d])?;
        let it = Submission::new(call, stream, scalars_on_device)?;
        let (alpha, beta) = (it.scalar("alpha", alpha, scale)?, it.scalar("beta", beta, scale)?);
        it.run(|work| work.product(Product { alpha, beta, ..product }))
    }
}
