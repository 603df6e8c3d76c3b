#!/bin/sh
# A program runs under valgrind, whose virtual CPU has no AVX-512: kernels are compiled for the CPU that the program
# sees, and not for the one that the compiler's process sees. Tells only on a machine with AVX-512. Prints "ok".
set -eu
export OFFRAMP_DEVICE=cpu
offramp=${OFFRAMP:-offramp}
folder=$(mktemp -d) && trap 'rm -rf "$folder"' EXIT && cd "$folder"
cat > fill.cu <<'END'
#include <cstdio>
__global__ void fill(int *out, int n) { if (threadIdx.x < n) out[threadIdx.x] = threadIdx.x; }
int main() {
  int *out, last = 0;
  cudaMallocManaged(&out, 256);
  fill<<<1, 64>>>(out, 50);
  cudaMemcpy(&last, out + 49, sizeof last, cudaMemcpyDeviceToHost);
  cudaFree(out);
  printf("%d\n", last);
}
END
$offramp cc -g fill.cu -o fill
[ "$(valgrind -q --error-exitcode=9 ./fill)" = 49 ] && echo ok
