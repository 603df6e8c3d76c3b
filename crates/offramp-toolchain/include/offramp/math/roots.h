// Reciprocal square roots, cube roots and Euclidean norms.
#pragma once

#include "coefficients.h"
#include "exact.h"

namespace __offramp_math {

__OFFRAMP_MATH float rsqrt(float __x) {
    return __OFFRAMP_MATH_PICK(__nvvm_rsqrt_approx_f(__x), 1 / sqrt(__x));
}

__OFFRAMP_MATH double rsqrt(double __x) { return __div_rn(1.0, __sqrt_rn(__x)); }

// A magnitude as mantissa 2^(3 exponent), and mantissa^(-1/3) to over half the precision.
template <class _Fp>
struct __cube {
    _Fp __mantissa, __inverse_root;
    int __exponent;

    __OFFRAMP_MATH explicit __cube(_Fp __x) {
        using __c = __constants<_Fp>;
        __factored<_Fp> __parts = __factor(fabs(__x), _Fp(1));
        constexpr int __offset = __format<_Fp>::__bias;  // Makes the division round down.
        __exponent = int(unsigned(__parts.__exponent + 3 * __offset) / 3) - __offset;
        int __left = __parts.__exponent - 3 * __exponent;
        __mantissa = __parts.__mantissa * __power_of_two<_Fp>(__left);
        __inverse_root =
            __rcbrt_estimate(float(__parts.__mantissa)) *
            __select(__left == 0, _Fp(1), __select(__left == 1, +__c::__rcbrt2, +__c::__rcbrt4));
        if (sizeof(_Fp) == sizeof(double)) __inverse_root = __refined();
    }

    // One step of third order.
    __OFFRAMP_MATH _Fp __refined() const {
        _Fp __y = __inverse_root, __residual = fma(-__mantissa * __y, __y * __y, _Fp(1));
        return fma(__y * __residual, fma(__residual, _Fp(2.0 / 9), _Fp(1.0 / 3)), __y);
    }
};

template <class _Fp>
__OFFRAMP_MATH _Fp cbrt(_Fp __x) {
    __cube<_Fp> __c(__x);
    _Fp __slope = __c.__inverse_root * __c.__inverse_root, __root = __c.__mantissa * __slope;
    __root = fma(fma(-__root * __root, __root, __c.__mantissa), __slope * _Fp(1.0 / 3), __root);
    return __select(__is_ordinary(__x), copysign(__root * __power_of_two<_Fp>(__c.__exponent), __x),
                    __x);
}

template <class _Fp>
__OFFRAMP_MATH _Fp rcbrt(_Fp __x) {
    __cube<_Fp> __c(__x);
    _Fp __root = copysign(__c.__refined() * __power_of_two<_Fp>(-__c.__exponent), __x);
    return __select(__is_ordinary(__x), __root, __div_rn(_Fp(1), __x));
}

// A sum of squares, scaled so that it neither overflows nor underflows.
template <class _Fp>
struct __squares {
    _Fp __largest, __unit, __inverse_unit;
    __pair<_Fp> __sum;

    // `largest` is the largest magnitude that is not a NaN.
    __OFFRAMP_MATH explicit __squares(_Fp __largest)
        : __largest(__largest), __sum{_Fp(-0.0), _Fp(-0.0)} {
        const _Fp __least = __format<_Fp>::__min_normal;
        __bits_of<_Fp> __exponent =
            __to_bits(__at_most(__at_least(__largest, __least), 1 / __least)) &
            __to_bits(_Fp(__infinity));
        __unit = __from_bits(__exponent);
        __inverse_unit = __from_bits(2 * __to_bits(_Fp(1)) - __exponent);
    }

    __OFFRAMP_MATH void __add(_Fp __x) {
        _Fp __scaled = __x * __inverse_unit;
        __sum = __sum + __exact_product(__scaled, __scaled);
    }

    __OFFRAMP_MATH _Fp __root() const {
        return __select(__largest == __infinity, __largest, __sqrt_rn(__sum.__hi) * __unit);
    }

    __OFFRAMP_MATH _Fp __inverse_root() const {
        _Fp __y = __div_rn(_Fp(1), __sqrt_rn(__sum.__hi));
        __pair<_Fp> __one = __sum * __exact_product(__y, __y);
        __y = __select(__largest == 0, __y, fma(__y / 2, (1 - __one.__hi) - __one.__lo, __y));
        return __select(__largest == __infinity, _Fp(0), __y * __inverse_unit);
    }
};

template <class _Fp>
__OFFRAMP_MATH __squares<_Fp> __squares_of(int __count, const _Fp* __values) {
    _Fp __largest = 0;
    for (int __i = 0; __i < __count; __i++) __largest = __at_least(__largest, fabs(__values[__i]));
    __squares<_Fp> __total(__largest);
    for (int __i = 0; __i < __count; __i++) __total.__add(__values[__i]);
    return __total;
}

template <class _Fp>
__OFFRAMP_MATH _Fp norm(int __count, const _Fp* __values) {
    return __squares_of(__count, __values).__root();
}

template <class _Fp>
__OFFRAMP_MATH _Fp rnorm(int __count, const _Fp* __values) {
    return __squares_of(__count, __values).__inverse_root();
}

#define __OFFRAMP_MATH_FIXED_NORM(__name, __general)          \
    template <class _Fp, class... _Rest>                      \
    __OFFRAMP_MATH _Fp __name(_Fp __first, _Rest... __rest) { \
        const _Fp __values[] = {__first, __rest...};          \
        return __general(1 + sizeof...(__rest), __values);    \
    }
__OFFRAMP_MATH_FIXED_NORM(hypot, norm)
__OFFRAMP_MATH_FIXED_NORM(norm3d, norm)
__OFFRAMP_MATH_FIXED_NORM(norm4d, norm)
__OFFRAMP_MATH_FIXED_NORM(rhypot, rnorm)
__OFFRAMP_MATH_FIXED_NORM(rnorm3d, rnorm)
__OFFRAMP_MATH_FIXED_NORM(rnorm4d, rnorm)
#undef __OFFRAMP_MATH_FIXED_NORM

}  // namespace __offramp_math
