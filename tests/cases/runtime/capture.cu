// Stream capture: forking and joining, editing the frontier, the modes, and each way to spoil it.

#include <thread>

#include "check.h"

__global__ void append(int *number, int digit) { *number = *number * 10 + digit; }

static cudaStream_t origin, side;
static cudaEvent_t event;
static int *number;

static void begin(cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
  CHECK(cudaStreamBeginCapture(origin, mode));
}

static void follow(cudaStream_t waiter, cudaStream_t leader) {
  CHECK(cudaEventRecord(event, leader));
  CHECK(cudaStreamWaitEvent(waiter, event));
}

static cudaStreamCaptureStatus status_of(cudaStream_t stream) {
  cudaStreamCaptureStatus status;
  CHECK(cudaStreamIsCapturing(stream, &status));
  return status;
}

static cudaError_t end(cudaStream_t stream = origin) {
  cudaGraph_t graph = (cudaGraph_t)1;
  cudaError_t status = cudaStreamEndCapture(stream, &graph);
  ENSURE((status == cudaSuccess) == (graph != nullptr));
  return status;
}

static void fork_and_join() {
  int *scratch, seen = 0, result = 0;
  begin();
  CHECK(cudaMallocAsync(&scratch, sizeof(int), origin));
  CHECK(cudaMemsetAsync(scratch, 0, sizeof(int), origin));
  follow(side, origin);
  append<<<1, 1, 0, origin>>>(number, 1);
  append<<<1, 1, 0, side>>>(scratch, 7);
  follow(origin, side);

  cudaStreamCaptureStatus status;
  cudaGraph_t growing, graph;
  const cudaGraphNode_t *frontier;
  size_t count;
  CHECK(cudaStreamGetCaptureInfo(origin, &status, nullptr, &growing, &frontier, &count));
  ENSURE(status == cudaStreamCaptureStatusActive && count == 2);
  cudaGraphNode_t join;
  CHECK(cudaGraphAddEmptyNode(&join, growing, frontier, count));
  CHECK(cudaStreamUpdateCaptureDependencies(origin, &join, 1, cudaStreamSetCaptureDependencies));
  CHECK(cudaMemcpyAsync(&result, scratch, sizeof(int), cudaMemcpyDeviceToHost, origin));
  CHECK(cudaFreeAsync(scratch, origin));
  CHECK(cudaLaunchHostFunc(origin, [](void *seen) { ++*(int *)seen; }, &seen));
  CHECK(cudaStreamEndCapture(origin, &graph));
  CHECK(cudaGraphGetEdges(graph, nullptr, nullptr, &count));
  ENSURE(graph == growing && count == 8 && status_of(side) == cudaStreamCaptureStatusNone);
  ENSURE(fetch(number) == 0 && seen == 0 && result == 0);

  cudaGraphExec_t executable;
  CHECK(cudaGraphInstantiate(&executable, graph));
  CHECK(cudaGraphDestroy(graph));
  for (int i = 0; i < 3; i++) CHECK(cudaGraphLaunch(executable, origin));
  ENSURE(fetch(number) == 111 && seen == 3 && result == 7);
}

static void end_spoiled() {
  ENSURE(status_of(origin) == cudaStreamCaptureStatusInvalidated);
  REFUSED(cudaErrorStreamCaptureInvalidated, append<<<1, 1, 0, origin>>>(number, 9));
  EXPECT(end(), cudaErrorStreamCaptureInvalidated);
}

#define SPOILS(call, wanted) \
  do {                       \
    begin();                 \
    EXPECT(call, wanted);    \
    end_spoiled();           \
  } while (0)

static void broken_rules() {
  void *memory;
  SPOILS(cudaStreamSynchronize(origin), cudaErrorStreamCaptureUnsupported);
  SPOILS(cudaDeviceSynchronize(), cudaErrorStreamCaptureUnsupported);
  SPOILS(cudaMalloc(&memory, 1), cudaErrorStreamCaptureUnsupported);
  SPOILS(cudaFree(number), cudaErrorStreamCaptureUnsupported);
  SPOILS(cudaMemset(number, 0, 1), cudaErrorStreamCaptureImplicit);
  SPOILS((cudaEventRecord(event, origin), cudaEventQuery(event)), cudaErrorCapturedEvent);
  SPOILS((cudaEventRecord(event, side), cudaStreamWaitEvent(origin, event)),
         cudaErrorStreamCaptureIsolation);
  SPOILS((follow(side, origin), end(side)), cudaErrorStreamCaptureUnmatched);
  EXPECT(cudaStreamWaitEvent(side, event), cudaErrorInvalidValue);

  CHECK(cudaStreamBeginCapture(side, cudaStreamCaptureModeGlobal));
  SPOILS((cudaEventRecord(event, side), cudaStreamWaitEvent(origin, event)),
         cudaErrorStreamCaptureMerge);
  EXPECT(end(side), cudaErrorStreamCaptureInvalidated);

  begin();
  EXPECT(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal), cudaErrorIllegalState);
  follow(side, origin);
  append<<<1, 1, 0, side>>>(number, 9);
  EXPECT(end(), cudaErrorStreamCaptureUnjoined);
  EXPECT(end(), cudaErrorIllegalState);
  EXPECT(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal), cudaErrorStreamCaptureUnsupported);
  ENSURE(fetch(number) == 111);
}

static void cooperative_nodes_stay_so() {
  int digit = 0;
  void *arguments[] = {&number, &digit};
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaKernelNodeParams launch;
  size_t count = 1;
  begin();
  CHECK(cudaLaunchCooperativeKernel(append, 1, 1, arguments, 0, origin));
  CHECK(cudaStreamEndCapture(origin, &graph));
  CHECK(cudaGraphGetNodes(graph, &node, &count));
  CHECK(cudaGraphKernelNodeGetParams(node, &launch));
  launch.gridDim = 1 << 20;
  EXPECT(cudaGraphKernelNodeSetParams(node, &launch), cudaErrorCooperativeLaunchTooLarge);
}

static void modes() {
  void *memory;
  auto elsewhere = [](auto body) { std::thread(body).join(); };
  begin(cudaStreamCaptureModeGlobal);
  elsewhere([&] {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeThreadLocal;
    CHECK(cudaThreadExchangeStreamCaptureMode(&mode));
    CHECK(cudaMalloc(&memory, 1));
    CHECK(cudaThreadExchangeStreamCaptureMode(&mode));
    EXPECT(cudaMalloc(&memory, 1), cudaErrorStreamCaptureUnsupported);
  });
  EXPECT(end(), cudaErrorStreamCaptureInvalidated);

  begin(cudaStreamCaptureModeThreadLocal);
  elsewhere([&] {
    CHECK(cudaMalloc(&memory, 1));
    EXPECT(end(), cudaErrorStreamCaptureWrongThread);
  });

  begin(cudaStreamCaptureModeRelaxed);
  CHECK(cudaMalloc(&memory, 1));
  elsewhere([] { CHECK(end()); });

  begin();
  CHECK(cudaStreamDestroy(origin));
  CHECK(cudaDeviceSynchronize());
}

int main() {
  number = zeroed<int>();
  CHECK(cudaStreamCreate(&origin));
  CHECK(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
  CHECK(cudaEventCreate(&event));
  fork_and_join();
  broken_rules();
  cooperative_nodes_stay_so();
  modes();
}
