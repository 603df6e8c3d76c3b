// Each thread reads and writes a run of items of its own in shared memory, of a length that is no multiple of four.
// stdout: 0 wrong
#include <cstdio>

constexpr int THREADS = 96, ITEMS = 11, COUNT = THREADS * ITEMS;

template <class T> __global__ void running_sums(T *data) {
  __shared__ T tile[COUNT];
  for (int i = threadIdx.x; i < COUNT; i += THREADS) tile[i] = data[i];
  __syncthreads();
  T items[ITEMS], *own = tile + threadIdx.x * ITEMS;
#pragma unroll
  for (int i = 0; i < ITEMS; i++) items[i] = own[i];
  __syncthreads();
  own = tile + (THREADS - 1 - threadIdx.x) * ITEMS;
#pragma unroll
  for (int i = 0; i < ITEMS; i++) own[i] = items[i] += i ? items[i - 1] : 0;
  __syncthreads();
  for (int i = threadIdx.x; i < COUNT; i += THREADS) data[i] = tile[i];
}

template <class T> int count_wrong() {
  T *data;
  cudaMallocManaged(&data, COUNT * sizeof(T));
  for (int i = 0; i < COUNT; i++) data[i] = i;
  running_sums<<<1, THREADS>>>(data);
  cudaDeviceSynchronize();
  int wrong = 0;
  for (int i = 0; i < COUNT; i++) {
    const int item = i % ITEMS, first = (THREADS - 1 - i / ITEMS) * ITEMS;
    wrong += data[i] != (item + 1) * first + item * (item + 1) / 2;
  }
  return wrong;
}

int main() { printf("%d wrong\n", count_wrong<int>() + count_wrong<double>()); }
