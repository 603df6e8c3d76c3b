// A matrix transposed through padded tiles in shared memory.
#include "bench.h"

#ifdef BENCH_KERNELS

#define TILE 32
#define ROWS 8

__global__ void transpose(int n, GLOBAL const float* in, GLOBAL float* out) {
    __shared__ float tile[TILE][TILE + 1];

    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += ROWS) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * n + x];
    __syncthreads();

    x = blockIdx.y * TILE + threadIdx.x;
    y = blockIdx.x * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += ROWS) out[(y + j) * n + x] = tile[threadIdx.x][threadIdx.y + j];
}

#endif
#ifdef BENCH_HOST

constexpr int kSize = 4000;
constexpr int kTile = 32;

static void transpose_native(const float* in, float* out) {
#pragma omp parallel for collapse(2)
    for (int top = 0; top < kSize; top += kTile) {
        for (int left = 0; left < kSize; left += kTile) {
            for (int y = top; y < top + kTile; ++y) {
                for (int x = left; x < left + kTile; ++x) out[y * kSize + x] = in[x * kSize + y];
            }
        }
    }
}

int main(int argc, char** argv) {
    bench::Benchmark benchmark(argc, argv);
    bench::Random random;
    bench::Buffer<float> in(random.reals(kSize * kSize, 0, 1));
    bench::Buffer<float> out(kSize * kSize);

    benchmark.device([&] {
        const dim3 grid(kSize / kTile, kSize / kTile);
        LAUNCH(transpose, grid, dim3(kTile, 8))(kSize, in.get(), out.get());
    });
    benchmark.native([&] { transpose_native(in.get(), out.get()); });
    benchmark.output(out, bench::exact());
    return benchmark.run();
}

#endif
