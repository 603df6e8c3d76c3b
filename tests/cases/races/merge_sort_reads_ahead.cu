// A merge reads one key past each sequence, and a copy of a structure reads its padding. Neither is reported.
// env: OFFRAMP_CHECK=1 OFFRAMP_DEVICE=cpu
#include <cub/device/device_merge_sort.cuh>

#include "../runtime/check.h"

struct Record {
  int key;
  char tag;
  double weight;
  __host__ __device__ Record(int key = 0) : key(key), tag(key), weight(key) {}
  __host__ __device__ operator int() const { return key; }
};

struct Less {
  __device__ bool operator()(int a, int b) const { return a < b; }
};

template <class T> __global__ void descend(T *keys) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  keys[i] = gridDim.x * blockDim.x - 1 - i;
}

template <class T> void sort() {
  constexpr int COUNT = 90 * 100;
  T *keys = zeroed<T>(COUNT);
  descend<<<90, 100>>>(keys);
  size_t bytes = 0;
  CHECK(cub::DeviceMergeSort::SortKeys(nullptr, bytes, keys, COUNT, Less()));
  CHECK(cub::DeviceMergeSort::SortKeys(zeroed<char>(bytes), bytes, keys, COUNT, Less()));
  for (int i = 0; i < COUNT; i += 97) ENSURE(fetch(keys + i) == i);
}

// With values this large, each thread merges one key.
void sort_pairs() {
  struct Value {
    double parts[6];
  };
  constexpr int COUNT = 90 * 100;
  int *keys = zeroed<int>(COUNT);
  Value *values = zeroed<Value>(COUNT);
  descend<<<90, 100>>>(keys);
  size_t bytes = 0;
  CHECK(cub::DeviceMergeSort::SortPairs(nullptr, bytes, keys, values, COUNT, Less()));
  CHECK(cub::DeviceMergeSort::SortPairs(zeroed<char>(bytes), bytes, keys, values, COUNT, Less()));
  for (int i = 0; i < COUNT; i += 97) ENSURE(fetch(keys + i) == i);
}

__global__ void copy_bytes(char *out, int count) {
  __shared__ Record record;
  if (threadIdx.x == 0) record.key = record.tag = record.weight = count;
  __syncthreads();
  if (threadIdx.x < count) out[threadIdx.x] = reinterpret_cast<char *>(&record)[threadIdx.x];
}

int main() {
  sort<int>();
  sort<Record>();
  sort_pairs();
  char *bytes = zeroed<char>(sizeof(Record));
  copy_bytes<<<1, 32>>>(bytes, sizeof(Record));
  ENSURE(fetch(bytes + 4) == sizeof(Record));
}
