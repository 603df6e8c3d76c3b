// The arithmetic intrinsics round as they say and are never fused, and the fast approximations stay
// within CUDA's error bounds.
// stdout: 78 of 78 passed

#include <cfenv>

#include "references.h"

static const int kModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
static int host_mode;

// Volatile keeps the arithmetic between the changes of mode.
template <class T, class Function> T rounded(Function function, T x, T y, T z) {
  volatile T a = x, b = y, c = z;
  fesetround(kModes[host_mode]);
  volatile T result = function(a, b, c);
  fesetround(FE_TONEAREST);
  return result;
}

#define IN_MODE(name, arguments)    \
  (mode == 0   ? name##rn arguments \
   : mode == 1 ? name##rz arguments \
   : mode == 2 ? name##ru arguments \
               : name##rd arguments)
#define CHECK_ROUNDED_AS(Type, name, arity, expression)          \
  CHECK_AS(Type, #name, arity, IN_MODE(name, ARGUMENTS_##arity), \
           rounded([](T x, T y, T z) { return expression; }, x, y, z), 0, few)
#define CHECK_ROUNDED(float_name, double_name, arity, expression) \
  CHECK_ROUNDED_AS(float, float_name, arity, expression)          \
  CHECK_ROUNDED_AS(double, double_name, arity, expression)

#define CHECK_FAST(name, arity, bound, ...)                                                        \
  CHECK_AS(float, "__" #name "f", arity, __##name##f ARGUMENTS_##arity, name##l ARGUMENTS_##arity, \
           bound, __VA_ARGS__)

static Bound log_bound(float x, double ulps, double log2_absolute) {
  return x >= 0.5f && x <= 2 ? Bound(0, exp2(log2_absolute)) : Bound(ulps);
}

static Bound wave_bound(float x, double log2_absolute) {
  return fabsl(x) <= kPi ? Bound(0, exp2(log2_absolute)) : Bound(kUnbounded);
}

static Bound exp_bound(float x, double growth) { return 2 + floor(growth * fmin(fabs(x), 200.0)); }

__device__ float sine_or_cosine(float x, bool want_sine) {
  float sine, cosine;
  __sincosf(x, &sine, &cosine);
  return want_sine ? sine : cosine;
}

int main(int argc, char **argv) {
  start(argc, argv);
  const Range few = between(-8, 8), turn = between(-3.14, 3.14), near_one = between(0.25, 4);

  for (int mode = 0; mode < 4; mode++) {
    host_mode = mode;
    CHECK_ROUNDED(__fadd_, __dadd_, 2, x + y)
    CHECK_ROUNDED(__fsub_, __dsub_, 2, x - y)
    CHECK_ROUNDED(__fmul_, __dmul_, 2, x * y)
    CHECK_ROUNDED(__fdiv_, __ddiv_, 2, x / y)
    CHECK_ROUNDED(__frcp_, __drcp_, 1, 1 / x)
    CHECK_ROUNDED(__fsqrt_, __dsqrt_, 1, sqrt(x))
    CHECK_ROUNDED(__fmaf_, __fma_, 3, fma(x, y, z))
    CHECK_ROUNDED_AS(float, __fmaf_ieee_, 3, fma(x, y, z))
  }
  CHECK_AS(float, "__fmul_rn unfused", 3, __fmul_rn(x, y) + z, T(fma(x, y, T(-0.0)) + z), 0, few)
  CHECK_AS(float, "__fadd_rn unfused", 3, __fadd_rn(x * y, z), T(fma(x, y, T(-0.0)) + z), 0, few)
  CHECK_AS(double, "__dmul_rn unfused", 3, __dmul_rn(x, y) + z, T(fma(x, y, T(-0.0)) + z), 0, few)
  CHECK_AS(double, "__dadd_rn unfused", 3, __dadd_rn(x * y, z), T(fma(x, y, T(-0.0)) + z), 0, few)
  CHECK_AS(float, "__frsqrt_rn", 1, __frsqrt_rn(x), rsqrtl(x), 0, near_one)
  CHECK_AS(float, "__saturatef", 1, __saturatef(x), x > 0 ? fmin(x, 1.0f) : 0, 0, few)

  CHECK_AS(float, "__fdividef", 2, __fdividef(x, y), Exact(x) / y,
           fabs(y) >= 0x1p-126f && fabs(y) <= 0x1p126f ? 2 : kUnbounded, few)
  CHECK_FAST(exp, 1, exp_bound(x, 1.173), few, between(-104, 89))
  CHECK_FAST(exp10, 1, exp_bound(x, 2.97), few, between(-45, 39))
  CHECK_FAST(log, 1, log_bound(x, 3, -21.41), near_one)
  CHECK_FAST(log2, 1, log_bound(x, 2, -22), near_one)
  CHECK_FAST(log10, 1, log_bound(x, 3, -24), near_one)
  CHECK_FAST(sin, 1, wave_bound(x, -21.41), turn)
  CHECK_FAST(cos, 1, wave_bound(x, -21.19), turn)
  CHECK_FAST(tanh, 1, 2, few)
  CHECK_AS(float, "__sincosf", 2, sine_or_cosine(x, y > 0), y > 0 ? sinl(x) : cosl(x),
           wave_bound(x, y > 0 ? -21.41 : -21.19), turn)
  // These two bounds follow from those of their parts.
  CHECK_FAST(tan, 1, fabs(x) <= 1 ? Bound(0, 0x1p-18) : kUnbounded, between(-1, 1))
  CHECK_FAST(pow, 2, x >= 0.25f && x <= 4 && fabs(y) <= 8 ? 64 : kUnbounded, {near_one, few})
  return finish();
}
