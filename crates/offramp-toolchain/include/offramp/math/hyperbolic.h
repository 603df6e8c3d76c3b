// Hyperbolic functions and their inverses.
#pragma once

#include "exponential.h"

namespace __offramp_math {

template <class _Fp>
__OFFRAMP_MATH __exponential<_Fp> __exp_of_magnitude(_Fp __x) {
    return __precise_exp(__at_most(fabs(__x), __exponent_limit<_Fp>() * __constants<_Fp>::__ln2));
}

template <class _Fp>
__OFFRAMP_MATH _Fp sinh(_Fp __x) {
    // With m = e^|x| - 1, twice the result is m + m / (m + 1), in which nothing cancels.
    __exponential<_Fp> __e = __exp_of_magnitude(__x);
    _Fp __unit = __inverse_scale(__e.__k);
    __pair<_Fp> __m = __mantissa_less_one(__e),
                __ratio = __m / (__m + __pair<_Fp>{__unit, _Fp(-0.0)});
    _Fp __twice = fma(__unit, __ratio.__hi, __m.__hi) + fma(__unit, __ratio.__lo, __m.__lo);
    return copysign(__scale(__twice, __e.__k.__low_bits - 1), __x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp cosh(_Fp __x) {
    __exponential<_Fp> __e = __exp_of_magnitude(__x);
    _Fp __unit = __inverse_scale(__e.__k);
    __pair<_Fp> __m = __e.__mantissa();
    return __scale(__m.__hi + (__m.__lo + __div_rn(__unit * __unit, __rounded(__m))),
                   __e.__k.__low_bits - 1);
}

__OFFRAMP_MATH float tanh(float __x) {
    float __a = __at_most(fabs(__x), 10.0f), __square = __a * __a;
    float __near = fma(__a * __square, __tanh_tail(__square), __a);
    float __doublings = __a * (2 * __constants<float>::__log2_e);
    float __grown =
        __OFFRAMP_MATH_PICK(__nvvm_ex2_approx_ftz_f(__doublings), __exp2_normal(__doublings));
    float __far = fma(__reciprocal(__grown + 1), -2.0f, 1.0f);
    return copysign(__select(__a < 0.625f, __near, __far), __x);
}

__OFFRAMP_MATH double tanh(double __x) {
    // With m = e^|2 x| - 1, the result is m / (m + 2).
    __exponential<double> __e = __precise_exp(2 * __at_most(fabs(__x), 20.0));
    __pair<double> __m = __mantissa_less_one(__e), __two = {2 * __inverse_scale(__e.__k), -0.0};
    return copysign(__rounded(__m / (__m + __two)), __x);
}

// From here on, x + sqrt(x^2 +- 1) rounds to 2 x, which may overflow.
template <class _Fp>
__OFFRAMP_MATH bool __dwarfs_one(_Fp __x) {
    return __x > 4 / __format<_Fp>::__epsilon;
}

template <class _Fp>
__OFFRAMP_MATH _Fp asinh(_Fp __x) {
    _Fp __a = fabs(__x),
        __excess = fma(__a, __div_rn(__a, 1 + __sqrt_rn(fma(__a, __a, _Fp(1)))), __a);
    return copysign(log1p(__select(__dwarfs_one(__a), __a, __excess), _Fp(__dwarfs_one(__a))), __x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp acosh(_Fp __x) {
    _Fp __t = __x - 1, __excess = __t + __sqrt_rn(fma(__t, __t, 2 * __t));
    _Fp __value = log1p(__select(__dwarfs_one(__x), __x, __excess), _Fp(__dwarfs_one(__x)));
    return __select(__x < 1, _Fp(__not_a_number), __value);
}

template <class _Fp>
__OFFRAMP_MATH _Fp atanh(_Fp __x) {
    _Fp __a = fabs(__x), __value = log1p(fma(2 * __a, __div_rn(__a, 1 - __a), 2 * __a)) / 2;
    return __select(__a > 1, _Fp(__not_a_number), copysign(__value, __x));
}

}  // namespace __offramp_math
