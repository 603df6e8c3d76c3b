// The function objects that reductions and scans take.
#pragma once

#include "../host_defines.h"

#define __OFFRAMP_OPERATOR(__name, __result)                                         \
    template <class _Tp>                                                             \
    struct __name {                                                                  \
        __OFFRAMP_DEVICE _Tp operator()(_Tp __a, _Tp __b) const { return __result; } \
    };

namespace cooperative_groups {

__OFFRAMP_OPERATOR(plus, __a + __b)
__OFFRAMP_OPERATOR(bit_and, __a & __b)
__OFFRAMP_OPERATOR(bit_or, __a | __b)
__OFFRAMP_OPERATOR(bit_xor, __a ^ __b)
// Unlike the standard library's, these give the lesser and the greater value.
__OFFRAMP_OPERATOR(less, __b < __a ? __b : __a)
__OFFRAMP_OPERATOR(greater, __a < __b ? __b : __a)

}  // namespace cooperative_groups

#undef __OFFRAMP_OPERATOR

// What an operator gives for two values.
#define __OFFRAMP_COMBINED(__operator, __value) __decay(decltype(__operator(__value, __value)))
