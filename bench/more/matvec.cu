// A matrix times a vector, a thread to a row, so that neighbouring threads read far apart.
#include "bench.h"

#ifdef BENCH_KERNELS

__global__ void matvec(int n, GLOBAL const float* a, GLOBAL const float* x, GLOBAL float* y) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n) return;

    float sum = 0.0f;
    for (int k = 0; k < n; ++k) sum += a[row * n + k] * x[k];
    y[row] = sum;
}

#endif
#ifdef BENCH_HOST

constexpr int kSize = 4096;
constexpr int kBlock = 256;

static void matvec_native(const float* a, const float* x, float* y) {
#pragma omp parallel for
    for (int row = 0; row < kSize; ++row) {
        float sum = 0.0f;
#pragma omp simd reduction(+ : sum)
        for (int k = 0; k < kSize; ++k) sum += a[row * kSize + k] * x[k];
        y[row] = sum;
    }
}

int main(int argc, char** argv) {
    bench::Benchmark benchmark(argc, argv);
    bench::Random random;
    bench::Buffer<float> a(random.reals(kSize * kSize, 0, 1));
    bench::Buffer<float> x(random.reals(kSize, 0, 1));
    bench::Buffer<float> y(kSize);

    benchmark.device([&] {
        LAUNCH(matvec, kSize / kBlock, kBlock)(kSize, a.get(), x.get(), y.get());
    });
    benchmark.native([&] { matvec_native(a.get(), x.get(), y.get()); });
    benchmark.output(y, bench::within(0, 1e-4));
    return benchmark.run();
}

#endif
