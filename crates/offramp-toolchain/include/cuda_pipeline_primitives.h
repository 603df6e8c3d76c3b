// The C interface to asynchronous copies from global to shared memory. Before sm_80 they are plain.
#pragma once

#ifdef __CUDA__

#include "cuda_awbarrier_primitives.h"

#if __OFFRAMP_ARCH >= 800
#define __OFFRAMP_FROM_SM_80(...) asm volatile(__VA_ARGS__ : "memory")
#else
#define __OFFRAMP_FROM_SM_80(...)
#endif

// `__bytes` is 4, 8 or 16, and so is the alignment. The last `__zeros` of them are not read.
__OFFRAMP_DEVICE void __pipeline_memcpy_async(void* __restrict__ __to,
                                              const void* __restrict__ __from, size_t __bytes,
                                              size_t __zeros = 0) {
#if __OFFRAMP_ARCH >= 800
    const unsigned __target = __cvta_generic_to_shared(__to), __read = __bytes - __zeros;
    const size_t __source = __cvta_generic_to_global(__from);
#define __OFFRAMP_COPY(__cache, __size)                                               \
    case __size:                                                                      \
        asm volatile("cp.async." __cache ".shared.global [%0], [%1], " #__size ", %2;" \
                     :: "r"(__target), "l"(__source), "r"(__read) : "memory");        \
        return;
#else
#define __OFFRAMP_COPY(__cache, __size)                                                          \
    case __size:                                                                                 \
        if (__zeros == 0) {                                                                      \
            __builtin_memcpy(__builtin_assume_aligned(__to, __size),                             \
                             __builtin_assume_aligned(__from, __size), __size);                  \
        } else {                                                                                 \
            for (size_t __at = 0; __at < __size; __at++)                                         \
                ((char*)__to)[__at] = __at + __zeros < __size ? ((const char*)__from)[__at] : 0; \
        }                                                                                        \
        return;
#endif
    switch (__bytes) {
        __OFFRAMP_COPY("ca", 4)
        __OFFRAMP_COPY("ca", 8)
        __OFFRAMP_COPY("cg", 16)
    }
#undef __OFFRAMP_COPY
    __trap();
}

__OFFRAMP_DEVICE void __pipeline_commit() { __OFFRAMP_FROM_SM_80("cp.async.commit_group;" ::); }

// Waits for all but the last `__prior` batches. The instruction takes only a constant.
__OFFRAMP_DEVICE void __pipeline_wait_prior(size_t __prior) {
#define __OFFRAMP_WAIT(__count)                                       \
    if (__prior >= __count) {                                         \
        __OFFRAMP_FROM_SM_80("cp.async.wait_group " #__count ";" ::); \
        return;                                                       \
    }
    __OFFRAMP_WAIT(7) __OFFRAMP_WAIT(6) __OFFRAMP_WAIT(5) __OFFRAMP_WAIT(4)
    __OFFRAMP_WAIT(3) __OFFRAMP_WAIT(2) __OFFRAMP_WAIT(1) __OFFRAMP_WAIT(0)
#undef __OFFRAMP_WAIT
}

// Keeps the barrier's phase from ending before this thread's copies have.
__OFFRAMP_DEVICE void __pipeline_arrive_on(__mbarrier_t* __barrier) {
    __OFFRAMP_FROM_SM_80("cp.async.mbarrier.arrive.b64 [%0];" ::"l"(__barrier));
    (void)__barrier;
}

#undef __OFFRAMP_FROM_SM_80

namespace __offramp {

template <size_t _Bytes>
__OFFRAMP_DEVICE void __copy_pieces(size_t __rank, size_t __threads, char* __to, const char* __from,
                                    size_t __bytes) {
    for (size_t __at = __rank * _Bytes; __at < __bytes; __at += __threads * _Bytes) {
        if (_Bytes == 1) {
            __to[__at] = __from[__at];
        } else {
            __pipeline_memcpy_async(__to + __at, __from + __at, _Bytes);
        }
    }
}

// One thread's share of a copy between any two places, in the widest pieces that fit.
__OFFRAMP_DEVICE void __copy_share(size_t __rank, size_t __threads, void* __to, const void* __from,
                                   size_t __bytes) {
    const size_t __bits = size_t(__to) | size_t(__from) | __bytes;
    char* __target = (char*)__to;
    const char* __source = (const char*)__from;
    if (__bits % 4 || !__isShared(__to) || !__isGlobal(__from)) {
        __copy_pieces<1>(__rank, __threads, __target, __source, __bytes);
    } else if (__bits % 16) {
        __copy_pieces<4>(__rank, __threads, __target, __source, __bytes);
    } else {
        __copy_pieces<16>(__rank, __threads, __target, __source, __bytes);
    }
}

}  // namespace __offramp

#endif
