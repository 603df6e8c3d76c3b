// A block's reduction reuses its array of partial sums with no second barrier, as llm.c's does. On a card
// every warp has read them long before one comes round again. It is still a race, so the checker is off.
// env: OFFRAMP_CHECK=0 OFFRAMP_DEVICE=cpu
#include "../runtime/check.h"

__device__ int warp_sum(int value, int half = 16) {
  for (int gap = half; gap; gap /= 2) value += __shfl_xor_sync(~0u, value, gap);
  return value;
}

template <bool is_guarded> __global__ void sums(int rounds, int *out) {
  __shared__ int partials[32];
  int lane = threadIdx.x % 32;
  if (threadIdx.x < 32) partials[lane] = 0;
  __syncthreads();
  for (int round = 0; round < rounds; round++) {
    int own = warp_sum(threadIdx.x * (round + 1));
    if (!is_guarded || lane == 0) partials[threadIdx.x / 32] = own;
    __syncthreads();
    out[round * blockDim.x + threadIdx.x] = warp_sum(!is_guarded || lane < blockDim.x / 32 ? partials[lane] : 0);
  }
}

// The first thread's result is read by all, and then its place serves the next reduction.
__global__ void broadcast(int *out) {
  extern __shared__ int partials[];
  if (threadIdx.x == 0) partials[0] = 7;
  __syncthreads();
  int own = warp_sum(partials[0] + out[threadIdx.x]);
  if (threadIdx.x % 32 == 0) partials[threadIdx.x / 32] = own;
  __syncthreads();
  out[threadIdx.x] = partials[threadIdx.x / 32];
}

// The compiler cannot unroll these shuffles.
__global__ void rolled(int rounds, int half, int *out) {
  __shared__ int partials[32];
  int lane = threadIdx.x % 32;
  for (int round = 0; round < rounds; round++) {
    int own = warp_sum(threadIdx.x * (round + 1), half);
    if (lane == 0) partials[threadIdx.x / 32] = own;
    __syncthreads();
    out[round * blockDim.x + threadIdx.x] = warp_sum(lane < blockDim.x / 32 ? partials[lane] : 0, half);
  }
}

// Lanes that have exited add nothing.
__global__ void few(int count, int *out) {
  if (threadIdx.x >= count) return;
  int value = threadIdx.x + 1;
  for (int gap = 16; gap; gap /= 2) value += __shfl_down_sync(~0u, value, gap);
  if (threadIdx.x == 0) *out = value;
}

int main() {
  int *results = zeroed<int>(128);
  broadcast<<<1, 128, 16>>>(results);
  ENSURE(fetch(results + 127) == 7 * 32);
  few<<<1, 32>>>(5, results);
  ENSURE(fetch(results) == 15);
  constexpr int COUNT = 3 * 256;
  int *out = zeroed<int>(3 * COUNT);
  sums<false><<<1, 256>>>(3, out);
  sums<true><<<1, 256>>>(3, out + COUNT);
  rolled<<<1, 256>>>(3, 16, out + 2 * COUNT);
  for (int i = 0; i < 3 * COUNT; i += 31) ENSURE(fetch(out + i) == 255 * 128 * (i % COUNT / 256 + 1));
}
