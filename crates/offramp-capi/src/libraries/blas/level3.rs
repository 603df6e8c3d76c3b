//! Level 3 but for general products, and the routines that only cuBLAS has for whole matrices.

use super::prelude::*;

/// A matrix of this shape. A product from the right is the transpose of one from the left.
fn turned(
    call: Call,
    side: cublasSideMode_t,
    name: &'static str,
    given: Given,
    shape: [c_int; 2],
) -> Result<Matrix> {
    let matrix = call.matrix(name, given, shape)?;
    Ok(if side.is_left()? { matrix } else { matrix.transposed() })
}

/// The square `a`, and `b` of this shape, such that `a` is on the left.
pub fn on_the_left(
    call: Call,
    side: cublasSideMode_t,
    symmetry: Symmetry,
    trans: cublasOperation_t,
    shape: [c_int; 2],
    a: Given,
    b: Given,
) -> Result<(Structured, Matrix)> {
    let (is_left, b) = (side.is_left()?, turned(call, side, "B", b, shape)?);
    let order = shape[usize::from(!is_left)];
    let a = trans.applied_to(Structured {
        place: a.0,
        ..call.square("A", 0, order, full(order, a.1)?, symmetry)?
    })?;
    Ok((if is_left { a } else { a.transposed() }, b))
}

/// # Safety
/// As for a call's body.
unsafe fn update_rank(
    it: Submission,
    trans: cublasOperation_t,
    shape: [c_int; 2],
    [alpha, beta]: [Address; 2],
    [a, b]: [Given; 2],
    is_mirrored: bool,
    c: Structured,
) -> Result {
    let (format, is_hermitian) = (it.call.format, matches!(c.symmetry, Symmetry::Hermitian(_)));
    require(!format.is_complex() || trans != if is_hermitian { CUBLAS_OP_T } else { CUBLAS_OP_C })?;
    let (a, b) = (trans.matrix("A", a, format, shape)?, trans.matrix("B", b, format, shape)?);
    // SAFETY: the contract is the same.
    unsafe {
        let (alpha, beta) = (
            it.alpha(alpha)?,
            it.scalar("beta", beta, if is_hermitian { format.real() } else { format })?,
        );
        it.run(|work| work.rank_update(RankUpdate { alpha, a, b, is_mirrored, beta, c }))
    }
}

library_calls! { BLAS, call;
    queued fn symm_v2<S, D, C, Z>(
        handle: cublasHandle_t, side: cublasSideMode_t, uplo: cublasFillMode_t, m: c_int, n: c_int,
        alpha: Const<T>, a: Const<T>, lda: c_int, b: Const<T>, ldb: c_int, beta: Const<T>,
        c: Mut<T>, ldc: c_int,
    ) {
        let it = begin(call, handle)?;
        let (a, b) = on_the_left(call, side, uplo.symmetric()?, CUBLAS_OP_N, [m, n], at(a, lda), at(b, ldb))?;
        let (c, (alpha, beta)) = (turned(call, side, "C", at(c, ldc), [m, n])?, it.alpha_and_beta(alpha, beta)?);
        it.run(|work| work.structured_times_matrix(alpha, a, b, beta, c))
    }

    queued fn hemm_v2<C, Z>(
        handle: cublasHandle_t, side: cublasSideMode_t, uplo: cublasFillMode_t, m: c_int, n: c_int,
        alpha: Const<T>, a: Const<T>, lda: c_int, b: Const<T>, ldb: c_int, beta: Const<T>,
        c: Mut<T>, ldc: c_int,
    ) {
        let it = begin(call, handle)?;
        let (a, b) = on_the_left(call, side, uplo.hermitian()?, CUBLAS_OP_N, [m, n], at(a, lda), at(b, ldb))?;
        let (c, (alpha, beta)) = (turned(call, side, "C", at(c, ldc), [m, n])?, it.alpha_and_beta(alpha, beta)?);
        it.run(|work| work.structured_times_matrix(alpha, a, b, beta, c))
    }

    queued fn syrk_v2<S, D, C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, trans: cublasOperation_t, n: c_int,
        k: c_int, alpha: Const<T>, a: Const<T>, lda: c_int, beta: Const<T>, c: Mut<T>, ldc: c_int,
    ) {
        let c = call.square("C", c, n, full(n, ldc)?, uplo.symmetric()?)?;
        let it = begin(call, handle)?;
        update_rank(it, trans, [n, k], [alpha, beta], [at(a, lda); 2], false, c)
    }

    queued fn herk_v2<C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, trans: cublasOperation_t, n: c_int,
        k: c_int, alpha: Const<Real>, a: Const<T>, lda: c_int, beta: Const<Real>, c: Mut<T>,
        ldc: c_int,
    ) {
        let c = call.square("C", c, n, full(n, ldc)?, uplo.hermitian()?)?;
        let it = begin(call.with_real_factor(), handle)?;
        update_rank(it, trans, [n, k], [alpha, beta], [at(a, lda); 2], false, c)
    }

    queued fn syr2k_v2<S, D, C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, trans: cublasOperation_t, n: c_int,
        k: c_int, alpha: Const<T>, a: Const<T>, lda: c_int, b: Const<T>, ldb: c_int, beta: Const<T>,
        c: Mut<T>, ldc: c_int,
    ) {
        let c = call.square("C", c, n, full(n, ldc)?, uplo.symmetric()?)?;
        let it = begin(call, handle)?;
        update_rank(it, trans, [n, k], [alpha, beta], [at(a, lda), at(b, ldb)], true, c)
    }

    queued fn her2k_v2<C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, trans: cublasOperation_t, n: c_int,
        k: c_int, alpha: Const<T>, a: Const<T>, lda: c_int, b: Const<T>, ldb: c_int,
        beta: Const<Real>, c: Mut<T>, ldc: c_int,
    ) {
        let c = call.square("C", c, n, full(n, ldc)?, uplo.hermitian()?)?;
        let it = begin(call, handle)?;
        update_rank(it, trans, [n, k], [alpha, beta], [at(a, lda), at(b, ldb)], true, c)
    }

    queued fn syrkx<S, D, C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, trans: cublasOperation_t, n: c_int,
        k: c_int, alpha: Const<T>, a: Const<T>, lda: c_int, b: Const<T>, ldb: c_int, beta: Const<T>,
        c: Mut<T>, ldc: c_int,
    ) {
        let c = call.square("C", c, n, full(n, ldc)?, uplo.symmetric()?)?;
        let it = begin(call, handle)?;
        update_rank(it, trans, [n, k], [alpha, beta], [at(a, lda), at(b, ldb)], false, c)
    }

    queued fn herkx<C, Z>(
        handle: cublasHandle_t, uplo: cublasFillMode_t, trans: cublasOperation_t, n: c_int,
        k: c_int, alpha: Const<T>, a: Const<T>, lda: c_int, b: Const<T>, ldb: c_int,
        beta: Const<Real>, c: Mut<T>, ldc: c_int,
    ) {
        let c = call.square("C", c, n, full(n, ldc)?, uplo.hermitian()?)?;
        let it = begin(call, handle)?;
        update_rank(it, trans, [n, k], [alpha, beta], [at(a, lda), at(b, ldb)], false, c)
    }

    /// Unlike BLAS's, it writes to `c`, which may be `b`.
    queued fn trmm_v2<S, D, C, Z>(
        handle: cublasHandle_t, side: cublasSideMode_t, uplo: cublasFillMode_t,
        trans: cublasOperation_t, diag: cublasDiagType_t, m: c_int, n: c_int, alpha: Const<T>,
        a: Const<T>, lda: c_int, b: Const<T>, ldb: c_int, c: Mut<T>, ldc: c_int,
    ) {
        let it = begin(call, handle)?;
        let (a, b) = on_the_left(call, side, uplo.triangular(diag)?, trans, [m, n], at(a, lda), at(b, ldb))?;
        let (c, alpha) = (turned(call, side, "C", at(c, ldc), [m, n])?, it.alpha(alpha)?);
        it.run(|work| work.structured_times_matrix(alpha, a, b, Scalar::ZERO, c))
    }

    queued fn trsm_v2<S, D, C, Z>(
        handle: cublasHandle_t, side: cublasSideMode_t, uplo: cublasFillMode_t,
        trans: cublasOperation_t, diag: cublasDiagType_t, m: c_int, n: c_int, alpha: Const<T>,
        a: Const<T>, lda: c_int, b: Mut<T>, ldb: c_int,
    ) {
        let it = begin(call, handle)?;
        let (a, b) = on_the_left(call, side, uplo.triangular(diag)?, trans, [m, n], at(a, lda), at(b, ldb))?;
        let alpha = it.alpha(alpha)?;
        it.run(|work| work.solve_triangle(alpha, a, b, 1))
    }

    queued fn geam<S, D, C, Z>(
        handle: cublasHandle_t, transa: cublasOperation_t, transb: cublasOperation_t, m: c_int,
        n: c_int, alpha: Const<T>, a: Const<T>, lda: c_int, beta: Const<T>, b: Const<T>, ldb: c_int,
        c: Mut<T>, ldc: c_int,
    ) {
        let it = begin(call, handle)?;
        let (alpha, beta) = it.alpha_and_beta(alpha, beta)?;
        let lies_as_c = |address, trans, leading| address != c || c == 0 || trans == CUBLAS_OP_N && leading == ldc;
        require(lies_as_c(a, transa, lda) && lies_as_c(b, transb, ldb))?;
        let a = transa.matrix("A", at(a, lda), call.format, [m, n])?;
        let b = transb.matrix("B", at(b, ldb), call.format, [m, n])?;
        let c = call.matrix("C", at(c, ldc), [m, n])?;
        it.run(|work| work.geam(alpha, a, beta, b, c))
    }

    queued fn dgmm<S, D, C, Z>(
        handle: cublasHandle_t, side: cublasSideMode_t, m: c_int, n: c_int, a: Const<T>, lda: c_int,
        x: Const<T>, incx: c_int, c: Mut<T>, ldc: c_int,
    ) {
        let (it, is_left) = (begin(call, handle)?, side.is_left()?);
        let (a, c) = (call.matrix("A", at(a, lda), [m, n])?, call.matrix("C", at(c, ldc), [m, n])?);
        let x = call.any_vector("x", x, if is_left { m } else { n }, incx);
        let diagonal = Matrix { shape: a.shape, ..if is_left { x } else { x.transposed() } };
        it.run(|work| work.multiply_elements(a, diagonal, c))
    }
}
