// Trigonometric functions and their inverses.
#pragma once

#include "coefficients.h"

namespace __offramp_math {

// quadrant pi/2 + rest. Only the quadrant's low two bits count.
template <class _Fp>
struct __angle {
    __bits_of<_Fp> __quadrant;
    __pair<_Fp> __rest;
};

// For a finite |x| >= 2^-10. Multiplies the mantissa by the 192 bits of 2 / pi that decide the
// product modulo 4; no double comes close enough to a multiple of pi/2 to need more.
__OFFRAMP_MATH __angle<double> __reduce_huge_angle(double __x) {
    using __word = unsigned long long;
    using __wide = unsigned __int128;
    using __c = __constants<double>;
    __word __mantissa = (__to_bits(__x) & ((1ull << 52) - 1)) | 1ull << 52;
    int __start = int(__to_bits(fabs(__x)) >> 52) - (1023 + 52 + 2) + 64;

    // Sliding over the table reads the same word in every lane, where indexing would gather.
    __word __w0 = 0, __w1 = 0, __w2 = 0, __w3 = 0;
#pragma clang loop unroll(disable)
    for (int __i = 0; __i < (__start >> 6) + 3; __i++) {
        __w0 = __w1, __w1 = __w2, __w2 = __w3, __w3 = __two_over_pi_word(__i);
    }
    int __shift = __start & 63;
    __w0 = __w0 << __shift | __w1 >> 1 >> (63 - __shift);
    __w1 = __w1 << __shift | __w2 >> 1 >> (63 - __shift);
    __w2 = __w2 << __shift | __w3 >> 1 >> (63 - __shift);

    // In quarter turns, with 126 bits after the point.
    __wide __turns = (__wide(__mantissa * __w0) << 64) + __wide(__mantissa) * __w1 +
                     (__wide(__mantissa) * __w2 >> 64);
    __word __top = __word(__turns >> 64), __quadrant = (__top + (1ull << 61)) >> 62;
    // Three pieces of the signed fraction, each exact as a double.
    double __high = double((long long)(__top << 2) >> 22) * __power_of_two<double>(-42);
    double __middle =
        double(__word(__turns >> 42) & ((1ull << 42) - 1)) * __power_of_two<double>(-84);
    double __low = double(__word(__turns) & ((1ull << 42) - 1)) * __power_of_two<double>(-126);
    __pair<double> __fraction = __ordered_sum(__high, __middle);
    __fraction = __ordered_sum(__fraction.__hi, __fraction.__lo + __low);
    double __sign = copysign(1.0, __x);
    __pair<double> __rest =
        __fraction * __pair<double>{__sign * __c::__half_pi, __sign * __c::__half_pi_lo};
    return {__select(__x < 0, -__quadrant, __quadrant), __ordered_sum(__rest.__hi, __rest.__lo)};
}

template <class _Fp>
__OFFRAMP_MATH __angle<_Fp> __reduce_angle(_Fp __x) {
    using __c = __constants<_Fp>;
    __integer<_Fp> __k = __nearest_integer(__x, __c::__two_over_pi);
    _Fp __exact = fma(__k.__value, -__c::__half_pi, __x);
    _Fp __hi = fma(__k.__value, -__c::__half_pi_lo2, fma(__k.__value, -__c::__half_pi_lo, __exact));
    // Only the tangent reads `lo`; the others pay nothing for it.
    __pair<_Fp> __rest =
        __pair<_Fp>{__exact, 0} + __pair<_Fp>{__c::__half_pi_lo, __c::__half_pi_lo2} * -__k.__value;
    __angle<_Fp> __reduced = {__k.__low_bits, {__hi, (__rest.__hi - __hi) + __rest.__lo}};
    if (__builtin_expect(fabs(__x) > __per_format<_Fp>(1e5f, 1e9), 0)) {
        __angle<double> __huge = __reduce_huge_angle(__x);
        __hi = _Fp(__huge.__rest.__hi) + (__x - __x);  // A NaN for an infinity.
        __reduced = {__bits_of<_Fp>(__huge.__quadrant),
                     {__hi, _Fp(__huge.__rest.__hi - __hi + __huge.__rest.__lo)}};
    }
    return __reduced;
}

// sin(quadrant pi/2 + r), from the sine and cosine of r.
template <class _Fp>
__OFFRAMP_MATH _Fp __turn(__bits_of<_Fp> __quadrant, _Fp __sine, _Fp __cosine) {
    __bits_of<_Fp> __sign = (__quadrant & 2) << (8 * sizeof(_Fp) - 2);
    return __from_bits(__to_bits(__select(__quadrant & 1, __cosine, __sine)) ^ __sign);
}

template <class _Fp>
__OFFRAMP_MATH void sincos(_Fp __x, _Fp* __sine, _Fp* __cosine) {
    __angle<_Fp> __a = __reduce_angle(__x);
    _Fp __r = __a.__rest.__hi, __square = __r * __r;
    _Fp __s = fma(__r * __square, __sin_tail(__square), __r),
        __c = fma(__square, __cos_slope(__square), _Fp(1));
    *__sine = __select(__x == 0, __x, __turn(__a.__quadrant, __s, __c));
    *__cosine = __turn(__a.__quadrant + 1, __s, __c);
}

template <class _Fp>
__OFFRAMP_MATH void sincospi(_Fp __x, _Fp* __sine, _Fp* __cosine) {
    using __k = __constants<_Fp>;
    _Fp __within_turn = fma(rint(__x / 2), _Fp(-2), __x);
    __integer<_Fp> __quadrant = __nearest_integer(__within_turn, _Fp(2));
    _Fp __r = fma(__quadrant.__value, _Fp(-0.5), __within_turn), __square = __r * __r;
    _Fp __s = fma(__r, 2 * __k::__half_pi,
                  __r * fma(__square, __sinpi_tail(__square), 2 * __k::__half_pi_lo));
    _Fp __c = fma(__square, __cospi_slope(__square), _Fp(1));
    // A sine of zero has the sign of x, and a cosine of zero is positive.
    *__sine = __select(trunc(__x) == __x, 0 * __x, __turn(__quadrant.__low_bits, __s, __c));
    *__cosine = __turn(__quadrant.__low_bits + 1, __s, __c) + 0;
}

#define __OFFRAMP_MATH_HALF_OF(__both, __name, __wanted) \
    template <class _Fp>                                 \
    __OFFRAMP_MATH _Fp __name(_Fp __x) {                 \
        _Fp __sine, __cosine;                            \
        __both(__x, &__sine, &__cosine);                 \
        return __wanted;                                 \
    }
__OFFRAMP_MATH_HALF_OF(sincos, sin, __sine)
__OFFRAMP_MATH_HALF_OF(sincos, cos, __cosine)
__OFFRAMP_MATH_HALF_OF(sincospi, sinpi, __sine)
__OFFRAMP_MATH_HALF_OF(sincospi, cospi, __cosine)
#undef __OFFRAMP_MATH_HALF_OF

template <class _Fp>
__OFFRAMP_MATH _Fp tan(_Fp __x) {
    __angle<_Fp> __a = __reduce_angle(__x);
    _Fp __r = __a.__rest.__hi, __square = __r * __r, __tangent, __cotangent;
    if (sizeof(_Fp) == sizeof(float)) {
        __tangent = fma(__r * __square, __tan_tail(__square), __r);
        __cotangent = __div_rn(_Fp(1), __tangent);
    } else {
        // CUDA allows double half the error of float.
        _Fp __tail = fma(__r * __square, __tan_tail(__square),
                         fma(__a.__rest.__lo, __square, __a.__rest.__lo));
        __pair<_Fp> __sum = __ordered_sum(__r, __tail);
        __tangent = __sum.__hi;
        __cotangent = __rounded(__pair<_Fp>{1, _Fp(-0.0)} / __sum);
    }
    return __select(__x == 0, __x, __select(__a.__quadrant & 1, -__cotangent, __tangent));
}

// quarters pi/2 + factor (a.hi + a.lo), where both multipliers are small powers of two, or zero.
template <class _Fp>
__OFFRAMP_MATH _Fp __offset_angle(_Fp __quarters, _Fp __factor, __pair<_Fp> __a) {
    using __c = __constants<_Fp>;
    return fma(__factor, __a.__hi, __quarters * __c::__half_pi) +
           fma(__factor, __a.__lo, __quarters * __c::__half_pi_lo);
}

// asin(a) for `a` up to 1/2, and above that acos(a) / 2, which is asin(sqrt((1 - a) / 2)).
template <class _Fp>
__OFFRAMP_MATH __pair<_Fp> __small_asin(_Fp __a) {
    bool __folded = __a > _Fp(0.5);
    _Fp __square = __select(__folded, (1 - __a) / 2, __a * __a),
        __s = __select(__folded, __sqrt_rn(__square), __a);
    return {__s, __s * __square * __asin_tail(__square)};
}

template <class _Fp>
__OFFRAMP_MATH _Fp asin(_Fp __x) {
    bool __folded = fabs(__x) > _Fp(0.5);
    return copysign(
        __offset_angle(_Fp(__folded), __select<_Fp>(__folded, -2, 1), __small_asin(fabs(__x))),
        __x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp acos(_Fp __x) {
    bool __folded = fabs(__x) > _Fp(0.5);
    _Fp __sign = copysign(_Fp(1), __x);
    return __offset_angle(__select(__folded, 1 - __sign, _Fp(1)),
                          __select(__folded, 2 * __sign, -__sign), __small_asin(fabs(__x)));
}

// quarters pi/2 + sign atan(t), for `t` in [0, 1].
template <class _Fp>
__OFFRAMP_MATH _Fp __offset_atan(_Fp __quarters, _Fp __sign, _Fp __t) {
    using __c = __constants<_Fp>;
    _Fp __square = __t * __t, __signed_t = __sign * __t;
    _Fp __tail = fma(__signed_t * __square, __atan_tail(__square), __quarters * __c::__half_pi_lo);
    return fma(__quarters, __c::__half_pi, __signed_t + __tail);
}

template <class _Fp>
__OFFRAMP_MATH _Fp atan(_Fp __x) {
    _Fp __a = fabs(__x);
    bool __steep = __a > 1;
    _Fp __t = __select(__steep, __div_rn(_Fp(1), __a), __a);
    return copysign(__offset_atan(_Fp(__steep), __select<_Fp>(__steep, -1, 1), __t), __x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp atan2(_Fp __y, _Fp __x) {
    _Fp __across = fabs(__x), __up = fabs(__y), __side = copysign(_Fp(1), __x);
    bool __steep = __up > __across;
    _Fp __t = __div_rn(__select(__steep, __across, __up), __select(__steep, __up, __across));
    __t = __select(__up == __across, _Fp(__up != 0), __t);  // Two zeros or two infinities.
    return copysign(__offset_atan(__select(__steep, _Fp(1), 1 - __side),
                                  __select(__steep, -__side, __side), __t),
                    __y);
}

}  // namespace __offramp_math
