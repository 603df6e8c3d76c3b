// Softmax of short rows, as portable HIP writes it: a warp of either size to a row.
#include "bench.h"

#ifdef BENCH_KERNELS

__device__ void softmax_row(int columns, const float* in, float* out) {
    int lane = threadIdx.x % warpSize;
    float most = -INFINITY;
    for (int i = lane; i < columns; i += warpSize) most = fmaxf(most, in[i]);
    for (int gap = warpSize / 2; gap > 0; gap /= 2) most = fmaxf(most, __shfl_xor(most, gap));

    float sum = 0.0f;
    for (int i = lane; i < columns; i += warpSize) sum += out[i] = expf(in[i] - most);
    for (int gap = warpSize / 2; gap > 0; gap /= 2) sum += __shfl_xor(sum, gap);
    for (int i = lane; i < columns; i += warpSize) out[i] /= sum;
}

__global__ void softmax(int rows, int columns, const float* in, float* out) {
    int first = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
    for (int row = first; row < rows; row += gridDim.x * blockDim.x / warpSize) {
        softmax_row(columns, in + row * columns, out + row * columns);
    }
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
        LAUNCH(softmax, 256, kBlock)(kRows, kColumns, in.get(), out.get());
    });
    benchmark.native([&] { softmax_native(in.get(), out.get()); });
    benchmark.output(out, bench::within(1e-7, 1e-4));
    return benchmark.run();
}

#endif
