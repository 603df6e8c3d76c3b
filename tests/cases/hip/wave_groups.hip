// Cooperative groups are cut from wavefronts of 64 lanes.
// run: --offload-arch=gfx942

#include "check.h"

#include <hip/hip_cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

template <unsigned Size> __global__ void tiles() {
  const cg::thread_block block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<Size>(block);
  const unsigned t = block.thread_rank(), rank = t % Size;
  REQUIRE(tile.size() == Size && tile.thread_rank() == rank && tile.meta_group_rank() == t / Size);
  REQUIRE(tile.shfl(t, Size - 1) == t - rank + Size - 1);
  REQUIRE(tile.shfl_down(t, 1) == (rank == Size - 1 ? t : t + 1));
  REQUIRE(tile.shfl_xor(t, Size / 2) == (t ^ Size / 2));
  REQUIRE(tile.ballot(rank == Size - 1) == 1ull << (Size - 1));
  REQUIRE(tile.any(rank == Size - 1) && !tile.all(rank));
  REQUIRE(cg::reduce(tile, rank, cg::plus<unsigned>()) == Size * (Size - 1) / 2);
  __shared__ unsigned words[256];
  words[t] = t;
  tile.sync();
  REQUIRE(words[t ^ (Size - 1)] == (t ^ (Size - 1)));
  REQUIRE(cg::tiled_partition(block, Size).thread_rank() == rank);
}

__global__ void coalesced() {
  const auto wave = cg::tiled_partition<64>(cg::this_thread_block());
  const unsigned lane = wave.thread_rank();
  const cg::coalesced_group group = cg::binary_partition(wave, lane % 3 == 0);
  if (lane % 3 == 0) {
    REQUIRE(group.size() == 22 && group.thread_rank() == lane / 3);
    REQUIRE(group.shfl(lane, 21) == 63);
    REQUIRE(group.shfl_up(lane, 1) == (lane ? lane - 3 : 0));
  } else {
    REQUIRE(group.size() == 42 && group.ballot(true) == (1ull << 42) - 1);
  }
}

int main() {
  tiles<64><<<2, 256>>>();
  tiles<32><<<2, 256>>>();
  tiles<4><<<2, 256>>>();
  coalesced<<<2, 128>>>();
  return conclude();
}
