// --use_fast_math turns the usual single-precision functions into their intrinsics, under all their
// names. Double precision keeps its bounds, and so do the other functions where nothing is
// subnormal.
// run: --use_fast_math
// stdout: 17 of 17 passed

#include "references.h"

__device__ bool same(float a, float b) { return a == b || (a != a && b != b); }

#define CHECK_REPLACED(name, arity)                                          \
  CHECK_AS(float, #name "f", arity,                                          \
           same(name##f ARGUMENTS_##arity, __##name##f ARGUMENTS_##arity) && \
               same(name ARGUMENTS_##arity, __##name##f ARGUMENTS_##arity),  \
           1, 0, few)

static double unless_tiny(float x, double ulps) { return fabs(x) < 1e-30f ? kUnbounded : ulps; }

int main(int argc, char **argv) {
  start(argc, argv);
  const Range few = between(-8, 8);
  CHECK_REPLACED(sin, 1)
  CHECK_REPLACED(cos, 1)
  CHECK_REPLACED(tan, 1)
  CHECK_REPLACED(log, 1)
  CHECK_REPLACED(log2, 1)
  CHECK_REPLACED(log10, 1)
  CHECK_REPLACED(exp, 1)
  CHECK_REPLACED(exp10, 1)
  CHECK_REPLACED(pow, 2)
  CHECK_AS(float, "fdividef", 2, same(fdividef(x, y), __fdividef(x, y)), 1, 0, few)
  CHECK_AS(double, "exp", 1, exp(x), expl(x), 1, few)
  CHECK(erf, 1, unless_tiny(x, 2), 2, few)
  CHECK(erfinv, 1, unless_tiny(x, 2), 5, between(-1, 1))
  CHECK(log1p, 1, unless_tiny(x, 1), 1, few)
  return finish();
}
