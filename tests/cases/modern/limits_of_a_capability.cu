// A program built for 8.6 sees that card's limits, and the occupancy calculator agrees with the runtime.
// run: -arch=sm_86
// env: OFFRAMP_DEVICE=cpu
#include <cuda_occupancy.h>

#include "../runtime/check.h"

__global__ void touch(int *out, int last) {
  extern __shared__ int words[];
  words[last] = 7;
  *out = words[last];
}

int main() {
  cudaDeviceProp device;
  CHECK(cudaGetDeviceProperties(&device, 0));
  ENSURE(device.major == 8 && device.minor == 6 && device.maxThreadsPerMultiProcessor == 1536);
  ENSURE(device.sharedMemPerBlockOptin == 99 << 10 && device.sharedMemPerMultiprocessor == 100 << 10);
  int *out, blocks, grid, block;
  CHECK(cudaMalloc(&out, sizeof *out));
  REFUSED(cudaErrorInvalidValue, touch<<<1, 1, 99 << 10>>>(out, 0));
  EXPECT(cudaFuncSetAttribute(touch, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10), cudaErrorInvalidValue);
  CHECK(cudaFuncSetAttribute(touch, cudaFuncAttributeMaxDynamicSharedMemorySize, 99 << 10));
  touch<<<1, 1, 99 << 10>>>(out, (99 << 8) - 1);
  ENSURE(fetch(out) == 7);

  cudaFuncAttributes attributes;
  CHECK(cudaFuncGetAttributes(&attributes, touch));
  const cudaOccDeviceProp limits(device);
  const cudaOccFuncAttributes needs(attributes);
  const cudaOccDeviceState state;
  const int cases[][3] = {{32, 0, 16}, {256, 0, 6}, {64, 25 << 10, 3}};
  for (auto [threads, bytes, wanted] : cases) {
    cudaOccResult result;
    ENSURE(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &limits, &needs, &state, threads, bytes) == CUDA_OCC_SUCCESS);
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, touch, threads, bytes));
    ENSURE(blocks == wanted && result.activeBlocksPerMultiprocessor == wanted);
  }
  ENSURE(cudaOccMaxPotentialOccupancyBlockSize(&grid, &block, &limits, &needs, &state) == CUDA_OCC_SUCCESS);
  ENSURE(block == 768 && grid == 2 * device.multiProcessorCount);
}
