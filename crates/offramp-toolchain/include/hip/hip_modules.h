/* HIP's modules and contexts. Generated from crates/offramp-capi. */
#pragma once

#include "../cuda_runtime_api.h"

typedef struct CUmod_st *hipModule_t;
typedef struct CUctx_st *hipCtx_t;

/* The keys of a launch's last argument. */
#define HIP_LAUNCH_PARAM_END ((void *)0)
#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define OFFRAMP_PER_THREAD(__symbol) __asm__(#__symbol)
#else
#define OFFRAMP_PER_THREAD(__symbol)
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hipFunction_attribute {
  HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
  HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
  HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES = 2,
  HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
  HIP_FUNC_ATTRIBUTE_NUM_REGS = 4,
  HIP_FUNC_ATTRIBUTE_PTX_VERSION = 5,
  HIP_FUNC_ATTRIBUTE_BINARY_VERSION = 6,
  HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA = 7,
  HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
  HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9,
  HIP_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET = 10,
  HIP_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH = 11,
  HIP_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT = 12,
  HIP_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH = 13,
  HIP_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14,
  HIP_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE = 15,
  HIP_FUNC_ATTRIBUTE_MAX = 16,
} hipFunction_attribute;

typedef enum hipJitOption {
  hipJitOptionMaxRegisters = 0,
  hipJitOptionThreadsPerBlock = 1,
  hipJitOptionWallTime = 2,
  hipJitOptionInfoLogBuffer = 3,
  hipJitOptionInfoLogBufferSizeBytes = 4,
  hipJitOptionErrorLogBuffer = 5,
  hipJitOptionErrorLogBufferSizeBytes = 6,
  hipJitOptionOptimizationLevel = 7,
  hipJitOptionTargetFromCucontext = 8,
  hipJitOptionTarget = 9,
  hipJitOptionFallbackStrategy = 10,
  hipJitOptionGenerateDebugInfo = 11,
  hipJitOptionLogVerbose = 12,
  hipJitOptionGenerateLineInfo = 13,
  hipJitOptionCacheMode = 14,
  hipJitOptionNewSm3xOpt = 15,
  hipJitOptionFastCompile = 16,
  hipJitOptionGlobalSymbolNames = 17,
  hipJitOptionGlobalSymbolAddresses = 18,
  hipJitOptionGlobalSymbolCount = 19,
  hipJitOptionLto = 20,
  hipJitOptionFtz = 21,
  hipJitOptionPrecDiv = 22,
  hipJitOptionPrecSqrt = 23,
  hipJitOptionFma = 24,
  hipJitOptionReferencedKernelNames = 25,
  hipJitOptionReferencedKernelCount = 26,
  hipJitOptionReferencedVariableNames = 27,
  hipJitOptionReferencedVariableCount = 28,
  hipJitOptionOptimizeUnusedDeviceVariables = 29,
  hipJitOptionPositionIndependentCode = 30,
  hipJitOptionMinCtaPerSm = 31,
  hipJitOptionMaxThreadsPerBlock = 32,
  hipJitOptionOverrideDirectiveValues = 33,
} hipJitOption;

/* The calls */
cudaError_t hipModuleLoad(hipModule_t *__module, const char *__path);
cudaError_t hipModuleLoadData(hipModule_t *__module, const void *__image);
cudaError_t hipModuleLoadDataEx(hipModule_t *__module, const void *__image, unsigned int __count,
    const hipJitOption *__options, void **__values);
cudaError_t hipModuleUnload(hipModule_t __module);
cudaError_t hipModuleGetFunction(cudaFunction_t *__function, hipModule_t __module,
    const char *__name);
cudaError_t hipModuleGetGlobal(void **__address, size_t *__bytes, hipModule_t __module,
    const char *__name);
cudaError_t hipModuleLaunchKernel(cudaFunction_t __function, unsigned int __grid_x,
    unsigned int __grid_y, unsigned int __grid_z, unsigned int __block_x, unsigned int __block_y,
    unsigned int __block_z, unsigned int __shared_bytes, cudaStream_t __stream, void **__arguments,
    void **__extra) OFFRAMP_PER_THREAD(hipModuleLaunchKernel_spt);
cudaError_t hipModuleLaunchCooperativeKernel(cudaFunction_t __function, unsigned int __grid_x,
    unsigned int __grid_y, unsigned int __grid_z, unsigned int __block_x, unsigned int __block_y,
    unsigned int __block_z, unsigned int __shared_bytes, cudaStream_t __stream, void **__arguments)
    OFFRAMP_PER_THREAD(hipModuleLaunchCooperativeKernel_spt);
cudaError_t hipFuncGetAttribute(int *__value, hipFunction_attribute __attr,
    cudaFunction_t __function);
cudaError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *__blocks,
    cudaFunction_t __function, int __threads, size_t __shared_bytes);
cudaError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *__blocks,
    cudaFunction_t __function, int __threads, size_t __shared_bytes, unsigned int __flags);
cudaError_t hipCtxCreate(hipCtx_t *__context, unsigned int __flags, int __device);
cudaError_t hipCtxDestroy(hipCtx_t __context);
cudaError_t hipCtxPushCurrent(hipCtx_t __context);
cudaError_t hipCtxPopCurrent(hipCtx_t *__context);
cudaError_t hipCtxSetCurrent(hipCtx_t __context);
cudaError_t hipCtxGetCurrent(hipCtx_t *__context);
cudaError_t hipCtxGetDevice(int *__device);
cudaError_t hipCtxGetFlags(unsigned int *__flags);
cudaError_t hipCtxSynchronize(void);
cudaError_t hipCtxGetCacheConfig(cudaFuncCache *__config);
cudaError_t hipCtxSetCacheConfig(cudaFuncCache __config);
cudaError_t hipCtxGetSharedMemConfig(cudaSharedMemConfig *__config);
cudaError_t hipCtxSetSharedMemConfig(cudaSharedMemConfig __config);
cudaError_t hipCtxEnablePeerAccess(hipCtx_t __peer, unsigned int __flags);
cudaError_t hipCtxDisablePeerAccess(hipCtx_t __peer);
cudaError_t hipDevicePrimaryCtxRetain(hipCtx_t *__context, int __device);
cudaError_t hipDevicePrimaryCtxRelease(int __device);
cudaError_t hipDevicePrimaryCtxReset(int __device);
cudaError_t hipDevicePrimaryCtxSetFlags(int __device, unsigned int __flags);
cudaError_t hipDevicePrimaryCtxGetState(int __device, unsigned int *__flags, int *__is_active);
cudaError_t hipDeviceGetUuid(cudaUUID_t *__uuid, int __device);
cudaError_t hipCtxGetApiVersion(hipCtx_t __context, int *__version);
cudaError_t hipModuleOccupancyMaxPotentialBlockSize(int *__blocks, int *__threads,
    cudaFunction_t __function, size_t __shared_bytes, int __limit);
cudaError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int *__blocks, int *__threads,
    cudaFunction_t __function, size_t __shared_bytes, int __limit, unsigned int __flags);

#ifdef __cplusplus
}
#endif
#undef OFFRAMP_PER_THREAD
