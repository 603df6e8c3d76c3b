#include "forces.h"

static __device__ int total;

static __global__ void step() {
  atomicAdd(&total, force(threadIdx.x));
  if (threadIdx.x == 0) steps++;
}

int total_force(int bodies) {
  int value = GRAVITY;
  cudaMemcpyToSymbol(gravity, &value, sizeof value);
  step<<<1, bodies>>>();
  cudaMemcpyFromSymbol(&value, total, sizeof value);
  return value;
}

int steps_taken() { return steps; }
