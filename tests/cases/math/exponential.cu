// Exponentials, logarithms, powers, hyperbolic functions, roots and norms stay within CUDA's error
// bounds, and give the documented special values.
// stdout: 66 of 66 passed

#include "references.h"

template <class T> __device__ T norm_of_four(T x, T y, T z, T w, int count, bool reciprocal) {
  T values[] = {x, y, z, w};
  return reciprocal ? rnorm(count, values) : norm(count, values);
}

#define CHECK_CONSTANT_POWER(exponent) \
  CHECK_BOTH("pow(x, " #exponent ")", 1, pow(x, T(exponent)), powl(x, exponent), 2, between(-9, 9))

int main(int argc, char **argv) {
  start(argc, argv);
  const Range unit = between(-1, 1), few = between(-8, 8), small = binades(1e-18, 1);
  const Range near_one = between(0.5, 3), large = binades(1, 1e18);

  CHECK(exp, 1, 2, 1, unit, few, between(EITHER(-105, -747), EITHER(90, 711)))
  CHECK(exp2, 1, 2, 1, unit, few, between(EITHER(-152, -1077), EITHER(129, 1025)))
  CHECK(exp10, 1, 2, 1, unit, few, between(EITHER(-46, -325), EITHER(39, 309)))
  CHECK(expm1, 1, 1, 1, unit, small, between(-45, 45), between(0, EITHER(90, 711)))
  CHECK(log, 1, 1, 1, near_one, small, large)
  CHECK(log2, 1, 1, 1, near_one, small, large)
  CHECK(log10, 1, 2, 1, near_one, small, large)
  CHECK(log1p, 1, 1, 1, between(-1, 2), small, large)

  CHECK(pow, 2, 4, 2, {near_one, few},
        {between(0.6, 1.5), between(EITHER(-300, -2500), EITHER(300, 2500))},
        {between(0.9999, 1.0001), between(-1e7, 1e7)}, {large, between(-20, 20)})
  CHECK_BOTH("pow(x, whole)", 2, pow(x, rint(y)), powl(x, rintl(y)), EITHER(4, 2),
             {few, between(-40, 40)})
  CHECK_CONSTANT_POWER(1)
  CHECK_CONSTANT_POWER(2)
  CHECK_CONSTANT_POWER(3)
  CHECK_CONSTANT_POWER(-1)
  CHECK_CONSTANT_POWER(0.5)

  CHECK(sinh, 1, 3, 2, unit, few, small, between(0, 45), between(0, EITHER(91, 712)))
  CHECK(cosh, 1, 2, 1, unit, few, between(0, 45), between(0, EITHER(91, 712)))
  CHECK(tanh, 1, 2, 1, unit, few, small, between(0, 25))
  CHECK(asinh, 1, 3, 3, unit, few, small, large)
  CHECK(acosh, 1, 4, 3, between(1, 1.01), near_one, large)
  CHECK(atanh, 1, 3, 2, unit, small, between(0.999, 1))

  CHECK_BOTH("sqrt", 1, sqrt(x), std::sqrt(x), 0, few)
  CHECK(rsqrt, 1, 2, 1, few)
  CHECK(cbrt, 1, 1, 1, few)
  CHECK(rcbrt, 1, 1, 1, few)
  CHECK(hypot, 2, 3, 2, few)
  CHECK(rhypot, 2, 2, 1, few)
  CHECK(norm3d, 3, 3, 2, few)
  CHECK(rnorm3d, 3, 2, 1, few)
  CHECK(norm4d, 4, 3, 2, few)
  CHECK(rnorm4d, 4, 2, 1, few)
  CHECK_BOTH("norm", 4, norm_of_four(x, y, z, w, x < 0 ? 3 : 4, false),
             norm4dl(x, y, z, x < 0 ? 0 : w), 3, few)
  CHECK_BOTH("rnorm", 4, norm_of_four(x, y, z, w, x < 0 ? 3 : 4, true),
             rnorm4dl(x, y, z, x < 0 ? 0 : w), 2, few)
  return finish();
}
