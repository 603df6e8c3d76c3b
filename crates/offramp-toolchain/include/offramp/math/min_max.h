// `min`, `max` and `abs` for every arithmetic type.
#pragma once

#include "primitives.h"

// As templates these give way to a program's own functions of the same name, and yet, being more
// specialised, they win over `std::min` and `std::max` where both are visible.
#define __OFFRAMP_MATH_CHOICE template <int = 0> __OFFRAMP_HOST_DEVICE constexpr

#define __OFFRAMP_MATH_INTEGER_CHOICE(__prefix, _Result, _A, _B)          \
    __OFFRAMP_MATH_CHOICE _Result __prefix##min(_A __a, _B __b) {         \
        return (_Result)__b < (_Result)__a ? (_Result)__b : (_Result)__a; \
    }                                                                     \
    __OFFRAMP_MATH_CHOICE _Result __prefix##max(_A __a, _B __b) {         \
        return (_Result)__a < (_Result)__b ? (_Result)__b : (_Result)__a; \
    }

// Mixed signs compare as unsigned.
#define __OFFRAMP_MATH_INTEGER_WIDTH(_Int)                                       \
    __OFFRAMP_MATH_INTEGER_CHOICE(, _Int, _Int, _Int)                            \
    __OFFRAMP_MATH_INTEGER_CHOICE(, unsigned _Int, unsigned _Int, unsigned _Int) \
    __OFFRAMP_MATH_INTEGER_CHOICE(, unsigned _Int, unsigned _Int, _Int)          \
    __OFFRAMP_MATH_INTEGER_CHOICE(, unsigned _Int, _Int, unsigned _Int)          \
    __OFFRAMP_MATH_CONSTEXPR _Int abs(_Int __x) { return __x < 0 ? -(unsigned _Int)__x : __x; }

#define __OFFRAMP_MATH_FLOATING_CHOICE(_Result, __f, _A, _B)                                    \
    __OFFRAMP_MATH_CHOICE _Result min(_A __a, _B __b) { return __builtin_fmin##__f(__a, __b); } \
    __OFFRAMP_MATH_CHOICE _Result max(_A __a, _B __b) { return __builtin_fmax##__f(__a, __b); }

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

__OFFRAMP_MATH_CONSTEXPR long labs(long __x) { return abs(__x); }
__OFFRAMP_MATH_CONSTEXPR long long llabs(long long __x) { return abs(__x); }
__OFFRAMP_MATH_CONSTEXPR float abs(float __x) { return __builtin_fabsf(__x); }
__OFFRAMP_MATH_CONSTEXPR double abs(double __x) { return __builtin_fabs(__x); }
