// Random operands, each with a copy on the host that a plain reference changes.
#pragma once

#include <cublas_v2.h>

#include <complex>
#include <functional>
#include <random>
#include <tuple>
#include <vector>

#include "../runtime/check.h"

#define OK(...) ENSURE((__VA_ARGS__) == 0)

using Number = std::complex<double>;

inline std::mt19937 generator(1);
inline int between(int low, int high) { return low + int(generator() % unsigned(high - low + 1)); }
template <class E> E one_of(int count) { return E(between(0, count - 1)); }
// Mostly small, and sometimes zero or past the sizes at which work is cut up.
inline int any_size(int large = 150) { return between(0, 9) ? between(0, 9) : between(17, large); }
inline int any_step() { return between(0, 1) ? 1 : between(1, 3) * (between(0, 1) ? 1 : -1); }

template <class T> constexpr bool is_complex = std::is_same_v<T, cuComplex> || std::is_same_v<T, cuDoubleComplex>;
template <class T> using Real = std::conditional_t<std::is_same_v<T, float> || std::is_same_v<T, cuComplex>, float, double>;

template <class T> T narrow(Number it) {
  if constexpr (is_complex<T>) return {Real<T>(it.real()), Real<T>(it.imag())};
  else return T(it.real());
}
template <class T> Number widen(T it) {
  if constexpr (is_complex<T>) return {it.x, it.y};
  else return double(it);
}
// Whole numbers, so that sums of products are exact in any order.
template <class T> Number any_number() { return Number(between(-3, 3), is_complex<T> ? between(-3, 3) : 0); }

template <class T> struct Scalar {
  Number value = between(0, 4) ? any_number<T>() : Number(between(0, 1));
  T given = narrow<T>(value);
};

// The allocation is no larger than it must be, so a routine that declares too much is refused.
template <class T> struct Array {
  std::vector<Number> host;
  T *device = nullptr;

  explicit Array(size_t count) : host(count) {
    for (Number &it : host) it = any_number<T>();
    CHECK(cudaMalloc(&device, count * sizeof(T)));
    upload();
  }
  Array(const Array &) = delete;
  ~Array() { CHECK(cudaFree(device)); }

  void upload() {
    std::vector<T> values;
    for (Number it : host) values.push_back(narrow<T>(it));
    CHECK(cudaMemcpy(device, values.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  }
  std::vector<Number> download() const {
    std::vector<T> values(host.size());
    CHECK(cudaMemcpy(values.data(), device, host.size() * sizeof(T), cudaMemcpyDeviceToHost));
    std::vector<Number> wide;
    for (T it : values) wide.push_back(widen(it));
    return wide;
  }
  // Gaps are compared too.
  bool agrees(double tolerance = 0) const {
    std::vector<Number> got = download();
    for (size_t i = 0; i < got.size(); i++) {
      Number want = widen(narrow<T>(host[i]));
      if (std::isnan(want.real()) && std::isnan(got[i].real())) continue;
      if (!(abs(got[i] - want) <= tolerance * (1 + abs(want)))) {
        printf("element %zu of %zu is (%g, %g), not (%g, %g)\n", i, got.size(), got[i].real(), got[i].imag(), want.real(), want.imag());
        return false;
      }
    }
    return true;
  }
};

template <class T> struct Vector : Array<T> {
  int n, step;
  explicit Vector(int n, int step = any_step()) : Array<T>(n ? (n - 1) * abs(step) + 1 : 0), n(n), step(step) {}
  Number &operator[](int i) { return this->host[step > 0 ? i * step : (i + 1 - n) * step]; }
};

template <class T> struct Matrix : Array<T> {
  int rows, columns, ld, stride;
  Matrix(int rows, int columns, int count = 1, int multiple = 1)
      : Matrix(rows, columns, count, (std::max(rows, 1) + between(0, 2) + multiple - 1) / multiple * multiple, 0) {}
  Number &operator()(int i, int j, int batch = 0) { return this->host[batch * stride + i + j * ld]; }
  Number turned(cublasOperation_t op, int i, int j, int batch = 0) {
    return op == CUBLAS_OP_N ? (*this)(i, j, batch) : op == CUBLAS_OP_T ? (*this)(j, i, batch) : conj((*this)(j, i, batch));
  }
  // The addresses of a batch's matrices.
  T **table(int count) {
    T **all;
    CHECK(cudaMallocManaged(&all, (count + 1) * sizeof(T *)));
    for (int i = 0; i < count; i++) all[i] = this->device + i * stride;
    return all;
  }

 private:
  Matrix(int rows, int columns, int count, int ld, int)
      : Array<T>(rows && columns && count ? (count * columns - 1) * ld + rows : 0), rows(rows), columns(columns), ld(ld), stride(ld * columns) {}
};

// One that has this shape after the operation.
template <class T> Matrix<T> matrix_for(cublasOperation_t op, int rows, int columns, int count = 1, int multiple = 1) {
  return op == CUBLAS_OP_N ? Matrix<T>(rows, columns, count, multiple) : Matrix<T>(columns, rows, count, multiple);
}

template <class Term> Number sum_of(int count, Term term) {
  Number sum = 0;
  for (int i = 0; i < count; i++) sum += term(i);
  return sum;
}

template <class T, class... Forms> auto form_for(Forms... forms) {
  return std::get<2 * is_complex<T> + (sizeof(Real<T>) == 8)>(std::tuple(forms...));
}
#define BLAS(name) form_for<T>(cublasS##name, cublasD##name, cublasC##name, cublasZ##name)
// The routine that has one name for real numbers, and another for complex ones.
#define EITHER(real, complex) form_for<T>(cublasS##real, cublasD##real, cublasC##complex, cublasZ##complex)

#define FOR_EACH_TYPE(rounds, test) \
  for (int round = 0; round < rounds; round++) test<float>(), test<double>(), test<cuComplex>(), test<cuDoubleComplex>()

inline cublasHandle_t handle = [] {
  cublasHandle_t made;
  OK(cublasCreate(&made));
  return made;
}();
