// Tiles whose size is known when compiling.
#pragma once

#include "block_and_grid.h"

namespace __offramp {

// A tile of up to one warp.
template <unsigned _Size, bool = (_Size > __OFFRAMP_LANES)>
class __tile : public __lane_group<__tile<_Size>> {
public:
    __OFFRAMP_DEVICE explicit __tile(const __group_state& __from) : __lane_group<__tile>(__from) {}

#define __OFFRAMP_TILE_SHUFFLE(__name, __function)                         \
    template <class _Tp>                                                   \
    __OFFRAMP_DEVICE _Tp __name(_Tp __value, unsigned __source) const {    \
        return __function(this->__state.__mask, __value, __source, _Size); \
    }
    __OFFRAMP_TILE_SHUFFLE(shfl, __shuffle)
    __OFFRAMP_TILE_SHUFFLE(shfl_up, __shuffle_up)
    __OFFRAMP_TILE_SHUFFLE(shfl_down, __shuffle_down)
    __OFFRAMP_TILE_SHUFFLE(shfl_xor, __shuffle_xor)
#undef __OFFRAMP_TILE_SHUFFLE

    static __OFFRAMP_DEVICE __offramp::__lane_mask __by_rank(__offramp::__lane_mask __lanes, __offramp::__lane_mask __mask) {
        return (__lanes & __mask) >> (__lane() & -_Size);
    }

    template <class _Parent>
    static __OFFRAMP_DEVICE __group_state __within(const _Parent&) {
        return {__group_kind::__lanes, __lane() % _Size, _Size, 0, 1, __tile_lanes(_Size), nullptr};
    }
};

// A value for each warp of the block.
template <class _Tp>
__OFFRAMP_DEVICE __bytes_of<_Tp>* __slots() {
    __shared__ __bytes_of<_Tp> __of_warp[32];
    return __of_warp;
}

// A tile of several warps, which meet in shared memory.
template <unsigned _Size>
class __tile<_Size, true> : public __subgroup {
public:
    __OFFRAMP_DEVICE explicit __tile(const __group_state& __from) : __subgroup(__from) {}

    __OFFRAMP_DEVICE void sync() const { __sync_warps(__state.__barrier, _Size / __OFFRAMP_LANES); }

    // Every thread must name the same rank.
    template <class _Tp>
    __OFFRAMP_DEVICE _Tp shfl(_Tp __value, unsigned __rank) const {
        return __exchange(__value, __rank % __OFFRAMP_LANES, __rank / __OFFRAMP_LANES);
    }
    __OFFRAMP_DEVICE int any(int __vote) const {
        return __any_sync(__offramp::__all_lanes, __exchange(__any_sync(__offramp::__all_lanes, __vote), 0, __lane()));
    }
    __OFFRAMP_DEVICE int all(int __vote) const { return !any(!__vote); }

    // Each warp offers the value in lane `__from_lane`. Returns that of the tile's warp
    // `__from_warp`, which wraps around.
    template <class _Tp>
    __OFFRAMP_DEVICE _Tp __exchange(_Tp __value, unsigned __from_lane, unsigned __from_warp) const {
        __bytes_of<_Tp>* __offers = __slots<_Tp>() + (__rank_in_block() & -_Size) / __OFFRAMP_LANES;
        if (__lane() == __from_lane) {
            __offers[thread_rank() / __OFFRAMP_LANES] = __bytes_of<_Tp>::__from(__value);
        }
        sync();
        __value = __offers[__from_warp % (_Size / __OFFRAMP_LANES)].__value();
        sync();
        return __value;
    }

    // Shared memory starts as anything, so the barrier is cleared: after its last users have left
    // it, and before the new ones reach it.
    template <class _Parent>
    static __OFFRAMP_DEVICE __group_state __within(const _Parent& __parent) {
        unsigned __rank = __rank_in_block() % _Size;
        __memory_barrier* __barrier = __wide_tile_barrier(_Size);
        bool __is_parent = __parent.__state.__kind == __group_kind::__warps &&
                           __parent.__state.__size == _Size;
        if (!__is_parent) {
            __parent.sync();
            if (__rank == 0) *__barrier = {};
            __parent.sync();
        }
        return {__group_kind::__warps, __rank, _Size, 0, 1, __offramp::__all_lanes, __barrier};
    }
};

}  // namespace __offramp

namespace cooperative_groups {

template <unsigned _Size, class _Parent = void>
class thread_block_tile;

template <unsigned _Size>
class thread_block_tile<_Size, void> : public __offramp::__tile<_Size> {
    static_assert(_Size != 0 && _Size <= 1024 && (_Size & (_Size - 1)) == 0,
                  "the size of a tile must be a power of two, up to 1024");

public:
    __OFFRAMP_DEVICE explicit thread_block_tile(const __offramp::__group_state& __from)
        : __offramp::__tile<_Size>(__from) {}

    static __OFFRAMP_DEVICE constexpr unsigned num_threads() { return _Size; }
    static __OFFRAMP_DEVICE constexpr unsigned size() { return _Size; }
};

template <unsigned _Size, class _Parent>
class thread_block_tile : public thread_block_tile<_Size> {
public:
    __OFFRAMP_DEVICE explicit thread_block_tile(const __offramp::__group_state& __from)
        : thread_block_tile<_Size>(__from) {}
};

template <unsigned _Size, class _Parent>
__OFFRAMP_DEVICE thread_block_tile<_Size, _Parent> __fixed_tile_of(const _Parent& __parent) {
    __offramp::__group_state __state = __offramp::__tile<_Size>::__within(__parent);
    __state.__meta_rank = __parent.thread_rank() / _Size;
    __state.__meta_size = (__parent.num_threads() + _Size - 1) / _Size;
    return thread_block_tile<_Size, _Parent>(__state);
}

template <unsigned _Size>
__OFFRAMP_DEVICE thread_block_tile<_Size, thread_block> tiled_partition(
    const thread_block& __parent) {
    return __fixed_tile_of<_Size>(__parent);
}

template <unsigned _Size, unsigned _ParentSize, class _Grandparent>
__OFFRAMP_DEVICE thread_block_tile<_Size, thread_block_tile<_ParentSize, _Grandparent>>
tiled_partition(const thread_block_tile<_ParentSize, _Grandparent>& __parent) {
    static_assert(_Size <= _ParentSize, "a tile cannot be larger than its parent");
    return __fixed_tile_of<_Size>(__parent);
}

__OFFRAMP_DEVICE thread_block_tile<1> this_thread() {
    return tiled_partition<1>(this_thread_block());
}

}  // namespace cooperative_groups
