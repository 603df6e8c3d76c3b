// The gamma function and its logarithm. Single precision goes through double.
#pragma once

#include "exponential.h"
#include "trigonometric.h"

namespace __offramp_math {

// log |x|, for a finite pair other than zero.
__OFFRAMP_MATH pair<double> log_of_pair(pair<double> x) {
    pair<double> l = precise_log(fabs(x.hi));
    return {l.hi, l.lo + x.lo / x.hi};
}

// log |gamma(x)|, away from the poles and from overflow. Its absolute error is small enough for the
// exponential to give gamma itself.
__OFFRAMP_MATH pair<double> precise_lgamma(double x) {
    using c = constants<double>;
    using wide = pair<double>;
    // Either way, the result is sum + log |product|, or sum - log |product| for x < 1.5.
    wide sum, product = {1, 0};
    double a = fabs(x), n = rint(x);
    if (a < 10) {
        // Step from gamma(2 + t) to gamma(n + t).
        double t = x - n;
        sum = (wide{c::digamma2, c::digamma2_lo} + exact_product(t, lgamma_tail(t))) * t;
        for (double j = at_most(n, 2.0); j < at_least(n, 2.0); j++) {
            product = product * ordered_sum(j, t);
        }
    } else {
        // Stirling's series, and the reflection gamma(-a) = -pi / (a sin(pi a) gamma(a)).
        double inverse = 1 / a;
        double tail = fma(inverse, stirling_tail(inverse * inverse), c::half_log_two_pi_lo);
        sum = (precise_log(a) + wide{-1, 0}) * ordered_sum(a, -0.5) +
              ordered_sum(c::half_log_two_pi - 0.5, tail);
        if (x < 0) {
            sum = -sum;
            product = exact_product(a, sinpi(a)) / wide{2 * c::half_pi, 2 * c::half_pi_lo};
        }
    }
    wide l = log_of_pair(product);
    sum = sum + (n < 2 ? -l : l);
    return exact_sum(sum.hi, sum.lo);
}

__OFFRAMP_MATH double lgamma(double x) {
    bool pole = (x <= 0) & (trunc(x) == x);
    double value = precise_lgamma(x).hi;
    // Where a pair has overflowed, it holds a NaN.
    return select(pole | ((x == x) & (value != value)), double(infinity), value);
}

__OFFRAMP_MATH double tgamma(double x) {
    double value = exp_of_pair(precise_lgamma(at_most(x, 200.0)));
    bool negative = (x < 0) & (floor(x / 2) != floor(x) / 2);
    value = select(negative, -value, value);
    value = select((x < 0) & (trunc(x) == x), double(not_a_number), value);
    return select(x == 0, copysign(double(infinity), x), value);
}

__OFFRAMP_MATH float lgamma(float x) { return float(lgamma(double(x))); }
__OFFRAMP_MATH float tgamma(float x) { return float(tgamma(double(x))); }

}  // namespace __offramp_math
