// The math functions under their public names: `sinf`, and `sin` for each arithmetic type.
#pragma once

#include "../host_defines.h"
#include "bessel.h"
#include "error_function.h"
#include "exact.h"
#include "exponential.h"
#include "gamma.h"
#include "hyperbolic.h"
#include "intrinsics.h"
#include "roots.h"
#include "trigonometric.h"

namespace __offramp_math {

// Fast math overloads the templates for `float`. What is defined above keeps the accurate ones.
#ifdef __USE_FAST_MATH__
__OFFRAMP_DEVICE float sin(float x) { return __sinf(x); }
__OFFRAMP_DEVICE float cos(float x) { return __cosf(x); }
__OFFRAMP_DEVICE float tan(float x) { return __tanf(x); }
__OFFRAMP_DEVICE void sincos(float x, float* sine, float* cosine) { __sincosf(x, sine, cosine); }
__OFFRAMP_DEVICE float log(float x) { return __logf(x); }
__OFFRAMP_DEVICE float log2(float x) { return __log2f(x); }
__OFFRAMP_DEVICE float log10(float x) { return __log10f(x); }
__OFFRAMP_DEVICE float exp(float x) { return __expf(x); }
__OFFRAMP_DEVICE float exp10(float x) { return __exp10f(x); }
__OFFRAMP_DEVICE float pow(float x, float y) {
    return __builtin_constant_p(y) && y == 2 ? x * x : __powf(x, y);
}
#endif

template <class... _Types>
struct all_arithmetic {
    static constexpr bool value = true;
};

template <class _First, class... _Rest>
struct all_arithmetic<_First, _Rest...> {
    static constexpr bool value = __is_arithmetic(_First) && all_arithmetic<_Rest...>::value;
};

template <bool>
struct require {};

template <>
struct require<true> {
    using type = int;
};

template <class... _Types>
using if_arithmetic = typename require<all_arithmetic<_Types...>::value>::type;

}  // namespace __offramp_math

// Each shape of function, as `shape(qualifiers, public name, own name, type)`.
#define __OFFRAMP_MATH_X(head, name, own, _Fp) \
    head _Fp name(_Fp x) { return __offramp_math::own(x); }
#define __OFFRAMP_MATH_XY(head, name, own, _Fp) \
    head _Fp name(_Fp x, _Fp y) { return __offramp_math::own(x, y); }
#define __OFFRAMP_MATH_XYZ(head, name, own, _Fp) \
    head _Fp name(_Fp x, _Fp y, _Fp z) { return __offramp_math::own(x, y, z); }
#define __OFFRAMP_MATH_XYZW(head, name, own, _Fp) \
    head _Fp name(_Fp x, _Fp y, _Fp z, _Fp w) { return __offramp_math::own(x, y, z, w); }
#define __OFFRAMP_MATH_TO_INTEGER(head, name, own, _Fp) \
    head decltype(__offramp_math::own(_Fp())) name(_Fp x) { return __offramp_math::own(x); }
#define __OFFRAMP_MATH_TO_TWO(head, name, own, _Fp) \
    head void name(_Fp x, _Fp* sine, _Fp* cosine) { __offramp_math::own(x, sine, cosine); }
#define __OFFRAMP_MATH_ORDER(head, name, own, _Fp) \
    head _Fp name(int n, _Fp x) { return __offramp_math::own(n, x); }
#define __OFFRAMP_MATH_ARRAY(head, name, own, _Fp) \
    head _Fp name(int count, const _Fp* values) { return __offramp_math::own(count, values); }
#define __OFFRAMP_MATH_X_INT(head, name, own, _Fp) \
    head _Fp name(_Fp x, int n) { return __offramp_math::own(x, n); }
#define __OFFRAMP_MATH_X_LONG(head, name, own, _Fp) \
    head _Fp name(_Fp x, long n) { return __offramp_math::own(x, n); }
#define __OFFRAMP_MATH_FREXP(head, name, own, _Fp) \
    head _Fp name(_Fp x, int* exponent) { return __offramp_math::own(x, exponent); }
#define __OFFRAMP_MATH_MODF(head, name, own, _Fp) \
    head _Fp name(_Fp x, _Fp* whole) { return __offramp_math::own(x, whole); }
#define __OFFRAMP_MATH_REMQUO(head, name, own, _Fp) \
    head _Fp name(_Fp x, _Fp y, int* quotient) { return __offramp_math::own(x, y, quotient); }

#define __OFFRAMP_MATH_OVERLOADS(head, shape, name)    \
    __OFFRAMP_MATH_##shape(head, name##f, name, float) \
    __OFFRAMP_MATH_##shape(head, name, name, float)    \
    __OFFRAMP_MATH_##shape(head, name, name, double)

// Integer and mixed arguments become doubles, as in the C++ library. These templates have the same
// form as the library's, so that only the side that they run on decides between them.
#define __OFFRAMP_MATH_PROMOTE_1(name, result)                 \
    template <class _X, __offramp_math::if_arithmetic<_X> = 0> \
    __OFFRAMP_DEVICE result name(_X x) {                       \
        return name(double(x));                                \
    }
#define __OFFRAMP_MATH_PROMOTE_X(name) __OFFRAMP_MATH_PROMOTE_1(name, double)
#define __OFFRAMP_MATH_PROMOTE_TO_INTEGER(name) \
    __OFFRAMP_MATH_PROMOTE_1(name, decltype(__offramp_math::name(0.0)))
#define __OFFRAMP_MATH_PROMOTE_XY(name)                                      \
    template <class _X, class _Y, __offramp_math::if_arithmetic<_X, _Y> = 0> \
    __OFFRAMP_DEVICE double name(_X x, _Y y) {                               \
        return name(double(x), double(y));                                   \
    }
#define __OFFRAMP_MATH_PROMOTE_XYZ(name)                                                   \
    template <class _X, class _Y, class _Z, __offramp_math::if_arithmetic<_X, _Y, _Z> = 0> \
    __OFFRAMP_DEVICE double name(_X x, _Y y, _Z z) {                                       \
        return name(double(x), double(y), double(z));                                      \
    }
#define __OFFRAMP_MATH_PROMOTE_FIRST(name, _Second)            \
    template <class _X, __offramp_math::if_arithmetic<_X> = 0> \
    __OFFRAMP_DEVICE double name(_X x, _Second second) {       \
        return name(double(x), second);                        \
    }
#define __OFFRAMP_MATH_PROMOTE_X_INT(name) __OFFRAMP_MATH_PROMOTE_FIRST(name, int)
#define __OFFRAMP_MATH_PROMOTE_X_LONG(name) __OFFRAMP_MATH_PROMOTE_FIRST(name, long)
#define __OFFRAMP_MATH_PROMOTE_FREXP(name) __OFFRAMP_MATH_PROMOTE_FIRST(name, int*)
#define __OFFRAMP_MATH_PROMOTE_REMQUO(name)                                  \
    template <class _X, class _Y, __offramp_math::if_arithmetic<_X, _Y> = 0> \
    __OFFRAMP_DEVICE double name(_X x, _Y y, int* n) {                       \
        return name(double(x), double(y), n);                                \
    }
#define __OFFRAMP_MATH_PROMOTE_ORDER(name)                     \
    template <class _X, __offramp_math::if_arithmetic<_X> = 0> \
    __OFFRAMP_DEVICE double name(int n, _X x) {                \
        return name(n, double(x));                             \
    }
#define __OFFRAMP_MATH_PROMOTE_XYZW(name)
#define __OFFRAMP_MATH_PROMOTE_TO_TWO(name)
#define __OFFRAMP_MATH_PROMOTE_ARRAY(name)
#define __OFFRAMP_MATH_PROMOTE_MODF(name)

// As a template, a host function gives way to one that the C library or the program defines.
#define __OFFRAMP_MATH_HOST template <int = 0> inline

// For the device. The host has the C library's, if any.
#define __OFFRAMP_MATH_ON_DEVICE(shape, name) \
    __OFFRAMP_MATH_OVERLOADS(__OFFRAMP_DEVICE, shape, name) __OFFRAMP_MATH_PROMOTE_##shape(name)
// Likewise, and usable in constant expressions as the C++ library's are.
#define __OFFRAMP_MATH_CONSTANT(shape, name)                          \
    __OFFRAMP_MATH_OVERLOADS(__OFFRAMP_DEVICE constexpr, shape, name) \
    __OFFRAMP_MATH_PROMOTE_##shape(name)
// CUDA's own, which it gives to the host too.
#define __OFFRAMP_MATH_ON_BOTH(shape, name) \
    __OFFRAMP_MATH_ON_DEVICE(shape, name) __OFFRAMP_MATH_OVERLOADS(__OFFRAMP_MATH_HOST, shape, name)

__OFFRAMP_MATH_CONSTANT(X, fabs)
__OFFRAMP_MATH_CONSTANT(XY, copysign)
__OFFRAMP_MATH_CONSTANT(XY, fmin)
__OFFRAMP_MATH_CONSTANT(XY, fmax)
__OFFRAMP_MATH_ON_DEVICE(XY, fdim)
__OFFRAMP_MATH_ON_DEVICE(XYZ, fma)

__OFFRAMP_MATH_ON_DEVICE(X, ceil)
__OFFRAMP_MATH_ON_DEVICE(X, floor)
__OFFRAMP_MATH_ON_DEVICE(X, trunc)
__OFFRAMP_MATH_ON_DEVICE(X, round)
__OFFRAMP_MATH_ON_DEVICE(X, rint)
__OFFRAMP_MATH_ON_DEVICE(X, nearbyint)
__OFFRAMP_MATH_ON_DEVICE(TO_INTEGER, lrint)
__OFFRAMP_MATH_ON_DEVICE(TO_INTEGER, llrint)
__OFFRAMP_MATH_ON_DEVICE(TO_INTEGER, lround)
__OFFRAMP_MATH_ON_DEVICE(TO_INTEGER, llround)
__OFFRAMP_MATH_ON_DEVICE(MODF, modf)
__OFFRAMP_MATH_ON_DEVICE(XY, fmod)
__OFFRAMP_MATH_ON_DEVICE(XY, remainder)
__OFFRAMP_MATH_ON_DEVICE(REMQUO, remquo)

__OFFRAMP_MATH_ON_DEVICE(FREXP, frexp)
__OFFRAMP_MATH_ON_DEVICE(X, logb)
__OFFRAMP_MATH_ON_DEVICE(TO_INTEGER, ilogb)
__OFFRAMP_MATH_ON_DEVICE(X_INT, ldexp)
__OFFRAMP_MATH_ON_DEVICE(X_INT, scalbn)
__OFFRAMP_MATH_ON_DEVICE(X_LONG, scalbln)
__OFFRAMP_MATH_ON_DEVICE(XY, nextafter)

__OFFRAMP_MATH_ON_DEVICE(X, sqrt)
__OFFRAMP_MATH_ON_BOTH(X, rsqrt)
__OFFRAMP_MATH_ON_DEVICE(X, cbrt)
__OFFRAMP_MATH_ON_BOTH(X, rcbrt)
__OFFRAMP_MATH_ON_DEVICE(XY, hypot)
__OFFRAMP_MATH_ON_DEVICE(XY, rhypot)
__OFFRAMP_MATH_ON_DEVICE(XYZ, norm3d)
__OFFRAMP_MATH_ON_DEVICE(XYZ, rnorm3d)
__OFFRAMP_MATH_ON_DEVICE(XYZW, norm4d)
__OFFRAMP_MATH_ON_DEVICE(XYZW, rnorm4d)
__OFFRAMP_MATH_ON_DEVICE(ARRAY, norm)
__OFFRAMP_MATH_ON_DEVICE(ARRAY, rnorm)

__OFFRAMP_MATH_ON_DEVICE(X, exp)
__OFFRAMP_MATH_ON_DEVICE(X, exp2)
__OFFRAMP_MATH_ON_DEVICE(X, exp10)
__OFFRAMP_MATH_ON_DEVICE(X, expm1)
__OFFRAMP_MATH_ON_DEVICE(X, log)
__OFFRAMP_MATH_ON_DEVICE(X, log2)
__OFFRAMP_MATH_ON_DEVICE(X, log10)
__OFFRAMP_MATH_ON_DEVICE(X, log1p)
__OFFRAMP_MATH_ON_DEVICE(XY, pow)

__OFFRAMP_MATH_ON_DEVICE(X, sin)
__OFFRAMP_MATH_ON_DEVICE(X, cos)
__OFFRAMP_MATH_ON_DEVICE(X, tan)
__OFFRAMP_MATH_ON_DEVICE(TO_TWO, sincos)
__OFFRAMP_MATH_ON_BOTH(X, sinpi)
__OFFRAMP_MATH_ON_BOTH(X, cospi)
__OFFRAMP_MATH_ON_BOTH(TO_TWO, sincospi)
__OFFRAMP_MATH_ON_DEVICE(X, asin)
__OFFRAMP_MATH_ON_DEVICE(X, acos)
__OFFRAMP_MATH_ON_DEVICE(X, atan)
__OFFRAMP_MATH_ON_DEVICE(XY, atan2)

__OFFRAMP_MATH_ON_DEVICE(X, sinh)
__OFFRAMP_MATH_ON_DEVICE(X, cosh)
__OFFRAMP_MATH_ON_DEVICE(X, tanh)
__OFFRAMP_MATH_ON_DEVICE(X, asinh)
__OFFRAMP_MATH_ON_DEVICE(X, acosh)
__OFFRAMP_MATH_ON_DEVICE(X, atanh)

__OFFRAMP_MATH_ON_DEVICE(X, erf)
__OFFRAMP_MATH_ON_DEVICE(X, erfc)
__OFFRAMP_MATH_ON_BOTH(X, erfcx)
__OFFRAMP_MATH_ON_BOTH(X, erfinv)
__OFFRAMP_MATH_ON_BOTH(X, erfcinv)
__OFFRAMP_MATH_ON_BOTH(X, normcdf)
__OFFRAMP_MATH_ON_BOTH(X, normcdfinv)
__OFFRAMP_MATH_ON_DEVICE(X, lgamma)
__OFFRAMP_MATH_ON_DEVICE(X, tgamma)

__OFFRAMP_MATH_ON_DEVICE(X, j0)
__OFFRAMP_MATH_ON_DEVICE(X, j1)
__OFFRAMP_MATH_ON_DEVICE(ORDER, jn)
__OFFRAMP_MATH_ON_DEVICE(X, y0)
__OFFRAMP_MATH_ON_DEVICE(X, y1)
__OFFRAMP_MATH_ON_DEVICE(ORDER, yn)
__OFFRAMP_MATH_ON_DEVICE(X, cyl_bessel_i0)
__OFFRAMP_MATH_ON_DEVICE(X, cyl_bessel_i1)

__OFFRAMP_DEVICE float nanf(const char* tag) { return __offramp_math::nan<float>(tag); }
__OFFRAMP_DEVICE double nan(const char* tag) { return __offramp_math::nan<double>(tag); }
__OFFRAMP_DEVICE double fdivide(double x, double y) { return x / y; }
__OFFRAMP_DEVICE float fdividef(float x, float y) {
#ifdef __USE_FAST_MATH__
    return __fdividef(x, y);
#else
    return x / y;
#endif
}

// `isnan` and its kin are the C++ library's, which work on the device as they are.
#define __OFFRAMP_MATH_CLASSIFY(name, builtin)                        \
    __OFFRAMP_DEVICE int name##f(float x) { return builtin(x) != 0; } \
    __OFFRAMP_DEVICE int name(double x) { return builtin(x) != 0; }
__OFFRAMP_MATH_CLASSIFY(__isnan, __builtin_isnan)
__OFFRAMP_MATH_CLASSIFY(__isinf, __builtin_isinf)
__OFFRAMP_MATH_CLASSIFY(__finite, __builtin_isfinite)
__OFFRAMP_MATH_CLASSIFY(__signbit, __builtin_signbit)
