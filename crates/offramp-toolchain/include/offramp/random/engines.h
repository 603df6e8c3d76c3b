// The generators of cuRAND's device interface: their states, and `curand_init`, `curand` and `skipahead`.
#pragma once

#include "../host_defines.h"
#include "jumps.h"

#define __OFFRAMP_RANDOM __host__ __device__ inline

// The sizes are cuRAND's. Each of the first three keeps the second number of a normal pair.
typedef struct curandStateXORWOW {
    unsigned d, v[5];
    int boxmuller_flag, boxmuller_flag_double;
    float boxmuller_extra;
    double boxmuller_extra_double;
} curandStateXORWOW_t, curandState_t, curandState;

typedef struct curandStateMRG32k3a {
    unsigned s1[3], s2[3];
    int boxmuller_flag, boxmuller_flag_double;
    float boxmuller_extra;
    double boxmuller_extra_double;
} curandStateMRG32k3a_t;

typedef struct curandStatePhilox4_32_10 {
    uint4 ctr, output;
    uint2 key;
    unsigned STATE;
    int boxmuller_flag, boxmuller_flag_double;
    float boxmuller_extra;
    double boxmuller_extra_double;
} curandStatePhilox4_32_10_t;

namespace __offramp {

template <class _Word, bool __is_scrambled>
struct __sobol {
    _Word i, x, c, direction_vectors[8 * sizeof(_Word)];
};

typedef unsigned long long __count64;

__OFFRAMP_HOST_DEVICE void __xorshift(unsigned (&__v)[5]) {
    const unsigned __mixed = __v[0] ^ __v[0] >> 2;
    __v[0] = __v[1], __v[1] = __v[2], __v[2] = __v[3], __v[3] = __v[4];
    __v[4] ^= __v[4] << 4 ^ __mixed ^ __mixed << 1;
}

// Each goes ahead by `__count` times two to the `__power`.
__OFFRAMP_RANDOM void __jump(curandStateXORWOW* __state, __count64 __count, int __power) {
    static constexpr unsigned __polynomials[][5] = {__OFFRAMP_XORWOW_JUMPS};
    unsigned __v[5];
    __builtin_memcpy(__v, __state->v, sizeof __v);
    for (; __count; __count >>= 1, __power++) {
        if (!(__count & 1)) continue;
        unsigned __sum[5] = {};
#pragma unroll 5
        for (int __term = 0; __term < 160; __term++) {
            const unsigned __mask = -(__polynomials[__power][__term / 32] >> __term % 32 & 1);
            for (int __word = 0; __word < 5; __word++) __sum[__word] ^= __v[__word] & __mask;
            __xorshift(__v);
        }
        __builtin_memcpy(__v, __sum, sizeof __v);
    }
    __builtin_memcpy(__state->v, __v, sizeof __v);
}

constexpr __count64 __first_modulus = 4294967087, __second_modulus = 4294944443;

template <__count64 __modulus>
__OFFRAMP_HOST_DEVICE void __multiply(const unsigned* __matrix, unsigned (&__v)[3]) {
    const __count64 __a = __v[0], __b = __v[1], __c = __v[2];
    for (int __row = 0; __row < 3; __row++, __matrix += 3) {
        __v[__row] = (__matrix[0] * __a % __modulus + __matrix[1] * __b % __modulus + __matrix[2] * __c % __modulus) % __modulus;
    }
}

__OFFRAMP_RANDOM void __jump(curandStateMRG32k3a* __state, __count64 __count, int __power) {
    static constexpr unsigned __matrices[][9] = {__OFFRAMP_MRG_JUMPS};
    for (; __count; __count >>= 1, __power++) {
        if (!(__count & 1)) continue;
        __multiply<__first_modulus>(__matrices[2 * __power], __state->s1);
        __multiply<__second_modulus>(__matrices[2 * __power + 1], __state->s2);
    }
}

__OFFRAMP_HOST_DEVICE __count64 __joined(unsigned __low, unsigned __high) { return __count64(__high) << 32 | __low; }

}  // namespace __offramp

typedef __offramp::__sobol<unsigned, false> curandStateSobol32, curandStateSobol32_t;
typedef __offramp::__sobol<unsigned, true> curandStateScrambledSobol32, curandStateScrambledSobol32_t;
typedef __offramp::__sobol<unsigned long long, false> curandStateSobol64, curandStateSobol64_t;
typedef __offramp::__sobol<unsigned long long, true> curandStateScrambledSobol64, curandStateScrambledSobol64_t;

// XORWOW

__OFFRAMP_RANDOM void skipahead(unsigned long long __count, curandStateXORWOW* __state) {
    __offramp::__jump(__state, __count, 0);
    __state->d += 362437 * unsigned(__count);
}
__OFFRAMP_RANDOM void skipahead_sequence(unsigned long long __count, curandStateXORWOW* __state) {
    __offramp::__jump(__state, __count, 67);
}
__OFFRAMP_RANDOM void curand_init(unsigned long long __seed, unsigned long long __subsequence,
                                  unsigned long long __offset, curandStateXORWOW* __state) {
    const unsigned __low = (unsigned(__seed) ^ 0xaad26b49) * 1099087573;
    const unsigned __high = (unsigned(__seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
    *__state = {__low + __high + 6615241,
                {__low + 123456789, __low ^ 362436069, __high + 521288629, __high ^ 88675123, __low + 5783321}};
    skipahead_sequence(__subsequence, __state);
    skipahead(__offset, __state);
}
__OFFRAMP_HOST_DEVICE unsigned curand(curandStateXORWOW* __state) {
    __offramp::__xorshift(__state->v);
    return __state->v[4] + (__state->d += 362437);
}

// MRG32k3a

__OFFRAMP_RANDOM void skipahead(unsigned long long __count, curandStateMRG32k3a* __state) {
    __offramp::__jump(__state, __count, 0);
}
__OFFRAMP_RANDOM void skipahead_subsequence(unsigned long long __count, curandStateMRG32k3a* __state) {
    __offramp::__jump(__state, __count, 76);
}
__OFFRAMP_RANDOM void skipahead_sequence(unsigned long long __count, curandStateMRG32k3a* __state) {
    __offramp::__jump(__state, __count, 127);
}
__OFFRAMP_RANDOM void curand_init(unsigned long long __seed, unsigned long long __subsequence,
                                  unsigned long long __offset, curandStateMRG32k3a* __state) {
    const unsigned long long __factors[] = {__seed ? unsigned(__seed) ^ 0x55555555 : 1, __seed ? __seed >> 32 ^ 0xaaaaaaaa : 1};
    *__state = {};
    for (int __at = 0; __at < 3; __at++) {
        __state->s1[__at] = __factors[__at % 2] * 12345 % __offramp::__first_modulus;
        __state->s2[__at] = __factors[1 - __at % 2] * 12345 % __offramp::__second_modulus;
    }
    skipahead_subsequence(__subsequence, __state);
    skipahead(__offset, __state);
}
__OFFRAMP_HOST_DEVICE unsigned curand(curandStateMRG32k3a* __state) {
    constexpr unsigned long long __m = __offramp::__first_modulus, __n = __offramp::__second_modulus;
    unsigned *__a = __state->s1, *__b = __state->s2;
    const unsigned __one = (1403580ull * __a[1] + 810728 * (__m - __a[0])) % __m;
    const unsigned __other = (527612ull * __b[2] + 1370589 * (__n - __b[0])) % __n;
    __a[0] = __a[1], __a[1] = __a[2], __a[2] = __one;
    __b[0] = __b[1], __b[1] = __b[2], __b[2] = __other;
    return ((__one + (__one > __other ? 0 : __m) - __other - 1) << 32) / __m;
}

// Philox

__OFFRAMP_HOST_DEVICE uint4 curand_Philox4x32_10(uint4 __words, uint2 __key) {
#pragma unroll
    for (int __round = 0; __round < 10; __round++, __key.x += 0x9e3779b9, __key.y += 0xbb67ae85) {
        const unsigned long long __a = 0xd2511f53ull * __words.x, __b = 0xcd9e8d57ull * __words.z;
        __words = {unsigned(__b >> 32) ^ __words.y ^ __key.x, unsigned(__b), unsigned(__a >> 32) ^ __words.w ^ __key.y, unsigned(__a)};
    }
    return __words;
}

namespace __offramp {
__OFFRAMP_HOST_DEVICE void __count_on(curandStatePhilox4_32_10* __state, __count64 __blocks, __count64 __subsequences) {
    uint4& __counter = __state->ctr;
    const __count64 __low = __joined(__counter.x, __counter.y) + __blocks;
    const __count64 __high = __joined(__counter.z, __counter.w) + __subsequences + (__low < __blocks);
    __counter = {unsigned(__low), unsigned(__low >> 32), unsigned(__high), unsigned(__high >> 32)};
    __state->output = curand_Philox4x32_10(__counter, __state->key);
}
}  // namespace __offramp

__OFFRAMP_HOST_DEVICE void skipahead(unsigned long long __count, curandStatePhilox4_32_10* __state) {
    const unsigned __place = __state->STATE + __count % 4;
    __state->STATE = __place % 4;
    __offramp::__count_on(__state, __count / 4 + __place / 4, 0);
}
__OFFRAMP_HOST_DEVICE void skipahead_sequence(unsigned long long __count, curandStatePhilox4_32_10* __state) {
    __offramp::__count_on(__state, 0, __count);
}
__OFFRAMP_HOST_DEVICE void curand_init(unsigned long long __seed, unsigned long long __subsequence,
                                       unsigned long long __offset, curandStatePhilox4_32_10* __state) {
    *__state = {{}, {}, {unsigned(__seed), unsigned(__seed >> 32)}, unsigned(__offset % 4)};
    __offramp::__count_on(__state, __offset / 4, __subsequence);
}
__OFFRAMP_HOST_DEVICE unsigned curand(curandStatePhilox4_32_10* __state) {
    const uint4 __block = __state->output;
    const unsigned __at = __state->STATE;
    __state->STATE = (__at + 1) % 4;
    if (__at == 3) __offramp::__count_on(__state, 1, 0);
    return __at == 0 ? __block.x : __at == 1 ? __block.y : __at == 2 ? __block.z : __block.w;
}
__OFFRAMP_HOST_DEVICE uint4 curand4(curandStatePhilox4_32_10* __state) {
    const uint4 __old = __state->output;
    __offramp::__count_on(__state, 1, 0);
    const uint4 __new = __state->output;
    switch (__state->STATE) {
        case 0: return __old;
        case 1: return {__old.y, __old.z, __old.w, __new.x};
        case 2: return {__old.z, __old.w, __new.x, __new.y};
        default: return {__old.w, __new.x, __new.y, __new.z};
    }
}

// Sobol

template <class _Word, bool __is_scrambled>
__OFFRAMP_RANDOM void skipahead(unsigned long long __count, __offramp::__sobol<_Word, __is_scrambled>* __state) {
    __state->i += _Word(__count);
    __state->x = __state->c;
    const _Word* __direction = __state->direction_vectors;
    for (_Word __gray = __state->i ^ __state->i >> 1; __gray; __gray >>= 1, __direction++) {
        if (__gray & 1) __state->x ^= *__direction;
    }
}

namespace __offramp {
template <class _Word, bool __is_scrambled>
__OFFRAMP_RANDOM void __start(const _Word* __directions, _Word __shift, __count64 __offset, __sobol<_Word, __is_scrambled>* __state) {
    __state->i = 0, __state->c = __shift;
    for (_Word& __own : __state->direction_vectors) __own = *__directions++;
    skipahead(__offset, __state);
}
}  // namespace __offramp

template <class _Word>
__OFFRAMP_RANDOM void curand_init(const _Word* __directions, unsigned long long __offset, __offramp::__sobol<_Word, false>* __state) {
    __offramp::__start(__directions, _Word(0), __offset, __state);
}
template <class _Word>
__OFFRAMP_RANDOM void curand_init(const _Word* __directions, unsigned long long __shift, unsigned long long __offset,
                                  __offramp::__sobol<_Word, true>* __state) {
    __offramp::__start(__directions, _Word(__shift), __offset, __state);
}
template <class _Word, bool __is_scrambled>
__OFFRAMP_HOST_DEVICE _Word curand(__offramp::__sobol<_Word, __is_scrambled>* __state) {
    const _Word __point = __state->x, __last = _Word(1) << (8 * sizeof(_Word) - 1);
    __state->x ^= __state->direction_vectors[__builtin_ctzll(~__state->i++ | __last)];
    return __point;
}
