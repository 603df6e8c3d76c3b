/* threadIdx, blockIdx, blockDim, gridDim and warpSize. */
#pragma once

#include "vector_types.h"

#ifdef __CUDA__

/* Each is an empty object whose members are properties that read a special register. Macros would
 * be simpler, but host code often has variables of its own with these names. */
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

constexpr int warpSize = 32;

#else

/* Editors and host compilers only need to parse code that names them. */
extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
extern const int warpSize;

#endif
