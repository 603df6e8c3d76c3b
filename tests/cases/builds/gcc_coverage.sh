#!/bin/sh
# A project that g++ links can measure the coverage of the host code in its CUDA files with `--coverage` and GCC's gcov,
# as it does with nvcc. Needs g++ and gcov on PATH. Prints "ok".
set -eu
offramp=${OFFRAMP:-offramp}
folder=$(mktemp -d) && trap 'rm -rf "$folder"' EXIT && cd "$folder"
cat > launch.cu <<'END'
__global__ void set(int *out) { *out = 42; }
int answer() {
  int *out;
  cudaMallocManaged(&out, 4);
  set<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  return *out;
}
END
echo 'int answer(); int main() { return answer() != 42; }' > main.cpp
$offramp exec -- sh -c 'nvcc -ccbin g++ -Xcompiler --coverage -c launch.cu && g++ --coverage main.cpp launch.o -lcudart -o test' >&2
./test
./test
gcov launch.o >&2
grep -Eq '^ +2: +4:' launch.cu.gcov && echo ok
