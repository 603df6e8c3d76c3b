/* Complex numbers as float2 and double2, for host and device code. Valid C and C++. */
#pragma once

/* Programs test this name to learn whether the types are declared. */
#define CU_COMPLEX_H_

#include <math.h>

#include "vector_types.h"

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

/* `__f` is the suffix of the float functions, and empty for double. */
#define __OFFRAMP_COMPLEX(__C, __T, __f)                                                 \
    __OFFRAMP_HOST_DEVICE __C make_##__C(__T __re, __T __im) {                           \
        return make_##__T##2(__re, __im);                                                \
    }                                                                                    \
    __OFFRAMP_HOST_DEVICE __T cuCreal##__f(__C __a) { return __a.x; }                    \
    __OFFRAMP_HOST_DEVICE __T cuCimag##__f(__C __a) { return __a.y; }                    \
    __OFFRAMP_HOST_DEVICE __T cuCabs##__f(__C __a) { return hypot##__f(__a.x, __a.y); }  \
    __OFFRAMP_HOST_DEVICE __C cuConj##__f(__C __a) { return make_##__C(__a.x, -__a.y); } \
    __OFFRAMP_HOST_DEVICE __C cuCadd##__f(__C __a, __C __b) {                            \
        return make_##__C(__a.x + __b.x, __a.y + __b.y);                                 \
    }                                                                                    \
    __OFFRAMP_HOST_DEVICE __C cuCsub##__f(__C __a, __C __b) {                            \
        return make_##__C(__a.x - __b.x, __a.y - __b.y);                                 \
    }                                                                                    \
    __OFFRAMP_HOST_DEVICE __C cuCmul##__f(__C __a, __C __b) {                            \
        return make_##__C(__a.x * __b.x - __a.y * __b.y, __a.x * __b.y + __a.y * __b.x); \
    }                                                                                    \
    __OFFRAMP_HOST_DEVICE __C cuCfma##__f(__C __a, __C __b, __C __c) {                   \
        return make_##__C(__c.x + __a.x * __b.x - __a.y * __b.y,                         \
                          __c.y + __a.x * __b.y + __a.y * __b.x);                        \
    }                                                                                    \
    /* The divisor is scaled to about 1 first, so that its square stays in range. */     \
    __OFFRAMP_HOST_DEVICE __C cuCdiv##__f(__C __a, __C __b) {                            \
        __T __scale = fmax##__f(fabs##__f(__b.x), fabs##__f(__b.y));                     \
        __C __unit = make_##__C(__b.x / __scale, -__b.y / __scale);                      \
        __C __top = cuCmul##__f(make_##__C(__a.x / __scale, __a.y / __scale), __unit);   \
        __T __norm = __unit.x * __unit.x + __unit.y * __unit.y;                          \
        return make_##__C(__top.x / __norm, __top.y / __norm);                           \
    }

__OFFRAMP_COMPLEX(cuFloatComplex, float, f)
__OFFRAMP_COMPLEX(cuDoubleComplex, double, )

#undef __OFFRAMP_COMPLEX

__OFFRAMP_HOST_DEVICE cuComplex make_cuComplex(float __re, float __im) {
    return make_cuFloatComplex(__re, __im);
}
__OFFRAMP_HOST_DEVICE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex __a) {
    return make_cuDoubleComplex(__a.x, __a.y);
}
__OFFRAMP_HOST_DEVICE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex __a) {
    return make_cuFloatComplex((float)__a.x, (float)__a.y);
}
