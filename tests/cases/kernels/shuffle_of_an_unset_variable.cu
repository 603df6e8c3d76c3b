// Only the lane that a shuffle reads from need have set its variable, whatever functions it passes through.
// stdout: 3 calls, 0 wrong
#include <cooperative_groups.h>

#include <cstdio>

__device__ int from_first_lane(int value) { return __shfl_sync(~0u, value, 0); }

__global__ void draw(int *calls, int *out) {
  int direct, helped, grouped;
  if (threadIdx.x == 0) direct = atomicAdd(calls, 1);
  out[threadIdx.x] = __shfl_sync(~0u, direct, 0);
  if (threadIdx.x == 0) helped = atomicAdd(calls, 1);
  out[32 + threadIdx.x] = from_first_lane(helped);
  if (threadIdx.x == 0) grouped = atomicAdd(calls, 1);
  out[64 + threadIdx.x] = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block()).shfl(int(grouped), 0);
}

int main() {
  int *out, wrong = 0;
  cudaMallocManaged(&out, 97 * sizeof(int));
  out[96] = 0;
  draw<<<1, 32>>>(out + 96, out);
  cudaDeviceSynchronize();
  for (int i = 0; i < 96; i++) wrong += out[i] != i / 32;
  printf("%d calls, %d wrong\n", out[96], wrong);
}
