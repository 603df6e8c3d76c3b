// A seven-point stencil in 8x8x8 blocks, whose neighbours are clamped to the volume.
#include "bench.h"

#ifdef BENCH_KERNELS

__global__ void smooth(int n, GLOBAL const float* in, GLOBAL float* out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= n || y >= n || z >= n) return;

    int row = (z * n + y) * n;
    float sum = in[row + max(x - 1, 0)] + in[row + min(x + 1, n - 1)];
    sum += in[(z * n + max(y - 1, 0)) * n + x] + in[(z * n + min(y + 1, n - 1)) * n + x];
    sum += in[(max(z - 1, 0) * n + y) * n + x] + in[(min(z + 1, n - 1) * n + y) * n + x];
    out[row + x] = 0.4f * in[row + x] + 0.1f * sum;
}

#endif
#ifdef BENCH_HOST

#include <algorithm>

constexpr int kSize = 250;

static void smooth_native(const float* in, float* out) {
    const auto clamp = [](int i) { return std::clamp(i, 0, kSize - 1); };
    const auto start = [&](int z, int y) { return (clamp(z) * kSize + clamp(y)) * kSize; };
#pragma omp parallel for collapse(2)
    for (int z = 0; z < kSize; ++z) {
        for (int y = 0; y < kSize; ++y) {
            const float *row = in + start(z, y), *north = in + start(z, y - 1),
                        *south = in + start(z, y + 1), *below = in + start(z - 1, y),
                        *above = in + start(z + 1, y);
            float* result = out + start(z, y);
            const auto cell = [&](int x, int west, int east) {
                const float sum =
                    row[west] + row[east] + (north[x] + south[x]) + (below[x] + above[x]);
                result[x] = 0.4f * row[x] + 0.1f * sum;
            };
            cell(0, 0, 1);
#pragma omp simd
            for (int x = 1; x < kSize - 1; ++x) cell(x, x - 1, x + 1);
            cell(kSize - 1, kSize - 2, kSize - 1);
        }
    }
}

int main(int argc, char** argv) {
    bench::Benchmark benchmark(argc, argv);
    bench::Random random;
    bench::Buffer<float> in(random.reals(kSize * kSize * kSize, 0, 1));
    bench::Buffer<float> out(kSize * kSize * kSize);

    benchmark.device([&] {
        const int blocks = bench::ceil_div(kSize, 8);
        LAUNCH(smooth, dim3(blocks, blocks, blocks), dim3(8, 8, 8))(kSize, in.get(), out.get());
    });
    benchmark.native([&] { smooth_native(in.get(), out.get()); });
    benchmark.output(out, bench::within(1e-6, 1e-6));
    return benchmark.run();
}

#endif
