// The way from the root to a cell, with every size a constant and no loop.
#pragma once

#include "cells.h"
#include "layout.h"

namespace offramp::detail {

enum class Walk { read, query, activate };

struct Found {
  char *cell;
  Position at;
};

template <class Layout, uint32_t N> struct Path {
  static constexpr Planned node = plan_of<Layout>.nodes[N];
  static constexpr uint32_t kind = node.kind, parent = node.parent, cells = node.cells, rank = node.rank;
  static constexpr uint64_t start = node.start, cell_bytes = node.cell_bytes, masks = node.masks;
  template <uint32_t Axis> static constexpr uint32_t side = node.shape[Axis];
  template <uint32_t Axis> static constexpr uint32_t extent = node.extent[Axis];
  template <uint32_t Axis> static constexpr uint32_t lowest = node.offset[Axis];
  static constexpr uint32_t dynamic_axis = node.axes - 1;
  using Parent = Path<Layout, parent>;

  // Whether a cell holds only places.
  static constexpr bool is_leaf = plan_of<Layout>.all([](auto &child, auto &, auto) { return child.parent != N || child.kind == PLACE; });

  // The index of the cell of an ancestor that holds this one.
  template <uint32_t Ancestor> __OFFRAMP_DEVICE static Position within(Position at) {
    if constexpr (Ancestor == N) {
      return at;
    } else {
      static_assert(N > Ancestor, "that node is not above this one");
      auto [i, j, k, l] = at.axes;
      return Parent::template within<Ancestor>({i / side<0>, j / side<1>, k / side<2>, l / side<3>});
    }
  }

  // Which of its container's cells an index falls in.
  __OFFRAMP_DEVICE static uint32_t number(Position at) {
    auto [i, j, k, l] = at.axes;
    if constexpr (kind == DYNAMIC) return at.axes[dynamic_axis];
    return ((i % side<0> * side<1> + j % side<1>) * side<2> + k % side<2>) * side<3> + l % side<3>;
  }

  // The opposite: the index of a cell, given that of the cell which holds its container.
  __OFFRAMP_DEVICE static Position refine(Position outer, uint32_t number) {
    auto [i, j, k, l] = outer.axes;
    return {i * side<0> + number / (side<1> * side<2> * side<3>), j * side<1> + number / (side<2> * side<3>) % side<1>,
            k * side<2> + number / side<3> % side<2>, l * side<3> + number % side<3>};
  }

  __OFFRAMP_DEVICE static Bit bit(char *container, uint32_t number) { return {container + masks, cells, number}; }

  // Of a bitmasked node, lists are made only for the sake of nodes below.
  __OFFRAMP_DEVICE static void note_change(const TreeHandle &tree) {
    if constexpr (!is_leaf) raise(&tree.usage[N].changed);
  }

  template <Walk How> __OFFRAMP_DEVICE static char *container(const TreeHandle &tree, Position at, bool &is_active) {
    return Parent::template cell<How>(tree, within<parent>(at), is_active) + start;
  }

  // If an empty slot is in the way, this clears `is_active` and goes on in the ambient cell. To
  // activate, it sets bits until then and leaves the rest to `reach`.
  template <Walk How> __OFFRAMP_DEVICE static char *cell(const TreeHandle &tree, Position at, bool &is_active) {
    if constexpr (kind == ROOT) {
      return tree.root;
    } else {
      char *bytes = container<How>(tree, at, is_active);
      auto slots = reinterpret_cast<uint32_t *>(bytes);
      if constexpr (kind == POINTER) {
        uint32_t value = How == Walk::query ? load_acquire(slots + number(at)) : look_up(slots + number(at));
        is_active &= value > BUSY;
        return cell_of(tree.arena, value);
      } else if constexpr (kind == DYNAMIC && How == Walk::query) {
        is_active &= number(at) < length_of(tree.arena, slots, cells);
        return tree.arena;
      } else if constexpr (kind == DYNAMIC) {
        Chain use = How == Walk::activate && is_active ? Chain::write : Chain::read;
        char *found = __offramp_solo_v1_chain(tree.tree, N, slots, number(at), use).cell;
        is_active &= found != nullptr;
        return found ? found : tree.arena;
      } else {
        if constexpr (kind == BITMASKED && How == Walk::query) is_active &= bit(bytes, number(at)).is_set();
        if constexpr (kind == BITMASKED && How == Walk::activate)
          if (is_active && bit(bytes, number(at)).set()) note_change(tree);
        return bytes + number(at) * cell_bytes;
      }
    }
  }

  __OFFRAMP_DEVICE static char *reach(const TreeHandle &tree, Position at) {
    char *cell = __offramp_solo_v1_reach(tree.tree, N, at.axes[0], at.axes[1], at.axes[2], at.axes[3], true);
    if (!cell) stop_thread();
    return cell;
  }

  __OFFRAMP_DEVICE static char *activate(const TreeHandle &tree, Position at) {
    bool is_active = true;
    char *found = cell<Walk::activate>(tree, at, is_active);
    return __builtin_expect(is_active, true) ? found : reach(tree, at);
  }

  // The ambient cell has no bit set and no slot filled, so nothing is written there.
  __OFFRAMP_DEVICE static void deactivate(const TreeHandle &tree, Position at) {
    bool is_active = true;
    char *bytes = container<Walk::read>(tree, at, is_active);
    if constexpr (kind == BITMASKED) {
      if (!bit(bytes, number(at)).clear(tree.usage[N])) return;
      note_change(tree);
      char *cell = bytes + number(at) * cell_bytes;
      if constexpr (is_leaf)
        __builtin_memset(__builtin_assume_aligned(cell, node.cell_align), 0, cell_bytes);
      else
        __offramp_solo_v2_clear(tree.tree, N, cell);
    } else {
      __offramp_solo_v1_retire(tree.tree, N, reinterpret_cast<uint32_t *>(bytes) + (kind == POINTER ? number(at) : 0));
    }
  }

  // How many of its cells lie inside one of `Ancestor`, with only dense nodes between.
  template <uint32_t Ancestor> static constexpr uint64_t cells_in() {
    if constexpr (Ancestor == N)
      return 1;
    else
      return cells * Parent::template cells_in<Ancestor>();
  }

  // The one of those that has this number.
  template <uint32_t Ancestor, class Count> __OFFRAMP_DEVICE static Found descend(Found outer, Count count) {
    if constexpr (Ancestor == N) {
      return outer;
    } else {
      outer = Parent::template descend<Ancestor>(outer, count / cells);
      uint32_t number = count % cells;
      return {outer.cell + start + number * cell_bytes, refine(outer.at, number)};
    }
  }
};

}  // namespace offramp::detail
