// A kernel faults on the host's heap, stack, statics and mappings, however it comes by the pointer
// and whatever the shape of the access, and also while other memory is registered.
// stdout: 96 of 96 faulted
// cpu-stderr: accessed pageable host memory at 0x
// cpu-stderr: copy the data to memory from cudaMalloc
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

struct Holder { int *values; };

__global__ void contiguous(int *values, Holder *, int *out) { out[threadIdx.x] = values[threadIdx.x]; }
__global__ void uniform(int *values, Holder *, int *out) { out[threadIdx.x] = *values; }
__global__ void scattered(int *values, Holder *, int *) { values[threadIdx.x * threadIdx.x % 61] = 1; }
__global__ void atomic(int *values, Holder *, int *) { atomicAdd(values, 1); }
__global__ void loaded(int *, Holder *holder, int *) { holder->values[threadIdx.x] = 1; }
__global__ void one_lane(int *values, Holder *, int *out) { *(threadIdx.x == 40 ? values : out) = 1; }

static int in_statics[64];

int main() {
  int on_stack[64] = {}, faulted = 0, tried = 0;
  auto map = [] { return (int *)mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); };
  int *other = map();
  for (int *values : {(int *)calloc(64, sizeof(int)), on_stack, in_statics, map()})
    for (auto kernel : {contiguous, uniform, scattered, atomic, loaded, one_lane})
      for (int round = 0; round < 4; round++, tried++) {
        int *out;
        Holder *holder, on_host = {values};
        cudaMalloc(&out, 64 * sizeof(int));
        cudaMalloc(&holder, sizeof *holder);
        cudaMemcpy(holder, &on_host, sizeof on_host, cudaMemcpyHostToDevice);
        if (round & 1) cudaHostRegister(other, 4096, 0);
        if (round & 2) cudaHostRegister(values, 256, 0), cudaHostUnregister(values);
        kernel<<<1, 64>>>(values, holder, out);
        faulted += cudaDeviceSynchronize() == cudaErrorIllegalAddress;
        cudaDeviceReset();
      }
  printf("%d of %d faulted\n", faulted, tried);
}
