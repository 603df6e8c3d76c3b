// With NDEBUG, libcu++ declares the C library's handler of assertions itself, for both sides.
// run: -DNDEBUG
// stdout: cudaErrorAssert
// stderr: always checked
#include <cuda/std/type_traits>

__global__ void verify(int value) { _CCCL_VERIFY(value == 0, "always checked"); }

int main() {
  verify<<<1, 1>>>(1);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
