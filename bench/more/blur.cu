// A box filter over an image of bytes, with a loop over the window and clamped edges.
#include "bench.h"

#ifdef BENCH_KERNELS

__global__ void blur(int width, int height, int radius, GLOBAL const unsigned char* in,
                     GLOBAL unsigned char* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= width * height) return;

    int x = i % width, y = i / width, sum = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
            sum += in[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
        }
    }
    out[i] = sum / ((2 * radius + 1) * (2 * radius + 1));
}

#endif
#ifdef BENCH_HOST

#include <algorithm>

constexpr int kWidth = 1920;
constexpr int kHeight = 1080;
constexpr int kRadius = 2;
constexpr int kBlock = 256;

static void blur_native(const unsigned char* in, unsigned char* out) {
#pragma omp parallel for
    for (int y = 0; y < kHeight; ++y) {
        int columns[kWidth + 2 * kRadius] = {};
        for (int dy = -kRadius; dy <= kRadius; ++dy) {
            const unsigned char* row = in + std::clamp(y + dy, 0, kHeight - 1) * kWidth;
            for (int x = 0; x < kWidth; ++x) columns[kRadius + x] += row[x];
        }
        std::fill_n(columns, kRadius, columns[kRadius]);
        std::fill_n(columns + kRadius + kWidth, kRadius, columns[kRadius + kWidth - 1]);
        for (int x = 0; x < kWidth; ++x) {
            int sum = 0;
            for (int dx = 0; dx <= 2 * kRadius; ++dx) sum += columns[x + dx];
            out[y * kWidth + x] = sum / ((2 * kRadius + 1) * (2 * kRadius + 1));
        }
    }
}

int main(int argc, char** argv) {
    bench::Benchmark benchmark(argc, argv);
    bench::Random random;
    bench::Buffer<unsigned char> in(random.integers<unsigned char>(kWidth * kHeight, 0, 255));
    bench::Buffer<unsigned char> out(kWidth * kHeight);

    benchmark.device([&] {
        LAUNCH(blur, bench::ceil_div(kWidth * kHeight, kBlock), kBlock)(kWidth, kHeight, kRadius,
                                                                        in.get(), out.get());
    });
    benchmark.native([&] { blur_native(in.get(), out.get()); });
    benchmark.output(out, bench::exact());
    return benchmark.run();
}

#endif
