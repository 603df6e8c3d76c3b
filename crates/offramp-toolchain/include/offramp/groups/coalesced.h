// Groups of any lanes of one warp, and the partitions that make them.
#pragma once

#include "thread_group.h"

namespace cooperative_groups {

class coalesced_group : public __offramp::__lane_group<coalesced_group> {
public:
    __OFFRAMP_DEVICE coalesced_group(__offramp::__lane_mask __mask, unsigned __meta_rank, unsigned __meta_size)
        : __lane_group({__offramp::__group_kind::__lanes,
                        unsigned(__offramp::__count(__mask & __offramp::__lanes_below())),
                        unsigned(__offramp::__count(__mask)), __meta_rank, __meta_size, __mask, nullptr}) {}

    __OFFRAMP_DEVICE unsigned num_threads() const { return unsigned(__state.__size); }
    __OFFRAMP_DEVICE unsigned size() const { return num_threads(); }

    template <class _Tp>
    __OFFRAMP_DEVICE _Tp shfl(_Tp __value, unsigned __rank) const {
        return __offramp::__shuffle(__state.__mask, __value, __lane_of(__rank), __OFFRAMP_LANES);
    }
    template <class _Tp>
    __OFFRAMP_DEVICE _Tp shfl_up(_Tp __value, unsigned __delta) const {
        return shfl(__value, thread_rank() - (__delta <= thread_rank() ? __delta : 0));
    }
    template <class _Tp>
    __OFFRAMP_DEVICE _Tp shfl_down(_Tp __value, unsigned __delta) const {
        return shfl(__value, thread_rank() + (__delta < size() - thread_rank() ? __delta : 0));
    }

    __OFFRAMP_DEVICE unsigned __lane_of(unsigned __rank) const {
        return __offramp::__lane_at(__state.__mask, __rank);
    }
    static __OFFRAMP_DEVICE __offramp::__lane_mask __by_rank(__offramp::__lane_mask __lanes, __offramp::__lane_mask __mask) {
        if (__mask == __offramp::__all_lanes) return __lanes;
        __offramp::__lane_mask __ranks = 0;
        for (__offramp::__lane_mask __bit = 1; __mask != 0; __mask &= __mask - 1, __bit <<= 1) {
            __ranks |= __lanes & __mask & -__mask ? __bit : 0;
        }
        return __ranks;
    }
};

__OFFRAMP_DEVICE coalesced_group coalesced_threads() { return {__activemask(), 0, 1}; }

// Tiles whose size, a power of two up to a warp, is known only at run time. The last may be short.
__OFFRAMP_DEVICE coalesced_group __tile_of(const thread_group& __parent, unsigned __size) {
    if (__size > __OFFRAMP_LANES || __popc(__size) != 1) __trap();
    __offramp::__lane_mask __mask = __parent.__state.__mask;
    unsigned __first = __offramp::__count(__mask & __offramp::__lanes_below()) & -__size;
    // Where the next tile does not exist, its first lane is all ones.
    unsigned __start = __offramp::__lane_at(__mask, __first);
    unsigned __end = __offramp::__lane_at(__mask, __first + __size);
    __offramp::__lane_mask __range = (__end < __OFFRAMP_LANES ? __offramp::__lane_mask(1) << __end : 0) - (__offramp::__lane_mask(1) << __start);
    return {__mask & __range, unsigned(__parent.thread_rank() / __size),
            unsigned((__parent.num_threads() + __size - 1) / __size)};
}

__OFFRAMP_DEVICE thread_group tiled_partition(const thread_group& __parent, unsigned __size) {
    return __tile_of(__parent, __size);
}
__OFFRAMP_DEVICE coalesced_group tiled_partition(const coalesced_group& __parent, unsigned __size) {
    return __tile_of(__parent, __size);
}

// The parts are numbered in the order of their first lanes.
template <class _Group, class _Label>
__OFFRAMP_DEVICE coalesced_group labeled_partition(const __offramp::__lane_group<_Group>& __parent,
                                                   _Label __label) {
    __offramp::__lane_mask __mask = __match_any_sync(__parent.__state.__mask, (unsigned long long)__label);
    __offramp::__lane_mask __leaders =
        __ballot_sync(__parent.__state.__mask, (__mask & __offramp::__lanes_below()) == 0);
    return coalesced_group(__mask, __offramp::__count(__leaders & ((__mask & -__mask) - 1)), __offramp::__count(__leaders));
}

// There are always two parts, numbered by the predicate.
template <class _Group>
__OFFRAMP_DEVICE coalesced_group binary_partition(const __offramp::__lane_group<_Group>& __parent,
                                                  bool __predicate) {
    __offramp::__lane_mask __all = __parent.__state.__mask, __chosen = __ballot_sync(__all, __predicate);
    return {__predicate ? __chosen : __all & ~__chosen, __predicate, 2};
}

}  // namespace cooperative_groups
