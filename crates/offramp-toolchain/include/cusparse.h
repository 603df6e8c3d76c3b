/* Generated from crates/offramp-capi/src/libraries: edit the definitions there. */
#ifndef CUSPARSE_H_
#define CUSPARSE_H_

#include <stdint.h>
#include "cuComplex.h"
#include "cuda_runtime.h"

#define CUSPARSE_VER_MAJOR 12
#define CUSPARSE_VER_MINOR 0
#define CUSPARSE_VER_PATCH 0
#define CUSPARSE_VERSION 12000

typedef struct cusparseContext *cusparseHandle_t;
typedef struct cusparseSpMatDescr *cusparseSpMatDescr_t;
typedef const struct cusparseSpMatDescr *cusparseConstSpMatDescr_t;
typedef struct cusparseDnVecDescr *cusparseDnVecDescr_t;
typedef const struct cusparseDnVecDescr *cusparseConstDnVecDescr_t;
typedef struct cusparseDnMatDescr *cusparseDnMatDescr_t;
typedef const struct cusparseDnMatDescr *cusparseConstDnMatDescr_t;

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cusparseStatus_t {
  CUSPARSE_STATUS_SUCCESS = 0,
  CUSPARSE_STATUS_NOT_INITIALIZED = 1,
  CUSPARSE_STATUS_ALLOC_FAILED = 2,
  CUSPARSE_STATUS_INVALID_VALUE = 3,
  CUSPARSE_STATUS_ARCH_MISMATCH = 4,
  CUSPARSE_STATUS_MAPPING_ERROR = 5,
  CUSPARSE_STATUS_EXECUTION_FAILED = 6,
  CUSPARSE_STATUS_INTERNAL_ERROR = 7,
  CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED = 8,
  CUSPARSE_STATUS_ZERO_PIVOT = 9,
  CUSPARSE_STATUS_NOT_SUPPORTED = 10,
  CUSPARSE_STATUS_INSUFFICIENT_RESOURCES = 11,
} cusparseStatus_t;

typedef enum cusparsePointerMode_t {
  CUSPARSE_POINTER_MODE_HOST = 0,
  CUSPARSE_POINTER_MODE_DEVICE = 1,
} cusparsePointerMode_t;

typedef enum cusparseOperation_t {
  CUSPARSE_OPERATION_NON_TRANSPOSE = 0,
  CUSPARSE_OPERATION_TRANSPOSE = 1,
  CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE = 2,
} cusparseOperation_t;

typedef enum cusparseIndexBase_t {
  CUSPARSE_INDEX_BASE_ZERO = 0,
  CUSPARSE_INDEX_BASE_ONE = 1,
} cusparseIndexBase_t;

typedef enum cusparseIndexType_t {
  CUSPARSE_INDEX_16U = 1,
  CUSPARSE_INDEX_32I = 2,
  CUSPARSE_INDEX_64I = 3,
} cusparseIndexType_t;

typedef enum cusparseOrder_t {
  CUSPARSE_ORDER_COL = 1,
  CUSPARSE_ORDER_ROW = 2,
} cusparseOrder_t;

typedef enum cusparseSpMVAlg_t {
  CUSPARSE_SPMV_ALG_DEFAULT = 0,
  CUSPARSE_SPMV_COO_ALG1 = 1,
  CUSPARSE_SPMV_CSR_ALG1 = 2,
  CUSPARSE_SPMV_CSR_ALG2 = 3,
  CUSPARSE_SPMV_COO_ALG2 = 4,
} cusparseSpMVAlg_t;

typedef enum cusparseSpMMAlg_t {
  CUSPARSE_SPMM_ALG_DEFAULT = 0,
  CUSPARSE_SPMM_COO_ALG1 = 1,
  CUSPARSE_SPMM_COO_ALG2 = 2,
  CUSPARSE_SPMM_COO_ALG3 = 3,
  CUSPARSE_SPMM_CSR_ALG1 = 4,
  CUSPARSE_SPMM_COO_ALG4 = 5,
  CUSPARSE_SPMM_CSR_ALG2 = 6,
  CUSPARSE_SPMM_CSR_ALG3 = 12,
} cusparseSpMMAlg_t;

/* All */
cusparseStatus_t cusparseCreate(cusparseHandle_t *__handle);
cusparseStatus_t cusparseDestroy(cusparseHandle_t __handle);
cusparseStatus_t cusparseSetStream(cusparseHandle_t __handle, cudaStream_t __stream);
cusparseStatus_t cusparseGetStream(cusparseHandle_t __handle, cudaStream_t *__stream);
cusparseStatus_t cusparseSetPointerMode(cusparseHandle_t __handle, cusparsePointerMode_t __mode);
cusparseStatus_t cusparseGetPointerMode(cusparseHandle_t __handle, cusparsePointerMode_t *__mode);
cusparseStatus_t cusparseGetVersion(cusparseHandle_t __handle, int *__version);
cusparseStatus_t cusparseGetProperty(libraryPropertyType __property, int *__value);
cusparseStatus_t cusparseSpMatGetSize(cusparseConstSpMatDescr_t __descriptor, int64_t *__rows,
    int64_t *__columns, int64_t *__count);
cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t *__descriptor, int64_t __rows,
    int64_t __columns, int64_t __count, void *__offsets, void *__indices, void *__values,
    cusparseIndexType_t __offset_type, cusparseIndexType_t __index_type,
    cusparseIndexBase_t __base, cudaDataType_t __element);
cusparseStatus_t cusparseCreateCsc(cusparseSpMatDescr_t *__descriptor, int64_t __rows,
    int64_t __columns, int64_t __count, void *__offsets, void *__indices, void *__values,
    cusparseIndexType_t __offset_type, cusparseIndexType_t __index_type,
    cusparseIndexBase_t __base, cudaDataType_t __element);
cusparseStatus_t cusparseCreateCoo(cusparseSpMatDescr_t *__descriptor, int64_t __rows,
    int64_t __columns, int64_t __count, void *__row_indices, void *__column_indices,
    void *__values, cusparseIndexType_t __index_type, cusparseIndexBase_t __base,
    cudaDataType_t __element);
cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t *__descriptor, int64_t __length,
    void *__values, cudaDataType_t __element);
cusparseStatus_t cusparseCreateDnMat(cusparseDnMatDescr_t *__descriptor, int64_t __rows,
    int64_t __columns, int64_t __leading, void *__values, cudaDataType_t __element,
    cusparseOrder_t __order);
cusparseStatus_t cusparseCreateConstCsr(cusparseConstSpMatDescr_t *__descriptor, int64_t __rows,
    int64_t __columns, int64_t __count, const void *__offsets, const void *__indices,
    const void *__values, cusparseIndexType_t __offset_type, cusparseIndexType_t __index_type,
    cusparseIndexBase_t __base, cudaDataType_t __element);
cusparseStatus_t cusparseCreateConstCsc(cusparseConstSpMatDescr_t *__descriptor, int64_t __rows,
    int64_t __columns, int64_t __count, const void *__offsets, const void *__indices,
    const void *__values, cusparseIndexType_t __offset_type, cusparseIndexType_t __index_type,
    cusparseIndexBase_t __base, cudaDataType_t __element);
cusparseStatus_t cusparseCreateConstCoo(cusparseConstSpMatDescr_t *__descriptor, int64_t __rows,
    int64_t __columns, int64_t __count, const void *__row_indices, const void *__column_indices,
    const void *__values, cusparseIndexType_t __index_type, cusparseIndexBase_t __base,
    cudaDataType_t __element);
cusparseStatus_t cusparseCreateConstDnVec(cusparseConstDnVecDescr_t *__descriptor,
    int64_t __length, const void *__values, cudaDataType_t __element);
cusparseStatus_t cusparseCreateConstDnMat(cusparseConstDnMatDescr_t *__descriptor, int64_t __rows,
    int64_t __columns, int64_t __leading, const void *__values, cudaDataType_t __element,
    cusparseOrder_t __order);
cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t __descriptor);
cusparseStatus_t cusparseSpMatSetValues(cusparseSpMatDescr_t __descriptor, void *__values);
cusparseStatus_t cusparseSpMatGetValues(cusparseSpMatDescr_t __descriptor, void **__values);
cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t __descriptor);
cusparseStatus_t cusparseDnVecSetValues(cusparseDnVecDescr_t __descriptor, void *__values);
cusparseStatus_t cusparseDnVecGetValues(cusparseDnVecDescr_t __descriptor, void **__values);
cusparseStatus_t cusparseDestroyDnMat(cusparseConstDnMatDescr_t __descriptor);
cusparseStatus_t cusparseDnMatSetValues(cusparseDnMatDescr_t __descriptor, void *__values);
cusparseStatus_t cusparseDnMatGetValues(cusparseDnMatDescr_t __descriptor, void **__values);
cusparseStatus_t cusparseCsrSetPointers(cusparseSpMatDescr_t __descriptor, void *__first,
    void *__second, void *__values);
cusparseStatus_t cusparseCscSetPointers(cusparseSpMatDescr_t __descriptor, void *__first,
    void *__second, void *__values);
cusparseStatus_t cusparseCooSetPointers(cusparseSpMatDescr_t __descriptor, void *__first,
    void *__second, void *__values);
cusparseStatus_t cusparseSpMV_bufferSize(cusparseHandle_t __handle, cusparseOperation_t __op_a,
    const void *__alpha, cusparseConstSpMatDescr_t __a, cusparseConstDnVecDescr_t __x,
    const void *__beta, cusparseDnVecDescr_t __y, cudaDataType_t __compute,
    cusparseSpMVAlg_t __algorithm, size_t *__bytes);
cusparseStatus_t cusparseSpMV_preprocess(cusparseHandle_t __handle, cusparseOperation_t __op_a,
    const void *__alpha, cusparseConstSpMatDescr_t __a, cusparseConstDnVecDescr_t __x,
    const void *__beta, cusparseDnVecDescr_t __y, cudaDataType_t __compute,
    cusparseSpMVAlg_t __algorithm, void *__buffer);
cusparseStatus_t cusparseSpMV(cusparseHandle_t __handle, cusparseOperation_t __op_a,
    const void *__alpha, cusparseConstSpMatDescr_t __a, cusparseConstDnVecDescr_t __x,
    const void *__beta, cusparseDnVecDescr_t __y, cudaDataType_t __compute,
    cusparseSpMVAlg_t __algorithm, void *__buffer);
cusparseStatus_t cusparseSpMM_bufferSize(cusparseHandle_t __handle, cusparseOperation_t __op_a,
    cusparseOperation_t __op_b, const void *__alpha, cusparseConstSpMatDescr_t __a,
    cusparseConstDnMatDescr_t __b, const void *__beta, cusparseDnMatDescr_t __c,
    cudaDataType_t __compute, cusparseSpMMAlg_t __algorithm, size_t *__bytes);
cusparseStatus_t cusparseSpMM_preprocess(cusparseHandle_t __handle, cusparseOperation_t __op_a,
    cusparseOperation_t __op_b, const void *__alpha, cusparseConstSpMatDescr_t __a,
    cusparseConstDnMatDescr_t __b, const void *__beta, cusparseDnMatDescr_t __c,
    cudaDataType_t __compute, cusparseSpMMAlg_t __algorithm, void *__buffer);
cusparseStatus_t cusparseSpMM(cusparseHandle_t __handle, cusparseOperation_t __op_a,
    cusparseOperation_t __op_b, const void *__alpha, cusparseConstSpMatDescr_t __a,
    cusparseConstDnMatDescr_t __b, const void *__beta, cusparseDnMatDescr_t __c,
    cudaDataType_t __compute, cusparseSpMMAlg_t __algorithm, void *__buffer);

const char *cusparseGetErrorName(cusparseStatus_t __status);
const char *cusparseGetErrorString(cusparseStatus_t __status);

#ifdef __cplusplus
}
#endif

#endif
