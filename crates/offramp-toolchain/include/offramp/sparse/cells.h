// What is done to cells by reading a tree's descriptor: the slow paths of a program's kernels, and
// the whole of the runtime's own.
#pragma once

#include "slots.h"

namespace offramp::detail {

// An index, counted from zero.
struct Position {
  uint32_t axes[AXES];
};

// A bitmasked container ends in a bit for each cell that is active, and then one for each that was
// deactivated since the last collection. A write can race with that and outlive it, so collection
// clears those cells again. An inactive cell is therefore zero, and reads ignore the bits.
struct Bit {
  uint32_t *active, *dirty, mask;

  __OFFRAMP_DEVICE Bit(char *masks, uint32_t cells, uint32_t cell)
      : active(reinterpret_cast<uint32_t *>(masks) + cell / 32), dirty(active + (cells + 31) / 32), mask(1u << cell % 32) {}

  __OFFRAMP_DEVICE bool is_set() const { return load_relaxed(active) & mask; }

  // Returns whether it was clear.
  __OFFRAMP_DEVICE bool set() const {
    if (is_set()) return false;
    atomicOr(active, mask);
    return true;
  }

  // Returns whether it was set. If so, the caller clears the cell.
  __OFFRAMP_DEVICE bool clear(Usage &usage) const {
    if (!is_set()) return false;
    atomicAnd(active, ~mask);
    atomicOr(dirty, mask);
    raise(&usage.dirty);
    return true;
  }
};

// A dynamic container is one slot, which leads to a chain of these, each followed by its cells. The
// first has the length, so clearing the slot clears everything at once.
struct alignas(SLOT_UNIT) Link {
  uint32_t next, length;
  // Links count from one, and link n leads straight to 2n and 2n + 1, as in a heap. Whoever walks the
  // chain fills these in, in order.
  uint32_t children[2];
};

__OFFRAMP_DEVICE Link *link_of(char *arena, uint32_t slot) { return reinterpret_cast<Link *>(cell_of(arena, slot)); }

// A link of the chain, or null if no walk has come that far.
__OFFRAMP_DEVICE Link *descend(char *arena, Link *link, uint32_t number) {
#pragma nounroll
  for (int bit = 30 - __clz(number); bit >= 0; --bit) {
    uint32_t child = load_acquire(&link->children[number >> bit & 1]);
    if (!child) return nullptr;
    link = link_of(arena, child);
  }
  return link;
}

// The same, but it walks on from the last link that can be found. It is null if the chain is shorter.
__OFFRAMP_DEVICE Link *find_link(const Tree *tree, uint32_t n, Link *first, uint32_t number, bool activates) {
  Link *link = first;
  uint32_t known = 1;
  for (uint32_t unknown = number + 1, probe = number; known + 1 < unknown; probe = (known + unknown) / 2) {
    if (Link *found = descend(tree->arena, first, probe))
      known = probe, link = found;
    else
      unknown = probe;
  }
  while (known++ < number) {
    uint32_t value = follow(tree, n, &link->next, activates);
    if (value <= BUSY) return nullptr;
    store_release(&descend(tree->arena, first, known / 2)->children[known % 2], value);
    link = link_of(tree->arena, value);
  }
  return link;
}

// Appends that fail overshoot for a moment.
__OFFRAMP_DEVICE uint32_t length_of(char *arena, const uint32_t *slot, uint32_t most) {
  return min(load_relaxed(&link_of(arena, load_acquire(slot))->length), most);
}

enum class Chain : uint32_t { read, write, append };

struct Linked {
  char *cell;
  uint32_t index;
};

// A cell of a dynamic container. It is null if a read finds none, or after a failure.
__OFFRAMP_SOLO Linked __offramp_solo_v1_chain(const Tree *tree, uint32_t n, uint32_t *slot, uint32_t index, Chain use) {
  const Node &node = tree->nodes[n];
  bool activates = use != Chain::read;
  auto overflow = [&] {
    if (activates) __offramp_solo_v1_fail(tree->failure, PAST_MAXIMUM, n);
    return Linked{};
  };
  if (index >= node.cells) return overflow();
  uint32_t value = follow(tree, n, slot, activates);
  if (value <= BUSY) return {};
  Link *link = link_of(tree->arena, value);
  if (use == Chain::write && load_relaxed(&link->length) <= index) atomicMax(&link->length, index + 1);
  if (use == Chain::append && (index = atomicAdd(&link->length, 1u)) >= node.cells) {
    atomicMin(&link->length, node.cells);
    return overflow();
  }
  if (!(link = find_link(tree, n, link, index / node.chunk_cells + 1, activates))) return {};
  return {reinterpret_cast<char *>(link + 1) + index % node.chunk_cells * node.cell_bytes, index};
}

// The cell of node `target` at an index, for which this may activate the whole path. It is null if it
// is inactive, or after a failure. Each step uses what the one above returned, so a racing
// deactivation cannot lead it to an ambient cell.
__OFFRAMP_SOLO char *__offramp_solo_v1_reach(const Tree *tree, uint32_t target, uint32_t i, uint32_t j, uint32_t k,
                                             uint32_t l, bool activates) {
  const Node *nodes = tree->nodes;
  const uint32_t index[AXES] = {i, j, k, l};
  char *cell = tree->root;
  for (uint32_t n = 0; cell && n != target;) {
    for (++n; nodes[n].end <= target;) n = nodes[n].end;
    const Node &node = nodes[n];
    uint32_t number = 0;
#pragma unroll
    for (uint32_t axis = 0; axis < AXES; ++axis) {
      if (node.kind == DYNAMIC && axis + 1 == node.axes)
        number = index[axis];
      else if (node.shape[axis] > 1)
        number = number * node.shape[axis] + index[axis] / (nodes[target].extent[axis] / node.extent[axis]) % node.shape[axis];
    }
    char *container = cell + node.offset;
    auto slots = reinterpret_cast<uint32_t *>(container);
    if (node.kind == POINTER) {
      uint32_t value = follow(tree, n, slots + number, activates);
      cell = value > BUSY ? cell_of(tree->arena, value) : nullptr;
    } else if (node.kind == DYNAMIC) {
      bool is_past_end = !activates && number >= length_of(tree->arena, slots, node.cells);
      Chain use = activates ? Chain::write : Chain::read;
      cell = is_past_end ? nullptr : __offramp_solo_v1_chain(tree, n, slots, number, use).cell;
    } else {
      cell = container + number * node.cell_bytes;
      if (node.kind != BITMASKED) continue;
      Bit bit(container + node.masks, node.cells, number);
      if (activates && bit.set()) raise(&tree->usage[n].changed);
      if (!activates && !bit.is_set()) return nullptr;
    }
  }
  return cell;
}

// One of the containers of node `n` that lie inside a cell of `ancestor`, with no slot between.
__OFFRAMP_DEVICE char *container_in(const Node *nodes, char *cell, uint32_t ancestor, uint32_t n, uint64_t number) {
  for (cell += nodes[n].offset; (n = nodes[n].parent) != ancestor; number /= nodes[n].cells)
    cell += nodes[n].offset + number % nodes[n].cells * nodes[n].cell_bytes;
  return cell;
}

// Calls `use` with a zero of the widest type that a value of that size is aligned for, and the number of each
// such word of it.
template <class Use> __OFFRAMP_DEVICE void each_word(uint64_t bytes, Use use) {
  auto all = [&](auto zero) {
#pragma nounroll
    for (uint32_t word = 0; word < uint32_t(bytes) / sizeof zero; ++word) use(zero, word);
  };
  bytes % 8 == 0 ? all(uint64_t()) : bytes % 4 == 0 ? all(uint32_t()) : bytes % 2 == 0 ? all(uint16_t()) : all(uint8_t());
}

// Copies a place's value. A null source stands for zero.
__OFFRAMP_DEVICE void copy_value(char *to, const char *from, uint64_t bytes) {
  each_word(bytes, [&](auto zero, uint32_t word) {
    reinterpret_cast<decltype(zero) *>(to)[word] = from ? reinterpret_cast<const decltype(zero) *>(from)[word] : zero;
  });
}

// Clears what lies inside a bitmasked cell. Overwriting a slot could lose a cell that another thread
// has just put there, so slots are retired one by one. An older object may bring `v1`, which
// knows only scalars.
__OFFRAMP_SOLO void __offramp_solo_v2_clear(const Tree *tree, uint32_t holder, char *cell) {
  const Node *nodes = tree->nodes;
  for (uint32_t n = holder + 1; n < nodes[holder].end;) {
    const Node &node = nodes[n];
    uint32_t slots = node.kind == POINTER ? node.cells : node.kind == DYNAMIC;
    uint32_t words = node.kind == BITMASKED ? (node.cells + 31) / 32 : 0;
    uint64_t containers = node.kind != DENSE;
    for (uint32_t above = node.parent; above != holder; above = nodes[above].parent) containers *= nodes[above].cells;
    for (uint64_t number = 0; number < containers; ++number) {
      char *container = container_in(nodes, cell, holder, n, number);
      if (node.kind == PLACE) copy_value(container, nullptr, node.cell_bytes);
#pragma nounroll
      for (uint32_t slot = 0; slot < slots; ++slot)
        __offramp_solo_v1_retire(tree, n, reinterpret_cast<uint32_t *>(container) + slot);
#pragma nounroll
      for (uint32_t word = 0; word < words; ++word) {
        Bit all(container + node.masks, node.cells, 32 * word);
        all.mask = load_relaxed(all.active);
        if (all.clear(tree->usage[n])) raise(&tree->usage[n].changed);
      }
    }
    n = slots ? node.end : n + 1;
  }
}

}  // namespace offramp::detail
