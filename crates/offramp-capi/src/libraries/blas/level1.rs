//! Level 1: vectors.

use offramp_libraries::blas::Extreme;

use super::prelude::*;

/// A vector that counts as empty unless its step is positive.
fn forwards(call: Call, x: Address, n: c_int, incx: c_int) -> Matrix {
    call.any_vector("x", x, if incx > 0 { n } else { 0 }, incx)
}

/// # Safety
/// As for a call's body.
unsafe fn reduce(
    call: Call,
    handle: cublasHandle_t,
    result: Address,
    format: Format,
    add: impl FnOnce(&mut offramp_libraries::Work, Matrix),
) -> Result {
    let mut it = begin(call, handle)?;
    // SAFETY: the contract is the same.
    unsafe {
        it.results("result", result, format, 1).and_then(|result| it.run(|work| add(work, result)))
    }
}

library_calls! { BLAS, call;
    queued fn axpy_v2<S, D, C, Z>(
        handle: cublasHandle_t, n: c_int, alpha: Const<T>, x: Const<T>, incx: c_int, y: Mut<T>,
        incy: c_int,
    ) {
        let it = begin(call, handle)?;
        let (x, y) = (call.any_vector("x", x, n, incx), call.any_vector("y", y, n, incy));
        let alpha = it.alpha(alpha)?;
        it.run(|work| work.axpy(alpha, x, y))
    }

    queued fn scal_v2<S, D, C, Z, Cs, Zd>(
        handle: cublasHandle_t, n: c_int, alpha: Const<Factor>, x: Mut<T>, incx: c_int,
    ) {
        let it = begin(call, handle)?;
        let alpha = it.alpha(alpha)?;
        it.run(|work| work.scal(alpha, forwards(call, x, n, incx)))
    }

    queued fn copy_v2<S, D, C, Z>(
        handle: cublasHandle_t, n: c_int, x: Const<T>, incx: c_int, y: Mut<T>, incy: c_int,
    ) {
        let (x, y) = (call.any_vector("x", x, n, incx), call.any_vector("y", y, n, incy));
        begin(call, handle)?.run(|work| work.copy(x, y))
    }

    queued fn swap_v2<S, D, C, Z>(
        handle: cublasHandle_t, n: c_int, x: Mut<T>, incx: c_int, y: Mut<T>, incy: c_int,
    ) {
        let (x, y) = (call.any_vector("x", x, n, incx), call.any_vector("y", y, n, incy));
        begin(call, handle)?.run(|work| work.swap(x, y))
    }

    queued fn dot_v2<S, D>(
        handle: cublasHandle_t, n: c_int, x: Const<T>, incx: c_int, y: Const<T>, incy: c_int,
        result: Mut<T>,
    ) {
        let (x, y) = (call.any_vector("x", x, n, incx), call.any_vector("y", y, n, incy));
        reduce(call, handle, result, call.format, |work, result| work.dot(x, y, result))
    }

    queued fn dotu_v2<C, Z>(
        handle: cublasHandle_t, n: c_int, x: Const<T>, incx: c_int, y: Const<T>, incy: c_int,
        result: Mut<T>,
    ) {
        dot_v2(call, handle, n, x, incx, y, incy, result)
    }

    queued fn dotc_v2<C, Z>(
        handle: cublasHandle_t, n: c_int, x: Const<T>, incx: c_int, y: Const<T>, incy: c_int,
        result: Mut<T>,
    ) {
        let (x, y) = (call.any_vector("x", x, n, incx), call.any_vector("y", y, n, incy));
        reduce(call, handle, result, call.format, |work, result| work.dot(x.conjugated(true), y, result))
    }

    queued fn nrm2_v2<S, D, Sc, Dz>(
        handle: cublasHandle_t, n: c_int, x: Const<T>, incx: c_int, result: Mut<Real>,
    ) {
        let x = forwards(call, x, n, incx);
        reduce(call, handle, result, call.format.real(), |work, result| work.nrm2(x, result))
    }

    queued fn asum_v2<S, D, Sc, Dz>(
        handle: cublasHandle_t, n: c_int, x: Const<T>, incx: c_int, result: Mut<Real>,
    ) {
        let x = forwards(call, x, n, incx);
        reduce(call, handle, result, call.format.real(), |work, result| work.asum(x, result))
    }

    queued fn amax_v2<Is, Id, Ic, Iz>(
        handle: cublasHandle_t, n: c_int, x: Const<T>, incx: c_int, result: Mut<c_int>,
    ) {
        let x = forwards(call, x, n, incx);
        reduce(call, handle, result, Format::I32, |work, to| work.index_of(Extreme::Greatest, x, to))
    }

    queued fn amin_v2<Is, Id, Ic, Iz>(
        handle: cublasHandle_t, n: c_int, x: Const<T>, incx: c_int, result: Mut<c_int>,
    ) {
        let x = forwards(call, x, n, incx);
        reduce(call, handle, result, Format::I32, |work, to| work.index_of(Extreme::Least, x, to))
    }

    queued fn rot_v2<S, D, C, Z, Cs, Zd>(
        handle: cublasHandle_t, n: c_int, x: Mut<T>, incx: c_int, y: Mut<T>, incy: c_int,
        c: Const<Real>, s: Const<Factor>,
    ) {
        let it = begin(call, handle)?;
        let (x, y) = (call.any_vector("x", x, n, incx), call.any_vector("y", y, n, incy));
        let (c, s) = (it.scalar("c", c, call.format.real())?, it.scalar("s", s, call.factor)?);
        it.run(|work| work.rot(x, y, c, s))
    }

    queued fn rotg_v2<S, D, C, Z>(
        handle: cublasHandle_t, a: Mut<T>, b: Mut<T>, c: Mut<Real>, s: Mut<T>,
    ) {
        let (mut it, format) = (begin(call, handle)?, call.format);
        let (a, b) = (it.results("a", a, format, 1)?, it.results("b", b, format, 1)?);
        let (c, s) = (it.results("c", c, format.real(), 1)?, it.results("s", s, format, 1)?);
        it.run(|work| work.rotg(a, b, c, s))
    }

    queued fn rotm_v2<S, D>(
        handle: cublasHandle_t, n: c_int, x: Mut<T>, incx: c_int, y: Mut<T>, incy: c_int,
        param: Const<T>,
    ) {
        let (it, mut values) = (begin(call, handle)?, [0.0; 5]);
        let (x, y) = (call.any_vector("x", x, n, incx), call.any_vector("y", y, n, incy));
        for (index, value) in values.iter_mut().enumerate() {
            let address = param.wrapping_add((index * call.format.bytes()) as u64);
            if let Scalar::Value(number) = it.scalar("param", address, call.format)? {
                *value = number.re;
            }
        }
        let param = if it.scalars_on_device { Err(call.vector("param", param, 5, 1)?) } else { Ok(values) };
        it.run(|work| work.rotm(x, y, param))
    }

    queued fn rotmg_v2<S, D>(
        handle: cublasHandle_t, d1: Mut<T>, d2: Mut<T>, x1: Mut<T>, y1: Const<T>, param: Mut<T>,
    ) {
        let (mut it, format) = (begin(call, handle)?, call.format);
        let changed = [it.results("d1", d1, format, 1)?, it.results("d2", d2, format, 1)?, it.results("x1", x1, format, 1)?];
        let (y1, param) = (it.scalar("y1", y1, format)?, it.results("param", param, format, 5)?);
        it.run(|work| work.rotmg(changed, y1, param))
    }
}
