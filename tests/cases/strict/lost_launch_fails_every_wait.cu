// After a kernel that offramp cannot run, launched alone or in a graph, every call that waits or
// queries fails until the device is reset. A launch that a card refuses too harms no later call.
// env: OFFRAMP_DEVICE=cpu
// stderr: istypep
#include "../runtime/check.h"

__global__ void exotic() { asm volatile("{ .reg .pred p; .reg .b64 t; istypep.texref p, t; }"); }
__global__ void plain() {}

template <class Launch> void fails_every_wait(Launch launch) {
  const cudaError_t lost = cudaErrorNoKernelImageForDevice;
  int *memory = zeroed<int>(), value;
  cudaStream_t stream;
  cudaEvent_t event;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaEventCreate(&event));
  launch(stream);
  plain<<<1, 1>>>();
  CHECK(cudaEventRecord(event, stream));
  EXPECT(cudaDeviceSynchronize(), lost);
  EXPECT(cudaGetLastError(), lost);
  EXPECT(cudaStreamSynchronize(stream), lost);
  EXPECT(cudaStreamQuery(stream), lost);
  EXPECT(cudaEventSynchronize(event), lost);
  EXPECT(cudaEventQuery(event), lost);
  EXPECT(cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost), lost);
  EXPECT(cudaFree(memory), lost);
  CHECK(cudaDeviceReset());
}

int main() {
  fails_every_wait([](cudaStream_t stream) { exotic<<<1, 1, 0, stream>>>(); });
  fails_every_wait([](cudaStream_t stream) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    exotic<<<1, 1, 0, stream>>>();
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    cudaGraphLaunch(executable, stream);
  });
  plain<<<1, 2048>>>();
  CHECK(cudaDeviceSynchronize());
}
