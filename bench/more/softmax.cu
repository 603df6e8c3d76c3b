// Softmax of short rows, a warp to a row, with shuffles for the maximum and the sum.
#include "bench.h"

#ifdef BENCH_KERNELS

__global__ void softmax(int rows, int columns, const float* in, float* out) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
    int lane = threadIdx.x % warpSize;
    if (row >= rows) return;

    in += row * columns;
    out += row * columns;
    float most = -INFINITY;
    for (int i = lane; i < columns; i += warpSize) most = fmaxf(most, in[i]);
    for (int gap = 16; gap > 0; gap /= 2) most = fmaxf(most, __shfl_xor_sync(~0u, most, gap));

    float sum = 0.0f;
    for (int i = lane; i < columns; i += warpSize) sum += out[i] = expf(in[i] - most);
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
    for (int i = lane; i < columns; i += warpSize) out[i] /= sum;
}

#endif
#ifdef BENCH_HOST

constexpr int kRows = 40'001;
constexpr int kColumns = 200;
constexpr int kBlock = 128;

static void softmax_native(const float* in, float* out) {
#pragma omp parallel for
    for (int row = 0; row < kRows; ++row) {
        const float* x = in + row * kColumns;
        float* y = out + row * kColumns;
        float most = x[0], sum = 0.0f;
#pragma omp simd reduction(max : most)
        for (int i = 0; i < kColumns; ++i) most = x[i] > most ? x[i] : most;
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < kColumns; ++i) sum += y[i] = expf(x[i] - most);
        for (int i = 0; i < kColumns; ++i) y[i] /= sum;
    }
}

int main(int argc, char** argv) {
    bench::Benchmark benchmark(argc, argv);
    bench::Random random;
    bench::Buffer<float> in(random.reals(kRows * kColumns, -4, 4));
    bench::Buffer<float> out(kRows * kColumns);

    benchmark.device([&] {
        LAUNCH(softmax, bench::ceil_div(kRows * 32, kBlock), kBlock)(kRows, kColumns, in.get(),
                                                                     out.get());
    });
    benchmark.native([&] { softmax_native(in.get(), out.get()); });
    benchmark.output(out, bench::within(1e-7, 1e-4));
    return benchmark.run();
}

#endif
