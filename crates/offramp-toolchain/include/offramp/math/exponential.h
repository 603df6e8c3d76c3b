// Exponentials, logarithms and powers.
#pragma once

#include "coefficients.h"
#include "exact.h"

namespace __offramp_math {

// Beyond this power of two, in either direction, every exponential overflows or vanishes.
template <class _Fp>
__OFFRAMP_MATH _Fp exponent_limit() {
    return format<_Fp>::bias + format<_Fp>::fraction_bits + 1;
}

// Keeps an exponential's argument within `limit`. One that is too low becomes 0, and the caller
// selects the result, because computing an underflow is very slow on x86.
template <class _Fp>
__OFFRAMP_MATH _Fp tame(_Fp x, _Fp limit) {
    return select(x < -limit, _Fp(0), at_most(x, limit));
}

// e^r, for |r| <= log(2) / 2.
template <class _Fp>
__OFFRAMP_MATH _Fp exp_reduced(_Fp r) {
    return horner(r, _Fp(1), _Fp(1), exp_tail(r));
}

// 2^x, where that is normal.
template <class _Fp>
__OFFRAMP_MATH _Fp exp2_normal(_Fp x) {
    integer<_Fp> k = nearest_integer(x, _Fp(1));
    _Fp r = x - k.value;
    return fma(r, exp2_slope(r), _Fp(1)) * power_of_two_from<_Fp>(k.low_bits);
}

template <class _Fp>
__OFFRAMP_MATH _Fp exp(_Fp x) {
    using c = constants<_Fp>;
    const _Fp limit = exponent_limit<_Fp>() * c::ln2;
    _Fp a = tame(x, limit);
    integer<_Fp> k = nearest_integer(a, c::log2_e);
    _Fp r = fma(k.value, -c::ln2_lo, fma(k.value, -c::ln2, a));
    return select(x < -limit, _Fp(0), scale(exp_reduced(r), k.low_bits));
}

template <class _Fp>
__OFFRAMP_MATH _Fp exp2(_Fp x) {
    const _Fp limit = exponent_limit<_Fp>();
    _Fp a = tame(x, limit);
    integer<_Fp> k = nearest_integer(a, _Fp(1));
    _Fp r = a - k.value;
    return select(x < -limit, _Fp(0), scale(fma(r, exp2_slope(r), _Fp(1)), k.low_bits));
}

// An exponential as 2^k (1 + excess.hi + excess.lo), good to a fraction of the last place.
template <class _Fp>
struct exponential {
    integer<_Fp> k;
    pair<_Fp> excess;

    // The value divided by 2^k, with `one` (0, or at least 1/2 in size) in the place of the 1.
    __OFFRAMP_MATH pair<_Fp> mantissa(_Fp one = 1) const {
        pair<_Fp> sum = ordered_sum(one, excess.hi);
        return {sum.hi, sum.lo + excess.lo};
    }

    __OFFRAMP_MATH _Fp times(_Fp factor) const {
        pair<_Fp> m = mantissa();
        return scale(fma(m.hi, factor, m.lo * factor), k.low_bits);
    }

    __OFFRAMP_MATH _Fp value() const { return scale(rounded(mantissa()), k.low_bits); }
};

// e^(x + small), for |x| within the exponent limit.
template <class _Fp>
__OFFRAMP_MATH exponential<_Fp> precise_exp(_Fp x, _Fp small = _Fp(-0.0)) {
    using c = constants<_Fp>;
    integer<_Fp> k = nearest_integer(x, c::log2_e);
    _Fp hi = fma(k.value, -c::ln2, x), lo = fma(k.value, -c::ln2_lo, small), r = hi + lo;
    return {k, {hi, fma(r * r, exp_tail(r), lo)}};
}

// e^x for any pair whose `lo` is tiny.
template <class _Fp>
__OFFRAMP_MATH _Fp exp_of_pair(pair<_Fp> x) {
    const _Fp limit = exponent_limit<_Fp>() * constants<_Fp>::ln2;
    _Fp value = precise_exp(tame(x.hi, limit), select(fabs(x.hi) < limit, x.lo, _Fp(0))).value();
    return select(x.hi < -limit, _Fp(0), value);
}

template <class _Fp>
__OFFRAMP_MATH _Fp exp10(_Fp x) {
    using c = constants<_Fp>;
    return exp_of_pair(pair<_Fp>{c::ln10, c::ln10_lo} * x);
}

// 2^-k, or a negligible number in its place if k is large.
template <class _Fp>
__OFFRAMP_MATH _Fp inverse_scale(integer<_Fp> k) {
    const _Fp negligible = format<_Fp>::epsilon / 256;
    return select(k.value > format<_Fp>::fraction_bits + 8, negligible,
                  power_of_two_from<_Fp>(-k.low_bits));
}

// (e - 1) / 2^k
template <class _Fp>
__OFFRAMP_MATH pair<_Fp> mantissa_less_one(exponential<_Fp> e) {
    pair<_Fp> one = exact_sum(_Fp(1), -inverse_scale(e.k)), m = e.mantissa(one.hi);
    return ordered_sum(m.hi, m.lo + one.lo);
}

template <class _Fp>
__OFFRAMP_MATH _Fp expm1(_Fp x) {
    const _Fp limit = exponent_limit<_Fp>() * constants<_Fp>::ln2;
    exponential<_Fp> e = precise_exp(at_least(at_most(x, limit), _Fp(-40)));
    return copysign(scale(mantissa_less_one(e).hi, e.k.low_bits), x);
}

// A logarithm as k log(2) + f + tail, where 1 + f is the argument's mantissa.
template <class _Fp>
struct logarithm {
    _Fp k, f, tail;

    __OFFRAMP_MATH _Fp natural() const {
        using c = constants<_Fp>;
        _Fp hi = fma(k, c::ln2, f), lost = fma(k, c::ln2, -hi) + f;
        return hi + (fma(k, c::ln2_lo, lost) + tail);
    }
};

// log(1 + f) - f
__OFFRAMP_MATH float log1p_excess(float f) { return f * f * log1p_tail(f); }

__OFFRAMP_MATH double log1p_excess(double f) {
    // 1 + f = (1 + s) / (1 - s), whose series needs a third of the terms; and 2 s = f - s f.
    double s = div_rn(f, 2 + f), square = s * s;
    return s * fma(square, log_ratio_tail(square), -f);
}

template <class _Fp>
__OFFRAMP_MATH logarithm<_Fp> log_parts(_Fp x) {
    factored<_Fp> parts = factor(x, constants<_Fp>::sqrt_half);
    _Fp f = parts.mantissa - 1;
    return {_Fp(parts.exponent), f, log1p_excess(f)};
}

// `value` if `x` is positive and finite, and otherwise the logarithm of `x` in any base.
template <class _Fp>
__OFFRAMP_MATH _Fp or_special_log(_Fp value, _Fp x) {
    _Fp not_positive = select(x == 0, _Fp(-infinity), _Fp(not_a_number));
    return select(x > 0, select(x < infinity, value, x), not_positive);
}

template <class _Fp>
__OFFRAMP_MATH _Fp log(_Fp x) {
    return or_special_log(log_parts(x).natural(), x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp log2(_Fp x) {
    using c = constants<_Fp>;
    logarithm<_Fp> l = log_parts(x);
    return or_special_log(l.k + fma(l.f, c::log2_e, fma(l.tail, c::log2_e, l.f * c::log2_e_lo)), x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp log10(_Fp x) {
    using c = constants<_Fp>;
    logarithm<_Fp> l = log_parts(x);
    _Fp small = fma(l.tail, c::log10_e, fma(l.f, c::log10_e_lo, l.k * c::log10_2_lo));
    return or_special_log(fma(l.k, c::log10_2, fma(l.f, c::log10_e, small)), x);
}

// log(1 + x) + doublings log(2)
template <class _Fp>
__OFFRAMP_MATH _Fp log1p(_Fp x, _Fp doublings = _Fp(-0.0)) {
    _Fp sum = 1 + x;
    logarithm<_Fp> l = log_parts(sum);
    l.k += doublings;
    l.tail += div_rn(x - (sum - 1), sum);
    return copysign(or_special_log(l.natural(), sum), x);
}

// log(x) for a positive finite `x`, with the ten or so extra bits that a power magnifies.
template <class _Fp>
__OFFRAMP_MATH pair<_Fp> precise_log(_Fp x) {
    using c = constants<_Fp>;
    factored<_Fp> parts = factor(x, c::sqrt_half);
    _Fp f = parts.mantissa - 1;
    // log(1 + f) = 2 s + s^3 (2/3 + ...)
    pair<_Fp> divisor = ordered_sum(_Fp(2), f);
    pair<_Fp> s = quotient(pair<_Fp>{f, _Fp(-0.0)}, divisor, reciprocal(divisor.hi));
    pair<_Fp> square = exact_product(s.hi, s.hi);
    _Fp far = fma(square.hi, log_ratio_far_tail(square.hi), c::two_thirds_lo);
    pair<_Fp> tail = square * s.hi * ordered_sum(c::two_thirds, far);
    pair<_Fp> series = ordered_sum(2 * s.hi, tail.hi);
    pair<_Fp> whole = pair<_Fp>{c::ln2, c::ln2_lo} * _Fp(parts.exponent);
    pair<_Fp> sum = ordered_sum(whole.hi, series.hi);
    _Fp slope = horner(square.hi, _Fp(2), _Fp(2), _Fp(2));
    return {sum.hi, (sum.lo + whole.lo) + (series.lo + fma(s.lo, slope, tail.lo))};
}

template <class _Fp>
__OFFRAMP_MATH _Fp pow(_Fp x, _Fp y) {
    _Fp a = fabs(x);
    if (__builtin_constant_p(y)) {
        if (y == 1) return x;
        if (y == 2) return mul_rn(x, x);
        if (y == 3) return mul_rn(x * x, x);
        if (y == -1) return div_rn(_Fp(1), x);
        if (y == _Fp(0.5)) return select(a == infinity, a, sqrt_rn(x + 0));
    }
    _Fp power = exp_of_pair(precise_log(a) * y);
    bool finite = is_ordinary(x) & (fabs(y) < infinity);
    if (__builtin_expect(finite & (x > 0), 1)) return power;

    power = select(finite, power, select((a > 1) == (y > 0), _Fp(infinity), _Fp(0)));
    bool whole = trunc(y) == y, odd = whole & (trunc(y / 2) != y / 2);
    power = select(odd, copysign(power, x), power);
    power = select(__builtin_isunordered(x, y) | (finite & !whole), _Fp(not_a_number), power);
    return select((y == 0) | (x == 1) | ((a == 1) & (fabs(y) == infinity)), _Fp(1), power);
}

}  // namespace __offramp_math
