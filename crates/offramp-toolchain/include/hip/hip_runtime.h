/* HIP's runtime and, in HIP source, what its device code spells differently from CUDA's. */
#pragma once

#include "../cuda_runtime.h"
#include "hip_runtime_api.h"

/* Programs rely on these coming with it. */
#include <stdint.h>
#ifdef __cplusplus
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <type_traits>
#endif

#ifdef __CUDA__

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(__type, __name) extern __shared__ __type __name[];
#define hipLaunchKernelGGL(__kernel, __grid, __block, __shared_bytes, __stream, ...) \
  do {                                                                               \
    __kernel<<<(__grid), (__block), (__shared_bytes), (__stream)>>>(__VA_ARGS__);    \
  } while (0)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

/* HIP's masks have 64 bits whatever the size of a warp. */
__OFFRAMP_DEVICE unsigned long long __ballot64(int __predicate) { return __ballot(__predicate); }
#define __ballot(__predicate) __ballot64(__predicate)

__OFFRAMP_DEVICE unsigned __lane_id() { return __nvvm_read_ptx_sreg_laneid(); }
__OFFRAMP_DEVICE unsigned long long __lanemask_lt() { return (1u << __lane_id()) - 1; }

/* On AMD's devices these choose between two ways of adding. Here there is one. */
#define unsafeAtomicAdd atomicAdd
#define safeAtomicAdd atomicAdd
#define atomicAddNoRet atomicAdd

#include "hip_vector_types.h"

#endif
