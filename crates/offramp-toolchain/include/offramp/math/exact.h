// The functions whose results are exact: rounding, exponents, neighbours and remainders.
#pragma once

#include "primitives.h"

namespace __offramp_math {

template <class _Fp>
__OFFRAMP_MATH _Fp nearbyint(_Fp __x) {
    return rint(__x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp round(_Fp __x) {
    // Adding a full half would carry the number just below a half up to one.
    return trunc(__x + copysign(_Fp(0.5) - __format<_Fp>::__epsilon / 4, __x));
}

// Unlike a cast, the instruction is defined for every argument.
__OFFRAMP_MATH long long llrint(float __x) {
    return __OFFRAMP_MATH_PICK(__nvvm_f2ll_rn, __builtin_llrintf)(__x);
}

__OFFRAMP_MATH long long llrint(double __x) {
    return __OFFRAMP_MATH_PICK(__nvvm_d2ll_rn, __builtin_llrint)(__x);
}

template <class _Fp>
__OFFRAMP_MATH long long llround(_Fp __x) {
    return llrint(round(__x));
}

template <class _Fp>
__OFFRAMP_MATH long lrint(_Fp __x) {
    return llrint(__x);
}

template <class _Fp>
__OFFRAMP_MATH long lround(_Fp __x) {
    return llround(__x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp modf(_Fp __x, _Fp* __whole) {
    *__whole = trunc(__x);
    return copysign(__select(fabs(__x) == __infinity, _Fp(0), __x - trunc(__x)), __x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp fdim(_Fp __x, _Fp __y) {
    return __select(__x <= __y, _Fp(0), __x - __y);
}

template <class _Fp>
struct __factored {
    _Fp __mantissa;
    int __exponent;
};

// Writes a positive finite `x` as mantissa 2^exponent, with the mantissa in [least, 2 least).
template <class _Fp>
__OFFRAMP_MATH __factored<_Fp> __factor(_Fp __x, _Fp __least) {
    constexpr int __shift = __format<_Fp>::__fraction_bits;
    bool __subnormal = __x < __format<_Fp>::__min_normal;
    __bits_of<_Fp> __offset =
        __to_bits(__x * __select(__subnormal, 1 / __format<_Fp>::__epsilon, _Fp(1))) -
        __to_bits(__least);
    int __exponent = int(typename __format<_Fp>::__signed_bits(__offset) >> __shift);
    return {__from_bits((__offset & ((__bits_of<_Fp>(1) << __shift) - 1)) + __to_bits(__least)),
            __exponent - __select(__subnormal, __shift, 0)};
}

template <class _Fp>
__OFFRAMP_MATH _Fp frexp(_Fp __x, int* __exponent) {
    __factored<_Fp> __parts = __factor(fabs(__x), _Fp(0.5));
    *__exponent = __select(__is_ordinary(__x), __parts.__exponent, 0);
    return __select(__is_ordinary(__x), copysign(__parts.__mantissa, __x), __x);
}

template <class _Fp>
__OFFRAMP_MATH int ilogb(_Fp __x) {
    int __special = __select(fabs(__x) == __infinity, __INT_MAX__, -__INT_MAX__ - 1);
    return __select(__is_ordinary(__x), __factor(fabs(__x), _Fp(1)).__exponent, __special);
}

template <class _Fp>
__OFFRAMP_MATH _Fp logb(_Fp __x) {
    _Fp __special = __select(__x == 0, _Fp(-__infinity), fabs(__x));
    return __select(__is_ordinary(__x), _Fp(__factor(fabs(__x), _Fp(1)).__exponent), __special);
}

template <class _Fp>
__OFFRAMP_MATH _Fp ldexp(_Fp __x, int __n) {
    constexpr int __limit = 2 * (__format<_Fp>::__bias - 1);
    __factored<_Fp> __parts = __factor(fabs(__x), _Fp(1));
    int __exponent = __parts.__exponent + __at_least(__at_most(__n, 2 * __limit), -2 * __limit);
    _Fp __scaled = __scale(__parts.__mantissa,
                           __bits_of<_Fp>(__at_least(__at_most(__exponent, __limit), -__limit)));
    return __select(__is_ordinary(__x), copysign(__scaled, __x), __x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp scalbn(_Fp __x, int __n) {
    return ldexp(__x, __n);
}

template <class _Fp>
__OFFRAMP_MATH _Fp scalbln(_Fp __x, long __n) {
    return ldexp(__x, int(__at_least<long>(__at_most<long>(__n, __INT_MAX__), -__INT_MAX__)));
}

template <class _Fp>
__OFFRAMP_MATH _Fp nextafter(_Fp __x, _Fp __toward) {
    _Fp __step = __from_bits(
        __select((__x < __toward) == (__x > 0), __to_bits(__x) + 1, __to_bits(__x) - 1));
    __step = __select(__x == 0, copysign(__from_bits(__bits_of<_Fp>(1)), __toward), __step);
    return __select(__builtin_isunordered(__x, __toward), __x + __toward,
                    __select(__x == __toward, __toward, __step));
}

template <class _Fp>
struct __division {
    _Fp __quotient, remainder;
};

// For positive numbers whose quotient is below 1 / epsilon. The rounded quotient is then at most
// one too large, and the remainder is exact either way.
template <class _Fp>
__OFFRAMP_MATH __division<_Fp> __short_division(_Fp __a, _Fp __b) {
    _Fp __quotient = trunc(__div_rn(__a, __b));
    _Fp remainder = __select(__a < __b, __a, fma(-__quotient, __b, __a));
    bool __over = remainder < 0;
    return {__select(__over, __quotient - 1, __quotient),
            __select(__over, remainder + __b, remainder)};
}

template <class _Fp>
__OFFRAMP_MATH _Fp fmod(_Fp __x, _Fp __y) {
    _Fp __a = fabs(__x), __b = fabs(__y);
    __a = __select((__a < __infinity) & (__b > 0), __a, _Fp(__not_a_number));
    while (__builtin_expect(__a >= __b * (1 / __format<_Fp>::__epsilon), 0)) {
        // Divide by the multiple of b that leaves the longest quotient allowed.
        int __gap = ilogb(__a) - ilogb(__b) - (__format<_Fp>::__fraction_bits - 1);
        __a = __short_division(__a, ldexp(__b, __gap)).remainder;
    }
    return copysign(__short_division(__a, __b).remainder, __x);
}

// Stores the quotient's sign and low three bits.
template <class _Fp>
__OFFRAMP_MATH _Fp remquo(_Fp __x, _Fp __y, int* __quotient) {
    _Fp __b = fabs(__y);
    __division<_Fp> __down = __short_division(fmod(fabs(__x), 8 * __b), __b);
    int __count = int(__select(__down.__quotient < 8, __down.__quotient, _Fp(0)));
    _Fp __twice = 2 * __down.remainder;
    bool __up = (__twice > __b) | ((__twice == __b) & (__count & 1));
    _Fp __sign = copysign(_Fp(1), __x);
    __count = (__count + __up) & 7;
    *__quotient = __select(__sign * __y < 0, -__count, __count);
    return __sign * __select(__up, __down.remainder - __b, __down.remainder);
}

template <class _Fp>
__OFFRAMP_MATH _Fp remainder(_Fp __x, _Fp __y) {
    int __quotient;
    return remquo(__x, __y, &__quotient);
}

// A quiet NaN. Its payload is `tag` if that is a decimal, octal or hexadecimal number.
template <class _Fp>
__OFFRAMP_MATH _Fp nan(const char* __tag) {
    unsigned __base = __tag[0] != '0' ? 10 : (__tag[1] | ' ') == 'x' ? 16 : 8;
    __bits_of<_Fp> __payload = 0;
    for (__tag += __base == 16 ? 2 : 0; *__tag; __tag++) {
        unsigned __letter = unsigned(*__tag | ' ') - 'a';
        unsigned __digit = __letter < 6    ? __letter + 10
                           : *__tag <= '9' ? unsigned(*__tag) - '0'
                                           : __base;
        if (__digit >= __base) return __not_a_number;
        __payload = __payload * __base + __digit;
    }
    return fabs(__from_bits(__to_bits(_Fp(__not_a_number)) | __payload));
}

}  // namespace __offramp_math
