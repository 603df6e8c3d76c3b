// The groups that a launch makes: the thread block and the grid.
#pragma once

#include "thread_group.h"

namespace cooperative_groups {

class thread_block : public thread_group {
public:
    struct arrival_token {};

    __OFFRAMP_DEVICE explicit thread_block(const __offramp::__group_state& __from)
        : thread_group(__from) {}

    static __OFFRAMP_DEVICE void sync() { __offramp::__sync_block(); }
    __OFFRAMP_DEVICE arrival_token barrier_arrive() const { return {}; }
    __OFFRAMP_DEVICE void barrier_wait(arrival_token&&) const { sync(); }

    static __OFFRAMP_DEVICE unsigned thread_rank() { return __offramp::__rank_in_block(); }
    static __OFFRAMP_DEVICE unsigned num_threads() { return __offramp::__block_threads(); }
    static __OFFRAMP_DEVICE unsigned size() { return num_threads(); }
    static __OFFRAMP_DEVICE dim3 group_index() { return blockIdx; }
    static __OFFRAMP_DEVICE dim3 thread_index() { return threadIdx; }
    static __OFFRAMP_DEVICE dim3 dim_threads() { return blockDim; }
    static __OFFRAMP_DEVICE dim3 group_dim() { return blockDim; }
};

__OFFRAMP_DEVICE thread_block this_thread_block() {
    unsigned __rank = thread_block::thread_rank(), __size = thread_block::num_threads();
    unsigned __from_warp_on = __size - (__rank & -unsigned(__OFFRAMP_LANES));
    __offramp::__lane_mask __mask = __from_warp_on < __OFFRAMP_LANES ? (__offramp::__lane_mask(1) << __from_warp_on) - 1 : __offramp::__all_lanes;
    return thread_block({__offramp::__group_kind::__block, __rank, __size, 0, 1, __mask, nullptr});
}

// Programs for older GPUs supply memory for tiles of several warps. Ours bring their own.
template <unsigned _MaxBlockSize = 1024>
struct block_tile_memory {};

template <unsigned _MaxBlockSize>
__OFFRAMP_DEVICE thread_block this_thread_block(block_tile_memory<_MaxBlockSize>&) {
    return this_thread_block();
}

class grid_group : public thread_group {
public:
    struct arrival_token {
        unsigned __round;
    };

    __OFFRAMP_DEVICE explicit grid_group(const __offramp::__group_state& __from)
        : thread_group(__from) {}

    // Waiting traps unless this holds, which it does in a cooperative launch.
    __OFFRAMP_DEVICE bool is_valid() const { return __offramp::__grid_barrier() != nullptr; }
    __OFFRAMP_DEVICE void sync() const { barrier_wait(barrier_arrive()); }
    __OFFRAMP_DEVICE arrival_token barrier_arrive() const {
        return {__offramp::__arrive_in_grid()};
    }
    __OFFRAMP_DEVICE void barrier_wait(arrival_token&& __token) const {
        __offramp::__wait_for_grid(__token.__round);
    }

    static __OFFRAMP_DEVICE unsigned long long block_rank() { return __offramp::__block_in_grid(); }
    static __OFFRAMP_DEVICE unsigned long long num_blocks() { return __offramp::__grid_blocks(); }
    static __OFFRAMP_DEVICE unsigned long long thread_rank() {
        return block_rank() * thread_block::num_threads() + thread_block::thread_rank();
    }
    static __OFFRAMP_DEVICE unsigned long long num_threads() {
        return num_blocks() * thread_block::num_threads();
    }
    static __OFFRAMP_DEVICE unsigned long long size() { return num_threads(); }
    static __OFFRAMP_DEVICE dim3 block_index() { return blockIdx; }
    static __OFFRAMP_DEVICE dim3 dim_blocks() { return gridDim; }
    static __OFFRAMP_DEVICE dim3 group_dim() { return gridDim; }
    static __OFFRAMP_DEVICE dim3 dim_threads() {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }
    static __OFFRAMP_DEVICE dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
};

__OFFRAMP_DEVICE grid_group this_grid() {
    return grid_group({__offramp::__group_kind::__grid, grid_group::thread_rank(),
                       grid_group::num_threads(), 0, 1, this_thread_block().__state.__mask,
                       nullptr});
}

}  // namespace cooperative_groups
