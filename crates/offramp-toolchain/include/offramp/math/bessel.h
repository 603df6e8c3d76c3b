// Bessel functions. Single precision goes through double.
#pragma once

#include "exponential.h"
#include "trigonometric.h"

namespace __offramp_math {

struct __bessel_values {
    double __j, __y;
};

// J and Y of order 0 or 1, for x >= 8.
__OFFRAMP_MATH __bessel_values __far_bessel(int __order, double __x) {
    if (__x == __infinity) return {0, 0};
    double __inverse = 1 / __x, __square = __inverse * __inverse, __sine, __cosine;
    double __p = __order ? __hankel1_real(__square) : __hankel0_real(__square);
    double __q =
        __inverse * (__order ? __hankel1_imaginary(__square) : __hankel0_imaginary(__square));
    // The phase is x - (2 order + 1) pi/4, but subtracting would round it.
    sincos(__x, &__sine, &__cosine);
    double __re = __order ? __sine - __cosine : __sine + __cosine;
    double __im = __order ? -__sine - __cosine : __sine - __cosine;
    double __size = __constants<double>::__rsqrt_pi / sqrt(__x);
    return {__size * (__p * __re - __q * __im), __size * (__p * __im + __q * __re)};
}

__OFFRAMP_MATH double j0(double __x) {
    double __a = fabs(__x);
    return __a < 1.5 ? __j0_near(__a * __a) : __a < 8 ? __j0_middle(__a) : __far_bessel(0, __a).__j;
}

__OFFRAMP_MATH double j1(double __x) {
    double __a = fabs(__x);
    double __value = __a < 1.5 ? __a * __j1_near(__a * __a)
                     : __a < 8 ? __j1_middle(__a)
                               : __far_bessel(1, __a).__j;
    return copysign(1.0, __x) * __value;
}

__OFFRAMP_MATH double y0(double __x) {
    if (__x >= 0.5) return __x < 8 ? __y0_middle(__x) : __far_bessel(0, __x).__y;
    return fma(__constants<double>::__two_over_pi * __j0_near(__x * __x), log(__x),
               __y0_near(__x * __x));
}

__OFFRAMP_MATH double y1(double __x) {
    const double __two_over_pi = __constants<double>::__two_over_pi;
    if (__x >= 1.5) return __x < 8 ? __y1_middle(__x) : __far_bessel(1, __x).__y;
    if (__x == 0) return -__infinity;
    return fma(__x, fma(__two_over_pi * __j1_near(__x * __x), log(__x), __y1_near(__x * __x)),
               -__two_over_pi / __x);
}

// Order n >= 1 from orders 0 and 1. Stable for Y, and for J while n < x.
__OFFRAMP_MATH double __raise_order(int __n, double __x, double __previous, double __current) {
    for (int __k = 1; __k < __n && fabs(__current) < __infinity; __k++) {
        double __next = fma(2.0 * __k / __x, __current, -__previous);
        __previous = __current, __current = __next;
    }
    return __current;
}

// J of order n >= 2, for 0 <= x <= n, from the ratios J(k) / J(k - 1), which are stable downwards.
__OFFRAMP_MATH double __descend_to_jn(int __n, double __x, double __order0, double __order1) {
    // J falls off over about x^(1/3) orders, so from this high up the starting guess is forgotten.
    double __k = __n + ceil(16 + 4 * sqrt(__x)), __ratio = 0;
    for (; __k > __n; __k--) __ratio = __x / fma(-__x, __ratio, 2 * __k);
    // J(n) / J(k). It is only below x that a ratio can be infinite.
    double __product = 1;
    for (; __k > __x + 1 && __k > 1 && __product != 0; __k--) {
        __ratio = __x / fma(-__x, __ratio, 2 * __k);
        __product *= __ratio;
    }
    if (__product == 0 || __k == 1) return __product * __order1;
    double __above = __ratio, __current = 1;
    for (; __k > 0; __k--) {
        double __below = fma(2 * __k / __x, __current, -__above);
        __above = __current, __current = __below;
    }
    // Orders 0 and 1 are never near a zero together.
    return __product *
           (fabs(__order0) > fabs(__order1) ? __order0 / __current : __order1 / __above);
}

__OFFRAMP_MATH double jn(int __n, double __x) {
    if (__n < 0 || __x != __x) return __not_a_number;
    double __a = fabs(__x), __order0 = j0(__a), __order1 = j1(__a);
    if (__n == 0) return __order0;
    double __value = __n == 1 || __a > __n ? __raise_order(__n, __a, __order0, __order1)
                                           : __descend_to_jn(__n, __a, __order0, __order1);
    return __n & 1 ? copysign(1.0, __x) * __value : __value;
}

__OFFRAMP_MATH double yn(int __n, double __x) {
    if (__n < 0) return __not_a_number;
    double __order0 = y0(__x);
    return __n == 0 ? __order0 : __raise_order(__n, __x, __order0, y1(__x));
}

// I of order 0 or 1, for a >= 0.
__OFFRAMP_MATH double __modified_bessel(int __order, double __a) {
    if (__a < 5) return __order ? __a * __i1_near(__a * __a) : __i0_near(__a * __a);
    __a = __at_most(__a, 720.0);
    return __precise_exp(__a).__times((__order ? __i1_far(1 / __a) : __i0_far(1 / __a)) /
                                      sqrt(__a));
}

__OFFRAMP_MATH double cyl_bessel_i0(double __x) { return __modified_bessel(0, fabs(__x)); }
__OFFRAMP_MATH double cyl_bessel_i1(double __x) {
    return copysign(__modified_bessel(1, fabs(__x)), __x);
}

__OFFRAMP_MATH float j0(float __x) { return float(j0(double(__x))); }
__OFFRAMP_MATH float j1(float __x) { return float(j1(double(__x))); }
__OFFRAMP_MATH float y0(float __x) { return float(y0(double(__x))); }
__OFFRAMP_MATH float y1(float __x) { return float(y1(double(__x))); }
__OFFRAMP_MATH float jn(int __n, float __x) { return float(jn(__n, double(__x))); }
__OFFRAMP_MATH float yn(int __n, float __x) { return float(yn(__n, double(__x))); }
__OFFRAMP_MATH float cyl_bessel_i0(float __x) { return float(cyl_bessel_i0(double(__x))); }
__OFFRAMP_MATH float cyl_bessel_i1(float __x) { return float(cyl_bessel_i1(double(__x))); }

}  // namespace __offramp_math
