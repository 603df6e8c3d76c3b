// Launch attributes, hints, former names, the bus address, and calls that must refuse.

#include <cuda_profiler_api.h>

#include <cstring>

#include "check.h"

__global__ void store(double *place, double value) { *place = value * gridDim.x; }

int main() {
  double *place = zeroed<double>();
  cudaLaunchAttribute attribute = {cudaLaunchAttributeCooperative};
  attribute.val.cooperative = 1;
  cudaLaunchConfig_t config = {2, 1, 0, 0, &attribute, 1};
  CHECK(cudaProfilerStart());
  CHECK(cudaLaunchKernelEx(&config, store, place, 21));
  CHECK(cudaProfilerStop());
  ENSURE(fetch(place) == 42);
  config.gridDim = 1 << 20;
  EXPECT(cudaLaunchKernelEx(&config, store, place, 0), cudaErrorCooperativeLaunchTooLarge);
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {2, 1, 1};
  EXPECT(cudaLaunchKernelEx(&config, store, place, 0), cudaErrorNotSupported);
  EXPECT(cudaLaunchKernelEx(nullptr, store, place, 0), cudaErrorInvalidValue);

  size_t bytes;
  int blocks, device = -1;
  CHECK(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, store, 4, 32));
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, store, 32, bytes));
  ENSURE(blocks == 4);
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, store, 32, bytes + 1));
  ENSURE(blocks == 3);

  cudaStreamAttrValue hint = {};
  CHECK(cudaStreamSetAttribute(0, cudaStreamAttributeAccessPolicyWindow, &hint));
  hint.accessPolicyWindow.num_bytes = 1;
  EXPECT(cudaStreamSetAttribute(0, cudaStreamAttributeAccessPolicyWindow, &hint),
         cudaErrorInvalidValue);
  CHECK(cudaThreadSetLimit(cudaLimitPrintfFifoSize, 4096));
  CHECK(cudaDeviceGetLimit(&bytes, cudaLimitPrintfFifoSize));
  ENSURE(bytes == 4096);

  char address[13], start[4] = {1, 1, 1, 1};
  CHECK(cudaDeviceGetPCIBusId(address, sizeof address, 0));
  CHECK(cudaDeviceGetPCIBusId(start, 3, 0));
  CHECK(cudaDeviceGetByPCIBusId(&device, address));
  ENSURE(device == 0 && strlen(address) == 12 && strlen(start) == 2 && start[3] == 1);
  EXPECT(cudaDeviceGetByPCIBusId(&device, "0000:7f:00.0"), cudaErrorInvalidDevice);

  cudaIpcMemHandle_t handle;
  cudaEvent_t event;
  EXPECT(cudaIpcGetMemHandle(&handle, &handle), cudaErrorInvalidValue);
  EXPECT(cudaEventCreate(&event, cudaEventInterprocess), cudaErrorInvalidValue);
  EXPECT(cudaDestroyExternalMemory(nullptr), cudaErrorNotSupported);
  ENSURE(!strcmp(cudaGetErrorName((cudaError_t)906), "cudaErrorStreamCaptureImplicit"));
}
