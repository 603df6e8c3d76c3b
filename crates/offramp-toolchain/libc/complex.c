// <complex.h>, and the products and quotients that the compiler calls for.
//
// The work is done on doubles. The inverse functions use Kahan's forms, which keep to the right side
// of each cut.

#include <complex.h>
#include <float.h>
#include <math.h>

#include "common.h"

typedef double complex Complex;

#define RE(z) __real__(z)
#define IM(z) __imag__(z)
#define APART __attribute__((noinline)) static

static Complex make(double re, double im) { return __builtin_complex(re, im); }
static Complex times_i(Complex z) { return make(-IM(z), RE(z)); }
static Complex over_i(Complex z) { return make(IM(z), -RE(z)); }

// An infinite part counts as one, and any other as zero.
static double direction(double x) { return __builtin_copysign(isinf(x) ? 1 : 0, x); }
static double number(double x) { return isnan(x) ? __builtin_copysign(0, x) : x; }

PUBLIC Complex __muldc3(double a, double b, double c, double d) {
  double re = a * c - b * d, im = a * d + b * c;
  bool overflows = isinf(a * c) || isinf(b * d) || isinf(a * d) || isinf(b * c);
  bool left = isinf(a) || isinf(b), right = isinf(c) || isinf(d);
  if (!isnan(re) || !isnan(im) || !(left || right || overflows)) return make(re, im);
  a = left ? direction(a) : number(a), b = left ? direction(b) : number(b);
  c = right ? direction(c) : number(c), d = right ? direction(d) : number(d);
  return make(INFINITY * (a * c - b * d), INFINITY * (a * d + b * c));
}

// C wants infinities and zeros where the formulas give NaN.
static Complex mend_quotient(double re, double im, double a, double b, double c, double d) {
  if (!isnan(re) || !isnan(im)) return make(re, im);
  if (c == 0 && d == 0) return make(__builtin_copysign(INFINITY, c) * a, __builtin_copysign(INFINITY, c) * b);
  double size = NAN;
  if ((isinf(a) || isinf(b)) && isfinite(c) && isfinite(d)) size = INFINITY, a = direction(a), b = direction(b);
  else if ((isinf(c) || isinf(d)) && isfinite(a) && isfinite(b)) size = 0, c = direction(c), d = direction(d);
  return make(size * (a * c + b * d), size * (b * c - a * d));
}

// Smith's method, which rounds as the host does.
PUBLIC Complex __divdc3(double a, double b, double c, double d) {
  double divisor = __builtin_fmax(__builtin_fabs(c), __builtin_fabs(d));
  double scale = divisor >= DBL_MAX / 2 ? 0.5 : divisor < DBL_EPSILON ? 1 / DBL_EPSILON : 1;
  a *= scale, b *= scale, c *= scale, d *= scale;
  if (__builtin_fabs(c) < __builtin_fabs(d)) {
    double ratio = c / d, size = c * ratio + d;
    return mend_quotient((a * ratio + b) / size, (b * ratio - a) / size, a, b, c, d);
  }
  double ratio = d / c, size = d * ratio + c;
  return mend_quotient((b * ratio + a) / size, (b - a * ratio) / size, a, b, c, d);
}

// The compiler calls this only when both parts of its own product are NaN.
PUBLIC float complex __mulsc3(float a, float b, float c, float d) { return __muldc3(a, b, c, d); }

PUBLIC float complex __divsc3(float a, float b, float c, float d) {
  double x = c, y = d, size = x * x + y * y;
  return mend_quotient((a * x + b * y) / size, (b * x - a * y) / size, a, b, c, d);
}

// A zero stays one, even beside an infinity.
static double scaled(double size, double x) { return x == 0 ? x * __builtin_copysign(1, size) : size * x; }

static double modulus(Complex z) { return hypot(RE(z), IM(z)); }
static double argument(Complex z) { return atan2(IM(z), RE(z)); }
static Complex conjugate(Complex z) { return make(RE(z), -IM(z)); }
static Complex projection(Complex z) { return isinf(RE(z)) || isinf(IM(z)) ? make(INFINITY, copysign(0, IM(z))) : z; }

APART Complex exponential(Complex z) {
  double x = RE(z), y = IM(z);
  if (isinf(x) && !isfinite(y)) return x < 0 ? make(0, copysign(0, y)) : make(x, NAN);
  // The size alone may overflow where the parts do not.
  double more = x > 709 ? exp(709) : 1, size = exp(x > 709 ? x - 709 : x);
  return make(size * cos(y) * more, scaled(size, sin(y)) * more);
}

APART Complex logarithm(Complex z) {
  double large = fmax(fabs(RE(z)), fabs(IM(z))), small = fmin(fabs(RE(z)), fabs(IM(z))), size = modulus(z);
  if (size > 0.7 && size < 1.5) return make(log1p(fma(large, large, -1) + small * small) / 2, argument(z));
  return make(isinf(size) ? log(hypot(RE(z) / 2, IM(z) / 2)) + M_LN2 : log(size), argument(z));
}

APART Complex root(Complex z) {
  double x = RE(z), y = IM(z);
  if (isinf(y) || (x == 0 && y == 0)) return make(fabs(y), y);
  double large = y == 0 ? sqrt(fabs(x))
                 : fmax(fabs(x), fabs(y)) > 1 ? 2 * sqrt((hypot(x / 4, y / 4) + fabs(x / 4)) / 2)
                                              : sqrt(2 * (modulus(z) + fabs(x))) / 2;
  double small = x == 0 ? large : fabs(y) / large / 2;
  return x < 0 ? make(small, copysign(large, y)) : make(large, copysign(small, y));
}

APART Complex sine_h(Complex z) { return make(sinh(RE(z)) * cos(IM(z)), scaled(cosh(RE(z)), sin(IM(z)))); }
APART Complex cosine_h(Complex z) { return make(cosh(RE(z)) * cos(IM(z)), scaled(sinh(RE(z)), sin(IM(z)))); }

APART Complex tangent_h(Complex z) {
  double x = RE(z), sine = sin(IM(z)), cosine = cos(IM(z));
  if (fabs(x) > 300) return make(copysign(1, x), 4 * number(sine * cosine) * exp(-2 * fabs(x)));
  double size = sinh(x) * sinh(x) + cosine * cosine;
  return make(sinh(x) * cosh(x) / size, sine * cosine / size);
}

APART Complex arc_sine(Complex z) {
  Complex a = root(make(1 - RE(z), -IM(z))), b = root(make(1 + RE(z), IM(z)));
  return make(atan2(RE(z), RE(a) * RE(b) - IM(a) * IM(b)), asinh(RE(a) * IM(b) - IM(a) * RE(b)));
}

APART Complex arc_cosine(Complex z) {
  Complex a = root(make(1 - RE(z), -IM(z))), b = root(make(1 + RE(z), IM(z)));
  return make(2 * atan2(RE(a), RE(b)), asinh(RE(b) * IM(a) - IM(b) * RE(a)));
}

APART Complex arc_tangent_h(Complex z) {
  double x = fabs(RE(z)), y = IM(z), distance = hypot(1 - x, y);
  double re = isinf(distance) ? 0 : log1p(4 * (x / distance) / distance) / 4;
  return make(copysign(re, RE(z)), atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2);
}

static Complex arc_cosine_h(Complex z) {
  Complex angle = arc_cosine(z);
  return make(fabs(IM(angle)), copysign(RE(angle), IM(z)));
}

#define FOR_TYPE(Real, suffix)                                                                             \
  PUBLIC Real creal##suffix(Real complex z) { return RE(z); }                                              \
  PUBLIC Real cimag##suffix(Real complex z) { return IM(z); }                                              \
  PUBLIC Real cabs##suffix(Real complex z) { return modulus(z); }                                          \
  PUBLIC Real carg##suffix(Real complex z) { return argument(z); }                                         \
  PUBLIC Real complex conj##suffix(Real complex z) { return conjugate(z); }                                \
  PUBLIC Real complex cproj##suffix(Real complex z) { return projection(z); }                              \
  PUBLIC Real complex cexp##suffix(Real complex z) { return exponential(z); }                              \
  PUBLIC Real complex clog##suffix(Real complex z) { return logarithm(z); }                                \
  PUBLIC Real complex csqrt##suffix(Real complex z) { return root(z); }                                    \
  PUBLIC Real complex cpow##suffix(Real complex z, Real complex w) { return exponential(w * logarithm(z)); } \
  PUBLIC Real complex csinh##suffix(Real complex z) { return sine_h(z); }                                  \
  PUBLIC Real complex ccosh##suffix(Real complex z) { return cosine_h(z); }                                \
  PUBLIC Real complex ctanh##suffix(Real complex z) { return tangent_h(z); }                               \
  PUBLIC Real complex csin##suffix(Real complex z) { return over_i(sine_h(times_i(z))); }                  \
  PUBLIC Real complex ccos##suffix(Real complex z) { return cosine_h(times_i(z)); }                        \
  PUBLIC Real complex ctan##suffix(Real complex z) { return over_i(tangent_h(times_i(z))); }               \
  PUBLIC Real complex casin##suffix(Real complex z) { return arc_sine(z); }                                \
  PUBLIC Real complex cacos##suffix(Real complex z) { return arc_cosine(z); }                              \
  PUBLIC Real complex catan##suffix(Real complex z) { return over_i(arc_tangent_h(times_i(z))); }          \
  PUBLIC Real complex casinh##suffix(Real complex z) { return over_i(arc_sine(times_i(z))); }              \
  PUBLIC Real complex cacosh##suffix(Real complex z) { return arc_cosine_h(z); }                           \
  PUBLIC Real complex catanh##suffix(Real complex z) { return arc_tangent_h(z); }
FOR_TYPE(float, f)
FOR_TYPE(double, )
FOR_TYPE(long double, l)
