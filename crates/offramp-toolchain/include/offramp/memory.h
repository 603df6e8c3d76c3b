// Address spaces, read-only loads, and loads and stores with cache hints.
#pragma once

#include <stddef.h>

#include "../vector_types.h"

#define __OFFRAMP_SPACE(__test, __builtin, __to_space, __to_generic, __number)               \
    __OFFRAMP_DEVICE unsigned __test(const void* __pointer) { return __builtin(__pointer); } \
    __OFFRAMP_DEVICE size_t __to_space(const void* __pointer) {                              \
        return (size_t)(const void __attribute__((__address_space__(__number)))*)__pointer;  \
    }                                                                                        \
    __OFFRAMP_DEVICE void* __to_generic(size_t __address) {                                  \
        return (void*)(void __attribute__((__address_space__(__number)))*)__address;         \
    }

__OFFRAMP_SPACE(__isGlobal, __nvvm_isspacep_global, __cvta_generic_to_global,
                __cvta_global_to_generic, 1)
__OFFRAMP_SPACE(__isShared, __nvvm_isspacep_shared, __cvta_generic_to_shared,
                __cvta_shared_to_generic, 3)
__OFFRAMP_SPACE(__isConstant, __nvvm_isspacep_const, __cvta_generic_to_constant,
                __cvta_constant_to_generic, 4)
__OFFRAMP_SPACE(__isLocal, __nvvm_isspacep_local, __cvta_generic_to_local,
                __cvta_local_to_generic, 5)

#undef __OFFRAMP_SPACE

// The builtins take clang's own vector types, which are laid out as CUDA's are.
#define __OFFRAMP_LDG(__T, __builtin) \
    __OFFRAMP_DEVICE __T __ldg(const __T* __pointer) { return __builtin(__pointer); }
#define __OFFRAMP_LDG_VECTOR(__T, __Element, __count, __builtin)                                \
    __OFFRAMP_DEVICE __T __ldg(const __T* __pointer) {                                          \
        typedef __Element _Vector __attribute__((__ext_vector_type__(__count)));                \
        return __builtin_bit_cast(__T, __builtin(reinterpret_cast<const _Vector*>(__pointer))); \
    }
#define __OFFRAMP_LDG_UP_TO_2(__name, __T, __builtin) \
    __OFFRAMP_LDG(__T, __builtin)                     \
    __OFFRAMP_LDG_VECTOR(__name##2, __T, 2, __builtin##2)
#define __OFFRAMP_LDG_UP_TO_4(__name, __T, __builtin) \
    __OFFRAMP_LDG_UP_TO_2(__name, __T, __builtin)     \
    __OFFRAMP_LDG_VECTOR(__name##4, __T, 4, __builtin##4)

__OFFRAMP_LDG(char, __nvvm_ldg_c)
__OFFRAMP_LDG_UP_TO_4(char, signed char, __nvvm_ldg_sc)
__OFFRAMP_LDG_UP_TO_4(uchar, unsigned char, __nvvm_ldg_uc)
__OFFRAMP_LDG_UP_TO_4(short, short, __nvvm_ldg_s)
__OFFRAMP_LDG_UP_TO_4(ushort, unsigned short, __nvvm_ldg_us)
__OFFRAMP_LDG_UP_TO_4(int, int, __nvvm_ldg_i)
__OFFRAMP_LDG_UP_TO_4(uint, unsigned, __nvvm_ldg_ui)
__OFFRAMP_LDG_UP_TO_2(long, long, __nvvm_ldg_l)
__OFFRAMP_LDG_UP_TO_2(ulong, unsigned long, __nvvm_ldg_ul)
__OFFRAMP_LDG_UP_TO_2(longlong, long long, __nvvm_ldg_ll)
__OFFRAMP_LDG_UP_TO_2(ulonglong, unsigned long long, __nvvm_ldg_ull)
__OFFRAMP_LDG_UP_TO_4(float, float, __nvvm_ldg_f)
__OFFRAMP_LDG_UP_TO_2(double, double, __nvvm_ldg_d)

#undef __OFFRAMP_LDG_UP_TO_4
#undef __OFFRAMP_LDG_UP_TO_2
#undef __OFFRAMP_LDG_VECTOR
#undef __OFFRAMP_LDG

namespace __offramp {

// A `_Tp` in the largest pieces that its alignment lets one instruction move.
template <class _Tp>
struct __pieces {
    using __whole = _Tp;
    static constexpr size_t __bytes = alignof(_Tp) < 16 ? alignof(_Tp) : 16;
    static constexpr size_t __count = sizeof(_Tp) / __bytes;
    unsigned char __piece[__count][__bytes];
};

}  // namespace __offramp

// Moves `__value` to or from `__pointer`, a piece at a time, through the registers `__r`.
#define __OFFRAMP_EACH_PIECE(__access, __instruction, __stores)                           \
    _Pragma("unroll") for (size_t __i = 0; __i < __value.__count; ++__i) {                \
        size_t __address = __cvta_generic_to_global(__pointer) + __i * __value.__bytes;   \
        unsigned __r[4] = {};                                                             \
        if (__stores) __builtin_memcpy(__r, __value.__piece[__i], __value.__bytes);       \
        if (__value.__bytes == 1) __access(__instruction ".u8", "%0");                    \
        if (__value.__bytes == 2) __access(__instruction ".u16", "%0");                   \
        if (__value.__bytes == 4) __access(__instruction ".u32", "%0");                   \
        if (__value.__bytes == 8) __access(__instruction ".v2.u32", "{%0, %1}");          \
        if (__value.__bytes == 16) __access(__instruction ".v4.u32", "{%0, %1, %2, %3}"); \
        if (!__stores) __builtin_memcpy(__value.__piece[__i], __r, __value.__bytes);      \
    }

// Programs use some of the hints to see other blocks' writes, so none may be merged or moved.
#define __OFFRAMP_LOAD_PIECE(__instruction, __registers)                  \
    asm volatile(__instruction " " __registers ", [%4];"                  \
                 : "=r"(__r[0]), "=r"(__r[1]), "=r"(__r[2]), "=r"(__r[3]) \
                 : "l"(__address)                                         \
                 : "memory")
#define __OFFRAMP_STORE_PIECE(__instruction, __registers)                                         \
    asm volatile(__instruction " [%4], " __registers ";" ::"r"(__r[0]), "r"(__r[1]), "r"(__r[2]), \
                 "r"(__r[3]), "l"(__address)                                                      \
                 : "memory")

#define __OFFRAMP_LOAD(__name, __instruction)                            \
    template <class _Tp>                                                 \
    __OFFRAMP_DEVICE _Tp __name(const _Tp* __pointer) {                  \
        __offramp::__pieces<_Tp> __value;                                \
        __OFFRAMP_EACH_PIECE(__OFFRAMP_LOAD_PIECE, __instruction, false) \
        return __builtin_bit_cast(_Tp, __value);                         \
    }
#define __OFFRAMP_STORE(__name, __instruction)                                                     \
    template <class _Tp>                                                                           \
    __OFFRAMP_DEVICE void __name(_Tp* __pointer, typename __offramp::__pieces<_Tp>::__whole __x) { \
        auto __value = __builtin_bit_cast(__offramp::__pieces<_Tp>, __x);                          \
        __OFFRAMP_EACH_PIECE(__OFFRAMP_STORE_PIECE, __instruction, true)                           \
    }

__OFFRAMP_LOAD(__ldca, "ld.global.ca")
__OFFRAMP_LOAD(__ldcg, "ld.global.cg")
__OFFRAMP_LOAD(__ldcs, "ld.global.cs")
__OFFRAMP_LOAD(__ldlu, "ld.global.lu")
__OFFRAMP_LOAD(__ldcv, "ld.global.cv")
__OFFRAMP_STORE(__stwb, "st.global.wb")
__OFFRAMP_STORE(__stcg, "st.global.cg")
__OFFRAMP_STORE(__stcs, "st.global.cs")
__OFFRAMP_STORE(__stwt, "st.global.wt")

#undef __OFFRAMP_STORE
#undef __OFFRAMP_LOAD
#undef __OFFRAMP_STORE_PIECE
#undef __OFFRAMP_LOAD_PIECE
#undef __OFFRAMP_EACH_PIECE
