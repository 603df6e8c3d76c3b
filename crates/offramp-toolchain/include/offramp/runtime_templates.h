// The C++ overloads of the Runtime API, which spare callers the casts.
//
// All are static, since files of one program may differ in what the null stream means.
#pragma once

#include "../cuda_runtime_api.h"

#ifdef __cplusplus
extern "C++" {

// Allocation

template <class _Tp> static inline cudaError_t cudaMalloc(_Tp **__pointer, size_t __bytes) {
  return ::cudaMalloc((void **)__pointer, __bytes);
}

template <class _Tp>
static inline cudaError_t cudaMallocPitch(_Tp **__pointer, size_t *__pitch, size_t __width,
                                          size_t __height) {
  return ::cudaMallocPitch((void **)__pointer, __pitch, __width, __height);
}

template <class _Tp>
static inline cudaError_t cudaMallocManaged(_Tp **__pointer, size_t __bytes,
                                            unsigned int __flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void **)__pointer, __bytes, __flags);
}

template <class _Tp>
static inline cudaError_t cudaHostAlloc(_Tp **__pointer, size_t __bytes, unsigned int __flags) {
  return ::cudaHostAlloc((void **)__pointer, __bytes, __flags);
}

template <class _Tp>
static inline cudaError_t cudaMallocHost(_Tp **__pointer, size_t __bytes,
                                         unsigned int __flags = 0) {
  return ::cudaHostAlloc((void **)__pointer, __bytes, __flags);
}

template <class _Tp>
static inline cudaError_t cudaMallocAsync(_Tp **__pointer, size_t __bytes, cudaStream_t __stream) {
  return ::cudaMallocAsync((void **)__pointer, __bytes, __stream);
}

template <class _Tp>
static inline cudaError_t cudaMallocFromPoolAsync(_Tp **__pointer, size_t __bytes,
                                                  cudaMemPool_t __pool, cudaStream_t __stream) {
  return ::cudaMallocFromPoolAsync((void **)__pointer, __bytes, __pool, __stream);
}

template <class _Tp>
static inline cudaError_t cudaMallocAsync(_Tp **__pointer, size_t __bytes, cudaMemPool_t __pool,
                                          cudaStream_t __stream) {
  return ::cudaMallocFromPoolAsync((void **)__pointer, __bytes, __pool, __stream);
}

template <class _Tp>
static inline cudaError_t cudaHostGetDevicePointer(_Tp **__pointer, void *__host,
                                                   unsigned int __flags) {
  return ::cudaHostGetDevicePointer((void **)__pointer, __host, __flags);
}

// The forms of CUDA 13, which name a place by a cudaMemLocation.

static inline cudaError_t cudaMemAdvise(const void *__pointer, size_t __bytes,
                                        cudaMemoryAdvise __advice, cudaMemLocation __location) {
  return ::cudaMemAdvise_v2(__pointer, __bytes, __advice, __location);
}

static inline cudaError_t cudaMemPrefetchAsync(const void *__pointer, size_t __bytes,
                                               cudaMemLocation __location, unsigned int __flags,
                                               cudaStream_t __stream = 0) {
  return ::cudaMemPrefetchAsync_v2(__pointer, __bytes, __location, __flags, __stream);
}

// Device variables

template <class _Tp>
static inline cudaError_t cudaGetSymbolAddress(void **__pointer, const _Tp &__symbol) {
  return ::cudaGetSymbolAddress(__pointer, (const void *)__builtin_addressof(__symbol));
}

template <class _Tp>
static inline cudaError_t cudaGetSymbolSize(size_t *__bytes, const _Tp &__symbol) {
  return ::cudaGetSymbolSize(__bytes, (const void *)__builtin_addressof(__symbol));
}

template <class _Tp>
static inline cudaError_t cudaMemcpyToSymbol(const _Tp &__symbol, const void *__source,
                                             size_t __bytes, size_t __offset = 0,
                                             cudaMemcpyKind __kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol((const void *)__builtin_addressof(__symbol), __source, __bytes,
                              __offset, __kind);
}

template <class _Tp>
static inline cudaError_t cudaMemcpyToSymbolAsync(const _Tp &__symbol, const void *__source,
                                                  size_t __bytes, size_t __offset = 0,
                                                  cudaMemcpyKind __kind = cudaMemcpyHostToDevice,
                                                  cudaStream_t __stream = 0) {
  return ::cudaMemcpyToSymbolAsync((const void *)__builtin_addressof(__symbol), __source, __bytes,
                                   __offset, __kind, __stream);
}

template <class _Tp>
static inline cudaError_t cudaMemcpyFromSymbol(void *__target, const _Tp &__symbol, size_t __bytes,
                                               size_t __offset = 0,
                                               cudaMemcpyKind __kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(__target, (const void *)__builtin_addressof(__symbol), __bytes,
                                __offset, __kind);
}

template <class _Tp>
static inline cudaError_t cudaMemcpyFromSymbolAsync(void *__target, const _Tp &__symbol,
                                                    size_t __bytes, size_t __offset = 0,
                                                    cudaMemcpyKind __kind = cudaMemcpyDeviceToHost,
                                                    cudaStream_t __stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(__target, (const void *)__builtin_addressof(__symbol), __bytes,
                                     __offset, __kind, __stream);
}

// Events

static inline cudaError_t cudaEventCreate(cudaEvent_t *__event, unsigned int __flags) {
  return ::cudaEventCreateWithFlags(__event, __flags);
}

// Kernels

template <class _Tp>
static inline cudaError_t cudaLaunchKernel(_Tp *__kernel, dim3 __grid, dim3 __block,
                                           void **__arguments, size_t __shared_bytes = 0,
                                           cudaStream_t __stream = 0) {
  return ::cudaLaunchKernel((const void *)__kernel, __grid, __block, __arguments, __shared_bytes,
                            __stream);
}

template <class _Tp>
static inline cudaError_t cudaLaunchCooperativeKernel(_Tp *__kernel, dim3 __grid, dim3 __block,
                                                      void **__arguments, size_t __shared_bytes = 0,
                                                      cudaStream_t __stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void *)__kernel, __grid, __block, __arguments,
                                       __shared_bytes, __stream);
}

#if __cplusplus >= 201103L
// Each argument is converted to its parameter's type, as in a call.
template <class... _Parameters, class... _Arguments>
static inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *__config,
                                             void (*__kernel)(_Parameters...),
                                             _Arguments &&...__given) {
  return [&](_Parameters... __converted) {
    void *__arguments[] = {(void *)__builtin_addressof(__converted)..., nullptr};
    return ::cudaLaunchKernelExC(__config, (const void *)__kernel, __arguments);
  }(static_cast<_Arguments &&>(__given)...);
}
#endif

template <class _Tp>
static inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *__attributes, _Tp *__kernel) {
  return ::cudaFuncGetAttributes(__attributes, (const void *)__kernel);
}

template <class _Tp>
static inline cudaError_t cudaFuncSetAttribute(_Tp *__kernel, cudaFuncAttribute __attr,
                                               int __value) {
  return ::cudaFuncSetAttribute((const void *)__kernel, __attr, __value);
}

template <class _Tp>
static inline cudaError_t cudaFuncSetCacheConfig(_Tp *__kernel, cudaFuncCache __config) {
  return ::cudaFuncSetCacheConfig((const void *)__kernel, __config);
}

template <class _Tp>
static inline cudaError_t cudaFuncSetSharedMemConfig(_Tp *__kernel, cudaSharedMemConfig __config) {
  return ::cudaFuncSetSharedMemConfig((const void *)__kernel, __config);
}

// Graphs

static inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *__executable, cudaGraph_t __graph,
                                               cudaGraphNode_t *__culprit, char *__log,
                                               size_t __room) {
  return __offramp_former_instantiate(__executable, __graph, __culprit, __log, __room);
}

static inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t __executable, cudaGraph_t __graph,
                                              cudaGraphNode_t *__culprit,
                                              cudaGraphExecUpdateResult *__result) {
  return __offramp_former_update(__executable, __graph, __culprit, __result);
}

// Defines the overloads that copy to and from a variable, given the parameters that come first.
#define __OFFRAMP_LIST(...) __VA_ARGS__
#define __OFFRAMP_SYMBOL_COPIES(__name, __parameters, __arguments)                              \
  template <class _Tp>                                                                          \
  static inline cudaError_t __name##ToSymbol(__OFFRAMP_LIST __parameters, const _Tp &__symbol,  \
                                             const void *__source, size_t __bytes,              \
                                             size_t __offset, cudaMemcpyKind __kind) {          \
    return ::__name##ToSymbol(__OFFRAMP_LIST __arguments,                                       \
                              (const void *)__builtin_addressof(__symbol), __source, __bytes,   \
                              __offset, __kind);                                                \
  }                                                                                             \
  template <class _Tp>                                                                          \
  static inline cudaError_t __name##FromSymbol(__OFFRAMP_LIST __parameters, void *__target,     \
                                               const _Tp &__symbol, size_t __bytes,             \
                                               size_t __offset, cudaMemcpyKind __kind) {        \
    return ::__name##FromSymbol(__OFFRAMP_LIST __arguments, __target,                           \
                                (const void *)__builtin_addressof(__symbol), __bytes, __offset, \
                                __kind);                                                        \
  }

__OFFRAMP_SYMBOL_COPIES(cudaGraphAddMemcpyNode,
                        (cudaGraphNode_t * __node, cudaGraph_t __graph,
                         const cudaGraphNode_t *__after, size_t __count),
                        (__node, __graph, __after, __count))
__OFFRAMP_SYMBOL_COPIES(cudaGraphMemcpyNodeSetParams, (cudaGraphNode_t __node), (__node))
__OFFRAMP_SYMBOL_COPIES(cudaGraphExecMemcpyNodeSetParams,
                        (cudaGraphExec_t __executable, cudaGraphNode_t __node),
                        (__executable, __node))

#undef __OFFRAMP_SYMBOL_COPIES
#undef __OFFRAMP_LIST

// Occupancy

template <class _Tp>
static inline cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *__shared_bytes,
                                                                    _Tp __kernel, int __blocks,
                                                                    int __threads) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(__shared_bytes, (const void *)__kernel,
                                                     __blocks, __threads);
}

template <class _Tp>
static inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *__blocks, _Tp __kernel,
                                                                        int __threads,
                                                                        size_t __shared_bytes) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(__blocks, (const void *)__kernel,
                                                         __threads, __shared_bytes);
}

template <class _Tp>
static inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *__blocks, _Tp __kernel, int __threads, size_t __shared_bytes, unsigned int __flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      __blocks, (const void *)__kernel, __threads, __shared_bytes, __flags);
}

// Finds the largest block that keeps the most threads resident, and the smallest grid of such
// blocks that fills the device. `shared_bytes` maps a block's threads to its dynamic shared memory.
template <class _SharedBytes, class _Tp>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(
    int *__grid, int *__block, _Tp __kernel, _SharedBytes __shared_bytes, int __most_threads = 0) {
  if (!__grid || !__block) return cudaErrorInvalidValue;
  cudaFuncAttributes __attributes;
  cudaDeviceProp __properties;
  int __device;
  cudaError_t __status = ::cudaFuncGetAttributes(&__attributes, (const void *)__kernel);
  if (__status == cudaSuccess) __status = ::cudaGetDevice(&__device);
  if (__status == cudaSuccess) __status = ::cudaGetDeviceProperties(&__properties, __device);
  if (__status != cudaSuccess) return __status;

  if (__most_threads <= 0 || __most_threads > __attributes.maxThreadsPerBlock)
    __most_threads = __attributes.maxThreadsPerBlock;
  int __warp = __properties.warpSize, __best_threads = 0, __best_blocks = 0;
  for (int __threads = __most_threads; __threads > 0;
       __threads = (__threads - 1) / __warp * __warp) {
    int __blocks;
    __status = ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &__blocks, (const void *)__kernel, __threads, __shared_bytes(__threads));
    if (__status != cudaSuccess) return __status;
    if (__blocks * __threads > __best_blocks * __best_threads) {
      __best_blocks = __blocks;
      __best_threads = __threads;
    }
  }
  *__grid = __best_blocks * __properties.multiProcessorCount;
  *__block = __best_threads;
  return cudaSuccess;
}

template <class _SharedBytes, class _Tp>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
    int *__grid, int *__block, _Tp __kernel, _SharedBytes __shared_bytes, int __most_threads = 0,
    unsigned int __flags = cudaOccupancyDefault) {
  if (__flags & ~cudaOccupancyDisableCachingOverride) return cudaErrorInvalidValue;
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMem(__grid, __block, __kernel, __shared_bytes,
                                                          __most_threads);
}

template <class _Tp>
static inline cudaError_t cudaOccupancyMaxPotentialClusterSize(int *__blocks, _Tp *__kernel,
                                                               const cudaLaunchConfig_t *__config) {
  return ::cudaOccupancyMaxPotentialClusterSize(__blocks, (const void *)__kernel, __config);
}

template <class _Tp>
static inline cudaError_t cudaOccupancyMaxActiveClusters(int *__clusters, _Tp *__kernel,
                                                         const cudaLaunchConfig_t *__config) {
  return ::cudaOccupancyMaxActiveClusters(__clusters, (const void *)__kernel, __config);
}

struct __offramp_fixed_shared_bytes {
  size_t __bytes;
  size_t operator()(int) const { return __bytes; }
};

template <class _Tp>
static inline cudaError_t
cudaOccupancyMaxPotentialBlockSize(int *__grid, int *__block, _Tp __kernel,
                                   size_t __shared_bytes = 0, int __most_threads = 0) {
  __offramp_fixed_shared_bytes __fixed = {__shared_bytes};
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMem(__grid, __block, __kernel, __fixed,
                                                          __most_threads);
}

template <class _Tp>
static inline cudaError_t
cudaOccupancyMaxPotentialBlockSizeWithFlags(int *__grid, int *__block, _Tp __kernel,
                                            size_t __shared_bytes = 0, int __most_threads = 0,
                                            unsigned int __flags = cudaOccupancyDefault) {
  if (__flags & ~cudaOccupancyDisableCachingOverride) return cudaErrorInvalidValue;
  return ::cudaOccupancyMaxPotentialBlockSize(__grid, __block, __kernel, __shared_bytes,
                                              __most_threads);
}

}  // extern "C++"
#endif
