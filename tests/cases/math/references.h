// Long double versions of the functions that the C library lacks.
#pragma once

#include "accuracy.h"

constexpr Exact kPi = 3.14159265358979323846264338327950288L;

inline Exact rsqrtl(Exact x) { return 1 / sqrtl(x); }
inline Exact rcbrtl(Exact x) { return 1 / cbrtl(x); }
inline Exact rhypotl(Exact x, Exact y) { return 1 / hypotl(x, y); }
inline Exact norm3dl(Exact x, Exact y, Exact z) { return hypotl(hypotl(x, y), z); }
inline Exact rnorm3dl(Exact x, Exact y, Exact z) { return 1 / norm3dl(x, y, z); }
inline Exact norm4dl(Exact x, Exact y, Exact z, Exact w) { return hypotl(norm3dl(x, y, z), w); }
inline Exact rnorm4dl(Exact x, Exact y, Exact z, Exact w) { return 1 / norm4dl(x, y, z, w); }

inline Exact sinpil(Exact x) {
  Exact r = remainderl(x, 2);
  if (r == truncl(r)) return copysignl(0, x);
  return sinl(kPi * (fabsl(r) > 0.5L ? copysignl(1, r) - r : r));
}

inline Exact cospil(Exact x) { return sinl(kPi * (0.5L - fabsl(remainderl(x, 2)))); }

inline Exact erfcxl(Exact x) {
  if (x < -100) return INFINITY;
  if (x > 100) {
    Exact sum = 1, term = 1;
    for (int k = 1; k < 10; k++) sum += term *= (0.5L - k) / (x * x);
    return sum / (x * sqrtl(kPi));
  }
  return erfcl(x) * expl(x * x) * (1 + fmal(x, x, -(x * x)));
}

inline Exact normcdfl(Exact x) {
  if (fabsl(x) > 100) return x > 0;
  // erfc magnifies the rounding of its argument, but erfcx does not.
  Exact tail = erfcxl(fabsl(x) / sqrtl(2)) * expl(-x * x / 2) * (1 - fmal(x, x, -(x * x)) / 2) / 2;
  return x > 0 ? 1 - tail : tail;
}

// Newton's method, on log(erfc) in the tail since that is nearly a parabola.
inline Exact erfinvl(Exact x, Exact complement) {
  if (!(complement > 0)) return complement == 0 ? copysignl(INFINITY, x) : NAN;
  Exact z = complement < 0.5L ? sqrtl(-logl(complement)) : fabsl(x);
  for (int step = 0; step < 6; step++) {
    Exact miss = complement < 0.5L ? logl(erfcl(z) / complement) * erfcl(z) : fabsl(x) - erfl(z);
    z += miss * expl(z * z) * sqrtl(kPi) / 2;
  }
  return copysignl(z, x);
}

inline Exact erfinvl(Exact x) { return erfinvl(x, 1 - fabsl(x)); }
inline Exact erfcinvl(Exact y) { return erfinvl(1 - y, y > 1 ? 2 - y : y); }
inline Exact normcdfinvl(Exact p) { return p == 0.5L ? 0 : -sqrtl(2) * erfcinvl(2 * p); }

inline Exact bessel_i(int order, Exact x) {
  if (fabsl(x) > 800) return order ? copysignl(INFINITY, x) : INFINITY;
  Exact term = order ? x / 2 : 1, sum = term;
  for (int k = 1; fabsl(term) > fabsl(sum) * 1e-22L; k++)
    sum += term *= (x / (2 * k)) * (x / (2 * (k + order)));
  return x != x ? x : sum;
}

inline Exact cyl_bessel_i0l(Exact x) { return bessel_i(0, x); }
inline Exact cyl_bessel_i1l(Exact x) { return bessel_i(1, x); }
