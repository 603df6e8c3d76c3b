// The integer intrinsics. Most are plain C++, which the optimiser can fold and see through.
#pragma once

#include "../vector_types.h"

__OFFRAMP_DEVICE int __popc(unsigned __x) { return __builtin_popcount(__x); }
__OFFRAMP_DEVICE int __popcll(unsigned long long __x) { return __builtin_popcountll(__x); }
__OFFRAMP_DEVICE int __clz(int __x) { return __builtin_clzg(unsigned(__x), 32); }
__OFFRAMP_DEVICE int __clzll(long long __x) { return __builtin_clzg(1ull * __x, 64); }
__OFFRAMP_DEVICE int __ffs(int __x) { return __builtin_ffs(__x); }
__OFFRAMP_DEVICE int __ffsll(long long __x) { return __builtin_ffsll(__x); }
__OFFRAMP_DEVICE unsigned __fns(unsigned __mask, unsigned __base, int __offset) {
    return __nvvm_fns(__mask, __base, __offset);
}

__OFFRAMP_DEVICE unsigned __brev(unsigned __x) { return __builtin_bitreverse32(__x); }
__OFFRAMP_DEVICE unsigned long long __brevll(unsigned long long __x) {
    return __builtin_bitreverse64(__x);
}
__OFFRAMP_HOST_DEVICE unsigned short __nv_bswap16(unsigned short __x) {
    return __builtin_bswap16(__x);
}
__OFFRAMP_HOST_DEVICE unsigned __nv_bswap32(unsigned __x) { return __builtin_bswap32(__x); }
__OFFRAMP_HOST_DEVICE unsigned long long __nv_bswap64(unsigned long long __x) {
    return __builtin_bswap64(__x);
}

// The instruction gives each selector's fourth bit a meaning, which this function does not.
__OFFRAMP_DEVICE unsigned __byte_perm(unsigned __x, unsigned __y, unsigned __selectors) {
    return __nvvm_prmt(__x, __y, __selectors & 0x7777);
}

__OFFRAMP_DEVICE unsigned __funnelshift_l(unsigned __low, unsigned __high, unsigned __shift) {
    return __builtin_elementwise_fshl(__high, __low, __shift);
}
__OFFRAMP_DEVICE unsigned __funnelshift_r(unsigned __low, unsigned __high, unsigned __shift) {
    return __builtin_elementwise_fshr(__high, __low, __shift);
}
__OFFRAMP_DEVICE unsigned __funnelshift_lc(unsigned __low, unsigned __high, unsigned __shift) {
    return __shift < 32 ? __funnelshift_l(__low, __high, __shift) : __low;
}
__OFFRAMP_DEVICE unsigned __funnelshift_rc(unsigned __low, unsigned __high, unsigned __shift) {
    return __shift < 32 ? __funnelshift_r(__low, __high, __shift) : __high;
}

#define __OFFRAMP_BINARY(__T, __name, __result) \
    __OFFRAMP_DEVICE __T __name(__T __x, __T __y) { return __result; }

__OFFRAMP_BINARY(int, __mulhi, __nvvm_mulhi_i(__x, __y))
__OFFRAMP_BINARY(unsigned, __umulhi, __nvvm_mulhi_ui(__x, __y))
__OFFRAMP_BINARY(long long, __mul64hi, __nvvm_mulhi_ll(__x, __y))
__OFFRAMP_BINARY(unsigned long long, __umul64hi, __nvvm_mulhi_ull(__x, __y))
__OFFRAMP_BINARY(int, __mul24, __nvvm_mul24_i(__x, __y))
__OFFRAMP_BINARY(unsigned, __umul24, (__x & 0xffffff) * (__y & 0xffffff))

// Averages that cannot overflow: x + y is 2 (x & y) + (x ^ y), and also 2 (x | y) - (x ^ y).
__OFFRAMP_BINARY(int, __hadd, (__x & __y) + ((__x ^ __y) >> 1))
__OFFRAMP_BINARY(unsigned, __uhadd, (__x & __y) + ((__x ^ __y) >> 1))
__OFFRAMP_BINARY(int, __rhadd, (__x | __y) - ((__x ^ __y) >> 1))
__OFFRAMP_BINARY(unsigned, __urhadd, (__x | __y) - ((__x ^ __y) >> 1))

#undef __OFFRAMP_BINARY

__OFFRAMP_DEVICE unsigned __sad(int __x, int __y, unsigned __sum) {
    return __nvvm_sad_i(__x, __y, __sum);
}
__OFFRAMP_DEVICE unsigned __usad(unsigned __x, unsigned __y, unsigned __sum) {
    return __nvvm_sad_ui(__x, __y, __sum);
}

// Each dot product takes its elements packed in words, or as vectors.
#define __OFFRAMP_DOT(__name, __instruction, __T, __Left, __Right)                        \
    __OFFRAMP_DEVICE __T __name(__T __a, __T __b, __T __sum) {                            \
        asm(__instruction " %0, %1, %2, %0;" : "+r"(__sum) : "r"(__a), "r"(__b));         \
        return __sum;                                                                     \
    }                                                                                     \
    __OFFRAMP_DEVICE __T __name(__Left __a, __Right __b, __T __sum) {                     \
        return __name(__builtin_bit_cast(__T, __a), __builtin_bit_cast(__T, __b), __sum); \
    }

__OFFRAMP_DOT(__dp4a, "dp4a.s32.s32", int, char4, char4)
__OFFRAMP_DOT(__dp4a, "dp4a.u32.u32", unsigned, uchar4, uchar4)
__OFFRAMP_DOT(__dp2a_lo, "dp2a.lo.s32.s32", int, short2, char4)
__OFFRAMP_DOT(__dp2a_lo, "dp2a.lo.u32.u32", unsigned, ushort2, uchar4)
__OFFRAMP_DOT(__dp2a_hi, "dp2a.hi.s32.s32", int, short2, char4)
__OFFRAMP_DOT(__dp2a_hi, "dp2a.hi.u32.u32", unsigned, ushort2, uchar4)

#undef __OFFRAMP_DOT
