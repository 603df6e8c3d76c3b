// The operations that the math library is made of, for float and double, on host and device.
//
// On the CPU device a warp runs as one vector, where a look-up table is a gather and a divergent
// branch runs both sides. So the common functions are polynomials and selections.
#pragma once

#ifdef __CUDA__
#define __OFFRAMP_MATH __attribute__((host, device, __always_inline__)) inline
#else
#define __OFFRAMP_MATH inline
#endif

// For the C library's functions that are constants. clang's wrapper declares them first, as not.
#ifdef __CLANG__CUDA_MATH_FORWARD_DECLARES_H__
#define __OFFRAMP_MATH_CONSTEXPR __OFFRAMP_DEVICE
#else
#define __OFFRAMP_MATH_CONSTEXPR __OFFRAMP_DEVICE constexpr
#endif

#ifdef __CUDA_ARCH__
#define __OFFRAMP_MATH_PICK(__device, __host) __device
#else
#define __OFFRAMP_MATH_PICK(__device, __host) __host
#endif

namespace __offramp_math {

template <class _Fp>
struct __format;

template <>
struct __format<float> {
    using __bits = unsigned;
    using __signed_bits = int;
    static constexpr int __fraction_bits = 23, __bias = 127;
    static constexpr float __min_normal = __FLT_MIN__, __epsilon = __FLT_EPSILON__;
};

template <>
struct __format<double> {
    using __bits = unsigned long long;
    using __signed_bits = long long;
    static constexpr int __fraction_bits = 52, __bias = 1023;
    static constexpr double __min_normal = __DBL_MIN__, __epsilon = __DBL_EPSILON__;
};

template <class _Fp>
using __bits_of = typename __format<_Fp>::__bits;

// The compiler may fuse a plain product into a later sum, and flags may make a plain quotient or
// root approximate. `mul_rn`, `div_rn` and `sqrt_rn` are always rounded once, by themselves.
#define __OFFRAMP_MATH_PRIMITIVES(_Fp, __f, __ptx)                                                \
    __OFFRAMP_MATH _Fp fma(_Fp __a, _Fp __b, _Fp __c) {                                           \
        return __builtin_fma##__f(__a, __b, __c);                                                 \
    }                                                                                             \
    __OFFRAMP_MATH constexpr _Fp fabs(_Fp __x) { return __builtin_fabs##__f(__x); }               \
    __OFFRAMP_MATH constexpr _Fp copysign(_Fp __x, _Fp __y) {                                     \
        return __builtin_copysign##__f(__x, __y);                                                 \
    }                                                                                             \
    __OFFRAMP_MATH constexpr _Fp fmin(_Fp __a, _Fp __b) { return __builtin_fmin##__f(__a, __b); } \
    __OFFRAMP_MATH constexpr _Fp fmax(_Fp __a, _Fp __b) { return __builtin_fmax##__f(__a, __b); } \
    __OFFRAMP_MATH _Fp floor(_Fp __x) { return __builtin_floor##__f(__x); }                       \
    __OFFRAMP_MATH _Fp ceil(_Fp __x) { return __builtin_ceil##__f(__x); }                         \
    __OFFRAMP_MATH _Fp trunc(_Fp __x) { return __builtin_trunc##__f(__x); }                       \
    __OFFRAMP_MATH _Fp rint(_Fp __x) { return __builtin_rint##__f(__x); }                         \
    __OFFRAMP_MATH _Fp sqrt(_Fp __x) { return __builtin_sqrt##__f(__x); }                         \
    __OFFRAMP_MATH _Fp __mul_rn(_Fp __a, _Fp __b) {                                               \
        return __OFFRAMP_MATH_PICK(__nvvm_mul_rn_##__ptx(__a, __b), fma(__a, __b, _Fp(-0.0)));    \
    }                                                                                             \
    __OFFRAMP_MATH _Fp __div_rn(_Fp __a, _Fp __b) {                                               \
        return __OFFRAMP_MATH_PICK(__nvvm_div_rn_##__ptx(__a, __b), __a / __b);                   \
    }                                                                                             \
    __OFFRAMP_MATH _Fp __sqrt_rn(_Fp __x) {                                                       \
        return __OFFRAMP_MATH_PICK(__nvvm_sqrt_rn_##__ptx(__x), sqrt(__x));                       \
    }                                                                                             \
    __OFFRAMP_MATH __bits_of<_Fp> __to_bits(_Fp __x) {                                            \
        return __builtin_bit_cast(__bits_of<_Fp>, __x);                                           \
    }                                                                                             \
    __OFFRAMP_MATH _Fp __from_bits(__bits_of<_Fp> __bits) {                                       \
        return __builtin_bit_cast(_Fp, __bits);                                                   \
    }
__OFFRAMP_MATH_PRIMITIVES(float, f, f)
__OFFRAMP_MATH_PRIMITIVES(double, , d)
#undef __OFFRAMP_MATH_PRIMITIVES

// 1 / x, where both are normal. A GPU has an instruction for it that may be a unit off.
__OFFRAMP_MATH float __reciprocal(float __x) {
    return __OFFRAMP_MATH_PICK(__nvvm_rcp_approx_ftz_f(__x), 1 / __x);
}
__OFFRAMP_MATH double __reciprocal(double __x) { return __div_rn(1.0, __x); }

constexpr float __infinity = __builtin_inff(), __not_a_number = __builtin_nanf("");

template <class _Fp>
__OFFRAMP_MATH _Fp __per_format(float __single, double __twice) {
    return sizeof(_Fp) == sizeof(float) ? _Fp(__single) : _Fp(__twice);
}

// Unlike `?:`, this computes both sides first, and so leaves no branch. It takes references because
// under the host's -ffast-math it is undefined to pass an infinity by value, even an unused one.
template <class _Value>
__OFFRAMP_MATH _Value __select(bool __condition, const _Value& __yes, const _Value& __no) {
    return __condition ? __yes : __no;
}

// These two keep a NaN in `x`.
template <class _Value>
__OFFRAMP_MATH _Value __at_most(_Value __x, _Value __limit) {
    return __x > __limit ? __limit : __x;
}

template <class _Value>
__OFFRAMP_MATH _Value __at_least(_Value __x, _Value __limit) {
    return __x < __limit ? __limit : __x;
}

// Whether `x` is neither zero, infinite nor a NaN.
template <class _Fp>
__OFFRAMP_MATH bool __is_ordinary(_Fp __x) {
    return (__x != 0) & (fabs(__x) < __infinity);
}

// The polynomial with these coefficients, from the constant term up.
template <class _Fp>
__OFFRAMP_MATH _Fp __horner(_Fp, _Fp __last) {
    return __last;
}

template <class _Fp, class... _Rest>
__OFFRAMP_MATH _Fp __horner(_Fp __x, _Fp __first, _Rest... __rest) {
    return fma(__horner(__x, __rest...), __x, __first);
}

// 2^n, which must be normal.
template <class _Fp>
__OFFRAMP_MATH _Fp __power_of_two(int __n) {
    return __from_bits(__bits_of<_Fp>(__n + __format<_Fp>::__bias)
                       << __format<_Fp>::__fraction_bits);
}

// A small integer, both as a number and in the low bits of a word. Adding a large constant yields
// the two at once; converting would cost more, above all for double.
template <class _Fp>
struct __integer {
    _Fp __value;
    __bits_of<_Fp> __low_bits;
};

// The integer nearest to a b.
template <class _Fp>
__OFFRAMP_MATH __integer<_Fp> __nearest_integer(_Fp __a, _Fp __b) {
    const _Fp __shift = _Fp(1.5) / __format<_Fp>::__epsilon;
    _Fp __shifted = fma(__a, __b, __shift);
    return {__shifted - __shift, __to_bits(__shifted)};
}

// 2^n, which must be normal, for the n in `low_bits`.
template <class _Fp>
__OFFRAMP_MATH _Fp __power_of_two_from(__bits_of<_Fp> __low_bits) {
    return __from_bits((__low_bits + __format<_Fp>::__bias) << __format<_Fp>::__fraction_bits);
}

// x 2^n, for `x` near 1 and the n in `low_bits`, up to twice the largest exponent. Only the second
// step can round.
template <class _Fp>
__OFFRAMP_MATH _Fp __scale(_Fp __x, __bits_of<_Fp> __low_bits) {
    __bits_of<_Fp> __biased = __low_bits + 2 * __format<_Fp>::__bias, __one_half = __biased >> 1;
    return __x * __from_bits(__one_half << __format<_Fp>::__fraction_bits) *
           __from_bits((__biased - __one_half) << __format<_Fp>::__fraction_bits);
}

// The unevaluated sum hi + lo, which carries about twice the precision.
template <class _Fp>
struct __pair {
    _Fp __hi, __lo;
};

// The exact sum, where `a` is zero or has at least the exponent of `b`.
template <class _Fp>
__OFFRAMP_MATH __pair<_Fp> __ordered_sum(_Fp __a, _Fp __b) {
    _Fp __hi = __a + __b;
    return {__hi, (__a - __hi) + __b};
}

template <class _Fp>
__OFFRAMP_MATH __pair<_Fp> __exact_sum(_Fp __a, _Fp __b) {
    _Fp __hi = __a + __b, __from_b = __hi - __a;
    return {__hi, (__a - (__hi - __from_b)) + (__b - __from_b)};
}

template <class _Fp>
__OFFRAMP_MATH __pair<_Fp> __exact_product(_Fp __a, _Fp __b) {
    _Fp __hi = __mul_rn(__a, __b);
    return {__hi, fma(__a, __b, -__hi)};
}

template <class _Fp>
__OFFRAMP_MATH __pair<_Fp> operator-(__pair<_Fp> __a) {
    return {-__a.__hi, -__a.__lo};
}

template <class _Fp>
__OFFRAMP_MATH __pair<_Fp> operator+(__pair<_Fp> __a, __pair<_Fp> __b) {
    __pair<_Fp> __sum = __exact_sum(__a.__hi, __b.__hi);
    return {__sum.__hi, __sum.__lo + (__a.__lo + __b.__lo)};
}

template <class _Fp>
__OFFRAMP_MATH __pair<_Fp> operator*(__pair<_Fp> __a, _Fp __b) {
    __pair<_Fp> __product = __exact_product(__a.__hi, __b);
    return {__product.__hi, fma(__a.__lo, __b, __product.__lo)};
}

template <class _Fp>
__OFFRAMP_MATH __pair<_Fp> operator*(__pair<_Fp> __a, __pair<_Fp> __b) {
    __pair<_Fp> __product = __a * __b.__hi;
    return {__product.__hi, fma(__a.__hi, __b.__lo, __product.__lo)};
}

// Needs each `lo` to be no more than a few units in the last place of its `hi`, and `inverse` to be as
// near to 1 / b.
template <class _Fp>
__OFFRAMP_MATH __pair<_Fp> __quotient(__pair<_Fp> __a, __pair<_Fp> __b, _Fp __inverse) {
    _Fp __hi = __mul_rn(__a.__hi, __inverse);
    return {__hi, __inverse * fma(-__hi, __b.__lo, fma(-__hi, __b.__hi, __a.__hi) + __a.__lo)};
}

template <class _Fp>
__OFFRAMP_MATH __pair<_Fp> operator/(__pair<_Fp> __a, __pair<_Fp> __b) {
    return __quotient(__a, __b, __div_rn(_Fp(1), __b.__hi));
}

template <class _Fp>
__OFFRAMP_MATH _Fp __rounded(__pair<_Fp> __a) {
    return __a.__hi + __a.__lo;
}

}  // namespace __offramp_math
