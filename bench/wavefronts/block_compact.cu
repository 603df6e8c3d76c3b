// Each block packs its positive numbers to the front, with a vote in each warp and a scan of their counts.
#include "bench.h"

#ifdef BENCH_KERNELS

__global__ void compact(const int* in, int* out) {
    __shared__ int counts[32];
    int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
    int start = blockIdx.x * blockDim.x, value = in[start + threadIdx.x];
    unsigned long long kept = __ballot(value > 0);
    if (lane == 0) counts[warp] = __popcll(kept);
    __syncthreads();

    int before = lane < warp ? counts[lane] : 0;
    for (int gap = warpSize / 2; gap > 0; gap /= 2) before += __shfl_xor(before, gap);
    if (value > 0) out[start + before + __popcll(kept & ((1ull << lane) - 1))] = value;
}

#endif
#ifdef BENCH_HOST

constexpr int kBlocks = 32'768;
constexpr int kBlock = 256;

static void compact_native(const int* in, int* out) {
#pragma omp parallel for
    for (int block = 0; block < kBlocks; ++block) {
        int next = block * kBlock;
        for (int i = block * kBlock; i < (block + 1) * kBlock; ++i) {
            if (in[i] > 0) out[next++] = in[i];
        }
    }
}

int main(int argc, char** argv) {
    bench::Benchmark benchmark(argc, argv);
    bench::Random random;
    std::vector<int> numbers;
    for (float real : random.reals(kBlocks * kBlock, -1000, 1000)) numbers.push_back(int(real));
    bench::Buffer<int> in(numbers);
    bench::Buffer<int> out(std::vector<int>(numbers.size(), 0));

    benchmark.device([&] { LAUNCH(compact, kBlocks, kBlock)(in.get(), out.get()); });
    benchmark.native([&] { compact_native(in.get(), out.get()); });
    benchmark.output(out, bench::exact());
    return benchmark.run();
}

#endif
