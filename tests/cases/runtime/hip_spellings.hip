// What HIP spells in its own way, on the host and on the device.
// stdout: 1 hipErrorOutOfMemory hipErrorInvalidHandle

#include <hip/hip_bf16.h>
#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include "check.h"

template <class T, int kScale> __global__ void collect(T *out) {
  HIP_DYNAMIC_SHARED(int, lanes)
  static_assert(sizeof __ballot(1) == 8, "");
  lanes[hipThreadIdx_x] = __lane_id();
  cooperative_groups::this_thread_block().sync();
  int odd = __popcll(__ballot(lanes[hipThreadIdx_x] & 1) & __lanemask_lt());
  float2 pair = make_float2(1, 2) * 2 + make_float2(0, odd);
  pair /= 2;
  hipComplex square = hipCmulf(make_hipComplex(0, 2), make_hipComplex(0, 2));
  __hip_bfloat16 three = __float2bfloat16(3);
  out[hipThreadIdx_x] = kScale * (pair.y + hipCrealf(square) + __bfloat162float(three));
}

int main() {
  hipDeviceProp_t properties;
  hipDevice_t device;
  int multiprocessors, *numbers, *host;
  CHECK(hipInit(0));
  CHECK(hipDeviceGet(&device, 0));
  CHECK(hipGetDeviceProperties(&properties, device));
  CHECK(hipDeviceGetAttribute(&multiprocessors, hipDeviceAttributeMultiprocessorCount, device));
  ENSURE(multiprocessors == properties.multiProcessorCount && properties.arch.hasWarpShuffle);
  ENSURE(-make_int2(1, 2) == (make_int2(3, 5) >> 1) * -1 && make_int2(1, 2) != make_int2(1, 3));

  CHECK(hipHostMalloc(&host, 32 * sizeof(int)));
  CHECK(hipMalloc(&numbers, 32 * sizeof(int)));
  CHECK(hipMemsetD32((hipDeviceptr_t)numbers, 0x01020304, 31));
  CHECK(hipMemsetD16(numbers + 31, 0x0506, 2));
  EXPECT(hipMemsetD32(numbers, 1, 33), hipErrorInvalidValue);
  CHECK(hipMemcpyDtoH(host, numbers, 32 * sizeof(int)));
  ENSURE(host[0] == 0x01020304 && host[30] == 0x01020304 && host[31] == 0x05060506);

  hipGraph_t graph;
  hipGraphExec_t executable;
  CHECK(hipStreamBeginCapture(hipStreamPerThread, hipStreamCaptureModeGlobal));
  hipLaunchKernelGGL(HIP_KERNEL_NAME(collect<int, 10>), 1, 32, 128, hipStreamPerThread, numbers);
  CHECK(hipStreamEndCapture(hipStreamPerThread, &graph));
  CHECK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  CHECK(hipGraphLaunch(executable, 0));
  CHECK(hipMemcpyWithStream(host, numbers, 32 * sizeof(int), hipMemcpyDeviceToHost, 0));
  for (int lane = 0; lane < 32; lane++) ENSURE(host[lane] == 10 + lane / 2 * 5);
  CHECK(hipHostFree(host));

  const bool is_named = atoi(properties.gcnArchName + 3) == 10 * properties.major + properties.minor;
  printf("%d %s %s\n", is_named && !strncmp(properties.gcnArchName, "sm_", 3), hipGetErrorName(hipMalloc(&numbers, (size_t)-1)),
         hipGetErrorName(hipStreamDestroy(0)));
}
