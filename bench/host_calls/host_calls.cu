// What host calls cost, each beside what it is held against. Every figure is the least of several
// rounds, and the two sides of a ratio take turns.

#include <offramp/host_call.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

constexpr int kRounds = 9, kCalls = 100'000, kCount = 1 << 22, kBlock = 256;
constexpr size_t kFileBytes = 100'000'000;

static void require(bool holds, const char *what) {
  if (!holds) fprintf(stderr, "wrong: %s\n", what), exit(1);
}

template <class Work> double seconds(Work work) {
  auto start = std::chrono::steady_clock::now();
  work();
  require(cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess, "a kernel failed");
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Ours, class Reference>
void compare(const char *name, const char *unit, double scale, Ours ours, Reference reference) {
  double best = 1e9, best_reference = 1e9;
  for (int round = 0; round < kRounds; round++) {
    best = std::min(best, seconds(ours));
    best_reference = std::min(best_reference, seconds(reference));
  }
  printf("%-34s %9.3f %9.3f %-3s %6.2f\n", name, best * scale, best_reference * scale, unit, best / best_reference);
}

// Calls

static void bare_round_trips() {
  struct alignas(128) Word {
    std::atomic<int> value{0};
  } question, answer;
  std::thread other([&] {
    for (int i = 1; i <= kCalls; i++) {
      while (question.value.load(std::memory_order_acquire) != i) __builtin_ia32_pause();
      answer.value.store(i, std::memory_order_release);
    }
  });
  for (int i = 1; i <= kCalls; i++) {
    question.value.store(i, std::memory_order_release);
    while (answer.value.load(std::memory_order_acquire) != i) __builtin_ia32_pause();
  }
  other.join();
}

__global__ void count_by_calls() {
  int count = 0;
  for (int i = 0; i < kCalls && threadIdx.x == 0; i++) count = offramp::call<int>(1, count);
  assert(threadIdx.x || count == kCalls);
}

// Files

__host__ __device__ void write_file(const char *path, const char *data) {
  FILE *file = fopen(path, "r+b");
  size_t written = fwrite(data, 1, kFileBytes, file);
  if (fclose(file) || written != kFileBytes) abort();
}

__host__ __device__ void read_file(const char *path, char *data) {
  FILE *file = fopen(path, "rb");
  size_t read = fread(data, 1, kFileBytes, file);
  if (fclose(file) || read != kFileBytes) abort();
}

__global__ void write_on_device(const char *path, const char *data) { write_file(path, data); }
__global__ void read_on_device(const char *path, char *data) { read_file(path, data); }

// Calls that are never made

enum Check { kNone, kAssert, kPrintf };

template <Check kCheck> __device__ void check(float x) {
  if (kCheck == kAssert) assert(x >= 0);
  if (kCheck == kPrintf && !(x >= 0)) printf("%d has %f\n", threadIdx.x, x);
}

template <Check kCheck> __global__ void scale(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= kCount) return;
  float x = in[i];
  check<kCheck>(x);
  out[i] = 3 * x + 1;
}

template <Check kCheck> __global__ void reduce(const float *in, float *out) {
  __shared__ float partial[kBlock];
  float x = in[blockIdx.x * blockDim.x + threadIdx.x];
  check<kCheck>(x);
  partial[threadIdx.x] = x;
  __syncthreads();
  for (int stride = kBlock / 2; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = partial[0];
}

template <Check kCheck> __global__ void iterate(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
  for (int step = 0; step < 20; step++) {
    check<kCheck>(x);
    x = sqrtf(x * x + step) + 0.5f * x;
  }
  out[i] = x;
}

int main() {
  printf("%-34s %9s %9s     %6s\n", "", "time", "reference", "ratio");
  offramp::register_call(1, +[](int count) { return count + 1; });
  compare("call, against a bare round trip", "us", 1e6 / kCalls, [] { count_by_calls<<<1, 1>>>(); }, bare_round_trips);
  compare("the same, by one lane of a warp", "us", 1e6 / kCalls, [] { count_by_calls<<<1, 32>>>(); }, bare_round_trips);

  char *path, *data;
  cudaMallocManaged(&path, 64);
  cudaMallocManaged(&data, kFileBytes);
  fclose(fdopen(mkstemp(strcpy(path, "/tmp/offramp-bench-XXXXXX")), "w"));
  for (size_t i = 0; i < kFileBytes; i++) data[i] = i % 251;
  compare("fwrite of 100 MB, against the host", "ms", 1e3, [&] { write_on_device<<<1, 1>>>(path, data); },
          [&] { write_file(path, data); });
  compare("fread of 100 MB, against the host", "ms", 1e3, [&] { read_on_device<<<1, 1>>>(path, data); },
          [&] { read_file(path, data); });
  write_on_device<<<1, 1>>>(path, data);
  cudaMemset(data, 0, kFileBytes);
  seconds([&] { read_on_device<<<1, 1>>>(path, data); });
  remove(path);
  for (size_t i = 0; i < kFileBytes; i++) require(data[i] == char(i % 251), "the file's contents");

  float *in, *out;
  cudaMalloc(&in, kCount * sizeof *in);
  cudaMalloc(&out, kCount * sizeof *out);
  cudaMemset(in, 0x3f, kCount * sizeof *in);
  auto runs = [&](auto kernel) {
    return [=] {
      for (int pass = 0; pass < 10; pass++) kernel<<<kCount / kBlock, kBlock>>>(in, out);
    };
  };
#define UNUSED(kernel)                                                                         \
  compare("unused assert in " #kernel, "ms", 100, runs(kernel<kAssert>), runs(kernel<kNone>)); \
  compare("unused printf in " #kernel, "ms", 100, runs(kernel<kPrintf>), runs(kernel<kNone>))
  UNUSED(scale);
  UNUSED(reduce);
  UNUSED(iterate);
}
