// A scale, a bias and a rectifier on pairs of half-precision numbers.
#include "bench.h"

#ifdef BENCH_KERNELS

#include <cuda_fp16.h>

__global__ void affine(int pairs, const __half2* x, const __half2* bias, __half2* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= pairs) return;

    __half2 scaled = __hmul2(x[i], __float2half2_rn(0.75f));
    y[i] = __hmax2(__hadd2(scaled, bias[i]), __float2half2_rn(0.125f));
}

#endif
#ifdef BENCH_HOST

constexpr int kCount = 16'000'002;
constexpr int kBlock = 256;

// The numbers are kept as their bits. These lie between 1/16 and 2.
using Bits = unsigned short;
constexpr int kLeast = 0x2c00;
constexpr int kMost = 0x4000;

static void affine_native(const Bits* x, const Bits* bias, Bits* y) {
    const auto number = [](Bits bits) { return float(__builtin_bit_cast(_Float16, bits)); };
#pragma omp parallel for simd
    for (int i = 0; i < kCount; ++i) {
        const float sum = float(_Float16(number(x[i]) * 0.75f)) + number(bias[i]);
        y[i] = __builtin_bit_cast(Bits, _Float16(sum > 0.125f ? sum : 0.125f));
    }
}

int main(int argc, char** argv) {
    bench::Benchmark benchmark(argc, argv);
    bench::Random random;
    bench::Buffer<Bits> x(random.integers<Bits>(kCount, kLeast, kMost));
    bench::Buffer<Bits> bias(random.integers<Bits>(kCount, kLeast, kMost));
    bench::Buffer<Bits> y(kCount);

    benchmark.device([&] {
#ifdef BENCH_KERNELS
        affine<<<bench::ceil_div(kCount / 2, kBlock), kBlock>>>(
            kCount / 2, (__half2*)x.get(), (__half2*)bias.get(), (__half2*)y.get());
#endif
    });
    benchmark.native([&] { affine_native(x.get(), bias.get(), y.get()); });
    benchmark.output(y, bench::exact());
    return benchmark.run();
}

#endif
