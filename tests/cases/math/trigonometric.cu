// Trigonometric functions and their inverses stay within CUDA's error bounds, also for huge
// arguments and next to multiples of pi/2, and give the documented special values.
// stdout: 24 of 24 passed

#include "references.h"

template <class T> __device__ T from_sincos(T x, bool half_turns, bool want_sine) {
  T sine, cosine;
  half_turns ? sincospi(x, &sine, &cosine) : sincos(x, &sine, &cosine);
  return want_sine ? sine : cosine;
}

// The number nearest to a multiple of pi/2. For 1, the number that comes closest to any.
template <class T> __host__ __device__ T near_axis(T x) {
  if (x == 1) return EITHER(0x1.f37c8ap+95, 0x1.6ac5b262ca1ffp+849);
  return fma(double(rint(x)), 0x1.921fb54442d18p0, rint(x) * 0x1.1a62633145c07p-54);
}

int main(int argc, char **argv) {
  start(argc, argv);
  const Range unit = between(-1, 1), few = between(-8, 8), small = binades(1e-18, 1);
  const Range large = binades(1, 1e18);

  CHECK(sin, 1, 2, 2, few, small, large)
  CHECK(cos, 1, 2, 2, few, small, large)
  CHECK(tan, 1, 4, 2, few, small, large)
  CHECK_BOTH("sincos", 2, from_sincos(near_axis(x), false, y > 0),
             (y > 0 ? sinl : cosl)(near_axis(x)), 2, {binades(1, 1e10), unit})
  CHECK_BOTH("tan near an axis", 1, tan(near_axis(x)), tanl(near_axis(x)), EITHER(4, 2),
             binades(1, 1e10))
  CHECK(sinpi, 1, 1, 2, few, small, large)
  CHECK(cospi, 1, 1, 2, few, small, large)
  CHECK_BOTH("sincospi", 2, from_sincos(x, true, y > 0), (y > 0 ? sinpil : cospil)(x), EITHER(1, 2),
             few)

  CHECK(asin, 1, 2, 2, unit, small, between(0.999, 1))
  CHECK(acos, 1, 2, 2, unit, small, between(0.999, 1))
  CHECK(atan, 1, 2, 2, unit, few, small, large)
  CHECK(atan2, 2, 3, 2, few, {small, few}, {few, small})
  return finish();
}
