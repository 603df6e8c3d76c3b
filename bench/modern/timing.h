// What the programs in this folder share.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

// The least of several runs, in milliseconds. `prepare` is not timed.
template <class Work, class Prepare> double best_time(int runs, Work work, Prepare prepare) {
    // The threads of the side before may still be spinning.
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    double best = 1e30;
    for (int run = 0; run < runs; ++run) {
        prepare();
        cudaDeviceSynchronize();
        const auto start = std::chrono::steady_clock::now();
        work();
        if (cudaDeviceSynchronize() != cudaSuccess) exit(1);
        best = std::min(best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
}

template <class Work> double best_time(int runs, Work work) { return best_time(runs, work, [] {}); }

inline void report(const char* name, const char* baseline, double ours, double theirs, bool is_right) {
    printf("| %s | %s | %.3g | %.3g | %.2f |\n", name, baseline, ours, theirs, ours / theirs);
    if (!is_right) printf("%s gave a wrong result\n", name), exit(1);
}
