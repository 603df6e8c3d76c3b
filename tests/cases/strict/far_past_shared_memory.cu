// How far a block's shared memory reaches depends on its own launch, not on an earlier, larger one.
// stdout: 0 bytes, element 0: cudaErrorIllegalAddress
// stdout: 1024 bytes, element 255: cudaSuccess
// stdout: 1024 bytes, element 2048: cudaErrorIllegalAddress
// stdout: 40000 bytes, element 9999: cudaSuccess
// stdout: 40000 bytes, element 12000: cudaErrorIllegalAddress
// cpu-stderr: an `extern __shared__` array needs its size in <<<grid, block, bytes>>>
#include <cstdio>

__global__ void touch(int index) {
  extern __shared__ volatile int tile[];
  tile[index] = 1;
}

int main() {
  const int trials[][2] = {{0, 0}, {1024, 255}, {1024, 2048}, {40000, 9999}, {40000, 12000}};
  for (auto [bytes, index] : trials) {
    touch<<<64, 32, 48 << 10>>>(12000);
    touch<<<1, 32, bytes>>>(index);
    printf("%d bytes, element %d: %s\n", bytes, index, cudaGetErrorName(cudaDeviceSynchronize()));
    cudaDeviceReset();
  }
}
