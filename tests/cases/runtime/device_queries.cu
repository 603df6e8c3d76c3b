// Properties, attributes, limits and hints agree with each other, and a reset restores them.

#include <cuda.h>

#include <cstring>

#include "check.h"

static_assert(sizeof(cudaDeviceProp) == 1032 && offsetof(cudaDeviceProp, major) == 360, "");
static_assert(offsetof(cudaDeviceProp, multiProcessorCount) == 388, "");

__managed__ int survivor = 11;
__device__ int counter = 5;
__global__ void bump() { survivor += ++counter; }

static int attribute(cudaDeviceAttr which) {
  int value = -1;
  CHECK(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

int main() {
  int number;
  CHECK(cudaGetDeviceCount(&number));
  ENSURE(number == 1);
  CHECK(cudaRuntimeGetVersion(&number));
  ENSURE(number == CUDART_VERSION && number == CUDA_VERSION);
  CHECK(cudaDriverGetVersion(&number));
  ENSURE(number == CUDART_VERSION);
  CHECK(cudaGetDevice(&number));
  CHECK(cudaSetDevice(number));
  EXPECT(cudaSetDevice(1), cudaErrorInvalidDevice);
  EXPECT(cudaGetDevice(nullptr), cudaErrorInvalidValue);
  EXPECT(cudaDeviceCanAccessPeer(&number, 0, 1), cudaErrorInvalidDevice);

  cudaDeviceProp device;
  EXPECT(cudaGetDeviceProperties(&device, 1), cudaErrorInvalidDevice);
  CHECK(cudaGetDeviceProperties(&device, 0));
  CHECK(cudaChooseDevice(&number, &device));
  ENSURE(number == 0 && strlen(device.name) > 0 && device.major >= 7);
  ENSURE(device.warpSize == 32 && device.maxThreadsPerBlock == 1024 && device.clockRate > 0);
  ENSURE(attribute(cudaDevAttrMultiProcessorCount) == device.multiProcessorCount);
  ENSURE(attribute(cudaDevAttrMaxBlockDimZ) == 64 && attribute(cudaDevAttrMaxGridDimY) == 65535);
  ENSURE(attribute(cudaDevAttrMaxSharedMemoryPerBlock) == 48 << 10);
  ENSURE(attribute(cudaDevAttrMemoryPoolsSupported) == 1);
  ENSURE(attribute(cudaDevAttrIpcEventSupport) == 1 && attribute(cudaDevAttrClusterLaunch) == 0);
  EXPECT(cudaDeviceGetAttribute(&number, (cudaDeviceAttr)0, 0), cudaErrorInvalidValue);

  size_t free_bytes, total, limit, first_limit;
  CHECK(cudaMemGetInfo(&free_bytes, &total));
  ENSURE(free_bytes > 0 && free_bytes <= total && total == device.totalGlobalMem);
  CHECK(cudaDeviceGetLimit(&first_limit, cudaLimitStackSize));
  for (cudaLimit which : {cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize}) {
    CHECK(cudaDeviceSetLimit(which, 65536));
    CHECK(cudaDeviceGetLimit(&limit, which));
    ENSURE(limit == 65536);
  }
  EXPECT(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 2), cudaErrorUnsupportedLimit);

  unsigned flags;
  cudaFuncCache cache;
  cudaSharedMemConfig banks;
  EXPECT(cudaSetDeviceFlags(cudaDeviceScheduleMask), cudaErrorInvalidValue);
  CHECK(cudaSetDeviceFlags(cudaDeviceScheduleYield));
  CHECK(cudaGetDeviceFlags(&flags));
  CHECK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  CHECK(cudaDeviceGetCacheConfig(&cache));
  CHECK(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
  CHECK(cudaDeviceGetSharedMemConfig(&banks));
  ENSURE(flags == (cudaDeviceScheduleYield | cudaDeviceMapHost) && cache == cudaFuncCachePreferL1);
  ENSURE(banks == cudaSharedMemBankSizeEightByte);

  ENSURE(!strcmp(cudaGetErrorString(cudaSuccess), "no error") && cudaErrorIllegalAddress == 700);
  ENSURE(!strcmp(cudaGetErrorName((cudaError_t)998), "unrecognized error code"));

  for (int round = 0; round < 2; round++) {
    cudaStream_t stream;
    int *memory = zeroed<int>();
    CHECK(cudaStreamCreate(&stream));
    bump<<<1, 1>>>();
    CHECK(cudaThreadSynchronize());
    ENSURE(survivor == 17);
    CHECK(round ? cudaThreadExit() : cudaDeviceReset());
    ENSURE(survivor == 11);
    EXPECT(cudaStreamQuery(stream), cudaErrorInvalidResourceHandle);
    EXPECT(cudaFree(memory), cudaErrorInvalidValue);
  }
  CHECK(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
  ENSURE(limit == first_limit);
}
