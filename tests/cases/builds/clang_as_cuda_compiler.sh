#!/bin/sh
# clang accepts the toolkit folder as a CUDA installation. Projects that name clang as their CUDA compiler need that,
# and so do clangd and clang-tidy, which parse .cu files in the same way. Prints "ok".
set -eu
offramp=${OFFRAMP:-offramp}
folder=$(mktemp -d) && trap 'rm -rf "$folder"' EXIT && cd "$folder"
cat > answer.cu <<'END'
#include <cstdio>
__global__ void set(int *out) { out[threadIdx.x] = 42; }
int main() { int *out; cudaMallocManaged(&out, 4); set<<<1, 1>>>(out); cudaDeviceSynchronize(); printf("%d\n", *out); }
END
clang='clang++-22 --cuda-path=$CUDA_PATH --cuda-gpu-arch=sm_70'
# An editor has none of the variables that `exec` sets.
$offramp exec -- sh -c "env -u CPATH $clang -Werror -fsyntax-only answer.cu"
$offramp exec -- sh -c "$clang answer.cu -lcudart -o answer"
[ "$(./answer)" = 42 ] && echo ok
