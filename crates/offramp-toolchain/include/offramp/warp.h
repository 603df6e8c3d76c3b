// What the lanes of a warp do together: votes, shuffles, matches and reductions.
#pragma once

#include "host_defines.h"

__OFFRAMP_DEVICE unsigned __activemask() { return __nvvm_activemask(); }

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
// definitions are preferred instead of clashing. The 16-bit float headers use the macros too.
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
#define __OFFRAMP_SHUFFLES(__T)                                   \
    __OFFRAMP_SHUFFLE(__T, __shfl, int, __shuffle)                \
    __OFFRAMP_SHUFFLE(__T, __shfl_up, unsigned, __shuffle_up)     \
    __OFFRAMP_SHUFFLE(__T, __shfl_down, unsigned, __shuffle_down) \
    __OFFRAMP_SHUFFLE(__T, __shfl_xor, int, __shuffle_xor)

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
#define __OFFRAMP_REDUCE_BODY(__T, __builtin, __combined) return __builtin(__value, __mask);
#else
// Older targets lack the instruction. Lanes of the mask that have exited take no part.
#define __OFFRAMP_REDUCE_BODY(__T, __builtin, __combined)                               \
    unsigned __left = __ballot_sync(__mask, true);                                      \
    __T __a = __value;                                                                  \
    if (__left == ~0u) {                                                                \
        _Pragma("unroll") for (int __bit = 16; __bit > 0; __bit /= 2) {                 \
            __T __b = __nvvm_shfl_sync_bfly_i32(~0u, __a, __bit, 31);                   \
            __a = __combined;                                                           \
        }                                                                               \
        return __a;                                                                     \
    }                                                                                   \
    __a = __nvvm_shfl_sync_idx_i32(__mask, __value, __builtin_ctz(__left), 31);         \
    while ((__left &= __left - 1) != 0) {                                               \
        __T __b = __nvvm_shfl_sync_idx_i32(__mask, __value, __builtin_ctz(__left), 31); \
        __a = __combined;                                                               \
    }                                                                                   \
    return __a;
#endif

#define __OFFRAMP_REDUCE(__T, __name, __builtin, __combined)    \
    template <class = void>                                     \
    __OFFRAMP_DEVICE __T __name(unsigned __mask, __T __value) { \
        __OFFRAMP_REDUCE_BODY(__T, __builtin, __combined)       \
    }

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
#undef __OFFRAMP_REDUCE_BODY
