// What CUDA offers and the C and C++ libraries, already included, leave out.
#pragma once

#include "functions.h"

// The `float` overloads of the C library's extensions, for the host.
__OFFRAMP_MATH_HOST float exp10(float x) { return exp10f(x); }
__OFFRAMP_MATH_HOST void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
__OFFRAMP_MATH_HOST float j0(float x) { return j0f(x); }
__OFFRAMP_MATH_HOST float j1(float x) { return j1f(x); }
__OFFRAMP_MATH_HOST float jn(int n, float x) { return jnf(n, x); }
__OFFRAMP_MATH_HOST float y0(float x) { return y0f(x); }
__OFFRAMP_MATH_HOST float y1(float x) { return y1f(x); }
__OFFRAMP_MATH_HOST float yn(int n, float x) { return ynf(n, x); }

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
