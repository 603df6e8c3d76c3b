// Each kind of fault has its own number and one line on stderr, and a reset clears it.
// env: OFFRAMP_DEVICE=cpu
// stderr: never true

#include <cassert>

#include "check.h"

__device__ __noinline__ int descend(volatile int *above) {
  volatile int here = *above + 1;
  return here < 0 ? 0 : descend(&here) + here;
}

__global__ void overflow(int *depth) { *depth = descend(depth); }
__global__ void give_up(int *) { __trap(); }
__global__ void insist(int *zero) { assert(*zero && "never true"); }

static void expect_fault(void (*kernel)(int *), cudaError_t wanted) {
  int lines = lines_on_stderr([=] {
    kernel<<<1, 1>>>(zeroed<int>());
    EXPECT(cudaDeviceSynchronize(), wanted);
    EXPECT(cudaPeekAtLastError(), wanted);
    CHECK(cudaDeviceReset());
  });
  ENSURE(lines == 1);
}

int main() {
  expect_fault(overflow, cudaErrorHardwareStackError);
  expect_fault(give_up, cudaErrorLaunchFailure);
  expect_fault(insist, cudaErrorAssert);
}
