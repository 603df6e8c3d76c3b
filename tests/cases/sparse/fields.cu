// A 4096^3 grid is written as if it were dense, and costs only what is active.
// stdout: read before writing: 0, active 0, live 0
// stdout: mass 6 velocity 2.5 neighbour 0
// stdout: 1024 cells in 2 blocks
// stdout: filled: 0 7 7
// stdout: from the device and back: 1 0 0 4, 3 blocks
// stdout: dropped one: 0 4, live 2 free 1
// stdout: cleared: 0 0, live 0 free 3
// stdout: node    kind       list        length  chunks  per chunk  entry bytes        MB      live      free  recycled
// stdout: Grid    root
// stdout: Top     pointer    elements         2       1       1024           24      0.02
// stdout:                    data             2       1         31         2048      0.07         0         2         0
// stdout: Blocks  pointer    elements         2       1       1024           24      0.02
// stdout:                    data             3       1         10         6144      0.07         0         3         0
// stdout: dense   dense
// stdout: dense   dense
// stdout: root 1.05 MB, held in all 1.24 MB, dynamic bytes requested 0.02 MB

#include <offramp/sparse.h>
#include <offramp/task.h>

#include <cstdio>

using namespace offramp::sparse;

using Centred = Offset<-2048, -2048, -2048>;
struct Mass : Place<int, Centred> {};
struct Velocity : Place<double, Centred> {};
struct Blocks : Pointer<Shape<8, 8, 8>, Dense<Shape<8, 8, 8>, Mass>, Dense<Shape<8, 8, 8>, Velocity>> {};
struct Top : Pointer<Shape<64, 64, 64>, Blocks> {};
struct Grid : Root<Top> {};

__global__ void look(View<Grid, Mass> mass, offramp::TaskView task) {
  task.result<int, 0>() = mass(-2048, 0, 2047);
  task.result<bool, 1>() = mass.is_active(-2048, 0, 2047);
}

__global__ void touch(View<Grid, Mass> mass, View<Grid, Velocity> velocity) {
  atomicAdd(&mass(-2048, 0, 2047), 2);
  if (threadIdx.x != 0) return;
  velocity(5, 5, 5) = 1;
  velocity(5, 5, 5) += 4;
  velocity(5, 5, 5) /= 2;
}

__global__ void drop(View<Grid, Mass> mass) { mass.deactivate(-2041, 7, 2040); }

template <class Field> auto at(Tree<Grid> &grid, int i, int j, int k) {
  typename Field::value_type value;
  grid.read<Field>({i, j, k}, {1, 1, 1}, &value);
  return value;
}

int main() {
  Tree<Grid> grid;
  offramp::Task task;
  auto blocks = [&] { return grid.report().of<Blocks>(); };
  look<<<1, 1>>>(grid, task);
  offramp::Results seen = task.wait();
  printf("read before writing: %d, active %d, live %lu\n", seen.get<int, 0>(), seen.get<bool, 1>(), blocks().live);

  touch<<<1, 3>>>(grid, grid);
  printf("mass %d velocity %g neighbour %d\n", at<Mass>(grid, -2048, 0, 2047), at<Velocity>(grid, 5, 5, 5), at<Mass>(grid, 5, 5, 5));
  grid.for_each<Mass>([task = task.view()] __device__(int, int, int) { atomicAdd(&task.result<int>(), 1); });
  printf("%d cells in %lu blocks\n", task.wait().get<int>(), blocks().live);

  grid.fill<Mass>(7);
  int row[4];
  grid.read<Mass>({0, 0, -1}, {1, 1, 3}, row);
  printf("filled: %d %d %d\n", row[0], row[1], row[2]);

  // The zeros fall in a block of their own, which stays inactive.
  int square[] = {1, 0, 0, 0, 0, 0, 4, 0}, *array;
  cudaMalloc(&array, sizeof square);
  cudaMemcpy(array, square, sizeof square, cudaMemcpyHostToDevice);
  grid.write<Mass>({7, 0, 7}, {2, 2, 2}, array);
  cudaMemset(array, 0xff, sizeof square);
  grid.read<Mass>({7, 0, 7}, {2, 2, 1}, array);
  cudaMemcpy(row, array, sizeof row, cudaMemcpyDeviceToHost);
  printf("from the device and back: %d %d %d %d, %lu blocks\n", row[0], row[1], row[2], row[3], blocks().live);

  drop<<<2, 64>>>(grid);
  grid.fill<Velocity>(1);
  printf("dropped one: %d %d, ", at<Mass>(grid, -2048, 0, 2047), at<Mass>(grid, 8, 1, 7));
  printf("live %lu free %lu\n", blocks().live, blocks().free);
  grid.deactivate_all();
  printf("cleared: %d %g, ", at<Mass>(grid, 8, 1, 7), at<Velocity>(grid, 5, 5, 5));
  printf("live %lu free %lu\n%s", blocks().live, blocks().free, grid.report().table.c_str());
}
