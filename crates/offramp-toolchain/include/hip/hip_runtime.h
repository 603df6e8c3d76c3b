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

#include "../offramp/amd_builtins.h"
#include "../offramp/hip_atomics.h"
#include "hip_vector_types.h"

#endif
