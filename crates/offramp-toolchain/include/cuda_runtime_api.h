/* The CUDA runtime interface, for C and C++. libofframp.so implements all that is declared here. */

/* Programs test for this guard by name. */
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__

#include "driver_types.h"

#ifdef __cplusplus
#define OFFRAMP_DEFAULT(value) = value
#else
#define OFFRAMP_DEFAULT(value)
#endif

/* What the null stream means is chosen for each file. So each call that may use it has a second
 * symbol, in which it means the thread's own stream. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define OFFRAMP_PER_THREAD(symbol) __asm__(#symbol)
#else
#define OFFRAMP_PER_THREAD(symbol)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Errors */

cudaError_t cudaGetLastError(void);
cudaError_t cudaPeekAtLastError(void);
const char *cudaGetErrorName(cudaError_t error);
const char *cudaGetErrorString(cudaError_t error);

/* Devices */

cudaError_t cudaDriverGetVersion(int *version);
cudaError_t cudaRuntimeGetVersion(int *version);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *wanted);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device);
cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer);
cudaError_t cudaGetDeviceFlags(unsigned int *flags);
cudaError_t cudaSetDeviceFlags(unsigned int flags);
cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit);
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value);
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *config);
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config);
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *config);
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config);
cudaError_t cudaDeviceSynchronize(void);
cudaError_t cudaDeviceReset(void);

/* The former names of the last two. */
cudaError_t cudaThreadSynchronize(void);
cudaError_t cudaThreadExit(void);

/* Allocation */

cudaError_t cudaMalloc(void **pointer, size_t bytes);
cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height);
cudaError_t cudaMallocManaged(void **pointer, size_t bytes,
                              unsigned int flags OFFRAMP_DEFAULT(cudaMemAttachGlobal));
cudaError_t cudaMallocHost(void **pointer, size_t bytes);
cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned int flags);
cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream)
    OFFRAMP_PER_THREAD(cudaMallocAsync_ptsz);
cudaError_t cudaFree(void *pointer);
cudaError_t cudaFreeHost(void *pointer);
cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream)
    OFFRAMP_PER_THREAD(cudaFreeAsync_ptsz);
cudaError_t cudaHostGetDevicePointer(void **pointer, void *host, unsigned int flags);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer);
cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes);
cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, cudaMemoryAdvise advice, int device);
cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, int device,
                                 cudaStream_t stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaMemPrefetchAsync_ptsz);

/* Copies and fills. Widths and pitches are in bytes. */

cudaError_t cudaMemcpy(void *target, const void *source, size_t bytes, cudaMemcpyKind kind)
    OFFRAMP_PER_THREAD(cudaMemcpy_ptds);
cudaError_t cudaMemcpyAsync(void *target, const void *source, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaMemcpyAsync_ptsz);
cudaError_t cudaMemcpy2D(void *target, size_t target_pitch, const void *source, size_t source_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind)
    OFFRAMP_PER_THREAD(cudaMemcpy2D_ptds);
cudaError_t cudaMemcpy2DAsync(void *target, size_t target_pitch, const void *source,
                              size_t source_pitch, size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaMemcpy2DAsync_ptsz);
cudaError_t cudaMemset(void *target, int byte, size_t bytes) OFFRAMP_PER_THREAD(cudaMemset_ptds);
cudaError_t cudaMemsetAsync(void *target, int byte, size_t bytes,
                            cudaStream_t stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaMemsetAsync_ptsz);
cudaError_t cudaMemset2D(void *target, size_t pitch, int byte, size_t width, size_t height)
    OFFRAMP_PER_THREAD(cudaMemset2D_ptds);
cudaError_t cudaMemset2DAsync(void *target, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaMemset2DAsync_ptsz);

/* Device variables. A symbol is the variable's address as host code sees it. */

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol);
cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol);
cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *source, size_t bytes,
                               size_t offset OFFRAMP_DEFAULT(0),
                               cudaMemcpyKind kind OFFRAMP_DEFAULT(cudaMemcpyHostToDevice))
    OFFRAMP_PER_THREAD(cudaMemcpyToSymbol_ptds);
cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *source, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind,
                                    cudaStream_t stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaMemcpyToSymbolAsync_ptsz);
cudaError_t cudaMemcpyFromSymbol(void *target, const void *symbol, size_t bytes,
                                 size_t offset OFFRAMP_DEFAULT(0),
                                 cudaMemcpyKind kind OFFRAMP_DEFAULT(cudaMemcpyDeviceToHost))
    OFFRAMP_PER_THREAD(cudaMemcpyFromSymbol_ptds);
cudaError_t cudaMemcpyFromSymbolAsync(void *target, const void *symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaMemcpyFromSymbolAsync_ptsz);

/* Streams */

cudaError_t cudaStreamCreate(cudaStream_t *stream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned int flags);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned int flags, int priority);
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned int *flags)
    OFFRAMP_PER_THREAD(cudaStreamGetFlags_ptsz);
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority)
    OFFRAMP_PER_THREAD(cudaStreamGetPriority_ptsz);
cudaError_t cudaStreamQuery(cudaStream_t stream) OFFRAMP_PER_THREAD(cudaStreamQuery_ptsz);
cudaError_t cudaStreamSynchronize(cudaStream_t stream)
    OFFRAMP_PER_THREAD(cudaStreamSynchronize_ptsz);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
                                unsigned int flags OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaStreamWaitEvent_ptsz);
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
    OFFRAMP_PER_THREAD(cudaLaunchHostFunc_ptsz);
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned int flags)
    OFFRAMP_PER_THREAD(cudaStreamAddCallback_ptsz);

/* Events */

cudaError_t cudaEventCreate(cudaEvent_t *event);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaEventRecord_ptsz);
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end);

/* Kernels. One is named by its address as host code sees it. */

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream)
    OFFRAMP_PER_THREAD(cudaLaunchKernel_ptsz);
cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream)
    OFFRAMP_PER_THREAD(cudaLaunchCooperativeKernel_ptsz);
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel);
cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value);
cudaError_t cudaFuncSetCacheConfig(const void *kernel, cudaFuncCache config);
cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, cudaSharedMemConfig config);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads, size_t shared_bytes);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned int flags);

/* The compiler turns <<<...>>> into a call of the first, and then of a stub that calls
 * cudaLaunchKernel or the second. */
unsigned int __cudaPushCallConfiguration(dim3 grid, dim3 block,
                                         size_t shared_bytes OFFRAMP_DEFAULT(0),
                                         cudaStream_t stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(__cudaPushCallConfiguration_ptsz);
cudaError_t cudaLaunchKernel_ptsz(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                  size_t shared_bytes, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#undef OFFRAMP_DEFAULT
#undef OFFRAMP_PER_THREAD

#endif
