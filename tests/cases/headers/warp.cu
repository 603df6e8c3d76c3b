// Shuffles and matches for each type, votes, and the reductions with full and partial masks.
// stdout: shuffles: ok
// stdout: votes: ok
// stdout: reductions: ok

#include <cuda_bf16.h>

#include "members.h"

// Wide types carry the value in both words.
template <class T> __host__ __device__ T spread(int v) {
  return T(sizeof(T) == 8 ? v * 0x100000001ll : v);
}
#define SHUFFLES(X, T, Seen)                                                                      \
  X(Seen(__shfl_sync(~0u, spread<T>(value(t)), 5)), Seen(spread<T>(tile(32).at(5))))              \
  X(Seen(__shfl_up_sync(~0u, spread<T>(value(t)), 3, 8)), Seen(spread<T>(tile(8).at(t % 8 - 3)))) \
  X(Seen(__shfl_down_sync(~0u, spread<T>(value(t)), 2, 16)),                                      \
    Seen(spread<T>(tile(16).at(t % 16 + 2))))                                                     \
  X(Seen(__shfl_xor_sync(~0u, spread<T>(value(t)), 6)), Seen(spread<T>(value(t ^ 6))))
#define EXCHANGES(X, T)                             \
  SHUFFLES(X, T, T)                                 \
  X(__match_any_sync(~0u, spread<T>(value(t) % 3)), \
    SUM(32, u64(tile(32).at(i) % 3 == value(t) % 3) << i))
#define REDUCTION(X, name, T, start, combined) \
  X(name(~0u, T(value(t))), folded<T>(tile(32), start, [](T p, T q) { return combined; }))

template <class T, class Combine> T folded(const Members &members, T total, Combine combine) {
  for (int u : members.all) total = combine(total, value(u));
  return total;
}

__device__ unsigned all_match(double v) {
  int matched;
  unsigned mask = __match_all_sync(~0u, v, &matched);
  return mask + 2 * matched;
}

using ulong_t = unsigned long;
#define SHUFFLE_TYPES(X)                                                            \
  EXCHANGES(X, int) EXCHANGES(X, unsigned) EXCHANGES(X, long) EXCHANGES(X, ulong_t) \
  EXCHANGES(X, i64) EXCHANGES(X, u64) EXCHANGES(X, float) EXCHANGES(X, double)      \
  SHUFFLES(X, half, float) SHUFFLES(X, nv_bfloat16, float)                          \
  X(float(__shfl_xor_sync(~0u, half2(t, value(t)), 1).y), float(value(t ^ 1)))
FAMILY(Shuffles, Thread, SHUFFLE_TYPES);

#define VOTES(X)                                                     \
  X(__shfl_down(value(t), 1), tile(32).at(t % 32 + 1))               \
  X(__ballot(chosen(t)), SUM(32, u64(chosen(t / 32 * 32 + i)) << i)) \
  X(__any(t == 40), t / 32 == 1) X(__all(t != 40), t / 32 != 1)      \
  X(__uni_sync(~0u, t < 40), t / 32 != 1) X(all_match(t == 40), t / 32 != 1)
FAMILY(Votes, Thread, VOTES);

#define REDUCTIONS(X)                                                    \
  X(__reduce_add_sync(peers(), value(t)), alike().total(alike().size())) \
  X(__reduce_min_sync(peers(), value(t)), alike().least())               \
  REDUCTION(X, __reduce_add_sync, int, 0, p + q)                         \
  REDUCTION(X, __reduce_min_sync, int, 999, std::min(p, q))              \
  REDUCTION(X, __reduce_max_sync, int, -999, std::max(p, q))             \
  REDUCTION(X, __reduce_add_sync, unsigned, 0, p + q)                    \
  REDUCTION(X, __reduce_min_sync, unsigned, ~0u, std::min(p, q))         \
  REDUCTION(X, __reduce_max_sync, unsigned, 0, std::max(p, q))           \
  REDUCTION(X, __reduce_and_sync, unsigned, ~0u, p & q)                  \
  REDUCTION(X, __reduce_or_sync, unsigned, 0, p | q)                     \
  REDUCTION(X, __reduce_xor_sync, unsigned, 0, p ^ q)
FAMILY(Reductions, Thread, REDUCTIONS);

int main() {
  check<Shuffles>("shuffles", two_blocks());
  check<Votes>("votes", two_blocks());
  check<Reductions>("reductions", two_blocks());
}
