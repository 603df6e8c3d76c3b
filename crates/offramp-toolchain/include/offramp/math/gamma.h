// The gamma function and its logarithm. Single precision goes through double.
#pragma once

#include "exponential.h"
#include "trigonometric.h"

namespace __offramp_math {

// log |x|, for a finite pair other than zero.
__OFFRAMP_MATH __pair<double> __log_of_pair(__pair<double> __x) {
    __pair<double> __l = __precise_log(fabs(__x.__hi));
    return {__l.__hi, __l.__lo + __x.__lo / __x.__hi};
}

// log |gamma(x)|, away from the poles and from overflow. Its absolute error is small enough for the
// exponential to give gamma itself.
__OFFRAMP_MATH __pair<double> __precise_lgamma(double __x) {
    using __c = __constants<double>;
    using __wide = __pair<double>;
    // Either way, the result is sum + log |product|, or sum - log |product| for x < 1.5.
    __wide __sum, __product = {1, 0};
    double __a = fabs(__x), __n = rint(__x);
    if (__a < 10) {
        // Step from gamma(2 + t) to gamma(n + t).
        double __t = __x - __n;
        __sum = (__wide{__c::__digamma2, __c::__digamma2_lo} +
                 __exact_product(__t, __lgamma_tail(__t))) *
                __t;
        for (double __j = __at_most(__n, 2.0); __j < __at_least(__n, 2.0); __j++) {
            __product = __product * __ordered_sum(__j, __t);
        }
    } else {
        // Stirling's series, and the reflection gamma(-a) = -pi / (a sin(pi a) gamma(a)).
        double __inverse = 1 / __a;
        double __tail =
            fma(__inverse, __stirling_tail(__inverse * __inverse), __c::__half_log_two_pi_lo);
        __sum = (__precise_log(__a) + __wide{-1, 0}) * __ordered_sum(__a, -0.5) +
              __ordered_sum(__c::__half_log_two_pi - 0.5, __tail);
        if (__x < 0) {
            __sum = -__sum;
            __product = __exact_product(__a, sinpi(__a)) /
                        __wide{2 * __c::__half_pi, 2 * __c::__half_pi_lo};
        }
    }
    __wide __l = __log_of_pair(__product);
    __sum = __sum + (__n < 2 ? -__l : __l);
    return __exact_sum(__sum.__hi, __sum.__lo);
}

__OFFRAMP_MATH double lgamma(double __x) {
    bool __pole = (__x <= 0) & (trunc(__x) == __x);
    double __value = __precise_lgamma(__x).__hi;
    // Where a pair has overflowed, it holds a NaN.
    return __select(__pole | ((__x == __x) & (__value != __value)), double(__infinity), __value);
}

__OFFRAMP_MATH double tgamma(double __x) {
    double __value = __exp_of_pair(__precise_lgamma(__at_most(__x, 200.0)));
    bool __negative = (__x < 0) & (floor(__x / 2) != floor(__x) / 2);
    __value = __select(__negative, -__value, __value);
    __value = __select((__x < 0) & (trunc(__x) == __x), double(__not_a_number), __value);
    return __select(__x == 0, copysign(double(__infinity), __x), __value);
}

__OFFRAMP_MATH float lgamma(float __x) { return float(lgamma(double(__x))); }
__OFFRAMP_MATH float tgamma(float __x) { return float(tgamma(double(__x))); }

}  // namespace __offramp_math
