// With one worker, a kernel can still wait for a later block, another stream or the host.
// env: OFFRAMP_DEVICE=cpu OFFRAMP_WORKERS=1
// stdout: multiprocessors: 1
// stdout: blocks that saw all others: 48
// stdout: cooperative sum: 496
// stdout: while it waits: cudaErrorNotReady
// stdout: relayed: 7 cudaSuccess

#include <cooperative_groups.h>

#include <cstdio>

__global__ void meet(unsigned *arrived, unsigned *met) {
  __shared__ unsigned mine;
  if (threadIdx.x == 0) {
    mine = blockIdx.x;
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) {
    }
  }
  __syncthreads();
  if (threadIdx.x == 40 && mine == blockIdx.x) atomicAdd(met, 1);
}

__global__ void gather(unsigned *parts, unsigned *sum) {
  if (threadIdx.x == 0) parts[blockIdx.x] = blockIdx.x;
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0 && threadIdx.x < gridDim.x) atomicAdd(sum, parts[threadIdx.x]);
}

__global__ void relay(volatile unsigned *from_stream, volatile unsigned *from_host, unsigned *out) {
  while (*from_stream == 0 || *from_host == 0) {
  }
  *out = *from_stream + *from_host;
}

__global__ void set(unsigned *flag) { *flag = 3; }

int main() {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  printf("multiprocessors: %d\n", properties.multiProcessorCount);

  unsigned *words;
  cudaMallocManaged(&words, 64 * sizeof *words);
  cudaMemset(words, 0, 64 * sizeof *words);
  meet<<<48, 64>>>(&words[0], &words[1]);
  cudaDeviceSynchronize();
  printf("blocks that saw all others: %u\n", words[1]);

  unsigned *parts = &words[32], *sum = &words[2];
  void *arguments[] = {&parts, &sum};
  cudaLaunchCooperativeKernel((const void *)gather, 32, 64, arguments, 0, 0);
  cudaDeviceSynchronize();
  printf("cooperative sum: %u\n", *sum);

  cudaStream_t waiting, helping;
  cudaStreamCreate(&waiting);
  cudaStreamCreate(&helping);
  relay<<<2, 64, 0, waiting>>>(&words[3], &words[4], &words[5]);
  set<<<1, 1, 0, helping>>>(&words[3]);
  cudaStreamSynchronize(helping);
  printf("while it waits: %s\n", cudaGetErrorName(cudaStreamQuery(waiting)));
  *(volatile unsigned *)&words[4] = 4;
  cudaError_t status = cudaDeviceSynchronize();
  printf("relayed: %u %s\n", words[5], cudaGetErrorName(status));
}
