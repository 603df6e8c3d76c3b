// With no device to be had, every call says so, the reason is given once, and a managed variable
// can still be touched.
// env: OFFRAMP_DEVICE=cpu OFFRAMP_WORKERS=none
// stderr: OFFRAMP_WORKERS is `none`

#include "check.h"

__managed__ int value = 3;
__global__ void touch() { value++; }

int main() {
  int count = -1, *memory;
  value = 4;
  int lines = lines_on_stderr([&] {
    EXPECT(cudaGetDeviceCount(&count), cudaErrorNoDevice);
    EXPECT(cudaMalloc(&memory, 4), cudaErrorNoDevice);
    REFUSED(cudaErrorNoDevice, touch<<<1, 1>>>());
  });
  ENSURE(count == 0 && !memory && value == 4 && lines == 0);
}
