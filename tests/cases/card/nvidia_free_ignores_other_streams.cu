// Freeing memory on one stream does not wait for a kernel on another, and the memory comes back once
// the device is idle.
// stdout: the other kernel was released: 1
// stdout: the memory came back: 1
#include <cstdio>

__global__ void wait_for(volatile int *flags) {
  for (long long start = clock64(); !flags[0] && clock64() - start < 10000000000;) __nanosleep(100000);
  flags[1] = flags[0];
}

int main() {
  const size_t bytes = 256 << 20;
  size_t with_it, without, total;
  int *flags;
  void *block;
  cudaStream_t first, other;
  cudaMallocHost(&flags, 2 * sizeof(int));
  flags[0] = flags[1] = 0;
  cudaStreamCreate(&first);
  cudaStreamCreate(&other);
  cudaMalloc(&block, bytes);
  wait_for<<<1, 1, 0, other>>>(flags);
  cudaMemGetInfo(&with_it, &total);
  cudaFreeAsync(block, first);
  cudaStreamSynchronize(first);
  *(volatile int *)flags = 1;
  cudaDeviceSynchronize();
  cudaMemGetInfo(&without, &total);
  printf("the other kernel was released: %d\n", flags[1]);
  printf("the memory came back: %d\n", without > with_it + bytes / 2);
}
