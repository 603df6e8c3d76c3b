// mma.h has every shape and type up to 8.9, in each layout that the type allows.
// run: -arch=sm_80
#include <mma.h>

#include <type_traits>

#include "../runtime/check.h"

using namespace nvcuda::wmma;
namespace sub = experimental::precision;

constexpr int LD = 128, SIZE = LD * 32;

int small(unsigned i, int least, int count) { return int((i * 2654435761u >> 13) % count) + least; }

template <class T> T *managed() {
  T *data;
  CHECK(cudaMallocManaged(&data, SIZE * sizeof(T)));
  return data;
}

// How a matrix of some type lies in memory, and what it can hold.
template <class T, int Least = -4> struct Plain {
  using Stored = T;
  static void fill(T *to, int seed) {
    for (int i = 0; i < SIZE; i++) to[i] = T(float(at(i, seed)));
  }
  static int at(int i, int seed) { return small(i + seed, Least, 9); }
};
template <int Bits, int Least> struct Packed {
  using Stored = unsigned;
  static void fill(unsigned *to, int seed) {
    for (int i = 0; i < SIZE; i++) to[i] = 0;
    for (int i = 0; i < SIZE; i++) to[i * Bits / 32] |= (at(i, seed) & ((1u << Bits) - 1)) << i * Bits % 32;
  }
  static int at(int i, int seed) { return small(i + seed, Least, 1 << Bits); }
};
template <class T> struct Memory : Plain<T> {};
template <> struct Memory<unsigned char> : Plain<unsigned char, 200> {};
template <> struct Memory<precision::tf32> : Plain<float> {};
template <> struct Memory<sub::s4> : Packed<4, -8> {};
template <> struct Memory<sub::u4> : Packed<4, 0> {};
template <> struct Memory<sub::b1> : Packed<1, 0> {};

template <int M, int N, int K, class T, class Sum, class A, class B>
__global__ void multiply(const typename Memory<T>::Stored *a, const typename Memory<T>::Stored *b, const Sum *c, Sum *d) {
  fragment<matrix_a, M, N, K, T, A> left;
  fragment<matrix_b, M, N, K, T, B> right;
  fragment<accumulator, M, N, K, Sum> sum;
  load_matrix_sync(left, a, LD);
  load_matrix_sync(right, b, LD);
  load_matrix_sync(sum, c, LD, mem_col_major);
  if constexpr (std::is_same_v<T, sub::b1>) bmma_sync(sum, left, right, sum);
  else mma_sync(sum, left, right, sum);
  store_matrix_sync(d, sum, LD, mem_row_major);
}

template <class Layout> int at(int row, int column) {
  return std::is_same_v<Layout, row_major> ? row * LD + column : column * LD + row;
}

template <int M, int N, int K, class T, class Sum, class A = row_major, class B = col_major> void compare() {
  using Factor = Memory<T>;
  auto *a = managed<typename Factor::Stored>(), *b = managed<typename Factor::Stored>();
  Sum *c = managed<Sum>(), *d = managed<Sum>();
  Factor::fill(a, 0), Factor::fill(b, SIZE), Plain<Sum>::fill(c, 7);
  multiply<M, N, K, T, Sum, A, B><<<1, 32>>>(a, b, c, d);
  CHECK(cudaDeviceSynchronize());
  for (int row = 0; row < M; row++)
    for (int column = 0; column < N; column++) {
      int sum = Plain<Sum>::at(column * LD + row, 7);
      for (int k = 0; k < K; k++) {
        int x = Factor::at(at<A>(row, k), 0), y = Factor::at(at<B>(k, column), SIZE);
        sum += std::is_same_v<T, sub::b1> ? x ^ y : x * y;
      }
      if (double(d[row * LD + column]) != sum) {
        printf("%s: %g at (%d, %d), not %d\n", __PRETTY_FUNCTION__, double(d[row * LD + column]), row, column, sum);
        exit(1);
      }
    }
}

template <int M, int N> void sixteen_deep() {
  compare<M, N, 16, half, half, col_major, row_major>();
  compare<M, N, 16, half, float>();
  compare<M, N, 16, __nv_bfloat16, float, row_major, row_major>();
  compare<M, N, 16, signed char, int, col_major, row_major>();
  compare<M, N, 16, unsigned char, int>();
}

__global__ void saturate(int *out) {
  fragment<matrix_a, 16, 16, 16, signed char, row_major> left;
  fragment<matrix_b, 16, 16, 16, signed char, col_major> right;
  fragment<accumulator, 16, 16, 16, int> sum;
  fill_fragment(left, 100), fill_fragment(right, 100), fill_fragment(sum, INT_MAX - 5);
  mma_sync(sum, left, right, sum, true);
  store_matrix_sync(out, sum, 16, mem_row_major);
}

int main() {
  sixteen_deep<16, 16>();
  sixteen_deep<32, 8>();
  sixteen_deep<8, 32>();
  compare<16, 16, 8, precision::tf32, float>();
  compare<16, 16, 8, precision::tf32, float, col_major, row_major>();
  compare<8, 8, 4, double, double>();
  compare<8, 8, 4, double, double, col_major, row_major>();
  compare<8, 8, 32, sub::s4, int>();
  compare<8, 8, 32, sub::u4, int>();
  compare<8, 8, 128, sub::b1, int>();

  int *out = managed<int>();
  saturate<<<1, 32>>>(out);
  CHECK(cudaDeviceSynchronize());
  for (int i = 0; i < 256; i++) ENSURE(out[i] == INT_MAX);
}
