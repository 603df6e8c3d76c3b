// Describes each GPU, and fails if there is none that works.
#include <cstdio>

int main() {
  int count;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return 1;
  for (int number = 0; number < count; number++) {
    cudaDeviceProp device;
    if (cudaGetDeviceProperties(&device, number) != cudaSuccess) return 1;
    printf("%s: compute capability %d.%d, %d multiprocessors, %zu MiB\n", device.name, device.major,
           device.minor, device.multiProcessorCount, device.totalGlobalMem >> 20);
  }
  cudaError_t started = cudaFree(nullptr);
  if (started != cudaSuccess) fprintf(stderr, "the GPU did not start: %s\n", cudaGetErrorName(started));
  return started != cudaSuccess;
}
