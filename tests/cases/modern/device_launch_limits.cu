// Launches from the device: their order, streams, copies, and the errors of their limits.
// run: -rdc=true
// stdout: cudaErrorInvalidConfiguration
#include "../runtime/check.h"

struct Log {
  int count, entries[64], errors[64];
};

__global__ void note(Log *log, int entry) { log->entries[log->count++] = entry; }

__global__ void with_tail(Log *log, int entry) {
  note<<<1, 1, 0, cudaStreamTailLaunch>>>(log, entry + 1);
  note<<<1, 1, 0, cudaStreamFireAndForget>>>(log, entry);
}

// A tail launch waits for all that comes of those before it.
__global__ void in_order(Log *log) {
  with_tail<<<1, 1, 0, cudaStreamTailLaunch>>>(log, 4);
  note<<<1, 1, 0, cudaStreamTailLaunch>>>(log, 6);
  cudaStream_t first, second;
  cudaEvent_t done;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
  with_tail<<<1, 1, 0, first>>>(log, 1);
  cudaEventRecord(done, first);
  cudaStreamWaitEvent(second, done, 0);
  note<<<1, 1, 0, second>>>(log, 3);
  cudaMemcpyAsync(log->errors + 1, log->entries, 8, cudaMemcpyDeviceToDevice, second);
  cudaMemsetAsync(log->errors + 3, 1, 2, second);
  cudaEventDestroy(done), cudaStreamDestroy(first), cudaStreamDestroy(second);
  log->errors[0] = cudaGetLastError();
}

__global__ void nest(Log *log) {
  const int depth = ++log->count;
  nest<<<1, 1>>>(log);
  log->errors[depth] = cudaGetLastError();
}

// Tail launches do not nest.
__global__ void again(Log *log) {
  if (++log->count < 100) again<<<1, 1, 0, cudaStreamTailLaunch>>>(log);
}

__global__ void count(Log *log) { atomicAdd(&log->count, 1); }

__global__ void flood(Log *log) {
  count<<<1, 1>>>(log);
  if (cudaGetLastError() == cudaErrorLaunchPendingCountExceeded) atomicAdd(log->errors, 1);
}

// An error is its thread's own.
__global__ void misshapen(Log *log) {
  count<<<1, threadIdx.x == 1 ? 2000 : 1>>>(log);
  __syncthreads();
  log->errors[threadIdx.x] = cudaPeekAtLastError();
  if (cudaGetLastError() != cudaSuccess) printf("%s\n", cudaGetErrorName(cudaError_t(log->errors[threadIdx.x])));
  log->errors[2 + threadIdx.x] = cudaGetLastError();
}

int main() {
  Log *log;
  CHECK(cudaMallocManaged(&log, sizeof *log));
  const auto run = [&](void (*kernel)(Log *), int threads) {
    *log = {};
    kernel<<<1, threads>>>(log);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
  };
  run(in_order, 1);
  for (int i = 0; i < 6; i++) ENSURE(log->entries[i] == i + 1);
  ENSURE(log->errors[0] == 0 && log->errors[1] == 1 && log->errors[2] == 2 && log->errors[3] == 0x101);

  run(nest, 1);
  ENSURE(log->count == 24 && log->errors[23] == 0 && log->errors[24] == cudaErrorLaunchMaxDepthExceeded);
  run(again, 1);
  ENSURE(log->count == 100);
  run(misshapen, 2);
  ENSURE(log->count == 1 && log->errors[0] == 0 && log->errors[1] == cudaErrorInvalidConfiguration && log->errors[3] == 0);

  size_t limit;
  CHECK(cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount));
  ENSURE(limit == 2048);
  CHECK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 40));
  run(flood, 100);
  ENSURE(log->count == 40 && log->errors[0] == 60);

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  flood<<<1, 5, 0, stream>>>(log);
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&executable, graph));
  for (int i = 0; i < 2; i++) CHECK(cudaGraphLaunch(executable, stream));
  CHECK(cudaStreamSynchronize(stream));
  ENSURE(log->count == 50);
}
