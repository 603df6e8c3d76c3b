// A program may define host functions under CUDA's names, and the host's own floating-point flags
// do not disturb the functions that CUDA gives it.
// run: -O2 -Xcompiler -ffast-math
// stdout: host: 42 -1 0.500000 0.841344746069 0.476936276204
// stdout: device: 3 0.25

#include <cstdio>

int max(int, int) { return 42; }
float rsqrtf(float) { return -1; }

__global__ void kernel(long a, float x) { printf("device: %ld %g\n", max(a, 3L), rsqrtf(x)); }

int main(int argc, char **) {
  printf("host: %d %g %f %.12f %.12f\n", max(argc, 3), rsqrtf(16), sinpi(argc * 13.0 / 6),
         normcdf(double(argc)), erfinv(argc / 2.0));
  kernel<<<1, 1>>>(argc, 16);
  return cudaDeviceSynchronize() != cudaSuccess;
}
