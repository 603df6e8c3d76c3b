/* The 8-bit floats E4M3 and E5M2, alone and in twos and fours. C gets only the storage types. */
#pragma once

/* Programs test this name to learn whether the types are declared. */
#define __CUDA_FP8_H__

#include "cuda_bf16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;

typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;

#ifndef __cplusplus
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;
#else
// HIP adds 2 for AMD's FNUZ formats, which have half the range, no infinity, and one NaN for -0.
enum __nv_fp8_interpretation_t : unsigned { __NV_E4M3, __NV_E5M2 };

#define __CUDA_FP8_TYPES_EXIST__

// Rounds to nearest even. E4M3 has no infinity, and overflows to its NaN.
__OFFRAMP_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_float_to_fp8(float __x, __nv_saturation_t __limit,
                                                               __nv_fp8_interpretation_t __format) {
    const bool __is_wide = __format & 1, __is_fnuz = __format & 2;
    const int __digits = __is_wide ? 2 : 3, __least_exponent = (__is_wide ? -14 : -6) - __is_fnuz;
    const unsigned __largest = __is_fnuz ? 0x7f : __is_wide ? 0x7b : 0x7e;
    const unsigned __bits = __offramp::__with_bits_of<unsigned>(__x), __size = __bits & 0x7fffffff;
    if (__is_fnuz && __size >= 0x7f800000) return 0x80;
    if (__size > 0x7f800000) return 0x7f;
    const int __below = __least_exponent + 127 - int(__size >> 23), __lost = 23 - __digits;
    unsigned __code = 0;
    if (__below <= 0) {
        __code = __offramp::__shift_to_even(__size - ((__least_exponent + 126) << 23), __lost);
    } else if (__below <= __digits + 1) {
        __code = __offramp::__shift_to_even((__size & 0x7fffff) | 0x800000, __lost + __below);
    }
    if (__code > __largest) __code = __largest + (__limit == __NV_NOSAT);
    if (__is_fnuz && !__code) return 0;
    return __nv_fp8_storage_t((__bits >> 24 & 0x80) | __code);
}

__OFFRAMP_HOST_DEVICE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t __x,
                                                         __nv_fp8_interpretation_t __format) {
    using _Half = __offramp::__half_format;
    const unsigned __size = __x & 0x7f, __sign = (__x & 0x80) << 8;
    if (__format & 2) {
        if (__x == 0x80) return {__offramp::__canonical_nan};
        // The bits are placed in a double, whose range has room for the largest exponent.
        const auto __placed = (unsigned long long)__size << (__format & 1 ? 50 : 49);
        const double __scale = __offramp::__with_bits_of<double>((__format & 1 ? 2030ull : 2038ull) << 52);
        const float __value = float(__offramp::__with_bits_of<double>(__placed) * __scale);
        return {__offramp::__bits16(__sign | _Half::__nearest(__value))};
    }
    if (__size > (__format == __NV_E5M2 ? 0x7cu : 0x7eu)) return {__offramp::__canonical_nan};
    if (__format == __NV_E5M2) return {__offramp::__bits16(__x << 8)};
    return {_Half::__nearest(_Half::__widen(__offramp::__bits16(__sign | __size << 7)) * 256)};
}

__OFFRAMP_HOST_DEVICE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t __x,
                                                             __nv_fp8_interpretation_t __format) {
    return {__nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t(__x), __format).x,
            __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t(__x >> 8), __format).x};
}

#define __OFFRAMP_NARROW(__name, _Tp, __as_float)                                  \
    __OFFRAMP_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##__name##_to_fp8(           \
        _Tp __x, __nv_saturation_t __limit, __nv_fp8_interpretation_t __format) { \
        return __nv_cvt_float_to_fp8(__as_float, __limit, __format);               \
    }
#define __OFFRAMP_NARROW_PAIR(__name, _Pair, _Tp)                                            \
    __OFFRAMP_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##__name##2_to_fp8x2(                \
        _Pair __x, __nv_saturation_t __limit, __nv_fp8_interpretation_t __format) {          \
        return __nv_fp8x2_storage_t(__nv_cvt_##__name##_to_fp8(_Tp{__x.x}, __limit, __format) | \
                                    __nv_cvt_##__name##_to_fp8(_Tp{__x.y}, __limit, __format) << 8); \
    }
__OFFRAMP_NARROW(double, double, __offramp::__to_odd_float(__x))
__OFFRAMP_NARROW(halfraw, __half_raw, __offramp::__half_format::__widen(__x.x))
__OFFRAMP_NARROW(bfloat16raw, __nv_bfloat16_raw, __offramp::__bfloat16_format::__widen(__x.x))
__OFFRAMP_NARROW_PAIR(float, float2, float)
__OFFRAMP_NARROW_PAIR(double, double2, double)
__OFFRAMP_NARROW_PAIR(halfraw, __half2_raw, __half_raw)
__OFFRAMP_NARROW_PAIR(bfloat16raw, __nv_bfloat162_raw, __nv_bfloat16_raw)
#undef __OFFRAMP_NARROW_PAIR
#undef __OFFRAMP_NARROW

#define __OFFRAMP_CONVERTS __OFFRAMP_HOST_DEVICE explicit
#define __OFFRAMP_DEFAULTS(__format)
#define __OFFRAMP_FORMATS                                                       \
    __OFFRAMP_TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3) \
    __OFFRAMP_TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)
#include "offramp/float8_types.h"

#endif
