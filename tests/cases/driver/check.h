// What the cases in this folder share. One that prints nothing has passed.
#pragma once

#include <cuda.h>

#include <cstring>
#include <thread>

#include "../runtime/check.h"

#define GIVES(call, wanted)                                  \
  do {                                                       \
    CUresult result_ = (call);                               \
    if (result_ != (wanted)) {                               \
      const char *name_;                                     \
      cuGetErrorName(result_, &name_);                       \
      printf("line %d: %s, not %s\n", __LINE__, name_, #wanted); \
      exit(1);                                               \
    }                                                        \
  } while (0)

#define WORKS(call) GIVES(call, CUDA_SUCCESS)

#define PTX(text) ".version 7.0\n.target sm_70\n.address_size 64\n" text

// add(amount, target) adds `amount` and the variable `bias` to the target, once for each thread.
static const char ADD[] = PTX(R"(
.visible .global .align 4 .u32 bias;
.visible .entry add(.param .u32 amount, .param .u64 target) {
  .reg .u32 %r<3>;
  .reg .u64 %p;
  ld.param.u32 %r0, [amount];
  ld.param.u64 %p, [target];
  ld.global.u32 %r1, [bias];
  add.u32 %r2, %r0, %r1;
  red.add.u32 [%p], %r2;
  ret;
}
.visible .entry fail() { trap; }
)");

inline CUcontext start() {
  CUcontext context;
  WORKS(cuInit(0));
  WORKS(cuCtxCreate(&context, 0, 0));
  return context;
}

inline CUfunction load(const void *image, const char *name) {
  CUmodule module;
  CUfunction function;
  WORKS(cuModuleLoadData(&module, image));
  WORKS(cuModuleGetFunction(&function, module, name));
  return function;
}

inline CUdeviceptr counters(size_t count = 1) {
  CUdeviceptr pointer;
  WORKS(cuMemAlloc(&pointer, count * sizeof(int)));
  WORKS(cuMemsetD32(pointer, 0, count));
  return pointer;
}

inline int value_at(CUdeviceptr pointer) {
  int value;
  WORKS(cuMemcpyDtoH(&value, pointer, sizeof value));
  return value;
}

inline CUresult launch_add(CUfunction add, int amount, CUdeviceptr target, CUstream stream = 0) {
  void *arguments[] = {&amount, &target};
  return cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr);
}

// The arguments of `add` in the packed form.
struct Packed {
  struct {
    int amount;
    CUdeviceptr target;
  } buffer;
  size_t bytes = sizeof buffer;
  void *extra[5] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                    CU_LAUNCH_PARAM_END};

  Packed(int amount, CUdeviceptr target) : buffer{amount, target} {}
};
