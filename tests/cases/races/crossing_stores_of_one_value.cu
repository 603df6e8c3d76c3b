// Two blocks set the same flags at the same time, in opposite orders. That is no error.
// env: OFFRAMP_CHECK=1 OFFRAMP_DEVICE=cpu OFFRAMP_WORKERS=2
__global__ void mark(int *flags, int rows) {
  for (int i = threadIdx.x; i < rows * 32; i += 32) flags[(blockIdx.x ? rows * 32 - 1 - i : i) * 32] = 1;
}

int main() {
  const int rows = 256;
  int *flags;
  cudaMalloc(&flags, rows * 1024 * sizeof *flags);
  for (int round = 0; round < 200; round++) {
    cudaMemset(flags, 0, rows * 1024 * sizeof *flags);
    mark<<<2, 32>>>(flags, rows);
  }
  return cudaFree(flags);
}
