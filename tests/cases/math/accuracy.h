// Compares device functions with the host's long double ones, at special values and seeded points.
//
// With a count as its argument, a case takes that many points from each range and prints the
// largest error of each function, in units of the last place of the exact result.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <vector>

using Exact = long double;
#ifndef __CUDA_ARCH__
static_assert(std::numeric_limits<Exact>::digits >= 64, "the references need spare precision");
#endif

// Arguments come evenly from [low, high] or, if `by_exponent`, evenly from its binades.
struct Range {
  double low, high;
  bool by_exponent;
};

inline Range between(double low, double high) { return {low, high, false}; }
inline Range binades(double low, double high) { return {low, high, true}; }

// The ranges of a function's two arguments. Further arguments are like the second.
struct Domain {
  Domain(Range x) : x(x), y(x) {}
  Domain(Range x, Range y) : x(x), y(y) {}
  Range x, y;
};

template <class T> struct Point {
  T x, y, z, w;
};

// A result passes if it is within `ulps` of the rounded exact one, or within `absolute` of it.
struct Bound {
  Bound(double ulps, double absolute = 0) : ulps(ulps), absolute(absolute) {}
  double ulps, absolute;
};

static int points_per_range = 1024, checked, failed;
static bool report;

inline void start(int argc, char **argv) {
  report = argc > 1;
  if (report) points_per_range = atoi(argv[1]);
}

inline int finish() {
  printf("%d of %d passed\n", checked - failed, checked);
  return failed != 0;
}

class Random {
 public:
  uint64_t bits() {
    state = state * 6364136223846793005u + 1442695040888963407u;
    uint64_t mixed = (state ^ state >> 32) * 0xd6e8feb86659fd93u;
    return mixed ^ mixed >> 32;
  }

  template <class T> T any() {
    uint64_t pattern = bits();
    T value;
    memcpy(&value, &pattern, sizeof value);
    return value;
  }

  Exact in(Range range) {
    Exact share = ldexpl(bits(), -64), low = range.low, high = range.high;
    return range.by_exponent ? low * powl(high / low, share) : low + (high - low) * share;
  }

 private:
  uint64_t state = 1;
};

template <class T> std::vector<Point<T>> points(int arity, const std::vector<Domain> &domains) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> special = {Limits::quiet_NaN()};
  for (T value :
       {T(0), Limits::denorm_min(), Limits::min(), T(0.5) - Limits::epsilon() / 4, T(0.5),
        1 - Limits::epsilon() / 2, T(1), 1 + Limits::epsilon(), T(1.5), T(2), T(2.5), T(3), T(10),
        T(1000), 1 / Limits::epsilon() + 1, Limits::max(), Limits::infinity()}) {
    special.push_back(value);
    special.push_back(-value);
  }
  std::vector<Point<T>> all;
  for (T x : special)
    for (size_t i = 0; i < (arity > 1 ? special.size() : 1); i++)
      all.push_back({x, special[i], x, special[i]});
  Random random;
  for (int i = 0; i < points_per_range; i++) {
    all.push_back({random.any<T>(), random.any<T>(), random.any<T>(), random.any<T>()});
    for (const Domain &domain : domains) {
      T values[4] = {};
      for (int k = 0; k < arity; k++) values[k] = random.in(k ? domain.y : domain.x);
      all.push_back({values[0], values[1], values[2], values[3]});
    }
  }
  // CUDA promises nothing about signalling NaNs.
  for (Point<T> &p : all)
    for (T *value : {&p.x, &p.y, &p.z, &p.w})
      if (*value != *value) *value = Limits::quiet_NaN();
  return all;
}

template <class T, class Function>
__global__ void apply(Function function, const Point<T> *in, T *out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = function(in[i].x, in[i].y, in[i].z, in[i].w);
}

inline void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  printf("%s\n", cudaGetErrorName(status));
  exit(1);
}

template <class T, class Function>
std::vector<T> on_device(Function function, const std::vector<Point<T>> &arguments) {
  int count = arguments.size();
  std::vector<T> results(count);
  Point<T> *in;
  T *out;
  require(cudaMalloc(&in, count * sizeof *in));
  require(cudaMalloc(&out, count * sizeof *out));
  require(cudaMemcpy(in, arguments.data(), count * sizeof *in, cudaMemcpyHostToDevice));
  apply<<<(count + 127) / 128, 128>>>(function, in, out, count);
  require(cudaGetLastError());
  require(cudaMemcpy(results.data(), out, count * sizeof *out, cudaMemcpyDeviceToHost));
  require(cudaFree(in));
  require(cudaFree(out));
  return results;
}

// The position of a number among those of its type.
template <class T> Exact ordinal(T x) {
  T size = std::fabs(x);
  uint64_t bits = 0;
  memcpy(&bits, &size, sizeof size);
  return x < 0 ? -Exact(bits) : Exact(bits);
}

template <class T> Exact ulps_from(Exact exact, T result) {
  using Limits = std::numeric_limits<T>;
  if (!std::isfinite(result) || !std::isfinite(T(exact))) return 0;
  int exponent = std::max(ilogbl(exact), Limits::min_exponent - 1);
  return ldexpl(fabsl(result - exact), Limits::digits - 1 - exponent);
}

template <class T> bool within(Bound bound, T result, Exact exact) {
  if (exact != exact || result != result) return exact != exact && result != result;
  if (bound.absolute > 0 && fabsl(result - exact) <= bound.absolute) return true;
  if (exact == 0 || std::isinf(exact))
    return result == exact && std::signbit(result) == std::signbit(exact);
  return fabsl(ordinal(result) - ordinal(T(exact))) <= bound.ulps;
}

template <class T>
void compare(const char *name, const std::vector<Point<T>> &arguments,
             const std::vector<T> &results, Exact (*reference)(T, T, T, T),
             Bound (*bound_at)(T, T)) {
  Exact worst_ulps = 0, worst_absolute = 0;
  int wrong = 0;
  for (size_t i = 0; i < arguments.size(); i++) {
    Point<T> p = arguments[i];
    Bound bound = bound_at(p.x, p.y);
    if (std::isinf(bound.ulps)) continue;
    Exact exact = reference(p.x, p.y, p.z, p.w);
    if (!within(bound, results[i], exact) && wrong++ < 3)
      printf("%s at %a, %a, %a: %a, not %La\n", name, p.x, p.y, p.z, results[i], exact);
    if (bound.absolute > 0 && (bound.ulps == 0 || !within(bound.ulps, results[i], exact)))
      worst_absolute = fmaxl(worst_absolute, fabsl(results[i] - exact));
    else
      worst_ulps = fmaxl(worst_ulps, ulps_from(exact, results[i]));
  }
  checked++;
  failed += wrong != 0;
  if (report) printf("%s: %.2Lf ulp, %.2Lg absolute\n", name, worst_ulps, worst_absolute);
}

// The bound where CUDA gives none.
constexpr double kUnbounded = INFINITY;

// Checks `call` against `reference`, which are expressions in the `arity` arguments x, y, z and w
// of type T, over all numbers and over the listed domains. `bound` may depend on x and y.
#define CHECK_AS(Type, name, arity, call, reference, bound, ...)              \
  {                                                                           \
    using T = Type;                                                           \
    std::vector<Point<T>> arguments = points<T>(arity, {__VA_ARGS__});        \
    auto function = [=] __device__(T x, T y, T z, T w) -> T { return call; }; \
    compare<T>(                                                               \
        name, arguments, on_device(function, arguments),                      \
        [](T x, T y, T z, T w) -> Exact { return reference; },                \
        [](T x, T y) -> Bound { return bound; });                             \
  }

#define ARGUMENTS_1 (x)
#define ARGUMENTS_2 (x, y)
#define ARGUMENTS_3 (x, y, z)
#define ARGUMENTS_4 (x, y, z, w)

// Checks `namef` and `name` against `namel`.
#define CHECK(name, arity, float_bound, double_bound, ...)                                        \
  CHECK_AS(float, #name "f", arity, name##f ARGUMENTS_##arity, name##l ARGUMENTS_##arity,         \
           float_bound, __VA_ARGS__)                                                              \
  CHECK_AS(double, #name, arity, name ARGUMENTS_##arity, name##l ARGUMENTS_##arity, double_bound, \
           __VA_ARGS__)

// Checks an expression in both precisions.
#define CHECK_BOTH(name, arity, call, reference, bound, ...)                   \
  CHECK_AS(float, name " (float)", arity, call, reference, bound, __VA_ARGS__) \
  CHECK_AS(double, name " (double)", arity, call, reference, bound, __VA_ARGS__)

// For the ranges and bounds in these checks that depend on the precision.
#define EITHER(for_float, for_double) (sizeof(T) == sizeof(float) ? (for_float) : (for_double))
