/* The bfloat16 format: __nv_bfloat16 and __nv_bfloat162. C gets only the raw types. */
#pragma once

/* Programs test this name to learn whether the types are declared. */
#define __CUDA_BF16_H__

#include "cuda_fp16.h"

typedef struct __nv_bfloat16_raw {
    unsigned short x;
} __nv_bfloat16_raw;

typedef struct __align__(4) __nv_bfloat162_raw {
    unsigned short x, y;
} __nv_bfloat162_raw;

#ifdef __cplusplus

#define __CUDA_BF16_TYPES_EXIST__
#define __CUDA_BF16_HPP__

#define __OFFRAMP_T __nv_bfloat16
#define __OFFRAMP_T2 __nv_bfloat162
#define __OFFRAMP_RAW __nv_bfloat16_raw
#define __OFFRAMP_RAW2 __nv_bfloat162_raw
#define __OFFRAMP_FORMAT __offramp::__bfloat16_format
#define __OFFRAMP_PTX_TYPE "bf16"
#define __OFFRAMP_NAME(__prefix, __suffix) __prefix##bfloat16##__suffix
#define __OFFRAMP_BROADCAST __bfloat162bfloat162
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __OFFRAMP_NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define __OFFRAMP_NO_OPERATORS
#endif
#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define __OFFRAMP_NO_PAIR_OPERATORS
#endif
#include "offramp/float16/interface.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)

#endif
