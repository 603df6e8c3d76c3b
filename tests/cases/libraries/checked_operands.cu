// The checker knows what a library reads and writes, and follows its arrays of pointers.
// run: --check -lcublas
// exit: nonzero
// stdout: a result counts as written
// stderr: read of memory that was never written in `cublasSaxpy`
// stderr: of its argument `y`
// stderr: out-of-bounds write in `cublasSgemmBatched`
#include <cublas_v2.h>

#include "../runtime/check.h"

__global__ void add(float *x) { x[0] += x[3]; }

int main() {
  cublasHandle_t handle;
  cublasCreate(&handle);
  float *a = zeroed<float>(4), *c, *blank, **table, one = 1, zero = 0;
  CHECK(cudaMalloc(&c, 16));
  CHECK(cudaMalloc(&blank, 16));
  int lines = lines_on_stderr([&] {
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, a, 2, a, 2, &zero, c, 2);
    add<<<1, 1>>>(c);
    CHECK(cudaDeviceSynchronize());
  });
  if (lines == 0) puts("a result counts as written");

  cublasSaxpy(handle, 4, &one, a, 1, blank, 1);
  CHECK(cudaMallocManaged(&table, 2 * sizeof *table));
  table[0] = a, table[1] = c + 1;
  cublasSgemmBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, table, 2, table, 2, &zero, table + 1, 2, 1);
  EXPECT(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}
