// The error function, the normal distribution and their inverses.
#pragma once

#include "exponential.h"

namespace __offramp_math {

template <class _Fp>
__OFFRAMP_MATH _Fp erf(_Fp __x) {
    _Fp __a = __at_most(fabs(__x), __per_format<_Fp>(4, 6));
    _Fp __near = fma(__a, __erf_near(__a * __a), __a), __far = 1 - __exp2_normal(__erf_far(__a));
    return copysign(__select(__a < 1, __near, __far), __x);
}

// erfcx(a), for a finite `a` >= 0.
template <class _Fp>
__OFFRAMP_MATH _Fp __positive_erfcx(_Fp __a) {
    _Fp __excess = __erfcx_excess(fma(__div_rn(__a, __a + 3), _Fp(2), _Fp(-1)));
    // (1 + excess) / (1 + 2 a), with a correction for the rounding of both sums.
    _Fp __inverse = __div_rn(_Fp(0.5), __a + _Fp(0.5)),
        __quotient = fma(__excess, __inverse, __inverse);
    _Fp __residual = fma(-2 * __quotient, __a, _Fp(1)) + (__excess - __quotient);
    return __select(__a == 0, _Fp(1), fma(__residual, __inverse, __quotient));
}

// weight erfc(x sqrt(rate)). The exponent comes from `x` itself, since it would magnify the
// rounding of a scaled argument.
template <class _Fp>
__OFFRAMP_MATH _Fp __gaussian_tail(_Fp __x, _Fp __rate, _Fp __root_of_rate, _Fp __weight) {
    const _Fp __limit = __per_format<_Fp>(10.1f, 27.3) / __root_of_rate;
    bool __vanishes = fabs(__x) > __limit;
    _Fp __a = __select(__vanishes, _Fp(0), fabs(__x));
    __pair<_Fp> __exponent = __exact_product(-__rate * __a, __a);
    _Fp __tail = __precise_exp(__exponent.__hi, __exponent.__lo)
                     .__times(__weight * __positive_erfcx(__a * __root_of_rate));
    __tail = __select(__vanishes, _Fp(0), __tail);
    return __select(__x < 0, 2 * __weight - __tail, __tail);
}

template <class _Fp>
__OFFRAMP_MATH _Fp erfc(_Fp __x) {
    return __gaussian_tail<_Fp>(__x, 1, 1, 1);
}

template <class _Fp>
__OFFRAMP_MATH _Fp normcdf(_Fp __x) {
    return __gaussian_tail<_Fp>(-__x, 0.5, __constants<_Fp>::__sqrt_half, 0.5);
}

template <class _Fp>
__OFFRAMP_MATH _Fp erfcx(_Fp __x) {
    _Fp __value = __select(fabs(__x) == __infinity, _Fp(0), __positive_erfcx(fabs(__x)));
    if (__x < 0) __value = 2 * __exp_of_pair(__exact_product(__x, __x)) - __value;
    return __value;
}

// erfinv(x), given 1 - x^2 too, which the caller knows better than `x` tells.
template <class _Fp>
__OFFRAMP_MATH _Fp __inverse_erf(_Fp __x, _Fp __complement) {
    _Fp __w = -log(__complement), __value = fma(__x, __erfinv_near(__w), __x);
    if (__builtin_expect(__w > 6, 0)) {
        _Fp __root = __sqrt_rn(__w), __log_w = __log_parts(__w).__natural(),
            __excess = __erfinv_far(__log_w);
        if (sizeof(_Fp) == sizeof(double) && __w > 104) __excess = __erfinv_farthest(__log_w);
        __value = __select(__w == __infinity, __w, fma(__root, __excess, __root));
    }
    return copysign(__value, __x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp erfinv(_Fp __x) {
    return __inverse_erf(__x, fma(-__x, __x, _Fp(1)));
}

template <class _Fp>
__OFFRAMP_MATH _Fp erfcinv(_Fp __y) {
    return __inverse_erf(1 - __y, fma(-__y, __y, 2 * __at_most(__y, _Fp(2))));
}

template <class _Fp>
__OFFRAMP_MATH _Fp normcdfinv(_Fp __p) {
    return fma(erfcinv(2 * __p), -2 * __constants<_Fp>::__sqrt_half, _Fp(0));
}

}  // namespace __offramp_math
