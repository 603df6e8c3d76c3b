// In global memory an atomic sum of floats flushes subnormal terms and results, alone or in a vector.
// stdout: 0 of 4096 differ alone, and 0 in vectors

#include <cmath>
#include <cstdio>
#include <cstring>
#include <vector>

constexpr int kValues = 64, kPairs = kValues * kValues;

__global__ void add(float *alone, float4 *vectors, const float *terms) {
  int n = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&alone[n], terms[n]);
  if (n < kPairs / 4) atomicAdd(&vectors[n], reinterpret_cast<const float4 *>(terms)[n]);
}

float flushed(float x) { return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0f, x) : x; }

int main() {
  std::vector<float> values;
  for (int exponent : {-200, -140, -127, -126, -103, -101, -100, 0})
    for (float fraction : {1.0f, 1.0000001f, 1.5f, 1.9999999f})
      for (float sign : {1.0f, -1.0f}) values.push_back(sign * std::ldexp(fraction, exponent));

  float *alone, *vectors, *terms;
  for (float **array : {&alone, &vectors, &terms}) cudaMallocManaged(array, kPairs * sizeof(float));
  for (int n = 0; n < kPairs; ++n) alone[n] = vectors[n] = values[n / kValues], terms[n] = values[n % kValues];
  add<<<kPairs / 128, 128>>>(alone, reinterpret_cast<float4 *>(vectors), terms);
  cudaDeviceSynchronize();

  auto differences = [&](const float *sums) {
    int count = 0;
    for (int n = 0; n < kPairs; ++n) {
      float expected = flushed(flushed(values[n / kValues]) + flushed(terms[n]));
      count += std::memcmp(&sums[n], &expected, sizeof expected) != 0;
    }
    return count;
  };
  printf("%d of %d differ alone, and %d in vectors\n", differences(alone), kPairs, differences(vectors));
}
