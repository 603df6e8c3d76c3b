// Each misuse of a tree names its cause, changes no other cell, and leaves the device usable.
// run: -DOFFRAMP_BOUNDS_CHECKS
// env: OFFRAMP_SPARSE_POOL=2M
// stdout: cudaErrorAssert: index [3, -5] is outside `Height` of `Map`, which has shape [4096, 4096] and starts at [0, -4]
// stdout: cudaErrorAssert: `List` of `Bags` cannot grow past its maximum length of 100
// stdout: length 100, sum 100
// stdout: cudaErrorAssert: index [1, 100] is outside `Item` of `Bags`, which has shape [2, 100] and starts at [0, 0]
// stdout: cudaErrorMemoryAllocation: out of memory: `Tiles` of `Map` needs 65536 more bytes; the sparse pool has 2 MiB, so raise OFFRAMP_SPARSE_POOL or the size that the program sets
// stdout: every tile that was made was written: 1, kept 9
// stdout: after clearing: 5
// stdout: cudaErrorInvalidValue: a kernel was compiled for another layout than that of `Map`, which is Root<Pointer<Shape<128, 128>, Dense<Shape<32, 32>, Place<int32_t, Offset<0, -4>>>>>
// stdout: cudaErrorInvalidValue: the box [4095..4097, 0..1] is outside `Height` of `Map`, which has shape [4096, 4096] and starts at [0, -4]
// stdout: cudaErrorInvalidValue: invalid layout: `b` does not follow its parent or one of its descendants
// stdout: cudaErrorNotSupported: the program was built with a later release of offramp than this library
// stdout: cudaErrorInvalidResourceHandle: the tree has been destroyed, or never existed
// stdout: cudaErrorInvalidResourceHandle: the tree has been destroyed, or never existed
// stdout: cudaErrorInvalidResourceHandle: argument 1 of `put(offramp::sparse::View<Map, Height>, int, int, int)` is a view of a tree that has been destroyed, or is on another device
// stdout: cudaErrorInvalidResourceHandle: the tree has been destroyed, or never existed
// stderr: offramp: error: `List` of `Bags` cannot grow past its maximum length of 100

#include <offramp/sparse.h>

#include <cstdio>
#include <numeric>

using namespace offramp::sparse;

struct Height : Place<int, Offset<0, -4>> {};
struct Tiles : Pointer<Shape<128, 128>, Dense<Shape<32, 32>, Height>> {};
struct Map : Root<Tiles> {};

struct Item : Place<int> {};
struct List : Dynamic<1, 100, 16, Item> {};
struct Bags : Root<Dense<Shape<2>, List>> {};

__global__ void put(View<Map, Height> height, int i, int j, int value) { height(i, j) = value; }
__global__ void put_everywhere(View<Map, Height> height) { height(32 * blockIdx.x, 32 * threadIdx.x + 1) = 1; }
__global__ void count(ActiveCells<Map, Height> height, int *sum) {
  height.for_each([&](int i, int j) { atomicAdd(sum, height(i, j) == 1); });
}
__global__ void append(View<Bags, Item> items) { items.append(1, 1); }
__global__ void measure(View<Bags, Item> items, int *length) { *length = items.length(1); }
__global__ void put_item(View<Bags, Item> items, int j) { items(1, j) = 1; }

void say(cudaError_t status, const char *message = offrampErrorMessage()) { printf("%s: %s\n", cudaGetErrorName(status), message); }

template <class Action> void expect_error(Action action) {
  try {
    action();
  } catch (const offramp::Error &error) {
    say(error.status(), error.what());
  }
}

int main() {
  Tree<Map> map;
  Tree<Bags> bags;
  auto at = [&](int i, int j) {
    int value;
    map.read<Height>({i, j}, {1, 1}, &value);
    return value;
  };
  int *number, items[100];
  cudaMallocManaged(&number, sizeof *number);
  put<<<1, 1>>>(map, 3, 4091, 9);
  put<<<4, 64>>>(map, 3, -5, 8);
  expect_error([&] { map.synchronize(); });

  append<<<3, 64>>>(bags);
  expect_error([&] { bags.synchronize(); });
  measure<<<1, 1>>>(bags, number);
  bags.read<Item>({1, 0}, {1, 100}, items);
  printf("length %d, sum %d\n", *number, std::accumulate(items, items + 100, 0));
  put_item<<<1, 1>>>(bags, 100);
  expect_error([&] { bags.synchronize(); });

  put_everywhere<<<128, 127>>>(map);
  expect_error([&] { map.synchronize(); });
  *number = 0;
  map.for_each(count, number);
  printf("every tile that was made was written: %d, kept %d\n", *number > 400 && *number + 1 == map.report().of<Tiles>().live, at(3, 4091));
  map.deactivate_all();
  put<<<1, 1>>>(map, 4000, 4000, 5);
  printf("after clearing: %d\n", at(4000, 4000));

  append<<<1, 1>>>(__builtin_bit_cast(View<Bags, Item>, map.view()));
  expect_error([&] { map.synchronize(); });
  expect_error([&] { map.read<Height>({4095, 0}, {2, 1}, items); });

  offrampNode nodes[] = {{"a", offrampRoot}, {"b", offrampDense, 7, 1, {2}}};
  offrampTree handle;
  for (int version : {OFFRAMP_SPARSE_VERSION, OFFRAMP_SPARSE_VERSION + 1}) {
    cudaError_t status = offrampTreeCreate(version, nodes, 2, &handle);
    say(status);
  }

  View<Map, Height> stale = map;
  handle = map.handle();
  map.destroy();
  expect_error([&] { map.deactivate_all(); });
  cudaError_t status = offrampTreeDestroy(handle);
  say(status);
  put<<<1, 1>>>(stale, 0, 0, 1);
  say(cudaGetLastError());
  append<<<1, 1>>>(bags);  // Nobody asks about this one.
  cudaDeviceReset();
  expect_error([&] { bags.synchronize(); });
}
