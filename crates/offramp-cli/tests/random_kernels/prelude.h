// What every random kernel starts from. It is compiled three ways: by `offramp cc`, by clang with no
// CUDA headers at all, and as plain C++ whose threads runner.cpp plays. A warp has LANES lanes.

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#include <cassert>
#elif defined(__NVCC__)
#include <cassert>
#elif defined(__CUDA__)
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#include <__clang_cuda_builtin_vars.h>
extern "C" __device__ void __assertfail(const char *, const char *, unsigned, const char *, unsigned long);
#define assert(test) ((test) ? (void)0 : __assertfail("", "", __LINE__, "", 1))
#define __syncthreads_count __nvvm_bar0_popc
#define __syncwarp __nvvm_bar_warp_sync
#define __ballot_sync __nvvm_vote_ballot_sync
#define __any_sync __nvvm_vote_any_sync
#define __all_sync __nvvm_vote_all_sync
#define __match_any_sync __nvvm_match_any_sync_i32
#define __reduce_add_sync(mask, value) (unsigned)__nvvm_redux_sync_add(value, mask)
#define __shfl_sync(mask, value, lane) __nvvm_shfl_sync_idx_i32(mask, value, lane, 31)
#define __shfl_xor_sync(mask, value, bits) __nvvm_shfl_sync_bfly_i32(mask, value, bits, 31)
#define __threadfence __nvvm_membar_gl
#define atomicAdd(word, value) __nvvm_atom_add_gen_i((int *)(word), value)
#define atomicExch(word, value) __nvvm_atom_xchg_gen_i((int *)(word), value)
#define atomicCAS(word, old, value) (unsigned)__nvvm_atom_cas_gen_i((int *)(word), old, value)
#else
#include "host.h"
#define __global__
#define __device__
#define __shared__ static
#define assert(test) ((test) ? (void)0 : __builtin_trap())
#define __syncthreads() (void)meet(Barrier, 0, 0, 0)
#define __syncthreads_count(test) (unsigned)meet(Barrier, 0, test, 0)
#define __syncwarp(mask) (void)meet(Sync, mask, 0, 0)
#define __ballot_sync(mask, test) meet(Ballot, mask, test, 0)
#define __any_sync(mask, test) (meet(Ballot, mask, test, 0) != 0)
#define __all_sync(mask, test) (meet(Ballot, mask, !(test), 0) == 0)
#define __match_any_sync(mask, value) meet(Match, mask, value, 0)
#define __reduce_add_sync(mask, value) (unsigned)meet(Sum, mask, value, 0)
#define __shfl_sync(mask, value, lane) (unsigned)meet(Shuffle, mask, value, lane)
#define __shfl_xor_sync(mask, value, bits) (unsigned)meet(Shuffle, mask, value, lane ^ (bits))
#define __threadfence() (void)0
#define atomicAdd(word, value) __sync_fetch_and_add(word, value)
#define atomicExch(word, value) __atomic_exchange_n(word, value, __ATOMIC_RELAXED)
#define atomicCAS(word, old, value) __sync_val_compare_and_swap(word, old, value)
#endif

typedef unsigned u32;
typedef unsigned long long u64;
#if LANES == 64
typedef u64 Mask;
#else
typedef u32 Mask;
#endif
#define ALL (~Mask(0))

#define JOIN(a, b) a##b
#define SHAPE_OF(name) JOIN(name, _shape)
#ifdef __CUDA__
#define SHAPE(...)
#define EXIT() asm volatile("exit;" ::: "memory")
// Unlike __syncthreads, this may be reached at several places at once.
#define BARRIER() asm volatile("barrier.sync 0;" ::: "memory")
#else
#define SHAPE(...) extern "C" const Shape SHAPE_OF(NAME) = {__VA_ARGS__, LANES};
#define EXIT() exit_thread()
#define BARRIER() __syncthreads()
#endif

// `in` and `table` hold the same numbers, none of them zero. `big` and `same` are equal.
#define KERNEL                                                                                       \
  extern "C" __global__ void NAME(const u32 *in, const u32 *__restrict__ table, u32 *out, u32 *words, \
                                  u32 n, u32 big, u32 same)

// `t` numbers the threads of a block, and `g` those of the grid.
#define START(threads)                                                                \
  constexpr u32 T = threads;                                                          \
  const u32 t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;  \
  const u32 b = blockIdx.y * gridDim.x + blockIdx.x, g = b * T + t, lane = t % LANES; \
  u32 v0 = g, v1 = in[g], v2 = n, v3 = 0, u0 = b, u1 = n;

#define HELPER static __device__ inline
#define CALLED static __device__ __attribute__((noinline, unused))

struct Item {
  u32 word;
  unsigned short half;
  unsigned char bytes[3];
  u64 wide;
};

HELPER u32 least(u32 a, u32 b) { return a < b ? a : b; }
HELPER u32 fold(u64 mask) { return u32(mask) + 3 * u32(mask >> 32); }
HELPER u32 digest(const Item &item) {
  return item.word + 3 * item.half + 5 * item.bytes[item.word % 3] + u32(item.wide >> 17);
}
HELPER Item item_of(u32 a, u32 b) {
  return {a, (unsigned short)b, {(unsigned char)a, 7, (unsigned char)(b >> 8)}, u64(a) * b};
}
CALLED Item turn(Item item, u32 by) {
  item.bytes[by % 3] += by;
  if (by & 4) item.wide += item.half;
  return item;
}
CALLED u32 descend(u32 depth, u32 *cell) {
  u32 own[2] = {*cell, depth};
  if (depth > 0) *cell += descend(depth - 1, own + depth % 2);
  return own[0] * 3 + own[1];
}
CALLED u32 doubled(u32 x) { return 2 * x; }
CALLED u32 halved(u32 x) { return x / 2; }
