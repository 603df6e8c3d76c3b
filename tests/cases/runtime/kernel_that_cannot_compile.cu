// A kernel with an instruction that the device lacks is reported once, and harms no other.
// env: OFFRAMP_DEVICE=cpu
// stderr: istypep

#include "check.h"

__global__ void exotic() { asm volatile("{ .reg .pred p; .reg .b64 t; istypep.texref p, t; }"); }
__global__ void plain(int *out) { *out = 3; }

int main() {
  int lines = lines_on_stderr([] {
    for (int i = 0; i < 3; i++) REFUSED(cudaErrorNoKernelImageForDevice, exotic<<<1, 1>>>());
  });
  ENSURE(lines == 1);
  int *out = zeroed<int>();
  plain<<<1, 1>>>(out);
  ENSURE(fetch(out) == 3);
}
