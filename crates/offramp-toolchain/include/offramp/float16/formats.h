// The two 16-bit float formats, as bits: conversions, rounding, and the fused multiply-add.
//
// What the target has no instruction for is done in float and rounded again. That gives the
// correctly rounded result, because float has more than twice the digits of either format.
#pragma once

#include "../host_defines.h"

// Returns the result of one instruction, if the target is at least `__since`.
#ifdef __OFFRAMP_ARCH
#define __OFFRAMP_TRY_PTX(__since, __Result, __Bits, __constraint, __instruction, ...) \
    if (__OFFRAMP_ARCH >= __since) {                                                    \
        __Bits __answer;                                                               \
        asm(__instruction : __constraint(__answer) : __VA_ARGS__);                     \
        return __builtin_bit_cast(__Result, __answer);                                 \
    }
#else
#define __OFFRAMP_TRY_PTX(...)
#endif

namespace __offramp {

// Each format names the first target that has each group of its instructions.
constexpr int __no_target = 1 << 30;

template <class _To, class _From>
__OFFRAMP_HOST_DEVICE _To __with_bits_of(_From __from) {
    _To __to;
    __builtin_memcpy(&__to, &__from, sizeof __to);
    return __to;
}

using __bits16 = unsigned short;

// Both formats share the sign bit and the NaN that operations give.
constexpr __bits16 __sign_bit = 0x8000, __magnitude_bits = 0x7fff, __canonical_nan = 0x7fff;

enum __rounding { __round_rn, __round_rz, __round_rd, __round_ru };

// Drops the low `__count` bits, rounding to nearest even.
__OFFRAMP_HOST_DEVICE unsigned __shift_to_even(unsigned __x, unsigned __count) {
    return (__x + (1u << (__count - 1)) - 1 + (__x >> __count & 1)) >> __count;
}

// Rounding "to odd" truncates, and sets the last bit if anything was lost. A later rounding to at
// least two bits fewer then gives what rounding the exact value once would have.
template <class _Bits, class _Float>
__OFFRAMP_HOST_DEVICE _Float __make_odd(_Float __rounded, bool __too_small, bool __too_large) {
    _Bits __truncated = __with_bits_of<_Bits>(__rounded) - __too_large;
    return __with_bits_of<_Float>(__truncated | _Bits(__too_small | __too_large));
}

__OFFRAMP_HOST_DEVICE float __to_odd_float(float __x) { return __x; }
__OFFRAMP_HOST_DEVICE float __to_odd_float(short __x) { return __x; }
__OFFRAMP_HOST_DEVICE float __to_odd_float(unsigned short __x) { return __x; }
__OFFRAMP_HOST_DEVICE float __to_odd_float(double __x) {
    float __rounded = float(__x);
    double __got = __builtin_fabs(double(__rounded)), __wanted = __builtin_fabs(__x);
    return __make_odd<unsigned>(__rounded, __got < __wanted, __wanted < __got);
}
__OFFRAMP_HOST_DEVICE float __to_odd_float(int __x) { return __to_odd_float(double(__x)); }
__OFFRAMP_HOST_DEVICE float __to_odd_float(unsigned __x) { return __to_odd_float(double(__x)); }
__OFFRAMP_HOST_DEVICE float __to_odd_float(unsigned long long __x) {
    // Fold the 11 bits for which a double may have no room into the next one.
    unsigned long long __folded = (__x | ((__x & 0x7ff) + 0x7ff)) & ~0x7ffull;
    return __to_odd_float(double(__x >> 53 ? __folded : __x));
}
__OFFRAMP_HOST_DEVICE float __to_odd_float(long long __x) {
    float __magnitude = __to_odd_float(__x < 0 ? 0ull - __x : 0ull + __x);
    return __x < 0 ? -__magnitude : __magnitude;
}
__OFFRAMP_HOST_DEVICE float __to_odd_float(long __x) { return __to_odd_float(0ll + __x); }
__OFFRAMP_HOST_DEVICE float __to_odd_float(unsigned long __x) { return __to_odd_float(0ull + __x); }

// a * b + c, for factors whose product a double holds exactly.
__OFFRAMP_HOST_DEVICE float __odd_fma(double __a, double __b, double __c) {
    double __product = __a * __b, __sum = __product + __c;
    // Knuth's two-sum finds what the addition lost. It is a NaN if the sum is not finite.
    double __c_taken = __sum - __product;
    double __lost = (__product - (__sum - __c_taken)) + (__c - __c_taken);
    double __outwards = __sum < 0 ? -__lost : __lost;
    return __to_odd_float(__make_odd<unsigned long long>(__sum, __outwards > 0, __outwards < 0));
}

// IEEE 754's binary16.
struct __half_format {
    static constexpr __bits16 __one = 0x3c00, __infinity = 0x7c00;
    static constexpr int __sums = 0, __fused = 0, __saturation = 0, __fast_tanh = 750, __extremes = 800;
    static constexpr int __never = __no_target;

    static __OFFRAMP_HOST_DEVICE float __widen(__bits16 __bits) {
#ifdef __OFFRAMP_ARCH
        return __with_bits_of<_Float16>(__bits);
#else
        unsigned __magnitude = __bits & __magnitude_bits;
        unsigned __bias = __magnitude < __infinity ? 127 - 15 : 255 - 31;
        float __size = __magnitude < 0x400
                           ? float(__magnitude) / (1 << 24)
                           : __with_bits_of<float>((__magnitude << 13) + (__bias << 23));
        return __bits & __sign_bit ? -__size : __size;
#endif
    }

    static __OFFRAMP_HOST_DEVICE __bits16 __nearest(float __x) {
#ifdef __OFFRAMP_ARCH
        // As a cast, this would let clang fuse a product and a sum that are rounded separately.
        __bits16 __bits;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(__bits) : "f"(__x));
        return __bits;
#else
        unsigned __bits = __with_bits_of<unsigned>(__x), __magnitude = __bits & 0x7fffffff;
        unsigned __sign = __bits >> 16 & __sign_bit;
        int __exponent = int(__magnitude >> 23) - 127;
        if (__magnitude > 0x7f800000) return __canonical_nan;
        if (__exponent > 15) return __sign | __infinity;
        if (__exponent >= -14) return __sign | __shift_to_even(__magnitude - (112 << 23), 13);
        if (__exponent < -25) return __sign;
        return __sign | __shift_to_even((__magnitude & 0x7fffff) | 0x800000, -1 - __exponent);
#endif
    }

    static __OFFRAMP_HOST_DEVICE __bits16 __fma(__bits16 __a, __bits16 __b, __bits16 __c) {
#ifdef __OFFRAMP_ARCH
        asm("fma.rn.f16 %0, %1, %2, %0;" : "+h"(__c) : "h"(__a), "h"(__b));
        return __c;
#else
        return __nearest(__odd_fma(__widen(__a), __widen(__b), __widen(__c)));
#endif
    }

#ifdef __CUDA__
    static __OFFRAMP_DEVICE __bits16 __atomic_add(void* __address, __bits16 __bits) {
        asm volatile("atom.add.noftz.f16 %0, [%1], %0;" : "+h"(__bits) : "l"(__address) : "memory");
        return __bits;
    }

    static __OFFRAMP_DEVICE unsigned __atomic_add_pair(void* __address, unsigned __bits) {
        asm volatile("atom.add.noftz.f16x2 %0, [%1], %0;"
                     : "+r"(__bits)
                     : "l"(__address)
                     : "memory");
        return __bits;
    }
#endif
};

// The upper half of a float.
struct __bfloat16_format {
    static constexpr __bits16 __one = 0x3f80, __infinity = 0x7f80;
    static constexpr int __sums = 900, __fused = 800, __fast_tanh = 900, __extremes = 800;
    static constexpr int __saturation = __no_target, __never = __no_target;

    static __OFFRAMP_HOST_DEVICE float __widen(__bits16 __bits) {
        return __with_bits_of<float>(unsigned(__bits) << 16);
    }

    static __OFFRAMP_HOST_DEVICE __bits16 __nearest(float __x) {
        __OFFRAMP_TRY_PTX(800, __bits16, __bits16, "=h", "cvt.rn.bf16.f32 %0, %1;", "f"(__x))
        unsigned __rounded = __shift_to_even(__with_bits_of<unsigned>(__x), 16);
        return __builtin_isnan(__x) ? __canonical_nan : __rounded;
    }

    static __OFFRAMP_HOST_DEVICE __bits16 __fma(__bits16 __a, __bits16 __b, __bits16 __c) {
        return __nearest(__odd_fma(__widen(__a), __widen(__b), __widen(__c)));
    }

#ifdef __CUDA__
    static __OFFRAMP_DEVICE __bits16 __atomic_add(void* __address, __bits16 __bits) {
#if defined(__OFFRAMP_ARCH) && __OFFRAMP_ARCH >= 900
        asm volatile("atom.add.noftz.bf16 %0, [%1], %0;" : "+h"(__bits) : "l"(__address) : "memory");
        return __bits;
#else
        __bits16* __cell = static_cast<__bits16*>(__address);
        __bits16 __old = *static_cast<volatile __bits16*>(__cell), __expected;
        do {
            __expected = __old;
            __old = atomicCAS(__cell, __expected, __nearest(__widen(__old) + __widen(__bits)));
        } while (__old != __expected);
        return __old;
#endif
    }

    static __OFFRAMP_DEVICE unsigned __atomic_add_pair(void* __address, unsigned __bits) {
#if defined(__OFFRAMP_ARCH) && __OFFRAMP_ARCH >= 900
        asm volatile("atom.add.noftz.bf16x2 %0, [%1], %0;"
                     : "+r"(__bits)
                     : "l"(__address)
                     : "memory");
        return __bits;
#else
        unsigned* __cell = static_cast<unsigned*>(__address);
        unsigned __old = *static_cast<volatile unsigned*>(__cell), __expected;
        do {
            __expected = __old;
            unsigned __low = __nearest(__widen(__bits16(__old)) + __widen(__bits16(__bits)));
            unsigned __high = __nearest(__widen(__old >> 16) + __widen(__bits >> 16));
            __old = atomicCAS(__cell, __expected, __high << 16 | __low);
        } while (__old != __expected);
        return __old;
#endif
    }
#endif
};

// A directed rounding is the nearest one, or its neighbour if that lies on the wrong side.
template <class _Format, class _From>
__OFFRAMP_HOST_DEVICE __bits16 __narrow(_From __from, __rounding __mode) {
    float __x = __to_odd_float(__from);
    __bits16 __bits = _Format::__nearest(__x);
    if (__mode == __round_rn) return __bits;
    bool __outwards = __mode == (__x < 0 ? __round_rd : __round_ru);
    float __got = __builtin_fabsf(_Format::__widen(__bits)), __wanted = __builtin_fabsf(__x);
    return __outwards ? __bits + (__got < __wanted) : __bits - (__wanted < __got);
}

// Saturates. A NaN gives zero or, in 64 bits, only the top bit.
template <class _Int>
__OFFRAMP_HOST_DEVICE _Int __to_integer(float __x, __rounding __mode) {
    constexpr bool __has_sign = _Int(-1) < _Int(1);
    constexpr _Int __highest = _Int(~0ull >> (64 - 8 * sizeof(_Int) + __has_sign));
    constexpr _Int __lowest = _Int(~__highest);
    float __whole = __mode == __round_rn   ? __builtin_rintf(__x)
                    : __mode == __round_rd ? __builtin_floorf(__x)
                    : __mode == __round_ru ? __builtin_ceilf(__x)
                                           : __x;
    if (__builtin_isnan(__x)) return _Int(1ull << 63);
    if (__whole >= float(__highest)) return __highest;
    return __whole <= float(__lowest) ? __lowest : _Int(__whole);
}

}  // namespace __offramp
