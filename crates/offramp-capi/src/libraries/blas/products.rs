//! `gemm` in all its forms.

use super::prelude::*;

/// The formats of a product.
#[derive(Clone, Copy)]
pub struct Types {
    pub input: Format,
    pub output: Format,
    /// Also that of `alpha` and `beta`.
    pub compute: Format,
}

impl Types {
    fn uniform(format: Format) -> Self {
        Self { input: format, output: format, compute: format }
    }

    /// Those that the manual's table for `cublasGemmEx` has.
    pub fn new(
        compute: cublasComputeType_t,
        [a, b, c]: [cudaDataType_t; 3],
        algorithm: cublasGemmAlgo_t,
    ) -> Result<Self> {
        use Format::*;

        require(compute.is_named() && algorithm.is_named())?;
        let (input, output) = (a.format()?, c.format()?);
        let compute = match compute {
            CUBLAS_COMPUTE_16F | CUBLAS_COMPUTE_16F_PEDANTIC => F16,
            CUBLAS_COMPUTE_32I | CUBLAS_COMPUTE_32I_PEDANTIC => I32,
            CUBLAS_COMPUTE_64F | CUBLAS_COMPUTE_64F_PEDANTIC => F64,
            _ => F32,
        };
        match (compute, input, output) {
            _ if b.format()? != input => unsupported("a product of two types"),
            (F32, C32, C32) | (F64, C64, C64) => Ok(Self::uniform(input)),
            (F16, F16, F16)
            | (I32, I8, I32)
            | (F64, F64, F64)
            | (F32, F16, F16)
            | (F32, Bf16, Bf16)
            | (F32, F16 | Bf16 | I8 | F32, F32) => Ok(Self { input, output, compute }),
            _ => unsupported("this combination of types"),
        }
    }
}

/// # Safety
/// As for a call's body.
unsafe fn multiply(
    mut it: Submission,
    [transa, transb]: [cublasOperation_t; 2],
    [m, n, k]: [c_int; 3],
    [alpha, beta]: [Address; 2],
    [a, b, c]: [Given; 3],
    Types { input, output, compute }: Types,
    count: c_int,
) -> Result {
    let is_aligned = |(place, leading): Given| {
        leading % 4 == 0 && !matches!(place, Place::Strided(at, _) if at % 4 != 0)
    };
    let suits_integers = is_aligned(a) && is_aligned(b);
    let (a, b) = (transa.matrix("A", a, input, [m, k])?, transb.matrix("B", b, input, [k, n])?);
    let (c, count) = (CUBLAS_OP_N.matrix("C", c, output, [m, n])?, size(count)?);
    if compute == Format::I32 && !suits_integers {
        return unsupported(
            "as on a card, a product of integers whose columns are not aligned to 4 bytes",
        );
    }
    it.call.factor = compute;
    // SAFETY: the contract is the same.
    unsafe {
        let (alpha, beta) = it.alpha_and_beta(alpha, beta)?;
        it.run(|work| {
            work.product(Product { count, compute, ..Product::new(alpha, a, b, beta, c) })
        })
    }
}

library_calls! { BLAS, call;
    queued fn gemm_v2<S, D, C, Z>(
        handle: cublasHandle_t, transa: cublasOperation_t, transb: cublasOperation_t, m: c_int,
        n: c_int, k: c_int, alpha: Const<T>, a: Const<T>, lda: c_int, b: Const<T>, ldb: c_int,
        beta: Const<T>, c: Mut<T>, ldc: c_int,
    ) {
        let types = Types::uniform(call.format);
        let matrices = [at(a, lda), at(b, ldb), at(c, ldc)];
        multiply(begin(call, handle)?, [transa, transb], [m, n, k], [alpha, beta], matrices, types, 1)
    }

    queued fn gemm<H>(
        handle: cublasHandle_t, transa: cublasOperation_t, transb: cublasOperation_t, m: c_int,
        n: c_int, k: c_int, alpha: Const<T>, a: Const<T>, lda: c_int, b: Const<T>, ldb: c_int,
        beta: Const<T>, c: Mut<T>, ldc: c_int,
    ) {
        gemm_v2(call, handle, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
    }

    queued fn gemm3m<C, Z>(
        handle: cublasHandle_t, transa: cublasOperation_t, transb: cublasOperation_t, m: c_int,
        n: c_int, k: c_int, alpha: Const<T>, a: Const<T>, lda: c_int, b: Const<T>, ldb: c_int,
        beta: Const<T>, c: Mut<T>, ldc: c_int,
    ) {
        gemm_v2(call, handle, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
    }

    queued fn gemmBatched<H, S, D, C, Z>(
        handle: cublasHandle_t, transa: cublasOperation_t, transb: cublasOperation_t, m: c_int,
        n: c_int, k: c_int, alpha: Const<T>, a: ConstTable<T>, lda: c_int, b: ConstTable<T>,
        ldb: c_int, beta: Const<T>, c: MutTable<T>, ldc: c_int, count: c_int,
    ) {
        let types = Types::uniform(call.format);
        let matrices = [(Place::Table(a), lda), (Place::Table(b), ldb), (Place::Table(c), ldc)];
        multiply(begin(call, handle)?, [transa, transb], [m, n, k], [alpha, beta], matrices, types, count)
    }

    queued fn gemmStridedBatched<H, S, D, C, Z>(
        handle: cublasHandle_t, transa: cublasOperation_t, transb: cublasOperation_t, m: c_int,
        n: c_int, k: c_int, alpha: Const<T>, a: Const<T>, lda: c_int, stride_a: c_longlong,
        b: Const<T>, ldb: c_int, stride_b: c_longlong, beta: Const<T>, c: Mut<T>, ldc: c_int,
        stride_c: c_longlong, count: c_int,
    ) {
        let types = Types::uniform(call.format);
        let matrices = [
            (strided(a, stride_a, types.input)?, lda),
            (strided(b, stride_b, types.input)?, ldb),
            (strided(c, stride_c, types.output)?, ldc),
        ];
        multiply(begin(call, handle)?, [transa, transb], [m, n, k], [alpha, beta], matrices, types, count)
    }

    queued fn gemmEx<S, C>(
        handle: cublasHandle_t, transa: cublasOperation_t, transb: cublasOperation_t, m: c_int,
        n: c_int, k: c_int, alpha: Const<T>, a: Const<()>, a_type: cudaDataType_t, lda: c_int,
        b: Const<()>, b_type: cudaDataType_t, ldb: c_int, beta: Const<T>, c: Mut<()>,
        c_type: cudaDataType_t, ldc: c_int,
    ) {
        let types = Types::new(CUBLAS_COMPUTE_32F, [a_type, b_type, c_type], CUBLAS_GEMM_DEFAULT)?;
        require(types.compute == call.format)?;
        let matrices = [at(a, lda), at(b, ldb), at(c, ldc)];
        multiply(begin(call, handle)?, [transa, transb], [m, n, k], [alpha, beta], matrices, types, 1)
    }

    queued fn cublasGemmEx(
        handle: cublasHandle_t, transa: cublasOperation_t, transb: cublasOperation_t, m: c_int,
        n: c_int, k: c_int, alpha: Const<()>, a: Const<()>, a_type: cudaDataType_t, lda: c_int,
        b: Const<()>, b_type: cudaDataType_t, ldb: c_int, beta: Const<()>, c: Mut<()>,
        c_type: cudaDataType_t, ldc: c_int, compute: cublasComputeType_t,
        algorithm: cublasGemmAlgo_t,
    ) {
        let types = Types::new(compute, [a_type, b_type, c_type], algorithm)?;
        let matrices = [at(a, lda), at(b, ldb), at(c, ldc)];
        multiply(begin(call, handle)?, [transa, transb], [m, n, k], [alpha, beta], matrices, types, 1)
    }

    queued fn cublasGemmBatchedEx(
        handle: cublasHandle_t, transa: cublasOperation_t, transb: cublasOperation_t, m: c_int,
        n: c_int, k: c_int, alpha: Const<()>, a: ConstTable<()>, a_type: cudaDataType_t, lda: c_int,
        b: ConstTable<()>, b_type: cudaDataType_t, ldb: c_int, beta: Const<()>, c: MutTable<()>,
        c_type: cudaDataType_t, ldc: c_int, count: c_int, compute: cublasComputeType_t,
        algorithm: cublasGemmAlgo_t,
    ) {
        let types = Types::new(compute, [a_type, b_type, c_type], algorithm)?;
        let matrices = [(Place::Table(a), lda), (Place::Table(b), ldb), (Place::Table(c), ldc)];
        multiply(begin(call, handle)?, [transa, transb], [m, n, k], [alpha, beta], matrices, types, count)
    }

    queued fn cublasGemmStridedBatchedEx(
        handle: cublasHandle_t, transa: cublasOperation_t, transb: cublasOperation_t, m: c_int,
        n: c_int, k: c_int, alpha: Const<()>, a: Const<()>, a_type: cudaDataType_t, lda: c_int,
        stride_a: c_longlong, b: Const<()>, b_type: cudaDataType_t, ldb: c_int,
        stride_b: c_longlong, beta: Const<()>, c: Mut<()>, c_type: cudaDataType_t, ldc: c_int,
        stride_c: c_longlong, count: c_int, compute: cublasComputeType_t,
        algorithm: cublasGemmAlgo_t,
    ) {
        let types = Types::new(compute, [a_type, b_type, c_type], algorithm)?;
        let matrices = [
            (strided(a, stride_a, types.input)?, lda),
            (strided(b, stride_b, types.input)?, ldb),
            (strided(c, stride_c, types.output)?, ldc),
        ];
        multiply(begin(call, handle)?, [transa, transb], [m, n, k], [alpha, beta], matrices, types, count)
    }
}
