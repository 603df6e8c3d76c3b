// The atomic functions that HIP has and CUDA lacks. As in atomics.h, a program's own definitions win.
#pragma once

// For clang's __hip_atomic_load and its kin.
#ifndef __HIP_MEMORY_SCOPE_SINGLETHREAD
#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5
#endif

#define __OFFRAMP_DEFINE(__name, __T, ...)                     \
    template <class = void>                                    \
    __OFFRAMP_DEVICE __T __name(__T* __address, __T __value) { \
        __VA_ARGS__                                            \
    }

// The same operation on another type of the same size.
#define __OFFRAMP_AS(__name, __T, __Bits)                                               \
    __OFFRAMP_DEFINE(__name, __T,                                                       \
        return __builtin_bit_cast(__T, __name(reinterpret_cast<__Bits*>(__address),     \
                                              __builtin_bit_cast(__Bits, __value)));)

#define __OFFRAMP_CAS_AS(__name, __T, __Bits)                                          \
    template <class = void>                                                            \
    __OFFRAMP_DEVICE __T __name(__T* __address, __T __expected, __T __value) {         \
        return __builtin_bit_cast(__T, __name(reinterpret_cast<__Bits*>(__address),    \
                                              __builtin_bit_cast(__Bits, __expected),  \
                                              __builtin_bit_cast(__Bits, __value)));   \
    }

// The value takes the place of one that it beats. A NaN beats nothing, and nothing beats it.
#define __OFFRAMP_EXTREME(__name, __swap, __T, __Bits, __beats)                                  \
    __OFFRAMP_DEFINE(__name, __T,                                                                \
        __Bits* __word = reinterpret_cast<__Bits*>(__address);                                   \
        __Bits __seen = *static_cast<volatile __Bits*>(__word), __old;                           \
        do {                                                                                     \
            __old = __seen;                                                                      \
            if (!(__value __beats __builtin_bit_cast(__T, __old))) break;                        \
            __seen = __swap(__word, __old, __builtin_bit_cast(__Bits, __value));                 \
        } while (__seen != __old);                                                               \
        return __builtin_bit_cast(__T, __old);)

#define __OFFRAMP_FLOATS(__scope, __T, __Bits)                                                   \
    __OFFRAMP_CAS_AS(atomicCAS##__scope, __T, __Bits)                                            \
    __OFFRAMP_DEFINE(atomicSub##__scope, __T, return atomicAdd##__scope(__address, -__value);)   \
    __OFFRAMP_EXTREME(atomicMin##__scope, atomicCAS##__scope, __T, __Bits, <)                    \
    __OFFRAMP_EXTREME(atomicMax##__scope, atomicCAS##__scope, __T, __Bits, >)

#define __OFFRAMP_IN_SCOPE(__scope)                                                              \
    __OFFRAMP_FLOATS(__scope, float, unsigned)                                                   \
    __OFFRAMP_FLOATS(__scope, double, unsigned long long)                                        \
    __OFFRAMP_AS(atomicExch##__scope, double, unsigned long long)                                \
    __OFFRAMP_DEFINE(atomicSub##__scope, unsigned long long,                                     \
                     return atomicAdd##__scope(__address, 0 - __value);)                         \
    __OFFRAMP_CAS_AS(atomicCAS##__scope, unsigned long, unsigned long long)                      \
    __OFFRAMP_AS(atomicAdd##__scope, unsigned long, unsigned long long)                          \
    __OFFRAMP_AS(atomicSub##__scope, unsigned long, unsigned long long)                          \
    __OFFRAMP_AS(atomicExch##__scope, unsigned long, unsigned long long)                         \
    __OFFRAMP_AS(atomicMin##__scope, unsigned long, unsigned long long)                          \
    __OFFRAMP_AS(atomicMax##__scope, unsigned long, unsigned long long)                          \
    __OFFRAMP_AS(atomicAnd##__scope, unsigned long, unsigned long long)                          \
    __OFFRAMP_AS(atomicOr##__scope, unsigned long, unsigned long long)                           \
    __OFFRAMP_AS(atomicXor##__scope, unsigned long, unsigned long long)
__OFFRAMP_IN_SCOPE()
__OFFRAMP_IN_SCOPE(_block)
__OFFRAMP_IN_SCOPE(_system)

// On AMD's devices these choose between an instruction and a loop. Here there is one way.
#define unsafeAtomicAdd atomicAdd
#define safeAtomicAdd atomicAdd
#define unsafeAtomicMin atomicMin
#define safeAtomicMin atomicMin
#define unsafeAtomicMax atomicMax
#define safeAtomicMax atomicMax
#define atomicAddNoRet atomicAdd

#undef __OFFRAMP_IN_SCOPE
#undef __OFFRAMP_FLOATS
#undef __OFFRAMP_EXTREME
#undef __OFFRAMP_CAS_AS
#undef __OFFRAMP_AS
#undef __OFFRAMP_DEFINE
