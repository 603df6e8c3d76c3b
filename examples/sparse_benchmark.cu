// Five workloads on sparse fields, which bench/sparse/README.md defines.
//
//     offramp run -O2 examples/sparse_benchmark.cu -- [scatter | stencil | life | pic | level_set | memory]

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
constexpr int kClouds = 32, kCloudParticles = 8 * 16 * 16 * 16;
constexpr float kGravity = -0.01f, kSpeed = 0.4f;

using Eight = Shape<8, 8, 8>;
struct U : Place<int> {};
struct V : Place<int> {};
template <class... Fields> struct Blocks : Pointer<Eight, Dense<Eight, Fields>...> {};
template <class... Fields> struct Shell : Root<Pointer<Eight, Blocks<Fields...>>> {};

struct Count : Place<int> {};
struct Tiles : Pointer<Shape<128, 128>, Bitmasked<Shape<32, 32>, Count>> {};
struct Board : Root<Tiles> {};

// A momentum, which becomes a velocity, and in w a mass.
struct Node : Place<float4> {};
using Mesh = Shell<Node>;

// These take turns to hold a distance plus 4, from 1 to 7. So zero means that it is unknown.
struct Distance : Place<float> {};
struct NextDistance : Place<float> {};
struct IsNear : Place<int> {};
struct Band : Root<Pointer<Eight, Pointer<Eight, Dense<Eight, Distance>, Dense<Eight, NextDistance>, IsNear>>> {};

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

void print(const char *name, const char *checksum, uint32_t active, std::vector<double> times) {
  times.erase(times.begin(), times.begin() + kWarmup);
  std::sort(times.begin(), times.end());
  printf("%s checksum=%s active=%u ms_per_step=%.2f min=%.2f\n", name, checksum, active,
         (times[kTimed / 2 - 1] + times[kTimed / 2]) / 2, times[0]);
}

void print(const char *name, Digest digest, const std::vector<double> &times) {
  char checksum[16];
  snprintf(checksum, sizeof checksum, "%08x", digest.checksum);
  print(name, checksum, digest.active, times);
}

void print(const char *name, double sum, uint32_t active, const std::vector<double> &times) {
  char checksum[16];
  snprintf(checksum, sizeof checksum, "%.5e", sum);
  print(name, checksum, active, times);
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

__host__ __device__ float fraction(uint32_t word) { return (word & 1023) / 1024.0f; }

void clouds(std::vector<float3> &positions, std::vector<float3> &velocities) {
  for (int p = 0; p < kClouds * kCloudParticles; ++p) {
    float x[3], v[3];
    for (int k = 0; k < 3; ++k) {
      uint32_t cloud = random_word(p / kCloudParticles * 3 + k), own = random_word(3 * (kClouds + p) + k);
      x[k] = 32 + cloud % 432 + (p >> (11 - 4 * k) & 15) + fraction(own);
      v[k] = fraction(cloud >> 16) + fraction(own >> 16) - 1;
    }
    positions.push_back({x[0], x[1], x[2]}), velocities.push_back({v[0], v[1], v[2]});
  }
}

// Calls `visit` with each of the eight nodes around a position, and its trilinear weight.
template <class Visit> __device__ void each_corner(float3 at, Visit visit) {
  int i = at.x, j = at.y, k = at.z;
  float x = at.x - i, y = at.y - j, z = at.z - k;
#pragma unroll
  for (int corner = 0; corner < 8; ++corner) {
    int a = corner / 4, b = corner / 2 % 2, c = corner % 2;
    visit(i + a, j + b, k + c, (a ? x : 1 - x) * (b ? y : 1 - y) * (c ? z : 1 - z));
  }
}

__global__ void to_mesh(View<Mesh, Node> mesh, const float3 *positions, const float3 *velocities) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  float3 v = velocities[p];
  each_corner(positions[p], [&](int i, int j, int k, float weight) {
    atomicAdd(&mesh(i, j, k), make_float4(weight * v.x, weight * v.y, weight * v.z, weight));
  });
}

__global__ void accelerate(ActiveCells<Mesh, Node> mesh) {
  mesh.for_each([&](int i, int j, int k) {
    float4 node = mesh(i, j, k);
    if (node.w > 0) mesh(i, j, k) = {node.x / node.w, node.y / node.w, node.z / node.w + kGravity, node.w};
  });
}

__global__ void to_particles(View<Mesh, Node> mesh, float3 *positions, float3 *velocities) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  float3 at = positions[p], v = {};
  each_corner(at, [&](int i, int j, int k, float weight) {
    float4 node = mesh(i, j, k);
    v.x += weight * node.x, v.y += weight * node.y, v.z += weight * node.z;
  });
  positions[p] = {at.x + v.x, at.y + v.y, at.z + v.z}, velocities[p] = v;
}

void pic() {
  Tree<Mesh> mesh;
  std::vector<float3> first, first_velocities;
  clouds(first, first_velocities);
  DeviceArray positions(first), velocities(first_velocities);
  uint32_t active = 0;
  std::vector<double> times;
  for (int step = 0; step < kWarmup + kTimed; ++step) {
    double ms = timed([&] {
      to_mesh<<<positions.blocks(), kThreads>>>(mesh, positions.items, velocities.items);
      mesh.for_each(accelerate);
      to_particles<<<positions.blocks(), kThreads>>>(mesh, positions.items, velocities.items);
      mesh.synchronize();
    });
    active = 512 * mesh.report().of<Blocks<Node>>().live;
    times.push_back(ms + timed([&] { mesh.deactivate_all(); }));
  }
  std::vector<float3> last(first.size());
  cudaMemcpy(last.data(), positions.items, positions.count * sizeof(float3), cudaMemcpyDeviceToHost);
  double sum = 0;
  for (int p = 0; p < positions.count; ++p) {
    float3 from = first[p], to = last[p];
    sum += fraction(mix(p)) * (std::abs(to.x - from.x) + 2 * std::abs(to.y - from.y) + 3 * std::abs(to.z - from.z));
  }
  print("pic", sum, active, times);
}

// The distance from two spheres that overlap.
__device__ float from_spheres(float x, float y, float z) {
  x = fabsf(x - 256) - 70, y -= 256, z -= 256;
  return sqrtf(x * x + y * y + z * z) - 150;
}

__global__ void activate_band(View<Band, IsNear> blocks) {
  int i = blockIdx.y, j = blockIdx.x, k = threadIdx.x;
  if (fabsf(from_spheres(8 * i + 3.5f, 8 * j + 3.5f, 8 * k + 3.5f)) < 9) blocks.activate(i, j, k);
}

// The square of the upwind difference along one axis.
__device__ float upwind(float before, float own, float after) {
  float back = before == 0 ? 0 : fmaxf(own - before, 0), ahead = after == 0 ? 0 : fmaxf(own - after, 0);
  return back * back + ahead * ahead;
}

template <class From, class To> __global__ void advance(ActiveCells<Band, From> from) {
  View<Band, To> to = from;
  View<Band, IsNear> is_near = from;
  from.for_each([&](int i, int j, int k) {
    float own = from(i, j, k), west = from(i - 1, j, k), east = from(i + 1, j, k);
    float south = from(i, j - 1, k), north = from(i, j + 1, k), down = from(i, j, k - 1), up = from(i, j, k + 1);
    float next;
    if (own != 0) {
      float slope = sqrtf(upwind(west, own, east) + upwind(south, own, north) + upwind(down, own, up));
      next = fmaxf(own - kSpeed * slope, 1);
    } else {
      float most = fmaxf(fmaxf(fmaxf(west, east), fmaxf(south, north)), fmaxf(down, up));
      next = most > 4 ? 7 : most > 0 ? 1 : 0;
    }
    to(i, j, k) = next;
    if (fabsf(next - 4) >= 2) return;
    int a = i >> 3, b = j >> 3, c = k >> 3;
    is_near(a, b, c) = 1;
    if ((i & 7) == 0) is_near(a - 1, b, c) = 1;
    if ((i & 7) == 7) is_near(a + 1, b, c) = 1;
    if ((j & 7) == 0) is_near(a, b - 1, c) = 1;
    if ((j & 7) == 7) is_near(a, b + 1, c) = 1;
    if ((k & 7) == 0) is_near(a, b, c - 1) = 1;
    if ((k & 7) == 7) is_near(a, b, c + 1) = 1;
  });
}

__global__ void prune(ActiveCells<Band, IsNear> is_near) {
  is_near.for_each([&](int i, int j, int k) {
    if (is_near(i, j, k))
      is_near(i, j, k) = 0;
    else
      is_near.deactivate(i, j, k);
  });
}

void level_set() {
  Tree<Band> band;
  View<Band, Distance> distance = band;
  activate_band<<<dim3(64, 64), 64>>>(band);
  band.for_each<Distance>(
      [=] __device__(int i, int j, int k) { distance(i, j, k) = 4 + fminf(fmaxf(from_spheres(i, j, k), -3), 3); });
  std::vector<double> times;
  for (int step = 0; step < kWarmup + kTimed; ++step)
    times.push_back(timed([&] {
      step % 2 ? band.for_each(advance<NextDistance, Distance>) : band.for_each(advance<Distance, NextDistance>);
      band.for_each(prune);
    }));
  offramp::Task task;
  band.for_each<Distance>([=, task = task.view()] __device__(int i, int j, int k) {
    atomicAdd(&task.result<double, 0>(), double(distance(i, j, k) * fraction(mix((i * kShellSide + j) * kShellSide + k))));
    atomicAdd(&task.result<uint32_t, 1>(), 1u);
  });
  offramp::Results results = task.wait();
  print("level_set", results.get<double, 0>(), results.get<uint32_t, 1>(), times);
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
  for (auto [name, workload] : {std::pair("scatter", &scatter), std::pair("stencil", &stencil), std::pair("life", &life),
                                std::pair("pic", &pic), std::pair("level_set", &level_set)})
    if (only.empty() || only == name) workload(), has_run = true;
  if (!has_run) fprintf(stderr, "usage: %s [scatter | stencil | life | pic | level_set | memory]\n", argv[0]);
  return has_run ? 0 : 2;
} catch (const offramp::Error &error) {
  fprintf(stderr, "%s\n", error.what());
  return 1;
}
