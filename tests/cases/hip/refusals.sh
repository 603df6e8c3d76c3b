#!/bin/sh
# What would go wrong with 64 lanes, or is not provided, is refused by name when it is compiled.
set -eu
offramp=${OFFRAMP:-offramp}
folder=$(mktemp -d) && trap 'rm -rf "$folder"' EXIT && cd "$folder"
refused() {
    printf '#include <hip/hip_runtime.h>\n__global__ void k(int *p) { *p = %s; }\n' "$1" > k.hip
    if "$offramp" cc --offload-arch=gfx90a -c k.hip 2>errors; then exit 1; fi
    grep -q "$2" errors || { cat errors >&2; exit 1; }
}
refused '__shfl_sync(0xffffffff, *p, 0)' 'a mask must have 64 bits'
refused '__builtin_amdgcn_mov_dpp(*p, 0x111, 0xf, 0xf, false)' __builtin_amdgcn_mov_dpp
echo ok
