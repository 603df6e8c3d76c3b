// Bessel functions. Single precision goes through double.
#pragma once

#include "exponential.h"
#include "trigonometric.h"

namespace __offramp_math {

struct bessel_values {
    double j, y;
};

// J and Y of order 0 or 1, for x >= 8.
__OFFRAMP_MATH bessel_values far_bessel(int order, double x) {
    if (x == infinity) return {0, 0};
    double inverse = 1 / x, square = inverse * inverse, sine, cosine;
    double p = order ? hankel1_real(square) : hankel0_real(square);
    double q = inverse * (order ? hankel1_imaginary(square) : hankel0_imaginary(square));
    // The phase is x - (2 order + 1) pi/4, but subtracting would round it.
    sincos(x, &sine, &cosine);
    double real = order ? sine - cosine : sine + cosine;
    double imaginary = order ? -sine - cosine : sine - cosine;
    double size = constants<double>::rsqrt_pi / sqrt(x);
    return {size * (p * real - q * imaginary), size * (p * imaginary + q * real)};
}

__OFFRAMP_MATH double j0(double x) {
    double a = fabs(x);
    return a < 1.5 ? j0_near(a * a) : a < 8 ? j0_middle(a) : far_bessel(0, a).j;
}

__OFFRAMP_MATH double j1(double x) {
    double a = fabs(x);
    double value = a < 1.5 ? a * j1_near(a * a) : a < 8 ? j1_middle(a) : far_bessel(1, a).j;
    return copysign(1.0, x) * value;
}

__OFFRAMP_MATH double y0(double x) {
    if (x >= 0.5) return x < 8 ? y0_middle(x) : far_bessel(0, x).y;
    return fma(constants<double>::two_over_pi * j0_near(x * x), log(x), y0_near(x * x));
}

__OFFRAMP_MATH double y1(double x) {
    const double two_over_pi = constants<double>::two_over_pi;
    if (x >= 1.5) return x < 8 ? y1_middle(x) : far_bessel(1, x).y;
    if (x == 0) return -infinity;
    return fma(x, fma(two_over_pi * j1_near(x * x), log(x), y1_near(x * x)), -two_over_pi / x);
}

// Order n >= 1 from orders 0 and 1. Stable for Y, and for J while n < x.
__OFFRAMP_MATH double raise_order(int n, double x, double previous, double current) {
    for (int k = 1; k < n && fabs(current) < infinity; k++) {
        double next = fma(2.0 * k / x, current, -previous);
        previous = current, current = next;
    }
    return current;
}

// J of order n >= 2, for 0 <= x <= n, from the ratios J(k) / J(k - 1), which are stable downwards.
__OFFRAMP_MATH double descend_to_jn(int n, double x, double order0, double order1) {
    // J falls off over about x^(1/3) orders, so from this high up the starting guess is forgotten.
    double k = n + ceil(16 + 4 * sqrt(x)), ratio = 0;
    for (; k > n; k--) ratio = x / fma(-x, ratio, 2 * k);
    // J(n) / J(k). It is only below x that a ratio can be infinite.
    double product = 1;
    for (; k > x + 1 && k > 1 && product != 0; k--) {
        ratio = x / fma(-x, ratio, 2 * k);
        product *= ratio;
    }
    if (product == 0 || k == 1) return product * order1;
    double above = ratio, current = 1;
    for (; k > 0; k--) {
        double below = fma(2 * k / x, current, -above);
        above = current, current = below;
    }
    // Orders 0 and 1 are never near a zero together.
    return product * (fabs(order0) > fabs(order1) ? order0 / current : order1 / above);
}

__OFFRAMP_MATH double jn(int n, double x) {
    if (n < 0 || x != x) return not_a_number;
    double a = fabs(x), order0 = j0(a), order1 = j1(a);
    if (n == 0) return order0;
    double value =
        n == 1 || a > n ? raise_order(n, a, order0, order1) : descend_to_jn(n, a, order0, order1);
    return n & 1 ? copysign(1.0, x) * value : value;
}

__OFFRAMP_MATH double yn(int n, double x) {
    if (n < 0) return not_a_number;
    double order0 = y0(x);
    return n == 0 ? order0 : raise_order(n, x, order0, y1(x));
}

// I of order 0 or 1, for a >= 0.
__OFFRAMP_MATH double modified_bessel(int order, double a) {
    if (a < 5) return order ? a * i1_near(a * a) : i0_near(a * a);
    a = at_most(a, 720.0);
    return precise_exp(a).times((order ? i1_far(1 / a) : i0_far(1 / a)) / sqrt(a));
}

__OFFRAMP_MATH double cyl_bessel_i0(double x) { return modified_bessel(0, fabs(x)); }
__OFFRAMP_MATH double cyl_bessel_i1(double x) { return copysign(modified_bessel(1, fabs(x)), x); }

__OFFRAMP_MATH float j0(float x) { return float(j0(double(x))); }
__OFFRAMP_MATH float j1(float x) { return float(j1(double(x))); }
__OFFRAMP_MATH float y0(float x) { return float(y0(double(x))); }
__OFFRAMP_MATH float y1(float x) { return float(y1(double(x))); }
__OFFRAMP_MATH float jn(int n, float x) { return float(jn(n, double(x))); }
__OFFRAMP_MATH float yn(int n, float x) { return float(yn(n, double(x))); }
__OFFRAMP_MATH float cyl_bessel_i0(float x) { return float(cyl_bessel_i0(double(x))); }
__OFFRAMP_MATH float cyl_bessel_i1(float x) { return float(cyl_bessel_i1(double(x))); }

}  // namespace __offramp_math
