// What nvcc defines, and what it lets pass that standard C++ does not.
// run: -arch=sm_80 --extended-lambda -std=c++17
// env: GREETING="from the case" OFFRAMP_COMPUTE_CAPABILITY=8.0
// stdout: architecture 800, punned 0x40000000, narrowed 1, from the case

#if !defined(__NVCC__) || !defined(__CUDACC__) || !defined(__CUDACC_EXTENDED_LAMBDA__)
#error "a macro of nvcc's is missing"
#endif

__managed__ int architecture, punned;

__global__ void pun(int* bits, float* same) {
#ifdef __CUDA_ARCH__
  architecture = __CUDA_ARCH__;
#endif
  *bits = 1;
  *same = 2.0f;
  register int reread = *bits;
  punned = reread;
}

int falls_off_its_end(int* cell) { pun<<<1, 1>>>(cell, (float*)cell); }

int main(int count, char**) {
  int* cell;
  cudaMalloc(&cell, sizeof *cell);
  falls_off_its_end(cell);
  cudaDeviceSynchronize();
  uint3 narrowed{count, 1, 1};
  printf("architecture %d, punned %#x, narrowed %u, %s\n", architecture, punned, narrowed.x,
         getenv("GREETING"));
}
