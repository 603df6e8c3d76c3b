// The host's side of <offramp/sparse.h> in C++.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "view.h"

namespace offramp::detail {

// The name that the program gave a node's type, or else its kind.
template <class Node> std::string name_of() {
  constexpr const char *kinds[] = {"root", "dense", "bitmasked", "pointer", "dynamic", "place"};
  if (std::is_same_v<Node, typename Node::declared_type>) return kinds[Node::descriptor.kind];
  std::string_view name = __PRETTY_FUNCTION__;
  name.remove_prefix(name.find("= ") + 2);
  name = name.substr(0, name.find_first_of("<]"));
  return std::string(name.substr(name.rfind(':') + 1));
}

template <class Cells, class Body> __global__ void for_each_cell(Cells cells, Body body) { cells.for_each(body); }

template <class T> struct Exactly {
  using Type = T;
};

}  // namespace offramp::detail

namespace offramp::sparse {

// See offrampSparsePool.
inline void set_pool_bytes(uint64_t bytes) { detail::check(offrampSparsePool(bytes, 0)); }
inline void set_pool_fraction(double fraction) { detail::check(offrampSparsePool(0, fraction)); }

template <class Layout> struct Report : offrampTreeTotals {
  std::array<offrampNodeReport, detail::node_count<Layout>> nodes;
  std::string table;

  template <class Node> const offrampNodeReport &of() const { return nodes[detail::find_node<Layout, Node>()]; }
};

// A tree on the current device. Its methods run on the default stream, and return when they are done.
template <class Layout> class Tree : public detail::Owner<offrampTreeDestroy> {
  template <class Node> static constexpr uint32_t position = detail::find_node<Layout, Node>();
  template <class Node> using Index = std::array<int32_t, View<Layout, Node>::rank>;

 public:
  Tree() {
    constexpr auto plan = detail::plan_of<Layout>;
    std::vector<offrampNode> nodes(std::begin(plan.nodes), std::end(plan.nodes));
    std::vector<std::string> names(nodes.size());
    detail::each_node<Layout>([&](auto *type, uint32_t n, uint32_t) {
      nodes[n].name = (names[n] = detail::name_of<std::remove_pointer_t<decltype(type)>>()).c_str();
    });
    detail::check(offrampTreeCreate(OFFRAMP_SPARSE_VERSION, nodes.data(), nodes.size(), &handle_));
  }

  template <class Node = Layout> View<Layout, Node> view() const {
    View<Layout, Node> view;
    detail::check(offrampTreeView(handle_, &view));
    return view;
  }
  template <class Node> operator View<Layout, Node>() const { return view<Node>(); }

  // Calls a __device__ lambda with the indices of each active cell of a node.
  template <class Node, class Body> void for_each(Body body) {
    for_each(detail::for_each_cell<ActiveCells<Layout, Node>, Body>, body);
  }

  template <class Node, class... Parameters>
  void for_each(void (*kernel)(ActiveCells<Layout, Node>, Parameters...), typename detail::Exactly<Parameters>::Type... values) {
    ActiveCells<Layout, Node> cells{};
    void *arguments[] = {&cells, static_cast<void *>(std::addressof(values))...};
    detail::check(offrampTreeForEach(handle_, position<Node>, reinterpret_cast<const void *>(kernel), arguments));
  }

  // After the program's own launches: waits, collects, and throws what they recorded.
  void synchronize() { detail::check(offrampTreeSynchronize(handle_)); }

  template <class Node = Layout> void deactivate_all() { detail::check(offrampTreeDeactivateAll(handle_, position<Node>)); }

  // Sets the active cells.
  template <class Field> void fill(typename Field::value_type value) {
    detail::check(offrampTreeFill(handle_, position<Field>, &value));
  }

  // Copies a box to a row-major array, on the host or the device.
  template <class Field> void read(Index<Field> first, Index<Field> size, typename Field::value_type *array) {
    detail::check(offrampTreeRead(handle_, position<Field>, first.data(), size.data(), array));
  }

  // The opposite. A zero activates nothing.
  template <class Field> void write(Index<Field> first, Index<Field> size, const typename Field::value_type *array) {
    detail::check(offrampTreeWrite(handle_, position<Field>, first.data(), size.data(), array));
  }

  Report<Layout> report() const {
    Report<Layout> report;
    const char *table;
    detail::check(offrampTreeReport(handle_, report.nodes.data(), &report, &table));
    report.table = table;
    return report;
  }
};

}  // namespace offramp::sparse
