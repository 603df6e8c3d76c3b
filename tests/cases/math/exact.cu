// Rounding, exponents, neighbours and remainders agree with the host's to the bit.
// stdout: 58 of 58 passed

#include <climits>

#include "accuracy.h"

// Each of these returns one of a function's two results.
template <class T> __host__ __device__ T from_frexp(T x, bool second) {
  int exponent;
  T mantissa = frexp(x, &exponent);
  return second ? exponent : mantissa;
}

template <class T> __host__ __device__ T from_modf(T x, bool second) {
  T whole, fraction = modf(x, &whole);
  return second ? whole : fraction;
}

template <class T> __host__ __device__ T from_remquo(T x, T y, bool second) {
  int quotient = 0;
  T rest = remquo(x, y, &quotient);
  return second && rest == rest ? quotient % 8 : rest;
}

template <class T> __host__ __device__ int shift(T y) {
  return fabs(y) < 1e9 ? int(y) : y > 0 ? INT_MAX : INT_MIN;
}

// Conversions are only specified for results that fit.
template <class T> __host__ __device__ T fitting(T x) { return fabs(x) < 9e18 ? x : 0; }

template <class T> __host__ __device__ int classes(T x, T y) {
  return isnan(x) | isinf(x) << 1 | isfinite(x) << 2 | signbit(x) << 3 | isnormal(x) << 4 |
         isunordered(x, y) << 5 | isless(x, y) << 6 | fpclassify(x) << 7;
}

#define SAME(name, arity, call, ...) CHECK_BOTH(name, arity, call, call, 0, __VA_ARGS__)

int main(int argc, char **argv) {
  start(argc, argv);
  const Range few = between(-8, 8), large = binades(1, 1e18), shifts = between(-2200, 2200);
  const Domain halves(between(-60, 60), between(1, 5)), apart(large, few);

  CHECK(ceil, 1, 0, 0, few, large)
  CHECK(floor, 1, 0, 0, few, large)
  CHECK(trunc, 1, 0, 0, few, large)
  CHECK(round, 1, 0, 0, few, large)
  CHECK(rint, 1, 0, 0, few, large)
  CHECK(nearbyint, 1, 0, 0, few, large)
  SAME("lrint", 1, lrint(fitting(x)), few)
  SAME("llrint", 1, llrint(fitting(x)) % 1000, few, large)
  SAME("lround", 1, lround(fitting(x)), few)
  SAME("llround", 1, llround(fitting(x)) % 1000, few, large)
  SAME("modf", 2, from_modf(x, y > 0), few, apart)

  CHECK(fmod, 2, 0, 0, few, apart)
  CHECK(remainder, 2, 0, 0, few, apart)
  SAME("remquo", 3, from_remquo(x, y, z > 0), few, apart)
  SAME("remainder at ties", 2, remainder(rint(x), rint(y)), halves)

  SAME("frexp", 2, from_frexp(x, y > 0), few)
  CHECK(logb, 1, 0, 0, few)
  CHECK_BOTH("ilogb", 1, ilogb(x), x == 0 || x != x ? T(INT_MIN) : T(ilogb(x)), 0, few)
  SAME("ldexp", 2, ldexp(x, shift(y)), {few, between(-160, 160)}, {large, shifts})
  SAME("scalbn", 2, scalbn(x, shift(y)), {few, between(-1080, -1020)})
  SAME("scalbln", 2, scalbln(x, 4L * shift(y)), {few, between(-300, 300)})
  SAME("nextafter", 2, nextafter(x, y), few)

  CHECK(fabs, 1, 0, 0, few)
  CHECK(copysign, 2, 0, 0, few)
  // The host may return either zero, where CUDA orders them.
  CHECK_BOTH("fmin", 2, fmin(x, y), x == y && signbit(x) ? x : x == y ? y : fmin(x, y), 0, few)
  CHECK_BOTH("fmax", 2, fmax(x, y), x == y && signbit(x) ? y : x == y ? x : fmax(x, y), 0, few)
  SAME("fdim", 2, fdim(x, y), few)
  SAME("fma", 3, fma(x, y, z), few)
  SAME("classification", 2, classes(x, y), few)
  return finish();
}
