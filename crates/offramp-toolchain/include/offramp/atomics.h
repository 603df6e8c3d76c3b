// The atomic functions. Each is one relaxed `atom` instruction.
#pragma once

#include "../vector_types.h"

// CUDA's atomics order nothing in hardware, but programs count on the compiler not to move other
// accesses across them. This costs no instruction.
#define __OFFRAMP_COMPILER_FENCE() asm volatile("" ::: "memory")

// The plain form uses a builtin, through which clang can tell shared memory from global. The
// builtins drop their scope, so the _block and _system forms are written in PTX.
//
// They are templates so that a program's own definition, such as the atomicAdd for double that
// older ones carry, is preferred instead of clashing.
#define __OFFRAMP_ATOMIC(__name, __T, __constraint, __instruction, __builtin_call) \
    template <class = void>                                                        \
    __OFFRAMP_DEVICE __T __name(__T* __address, __T __value) {                     \
        __OFFRAMP_COMPILER_FENCE();                                                \
        __T __old = __builtin_call;                                                \
        __OFFRAMP_COMPILER_FENCE();                                                \
        return __old;                                                              \
    }                                                                              \
    __OFFRAMP_SCOPED(__name##_block, __T, __constraint, "cta." __instruction)      \
    __OFFRAMP_SCOPED(__name##_system, __T, __constraint, "sys." __instruction)
#define __OFFRAMP_SCOPED(__name, __T, __constraint, __instruction) \
    template <class = void>                                        \
    __OFFRAMP_DEVICE __T __name(__T* __address, __T __value) {     \
        asm volatile("atom." __instruction " %0, [%1], %0;"        \
                     : "+" __constraint(__value)                   \
                     : "l"(__address)                              \
                     : "memory");                                  \
        return __value;                                            \
    }

#define __OFFRAMP_FETCH(__name, __T, __constraint, __instruction, __builtin) \
    __OFFRAMP_ATOMIC(__name, __T, __constraint, __instruction,               \
                     __builtin(__address, __value, __ATOMIC_RELAXED))
#define __OFFRAMP_INTEGERS(__name, __operation, __signed_type, __unsigned_type, __builtin) \
    __OFFRAMP_FETCH(__name, int, "r", __operation __signed_type "32", __builtin)           \
    __OFFRAMP_FETCH(__name, unsigned, "r", __operation __unsigned_type "32", __builtin)    \
    __OFFRAMP_FETCH(__name, unsigned long long, "l", __operation __unsigned_type "64", __builtin)
#define __OFFRAMP_ALL_INTEGERS(__name, __operation, __signed_type, __unsigned_type, __builtin) \
    __OFFRAMP_INTEGERS(__name, __operation, __signed_type, __unsigned_type, __builtin)         \
    __OFFRAMP_FETCH(__name, long long, "l", __operation __signed_type "64", __builtin)

__OFFRAMP_INTEGERS(atomicAdd, "add", ".s", ".u", __atomic_fetch_add)
__OFFRAMP_INTEGERS(atomicExch, "exch", ".b", ".b", __atomic_exchange_n)
__OFFRAMP_ALL_INTEGERS(atomicMin, "min", ".s", ".u", __atomic_fetch_min)
__OFFRAMP_ALL_INTEGERS(atomicMax, "max", ".s", ".u", __atomic_fetch_max)
__OFFRAMP_ALL_INTEGERS(atomicAnd, "and", ".b", ".b", __atomic_fetch_and)
__OFFRAMP_ALL_INTEGERS(atomicOr, "or", ".b", ".b", __atomic_fetch_or)
__OFFRAMP_ALL_INTEGERS(atomicXor, "xor", ".b", ".b", __atomic_fetch_xor)
__OFFRAMP_FETCH(atomicAdd, float, "f", "add.f32", __atomic_fetch_add)
__OFFRAMP_FETCH(atomicAdd, double, "d", "add.f64", __atomic_fetch_add)
__OFFRAMP_ATOMIC(atomicInc, unsigned, "r", "inc.u32", __nvvm_atom_inc_gen_ui(__address, __value))
__OFFRAMP_ATOMIC(atomicDec, unsigned, "r", "dec.u32", __nvvm_atom_dec_gen_ui(__address, __value))

#define __OFFRAMP_CAS_IN_PTX(__name, __T, __constraint, __instruction)         \
    template <class = void>                                                    \
    __OFFRAMP_DEVICE __T __name(__T* __address, __T __expected, __T __value) { \
        asm volatile(__instruction " %0, [%1], %2, %0;"                        \
                     : "+" __constraint(__value)                               \
                     : "l"(__address), __constraint(__expected)                \
                     : "memory");                                              \
        return __value;                                                        \
    }
// The builtin's scope is always the system, and for 16 bits it would loop on the surrounding word.
#define __OFFRAMP_CAS(__T, __constraint, __type)                                     \
    __OFFRAMP_CAS_IN_PTX(atomicCAS, __T, __constraint, "atom.cas." __type)           \
    __OFFRAMP_CAS_IN_PTX(atomicCAS_block, __T, __constraint, "atom.cta.cas." __type) \
    __OFFRAMP_CAS_IN_PTX(atomicCAS_system, __T, __constraint, "atom.sys.cas." __type)

__OFFRAMP_CAS(int, "r", "b32")
__OFFRAMP_CAS(unsigned, "r", "b32")
__OFFRAMP_CAS(unsigned long long, "l", "b64")
__OFFRAMP_CAS(unsigned short, "h", "b16")

// What follows from the functions above. A vector is atomic only element by element.
#define __OFFRAMP_DERIVED(__name, __T, ...)                    \
    template <class = void>                                    \
    __OFFRAMP_DEVICE __T __name(__T* __address, __T __value) { \
        return __VA_ARGS__;                                    \
    }
#define __OFFRAMP_ALL_DERIVED(__add, __subtract, __exchange)                                   \
    __OFFRAMP_DERIVED(__subtract, int, __add(__address, int(0u - __value)))                    \
    __OFFRAMP_DERIVED(__subtract, unsigned, __add(__address, 0u - __value))                    \
    __OFFRAMP_DERIVED(__exchange, float,                                                       \
                      __builtin_bit_cast(float, __exchange(reinterpret_cast<int*>(__address),  \
                                                           __builtin_bit_cast(int, __value)))) \
    __OFFRAMP_DERIVED(__add, float2,                                                           \
                      {__add(&__address->x, __value.x), __add(&__address->y, __value.y)})      \
    __OFFRAMP_DERIVED(__add, float4,                                                           \
                      {__add(&__address->x, __value.x), __add(&__address->y, __value.y),       \
                       __add(&__address->z, __value.z), __add(&__address->w, __value.w)})

__OFFRAMP_ALL_DERIVED(atomicAdd, atomicSub, atomicExch)
__OFFRAMP_ALL_DERIVED(atomicAdd_block, atomicSub_block, atomicExch_block)
__OFFRAMP_ALL_DERIVED(atomicAdd_system, atomicSub_system, atomicExch_system)

#undef __OFFRAMP_ALL_DERIVED
#undef __OFFRAMP_DERIVED
#undef __OFFRAMP_CAS
#undef __OFFRAMP_CAS_IN_PTX
#undef __OFFRAMP_ALL_INTEGERS
#undef __OFFRAMP_INTEGERS
#undef __OFFRAMP_FETCH
#undef __OFFRAMP_SCOPED
#undef __OFFRAMP_ATOMIC
#undef __OFFRAMP_COMPILER_FENCE
