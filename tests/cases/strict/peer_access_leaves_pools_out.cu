// Peer access does not reach the memory of a pool. On a GPU offramp does not keep the two apart.
// env: OFFRAMP_DEVICE=cpu
// env: OFFRAMP_CPU_DEVICES=2
// stdout: cudaSuccess, then cudaErrorIllegalAddress
#include <cstdio>

__global__ void set(int *value) { *value = 1; }

int main() {
  int *pooled;
  cudaMallocAsync(&pooled, sizeof(int), 0);
  cudaDeviceSynchronize();
  cudaSetDevice(1);
  const cudaError_t enabled = cudaDeviceEnablePeerAccess(0, 0);
  set<<<1, 1>>>(pooled);
  printf("%s, then %s\n", cudaGetErrorName(enabled), cudaGetErrorName(cudaDeviceSynchronize()));
}
