// The SIMD intrinsics, which treat a word as two 16-bit or four 8-bit elements.
#pragma once

#include "host_defines.h"

namespace __offramp {

// An element of a word that has `__count` of them.
template <int __count, bool __has_sign>
struct __element {
    static constexpr int __bits = 32 / __count;
    static constexpr int __mask = (1 << __bits) - 1;
    static constexpr int __lowest = __has_sign ? -(1 << (__bits - 1)) : 0;
    static constexpr int __highest = __lowest + __mask;

    static __OFFRAMP_DEVICE int __extract(unsigned __word, int __index) {
        unsigned __top = __word << (32 - __bits * (__index + 1));
        return __has_sign ? int(__top) >> (32 - __bits) : int(__top >> (32 - __bits));
    }
    static __OFFRAMP_DEVICE int __saturate(int __x) {
        return __builtin_elementwise_min(__builtin_elementwise_max(__x, __lowest), __highest);
    }
};

// Applies the operation to each pair of elements, and packs the results or adds them up.
template <class __Operation, int __count, bool __has_sign, bool __packs>
__OFFRAMP_DEVICE unsigned __each_element(unsigned __x, unsigned __y) {
    using _Element = __element<__count, __has_sign>;
    unsigned __word = 0;
#pragma unroll
    for (int __i = 0; __i < __count; ++__i) {
        unsigned __result = __Operation::template __apply<_Element>(_Element::__extract(__x, __i),
                                                                    _Element::__extract(__y, __i));
        __word += (__result & _Element::__mask) << (__packs ? __i * _Element::__bits : 0);
    }
    return __word;
}

}  // namespace __offramp

// The functions are templates only so that unused ones cost no instantiation.
#define __OFFRAMP_OF_TWO(__name, __Operation, ...)                                       \
    template <class = void>                                                              \
    __OFFRAMP_DEVICE unsigned __name(unsigned __a, unsigned __b) {                       \
        return __offramp::__each_element<__offramp::__Operation, __VA_ARGS__>(__a, __b); \
    }
#define __OFFRAMP_OF_ONE(__name, __Operation, ...)                                     \
    template <class = void>                                                            \
    __OFFRAMP_DEVICE unsigned __name(unsigned __b) {                                   \
        return __offramp::__each_element<__offramp::__Operation, __VA_ARGS__>(0, __b); \
    }

// Defines `name`2 and `name`4 from what they do to the elements __a and __b. One operand is __b.
#define __OFFRAMP_PACKED(__define, __name, __has_sign, __packs, __result) \
    namespace __offramp {                                                 \
    struct __name##_operation {                                           \
        template <class _Element>                                         \
        static __OFFRAMP_DEVICE int __apply(int __a, int __b) {           \
            return __result;                                              \
        }                                                                 \
    };                                                                    \
    }                                                                     \
    __define(__name##2, __name##_operation, 2, __has_sign, __packs)       \
    __define(__name##4, __name##_operation, 4, __has_sign, __packs)

#define __OFFRAMP_UNARY(__name, __result) \
    __OFFRAMP_PACKED(__OFFRAMP_OF_ONE, __name, true, true, __result)
#define __OFFRAMP_BINARY(__name, __result) \
    __OFFRAMP_PACKED(__OFFRAMP_OF_TWO, __name, false, true, __result)
#define __OFFRAMP_BOTH_SIGNS(__name, __packs, __result)                    \
    __OFFRAMP_PACKED(__OFFRAMP_OF_TWO, __name##s, true, __packs, __result) \
    __OFFRAMP_PACKED(__OFFRAMP_OF_TWO, __name##u, false, __packs, __result)
#define __OFFRAMP_ORDER(__compare, __set, __operator)            \
    __OFFRAMP_BOTH_SIGNS(__compare, true, -(__a __operator __b)) \
    __OFFRAMP_BOTH_SIGNS(__set, true, __a __operator __b)

__OFFRAMP_UNARY(__vneg, __a - __b)
__OFFRAMP_UNARY(__vnegss, _Element::__saturate(__a - __b))
__OFFRAMP_UNARY(__vabs, __builtin_elementwise_abs(__a - __b))
__OFFRAMP_UNARY(__vabsss, _Element::__saturate(__builtin_elementwise_abs(__a - __b)))
__OFFRAMP_BINARY(__vadd, __a + __b)
__OFFRAMP_BINARY(__vsub, __a - __b)
__OFFRAMP_BINARY(__vhaddu, (__a + __b) >> 1)
__OFFRAMP_BINARY(__vcmpeq, -(__a == __b))
__OFFRAMP_BINARY(__vcmpne, -(__a != __b))
__OFFRAMP_BINARY(__vseteq, __a == __b)
__OFFRAMP_BINARY(__vsetne, __a != __b)
__OFFRAMP_ORDER(__vcmplt, __vsetlt, <)
__OFFRAMP_ORDER(__vcmple, __vsetle, <=)
__OFFRAMP_ORDER(__vcmpgt, __vsetgt, >)
__OFFRAMP_ORDER(__vcmpge, __vsetge, >=)
__OFFRAMP_PACKED(__OFFRAMP_OF_TWO, __vaddss, true, true, _Element::__saturate(__a + __b))
__OFFRAMP_PACKED(__OFFRAMP_OF_TWO, __vsubss, true, true, _Element::__saturate(__a - __b))
__OFFRAMP_BINARY(__vaddus, _Element::__saturate(__a + __b))
__OFFRAMP_BINARY(__vsubus, _Element::__saturate(__a - __b))
__OFFRAMP_BOTH_SIGNS(__vmin, true, __builtin_elementwise_min(__a, __b))
__OFFRAMP_BOTH_SIGNS(__vmax, true, __builtin_elementwise_max(__a, __b))
__OFFRAMP_BOTH_SIGNS(__vabsdiff, true, __builtin_elementwise_abs(__a - __b))
__OFFRAMP_BOTH_SIGNS(__vsad, false, __builtin_elementwise_abs(__a - __b))
// Halves round away from zero.
__OFFRAMP_BOTH_SIGNS(__vavg, true, (__a + __b + (__a + __b >= 0)) >> 1)

#undef __OFFRAMP_ORDER
#undef __OFFRAMP_BOTH_SIGNS
#undef __OFFRAMP_BINARY
#undef __OFFRAMP_UNARY
#undef __OFFRAMP_PACKED
#undef __OFFRAMP_OF_ONE
#undef __OFFRAMP_OF_TWO
