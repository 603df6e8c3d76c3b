// The slots of pointer and dynamic nodes, and the allocators behind them.
//
// A slot holds its cell's distance from the start of the pool, in units of SLOT_UNIT. The pool begins
// with zeros that nothing writes, so the values EMPTY and BUSY both lead to an ambient cell, and a
// lookup needs no branch.
#pragma once

#include "../failure.h"

namespace offramp::detail {

constexpr uint32_t EMPTY = 0, BUSY = 1;
constexpr uint32_t PAGE_UNITS = PAGE_BYTES / SLOT_UNIT;

// The largest power of two that divides a value's size, up to a unit. That suits any type of that size,
// so C++ and Rust agree on a layout without knowing each other's types.
__host__ __device__ constexpr uint64_t place_alignment(uint64_t bytes) { return (bytes | SLOT_UNIT) & -(bytes | SLOT_UNIT); }

__OFFRAMP_DEVICE uint32_t load_relaxed(const uint32_t *word) {
  uint32_t value;
  asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
  return value;
}

__OFFRAMP_DEVICE uint32_t load_acquire(const uint32_t *word) {
  uint32_t value;
  asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
  return value;
}

// The same, but as with a plain load the compiler may drop it, or reuse its result until the next store.
__OFFRAMP_DEVICE uint32_t look_up(const uint32_t *slot) {
  uint32_t value;
  asm("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(slot), "m"(*slot));
  return value;
}

__OFFRAMP_DEVICE void store_relaxed(uint32_t *word, uint32_t value) {
  asm volatile("st.relaxed.gpu.u32 [%0], %1;" ::"l"(word), "r"(value) : "memory");
}

__OFFRAMP_DEVICE void store_release(uint32_t *word, uint32_t value) {
  asm volatile("st.release.gpu.u32 [%0], %1;" ::"l"(word), "r"(value) : "memory");
}

__OFFRAMP_DEVICE uint32_t replace_acquire(uint32_t *word, uint32_t expected, uint32_t value) {
  asm volatile("atom.acquire.gpu.cas.b32 %0, [%1], %2, %0;" : "+r"(value) : "l"(word), "r"(expected) : "memory");
  return value;
}

// Reading first spares the cache line, which every thread shares.
__OFFRAMP_DEVICE void raise(uint32_t *flag) {
  if (!load_relaxed(flag)) store_relaxed(flag, 1);
}

__OFFRAMP_DEVICE char *cell_of(char *arena, uint32_t slot) { return arena + uint64_t(slot) * SLOT_UNIT; }

// A chunk's cells are followed by its part of the recycled list: a length, and room for them all. So
// retiring never allocates, and works when the pool is exhausted.
__OFFRAMP_DEVICE uint32_t *recycled_list(char *arena, const Node &node, uint32_t first_page) {
  return reinterpret_cast<uint32_t *>(cell_of(arena, first_page * PAGE_UNITS + node.chunk_slots * node.slot_units));
}

// The next free pages in a row, or 0. The caller holds the pool's lock.
__OFFRAMP_DEVICE uint32_t take_pages(Pool *pool, uint32_t count, uint32_t owner) {
  uint32_t page = load_relaxed(&pool->next), run = 0;
  for (uint32_t steps = pool->end + count; run < count; ++page) {
    if (steps-- == 0) return 0;
    if (page == pool->end) page = pool->first, run = 0;
    // Acquire: a destroyed tree's pages are zeroed before they lose their owner.
    run = load_acquire(&pool->pages[page].owner) ? 0 : run + 1;
  }
  store_relaxed(&pool->next, page);
#pragma nounroll
  for (uint32_t taken = page - count; taken < page; ++taken) {
    pool->pages[taken].chunk = page - count;
    store_relaxed(&pool->pages[taken].owner, owner);
  }
  return page - count;
}

__OFFRAMP_DEVICE bool has_room(const Node &node, Usage &usage) {
  uint64_t cursor;
  asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(cursor) : "l"(&usage.cursor) : "memory");
  return uint32_t(cursor) < node.chunk_slots;
}

// Gives a node a new chunk, unless another thread just has. Fails if the pool is exhausted.
__OFFRAMP_DEVICE bool grow(const Tree *tree, uint32_t n) {
  const Node &node = tree->nodes[n];
  Usage &usage = tree->usage[n];
  // Otherwise every thread would search the whole pool in turn.
  if (load_relaxed(&tree->failure->kind) == POOL_EXHAUSTED) return false;
  while (replace_acquire(&tree->pool->lock, 0, 1)) __nanosleep(128);
  bool grown = has_room(node, usage);
  if (uint32_t page = grown ? 0 : take_pages(tree->pool, node.chunk_pages, node.owner)) {
    usage.first_page = usage.chunks++ ? min(usage.first_page, page) : page;
    usage.end_page = max(usage.end_page, page + node.chunk_pages);
    asm volatile("st.release.gpu.u64 [%0], %1;" ::"l"(&usage.cursor), "l"(uint64_t(page * PAGE_UNITS) << 32) : "memory");
    grown = true;
  }
  if (!grown) __offramp_solo_v1_fail(tree->failure, POOL_EXHAUSTED, n);
  store_release(&tree->pool->lock, 0);
  return grown;
}

// A zeroed cell from the free list, or else a new one, or else EMPTY.
__OFFRAMP_DEVICE uint32_t allocate(const Tree *tree, uint32_t n) {
  const Node &node = tree->nodes[n];
  Usage &usage = tree->usage[n];
  if (load_relaxed(&usage.taken) < usage.free_length) {
    uint32_t taken = atomicAdd(&usage.taken, 1u);
    if (taken < usage.free_length) return usage.free[usage.free_length - 1 - taken];
  }
  do {
    if (!has_room(node, usage)) continue;
    uint64_t cursor;
    asm volatile("atom.acquire.gpu.add.u64 %0, [%1], 1;" : "=l"(cursor) : "l"(&usage.cursor) : "memory");
    if (uint32_t(cursor) < node.chunk_slots) return uint32_t(cursor >> 32) + uint32_t(cursor) * node.slot_units;
  } while (grow(tree, n));
  return EMPTY;
}

// Of all who race here, one allocates and the others wait for it.
__OFFRAMP_DEVICE uint32_t fill_slot(const Tree *tree, uint32_t n, uint32_t *slot) {
  uint32_t value;
  while ((value = replace_acquire(slot, EMPTY, BUSY)) == BUSY) __nanosleep(128);
  if (value != EMPTY) return value;
  value = allocate(tree, n);
  store_release(slot, value);
  raise(&tree->usage[n].changed);
  return value;
}

// The slot's value once it is active, or EMPTY if the pool is exhausted.
//
// The lanes that want one slot elect one of them, and the elected take turns. So a lane that waits is
// never in lockstep with the one that it waits for.
__OFFRAMP_SOLO uint32_t __offramp_solo_v1_activate_slot(const Tree *tree, uint32_t n, uint32_t *slot) {
  auto lanes = __activemask();
  uint32_t value = EMPTY;
  for (auto waiting = lanes; waiting;) {
    int leader = ::__offramp::__first(waiting);
    uint32_t filled = ::__offramp::__lane() == leader ? fill_slot(tree, n, slot) : EMPTY;
    __syncwarp(lanes);
    filled = __shfl_sync(lanes, filled, leader);
    auto address = reinterpret_cast<unsigned long long>(slot);
    bool is_served = __shfl_sync(lanes, address, leader) == address;
    if (is_served) value = filled;
    waiting &= ~__ballot_sync(lanes, is_served);
  }
  return value;
}

// The slot's value, which is at most BUSY if it is inactive and stays so.
__OFFRAMP_DEVICE uint32_t follow(const Tree *tree, uint32_t n, uint32_t *slot, bool activates) {
  uint32_t value = load_acquire(slot);
  return value <= BUSY && activates ? __offramp_solo_v1_activate_slot(tree, n, slot) : value;
}

// Empties a slot. Exactly one of those who race here recycles its cell, whose contents stay as they
// are until collection, since other threads may still hold its address.
__OFFRAMP_SOLO void __offramp_solo_v1_retire(const Tree *tree, uint32_t n, uint32_t *slot) {
  uint32_t value = load_relaxed(slot);
  if (value <= BUSY || replace_acquire(slot, value, EMPTY) != value) return;
  uint32_t *list = recycled_list(tree->arena, tree->nodes[n], tree->pool->pages[value / PAGE_UNITS].chunk);
  list[1 + atomicAdd(list, 1u)] = value;
  atomicAdd(&tree->usage[n].recycled, 1u);
  raise(&tree->usage[n].changed);
}

}  // namespace offramp::detail
