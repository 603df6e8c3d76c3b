// The heap is as large as asked, merges what is freed in any order, and keeps its size once used.
// new and delete use it, and freeing twice is a fault.
// stdout: set after printing: cudaSuccess
// stdout: 0 corrupt, full at 1 MiB: 1, whole again: 1
// stdout: set after use: cudaErrorInvalidValue
// stdout: freed twice: cudaErrorIllegalAddress
// stderr: not a live result of `malloc`

constexpr int kHeap = 1 << 20, kThreads = 128, kKept = 8;
__managed__ int corrupt, was_full, is_whole;

__global__ void print() { printf("set after printing: "); }

__global__ void churn() {
  unsigned random = blockIdx.x * blockDim.x + threadIdx.x, *kept[kKept] = {};
  for (int step = 0; step < 400 + kKept; step++) {
    random = random * 1664525 + 1013904223;
    unsigned *&words = kept[step < 400 ? (random >> 8) % kKept : step - 400], count = 1 + (random >> 20) % 700;
    for (unsigned i = 0; words && i < words[0]; i++)
      if (words[i] != words[0] * (i + 1)) atomicAdd(&corrupt, 1);
    delete[] words;
    words = step < 400 ? new unsigned[count] : nullptr;
    for (unsigned i = 0; words && i < count; i++) words[i] = count * (i + 1);
  }
}

__global__ void fill() {
  void *volatile nearly_all = malloc(kHeap - 1024), *volatile more = malloc(1024);
  is_whole = nearly_all != nullptr, was_full = more == nullptr;
  free(nearly_all);
}

__global__ void free_twice() {
  void *volatile memory = malloc(10), *volatile guard = malloc(10);
  free(memory);
  free(memory);
}

int main() {
  print<<<1, 1>>>();
  printf("%s\n", cudaGetErrorName(cudaDeviceSetLimit(cudaLimitMallocHeapSize, kHeap)));
  churn<<<kThreads / 32, 32>>>();
  fill<<<1, 1>>>();
  cudaDeviceSynchronize();
  printf("%d corrupt, full at 1 MiB: %d, whole again: %d\n", corrupt, was_full, is_whole);
  printf("set after use: %s\n", cudaGetErrorName(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 2 * kHeap)));
  free_twice<<<1, 1>>>();
  printf("freed twice: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
