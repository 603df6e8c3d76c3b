// The floating-point intrinsics: arithmetic with a stated rounding, and fast approximations.
#pragma once

#include "../host_defines.h"
#include "coefficients.h"
#include "hyperbolic.h"

// The single-precision built-in for an instruction, which flushes subnormals under -ftz=true.
#if defined(__CUDA_FTZ) && __CUDA_FTZ
#define __OFFRAMP_MATH_F32(instruction) __nvvm_##instruction##_ftz_f
#else
#define __OFFRAMP_MATH_F32(instruction) __nvvm_##instruction##_f
#endif
#define __OFFRAMP_MATH_F64(instruction) __nvvm_##instruction##_d

// An instruction that names its rounding is never fused with another.
#define __OFFRAMP_MATH_ARITHMETIC(_Fp, ptx, p, fma_name, suffix, mode)                        \
    __OFFRAMP_DEVICE _Fp __##p##add_##suffix(_Fp x, _Fp y) { return ptx(add_##mode)(x, y); }  \
    __OFFRAMP_DEVICE _Fp __##p##sub_##suffix(_Fp x, _Fp y) { return ptx(add_##mode)(x, -y); } \
    __OFFRAMP_DEVICE _Fp __##p##mul_##suffix(_Fp x, _Fp y) { return ptx(mul_##mode)(x, y); }  \
    __OFFRAMP_DEVICE _Fp __##p##div_##suffix(_Fp x, _Fp y) { return ptx(div_##mode)(x, y); }  \
    __OFFRAMP_DEVICE _Fp __##p##rcp_##suffix(_Fp x) { return ptx(rcp_##mode)(x); }            \
    __OFFRAMP_DEVICE _Fp __##p##sqrt_##suffix(_Fp x) { return ptx(sqrt_##mode)(x); }          \
    __OFFRAMP_DEVICE _Fp fma_name##suffix(_Fp x, _Fp y, _Fp z) { return ptx(fma_##mode)(x, y, z); }

#define __OFFRAMP_MATH_ROUNDING(suffix, mode)                                      \
    __OFFRAMP_MATH_ARITHMETIC(float, __OFFRAMP_MATH_F32, f, __fmaf_, suffix, mode) \
    __OFFRAMP_MATH_ARITHMETIC(double, __OFFRAMP_MATH_F64, d, __fma_, suffix, mode) \
    __OFFRAMP_DEVICE float __fmaf_ieee_##suffix(float x, float y, float z) {       \
        return __nvvm_fma_##mode##_f(x, y, z);                                     \
    }
__OFFRAMP_MATH_ROUNDING(rn, rn)
__OFFRAMP_MATH_ROUNDING(rz, rz)
__OFFRAMP_MATH_ROUNDING(ru, rp)
__OFFRAMP_MATH_ROUNDING(rd, rm)

// No reciprocal root of a float lies so near a tie that rounding it as a double first matters.
__OFFRAMP_DEVICE float __frsqrt_rn(float x) { return float(__drcp_rn(__dsqrt_rn(x))); }

__OFFRAMP_DEVICE float __saturatef(float x) { return __OFFRAMP_MATH_F32(saturate)(x); }
__OFFRAMP_DEVICE float __fdividef(float x, float y) { return __OFFRAMP_MATH_F32(div_approx)(x, y); }

__OFFRAMP_DEVICE float __expf(float x) {
    return __OFFRAMP_MATH_F32(ex2_approx)(x * __offramp_math::constants<float>::log2_e);
}

__OFFRAMP_DEVICE float __exp10f(float x) {
    return __OFFRAMP_MATH_F32(ex2_approx)(x * __offramp_math::constants<float>::log2_10);
}

__OFFRAMP_DEVICE float __log2f(float x) { return __OFFRAMP_MATH_F32(lg2_approx)(x); }

__OFFRAMP_DEVICE float __logf(float x) {
    return __log2f(x) * __offramp_math::constants<float>::ln2;
}

__OFFRAMP_DEVICE float __log10f(float x) {
    return __log2f(x) * __offramp_math::constants<float>::log10_2;
}

__OFFRAMP_DEVICE float __powf(float x, float y) {
    return __OFFRAMP_MATH_F32(ex2_approx)(y * __log2f(x));
}

__OFFRAMP_DEVICE float __sinf(float x) { return __OFFRAMP_MATH_F32(sin_approx)(x); }
__OFFRAMP_DEVICE float __cosf(float x) { return __OFFRAMP_MATH_F32(cos_approx)(x); }
__OFFRAMP_DEVICE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }

__OFFRAMP_DEVICE void __sincosf(float x, float* sine, float* cosine) {
    *sine = __sinf(x);
    *cosine = __cosf(x);
}

__OFFRAMP_DEVICE float __tanhf(float x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
    asm("tanh.approx.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return __offramp_math::tanh(x);
#endif
}
