/* The 8-bit floats E4M3 and E5M2, alone and in twos and fours. C gets only the storage types. */
#pragma once

/* Programs test this name to learn whether the types are declared. */
#define __CUDA_FP8_H__

#include "cuda_bf16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;

typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus

#define __CUDA_FP8_TYPES_EXIST__

// Rounds to nearest even. E4M3 has no infinity, and overflows to its NaN.
__OFFRAMP_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_float_to_fp8(float __x, __nv_saturation_t __limit,
                                                               __nv_fp8_interpretation_t __format) {
    const bool __is_wide = __format == __NV_E5M2;
    const int __digits = __is_wide ? 2 : 3, __least_exponent = __is_wide ? -14 : -6;
    const unsigned __largest = __is_wide ? 0x7b : 0x7e;
    const unsigned __bits = __offramp::__with_bits_of<unsigned>(__x), __size = __bits & 0x7fffffff;
    if (__size > 0x7f800000) return 0x7f;
    const int __below = __least_exponent + 127 - int(__size >> 23), __lost = 23 - __digits;
    unsigned __code = 0;
    if (__below <= 0) {
        __code = __offramp::__shift_to_even(__size - ((__least_exponent + 126) << 23), __lost);
    } else if (__below <= __digits + 1) {
        __code = __offramp::__shift_to_even((__size & 0x7fffff) | 0x800000, __lost + __below);
    }
    if (__code > __largest) __code = __largest + (__limit == __NV_NOSAT);
    return __nv_fp8_storage_t((__bits >> 24 & 0x80) | __code);
}

__OFFRAMP_HOST_DEVICE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t __x,
                                                         __nv_fp8_interpretation_t __format) {
    using _Half = __offramp::__half_format;
    const unsigned __size = __x & 0x7f, __sign = (__x & 0x80) << 8;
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

#define __OFFRAMP_FROM(_Self, __format, _From, __as_float)      \
    __OFFRAMP_HOST_DEVICE explicit _Self(_From __from)          \
        : __x(__nv_cvt_float_to_fp8(__as_float, __NV_SATFINITE, __format)) {}
#define __OFFRAMP_TO(_Int)                                                             \
    __OFFRAMP_HOST_DEVICE explicit operator _Int() const {                             \
        return __offramp::__to_integer<_Int>(float(*this), __offramp::__round_rz); \
    }
#define __OFFRAMP_BOTH_WAYS(_Self, __format, _Int)                                       \
    __OFFRAMP_FROM(_Self, __format, _Int, __offramp::__to_odd_float(__from))             \
    __OFFRAMP_FROM(_Self, __format, unsigned _Int, __offramp::__to_odd_float(__from))    \
    __OFFRAMP_TO(_Int)                                                                   \
    __OFFRAMP_TO(unsigned _Int)
#define __OFFRAMP_TYPES(_One, _Two, _Four, __format)                                               \
    struct _One {                                                                                  \
        __nv_fp8_storage_t __x;                                                                    \
        _One() = default;                                                                          \
        __OFFRAMP_FROM(_One, __format, float, __from)                                              \
        __OFFRAMP_FROM(_One, __format, double, __offramp::__to_odd_float(__from))                  \
        __OFFRAMP_FROM(_One, __format, __half, __half2float(__from))                               \
        __OFFRAMP_FROM(_One, __format, __nv_bfloat16, __bfloat162float(__from))                    \
        __OFFRAMP_HOST_DEVICE explicit operator __half() const {                                   \
            return __nv_cvt_fp8_to_halfraw(__x, __format);                                         \
        }                                                                                          \
        __OFFRAMP_HOST_DEVICE explicit operator float() const {                                    \
            return __half2float(__nv_cvt_fp8_to_halfraw(__x, __format));                           \
        }                                                                                          \
        __OFFRAMP_HOST_DEVICE explicit operator double() const { return float(*this); }            \
        __OFFRAMP_HOST_DEVICE explicit operator __nv_bfloat16() const {                            \
            return __float2bfloat16(float(*this));                                                 \
        }                                                                                          \
        __OFFRAMP_HOST_DEVICE explicit operator bool() const { return __x & 0x7f; }                \
        __OFFRAMP_BOTH_WAYS(_One, __format, short)                                                 \
        __OFFRAMP_BOTH_WAYS(_One, __format, int)                                                   \
        __OFFRAMP_BOTH_WAYS(_One, __format, long)                                                  \
        __OFFRAMP_BOTH_WAYS(_One, __format, long long)                                             \
        __OFFRAMP_TO(char)                                                                         \
        __OFFRAMP_TO(signed char)                                                                  \
        __OFFRAMP_TO(unsigned char)                                                                \
    };                                                                                             \
    struct _Two {                                                                                  \
        __nv_fp8x2_storage_t __x;                                                                  \
        _Two() = default;                                                                          \
        __OFFRAMP_HOST_DEVICE explicit _Two(float2 __from)                                         \
            : __x(__nv_cvt_float2_to_fp8x2(__from, __NV_SATFINITE, __format)) {}                   \
        __OFFRAMP_HOST_DEVICE explicit _Two(double2 __from)                                        \
            : __x(__nv_cvt_double2_to_fp8x2(__from, __NV_SATFINITE, __format)) {}                  \
        __OFFRAMP_HOST_DEVICE explicit _Two(__half2 __from)                                        \
            : __x(__nv_cvt_halfraw2_to_fp8x2(__from, __NV_SATFINITE, __format)) {}                 \
        __OFFRAMP_HOST_DEVICE explicit _Two(__nv_bfloat162 __from)                                 \
            : __x(__nv_cvt_bfloat16raw2_to_fp8x2(__from, __NV_SATFINITE, __format)) {}             \
        __OFFRAMP_HOST_DEVICE explicit operator __half2() const {                                  \
            return __nv_cvt_fp8x2_to_halfraw2(__x, __format);                                      \
        }                                                                                          \
        __OFFRAMP_HOST_DEVICE explicit operator float2() const {                                   \
            return __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, __format));                      \
        }                                                                                          \
    };                                                                                             \
    struct _Four {                                                                                 \
        __nv_fp8x4_storage_t __x;                                                                  \
        _Four() = default;                                                                         \
        __OFFRAMP_HOST_DEVICE explicit _Four(__half2 __low, __half2 __high)                        \
            : __x(_Two(__low).__x | unsigned(_Two(__high).__x) << 16) {}                           \
        __OFFRAMP_HOST_DEVICE explicit _Four(__nv_bfloat162 __low, __nv_bfloat162 __high)          \
            : __x(_Two(__low).__x | unsigned(_Two(__high).__x) << 16) {}                           \
        __OFFRAMP_HOST_DEVICE explicit _Four(float4 __from)                                        \
            : __x(_Two(float2{__from.x, __from.y}).__x |                                           \
                  unsigned(_Two(float2{__from.z, __from.w}).__x) << 16) {}                         \
        __OFFRAMP_HOST_DEVICE explicit _Four(double4 __from)                                       \
            : __x(_Two(double2{__from.x, __from.y}).__x |                                          \
                  unsigned(_Two(double2{__from.z, __from.w}).__x) << 16) {}                        \
        __OFFRAMP_HOST_DEVICE explicit operator float4() const {                                   \
            const auto __low = __nv_fp8x2_storage_t(__x), __high = __nv_fp8x2_storage_t(__x >> 16); \
            const float2 __first = __half22float2(__nv_cvt_fp8x2_to_halfraw2(__low, __format));    \
            const float2 __second = __half22float2(__nv_cvt_fp8x2_to_halfraw2(__high, __format));  \
            return {__first.x, __first.y, __second.x, __second.y};                                 \
        }                                                                                          \
    };

__OFFRAMP_TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
__OFFRAMP_TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)

#undef __OFFRAMP_TYPES
#undef __OFFRAMP_BOTH_WAYS
#undef __OFFRAMP_TO
#undef __OFFRAMP_FROM

#endif
