// The C and C++ libraries in device code, under the oldest standard; cuComplex.h; the layout of the
// vector types; and headers that survive a program's own macros and definitions.
// run: -std=c++11 -DN=2 -Dlane=3 -Dval=4
// stdout: library: ok
// stdout: complex: ok

#include <algorithm>
#include <cassert>
#include <complex>
#include <ctime>
#include <limits>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#define T 1
#define __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __CUDA_NO_BFLOAT16_OPERATORS__
#include <builtin_types.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_device_runtime_api.h>
#include <device_atomic_functions.h>
#include <device_functions.h>
#include <device_launch_parameters.h>
#include <host_defines.h>
#include <math_constants.h>
#include <math_functions.h>
#include <vector_functions.h>

#undef T
#include "check.h"

#define LAYOUT(name, element, of_two, of_four)                                      \
  static_assert(sizeof(name##1) == element && alignof(name##1) == element, "");     \
  static_assert(sizeof(name##2) == 2 * element && alignof(name##2) == of_two, "");  \
  static_assert(sizeof(name##3) == 3 * element && alignof(name##3) == element, ""); \
  static_assert(sizeof(name##4) == 4 * element && alignof(name##4) == of_four, "");
#define LAYOUTS(name, ...) LAYOUT(name, __VA_ARGS__) LAYOUT(u##name, __VA_ARGS__)
LAYOUTS(char, 1, 2, 4)
LAYOUTS(short, 2, 4, 8)
LAYOUTS(int, 4, 8, 16)
LAYOUTS(long, 8, 16, 16)
LAYOUTS(longlong, 8, 16, 16)
LAYOUT(float, 4, 8, 16)
LAYOUT(double, 8, 16, 16)

// Older programs carry their own, which must be accepted and used.
__device__ double atomicAdd(double *, double) { return 42; }

// Libraries with operators of their own switch the header's off, for one format only.
int operator+(const nv_bfloat16 &, const nv_bfloat16 &);
static_assert(!std::is_convertible<float, nv_bfloat16>::value, "");
static_assert(std::is_convertible<float, half>::value, "");

struct Shape {
  __device__ virtual int sides() const = 0;
};
struct Polygon : Shape {
  int count;
  __device__ explicit Polygon(int count) : count(count) {}
  __device__ int sides() const override { return count; }
};

__device__ __noinline__ int sides_of(const Shape &shape) { return shape.sides(); }
__device__ __noinline__ unsigned volume(dim3 size) { return size.x * size.y * size.z; }

struct Index {
  int n;

  __device__ int on_heap() const {
    int *cells = new int[n % 5 + 1]();
    char *bytes = static_cast<char *>(std::malloc(24));
    assert(cells && bytes);
    std::memset(bytes, 1, 24);
    std::memcpy(cells, bytes, n % 4);
    int first = cells[0];
    std::free(bytes);
    delete[] cells;
    return first;
  }
  __device__ int placed() const {
    alignas(Polygon) char room[sizeof(Polygon)];
    return sides_of(*new (room) Polygon(n));
  }
  __device__ unsigned coordinates() const {
    uint3 thread = threadIdx;
    dim3 size(blockDim), copy;
    copy = threadIdx;
    return thread.y * size.x + copy.x;
  }
  __device__ bool clock_runs_forwards() const {
    long long before = clock64();
    std::clock();
    return clock64() >= before;
  }
};

#define LIBRARY(X)                                                                             \
  X(on_heap(), 0x010101 >> (24 - 8 * (n % 4))) X(placed(), n) X(coordinates(), n)              \
  X(volume(blockDim) * volume(gridDim), kBlock) X(warpSize, 32) X(clock_runs_forwards(), true) \
  X(std::min(n, 9) + std::max(n, 99), (n < 9 ? n : 9) + (n > 99 ? n : 99))                     \
  X(std::numeric_limits<short>::max(), 32767) X(std::move(n), n)                               \
  X(make_short3(1, 2, n).z + make_double4(1, 2, 3, n).w, 2.0 * n)                              \
  X(atomicAdd(static_cast<double *>(nullptr), 1.0), 42.0)                                      \
  X(__syncthreads_count(n % 4 == 0), kBlock / 4) X(__syncthreads_and(n != 9), 0)               \
  X(__syncthreads_or(n == 9), 1) X(CUDART_PI, M_PI) X(CUDART_L2E_F, float(M_LOG2E))            \
  X(CUDART_INF_F, INFINITY) X(CUDART_NAN, NAN) X(float(CUDART_MAX_NORMAL_FP16), 65504.0)
FAMILY(Library, Index, LIBRARY);

// Small integers and powers of two, for which every order of evaluation is exact.
struct Parts {
  double a, b, c, d;

  __host__ __device__ std::complex<double> z() const { return {a, b}; }
  __host__ __device__ std::complex<double> w() const { return {c, d}; }
  __host__ __device__ std::complex<float> narrow(std::complex<double> v) const {
    return {float(v.real()), float(v.imag())};
  }
  __device__ cuDoubleComplex p() const { return make_cuDoubleComplex(a, b); }
  __device__ cuDoubleComplex q() const { return make_cuDoubleComplex(c, d); }
  __device__ cuComplex huge(cuDoubleComplex v) const {
    return make_cuComplex(v.x * 0x1p100, v.y * 0x1p100);
  }
};

// Adding zero hides the sign of a zero, on which the formulas may differ.
#define BOTH_PARTS(X, got, want) \
  X(got.x + 0.0, (want).real() + 0.0) X(got.y + 0.0, (want).imag() + 0.0)
template <class T> __device__ double2 parts(std::complex<T> v) { return {v.real(), v.imag()}; }
template <class T> __host__ __device__ bool is_infinite(std::complex<T> v) {
  return std::isinf(v.real()) || std::isinf(v.imag());
}

#define COMPLEX(X)                                                                                 \
  BOTH_PARTS(X, parts(z() * w()), z() * w()) BOTH_PARTS(X, parts(z() / w()), z() / w())            \
  BOTH_PARTS(X, parts(narrow(z()) * narrow(w())), z() * w())                                       \
  BOTH_PARTS(X, parts(narrow(z()) / narrow(w())), z() / w())                                       \
  BOTH_PARTS(X, parts(z() / std::complex<double>(INFINITY, INFINITY)), std::complex<double>())     \
  X(is_infinite(std::complex<double>(INFINITY, NAN) * w()), true)                                  \
  X(is_infinite(std::complex<double>(INFINITY, NAN) / w()), true)                                  \
  X(is_infinite(w() / std::complex<double>(a - a)), true)                                          \
  BOTH_PARTS(X, cuCadd(p(), cuConj(q())), z() + conj(w()))                                         \
  BOTH_PARTS(X, cuCsub(p(), q()), z() - w()) BOTH_PARTS(X, cuCmul(p(), q()), z() * w())            \
  BOTH_PARTS(X, cuCfma(p(), q(), p()), z() * w() + z()) BOTH_PARTS(X, cuCdiv(p(), q()), z() / w()) \
  BOTH_PARTS(X, cuComplexFloatToDouble(cuCdivf(huge(p()), huge(q()))), z() / w())                  \
  X(cuCimagf(cuComplexDoubleToFloat(p())), b)                                                      \
  X(fabsf(cuCabsf(huge(make_double2(3 * c, 4 * c))) * 0x1p-100f - 5 * fabs(c)) < 1e-4, true)
FAMILY(Complex, Parts, COMPLEX);

int main() {
  std::vector<Index> indices;
  for (int n = 0; n < kBlock; n++) indices.push_back({n});
  check<Library>("library", indices);

  std::vector<Parts> all;
  for (double a : {-3, 0, 7})
    for (double b : {-5, 0, 2})
      for (double c : {-4, 0, 4})
        for (double d : {-4, 0, 4})
          if (c != 0 || d != 0) all.push_back({a, b, c, d});
  check<Complex>("complex", all);
}
