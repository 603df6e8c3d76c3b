// The built-in indices are objects, whose addresses last as long as the thread. GCC's built-ins for
// math work in kernels, and 128-bit integers round and clamp. Short macros do not break the headers.
// run: -DT=1 -DX=1 -DN=1 -DA=1 -DW=1 -Da=1 -Db=1 -Df=1 -Di=1 -Dk=1 -Dn=1 -Dp=1 -Dr=1 -Ds=1 -Dv=1
// run: -Dhi=1 -Dlo=1 -Dblock=1 -Dgrid=1 -Dkernel=1 -Dsine=1 -Dbias=1 -Dln2=1
// stdout: 0 wrong
#include <cooperative_groups.h>
#include <cuComplex.h>
#include <cuda.h>
#include <cuda_bf16.h>
#include <nvml.h>
#include <nvtx3/nvToolsExt.h>

#include <type_traits>

#if !defined __CUDA_FP16_TYPES_EXIST__ || !defined __CUDA_BF16_TYPES_EXIST__
#error the headers do not announce their types
#endif

struct Place {
  const uint3 &thread;
  __device__ Place() : thread(threadIdx) {}
};
__device__ const dim3 &shape() { return blockDim; }
__device__ __noinline__ unsigned read(const unsigned &field) { return field; }

__managed__ int wrong;

__global__ void check(float one, unsigned __int128 tie) {
  static_assert(std::is_same<decltype(threadIdx), const uint3>::value, "");
  static_assert(std::is_same<decltype(gridDim), const dim3>::value, "");
  Place place;
  unsigned axis = blockIdx.x % 3, fields[] = {threadIdx.x, threadIdx.y, threadIdx.z};
  bool right = (&place.thread.x)[axis] == fields[axis] && shape().y == 3 && shape().z == 2;
  right &= read(threadIdx.y) == fields[1];
  for (int each : {1, 2}) right &= __builtin_powf(2 * one, each) == 2 * each;
  right &= __builtin_expf(one) == expf(one) && __builtin_sin(one) == sin(double(one));
  right &= float(tie) == 0x1p100f && float(tie + 1) == 0x1.000002p100f && double(~(tie ^ tie)) == 0x1p128;
  right &= __int128(-0x1p127f * one) == __int128(tie << 51) && (unsigned __int128)(-one) == 0;
  right &= __int128(0x1p127f * one) == __int128((tie << 51) - 1);
  if (!right) atomicAdd(&wrong, 1);
}

int main() {
  unsigned __int128 unit = 1;
  check<<<3, dim3(8, 3, 2)>>>(1, unit << 100 | unit << 76);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("%d wrong\n", wrong);
}
