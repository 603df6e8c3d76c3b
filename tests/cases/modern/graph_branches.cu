// Independent branches of a graph run side by side: each of two kernels waits for the other to start.
// env: OFFRAMP_DEVICE=cpu
#include "../runtime/check.h"

__global__ void clear(int *flags) { flags[0] = flags[1] = 0; }

__global__ void meet(volatile int *flags, int side) {
  flags[side] = 1;
  while (!flags[1 - side]) {}
  flags[2 + side] += 1;
}

__global__ void add_up(int *flags) { flags[4] += flags[2] + flags[3]; }

int main() {
  int *flags;
  CHECK(cudaMalloc(&flags, 5 * sizeof(int)));
  CHECK(cudaMemset(flags, 0, 5 * sizeof(int)));
  cudaStream_t trunk, branch;
  cudaEvent_t event;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK(cudaStreamCreate(&trunk));
  CHECK(cudaStreamCreate(&branch));
  CHECK(cudaEventCreate(&event));
  CHECK(cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal));
  clear<<<1, 1, 0, trunk>>>(flags);
  CHECK(cudaEventRecord(event, trunk));
  CHECK(cudaStreamWaitEvent(branch, event));
  meet<<<1, 1, 0, trunk>>>(flags, 0);
  meet<<<1, 1, 0, branch>>>(flags, 1);
  CHECK(cudaEventRecord(event, branch));
  CHECK(cudaStreamWaitEvent(trunk, event));
  add_up<<<1, 1, 0, trunk>>>(flags);
  CHECK(cudaStreamEndCapture(trunk, &graph));
  CHECK(cudaGraphInstantiate(&executable, graph));
  for (int i = 0; i < 10; i++) CHECK(cudaGraphLaunch(executable, trunk));
  ENSURE(fetch(flags + 4) == 110);
}
