// Shuffles, votes and matches reach all 64 lanes, in whole, partial and divided wavefronts.
// run: --offload-arch=gfx90a

#include <hip/hip_fp16.h>

#include "check.h"

#if defined(__HIP_DEVICE_COMPILE__) && !(__gfx90a__ && __GFX9__ && __AMDGCN_WAVEFRONT_SIZE == 64)
#error "the target's macros are missing"
#endif
#if defined(__CUDA_ARCH__) || !defined(__HIP_PLATFORM_AMD__)
#error "this is not the platform that the program asked for"
#endif

__device__ int number() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

__global__ void whole(int step) {
  const int t = number(), lane = t % 64, first = t - lane;
  REQUIRE(warpSize == 64 && __lane_id() == lane && __activemask() == ~0ull);
  REQUIRE(__shfl(t, 63 - lane) == first + 63 - lane);
  REQUIRE(__shfl(t, 64 + step) == first + step);
  REQUIRE(__shfl(t, step, 16) == t / 16 * 16 + step % 16);
  REQUIRE(__shfl_up(t, step) == (lane < step ? t : t - step));
  REQUIRE(__shfl_down(t, step) == (lane + step > 63 ? t : t + step));
  REQUIRE(__shfl_down(t, 5, 32) == (lane % 32 + 5 > 31 ? t : t + 5));
  REQUIRE(__shfl_xor(t + 0.5, 32) == (t ^ 32) + 0.5);
  REQUIRE(__shfl_xor(u64(t) << 40, step) == u64(t ^ step) << 40);
  REQUIRE(__half2float(__shfl_xor(__int2half_rn(t), 33)) == (t ^ 33));
  REQUIRE(__ballot(lane % 2) == 0xaaaaaaaaaaaaaaaa);
  REQUIRE(__any(lane == 63) && !__all(lane != 63) && __all(lane < 64));
  REQUIRE(__match_any(lane / 40) == (lane < 40 ? (1ull << 40) - 1 : ~0ull << 40));
  REQUIRE(__reduce_add_sync(~0ull, lane) == 2016 && __reduce_max_sync(~0ull, lane) == 63);
  int matched;
  REQUIRE(__match_all(first, &matched) == ~0ull && matched);
  REQUIRE(__match_all(lane / 63, &matched) == 0 && !matched);
}

__global__ void divided(int cut) {
  const int t = number(), lane = t % 64, lanes = min(64, int(blockDim.x) - t / 64 * 64);
  const u64 present = ~0ull >> (64 - lanes), low = present & ((1ull << cut) - 1);
  REQUIRE(__ballot_sync(present, true) == present);
  if (lane < cut) {
    REQUIRE(__shfl_sync(low, t, 0) == t - lane);
  } else {
    REQUIRE(__ballot_sync(present & ~low, true) == (present & ~low));
    REQUIRE(__shfl_sync(present & ~low, t, cut) == t - lane + cut);
  }
  // One lane leaves in each turn.
  int turns = 0;
  for (u64 left = present; (left = __ballot_sync(left, turns <= lane)) >> lane & 1;) turns++;
  REQUIRE(turns == lane + 1);
}

// The halves exchange through memory, and wait in different places.
__global__ void halves_meet() {
  __shared__ int words[128];
  const int t = number();
  words[t] = t;
  if (t & 32) __syncwarp(~0ull); else { words[t] += 1000; __syncwarp(~0ull); }
  REQUIRE(words[t ^ 32] == (t ^ 32) + (t & 32 ? 1000 : 0));
  REQUIRE(__syncthreads_count(t % 64 >= 60) == 8);
}

// A lock that lanes of one wavefront compete for.
__global__ void lock(int *held, int *count) {
  while (atomicCAS(held, 0, 1) != 0) {}
  __threadfence();
  ++*(volatile int *)count;
  __threadfence();
  atomicExch(held, 0);
}

int main() {
  hipDeviceProp_t properties;
  int lanes;
  CHECK(hipGetDeviceProperties(&properties, 0));
  CHECK(hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0));
  ENSURE(properties.warpSize == 64 && lanes == 64);
  ENSURE(std::string(properties.gcnArchName).find("gfx90a") == 0);

  for (dim3 block : {dim3(64), dim3(1024), dim3(16, 16), dim3(8, 4, 4), dim3(48, 4)})
    for (int step : {1, 37}) whole<<<2, block>>>(step);
  for (int threads : {64, 114, 170})
    for (int cut : {3, 41}) divided<<<2, threads>>>(cut);
  halves_meet<<<3, 128>>>();
  int *words = zeroed<int>(2);
  lock<<<2, 100>>>(words, words + 1);
  ENSURE(fetch(words + 1) == 200);
  return conclude();
}
