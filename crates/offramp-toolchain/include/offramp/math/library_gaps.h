// What CUDA offers and the C and C++ libraries, already included, leave out.
#pragma once

#include "functions.h"

// The `float` overloads of the C library's extensions, for the host.
__OFFRAMP_MATH_HOST float exp10(float __x) { return exp10f(__x); }
__OFFRAMP_MATH_HOST void sincos(float __x, float* __sine, float* __cosine) {
    sincosf(__x, __sine, __cosine);
}
__OFFRAMP_MATH_HOST float j0(float __x) { return j0f(__x); }
__OFFRAMP_MATH_HOST float j1(float __x) { return j1f(__x); }
__OFFRAMP_MATH_HOST float jn(int __n, float __x) { return jnf(__n, __x); }
__OFFRAMP_MATH_HOST float y0(float __x) { return y0f(__x); }
__OFFRAMP_MATH_HOST float y1(float __x) { return y1f(__x); }
__OFFRAMP_MATH_HOST float yn(int __n, float __x) { return ynf(__n, __x); }

namespace std {

#if __cplusplus >= 201703L
__OFFRAMP_MATH_XYZ(__OFFRAMP_DEVICE, hypot, hypot, float)
__OFFRAMP_MATH_XYZ(__OFFRAMP_DEVICE, hypot, hypot, double)
__OFFRAMP_MATH_PROMOTE_XYZ(hypot)
#endif

// libstdc++ has these only from version 14.
using ::acosf, ::asinf, ::atan2f, ::atanf, ::ceilf, ::cosf, ::coshf, ::expf, ::fabsf, ::floorf,
    ::fmodf, ::frexpf, ::ldexpf, ::log10f, ::logf, ::modff, ::powf, ::sinf, ::sinhf, ::sqrtf,
    ::tanf, ::tanhf;

}  // namespace std
