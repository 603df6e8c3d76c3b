// Launch limits, kernel attributes and occupancy, and launches inside another's arguments.

#include "check.h"

__global__ void append(long *number, int digit) { *number = *number * 10 + digit + blockDim.x - 1; }
__global__ void count(int *blocks) { atomicAdd(blocks, threadIdx.x == 0); }

__global__ void __launch_bounds__(128) roomy(int *out, int last) {
  __shared__ int fixed[256];
  extern __shared__ int extra[];
  fixed[threadIdx.x] = 2;
  extra[last] = 3;
  __syncthreads();
  *out = fixed[blockDim.x - 1] * extra[last];
}

static void not_a_kernel() {}

// Each level's configuration is pending while the next is worked out.
static long *nest(long *number, int depth) {
  if (depth > 0) append<<<1, 1>>>(nest(number, depth - 1), depth);
  return number;
}

int main() {
  long *number = zeroed<long>();
  ENSURE(fetch(nest(number, 9)) == 123456789);

  int *out = zeroed<int>();
  REFUSED(cudaErrorInvalidConfiguration, count<<<dim3(1, 1, 65536), 1>>>(out));
  REFUSED(cudaErrorInvalidConfiguration, count<<<1, dim3(32, 33)>>>(out));
  REFUSED(cudaErrorInvalidConfiguration, count<<<1, dim3(1, 0)>>>(out));
  REFUSED(cudaErrorInvalidResourceHandle, count<<<1, 1, 0, (cudaStream_t)out>>>(out));
  REFUSED(cudaErrorInvalidValue, roomy<<<1, 129, 4>>>(out, 0));
  REFUSED(cudaErrorInvalidValue, roomy<<<1, 1, 48 << 10>>>(out, 0));
  void *arguments[] = {&out};
  EXPECT(cudaLaunchKernel(not_a_kernel, 1, 1, arguments), cudaErrorInvalidDeviceFunction);
  EXPECT(cudaLaunchKernel(count, 1, 1, nullptr), cudaErrorInvalidValue);
  CHECK(cudaLaunchKernel(count, dim3(2, 1, 3), 64, arguments));
  ENSURE(fetch(out) == 6);

  int blocks, grid, block;
  cudaDeviceProp device;
  CHECK(cudaGetDeviceProperties(&device, 0));
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 1000, 0));
  ENSURE(blocks == device.maxThreadsPerMultiProcessor / 1024);
  CHECK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, count));
  ENSURE(block == 1024 && grid == blocks * device.multiProcessorCount);
  EXPECT(cudaLaunchCooperativeKernel(count, grid + 1, block, arguments),
         cudaErrorCooperativeLaunchTooLarge);
  CHECK(cudaLaunchCooperativeKernel(count, grid, block, arguments));
  ENSURE(fetch(out) == 6 + grid);

  cudaFuncAttributes attributes;
  CHECK(cudaFuncGetAttributes(&attributes, roomy));
  ENSURE(attributes.maxThreadsPerBlock == 128 && attributes.sharedSizeBytes == 1024);
  ENSURE(attributes.maxDynamicSharedSizeBytes == 47 << 10);
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, roomy, 32, 31 << 10, 0));
  ENSURE(blocks == int(device.sharedMemPerMultiprocessor / ((32 << 10) + device.reservedSharedMemPerBlock)));
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, roomy, 129, 0));
  ENSURE(blocks == 0);

  int most = device.sharedMemPerBlockOptin - 1024;
  EXPECT(cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, most + 1),
         cudaErrorInvalidValue);
  CHECK(cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
  CHECK(cudaFuncSetAttribute(roomy, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  CHECK(cudaFuncSetCacheConfig(roomy, cudaFuncCachePreferShared));
  CHECK(cudaFuncSetSharedMemConfig(roomy, cudaSharedMemBankSizeFourByte));
  CHECK(cudaFuncGetAttributes(&attributes, roomy));
  ENSURE(attributes.maxDynamicSharedSizeBytes == most && attributes.preferredShmemCarveout == 50);
  roomy<<<1, 1, most>>>(out, most / 4 - 1);
  ENSURE(fetch(out) == 6);
}
