// The reductions over a warp of either size, whose header says how each is defined.
#pragma once

namespace __offramp {

// Lanes of the mask that have exited take no part.
template <class _Tp, class _Combine>
__OFFRAMP_DEVICE _Tp __reduce_by_shuffles(__lane_mask __mask, _Tp __value, _Combine __combine) {
    __lane_mask __left = __ballot_sync(__mask, true);
    if (__left == __lane_mask(-1)) {
#pragma unroll
        for (int __bit = __OFFRAMP_LANES / 2; __bit > 0; __bit /= 2) {
            __value = __combine(__value, __shuffle_xor(__lane_mask(-1), __value, __bit, __OFFRAMP_LANES));
        }
        return __value;
    }
    _Tp __all = __shuffle(__mask, __value, __first(__left), __OFFRAMP_LANES);
    while ((__left &= __left - 1) != 0) {
        __all = __combine(__all, __shuffle(__mask, __value, __first(__left), __OFFRAMP_LANES));
    }
    return __all;
}

}  // namespace __offramp

__OFFRAMP_REDUCE(int, __reduce_add_sync, __nvvm_redux_sync_add, unsigned(__a) + unsigned(__b))
__OFFRAMP_REDUCE(int, __reduce_min_sync, __nvvm_redux_sync_min, __a < __b ? __a : __b)
__OFFRAMP_REDUCE(int, __reduce_max_sync, __nvvm_redux_sync_max, __a < __b ? __b : __a)
__OFFRAMP_REDUCE(unsigned, __reduce_add_sync, __nvvm_redux_sync_add, __a + __b)
__OFFRAMP_REDUCE(unsigned, __reduce_min_sync, __nvvm_redux_sync_umin, __a < __b ? __a : __b)
__OFFRAMP_REDUCE(unsigned, __reduce_max_sync, __nvvm_redux_sync_umax, __a < __b ? __b : __a)
__OFFRAMP_REDUCE(unsigned, __reduce_and_sync, __nvvm_redux_sync_and, __a & __b)
__OFFRAMP_REDUCE(unsigned, __reduce_or_sync, __nvvm_redux_sync_or, __a | __b)
__OFFRAMP_REDUCE(unsigned, __reduce_xor_sync, __nvvm_redux_sync_xor, __a ^ __b)

#undef __OFFRAMP_REDUCE
