// Two ways to transpose a matrix, for `offramp run --profile` to tell apart.

#include <nvtx3/nvToolsExt.h>

#include <cstdio>
#include <numeric>
#include <vector>

constexpr int N = 2048, TILE = 32;

__global__ void direct(const float *in, float *out) {
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  out[x * N + y] = in[y * N + x];
}

__global__ void tiled(const float *in, float *out) {
  __shared__ float tile[TILE][TILE + 1];
  int left = blockIdx.x * TILE, top = blockIdx.y * TILE, x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[(top + y) * N + left + x];
  __syncthreads();
  out[(left + y) * N + top + x] = tile[x][y];
}

int main() {
  std::vector<float> start(N * N), end(N * N);
  std::iota(start.begin(), start.end(), 0.0f);
  float *matrix, *turned;
  size_t bytes = start.size() * sizeof(float);
  cudaMalloc(&matrix, bytes);
  cudaMalloc(&turned, bytes);
  cudaMemcpy(matrix, start.data(), bytes, cudaMemcpyHostToDevice);

  dim3 grid(N / TILE, N / TILE), block(TILE, TILE);
  nvtxRangePush("there and back");
  for (int i = 0; i < 20; i++) {
    direct<<<grid, block>>>(matrix, turned);
    tiled<<<grid, block>>>(turned, matrix);
  }
  cudaMemcpy(end.data(), matrix, bytes, cudaMemcpyDeviceToHost);
  nvtxRangePop();

  cudaFree(matrix);
  cudaFree(turned);
  puts(start == end ? "ok" : "wrong");
  return start != end;
}
