// The checker knows where a wavefront of 64 ends: __syncwarp orders lanes 0 and 32, but not 0 and 64.
// run: --offload-arch=gfx90a --check
// exit: nonzero
// stdout: 32 is ordered
// stderr: race
// stderr: race_between_wavefronts.hip:21

#include "check.h"

__global__ void near(int *out) {
  __shared__ int words[128];
  words[threadIdx.x] = 1;
  __syncwarp();
  out[threadIdx.x] = words[threadIdx.x ^ 32];
}

__global__ void far(int *out) {
  __shared__ int words[128];
  words[threadIdx.x] = 1;
  __syncwarp();
  out[threadIdx.x] = words[threadIdx.x ^ 64];
}

int main() {
  int *out = zeroed<int>(128);
  ENSURE(lines_on_stderr([&] { near<<<1, 128>>>(out), fetch(out); }) == 0);
  puts("32 is ordered");
  far<<<1, 128>>>(out);
  hipDeviceSynchronize();
}
