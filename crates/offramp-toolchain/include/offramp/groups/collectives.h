// Reductions and scans, for each kind of group that has them.
#pragma once

#include "../../cooperative_groups.h"
#include "operators.h"

namespace __offramp {

// Earlier ranks are always the left operand, so a scan's operator need not commute.
template <class _Group, class _Tp, class _Operator>
__OFFRAMP_DEVICE _Tp __scan_lanes(const _Group& __group, unsigned __size, _Tp __value,
                                  _Operator& __combine) {
    for (unsigned __distance = 1; __distance < __size; __distance *= 2) {
        _Tp __earlier = __group.shfl_up(__value, __distance);
        if (__group.thread_rank() >= __distance) __value = __combine(__earlier, __value);
    }
    return __value;
}

// What a scan finds for one thread.
template <class _Tp>
struct __prefixes {
    _Tp __inclusive;
    _Tp __exclusive;  // means nothing at rank 0
};

template <class _Tp, class _Operator>
__OFFRAMP_DEVICE __prefixes<_Tp> __scan(const cooperative_groups::coalesced_group& __group,
                                        _Tp __value, _Operator& __combine) {
    __value = __scan_lanes(__group, __group.size(), __value, __combine);
    return {__value, __group.shfl_up(__value, 1)};
}

template <unsigned _Size, class _Tp, class _Operator>
__OFFRAMP_DEVICE __prefixes<_Tp> __scan(const __tile<_Size, false>& __group, _Tp __value,
                                        _Operator& __combine) {
    __value = __scan_lanes(__group, _Size, __value, __combine);
    return {__value, __group.shfl_up(__value, 1)};
}

// A tile of several warps works in two steps: within each warp, then on the warps' totals, which
// every warp takes into tiles of its own lanes.
template <unsigned _Size>
__OFFRAMP_DEVICE __tile<_Size> __lane_tile() {
    return cooperative_groups::tiled_partition<_Size>(cooperative_groups::this_thread_block());
}

template <unsigned _Size, class _Tp, class _Operator>
__OFFRAMP_DEVICE __prefixes<_Tp> __scan(const __tile<_Size, true>& __group, _Tp __value,
                                        _Operator& __combine) {
    __prefixes<_Tp> __in_warp = __scan(__lane_tile<__OFFRAMP_LANES>(), __value, __combine);
    __tile<_Size / __OFFRAMP_LANES> __totals = __lane_tile<_Size / __OFFRAMP_LANES>();
    _Tp __total = __group.__exchange(__in_warp.__inclusive, __OFFRAMP_LANES - 1, __lane());
    unsigned __warp = __group.thread_rank() / __OFFRAMP_LANES;
    if (__warp == 0) return __in_warp;
    __total = __scan_lanes(__totals, _Size / __OFFRAMP_LANES, __total, __combine);
    _Tp __before = __totals.shfl(__total, __warp - 1);
    return {__combine(__before, __in_warp.__inclusive),
            __lane() == 0 ? __before : _Tp(__combine(__before, __in_warp.__exclusive))};
}

template <class _Tp, class _Operator>
__OFFRAMP_DEVICE _Tp __reduce(const cooperative_groups::coalesced_group& __group, _Tp __value,
                              _Operator& __combine) {
    unsigned __size = __group.size();
    return __group.shfl(__scan_lanes(__group, __size, __value, __combine), __size - 1);
}

template <unsigned _Size, class _Tp, class _Operator>
__OFFRAMP_DEVICE _Tp __reduce(const __tile<_Size, false>& __group, _Tp __value,
                              _Operator& __combine) {
#pragma unroll
    for (unsigned __bit = _Size / 2; __bit > 0; __bit /= 2) {
        _Tp __other = __group.shfl_xor(__value, __bit);
        __value = __combine(__value, __other);
    }
    return __value;
}

template <unsigned _Size, class _Tp, class _Operator>
__OFFRAMP_DEVICE _Tp __reduce(const __tile<_Size, true>& __group, _Tp __value,
                              _Operator& __combine) {
    _Tp __total = __group.__exchange(__reduce(__lane_tile<__OFFRAMP_LANES>(), __value, __combine), 0, __lane());
    return __reduce(__lane_tile<_Size / __OFFRAMP_LANES>(), __total, __combine);
}

}  // namespace __offramp
