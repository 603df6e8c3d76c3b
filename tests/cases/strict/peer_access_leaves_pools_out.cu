// Peer access does not reach the memory of a pool, and access to a pool reaches nothing else. On a
// GPU offramp does not keep the two apart.
// env: OFFRAMP_DEVICE=cpu
// env: OFFRAMP_CPU_DEVICES=2
// stdout: cudaSuccess, then cudaErrorIllegalAddress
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

  cudaDeviceReset();
  int *plain;
  cudaMemPool_t pool;
  cudaSetDevice(0);
  cudaMalloc(&plain, sizeof(int));
  cudaDeviceGetDefaultMemPool(&pool, 0);
  const cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
  const cudaError_t opened = cudaMemPoolSetAccess(pool, &access, 1);
  cudaSetDevice(1);
  set<<<1, 1>>>(plain);
  printf("%s, then %s\n", cudaGetErrorName(opened), cudaGetErrorName(cudaDeviceSynchronize()));
}
