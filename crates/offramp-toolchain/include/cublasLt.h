/* Generated from crates/offramp-capi/src/libraries: edit the definitions there. */
#ifndef CUBLASLT_H_
#define CUBLASLT_H_

#include "cublas_v2.h"

typedef struct cublasLtContext *cublasLtHandle_t;
typedef struct { uint64_t data[32]; } cublasLtMatmulDescOpaque_t, *cublasLtMatmulDesc_t;
typedef struct { uint64_t data[8]; } cublasLtMatrixLayoutOpaque_t, *cublasLtMatrixLayout_t;
typedef struct { uint64_t data[10]; } cublasLtMatmulPreferenceOpaque_t, *cublasLtMatmulPreference_t;

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cublasLtEpilogue_t {
  CUBLASLT_EPILOGUE_DEFAULT = 1,
  CUBLASLT_EPILOGUE_RELU = 2,
  CUBLASLT_EPILOGUE_BIAS = 4,
  CUBLASLT_EPILOGUE_RELU_BIAS = 6,
  CUBLASLT_EPILOGUE_GELU = 32,
  CUBLASLT_EPILOGUE_GELU_BIAS = 36,
  CUBLASLT_EPILOGUE_RELU_AUX = 130,
  CUBLASLT_EPILOGUE_RELU_AUX_BIAS = 134,
  CUBLASLT_EPILOGUE_DRELU = 136,
  CUBLASLT_EPILOGUE_DRELU_BGRAD = 152,
  CUBLASLT_EPILOGUE_GELU_AUX = 160,
  CUBLASLT_EPILOGUE_GELU_AUX_BIAS = 164,
  CUBLASLT_EPILOGUE_DGELU = 192,
  CUBLASLT_EPILOGUE_DGELU_BGRAD = 208,
  CUBLASLT_EPILOGUE_BGRADA = 256,
  CUBLASLT_EPILOGUE_BGRADB = 512,
} cublasLtEpilogue_t;

typedef enum cublasLtPointerMode_t {
  CUBLASLT_POINTER_MODE_HOST = 0,
  CUBLASLT_POINTER_MODE_DEVICE = 1,
  CUBLASLT_POINTER_MODE_DEVICE_VECTOR = 2,
  CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO = 3,
  CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST = 4,
} cublasLtPointerMode_t;

typedef enum cublasLtOrder_t {
  CUBLASLT_ORDER_COL = 0,
  CUBLASLT_ORDER_ROW = 1,
  CUBLASLT_ORDER_COL32 = 2,
  CUBLASLT_ORDER_COL4_4R2_8C = 3,
  CUBLASLT_ORDER_COL32_2R_4R4 = 4,
} cublasLtOrder_t;

typedef enum cublasLtReductionScheme_t {
  CUBLASLT_REDUCTION_SCHEME_NONE = 0,
  CUBLASLT_REDUCTION_SCHEME_INPLACE = 1,
  CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE = 2,
  CUBLASLT_REDUCTION_SCHEME_OUTPUT_TYPE = 4,
  CUBLASLT_REDUCTION_SCHEME_MASK = 7,
} cublasLtReductionScheme_t;

typedef enum cublasLtMatmulDescAttributes_t {
  CUBLASLT_MATMUL_DESC_COMPUTE_TYPE = 0,
  CUBLASLT_MATMUL_DESC_SCALE_TYPE = 1,
  CUBLASLT_MATMUL_DESC_POINTER_MODE = 2,
  CUBLASLT_MATMUL_DESC_TRANSA = 3,
  CUBLASLT_MATMUL_DESC_TRANSB = 4,
  CUBLASLT_MATMUL_DESC_TRANSC = 5,
  CUBLASLT_MATMUL_DESC_FILL_MODE = 6,
  CUBLASLT_MATMUL_DESC_EPILOGUE = 7,
  CUBLASLT_MATMUL_DESC_BIAS_POINTER = 8,
  CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE = 10,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER = 11,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD = 12,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE = 13,
  CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE = 14,
  CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET = 15,
  CUBLASLT_MATMUL_DESC_A_SCALE_POINTER = 17,
  CUBLASLT_MATMUL_DESC_B_SCALE_POINTER = 18,
  CUBLASLT_MATMUL_DESC_C_SCALE_POINTER = 19,
  CUBLASLT_MATMUL_DESC_D_SCALE_POINTER = 20,
  CUBLASLT_MATMUL_DESC_AMAX_D_POINTER = 21,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE = 22,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER = 23,
  CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER = 24,
  CUBLASLT_MATMUL_DESC_FAST_ACCUM = 25,
  CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE = 26,
} cublasLtMatmulDescAttributes_t;

typedef enum cublasLtMatrixLayoutAttribute_t {
  CUBLASLT_MATRIX_LAYOUT_TYPE = 0,
  CUBLASLT_MATRIX_LAYOUT_ORDER = 1,
  CUBLASLT_MATRIX_LAYOUT_ROWS = 2,
  CUBLASLT_MATRIX_LAYOUT_COLS = 3,
  CUBLASLT_MATRIX_LAYOUT_LD = 4,
  CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT = 5,
  CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET = 6,
  CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET = 7,
} cublasLtMatrixLayoutAttribute_t;

typedef enum cublasLtMatmulPreferenceAttributes_t {
  CUBLASLT_MATMUL_PREF_SEARCH_MODE = 0,
  CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES = 1,
  CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK = 3,
  CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES = 5,
  CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES = 6,
  CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES = 7,
  CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES = 8,
  CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT = 9,
  CUBLASLT_MATMUL_PREF_IMPL_MASK = 12,
} cublasLtMatmulPreferenceAttributes_t;

typedef struct cublasLtMatmulAlgo_t {
  unsigned long long data[8];
} cublasLtMatmulAlgo_t;

typedef struct cublasLtMatmulHeuristicResult_t {
  cublasLtMatmulAlgo_t algo;
  size_t workspaceSize;
  cublasStatus_t state;
  float wavesCount;
  int reserved[4];
} cublasLtMatmulHeuristicResult_t;

/* All */
cublasStatus_t cublasLtCreate(cublasLtHandle_t *__handle);
cublasStatus_t cublasLtDestroy(cublasLtHandle_t __handle);
cublasStatus_t cublasLtGetProperty(libraryPropertyType __property, int *__value);
cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t __descriptor, size_t __bytes,
    cublasComputeType_t __compute, cudaDataType_t __scale);
cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *__descriptor,
    cublasComputeType_t __compute, cudaDataType_t __scale);
cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t __descriptor);
cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t __descriptor,
    cublasLtMatmulDescAttributes_t __attr, const void *__buffer, size_t __bytes);
cublasStatus_t cublasLtMatmulDescGetAttribute(cublasLtMatmulDesc_t __descriptor,
    cublasLtMatmulDescAttributes_t __attr, void *__buffer, size_t __bytes, size_t *__written);
cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t __descriptor,
    size_t __bytes, cudaDataType_t __element, uint64_t __rows, uint64_t __columns,
    int64_t __leading);
cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *__descriptor,
    cudaDataType_t __element, uint64_t __rows, uint64_t __columns, int64_t __leading);
cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t __descriptor);
cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t __descriptor,
    cublasLtMatrixLayoutAttribute_t __attr, const void *__buffer, size_t __bytes);
cublasStatus_t cublasLtMatrixLayoutGetAttribute(cublasLtMatrixLayout_t __descriptor,
    cublasLtMatrixLayoutAttribute_t __attr, void *__buffer, size_t __bytes, size_t *__written);
cublasStatus_t cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t __descriptor,
    size_t __bytes);
cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *__descriptor);
cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t __descriptor);
cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t __descriptor,
    cublasLtMatmulPreferenceAttributes_t __attr, const void *__buffer, size_t __bytes);
cublasStatus_t cublasLtMatmulPreferenceGetAttribute(cublasLtMatmulPreference_t __descriptor,
    cublasLtMatmulPreferenceAttributes_t __attr, void *__buffer, size_t __bytes, size_t *__written);
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t __handle,
    cublasLtMatmulDesc_t __operation, cublasLtMatrixLayout_t __a_layout,
    cublasLtMatrixLayout_t __b_layout, cublasLtMatrixLayout_t __c_layout,
    cublasLtMatrixLayout_t __d_layout, cublasLtMatmulPreference_t __preference, int __room,
    cublasLtMatmulHeuristicResult_t *__results, int *__count);
cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t __handle, cublasLtMatmulDesc_t __operation,
    cublasLtMatrixLayout_t __a_layout, cublasLtMatrixLayout_t __b_layout,
    cublasLtMatrixLayout_t __c_layout, cublasLtMatrixLayout_t __d_layout,
    const cublasLtMatmulAlgo_t *__algorithm, cublasLtMatmulHeuristicResult_t *__result);
cublasStatus_t cublasLtMatmul(cublasLtHandle_t __handle, cublasLtMatmulDesc_t __operation,
    const void *__alpha, const void *__a, cublasLtMatrixLayout_t __a_layout, const void *__b,
    cublasLtMatrixLayout_t __b_layout, const void *__beta, const void *__c,
    cublasLtMatrixLayout_t __c_layout, void *__d, cublasLtMatrixLayout_t __d_layout,
    const cublasLtMatmulAlgo_t *__algorithm, void *__workspace, size_t __workspace_bytes,
    cudaStream_t __stream);

size_t cublasLtGetVersion(void);
const char *cublasLtGetStatusName(cublasStatus_t __status);
const char *cublasLtGetStatusString(cublasStatus_t __status);

/* These start a descriptor in the program's own memory. */
static inline cublasStatus_t cublasLtMatmulDescInit(cublasLtMatmulDesc_t __it, cublasComputeType_t __compute,
                                                    cudaDataType __scale) {
  return cublasLtMatmulDescInit_internal(__it, sizeof *__it, __compute, __scale);
}
static inline cublasStatus_t cublasLtMatrixLayoutInit(cublasLtMatrixLayout_t __it, cudaDataType __element,
                                                      uint64_t __rows, uint64_t __columns, int64_t __leading) {
  return cublasLtMatrixLayoutInit_internal(__it, sizeof *__it, __element, __rows, __columns, __leading);
}
static inline cublasStatus_t cublasLtMatmulPreferenceInit(cublasLtMatmulPreference_t __it) {
  return cublasLtMatmulPreferenceInit_internal(__it, sizeof *__it);
}

#ifdef __cplusplus
}
#endif

#endif
