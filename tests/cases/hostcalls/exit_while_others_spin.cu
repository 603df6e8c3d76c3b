// exit ends the program with its status and its output, while the other threads spin or wait at a
// barrier and the host waits to report an error. The lowest lane's status wins.
// exit: 44
// stdout: from the host, from the kernel

__global__ void quit(volatile int *never) {
  if (blockIdx.x == 1 && threadIdx.x >= 44 && threadIdx.x < 50) {
    if (threadIdx.x == 44) printf("from the kernel\n");
    exit(threadIdx.x);
  }
  while (threadIdx.x < 8 && !*never) {
  }
  __syncthreads();
}

int main() {
  int *never;
  cudaMalloc(&never, sizeof *never);
  cudaMemset(never, 0, sizeof *never);
  printf("from the host, ");
  quit<<<2, 64>>>(never);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
