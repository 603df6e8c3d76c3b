// Taking the last error does not make up for a kernel with an instruction that offramp lacks, and
// once a wait has failed, neither does another kernel.
// env: OFFRAMP_DEVICE=cpu
// stderr: istypep
#include "../runtime/check.h"

__global__ void exotic() { asm volatile("{ .reg .pred p; .reg .b64 t; istypep.texref p, t; }"); }
__global__ void plain() {}

int main() {
  const cudaError_t lost = cudaErrorNoKernelImageForDevice;
  REFUSED(lost, exotic<<<1, 1>>>());
  EXPECT(cudaDeviceSynchronize(), lost);
  EXPECT(cudaGetLastError(), lost);
  plain<<<1, 1>>>();
  EXPECT(cudaDeviceSynchronize(), lost);
}
