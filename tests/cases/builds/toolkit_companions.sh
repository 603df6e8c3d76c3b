#!/bin/sh
# Test scripts ask `nvidia-smi` whether there is a GPU and skip if it fails, run their memory tests through
# `compute-sanitizer`, and ask `hipconfig` for the platform. Under `exec` each is there. Prints "ok".
set -eu
export OFFRAMP_DEVICE=cpu
offramp=${OFFRAMP:-offramp}
folder=$(mktemp -d) && trap 'rm -rf "$folder"' EXIT && cd "$folder"
cat > overrun.cu <<'END'
__global__ void store(int *out) { out[threadIdx.x] = 1; }
int main(int count, char **) { int *out; cudaMalloc(&out, 16); store<<<1, 6 - count>>>(out); cudaDeviceSynchronize(); }
END
$offramp cc overrun.cu -o overrun
status=0
expect() {
  got=$($offramp exec -- sh -c "$2") || true
  [ "$got" = "$1" ] || { echo "$2: got '$got', expected '$1'" >&2; status=1; }
}
expect 1 'nvidia-smi -L | grep -c "^GPU 0"'
expect 1 'nvidia-smi --query-gpu=compute_cap --format=csv,noheader | grep -Ec "^[0-9]+\.[0-9]$"'
expect 7 'compute-sanitizer --tool memcheck --error-exitcode 7 ./overrun >&2; echo $?'
expect 1 'compute-sanitizer true | grep -c "ERROR SUMMARY: 0 errors"'
expect 5 'compute-sanitizer --leak-check full --error-exitcode=5 ./overrun leak >&2; echo $?'
expect 0 'compute-sanitizer --error-exitcode=5 ./overrun leak >&2; echo $?'
expect 1 'nvidia-smi --gpu-reset 2>&1 | grep -c "does not support .--gpu-reset"'
expect 70 __nvcc_device_query
expect 1 'hipconfig --platform | grep -Ec "^(amd|nvidia)$"'
expect 1 'nvcc --list-gpu-arch | grep -c "^compute_70$"'
[ $status = 0 ] && echo ok
