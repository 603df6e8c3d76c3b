// cuBLAS against OpenBLAS, cuFFT against FFTW, and a tiny call against a launch. All use every core.
#include <cblas.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <fftw3.h>

#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "../modern/timing.h"

template <class T> struct Buffer {
    size_t bytes;
    T *host, *device;

    explicit Buffer(size_t count) : bytes(count * sizeof(T)), host((T*)fftw_malloc(bytes)) {
        cudaMalloc(&device, bytes);
        fill();
    }
    ~Buffer() { fftw_free(host), cudaFree(device); }
    void fill() {
        std::mt19937 random;
        std::generate(host, host + bytes / sizeof(T), [&] { return int(random() % 7) - 3; });
        cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    }
    bool agrees(double tolerance) const {
        std::vector<T> got(bytes / sizeof(T));
        cudaMemcpy(got.data(), device, bytes, cudaMemcpyDeviceToHost);
        return std::equal(got.begin(), got.end(), host, [=](T a, T b) { return fabs(a - b) <= tolerance; });
    }
};

// The best time of each side. They take turns, since a shared machine's speed drifts.
template <class Ours, class Theirs> std::pair<double, double> race(Ours ours, Theirs theirs) {
    const int runs = std::clamp(int(150 / best_time(2, ours)), 3, 1000);
    double best[] = {1e30, 1e30};
    for (int round = 0; round < 5; ++round) {
        best[0] = std::min(best[0], best_time(runs, ours));
        best[1] = std::min(best[1], best_time(runs, theirs));
    }
    return {best[0], best[1]};
}

template <class T, class Ours, class Theirs>
void product(cublasHandle_t handle, std::string name, int n, Ours our_gemm, Theirs their_gemm) {
    Buffer<T> a(n * n), b(n * n), c(n * n);
    const T one = 1, zero = 0;
    auto [ours, theirs] = race(
        [&] { our_gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a.device, n, b.device, n, &zero, c.device, n); },
        [&] { their_gemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, one, a.host, n, b.host, n, zero, c.host, n); });
    report(("`" + name + "`, " + std::to_string(n)).c_str(), "OpenBLAS", ours, theirs, c.agrees(0));
}

void transform(const char* name, cufftType type, std::vector<int> sizes, int batch) {
    const int rank = sizes.size(), count = std::accumulate(sizes.begin(), sizes.end(), 1, std::multiplies<>());
    const int kept = type == CUFFT_R2C ? count / sizes.back() * (sizes.back() / 2 + 1) : count;
    cufftHandle plan;
    cufftPlanMany(&plan, rank, sizes.data(), nullptr, 1, 0, nullptr, 1, 0, type, batch);
    auto compare = [&](auto& in, auto& out, auto run_ours, auto run_theirs) {
        in.fill();
        auto [ours, theirs] = race(run_ours, run_theirs);
        report(name, "FFTW", ours, theirs, out.agrees(1e-4 * sqrt(count)));
    };
    if (type == CUFFT_Z2Z) {
        Buffer<double> in(2 * count * batch), out(2 * count * batch);
        auto theirs = fftw_plan_many_dft(rank, sizes.data(), batch, (fftw_complex*)in.host, nullptr, 1, count,
                                         (fftw_complex*)out.host, nullptr, 1, count, FFTW_FORWARD, FFTW_MEASURE);
        compare(in, out, [&] { cufftExecZ2Z(plan, (double2*)in.device, (double2*)out.device, CUFFT_FORWARD); },
                [&] { fftw_execute(theirs); });
    } else if (type == CUFFT_R2C) {
        Buffer<float> in(count * batch), out(2 * kept * batch);
        auto theirs = fftwf_plan_many_dft_r2c(rank, sizes.data(), batch, in.host, nullptr, 1, count,
                                              (fftwf_complex*)out.host, nullptr, 1, kept, FFTW_MEASURE);
        compare(in, out, [&] { cufftExecR2C(plan, in.device, (float2*)out.device); }, [&] { fftwf_execute(theirs); });
    } else {
        Buffer<float> in(2 * count * batch), out(2 * count * batch);
        auto theirs = fftwf_plan_many_dft(rank, sizes.data(), batch, (fftwf_complex*)in.host, nullptr, 1, count,
                                          (fftwf_complex*)out.host, nullptr, 1, count, FFTW_FORWARD, FFTW_MEASURE);
        compare(in, out, [&] { cufftExecC2C(plan, (float2*)in.device, (float2*)out.device, CUFFT_FORWARD); },
                [&] { fftwf_execute(theirs); });
    }
    cufftDestroy(plan);
}

__global__ void touch(float* x) { x[threadIdx.x] += 1; }

void tiny(cublasHandle_t handle) {
    Buffer<float> x(32), y(32);
    const float one = 1;
    cufftHandle plan;
    cufftPlan1d(&plan, 16, CUFFT_C2C, 1);
    auto thousand = [](auto call) {
        return [=] {
            for (int i = 0; i < 1000; ++i) call(), cudaDeviceSynchronize();
        };
    };
    auto row = [&](const char* name, auto call) {
        bool succeeds = true;
        auto [ours, launch] = race(thousand([&] { succeeds &= call() == 0; }), thousand([&] { touch<<<1, 32>>>(y.device); }));
        report(name, "1000 launches", ours, launch, succeeds);
    };
    row("1000 `cublasSaxpy` of 32", [&] { return cublasSaxpy(handle, 32, &one, x.device, 1, y.device, 1); });
    row("1000 `cublasSgemm` of 4", [&] {
        return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 4, 4, 4, &one, x.device, 4, x.device, 4, &one, y.device, 4);
    });
    row("1000 `cufftExecC2C` of 16", [&] { return cufftExecC2C(plan, (float2*)x.device, (float2*)y.device, CUFFT_FORWARD); });
}

int main() {
    cublasHandle_t handle;
    cublasCreate(&handle);
    printf("OpenBLAS's kernels: %s\n\n", openblas_get_corename());
    puts("| Work | Baseline | offramp, ms | Baseline, ms | Ratio |\n|---|---|--:|--:|--:|");
    for (int n : {256, 512, 1024, 2048}) product<float>(handle, "cublasSgemm", n, cublasSgemm, cblas_sgemm);
    for (int n : {256, 512, 1024, 2048}) product<double>(handle, "cublasDgemm", n, cublasDgemm, cblas_dgemm);

    fftw_init_threads(), fftwf_init_threads();
    fftw_plan_with_nthreads(openblas_get_num_threads()), fftwf_plan_with_nthreads(openblas_get_num_threads());
    transform("C2C, 1024 of 1024", CUFFT_C2C, {1024}, 1024);
    transform("C2C, 1024 of 1000", CUFFT_C2C, {1000}, 1024);
    transform("C2C, 256 of 1009", CUFFT_C2C, {1009}, 256);
    transform("C2C, 2²⁰", CUFFT_C2C, {1 << 20}, 1);
    transform("C2C, 1024²", CUFFT_C2C, {1024, 1024}, 1);
    transform("C2C, 128³", CUFFT_C2C, {128, 128, 128}, 1);
    transform("R2C, 1024 of 1024", CUFFT_R2C, {1024}, 1024);
    transform("R2C, 1024²", CUFFT_R2C, {1024, 1024}, 1);
    transform("Z2Z, 1024 of 1024", CUFFT_Z2Z, {1024}, 1024);
    transform("Z2Z, 512²", CUFFT_Z2Z, {512, 512}, 1);
    tiny(handle);
}
