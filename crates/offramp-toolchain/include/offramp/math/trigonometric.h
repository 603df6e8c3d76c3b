// Trigonometric functions and their inverses.
#pragma once

#include "coefficients.h"

namespace __offramp_math {

// quadrant pi/2 + rest. Only the quadrant's low two bits count.
template <class _Fp>
struct angle {
    bits_of<_Fp> quadrant;
    pair<_Fp> rest;
};

// For a finite |x| >= 2^-10. Multiplies the mantissa by the 192 bits of 2 / pi that decide the
// product modulo 4; no double comes close enough to a multiple of pi/2 to need more.
__OFFRAMP_MATH angle<double> reduce_huge_angle(double x) {
    using word = unsigned long long;
    using wide = unsigned __int128;
    using c = constants<double>;
    word mantissa = (to_bits(x) & ((1ull << 52) - 1)) | 1ull << 52;
    int start = int(to_bits(fabs(x)) >> 52) - (1023 + 52 + 2) + 64;

    // Sliding over the table reads the same word in every lane, where indexing would gather.
    word w0 = 0, w1 = 0, w2 = 0, w3 = 0;
#pragma clang loop unroll(disable)
    for (int i = 0; i < (start >> 6) + 3; i++) {
        w0 = w1, w1 = w2, w2 = w3, w3 = two_over_pi_word(i);
    }
    int shift = start & 63;
    w0 = w0 << shift | w1 >> 1 >> (63 - shift);
    w1 = w1 << shift | w2 >> 1 >> (63 - shift);
    w2 = w2 << shift | w3 >> 1 >> (63 - shift);

    // In quarter turns, with 126 bits after the point.
    wide turns = (wide(mantissa * w0) << 64) + wide(mantissa) * w1 + (wide(mantissa) * w2 >> 64);
    word top = word(turns >> 64), quadrant = (top + (1ull << 61)) >> 62;
    // Three pieces of the signed fraction, each exact as a double.
    double high = double((long long)(top << 2) >> 22) * power_of_two<double>(-42);
    double middle = double(word(turns >> 42) & ((1ull << 42) - 1)) * power_of_two<double>(-84);
    double low = double(word(turns) & ((1ull << 42) - 1)) * power_of_two<double>(-126);
    pair<double> fraction = ordered_sum(high, middle);
    fraction = ordered_sum(fraction.hi, fraction.lo + low);
    double sign = copysign(1.0, x);
    pair<double> rest = fraction * pair<double>{sign * c::half_pi, sign * c::half_pi_lo};
    return {select(x < 0, -quadrant, quadrant), ordered_sum(rest.hi, rest.lo)};
}

template <class _Fp>
__OFFRAMP_MATH angle<_Fp> reduce_angle(_Fp x) {
    using c = constants<_Fp>;
    integer<_Fp> k = nearest_integer(x, c::two_over_pi);
    _Fp exact = fma(k.value, -c::half_pi, x);
    _Fp hi = fma(k.value, -c::half_pi_lo2, fma(k.value, -c::half_pi_lo, exact));
    // Only the tangent reads `lo`; the others pay nothing for it.
    pair<_Fp> rest = pair<_Fp>{exact, 0} + pair<_Fp>{c::half_pi_lo, c::half_pi_lo2} * -k.value;
    angle<_Fp> reduced = {k.low_bits, {hi, (rest.hi - hi) + rest.lo}};
    if (__builtin_expect(fabs(x) > per_format<_Fp>(1e5f, 1e9), 0)) {
        angle<double> huge = reduce_huge_angle(x);
        hi = _Fp(huge.rest.hi) + (x - x);  // A NaN for an infinity.
        reduced = {bits_of<_Fp>(huge.quadrant), {hi, _Fp(huge.rest.hi - hi + huge.rest.lo)}};
    }
    return reduced;
}

// sin(quadrant pi/2 + r), from the sine and cosine of r.
template <class _Fp>
__OFFRAMP_MATH _Fp turn(bits_of<_Fp> quadrant, _Fp sine, _Fp cosine) {
    bits_of<_Fp> sign = (quadrant & 2) << (8 * sizeof(_Fp) - 2);
    return from_bits(to_bits(select(quadrant & 1, cosine, sine)) ^ sign);
}

template <class _Fp>
__OFFRAMP_MATH void sincos(_Fp x, _Fp* sine, _Fp* cosine) {
    angle<_Fp> a = reduce_angle(x);
    _Fp r = a.rest.hi, square = r * r;
    _Fp s = fma(r * square, sin_tail(square), r), c = fma(square, cos_slope(square), _Fp(1));
    *sine = select(x == 0, x, turn(a.quadrant, s, c));
    *cosine = turn(a.quadrant + 1, s, c);
}

template <class _Fp>
__OFFRAMP_MATH void sincospi(_Fp x, _Fp* sine, _Fp* cosine) {
    using k = constants<_Fp>;
    _Fp within_turn = fma(rint(x / 2), _Fp(-2), x);
    integer<_Fp> quadrant = nearest_integer(within_turn, _Fp(2));
    _Fp r = fma(quadrant.value, _Fp(-0.5), within_turn), square = r * r;
    _Fp s = fma(r, 2 * k::half_pi, r * fma(square, sinpi_tail(square), 2 * k::half_pi_lo));
    _Fp c = fma(square, cospi_slope(square), _Fp(1));
    // A sine of zero has the sign of x, and a cosine of zero is positive.
    *sine = select(trunc(x) == x, 0 * x, turn(quadrant.low_bits, s, c));
    *cosine = turn(quadrant.low_bits + 1, s, c) + 0;
}

#define __OFFRAMP_MATH_HALF_OF(both, name, wanted) \
    template <class _Fp>                           \
    __OFFRAMP_MATH _Fp name(_Fp x) {               \
        _Fp sine, cosine;                          \
        both(x, &sine, &cosine);                   \
        return wanted;                             \
    }
__OFFRAMP_MATH_HALF_OF(sincos, sin, sine)
__OFFRAMP_MATH_HALF_OF(sincos, cos, cosine)
__OFFRAMP_MATH_HALF_OF(sincospi, sinpi, sine)
__OFFRAMP_MATH_HALF_OF(sincospi, cospi, cosine)
#undef __OFFRAMP_MATH_HALF_OF

template <class _Fp>
__OFFRAMP_MATH _Fp tan(_Fp x) {
    angle<_Fp> a = reduce_angle(x);
    _Fp r = a.rest.hi, square = r * r, tangent, cotangent;
    if (sizeof(_Fp) == sizeof(float)) {
        tangent = fma(r * square, tan_tail(square), r);
        cotangent = div_rn(_Fp(1), tangent);
    } else {
        // CUDA allows double half the error of float.
        _Fp tail = fma(r * square, tan_tail(square), fma(a.rest.lo, square, a.rest.lo));
        pair<_Fp> sum = ordered_sum(r, tail);
        tangent = sum.hi;
        cotangent = rounded(pair<_Fp>{1, _Fp(-0.0)} / sum);
    }
    return select(x == 0, x, select(a.quadrant & 1, -cotangent, tangent));
}

// quarters pi/2 + factor (a.hi + a.lo), where both multipliers are small powers of two, or zero.
template <class _Fp>
__OFFRAMP_MATH _Fp offset_angle(_Fp quarters, _Fp factor, pair<_Fp> a) {
    using c = constants<_Fp>;
    return fma(factor, a.hi, quarters * c::half_pi) + fma(factor, a.lo, quarters * c::half_pi_lo);
}

// asin(a) for `a` up to 1/2, and above that acos(a) / 2, which is asin(sqrt((1 - a) / 2)).
template <class _Fp>
__OFFRAMP_MATH pair<_Fp> small_asin(_Fp a) {
    bool folded = a > _Fp(0.5);
    _Fp square = select(folded, (1 - a) / 2, a * a), s = select(folded, sqrt_rn(square), a);
    return {s, s * square * asin_tail(square)};
}

template <class _Fp>
__OFFRAMP_MATH _Fp asin(_Fp x) {
    bool folded = fabs(x) > _Fp(0.5);
    return copysign(offset_angle(_Fp(folded), select<_Fp>(folded, -2, 1), small_asin(fabs(x))), x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp acos(_Fp x) {
    bool folded = fabs(x) > _Fp(0.5);
    _Fp sign = copysign(_Fp(1), x);
    return offset_angle(select(folded, 1 - sign, _Fp(1)), select(folded, 2 * sign, -sign),
                        small_asin(fabs(x)));
}

// quarters pi/2 + sign atan(t), for `t` in [0, 1].
template <class _Fp>
__OFFRAMP_MATH _Fp offset_atan(_Fp quarters, _Fp sign, _Fp t) {
    using c = constants<_Fp>;
    _Fp square = t * t, signed_t = sign * t;
    _Fp tail = fma(signed_t * square, atan_tail(square), quarters * c::half_pi_lo);
    return fma(quarters, c::half_pi, signed_t + tail);
}

template <class _Fp>
__OFFRAMP_MATH _Fp atan(_Fp x) {
    _Fp a = fabs(x);
    bool steep = a > 1;
    _Fp t = select(steep, div_rn(_Fp(1), a), a);
    return copysign(offset_atan(_Fp(steep), select<_Fp>(steep, -1, 1), t), x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp atan2(_Fp y, _Fp x) {
    _Fp across = fabs(x), up = fabs(y), side = copysign(_Fp(1), x);
    bool steep = up > across;
    _Fp t = div_rn(select(steep, across, up), select(steep, up, across));
    t = select(up == across, _Fp(up != 0), t);  // Two zeros or two infinities.
    return copysign(offset_atan(select(steep, _Fp(1), 1 - side), select(steep, -side, side), t), y);
}

}  // namespace __offramp_math
