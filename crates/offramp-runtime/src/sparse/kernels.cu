// The kernels that build lists, collect, fill and copy. They read a tree's descriptor, and so serve
// every layout. kernels.ptx and job.h are made by ../shared/tests.rs.

#include <offramp/sparse/cells.h>

#include "job.h"

namespace offramp::detail {

#define KERNEL(name) extern "C" __global__ void offramp_sparse_##name(Job job)

constexpr uint32_t WARP = 32;

__OFFRAMP_DEVICE uint64_t own_thread(const Job &job) {
  uint64_t thread = uint64_t(blockIdx.x) * LOOP_THREADS + threadIdx.x;
  if (thread >= job.threads) stop_thread();
  return thread;
}

// This thread's work, in a job that gives `parts` threads to each container of a node.
struct Share {
  uint64_t element, number;
  char *container;
  uint32_t part;

  __OFFRAMP_DEVICE Share(const Job &job, uint32_t node, uint32_t parts) {
    uint64_t thread = own_thread(job), rest = thread & ((1ull << job.each_bits) - 1);
    if (rest >= job.each) stop_thread();
    element = thread >> job.each_bits, number = 0, part = rest;
    if (job.each != parts) number = rest / parts, part = rest % parts;
    char *outer = job.slots ? cell_of(job.tree->arena, job.slots[element]) : job.elements[element].cell;
    container = node ? container_in(job.tree->nodes, outer, job.ancestor, node, number) : outer;
  }

  __OFFRAMP_DEVICE uint32_t *slot() const { return reinterpret_cast<uint32_t *>(container) + part; }

  // With a part for each cell: this one, or null if it is inactive.
  __OFFRAMP_DEVICE char *cell(const Job &job, const Node &node) const {
    if (node.kind == POINTER) return *slot() > BUSY ? cell_of(job.tree->arena, *slot()) : nullptr;
    bool is_active = node.kind != BITMASKED || Bit(container + node.masks, node.cells, part).is_set();
    return is_active ? container + part * node.cell_bytes : nullptr;
  }
};

// Lists the active cells of a node in `array`, which has room for `value`. It counts the rest too.
KERNEL(list) {
  const Node *nodes = job.tree->nodes, &node = nodes[job.node];
  Share share(job, job.node, node.cells);
  Element made{share.cell(job, node)};
  if (!made.cell) return;
  uint64_t position = atomicAdd(&job.tree->usage[job.node].listed, 1ull);
  if (position >= job.value) return;
  uint32_t n = job.node, cell = share.part;
  uint64_t rest = share.number;
  for (;;) {
#pragma unroll
    for (int axis = AXES - 1; axis >= 0; cell /= nodes[n].shape[axis--])
      made.index[axis] += cell % nodes[n].shape[axis] * (node.extent[axis] / nodes[n].extent[axis]);
    if ((n = nodes[n].parent) == job.ancestor) break;
    cell = rest % nodes[n].cells, rest /= nodes[n].cells;
  }
#pragma unroll
  for (uint32_t axis = 0; axis < AXES; ++axis)
    made.index[axis] += job.elements[share.element].index[axis] * (node.extent[axis] / nodes[n].extent[axis]);
  reinterpret_cast<Element *>(job.array)[position] = made;
}

// Empties each slot of a pointer or dynamic node.
KERNEL(retire) {
  const Node &node = job.tree->nodes[job.node];
  uint32_t *slot = Share(job, job.node, node.kind == POINTER ? node.cells : 1).slot();
  if (*slot > BUSY) __offramp_solo_v1_retire(job.tree, job.node, slot);
}

// With a thread for each word of a bitmasked node's bits: clears the cells that were deactivated, and
// if `value` is set all the others too.
KERNEL(sweep) {
  const Node &node = job.tree->nodes[job.node];
  Share share(job, job.node, (node.cells + 31) / 32);
  Bit word(share.container + node.masks, node.cells, 32 * share.part);
  uint32_t kept = job.value ? 0 : *word.active, doomed = (*word.active | *word.dirty) & ~kept;
  *word.active = kept, *word.dirty = 0;
  for (; doomed; doomed &= doomed - 1) {
    char *cell = share.container + (32 * share.part + __ffs(doomed) - 1) * node.cell_bytes;
    __offramp_solo_v2_clear(job.tree, job.node, cell);
  }
}

// With a thread for each page that the node may own: moves its recycled slots to the free list.
KERNEL(gather) {
  Usage &usage = job.tree->usage[job.node];
  const Node &node = job.tree->nodes[job.node];
  uint32_t number = usage.first_page + own_thread(job);
  Page &page = job.tree->pool->pages[number];
  if (load_relaxed(&page.owner) != node.owner || page.chunk != number) return;
  uint32_t *list = recycled_list(job.tree->arena, node, number), length = *list;
  if (length == 0) return;
  uint32_t *free = usage.free + atomicAdd(&usage.free_length, length);
#pragma nounroll
  for (uint32_t i = 0; i < length; ++i) free[i] = list[1 + i];
  *list = 0;
}

__OFFRAMP_SOLO void __offramp_solo_unchain(const Tree *tree, uint32_t n, Link *link) {
  for (uint32_t next; (next = link->next) > BUSY; link = link_of(tree->arena, next))
    __offramp_solo_v1_retire(tree, n, &link->next);
}

// Retires the links that follow each of `slots`.
KERNEL(unchain) { __offramp_solo_unchain(job.tree, job.node, link_of(job.tree->arena, job.slots[own_thread(job)])); }

// Zeroes each of `slots`, with `each` warps.
KERNEL(zero) {
  uint64_t warp = own_thread(job) / WARP;
  auto units = reinterpret_cast<uint4 *>(cell_of(job.tree->arena, job.slots[warp / job.each]));
  uint32_t count = job.tree->nodes[job.node].slot_units, lane = threadIdx.x % WARP;
#pragma nounroll
  for (uint64_t first = warp % job.each * WARP; first < count; first += job.each * WARP)
    if (first + lane < count) units[first + lane] = {};
}

// With a block for each page that the node may own: zeroes those that it does.
KERNEL(wipe) {
  uint32_t number = job.tree->usage[job.node].first_page + blockIdx.x;
  if (load_relaxed(&job.tree->pool->pages[number].owner) != job.tree->nodes[job.node].owner) return;
  auto units = reinterpret_cast<uint4 *>(cell_of(job.tree->arena, number * PAGE_UNITS));
  for (uint32_t first = 0; first < PAGE_UNITS; first += LOOP_THREADS) units[first + threadIdx.x] = {};
}

// With a thread for each of them: gives them back. Other trees may be allocating meanwhile.
KERNEL(disown) {
  Pool *pool = job.tree->pool;
  uint32_t number = job.tree->usage[job.node].first_page + own_thread(job);
  if (load_relaxed(&pool->pages[number].owner) != job.tree->nodes[job.node].owner) return;
  store_release(&pool->pages[number].owner, 0);
  atomicMin(&pool->next, number);
}

// Sets a place to the value in `array`, or else to zero, in the active cells of its parent, which is not dynamic.
KERNEL(fill) {
  const Node &place = job.tree->nodes[job.node], &leaf = job.tree->nodes[place.parent];
  if (char *cell = Share(job, place.parent, leaf.cells).cell(job, leaf))
    copy_value(cell + place.offset, job.array, place.cell_bytes);
}

// The same under a dynamic node, with a warp for each container.
KERNEL(fill_dynamic) {
  const Node &place = job.tree->nodes[job.node], &leaf = job.tree->nodes[place.parent];
  Share share(job, place.parent, WARP);
  Link *link = link_of(job.tree->arena, *reinterpret_cast<uint32_t *>(share.container));
  for (uint32_t rest = link->length; rest; link = link_of(job.tree->arena, link->next)) {
    uint32_t count = min(rest, leaf.chunk_cells);
#pragma nounroll
    for (uint32_t i = share.part; i < count; i += WARP)
      copy_value(reinterpret_cast<char *>(link + 1) + i * leaf.cell_bytes + place.offset, job.array, place.cell_bytes);
    // Links are missing if the pool was exhausted.
    rest = link->next > BUSY ? rest - count : 0;
  }
}

// The cell of a box that has this number, counted from `value`.
__OFFRAMP_DEVICE char *reach_in_box(const Job &job, uint64_t number, bool activates) {
  uint32_t index[AXES];
  number += job.value;
#pragma unroll
  for (int axis = AXES - 1; axis >= 0; --axis) {
    index[axis] = job.first[axis];
    if (job.size[axis] > 1) index[axis] += number % job.size[axis], number /= job.size[axis];
  }
  return __offramp_solo_v1_reach(job.tree, job.node, index[0], index[1], index[2], index[3], activates);
}

KERNEL(read) {
  uint64_t thread = own_thread(job), bytes = job.tree->nodes[job.node].cell_bytes;
  copy_value(job.array + thread * bytes, reach_in_box(job, thread, false), bytes);
}

KERNEL(write) {
  uint64_t thread = own_thread(job), bytes = job.tree->nodes[job.node].cell_bytes;
  const char *value = job.array + thread * bytes;
  uint64_t bits = 0;
  each_word(bytes, [&](auto zero, uint32_t word) { bits |= reinterpret_cast<const decltype(zero) *>(value)[word]; });
  if (char *cell = reach_in_box(job, thread, bits != 0)) copy_value(cell, value, bytes);
}

}  // namespace offramp::detail
