// Each way to launch, occupancy, graphs, and objects that pass between the two interfaces.
#include "check.h"

__global__ void twice(int *value) { *value *= 2; }

static void launches(CUfunction add) {
  CUdeviceptr sum = counters();
  Packed packed(1, sum);
  void *each[] = {&packed.buffer.amount, &sum};
  WORKS(cuLaunchKernel(add, 2, 3, 1, 4, 1, 5, 0, 0, each, nullptr));
  WORKS(cuLaunchKernel(add, 1, 1, 2, 1, 40, 1, 0, 0, nullptr, packed.extra));
  WORKS(cuLaunchCooperativeKernel(add, 2, 1, 1, 50, 1, 1, 0, 0, each));
  CUlaunchAttribute cooperative = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE};
  cooperative.value.cooperative = 1;
  CUlaunchConfig config = {1, 1, 1, 3, 1, 1, 0, CU_STREAM_PER_THREAD, &cooperative, 1};
  WORKS(cuLaunchKernelEx(&config, add, nullptr, packed.extra));
  ENSURE(value_at(sum) == 120 + 80 + 100 + 3);

  config.gridDimX = 1 << 20;
  GIVES(cuLaunchKernelEx(&config, add, each, nullptr), CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
  GIVES(cuLaunchKernel(add, 0, 1, 1, 1, 1, 1, 0, 0, each, nullptr), CUDA_ERROR_INVALID_VALUE);
  GIVES(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, 0, each, packed.extra), CUDA_ERROR_INVALID_VALUE);
  GIVES(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, nullptr), CUDA_ERROR_INVALID_VALUE);
  packed.bytes = 12;
  GIVES(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, 0, 0, packed.extra), CUDA_ERROR_INVALID_VALUE);
  GIVES(launch_add(nullptr, 1, sum), CUDA_ERROR_INVALID_HANDLE);
  CHECK(cudaGetLastError());
}

static void questions(CUfunction add) {
  int value, blocks, threads, processors;
  size_t offset, bytes;
  const char *name;
  WORKS(cuFuncGetName(&name, add));
  WORKS(cuFuncGetParamInfo(add, 1, &offset, &bytes));
  ENSURE(!strcmp(name, "add") && offset == 8 && bytes == 8);
  GIVES(cuFuncGetParamInfo(add, 2, &offset, &bytes), CUDA_ERROR_INVALID_VALUE);
  WORKS(cuFuncSetAttribute(add, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000));
  WORKS(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, add));
  ENSURE(value == 60000);
  GIVES(cuFuncSetAttribute(add, CU_FUNC_ATTRIBUTE_NUM_REGS, 1), CUDA_ERROR_INVALID_VALUE);

  WORKS(cuDeviceGetAttribute(&processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
  WORKS(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 0));
  ENSURE(blocks == 8);
  WORKS(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, add, nullptr, 0, 0));
  ENSURE(threads == 1024 && blocks == 2 * processors);
  auto shared_bytes = [](int threads) { return (size_t)threads * 128; };
  WORKS(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, add, shared_bytes, 0, 300));
  int room, reserved;
  WORKS(cuDeviceGetAttribute(&room, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 0));
  WORKS(cuDeviceGetAttribute(&reserved, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 0));
  // The largest size that keeps the most threads resident, which with 96 KiB is 256.
  const auto resident = [=](int size) { return room / (size * 128 + reserved) * size; };
  ENSURE(threads <= 300 && blocks * threads == resident(threads) * processors);
  for (int size = 32; size <= 300; size += 32) ENSURE(resident(size) + (size > threads) <= resident(threads));
}

static void graphs(CUfunction add) {
  CUdeviceptr sum = counters();
  int result = 0;
  CUgraph graph;
  CUgraphNode fill, launch, copy;
  CUgraphExec executable;
  WORKS(cuGraphCreate(&graph, 0));
  CUDA_MEMSET_NODE_PARAMS filling = {sum, 0, 1000, 4, 1, 1};
  WORKS(cuGraphAddMemsetNode(&fill, graph, nullptr, 0, &filling, nullptr));
  Packed packed(2, sum);
  CUDA_KERNEL_NODE_PARAMS launching = {add, 3, 1, 1, 5, 1, 1, 0, nullptr, packed.extra}, launched;
  WORKS(cuGraphAddKernelNode(&launch, graph, &fill, 1, &launching));
  CUDA_MEMCPY3D copying = {}, copied;
  copying.srcMemoryType = CU_MEMORYTYPE_DEVICE, copying.srcDevice = sum;
  copying.dstMemoryType = CU_MEMORYTYPE_HOST, copying.dstHost = &result;
  copying.WidthInBytes = 4, copying.Height = copying.Depth = 1;
  WORKS(cuGraphAddMemcpyNode(&copy, graph, &launch, 1, &copying, nullptr));
  WORKS(cuGraphKernelNodeGetParams(launch, &launched));
  WORKS(cuGraphMemcpyNodeGetParams(copy, &copied));
  ENSURE(launched.func == add && launched.blockDimX == 5 && *(int *)launched.kernelParams[0] == 2);
  ENSURE(copied.dstMemoryType == CU_MEMORYTYPE_HOST && copied.dstHost == &result);

  WORKS(cuGraphInstantiate(&executable, graph, 0));
  WORKS(cuGraphLaunch(executable, 0));
  WORKS(cuStreamSynchronize(0));
  ENSURE(result == 1030);
  packed.buffer.amount = 3;
  WORKS(cuGraphExecKernelNodeSetParams(executable, launch, &launching));
  CHECK(cudaGraphLaunch(executable, 0));
  WORKS(cuCtxSynchronize());
  ENSURE(result == 1045);
  WORKS(cuGraphExecDestroy(executable));
  GIVES(cuGraphLaunch(executable, 0), CUDA_ERROR_INVALID_VALUE);
}

static void mixed(CUfunction add) {
  int *value = zeroed<int>(), amount = 4, calls = 0;
  void *arguments[] = {&amount, &value};
  CUstream stream;
  CUevent done;
  CUgraph graph;
  CUgraphExec executable;
  WORKS(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
  CHECK(cudaEventCreate(&done));
  WORKS(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  WORKS(launch_add(add, 1, (CUdeviceptr)value, stream));
  twice<<<1, 1, 0, stream>>>(value);
  CHECK(cudaLaunchKernel(add, 1, 1, arguments, 0, stream));
  WORKS(cuLaunchHostFunc(stream, [](void *calls) { ++*(int *)calls; }, &calls));
  CHECK(cudaStreamEndCapture(stream, &graph));
  WORKS(cuGraphInstantiate(&executable, graph, 0));
  WORKS(cuGraphLaunch(executable, stream));
  WORKS(cuGraphLaunch(executable, stream));
  Gate gate(stream);
  WORKS(cuEventRecord(done, stream));
  GIVES(cuEventQuery(done), CUDA_ERROR_NOT_READY);
  gate.open();
  WORKS(cuEventSynchronize(done));
  ENSURE(calls == 2 && fetch(value) == 18);
  CHECK(cudaStreamDestroy(stream));
  GIVES(cuStreamQuery(stream), CUDA_ERROR_INVALID_HANDLE);
  WORKS(cuMemFree((CUdeviceptr)value));
}

int main() {
  start();
  CUfunction add = load(ADD, "add");
  launches(add);
  questions(add);
  graphs(add);
  mixed(add);
}
