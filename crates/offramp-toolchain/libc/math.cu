// <math.h>: the functions that kernels have, under their C names.

#define EXPORT(Result, name, parameters, arguments)                              \
  __device__ Result exported_##name parameters __asm__(#name) __attribute__((weak)); \
  __device__ Result exported_##name parameters { return name arguments; }

// `Real` is the type that a function works on.
#define BOTH(Result, name, parameters, arguments)                             \
  namespace for_double { using Real = double; EXPORT(Result, name, parameters, arguments) } \
  namespace for_float { using Real = float; EXPORT(Result, name##f, parameters, arguments) }
#define X(name) BOTH(Real, name, (Real x), (x))
#define XY(name) BOTH(Real, name, (Real x, Real y), (x, y))

X(fabs) X(ceil) X(floor) X(trunc) X(round) X(rint) X(nearbyint) X(logb) X(sqrt) X(cbrt)
X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p)
X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh)
X(sinpi) X(cospi) X(erf) X(erfc) X(lgamma) X(tgamma) X(j0) X(j1) X(y0) X(y1)
XY(copysign) XY(fmin) XY(fmax) XY(fdim) XY(fmod) XY(remainder) XY(nextafter) XY(hypot) XY(pow) XY(atan2)

BOTH(Real, fma, (Real x, Real y, Real z), (x, y, z))
BOTH(long, lrint, (Real x), (x))
BOTH(long, lround, (Real x), (x))
BOTH(long long, llrint, (Real x), (x))
BOTH(long long, llround, (Real x), (x))
BOTH(int, ilogb, (Real x), (x))
BOTH(Real, modf, (Real x, Real *whole), (x, whole))
BOTH(Real, frexp, (Real x, int *exponent), (x, exponent))
BOTH(Real, remquo, (Real x, Real y, int *quotient), (x, y, quotient))
BOTH(Real, ldexp, (Real x, int n), (x, n))
BOTH(Real, scalbn, (Real x, int n), (x, n))
BOTH(Real, scalbln, (Real x, long n), (x, n))
BOTH(Real, jn, (int n, Real x), (n, x))
BOTH(Real, yn, (int n, Real x), (n, x))
BOTH(void, sincos, (Real x, Real *sine, Real *cosine), (x, sine, cosine))
BOTH(Real, nan, (const char *tag), (tag))
