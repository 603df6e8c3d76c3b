#!/bin/sh
# CMake's targets, a C compiler's -l and dlopen all find the libraries.
set -eu
offramp=$(realpath "$(command -v "${OFFRAMP:-offramp}")")
folder=$(mktemp -d) && trap 'rm -rf "$folder"' EXIT && cd "$folder"
cat > main.c <<'END'
#include <cublasLt.h>
#include <cufft.h>
#include <curand.h>
#include <cusparse.h>
#include <dlfcn.h>
#include <nvrtc.h>

int main(void) {
  const char *names[] = {"libcublas.so.12", "libcublasLt.so.12", "libcufft.so.11", "libcurand.so.10",
                         "libcusparse.so.12", "libnvrtc.so.12", "libcublas.so"};
  for (int i = 0; i < 7; i++) {
    void *library = dlopen(names[i], RTLD_NOW);
    if (!library || dlsym(library, "cublasCreate_v2") != (void *)cublasCreate) return 1;
  }
  cublasHandle_t handle;
  return cublasCreate(&handle) || cublasDestroy(handle);
}
END
cat > CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(found C CXX)
find_package(CUDAToolkit REQUIRED)
add_executable(main main.c)
target_link_libraries(main CUDA::cublas CUDA::cublasLt CUDA::cublas_static CUDA::cufft CUDA::curand CUDA::cusparse CUDA::nvrtc)
END
"$offramp" exec -- sh -c 'cmake -B build . && cmake --build build && build/main' > log 2>&1 || { cat log >&2; exit 1; }
"$offramp" cc main.c -lcublas -lcufft -o main && ./main
echo ok
