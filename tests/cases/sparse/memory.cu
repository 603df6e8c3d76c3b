// Memory is at most 1.25 times the active blocks, plus the root and 128 KiB for each sparse node. It
// stays flat over 1,000 cycles of filling and clearing, and a destroyed tree gives its pages back.
// env: OFFRAMP_SPARSE_POOL=16M
// stdout: within the bound: 1
// stdout: grew after the first cycle: 0 bytes
// stdout: 600 trees, each of them fresh: 1

#include <offramp/sparse.h>
#include <offramp/task.h>

#include <cstdio>

using namespace offramp::sparse;

struct Value : Place<int> {};
struct Blocks : Pointer<Shape<16, 16>, Dense<Shape<16, 32>, Value>> {};
struct Plane : Root<Pointer<Shape<64, 64>, Blocks>> {};

constexpr int kBlocks = 1024;

// Each cycle takes other blocks, and every block has racing writers.
__global__ void fill(View<Plane, Value> value, int cycle, offramp::TaskView task) {
  int block = blockIdx.x % (kBlocks / 32) * 32 + threadIdx.x;
  int before = atomicAdd(&value(cycle % 64 * 256 + block / 64 * 16, cycle % 60 * 512 + block % 64 * 32), 1);
  atomicMax(&task.result<int>(), before);
}

int main() {
  offramp::Task task;
  Tree<Plane> plane;
  uint64_t first = 0;
  for (int cycle = 0; cycle < 1000; ++cycle) {
    fill<<<2 * kBlocks / 32, 32>>>(plane, cycle, task);
    plane.for_each<Blocks>([] __device__(int, int) {});
    plane.deactivate_all();
    if (cycle == 0) first = plane.report().held_bytes;
  }
  auto report = plane.report();
  printf("within the bound: %d\n", report.held_bytes <= 1.25 * kBlocks * sizeof(int[16][32]) + report.root_bytes + 2 * (128 << 10));
  printf("grew after the first cycle: %ld bytes\n", report.held_bytes - first);

  // The pool has room for only a few of these at once.
  for (int tree = 0; tree < 600; ++tree) {
    Tree<Plane> other;
    fill<<<2 * kBlocks / 32, 32>>>(other, tree, task);
    other.synchronize();
  }
  printf("600 trees, each of them fresh: %d\n", task.wait().get<int>() == 1);
}
