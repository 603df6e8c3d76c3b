/* The runtime's calls that kernels can make, with relocatable device code. */
#pragma once

#include "cuda_runtime_api.h"

#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)

/* Thrust 1 and CUB 1 name these whether or not it can call them. */
#ifdef __CUDA__
extern "C" {
__device__ void *cudaGetParameterBuffer(size_t __align, size_t __bytes);
__device__ cudaError_t cudaLaunchDevice(void *__kernel, void *__parameters, dim3 __grid, dim3 __block,
                                        unsigned __shared_bytes = 0, cudaStream_t __stream = 0);
}
/* A kernel cannot wait for its children. */
__OFFRAMP_HOST_DEVICE cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance() { return cudaErrorNotSupported; }
#endif

#if defined(__CUDA__) && defined(__CUDACC_RDC__)

extern "C" {
__device__ cudaError_t cudaGetLastError(void);
__device__ cudaError_t cudaPeekAtLastError(void);
__device__ cudaError_t cudaGetDevice(int *__device);
__device__ cudaError_t cudaMalloc(void **__pointer, size_t __bytes);
__device__ cudaError_t cudaFree(void *__pointer);
__device__ cudaError_t cudaMemcpyAsync(void *__to, const void *__from, size_t __bytes, cudaMemcpyKind __kind,
                                       cudaStream_t __stream = 0);
__device__ cudaError_t cudaMemcpy2DAsync(void *__to, size_t __to_pitch, const void *__from, size_t __from_pitch,
                                         size_t __width, size_t __height, cudaMemcpyKind __kind,
                                         cudaStream_t __stream = 0);
__device__ cudaError_t cudaMemsetAsync(void *__to, int __byte, size_t __bytes, cudaStream_t __stream = 0);
__device__ cudaError_t cudaMemset2DAsync(void *__to, size_t __pitch, int __byte, size_t __width, size_t __height,
                                         cudaStream_t __stream = 0);
__device__ cudaError_t cudaStreamCreateWithFlags(cudaStream_t *__stream, unsigned __flags);
__device__ cudaError_t cudaStreamDestroy(cudaStream_t __stream);
__device__ cudaError_t cudaStreamWaitEvent(cudaStream_t __stream, cudaEvent_t __event, unsigned __flags = 0);
__device__ cudaError_t cudaEventCreateWithFlags(cudaEvent_t *__event, unsigned __flags);
__device__ cudaError_t cudaEventRecord(cudaEvent_t __event, cudaStream_t __stream = 0);
__device__ cudaError_t cudaEventDestroy(cudaEvent_t __event);
}

template <class _Tp>
__OFFRAMP_DEVICE cudaError_t cudaMalloc(_Tp **__pointer, size_t __bytes) {
  return cudaMalloc((void **)__pointer, __bytes);
}

/* The errors that those can return. */
#define __OFFRAMP_ERRORS(__each)                                               \
  __each(cudaSuccess, "no error")                                              \
  __each(cudaErrorInvalidValue, "invalid argument")                            \
  __each(cudaErrorMemoryAllocation, "out of memory")                           \
  __each(cudaErrorInvalidConfiguration, "invalid configuration argument")      \
  __each(cudaErrorInvalidMemcpyDirection, "invalid direction for a copy")      \
  __each(cudaErrorLaunchMaxDepthExceeded, "launches are nested too deeply")    \
  __each(cudaErrorLaunchPendingCountExceeded, "too many nested launches are pending")
#define __OFFRAMP_ERROR_NAME(__name, __text) __error == __name ? #__name:
#define __OFFRAMP_ERROR_TEXT(__name, __text) __error == __name ? __text:
extern "C" __OFFRAMP_DEVICE const char *cudaGetErrorName(cudaError_t __error) {
  return __OFFRAMP_ERRORS(__OFFRAMP_ERROR_NAME) "unrecognized error code";
}
extern "C" __OFFRAMP_DEVICE const char *cudaGetErrorString(cudaError_t __error) {
  return __OFFRAMP_ERRORS(__OFFRAMP_ERROR_TEXT) "unrecognized error code";
}
#undef __OFFRAMP_ERROR_TEXT
#undef __OFFRAMP_ERROR_NAME
#undef __OFFRAMP_ERRORS

#endif
