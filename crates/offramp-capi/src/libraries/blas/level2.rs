//! Level 2: a matrix and vectors.

use super::prelude::*;

/// A vector's address and step.
type Vector = (Address, c_int);

impl Call {
    pub(super) fn with_real_factor(self) -> Self {
        Self { factor: self.factor.real(), ..self }
    }
}

/// # Safety
/// As for a call's body.
unsafe fn times_vector(
    call: Call,
    handle: cublasHandle_t,
    [alpha, beta]: [Address; 2],
    a: Structured,
    x: Vector,
    y: Vector,
) -> Result {
    let it = begin(call, handle)?;
    let [rows, columns] =
        [a.is_transposed, !a.is_transposed].map(|axis| a.shape[usize::from(axis)] as c_int);
    let (x, y) = (
        call.vector("x", x.0, columns, x.1)?,
        call.vector("y", y.0, if columns == 0 { 0 } else { rows }, y.1)?,
    );
    // SAFETY: the contract is the same.
    unsafe {
        let (alpha, beta) = it.alpha_and_beta(alpha, beta)?;
        it.run(|work| {
            if y.shape[0] > 0 {
                work.structured_times_vector(alpha, a, x, beta, y)
            }
        })
    }
}

/// # Safety
/// As for a call's body.
unsafe fn add_outer(
    call: Call,
    handle: cublasHandle_t,
    alpha: Address,
    x: Matrix,
    y: Option<Matrix>,
    c: Structured,
) -> Result {
    let (it, b, is_mirrored) = (begin(call, handle)?, y.unwrap_or(x), y.is_some());
    // SAFETY: the contract is the same.
    unsafe {
        let alpha = it.alpha(alpha)?;
        it.run(|work| {
            work.rank_update(RankUpdate { alpha, a: x, b, is_mirrored, beta: Scalar::ONE, c })
        })
    }
}

/// # Safety
/// As for a call's body.
unsafe fn add_general_outer(
    call: Call,
    handle: cublasHandle_t,
    alpha: Address,
    x: Matrix,
    y: Matrix,
    a: Given,
) -> Result {
    let (it, a) =
        (begin(call, handle)?, call.matrix("A", a, [x, y].map(|it| it.shape[0] as c_int))?);
    // SAFETY: the contract is the same.
    unsafe {
        let alpha = it.alpha(alpha)?;
        it.run(|work| work.product(Product::new(alpha, x, y.transposed(), Scalar::ONE, a)))
    }
}

library_calls! { BLAS, call;
    queued fn gemv_v2<S, D, C, Z>(
        handle: cublasHandle_t, trans: cublasOperation_t, m: c_int, n: c_int, alpha: Const<T>,
        a: Const<T>, lda: c_int, x: Const<T>, incx: c_int, beta: Const<T>, y: Mut<T>, incy: c_int,
    ) {
        let it = begin(call, handle)?;
        let [rows, columns] = if trans == CUBLAS_OP_N { [m, n] } else { [n, m] };
        let a = trans.matrix("A", at(a, lda), call.format, [rows, columns])?;
        let (x, y) = (call.vector("x", x, columns, incx)?, call.vector("y", y, rows, incy)?);
        let (alpha, beta) = it.alpha_and_beta(alpha, beta)?;
        // Unlike `gemm`, it leaves `y` as it is if the matrix is empty.
        it.run(|work| work.product(Product { count: size(columns.min(1)).unwrap_or(0), ..Product::new(alpha, a, x, beta, y) }))
    }

    queued fn gbmv_v2<S, D, C, Z>(
        handle: cublasHandle_t, trans: cublasOperation_t, m: c_int, n: c_int, kl: c_int, ku: c_int,
        alpha: Const<T>, a: Const<T>, lda: c_int, x: Const<T>, incx: c_int, beta: Const<T>,
        y: Mut<T>, incy: c_int,
    ) {
        let widths = [size(kl)?, size(ku)?];
        let storage = Storage::Band(leading(lda, widths[0] + widths[1] + 1)?, widths);
        let a = Structured { shape: [size(m)?, size(n)?], ..call.square("A", a, n, storage, Symmetry::None)? };
        times_vector(call, handle, [alpha, beta], trans.applied_to(a)?, (x, incx), (y, incy))
    }

    queued fn symv_v2<S, D, C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, n: c_int, alpha: Const<T>, a: Const<T>,
        lda: c_int, x: Const<T>, incx: c_int, beta: Const<T>, y: Mut<T>, incy: c_int,
    ) {
        let a = call.square("A", a, n, full(n, lda)?, uplo.symmetric()?)?;
        times_vector(call, handle, [alpha, beta], a, (x, incx), (y, incy))
    }

    queued fn hemv_v2<C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, n: c_int, alpha: Const<T>, a: Const<T>,
        lda: c_int, x: Const<T>, incx: c_int, beta: Const<T>, y: Mut<T>, incy: c_int,
    ) {
        let a = call.square("A", a, n, full(n, lda)?, uplo.hermitian()?)?;
        times_vector(call, handle, [alpha, beta], a, (x, incx), (y, incy))
    }

    queued fn sbmv_v2<S, D>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, n: c_int, k: c_int, alpha: Const<T>,
        a: Const<T>, lda: c_int, x: Const<T>, incx: c_int, beta: Const<T>, y: Mut<T>, incy: c_int,
    ) {
        let a = call.square("A", a, n, uplo.band(k, lda)?, uplo.symmetric()?)?;
        times_vector(call, handle, [alpha, beta], a, (x, incx), (y, incy))
    }

    queued fn hbmv_v2<C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, n: c_int, k: c_int, alpha: Const<T>,
        a: Const<T>, lda: c_int, x: Const<T>, incx: c_int, beta: Const<T>, y: Mut<T>, incy: c_int,
    ) {
        let a = call.square("A", a, n, uplo.band(k, lda)?, uplo.hermitian()?)?;
        times_vector(call, handle, [alpha, beta], a, (x, incx), (y, incy))
    }

    queued fn spmv_v2<S, D>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, n: c_int, alpha: Const<T>, a: Const<T>,
        x: Const<T>, incx: c_int, beta: Const<T>, y: Mut<T>, incy: c_int,
    ) {
        let a = call.square("A", a, n, Storage::Packed, uplo.symmetric()?)?;
        times_vector(call, handle, [alpha, beta], a, (x, incx), (y, incy))
    }

    queued fn hpmv_v2<C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, n: c_int, alpha: Const<T>, a: Const<T>,
        x: Const<T>, incx: c_int, beta: Const<T>, y: Mut<T>, incy: c_int,
    ) {
        let a = call.square("A", a, n, Storage::Packed, uplo.hermitian()?)?;
        times_vector(call, handle, [alpha, beta], a, (x, incx), (y, incy))
    }

    queued fn trmv_v2<S, D, C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, trans: cublasOperation_t,
        diag: cublasDiagType_t, n: c_int, a: Const<T>, lda: c_int, x: Mut<T>, incx: c_int,
    ) {
        let a = call.square("A", a, n, full(n, lda)?, uplo.triangular(diag)?)?;
        let (a, x) = (trans.applied_to(a)?, call.vector("x", x, n, incx)?);
        begin(call, handle)?.run(|work| work.triangle_times_vector(a, x))
    }

    queued fn tbmv_v2<S, D, C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, trans: cublasOperation_t,
        diag: cublasDiagType_t, n: c_int, k: c_int, a: Const<T>, lda: c_int, x: Mut<T>, incx: c_int,
    ) {
        let a = call.square("A", a, n, uplo.band(k, lda)?, uplo.triangular(diag)?)?;
        let (a, x) = (trans.applied_to(a)?, call.vector("x", x, n, incx)?);
        begin(call, handle)?.run(|work| work.triangle_times_vector(a, x))
    }

    queued fn tpmv_v2<S, D, C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, trans: cublasOperation_t,
        diag: cublasDiagType_t, n: c_int, a: Const<T>, x: Mut<T>, incx: c_int,
    ) {
        let a = call.square("A", a, n, Storage::Packed, uplo.triangular(diag)?)?;
        let (a, x) = (trans.applied_to(a)?, call.vector("x", x, n, incx)?);
        begin(call, handle)?.run(|work| work.triangle_times_vector(a, x))
    }

    queued fn trsv_v2<S, D, C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, trans: cublasOperation_t,
        diag: cublasDiagType_t, n: c_int, a: Const<T>, lda: c_int, x: Mut<T>, incx: c_int,
    ) {
        let a = call.square("A", a, n, full(n, lda)?, uplo.triangular(diag)?)?;
        let (a, x) = (trans.applied_to(a)?, call.vector("x", x, n, incx)?);
        begin(call, handle)?.run(|work| work.solve_triangle(Scalar::ONE, a, x, 1))
    }

    queued fn tbsv_v2<S, D, C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, trans: cublasOperation_t,
        diag: cublasDiagType_t, n: c_int, k: c_int, a: Const<T>, lda: c_int, x: Mut<T>, incx: c_int,
    ) {
        let a = call.square("A", a, n, uplo.band(k, lda)?, uplo.triangular(diag)?)?;
        let (a, x) = (trans.applied_to(a)?, call.vector("x", x, n, incx)?);
        begin(call, handle)?.run(|work| work.solve_triangle(Scalar::ONE, a, x, 1))
    }

    queued fn tpsv_v2<S, D, C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, trans: cublasOperation_t,
        diag: cublasDiagType_t, n: c_int, a: Const<T>, x: Mut<T>, incx: c_int,
    ) {
        let a = call.square("A", a, n, Storage::Packed, uplo.triangular(diag)?)?;
        let (a, x) = (trans.applied_to(a)?, call.vector("x", x, n, incx)?);
        begin(call, handle)?.run(|work| work.solve_triangle(Scalar::ONE, a, x, 1))
    }

    queued fn syr_v2<S, D, C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, n: c_int, alpha: Const<T>, x: Const<T>,
        incx: c_int, a: Mut<T>, lda: c_int,
    ) {
        let a = call.square("A", a, n, full(n, lda)?, uplo.symmetric()?)?;
        add_outer(call, handle, alpha, call.vector("x", x, n, incx)?, None, a)
    }

    queued fn syr2_v2<S, D, C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, n: c_int, alpha: Const<T>, x: Const<T>,
        incx: c_int, y: Const<T>, incy: c_int, a: Mut<T>, lda: c_int,
    ) {
        let a = call.square("A", a, n, full(n, lda)?, uplo.symmetric()?)?;
        let (x, y) = (call.vector("x", x, n, incx)?, call.vector("y", y, n, incy)?);
        add_outer(call, handle, alpha, x, Some(y), a)
    }

    queued fn her_v2<C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, n: c_int, alpha: Const<Real>, x: Const<T>,
        incx: c_int, a: Mut<T>, lda: c_int,
    ) {
        let a = call.square("A", a, n, full(n, lda)?, uplo.hermitian()?)?;
        add_outer(call.with_real_factor(), handle, alpha, call.vector("x", x, n, incx)?, None, a)
    }

    queued fn her2_v2<C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, n: c_int, alpha: Const<T>, x: Const<T>,
        incx: c_int, y: Const<T>, incy: c_int, a: Mut<T>, lda: c_int,
    ) {
        let a = call.square("A", a, n, full(n, lda)?, uplo.hermitian()?)?;
        let (x, y) = (call.vector("x", x, n, incx)?, call.vector("y", y, n, incy)?);
        add_outer(call, handle, alpha, x, Some(y), a)
    }

    queued fn spr_v2<S, D>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, n: c_int, alpha: Const<T>, x: Const<T>,
        incx: c_int, a: Mut<T>,
    ) {
        let a = call.square("A", a, n, Storage::Packed, uplo.symmetric()?)?;
        add_outer(call, handle, alpha, call.vector("x", x, n, incx)?, None, a)
    }

    queued fn spr2_v2<S, D>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, n: c_int, alpha: Const<T>, x: Const<T>,
        incx: c_int, y: Const<T>, incy: c_int, a: Mut<T>,
    ) {
        let a = call.square("A", a, n, Storage::Packed, uplo.symmetric()?)?;
        let (x, y) = (call.vector("x", x, n, incx)?, call.vector("y", y, n, incy)?);
        add_outer(call, handle, alpha, x, Some(y), a)
    }

    queued fn hpr_v2<C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, n: c_int, alpha: Const<Real>, x: Const<T>,
        incx: c_int, a: Mut<T>,
    ) {
        let a = call.square("A", a, n, Storage::Packed, uplo.hermitian()?)?;
        add_outer(call.with_real_factor(), handle, alpha, call.vector("x", x, n, incx)?, None, a)
    }

    queued fn hpr2_v2<C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, n: c_int, alpha: Const<T>, x: Const<T>,
        incx: c_int, y: Const<T>, incy: c_int, a: Mut<T>,
    ) {
        let a = call.square("A", a, n, Storage::Packed, uplo.hermitian()?)?;
        let (x, y) = (call.vector("x", x, n, incx)?, call.vector("y", y, n, incy)?);
        add_outer(call, handle, alpha, x, Some(y), a)
    }

    queued fn ger_v2<S, D>(
        handle: cublasHandle_t, m: c_int, n: c_int, alpha: Const<T>, x: Const<T>, incx: c_int,
        y: Const<T>, incy: c_int, a: Mut<T>, lda: c_int,
    ) {
        let (x, y) = (call.vector("x", x, m, incx)?, call.vector("y", y, n, incy)?);
        add_general_outer(call, handle, alpha, x, y, at(a, lda))
    }

    queued fn geru_v2<C, Z>(
        handle: cublasHandle_t, m: c_int, n: c_int, alpha: Const<T>, x: Const<T>, incx: c_int,
        y: Const<T>, incy: c_int, a: Mut<T>, lda: c_int,
    ) {
        ger_v2(call, handle, m, n, alpha, x, incx, y, incy, a, lda)
    }

    queued fn gerc_v2<C, Z>(
        handle: cublasHandle_t, m: c_int, n: c_int, alpha: Const<T>, x: Const<T>, incx: c_int,
        y: Const<T>, incy: c_int, a: Mut<T>, lda: c_int,
    ) {
        let (x, y) = (call.vector("x", x, m, incx)?, call.vector("y", y, n, incy)?);
        add_general_outer(call, handle, alpha, x, y.conjugated(true), at(a, lda))
    }
}
