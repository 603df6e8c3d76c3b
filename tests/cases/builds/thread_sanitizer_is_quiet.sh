#!/bin/sh
# A correct program whose host code is built with ThreadSanitizer ends, with no report: the sanitizer is told of the
# order that streams give, and sees nothing of the runtime's own threads. Needs g++ on PATH. Prints "ok".
set -eu
export OFFRAMP_DEVICE=cpu
offramp=${OFFRAMP:-offramp}
folder=$(mktemp -d) && trap 'rm -rf "$folder"' EXIT && cd "$folder"
cat > twice.cu <<'END'
__global__ void scale(float *x) { x[blockIdx.x * 256 + threadIdx.x] *= 2; }
void twice(float *x, int n, cudaStream_t stream) { scale<<<n / 256, 256, 0, stream>>>(x); }
END
cat > main.cpp <<'END'
#include <cuda_runtime.h>
#include <cstdio>
void twice(float *x, int n, cudaStream_t stream);
int calls;
void count(void *) { calls++; }
int main(int racy, char **) {
  const int n = 1 << 16;
  float *device, *pinned;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMalloc(&device, n * sizeof(float));
  cudaMallocHost(&pinned, n * sizeof(float));
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < n; i++) pinned[i] = round;
    cudaMemcpyAsync(device, pinned, n * sizeof(float), cudaMemcpyHostToDevice, stream);
    twice(device, n, stream);
    cudaMemcpyAsync(pinned, device, n * sizeof(float), cudaMemcpyDeviceToHost, stream);
    cudaLaunchHostFunc(stream, count, nullptr);
    if (racy > 1) calls++;
    cudaStreamSynchronize(stream);
    calls++;
  }
  printf("%g\n", pinned[n - 1]);
}
END
$offramp exec -- sh -c 'nvcc -c twice.cu && g++ -g -O1 -fsanitize=thread main.cpp twice.o -lcudart -o test'
timeout -s KILL 20 ./test > output
[ "$(cat output)" = 4 ]
# A true race with a host function is still found.
./test racy 2>&1 | grep -q "data race" && echo ok
