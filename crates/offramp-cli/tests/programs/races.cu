// races NAME [bad]: each scenario has one fault with `bad`, and is its own correct twin without.
#include <cuda_pipeline.h>
#include <unistd.h>

#include <cstring>

// For a stream to fall idle, which orders nothing. In microseconds.
#define LONG_ENOUGH 30000
#define t int(threadIdx.x)
#define b int(blockIdx.x)
#define KERNEL(name) __global__ void name(int *data, int *words, bool bad)

KERNEL(lanes) {
  int next = data[b * 64 + (t ^ 1)];
  if (!bad) __syncwarp();
  data[b * 64 + t] = next + t;
}

KERNEL(warps) {
  data[b * 64 + t] = t;
  if (!bad) __syncthreads();
  words[b * 64 + t] = data[b * 64 + (t ^ 32)];
}

KERNEL(blocks) {
  int sum = data[b * 64 + t] + data[(b * 64 + t + 1) % 64 + (b + bad) % 8 * 64];
  __syncthreads();
  data[b * 64 + t] = sum;
}

KERNEL(bytes) { reinterpret_cast<char *>(data)[bad ? t : t * 8 + b] = b + 1; }

KERNEL(same_value) { words[t % 2] = bad ? b : 7; }

KERNEL(narrow_scope) {
  if (bad) atomicAdd_block(words, 1);
  else atomicAdd(words, 1);
  atomicAdd_block(words + 1 + b, 1);
}

KERNEL(lock) {
  if (t != 0) return;
  while (atomicCAS(words, 0, 1) != 0) {}
  __threadfence();
  data[0] += 1;
  if (bad) __threadfence_block();
  else __threadfence();
  atomicExch(words, 0);
}

KERNEL(two_locks) {
  if (t != 0) return;
  int *lock = words + (bad ? b : 0);
  while (atomicCAS(lock, 0, 1) != 0) {}
  __threadfence();
  data[0] += 1;
  __threadfence();
  atomicExch(lock, 0);
}

KERNEL(last_block) {
  __shared__ bool is_last;
  if (t == 0) {
    data[b] = b;
    if (!bad) __threadfence();
    is_last = atomicAdd(words, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && t < gridDim.x) words[1 + t] = data[t];
}

// Whoever counts last has seen all the other counts.
KERNEL(counter_reset) {
  __shared__ int arrived;
  if (t == 0) arrived = 0;
  __syncthreads();
  if (atomicAdd(&arrived, 1) != 63) return;
  arrived = 0;
  if (atomicAdd(words, 1) == (bad ? 3 : 7)) words[0] = 0;
}

KERNEL(look_back) {
  volatile int *flags = words;
  if (t == 0 && b > 0) {
    while (!flags[b - 1]) {}
    __threadfence();
  }
  __syncthreads();
  // What the first block wrote comes through all those between.
  int sum = b > 0 ? data[(b - 1) * 64 + t] + data[63 - t] : 0;
  if (!bad) data[b * 64 + t] = sum + 1;
  __syncthreads();
  if (t == 0) {
    __threadfence();
    flags[b] = 1;
  }
  __syncthreads();
  if (bad) data[b * 64 + t] = sum + 1;
}

// The flag goes past L1, as in CUB 1.
KERNEL(look_back_past_l1) {
  if (t > 0) return;
  if (b > 0) do __threadfence(); while (!__ldcg(words + b - 1));
  data[b] = b > 0 ? data[b - 1] + 1 : 1;
  if (!bad) __threadfence();
  __stcg(words + b, 1);
  if (bad) data[b] = 0;
}

KERNEL(absent_lane) {
  if (t >= 24) return;
  int sum = t;
  for (int step = 16; step > 0; step /= 2) {
    int other = __shfl_down_sync(~0u, sum, step);
    if (bad || t + step < 24) sum += other;
  }
  if (t == 0) data[b] = sum;
}

// Unoptimised code reaches its own variables by generic addresses.
KERNEL(absent_generic) {
  if (t >= 16) return;
  int own[16];
  (bad ? data + b * 16 : own)[t] = __shfl_down_sync(~0u, t, 1);
}

// In these only the last block is at fault, so the first must not stand for it.
#define IS_ODD_ONE (bad && b == 7)

KERNEL(late_barrier) {
  __shared__ int tile[64];
  tile[t] = t;
  if (!IS_ODD_ONE) __syncthreads();
  data[b * 64 + t] = tile[63 - t];
}

KERNEL(late_index) {
  __shared__ int tile[64];
  data[b * 64 + t] = IS_ODD_ONE;
  __syncthreads();
  tile[t >> data[b * 64]] = t;
  __syncthreads();
  words[b * 64 + t] = tile[t / 2];
}

KERNEL(late_count) {
  __shared__ int tile[64];
  int index = t;
#pragma nounroll
  for (int i = 0; i < b + IS_ODD_ONE; i++) index += i / 7 + i * i / 50;
  tile[index] = t;
  __syncthreads();
  data[b * 64 + t] = tile[t];
}

KERNEL(late_exit) {
  __shared__ int tile[64];
  if (IS_ODD_ONE && t == 63) return;
  tile[t] = t;
  __syncthreads();
  data[b * 64 + t] = tile[63 - t] + 1;
}

KERNEL(late_read) {
  __shared__ int tile[2][64];
  for (int row = 0; row < 2; row++) {
    tile[row][t] = t;
    __syncthreads();
    if (b > 4) data[b * 64 + t] += tile[row | IS_ODD_ONE][63 - t];
    __syncthreads();
  }
}

// All read one place, and only the last block's data makes a thread store there.
KERNEL(late_store) {
  __shared__ int tile[64];
  tile[t] = t;
  __syncthreads();
  int *place = tile + (bad ? t / 2 : t);
  if (*place > (b == 7 ? 0 : 99)) *place = -t;
  __syncthreads();
  data[b * 64 + t] = tile[t];
}

// Here the place is its thread's own when it is read, and no longer when it is stored to.
KERNEL(late_store_after_wait) {
  __shared__ int tile[64];
  tile[t] = data[b * 64 + t] + t;
  __syncthreads();
  int own = tile[t];
  __syncwarp();
  int other = tile[t ^ 1];
  if (!bad) __syncwarp();
  if (own > (b == 7 ? 0 : 99)) tile[t] = -t;
  __syncthreads();
  data[b * 64 + t] = tile[t] + other;
}

KERNEL(late_mask) {
  __shared__ int tile[64];
  tile[t] = t;
  __syncwarp(IS_ODD_ONE ? 1u << t % 32 : ~0u);
  data[b * 64 + t] = tile[t ^ 1];
}

KERNEL(async_copy) {
  __shared__ int tiles[2][64];
  for (int *tile : tiles) {
    __pipeline_memcpy_async(tile + t, data + t, 4);
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  __syncthreads();
  words[b * 64 + t] = tiles[bad][63 - t];
  __pipeline_wait_prior(0);
}

// The optimiser takes the sum's load out of the loop, and makes one store of two.
__global__ void hoisted(int *__restrict__ data, int *__restrict__ words, bool bad) {
  int *sum = data + (bad ? t : b * 64 + t);
  for (int i = 0; i < words[0] + b; i++) {
    int word = words[i];
    *sum += word;
  }
}

KERNEL(merged) {
  int *own = data + (bad ? t : b * 64 + t);
  if (t % 2) *own = 3 * b + 1; else
    *own = b ^ 5;
}

KERNEL(unwritten_local) {
  int own[16];
  for (int i = 0; i < 16 - bad + words[0]; i++) own[i] = i;
  data[b * 64 + t] = own[t % 16];
}

// A maximum chooses between two loads as a merge does, but reads nothing ahead.
KERNEL(unwritten_choice) {
  __shared__ float tile[64];
  if (t < 64 - bad) tile[t] = t;
  __syncthreads();
  float low = tile[t % 32], high = t < 32 ? tile[t + 32] : 0;
  data[b * 64 + t] = low > high ? low : high;
}

// Its bits take several words, and its bytes are read four at a time.
KERNEL(unwritten_bytes) {
  alignas(4) char own[400];
  for (int i = words[0]; i < 400; i++)
    if (!bad || i / 4 != 77) own[i] = i;
  data[b * 64 + t] = reinterpret_cast<int *>(own)[t + 36];
}

// Only the last thread of all skips an element, long after the array's sites were cleared.
KERNEL(late_local) {
  int own[64];
  for (int i = words[0]; i < 64 - (bad && b == 7 && t == 63); i++) own[i] = i;
  data[b * 64 + t] = own[t];
}

KERNEL(late_underrun) {
  int own[8];
  for (int i = words[0]; i < 8; i++) own[i] = i;
  data[b * 64 + t] = own[t % 8 - (bad && b == 7 && t == 40)];
}

KERNEL(misaligned_local) {
  alignas(4) char own[16];
  for (int i = words[0]; i < 16; i++) own[i] = i;
  data[b * 64 + t] = *reinterpret_cast<int *>(own + t % 2 * 4 + 2 * bad);
}

__device__ __noinline__ int descend(int depth) {
  volatile int own[8] = {depth};
  return depth ? own[descend(depth - 1) % 8] : 0;
}

KERNEL(deep_stack) { data[b * 64 + t] = descend(bad ? 100 : 10); }

__global__ void poke(int *data, long index) { data[index] = 1; }
__global__ void fill(int *data, int value) { data[b * 64 + t] = value; }
__global__ void copy(int *to, const int *from) { to[b * 64 + t] = from[b * 64 + t]; }

int main(int count, char **arguments) {
  const bool bad = count > 2;
  auto is = [&](const char *name) { return !strcmp(arguments[1], name); };
  int *data, *words, *pinned;
  cudaMalloc(&data, 2048);
  cudaMalloc(&words, 8192);
  cudaMallocHost(&pinned, 2048);
  cudaMemset(data, 0, 2048);
  cudaMemset(words, 0, 8192);
  cudaDeviceSynchronize();
#define TRY(name) if (is(#name)) name<<<8, 64>>>(data, words, bad);
  TRY(lanes) TRY(warps) TRY(blocks) TRY(bytes) TRY(same_value) TRY(narrow_scope) TRY(lock) TRY(two_locks)
  TRY(last_block) TRY(look_back) TRY(absent_lane) TRY(async_copy) TRY(unwritten_local) TRY(deep_stack)
  TRY(absent_generic) TRY(late_barrier) TRY(late_index) TRY(late_count) TRY(late_exit) TRY(late_mask)
  TRY(late_read) TRY(counter_reset) TRY(late_store) TRY(late_store_after_wait) TRY(hoisted) TRY(merged)
  TRY(unwritten_bytes) TRY(late_local) TRY(late_underrun) TRY(misaligned_local) TRY(unwritten_choice)
  TRY(look_back_past_l1)
  if (is("stray")) poke<<<1, 1>>>(data, bad ? words - data : 1);

  if (!strncmp(arguments[1], "streams", 7)) {
    cudaStream_t first, second;
    cudaEvent_t done;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreate(&done);
    auto order = [&](cudaStream_t earlier, cudaStream_t later) {
      cudaEventRecord(done, earlier);
      if (!bad) cudaStreamWaitEvent(later, done);
    };
    if (is("streams_launches")) {
      fill<<<8, 64, 0, first>>>(data, 1);
      copy<<<8, 64, 0, first>>>(words, data);
      order(first, second);
      copy<<<8, 64, 0, second>>>(words + 512, data);
    } else if (is("streams_upload")) {
      copy<<<8, 64, 0, first>>>(words, data);
      order(first, second);
      cudaMemcpyAsync(data, pinned, 2048, cudaMemcpyHostToDevice, second);
    } else if (is("streams_host")) {
      fill<<<8, 64, 0, first>>>(data, 1);
      if (!bad) cudaStreamSynchronize(first);
      cudaMemcpy(pinned, data + 500, 4, cudaMemcpyDeviceToHost);
    } else if (is("streams_pageable")) {
      static int pageable[512];
      cudaMemcpyAsync(data, pageable, 2048, cudaMemcpyHostToDevice, first);
      order(first, second);
      usleep(LONG_ENOUGH);
      cudaStreamSynchronize(second);
      copy<<<8, 64, 0, second>>>(words, data);
    } else if (is("streams_destroyed")) {
      fill<<<8, 64, 0, first>>>(data, 1);
      order(first, second);
      usleep(LONG_ENOUGH);
      cudaStreamDestroy(first);
      copy<<<8, 64, 0, second>>>(words, data);
    } else if (is("streams_past_legacy")) {
      cudaStreamCreate(&first);
      fill<<<8, 64, 0, first>>>(data, 1);
      usleep(LONG_ENOUGH);
      order(cudaStreamLegacy, second);
      copy<<<8, 64, 0, second>>>(words, data);
    } else if (is("streams_halves")) {
      fill<<<4, 64, 0, first>>>(data, 1);
      fill<<<4, 64, 0, second>>>(data + 256 - bad, 2);
    } else {
      int *own;
      cudaMallocAsync(&own, 2048, first);
      if (is("streams_free")) cudaStreamSynchronize(first);
      else order(first, second);
      fill<<<8, 64, 0, second>>>(own, 1);
      if (is("streams_free")) order(second, first);
      else cudaStreamSynchronize(second);
      cudaFreeAsync(own, first);
    }
  }
  cudaDeviceSynchronize();
  cudaFree(data);
  cudaFree(words);
  cudaFreeHost(pinned);
}
