// Every thread reads a flag before the first one clears it, as on a card, whether the read is plain,
// volatile or atomic, and whether it follows a barrier or starts the kernel. A warp that waits for
// another's read must not be kept from it.
// stdout: 0 0 0 saw it cleared, and 128 got through

#include <cstdio>

enum Read { PLAIN, VOLATILE, ATOMIC };

template <Read read> __global__ void sum(const float *in, float *out, int *ready, int *late, int rounds) {
  if (read == PLAIN) {
    if (threadIdx.x == 0) while (atomicCAS(ready, 1, 1) != 1) {}
    __syncthreads();
  }
  if (gridDim.x == 1 && (read == PLAIN ? *ready : read == VOLATILE ? *(volatile int *)ready : atomicOr(ready, 0)) == 0) atomicAdd(late, 1);
  float total = 0;
  for (int round = 0; round < rounds; round++) total += in[round * blockDim.x + threadIdx.x];
  out[threadIdx.x] = total;
  if (threadIdx.x == 0) atomicExch(ready, 0);
}

__global__ void hand_over(volatile int *flags, int *through) {
  if (threadIdx.x >= 32) while (flags[0] == 0) {}
  const int seen = flags[1];
  if (threadIdx.x == 0) flags[0] = 1;
  atomicAdd(through, 1 + seen);
}

int main() {
  constexpr int ROUNDS = 4096, THREADS = 128;
  float *in;
  int *flags, counts[10] = {1, 1, 1, 0, 0, 0, 0, 0, 0, 1};
  cudaMalloc(&in, (ROUNDS + 1) * THREADS * sizeof *in);
  cudaMalloc(&flags, sizeof counts);
  cudaMemset(in, 0, (ROUNDS + 1) * THREADS * sizeof *in);
  cudaMemcpy(flags, counts, sizeof counts, cudaMemcpyHostToDevice);
  sum<PLAIN><<<1, THREADS>>>(in + THREADS, in, flags, flags + 3, ROUNDS);
  sum<VOLATILE><<<1, THREADS>>>(in + THREADS, in, flags + 1, flags + 4, ROUNDS);
  sum<ATOMIC><<<1, THREADS>>>(in + THREADS, in, flags + 2, flags + 5, ROUNDS);
  sum<PLAIN><<<1, 32>>>(in + THREADS, in, flags + 9, flags + 3, ROUNDS);
  hand_over<<<1, THREADS>>>(flags + 6, flags + 8);
  if (cudaMemcpy(counts, flags, sizeof counts, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  printf("%d %d %d saw it cleared, and %d got through\n", counts[3], counts[4], counts[5], counts[8]);
}
