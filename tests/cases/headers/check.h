// Compares tables of device expressions with what the host says they should give.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

using i64 = long long;
using u64 = unsigned long long;

constexpr int kBlock = 256;

#define REQUIRE(condition)                                         \
  do {                                                             \
    if (!(condition)) {                                            \
      printf("line %d: %s does not hold\n", __LINE__, #condition); \
      exit(1);                                                     \
    }                                                              \
  } while (0)

template <class To, class From> __host__ __device__ To with_bits(From from) {
  static_assert(sizeof(To) == sizeof(From), "the sizes differ");
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// Results are compared as 64 bits. All NaNs count as one, but the two zeros differ.
template <class Integer> __host__ __device__ u64 result(Integer x) { return x; }
inline __host__ __device__ u64 result(double x) { return x != x ? ~0ull : with_bits<u64>(x); }
inline __host__ __device__ u64 result(float x) { return result(double(x)); }

template <class T> T *upload(const std::vector<T> &host) {
  T *device;
  REQUIRE(cudaMalloc(&device, host.size() * sizeof(T)) == cudaSuccess);
  REQUIRE(!cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

template <class T> std::vector<T> download(const T *device, size_t count) {
  std::vector<T> host(count);
  REQUIRE(cudaGetLastError() == cudaSuccess);
  REQUIRE(!cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
  return host;
}

inline void expect(const char *what, size_t input, u64 got, u64 want) {
  if (got == want) return;
  printf("%s is %llx, not %llx, for input %zu\n", what, got, want, input);
  exit(1);
}

// A TABLE(X) lists X(device expression, host expression), over the members of `Input`.
#define COUNT_ROW(device, host) +1
#define COMPUTE_ROW(device, host) *out++ = result(device);
#define VERIFY_ROW(device, host) expect(#device, index, *got, result(host)), got++;
#define FAMILY(Name, Input, TABLE)                                  \
  struct Name : Input {                                             \
    static constexpr int kRows = 0 TABLE(COUNT_ROW);                \
    __host__ __device__ Name(const Input &input) : Input(input) {}  \
    __device__ void compute(u64 *out) { TABLE(COMPUTE_ROW) }        \
    void verify(size_t index, const u64 *got) { TABLE(VERIFY_ROW) } \
  }

template <class Family, class Input> __global__ void compute(const Input *inputs, u64 *out) {
  int i = blockIdx.x * kBlock + threadIdx.y * blockDim.x + threadIdx.x;
  Family(inputs[i]).compute(out + i * Family::kRows);
}

template <class Family, class Input> void check(const char *name, std::vector<Input> inputs) {
  while (inputs.size() % kBlock != 0) inputs.push_back(inputs[0]);
  u64 *out = upload(std::vector<u64>(inputs.size() * Family::kRows));
  compute<Family><<<inputs.size() / kBlock, dim3(16, kBlock / 16)>>>(upload(inputs), out);
  std::vector<u64> got = download(out, inputs.size() * Family::kRows);
  for (size_t i = 0; i < inputs.size(); i++) Family(inputs[i]).verify(i, &got[i * Family::kRows]);
  printf("%s: ok\n", name);
}

// SplitMix64's finaliser: the same well-mixed number for `n` on both sides.
inline __host__ __device__ u64 mix(u64 n) {
  n = (n + 1) * 0x9e3779b97f4a7c15;
  n = (n ^ n >> 30) * 0xbf58476d1ce4e5b9;
  n = (n ^ n >> 27) * 0x94d049bb133111eb;
  return n ^ n >> 31;
}

// The sum of term(0) to term(count - 1).
template <class Term> u64 sum(int count, Term term) {
  u64 total = 0;
  for (int i = 0; i < count; i++) total += term(i);
  return total;
}
#define SUM(count, term) sum(count, [&](int i) { return term; })
