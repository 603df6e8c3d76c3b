// A thread's view of the groups that it belongs to, on the device and as the host works it out.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "check.h"

namespace cg = cooperative_groups;

inline __host__ __device__ int value(int t) { return int(mix(t) % 201) - 100; }
inline __host__ __device__ bool chosen(int t) { return mix(t + 1000) % 3 != 0; }

// Composition of x -> a x + b, which does not commute and fills more than two words.
struct Affine {
  unsigned a, b, unused;
};
inline __host__ __device__ Affine affine(int t) { return {unsigned(mix(t)) | 1, unsigned(t), 0}; }
struct Compose {
  __host__ __device__ Affine operator()(Affine f, Affine g) const {
    return {f.a * g.a, f.b * g.a + g.b, 0};
  }
};

// The host's view of a group: its members' ranks in the block, and which of them this thread is.
struct Members {
  std::vector<int> all;
  int rank = 0;

  int size() const { return all.size(); }
  int at(int r) const { return value(all[r >= 0 && r < size() ? r : rank]); }
  int total(int count) const { return int(SUM(count, at(i))); }
  int least() const {
    int found = at(0);
    for (int t : all) found = std::min(found, value(t));
    return found;
  }
  unsigned composed(int count) const {
    Affine f{1, 0, 0};
    for (int i = 0; i < count; i++) f = Compose()(f, affine(all[i]));
    return f.b;
  }
};

struct Thread {
  int t;

  template <class Same> Members among(int span, Same same) const {
    Members members;
    for (int u = t / span * span; u < t / span * span + span; u++) {
      if (u == t) members.rank = members.size();
      if (same(u)) members.all.push_back(u);
    }
    return members;
  }
  Members tile(int size) const {
    return among(size, [](int) { return true; });
  }
  Members alike() const {
    return among(32, [&](int u) { return chosen(u) == chosen(t); });
  }
  Members labelled() const {
    return among(16, [&](int u) { return value(u) % 2 == value(t) % 2; });
  }
  Members four_of(Members parent) const {
    int first = parent.rank / 4 * 4, end = std::min(first + 4, parent.size());
    return {{parent.all.begin() + first, parent.all.begin() + end}, parent.rank % 4};
  }

  template <unsigned N> __device__ cg::thread_block_tile<N> group() const {
    return cg::tiled_partition<N>(cg::this_thread_block());
  }
  __device__ cg::coalesced_group alike_group() const {
    return cg::binary_partition(group<32>(), chosen(t));
  }
  __device__ cg::coalesced_group labelled_group() const {
    return cg::labeled_partition(group<16>(), value(t) % 2);
  }
  __device__ unsigned peers() const {
    unsigned mask = __ballot_sync(~0u, chosen(t));
    return chosen(t) ? mask : ~mask;
  }
  __device__ int in_branch() const {
    if (chosen(t)) return cg::reduce(cg::coalesced_threads(), value(t), cg::plus<int>());
    return -cg::coalesced_threads().size();
  }
  // Passes values round a group through shared memory, with only its barrier to order them.
  __device__ int rotated(cg::thread_group g) const {
    __shared__ int cells[kBlock];
    int rank = g.thread_rank(), size = g.size(), held = value(t);
    __syncthreads();  // a group of another size may still be using the cells
    for (int round = 0; round < 3; round++) {
      cells[t] = held;
      g.sync();
      held = cells[t - rank + (rank + size - 1) % size];
      cg::sync(g);
    }
    return held;
  }
};

inline std::vector<Thread> two_blocks() {
  std::vector<Thread> threads;
  for (int t = 0; t < 2 * kBlock; t++) threads.push_back({t % kBlock});
  return threads;
}
