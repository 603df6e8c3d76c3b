//! Batches of systems of equations.

use super::level3::on_the_left;
use super::prelude::*;

/// So many integers for each matrix of a batch.
fn integers(name: &'static str, address: Address, each: c_int) -> Result<Matrix> {
    Ok(Matrix::new(
        name,
        strided(address, each.into(), Format::I32)?,
        Format::I32,
        [size(each)?, 1],
        0,
    ))
}

/// Null means that there is no pivoting.
fn pivots(address: Address, n: c_int) -> Result<Matrix> {
    integers("PivotArray", address, if address == 0 { 0 } else { n })
}

/// Empty matrices leave nothing to do, nor any status to give.
fn batch(count: c_int, n: c_int) -> Result<usize> {
    Ok(size(count)? * size(n.min(1))?)
}

library_calls! { BLAS, call;
    queued fn trsmBatched<S, D, C, Z>(
        handle: cublasHandle_t, side: cublasSideMode_t, uplo: cublasFillMode_t,
        trans: cublasOperation_t, diag: cublasDiagType_t, m: c_int, n: c_int, alpha: Const<T>,
        a: ConstTable<T>, lda: c_int, b: MutTable<T>, ldb: c_int, count: c_int,
    ) {
        let (it, a, b) = (begin(call, handle)?, (Place::Table(a), lda), (Place::Table(b), ldb));
        let (a, b) = on_the_left(call, side, uplo.triangular(diag)?, trans, [m, n], a, b)?;
        let (alpha, count) = (it.alpha(alpha)?, size(count)?);
        it.run(|work| work.solve_triangle(alpha, a, b, count))
    }

    queued fn getrfBatched<S, D, C, Z>(
        handle: cublasHandle_t, n: c_int, a: MutTable<T>, lda: c_int, pivot: Mut<c_int>,
        info: Mut<c_int>, count: c_int,
    ) {
        let (it, a) = (begin(call, handle)?, call.matrix("Aarray", (Place::Table(a), lda), [n, n])?);
        let (pivots, info, count) = (pivots(pivot, n)?, integers("infoArray", info, 1)?, batch(count, n)?);
        it.run(|work| work.getrf(a, pivots, info, count))
    }

    queued fn getriBatched<S, D, C, Z>(
        handle: cublasHandle_t, n: c_int, a: ConstTable<T>, lda: c_int, pivot: Const<c_int>,
        c: MutTable<T>, ldc: c_int, info: Mut<c_int>, count: c_int,
    ) {
        let (it, a) = (begin(call, handle)?, call.matrix("Aarray", (Place::Table(a), lda), [n, n])?);
        let c = call.matrix("Carray", (Place::Table(c), ldc), [n, n])?;
        let (pivots, info, count) = (pivots(pivot, n)?, integers("infoArray", info, 1)?, batch(count, n)?);
        it.run(|work| work.invert(a, Some(pivots), c, info, count))
    }

    queued fn matinvBatched<S, D, C, Z>(
        handle: cublasHandle_t, n: c_int, a: ConstTable<T>, lda: c_int, c: MutTable<T>, ldc: c_int,
        info: Mut<c_int>, count: c_int,
    ) {
        let (it, a) = (begin(call, handle)?, call.matrix("A", (Place::Table(a), lda), [n, n])?);
        require(n <= 32)?;
        let c = call.matrix("Ainv", (Place::Table(c), ldc), [n, n])?;
        let (info, count) = (integers("info", info, 1)?, batch(count, n)?);
        it.run(|work| work.invert(a, None, c, info, count))
    }

    queued fn getrsBatched<S, D, C, Z>(
        handle: cublasHandle_t, trans: cublasOperation_t, n: c_int, nrhs: c_int, a: ConstTable<T>,
        lda: c_int, pivot: Const<c_int>, b: MutTable<T>, ldb: c_int, info: Out<c_int>, count: c_int,
    ) {
        let it = begin(call, handle)?;
        // Its `info` is the host's, and numbers a bad argument as LAPACK does.
        let faults = [(1, trans.effects().is_err()), (2, n < 0), (3, nrhs < 0), (5, lda < n.max(1)), (8, ldb < n.max(1))];
        info.set(faults.into_iter().find(|(_, is_bad)| *is_bad).map_or(0, |(place, _)| -place))?;
        let a = trans.matrix("Aarray", (Place::Table(a), lda), call.format, [n, n])?;
        let b = call.matrix("Barray", (Place::Table(b), ldb), [n, nrhs])?;
        let (pivots, count) = (pivots(pivot, n)?, batch(count, n)?);
        it.run(|work| work.getrs(a, trans != CUBLAS_OP_N, pivots, b, count))
    }
}
