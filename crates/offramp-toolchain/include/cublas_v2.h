/* Generated from crates/offramp-capi/src/libraries: edit the definitions there. */
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_

#include <stdint.h>
#include "cuComplex.h"
#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "cuda_runtime.h"

#define CUBLAS_API_H_
#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 0
#define CUBLAS_VER_PATCH 1
#define CUBLAS_VERSION 120001

typedef struct cublasContext *cublasHandle_t;
typedef cudaDataType cublasDataType_t;
#ifndef __cplusplus
typedef __half_raw __half;
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cublasStatus_t {
  CUBLAS_STATUS_SUCCESS = 0,
  CUBLAS_STATUS_NOT_INITIALIZED = 1,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_ARCH_MISMATCH = 8,
  CUBLAS_STATUS_MAPPING_ERROR = 11,
  CUBLAS_STATUS_EXECUTION_FAILED = 13,
  CUBLAS_STATUS_INTERNAL_ERROR = 14,
  CUBLAS_STATUS_NOT_SUPPORTED = 15,
  CUBLAS_STATUS_LICENSE_ERROR = 16,
} cublasStatus_t;

typedef enum cublasFillMode_t {
  CUBLAS_FILL_MODE_LOWER = 0,
  CUBLAS_FILL_MODE_UPPER = 1,
  CUBLAS_FILL_MODE_FULL = 2,
} cublasFillMode_t;

typedef enum cublasDiagType_t {
  CUBLAS_DIAG_NON_UNIT = 0,
  CUBLAS_DIAG_UNIT = 1,
} cublasDiagType_t;

typedef enum cublasSideMode_t {
  CUBLAS_SIDE_LEFT = 0,
  CUBLAS_SIDE_RIGHT = 1,
} cublasSideMode_t;

typedef enum cublasOperation_t {
  CUBLAS_OP_N = 0,
  CUBLAS_OP_T = 1,
  CUBLAS_OP_C = 2,
  CUBLAS_OP_HERMITAN = 2,
  CUBLAS_OP_CONJG = 3,
} cublasOperation_t;

typedef enum cublasPointerMode_t {
  CUBLAS_POINTER_MODE_HOST = 0,
  CUBLAS_POINTER_MODE_DEVICE = 1,
} cublasPointerMode_t;

typedef enum cublasAtomicsMode_t {
  CUBLAS_ATOMICS_NOT_ALLOWED = 0,
  CUBLAS_ATOMICS_ALLOWED = 1,
} cublasAtomicsMode_t;

typedef enum cublasGemmAlgo_t {
  CUBLAS_GEMM_DFALT = -1,
  CUBLAS_GEMM_DEFAULT = -1,
  CUBLAS_GEMM_ALGO0 = 0,
  CUBLAS_GEMM_ALGO1 = 1,
  CUBLAS_GEMM_ALGO2 = 2,
  CUBLAS_GEMM_ALGO3 = 3,
  CUBLAS_GEMM_ALGO4 = 4,
  CUBLAS_GEMM_ALGO5 = 5,
  CUBLAS_GEMM_ALGO6 = 6,
  CUBLAS_GEMM_ALGO7 = 7,
  CUBLAS_GEMM_ALGO8 = 8,
  CUBLAS_GEMM_ALGO9 = 9,
  CUBLAS_GEMM_ALGO10 = 10,
  CUBLAS_GEMM_ALGO11 = 11,
  CUBLAS_GEMM_ALGO12 = 12,
  CUBLAS_GEMM_ALGO13 = 13,
  CUBLAS_GEMM_ALGO14 = 14,
  CUBLAS_GEMM_ALGO15 = 15,
  CUBLAS_GEMM_ALGO16 = 16,
  CUBLAS_GEMM_ALGO17 = 17,
  CUBLAS_GEMM_ALGO18 = 18,
  CUBLAS_GEMM_ALGO19 = 19,
  CUBLAS_GEMM_ALGO20 = 20,
  CUBLAS_GEMM_ALGO21 = 21,
  CUBLAS_GEMM_ALGO22 = 22,
  CUBLAS_GEMM_ALGO23 = 23,
  CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
  CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
  CUBLAS_GEMM_ALGO0_TENSOR_OP = 100,
  CUBLAS_GEMM_ALGO1_TENSOR_OP = 101,
  CUBLAS_GEMM_ALGO2_TENSOR_OP = 102,
  CUBLAS_GEMM_ALGO3_TENSOR_OP = 103,
  CUBLAS_GEMM_ALGO4_TENSOR_OP = 104,
  CUBLAS_GEMM_ALGO5_TENSOR_OP = 105,
  CUBLAS_GEMM_ALGO6_TENSOR_OP = 106,
  CUBLAS_GEMM_ALGO7_TENSOR_OP = 107,
  CUBLAS_GEMM_ALGO8_TENSOR_OP = 108,
  CUBLAS_GEMM_ALGO9_TENSOR_OP = 109,
  CUBLAS_GEMM_ALGO10_TENSOR_OP = 110,
  CUBLAS_GEMM_ALGO11_TENSOR_OP = 111,
  CUBLAS_GEMM_ALGO12_TENSOR_OP = 112,
  CUBLAS_GEMM_ALGO13_TENSOR_OP = 113,
  CUBLAS_GEMM_ALGO14_TENSOR_OP = 114,
  CUBLAS_GEMM_ALGO15_TENSOR_OP = 115,
} cublasGemmAlgo_t;

typedef enum cublasMath_t {
  CUBLAS_DEFAULT_MATH = 0,
  CUBLAS_TENSOR_OP_MATH = 1,
  CUBLAS_PEDANTIC_MATH = 2,
  CUBLAS_TF32_TENSOR_OP_MATH = 3,
  CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
} cublasMath_t;

typedef enum cublasComputeType_t {
  CUBLAS_COMPUTE_16F = 64,
  CUBLAS_COMPUTE_16F_PEDANTIC = 65,
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_32F_PEDANTIC = 69,
  CUBLAS_COMPUTE_64F = 70,
  CUBLAS_COMPUTE_64F_PEDANTIC = 71,
  CUBLAS_COMPUTE_32I = 72,
  CUBLAS_COMPUTE_32I_PEDANTIC = 73,
  CUBLAS_COMPUTE_32F_FAST_16F = 74,
  CUBLAS_COMPUTE_32F_FAST_16BF = 75,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
} cublasComputeType_t;

/* Handles and copies */
cublasStatus_t cublasCreate_v2(cublasHandle_t *__handle);
cublasStatus_t cublasDestroy_v2(cublasHandle_t __handle);
cublasStatus_t cublasSetStream_v2(cublasHandle_t __handle, cudaStream_t __stream);
cublasStatus_t cublasGetStream_v2(cublasHandle_t __handle, cudaStream_t *__stream);
cublasStatus_t cublasGetVersion_v2(cublasHandle_t __handle, int *__version);
cublasStatus_t cublasGetProperty(libraryPropertyType __property, int *__value);
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t __handle, void *__workspace, size_t __bytes);
cublasStatus_t cublasLoggerConfigure(int __is_on, int __to_stdout, int __to_stderr,
    const char *__file);
cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t __handle, cublasPointerMode_t __mode);
cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t __handle, cublasPointerMode_t *__mode);
cublasStatus_t cublasSetMathMode(cublasHandle_t __handle, cublasMath_t __mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t __handle, cublasMath_t *__mode);
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t __handle, cublasAtomicsMode_t __mode);
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t __handle, cublasAtomicsMode_t *__mode);
cublasStatus_t cublasSetSmCountTarget(cublasHandle_t __handle, int __count);
cublasStatus_t cublasGetSmCountTarget(cublasHandle_t __handle, int *__count);
cublasStatus_t cublasSetVector(int __n, int __element, const void *__x, int __incx, void *__y,
    int __incy);
cublasStatus_t cublasSetMatrix(int __rows, int __columns, int __element, const void *__a,
    int __lda, void *__b, int __ldb);
cublasStatus_t cublasSetVectorAsync(int __n, int __element, const void *__x, int __incx, void *__y,
    int __incy, cudaStream_t __stream);
cublasStatus_t cublasSetMatrixAsync(int __rows, int __columns, int __element, const void *__a,
    int __lda, void *__b, int __ldb, cudaStream_t __stream);
cublasStatus_t cublasGetVector(int __n, int __element, const void *__x, int __incx, void *__y,
    int __incy);
cublasStatus_t cublasGetMatrix(int __rows, int __columns, int __element, const void *__a,
    int __lda, void *__b, int __ldb);
cublasStatus_t cublasGetVectorAsync(int __n, int __element, const void *__x, int __incx, void *__y,
    int __incy, cudaStream_t __stream);
cublasStatus_t cublasGetMatrixAsync(int __rows, int __columns, int __element, const void *__a,
    int __lda, void *__b, int __ldb, cudaStream_t __stream);

/* Level 1 */
cublasStatus_t cublasSaxpy_v2(cublasHandle_t __handle, int __n, const float *__alpha,
    const float *__x, int __incx, float *__y, int __incy);
cublasStatus_t cublasDaxpy_v2(cublasHandle_t __handle, int __n, const double *__alpha,
    const double *__x, int __incx, double *__y, int __incy);
cublasStatus_t cublasCaxpy_v2(cublasHandle_t __handle, int __n, const cuComplex *__alpha,
    const cuComplex *__x, int __incx, cuComplex *__y, int __incy);
cublasStatus_t cublasZaxpy_v2(cublasHandle_t __handle, int __n, const cuDoubleComplex *__alpha,
    const cuDoubleComplex *__x, int __incx, cuDoubleComplex *__y, int __incy);
cublasStatus_t cublasSscal_v2(cublasHandle_t __handle, int __n, const float *__alpha, float *__x,
    int __incx);
cublasStatus_t cublasDscal_v2(cublasHandle_t __handle, int __n, const double *__alpha, double *__x,
    int __incx);
cublasStatus_t cublasCscal_v2(cublasHandle_t __handle, int __n, const cuComplex *__alpha,
    cuComplex *__x, int __incx);
cublasStatus_t cublasZscal_v2(cublasHandle_t __handle, int __n, const cuDoubleComplex *__alpha,
    cuDoubleComplex *__x, int __incx);
cublasStatus_t cublasCsscal_v2(cublasHandle_t __handle, int __n, const float *__alpha,
    cuComplex *__x, int __incx);
cublasStatus_t cublasZdscal_v2(cublasHandle_t __handle, int __n, const double *__alpha,
    cuDoubleComplex *__x, int __incx);
cublasStatus_t cublasScopy_v2(cublasHandle_t __handle, int __n, const float *__x, int __incx,
    float *__y, int __incy);
cublasStatus_t cublasDcopy_v2(cublasHandle_t __handle, int __n, const double *__x, int __incx,
    double *__y, int __incy);
cublasStatus_t cublasCcopy_v2(cublasHandle_t __handle, int __n, const cuComplex *__x, int __incx,
    cuComplex *__y, int __incy);
cublasStatus_t cublasZcopy_v2(cublasHandle_t __handle, int __n, const cuDoubleComplex *__x,
    int __incx, cuDoubleComplex *__y, int __incy);
cublasStatus_t cublasSswap_v2(cublasHandle_t __handle, int __n, float *__x, int __incx, float *__y,
    int __incy);
cublasStatus_t cublasDswap_v2(cublasHandle_t __handle, int __n, double *__x, int __incx,
    double *__y, int __incy);
cublasStatus_t cublasCswap_v2(cublasHandle_t __handle, int __n, cuComplex *__x, int __incx,
    cuComplex *__y, int __incy);
cublasStatus_t cublasZswap_v2(cublasHandle_t __handle, int __n, cuDoubleComplex *__x, int __incx,
    cuDoubleComplex *__y, int __incy);
cublasStatus_t cublasSdot_v2(cublasHandle_t __handle, int __n, const float *__x, int __incx,
    const float *__y, int __incy, float *__result);
cublasStatus_t cublasDdot_v2(cublasHandle_t __handle, int __n, const double *__x, int __incx,
    const double *__y, int __incy, double *__result);
cublasStatus_t cublasCdotu_v2(cublasHandle_t __handle, int __n, const cuComplex *__x, int __incx,
    const cuComplex *__y, int __incy, cuComplex *__result);
cublasStatus_t cublasZdotu_v2(cublasHandle_t __handle, int __n, const cuDoubleComplex *__x,
    int __incx, const cuDoubleComplex *__y, int __incy, cuDoubleComplex *__result);
cublasStatus_t cublasCdotc_v2(cublasHandle_t __handle, int __n, const cuComplex *__x, int __incx,
    const cuComplex *__y, int __incy, cuComplex *__result);
cublasStatus_t cublasZdotc_v2(cublasHandle_t __handle, int __n, const cuDoubleComplex *__x,
    int __incx, const cuDoubleComplex *__y, int __incy, cuDoubleComplex *__result);
cublasStatus_t cublasSnrm2_v2(cublasHandle_t __handle, int __n, const float *__x, int __incx,
    float *__result);
cublasStatus_t cublasDnrm2_v2(cublasHandle_t __handle, int __n, const double *__x, int __incx,
    double *__result);
cublasStatus_t cublasScnrm2_v2(cublasHandle_t __handle, int __n, const cuComplex *__x, int __incx,
    float *__result);
cublasStatus_t cublasDznrm2_v2(cublasHandle_t __handle, int __n, const cuDoubleComplex *__x,
    int __incx, double *__result);
cublasStatus_t cublasSasum_v2(cublasHandle_t __handle, int __n, const float *__x, int __incx,
    float *__result);
cublasStatus_t cublasDasum_v2(cublasHandle_t __handle, int __n, const double *__x, int __incx,
    double *__result);
cublasStatus_t cublasScasum_v2(cublasHandle_t __handle, int __n, const cuComplex *__x, int __incx,
    float *__result);
cublasStatus_t cublasDzasum_v2(cublasHandle_t __handle, int __n, const cuDoubleComplex *__x,
    int __incx, double *__result);
cublasStatus_t cublasIsamax_v2(cublasHandle_t __handle, int __n, const float *__x, int __incx,
    int *__result);
cublasStatus_t cublasIdamax_v2(cublasHandle_t __handle, int __n, const double *__x, int __incx,
    int *__result);
cublasStatus_t cublasIcamax_v2(cublasHandle_t __handle, int __n, const cuComplex *__x, int __incx,
    int *__result);
cublasStatus_t cublasIzamax_v2(cublasHandle_t __handle, int __n, const cuDoubleComplex *__x,
    int __incx, int *__result);
cublasStatus_t cublasIsamin_v2(cublasHandle_t __handle, int __n, const float *__x, int __incx,
    int *__result);
cublasStatus_t cublasIdamin_v2(cublasHandle_t __handle, int __n, const double *__x, int __incx,
    int *__result);
cublasStatus_t cublasIcamin_v2(cublasHandle_t __handle, int __n, const cuComplex *__x, int __incx,
    int *__result);
cublasStatus_t cublasIzamin_v2(cublasHandle_t __handle, int __n, const cuDoubleComplex *__x,
    int __incx, int *__result);
cublasStatus_t cublasSrot_v2(cublasHandle_t __handle, int __n, float *__x, int __incx, float *__y,
    int __incy, const float *__c, const float *__s);
cublasStatus_t cublasDrot_v2(cublasHandle_t __handle, int __n, double *__x, int __incx,
    double *__y, int __incy, const double *__c, const double *__s);
cublasStatus_t cublasCrot_v2(cublasHandle_t __handle, int __n, cuComplex *__x, int __incx,
    cuComplex *__y, int __incy, const float *__c, const cuComplex *__s);
cublasStatus_t cublasZrot_v2(cublasHandle_t __handle, int __n, cuDoubleComplex *__x, int __incx,
    cuDoubleComplex *__y, int __incy, const double *__c, const cuDoubleComplex *__s);
cublasStatus_t cublasCsrot_v2(cublasHandle_t __handle, int __n, cuComplex *__x, int __incx,
    cuComplex *__y, int __incy, const float *__c, const float *__s);
cublasStatus_t cublasZdrot_v2(cublasHandle_t __handle, int __n, cuDoubleComplex *__x, int __incx,
    cuDoubleComplex *__y, int __incy, const double *__c, const double *__s);
cublasStatus_t cublasSrotg_v2(cublasHandle_t __handle, float *__a, float *__b, float *__c,
    float *__s);
cublasStatus_t cublasDrotg_v2(cublasHandle_t __handle, double *__a, double *__b, double *__c,
    double *__s);
cublasStatus_t cublasCrotg_v2(cublasHandle_t __handle, cuComplex *__a, cuComplex *__b, float *__c,
    cuComplex *__s);
cublasStatus_t cublasZrotg_v2(cublasHandle_t __handle, cuDoubleComplex *__a, cuDoubleComplex *__b,
    double *__c, cuDoubleComplex *__s);
cublasStatus_t cublasSrotm_v2(cublasHandle_t __handle, int __n, float *__x, int __incx, float *__y,
    int __incy, const float *__param);
cublasStatus_t cublasDrotm_v2(cublasHandle_t __handle, int __n, double *__x, int __incx,
    double *__y, int __incy, const double *__param);
cublasStatus_t cublasSrotmg_v2(cublasHandle_t __handle, float *__d1, float *__d2, float *__x1,
    const float *__y1, float *__param);
cublasStatus_t cublasDrotmg_v2(cublasHandle_t __handle, double *__d1, double *__d2, double *__x1,
    const double *__y1, double *__param);

/* Level 2 */
cublasStatus_t cublasSgemv_v2(cublasHandle_t __handle, cublasOperation_t __trans, int __m, int __n,
    const float *__alpha, const float *__a, int __lda, const float *__x, int __incx,
    const float *__beta, float *__y, int __incy);
cublasStatus_t cublasDgemv_v2(cublasHandle_t __handle, cublasOperation_t __trans, int __m, int __n,
    const double *__alpha, const double *__a, int __lda, const double *__x, int __incx,
    const double *__beta, double *__y, int __incy);
cublasStatus_t cublasCgemv_v2(cublasHandle_t __handle, cublasOperation_t __trans, int __m, int __n,
    const cuComplex *__alpha, const cuComplex *__a, int __lda, const cuComplex *__x, int __incx,
    const cuComplex *__beta, cuComplex *__y, int __incy);
cublasStatus_t cublasZgemv_v2(cublasHandle_t __handle, cublasOperation_t __trans, int __m, int __n,
    const cuDoubleComplex *__alpha, const cuDoubleComplex *__a, int __lda,
    const cuDoubleComplex *__x, int __incx, const cuDoubleComplex *__beta, cuDoubleComplex *__y,
    int __incy);
cublasStatus_t cublasSgbmv_v2(cublasHandle_t __handle, cublasOperation_t __trans, int __m, int __n,
    int __kl, int __ku, const float *__alpha, const float *__a, int __lda, const float *__x,
    int __incx, const float *__beta, float *__y, int __incy);
cublasStatus_t cublasDgbmv_v2(cublasHandle_t __handle, cublasOperation_t __trans, int __m, int __n,
    int __kl, int __ku, const double *__alpha, const double *__a, int __lda, const double *__x,
    int __incx, const double *__beta, double *__y, int __incy);
cublasStatus_t cublasCgbmv_v2(cublasHandle_t __handle, cublasOperation_t __trans, int __m, int __n,
    int __kl, int __ku, const cuComplex *__alpha, const cuComplex *__a, int __lda,
    const cuComplex *__x, int __incx, const cuComplex *__beta, cuComplex *__y, int __incy);
cublasStatus_t cublasZgbmv_v2(cublasHandle_t __handle, cublasOperation_t __trans, int __m, int __n,
    int __kl, int __ku, const cuDoubleComplex *__alpha, const cuDoubleComplex *__a, int __lda,
    const cuDoubleComplex *__x, int __incx, const cuDoubleComplex *__beta, cuDoubleComplex *__y,
    int __incy);
cublasStatus_t cublasSsymv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const float *__alpha, const float *__a, int __lda, const float *__x, int __incx,
    const float *__beta, float *__y, int __incy);
cublasStatus_t cublasDsymv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const double *__alpha, const double *__a, int __lda, const double *__x, int __incx,
    const double *__beta, double *__y, int __incy);
cublasStatus_t cublasCsymv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const cuComplex *__alpha, const cuComplex *__a, int __lda, const cuComplex *__x, int __incx,
    const cuComplex *__beta, cuComplex *__y, int __incy);
cublasStatus_t cublasZsymv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const cuDoubleComplex *__alpha, const cuDoubleComplex *__a, int __lda,
    const cuDoubleComplex *__x, int __incx, const cuDoubleComplex *__beta, cuDoubleComplex *__y,
    int __incy);
cublasStatus_t cublasChemv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const cuComplex *__alpha, const cuComplex *__a, int __lda, const cuComplex *__x, int __incx,
    const cuComplex *__beta, cuComplex *__y, int __incy);
cublasStatus_t cublasZhemv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const cuDoubleComplex *__alpha, const cuDoubleComplex *__a, int __lda,
    const cuDoubleComplex *__x, int __incx, const cuDoubleComplex *__beta, cuDoubleComplex *__y,
    int __incy);
cublasStatus_t cublasSsbmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n, int __k,
    const float *__alpha, const float *__a, int __lda, const float *__x, int __incx,
    const float *__beta, float *__y, int __incy);
cublasStatus_t cublasDsbmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n, int __k,
    const double *__alpha, const double *__a, int __lda, const double *__x, int __incx,
    const double *__beta, double *__y, int __incy);
cublasStatus_t cublasChbmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n, int __k,
    const cuComplex *__alpha, const cuComplex *__a, int __lda, const cuComplex *__x, int __incx,
    const cuComplex *__beta, cuComplex *__y, int __incy);
cublasStatus_t cublasZhbmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n, int __k,
    const cuDoubleComplex *__alpha, const cuDoubleComplex *__a, int __lda,
    const cuDoubleComplex *__x, int __incx, const cuDoubleComplex *__beta, cuDoubleComplex *__y,
    int __incy);
cublasStatus_t cublasSspmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const float *__alpha, const float *__a, const float *__x, int __incx, const float *__beta,
    float *__y, int __incy);
cublasStatus_t cublasDspmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const double *__alpha, const double *__a, const double *__x, int __incx, const double *__beta,
    double *__y, int __incy);
cublasStatus_t cublasChpmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const cuComplex *__alpha, const cuComplex *__a, const cuComplex *__x, int __incx,
    const cuComplex *__beta, cuComplex *__y, int __incy);
cublasStatus_t cublasZhpmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const cuDoubleComplex *__alpha, const cuDoubleComplex *__a, const cuDoubleComplex *__x,
    int __incx, const cuDoubleComplex *__beta, cuDoubleComplex *__y, int __incy);
cublasStatus_t cublasStrmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const float *__a, int __lda,
    float *__x, int __incx);
cublasStatus_t cublasDtrmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const double *__a, int __lda,
    double *__x, int __incx);
cublasStatus_t cublasCtrmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const cuComplex *__a, int __lda,
    cuComplex *__x, int __incx);
cublasStatus_t cublasZtrmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const cuDoubleComplex *__a,
    int __lda, cuDoubleComplex *__x, int __incx);
cublasStatus_t cublasStbmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, int __k, const float *__a,
    int __lda, float *__x, int __incx);
cublasStatus_t cublasDtbmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, int __k, const double *__a,
    int __lda, double *__x, int __incx);
cublasStatus_t cublasCtbmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, int __k, const cuComplex *__a,
    int __lda, cuComplex *__x, int __incx);
cublasStatus_t cublasZtbmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, int __k,
    const cuDoubleComplex *__a, int __lda, cuDoubleComplex *__x, int __incx);
cublasStatus_t cublasStpmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const float *__a, float *__x,
    int __incx);
cublasStatus_t cublasDtpmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const double *__a, double *__x,
    int __incx);
cublasStatus_t cublasCtpmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const cuComplex *__a,
    cuComplex *__x, int __incx);
cublasStatus_t cublasZtpmv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const cuDoubleComplex *__a,
    cuDoubleComplex *__x, int __incx);
cublasStatus_t cublasStrsv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const float *__a, int __lda,
    float *__x, int __incx);
cublasStatus_t cublasDtrsv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const double *__a, int __lda,
    double *__x, int __incx);
cublasStatus_t cublasCtrsv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const cuComplex *__a, int __lda,
    cuComplex *__x, int __incx);
cublasStatus_t cublasZtrsv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const cuDoubleComplex *__a,
    int __lda, cuDoubleComplex *__x, int __incx);
cublasStatus_t cublasStbsv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, int __k, const float *__a,
    int __lda, float *__x, int __incx);
cublasStatus_t cublasDtbsv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, int __k, const double *__a,
    int __lda, double *__x, int __incx);
cublasStatus_t cublasCtbsv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, int __k, const cuComplex *__a,
    int __lda, cuComplex *__x, int __incx);
cublasStatus_t cublasZtbsv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, int __k,
    const cuDoubleComplex *__a, int __lda, cuDoubleComplex *__x, int __incx);
cublasStatus_t cublasStpsv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const float *__a, float *__x,
    int __incx);
cublasStatus_t cublasDtpsv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const double *__a, double *__x,
    int __incx);
cublasStatus_t cublasCtpsv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const cuComplex *__a,
    cuComplex *__x, int __incx);
cublasStatus_t cublasZtpsv_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, cublasDiagType_t __diag, int __n, const cuDoubleComplex *__a,
    cuDoubleComplex *__x, int __incx);
cublasStatus_t cublasSsyr_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const float *__alpha, const float *__x, int __incx, float *__a, int __lda);
cublasStatus_t cublasDsyr_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const double *__alpha, const double *__x, int __incx, double *__a, int __lda);
cublasStatus_t cublasCsyr_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const cuComplex *__alpha, const cuComplex *__x, int __incx, cuComplex *__a, int __lda);
cublasStatus_t cublasZsyr_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const cuDoubleComplex *__alpha, const cuDoubleComplex *__x, int __incx, cuDoubleComplex *__a,
    int __lda);
cublasStatus_t cublasSsyr2_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const float *__alpha, const float *__x, int __incx, const float *__y, int __incy, float *__a,
    int __lda);
cublasStatus_t cublasDsyr2_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const double *__alpha, const double *__x, int __incx, const double *__y, int __incy,
    double *__a, int __lda);
cublasStatus_t cublasCsyr2_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const cuComplex *__alpha, const cuComplex *__x, int __incx, const cuComplex *__y, int __incy,
    cuComplex *__a, int __lda);
cublasStatus_t cublasZsyr2_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const cuDoubleComplex *__alpha, const cuDoubleComplex *__x, int __incx,
    const cuDoubleComplex *__y, int __incy, cuDoubleComplex *__a, int __lda);
cublasStatus_t cublasCher_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const float *__alpha, const cuComplex *__x, int __incx, cuComplex *__a, int __lda);
cublasStatus_t cublasZher_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const double *__alpha, const cuDoubleComplex *__x, int __incx, cuDoubleComplex *__a, int __lda);
cublasStatus_t cublasCher2_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const cuComplex *__alpha, const cuComplex *__x, int __incx, const cuComplex *__y, int __incy,
    cuComplex *__a, int __lda);
cublasStatus_t cublasZher2_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const cuDoubleComplex *__alpha, const cuDoubleComplex *__x, int __incx,
    const cuDoubleComplex *__y, int __incy, cuDoubleComplex *__a, int __lda);
cublasStatus_t cublasSspr_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const float *__alpha, const float *__x, int __incx, float *__a);
cublasStatus_t cublasDspr_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const double *__alpha, const double *__x, int __incx, double *__a);
cublasStatus_t cublasSspr2_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const float *__alpha, const float *__x, int __incx, const float *__y, int __incy, float *__a);
cublasStatus_t cublasDspr2_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const double *__alpha, const double *__x, int __incx, const double *__y, int __incy,
    double *__a);
cublasStatus_t cublasChpr_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const float *__alpha, const cuComplex *__x, int __incx, cuComplex *__a);
cublasStatus_t cublasZhpr_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const double *__alpha, const cuDoubleComplex *__x, int __incx, cuDoubleComplex *__a);
cublasStatus_t cublasChpr2_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const cuComplex *__alpha, const cuComplex *__x, int __incx, const cuComplex *__y, int __incy,
    cuComplex *__a);
cublasStatus_t cublasZhpr2_v2(cublasHandle_t __handle, cublasFillMode_t __uplo, int __n,
    const cuDoubleComplex *__alpha, const cuDoubleComplex *__x, int __incx,
    const cuDoubleComplex *__y, int __incy, cuDoubleComplex *__a);
cublasStatus_t cublasSger_v2(cublasHandle_t __handle, int __m, int __n, const float *__alpha,
    const float *__x, int __incx, const float *__y, int __incy, float *__a, int __lda);
cublasStatus_t cublasDger_v2(cublasHandle_t __handle, int __m, int __n, const double *__alpha,
    const double *__x, int __incx, const double *__y, int __incy, double *__a, int __lda);
cublasStatus_t cublasCgeru_v2(cublasHandle_t __handle, int __m, int __n, const cuComplex *__alpha,
    const cuComplex *__x, int __incx, const cuComplex *__y, int __incy, cuComplex *__a, int __lda);
cublasStatus_t cublasZgeru_v2(cublasHandle_t __handle, int __m, int __n,
    const cuDoubleComplex *__alpha, const cuDoubleComplex *__x, int __incx,
    const cuDoubleComplex *__y, int __incy, cuDoubleComplex *__a, int __lda);
cublasStatus_t cublasCgerc_v2(cublasHandle_t __handle, int __m, int __n, const cuComplex *__alpha,
    const cuComplex *__x, int __incx, const cuComplex *__y, int __incy, cuComplex *__a, int __lda);
cublasStatus_t cublasZgerc_v2(cublasHandle_t __handle, int __m, int __n,
    const cuDoubleComplex *__alpha, const cuDoubleComplex *__x, int __incx,
    const cuDoubleComplex *__y, int __incy, cuDoubleComplex *__a, int __lda);

/* General products */
cublasStatus_t cublasSgemm_v2(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const float *__alpha, const float *__a,
    int __lda, const float *__b, int __ldb, const float *__beta, float *__c, int __ldc);
cublasStatus_t cublasDgemm_v2(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const double *__alpha,
    const double *__a, int __lda, const double *__b, int __ldb, const double *__beta, double *__c,
    int __ldc);
cublasStatus_t cublasCgemm_v2(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const cuComplex *__alpha,
    const cuComplex *__a, int __lda, const cuComplex *__b, int __ldb, const cuComplex *__beta,
    cuComplex *__c, int __ldc);
cublasStatus_t cublasZgemm_v2(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const cuDoubleComplex *__alpha,
    const cuDoubleComplex *__a, int __lda, const cuDoubleComplex *__b, int __ldb,
    const cuDoubleComplex *__beta, cuDoubleComplex *__c, int __ldc);
cublasStatus_t cublasHgemm(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const __half *__alpha,
    const __half *__a, int __lda, const __half *__b, int __ldb, const __half *__beta, __half *__c,
    int __ldc);
cublasStatus_t cublasCgemm3m(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const cuComplex *__alpha,
    const cuComplex *__a, int __lda, const cuComplex *__b, int __ldb, const cuComplex *__beta,
    cuComplex *__c, int __ldc);
cublasStatus_t cublasZgemm3m(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const cuDoubleComplex *__alpha,
    const cuDoubleComplex *__a, int __lda, const cuDoubleComplex *__b, int __ldb,
    const cuDoubleComplex *__beta, cuDoubleComplex *__c, int __ldc);
cublasStatus_t cublasHgemmBatched(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const __half *__alpha,
    const __half *const *__a, int __lda, const __half *const *__b, int __ldb, const __half *__beta,
    __half *const *__c, int __ldc, int __count);
cublasStatus_t cublasSgemmBatched(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const float *__alpha,
    const float *const *__a, int __lda, const float *const *__b, int __ldb, const float *__beta,
    float *const *__c, int __ldc, int __count);
cublasStatus_t cublasDgemmBatched(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const double *__alpha,
    const double *const *__a, int __lda, const double *const *__b, int __ldb, const double *__beta,
    double *const *__c, int __ldc, int __count);
cublasStatus_t cublasCgemmBatched(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const cuComplex *__alpha,
    const cuComplex *const *__a, int __lda, const cuComplex *const *__b, int __ldb,
    const cuComplex *__beta, cuComplex *const *__c, int __ldc, int __count);
cublasStatus_t cublasZgemmBatched(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const cuDoubleComplex *__alpha,
    const cuDoubleComplex *const *__a, int __lda, const cuDoubleComplex *const *__b, int __ldb,
    const cuDoubleComplex *__beta, cuDoubleComplex *const *__c, int __ldc, int __count);
cublasStatus_t cublasHgemmStridedBatched(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const __half *__alpha,
    const __half *__a, int __lda, long long __stride_a, const __half *__b, int __ldb,
    long long __stride_b, const __half *__beta, __half *__c, int __ldc, long long __stride_c,
    int __count);
cublasStatus_t cublasSgemmStridedBatched(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const float *__alpha, const float *__a,
    int __lda, long long __stride_a, const float *__b, int __ldb, long long __stride_b,
    const float *__beta, float *__c, int __ldc, long long __stride_c, int __count);
cublasStatus_t cublasDgemmStridedBatched(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const double *__alpha,
    const double *__a, int __lda, long long __stride_a, const double *__b, int __ldb,
    long long __stride_b, const double *__beta, double *__c, int __ldc, long long __stride_c,
    int __count);
cublasStatus_t cublasCgemmStridedBatched(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const cuComplex *__alpha,
    const cuComplex *__a, int __lda, long long __stride_a, const cuComplex *__b, int __ldb,
    long long __stride_b, const cuComplex *__beta, cuComplex *__c, int __ldc, long long __stride_c,
    int __count);
cublasStatus_t cublasZgemmStridedBatched(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const cuDoubleComplex *__alpha,
    const cuDoubleComplex *__a, int __lda, long long __stride_a, const cuDoubleComplex *__b,
    int __ldb, long long __stride_b, const cuDoubleComplex *__beta, cuDoubleComplex *__c,
    int __ldc, long long __stride_c, int __count);
cublasStatus_t cublasSgemmEx(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const float *__alpha, const void *__a,
    cudaDataType_t __a_type, int __lda, const void *__b, cudaDataType_t __b_type, int __ldb,
    const float *__beta, void *__c, cudaDataType_t __c_type, int __ldc);
cublasStatus_t cublasCgemmEx(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const cuComplex *__alpha,
    const void *__a, cudaDataType_t __a_type, int __lda, const void *__b, cudaDataType_t __b_type,
    int __ldb, const cuComplex *__beta, void *__c, cudaDataType_t __c_type, int __ldc);
cublasStatus_t cublasGemmEx(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const void *__alpha, const void *__a,
    cudaDataType_t __a_type, int __lda, const void *__b, cudaDataType_t __b_type, int __ldb,
    const void *__beta, void *__c, cudaDataType_t __c_type, int __ldc,
    cublasComputeType_t __compute, cublasGemmAlgo_t __algorithm);
cublasStatus_t cublasGemmBatchedEx(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const void *__alpha,
    const void *const *__a, cudaDataType_t __a_type, int __lda, const void *const *__b,
    cudaDataType_t __b_type, int __ldb, const void *__beta, void *const *__c,
    cudaDataType_t __c_type, int __ldc, int __count, cublasComputeType_t __compute,
    cublasGemmAlgo_t __algorithm);
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, int __k, const void *__alpha, const void *__a,
    cudaDataType_t __a_type, int __lda, long long __stride_a, const void *__b,
    cudaDataType_t __b_type, int __ldb, long long __stride_b, const void *__beta, void *__c,
    cudaDataType_t __c_type, int __ldc, long long __stride_c, int __count,
    cublasComputeType_t __compute, cublasGemmAlgo_t __algorithm);

/* Level 3 */
cublasStatus_t cublasSsymm_v2(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, int __m, int __n, const float *__alpha, const float *__a, int __lda,
    const float *__b, int __ldb, const float *__beta, float *__c, int __ldc);
cublasStatus_t cublasDsymm_v2(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, int __m, int __n, const double *__alpha, const double *__a, int __lda,
    const double *__b, int __ldb, const double *__beta, double *__c, int __ldc);
cublasStatus_t cublasCsymm_v2(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, int __m, int __n, const cuComplex *__alpha, const cuComplex *__a,
    int __lda, const cuComplex *__b, int __ldb, const cuComplex *__beta, cuComplex *__c, int __ldc);
cublasStatus_t cublasZsymm_v2(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, int __m, int __n, const cuDoubleComplex *__alpha,
    const cuDoubleComplex *__a, int __lda, const cuDoubleComplex *__b, int __ldb,
    const cuDoubleComplex *__beta, cuDoubleComplex *__c, int __ldc);
cublasStatus_t cublasChemm_v2(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, int __m, int __n, const cuComplex *__alpha, const cuComplex *__a,
    int __lda, const cuComplex *__b, int __ldb, const cuComplex *__beta, cuComplex *__c, int __ldc);
cublasStatus_t cublasZhemm_v2(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, int __m, int __n, const cuDoubleComplex *__alpha,
    const cuDoubleComplex *__a, int __lda, const cuDoubleComplex *__b, int __ldb,
    const cuDoubleComplex *__beta, cuDoubleComplex *__c, int __ldc);
cublasStatus_t cublasSsyrk_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const float *__alpha, const float *__a, int __lda,
    const float *__beta, float *__c, int __ldc);
cublasStatus_t cublasDsyrk_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const double *__alpha, const double *__a,
    int __lda, const double *__beta, double *__c, int __ldc);
cublasStatus_t cublasCsyrk_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const cuComplex *__alpha, const cuComplex *__a,
    int __lda, const cuComplex *__beta, cuComplex *__c, int __ldc);
cublasStatus_t cublasZsyrk_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const cuDoubleComplex *__alpha,
    const cuDoubleComplex *__a, int __lda, const cuDoubleComplex *__beta, cuDoubleComplex *__c,
    int __ldc);
cublasStatus_t cublasCherk_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const float *__alpha, const cuComplex *__a,
    int __lda, const float *__beta, cuComplex *__c, int __ldc);
cublasStatus_t cublasZherk_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const double *__alpha, const cuDoubleComplex *__a,
    int __lda, const double *__beta, cuDoubleComplex *__c, int __ldc);
cublasStatus_t cublasSsyr2k_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const float *__alpha, const float *__a, int __lda,
    const float *__b, int __ldb, const float *__beta, float *__c, int __ldc);
cublasStatus_t cublasDsyr2k_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const double *__alpha, const double *__a,
    int __lda, const double *__b, int __ldb, const double *__beta, double *__c, int __ldc);
cublasStatus_t cublasCsyr2k_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const cuComplex *__alpha, const cuComplex *__a,
    int __lda, const cuComplex *__b, int __ldb, const cuComplex *__beta, cuComplex *__c, int __ldc);
cublasStatus_t cublasZsyr2k_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const cuDoubleComplex *__alpha,
    const cuDoubleComplex *__a, int __lda, const cuDoubleComplex *__b, int __ldb,
    const cuDoubleComplex *__beta, cuDoubleComplex *__c, int __ldc);
cublasStatus_t cublasCher2k_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const cuComplex *__alpha, const cuComplex *__a,
    int __lda, const cuComplex *__b, int __ldb, const float *__beta, cuComplex *__c, int __ldc);
cublasStatus_t cublasZher2k_v2(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const cuDoubleComplex *__alpha,
    const cuDoubleComplex *__a, int __lda, const cuDoubleComplex *__b, int __ldb,
    const double *__beta, cuDoubleComplex *__c, int __ldc);
cublasStatus_t cublasSsyrkx(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const float *__alpha, const float *__a, int __lda,
    const float *__b, int __ldb, const float *__beta, float *__c, int __ldc);
cublasStatus_t cublasDsyrkx(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const double *__alpha, const double *__a,
    int __lda, const double *__b, int __ldb, const double *__beta, double *__c, int __ldc);
cublasStatus_t cublasCsyrkx(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const cuComplex *__alpha, const cuComplex *__a,
    int __lda, const cuComplex *__b, int __ldb, const cuComplex *__beta, cuComplex *__c, int __ldc);
cublasStatus_t cublasZsyrkx(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const cuDoubleComplex *__alpha,
    const cuDoubleComplex *__a, int __lda, const cuDoubleComplex *__b, int __ldb,
    const cuDoubleComplex *__beta, cuDoubleComplex *__c, int __ldc);
cublasStatus_t cublasCherkx(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const cuComplex *__alpha, const cuComplex *__a,
    int __lda, const cuComplex *__b, int __ldb, const float *__beta, cuComplex *__c, int __ldc);
cublasStatus_t cublasZherkx(cublasHandle_t __handle, cublasFillMode_t __uplo,
    cublasOperation_t __trans, int __n, int __k, const cuDoubleComplex *__alpha,
    const cuDoubleComplex *__a, int __lda, const cuDoubleComplex *__b, int __ldb,
    const double *__beta, cuDoubleComplex *__c, int __ldc);
cublasStatus_t cublasStrmm_v2(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, cublasOperation_t __trans, cublasDiagType_t __diag, int __m, int __n,
    const float *__alpha, const float *__a, int __lda, const float *__b, int __ldb, float *__c,
    int __ldc);
cublasStatus_t cublasDtrmm_v2(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, cublasOperation_t __trans, cublasDiagType_t __diag, int __m, int __n,
    const double *__alpha, const double *__a, int __lda, const double *__b, int __ldb, double *__c,
    int __ldc);
cublasStatus_t cublasCtrmm_v2(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, cublasOperation_t __trans, cublasDiagType_t __diag, int __m, int __n,
    const cuComplex *__alpha, const cuComplex *__a, int __lda, const cuComplex *__b, int __ldb,
    cuComplex *__c, int __ldc);
cublasStatus_t cublasZtrmm_v2(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, cublasOperation_t __trans, cublasDiagType_t __diag, int __m, int __n,
    const cuDoubleComplex *__alpha, const cuDoubleComplex *__a, int __lda,
    const cuDoubleComplex *__b, int __ldb, cuDoubleComplex *__c, int __ldc);
cublasStatus_t cublasStrsm_v2(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, cublasOperation_t __trans, cublasDiagType_t __diag, int __m, int __n,
    const float *__alpha, const float *__a, int __lda, float *__b, int __ldb);
cublasStatus_t cublasDtrsm_v2(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, cublasOperation_t __trans, cublasDiagType_t __diag, int __m, int __n,
    const double *__alpha, const double *__a, int __lda, double *__b, int __ldb);
cublasStatus_t cublasCtrsm_v2(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, cublasOperation_t __trans, cublasDiagType_t __diag, int __m, int __n,
    const cuComplex *__alpha, const cuComplex *__a, int __lda, cuComplex *__b, int __ldb);
cublasStatus_t cublasZtrsm_v2(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, cublasOperation_t __trans, cublasDiagType_t __diag, int __m, int __n,
    const cuDoubleComplex *__alpha, const cuDoubleComplex *__a, int __lda, cuDoubleComplex *__b,
    int __ldb);
cublasStatus_t cublasSgeam(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, const float *__alpha, const float *__a,
    int __lda, const float *__beta, const float *__b, int __ldb, float *__c, int __ldc);
cublasStatus_t cublasDgeam(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, const double *__alpha, const double *__a,
    int __lda, const double *__beta, const double *__b, int __ldb, double *__c, int __ldc);
cublasStatus_t cublasCgeam(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, const cuComplex *__alpha, const cuComplex *__a,
    int __lda, const cuComplex *__beta, const cuComplex *__b, int __ldb, cuComplex *__c, int __ldc);
cublasStatus_t cublasZgeam(cublasHandle_t __handle, cublasOperation_t __transa,
    cublasOperation_t __transb, int __m, int __n, const cuDoubleComplex *__alpha,
    const cuDoubleComplex *__a, int __lda, const cuDoubleComplex *__beta,
    const cuDoubleComplex *__b, int __ldb, cuDoubleComplex *__c, int __ldc);
cublasStatus_t cublasSdgmm(cublasHandle_t __handle, cublasSideMode_t __side, int __m, int __n,
    const float *__a, int __lda, const float *__x, int __incx, float *__c, int __ldc);
cublasStatus_t cublasDdgmm(cublasHandle_t __handle, cublasSideMode_t __side, int __m, int __n,
    const double *__a, int __lda, const double *__x, int __incx, double *__c, int __ldc);
cublasStatus_t cublasCdgmm(cublasHandle_t __handle, cublasSideMode_t __side, int __m, int __n,
    const cuComplex *__a, int __lda, const cuComplex *__x, int __incx, cuComplex *__c, int __ldc);
cublasStatus_t cublasZdgmm(cublasHandle_t __handle, cublasSideMode_t __side, int __m, int __n,
    const cuDoubleComplex *__a, int __lda, const cuDoubleComplex *__x, int __incx,
    cuDoubleComplex *__c, int __ldc);

/* Batched solvers */
cublasStatus_t cublasStrsmBatched(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, cublasOperation_t __trans, cublasDiagType_t __diag, int __m, int __n,
    const float *__alpha, const float *const *__a, int __lda, float *const *__b, int __ldb,
    int __count);
cublasStatus_t cublasDtrsmBatched(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, cublasOperation_t __trans, cublasDiagType_t __diag, int __m, int __n,
    const double *__alpha, const double *const *__a, int __lda, double *const *__b, int __ldb,
    int __count);
cublasStatus_t cublasCtrsmBatched(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, cublasOperation_t __trans, cublasDiagType_t __diag, int __m, int __n,
    const cuComplex *__alpha, const cuComplex *const *__a, int __lda, cuComplex *const *__b,
    int __ldb, int __count);
cublasStatus_t cublasZtrsmBatched(cublasHandle_t __handle, cublasSideMode_t __side,
    cublasFillMode_t __uplo, cublasOperation_t __trans, cublasDiagType_t __diag, int __m, int __n,
    const cuDoubleComplex *__alpha, const cuDoubleComplex *const *__a, int __lda,
    cuDoubleComplex *const *__b, int __ldb, int __count);
cublasStatus_t cublasSgetrfBatched(cublasHandle_t __handle, int __n, float *const *__a, int __lda,
    int *__pivot, int *__info, int __count);
cublasStatus_t cublasDgetrfBatched(cublasHandle_t __handle, int __n, double *const *__a, int __lda,
    int *__pivot, int *__info, int __count);
cublasStatus_t cublasCgetrfBatched(cublasHandle_t __handle, int __n, cuComplex *const *__a,
    int __lda, int *__pivot, int *__info, int __count);
cublasStatus_t cublasZgetrfBatched(cublasHandle_t __handle, int __n, cuDoubleComplex *const *__a,
    int __lda, int *__pivot, int *__info, int __count);
cublasStatus_t cublasSgetriBatched(cublasHandle_t __handle, int __n, const float *const *__a,
    int __lda, const int *__pivot, float *const *__c, int __ldc, int *__info, int __count);
cublasStatus_t cublasDgetriBatched(cublasHandle_t __handle, int __n, const double *const *__a,
    int __lda, const int *__pivot, double *const *__c, int __ldc, int *__info, int __count);
cublasStatus_t cublasCgetriBatched(cublasHandle_t __handle, int __n, const cuComplex *const *__a,
    int __lda, const int *__pivot, cuComplex *const *__c, int __ldc, int *__info, int __count);
cublasStatus_t cublasZgetriBatched(cublasHandle_t __handle, int __n,
    const cuDoubleComplex *const *__a, int __lda, const int *__pivot, cuDoubleComplex *const *__c,
    int __ldc, int *__info, int __count);
cublasStatus_t cublasSmatinvBatched(cublasHandle_t __handle, int __n, const float *const *__a,
    int __lda, float *const *__c, int __ldc, int *__info, int __count);
cublasStatus_t cublasDmatinvBatched(cublasHandle_t __handle, int __n, const double *const *__a,
    int __lda, double *const *__c, int __ldc, int *__info, int __count);
cublasStatus_t cublasCmatinvBatched(cublasHandle_t __handle, int __n, const cuComplex *const *__a,
    int __lda, cuComplex *const *__c, int __ldc, int *__info, int __count);
cublasStatus_t cublasZmatinvBatched(cublasHandle_t __handle, int __n,
    const cuDoubleComplex *const *__a, int __lda, cuDoubleComplex *const *__c, int __ldc,
    int *__info, int __count);
cublasStatus_t cublasSgetrsBatched(cublasHandle_t __handle, cublasOperation_t __trans, int __n,
    int __nrhs, const float *const *__a, int __lda, const int *__pivot, float *const *__b,
    int __ldb, int *__info, int __count);
cublasStatus_t cublasDgetrsBatched(cublasHandle_t __handle, cublasOperation_t __trans, int __n,
    int __nrhs, const double *const *__a, int __lda, const int *__pivot, double *const *__b,
    int __ldb, int *__info, int __count);
cublasStatus_t cublasCgetrsBatched(cublasHandle_t __handle, cublasOperation_t __trans, int __n,
    int __nrhs, const cuComplex *const *__a, int __lda, const int *__pivot, cuComplex *const *__b,
    int __ldb, int *__info, int __count);
cublasStatus_t cublasZgetrsBatched(cublasHandle_t __handle, cublasOperation_t __trans, int __n,
    int __nrhs, const cuDoubleComplex *const *__a, int __lda, const int *__pivot,
    cuDoubleComplex *const *__b, int __ldb, int *__info, int __count);

const char *cublasGetStatusName(cublasStatus_t __status);
const char *cublasGetStatusString(cublasStatus_t __status);

#ifdef __cplusplus
}
#endif

/* Calls whose symbols have a version. */
#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasSetStream cublasSetStream_v2
#define cublasGetStream cublasGetStream_v2
#define cublasGetVersion cublasGetVersion_v2
#define cublasSetWorkspace cublasSetWorkspace_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasGetPointerMode cublasGetPointerMode_v2
#define cublasSaxpy cublasSaxpy_v2
#define cublasDaxpy cublasDaxpy_v2
#define cublasCaxpy cublasCaxpy_v2
#define cublasZaxpy cublasZaxpy_v2
#define cublasSscal cublasSscal_v2
#define cublasDscal cublasDscal_v2
#define cublasCscal cublasCscal_v2
#define cublasZscal cublasZscal_v2
#define cublasCsscal cublasCsscal_v2
#define cublasZdscal cublasZdscal_v2
#define cublasScopy cublasScopy_v2
#define cublasDcopy cublasDcopy_v2
#define cublasCcopy cublasCcopy_v2
#define cublasZcopy cublasZcopy_v2
#define cublasSswap cublasSswap_v2
#define cublasDswap cublasDswap_v2
#define cublasCswap cublasCswap_v2
#define cublasZswap cublasZswap_v2
#define cublasSdot cublasSdot_v2
#define cublasDdot cublasDdot_v2
#define cublasCdotu cublasCdotu_v2
#define cublasZdotu cublasZdotu_v2
#define cublasCdotc cublasCdotc_v2
#define cublasZdotc cublasZdotc_v2
#define cublasSnrm2 cublasSnrm2_v2
#define cublasDnrm2 cublasDnrm2_v2
#define cublasScnrm2 cublasScnrm2_v2
#define cublasDznrm2 cublasDznrm2_v2
#define cublasSasum cublasSasum_v2
#define cublasDasum cublasDasum_v2
#define cublasScasum cublasScasum_v2
#define cublasDzasum cublasDzasum_v2
#define cublasIsamax cublasIsamax_v2
#define cublasIdamax cublasIdamax_v2
#define cublasIcamax cublasIcamax_v2
#define cublasIzamax cublasIzamax_v2
#define cublasIsamin cublasIsamin_v2
#define cublasIdamin cublasIdamin_v2
#define cublasIcamin cublasIcamin_v2
#define cublasIzamin cublasIzamin_v2
#define cublasSrot cublasSrot_v2
#define cublasDrot cublasDrot_v2
#define cublasCrot cublasCrot_v2
#define cublasZrot cublasZrot_v2
#define cublasCsrot cublasCsrot_v2
#define cublasZdrot cublasZdrot_v2
#define cublasSrotg cublasSrotg_v2
#define cublasDrotg cublasDrotg_v2
#define cublasCrotg cublasCrotg_v2
#define cublasZrotg cublasZrotg_v2
#define cublasSrotm cublasSrotm_v2
#define cublasDrotm cublasDrotm_v2
#define cublasSrotmg cublasSrotmg_v2
#define cublasDrotmg cublasDrotmg_v2
#define cublasSgemv cublasSgemv_v2
#define cublasDgemv cublasDgemv_v2
#define cublasCgemv cublasCgemv_v2
#define cublasZgemv cublasZgemv_v2
#define cublasSgbmv cublasSgbmv_v2
#define cublasDgbmv cublasDgbmv_v2
#define cublasCgbmv cublasCgbmv_v2
#define cublasZgbmv cublasZgbmv_v2
#define cublasSsymv cublasSsymv_v2
#define cublasDsymv cublasDsymv_v2
#define cublasCsymv cublasCsymv_v2
#define cublasZsymv cublasZsymv_v2
#define cublasChemv cublasChemv_v2
#define cublasZhemv cublasZhemv_v2
#define cublasSsbmv cublasSsbmv_v2
#define cublasDsbmv cublasDsbmv_v2
#define cublasChbmv cublasChbmv_v2
#define cublasZhbmv cublasZhbmv_v2
#define cublasSspmv cublasSspmv_v2
#define cublasDspmv cublasDspmv_v2
#define cublasChpmv cublasChpmv_v2
#define cublasZhpmv cublasZhpmv_v2
#define cublasStrmv cublasStrmv_v2
#define cublasDtrmv cublasDtrmv_v2
#define cublasCtrmv cublasCtrmv_v2
#define cublasZtrmv cublasZtrmv_v2
#define cublasStbmv cublasStbmv_v2
#define cublasDtbmv cublasDtbmv_v2
#define cublasCtbmv cublasCtbmv_v2
#define cublasZtbmv cublasZtbmv_v2
#define cublasStpmv cublasStpmv_v2
#define cublasDtpmv cublasDtpmv_v2
#define cublasCtpmv cublasCtpmv_v2
#define cublasZtpmv cublasZtpmv_v2
#define cublasStrsv cublasStrsv_v2
#define cublasDtrsv cublasDtrsv_v2
#define cublasCtrsv cublasCtrsv_v2
#define cublasZtrsv cublasZtrsv_v2
#define cublasStbsv cublasStbsv_v2
#define cublasDtbsv cublasDtbsv_v2
#define cublasCtbsv cublasCtbsv_v2
#define cublasZtbsv cublasZtbsv_v2
#define cublasStpsv cublasStpsv_v2
#define cublasDtpsv cublasDtpsv_v2
#define cublasCtpsv cublasCtpsv_v2
#define cublasZtpsv cublasZtpsv_v2
#define cublasSsyr cublasSsyr_v2
#define cublasDsyr cublasDsyr_v2
#define cublasCsyr cublasCsyr_v2
#define cublasZsyr cublasZsyr_v2
#define cublasSsyr2 cublasSsyr2_v2
#define cublasDsyr2 cublasDsyr2_v2
#define cublasCsyr2 cublasCsyr2_v2
#define cublasZsyr2 cublasZsyr2_v2
#define cublasCher cublasCher_v2
#define cublasZher cublasZher_v2
#define cublasCher2 cublasCher2_v2
#define cublasZher2 cublasZher2_v2
#define cublasSspr cublasSspr_v2
#define cublasDspr cublasDspr_v2
#define cublasSspr2 cublasSspr2_v2
#define cublasDspr2 cublasDspr2_v2
#define cublasChpr cublasChpr_v2
#define cublasZhpr cublasZhpr_v2
#define cublasChpr2 cublasChpr2_v2
#define cublasZhpr2 cublasZhpr2_v2
#define cublasSger cublasSger_v2
#define cublasDger cublasDger_v2
#define cublasCgeru cublasCgeru_v2
#define cublasZgeru cublasZgeru_v2
#define cublasCgerc cublasCgerc_v2
#define cublasZgerc cublasZgerc_v2
#define cublasSgemm cublasSgemm_v2
#define cublasDgemm cublasDgemm_v2
#define cublasCgemm cublasCgemm_v2
#define cublasZgemm cublasZgemm_v2
#define cublasSsymm cublasSsymm_v2
#define cublasDsymm cublasDsymm_v2
#define cublasCsymm cublasCsymm_v2
#define cublasZsymm cublasZsymm_v2
#define cublasChemm cublasChemm_v2
#define cublasZhemm cublasZhemm_v2
#define cublasSsyrk cublasSsyrk_v2
#define cublasDsyrk cublasDsyrk_v2
#define cublasCsyrk cublasCsyrk_v2
#define cublasZsyrk cublasZsyrk_v2
#define cublasCherk cublasCherk_v2
#define cublasZherk cublasZherk_v2
#define cublasSsyr2k cublasSsyr2k_v2
#define cublasDsyr2k cublasDsyr2k_v2
#define cublasCsyr2k cublasCsyr2k_v2
#define cublasZsyr2k cublasZsyr2k_v2
#define cublasCher2k cublasCher2k_v2
#define cublasZher2k cublasZher2k_v2
#define cublasStrmm cublasStrmm_v2
#define cublasDtrmm cublasDtrmm_v2
#define cublasCtrmm cublasCtrmm_v2
#define cublasZtrmm cublasZtrmm_v2
#define cublasStrsm cublasStrsm_v2
#define cublasDtrsm cublasDtrsm_v2
#define cublasCtrsm cublasCtrsm_v2
#define cublasZtrsm cublasZtrsm_v2

#ifdef __cplusplus
/* Before CUDA 11, the type to compute in was a cudaDataType. */
extern "C++" {
static inline cublasComputeType_t __offramp_computing_in(cudaDataType __type) {
  return __type == CUDA_R_16F                          ? CUBLAS_COMPUTE_16F
         : __type == CUDA_R_32I                        ? CUBLAS_COMPUTE_32I
         : __type == CUDA_R_64F || __type == CUDA_C_64F ? CUBLAS_COMPUTE_64F
                                                       : CUBLAS_COMPUTE_32F;
}
static inline cublasStatus_t cublasGemmEx(
    cublasHandle_t __handle, cublasOperation_t __transa, cublasOperation_t __transb, int __m, int __n, int __k, const void *__alpha,
    const void *__a, cudaDataType __a_type, int __lda, const void *__b, cudaDataType __b_type, int __ldb,
    const void *__beta, void *__c, cudaDataType __c_type, int __ldc,
    cudaDataType __compute, cublasGemmAlgo_t __algorithm) {
  return cublasGemmEx(
      __handle, __transa, __transb, __m, __n, __k, __alpha, __a, __a_type, __lda, __b, __b_type, __ldb,
      __beta, __c, __c_type, __ldc, __offramp_computing_in(__compute), __algorithm);
}
static inline cublasStatus_t cublasGemmBatchedEx(
    cublasHandle_t __handle, cublasOperation_t __transa, cublasOperation_t __transb, int __m, int __n, int __k, const void *__alpha,
    const void *const *__a, cudaDataType __a_type, int __lda, const void *const *__b, cudaDataType __b_type,
    int __ldb, const void *__beta, void *const *__c, cudaDataType __c_type, int __ldc, int __count,
    cudaDataType __compute, cublasGemmAlgo_t __algorithm) {
  return cublasGemmBatchedEx(
      __handle, __transa, __transb, __m, __n, __k, __alpha, __a, __a_type, __lda, __b, __b_type, __ldb,
      __beta, __c, __c_type, __ldc, __count, __offramp_computing_in(__compute), __algorithm);
}
static inline cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t __handle, cublasOperation_t __transa, cublasOperation_t __transb, int __m, int __n, int __k, const void *__alpha,
    const void *__a, cudaDataType __a_type, int __lda, long long __stride_a,
    const void *__b, cudaDataType __b_type, int __ldb, long long __stride_b, const void *__beta,
    void *__c, cudaDataType __c_type, int __ldc, long long __stride_c, int __count,
    cudaDataType __compute, cublasGemmAlgo_t __algorithm) {
  return cublasGemmStridedBatchedEx(
      __handle, __transa, __transb, __m, __n, __k, __alpha, __a, __a_type, __lda, __stride_a,
      __b, __b_type, __ldb, __stride_b, __beta, __c, __c_type, __ldc, __stride_c, __count, __offramp_computing_in(__compute), __algorithm);
}
}
#endif

#endif
