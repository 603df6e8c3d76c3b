// Each overload has the type that C++ gives it, and the same value on the host and on the device.
#pragma once

#include <cstdio>
#include <type_traits>

static __managed__ int wrong_line;

template <class Expected, class T>
__host__ __device__ void expect(T value, double wanted, int line) {
  static_assert(std::is_same<T, Expected>::value, "wrong type");
  if (!(fabs(double(value) - wanted) <= 1e-6 * fabs(wanted))) wrong_line = line;
}
#define EXPECT(Type, value, wanted) expect<Type>(value, wanted, __LINE__)

constexpr float distance_between(float a, float b) { return std::abs(a - b); }
static_assert(distance_between(1, 3) == 2, "abs is constant");

// `two` is 2, which the compiler does not know.
__host__ __device__ void standard_functions(int two) {
  float f = two;
  double d = two;
  int exponent;
  EXPECT(float, std::exp(f), 7.38905610);
  EXPECT(double, std::exp(d), 7.38905610);
  EXPECT(double, std::exp(two), 7.38905610);
  EXPECT(float, exp(f), 7.38905610);
  EXPECT(double, log(size_t(two)), 0.69314718);
  EXPECT(float, std::sinf(f), 0.90929743);
  EXPECT(double, std::cos(short(two)), -0.41614684);
  EXPECT(double, std::erf(two), 0.99532227);
  EXPECT(double, std::floor(two), 2);
  EXPECT(double, std::fabs(-two), 2);
  EXPECT(float, std::pow(f, f), 4);
  EXPECT(double, std::pow(f, two), 4);
  EXPECT(double, pow(-d, two + 1), -8);
  EXPECT(double, pow(two, two), 4);
  EXPECT(double, std::atan2(f, d), 0.78539816);
  EXPECT(double, std::fmod(7, f), 1);
  EXPECT(double, fmax(f, 3), 3);
  EXPECT(double, std::fma(f, two, 1u), 5);
  EXPECT(float, std::ldexp(f, two), 8);
  EXPECT(double, std::ldexp(two, two), 8);
  EXPECT(double, std::frexp(two, &exponent), 0.5);
  EXPECT(double, std::remquo(7, f, &exponent), -1);
  EXPECT(float, std::modf(f / 8, &f), 0.25);
  f = two;
  EXPECT(long, std::lround(f / 4), 1);
  EXPECT(long long, std::llrint(two), 2);
  EXPECT(int, std::ilogb(two), 1);
  EXPECT(bool, std::isnan(std::nanf("")) && isnan(nan("0x12")) && std::isfinite(two), 1);
  EXPECT(bool, isinf(HUGE_VALF * f) && std::signbit(-f), 1);
  EXPECT(int, abs(-two), 2);
  EXPECT(long, std::abs(-long(two)), 2);
  EXPECT(long long, std::llabs(-two) + labs(-two), 4);
  EXPECT(float, abs(-f / 8), 0.25);
  EXPECT(double, std::abs(-d / 8), 0.25);
#if __cplusplus >= 201703L
  EXPECT(float, std::hypot(f, f, 1.0f), 3);
  EXPECT(double, std::hypot(f, d, 1), 3);
#endif
}

__host__ __device__ void cuda_functions(int two) {
  float f = two, sine, cosine;
  double d = two;
  EXPECT(float, rsqrtf(2 * f), 0.5);
  EXPECT(float, rsqrt(2 * f), 0.5);
  EXPECT(double, rcbrt(4 * d), 0.5);
  EXPECT(float, exp10(f), 100);
  EXPECT(float, j0(f), 0.22389078);
  EXPECT(float, yn(two, f), -0.61740810);
  EXPECT(double, j1(two), 0.57672481);
  EXPECT(double, sinpi(d / 12), 0.5);
  EXPECT(float, cospif(f), 1);
  EXPECT(double, erfinv(1 / d), 0.47693628);
  EXPECT(float, erfcinvf(1 / f), 0.47693628);
  EXPECT(double, erfcx(d), 0.25539568);
  EXPECT(float, normcdf(f), 0.97724987);
  EXPECT(double, normcdfinv(d / 8), -0.67448975);
  sincos(f, &sine, &cosine);
  EXPECT(float, sine / cosine, -2.18503986);
  sincospif(f / 8, &sine, &cosine);
  EXPECT(float, sine * cosine, 0.5);
}

__host__ __device__ void minimum_and_maximum(int two) {
  EXPECT(int, min(two, -1), -1);
  EXPECT(int, max(char(two), short(1)), 2);
  EXPECT(unsigned, min(-two, 5u), 5);
  EXPECT(unsigned, umax(two, 5), 5);
  EXPECT(size_t, min(size_t(two), sizeof(int)), 2);
  EXPECT(long long, llmin(two, -(1ll << 40)), -1099511627776.0);
  EXPECT(unsigned long long, ullmax(two, 1ull << 40), 1099511627776.0);
  EXPECT(float, max(float(two), NAN), 2);
  EXPECT(double, min(float(two), 1.5), 1.5);
  EXPECT(int, std::max(two, 3), 3);
}

namespace with_std_visible {
using namespace std;

__host__ __device__ void functions(int two) {
  float f = two;
  constexpr int larger = max(3, 4);
  EXPECT(int, min(two, larger), 2);
  EXPECT(short, min(short(two), short(3)), 2);
  EXPECT(long, max<long>(two, 3), 3);
  EXPECT(float, max(sqrt(f * f), abs(-f / 4)), 2);
  EXPECT(double, pow(f, 3), 8);

  complex<float> z(3, 2 * f);
  EXPECT(float, abs(z), 5);
  EXPECT(float, norm(z), 25);
  EXPECT(float, arg(z), 0.92729522);
  EXPECT(float, sqrt(z).real(), 2);
  EXPECT(double, exp(complex<double>(0, two)).imag(), 0.90929743);
  EXPECT(double, log(polar(double(two), 1.0)).real(), 0.69314718);
}
}  // namespace with_std_visible

__device__ float call(float (*function)(float), float x) { return function(x); }

__device__ void device_functions(int two) {
  float f = two;
  EXPECT(float, call(two == 2 ? &sinf : &cosf, f), 0.90929743);
  EXPECT(double, normcdf(two), 0.97724987);
  EXPECT(float, norm3d(f, f, 1.0f), 3);
  EXPECT(float, fdividef(1, f), 0.5);
  EXPECT(double, fdivide(1, f), 0.5);
  EXPECT(int, __isnanf(nanf("")) + __isinf(1 / (f - 2)) + __finitef(f) + __signbit(-f), 4);
  EXPECT(long long, __double_as_longlong(nan("0x1f")) & 0xff, 31);
  EXPECT(int, __float_as_int(nanf("12")) & __float_as_int(nanf("014")) & 0xff, 12);
  EXPECT(bool, powf(10, f) == 100 && log10f(500 * f) == 3 && log2(4.0 * f) == 3, 1);
  EXPECT(bool, cbrtf(13.5f * f) == 3 && tgamma(6.0 * f) == 39916800 && exp10(double(f)) == 100, 1);
}

__host__ __device__ void all_functions(int two) {
  standard_functions(two);
  cuda_functions(two);
  minimum_and_maximum(two);
  with_std_visible::functions(two);
}

__global__ void kernel(int two) {
  all_functions(two);
  device_functions(two);
}

int main(int argc, char **) {
  all_functions(argc + 1);
  wrong_line ? printf("host: line %d\n", wrong_line) : printf("host: ok\n");
  wrong_line = 0;
  kernel<<<1, 1>>>(argc + 1);
  if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) return 1;
  wrong_line ? printf("device: line %d\n", wrong_line) : printf("device: ok\n");
}
