// Exponentials, logarithms and powers.
#pragma once

#include "coefficients.h"
#include "exact.h"

namespace __offramp_math {

// Beyond this power of two, in either direction, every exponential overflows or vanishes.
template <class _Fp>
__OFFRAMP_MATH _Fp __exponent_limit() {
    return __format<_Fp>::__bias + __format<_Fp>::__fraction_bits + 1;
}

// Keeps an exponential's argument within `limit`. One that is too low becomes 0, and the caller
// selects the result, because computing an underflow is very slow on x86.
template <class _Fp>
__OFFRAMP_MATH _Fp __tame(_Fp __x, _Fp __limit) {
    return __select(__x < -__limit, _Fp(0), __at_most(__x, __limit));
}

// e^r, for |r| <= log(2) / 2.
template <class _Fp>
__OFFRAMP_MATH _Fp __exp_reduced(_Fp __r) {
    return __horner(__r, _Fp(1), _Fp(1), __exp_tail(__r));
}

// 2^x, where that is normal.
template <class _Fp>
__OFFRAMP_MATH _Fp __exp2_normal(_Fp __x) {
    __integer<_Fp> __k = __nearest_integer(__x, _Fp(1));
    _Fp __r = __x - __k.__value;
    return fma(__r, __exp2_slope(__r), _Fp(1)) * __power_of_two_from<_Fp>(__k.__low_bits);
}

template <class _Fp>
__OFFRAMP_MATH _Fp exp(_Fp __x) {
    using __c = __constants<_Fp>;
    const _Fp __limit = __exponent_limit<_Fp>() * __c::__ln2;
    _Fp __a = __tame(__x, __limit);
    __integer<_Fp> __k = __nearest_integer(__a, __c::__log2_e);
    _Fp __r = fma(__k.__value, -__c::__ln2_lo, fma(__k.__value, -__c::__ln2, __a));
    return __select(__x < -__limit, _Fp(0), __scale(__exp_reduced(__r), __k.__low_bits));
}

template <class _Fp>
__OFFRAMP_MATH _Fp exp2(_Fp __x) {
    const _Fp __limit = __exponent_limit<_Fp>();
    _Fp __a = __tame(__x, __limit);
    __integer<_Fp> __k = __nearest_integer(__a, _Fp(1));
    _Fp __r = __a - __k.__value;
    return __select(__x < -__limit, _Fp(0),
                    __scale(fma(__r, __exp2_slope(__r), _Fp(1)), __k.__low_bits));
}

// An exponential as 2^k (1 + excess.hi + excess.lo), good to a fraction of the last place.
template <class _Fp>
struct __exponential {
    __integer<_Fp> __k;
    __pair<_Fp> __excess;

    // The value divided by 2^k, with `one` (0, or at least 1/2 in size) in the place of the 1.
    __OFFRAMP_MATH __pair<_Fp> __mantissa(_Fp __one = 1) const {
        __pair<_Fp> __sum = __ordered_sum(__one, __excess.__hi);
        return {__sum.__hi, __sum.__lo + __excess.__lo};
    }

    __OFFRAMP_MATH _Fp __times(_Fp __factor) const {
        __pair<_Fp> __m = __mantissa();
        return __scale(fma(__m.__hi, __factor, __m.__lo * __factor), __k.__low_bits);
    }

    __OFFRAMP_MATH _Fp __value() const { return __scale(__rounded(__mantissa()), __k.__low_bits); }
};

// e^(x + small), for |x| within the exponent limit.
template <class _Fp>
__OFFRAMP_MATH __exponential<_Fp> __precise_exp(_Fp __x, _Fp __small = _Fp(-0.0)) {
    using __c = __constants<_Fp>;
    __integer<_Fp> __k = __nearest_integer(__x, __c::__log2_e);
    _Fp __hi = fma(__k.__value, -__c::__ln2, __x), __lo = fma(__k.__value, -__c::__ln2_lo, __small),
        __r = __hi + __lo;
    return {__k, {__hi, fma(__r * __r, __exp_tail(__r), __lo)}};
}

// e^x for any pair whose `lo` is tiny.
template <class _Fp>
__OFFRAMP_MATH _Fp __exp_of_pair(__pair<_Fp> __x) {
    const _Fp __limit = __exponent_limit<_Fp>() * __constants<_Fp>::__ln2;
    _Fp __value = __precise_exp(__tame(__x.__hi, __limit),
                                __select(fabs(__x.__hi) < __limit, __x.__lo, _Fp(0)))
                      .__value();
    return __select(__x.__hi < -__limit, _Fp(0), __value);
}

template <class _Fp>
__OFFRAMP_MATH _Fp exp10(_Fp __x) {
    using __c = __constants<_Fp>;
    return __exp_of_pair(__pair<_Fp>{__c::__ln10, __c::__ln10_lo} * __x);
}

// 2^-k, or a negligible number in its place if k is large.
template <class _Fp>
__OFFRAMP_MATH _Fp __inverse_scale(__integer<_Fp> __k) {
    const _Fp __negligible = __format<_Fp>::__epsilon / 256;
    return __select(__k.__value > __format<_Fp>::__fraction_bits + 8, __negligible,
                    __power_of_two_from<_Fp>(-__k.__low_bits));
}

// (e - 1) / 2^k
template <class _Fp>
__OFFRAMP_MATH __pair<_Fp> __mantissa_less_one(__exponential<_Fp> __e) {
    __pair<_Fp> __one = __exact_sum(_Fp(1), -__inverse_scale(__e.__k)),
                __m = __e.__mantissa(__one.__hi);
    return __ordered_sum(__m.__hi, __m.__lo + __one.__lo);
}

template <class _Fp>
__OFFRAMP_MATH _Fp expm1(_Fp __x) {
    const _Fp __limit = __exponent_limit<_Fp>() * __constants<_Fp>::__ln2;
    __exponential<_Fp> __e = __precise_exp(__at_least(__at_most(__x, __limit), _Fp(-40)));
    return copysign(__scale(__mantissa_less_one(__e).__hi, __e.__k.__low_bits), __x);
}

// A logarithm as k log(2) + f + tail, where 1 + f is the argument's mantissa.
template <class _Fp>
struct __logarithm {
    _Fp __k, __f, __tail;

    __OFFRAMP_MATH _Fp __natural() const {
        using __c = __constants<_Fp>;
        _Fp __hi = fma(__k, __c::__ln2, __f), __lost = fma(__k, __c::__ln2, -__hi) + __f;
        return __hi + (fma(__k, __c::__ln2_lo, __lost) + __tail);
    }
};

// log(1 + f) - f
__OFFRAMP_MATH float __log1p_excess(float __f) { return __f * __f * __log1p_tail(__f); }

__OFFRAMP_MATH double __log1p_excess(double __f) {
    // 1 + f = (1 + s) / (1 - s), whose series needs a third of the terms; and 2 s = f - s f.
    double __s = __div_rn(__f, 2 + __f), __square = __s * __s;
    return __s * fma(__square, __log_ratio_tail(__square), -__f);
}

template <class _Fp>
__OFFRAMP_MATH __logarithm<_Fp> __log_parts(_Fp __x) {
    __factored<_Fp> __parts = __factor(__x, __constants<_Fp>::__sqrt_half);
    _Fp __f = __parts.__mantissa - 1;
    return {_Fp(__parts.__exponent), __f, __log1p_excess(__f)};
}

// `value` if `x` is positive and finite, and otherwise the logarithm of `x` in any base.
template <class _Fp>
__OFFRAMP_MATH _Fp __or_special_log(_Fp __value, _Fp __x) {
    _Fp __not_positive = __select(__x == 0, _Fp(-__infinity), _Fp(__not_a_number));
    return __select(__x > 0, __select(__x < __infinity, __value, __x), __not_positive);
}

template <class _Fp>
__OFFRAMP_MATH _Fp log(_Fp __x) {
    return __or_special_log(__log_parts(__x).__natural(), __x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp log2(_Fp __x) {
    using __c = __constants<_Fp>;
    __logarithm<_Fp> __l = __log_parts(__x);
    return __or_special_log(
        __l.__k +
            fma(__l.__f, __c::__log2_e, fma(__l.__tail, __c::__log2_e, __l.__f * __c::__log2_e_lo)),
        __x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp log10(_Fp __x) {
    using __c = __constants<_Fp>;
    __logarithm<_Fp> __l = __log_parts(__x);
    _Fp __small = fma(__l.__tail, __c::__log10_e,
                      fma(__l.__f, __c::__log10_e_lo, __l.__k * __c::__log10_2_lo));
    return __or_special_log(fma(__l.__k, __c::__log10_2, fma(__l.__f, __c::__log10_e, __small)),
                            __x);
}

// log(1 + x) + doublings log(2)
template <class _Fp>
__OFFRAMP_MATH _Fp log1p(_Fp __x, _Fp __doublings = _Fp(-0.0)) {
    _Fp __sum = 1 + __x;
    __logarithm<_Fp> __l = __log_parts(__sum);
    __l.__k += __doublings;
    __l.__tail += __div_rn(__x - (__sum - 1), __sum);
    return copysign(__or_special_log(__l.__natural(), __sum), __x);
}

// log(x) for a positive finite `x`, with the ten or so extra bits that a power magnifies.
template <class _Fp>
__OFFRAMP_MATH __pair<_Fp> __precise_log(_Fp __x) {
    using __c = __constants<_Fp>;
    __factored<_Fp> __parts = __factor(__x, __c::__sqrt_half);
    _Fp __f = __parts.__mantissa - 1;
    // log(1 + f) = 2 s + s^3 (2/3 + ...)
    __pair<_Fp> __divisor = __ordered_sum(_Fp(2), __f);
    __pair<_Fp> __s =
        __quotient(__pair<_Fp>{__f, _Fp(-0.0)}, __divisor, __reciprocal(__divisor.__hi));
    __pair<_Fp> __square = __exact_product(__s.__hi, __s.__hi);
    _Fp __far = fma(__square.__hi, __log_ratio_far_tail(__square.__hi), __c::__two_thirds_lo);
    __pair<_Fp> __tail = __square * __s.__hi * __ordered_sum(__c::__two_thirds, __far);
    __pair<_Fp> __series = __ordered_sum(2 * __s.__hi, __tail.__hi);
    __pair<_Fp> __whole = __pair<_Fp>{__c::__ln2, __c::__ln2_lo} * _Fp(__parts.__exponent);
    __pair<_Fp> __sum = __ordered_sum(__whole.__hi, __series.__hi);
    _Fp __slope = __horner(__square.__hi, _Fp(2), _Fp(2), _Fp(2));
    return {__sum.__hi,
            (__sum.__lo + __whole.__lo) + (__series.__lo + fma(__s.__lo, __slope, __tail.__lo))};
}

template <class _Fp>
__OFFRAMP_MATH _Fp pow(_Fp __x, _Fp __y) {
    _Fp __a = fabs(__x);
    if (__builtin_constant_p(__y)) {
        if (__y == 1) return __x;
        if (__y == 2) return __mul_rn(__x, __x);
        if (__y == 3) return __mul_rn(__x * __x, __x);
        if (__y == -1) return __div_rn(_Fp(1), __x);
        if (__y == _Fp(0.5)) return __select(__a == __infinity, __a, __sqrt_rn(__x + 0));
    }
    _Fp __power = __exp_of_pair(__precise_log(__a) * __y);
    bool __finite = __is_ordinary(__x) & (fabs(__y) < __infinity);
    if (__builtin_expect(__finite & (__x > 0), 1)) return __power;

    __power =
        __select(__finite, __power, __select((__a > 1) == (__y > 0), _Fp(__infinity), _Fp(0)));
    bool __whole = trunc(__y) == __y, __odd = __whole & (trunc(__y / 2) != __y / 2);
    __power = __select(__odd, copysign(__power, __x), __power);
    __power = __select(__builtin_isunordered(__x, __y) | (__finite & !__whole), _Fp(__not_a_number),
                       __power);
    return __select((__y == 0) | (__x == 1) | ((__a == 1) & (fabs(__y) == __infinity)), _Fp(1),
                    __power);
}

}  // namespace __offramp_math
