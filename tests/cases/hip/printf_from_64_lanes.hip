// Lanes of both halves of a wavefront print, and allocate.
// run: --offload-arch=gfx950
// stdout: lane 5 has 58
// stdout: lane 37 has 26
// stdout: lane 63 has 0

#include "check.h"

__global__ void speak() {
  int *own = (int *)malloc(sizeof(int));
  *own = __shfl(int(threadIdx.x), 63 - threadIdx.x);
  for (int lane : {5, 37, 63}) {
    if (threadIdx.x == lane) printf("lane %d has %d\n", lane, *own);
    __syncthreads();
  }
  free(own);
}

int main() {
  speak<<<1, 64>>>();
  return conclude();
}
