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
__OFFRAMP_DEVICE float sin(float __x) { return __sinf(__x); }
__OFFRAMP_DEVICE float cos(float __x) { return __cosf(__x); }
__OFFRAMP_DEVICE float tan(float __x) { return __tanf(__x); }
__OFFRAMP_DEVICE void sincos(float __x, float* __sine, float* __cosine) { __sincosf(__x, __sine, __cosine); }
__OFFRAMP_DEVICE float log(float __x) { return __logf(__x); }
__OFFRAMP_DEVICE float log2(float __x) { return __log2f(__x); }
__OFFRAMP_DEVICE float log10(float __x) { return __log10f(__x); }
__OFFRAMP_DEVICE float exp(float __x) { return __expf(__x); }
__OFFRAMP_DEVICE float exp10(float __x) { return __exp10f(__x); }
__OFFRAMP_DEVICE float pow(float __x, float __y) {
    return __builtin_constant_p(__y) && __y == 2 ? __x * __x : __powf(__x, __y);
}
#endif

template <class... _Types>
struct __all_arithmetic {
    static constexpr bool __value = true;
};

template <class _First, class... _Rest>
struct __all_arithmetic<_First, _Rest...> {
    static constexpr bool __value = __is_arithmetic(_First) && __all_arithmetic<_Rest...>::__value;
};

template <bool>
struct __require {};

template <>
struct __require<true> {
    using __type = int;
};

template <class... _Types>
using __if_arithmetic = typename __require<__all_arithmetic<_Types...>::__value>::__type;

}  // namespace __offramp_math

// Each shape of function, as `shape(qualifiers, public name, own name, type)`.
#define __OFFRAMP_MATH_X(__head, __name, __own, _Fp) \
    __head _Fp __name(_Fp __x) { return __offramp_math::__own(__x); }
#define __OFFRAMP_MATH_XY(__head, __name, __own, _Fp) \
    __head _Fp __name(_Fp __x, _Fp __y) { return __offramp_math::__own(__x, __y); }
#define __OFFRAMP_MATH_XYZ(__head, __name, __own, _Fp) \
    __head _Fp __name(_Fp __x, _Fp __y, _Fp __z) { return __offramp_math::__own(__x, __y, __z); }
#define __OFFRAMP_MATH_XYZW(__head, __name, __own, _Fp)     \
    __head _Fp __name(_Fp __x, _Fp __y, _Fp __z, _Fp __w) { \
        return __offramp_math::__own(__x, __y, __z, __w);   \
    }
#define __OFFRAMP_MATH_TO_INTEGER(__head, __name, __own, _Fp)       \
    __head decltype(__offramp_math::__own(_Fp())) __name(_Fp __x) { \
        return __offramp_math::__own(__x);                          \
    }
#define __OFFRAMP_MATH_TO_TWO(__head, __name, __own, _Fp)     \
    __head void __name(_Fp __x, _Fp* __sine, _Fp* __cosine) { \
        __offramp_math::__own(__x, __sine, __cosine);         \
    }
#define __OFFRAMP_MATH_ORDER(__head, __name, __own, _Fp) \
    __head _Fp __name(int __n, _Fp __x) { return __offramp_math::__own(__n, __x); }
#define __OFFRAMP_MATH_ARRAY(__head, __name, __own, _Fp)  \
    __head _Fp __name(int __count, const _Fp* __values) { \
        return __offramp_math::__own(__count, __values);  \
    }
#define __OFFRAMP_MATH_X_INT(__head, __name, __own, _Fp) \
    __head _Fp __name(_Fp __x, int __n) { return __offramp_math::__own(__x, __n); }
#define __OFFRAMP_MATH_X_LONG(__head, __name, __own, _Fp) \
    __head _Fp __name(_Fp __x, long __n) { return __offramp_math::__own(__x, __n); }
#define __OFFRAMP_MATH_FREXP(__head, __name, __own, _Fp) \
    __head _Fp __name(_Fp __x, int* __exponent) { return __offramp_math::__own(__x, __exponent); }
#define __OFFRAMP_MATH_MODF(__head, __name, __own, _Fp) \
    __head _Fp __name(_Fp __x, _Fp* __whole) { return __offramp_math::__own(__x, __whole); }
#define __OFFRAMP_MATH_REMQUO(__head, __name, __own, _Fp)   \
    __head _Fp __name(_Fp __x, _Fp __y, int* __quotient) {  \
        return __offramp_math::__own(__x, __y, __quotient); \
    }

#define __OFFRAMP_MATH_OVERLOADS(__head, __shape, __name)      \
    __OFFRAMP_MATH##__shape(__head, __name##f, __name, float) \
    __OFFRAMP_MATH##__shape(__head, __name, __name, float)    \
    __OFFRAMP_MATH##__shape(__head, __name, __name, double)

// Integer and mixed arguments become doubles, as in the C++ library. These templates have the same
// form as the library's, so that only the side that they run on decides between them.
#define __OFFRAMP_MATH_PROMOTE_1(__name, __result)               \
    template <class _X, __offramp_math::__if_arithmetic<_X> = 0> \
    __OFFRAMP_DEVICE __result __name(_X __x) {                   \
        return __name(double(__x));                              \
    }
#define __OFFRAMP_MATH_PROMOTE_X(__name) __OFFRAMP_MATH_PROMOTE_1(__name, double)
#define __OFFRAMP_MATH_PROMOTE_TO_INTEGER(__name) \
    __OFFRAMP_MATH_PROMOTE_1(__name, decltype(__offramp_math::__name(0.0)))
#define __OFFRAMP_MATH_PROMOTE_XY(__name)                                      \
    template <class _X, class _Y, __offramp_math::__if_arithmetic<_X, _Y> = 0> \
    __OFFRAMP_DEVICE double __name(_X __x, _Y __y) {                           \
        return __name(double(__x), double(__y));                               \
    }
#define __OFFRAMP_MATH_PROMOTE_XYZ(__name)                                                   \
    template <class _X, class _Y, class _Z, __offramp_math::__if_arithmetic<_X, _Y, _Z> = 0> \
    __OFFRAMP_DEVICE double __name(_X __x, _Y __y, _Z __z) {                                 \
        return __name(double(__x), double(__y), double(__z));                                \
    }
#define __OFFRAMP_MATH_PROMOTE_FIRST(__name, _Second)            \
    template <class _X, __offramp_math::__if_arithmetic<_X> = 0> \
    __OFFRAMP_DEVICE double __name(_X __x, _Second __second) {   \
        return __name(double(__x), __second);                    \
    }
#define __OFFRAMP_MATH_PROMOTE_X_INT(__name) __OFFRAMP_MATH_PROMOTE_FIRST(__name, int)
#define __OFFRAMP_MATH_PROMOTE_X_LONG(__name) __OFFRAMP_MATH_PROMOTE_FIRST(__name, long)
#define __OFFRAMP_MATH_PROMOTE_FREXP(__name) __OFFRAMP_MATH_PROMOTE_FIRST(__name, int*)
#define __OFFRAMP_MATH_PROMOTE_REMQUO(__name)                                  \
    template <class _X, class _Y, __offramp_math::__if_arithmetic<_X, _Y> = 0> \
    __OFFRAMP_DEVICE double __name(_X __x, _Y __y, int* __n) {                 \
        return __name(double(__x), double(__y), __n);                          \
    }
#define __OFFRAMP_MATH_PROMOTE_ORDER(__name)                     \
    template <class _X, __offramp_math::__if_arithmetic<_X> = 0> \
    __OFFRAMP_DEVICE double __name(int __n, _X __x) {            \
        return __name(__n, double(__x));                         \
    }
#define __OFFRAMP_MATH_PROMOTE_XYZW(__name)
#define __OFFRAMP_MATH_PROMOTE_TO_TWO(__name)
#define __OFFRAMP_MATH_PROMOTE_ARRAY(__name)
#define __OFFRAMP_MATH_PROMOTE_MODF(__name)

// As a template, a host function gives way to one that the C library or the program defines.
#define __OFFRAMP_MATH_HOST template <int = 0> inline

// For the device. The host has the C library's, if any.
#define __OFFRAMP_MATH_ON_DEVICE(__shape, __name) \
    __OFFRAMP_MATH_OVERLOADS(__OFFRAMP_DEVICE, __shape, __name) __OFFRAMP_MATH_PROMOTE##__shape(__name)
// Likewise, and usable in constant expressions as the C++ library's are.
#define __OFFRAMP_MATH_CONSTANT(__shape, __name)                          \
    __OFFRAMP_MATH_OVERLOADS(__OFFRAMP_MATH_CONSTEXPR, __shape, __name) \
    __OFFRAMP_MATH_PROMOTE##__shape(__name)
// CUDA's own, which it gives to the host too.
#define __OFFRAMP_MATH_ON_BOTH(__shape, __name) \
    __OFFRAMP_MATH_ON_DEVICE(__shape, __name) __OFFRAMP_MATH_OVERLOADS(__OFFRAMP_MATH_HOST, __shape, __name)

__OFFRAMP_MATH_CONSTANT(_X, fabs)
__OFFRAMP_MATH_CONSTANT(_XY, copysign)
__OFFRAMP_MATH_CONSTANT(_XY, fmin)
__OFFRAMP_MATH_CONSTANT(_XY, fmax)
__OFFRAMP_MATH_ON_DEVICE(_XY, fdim)
__OFFRAMP_MATH_ON_DEVICE(_XYZ, fma)

__OFFRAMP_MATH_ON_DEVICE(_X, ceil)
__OFFRAMP_MATH_ON_DEVICE(_X, floor)
__OFFRAMP_MATH_ON_DEVICE(_X, trunc)
__OFFRAMP_MATH_ON_DEVICE(_X, round)
__OFFRAMP_MATH_ON_DEVICE(_X, rint)
__OFFRAMP_MATH_ON_DEVICE(_X, nearbyint)
__OFFRAMP_MATH_ON_DEVICE(_TO_INTEGER, lrint)
__OFFRAMP_MATH_ON_DEVICE(_TO_INTEGER, llrint)
__OFFRAMP_MATH_ON_DEVICE(_TO_INTEGER, lround)
__OFFRAMP_MATH_ON_DEVICE(_TO_INTEGER, llround)
__OFFRAMP_MATH_ON_DEVICE(_MODF, modf)
__OFFRAMP_MATH_ON_DEVICE(_XY, fmod)
__OFFRAMP_MATH_ON_DEVICE(_XY, remainder)
__OFFRAMP_MATH_ON_DEVICE(_REMQUO, remquo)

__OFFRAMP_MATH_ON_DEVICE(_FREXP, frexp)
__OFFRAMP_MATH_ON_DEVICE(_X, logb)
__OFFRAMP_MATH_ON_DEVICE(_TO_INTEGER, ilogb)
__OFFRAMP_MATH_ON_DEVICE(_X_INT, ldexp)
__OFFRAMP_MATH_ON_DEVICE(_X_INT, scalbn)
__OFFRAMP_MATH_ON_DEVICE(_X_LONG, scalbln)
__OFFRAMP_MATH_ON_DEVICE(_XY, nextafter)

__OFFRAMP_MATH_ON_DEVICE(_X, sqrt)
__OFFRAMP_MATH_ON_BOTH(_X, rsqrt)
__OFFRAMP_MATH_ON_DEVICE(_X, cbrt)
__OFFRAMP_MATH_ON_BOTH(_X, rcbrt)
__OFFRAMP_MATH_ON_DEVICE(_XY, hypot)
__OFFRAMP_MATH_ON_DEVICE(_XY, rhypot)
__OFFRAMP_MATH_ON_DEVICE(_XYZ, norm3d)
__OFFRAMP_MATH_ON_DEVICE(_XYZ, rnorm3d)
__OFFRAMP_MATH_ON_DEVICE(_XYZW, norm4d)
__OFFRAMP_MATH_ON_DEVICE(_XYZW, rnorm4d)
__OFFRAMP_MATH_ON_DEVICE(_ARRAY, norm)
__OFFRAMP_MATH_ON_DEVICE(_ARRAY, rnorm)

__OFFRAMP_MATH_ON_DEVICE(_X, exp)
__OFFRAMP_MATH_ON_DEVICE(_X, exp2)
__OFFRAMP_MATH_ON_DEVICE(_X, exp10)
__OFFRAMP_MATH_ON_DEVICE(_X, expm1)
__OFFRAMP_MATH_ON_DEVICE(_X, log)
__OFFRAMP_MATH_ON_DEVICE(_X, log2)
__OFFRAMP_MATH_ON_DEVICE(_X, log10)
__OFFRAMP_MATH_ON_DEVICE(_X, log1p)
__OFFRAMP_MATH_ON_DEVICE(_XY, pow)

__OFFRAMP_MATH_ON_DEVICE(_X, sin)
__OFFRAMP_MATH_ON_DEVICE(_X, cos)
__OFFRAMP_MATH_ON_DEVICE(_X, tan)
__OFFRAMP_MATH_ON_DEVICE(_TO_TWO, sincos)
__OFFRAMP_MATH_ON_BOTH(_X, sinpi)
__OFFRAMP_MATH_ON_BOTH(_X, cospi)
__OFFRAMP_MATH_ON_BOTH(_TO_TWO, sincospi)
__OFFRAMP_MATH_ON_DEVICE(_X, asin)
__OFFRAMP_MATH_ON_DEVICE(_X, acos)
__OFFRAMP_MATH_ON_DEVICE(_X, atan)
__OFFRAMP_MATH_ON_DEVICE(_XY, atan2)

__OFFRAMP_MATH_ON_DEVICE(_X, sinh)
__OFFRAMP_MATH_ON_DEVICE(_X, cosh)
__OFFRAMP_MATH_ON_DEVICE(_X, tanh)
__OFFRAMP_MATH_ON_DEVICE(_X, asinh)
__OFFRAMP_MATH_ON_DEVICE(_X, acosh)
__OFFRAMP_MATH_ON_DEVICE(_X, atanh)

__OFFRAMP_MATH_ON_DEVICE(_X, erf)
__OFFRAMP_MATH_ON_DEVICE(_X, erfc)
__OFFRAMP_MATH_ON_BOTH(_X, erfcx)
__OFFRAMP_MATH_ON_BOTH(_X, erfinv)
__OFFRAMP_MATH_ON_BOTH(_X, erfcinv)
__OFFRAMP_MATH_ON_BOTH(_X, normcdf)
__OFFRAMP_MATH_ON_BOTH(_X, normcdfinv)
__OFFRAMP_MATH_ON_DEVICE(_X, lgamma)
__OFFRAMP_MATH_ON_DEVICE(_X, tgamma)

__OFFRAMP_MATH_ON_DEVICE(_X, j0)
__OFFRAMP_MATH_ON_DEVICE(_X, j1)
__OFFRAMP_MATH_ON_DEVICE(_ORDER, jn)
__OFFRAMP_MATH_ON_DEVICE(_X, y0)
__OFFRAMP_MATH_ON_DEVICE(_X, y1)
__OFFRAMP_MATH_ON_DEVICE(_ORDER, yn)
__OFFRAMP_MATH_ON_DEVICE(_X, cyl_bessel_i0)
__OFFRAMP_MATH_ON_DEVICE(_X, cyl_bessel_i1)

__OFFRAMP_DEVICE float nanf(const char* __tag) { return __offramp_math::nan<float>(__tag); }
__OFFRAMP_DEVICE double nan(const char* __tag) { return __offramp_math::nan<double>(__tag); }
__OFFRAMP_DEVICE double fdivide(double __x, double __y) { return __x / __y; }
__OFFRAMP_DEVICE float fdividef(float __x, float __y) {
#ifdef __USE_FAST_MATH__
    return __fdividef(__x, __y);
#else
    return __x / __y;
#endif
}

// `isnan` and its kin are the C++ library's, which work on the device as they are.
#define __OFFRAMP_MATH_CLASSIFY(__name, __builtin)                            \
    __OFFRAMP_DEVICE int __name##f(float __x) { return __builtin(__x) != 0; } \
    __OFFRAMP_DEVICE int __name(double __x) { return __builtin(__x) != 0; }
__OFFRAMP_MATH_CLASSIFY(__isnan, __builtin_isnan)
__OFFRAMP_MATH_CLASSIFY(__isinf, __builtin_isinf)
__OFFRAMP_MATH_CLASSIFY(__finite, __builtin_isfinite)
__OFFRAMP_MATH_CLASSIFY(__signbit, __builtin_signbit)
