// The error function, the normal distribution and their inverses.
#pragma once

#include "exponential.h"

namespace __offramp_math {

template <class _Fp>
__OFFRAMP_MATH _Fp erf(_Fp x) {
    _Fp a = at_most(fabs(x), per_format<_Fp>(4, 6));
    _Fp near = fma(a, erf_near(a * a), a), far = 1 - exp2_normal(erf_far(a));
    return copysign(select(a < 1, near, far), x);
}

// erfcx(a), for a finite `a` >= 0.
template <class _Fp>
__OFFRAMP_MATH _Fp positive_erfcx(_Fp a) {
    _Fp excess = erfcx_excess(fma(div_rn(a, a + 3), _Fp(2), _Fp(-1)));
    // (1 + excess) / (1 + 2 a), with a correction for the rounding of both sums.
    _Fp inverse = div_rn(_Fp(0.5), a + _Fp(0.5)), quotient = fma(excess, inverse, inverse);
    _Fp residual = fma(-2 * quotient, a, _Fp(1)) + (excess - quotient);
    return select(a == 0, _Fp(1), fma(residual, inverse, quotient));
}

// weight erfc(x sqrt(rate)). The exponent comes from `x` itself, since it would magnify the
// rounding of a scaled argument.
template <class _Fp>
__OFFRAMP_MATH _Fp gaussian_tail(_Fp x, _Fp rate, _Fp root_of_rate, _Fp weight) {
    const _Fp limit = per_format<_Fp>(10.1f, 27.3) / root_of_rate;
    bool vanishes = fabs(x) > limit;
    _Fp a = select(vanishes, _Fp(0), fabs(x));
    pair<_Fp> exponent = exact_product(-rate * a, a);
    _Fp tail =
        precise_exp(exponent.hi, exponent.lo).times(weight * positive_erfcx(a * root_of_rate));
    tail = select(vanishes, _Fp(0), tail);
    return select(x < 0, 2 * weight - tail, tail);
}

template <class _Fp>
__OFFRAMP_MATH _Fp erfc(_Fp x) {
    return gaussian_tail<_Fp>(x, 1, 1, 1);
}

template <class _Fp>
__OFFRAMP_MATH _Fp normcdf(_Fp x) {
    return gaussian_tail<_Fp>(-x, 0.5, constants<_Fp>::sqrt_half, 0.5);
}

template <class _Fp>
__OFFRAMP_MATH _Fp erfcx(_Fp x) {
    _Fp value = select(fabs(x) == infinity, _Fp(0), positive_erfcx(fabs(x)));
    if (x < 0) value = 2 * exp_of_pair(exact_product(x, x)) - value;
    return value;
}

// erfinv(x), given 1 - x^2 too, which the caller knows better than `x` tells.
template <class _Fp>
__OFFRAMP_MATH _Fp inverse_erf(_Fp x, _Fp complement) {
    _Fp w = -log(complement), value = fma(x, erfinv_near(w), x);
    if (__builtin_expect(w > 6, 0)) {
        _Fp root = sqrt_rn(w), log_w = log_parts(w).natural(), excess = erfinv_far(log_w);
        if (sizeof(_Fp) == sizeof(double) && w > 104) excess = erfinv_farthest(log_w);
        value = select(w == infinity, w, fma(root, excess, root));
    }
    return copysign(value, x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp erfinv(_Fp x) {
    return inverse_erf(x, fma(-x, x, _Fp(1)));
}

template <class _Fp>
__OFFRAMP_MATH _Fp erfcinv(_Fp y) {
    return inverse_erf(1 - y, fma(-y, y, 2 * at_most(y, _Fp(2))));
}

template <class _Fp>
__OFFRAMP_MATH _Fp normcdfinv(_Fp p) {
    return fma(erfcinv(2 * p), -2 * constants<_Fp>::sqrt_half, _Fp(0));
}

}  // namespace __offramp_math
