/* The occupancy calculator, which needs no device: only the numbers of one, and of a kernel. */
#pragma once

#define __CUDA_OCCUPANCY_H__

#include <limits.h>
#include <stddef.h>

typedef enum cudaOccError_enum {
    CUDA_OCC_SUCCESS,
    CUDA_OCC_ERROR_INVALID_INPUT,
    CUDA_OCC_ERROR_UNKNOWN_DEVICE
} cudaOccError;

typedef enum cudaOccLimitingFactor_enum {
    OCC_LIMIT_WARPS = 1,
    OCC_LIMIT_REGISTERS = 2,
    OCC_LIMIT_SHARED_MEMORY = 4,
    OCC_LIMIT_BLOCKS = 8,
    OCC_LIMIT_BARRIERS = 16
} cudaOccLimitingFactor;

/* These two and cudaOccDeviceState are accepted, and change no answer. */
typedef enum cudaOccPartitionedGCConfig_enum {
    PARTITIONED_GC_OFF,
    PARTITIONED_GC_ON,
    PARTITIONED_GC_ON_STRICT
} cudaOccPartitionedGCConfig;

typedef enum cudaOccCacheConfig_enum {
    CACHE_PREFER_NONE,
    CACHE_PREFER_SHARED,
    CACHE_PREFER_L1,
    CACHE_PREFER_EQUAL
} cudaOccCacheConfig;

typedef enum cudaOccCarveoutConfig_enum {
    SHAREDMEM_CARVEOUT_DEFAULT = -1,
    SHAREDMEM_CARVEOUT_MAX_L1 = 0,
    SHAREDMEM_CARVEOUT_HALF = 50,
    SHAREDMEM_CARVEOUT_MAX_SHARED = 100
} cudaOccCarveoutConfig;

typedef enum cudaOccFuncShmemConfig_enum {
    FUNC_SHMEM_LIMIT_DEFAULT,
    FUNC_SHMEM_LIMIT_OPTIN
} cudaOccFuncShmemConfig;

typedef struct cudaOccDeviceProp {
    int computeMajor, computeMinor, maxThreadsPerBlock, maxThreadsPerMultiprocessor;
    int regsPerBlock, regsPerMultiprocessor, warpSize;
    size_t sharedMemPerBlock, sharedMemPerMultiprocessor;
    int numSms;
    size_t sharedMemPerBlockOptin, reservedSharedMemPerBlock;
#ifdef __cplusplus
    cudaOccDeviceProp() { __builtin_memset((void *)this, 0, sizeof *this); }
    /* From a cudaDeviceProp. */
    template <class _Properties>
    cudaOccDeviceProp(const _Properties &__it)
        : computeMajor(__it.major),
          computeMinor(__it.minor),
          maxThreadsPerBlock(__it.maxThreadsPerBlock),
          maxThreadsPerMultiprocessor(__it.maxThreadsPerMultiProcessor),
          regsPerBlock(__it.regsPerBlock),
          regsPerMultiprocessor(__it.regsPerMultiprocessor),
          warpSize(__it.warpSize),
          sharedMemPerBlock(__it.sharedMemPerBlock),
          sharedMemPerMultiprocessor(__it.sharedMemPerMultiprocessor),
          numSms(__it.multiProcessorCount),
          sharedMemPerBlockOptin(__it.sharedMemPerBlockOptin),
          reservedSharedMemPerBlock(__it.reservedSharedMemPerBlock) {}
#endif
} cudaOccDeviceProp;

typedef struct cudaOccFuncAttributes {
    int maxThreadsPerBlock, numRegs;
    size_t sharedSizeBytes;
    cudaOccPartitionedGCConfig partitionedGCConfig;
    cudaOccFuncShmemConfig shmemLimitConfig;
    size_t maxDynamicSharedSizeBytes;
    int numBlockBarriers;
#ifdef __cplusplus
    cudaOccFuncAttributes() { __builtin_memset((void *)this, 0, sizeof *this); }
    /* From a cudaFuncAttributes. */
    template <class _Attributes>
    cudaOccFuncAttributes(const _Attributes &__it)
        : maxThreadsPerBlock(__it.maxThreadsPerBlock),
          numRegs(__it.numRegs),
          sharedSizeBytes(__it.sharedSizeBytes),
          partitionedGCConfig(PARTITIONED_GC_OFF),
          shmemLimitConfig(FUNC_SHMEM_LIMIT_OPTIN),
          maxDynamicSharedSizeBytes(__it.maxDynamicSharedSizeBytes),
          numBlockBarriers(1) {}
#endif
} cudaOccFuncAttributes;

typedef struct cudaOccDeviceState {
    cudaOccCacheConfig cacheConfig;
    int carveoutConfig;
#ifdef __cplusplus
    cudaOccDeviceState() : cacheConfig(CACHE_PREFER_NONE), carveoutConfig(SHAREDMEM_CARVEOUT_DEFAULT) {}
#endif
} cudaOccDeviceState;

typedef struct cudaOccResult {
    int activeBlocksPerMultiprocessor;
    unsigned limitingFactors;
    int blockLimitRegs, blockLimitSharedMem, blockLimitWarps, blockLimitBlocks, blockLimitBarriers;
    int allocatedRegistersPerBlock;
    size_t allocatedSharedMemPerBlock;
    cudaOccPartitionedGCConfig partitionedGCConfig;
} cudaOccResult;

/* Programs call these two too. */
static __inline__ int __occDivideRoundUp(int __x, int __unit) { return (__x + __unit - 1) / __unit; }
static __inline__ size_t __occRoundUp(size_t __x, size_t __unit) {
    return (__x + __unit - 1) / __unit * __unit;
}

static __inline__ cudaOccError cudaOccSMemAllocationGranularity(int *__bytes, const cudaOccDeviceProp *__device) {
    if (__device->computeMajor < 5) return CUDA_OCC_ERROR_UNKNOWN_DEVICE;
    *__bytes = __device->computeMajor < 8 ? 256 : 128;
    return CUDA_OCC_SUCCESS;
}

static __inline__ cudaOccError cudaOccMaxActiveBlocksPerMultiprocessor(
    cudaOccResult *__result, const cudaOccDeviceProp *__device, const cudaOccFuncAttributes *__kernel,
    const cudaOccDeviceState *__state, int __threads, size_t __dynamic_bytes) {
    int __capability, __unit, __warps, __per_warp, __least, __index, __limits[4];
    size_t __shared, __allowed;
    if (!__result || !__device || !__kernel || !__state || __threads <= 0 || __device->warpSize <= 0 ||
        __kernel->numRegs < 0) {
        return CUDA_OCC_ERROR_INVALID_INPUT;
    }
    __capability = 10 * __device->computeMajor + __device->computeMinor;
    if (cudaOccSMemAllocationGranularity(&__unit, __device)) return CUDA_OCC_ERROR_UNKNOWN_DEVICE;

    __warps = __occDivideRoundUp(__threads, __device->warpSize);
    __limits[0] = __threads > __device->maxThreadsPerBlock
                      ? 0
                      : __device->maxThreadsPerMultiprocessor / __device->warpSize / __warps;

    /* A warp gets registers by the 256, from one quarter of a multiprocessor. */
    __per_warp = (int)__occRoundUp((size_t)(__kernel->numRegs * __device->warpSize), 256);
    __limits[1] = __per_warp ? __device->regsPerMultiprocessor / 4 / __per_warp * 4 / __warps : INT_MAX;
    if (__per_warp * (int)__occRoundUp((size_t)__warps, 4) > __device->regsPerBlock) __limits[1] = 0;

    __allowed = __kernel->shmemLimitConfig == FUNC_SHMEM_LIMIT_OPTIN
                    ? __kernel->sharedSizeBytes + __kernel->maxDynamicSharedSizeBytes
                    : __device->sharedMemPerBlock;
    __shared = __kernel->sharedSizeBytes + __dynamic_bytes;
    __limits[2] = __shared > __allowed ? 0 : INT_MAX;
    __shared = __occRoundUp(__shared + __device->reservedSharedMemPerBlock, (size_t)__unit);
    if (__limits[2] && __shared) __limits[2] = (int)(__device->sharedMemPerMultiprocessor / __shared);

    __limits[3] = __capability == 75 || __capability == 86 || __capability == 87 ? 16
                  : __capability == 89 || __capability >= 110                    ? 24
                                                                                 : 32;

    for (__least = INT_MAX, __index = 0; __index < 4; __index++)
        if (__limits[__index] < __least) __least = __limits[__index];
    for (__result->limitingFactors = 0, __index = 0; __index < 4; __index++)
        if (__limits[__index] == __least) __result->limitingFactors |= 1u << __index;
    __result->activeBlocksPerMultiprocessor = __least;
    __result->blockLimitWarps = __limits[0];
    __result->blockLimitRegs = __limits[1];
    __result->blockLimitSharedMem = __limits[2];
    __result->blockLimitBlocks = __limits[3];
    __result->blockLimitBarriers = INT_MAX;
    __result->allocatedRegistersPerBlock = __per_warp * __warps;
    __result->allocatedSharedMemPerBlock = __shared;
    __result->partitionedGCConfig = PARTITIONED_GC_OFF;
    return CUDA_OCC_SUCCESS;
}

/* The body of the search for the largest block that keeps the most threads resident. */
#define __OFFRAMP_BEST_BLOCK(__dynamic_bytes)                                                     \
    int __most, __tried, __best = 0;                                                              \
    if (!__grid || !__block || !__device || !__kernel || __device->warpSize <= 0) {               \
        return CUDA_OCC_ERROR_INVALID_INPUT;                                                      \
    }                                                                                             \
    __most = __kernel->maxThreadsPerBlock < __device->maxThreadsPerBlock                          \
                 ? __kernel->maxThreadsPerBlock                                                   \
                 : __device->maxThreadsPerBlock;                                                  \
    *__grid = *__block = 0;                                                                       \
    for (__tried = __most; __tried > 0; __tried = (__tried - 1) / __device->warpSize * __device->warpSize) { \
        cudaOccResult __result;                                                                   \
        const cudaOccError __status = cudaOccMaxActiveBlocksPerMultiprocessor(                    \
            &__result, __device, __kernel, __state, __tried, __dynamic_bytes);                    \
        if (__status != CUDA_OCC_SUCCESS) return __status;                                        \
        if (__tried * __result.activeBlocksPerMultiprocessor > __best) {                          \
            __best = __tried * __result.activeBlocksPerMultiprocessor;                            \
            *__grid = __result.activeBlocksPerMultiprocessor * __device->numSms;                  \
            *__block = __tried;                                                                   \
        }                                                                                         \
    }                                                                                             \
    return CUDA_OCC_SUCCESS;

static __inline__ cudaOccError cudaOccMaxPotentialOccupancyBlockSize(
    int *__grid, int *__block, const cudaOccDeviceProp *__device, const cudaOccFuncAttributes *__kernel,
    const cudaOccDeviceState *__state, size_t (*__bytes_for)(int), size_t __bytes) {
    __OFFRAMP_BEST_BLOCK(__bytes_for ? __bytes_for(__tried) : __bytes)
}

#ifdef __cplusplus
static inline cudaOccError cudaOccMaxPotentialOccupancyBlockSize(
    int *__grid, int *__block, const cudaOccDeviceProp *__device, const cudaOccFuncAttributes *__kernel,
    const cudaOccDeviceState *__state, size_t __bytes = 0) {
    return cudaOccMaxPotentialOccupancyBlockSize(__grid, __block, __device, __kernel, __state, NULL, __bytes);
}

template <class _Function>
cudaOccError cudaOccMaxPotentialOccupancyBlockSizeVariableSMem(
    int *__grid, int *__block, const cudaOccDeviceProp *__device, const cudaOccFuncAttributes *__kernel,
    const cudaOccDeviceState *__state, _Function __bytes_for) {
    __OFFRAMP_BEST_BLOCK(__bytes_for(__tried))
}
#endif

#undef __OFFRAMP_BEST_BLOCK
