//! cuSPARSE's generic products. None needs a buffer.

use std::ffi::c_int;
use std::sync::Arc;

use offramp_libraries::sparse::Sparse;
use offramp_libraries::{Format, Matrix, Place};
use offramp_process::contexts;
use offramp_process::handles::Handles;
use offramp_runtime::{Address, Cause};
use parking_lot::Mutex;

use super::entry::{Call, Error, Library, Result, require, size, unsupported};
use super::submission::Submission;
use super::types::*;
use super::vendor::Vendor;
use crate::entry::Out;
use crate::types::cudaStream_t;

const VERSION: [c_int; 3] = [12, 0, 0];

pub type cusparseHandle_t = usize;
pub type cusparseSpMatDescr_t = usize;
pub type cusparseConstSpMatDescr_t = usize;
pub type cusparseDnVecDescr_t = usize;
pub type cusparseConstDnVecDescr_t = usize;
pub type cusparseDnMatDescr_t = usize;
pub type cusparseConstDnMatDescr_t = usize;

enumerations! {
    enum cusparseStatus_t {
        CUSPARSE_STATUS_SUCCESS = 0,
        CUSPARSE_STATUS_NOT_INITIALIZED = 1,
        CUSPARSE_STATUS_ALLOC_FAILED = 2,
        CUSPARSE_STATUS_INVALID_VALUE = 3,
        CUSPARSE_STATUS_ARCH_MISMATCH = 4,
        CUSPARSE_STATUS_MAPPING_ERROR = 5,
        CUSPARSE_STATUS_EXECUTION_FAILED = 6,
        CUSPARSE_STATUS_INTERNAL_ERROR = 7,
        CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED = 8,
        CUSPARSE_STATUS_ZERO_PIVOT = 9,
        CUSPARSE_STATUS_NOT_SUPPORTED = 10,
        CUSPARSE_STATUS_INSUFFICIENT_RESOURCES = 11,
    }
    enum cusparsePointerMode_t {
        CUSPARSE_POINTER_MODE_HOST = 0,
        CUSPARSE_POINTER_MODE_DEVICE = 1,
    }
    enum cusparseOperation_t {
        CUSPARSE_OPERATION_NON_TRANSPOSE = 0,
        CUSPARSE_OPERATION_TRANSPOSE = 1,
        CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE = 2,
    }
    enum cusparseIndexBase_t {
        CUSPARSE_INDEX_BASE_ZERO = 0,
        CUSPARSE_INDEX_BASE_ONE = 1,
    }
    enum cusparseIndexType_t {
        CUSPARSE_INDEX_16U = 1,
        CUSPARSE_INDEX_32I = 2,
        CUSPARSE_INDEX_64I = 3,
    }
    enum cusparseOrder_t {
        CUSPARSE_ORDER_COL = 1,
        CUSPARSE_ORDER_ROW = 2,
    }
    enum cusparseSpMVAlg_t {
        CUSPARSE_SPMV_ALG_DEFAULT = 0,
        CUSPARSE_SPMV_COO_ALG1 = 1,
        CUSPARSE_SPMV_CSR_ALG1 = 2,
        CUSPARSE_SPMV_CSR_ALG2 = 3,
        CUSPARSE_SPMV_COO_ALG2 = 4,
    }
    enum cusparseSpMMAlg_t {
        CUSPARSE_SPMM_ALG_DEFAULT = 0,
        CUSPARSE_SPMM_COO_ALG1 = 1,
        CUSPARSE_SPMM_COO_ALG2 = 2,
        CUSPARSE_SPMM_COO_ALG3 = 3,
        CUSPARSE_SPMM_CSR_ALG1 = 4,
        CUSPARSE_SPMM_COO_ALG4 = 5,
        CUSPARSE_SPMM_CSR_ALG2 = 6,
        CUSPARSE_SPMM_CSR_ALG3 = 12,
    }
}

static LIBRARY: Library = Library {
    name: "cuSPARSE",
    statuses: [
        CUSPARSE_STATUS_NOT_INITIALIZED.0,
        CUSPARSE_STATUS_INVALID_VALUE.0,
        CUSPARSE_STATUS_NOT_SUPPORTED.0,
        CUSPARSE_STATUS_ALLOC_FAILED.0,
        CUSPARSE_STATUS_EXECUTION_FAILED.0,
    ],
    vendor: Vendor::new("libcusparse.so", &[12], "cusparseSetStream"),
};

type Table<T> = Handles<Mutex<T>>;

static HANDLES: Table<(cudaStream_t, cusparsePointerMode_t)> =
    Handles::new("handle", Cause::InvalidHandle);
static SPARSE: Table<Sparse> = Handles::new("sparse matrix", Cause::InvalidHandle);
static DENSE: Table<Matrix> = Handles::new("dense operand", Cause::InvalidHandle);

fn create<T>(table: &Table<T>, place: Out<usize>, value: T) -> Result {
    Ok(place.set_with(|| Ok(table.insert(Mutex::new(value))))?)
}

fn find<T>(table: &Table<T>, handle: usize) -> Result<Arc<Mutex<T>>> {
    table.get(handle).map_err(|_| Error::Invalid)
}

fn settings(handle: cusparseHandle_t) -> Result<Arc<Mutex<(cudaStream_t, cusparsePointerMode_t)>>> {
    HANDLES.get(handle).map_err(|_| Error::NoHandle)
}

fn address(matrix: Matrix) -> Address {
    let (Place::Strided(address, _) | Place::Table(address)) = matrix.place;
    address
}

fn sparse(
    [rows, columns, count]: [i64; 3],
    [first, second, values]: [Address; 3],
    index_types: [cusparseIndexType_t; 2],
    base: cusparseIndexBase_t,
    element: cudaDataType_t,
    is_compressed: bool,
) -> Result<Sparse> {
    let (shape, count) = ([size(rows)?, size(columns)?], size(count)?);
    require(base.is_named() && count <= shape[0].saturating_mul(shape[1]))?;
    let indices = |name, address, r#type, length| match r#type {
        CUSPARSE_INDEX_32I => Ok(Matrix::vector(name, address, Format::I32, length, 1)),
        CUSPARSE_INDEX_64I => Ok(Matrix::vector(name, address, Format::I64, length, 1)),
        _ => unsupported("this type of index"),
    };
    Ok(Sparse {
        shape,
        rows: indices(
            "the first array of indices",
            first,
            index_types[0],
            if is_compressed { shape[0] + 1 } else { count },
        )?,
        columns: indices("the second array of indices", second, index_types[1], count)?,
        values: Matrix::vector("the sparse values", values, element.format()?, count, 1),
        is_compressed,
        base: base.0.into(),
        is_transposed: false,
    })
}

fn operands(
    operations: [cusparseOperation_t; 2],
    [a, b, c]: [usize; 3],
    compute: cudaDataType_t,
) -> Result<(Sparse, Matrix, Matrix)> {
    require(operations.iter().all(|it| it.is_named()))?;
    let dense = |handle| find(&DENSE, handle).map(|it| *it.lock());
    let (mut a, b, c) = (*find(&SPARSE, a)?.lock(), dense(b)?, dense(c)?);
    let transposes = operations.map(|it| it != CUSPARSE_OPERATION_NON_TRANSPOSE);
    let conjugates = operations.map(|it| it == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE);
    (a.is_transposed, a.values) =
        (a.is_transposed != transposes[0], a.values.conjugated(conjugates[0]));
    let b = if transposes[1] { b.transposed() } else { b }.conjugated(conjugates[1]);
    let [m, k] = [a.is_transposed, !a.is_transposed].map(|axis| a.shape[usize::from(axis)]);
    require(b.shape[0] == k && c.shape == [m, b.shape[1]])?;
    let format = compute.format()?;
    if [a.values.format, b.format, c.format] != [format; 3]
        || !matches!(format.real(), Format::F32 | Format::F64)
    {
        return unsupported("a product of mixed types, halves or integers");
    }
    Ok((a, b, c))
}

/// # Safety
/// As for a call's body.
unsafe fn multiply(
    call: Call,
    handle: cusparseHandle_t,
    [alpha, beta]: [Address; 2],
    (a, b, c): (Sparse, Matrix, Matrix),
) -> Result {
    let (stream, mode) = *settings(handle)?.lock();
    let it = Submission::new(call, stream, mode == CUSPARSE_POINTER_MODE_DEVICE)?;
    // SAFETY: the contract is the same.
    unsafe {
        let (alpha, beta) =
            (it.scalar("alpha", alpha, c.format)?, it.scalar("beta", beta, c.format)?);
        it.run(|work| work.sparse_product(alpha, a, b, beta, c))
    }
}

status_names!(cusparseStatus_t: cusparseGetErrorName, cusparseGetErrorString);

library_calls! { LIBRARY, call;
    plain fn cusparseCreate(handle: Out<cusparseHandle_t>) {
        contexts::current_device()?.context.check()?;
        create(&HANDLES, handle, Default::default())
    }

    own fn cusparseDestroy(handle: cusparseHandle_t) {
        if LIBRARY.forwards()? { LIBRARY.destroy(call, handle) } else { HANDLES.remove(handle).map_err(|_| Error::NoHandle) }
    }

    own fn cusparseSetStream(handle: cusparseHandle_t, stream: cudaStream_t) {
        match LIBRARY.forwards()? {
            true => LIBRARY.set_stream(handle, stream),
            false => settings(handle)?.lock().0 = stream,
        }
        Ok(())
    }

    own fn cusparseGetStream(handle: cusparseHandle_t, stream: Out<cudaStream_t>) {
        Ok(stream.set(if LIBRARY.forwards()? { LIBRARY.stream_of(handle) } else { settings(handle)?.lock().0 })?)
    }

    plain fn cusparseSetPointerMode(handle: cusparseHandle_t, mode: cusparsePointerMode_t) {
        let settings = settings(handle)?;
        require(mode.is_named()).map(|()| settings.lock().1 = mode)
    }

    plain fn cusparseGetPointerMode(handle: cusparseHandle_t, mode: Out<cusparsePointerMode_t>) {
        Ok(mode.set(settings(handle)?.lock().1)?)
    }

    plain fn cusparseGetVersion(handle: cusparseHandle_t, version: Out<c_int>) {
        settings(handle).and_then(|_| Ok(version.set(VERSION[0] * 1000)?))
    }

    plain fn cusparseGetProperty(property: libraryPropertyType, value: Out<c_int>) {
        property.answer(VERSION, value)
    }

    plain fn cusparseSpMatGetSize(
        descriptor: cusparseConstSpMatDescr_t, rows: Out<i64>, columns: Out<i64>, count: Out<i64>,
    ) {
        let it = *find(&SPARSE, descriptor)?.lock();
        rows.set(it.shape[usize::from(it.is_transposed)] as i64)?;
        columns.set(it.shape[usize::from(!it.is_transposed)] as i64)?;
        Ok(count.set(it.values.shape[0] as i64)?)
    }

    plain fn cusparseCreateCsr(
        descriptor: Out<cusparseSpMatDescr_t>, rows: i64, columns: i64, count: i64,
        offsets: Mut<()>, indices: Mut<()>, values: Mut<()>, offset_type: cusparseIndexType_t,
        index_type: cusparseIndexType_t, base: cusparseIndexBase_t, element: cudaDataType_t,
    ) {
        let matrix = sparse([rows, columns, count], [offsets, indices, values], [offset_type, index_type], base, element, true)?;
        create(&SPARSE, descriptor, matrix)
    }

    plain fn cusparseCreateCsc(
        descriptor: Out<cusparseSpMatDescr_t>, rows: i64, columns: i64, count: i64,
        offsets: Mut<()>, indices: Mut<()>, values: Mut<()>, offset_type: cusparseIndexType_t,
        index_type: cusparseIndexType_t, base: cusparseIndexBase_t, element: cudaDataType_t,
    ) {
        let matrix = sparse([columns, rows, count], [offsets, indices, values], [offset_type, index_type], base, element, true)?;
        create(&SPARSE, descriptor, Sparse { is_transposed: true, ..matrix })
    }

    plain fn cusparseCreateCoo(
        descriptor: Out<cusparseSpMatDescr_t>, rows: i64, columns: i64, count: i64,
        row_indices: Mut<()>, column_indices: Mut<()>, values: Mut<()>,
        index_type: cusparseIndexType_t, base: cusparseIndexBase_t, element: cudaDataType_t,
    ) {
        let matrix = sparse([rows, columns, count], [row_indices, column_indices, values], [index_type; 2], base, element, false)?;
        create(&SPARSE, descriptor, matrix)
    }

    plain fn cusparseCreateDnVec(
        descriptor: Out<cusparseDnVecDescr_t>, length: i64, values: Mut<()>,
        element: cudaDataType_t,
    ) {
        cusparseCreateDnMat(call, descriptor, length, 1, length, values, element, CUSPARSE_ORDER_COL)
    }

    plain fn cusparseCreateDnMat(
        descriptor: Out<cusparseDnMatDescr_t>, rows: i64, columns: i64, leading: i64,
        values: Mut<()>, element: cudaDataType_t, order: cusparseOrder_t,
    ) {
        let in_rows = order == CUSPARSE_ORDER_ROW;
        let shape = if in_rows { [size(columns)?, size(rows)?] } else { [size(rows)?, size(columns)?] };
        require(order.is_named() && size(leading)? >= shape[0])?;
        let stored = Matrix::new("the dense operand", Place::Strided(values, 0), element.format()?, shape, size(leading)?);
        create(&DENSE, descriptor, if in_rows { stored.transposed() } else { stored })
    }

    plain fn cusparseCreateConstCsr(
        descriptor: Out<cusparseConstSpMatDescr_t>, rows: i64, columns: i64, count: i64,
        offsets: Const<()>, indices: Const<()>, values: Const<()>, offset_type: cusparseIndexType_t,
        index_type: cusparseIndexType_t, base: cusparseIndexBase_t, element: cudaDataType_t,
    ) {
        cusparseCreateCsr(call, descriptor, rows, columns, count, offsets, indices, values, offset_type, index_type, base, element)
    }

    plain fn cusparseCreateConstCsc(
        descriptor: Out<cusparseConstSpMatDescr_t>, rows: i64, columns: i64, count: i64,
        offsets: Const<()>, indices: Const<()>, values: Const<()>, offset_type: cusparseIndexType_t,
        index_type: cusparseIndexType_t, base: cusparseIndexBase_t, element: cudaDataType_t,
    ) {
        cusparseCreateCsc(call, descriptor, rows, columns, count, offsets, indices, values, offset_type, index_type, base, element)
    }

    plain fn cusparseCreateConstCoo(
        descriptor: Out<cusparseConstSpMatDescr_t>, rows: i64, columns: i64, count: i64,
        row_indices: Const<()>, column_indices: Const<()>, values: Const<()>,
        index_type: cusparseIndexType_t, base: cusparseIndexBase_t, element: cudaDataType_t,
    ) {
        cusparseCreateCoo(call, descriptor, rows, columns, count, row_indices, column_indices, values, index_type, base, element)
    }

    plain fn cusparseCreateConstDnVec(
        descriptor: Out<cusparseConstDnVecDescr_t>, length: i64, values: Const<()>,
        element: cudaDataType_t,
    ) {
        cusparseCreateDnMat(call, descriptor, length, 1, length, values, element, CUSPARSE_ORDER_COL)
    }

    plain fn cusparseCreateConstDnMat(
        descriptor: Out<cusparseConstDnMatDescr_t>, rows: i64, columns: i64, leading: i64,
        values: Const<()>, element: cudaDataType_t, order: cusparseOrder_t,
    ) {
        cusparseCreateDnMat(call, descriptor, rows, columns, leading, values, element, order)
    }

    plain fn cusparseDestroySpMat(descriptor: cusparseConstSpMatDescr_t) {
        SPARSE.remove(descriptor).map_err(|_| Error::Invalid)
    }

    plain fn cusparseSpMatSetValues(descriptor: cusparseSpMatDescr_t, values: Mut<()>) {
        find(&SPARSE, descriptor).map(|it| it.lock().values.place = Place::Strided(values, 0))
    }

    plain fn cusparseSpMatGetValues(descriptor: cusparseSpMatDescr_t, values: Out<Mut<()>>) {
        Ok(values.set(address(find(&SPARSE, descriptor)?.lock().values))?)
    }

    plain fn cusparseDestroyDnVec(descriptor: cusparseConstDnVecDescr_t) {
        DENSE.remove(descriptor).map_err(|_| Error::Invalid)
    }

    plain fn cusparseDnVecSetValues(descriptor: cusparseDnVecDescr_t, values: Mut<()>) {
        find(&DENSE, descriptor).map(|it| it.lock().place = Place::Strided(values, 0))
    }

    plain fn cusparseDnVecGetValues(descriptor: cusparseDnVecDescr_t, values: Out<Mut<()>>) {
        Ok(values.set(address(*find(&DENSE, descriptor)?.lock()))?)
    }

    plain fn cusparseDestroyDnMat(descriptor: cusparseConstDnMatDescr_t) {
        DENSE.remove(descriptor).map_err(|_| Error::Invalid)
    }

    plain fn cusparseDnMatSetValues(descriptor: cusparseDnMatDescr_t, values: Mut<()>) {
        find(&DENSE, descriptor).map(|it| it.lock().place = Place::Strided(values, 0))
    }

    plain fn cusparseDnMatGetValues(descriptor: cusparseDnMatDescr_t, values: Out<Mut<()>>) {
        Ok(values.set(address(*find(&DENSE, descriptor)?.lock()))?)
    }

    plain fn cusparseCsrSetPointers(
        descriptor: cusparseSpMatDescr_t, first: Mut<()>, second: Mut<()>, values: Mut<()>,
    ) {
        let matrix = find(&SPARSE, descriptor)?;
        let it = &mut *matrix.lock();
        [it.rows.place, it.columns.place, it.values.place] = [first, second, values].map(|at| Place::Strided(at, 0));
        Ok(())
    }

    plain fn cusparseCscSetPointers(
        descriptor: cusparseSpMatDescr_t, first: Mut<()>, second: Mut<()>, values: Mut<()>,
    ) {
        cusparseCsrSetPointers(call, descriptor, first, second, values)
    }

    plain fn cusparseCooSetPointers(
        descriptor: cusparseSpMatDescr_t, first: Mut<()>, second: Mut<()>, values: Mut<()>,
    ) {
        cusparseCsrSetPointers(call, descriptor, first, second, values)
    }

    queued fn cusparseSpMV_bufferSize(
        handle: cusparseHandle_t, op_a: cusparseOperation_t, _alpha: Const<()>,
        a: cusparseConstSpMatDescr_t, x: cusparseConstDnVecDescr_t, _beta: Const<()>,
        y: cusparseDnVecDescr_t, compute: cudaDataType_t, algorithm: cusparseSpMVAlg_t,
        bytes: Out<usize>,
    ) {
        settings(handle).and(require(algorithm.is_named()))?;
        operands([op_a, CUSPARSE_OPERATION_NON_TRANSPOSE], [a, x, y], compute)?;
        Ok(bytes.set(0)?)
    }

    queued fn cusparseSpMV_preprocess(
        handle: cusparseHandle_t, op_a: cusparseOperation_t, _alpha: Const<()>,
        a: cusparseConstSpMatDescr_t, x: cusparseConstDnVecDescr_t, _beta: Const<()>,
        y: cusparseDnVecDescr_t, compute: cudaDataType_t, algorithm: cusparseSpMVAlg_t,
        _buffer: Mut<()>,
    ) {
        settings(handle).and(require(algorithm.is_named()))?;
        operands([op_a, CUSPARSE_OPERATION_NON_TRANSPOSE], [a, x, y], compute).map(drop)
    }

    queued fn cusparseSpMV(
        handle: cusparseHandle_t, op_a: cusparseOperation_t, alpha: Const<()>,
        a: cusparseConstSpMatDescr_t, x: cusparseConstDnVecDescr_t, beta: Const<()>,
        y: cusparseDnVecDescr_t, compute: cudaDataType_t, algorithm: cusparseSpMVAlg_t,
        _buffer: Mut<()>,
    ) {
        require(algorithm.is_named())?;
        multiply(call, handle, [alpha, beta], operands([op_a, CUSPARSE_OPERATION_NON_TRANSPOSE], [a, x, y], compute)?)
    }

    queued fn cusparseSpMM_bufferSize(
        handle: cusparseHandle_t, op_a: cusparseOperation_t, op_b: cusparseOperation_t,
        _alpha: Const<()>, a: cusparseConstSpMatDescr_t, b: cusparseConstDnMatDescr_t,
        _beta: Const<()>, c: cusparseDnMatDescr_t, compute: cudaDataType_t,
        algorithm: cusparseSpMMAlg_t, bytes: Out<usize>,
    ) {
        settings(handle).and(require(algorithm.is_named()))?;
        operands([op_a, op_b], [a, b, c], compute)?;
        Ok(bytes.set(0)?)
    }

    queued fn cusparseSpMM_preprocess(
        handle: cusparseHandle_t, op_a: cusparseOperation_t, op_b: cusparseOperation_t,
        _alpha: Const<()>, a: cusparseConstSpMatDescr_t, b: cusparseConstDnMatDescr_t,
        _beta: Const<()>, c: cusparseDnMatDescr_t, compute: cudaDataType_t,
        algorithm: cusparseSpMMAlg_t, _buffer: Mut<()>,
    ) {
        settings(handle).and(require(algorithm.is_named()))?;
        operands([op_a, op_b], [a, b, c], compute).map(drop)
    }

    queued fn cusparseSpMM(
        handle: cusparseHandle_t, op_a: cusparseOperation_t, op_b: cusparseOperation_t,
        alpha: Const<()>, a: cusparseConstSpMatDescr_t, b: cusparseConstDnMatDescr_t,
        beta: Const<()>, c: cusparseDnMatDescr_t, compute: cudaDataType_t,
        algorithm: cusparseSpMMAlg_t, _buffer: Mut<()>,
    ) {
        require(algorithm.is_named())?;
        multiply(call, handle, [alpha, beta], operands([op_a, op_b], [a, b, c], compute)?)
    }
}
