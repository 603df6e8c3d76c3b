// Reciprocal square roots, cube roots and Euclidean norms.
#pragma once

#include "coefficients.h"
#include "exact.h"

namespace __offramp_math {

__OFFRAMP_MATH float rsqrt(float x) {
    return __OFFRAMP_MATH_PICK(__nvvm_rsqrt_approx_f(x), 1 / sqrt(x));
}

__OFFRAMP_MATH double rsqrt(double x) { return div_rn(1.0, sqrt_rn(x)); }

// A magnitude as mantissa 2^(3 exponent), and mantissa^(-1/3) to over half the precision.
template <class _Fp>
struct cube {
    _Fp mantissa, inverse_root;
    int exponent;

    __OFFRAMP_MATH explicit cube(_Fp x) {
        using c = constants<_Fp>;
        factored<_Fp> parts = factor(fabs(x), _Fp(1));
        constexpr int offset = format<_Fp>::bias;  // Makes the division round down.
        exponent = int(unsigned(parts.exponent + 3 * offset) / 3) - offset;
        int left = parts.exponent - 3 * exponent;
        mantissa = parts.mantissa * power_of_two<_Fp>(left);
        inverse_root = rcbrt_estimate(float(parts.mantissa)) *
                       select(left == 0, _Fp(1), select(left == 1, +c::rcbrt2, +c::rcbrt4));
        if (sizeof(_Fp) == sizeof(double)) inverse_root = refined();
    }

    // One step of third order.
    __OFFRAMP_MATH _Fp refined() const {
        _Fp y = inverse_root, residual = fma(-mantissa * y, y * y, _Fp(1));
        return fma(y * residual, fma(residual, _Fp(2.0 / 9), _Fp(1.0 / 3)), y);
    }
};

template <class _Fp>
__OFFRAMP_MATH _Fp cbrt(_Fp x) {
    cube<_Fp> c(x);
    _Fp slope = c.inverse_root * c.inverse_root, root = c.mantissa * slope;
    root = fma(fma(-root * root, root, c.mantissa), slope * _Fp(1.0 / 3), root);
    return select(is_ordinary(x), copysign(root * power_of_two<_Fp>(c.exponent), x), x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp rcbrt(_Fp x) {
    cube<_Fp> c(x);
    _Fp root = copysign(c.refined() * power_of_two<_Fp>(-c.exponent), x);
    return select(is_ordinary(x), root, div_rn(_Fp(1), x));
}

// A sum of squares, scaled so that it neither overflows nor underflows.
template <class _Fp>
struct squares {
    _Fp largest, unit, inverse_unit;
    pair<_Fp> sum;

    // `largest` is the largest magnitude that is not a NaN.
    __OFFRAMP_MATH explicit squares(_Fp largest) : largest(largest), sum{_Fp(-0.0), _Fp(-0.0)} {
        const _Fp least = format<_Fp>::min_normal;
        bits_of<_Fp> exponent =
            to_bits(at_most(at_least(largest, least), 1 / least)) & to_bits(_Fp(infinity));
        unit = from_bits(exponent);
        inverse_unit = from_bits(2 * to_bits(_Fp(1)) - exponent);
    }

    __OFFRAMP_MATH void add(_Fp x) {
        _Fp scaled = x * inverse_unit;
        sum = sum + exact_product(scaled, scaled);
    }

    __OFFRAMP_MATH _Fp root() const {
        return select(largest == infinity, largest, sqrt_rn(sum.hi) * unit);
    }

    __OFFRAMP_MATH _Fp inverse_root() const {
        _Fp y = div_rn(_Fp(1), sqrt_rn(sum.hi));
        pair<_Fp> one = sum * exact_product(y, y);
        y = select(largest == 0, y, fma(y / 2, (1 - one.hi) - one.lo, y));
        return select(largest == infinity, _Fp(0), y * inverse_unit);
    }
};

template <class _Fp>
__OFFRAMP_MATH squares<_Fp> squares_of(int count, const _Fp* values) {
    _Fp largest = 0;
    for (int i = 0; i < count; i++) largest = at_least(largest, fabs(values[i]));
    squares<_Fp> total(largest);
    for (int i = 0; i < count; i++) total.add(values[i]);
    return total;
}

template <class _Fp>
__OFFRAMP_MATH _Fp norm(int count, const _Fp* values) {
    return squares_of(count, values).root();
}

template <class _Fp>
__OFFRAMP_MATH _Fp rnorm(int count, const _Fp* values) {
    return squares_of(count, values).inverse_root();
}

#define __OFFRAMP_MATH_FIXED_NORM(name, general)        \
    template <class _Fp, class... _Rest>                \
    __OFFRAMP_MATH _Fp name(_Fp first, _Rest... rest) { \
        const _Fp values[] = {first, rest...};          \
        return general(1 + sizeof...(rest), values);    \
    }
__OFFRAMP_MATH_FIXED_NORM(hypot, norm)
__OFFRAMP_MATH_FIXED_NORM(norm3d, norm)
__OFFRAMP_MATH_FIXED_NORM(norm4d, norm)
__OFFRAMP_MATH_FIXED_NORM(rhypot, rnorm)
__OFFRAMP_MATH_FIXED_NORM(rnorm3d, rnorm)
__OFFRAMP_MATH_FIXED_NORM(rnorm4d, rnorm)
#undef __OFFRAMP_MATH_FIXED_NORM

}  // namespace __offramp_math
