// Initialising, devices, the stack of contexts, and what ends with a context.
// run: -lcuda
// stderr: trap
#include "check.h"

static bool primary_is_active() {
  unsigned flags;
  int is_active;
  WORKS(cuDevicePrimaryCtxGetState(0, &flags, &is_active));
  return is_active;
}

static CUcontext current() {
  CUcontext context;
  WORKS(cuCtxGetCurrent(&context));
  return context;
}

static void devices() {
  int number, other;
  GIVES(cuDeviceGetCount(&number), CUDA_ERROR_NOT_INITIALIZED);
  WORKS(cuDriverGetVersion(&number));
  ENSURE(number == CUDA_VERSION);
  GIVES(cuInit(1), CUDA_ERROR_INVALID_VALUE);
  WORKS(cuInit(0));
  WORKS(cuDeviceGetCount(&number));
  GIVES(cuDeviceGet(&other, number), CUDA_ERROR_INVALID_DEVICE);
  GIVES(cuDeviceGet(nullptr, 0), CUDA_ERROR_INVALID_VALUE);
  WORKS(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
  ENSURE(number == 32);
  WORKS(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 0));
  ENSURE(number == 1);
  GIVES(cuDeviceGetAttribute(&number, (CUdevice_attribute)0, 0), CUDA_ERROR_INVALID_VALUE);
  char name[4];
  WORKS(cuDeviceGetName(name, sizeof name, 0));
  ENSURE(strlen(name) == 3);

  // A pool is its device's, and can be set up before there is a context.
  CUmemoryPool pool;
  cuuint64_t threshold = 1 << 20;
  WORKS(cuDeviceGetDefaultMemPool(&pool, 0));
  WORKS(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold));
  ENSURE(!current() && !primary_is_active());
}

static void stack() {
  CUdeviceptr memory;
  CUcontext first, second, popped;
  GIVES(cuMemAlloc(&memory, 4), CUDA_ERROR_INVALID_CONTEXT);
  GIVES(cuCtxPopCurrent(&popped), CUDA_ERROR_INVALID_CONTEXT);
  WORKS(cuCtxCreate(&first, CU_CTX_SCHED_YIELD, 0));
  memory = counters();
  WORKS(cuCtxCreate(&second, 0, 0));
  CUfunction add = load(ADD, "add");
  WORKS(cuCtxPopCurrent(&popped));
  unsigned flags;
  WORKS(cuCtxGetFlags(&flags));
  ENSURE(popped == second && current() == first && flags == CU_CTX_SCHED_YIELD);

  // A thread with no context may use what exists, and still has none afterwards.
  std::thread([&] {
    CUstream stream;
    GIVES(cuStreamCreate(&stream, 0), CUDA_ERROR_INVALID_CONTEXT);
    WORKS(launch_add(add, 5, memory));
    ENSURE(!current());
    WORKS(cuCtxSetCurrent(second));
    WORKS(cuCtxDestroy(second));
  }).join();
  GIVES(launch_add(add, 5, memory), CUDA_ERROR_INVALID_HANDLE);
  GIVES(cuCtxSetCurrent(second), CUDA_ERROR_INVALID_CONTEXT);
  ENSURE(value_at(memory) == 5);

  std::thread([&] { WORKS(cuCtxDestroy(first)); }).join();
  GIVES(cuCtxSynchronize(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  WORKS(cuCtxSetCurrent(nullptr));
  first = start();
  GIVES(cuMemFree(memory), CUDA_ERROR_INVALID_VALUE);
  WORKS(cuCtxDestroy(first));
  GIVES(cuCtxDestroy(first), CUDA_ERROR_INVALID_CONTEXT);
  ENSURE(!current() && !primary_is_active());
}

static void primary() {
  CUcontext context, again;
  GIVES(cuDevicePrimaryCtxRelease(0), CUDA_ERROR_INVALID_CONTEXT);
  WORKS(cuDevicePrimaryCtxRetain(&context, 0));
  WORKS(cuDevicePrimaryCtxRetain(&again, 0));
  ENSURE(context == again && !current() && primary_is_active());
  WORKS(cuCtxPushCurrent(context));
  GIVES(cuCtxDestroy(context), CUDA_ERROR_INVALID_CONTEXT);
  size_t limit;
  WORKS(cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, 4096));
  WORKS(cuCtxGetLimit(&limit, CU_LIMIT_PRINTF_FIFO_SIZE));
  ENSURE(limit == 4096);

  CUfunction fail = load(ADD, "fail");
  WORKS(cuLaunchKernel(fail, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, nullptr));
  GIVES(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED);
  WORKS(cuDevicePrimaryCtxRelease(0));
  GIVES(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED);
  WORKS(cuDevicePrimaryCtxReset(0));
  GIVES(cuLaunchKernel(fail, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, nullptr), CUDA_ERROR_INVALID_HANDLE);
  ENSURE(value_at(counters()) == 0);
  WORKS(cuDevicePrimaryCtxRelease(0));
  ENSURE(!primary_is_active());
  WORKS(cuCtxPopCurrent(nullptr));

  // The Runtime API takes the primary context, and keeps it.
  CHECK(cudaFree(nullptr));
  ENSURE(current() == context);
  CUdeviceptr memory = counters();
  WORKS(cuDevicePrimaryCtxRetain(&again, 0));
  WORKS(cuDevicePrimaryCtxRelease(0));
  ENSURE(primary_is_active() && value_at(memory) == 0);
}

// PyCUDA ends its contexts so, and gives each kernel a shape that no launch uses.
static void attachments() {
  CUcontext own, attached;
  WORKS(cuCtxCreate(&own, 0, 0));
  GIVES(cuCtxAttach(&attached, 1), CUDA_ERROR_INVALID_VALUE);
  WORKS(cuCtxAttach(&attached, 0));
  WORKS(cuCtxDetach(attached));
  ENSURE(attached == own && current() == own);
  CUfunction add = load(ADD, "add");
  WORKS(cuFuncSetBlockShape(add, 32, 1, 1));
  GIVES(cuFuncSetBlockShape(add, 0, 1, 1), CUDA_ERROR_INVALID_VALUE);
  WORKS(cuCtxDetach(own));
  ENSURE(current() != own);
  GIVES(cuCtxDetach(own), CUDA_ERROR_INVALID_CONTEXT);
}

int main() {
  devices();
  attachments();
  stack();
  primary();
}
