// A full-width reduction over part of a warp reads zero from the lanes outside its mask.
// stdout: 36 36 36

__managed__ int sums[3];

template <class Shuffle> __device__ void reduce(int value, int *sum, Shuffle shuffle) {
  for (int offset = 16; offset > 0; offset /= 2) value += shuffle(value, offset);
  if (threadIdx.x == 0) *sum = value;
}

__global__ void partial(int lanes) {
  int value = threadIdx.x + 1;
  unsigned mask = __ballot_sync(~0u, threadIdx.x < lanes);
  if (threadIdx.x >= lanes) return;
  reduce(value, &sums[0], [=](int v, int by) { return __shfl_down_sync(mask, v, by); });
  reduce(value, &sums[1], [=](int v, int by) { return __shfl_xor_sync(0xff, v, by); });
  reduce(value, &sums[2], [=](int v, int by) { return __shfl_down(v, by); });
}

int main() {
  partial<<<1, 32>>>(8);
  cudaDeviceSynchronize();
  printf("%d %d %d\n", sums[0], sums[1], sums[2]);
}
