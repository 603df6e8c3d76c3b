// Three workloads on sparse fields, which bench/sparse/README.md defines.
//
//     offramp run -O2 examples/sparse_benchmark.cu -- [scatter | stencil | life | memory]

#include <offramp/sparse.h>
#include <offramp/task.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

using namespace offramp::sparse;

constexpr int kWarmup = 2, kTimed = 20, kThreads = 256;
constexpr int kParticles = 1'000'000, kShellSide = 512;
constexpr int kLifeSide = 4096, kPatches = 64, kPatchSide = 128;

using Eight = Shape<8, 8, 8>;
struct U : Place<int> {};
struct V : Place<int> {};
template <class... Fields> struct Blocks : Pointer<Eight, Dense<Eight, Fields>...> {};
template <class... Fields> struct Shell : Root<Pointer<Eight, Blocks<Fields...>>> {};

struct Count : Place<int> {};
struct Tiles : Pointer<Shape<128, 128>, Bitmasked<Shape<32, 32>, Count>> {};
struct Board : Root<Tiles> {};

__host__ __device__ uint32_t mix(uint32_t x) {
  x = (x ^ x >> 16) * 0x7feb352d;
  x = (x ^ x >> 15) * 0x846ca68b;
  return x ^ x >> 16;
}

uint32_t random_word(uint32_t n) { return mix(n + 12345); }

template <class T> struct DeviceArray {
  T *items;
  int count;

  explicit DeviceArray(const std::vector<T> &source) : count(source.size()) {
    cudaMalloc(&items, count * sizeof(T));
    cudaMemcpy(items, source.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  }
  DeviceArray(const DeviceArray &) = delete;
  ~DeviceArray() { cudaFree(items); }
  int blocks() const { return (count + kThreads - 1) / kThreads; }
};

// Each has its position in x, y and z, and its mass in w.
std::vector<int4> shell_particles() {
  std::vector<int4> particles;
  for (int p = 0; p < kParticles; ++p) {
    int64_t v[3], h = random_word(4 * p + 3);
    for (int k = 0; k < 3; ++k) v[k] = 2 * int64_t(random_word(4 * p + k) & 65535) - 65535;
    double length = std::floor(std::sqrt(double(v[0] * v[0] + v[1] * v[1] + v[2] * v[2])));
    auto position = [&](int k) { return 256 + int(std::floor(v[k] * (200 + (h & 3)) / length)); };
    particles.push_back({position(0), position(1), position(2), 1024 + int(h >> 8 & 1023)});
  }
  return particles;
}

std::vector<int2> life_soup() {
  std::vector<int2> cells;
  for (int patch = 0, n = 2 * kPatches; patch < kPatches; ++patch)
    for (int a = 0; a < kPatchSide; ++a)
      for (int b = 0; b < kPatchSide; ++b)
        if (random_word(n++) % 8 < 3)
          cells.push_back({int((random_word(2 * patch) + a) % kLifeSide), int((random_word(2 * patch + 1) + b) % kLifeSide)});
  return cells;
}

struct Digest {
  uint32_t checksum, active;
};

template <class Field, int Side, class Layout> Digest digest(Tree<Layout> &tree) {
  offramp::Task task;
  tree.template for_each<Field>([field = View<Layout, Field>(tree), task = task.view()] __device__(auto... at) {
    uint32_t index = 0;
    ((index = index * Side + at), ...);
    atomicAdd(&task.result<uint32_t, 0>(), field(at...) * (mix(index) | 1));
    atomicAdd(&task.result<uint32_t, 1>(), 1u);
  });
  offramp::Results results = task.wait();
  return {results.get<uint32_t, 0>(), results.get<uint32_t, 1>()};
}

template <class Action> double timed(Action action) {
  auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void print(const char *name, Digest digest, std::vector<double> times) {
  times.erase(times.begin(), times.begin() + kWarmup);
  std::sort(times.begin(), times.end());
  printf("%s checksum=%08x active=%u ms_per_step=%.2f min=%.2f\n", name, digest.checksum, digest.active,
         (times[kTimed / 2 - 1] + times[kTimed / 2]) / 2, times[0]);
}

template <class Layout> __global__ void deposit(View<Layout, U> grid, const int4 *particles, int shift) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= kParticles) return;
  auto [x, y, z, mass] = particles[p];
  for (int corner = 0; corner < 8; ++corner)
    atomicAdd(&grid(x + shift + corner / 4, y + corner / 2 % 2, z + corner % 2), mass);
}

template <class Layout> void deposit(Tree<Layout> &tree, const DeviceArray<int4> &particles, int shift) {
  deposit<Layout><<<particles.blocks(), kThreads>>>(tree, particles.items, shift);
  tree.synchronize();
}

void scatter() {
  Tree<Shell<U>> tree;
  DeviceArray particles(shell_particles());
  Digest total{};
  std::vector<double> times;
  for (int step = 0; step < kWarmup + kTimed; ++step) {
    double ms = timed([&] { deposit(tree, particles, step); });
    auto [checksum, active] = digest<U, kShellSide>(tree);
    total = {31 * total.checksum + checksum, active};
    times.push_back(ms + timed([&] { tree.deactivate_all(); }));
  }
  print("scatter", total, times);
}

template <class From, class To> __global__ void smooth(ActiveCells<Shell<U, V>, From> u) {
  View<Shell<U, V>, To> v = u;
  u.for_each([&](int i, int j, int k) {
    int around = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1);
    v(i, j, k) = (2 * u(i, j, k) + around) >> 3;
  });
}

void stencil() {
  Tree<Shell<U, V>> tree;
  deposit(tree, DeviceArray(shell_particles()), 0);
  std::vector<double> times;
  for (int step = 0; step < kWarmup + kTimed; ++step)
    times.push_back(timed([&] { step % 2 ? tree.for_each(smooth<V, U>) : tree.for_each(smooth<U, V>); }));
  static_assert((kWarmup + kTimed) % 2 == 0, "the last step writes u");
  print("stencil", digest<U, kShellSide>(tree), times);
}

__global__ void populate(View<Board, Count> alive, const int2 *cells, int count) {
  int n = blockIdx.x * blockDim.x + threadIdx.x;
  if (n < count) alive(cells[n].x, cells[n].y) = 1;
}

__global__ void vote(ActiveCells<Board, Count> alive, View<Board, Count> votes) {
  alive.for_each([&](int i, int j) {
    for (int a = -1; a <= 1; ++a)
      for (int b = -1; b <= 1; ++b)
        atomicAdd(&votes((i + a) & (kLifeSide - 1), (j + b) & (kLifeSide - 1)), a == 0 && b == 0 ? 16 : 1);
  });
}

__global__ void decide(ActiveCells<Board, Count> votes, View<Board, Count> alive) {
  votes.for_each([&](int i, int j) {
    int n = votes(i, j);
    if (n == 3)
      alive(i, j) = 1;
    else if (n >= 16 && n != 18 && n != 19)
      alive.deactivate(i, j);
  });
}

void life() {
  Tree<Board> alive, votes;
  DeviceArray soup(life_soup());
  populate<<<soup.blocks(), kThreads>>>(alive, soup.items, soup.count);
  alive.synchronize();
  std::vector<double> times;
  for (int step = 0; step < kWarmup + kTimed; ++step)
    times.push_back(timed([&] {
      alive.for_each(vote, votes);
      votes.for_each(decide, alive);
      votes.deactivate_all();
      alive.synchronize();
    }));
  print("life", digest<Count, kLifeSide>(alive), times);
}

// Fills and clears the scatter workload's grid, with the lists of a loop, and says what it holds.
void memory() {
  Tree<Shell<U>> tree;
  DeviceArray particles(shell_particles());
  for (int cycle = 1; cycle <= 1000; ++cycle) {
    deposit(tree, particles, 0);
    tree.for_each<U>([] __device__(int, int, int) {});
    if (cycle == 1 || cycle == 2 || cycle == 1000) {
      auto report = tree.report();
      uint64_t active = report.of<Blocks<U>>().live * sizeof(int[8][8][8]);
      printf("cycle=%d active_bytes=%lu held_bytes=%lu ratio=%.3f\n", cycle, active, report.held_bytes,
             double(report.held_bytes) / active);
      if (cycle == 1000) printf("%s", report.table.c_str());
    }
    tree.deactivate_all();
  }
}

int main(int argc, char **argv) try {
  std::string only = argc > 1 ? argv[1] : "";
  if (only == "memory") return memory(), 0;
  bool has_run = false;
  for (auto [name, workload] : {std::pair("scatter", &scatter), std::pair("stencil", &stencil), std::pair("life", &life)})
    if (only.empty() || only == name) workload(), has_run = true;
  if (!has_run) fprintf(stderr, "usage: %s [scatter | stencil | life | memory]\n", argv[0]);
  return has_run ? 0 : 2;
} catch (const offramp::Error &error) {
  fprintf(stderr, "%s\n", error.what());
  return 1;
}
