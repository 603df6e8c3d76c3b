// Moves particles whose positions and velocities are each a float4.
#include "bench.h"

#ifdef BENCH_KERNELS

__global__ void move(int n, float step, GLOBAL const float4* velocity, GLOBAL float4* position) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;

    float4 p = position[i];
    float4 v = velocity[i];
    float scale = step * p.w;
    position[i] = make_float4(p.x + scale * v.x, p.y + scale * v.y, p.z + scale * v.z, p.w + v.w);
}

#endif
#ifdef BENCH_HOST

constexpr int kCount = 4'000'003;
constexpr int kBlock = 256;
constexpr float kStep = 0.01f;

static void move_native(const float* velocity, float* position) {
#pragma omp parallel for
    for (int i = 0; i < 4 * kCount; i += 4) {
        const float scale = kStep * position[i + 3];
        for (int k = 0; k < 4; ++k) position[i + k] += (k < 3 ? scale : 1.0f) * velocity[i + k];
    }
}

int main(int argc, char** argv) {
    bench::Benchmark benchmark(argc, argv);
    bench::Random random;
    bench::Buffer<float> velocity(random.reals(4 * kCount, -1, 1));
    bench::Buffer<float> position(random.reals(4 * kCount, 1, 2));

    benchmark.device([&] {
        LAUNCH(move, bench::ceil_div(kCount, kBlock), kBlock)(
            kCount, kStep, (const float4*)velocity.get(), (float4*)position.get());
    });
    benchmark.native([&] { move_native(velocity.get(), position.get()); });
    benchmark.output(position, bench::within(1e-6, 1e-6));
    return benchmark.run();
}

#endif
