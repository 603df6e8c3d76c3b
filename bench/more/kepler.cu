// Solves Kepler's equation by Newton's method, in double precision.
#include "bench.h"

#ifdef BENCH_KERNELS

__global__ void kepler(int n, GLOBAL const double* mean, GLOBAL const double* eccentricity,
                       GLOBAL double* radius) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;

    double m = mean[i], e = eccentricity[i], angle = m;
    for (int step = 0; step < 4; ++step) {
        angle -= (angle - e * sin(angle) - m) / (1.0 - e * cos(angle));
    }
    radius[i] = sqrt(1.0 - e * cos(angle));
}

#endif
#ifdef BENCH_HOST

constexpr int kCount = 1'000'003;
constexpr int kBlock = 256;

static void kepler_native(const double* mean, const double* eccentricity, double* radius) {
#pragma omp parallel for simd
    for (int i = 0; i < kCount; ++i) {
        const double m = mean[i], e = eccentricity[i];
        double angle = m;
        for (int step = 0; step < 4; ++step) {
            angle -= (angle - e * sin(angle) - m) / (1.0 - e * cos(angle));
        }
        radius[i] = sqrt(1.0 - e * cos(angle));
    }
}

int main(int argc, char** argv) {
    bench::Benchmark benchmark(argc, argv);
    bench::Random random;
    bench::Buffer<double> mean(random.reals<double>(kCount, 0, 6));
    bench::Buffer<double> eccentricity(random.reals<double>(kCount, 0, 0.5));
    bench::Buffer<double> radius(kCount);

    benchmark.device([&] {
        LAUNCH(kepler, bench::ceil_div(kCount, kBlock), kBlock)(kCount, mean.get(),
                                                                eccentricity.get(), radius.get());
    });
    benchmark.native([&] { kepler_native(mean.get(), eccentricity.get(), radius.get()); });
    benchmark.output(radius, bench::within(0, 1e-12));
    return benchmark.run();
}

#endif
