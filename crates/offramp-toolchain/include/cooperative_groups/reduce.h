// Reductions over a tile or a coalesced group.
#pragma once

#ifdef __CUDA__

#include "../offramp/groups/collectives.h"

namespace cooperative_groups {

// Gives every thread the combination of all the values, taken in no particular order.
template <class _Group, class _Tp, class _Operator>
__OFFRAMP_DEVICE auto reduce(const _Group& __group, _Tp&& __value, _Operator&& __combine)
    -> __OFFRAMP_COMBINED(__combine, __value) {
    __OFFRAMP_COMBINED(__combine, __value) __own = __value;
    return __offramp::__reduce(__group, __own, __combine);
}

}  // namespace cooperative_groups

#endif
