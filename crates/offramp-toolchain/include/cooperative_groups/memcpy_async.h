// Copies that a whole group makes, and the waits for them.
#pragma once

#ifdef __CUDA__

#include "../cooperative_groups.h"
#include "../cuda_pipeline_primitives.h"

namespace cooperative_groups {

// `__bytes` is a number or a cuda::aligned_size_t.
template <class _Group, class _Tp, class _Size>
__OFFRAMP_DEVICE void memcpy_async(const _Group& __group, _Tp* __restrict__ __to,
                                   const _Tp* __restrict__ __from, const _Size& __bytes) {
    __offramp::__copy_share(__group.thread_rank(), __group.size(), __to, __from, size_t(__bytes));
    __pipeline_commit();
}

// Copies as many elements as both sides have.
template <class _Group, class _Tp, class _ToCount, class _FromCount>
__OFFRAMP_DEVICE void memcpy_async(const _Group& __group, _Tp* __restrict__ __to,
                                   const _ToCount& __room, const _Tp* __restrict__ __from,
                                   const _FromCount& __count) {
    const size_t __least = size_t(__room) < size_t(__count) ? size_t(__room) : size_t(__count);
    cooperative_groups::memcpy_async(__group, __to, __from, __least * sizeof(_Tp));
}

template <unsigned _Prior, class _Group>
__OFFRAMP_DEVICE void wait_prior(const _Group& __group) {
    __pipeline_wait_prior(_Prior);
    __group.sync();
}

template <class _Group>
__OFFRAMP_DEVICE void wait(const _Group& __group) {
    wait_prior<0>(__group);
}

}  // namespace cooperative_groups

#endif
