// Places hold vectors and structures, which kernels read, write and add to, whole or by member.
// stdout: inactive: 0 0 0 0, active 0
// stdout: whole: 3 5 7, copied 3 5 7, dot 83
// stdout: components: 0 10 7, int2 -1 6, halved 3
// stdout: members: 2.5 4 9 1, 4 + 4 = 8, chosen 4
// stdout: atomics: float3 0 96 0, float4 96 192 288 384, double2 48 -48, own 96 24
// stdout: aligned: 1
// stdout: odd types: 1 2 3, 2, 1.5
// stdout: deactivated: 0 0, neighbour 6
// stdout: list: 9 long, 8 -8 and 0 0, filled 1 2 and 0 0
// stdout: filled: 0 0 0, 4 5 6
// stdout: written: 0 0 0 0 0 8, 1 more block
// stdout: cleared: 0 0 0, neighbour 96

#include <cuda_fp16.h>
#include <offramp/sparse.h>

#include <cstdio>

using namespace offramp::sparse;

__device__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ void operator*=(float3 &a, float factor) { a = {a.x * factor, a.y * factor, a.z * factor}; }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

struct Fluid {
  float density = 1;
  int count;
  float3 flow;
  short flags[3];

  __device__ float twice() const { return 2 * density; }
  __device__ Fluid operator+(const Fluid &other) const { return {density + other.density, count + other.count}; }
};

union Either {
  float number;
  char bytes[12];
};

struct Tag : Place<char> {};
struct Velocity : Place<float3> {};
struct Moments : Place<float4> {};
struct Colour : Place<uchar3> {};
struct Wave : Place<double2> {};
struct Owner : Place<int2> {};
struct State : Place<Fluid> {};
struct Raw : Place<Either> {};
struct Small : Place<__half> {};
struct Count : Place<int> {};
struct Blocks : Pointer<Shape<8, 8>, Dense<Shape<3, 5>, Tag, Velocity, Moments, Colour, Wave, Owner, State, Raw, Small, Count>> {};
struct Marked : Place<float3> {};
struct Inner : Place<int3> {};
struct Marks : Bitmasked<Shape<4>, Marked, Dense<Shape<2>, Inner>> {};
struct Item : Place<double2> {};
struct Grid : Root<Blocks, Marks, Dense<Shape<3>, Dynamic<1, 64, 4, Place<char>, Item>>> {};

__global__ void read_and_write(View<Grid> grid) {
  View<Grid, Velocity> velocity = grid;
  View<Grid, Owner> owner = grid;
  View<Grid, State> state = grid;
  View<Grid, Count> count = grid;
  float3 none = velocity(1, 1);
  printf("inactive: %g %g %g %d, ", none.x, velocity(1, 1).z, state(1, 1)->density, state(1, 1)->flags[2]);
  printf("active %d\n", velocity.is_active(1, 1));

  velocity(1, 1) = {1, 2, 3};
  velocity(1, 1) *= 2;
  velocity(1, 1) += make_float3(1, 1, 1);
  velocity(20, 20) = velocity(1, 1);
  float3 before = velocity(1, 1);
  velocity(1, 1) = {};
  float3 copied = velocity(20, 20);
  printf("whole: %g %g %g, copied %g %g %g, ", before.x, before.y, before.z, copied.x, copied.y, copied.z);
  printf("dot %g\n", dot(velocity(20, 20), before));

  velocity(10, 10).y = 5;
  velocity(10, 10).y += velocity(20, 20).y;
  velocity(10, 10).z = velocity(20, 20).z;
  owner(10, 10) = make_int2(-1, 2);
  owner(10, 10).y *= 3;
  count(10, 10) = owner(10, 10).y;
  count(10, 10) *= 0.5;
  printf("components: %g %g %g, ", velocity(10, 10).x, velocity(10, 10).y, velocity(10, 10).z);
  printf("int2 %d %d, halved %d\n", owner(10, 10).x, owner(10, 10).y, count(10, 10));

  state(5, 5) = {1.25f, 3, {0, 9, 0}};
  state.activate(5, 5).flags[1] = 1;
  Fluid fluid = state(5, 5);
  ++fluid.count;
  state(5, 5) = fluid;
  printf("members: %g %d %g %d, ", state(5, 5)->twice(), state(5, 5)->count, state(5, 5)->flow.y, state(5, 5)->flags[1]);
  Fluid sum = state(5, 5) + state(5, 5), chosen = sum.count ? state(5, 5) : Fluid();
  printf("4 + 4 = %d, chosen %d\n", sum.count, chosen.count);
}

// Every thread adds to each of 32 cells.
__global__ void add(View<Grid, Velocity> velocity, View<Grid, Moments> moments, View<Grid, Wave> wave, View<Grid, State> state) {
  for (int step = 0; step < 32; ++step) {
    int j = (threadIdx.x + step) % 32;
    atomicAdd(&velocity(15, j).y, 1.0f);
    atomicAdd(&moments(15, j), make_float4(1, 2, 3, 4));
    double2 *own = &wave(15, j);
    atomicAdd(&own->x, 0.5), atomicAdd(&own->y, -0.5);
    atomicAdd(&state.activate(15, j).count, 1);
    atomicAdd(&(&state(15, j))->flow.z, 0.25f);
  }
}

__global__ void show_sums(View<Grid, Velocity> velocity, View<Grid, Moments> moments, View<Grid, Wave> wave, View<Grid, State> state) {
  auto [x, y, z] = float3(velocity(15, 31));
  float4 m = moments(15, 7);
  printf("atomics: float3 %g %g %g, float4 %g %g %g %g, ", x, y, z, m.x, m.y, m.z, m.w);
  printf("double2 %g %g, own %d %g\n", wave(15, 0).x, wave(15, 0).y, state(15, 4)->count, state(15, 4)->flow.z);
  uintptr_t bits = 0;
  for (int j = 0; j < 32; ++j) bits |= uintptr_t(&moments(15, j)) | uintptr_t(&wave(15, j)) | uintptr_t(&View<Grid, Item>(wave)(0, j));
  printf("aligned: %d\n", bits % 16 == 0);
}

__global__ void other_types_and_nodes(View<Grid> grid) {
  View<Grid, Colour> colour = grid;
  View<Grid, Raw> raw = grid;
  View<Grid, Small> small = grid;
  colour(2, 2) = make_uchar3(1, 2, 3), raw(2, 2) = Either{2}, small(2, 2) = __float2half(1);
  small(2, 2) += __float2half(0.5f);
  printf("odd types: %d %d %d, %g, %g\n", colour(2, 2).x, colour(2, 2).y, colour(2, 2).z, raw(2, 2)->number, __half2float(small(2, 2)));

  View<Grid, Marked> marked = grid;
  View<Grid, Inner> inner = grid;
  marked(1) = marked(2) = {4, 5, 6}, inner(3) = {7, 8, 9};
  marked.deactivate(1);
  printf("deactivated: %g %d, neighbour %g\n", marked(1).z, inner(3).z, marked(2).z);

  View<Grid, Item> item = grid;
  for (int n = 0; n < 9; ++n) item.append({double(n), double(-n)}, 1);
  printf("list: %d long, %g %g and %g %g, ", item.length(1), item(1, 8).x, item(1, 8).y, item(1, 9).x, item(2, 0).y);
}

int main() {
  Tree<Grid> grid;
  read_and_write<<<1, 1>>>(grid);
  add<<<1, 96>>>(grid, grid, grid, grid);
  show_sums<<<1, 1>>>(grid, grid, grid, grid);
  other_types_and_nodes<<<1, 1>>>(grid);
  grid.synchronize();

  double2 items[2];
  grid.fill<Item>({1, 2});
  grid.read<Item>({1, 8}, {1, 2}, items);
  printf("filled %g %g and %g %g\n", items[0].x, items[0].y, items[1].x, items[1].y);

  float3 row[2];
  auto show = [&](const char *format) { printf(format, row[0].x, row[0].y, row[0].z, row[1].x, row[1].y, row[1].z); };
  grid.fill<Velocity>({4, 5, 6});
  grid.read<Velocity>({9, 9}, {1, 2}, row);
  show("filled: %g %g %g, %g %g %g\n");

  // The zero falls in a block of its own, which stays inactive.
  uint64_t blocks = grid.report().of<Blocks>().live;
  const float3 written[] = {{0, 0, 0}, {0, 0, 8}};
  grid.write<Velocity>({23, 34}, {1, 2}, written);
  grid.read<Velocity>({23, 34}, {1, 2}, row);
  show("written: %g %g %g %g %g %g, ");
  printf("%lu more block\n", grid.report().of<Blocks>().live - blocks);

  float4 moments;
  grid.deactivate_all<Velocity>();
  grid.read<Velocity>({15, 3}, {1, 1}, row);
  grid.read<Moments>({15, 3}, {1, 1}, &moments);
  printf("cleared: %g %g %g, neighbour %g\n", row[0].x, row[0].y, row[0].z, moments.x);
}
