// Stencils load a row before and after their array and then discard it. Cards allow that.

#include "check.h"

__global__ void load_halo(const volatile char *array, long bytes) {
  (void)array[-(32 << 10)];
  (void)array[bytes + (32 << 10)];
}

int main() {
  for (long bytes : {16 << 20, 16}) load_halo<<<1, 1>>>(zeroed<char>(bytes), bytes);
  CHECK(cudaDeviceSynchronize());
}
