// What the lanes of a warp do together: votes, shuffles, matches and reductions.
#pragma once

#include "integers.h"

namespace __offramp {

typedef unsigned __lane_mask;

__OFFRAMP_DEVICE unsigned __lane() { return __nvvm_read_ptx_sreg_laneid(); }
__OFFRAMP_DEVICE int __count(__lane_mask __mask) { return __popc(__mask); }
__OFFRAMP_DEVICE int __first(__lane_mask __mask) { return __ffs(__mask) - 1; }

// The lane of this rank, or all ones.
__OFFRAMP_DEVICE unsigned __lane_at(__lane_mask __mask, unsigned __rank) {
    return __fns(__mask, 0, __rank + 1);
}

}  // namespace __offramp

__OFFRAMP_DEVICE unsigned __activemask() { return __nvvm_activemask(); }
__OFFRAMP_DEVICE void __syncwarp(unsigned __mask = ~0u) { __nvvm_bar_warp_sync(__mask); }

#define __OFFRAMP_VOTE(__T, __name, __builtin)                      \
    __OFFRAMP_DEVICE __T __name(unsigned __mask, int __predicate) { \
        return __builtin(__mask, __predicate);                      \
    }

__OFFRAMP_VOTE(int, __all_sync, __nvvm_vote_all_sync)
__OFFRAMP_VOTE(int, __any_sync, __nvvm_vote_any_sync)
__OFFRAMP_VOTE(int, __uni_sync, __nvvm_vote_uni_sync)
__OFFRAMP_VOTE(unsigned, __ballot_sync, __nvvm_vote_ballot_sync)

#undef __OFFRAMP_VOTE

// The forms without a mask, from before CUDA 9, act on the lanes that are running together.
__OFFRAMP_DEVICE int __all(int __predicate) { return __all_sync(__activemask(), __predicate); }
__OFFRAMP_DEVICE int __any(int __predicate) { return __any_sync(__activemask(), __predicate); }
__OFFRAMP_DEVICE unsigned __ballot(int __predicate) {
    return __ballot_sync(__activemask(), __predicate);
}

// Defines a shuffle of any trivially copyable type, a word at a time. The instruction's last
// operand holds the lane bits that name a segment, and the lane at which a segment is cut off.
#define __OFFRAMP_SHUFFLE_WORDS(__name, __builtin, __limit)                              \
    template <class _Tp>                                                                 \
    __OFFRAMP_DEVICE _Tp __name(unsigned __mask, _Tp __value, int __lane, int __width) { \
        int __words[(sizeof(_Tp) + 3) / 4] = {};                                         \
        __builtin_memcpy(__words, &__value, sizeof(_Tp));                                \
        _Pragma("unroll") for (int& __word : __words) {                                  \
            __word = __builtin(__mask, __word, __lane, (32 - __width) << 8 | __limit);   \
        }                                                                                \
        __builtin_memcpy(static_cast<void*>(&__value), __words, sizeof(_Tp));            \
        return __value;                                                                  \
    }

namespace __offramp {
__OFFRAMP_SHUFFLE_WORDS(__shuffle, __nvvm_shfl_sync_idx_i32, 31)
__OFFRAMP_SHUFFLE_WORDS(__shuffle_up, __nvvm_shfl_sync_up_i32, 0)
__OFFRAMP_SHUFFLE_WORDS(__shuffle_down, __nvvm_shfl_sync_down_i32, 31)
__OFFRAMP_SHUFFLE_WORDS(__shuffle_xor, __nvvm_shfl_sync_bfly_i32, 31)
}  // namespace __offramp

#undef __OFFRAMP_SHUFFLE_WORDS

// These are templates so that unused ones cost no instantiation, and so that a program's own
// definitions are preferred instead of clashing.
#define __OFFRAMP_SHUFFLE(__T, __name, __Lane, __shuffle)                           \
    template <class = void>                                                         \
    __OFFRAMP_DEVICE __T __name##_sync(unsigned __mask, __T __value, __Lane __lane, \
                                       int __width = 32) {                          \
        return __offramp::__shuffle(__mask, __value, __lane, __width);              \
    }                                                                               \
    template <class = void>                                                         \
    __OFFRAMP_DEVICE __T __name(__T __value, __Lane __lane, int __width = 32) {     \
        return __offramp::__shuffle(__activemask(), __value, __lane, __width);      \
    }
#include "shuffles.h"

#define __OFFRAMP_EXCHANGES(__T, __Bits, __any_builtin, __all_builtin)                         \
    __OFFRAMP_SHUFFLES(__T)                                                                    \
    __OFFRAMP_DEVICE unsigned __match_any_sync(unsigned __mask, __T __value) {                 \
        return __any_builtin(__mask, __builtin_bit_cast(__Bits, __value));                     \
    }                                                                                          \
    __OFFRAMP_DEVICE unsigned __match_all_sync(unsigned __mask, __T __value, int* __matched) { \
        return __all_builtin(__mask, __builtin_bit_cast(__Bits, __value), __matched);          \
    }
#define __OFFRAMP_EXCHANGES_32(__T) \
    __OFFRAMP_EXCHANGES(__T, unsigned, __nvvm_match_any_sync_i32, __nvvm_match_all_sync_i32p)
#define __OFFRAMP_EXCHANGES_64(__T) \
    __OFFRAMP_EXCHANGES(__T, long long, __nvvm_match_any_sync_i64, __nvvm_match_all_sync_i64p)

__OFFRAMP_EXCHANGES_32(int)
__OFFRAMP_EXCHANGES_32(unsigned)
__OFFRAMP_EXCHANGES_32(float)
__OFFRAMP_EXCHANGES_64(long)
__OFFRAMP_EXCHANGES_64(unsigned long)
__OFFRAMP_EXCHANGES_64(long long)
__OFFRAMP_EXCHANGES_64(unsigned long long)
__OFFRAMP_EXCHANGES_64(double)

#undef __OFFRAMP_EXCHANGES_64
#undef __OFFRAMP_EXCHANGES_32
#undef __OFFRAMP_EXCHANGES

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define __OFFRAMP_REDUCE_BODY(__T, __builtin, __combined) __builtin(__value, __mask)
#else
#define __OFFRAMP_REDUCE_BODY(__T, __builtin, __combined) \
    __offramp::__reduce_by_shuffles(__mask, __value, [](__T __a, __T __b) -> __T { return __combined; })
#endif
#define __OFFRAMP_REDUCE(__T, __name, __builtin, __combined)      \
    template <class = void>                                       \
    __OFFRAMP_DEVICE __T __name(unsigned __mask, __T __value) {   \
        return __OFFRAMP_REDUCE_BODY(__T, __builtin, __combined); \
    }
#include "reductions.h"
#undef __OFFRAMP_REDUCE_BODY
