// Does each thing a few times to warm up, and then ten times between two marks on stderr.
#include <cuda.h>

#include <cstdio>
#include <cstdlib>

#define CHECK(call) \
  if (int status = (call)) fprintf(stderr, "line %d: %d\n", __LINE__, status), exit(1)

__global__ void add(int *total, int amount) { atomicAdd(total, amount); }

template <class Work> void measure(const char *name, Work work) {
  for (int round = 0; round < 13; round++) {
    if (round == 3) fprintf(stderr, "begin %s\n", name);
    work();
  }
  fprintf(stderr, "end\n");
  CHECK(cudaDeviceSynchronize());
}

int main() {
  const size_t bytes = 4 << 20;
  char *memory, *pinned, *pageable = (char *)calloc(bytes, 1);
  int *total, sum;
  cudaStream_t stream, other;
  cudaEvent_t event;
  CHECK(cudaMalloc(&memory, bytes));
  CHECK(cudaMalloc(&total, sizeof sum));
  CHECK(cudaMallocHost(&pinned, bytes));
  CHECK(cudaMemset(total, 0, sizeof sum));
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamCreate(&other));
  CHECK(cudaEventCreate(&event));

  measure("launch", [&] { add<<<1, 1>>>(total, 1); });
  measure("launch on a stream", [&] { add<<<1, 1, 0, stream>>>(total, 1); });
  measure("two launches in turn", [&] { add<<<1, 1, 0, stream>>>(total, 1), add<<<1, 1>>>(total, 1); });
  int one = 1;
  void *arguments[] = {&total, &one};
  measure("cooperative launch", [&] { CHECK(cudaLaunchCooperativeKernel(add, 1, 1, arguments)); });
  measure("record", [&] { CHECK(cudaEventRecord(event, stream)); });
  measure("copy in", [&] { CHECK(cudaMemcpy(memory, pageable, bytes, cudaMemcpyHostToDevice)); });
  measure("copy out", [&] { CHECK(cudaMemcpy(pageable, memory, bytes, cudaMemcpyDeviceToHost)); });
  measure("queued copy", [&] { CHECK(cudaMemcpyAsync(pinned, memory, bytes, cudaMemcpyDefault, stream)); });
  measure("copy of rows", [&] { CHECK(cudaMemcpy2D(memory, 101, memory + 9999, 77, 50, 9, cudaMemcpyDefault)); });
  measure("fill", [&] { CHECK(cudaMemset(memory, 1, bytes)); });
  measure("fill with words", [&] { CHECK(cuMemsetD32((CUdeviceptr)memory, 0x01020304, bytes / 4)); });
  measure("fill of rows", [&] { CHECK(cuMemsetD2D16((CUdeviceptr)memory, 64, 0x0506, 2, 9)); });
  measure("wait", [&] { CHECK(cudaStreamSynchronize(stream)); });

  // Two branches of five kernels.
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK(cudaEventRecord(event, stream));
  CHECK(cudaStreamWaitEvent(other, event));
  for (int node = 0; node < 10; node++) add<<<1, 1, 0, node % 2 ? stream : other>>>(total, 100);
  CHECK(cudaEventRecord(event, other));
  CHECK(cudaStreamWaitEvent(stream, event));
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&executable, graph, 0));
  measure("graph", [&] { CHECK(cudaGraphLaunch(executable, stream)); });
  cudaGraphExecUpdateResultInfo info;
  measure("updated graph", [&] {
    CHECK(cudaGraphExecUpdate(executable, graph, &info));
    CHECK(cudaGraphLaunch(executable, other));
  });

  unsigned words[2];
  CHECK(cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost));
  CHECK(cudaMemcpy(words, memory + 64, sizeof words, cudaMemcpyDeviceToHost));
  printf("%d %x %x\n", sum, words[0], words[1]);
}
