// The rest of <math.h>: the functions on `long double`, which is `double`, and C23's simpler ones.

#include <math.h>

#include "common.h"

#define LONG(Result, name, parameters, arguments) PUBLIC Result name##l parameters { return name arguments; }
#define X(name) LONG(long double, name, (long double x), (x))
#define XY(name) LONG(long double, name, (long double x, long double y), (x, y))

X(fabs) X(ceil) X(floor) X(trunc) X(round) X(rint) X(nearbyint) X(logb) X(sqrt) X(cbrt)
X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p)
X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh)
X(erf) X(erfc) X(lgamma) X(tgamma)
XY(copysign) XY(fmin) XY(fmax) XY(fdim) XY(fmod) XY(remainder) XY(nextafter) XY(hypot) XY(pow) XY(atan2)

LONG(long double, fma, (long double x, long double y, long double z), (x, y, z))
LONG(long, lrint, (long double x), (x))
LONG(long, lround, (long double x), (x))
LONG(long long, llrint, (long double x), (x))
LONG(long long, llround, (long double x), (x))
LONG(int, ilogb, (long double x), (x))
LONG(long double, modf, (long double x, long double *whole), (x, (double *)whole))
LONG(long double, frexp, (long double x, int *exponent), (x, exponent))
LONG(long double, remquo, (long double x, long double y, int *quotient), (x, y, quotient))
LONG(long double, ldexp, (long double x, int n), (x, n))
LONG(long double, scalbn, (long double x, int n), (x, n))
LONG(long double, scalbln, (long double x, long n), (x, n))
LONG(long double, nan, (const char *tag), (tag))

// `before` orders the two, with -0 before +0. A NaN wins, or loses if the name ends in `_num`.
#define CHOOSES(Real, name, suffix, before)                                                                  \
  PUBLIC Real name##suffix(Real x, Real y) { return x != x || y != y ? x + y : (before) ? x : y; }           \
  PUBLIC Real name##_num##suffix(Real x, Real y) { return x != x ? y : y != y ? x : (before) ? x : y; }
#define BELOW(x, y) (x < y || (x == y && signbit(x)))
#define SMALLER(x, y) (fabs(x) < fabs(y) || (fabs(x) == fabs(y) && signbit(x)))

#define FOR_TYPE(Real, suffix)                                                                                 \
  CHOOSES(Real, fminimum, suffix, BELOW(x, y))                                                                 \
  CHOOSES(Real, fmaximum, suffix, BELOW(y, x))                                                                 \
  CHOOSES(Real, fminimum_mag, suffix, SMALLER(x, y))                                                           \
  CHOOSES(Real, fmaximum_mag, suffix, SMALLER(y, x))                                                           \
  PUBLIC Real roundeven##suffix(Real x) { return rint(x); }                                                    \
  PUBLIC Real nextup##suffix(Real x) { return nextafter##suffix(x, INFINITY); }                                \
  PUBLIC Real nextdown##suffix(Real x) { return nextafter##suffix(x, -INFINITY); }                             \
  PUBLIC Real nexttoward##suffix(Real x, long double y) {                                                      \
    return x < y ? nextup##suffix(x) : x > y ? nextdown##suffix(x) : x == y ? y : x + y;                       \
  }                                                                                                            \
  PUBLIC long llogb##suffix(Real x) { return isinf(x) ? LONG_MAX : x != x ? FP_LLOGBNAN : x == 0 ? FP_LLOGB0 : ilogb(x); } \
  PUBLIC Real lgamma##suffix##_r(Real x, int *sign) {                                                          \
    *sign = (x == 0 && signbit(x)) || (x < 0 && x != floor(x) && fmod(floor(x), 2) != 0) ? -1 : 1;             \
    return lgamma##suffix(x);                                                                                  \
  }                                                                                                            \
  PUBLIC int(isnan##suffix)(Real x) { return x != x; }
FOR_TYPE(float, f)
FOR_TYPE(double, )
FOR_TYPE(long double, l)
