// Prefix scans over a tile or a coalesced group.
#pragma once

#ifdef __CUDA__

#include "../offramp/groups/collectives.h"

namespace cooperative_groups {

template <class _Group, class _Tp, class _Operator = plus<__decay(_Tp)>>
__OFFRAMP_DEVICE auto inclusive_scan(const _Group& __group, _Tp&& __value,
                                     _Operator&& __combine = _Operator())
    -> __OFFRAMP_COMBINED(__combine, __value) {
    __OFFRAMP_COMBINED(__combine, __value) __own = __value;
    return __offramp::__scan(__group, __own, __combine).__inclusive;
}

// Rank 0 gets a value-initialised result, whatever the operator.
template <class _Group, class _Tp, class _Operator = plus<__decay(_Tp)>>
__OFFRAMP_DEVICE auto exclusive_scan(const _Group& __group, _Tp&& __value,
                                     _Operator&& __combine = _Operator())
    -> __OFFRAMP_COMBINED(__combine, __value) {
    using _Result = __OFFRAMP_COMBINED(__combine, __value);
    _Result __own = __value;
    _Result __before = __offramp::__scan(__group, __own, __combine).__exclusive;
    return __group.thread_rank() == 0 ? _Result() : __before;
}

}  // namespace cooperative_groups

#endif
