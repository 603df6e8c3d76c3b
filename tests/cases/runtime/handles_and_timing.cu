// Stale and mixed-up handles are refused, events give times only when they have them, and a host
// function may not call the runtime.

#include "check.h"

int main() {
  cudaStream_t stream, gone;
  cudaEvent_t start, end, untimed;
  unsigned flags;
  int greatest = 1, priority = 1;
  CHECK(cudaDeviceGetStreamPriorityRange(nullptr, &greatest));
  CHECK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
  CHECK(cudaStreamGetFlags(stream, &flags));
  CHECK(cudaStreamGetPriority(stream, &priority));
  ENSURE(flags == cudaStreamNonBlocking && priority == greatest);
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&end, cudaEventBlockingSync));
  CHECK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));

  EXPECT(cudaStreamCreateWithFlags(&gone, 2), cudaErrorInvalidValue);
  CHECK(cudaStreamCreate(&gone));
  CHECK(cudaStreamDestroy(gone));
  for (cudaStream_t bad : {gone, (cudaStream_t)start, (cudaStream_t)&flags}) {
    EXPECT(cudaStreamSynchronize(bad), cudaErrorInvalidResourceHandle);
    EXPECT(cudaEventRecord(start, bad), cudaErrorInvalidResourceHandle);
    EXPECT(cudaStreamDestroy(bad), cudaErrorInvalidResourceHandle);
  }
  for (cudaStream_t fixed : {(cudaStream_t)0, cudaStreamLegacy, cudaStreamPerThread}) {
    CHECK(cudaStreamSynchronize(fixed));
    EXPECT(cudaStreamDestroy(fixed), cudaErrorInvalidResourceHandle);
  }
  EXPECT(cudaEventQuery((cudaEvent_t)stream), cudaErrorInvalidResourceHandle);
  EXPECT(cudaStreamWaitEvent(stream, nullptr), cudaErrorInvalidResourceHandle);

  float forwards, backwards;
  CHECK(cudaEventRecord(start, stream));
  CHECK(cudaEventRecord(untimed, stream));
  EXPECT(cudaEventElapsedTime(&forwards, start, end), cudaErrorInvalidResourceHandle);
  EXPECT(cudaEventElapsedTime(&forwards, start, untimed), cudaErrorInvalidResourceHandle);
  Gate gate(stream);
  CHECK(cudaEventRecord(end, stream));
  EXPECT(cudaEventElapsedTime(&forwards, start, end), cudaErrorNotReady);
  gate.open();
  CHECK(cudaEventSynchronize(end));
  CHECK(cudaEventElapsedTime(&forwards, start, end));
  CHECK(cudaEventElapsedTime(&backwards, end, start));
  ENSURE(forwards > 0 && backwards == -forwards);

  static cudaError_t inside = cudaSuccess, status = cudaErrorUnknown;
  CHECK(cudaLaunchHostFunc(stream, [](void *) { inside = cudaDeviceSynchronize(); }, nullptr));
  auto callback = [](cudaStream_t given, cudaError_t error, void *data) {
    if (given == data) status = error;
  };
  CHECK(cudaStreamAddCallback(stream, callback, stream, 0));
  EXPECT(cudaLaunchHostFunc(stream, nullptr, nullptr), cudaErrorInvalidValue);
  CHECK(cudaStreamSynchronize(stream));
  ENSURE(inside == cudaErrorNotPermitted && status == cudaSuccess);
}
