// `min`, `max` and `abs` for every arithmetic type.
#pragma once

#include "../host_defines.h"

// As templates these give way to a program's own functions of the same name, and yet, being more
// specialised, they win over `std::min` and `std::max` where both are visible.
#define __OFFRAMP_MATH_CHOICE template <int = 0> __OFFRAMP_HOST_DEVICE constexpr

#define __OFFRAMP_MATH_INTEGER_CHOICE(prefix, _Result, _A, _B)    \
    __OFFRAMP_MATH_CHOICE _Result prefix##min(_A a, _B b) {       \
        return (_Result)b < (_Result)a ? (_Result)b : (_Result)a; \
    }                                                             \
    __OFFRAMP_MATH_CHOICE _Result prefix##max(_A a, _B b) {       \
        return (_Result)a < (_Result)b ? (_Result)b : (_Result)a; \
    }

// Mixed signs compare as unsigned.
#define __OFFRAMP_MATH_INTEGER_WIDTH(_Int)                                       \
    __OFFRAMP_MATH_INTEGER_CHOICE(, _Int, _Int, _Int)                            \
    __OFFRAMP_MATH_INTEGER_CHOICE(, unsigned _Int, unsigned _Int, unsigned _Int) \
    __OFFRAMP_MATH_INTEGER_CHOICE(, unsigned _Int, unsigned _Int, _Int)          \
    __OFFRAMP_MATH_INTEGER_CHOICE(, unsigned _Int, _Int, unsigned _Int)          \
    __OFFRAMP_DEVICE constexpr _Int abs(_Int x) { return x < 0 ? -(unsigned _Int)x : x; }

#define __OFFRAMP_MATH_FLOATING_CHOICE(_Result, f, _A, _B)                            \
    __OFFRAMP_MATH_CHOICE _Result min(_A a, _B b) { return __builtin_fmin##f(a, b); } \
    __OFFRAMP_MATH_CHOICE _Result max(_A a, _B b) { return __builtin_fmax##f(a, b); }

__OFFRAMP_MATH_INTEGER_WIDTH(int)
__OFFRAMP_MATH_INTEGER_WIDTH(long)
__OFFRAMP_MATH_INTEGER_WIDTH(long long)
__OFFRAMP_MATH_INTEGER_CHOICE(u, unsigned, unsigned, unsigned)
__OFFRAMP_MATH_INTEGER_CHOICE(ll, long long, long long, long long)
__OFFRAMP_MATH_INTEGER_CHOICE(ull, unsigned long long, unsigned long long, unsigned long long)
__OFFRAMP_MATH_FLOATING_CHOICE(float, f, float, float)
__OFFRAMP_MATH_FLOATING_CHOICE(double, , double, double)
__OFFRAMP_MATH_FLOATING_CHOICE(double, , float, double)
__OFFRAMP_MATH_FLOATING_CHOICE(double, , double, float)

__OFFRAMP_DEVICE constexpr long labs(long x) { return abs(x); }
__OFFRAMP_DEVICE constexpr long long llabs(long long x) { return abs(x); }
__OFFRAMP_DEVICE constexpr float abs(float x) { return __builtin_fabsf(x); }
__OFFRAMP_DEVICE constexpr double abs(double x) { return __builtin_fabs(x); }
