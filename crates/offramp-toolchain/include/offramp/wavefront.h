// What warp.h has, for HIP that is built for wavefronts of 64 lanes. The instructions are offramp's own.
#pragma once

#include "integers.h"

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif

#ifndef __CUDA_ARCH__
extern "C" int __offrampBuiltForWavefronts(const char* __target);
// The program's own constructors may already ask about the device.
__attribute__((__constructor__(101))) static void __offramp_announce_wavefronts() {
    __offrampBuiltForWavefronts(__OFFRAMP_WAVEFRONTS);
}
#endif

namespace __offramp {

typedef unsigned long long __lane_mask;

// A mask as a program gives it. ROCm refuses one of 32 bits, which would leave out half the lanes.
struct __given_mask {
    template <class _Mask>
    __OFFRAMP_DEVICE __given_mask(_Mask __mask) : __lanes(__mask) {
        static_assert(sizeof(_Mask) == 8, "with wavefronts of 64 lanes, a mask must have 64 bits");
    }
    __lane_mask __lanes;
};

__OFFRAMP_DEVICE unsigned __lane() {
    unsigned __number;
    asm("wave.lane %0;" : "=r"(__number));
    __builtin_assume(__number < 64);
    return __number;
}

__OFFRAMP_DEVICE int __count(__lane_mask __mask) { return __builtin_popcountll(__mask); }
__OFFRAMP_DEVICE int __first(__lane_mask __mask) { return __ffsll(__mask) - 1; }

// The lane of this rank, or all ones.
__OFFRAMP_DEVICE unsigned __lane_at(__lane_mask __mask, unsigned __rank) {
    unsigned __low = __builtin_popcount(unsigned(__mask));
    if (__rank < __low) return __fns(unsigned(__mask), 0, __rank + 1);
    return __fns(unsigned(__mask >> 32), 0, __rank - __low + 1) | 32;
}

// What `__source` has, of any trivially copyable type. A lane that takes no part gives zero.
template <class _Tp>
__OFFRAMP_DEVICE _Tp __from_lane(__lane_mask __mask, _Tp __value, unsigned __source) {
    int __words[(sizeof(_Tp) + 3) / 4] = {};
    __builtin_memcpy(__words, &__value, sizeof(_Tp));
#pragma unroll
    for (int& __word : __words) {
        asm volatile("wave.shuffle %0, %0, %1, %2;" : "+r"(__word) : "r"(__source), "l"(__mask));
    }
    __builtin_memcpy(static_cast<void*>(&__value), __words, sizeof(_Tp));
    return __value;
}

#define __OFFRAMP_SHUFFLE_FROM(__name, ...)                                                  \
    template <class _Tp>                                                                     \
    __OFFRAMP_DEVICE _Tp __name(__lane_mask __mask, _Tp __value, int __other, int __width) { \
        int __own = __lane(), __start = __own & -__width;                                    \
        return __from_lane(__mask, __value, __VA_ARGS__);                                    \
    }
__OFFRAMP_SHUFFLE_FROM(__shuffle, __start + (__other & (__width - 1)))
__OFFRAMP_SHUFFLE_FROM(__shuffle_up, __own - __other < __start ? __own : __own - __other)
__OFFRAMP_SHUFFLE_FROM(__shuffle_down, __own + __other < __start + __width ? __own + __other : __own)
__OFFRAMP_SHUFFLE_FROM(__shuffle_xor, (__own ^ __other) < __start + __width ? __own ^ __other : __own)
#undef __OFFRAMP_SHUFFLE_FROM

}  // namespace __offramp

__OFFRAMP_DEVICE unsigned long long __activemask() {
    unsigned long long __mask;
    asm volatile("wave.active %0;" : "=l"(__mask));
    return __mask;
}

__OFFRAMP_DEVICE void __syncwarp(__offramp::__given_mask __mask = __activemask()) {
    asm volatile("wave.sync %0;" ::"l"(__mask.__lanes) : "memory");
}

__OFFRAMP_DEVICE unsigned long long __ballot_sync(__offramp::__given_mask __mask, int __predicate) {
    unsigned long long __votes;
    asm volatile("wave.ballot %0, %1, %2;" : "=l"(__votes) : "r"(__predicate), "l"(__mask.__lanes));
    return __votes;
}
__OFFRAMP_DEVICE int __any_sync(__offramp::__given_mask __mask, int __predicate) {
    return __ballot_sync(__mask, __predicate) != 0;
}
__OFFRAMP_DEVICE int __all_sync(__offramp::__given_mask __mask, int __predicate) {
    return !__any_sync(__mask, !__predicate);
}
__OFFRAMP_DEVICE int __all(int __predicate) { return __all_sync(__activemask(), __predicate); }
__OFFRAMP_DEVICE int __any(int __predicate) { return __any_sync(__activemask(), __predicate); }
__OFFRAMP_DEVICE unsigned long long __ballot(int __predicate) {
    return __ballot_sync(__activemask(), __predicate);
}

#define __OFFRAMP_SHUFFLE(__T, __name, __Lane, __shuffle)                                          \
    template <class = void>                                                                        \
    __OFFRAMP_DEVICE __T __name##_sync(__offramp::__given_mask __mask, __T __value, __Lane __lane, \
                                       int __width = 64) {                                         \
        return __offramp::__shuffle(__mask.__lanes, __value, __lane, __width);                     \
    }                                                                                              \
    template <class = void>                                                                        \
    __OFFRAMP_DEVICE __T __name(__T __value, __Lane __lane, int __width = 64) {                    \
        return __offramp::__shuffle(__activemask(), __value, __lane, __width);                     \
    }
#include "shuffles.h"

#define __OFFRAMP_EXCHANGES(__T, __Bits, __size, __constraint)                                       \
    __OFFRAMP_SHUFFLES(__T)                                                                          \
    __OFFRAMP_DEVICE unsigned long long __match_any_sync(__offramp::__given_mask __mask, __T __x) {  \
        unsigned long long __alike;                                                                  \
        asm volatile("wave.match.b" #__size " %0, %1, %2;"                                           \
                     : "=l"(__alike)                                                                 \
                     : __constraint(__builtin_bit_cast(__Bits, __x)), "l"(__mask.__lanes));          \
        return __alike;                                                                              \
    }                                                                                                \
    __OFFRAMP_DEVICE unsigned long long __match_all_sync(__offramp::__given_mask __mask, __T __x,    \
                                                         int* __matched) {                           \
        unsigned long long __alike = __match_any_sync(__mask, __x);                                  \
        *__matched = __alike == __ballot_sync(__mask, true);                                         \
        return *__matched ? __alike : 0;                                                             \
    }
__OFFRAMP_EXCHANGES(int, int, 32, "r")
__OFFRAMP_EXCHANGES(unsigned, int, 32, "r")
__OFFRAMP_EXCHANGES(float, int, 32, "r")
__OFFRAMP_EXCHANGES(long, long, 64, "l")
__OFFRAMP_EXCHANGES(unsigned long, long, 64, "l")
__OFFRAMP_EXCHANGES(long long, long, 64, "l")
__OFFRAMP_EXCHANGES(unsigned long long, long, 64, "l")
__OFFRAMP_EXCHANGES(double, long, 64, "l")
#undef __OFFRAMP_EXCHANGES

#define __OFFRAMP_REDUCE(__T, __name, __builtin, __combined)                               \
    template <class = void>                                                                \
    __OFFRAMP_DEVICE __T __name(__offramp::__given_mask __mask, __T __value) {             \
        return __offramp::__reduce_by_shuffles(                                            \
            __mask.__lanes, __value, [](__T __a, __T __b) -> __T { return __combined; });  \
    }
#include "reductions.h"
