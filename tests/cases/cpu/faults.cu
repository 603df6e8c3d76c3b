// Each way for a kernel to fail is a sticky error with a message, and a reset recovers from it.
// env: OFFRAMP_DEVICE=cpu
// stdout: null store: cudaErrorIllegalAddress
// stdout: wild load: cudaErrorIllegalAddress
// stdout: far outside shared memory: cudaErrorIllegalAddress
// stdout: endless recursion: cudaErrorHardwareStackError
// stdout: trap: cudaErrorLaunchFailure
// stdout: deadlock: cudaErrorLaunchFailure
// stdout: bad string: cudaErrorIllegalAddress
// stdout: others loop for ever: cudaErrorIllegalAddress
// stdout: afterwards: 42
// stderr: block (2, 0, 0) of kernel `store` accessed the illegal address 0x0
// stderr: kernel `stray` accessed shared memory at the illegal offset
// stderr: kernel `recurse` overflowed its stack
// stderr: kernel `stall` is in a deadlock
// env: OFFRAMP_WORKERS=2

#include <cstdio>

__device__ int sink;

__global__ void store(int *target) {
  if (blockIdx.x == 2 && threadIdx.x == 5) *target = 42;
}

__global__ void load(const int *source) { sink = source[threadIdx.x]; }

__global__ void stray(int index) {
  __shared__ volatile int tile[32];
  tile[index + threadIdx.x] = 1;
}

__device__ __noinline__ int descend(int depth) {
  volatile int kept = depth;
  return depth < 0 ? 0 : descend(depth + 1) * 3 + kept;
}

__global__ void recurse(int depth) { sink = descend(depth); }

__global__ void trap() { __trap(); }

__global__ void stall() {
  if (threadIdx.x < 32)
    asm volatile("bar.sync 1, 64;");
  else
    asm volatile("bar.sync 2, 64;");
}

__global__ void print(const char *text) { printf("%s\n", text); }

__global__ void loop_or_store(int *target, unsigned step) {
  if (blockIdx.x == 1) *target = 1;
  for (unsigned odd = 1; odd != 0; odd += step) atomicAdd(&sink, 1);
}

static void outcome(const char *what) {
  cudaError_t status = cudaDeviceSynchronize();
  printf("%s: %s\n", what, status == cudaDeviceSynchronize() ? cudaGetErrorName(status) : "not sticky");
  cudaDeviceReset();
}

int main() {
  store<<<4, 64>>>(nullptr);
  outcome("null store");
  load<<<1, 32>>>((const int *)0xdead000000000000);
  outcome("wild load");
  stray<<<1, 32>>>(100000);
  outcome("far outside shared memory");
  recurse<<<1, 1>>>(0);
  outcome("endless recursion");
  trap<<<1, 1>>>();
  outcome("trap");
  stall<<<1, 64>>>();
  outcome("deadlock");
  print<<<1, 1>>>((const char *)8);
  outcome("bad string");
  loop_or_store<<<2, 32>>>(nullptr, 2);
  outcome("others loop for ever");

  int *value;
  cudaMallocManaged(&value, sizeof *value);
  store<<<4, 64>>>(value);
  cudaDeviceSynchronize();
  printf("afterwards: %d\n", *value);
}
