// __half and __nv_bfloat16: conversions in every rounding, arithmetic, comparisons and pairs, on
// both device and host, against roundings done in long double; then the device's math functions.
// stdout: half from numbers: ok
// stdout: half operations: ok
// stdout: half math: ok
// stdout: bfloat16 from numbers: ok
// stdout: bfloat16 operations: ok
// stdout: bfloat16 math: ok

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <string>
#include <type_traits>

#include "check.h"
#include "rounding.h"

__host__ __device__ u64 result(half x) { return result(__half2float(x)); }
__host__ __device__ u64 result(nv_bfloat16 x) { return result(__bfloat162float(x)); }

// These families also evaluate each device expression on the host.
#define VERIFY_ON_HOST(device, host) \
  expect("on the host, " #device, index, result(device), result(host));
#define PORTABLE_FAMILY(Name, Input, TABLE)     \
  FAMILY(Name##OnDevice, Input, TABLE);         \
  struct Name : Name##OnDevice {                \
    using Name##OnDevice::Name##OnDevice;       \
    void verify(size_t index, const u64 *got) { \
      TABLE(VERIFY_ON_HOST)                     \
      Name##OnDevice::verify(index, got);       \
    }                                           \
  }

double decoded(unsigned bits, Format format) {
  int fraction_bits = format.digits - 1, fraction = bits & ((1 << fraction_bits) - 1);
  int exponent = (bits & 0x7fff) >> fraction_bits;
  double size = exponent > 2 * format.max_exponent ? (fraction ? NAN : INFINITY)
                : ldexp(fraction + (exponent ? 1 << fraction_bits : 0),
                        std::max(exponent, 1) - format.max_exponent - fraction_bits);
  return bits & 0x8000 ? -size : size;
}

// A term too small for long double to add exactly is replaced by a larger one that rounds alike.
long double sticky_sum(long double x, long double y) {
  if (fabsl(x) < fabsl(y)) std::swap(x, y);
  if (y != 0 && std::isfinite(x) && fabsl(y) < ldexpl(fabsl(x), -38))
    y = copysignl(ldexpl(1, ilogbl(x) - 38), y);
  return x + y;
}

double unit(double x) { return x > 1 ? 1 : x > 0 ? x : 0; }
double relu(double x) { return x <= 0 ? 0 : x; }
double least(double x, double y) { return x == y && std::signbit(x) ? x : x == y ? y : fmin(x, y); }
double most(double x, double y) { return -least(-x, -y); }

// The operands as the type under test, and as the numbers that they stand for.
template <class T, class Pair> struct Operands {
  T a, b, c;
  Pair ab, bc, ca;
  double x, y, z;
  Format format;

  double round(long double v) const { return rounded(v, format); }
  double fused(double p, double q, double r) const { return round(sticky_sum(p * q, r)); }
};

// The macros take T and NAME(prefix, suffix), which are defined for each format in turn.
#define NARROW(X, mode, prefix, from) X(NAME(prefix, _##mode)(from), rounded(from, FORMAT, mode))
#define FROM_NUMBERS(X)                                                         \
  EACH_MODE(NARROW, X, __float2, f)                                             \
  EACH_MODE(NARROW, X, __short2, short(n))                                      \
  EACH_MODE(NARROW, X, __ushort2, uint16_t(n))                                  \
  EACH_MODE(NARROW, X, __int2, int(n))                                          \
  EACH_MODE(NARROW, X, __uint2, unsigned(n))                                    \
  EACH_MODE(NARROW, X, __ll2, i64(n))                                           \
  EACH_MODE(NARROW, X, __ull2, n)                                               \
  X(NAME(__float2, )(f), rounded(f, FORMAT))                                    \
  X(NAME(__double2, )(d), rounded(d, FORMAT))                                   \
  X(T(f), rounded(f, FORMAT)) X(T(d), rounded(d, FORMAT))                       \
  X(T(int(n)), rounded(int(n), FORMAT)) X(T(long(n)), rounded(long(n), FORMAT)) \
  X(NAME(__floats2, 2_rn)(1, f).y, rounded(f, FORMAT))                          \
  X(NAME(__float22, 2_rn)(make_float2(f, 1)).x, rounded(f, FORMAT))             \
  X(NAME(__float2, 2_rn)(f).y, rounded(f, FORMAT))                              \
  X(NAME(__ushort_as_, )(n), decoded(n & 0xffff, FORMAT))                       \
  X(NAME(__, _as_short)(NAME(__short_as_, )(n)), short(n))

#define WIDEN(X, mode, suffix, To) X(NAME(__, suffix##_##mode)(a), saturated<To>(x, mode))
#define BINARY(X, name, pair_name, value) \
  X(name(a, b), value) X(pair_name(ab, bc).x, value) X(pair_name(ca, ab).y, value)
#define ARITHMETIC(X, name, value)        \
  BINARY(X, name, name##2, value)         \
  BINARY(X, name##_rn, name##2_rn, value) \
  BINARY(X, name##_sat, name##2_sat, unit(value))
#define COMPARISON(X, name, ordered)                                                               \
  X(__h##name(a, b), ordered(x, y)) X(__h##name##u(a, b), ordered(x, y) || std::isunordered(x, y)) \
  X(__h##name##2(ab, bc).y, double(ordered(y, z)))                                                 \
  X(__hb##name##2(ab, bc), ordered(x, y) && ordered(y, z))                                         \
  X(__h##name##2_mask(ab, bc), (ordered(x, y) ? 0xffff : 0) + (ordered(y, z) ? 0xffff0000 : 0))
bool equal(double x, double y) { return x == y; }

#define OPERATIONS(X)                                                                          \
  EACH_MODE(WIDEN, X, 2short, short) EACH_MODE(WIDEN, X, 2ushort, uint16_t)                    \
  EACH_MODE(WIDEN, X, 2int, int) EACH_MODE(WIDEN, X, 2uint, unsigned)                          \
  EACH_MODE(WIDEN, X, 2ll, i64) EACH_MODE(WIDEN, X, 2ull, u64)                                 \
  WIDEN(X, rz, 2char, int8_t) WIDEN(X, rz, 2uchar, uint8_t)                                    \
  X(float(a), x) X(int(a), saturated<int>(x, rz)) X(bool(a), x != 0)                           \
  X(half(a), rounded(x, kHalf)) X(nv_bfloat16(a), rounded(x, kBfloat16))                       \
  ARITHMETIC(X, __hadd, round(sticky_sum(x, y)))                                               \
  ARITHMETIC(X, __hsub, round(sticky_sum(x, -y)))                                              \
  ARITHMETIC(X, __hmul, round(x * y))                                                          \
  BINARY(X, __hdiv, __h2div, round((long double)x / y))                                        \
  BINARY(X, __hmin, __hmin2, least(x, y)) BINARY(X, __hmax, __hmax2, most(x, y))               \
  BINARY(X, __hmin_nan, __hmin2_nan, std::isunordered(x, y) ? NAN : least(x, y))               \
  BINARY(X, __hmax_nan, __hmax2_nan, std::isunordered(x, y) ? NAN : most(x, y))                \
  X(__hfma(a, b, c), fused(x, y, z)) X(__hfma2(ab, bc, ca).y, fused(y, z, x))                  \
  X(__hfma_sat(a, b, c), unit(fused(x, y, z))) X(__hfma_relu(a, b, c), relu(fused(x, y, z)))   \
  X(__hcmadd(ab, bc, ca).x, fused(-y, z, fused(x, y, z)))                                      \
  X(__hcmadd(ab, bc, ca).y, fused(y, y, fused(x, z, x)))                                       \
  X(__habs(a), fabs(x)) X(__hneg2(ab).y, -y)                                                   \
  X(__hisnan(a), std::isnan(x)) X(__hisnan2(ab).y, double(std::isnan(y)))                      \
  X(__hisinf(a), std::isinf(x) ? (x < 0 ? -1 : 1) : 0)                                         \
  COMPARISON(X, eq, equal) COMPARISON(X, ne, std::islessgreater)                               \
  COMPARISON(X, lt, std::isless) COMPARISON(X, le, std::islessequal)                           \
  COMPARISON(X, gt, std::isgreater) COMPARISON(X, ge, std::isgreaterequal)                     \
  X(a * b + c, round(sticky_sum(round(x * y), z))) X(-a / b, round((long double)-x / y))       \
  X((ab - bc).y, round(sticky_sum(y, -z))) X(a != b, x != y) X(a <= b, x <= y)                 \
  X(ab == bc, x == y && y == z) X(incremented(a), round(sticky_sum(x, 1)))                     \
  X(through_volatile(a), x) X(NAME(__lows2, 2)(ab, bc).y, y) X(NAME(__highs2, 2)(ab, bc).y, z) \
  X(NAME(__low2, )(ab), x) X(NAME(__high2, )(ab), y) X(__low2float(ab), x)                     \
  X(__high2float(ab), y) X(NAME(__low2, 2)(ab).y, x) X(NAME(__high2, 2)(ab).x, y)              \
  X(__lowhigh2highlow(ab).x, y) X(NAME(__, 22float2)(ab).y, y) X(NAME(make_, 2)(a, b).y, y)

template <class T> __host__ __device__ T incremented(T value) {
  value++;
  return value;
}

template <class T> __host__ __device__ T through_volatile(T value) {
  volatile T cell;
  cell = value;
  T copy = cell;
  return copy;
}

// The float functions may be a few places out, so a result near a tie can round either way.
#define NEAR(X, name, exact)                 \
  X(h##name(a), nearer(*got, exact, format)) \
  X(h2##name(ca).y, nearer(*got, exact, format))
double nearer(u64 got, long double exact, Format format) {
  double low = rounded(exact * (1 - 0x1p-21L), format);
  return result(low) == got ? low : rounded(exact * (1 + 0x1p-21L), format);
}

#define MATH(X)                                                                               \
  X(hceil(a), ceil(x)) X(hfloor(a), floor(x)) X(hrint(a), rint(x)) X(h2trunc(ab).y, trunc(y)) \
  X(hrcp(a), round(1.0L / x)) X(hsqrt(a), round(sqrtl(x))) NEAR(X, rsqrt, 1 / sqrtl(x))       \
  NEAR(X, sin, sinl(x)) NEAR(X, cos, cosl(x)) NEAR(X, tanh, tanhl(x))                         \
  NEAR(X, exp, expl(x)) NEAR(X, exp2, exp2l(x)) NEAR(X, exp10, exp10l(x))                     \
  NEAR(X, log, logl(x)) NEAR(X, log2, log2l(x)) NEAR(X, log10, log10l(x))

template <class T, class Pair> std::vector<Operands<T, Pair>> operands(Format format) {
  std::vector<Operands<T, Pair>> all;
  auto add = [&](uint16_t p, uint16_t q, uint16_t r) {
    T a = with_bits<T>(p), b = with_bits<T>(q), c = with_bits<T>(r);
    all.push_back({a, b, c, {a, b}, {b, c}, {c, a}, decoded(p, format), decoded(q, format),
                   decoded(r, format), format});
  };
  int ulp_bits = format.digits - 1, one = format.max_exponent << ulp_bits;
  int infinity = (2 * format.max_exponent + 1) << ulp_bits;
  int one_and_half = one + (1 << ulp_bits) / 2;
  // The product of the last two is a tie, which a tiny addend must break.
  std::vector<int> edges = {0, 1, one, infinity - 1, infinity, infinity + 1, one + 1, one_and_half};
  for (size_t i = 0, count = edges.size(); i < count; i++) edges.push_back(edges[i] | 0x8000);
  for (int p : edges)
    for (int q : edges)
      for (int r : edges) add(p, q, r);
  for (int i = 0; i < 4096; i++) {
    u64 n = mix(i);
    add(n, n >> 16, n >> 32);
    add(one ^ (n & 0x8fff), one ^ (n >> 16 & 0x87ff), one ^ (n >> 32 & 0x87ff));
  }
  return all;
}

#define TEST_FORMAT(space, Pair)                                                  \
  namespace space {                                                               \
  static_assert(sizeof(T) == 2 && sizeof(Pair) == 4 && alignof(Pair) == 4, "");   \
  static_assert(std::is_trivial<T>::value && std::is_trivial<Pair>::value, "");   \
  using Input = Operands<T, Pair>;                                                \
  PORTABLE_FAMILY(FromNumbers, Number, FROM_NUMBERS);                             \
  PORTABLE_FAMILY(Operations, Input, OPERATIONS);                                 \
  FAMILY(Math, Input, MATH);                                                      \
  void run(const std::string &name) {                                             \
    check<FromNumbers>((name + " from numbers").c_str(), hard_numbers());         \
    check<Operations>((name + " operations").c_str(), operands<T, Pair>(FORMAT)); \
    check<Math>((name + " math").c_str(), operands<T, Pair>(FORMAT));             \
  }                                                                               \
  }

#define T half
#define FORMAT kHalf
#define NAME(prefix, suffix) prefix##half##suffix
TEST_FORMAT(fp16, half2)
#undef T
#undef FORMAT
#undef NAME

#define T nv_bfloat16
#define FORMAT kBfloat16
#define NAME(prefix, suffix) prefix##bfloat16##suffix
TEST_FORMAT(bf16, nv_bfloat162)

int main() {
  fp16::run("half");
  bf16::run("bfloat16");
}
