// The floating-point intrinsics: arithmetic with a stated rounding, and fast approximations.
#pragma once

#include "../host_defines.h"
#include "coefficients.h"
#include "hyperbolic.h"

// The single-precision built-in for an instruction, which flushes subnormals under -ftz=true.
#if defined(__CUDA_FTZ) && __CUDA_FTZ
#define __OFFRAMP_MATH_F32(__instruction) __nvvm_##__instruction##_ftz_f
#else
#define __OFFRAMP_MATH_F32(__instruction) __nvvm_##__instruction##_f
#endif
#define __OFFRAMP_MATH_F64(__instruction) __nvvm_##__instruction##_d

// An instruction that names its rounding is never fused with another.
#define __OFFRAMP_MATH_ARITHMETIC(_Fp, __ptx, __p, __fma_name, __suffix, __mode)                 \
    __OFFRAMP_DEVICE _Fp __p##add##__suffix(_Fp __x, _Fp __y) {                             \
        return __ptx(add##__mode)(__x, __y);                                                    \
    }                                                                                            \
    __OFFRAMP_DEVICE _Fp __p##sub##__suffix(_Fp __x, _Fp __y) {                             \
        return __ptx(add##__mode)(__x, -__y);                                                   \
    }                                                                                            \
    __OFFRAMP_DEVICE _Fp __p##mul##__suffix(_Fp __x, _Fp __y) {                             \
        return __ptx(mul##__mode)(__x, __y);                                                    \
    }                                                                                            \
    __OFFRAMP_DEVICE _Fp __p##div##__suffix(_Fp __x, _Fp __y) {                             \
        return __ptx(div##__mode)(__x, __y);                                                    \
    }                                                                                            \
    __OFFRAMP_DEVICE _Fp __p##rcp##__suffix(_Fp __x) { return __ptx(rcp##__mode)(__x); }   \
    __OFFRAMP_DEVICE _Fp __p##sqrt##__suffix(_Fp __x) { return __ptx(sqrt##__mode)(__x); } \
    __OFFRAMP_DEVICE _Fp __fma_name##__suffix(_Fp __x, _Fp __y, _Fp __z) {                       \
        return __ptx(fma##__mode)(__x, __y, __z);                                               \
    }

#define __OFFRAMP_MATH_ROUNDING(__suffix, __mode)                                      \
    __OFFRAMP_MATH_ARITHMETIC(float, __OFFRAMP_MATH_F32, __f, __fmaf, __suffix, __mode) \
    __OFFRAMP_MATH_ARITHMETIC(double, __OFFRAMP_MATH_F64, __d, __fma, __suffix, __mode) \
    __OFFRAMP_DEVICE float __fmaf_ieee##__suffix(float __x, float __y, float __z) {   \
        return __nvvm_fma##__mode##_f(__x, __y, __z);                                 \
    }
__OFFRAMP_MATH_ROUNDING(_rn, _rn)
__OFFRAMP_MATH_ROUNDING(_rz, _rz)
__OFFRAMP_MATH_ROUNDING(_ru, _rp)
__OFFRAMP_MATH_ROUNDING(_rd, _rm)

// No reciprocal root of a float lies so near a tie that rounding it as a double first matters.
__OFFRAMP_DEVICE float __frsqrt_rn(float __x) { return float(__drcp_rn(__dsqrt_rn(__x))); }

__OFFRAMP_DEVICE float __saturatef(float __x) { return __OFFRAMP_MATH_F32(saturate)(__x); }
__OFFRAMP_DEVICE float __fdividef(float __x, float __y) {
    return __OFFRAMP_MATH_F32(div_approx)(__x, __y);
}

__OFFRAMP_DEVICE float __expf(float __x) {
    return __OFFRAMP_MATH_F32(ex2_approx)(__x * __offramp_math::__constants<float>::__log2_e);
}

__OFFRAMP_DEVICE float __exp10f(float __x) {
    return __OFFRAMP_MATH_F32(ex2_approx)(__x * __offramp_math::__constants<float>::__log2_10);
}

__OFFRAMP_DEVICE float __log2f(float __x) { return __OFFRAMP_MATH_F32(lg2_approx)(__x); }

__OFFRAMP_DEVICE float __logf(float __x) {
    return __log2f(__x) * __offramp_math::__constants<float>::__ln2;
}

__OFFRAMP_DEVICE float __log10f(float __x) {
    return __log2f(__x) * __offramp_math::__constants<float>::__log10_2;
}

__OFFRAMP_DEVICE float __powf(float __x, float __y) {
    return __OFFRAMP_MATH_F32(ex2_approx)(__y * __log2f(__x));
}

__OFFRAMP_DEVICE float __sinf(float __x) { return __OFFRAMP_MATH_F32(sin_approx)(__x); }
__OFFRAMP_DEVICE float __cosf(float __x) { return __OFFRAMP_MATH_F32(cos_approx)(__x); }
__OFFRAMP_DEVICE float __tanf(float __x) { return __fdividef(__sinf(__x), __cosf(__x)); }

__OFFRAMP_DEVICE void __sincosf(float __x, float* __sine, float* __cosine) {
    *__sine = __sinf(__x);
    *__cosine = __cosf(__x);
}

__OFFRAMP_DEVICE float __tanhf(float __x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
    asm("tanh.approx.f32 %0, %0;" : "+f"(__x));
    return __x;
#else
    return __offramp_math::tanh(__x);
#endif
}
