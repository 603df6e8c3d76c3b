// Stages pass from producers to consumers by a block's cuda::pipeline, by cuda::barrier, by a group's
// memcpy_async and by the C interface to barriers.
// run: -arch=sm_80
#include <cooperative_groups/memcpy_async.h>
#include <cuda_awbarrier.h>

#include <cuda/annotated_ptr>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "../runtime/check.h"

namespace cg = cooperative_groups;

constexpr int THREADS = 96, TILES = 7, STAGES = 2, BYTES = THREADS * sizeof(int);

// Each of these gives thread t the sum of the elements THREADS - 1 - t of all tiles.
__global__ void unified(const int *in, int *out) {
  __shared__ int tiles[STAGES][THREADS];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, STAGES> state;
  auto block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  int sum = 0;
  for (int used = 0, fetched = 0; used < TILES; used++) {
    for (; fetched < TILES && fetched < used + STAGES; fetched++) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, tiles[fetched % STAGES], in + fetched * THREADS, cuda::aligned_size_t<4>(BYTES), pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    sum += tiles[used % STAGES][THREADS - 1 - threadIdx.x];
    pipeline.consumer_release();
  }
  out[threadIdx.x] = sum;
}

// The producers leave as soon as they have committed, and are not whole warps.
__global__ void partitioned(const int *in, int *out) {
  __shared__ int tiles[STAGES][THREADS];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, STAGES> state;
  auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state, size_t(THREADS / 2));
  const int pair = threadIdx.x % (THREADS / 2) * 2;
  int sums[2] = {};
  for (int tile = 0; tile < TILES; tile++) {
    if (threadIdx.x < THREADS / 2) {
      pipeline.producer_acquire();
      cuda::memcpy_async(tiles[tile % STAGES] + pair, in + tile * THREADS + pair, 8, pipeline);
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      for (int i = 0; i < 2; i++) sums[i] += tiles[tile % STAGES][THREADS - 1 - pair - i];
      pipeline.consumer_release();
    }
  }
  if (threadIdx.x >= THREADS / 2) out[pair] = sums[0], out[pair + 1] = sums[1];
}

__global__ void by_barrier(const int *in, int *out) {
  __shared__ int tile[THREADS];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, THREADS);
  block.sync();
  const cuda::annotated_ptr<const int, cuda::access_property::streaming> source(in);
  int sum = 0;
  for (int i = 0; i < TILES; i++) {
    cuda::memcpy_async(block, tile, &source[i * THREADS], BYTES, barrier);
    barrier.arrive_and_wait();
    sum += tile[THREADS - 1 - threadIdx.x];
    barrier.wait(barrier.arrive());
  }
  out[threadIdx.x] = sum;
}

__global__ void by_group(const int *in, int *out) {
  __shared__ int tile[THREADS];
  __shared__ __mbarrier_t barrier;
  auto block = cg::this_thread_block();
  if (threadIdx.x == 0) __mbarrier_init(&barrier, THREADS);
  int sum = 0;
  for (int i = 0; i < TILES; i++) {
    cg::memcpy_async(block, tile, in + i * THREADS, BYTES);
    cg::wait(block);
    sum += tile[THREADS - 1 - threadIdx.x];
    const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait(&barrier, token)) {}
  }
  out[threadIdx.x] = sum;
}

int main() {
  int *in, *out;
  CHECK(cudaMallocManaged(&in, TILES * BYTES));
  CHECK(cudaMallocManaged(&out, BYTES));
  for (auto kernel : {unified, partitioned, by_barrier, by_group}) {
    for (int i = 0; i < TILES * THREADS; i++) in[i] = rand() % 1000;
    kernel<<<1, THREADS>>>(in, out);
    CHECK(cudaDeviceSynchronize());
    for (int t = 0; t < THREADS; t++) {
      for (int tile = 0; tile < TILES; tile++) out[t] -= in[tile * THREADS + THREADS - 1 - t];
      ENSURE(out[t] == 0);
    }
  }
}
