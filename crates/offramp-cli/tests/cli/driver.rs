//! The library as libcuda.

use crate::sandbox::{Expect, Sandbox};

/// Runs a kernel in the library that it finds by name, and then in a copy of that one's folder.
const TWO_DRIVERS: &str = r#"
#define _GNU_SOURCE
#include <assert.h>
#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>

#define CALL(name, ...) ((__typeof__(&name))find(driver, #name))(__VA_ARGS__)

static void *find(void *driver, const char *name) {
  void *function;
  __typeof__(&cuGetProcAddress) look_up = dlsym(driver, "cuGetProcAddress_v2");
  assert(!look_up(name, &function, 11000, 0, NULL));
  return function;
}

static CUdeviceptr run(void *driver) {
  int count, answer;
  CUcontext context;
  CUmodule module;
  CUfunction kernel;
  CUdeviceptr out;
  void *arguments[] = {&out};
  assert(driver && dlsym(driver, "offramp_marker"));
  assert(CALL(cuDeviceGetCount, &count) == CUDA_ERROR_NOT_INITIALIZED);
  assert(!CALL(cuInit, 0) && !CALL(cuCtxCreate, &context, 0, 0) && !CALL(cuMemAlloc, &out, 4));
  assert(!CALL(cuModuleLoad, &module, "answer.fatbin"));
  assert(!CALL(cuModuleGetFunction, &kernel, module, "answer"));
  assert(!CALL(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
  assert(!CALL(cuMemcpyDtoH, &answer, out, 4));
  printf("%d ", answer);
  return out;
}

int main(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL);
  assert(driver == dlopen("libcuda.so", RTLD_NOW));
  CUdeviceptr own = run(driver);
  CUdeviceptr others = run(dlopen("./copy/libcuda.so.1", RTLD_NOW | RTLD_DEEPBIND));
  assert(CALL(cuMemFree, others) == CUDA_ERROR_INVALID_VALUE && !CALL(cuMemFree, own));
}
"#;

#[test]
fn exec_provides_libcuda_and_a_copy_of_it_stands_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("answer.cu", r#"extern "C" __global__ void answer(int* out) { *out = 42; }"#);
    sandbox.write("main.c", TWO_DRIVERS);
    sandbox.offramp("cc -fatbin answer.cu").succeeds();
    let script = r#"cc main.c -ldl && cp -a "${LD_LIBRARY_PATH%%:*}" copy && ./a.out"#;
    assert_eq!(sandbox.offramp("exec -- sh -c").arg(script).succeeds(), "42 42 ");
}
