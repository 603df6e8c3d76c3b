/* IEEE half precision: __half and __half2. C gets only the raw types. */
#pragma once

/* Programs test this name to learn whether the types are declared. */
#define __CUDA_FP16_H__

#include "vector_types.h"

typedef struct __half_raw {
    unsigned short x;
} __half_raw;

typedef struct __align__(4) __half2_raw {
    unsigned short x, y;
} __half2_raw;

#ifdef __cplusplus

#define __CUDA_FP16_TYPES_EXIST__
#define __CUDA_FP16_HPP__

#define __OFFRAMP_T __half
#define __OFFRAMP_T2 __half2
#define __OFFRAMP_RAW __half_raw
#define __OFFRAMP_RAW2 __half2_raw
#define __OFFRAMP_FORMAT __offramp::__half_format
#define __OFFRAMP_PTX_TYPE "f16"
#define __OFFRAMP_NAME(__prefix, __suffix) __prefix##half##__suffix
#define __OFFRAMP_BROADCAST __half2half2
#ifdef __CUDA_NO_HALF_CONVERSIONS__
#define __OFFRAMP_NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_HALF_OPERATORS__
#define __OFFRAMP_NO_OPERATORS
#endif
#ifdef __CUDA_NO_HALF2_OPERATORS__
#define __OFFRAMP_NO_PAIR_OPERATORS
#endif
#include "offramp/float16/interface.h"

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

#endif
