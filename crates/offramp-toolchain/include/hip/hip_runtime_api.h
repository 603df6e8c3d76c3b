/* HIP's Runtime API, for C and C++. It is CUDA's under other names, and this file has the
 * parts that differ by more than that. */
#pragma once

#include "../cuda_runtime_api.h"
#ifdef __cplusplus
#include "../offramp/runtime_templates.h"
#endif
#include "hip_modules.h"
#include "hip_names.h"
#include "hip_version.h"

/* Programs choose their code by platform. Theirs for HIP over CUDA is the one that fits. */
#if !defined(__HIP_PLATFORM_AMD__) && !defined(__HIP_PLATFORM_NVIDIA__)
#define __HIP_PLATFORM_NVIDIA__ 1
#endif

typedef int hipDevice_t;
typedef void *hipDeviceptr_t;

#define HIP_SYMBOL(__variable) __variable

/* Former names of errors. */
#define hipErrorMemoryAllocation hipErrorOutOfMemory
#define hipErrorInitializationError hipErrorNotInitialized
#define hipErrorMapBufferObjectFailed hipErrorMapFailed
#define hipErrorInvalidResourceHandle hipErrorInvalidHandle

/* Pinned memory is always coherent, and an event always makes writes visible to the host. */
#define hipHostMallocDefault cudaHostAllocDefault
#define hipHostMallocPortable cudaHostAllocPortable
#define hipHostMallocMapped cudaHostAllocMapped
#define hipHostMallocWriteCombined cudaHostAllocWriteCombined
#define hipHostMallocNumaUser 0
#define hipHostMallocCoherent 0
#define hipHostMallocNonCoherent 0
#define hipEventDisableSystemFence 0
#define hipEventReleaseToDevice 0
#define hipEventReleaseToSystem 0

#ifdef __cplusplus
#define hipHostMalloc cudaMallocHost
#else
#define hipHostMalloc cudaHostAlloc
#endif
#define hipHostFree cudaFreeHost
#define hipMemsetD8 cudaMemset
#define hipMemsetD8Async cudaMemsetAsync
#define hipExtGetLastError cudaGetLastError
/* Every device has textures, and this attribute is 1 on all. */
#define hipDeviceAttributeImageSupport cudaDevAttrUnifiedAddressing
#define hipDeviceAttributeClockInstructionRate cudaDevAttrClockRate
#define hipDeviceAttributeSharedMemPerMultiprocessor cudaDevAttrMaxSharedMemoryPerMultiprocessor
#define hipDeviceAttributePhysicalMultiProcessorCount cudaDevAttrMultiProcessorCount

/* HIP has the forms that these had before CUDA 12. */
#undef hipGraphInstantiate
#undef hipGraphExecUpdate
#define hipGraphInstantiate __offramp_former_instantiate
#define hipGraphExecUpdate __offramp_former_update

#define __OFFRAMP_COPIES(__name, __kind)                                                           \
  static __inline__ hipError_t __name(void *__target, const void *__source, size_t __bytes) {      \
    return cudaMemcpy(__target, __source, __bytes, __kind);                                        \
  }                                                                                                \
  static __inline__ hipError_t __name##Async(void *__target, const void *__source, size_t __bytes, \
                                             hipStream_t __stream) {                               \
    return cudaMemcpyAsync(__target, __source, __bytes, __kind, __stream);                         \
  }

__OFFRAMP_COPIES(hipMemcpyHtoD, cudaMemcpyHostToDevice)
__OFFRAMP_COPIES(hipMemcpyDtoH, cudaMemcpyDeviceToHost)
__OFFRAMP_COPIES(hipMemcpyDtoD, cudaMemcpyDeviceToDevice)

#undef __OFFRAMP_COPIES

static __inline__ hipError_t hipMemcpyWithStream(void *__target, const void *__source,
                                                 size_t __bytes, hipMemcpyKind __kind,
                                                 hipStream_t __stream) {
  hipError_t __status = cudaMemcpyAsync(__target, __source, __bytes, __kind, __stream);
  return __status == cudaSuccess ? cudaStreamSynchronize(__stream) : __status;
}

static __inline__ hipError_t hipInit(unsigned int __flags) {
  int __count;
  return __flags ? cudaErrorInvalidValue : cudaGetDeviceCount(&__count);
}

/* A device's handle is its number. */
static __inline__ hipError_t hipDeviceGet(hipDevice_t *__device, int __number) {
  hipError_t __status = __device ? cudaInitDevice(__number, 0, 0) : cudaErrorInvalidValue;
  if (__status == cudaSuccess) *__device = __number;
  return __status;
}

static __inline__ hipError_t hipDeviceComputeCapability(int *__major, int *__minor,
                                                        hipDevice_t __device) {
  hipError_t __status =
      cudaDeviceGetAttribute(__major, cudaDevAttrComputeCapabilityMajor, __device);
  if (__status != cudaSuccess) return __status;
  return cudaDeviceGetAttribute(__minor, cudaDevAttrComputeCapabilityMinor, __device);
}

static __inline__ hipError_t hipDeviceTotalMem(size_t *__bytes, hipDevice_t __device) {
  hipDeviceProp_t __properties;
  hipError_t __status =
      __bytes ? cudaGetDeviceProperties(&__properties, __device) : cudaErrorInvalidValue;
  if (__status == cudaSuccess) *__bytes = __properties.totalGlobalMem;
  return __status;
}
