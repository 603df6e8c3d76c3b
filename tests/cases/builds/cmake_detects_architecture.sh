#!/bin/sh
# A CMake project can ask for the machine's architecture: by `native`, by FindCUDA's detection,
# and by a probe of its own that it starts with `nvcc --run`. Needs cmake 3.24 on PATH. Prints "ok".
set -eu
export OFFRAMP_DEVICE=cpu OFFRAMP_NVIDIA_DRIVER=absent
offramp=${OFFRAMP:-offramp}
folder=$(mktemp -d) && trap 'rm -rf "$folder"' EXIT && cd "$folder"
cat > probe.cu <<'END'
#include <cstdio>
int main() { cudaDeviceProp card; if (cudaGetDeviceProperties(&card, 0)) return 1; printf("%d%d", card.major, card.minor); }
END
cat > CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.24)
set(CMAKE_CUDA_ARCHITECTURES native)
project(probe LANGUAGES CXX CUDA)
add_executable(probe probe.cu)
include(FindCUDA/select_compute_arch)
cuda_detect_installed_gpus(installed)
message(STATUS "native: ${CMAKE_CUDA_ARCHITECTURES_NATIVE}; installed: ${installed}")
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --run ${CMAKE_SOURCE_DIR}/probe.cu
                WORKING_DIRECTORY ${CMAKE_BINARY_DIR} OUTPUT_VARIABLE found)
if(NOT found STREQUAL "70")
  message(FATAL_ERROR "nvcc --run gave '${found}'")
endif()
END
$offramp exec -- sh -c 'cmake -B build && cmake --build build' >&2
test "$(build/probe)" = 70 && echo ok
