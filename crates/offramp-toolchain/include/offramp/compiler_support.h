// Functions that clang's generated code calls by name, which on the host come from libgcc and the
// C++ runtime. Each is emitted only where it is used.
#pragma once

#include "host_defines.h"

extern "C" __device__ inline void __cxa_pure_virtual() { __builtin_trap(); }
extern "C" __device__ inline void __cxa_deleted_virtual() { __builtin_trap(); }

namespace __offramp {

// One operand of a complex product or quotient. Annex G of the C standard calls a number infinite
// if either part is, even when the other is a NaN, and has results keep that.
template <class _Tp>
struct __complex_operand {
    _Tp __re, __im;

    __OFFRAMP_DEVICE bool __is_infinite() const {
        return __builtin_isinf(__re) || __builtin_isinf(__im);
    }
    __OFFRAMP_DEVICE bool __is_finite() const {
        return __builtin_isfinite(__re) && __builtin_isfinite(__im);
    }
    __OFFRAMP_DEVICE bool __is_lost() const {
        return __builtin_isnan(__re) && __builtin_isnan(__im);
    }
    // A finite number that points the same way.
    __OFFRAMP_DEVICE __complex_operand __direction() const {
        return {__part_of_direction(__re), __part_of_direction(__im)};
    }
    __OFFRAMP_DEVICE _Tp __part_of_direction(_Tp __part) const {
        _Tp __size = __builtin_isinf(__part) ? 1 : 0;
        bool __keep = !__is_infinite() && !__builtin_isnan(__part);
        return __keep ? __part : __builtin_elementwise_copysign(__size, __part);
    }
    __OFFRAMP_DEVICE __complex_operand __times(__complex_operand __w) const {
        return {__re * __w.__re - __im * __w.__im, __re * __w.__im + __im * __w.__re};
    }
    __OFFRAMP_DEVICE __complex_operand __scaled(_Tp __factor) const {
        return {__re * __factor, __im * __factor};
    }
};

template <class _Tp>
__OFFRAMP_DEVICE __complex_operand<_Tp> __complex_product(__complex_operand<_Tp> __z,
                                                          __complex_operand<_Tp> __w) {
    auto __product = __z.__times(__w);
    if (!__product.__is_lost() || !(__z.__is_infinite() || __w.__is_infinite())) return __product;
    return __z.__direction().__times(__w.__direction()).__scaled(__builtin_inff());
}

template <class _Tp>
__OFFRAMP_DEVICE __complex_operand<_Tp> __complex_quotient(__complex_operand<_Tp> __z,
                                                           __complex_operand<_Tp> __w) {
    // Smith's method: dividing through by the divisor's larger part keeps its square from
    // overflowing.
    bool __wide = __builtin_elementwise_abs(__w.__re) >= __builtin_elementwise_abs(__w.__im);
    _Tp __larger = __wide ? __w.__re : __w.__im, __smaller = __wide ? __w.__im : __w.__re;
    _Tp __ratio = __smaller / __larger, __divisor = __larger + __smaller * __ratio;
    auto __top = __z.__times({__wide ? 1 : __ratio, __wide ? -__ratio : -1});
    __complex_operand<_Tp> __quotient{__top.__re / __divisor, __top.__im / __divisor};
    if (!__quotient.__is_lost()) return __quotient;

    if (__w.__re == 0 && __w.__im == 0) return __z.__scaled(1 / __w.__re);
    __complex_operand<_Tp> __conjugate{__w.__re, -__w.__im};
    auto __heading = __z.__direction().__times(__conjugate.__direction());
    if (__z.__is_infinite() && __w.__is_finite()) return __heading.__scaled(__builtin_inff());
    if (__w.__is_infinite() && __z.__is_finite()) return __heading.__scaled(0);
    return __quotient;
}

}  // namespace __offramp

#define __OFFRAMP_COMPLEX(__name, __T, __function)                                         \
    extern "C" __device__ inline __T _Complex __name(__T __a, __T __b, __T __c, __T __d) { \
        auto __result = __offramp::__function<__T>({__a, __b}, {__c, __d});                \
        return __builtin_complex(__result.__re, __result.__im);                            \
    }

__OFFRAMP_COMPLEX(__mulsc3, float, __complex_product)
__OFFRAMP_COMPLEX(__muldc3, double, __complex_product)
__OFFRAMP_COMPLEX(__divsc3, float, __complex_quotient)
__OFFRAMP_COMPLEX(__divdc3, double, __complex_quotient)

#undef __OFFRAMP_COMPLEX
