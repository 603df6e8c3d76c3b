// The type that every group converts to, and how each kind of group waits.
#pragma once

#include "../../cuda_runtime.h"

namespace __offramp {

// Room for a value, without running its constructor.
template <class _Tp>
struct __bytes_of {
    alignas(_Tp) unsigned char __bytes[sizeof(_Tp)];

    static __OFFRAMP_DEVICE __bytes_of __from(const _Tp& __x) {
        return __builtin_bit_cast(__bytes_of, __x);
    }
    __OFFRAMP_DEVICE _Tp __value() const { return __builtin_bit_cast(_Tp, *this); }
};

constexpr __lane_mask __all_lanes = __lane_mask(-1);

__OFFRAMP_DEVICE __offramp::__lane_mask __lanes_below() { return (__offramp::__lane_mask(1) << __lane()) - 1; }

// The lanes of this thread's tile, when the warp is cut into tiles of a power of two.
__OFFRAMP_DEVICE __offramp::__lane_mask __tile_lanes(unsigned __size) {
    return __size == __OFFRAMP_LANES ? __offramp::__all_lanes : ((__offramp::__lane_mask(1) << __size) - 1) << (__lane() & -__size);
}

__OFFRAMP_DEVICE unsigned __block_threads() { return blockDim.x * blockDim.y * blockDim.z; }
__OFFRAMP_DEVICE unsigned __rank_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__OFFRAMP_DEVICE unsigned long long __grid_blocks() {
    return 1ull * gridDim.x * gridDim.y * gridDim.z;
}
__OFFRAMP_DEVICE unsigned long long __block_in_grid() {
    return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

// Unlike __syncthreads(), this may be reached from different places in the code.
__OFFRAMP_DEVICE void __sync_block() { __nvvm_barrier_sync(0); }

// A reusable barrier in memory, which starts as zeros. Each warp or block sends one thread.
struct __memory_barrier {
    unsigned __arrived, __round;

    // Returns what to pass to __wait. The round cannot end before this thread has been counted.
    template <void (*__fence)()>
    __OFFRAMP_DEVICE unsigned __arrive(unsigned __parties) {
        unsigned __current = __current_round();
        __fence();
        // The last to arrive wraps the count to zero, ready for the next round.
        if (atomicInc(&__arrived, __parties - 1) == __parties - 1) {
            __fence();
            atomicAdd(&__round, 1u);
        }
        return __current;
    }

    template <void (*__fence)()>
    __OFFRAMP_DEVICE void __wait(unsigned __arrival_round) const {
        while (__current_round() == __arrival_round) {
        }
        __fence();
    }

    __OFFRAMP_DEVICE unsigned __current_round() const {
        return *static_cast<const volatile unsigned*>(&__round);
    }
};

// A cooperative launch passes the address of a workspace in two registers. Others pass null. Its
// first word is the driver's, and its second is the barrier, whose low 31 bits are zero at rest.
__OFFRAMP_DEVICE unsigned* __grid_barrier() {
    unsigned __high, __low;
    asm("mov.u32 %0, %%envreg1;" : "=r"(__high));
    asm("mov.u32 %0, %%envreg2;" : "=r"(__low));
    unsigned* __workspace = reinterpret_cast<unsigned*>(1ull * __high << __OFFRAMP_LANES | __low);
    return __workspace ? __workspace + 1 : nullptr;
}

// The blocks' shares add up to the top bit, so that flips once all have arrived.
__OFFRAMP_DEVICE unsigned __arrive_in_grid() {
    if (!__grid_barrier()) __trap();
    __sync_block();
    if (__rank_in_block() != 0) return 0;
    unsigned __share = __block_in_grid() ? 1 : (1u << 31) - unsigned(__grid_blocks() - 1);
    __threadfence();
    return atomicAdd(__grid_barrier(), __share);
}

__OFFRAMP_DEVICE void __wait_for_grid(unsigned __round) {
    if (__rank_in_block() == 0) {
        while (!((*static_cast<volatile unsigned*>(__grid_barrier()) ^ __round) >> 31)) {
        }
        __threadfence();
    }
    __sync_block();
}

// PTX has too few named barriers for all the tiles of several warps that can exist at once. Those
// tiles form a binary tree, in which no two have the same warp in the middle.
__OFFRAMP_DEVICE __memory_barrier* __wide_tile_barrier(unsigned __size) {
    __shared__ __memory_barrier __barriers[32];
    return &__barriers[((__rank_in_block() & -__size) + __size / 2) / __OFFRAMP_LANES];
}

__OFFRAMP_DEVICE void __sync_warps(__memory_barrier* __barrier, unsigned __warps) {
    __syncwarp(__all_lanes);
    if (__lane() == 0) {
        __barrier->__wait<__threadfence_block>(__barrier->__arrive<__threadfence_block>(__warps));
    }
    __syncwarp(__all_lanes);
}

enum class __group_kind { __lanes, __warps, __block, __grid };

// All that a group of any kind knows. Once calls are inlined, what is not used costs nothing.
struct __group_state {
    __group_kind __kind;
    unsigned long long __rank, __size;
    unsigned __meta_rank, __meta_size;
    __offramp::__lane_mask __mask;              // the group's lanes in this warp
    __memory_barrier* __barrier;  // for a tile of several warps
};

}  // namespace __offramp

namespace cooperative_groups {

class thread_group {
public:
    __OFFRAMP_DEVICE explicit thread_group(const __offramp::__group_state& __from)
        : __state(__from) {}

    __OFFRAMP_DEVICE unsigned long long thread_rank() const { return __state.__rank; }
    __OFFRAMP_DEVICE unsigned long long num_threads() const { return __state.__size; }
    __OFFRAMP_DEVICE unsigned long long size() const { return num_threads(); }

    __OFFRAMP_DEVICE void sync() const {
        using namespace __offramp;
        switch (__state.__kind) {
            case __group_kind::__lanes:
                return __syncwarp(__state.__mask);
            case __group_kind::__warps:
                return __sync_warps(__state.__barrier, unsigned(__state.__size / __OFFRAMP_LANES));
            case __group_kind::__block:
                return __sync_block();
            case __group_kind::__grid:
                return __wait_for_grid(__arrive_in_grid());
        }
    }

    __offramp::__group_state __state;
};

}  // namespace cooperative_groups

namespace __offramp {

// What tiles and coalesced groups share: they are parts of a parent, and count in 32 bits.
class __subgroup : public cooperative_groups::thread_group {
public:
    __OFFRAMP_DEVICE explicit __subgroup(const __group_state& __from) : thread_group(__from) {}

    __OFFRAMP_DEVICE unsigned thread_rank() const { return unsigned(__state.__rank); }
    __OFFRAMP_DEVICE unsigned meta_group_rank() const { return __state.__meta_rank; }
    __OFFRAMP_DEVICE unsigned meta_group_size() const { return __state.__meta_size; }
};

// A group within one warp. `_Group::__by_rank` turns a mask of its lanes into one of its ranks.
template <class _Group>
class __lane_group : public __subgroup {
public:
    __OFFRAMP_DEVICE explicit __lane_group(const __group_state& __from) : __subgroup(__from) {}

    __OFFRAMP_DEVICE void sync() const { __syncwarp(__state.__mask); }
    __OFFRAMP_DEVICE int any(int __vote) const { return __any_sync(__state.__mask, __vote); }
    __OFFRAMP_DEVICE int all(int __vote) const { return __all_sync(__state.__mask, __vote); }
    __OFFRAMP_DEVICE __offramp::__lane_mask ballot(int __vote) const {
        return _Group::__by_rank(__ballot_sync(__state.__mask, __vote), __state.__mask);
    }
    template <class _Tp>
    __OFFRAMP_DEVICE __offramp::__lane_mask match_any(_Tp __value) const {
        return _Group::__by_rank(__match_any_sync(__state.__mask, __value), __state.__mask);
    }
    template <class _Tp>
    __OFFRAMP_DEVICE __offramp::__lane_mask match_all(_Tp __value, int& __matched) const {
        __offramp::__lane_mask __lanes = __match_all_sync(__state.__mask, __value, &__matched);
        return _Group::__by_rank(__lanes, __state.__mask);
    }
};

}  // namespace __offramp
