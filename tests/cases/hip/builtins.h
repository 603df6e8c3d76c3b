// AMD's built-ins, for a wavefront of either size.

#include "check.h"

__global__ void builtins(float *words) {
  const int t = threadIdx.x, lane = t % warpSize, first = t - lane;
  const u64 all = ~0ull >> (64 - warpSize);
  REQUIRE(__builtin_amdgcn_wavefrontsize() == warpSize && __builtin_amdgcn_workitem_id_x() == t);
  REQUIRE(__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)) == lane);
  REQUIRE(__builtin_amdgcn_readfirstlane(t) == first);
  REQUIRE(__builtin_amdgcn_readlane(t, warpSize - 1) == first + warpSize - 1);
  REQUIRE(__builtin_amdgcn_ds_bpermute(4 * (lane ^ 17), t) == (t ^ 17));
  REQUIRE(__builtin_amdgcn_ballot_w64(lane >= 3) == (all & ~7ull));
  REQUIRE((__lanemask_lt() | __lanemask_eq() | __lanemask_gt()) == all);
  REQUIRE(__popcll(__ballot(true) & __lanemask_lt()) == lane);

  __builtin_nontemporal_store(float(t), words + t);
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  REQUIRE(__builtin_nontemporal_load(words + (t ^ 64)) == (t ^ 64));

  __shared__ int near[128];
  near[t] = t;
  __builtin_amdgcn_wave_barrier();
  REQUIRE(near[t ^ (warpSize - 1)] == (t ^ (warpSize - 1)));
  if (lane > 20) REQUIRE(__builtin_amdgcn_readfirstlane(t) == first + 21);
}

struct Sums {
  float single, least;
  double most;
  unsigned long wide;
  int scoped;
};

__global__ void atomics(Sums *sums) {
  unsafeAtomicAdd(&sums->single, 0.5f);
  safeAtomicAdd(&sums->single, 0.25f);
  atomicMin_system(&sums->least, -float(threadIdx.x));
  unsafeAtomicMax(&sums->most, double(threadIdx.x));
  atomicOr(&sums->wide, 1ul << threadIdx.x % 64);
  __hip_atomic_fetch_add(&sums->scoped, 2, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

int main() {
  builtins<<<1, 128>>>(zeroed<float>(128));
  Sums *device = zeroed<Sums>();
  atomics<<<2, 100>>>(device);
  const Sums sums = fetch(device);
  ENSURE(sums.single == 150 && sums.least == -99 && sums.most == 99);
  ENSURE(sums.wide == ~0ul && sums.scoped == 400);
  return conclude();
}
