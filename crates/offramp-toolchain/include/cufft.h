/* Generated from crates/offramp-capi/src/libraries: edit the definitions there. */
#ifndef _CUFFT_H_
#define _CUFFT_H_

#include "cuComplex.h"
#include "cuda_runtime.h"

#define CUFFT_VER_MAJOR 11
#define CUFFT_VER_MINOR 0
#define CUFFT_VER_PATCH 0
#define CUFFT_VERSION 11000

typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cufftResult {
  CUFFT_SUCCESS = 0,
  CUFFT_INVALID_PLAN = 1,
  CUFFT_ALLOC_FAILED = 2,
  CUFFT_INVALID_TYPE = 3,
  CUFFT_INVALID_VALUE = 4,
  CUFFT_INTERNAL_ERROR = 5,
  CUFFT_EXEC_FAILED = 6,
  CUFFT_SETUP_FAILED = 7,
  CUFFT_INVALID_SIZE = 8,
  CUFFT_UNALIGNED_DATA = 9,
  CUFFT_INCOMPLETE_PARAMETER_LIST = 10,
  CUFFT_INVALID_DEVICE = 11,
  CUFFT_PARSE_ERROR = 12,
  CUFFT_NO_WORKSPACE = 13,
  CUFFT_NOT_IMPLEMENTED = 14,
  CUFFT_LICENSE_ERROR = 15,
  CUFFT_NOT_SUPPORTED = 16,
} cufftResult;

typedef enum cufftType {
  CUFFT_C2C = 41,
  CUFFT_R2C = 42,
  CUFFT_C2R = 44,
  CUFFT_Z2Z = 105,
  CUFFT_D2Z = 106,
  CUFFT_Z2D = 108,
} cufftType;

#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

/* All */
cufftResult cufftCreate(cufftHandle *__plan);
cufftResult cufftDestroy(cufftHandle __plan);
cufftResult cufftSetStream(cufftHandle __plan, cudaStream_t __stream);
cufftResult cufftGetSize(cufftHandle __plan, size_t *__workspace);
cufftResult cufftSetAutoAllocation(cufftHandle __plan, int __is_on);
cufftResult cufftSetWorkArea(cufftHandle __plan, void *__area);
cufftResult cufftGetVersion(int *__version);
cufftResult cufftGetProperty(libraryPropertyType __property, int *__value);
cufftResult cufftPlan1d(cufftHandle *__plan, int __nx, cufftType __kind, int __batch);
cufftResult cufftMakePlan1d(cufftHandle __plan, int __nx, cufftType __kind, int __batch,
    size_t *__workspace);
cufftResult cufftEstimate1d(int __nx, cufftType __kind, int __batch, size_t *__workspace);
cufftResult cufftGetSize1d(cufftHandle __plan, int __nx, cufftType __kind, int __batch,
    size_t *__workspace);
cufftResult cufftPlan2d(cufftHandle *__plan, int __nx, int __ny, cufftType __kind);
cufftResult cufftMakePlan2d(cufftHandle __plan, int __nx, int __ny, cufftType __kind,
    size_t *__workspace);
cufftResult cufftEstimate2d(int __nx, int __ny, cufftType __kind, size_t *__workspace);
cufftResult cufftGetSize2d(cufftHandle __plan, int __nx, int __ny, cufftType __kind,
    size_t *__workspace);
cufftResult cufftPlan3d(cufftHandle *__plan, int __nx, int __ny, int __nz, cufftType __kind);
cufftResult cufftMakePlan3d(cufftHandle __plan, int __nx, int __ny, int __nz, cufftType __kind,
    size_t *__workspace);
cufftResult cufftEstimate3d(int __nx, int __ny, int __nz, cufftType __kind, size_t *__workspace);
cufftResult cufftGetSize3d(cufftHandle __plan, int __nx, int __ny, int __nz, cufftType __kind,
    size_t *__workspace);
cufftResult cufftPlanMany(cufftHandle *__plan, int __rank, const int *__n, const int *__inembed,
    int __istride, int __idist, const int *__onembed, int __ostride, int __odist, cufftType __kind,
    int __batch);
cufftResult cufftMakePlanMany(cufftHandle __plan, int __rank, const int *__n, const int *__inembed,
    int __istride, int __idist, const int *__onembed, int __ostride, int __odist, cufftType __kind,
    int __batch, size_t *__workspace);
cufftResult cufftEstimateMany(int __rank, const int *__n, const int *__inembed, int __istride,
    int __idist, const int *__onembed, int __ostride, int __odist, cufftType __kind, int __batch,
    size_t *__workspace);
cufftResult cufftGetSizeMany(cufftHandle __plan, int __rank, const int *__n, const int *__inembed,
    int __istride, int __idist, const int *__onembed, int __ostride, int __odist, cufftType __kind,
    int __batch, size_t *__workspace);
cufftResult cufftMakePlanMany64(cufftHandle __plan, int __rank, const long long *__n,
    const long long *__inembed, long long __istride, long long __idist, const long long *__onembed,
    long long __ostride, long long __odist, cufftType __kind, long long __batch,
    size_t *__workspace);
cufftResult cufftExecC2C(cufftHandle __plan, cufftComplex *__input, cufftComplex *__output,
    int __direction);
cufftResult cufftExecR2C(cufftHandle __plan, cufftReal *__input, cufftComplex *__output);
cufftResult cufftExecC2R(cufftHandle __plan, cufftComplex *__input, cufftReal *__output);
cufftResult cufftExecZ2Z(cufftHandle __plan, cufftDoubleComplex *__input,
    cufftDoubleComplex *__output, int __direction);
cufftResult cufftExecD2Z(cufftHandle __plan, cufftDoubleReal *__input,
    cufftDoubleComplex *__output);
cufftResult cufftExecZ2D(cufftHandle __plan, cufftDoubleComplex *__input,
    cufftDoubleReal *__output);

typedef cufftResult cufftResult_t;
typedef cufftType cufftType_t;

#ifdef __cplusplus
}
#endif

#endif
