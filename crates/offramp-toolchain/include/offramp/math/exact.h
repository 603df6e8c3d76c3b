// The functions whose results are exact: rounding, exponents, neighbours and remainders.
#pragma once

#include "primitives.h"

namespace __offramp_math {

template <class _Fp>
__OFFRAMP_MATH _Fp nearbyint(_Fp x) {
    return rint(x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp round(_Fp x) {
    // Adding a full half would carry the number just below a half up to one.
    return trunc(x + copysign(_Fp(0.5) - format<_Fp>::epsilon / 4, x));
}

// Unlike a cast, the instruction is defined for every argument.
__OFFRAMP_MATH long long llrint(float x) {
    return __OFFRAMP_MATH_PICK(__nvvm_f2ll_rn, __builtin_llrintf)(x);
}

__OFFRAMP_MATH long long llrint(double x) {
    return __OFFRAMP_MATH_PICK(__nvvm_d2ll_rn, __builtin_llrint)(x);
}

template <class _Fp>
__OFFRAMP_MATH long long llround(_Fp x) {
    return llrint(round(x));
}

template <class _Fp>
__OFFRAMP_MATH long lrint(_Fp x) {
    return llrint(x);
}

template <class _Fp>
__OFFRAMP_MATH long lround(_Fp x) {
    return llround(x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp modf(_Fp x, _Fp* whole) {
    *whole = trunc(x);
    return copysign(select(fabs(x) == infinity, _Fp(0), x - trunc(x)), x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp fdim(_Fp x, _Fp y) {
    return select(x <= y, _Fp(0), x - y);
}

template <class _Fp>
struct factored {
    _Fp mantissa;
    int exponent;
};

// Writes a positive finite `x` as mantissa 2^exponent, with the mantissa in [least, 2 least).
template <class _Fp>
__OFFRAMP_MATH factored<_Fp> factor(_Fp x, _Fp least) {
    constexpr int shift = format<_Fp>::fraction_bits;
    bool subnormal = x < format<_Fp>::min_normal;
    bits_of<_Fp> offset =
        to_bits(x * select(subnormal, 1 / format<_Fp>::epsilon, _Fp(1))) - to_bits(least);
    int exponent = int(typename format<_Fp>::signed_bits(offset) >> shift);
    return {from_bits((offset & ((bits_of<_Fp>(1) << shift) - 1)) + to_bits(least)),
            exponent - select(subnormal, shift, 0)};
}

template <class _Fp>
__OFFRAMP_MATH _Fp frexp(_Fp x, int* exponent) {
    factored<_Fp> parts = factor(fabs(x), _Fp(0.5));
    *exponent = select(is_ordinary(x), parts.exponent, 0);
    return select(is_ordinary(x), copysign(parts.mantissa, x), x);
}

template <class _Fp>
__OFFRAMP_MATH int ilogb(_Fp x) {
    int special = select(fabs(x) == infinity, __INT_MAX__, -__INT_MAX__ - 1);
    return select(is_ordinary(x), factor(fabs(x), _Fp(1)).exponent, special);
}

template <class _Fp>
__OFFRAMP_MATH _Fp logb(_Fp x) {
    _Fp special = select(x == 0, _Fp(-infinity), fabs(x));
    return select(is_ordinary(x), _Fp(factor(fabs(x), _Fp(1)).exponent), special);
}

template <class _Fp>
__OFFRAMP_MATH _Fp ldexp(_Fp x, int n) {
    constexpr int limit = 2 * (format<_Fp>::bias - 1);
    factored<_Fp> parts = factor(fabs(x), _Fp(1));
    int exponent = parts.exponent + at_least(at_most(n, 2 * limit), -2 * limit);
    _Fp scaled = scale(parts.mantissa, bits_of<_Fp>(at_least(at_most(exponent, limit), -limit)));
    return select(is_ordinary(x), copysign(scaled, x), x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp scalbn(_Fp x, int n) {
    return ldexp(x, n);
}

template <class _Fp>
__OFFRAMP_MATH _Fp scalbln(_Fp x, long n) {
    return ldexp(x, int(at_least<long>(at_most<long>(n, __INT_MAX__), -__INT_MAX__)));
}

template <class _Fp>
__OFFRAMP_MATH _Fp nextafter(_Fp x, _Fp toward) {
    _Fp step = from_bits(select((x < toward) == (x > 0), to_bits(x) + 1, to_bits(x) - 1));
    step = select(x == 0, copysign(from_bits(bits_of<_Fp>(1)), toward), step);
    return select(__builtin_isunordered(x, toward), x + toward, select(x == toward, toward, step));
}

template <class _Fp>
struct division {
    _Fp quotient, remainder;
};

// For positive numbers whose quotient is below 1 / epsilon. The rounded quotient is then at most
// one too large, and the remainder is exact either way.
template <class _Fp>
__OFFRAMP_MATH division<_Fp> short_division(_Fp a, _Fp b) {
    _Fp quotient = trunc(div_rn(a, b));
    _Fp remainder = select(a < b, a, fma(-quotient, b, a));
    bool over = remainder < 0;
    return {select(over, quotient - 1, quotient), select(over, remainder + b, remainder)};
}

template <class _Fp>
__OFFRAMP_MATH _Fp fmod(_Fp x, _Fp y) {
    _Fp a = fabs(x), b = fabs(y);
    a = select((a < infinity) & (b > 0), a, _Fp(not_a_number));
    while (__builtin_expect(a >= b * (1 / format<_Fp>::epsilon), 0)) {
        // Divide by the multiple of b that leaves the longest quotient allowed.
        int gap = ilogb(a) - ilogb(b) - (format<_Fp>::fraction_bits - 1);
        a = short_division(a, ldexp(b, gap)).remainder;
    }
    return copysign(short_division(a, b).remainder, x);
}

// Stores the quotient's sign and low three bits.
template <class _Fp>
__OFFRAMP_MATH _Fp remquo(_Fp x, _Fp y, int* quotient) {
    _Fp b = fabs(y);
    division<_Fp> down = short_division(fmod(fabs(x), 8 * b), b);
    int count = int(select(down.quotient < 8, down.quotient, _Fp(0)));
    _Fp twice = 2 * down.remainder;
    bool up = (twice > b) | ((twice == b) & (count & 1));
    _Fp sign = copysign(_Fp(1), x);
    count = (count + up) & 7;
    *quotient = select(sign * y < 0, -count, count);
    return sign * select(up, down.remainder - b, down.remainder);
}

template <class _Fp>
__OFFRAMP_MATH _Fp remainder(_Fp x, _Fp y) {
    int quotient;
    return remquo(x, y, &quotient);
}

// A quiet NaN. Its payload is `tag` if that is a decimal, octal or hexadecimal number.
template <class _Fp>
__OFFRAMP_MATH _Fp nan(const char* tag) {
    unsigned base = tag[0] != '0' ? 10 : (tag[1] | ' ') == 'x' ? 16 : 8;
    bits_of<_Fp> payload = 0;
    for (tag += base == 16 ? 2 : 0; *tag; tag++) {
        unsigned letter = unsigned(*tag | ' ') - 'a';
        unsigned digit = letter < 6 ? letter + 10 : *tag <= '9' ? unsigned(*tag) - '0' : base;
        if (digit >= base) return not_a_number;
        payload = payload * base + digit;
    }
    return fabs(from_bits(to_bits(_Fp(not_a_number)) | payload));
}

}  // namespace __offramp_math
