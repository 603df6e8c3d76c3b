/* threadIdx, blockIdx, blockDim, gridDim and warpSize. */
#pragma once

#include "vector_types.h"

#ifdef __OFFRAMP_CC

/* The build turns what reads these into reads of the special registers. */
extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;

#elif defined(__CUDA_BUILTIN_VARS_H)

/* clang has declared them all. */

#elif defined(__CUDA__)

/* With clang alone, each is an empty object whose members are properties that read a register.
 * Macros would be simpler, but host code often has variables of its own with these names. */
#define __OFFRAMP_AXIS(__register, __axis)                     \
    static __OFFRAMP_DEVICE unsigned int __read_##__axis() {   \
        return __nvvm_read_ptx_sreg_##__register##_##__axis(); \
    }                                                          \
    __declspec(property(get = __read_##__axis)) unsigned int __axis;

#define __OFFRAMP_COORDINATES(__name, __register)                          \
    struct __offramp_##__name {                                            \
        __OFFRAMP_AXIS(__register, x)                                      \
        __OFFRAMP_AXIS(__register, y)                                      \
        __OFFRAMP_AXIS(__register, z)                                      \
        __OFFRAMP_DEVICE operator uint3() const { return uint3{x, y, z}; } \
        __OFFRAMP_DEVICE operator dim3() const { return dim3(x, y, z); }   \
    };                                                                     \
    constexpr __offramp_##__name __name{};

__OFFRAMP_COORDINATES(threadIdx, tid)
__OFFRAMP_COORDINATES(blockIdx, ctaid)
__OFFRAMP_COORDINATES(blockDim, ntid)
__OFFRAMP_COORDINATES(gridDim, nctaid)

#undef __OFFRAMP_COORDINATES
#undef __OFFRAMP_AXIS

#else

/* Editors and host compilers only need to parse code that names them. */
extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;

#endif

#ifndef __CUDA__
extern const int warpSize;
#elif !defined(__CUDA_BUILTIN_VARS_H)
constexpr int warpSize = __OFFRAMP_LANES;
#endif
