// Two devices have their own variables and streams, share addresses, wait for each other's events,
// and are reset apart.
// env: OFFRAMP_DEVICE=cpu OFFRAMP_CPU_DEVICES=2

#include "check.h"

__device__ int counter;

__global__ void count(int step, int *out) { *out = counter += step; }

int main() {
  int devices, *results[2];
  cudaStream_t streams[2];
  cudaEvent_t counted;
  CHECK(cudaGetDeviceCount(&devices));
  ENSURE(devices >= 2);
  EXPECT(cudaSetDevice(devices), cudaErrorInvalidDevice);
  for (int device = 0; device < 2; device++) {
    CHECK(cudaSetDevice(device));
    CHECK(cudaStreamCreate(&streams[device]));
    results[device] = zeroed<int>();
    for (int i = 0; i < 3; i++) count<<<1, 1, 0, cudaStreamPerThread>>>(device + 1, results[device]);
    ENSURE(fetch(results[device]) == 3 * (device + 1));
  }
  REFUSED(cudaErrorInvalidResourceHandle, count<<<1, 1, 0, streams[0]>>>(1, results[1]));

  cudaPointerAttributes attributes;
  CHECK(cudaPointerGetAttributes(&attributes, results[0]));
  ENSURE(attributes.type == cudaMemoryTypeDevice && attributes.device == 0);
  EXPECT(cudaMemcpy(results[1], results[0], 8, cudaMemcpyDefault), cudaErrorInvalidValue);

  CHECK(cudaEventCreate(&counted));
  Gate gate(streams[1]);
  count<<<1, 1, 0, streams[1]>>>(10, results[1]);
  CHECK(cudaEventRecord(counted, streams[1]));
  CHECK(cudaStreamWaitEvent(streams[0], counted));
  CHECK(cudaMemcpyPeerAsync(results[0], 0, results[1], 1, sizeof(int), streams[0]));
  EXPECT(cudaStreamQuery(streams[0]), cudaErrorNotReady);
  gate.open();
  CHECK(cudaStreamSynchronize(streams[0]));
  ENSURE(fetch(results[0]) == 16);

  CHECK(cudaDeviceReset());
  EXPECT(cudaStreamQuery(streams[1]), cudaErrorInvalidResourceHandle);
  CHECK(cudaStreamQuery(streams[0]));
  CHECK(cudaFree(results[0]));
  EXPECT(cudaFree(results[0]), cudaErrorInvalidValue);
}
