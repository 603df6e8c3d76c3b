// Layouts as types, and the constants that follow from them.
#pragma once

#include <type_traits>

#include "slots.h"

namespace offramp::detail {

template <class...> struct Types {};

// A node's descriptor, with what the runtime also works out. The fingerprint shows that they agree.
struct Planned : offrampNode {
  uint64_t cells, extent[AXES], start, cell_bytes, cell_align, masks, container_bytes, container_align;
  uint32_t rank, end;
};

template <class Self, class... Nodes> struct Declared {
  using declared_type = Self;
  using children_types = Types<Nodes...>;
  static_assert((std::is_class_v<typename Nodes::children_types> && ...), "a node's children are nodes");
};

constexpr uint32_t positive(int number) { return number < 0 ? 0 : number; }

template <uint32_t Kind, class Shape> constexpr offrampNode describe_block() {
  static_assert(Shape::axes >= 1 && Shape::axes <= AXES, "a shape has from one to four axes");
  offrampNode node{nullptr, Kind, 0, Shape::axes, {1, 1, 1, 1}};
  for (uint32_t axis = 0; axis < node.axes; ++axis) node.shape[axis] = positive(Shape::sides[axis]);
  return node;
}

}  // namespace offramp::detail

namespace offramp::sparse {

template <int... Sides> struct Shape {
  static constexpr uint32_t axes = sizeof...(Sides);
  static constexpr int sides[] = {Sides..., 0};
};

// A field's lowest index.
template <int... Lowest> struct Offset {
  static_assert(sizeof...(Lowest) <= detail::AXES, "an offset has at most four axes");
};

template <class... Nodes> struct Root : detail::Declared<Root<Nodes...>, Nodes...> {
  static constexpr offrampNode descriptor{nullptr, offrampRoot, 0, 0, {1, 1, 1, 1}};
};

template <class Shape, class... Nodes> struct Dense : detail::Declared<Dense<Shape, Nodes...>, Nodes...> {
  static constexpr offrampNode descriptor = detail::describe_block<offrampDense, Shape>();
};

template <class Shape, class... Nodes> struct Bitmasked : detail::Declared<Bitmasked<Shape, Nodes...>, Nodes...> {
  static constexpr offrampNode descriptor = detail::describe_block<offrampBitmasked, Shape>();
};

template <class Shape, class... Nodes> struct Pointer : detail::Declared<Pointer<Shape, Nodes...>, Nodes...> {
  static constexpr offrampNode descriptor = detail::describe_block<offrampPointer, Shape>();
};

template <int Axis, int Maximum, int Chunk, class... Places>
struct Dynamic : detail::Declared<Dynamic<Axis, Maximum, Chunk, Places...>, Places...> {
  static_assert(Axis >= 0 && Axis < int(detail::AXES), "a dynamic node's axis is from 0 to 3");
  static constexpr uint32_t most = detail::positive(Maximum);
  static constexpr offrampNode descriptor{
      nullptr, offrampDynamic, 0, Axis + 1,
      {Axis == 0 ? most : 1, Axis == 1 ? most : 1, Axis == 2 ? most : 1, Axis == 3 ? most : 1}, {}, detail::positive(Chunk)};
};

template <class T, class = Offset<>> struct Place;
template <class T, int... Lowest> struct Place<T, Offset<Lowest...>> : detail::Declared<Place<T, Offset<Lowest...>>> {
  static_assert(!std::is_array_v<T>, "a place cannot hold an array; put it in a struct");
  static_assert(!std::is_const_v<T> && !std::is_reference_v<T>, "a place cannot hold a constant or a reference");
  static_assert(std::is_reference_v<T> || std::is_trivially_copyable_v<T>,
                "a place holds a trivially copyable type, since cells are zeroed and copied as bytes");
  static_assert(sizeof(T) <= detail::MAX_PLACE_BYTES, "a place holds at most 1024 bytes; use a dense node for more");
  static_assert(alignof(T) <= detail::SLOT_UNIT, "a place holds a type that is aligned to at most 16 bytes");
  using value_type = T;
  static constexpr uint32_t number = std::is_floating_point_v<T> ? offrampFloat
                                     : std::is_signed_v<T>       ? offrampSigned
                                                                 : offrampUnsigned;
  static constexpr offrampNode descriptor{nullptr, offrampPlace, 0, sizeof...(Lowest), {1, 1, 1, 1}, {Lowest...}, 0, number, sizeof(T)};
};

}  // namespace offramp::sparse

namespace offramp::detail {

// Calls `visit` with a null pointer to each node's type, and the position of its parent.
template <class Top, class Visit, class... Children>
constexpr void visit_nodes(Visit &visit, uint32_t &count, uint32_t parent, Types<Children...>) {
  [[maybe_unused]] uint32_t own = count++;
  visit(static_cast<Top *>(nullptr), own, parent);
  (visit_nodes<Children>(visit, count, own, typename Children::children_types()), ...);
}

template <class Layout, class Visit> constexpr uint32_t each_node(Visit visit) {
  uint32_t count = 0;
  visit_nodes<Layout>(visit, count, 0, typename Layout::children_types());
  return count;
}

template <class Layout> constexpr uint32_t node_count = each_node<Layout>([](auto...) {});

template <class Layout, class Wanted> constexpr uint32_t find_node() {
  constexpr auto search = [](bool counts) {
    uint32_t found = 0;
    each_node<Layout>([&](auto *type, uint32_t own, uint32_t) {
      if (std::is_same_v<decltype(type), Wanted *>) found += counts ? 1 : own;
    });
    return found;
  };
  static_assert(search(true) > 0, "this node is not in the layout");
  static_assert(search(true) < 2, "this type stands for several nodes of the layout; give each a name of its own");
  return search(false);
}

// Sizes stop just above the limit, so that they cannot wrap.
constexpr uint64_t capped_product(uint64_t a, uint64_t b) { return b && a > MAX_BYTES / b ? MAX_BYTES + 1 : a * b; }
constexpr uint64_t round_up(uint64_t size, uint64_t align) { return (size + align - 1) / align * align; }

template <uint32_t Count> struct Plan {
  Planned nodes[Count];
  uint64_t fingerprint;

  template <class Test> constexpr bool all(Test test) const {
    for (uint32_t n = 1; n < Count; ++n)
      if (!test(nodes[n], nodes[nodes[n].parent], n)) return false;
    return true;
  }

  constexpr void measure_extents(uint32_t n) {
    Planned &node = nodes[n], &parent = nodes[node.parent];
    node.rank = node.kind != PLACE && node.axes > parent.rank ? node.axes : parent.rank;
    node.cells = 1;
    for (uint32_t axis = 0; axis < AXES; ++axis) {
      node.cells = capped_product(node.cells, node.shape[axis]);
      node.extent[axis] = capped_product(n ? parent.extent[axis] : 1, node.shape[axis]);
    }
  }

  constexpr void measure_bytes(uint32_t n) {
    Planned &node = nodes[n];
    node.cell_bytes = node.bytes, node.cell_align = node.kind == PLACE ? place_alignment(node.bytes) : 1;
    for (node.end = n + 1; node.end < Count && nodes[node.end].parent == n; node.end = nodes[node.end].end) {
      Planned &child = nodes[node.end];
      child.start = round_up(node.cell_bytes, child.container_align);
      node.cell_bytes = child.start + child.container_bytes;
      if (child.container_align > node.cell_align) node.cell_align = child.container_align;
    }
    node.cell_bytes = round_up(node.cell_bytes, node.cell_align);
    node.container_bytes = capped_product(node.cells, node.cell_bytes), node.container_align = node.cell_align;
    if (node.kind == BITMASKED) {
      node.masks = round_up(node.container_bytes, 4);
      node.container_bytes = node.masks + round_up(node.cells, 32) / 4;
      node.container_align = round_up(node.cell_align, 4);
    } else if (node.kind == POINTER || node.kind == DYNAMIC) {
      node.container_bytes = node.kind == POINTER ? 4 * node.cells : 4, node.container_align = 4;
    }
  }

  constexpr void take_fingerprint(const Planned &node) {
    auto add = [&](auto... words) { ((fingerprint = (fingerprint ^ fingerprint >> 32 ^ uint64_t(words)) * FINGERPRINT_FACTOR), ...); };
    add(node.kind, node.parent, node.rank, node.chunk, node.number, node.start, node.cell_bytes, node.masks);
    for (uint32_t axis = 0; axis < AXES; ++axis) add(node.shape[axis], uint32_t(node.offset[axis]));
  }
};

template <class Layout> constexpr auto unchecked_plan() {
  Plan<node_count<Layout>> plan{{}, FINGERPRINT_FACTOR};
  uint32_t count = each_node<Layout>([&](auto *type, uint32_t own, uint32_t parent) {
    plan.nodes[own] = {std::remove_pointer_t<decltype(type)>::descriptor};
    plan.nodes[own].parent = parent;
    plan.measure_extents(own);
  });
  for (uint32_t n = count; n-- > 0;) plan.measure_bytes(n);
  for (const Planned &node : plan.nodes) plan.take_fingerprint(node);
  return plan;
}

// It is never called. So its errors come once, and lead to no others.
template <class Layout> __host__ __device__ void check_layout() {
  constexpr auto plan = unchecked_plan<Layout>();
  constexpr auto has_no_root = [](auto &node, auto &, auto) { return node.kind != ROOT; };
  constexpr auto has_children = [](auto &node, auto &, auto n) { return node.kind == PLACE || node.end > n + 1; };
  constexpr auto has_cells = [](auto &node, auto &, auto) { return node.cells && (node.kind != DYNAMIC || node.chunk); };
  constexpr auto lists_places = [](auto &node, auto &parent, auto) { return parent.kind != DYNAMIC || node.kind == PLACE; };
  constexpr auto has_own_axis = [](auto &node, auto &parent, auto) { return node.kind != DYNAMIC || parent.extent[node.axes - 1] == 1; };
  constexpr auto offset_fits = [](auto &node, auto &, auto) { return node.axes <= node.rank; };
  constexpr auto indices_fit = [](auto &node, auto &, auto) {
    for (uint32_t axis = 0; axis < AXES; ++axis)
      if (node.extent[axis] > INT32_MAX || node.offset[axis] + int64_t(node.extent[axis]) - 1 > INT32_MAX) return false;
    return true;
  };
  constexpr auto sizes_fit = [](auto &node, auto &, auto) {
    return node.cells <= MAX_CELLS && node.cell_bytes <= MAX_BYTES && capped_product(node.chunk, node.cell_bytes) <= MAX_BYTES && node.container_bytes <= MAX_BYTES;
  };
  static_assert(plan.nodes[0].kind == ROOT && plan.all(has_no_root), "a layout has one Root, at the top");
  static_assert(plan.nodes[0].end > 1 && plan.all(has_children), "every node but a place needs a child");
  static_assert(plan.all(has_cells), "a shape's sides are positive, and so are a dynamic node's maximum and chunk");
  static_assert(plan.all(lists_places), "a dynamic node has only places as children");
  static_assert(plan.all(has_own_axis), "a dynamic node's axis is used by one of its ancestors");
  static_assert(plan.all(offset_fits), "an offset has more axes than its field");
  static_assert(plan.all(indices_fit), "the layout overflows: an index does not fit in an int");
  static_assert(plan.all(sizes_fit) && plan.nodes[0].cell_bytes <= MAX_BYTES,
                "the layout overflows: a container has over 2^30 cells or 2^40 bytes");
}

template <class Layout> constexpr auto plan_of = (void(&check_layout<Layout>), unchecked_plan<Layout>());

// The nearest node at or above `n` whose kind is in the mask, or else the root.
template <class Layout> constexpr uint32_t nearest(uint32_t n, uint32_t kinds) {
  constexpr auto plan = plan_of<Layout>;
  while (n && !(kinds >> plan.nodes[n].kind & 1)) n = plan.nodes[n].parent;
  return n;
}

}  // namespace offramp::detail
