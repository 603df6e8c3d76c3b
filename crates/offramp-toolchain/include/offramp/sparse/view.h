// What kernels use: views of a tree's nodes, and loops over their active cells.
#pragma once

#include <utility>

#include "reference.h"

namespace offramp::sparse {

template <class Layout> class Tree;

// A node of a tree, as a kernel's parameter or in a lambda. Any view of a tree converts to any other.
template <class Layout, class Node = Layout> class View {
  static constexpr uint32_t n = detail::find_node<Layout, Node>();
  using Path = detail::Path<Layout, n>;
  static constexpr uint32_t list = detail::nearest<Layout>(n, 1 << detail::DYNAMIC);
  using List = detail::Path<Layout, list>;
  template <class Field> using Site = detail::Site<Layout, n, typename Field::value_type>;

 public:
  static constexpr int rank = Path::rank;

  template <class Other> __OFFRAMP_HOST_DEVICE View(const View<Layout, Other> &other) : tree_(other.tree_) {}

  // One value of a field. Reading never activates. Writing does, and so does taking its address.
  template <class Field = Node, class... Indices>
  __OFFRAMP_DEVICE detail::Reference<Site<Field>> operator()(Indices &&...indices) const {
    return detail::Reference<Site<Field>>(Site<Field>{tree_, locate(std::forward<Indices>(indices)...)});
  }

  template <class... Indices> __OFFRAMP_DEVICE bool is_active(Indices &&...indices) const {
    bool is_active = true;
    Path::template cell<detail::Walk::query>(tree_, locate(std::forward<Indices>(indices)...), is_active);
    return is_active;
  }

  // Of a field, it returns the value in the tree.
  template <class... Indices> __OFFRAMP_DEVICE decltype(auto) activate(Indices &&...indices) const {
    detail::Position at = locate(std::forward<Indices>(indices)...);
    if constexpr (Path::kind == detail::PLACE)
      return *Site<Node>{tree_, at}.activate();
    else
      Path::activate(tree_, at);
  }

  // Deactivates the cell that holds this one, in the nearest node at or above `From` that is not dense.
  template <class From = Node, class... Indices> __OFFRAMP_DEVICE void deactivate(Indices &&...indices) const {
    constexpr uint32_t kinds = 1 << detail::BITMASKED | 1 << detail::POINTER | 1 << detail::DYNAMIC;
    constexpr uint32_t holder = detail::nearest<Layout>(detail::find_node<Layout, From>(), kinds);
    static_assert(holder != 0, "a cell with only dense nodes above it cannot be deactivated");
    detail::Path<Layout, holder>::deactivate(tree_, Path::template within<holder>(locate(std::forward<Indices>(indices)...)));
  }

  // Returns the value's index. Here and in `length`, the indices leave out the dynamic axis.
  template <class Field = Node, class... Indices>
  __OFFRAMP_DEVICE int append(typename Field::value_type value, Indices &&...indices) const {
    detail::Position at = List::template within<List::parent>(locate_list(std::forward<Indices>(indices)...));
    auto slot = reinterpret_cast<uint32_t *>(List::Parent::activate(tree_, at) + List::start);
    auto [cell, index] = detail::__offramp_solo_v1_chain(tree_.tree, list, slot, 0, detail::Chain::append);
    if (!cell) detail::stop_thread();
    *reinterpret_cast<typename Field::value_type *>(cell + Path::start) = value;
    return index + Path::template lowest<List::dynamic_axis>;
  }

  template <class... Indices> __OFFRAMP_DEVICE int length(Indices &&...indices) const {
    bool is_active = true;
    char *slot = List::template container<detail::Walk::read>(tree_, locate_list(std::forward<Indices>(indices)...), is_active);
    return detail::length_of(tree_.arena, reinterpret_cast<uint32_t *>(slot), List::cells);
  }

 protected:
  template <class, class> friend class View;
  friend class Tree<Layout>;

  View() = default;

  // The comparison is of a parameter with a constant, so a kernel makes it once.
  __OFFRAMP_DEVICE void check_layout() const {
    constexpr uint64_t fingerprint = detail::plan_of<Layout>.fingerprint;
    if (__builtin_expect(tree_.fingerprint != fingerprint, false)) fail(detail::WRONG_LAYOUT);
  }

  template <class... Details> [[noreturn]] __OFFRAMP_DEVICE void fail(uint32_t kind, Details... details) const {
    detail::__offramp_solo_v1_fail(tree_.tree->failure, kind, n, details...);
    detail::stop_thread();
  }

  template <class... Indices> __OFFRAMP_DEVICE detail::Position locate(Indices &&...indices) const {
    static_assert(sizeof...(Indices) == rank, "this node takes another number of indices");
    return from_lowest({uint32_t(int(std::forward<Indices>(indices)))...});
  }

  template <class... Indices> __OFFRAMP_DEVICE detail::Position locate_list(Indices &&...indices) const {
    static_assert(list != 0, "only a dynamic node and its places have a length");
    static_assert(sizeof...(Indices) + 1 == rank, "give an index for each axis but the dynamic one");
    constexpr uint32_t skipped = List::dynamic_axis;
    detail::Position given{uint32_t(int(std::forward<Indices>(indices)))...}, at;
#pragma unroll
    for (uint32_t axis = 0; axis < detail::AXES; ++axis)
      at.axes[axis] = axis == skipped ? Path::template lowest<skipped> : given.axes[axis - (axis > skipped)];
    return from_lowest(at);
  }

  __OFFRAMP_DEVICE detail::Position from_lowest(detail::Position index) const {
    check_layout();
    uint32_t i = index.axes[0] - Path::template lowest<0>, j = index.axes[1] - Path::template lowest<1>;
    uint32_t k = index.axes[2] - Path::template lowest<2>, l = index.axes[3] - Path::template lowest<3>;
#ifdef OFFRAMP_BOUNDS_CHECKS
    if (i >= Path::template extent<0> || j >= Path::template extent<1> || k >= Path::template extent<2> ||
        l >= Path::template extent<3>)
      fail(detail::OUT_OF_RANGE, index.axes[0], index.axes[1], index.axes[2], index.axes[3]);
#endif
    return {i, j, k, l};
  }

  detail::TreeHandle tree_;
};

// The first parameter of a kernel that a tree's `for_each` runs. It is also a view of the node.
template <class Layout, class Node> class ActiveCells : public View<Layout, Node> {
  static constexpr uint32_t n = detail::find_node<Layout, Node>();
  using Path = detail::Path<Layout, n>;
  // Threads are numbered through the cells of `leaf`, inside each listed cell of `source`.
  static constexpr uint32_t leaf = Path::kind == detail::PLACE ? Path::parent : n;
  using Leaf = detail::Path<Layout, leaf>;
  using Above = typename Leaf::Parent;
  static constexpr uint32_t source = detail::nearest<Layout>(Leaf::parent, 1 << detail::BITMASKED | 1 << detail::POINTER);

 public:
  // Calls `body` with the indices of each active cell that falls to this thread.
  template <class Body> __OFFRAMP_DEVICE void for_each(Body &&body) const {
    this->check_layout();
    if (__builtin_expect(loop_.leaf != leaf, false)) this->fail(detail::WRONG_LOOP, loop_.leaf);
    uint64_t thread = uint64_t(blockIdx.x) * detail::LOOP_THREADS + threadIdx.x;
    if constexpr (Leaf::kind == detail::DYNAMIC) {
      auto [element, container] = divide<Above::template cells_in<source>()>(thread >> loop_.lane_bits);
      if (element >= loop_.length) return;
      auto [cell, at] = Above::template descend<source>(fetch(element), container);
      uint32_t length = detail::length_of(this->tree_.arena, reinterpret_cast<uint32_t *>(cell + Leaf::start), Leaf::cells);
      for (uint32_t step = 1u << loop_.lane_bits, index = thread % step; index < length; index += step)
        call(body, Leaf::refine(at, index), std::make_index_sequence<Path::rank>());
    } else {
      auto [element, count] = divide<Leaf::template cells_in<source>()>(thread);
      if (element >= loop_.length) return;
      auto [cell, at] = Above::template descend<source>(fetch(element), count / Leaf::cells);
      uint32_t number = count % Leaf::cells;
      if constexpr (Leaf::kind == detail::DENSE && source != 0) prefetch(element, count);
      if constexpr (Leaf::kind == detail::BITMASKED)
        if (!Leaf::bit(cell + Leaf::start, number).is_set()) return;
      if constexpr (Leaf::kind == detail::POINTER)
        if (detail::load_relaxed(reinterpret_cast<uint32_t *>(cell + Leaf::start) + number) <= detail::BUSY) return;
      call(body, Leaf::refine(at, number), std::make_index_sequence<Path::rank>());
    }
  }

 private:
  friend class Tree<Layout>;
  ActiveCells() = default;

  template <uint64_t Divisor> __OFFRAMP_DEVICE static auto divide(uint64_t number) {
    struct {
      uint64_t quotient;
      std::conditional_t<Divisor <= UINT32_MAX, uint32_t, uint64_t> remainder;
    } result;
    // Dividing the warp's number shows that its lanes share the quotient.
    result.quotient = Divisor % 32 ? number / Divisor : number / 32 / ((Divisor + 31) / 32);
    result.remainder = number - result.quotient * Divisor;
    return result;
  }

  __OFFRAMP_DEVICE detail::Found fetch(uint64_t element) const {
    if constexpr (source == 0) return {this->tree_.root, {}};
    const detail::Element &listed = loop_.elements[element];
    auto index = [&](uint32_t axis) { return axis < detail::Path<Layout, source>::rank ? listed.index[axis] : 0; };
    return {listed.cell, {index(0), index(1), index(2), index(3)}};
  }

  // Blocks lie anywhere, so no cache foresees them. The lead is long enough that a stencil finds most of
  // its neighbours there too.
  template <class Count> __OFFRAMP_DEVICE void prefetch(uint64_t element, Count count) const {
    constexpr uint64_t lead_bytes = 64 << 10, lead = lead_bytes / (Leaf::template cells_in<source>() * Leaf::cell_bytes) + 1;
    detail::Found later = fetch(min(element + lead, loop_.length - 1));
    asm volatile("prefetch.L2 [%0];" ::"l"(Leaf::template descend<source>(later, count).cell));
  }

  template <class Body, size_t... Axes>
  __OFFRAMP_DEVICE static void call(Body &body, [[maybe_unused]] detail::Position at, std::index_sequence<Axes...>) {
    body(int(at.axes[Axes] + Path::template lowest<Axes>)...);
  }

  detail::Loop loop_;
};

}  // namespace offramp::sparse
