// Hyperbolic functions and their inverses.
#pragma once

#include "exponential.h"

namespace __offramp_math {

template <class _Fp>
__OFFRAMP_MATH exponential<_Fp> exp_of_magnitude(_Fp x) {
    return precise_exp(at_most(fabs(x), exponent_limit<_Fp>() * constants<_Fp>::ln2));
}

template <class _Fp>
__OFFRAMP_MATH _Fp sinh(_Fp x) {
    // With m = e^|x| - 1, twice the result is m + m / (m + 1), in which nothing cancels.
    exponential<_Fp> e = exp_of_magnitude(x);
    _Fp unit = inverse_scale(e.k);
    pair<_Fp> m = mantissa_less_one(e), ratio = m / (m + pair<_Fp>{unit, _Fp(-0.0)});
    _Fp twice = fma(unit, ratio.hi, m.hi) + fma(unit, ratio.lo, m.lo);
    return copysign(scale(twice, e.k.low_bits - 1), x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp cosh(_Fp x) {
    exponential<_Fp> e = exp_of_magnitude(x);
    _Fp unit = inverse_scale(e.k);
    pair<_Fp> m = e.mantissa();
    return scale(m.hi + (m.lo + div_rn(unit * unit, rounded(m))), e.k.low_bits - 1);
}

__OFFRAMP_MATH float tanh(float x) {
    float a = at_most(fabs(x), 10.0f), square = a * a;
    float near = fma(a * square, tanh_tail(square), a);
    float doublings = a * (2 * constants<float>::log2_e);
    float grown = __OFFRAMP_MATH_PICK(__nvvm_ex2_approx_ftz_f(doublings), exp2_normal(doublings));
    float far = fma(reciprocal(grown + 1), -2.0f, 1.0f);
    return copysign(select(a < 0.625f, near, far), x);
}

__OFFRAMP_MATH double tanh(double x) {
    // With m = e^|2 x| - 1, the result is m / (m + 2).
    exponential<double> e = precise_exp(2 * at_most(fabs(x), 20.0));
    pair<double> m = mantissa_less_one(e), two = {2 * inverse_scale(e.k), -0.0};
    return copysign(rounded(m / (m + two)), x);
}

// From here on, x + sqrt(x^2 +- 1) rounds to 2 x, which may overflow.
template <class _Fp>
__OFFRAMP_MATH bool dwarfs_one(_Fp x) {
    return x > 4 / format<_Fp>::epsilon;
}

template <class _Fp>
__OFFRAMP_MATH _Fp asinh(_Fp x) {
    _Fp a = fabs(x), excess = fma(a, div_rn(a, 1 + sqrt_rn(fma(a, a, _Fp(1)))), a);
    return copysign(log1p(select(dwarfs_one(a), a, excess), _Fp(dwarfs_one(a))), x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp acosh(_Fp x) {
    _Fp t = x - 1, excess = t + sqrt_rn(fma(t, t, 2 * t));
    _Fp value = log1p(select(dwarfs_one(x), x, excess), _Fp(dwarfs_one(x)));
    return select(x < 1, _Fp(not_a_number), value);
}

template <class _Fp>
__OFFRAMP_MATH _Fp atanh(_Fp x) {
    _Fp a = fabs(x), value = log1p(fma(2 * a, div_rn(a, 1 - a), 2 * a)) / 2;
    return select(a > 1, _Fp(not_a_number), copysign(value, x));
}

}  // namespace __offramp_math
