// Cooperative groups of every kind, with their barriers, reductions and scans.
// stdout: grid: ok
// stdout: tiles: ok
// stdout: wide tiles: ok
// stdout: binary partition: ok
// stdout: labeled partition: ok
// stdout: tiles of coalesced groups: ok
// stdout: coalesced threads: ok

#include "members.h"

// What every tile and coalesced group `g` offers, given the host's view `m` of it.
#define ANY_GROUP(X, g, m)                                                  \
  X(g.thread_rank(), m.rank) X(g.size(), m.size())                          \
  X(g.shfl(value(t), g.size() - 1), m.at(m.size() - 1))                     \
  X(g.any(value(t) > 95), SUM(m.size(), m.at(i) > 95) != 0)                 \
  X(g.all(value(t) > -95), SUM(m.size(), m.at(i) <= -95) == 0)              \
  X(cg::reduce(g, value(t), cg::less<int>()), m.least())                    \
  X(cg::reduce(g, value(t), cg::plus<double>()), double(m.total(m.size()))) \
  X(cg::exclusive_scan(g, value(t)), m.total(m.rank))                       \
  X(cg::inclusive_scan(g, affine(t), Compose()).b, m.composed(m.rank + 1))
#define WITHIN_WARP(X, g, m)                                                                \
  ANY_GROUP(X, g, m)                                                                        \
  X(g.shfl_up(value(t), 1), m.at(m.rank - 1)) X(g.shfl_down(value(t), 2), m.at(m.rank + 2)) \
  X(g.ballot(value(t) > 0), SUM(m.size(), u64(m.at(i) > 0) << i))                           \
  X(g.match_any(value(t) % 3), SUM(m.size(), u64(m.at(i) % 3 == value(t) % 3) << i))        \
  X(cg::invoke_one_broadcast(g, [](int u) { return value(u); }, t), m.at(0))
#define TILE(X, N)                                                                   \
  X(group<N>().meta_group_rank(), t / N) X(group<N>().meta_group_size(), kBlock / N) \
  X(rotated(group<N>()), tile(N).at((t + 3 * N - 3) % N))

#define TILES(X)                                                                                   \
  WITHIN_WARP(X, group<32>(), tile(32)) WITHIN_WARP(X, group<4>(), tile(4))                        \
  WITHIN_WARP(X, cg::this_thread(), tile(1)) TILE(X, 32) TILE(X, 8)                                \
  X(group<8>().shfl_xor(affine(t), 5).b, t ^ 5)                                                    \
  X(cg::tiled_partition<2>(group<16>()).meta_group_rank(), t % 16 / 2)                             \
  X(rotated(cg::tiled_partition(cg::this_thread_block(), 8)), tile(8).at((t + 5) % 8))             \
  X(cg::tiled_partition(cg::tiled_partition(cg::this_thread_block(), 32), 4).thread_rank(), t % 4) \
  X(cg::this_thread_block().thread_index().y, t / 16) X(cg::this_grid().is_valid(), false)
FAMILY(Tiles, Thread, TILES);

#define WIDE_TILES(X)                                                                    \
  ANY_GROUP(X, group<64>(), tile(64)) TILE(X, 128)                                       \
  X(cg::inclusive_scan(group<256>(), affine(t), Compose()).b, tile(256).composed(t + 1)) \
  X(cg::reduce(cg::tiled_partition<64>(group<128>()), value(t), cg::plus<int>()),        \
    tile(64).total(64))
FAMILY(WideTiles, Thread, WIDE_TILES);

#define BINARY(X) WITHIN_WARP(X, alike_group(), alike())
FAMILY(Binary, Thread, BINARY);

#define LABELLED(X)                                                          \
  ANY_GROUP(X, labelled_group(), labelled())                                 \
  X(cg::labeled_partition(group<32>(), t % 3).meta_group_rank(), t % 32 % 3) \
  X(cg::labeled_partition(group<32>(), t % 3).meta_group_size(), 3)
FAMILY(Labelled, Thread, LABELLED);

#define SUBDIVIDED(X)                                                   \
  ANY_GROUP(X, cg::tiled_partition(alike_group(), 4), four_of(alike())) \
  X(cg::tiled_partition(alike_group(), 4).meta_group_size(), (alike().size() + 3) / 4)
FAMILY(Subdivided, Thread, SUBDIVIDED);

#define IN_BRANCH(X) X(in_branch(), chosen(t) ? alike().total(alike().size()) : -alike().size())
FAMILY(InBranch, Thread, IN_BRANCH);

constexpr int kRounds = 6;

// Each round, every thread takes the cell of a thread in another block.
__global__ void rotate_grid(int *cells) {
  cg::grid_group grid = cg::this_grid();
  cg::thread_group erased = grid;
  int rank = grid.thread_rank(), size = grid.num_threads();
  cells[rank] = grid.is_valid() ? rank : -1;
  for (int round = 0; round < kRounds; round++) {
    grid.barrier_wait(grid.barrier_arrive());
    int taken = cells[(rank + 50) % size];
    erased.sync();
    cells[rank] = taken;
  }
}

int main() {
  constexpr int kCells = 2 * 48;
  int *cells = upload(std::vector<int>(kCells));
  void *arguments[] = {&cells};
  REQUIRE(!cudaLaunchCooperativeKernel((void *)rotate_grid, dim3(1, 2), dim3(8, 2, 3), arguments));
  std::vector<int> got = download(cells, kCells);
  for (int i = 0; i < kCells; i++) expect("cell", i, got[i], (i + 50 * kRounds) % kCells);
  printf("grid: ok\n");

  check<Tiles>("tiles", two_blocks());
  check<WideTiles>("wide tiles", two_blocks());
  check<Binary>("binary partition", two_blocks());
  check<Labelled>("labeled partition", two_blocks());
  check<Subdivided>("tiles of coalesced groups", two_blocks());
  check<InBranch>("coalesced threads", two_blocks());

  // Outside a cooperative launch, waiting for the grid must fail rather than hang or pass.
  rotate_grid<<<1, 32>>>(cells);
  REQUIRE(cudaDeviceSynchronize() == cudaErrorLaunchFailure);
}
