// Kernels ignore the host's rounding mode and leave it as it was, their output keeps its place
// among the host's, and the program can end while one still runs.
// env: OFFRAMP_DEVICE=cpu OFFRAMP_COMPUTE_CAPABILITY=8.6
// stdout: compute capability 8.6
// stdout: device: 0x1p+0
// stdout: host: 0x1.000002p+0
// stdout: child: cudaErrorInitializationError

#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <cstdio>

__global__ void add(float a, float b) { printf("device: %a\n", a + b); }

__global__ void wait_for_ever(volatile int *flag) {
  while (*flag == 0) {
  }
}

int main() {
  fesetround(FE_UPWARD);
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  printf("compute capability %d.%d\n", properties.major, properties.minor);
  volatile float one = 1, tiny = 1e-20f;
  add<<<1, 1>>>(one, tiny);
  cudaDeviceSynchronize();
  printf("host: %a\n", one + tiny);
  fflush(stdout);

  int *flag;
  cudaMalloc(&flag, sizeof *flag);
  cudaMemset(flag, 0, sizeof *flag);
  wait_for_ever<<<4, 32>>>(flag);
  if (fork() == 0) {
    printf("child: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    return 0;
  }
  wait(nullptr);
}
