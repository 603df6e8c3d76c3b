#!/bin/sh
# What `--genco` writes is loaded by hipModuleLoad, with or without an AMD target, and keeps the
# size of its wavefronts. A device that cannot run 64 lanes says so.
set -eu
offramp=${OFFRAMP:-offramp}
folder=$(mktemp -d) && trap 'rm -rf "$folder"' EXIT && cd "$folder"
cat > kernel.hip <<'END'
#include <hip/hip_runtime.h>
__device__ int bias = 1000;
extern "C" __global__ void count(int *out, int times) { *out = bias + times * __popcll(__ballot(1)); }
END
cat > host.cpp <<'END'
#include <hip/hip_runtime.h>
#include <cstdio>
#define CHECK(call) if (hipError_t status = (call)) return puts(hipGetErrorName(status)), 0
int main(int, char **argv) {
  hipCtx_t context, popped;
  hipModule_t module;
  hipFunction_t function;
  hipDeviceptr_t bias;
  size_t bytes;
  int most, answer = 2000;
  struct { int *out; int times; } arguments = {nullptr, 2};
  CHECK(hipInit(0));
  CHECK(hipCtxCreate(&context, 0, 0));
  CHECK(hipModuleLoad(&module, argv[1]));
  CHECK(hipModuleGetFunction(&function, module, "count"));
  if (hipModuleGetFunction(&function, module, "absent") != hipErrorNotFound) return 1;
  if (hipGetLastError() != hipErrorNotFound) return 1;
  CHECK(hipFuncGetAttribute(&most, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
  CHECK(hipModuleGetGlobal(&bias, &bytes, module, "bias"));
  CHECK(hipMemcpyHtoD(bias, &answer, bytes));
  CHECK(hipMalloc(&arguments.out, sizeof(int)));
  bytes = sizeof arguments;
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                   HIP_LAUNCH_PARAM_END};
  CHECK(hipModuleLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, nullptr, nullptr, extra));
  CHECK(hipCtxSynchronize());
  CHECK(hipMemcpyDtoH(&answer, arguments.out, sizeof answer));
  CHECK(hipModuleUnload(module));
  CHECK(hipCtxPopCurrent(&popped));
  CHECK(hipCtxDestroy(popped));
  printf("%d of %d\n", answer, most);
}
END
"$offramp" exec -- hipcc host.cpp -o host
"$offramp" exec -- hipcc --genco kernel.hip -o plain.co
"$offramp" exec -- hipcc --genco --offload-arch=gfx1100 kernel.hip -o narrow.co
"$offramp" exec -- hipcc --genco --offload-arch=gfx90a kernel.hip -o wide.co
expect() { [ "$1" = "$2" ] || { echo "got '$1', not '$2'" >&2; exit 1; }; }
expect "$(./host plain.co)" "2064 of 1024"
expect "$(./host narrow.co)" "2064 of 1024"
expect "$(OFFRAMP_DEVICE=cpu ./host wide.co)" "2128 of 1024"
case $("$offramp" exec -- rocm_agent_enumerator) in
*gfx9*) ;;
*)
    expect "$(./host wide.co 2>errors)" hipErrorNoBinaryForGpu
    grep -q "64 lanes" errors
    ;;
esac
echo ok
