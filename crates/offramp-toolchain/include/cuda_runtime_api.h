/* The CUDA runtime interface, for C and C++. libofframp.so defines all that is declared here.
 * Generated from crates/offramp-capi/src/calls: edit the definitions there. */

/* Programs test for this guard by name. */
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__

#include "driver_functions.h"
#include "driver_types.h"

#ifdef __cplusplus
#define OFFRAMP_DEFAULT(__value) = __value
#else
#define OFFRAMP_DEFAULT(__value)
#endif

/* What the null stream means is chosen for each file. So each call that may use it has a second
 * symbol, in which it means the thread's own stream. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define OFFRAMP_PER_THREAD(__symbol) __asm__(#__symbol)
#else
#define OFFRAMP_PER_THREAD(__symbol)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Errors */
cudaError_t cudaGetLastError(void);
cudaError_t cudaPeekAtLastError(void);
const char *cudaGetErrorName(cudaError_t __error);
const char *hipGetErrorName(cudaError_t __error);
const char *cudaGetErrorString(cudaError_t __error);

/* Devices */
cudaError_t cudaDriverGetVersion(int *__version);
cudaError_t cudaRuntimeGetVersion(int *__version);
cudaError_t cudaGetDeviceCount(int *__count);
cudaError_t cudaGetDevice(int *__device);
cudaError_t cudaSetDevice(int __device);
cudaError_t cudaChooseDevice(int *__device, const cudaDeviceProp *__wanted);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *__properties, int __device);
cudaError_t cudaDeviceGetAttribute(int *__value, cudaDeviceAttr __attr, int __device);
cudaError_t cudaDeviceCanAccessPeer(int *__can, int __device, int __peer);
cudaError_t cudaDeviceEnablePeerAccess(int __peer, unsigned int __flags);
cudaError_t cudaDeviceDisablePeerAccess(int __peer);
cudaError_t cudaDeviceGetP2PAttribute(int *__value, cudaDeviceP2PAttr __attr, int __source,
    int __target);
cudaError_t cudaDeviceGetPCIBusId(char *__text, int __room, int __device);
cudaError_t cudaDeviceGetByPCIBusId(int *__device, const char *__text);
cudaError_t hipDeviceGetName(char *__text, int __room, int __device);
cudaError_t cudaSetValidDevices(const int *__devices, int __count);
cudaError_t cudaInitDevice(int __device, unsigned int __device_flags, unsigned int __flags);
cudaError_t cudaGetDeviceFlags(unsigned int *__flags);
cudaError_t cudaSetDeviceFlags(unsigned int __flags);
cudaError_t cudaDeviceGetLimit(size_t *__value, cudaLimit __limit);
cudaError_t cudaDeviceSetLimit(cudaLimit __limit, size_t __value);
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *__config);
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache __config);
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *__config);
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig __config);
cudaError_t cudaCtxResetPersistingL2Cache(void);
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);
cudaError_t cudaDeviceSynchronize(void);
cudaError_t cudaDeviceReset(void);
cudaError_t cudaThreadSynchronize(void);
cudaError_t cudaThreadExit(void);

/* Allocation */
cudaError_t cudaMalloc(void **__pointer, size_t __bytes);
cudaError_t cudaMallocPitch(void **__pointer, size_t *__pitch, size_t __width, size_t __height);
cudaError_t cudaMalloc3D(cudaPitchedPtr *__memory, cudaExtent __extent);
cudaError_t cudaMallocManaged(void **__pointer, size_t __bytes,
    unsigned int __flags OFFRAMP_DEFAULT(cudaMemAttachGlobal));
cudaError_t cudaMallocHost(void **__pointer, size_t __bytes);
cudaError_t cudaHostAlloc(void **__pointer, size_t __bytes, unsigned int __flags);
cudaError_t cudaHostRegister(void *__pointer, size_t __bytes, unsigned int __flags);
cudaError_t cudaHostUnregister(void *__pointer);
cudaError_t cudaHostGetFlags(unsigned int *__flags, void *__pointer);
cudaError_t cudaFree(void *__pointer);
cudaError_t cudaFreeHost(void *__pointer);
cudaError_t cudaFreeAsync(void *__pointer, cudaStream_t __stream)
    OFFRAMP_PER_THREAD(cudaFreeAsync_ptsz);
cudaError_t cudaHostGetDevicePointer(void **__pointer, void *__host, unsigned int __flags);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *__attributes, const void *__pointer);
cudaError_t cudaMemGetInfo(size_t *__free_bytes, size_t *__total_bytes);
cudaError_t cudaMemAdvise(const void *__pointer, size_t __bytes, cudaMemoryAdvise __advice,
    int __device);
cudaError_t cudaMemPrefetchAsync(const void *__pointer, size_t __bytes, int __device,
    cudaStream_t __stream OFFRAMP_DEFAULT(0)) OFFRAMP_PER_THREAD(cudaMemPrefetchAsync_ptsz);
cudaError_t cudaMemAdvise_v2(const void *__pointer, size_t __bytes, cudaMemoryAdvise __advice,
    cudaMemLocation __location);
cudaError_t cudaMemPrefetchAsync_v2(const void *__pointer, size_t __bytes,
    cudaMemLocation __location, unsigned int __flags, cudaStream_t __stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaMemPrefetchAsync_v2_ptsz);
cudaError_t cudaStreamAttachMemAsync(cudaStream_t __stream, void *__pointer,
    size_t __bytes OFFRAMP_DEFAULT(0), unsigned int __flags OFFRAMP_DEFAULT(cudaMemAttachSingle))
    OFFRAMP_PER_THREAD(cudaStreamAttachMemAsync_ptsz);
cudaError_t hipMemGetAddressRange(void **__start, size_t *__bytes, void *__pointer);

/* Pools */
cudaError_t cudaMallocAsync(void **__pointer, size_t __bytes, cudaStream_t __stream)
    OFFRAMP_PER_THREAD(cudaMallocAsync_ptsz);
cudaError_t cudaMallocFromPoolAsync(void **__pointer, size_t __bytes, cudaMemPool_t __pool,
    cudaStream_t __stream) OFFRAMP_PER_THREAD(cudaMallocFromPoolAsync_ptsz);
cudaError_t cudaMemPoolCreate(cudaMemPool_t *__pool, const cudaMemPoolProps *__properties);
cudaError_t cudaMemPoolDestroy(cudaMemPool_t __pool);
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *__pool, int __device);
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *__pool, int __device);
cudaError_t cudaDeviceSetMemPool(int __device, cudaMemPool_t __pool);
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t __pool, size_t __keep_bytes);
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t __pool, cudaMemPoolAttr __attr, void *__value);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t __pool, cudaMemPoolAttr __attr, void *__value);
cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags *__flags, cudaMemPool_t __pool,
    const cudaMemLocation *__location);
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t __pool, const cudaMemAccessDesc *__access,
    size_t __count);
cudaError_t cudaDeviceGetGraphMemAttribute(int __device, cudaGraphMemAttributeType __attr,
    void *__value);
cudaError_t cudaDeviceSetGraphMemAttribute(int __device, cudaGraphMemAttributeType __attr,
    void *__value);
cudaError_t cudaDeviceGraphMemTrim(int __device);

/* Memcpy and memset. A symbol is a variable's address as host code sees it. */
cudaError_t cudaMemcpy(void *__target, const void *__source, size_t __bytes, cudaMemcpyKind __kind)
    OFFRAMP_PER_THREAD(cudaMemcpy_ptds);
cudaError_t cudaMemcpyAsync(void *__target, const void *__source, size_t __bytes,
    cudaMemcpyKind __kind, cudaStream_t __stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaMemcpyAsync_ptsz);
cudaError_t cudaMemcpy2D(void *__target, size_t __target_pitch, const void *__source,
    size_t __source_pitch, size_t __width, size_t __height, cudaMemcpyKind __kind)
    OFFRAMP_PER_THREAD(cudaMemcpy2D_ptds);
cudaError_t cudaMemcpy2DAsync(void *__target, size_t __target_pitch, const void *__source,
    size_t __source_pitch, size_t __width, size_t __height, cudaMemcpyKind __kind,
    cudaStream_t __stream OFFRAMP_DEFAULT(0)) OFFRAMP_PER_THREAD(cudaMemcpy2DAsync_ptsz);
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *__copy) OFFRAMP_PER_THREAD(cudaMemcpy3D_ptds);
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *__copy,
    cudaStream_t __stream OFFRAMP_DEFAULT(0)) OFFRAMP_PER_THREAD(cudaMemcpy3DAsync_ptsz);
cudaError_t cudaMemcpyPeer(void *__target, int __to, const void *__source, int __from,
    size_t __bytes) OFFRAMP_PER_THREAD(cudaMemcpyPeer_ptds);
cudaError_t cudaMemcpyPeerAsync(void *__target, int __to, const void *__source, int __from,
    size_t __bytes, cudaStream_t __stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaMemcpyPeerAsync_ptsz);
cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms *__copy)
    OFFRAMP_PER_THREAD(cudaMemcpy3DPeer_ptds);
cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms *__copy,
    cudaStream_t __stream OFFRAMP_DEFAULT(0)) OFFRAMP_PER_THREAD(cudaMemcpy3DPeerAsync_ptsz);
cudaError_t cudaMemset(void *__target, int __byte, size_t __bytes)
    OFFRAMP_PER_THREAD(cudaMemset_ptds);
cudaError_t cudaMemsetAsync(void *__target, int __byte, size_t __bytes,
    cudaStream_t __stream OFFRAMP_DEFAULT(0)) OFFRAMP_PER_THREAD(cudaMemsetAsync_ptsz);
cudaError_t cudaMemset2D(void *__target, size_t __pitch, int __byte, size_t __width,
    size_t __height) OFFRAMP_PER_THREAD(cudaMemset2D_ptds);
cudaError_t cudaMemset2DAsync(void *__target, size_t __pitch, int __byte, size_t __width,
    size_t __height, cudaStream_t __stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaMemset2DAsync_ptsz);
cudaError_t cudaMemset3D(cudaPitchedPtr __target, int __byte, cudaExtent __extent)
    OFFRAMP_PER_THREAD(cudaMemset3D_ptds);
cudaError_t cudaMemset3DAsync(cudaPitchedPtr __target, int __byte, cudaExtent __extent,
    cudaStream_t __stream OFFRAMP_DEFAULT(0)) OFFRAMP_PER_THREAD(cudaMemset3DAsync_ptsz);
cudaError_t hipMemsetD16(void *__target, unsigned short __value, size_t __count)
    OFFRAMP_PER_THREAD(hipMemsetD16_ptds);
cudaError_t hipMemsetD16Async(void *__target, unsigned short __value, size_t __count,
    cudaStream_t __stream OFFRAMP_DEFAULT(0)) OFFRAMP_PER_THREAD(hipMemsetD16Async_ptsz);
cudaError_t hipMemsetD32(void *__target, int __value, size_t __count)
    OFFRAMP_PER_THREAD(hipMemsetD32_ptds);
cudaError_t hipMemsetD32Async(void *__target, int __value, size_t __count,
    cudaStream_t __stream OFFRAMP_DEFAULT(0)) OFFRAMP_PER_THREAD(hipMemsetD32Async_ptsz);
cudaError_t cudaGetSymbolAddress(void **__pointer, const void *__symbol);
cudaError_t cudaGetSymbolSize(size_t *__bytes, const void *__symbol);
cudaError_t cudaMemcpyToSymbol(const void *__symbol, const void *__source, size_t __bytes,
    size_t __offset OFFRAMP_DEFAULT(0),
    cudaMemcpyKind __kind OFFRAMP_DEFAULT(cudaMemcpyHostToDevice))
    OFFRAMP_PER_THREAD(cudaMemcpyToSymbol_ptds);
cudaError_t cudaMemcpyToSymbolAsync(const void *__symbol, const void *__source, size_t __bytes,
    size_t __offset, cudaMemcpyKind __kind, cudaStream_t __stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaMemcpyToSymbolAsync_ptsz);
cudaError_t cudaMemcpyFromSymbol(void *__target, const void *__symbol, size_t __bytes,
    size_t __offset OFFRAMP_DEFAULT(0),
    cudaMemcpyKind __kind OFFRAMP_DEFAULT(cudaMemcpyDeviceToHost))
    OFFRAMP_PER_THREAD(cudaMemcpyFromSymbol_ptds);
cudaError_t cudaMemcpyFromSymbolAsync(void *__target, const void *__symbol, size_t __bytes,
    size_t __offset, cudaMemcpyKind __kind, cudaStream_t __stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaMemcpyFromSymbolAsync_ptsz);

/* Arrays. An offset along a row counts bytes. */
cudaError_t cudaMallocArray(cudaArray_t *__array, const cudaChannelFormatDesc *__format,
    size_t __width, size_t __height OFFRAMP_DEFAULT(0), unsigned int __flags OFFRAMP_DEFAULT(0));
cudaError_t cudaMalloc3DArray(cudaArray_t *__array, const cudaChannelFormatDesc *__format,
    cudaExtent __extent, unsigned int __flags OFFRAMP_DEFAULT(0));
cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *__array,
    const cudaChannelFormatDesc *__format, cudaExtent __extent, unsigned int __levels,
    unsigned int __flags OFFRAMP_DEFAULT(0));
cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *__level, cudaMipmappedArray_const_t __array,
    unsigned int __number);
cudaError_t cudaFreeArray(cudaArray_t __array);
cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t __array);
cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *__format, cudaExtent *__extent,
    unsigned int *__flags, cudaArray_t __array);
cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *__format, cudaArray_const_t __array);
cudaError_t cudaMemcpy2DToArray(cudaArray_t __target, size_t __byte, size_t __row,
    const void *__source, size_t __pitch, size_t __width, size_t __height, cudaMemcpyKind __kind)
    OFFRAMP_PER_THREAD(cudaMemcpy2DToArray_ptds);
cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t __target, size_t __byte, size_t __row,
    const void *__source, size_t __pitch, size_t __width, size_t __height, cudaMemcpyKind __kind,
    cudaStream_t __stream OFFRAMP_DEFAULT(0)) OFFRAMP_PER_THREAD(cudaMemcpy2DToArrayAsync_ptsz);
cudaError_t cudaMemcpy2DFromArray(void *__target, size_t __pitch, cudaArray_const_t __source,
    size_t __byte, size_t __row, size_t __width, size_t __height, cudaMemcpyKind __kind)
    OFFRAMP_PER_THREAD(cudaMemcpy2DFromArray_ptds);
cudaError_t cudaMemcpy2DFromArrayAsync(void *__target, size_t __pitch, cudaArray_const_t __source,
    size_t __byte, size_t __row, size_t __width, size_t __height, cudaMemcpyKind __kind,
    cudaStream_t __stream OFFRAMP_DEFAULT(0)) OFFRAMP_PER_THREAD(cudaMemcpy2DFromArrayAsync_ptsz);
cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t __target, size_t __target_byte,
    size_t __target_row, cudaArray_const_t __source, size_t __source_byte, size_t __source_row,
    size_t __width, size_t __height,
    cudaMemcpyKind __kind OFFRAMP_DEFAULT(cudaMemcpyDeviceToDevice))
    OFFRAMP_PER_THREAD(cudaMemcpy2DArrayToArray_ptds);
cudaError_t cudaMemcpyToArray(cudaArray_t __target, size_t __byte, size_t __row,
    const void *__source, size_t __bytes, cudaMemcpyKind __kind)
    OFFRAMP_PER_THREAD(cudaMemcpyToArray_ptds);
cudaError_t cudaMemcpyToArrayAsync(cudaArray_t __target, size_t __byte, size_t __row,
    const void *__source, size_t __bytes, cudaMemcpyKind __kind,
    cudaStream_t __stream OFFRAMP_DEFAULT(0)) OFFRAMP_PER_THREAD(cudaMemcpyToArrayAsync_ptsz);
cudaError_t cudaMemcpyFromArray(void *__target, cudaArray_const_t __source, size_t __byte,
    size_t __row, size_t __bytes, cudaMemcpyKind __kind)
    OFFRAMP_PER_THREAD(cudaMemcpyFromArray_ptds);
cudaError_t cudaMemcpyFromArrayAsync(void *__target, cudaArray_const_t __source, size_t __byte,
    size_t __row, size_t __bytes, cudaMemcpyKind __kind, cudaStream_t __stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaMemcpyFromArrayAsync_ptsz);
cudaError_t cudaMemcpyArrayToArray(cudaArray_t __target, size_t __target_byte, size_t __target_row,
    cudaArray_const_t __source, size_t __source_byte, size_t __source_row, size_t __bytes,
    cudaMemcpyKind __kind OFFRAMP_DEFAULT(cudaMemcpyDeviceToDevice))
    OFFRAMP_PER_THREAD(cudaMemcpyArrayToArray_ptds);

/* Textures and surfaces */
cudaError_t cudaCreateTextureObject(cudaTextureObject_t *__texture,
    const cudaResourceDesc *__resource, const cudaTextureDesc *__how,
    const cudaResourceViewDesc *__view);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t __texture);
cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc *__resource,
    cudaTextureObject_t __texture);
cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc *__how, cudaTextureObject_t __texture);
cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc *__view,
    cudaTextureObject_t __texture);
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *__surface,
    const cudaResourceDesc *__resource);
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t __surface);
cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc *__resource,
    cudaSurfaceObject_t __surface);
cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *__texels,
    const cudaChannelFormatDesc *__format, int __device);

/* Sharing with other processes */
cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *__handle, void *__pointer);
cudaError_t cudaIpcOpenMemHandle(void **__pointer, cudaIpcMemHandle_t __handle,
    unsigned int __flags);
cudaError_t cudaIpcCloseMemHandle(void *__pointer);
cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t *__handle, cudaEvent_t __event);
cudaError_t cudaIpcOpenEventHandle(cudaEvent_t *__event, cudaIpcEventHandle_t __handle);

/* Streams */
cudaError_t cudaStreamCreate(cudaStream_t *__stream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *__stream, unsigned int __flags);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *__stream, unsigned int __flags,
    int __priority);
cudaError_t cudaDeviceGetStreamPriorityRange(int *__least, int *__greatest);
cudaError_t cudaStreamDestroy(cudaStream_t __stream);
cudaError_t cudaStreamGetFlags(cudaStream_t __stream, unsigned int *__flags)
    OFFRAMP_PER_THREAD(cudaStreamGetFlags_ptsz);
cudaError_t cudaStreamGetPriority(cudaStream_t __stream, int *__priority)
    OFFRAMP_PER_THREAD(cudaStreamGetPriority_ptsz);
cudaError_t cudaStreamQuery(cudaStream_t __stream) OFFRAMP_PER_THREAD(cudaStreamQuery_ptsz);
cudaError_t cudaStreamSynchronize(cudaStream_t __stream)
    OFFRAMP_PER_THREAD(cudaStreamSynchronize_ptsz);
cudaError_t cudaStreamWaitEvent(cudaStream_t __stream, cudaEvent_t __event,
    unsigned int __flags OFFRAMP_DEFAULT(0)) OFFRAMP_PER_THREAD(cudaStreamWaitEvent_ptsz);
cudaError_t cudaStreamGetId(cudaStream_t __stream, unsigned long long *__id)
    OFFRAMP_PER_THREAD(cudaStreamGetId_ptsz);
cudaError_t cudaStreamSetAttribute(cudaStream_t __stream, cudaStreamAttrID __attr,
    const cudaStreamAttrValue *__value) OFFRAMP_PER_THREAD(cudaStreamSetAttribute_ptsz);
cudaError_t cudaStreamCopyAttributes(cudaStream_t __target, cudaStream_t __source)
    OFFRAMP_PER_THREAD(cudaStreamCopyAttributes_ptsz);
cudaError_t cudaStreamGetAttribute(cudaStream_t __stream, cudaStreamAttrID __attr,
    cudaStreamAttrValue *__value) OFFRAMP_PER_THREAD(cudaStreamGetAttribute_ptsz);

/* Host functions */
cudaError_t cudaLaunchHostFunc(cudaStream_t __stream, cudaHostFn_t __function, void *__data)
    OFFRAMP_PER_THREAD(cudaLaunchHostFunc_ptsz);
cudaError_t cudaStreamAddCallback(cudaStream_t __stream, cudaStreamCallback_t __function,
    void *__data, unsigned int __flags) OFFRAMP_PER_THREAD(cudaStreamAddCallback_ptsz);

/* Events */
cudaError_t cudaEventCreate(cudaEvent_t *__event);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *__event, unsigned int __flags);
cudaError_t cudaEventDestroy(cudaEvent_t __event);
cudaError_t cudaEventRecord(cudaEvent_t __event, cudaStream_t __stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaEventRecord_ptsz);
cudaError_t cudaEventRecordWithFlags(cudaEvent_t __event, cudaStream_t __stream OFFRAMP_DEFAULT(0),
    unsigned int __flags OFFRAMP_DEFAULT(0)) OFFRAMP_PER_THREAD(cudaEventRecordWithFlags_ptsz);
cudaError_t cudaEventQuery(cudaEvent_t __event);
cudaError_t cudaEventSynchronize(cudaEvent_t __event);
cudaError_t cudaEventElapsedTime(float *__milliseconds, cudaEvent_t __start, cudaEvent_t __end);

/* Kernels. One is named by its address as host code sees it. */
cudaError_t cudaLaunchKernel(const void *__kernel, dim3 __grid, dim3 __block, void **__arguments,
    size_t __shared_bytes, cudaStream_t __stream) OFFRAMP_PER_THREAD(cudaLaunchKernel_ptsz);
cudaError_t cudaLaunchCooperativeKernel(const void *__kernel, dim3 __grid, dim3 __block,
    void **__arguments, size_t __shared_bytes, cudaStream_t __stream)
    OFFRAMP_PER_THREAD(cudaLaunchCooperativeKernel_ptsz);
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *__config, const void *__kernel,
    void **__arguments) OFFRAMP_PER_THREAD(cudaLaunchKernelExC_ptsz);
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *__attributes, const void *__kernel);
cudaError_t cudaFuncSetAttribute(const void *__kernel, cudaFuncAttribute __attr, int __value);
cudaError_t cudaFuncSetCacheConfig(const void *__kernel, cudaFuncCache __config);
cudaError_t cudaFuncSetSharedMemConfig(const void *__kernel, cudaSharedMemConfig __config);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *__blocks, const void *__kernel,
    int __threads, size_t __shared_bytes);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *__blocks,
    const void *__kernel, int __threads, size_t __shared_bytes, unsigned int __flags);
cudaError_t cudaOccupancyMaxPotentialClusterSize(int *__blocks, const void *__kernel,
    const cudaLaunchConfig_t *__config);
cudaError_t cudaOccupancyMaxActiveClusters(int *__clusters, const void *__kernel,
    const cudaLaunchConfig_t *__config);
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *__shared_bytes, const void *__kernel,
    int __blocks, int __threads);

/* Reaching the Driver API */
cudaError_t cudaGetDriverEntryPoint(const char *__name, void **__function,
    unsigned long long __flags, cudaDriverEntryPointQueryResult *__status OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaGetDriverEntryPoint_ptsz);
cudaError_t cudaGetDriverEntryPointByVersion(const char *__name, void **__function,
    unsigned int __release, unsigned long long __flags,
    cudaDriverEntryPointQueryResult *__status OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaGetDriverEntryPointByVersion_ptsz);
cudaError_t cudaGetFuncBySymbol(cudaFunction_t *__function, const void *__kernel);

/* Stream capture */
cudaError_t cudaStreamBeginCapture(cudaStream_t __stream, cudaStreamCaptureMode __mode)
    OFFRAMP_PER_THREAD(cudaStreamBeginCapture_ptsz);
cudaError_t cudaStreamEndCapture(cudaStream_t __stream, cudaGraph_t *__graph)
    OFFRAMP_PER_THREAD(cudaStreamEndCapture_ptsz);
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *__mode);
cudaError_t cudaStreamIsCapturing(cudaStream_t __stream, cudaStreamCaptureStatus *__status)
    OFFRAMP_PER_THREAD(cudaStreamIsCapturing_ptsz);
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t __stream, cudaStreamCaptureStatus *__status,
    unsigned long long *__id OFFRAMP_DEFAULT(0), cudaGraph_t *__graph OFFRAMP_DEFAULT(0),
    const cudaGraphNode_t **__frontier OFFRAMP_DEFAULT(0), size_t *__count OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaStreamGetCaptureInfo_ptsz);
cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t __stream,
    const cudaGraphNode_t *__nodes, size_t __count, unsigned int __flags OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(cudaStreamUpdateCaptureDependencies_ptsz);

/* Graphs */
cudaError_t cudaGraphCreate(cudaGraph_t *__graph, unsigned int __flags);
cudaError_t cudaGraphDestroy(cudaGraph_t __graph);
cudaError_t cudaGraphClone(cudaGraph_t *__clone, cudaGraph_t __original);
cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *__node, cudaGraphNode_t __original,
    cudaGraph_t __clone);
cudaError_t cudaGraphDestroyNode(cudaGraphNode_t __node);
cudaError_t cudaGraphNodeGetType(cudaGraphNode_t __node, cudaGraphNodeType *__sort);
cudaError_t cudaGraphGetNodes(cudaGraph_t __graph, cudaGraphNode_t *__nodes, size_t *__count);
cudaError_t cudaGraphGetRootNodes(cudaGraph_t __graph, cudaGraphNode_t *__nodes, size_t *__count);
cudaError_t cudaGraphGetEdges(cudaGraph_t __graph, cudaGraphNode_t *__from, cudaGraphNode_t *__to,
    size_t *__count);
cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t __node, cudaGraphNode_t *__nodes,
    size_t *__count);
cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t __node, cudaGraphNode_t *__nodes,
    size_t *__count);
cudaError_t cudaGraphAddDependencies(cudaGraph_t __graph, const cudaGraphNode_t *__from,
    const cudaGraphNode_t *__to, size_t __count);
cudaError_t cudaGraphRemoveDependencies(cudaGraph_t __graph, const cudaGraphNode_t *__from,
    const cudaGraphNode_t *__to, size_t __count);

/* Drawing a graph */
cudaError_t cudaGraphDebugDotPrint(cudaGraph_t __graph, const char *__path,
    unsigned int __flags OFFRAMP_DEFAULT(0));

/* Nodes */
cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
    const cudaGraphNode_t *__after, size_t __count, const cudaKernelNodeParams *__launch);
cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t __node,
    const cudaKernelNodeParams *__launch);
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t __executable, cudaGraphNode_t __node,
    const cudaKernelNodeParams *__launch);
cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
    const cudaGraphNode_t *__after, size_t __count, const cudaMemcpy3DParms *__copy);
cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t __node, const cudaMemcpy3DParms *__copy);
cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t __executable, cudaGraphNode_t __node,
    const cudaMemcpy3DParms *__copy);
cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *__node, cudaGraph_t __graph,
    const cudaGraphNode_t *__after, size_t __count, void *__target, const void *__source,
    size_t __bytes, cudaMemcpyKind __kind);
cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t __node, void *__target,
    const void *__source, size_t __bytes, cudaMemcpyKind __kind);
cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t __executable,
    cudaGraphNode_t __node, void *__target, const void *__source, size_t __bytes,
    cudaMemcpyKind __kind);
cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t *__node, cudaGraph_t __graph,
    const cudaGraphNode_t *__after, size_t __count, const void *__symbol, const void *__source,
    size_t __bytes, size_t __offset, cudaMemcpyKind __kind);
cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t __node, const void *__symbol,
    const void *__source, size_t __bytes, size_t __offset, cudaMemcpyKind __kind);
cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t __executable,
    cudaGraphNode_t __node, const void *__symbol, const void *__source, size_t __bytes,
    size_t __offset, cudaMemcpyKind __kind);
cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t *__node, cudaGraph_t __graph,
    const cudaGraphNode_t *__after, size_t __count, void *__target, const void *__symbol,
    size_t __bytes, size_t __offset, cudaMemcpyKind __kind);
cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t __node, void *__target,
    const void *__symbol, size_t __bytes, size_t __offset, cudaMemcpyKind __kind);
cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t __executable,
    cudaGraphNode_t __node, void *__target, const void *__symbol, size_t __bytes, size_t __offset,
    cudaMemcpyKind __kind);
cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
    const cudaGraphNode_t *__after, size_t __count, const cudaMemsetParams *__fill);
cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t __node, const cudaMemsetParams *__fill);
cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t __executable, cudaGraphNode_t __node,
    const cudaMemsetParams *__fill);
cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
    const cudaGraphNode_t *__after, size_t __count, const cudaHostNodeParams *__call);
cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t __node, const cudaHostNodeParams *__call);
cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t __executable, cudaGraphNode_t __node,
    const cudaHostNodeParams *__call);
cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
    const cudaGraphNode_t *__after, size_t __count, cudaEvent_t __event);
cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t __node, cudaEvent_t __event);
cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t __executable,
    cudaGraphNode_t __node, cudaEvent_t __event);
cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
    const cudaGraphNode_t *__after, size_t __count, cudaEvent_t __event);
cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t __node, cudaEvent_t __event);
cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t __executable,
    cudaGraphNode_t __node, cudaEvent_t __event);
cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
    const cudaGraphNode_t *__after, size_t __count);
cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
    const cudaGraphNode_t *__after, size_t __count, cudaGraph_t __child);
cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t __executable,
    cudaGraphNode_t __node, cudaGraph_t __child);
cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
    const cudaGraphNode_t *__after, size_t __count, cudaMemAllocNodeParams *__allocation);
cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t *__node, cudaGraph_t __graph,
    const cudaGraphNode_t *__after, size_t __count, void *__pointer);
cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t __node, cudaKernelNodeParams *__launch);
cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t __node, cudaMemcpy3DParms *__copy);
cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t __node, cudaMemsetParams *__fill);
cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t __node, cudaHostNodeParams *__call);
cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t __node, cudaGraph_t *__child);
cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t __node, cudaEvent_t *__event);
cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t __node, cudaEvent_t *__event);
cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t __node,
    cudaMemAllocNodeParams *__allocation);
cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t __node, void *__pointer);

/* Executable graphs */
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *__executable, cudaGraph_t __graph,
    unsigned long long __flags OFFRAMP_DEFAULT(0));
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *__executable, cudaGraph_t __graph,
    unsigned long long __flags OFFRAMP_DEFAULT(0));
cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *__executable, cudaGraph_t __graph,
    cudaGraphInstantiateParams *__wishes) OFFRAMP_PER_THREAD(cudaGraphInstantiateWithParams_ptsz);
cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t __executable, unsigned long long *__flags);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t __executable);
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t __executable, cudaGraph_t __graph,
    cudaGraphExecUpdateResultInfo *__info);
cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t __executable, cudaGraphNode_t __node,
    unsigned int __is_on);
cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t __executable, cudaGraphNode_t __node,
    unsigned int *__is_on);
cudaError_t cudaGraphUpload(cudaGraphExec_t __executable, cudaStream_t __stream)
    OFFRAMP_PER_THREAD(cudaGraphUpload_ptsz);
cudaError_t cudaGraphLaunch(cudaGraphExec_t __executable, cudaStream_t __stream)
    OFFRAMP_PER_THREAD(cudaGraphLaunch_ptsz);

/* These return cudaErrorNotSupported. */
cudaError_t cudaArrayGetMemoryRequirements(cudaArrayMemoryRequirements *, cudaArray_t, int);
cudaError_t cudaArrayGetPlane(cudaArray_t *, cudaArray_t, unsigned int);
cudaError_t cudaArrayGetSparseProperties(cudaArraySparseProperties *, cudaArray_t);
cudaError_t cudaMipmappedArrayGetMemoryRequirements(cudaArrayMemoryRequirements *, cudaMipmappedArray_t, int);
cudaError_t cudaMipmappedArrayGetSparseProperties(cudaArraySparseProperties *, cudaMipmappedArray_t);
cudaError_t cudaMemPoolExportToShareableHandle(void *, cudaMemPool_t, cudaMemAllocationHandleType, unsigned int);
cudaError_t cudaMemPoolImportFromShareableHandle(cudaMemPool_t *, void *, cudaMemAllocationHandleType, unsigned int);
cudaError_t cudaMemPoolExportPointer(cudaMemPoolPtrExportData *, void *);
cudaError_t cudaMemPoolImportPointer(void **, cudaMemPool_t, cudaMemPoolPtrExportData *);
cudaError_t cudaDeviceFlushGPUDirectRDMAWrites(cudaFlushGPUDirectRDMAWritesTarget, cudaFlushGPUDirectRDMAWritesScope);
cudaError_t cudaDeviceGetNvSciSyncAttributes(void *, int, int);
cudaError_t cudaImportExternalMemory(cudaExternalMemory_t *, const cudaExternalMemoryHandleDesc *);
cudaError_t cudaExternalMemoryGetMappedBuffer(void **, cudaExternalMemory_t, const cudaExternalMemoryBufferDesc *);
cudaError_t cudaExternalMemoryGetMappedMipmappedArray(cudaMipmappedArray_t *, cudaExternalMemory_t, const cudaExternalMemoryMipmappedArrayDesc *);
cudaError_t cudaDestroyExternalMemory(cudaExternalMemory_t);
cudaError_t cudaImportExternalSemaphore(cudaExternalSemaphore_t *, const cudaExternalSemaphoreHandleDesc *);
cudaError_t cudaSignalExternalSemaphoresAsync(const cudaExternalSemaphore_t *, const cudaExternalSemaphoreSignalParams *, unsigned int, cudaStream_t OFFRAMP_DEFAULT(0));
cudaError_t cudaWaitExternalSemaphoresAsync(const cudaExternalSemaphore_t *, const cudaExternalSemaphoreWaitParams *, unsigned int, cudaStream_t OFFRAMP_DEFAULT(0));
cudaError_t cudaDestroyExternalSemaphore(cudaExternalSemaphore_t);
cudaError_t cudaGraphAddExternalSemaphoresSignalNode(cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, const cudaExternalSemaphoreSignalNodeParams *);
cudaError_t cudaGraphAddExternalSemaphoresWaitNode(cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, size_t, const cudaExternalSemaphoreWaitNodeParams *);
cudaError_t cudaGraphExternalSemaphoresSignalNodeGetParams(cudaGraphNode_t, cudaExternalSemaphoreSignalNodeParams *);
cudaError_t cudaGraphExternalSemaphoresSignalNodeSetParams(cudaGraphNode_t, const cudaExternalSemaphoreSignalNodeParams *);
cudaError_t cudaGraphExternalSemaphoresWaitNodeGetParams(cudaGraphNode_t, cudaExternalSemaphoreWaitNodeParams *);
cudaError_t cudaGraphExternalSemaphoresWaitNodeSetParams(cudaGraphNode_t, const cudaExternalSemaphoreWaitNodeParams *);
cudaError_t cudaGraphExecExternalSemaphoresSignalNodeSetParams(cudaGraphExec_t, cudaGraphNode_t, const cudaExternalSemaphoreSignalNodeParams *);
cudaError_t cudaGraphExecExternalSemaphoresWaitNodeSetParams(cudaGraphExec_t, cudaGraphNode_t, const cudaExternalSemaphoreWaitNodeParams *);
cudaError_t cudaGraphicsMapResources(int, cudaGraphicsResource_t *, cudaStream_t OFFRAMP_DEFAULT(0));
cudaError_t cudaGraphicsUnmapResources(int, cudaGraphicsResource_t *, cudaStream_t OFFRAMP_DEFAULT(0));
cudaError_t cudaGraphicsResourceGetMappedMipmappedArray(cudaMipmappedArray_t *, cudaGraphicsResource_t);
cudaError_t cudaGraphicsResourceGetMappedPointer(void **, size_t *, cudaGraphicsResource_t);
cudaError_t cudaGraphicsResourceSetMapFlags(cudaGraphicsResource_t, unsigned int);
cudaError_t cudaGraphicsSubResourceGetMappedArray(cudaArray_t *, cudaGraphicsResource_t, unsigned int, unsigned int);
cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t);
cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t, cudaGraphNode_t);
cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t, cudaKernelNodeAttrID, cudaKernelNodeAttrValue *);
cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t, cudaKernelNodeAttrID, const cudaKernelNodeAttrValue *);
cudaError_t cudaUserObjectCreate(cudaUserObject_t *, void *, cudaHostFn_t, unsigned int, unsigned int);
cudaError_t cudaUserObjectRetain(cudaUserObject_t, unsigned int OFFRAMP_DEFAULT(1));
cudaError_t cudaUserObjectRelease(cudaUserObject_t, unsigned int OFFRAMP_DEFAULT(1));
cudaError_t cudaGraphRetainUserObject(cudaGraph_t, cudaUserObject_t, unsigned int OFFRAMP_DEFAULT(1), unsigned int OFFRAMP_DEFAULT(0));
cudaError_t cudaGraphReleaseUserObject(cudaGraph_t, cudaUserObject_t, unsigned int OFFRAMP_DEFAULT(1));
cudaError_t cudaMemRangeGetAttribute(void *, size_t, cudaMemRangeAttribute, const void *, size_t);
cudaError_t cudaMemRangeGetAttributes(void **, size_t *, cudaMemRangeAttribute **, size_t, const void *, size_t);
cudaError_t cudaLaunchCooperativeKernelMultiDevice(cudaLaunchParams *, unsigned int, unsigned int OFFRAMP_DEFAULT(0));
cudaError_t cudaGetExportTable(const void **, const cudaUUID_t *);

cudaChannelFormatDesc cudaCreateChannelDesc(int __x, int __y, int __z, int __w,
                                            cudaChannelFormatKind __kind);

/* The compiler turns <<<...>>> into a call of the first, and then of a stub that calls
 * cudaLaunchKernel or the second. */
unsigned int __cudaPushCallConfiguration(dim3 __grid, dim3 __block,
                                         size_t __shared_bytes OFFRAMP_DEFAULT(0),
                                         cudaStream_t __stream OFFRAMP_DEFAULT(0))
    OFFRAMP_PER_THREAD(__cudaPushCallConfiguration_ptsz);
cudaError_t cudaLaunchKernel_ptsz(const void *__kernel, dim3 __grid, dim3 __block,
                                  void **__arguments, size_t __shared_bytes, cudaStream_t __stream);

#ifdef __cplusplus
}
#endif

#undef OFFRAMP_DEFAULT
#undef OFFRAMP_PER_THREAD

#include "offramp/former_names.h"

#endif
