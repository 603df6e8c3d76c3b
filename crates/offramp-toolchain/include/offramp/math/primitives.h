// The operations that the math library is made of, for float and double, on host and device.
//
// On the CPU device a warp runs as one vector, where a look-up table is a gather and a divergent
// branch runs both sides. So the common functions are polynomials and selections.
#pragma once

#ifdef __CUDA__
#define __OFFRAMP_MATH __attribute__((host, device, always_inline)) inline
#else
#define __OFFRAMP_MATH inline
#endif

#ifdef __CUDA_ARCH__
#define __OFFRAMP_MATH_PICK(device, host) device
#else
#define __OFFRAMP_MATH_PICK(device, host) host
#endif

namespace __offramp_math {

template <class _Fp>
struct format;

template <>
struct format<float> {
    using bits = unsigned;
    using signed_bits = int;
    static constexpr int fraction_bits = 23, bias = 127;
    static constexpr float min_normal = __FLT_MIN__, epsilon = __FLT_EPSILON__;
};

template <>
struct format<double> {
    using bits = unsigned long long;
    using signed_bits = long long;
    static constexpr int fraction_bits = 52, bias = 1023;
    static constexpr double min_normal = __DBL_MIN__, epsilon = __DBL_EPSILON__;
};

template <class _Fp>
using bits_of = typename format<_Fp>::bits;

// The compiler may fuse a plain product into a later sum, and flags may make a plain quotient or
// root approximate. `mul_rn`, `div_rn` and `sqrt_rn` are always rounded once, by themselves.
#define __OFFRAMP_MATH_PRIMITIVES(_Fp, f, ptx)                                                  \
    __OFFRAMP_MATH _Fp fma(_Fp a, _Fp b, _Fp c) { return __builtin_fma##f(a, b, c); }           \
    __OFFRAMP_MATH constexpr _Fp fabs(_Fp x) { return __builtin_fabs##f(x); }                   \
    __OFFRAMP_MATH constexpr _Fp copysign(_Fp x, _Fp y) { return __builtin_copysign##f(x, y); } \
    __OFFRAMP_MATH constexpr _Fp fmin(_Fp a, _Fp b) { return __builtin_fmin##f(a, b); }         \
    __OFFRAMP_MATH constexpr _Fp fmax(_Fp a, _Fp b) { return __builtin_fmax##f(a, b); }         \
    __OFFRAMP_MATH _Fp floor(_Fp x) { return __builtin_floor##f(x); }                           \
    __OFFRAMP_MATH _Fp ceil(_Fp x) { return __builtin_ceil##f(x); }                             \
    __OFFRAMP_MATH _Fp trunc(_Fp x) { return __builtin_trunc##f(x); }                           \
    __OFFRAMP_MATH _Fp rint(_Fp x) { return __builtin_rint##f(x); }                             \
    __OFFRAMP_MATH _Fp sqrt(_Fp x) { return __builtin_sqrt##f(x); }                             \
    __OFFRAMP_MATH _Fp mul_rn(_Fp a, _Fp b) {                                                   \
        return __OFFRAMP_MATH_PICK(__nvvm_mul_rn_##ptx(a, b), fma(a, b, _Fp(-0.0)));            \
    }                                                                                           \
    __OFFRAMP_MATH _Fp div_rn(_Fp a, _Fp b) {                                                   \
        return __OFFRAMP_MATH_PICK(__nvvm_div_rn_##ptx(a, b), a / b);                           \
    }                                                                                           \
    __OFFRAMP_MATH _Fp sqrt_rn(_Fp x) {                                                         \
        return __OFFRAMP_MATH_PICK(__nvvm_sqrt_rn_##ptx(x), sqrt(x));                           \
    }                                                                                           \
    __OFFRAMP_MATH bits_of<_Fp> to_bits(_Fp x) { return __builtin_bit_cast(bits_of<_Fp>, x); }  \
    __OFFRAMP_MATH _Fp from_bits(bits_of<_Fp> bits) { return __builtin_bit_cast(_Fp, bits); }
__OFFRAMP_MATH_PRIMITIVES(float, f, f)
__OFFRAMP_MATH_PRIMITIVES(double, , d)
#undef __OFFRAMP_MATH_PRIMITIVES

// 1 / x, where both are normal. A GPU has an instruction for it that may be a unit off.
__OFFRAMP_MATH float reciprocal(float x) {
    return __OFFRAMP_MATH_PICK(__nvvm_rcp_approx_ftz_f(x), 1 / x);
}
__OFFRAMP_MATH double reciprocal(double x) { return div_rn(1.0, x); }

constexpr float infinity = __builtin_inff(), not_a_number = __builtin_nanf("");

template <class _Fp>
__OFFRAMP_MATH _Fp per_format(float single, double twice) {
    return sizeof(_Fp) == sizeof(float) ? _Fp(single) : _Fp(twice);
}

// Unlike `?:`, this computes both sides first, and so leaves no branch. It takes references because
// under the host's -ffast-math it is undefined to pass an infinity by value, even an unused one.
template <class _Value>
__OFFRAMP_MATH _Value select(bool condition, const _Value& yes, const _Value& no) {
    return condition ? yes : no;
}

// These two keep a NaN in `x`.
template <class _Value>
__OFFRAMP_MATH _Value at_most(_Value x, _Value limit) {
    return x > limit ? limit : x;
}

template <class _Value>
__OFFRAMP_MATH _Value at_least(_Value x, _Value limit) {
    return x < limit ? limit : x;
}

// Whether `x` is neither zero, infinite nor a NaN.
template <class _Fp>
__OFFRAMP_MATH bool is_ordinary(_Fp x) {
    return (x != 0) & (fabs(x) < infinity);
}

// The polynomial with these coefficients, from the constant term up.
template <class _Fp>
__OFFRAMP_MATH _Fp horner(_Fp, _Fp last) {
    return last;
}

template <class _Fp, class... _Rest>
__OFFRAMP_MATH _Fp horner(_Fp x, _Fp first, _Rest... rest) {
    return fma(horner(x, rest...), x, first);
}

// 2^n, which must be normal.
template <class _Fp>
__OFFRAMP_MATH _Fp power_of_two(int n) {
    return from_bits(bits_of<_Fp>(n + format<_Fp>::bias) << format<_Fp>::fraction_bits);
}

// A small integer, both as a number and in the low bits of a word. Adding a large constant yields
// the two at once; converting would cost more, above all for double.
template <class _Fp>
struct integer {
    _Fp value;
    bits_of<_Fp> low_bits;
};

// The integer nearest to a b.
template <class _Fp>
__OFFRAMP_MATH integer<_Fp> nearest_integer(_Fp a, _Fp b) {
    const _Fp shift = _Fp(1.5) / format<_Fp>::epsilon;
    _Fp shifted = fma(a, b, shift);
    return {shifted - shift, to_bits(shifted)};
}

// 2^n, which must be normal, for the n in `low_bits`.
template <class _Fp>
__OFFRAMP_MATH _Fp power_of_two_from(bits_of<_Fp> low_bits) {
    return from_bits((low_bits + format<_Fp>::bias) << format<_Fp>::fraction_bits);
}

// x 2^n, for `x` near 1 and the n in `low_bits`, up to twice the largest exponent. Only the second
// step can round.
template <class _Fp>
__OFFRAMP_MATH _Fp scale(_Fp x, bits_of<_Fp> low_bits) {
    bits_of<_Fp> biased = low_bits + 2 * format<_Fp>::bias, half = biased >> 1;
    return x * from_bits(half << format<_Fp>::fraction_bits) *
           from_bits((biased - half) << format<_Fp>::fraction_bits);
}

// The unevaluated sum hi + lo, which carries about twice the precision.
template <class _Fp>
struct pair {
    _Fp hi, lo;
};

// The exact sum, where `a` is zero or has at least the exponent of `b`.
template <class _Fp>
__OFFRAMP_MATH pair<_Fp> ordered_sum(_Fp a, _Fp b) {
    _Fp hi = a + b;
    return {hi, (a - hi) + b};
}

template <class _Fp>
__OFFRAMP_MATH pair<_Fp> exact_sum(_Fp a, _Fp b) {
    _Fp hi = a + b, from_b = hi - a;
    return {hi, (a - (hi - from_b)) + (b - from_b)};
}

template <class _Fp>
__OFFRAMP_MATH pair<_Fp> exact_product(_Fp a, _Fp b) {
    _Fp hi = mul_rn(a, b);
    return {hi, fma(a, b, -hi)};
}

template <class _Fp>
__OFFRAMP_MATH pair<_Fp> operator-(pair<_Fp> a) {
    return {-a.hi, -a.lo};
}

template <class _Fp>
__OFFRAMP_MATH pair<_Fp> operator+(pair<_Fp> a, pair<_Fp> b) {
    pair<_Fp> sum = exact_sum(a.hi, b.hi);
    return {sum.hi, sum.lo + (a.lo + b.lo)};
}

template <class _Fp>
__OFFRAMP_MATH pair<_Fp> operator*(pair<_Fp> a, _Fp b) {
    pair<_Fp> product = exact_product(a.hi, b);
    return {product.hi, fma(a.lo, b, product.lo)};
}

template <class _Fp>
__OFFRAMP_MATH pair<_Fp> operator*(pair<_Fp> a, pair<_Fp> b) {
    pair<_Fp> product = a * b.hi;
    return {product.hi, fma(a.hi, b.lo, product.lo)};
}

// Needs each `lo` to be no more than a few units in the last place of its `hi`, and `inverse` to be as
// near to 1 / b.
template <class _Fp>
__OFFRAMP_MATH pair<_Fp> quotient(pair<_Fp> a, pair<_Fp> b, _Fp inverse) {
    _Fp hi = mul_rn(a.hi, inverse);
    return {hi, inverse * fma(-hi, b.lo, fma(-hi, b.hi, a.hi) + a.lo)};
}

template <class _Fp>
__OFFRAMP_MATH pair<_Fp> operator/(pair<_Fp> a, pair<_Fp> b) {
    return quotient(a, b, div_rn(_Fp(1), b.hi));
}

template <class _Fp>
__OFFRAMP_MATH _Fp rounded(pair<_Fp> a) {
    return a.hi + a.lo;
}

}  // namespace __offramp_math
