// Thrust on ten million keys, against the C++ library on one core and loops with OpenMP.
#include <omp.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <random>
#include <vector>

#include "timing.h"

constexpr int N = 10'000'000;

unsigned sum_of(const unsigned* keys) {
    unsigned sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < N; ++i) sum += keys[i];
    return sum;
}

// Each thread adds up its part, and then scans it from the sum of those before.
void scan(const unsigned* keys, unsigned* out) {
    std::vector<unsigned> sums(omp_get_max_threads());
#pragma omp parallel
    {
        const long part = omp_get_thread_num(), parts = omp_get_num_threads();
        const long first = N * part / parts, end = N * (part + 1) / parts;
        unsigned sum = 0;
        for (long i = first; i < end; ++i) sum += keys[i];
        sums[part] = sum;
#pragma omp barrier
        sum = 0;
        for (long other = 0; other < part; ++other) sum += sums[other];
        for (long i = first; i < end; ++i) out[i] = sum += keys[i];
    }
}

int main() {
    std::vector<unsigned> keys(N), wanted(N), got(N);
    std::generate(keys.begin(), keys.end(), std::mt19937());
    thrust::device_vector<unsigned> in(keys), out(N);
    const auto agree = [&] { return thrust::copy(out.begin(), out.end(), got.begin()), got == wanted; };

    double ours = best_time(4, [&] { thrust::sort(out.begin(), out.end()); }, [&] { out = in; });
    double theirs = best_time(2, [&] { std::sort(wanted.begin(), wanted.end()); }, [&] { wanted = keys; });
    report("`thrust::sort`", "`std::sort` on one core", ours, theirs, agree());

    unsigned sums[2];
    ours = best_time(100, [&] { sums[0] = thrust::reduce(in.begin(), in.end()); });
    theirs = best_time(100, [&] { sums[1] = sum_of(keys.data()); });
    report("`thrust::reduce`", "A loop with OpenMP", ours, theirs, sums[0] == sums[1]);

    ours = best_time(50, [&] { thrust::inclusive_scan(in.begin(), in.end(), out.begin()); });
    theirs = best_time(50, [&] { scan(keys.data(), wanted.data()); });
    report("`thrust::inclusive_scan`", "Two loops with OpenMP", ours, theirs, agree());
}
