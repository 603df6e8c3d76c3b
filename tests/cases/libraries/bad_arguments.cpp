// A bad argument gives the library's status and changes no memory. A bad pointer stops the device, as on a card.
// run: -std=c++17 -lcublas -lcufft -lcurand -lcusparse
// env: OFFRAMP_DEVICE=cpu
// stderr: `C` of `cublasSgemm`, with 68 bytes, runs past the end of its allocation
// stderr: `alpha` of `cublasSscal` is in the device's memory
// stderr: `cublasGemmEx`: this combination of types is not supported
// stderr: `x` of `cublasSscal`, at
// stderr: `cublasSgemmBatched` was given an array of pointers
// stderr: `cusparseSpMV` was given an index outside its sparse matrix
#include <cufft.h>
#include <curand.h>
#include <cusparse.h>

#include "reference.h"

#define INVALID(...) ENSURE((__VA_ARGS__) == CUBLAS_STATUS_INVALID_VALUE)

const float one = 1;
const auto N = CUBLAS_OP_N;

void statuses() {
  Array<float> a(16), c(16);
  float *x = a.device, *y = c.device;
  INVALID(cublasSgemm(handle, N, N, -1, 4, 4, &one, x, 4, x, 4, &one, y, 4));
  INVALID(cublasSgemm(handle, N, N, 4, 4, 4, &one, x, 3, x, 4, &one, y, 4));
  INVALID(cublasSgemm(handle, CUBLAS_OP_CONJG, N, 4, 4, 4, &one, x, 4, x, 4, &one, y, 4));
  INVALID(cublasSgemm(handle, N, N, 4, 4, 4, nullptr, x, 4, x, 4, &one, y, 4));
  INVALID(cublasSgemm(handle, N, N, 4, 4, 4, &one, nullptr, 4, x, 4, &one, y, 4));
  INVALID(cublasSgemm(handle, N, N, 2, 4, 4, &one, x, 4, x, 4, &one, y, 5));
  INVALID(cublasSgemm(handle, N, N, INT_MAX, INT_MAX, INT_MAX, &one, x, INT_MAX, x, INT_MAX, &one, y, INT_MAX));
  INVALID(cublasSgemmStridedBatched(handle, N, N, 4, 4, 4, &one, x, 4, 0, x, 4, 0, &one, y, 4, 0, -1));
  INVALID(cublasSgemv(handle, N, 4, 4, &one, x, 4, x, 0, &one, y, 1));
  INVALID(cublasStrsm(handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_FULL, N, CUBLAS_DIAG_UNIT, 4, 4, &one, x, 4, y, 4));
  INVALID(cublasSgeam(handle, CUBLAS_OP_T, N, 4, 4, &one, y, 4, &one, x, 4, y, 4));
  INVALID(cublasSscal(handle, 4, x, y, 1));
  INVALID(cublasSscal(handle, 2, &one, (float *)((char *)y + 1), 1));
  ENSURE(cublasGemmEx(handle, N, N, 2, 2, 2, &one, x, CUDA_R_32F, 2, x, CUDA_R_32F, 2, &one, y, CUDA_R_16F, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_NOT_SUPPORTED);
  ENSURE(cublasSscal(nullptr, 4, &one, y, 1) == CUBLAS_STATUS_NOT_INITIALIZED);
  ENSURE(std::string(cublasGetStatusName(CUBLAS_STATUS_NOT_SUPPORTED)) == "CUBLAS_STATUS_NOT_SUPPORTED");

  cufftHandle plan;
  ENSURE(cufftPlan1d(&plan, 0, CUFFT_C2C, 1) == CUFFT_INVALID_SIZE && cufftPlan1d(&plan, 4, cufftType(0), 1) == CUFFT_INVALID_TYPE);
  OK(cufftPlan1d(&plan, 9, CUFFT_C2C, 1));
  ENSURE(cufftExecC2C(plan, (cufftComplex *)y, (cufftComplex *)y, CUFFT_FORWARD) == CUFFT_INVALID_VALUE);
  ENSURE(cufftExecR2C(plan, x, (cufftComplex *)y) == CUFFT_INVALID_VALUE);
  ENSURE(cufftDestroy(plan) == CUFFT_SUCCESS && cufftDestroy(plan) == CUFFT_INVALID_PLAN);

  curandGenerator_t random;
  OK(curandCreateGenerator(&random, CURAND_RNG_PSEUDO_DEFAULT));
  ENSURE(curandGenerateUniform(random, y, 17) == CURAND_STATUS_OUT_OF_RANGE);
  ENSURE(curandSetQuasiRandomGeneratorDimensions(random, 2) == CURAND_STATUS_TYPE_ERROR);
  ENSURE(c.agrees() && cudaGetLastError() == cudaSuccess);
}

void expect_fault() {
  EXPECT(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  CHECK(cudaDeviceReset());
}

int main() {
  statuses();

  float on_host[4] = {}, **table;
  ENSURE(cublasSscal(handle, 4, &one, on_host, 1) == CUBLAS_STATUS_EXECUTION_FAILED);
  expect_fault();

  CHECK(cudaMallocManaged(&table, sizeof *table));
  *table = on_host;
  OK(cublasSgemmBatched(handle, N, N, 2, 2, 2, &one, table, 2, table, 2, &one, table, 2, 1));
  expect_fault();

  cusparseHandle_t sparse;
  cusparseSpMatDescr_t matrix;
  cusparseDnVecDescr_t vector;
  int *zero = zeroed<int>();
  OK(cusparseCreate(&sparse) | cusparseCreateDnVec(&vector, 1, zeroed<float>(), CUDA_R_32F));
  OK(cusparseCreateCoo(&matrix, 1, 1, 1, zero, zero, zero, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ONE, CUDA_R_32F));
  OK(cusparseSpMV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, vector, &one, vector, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, nullptr));
  expect_fault();
}
