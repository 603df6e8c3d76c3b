// Follows a layout from layouts.rs. Each thread does one operation, on any of its nodes.

enum Verb { STORE, ADD, ACTIVATE, DEACTIVATE, APPEND, READ, QUERY, LENGTH };

struct Operation {
  int node, verb, index[4], value, unused;
};

// Calls `use` with the first indices, but for the one on axis `Skip`.
template <int Skip, class Use, int... Axes>
__device__ auto spread(const int (&index)[4], Use use, std::integer_sequence<int, Axes...>) {
  return use(index[Axes + (Axes >= Skip)]...);
}

template <class Node, bool IsSparse, int DynamicAxis> __device__ uint64_t apply(View<N0, Node> view, Operation op) {
  auto cell = [&](auto use) { return spread<4>(op.index, use, std::make_integer_sequence<int, view.rank>()); };
  if (op.verb == QUERY) return cell([&](auto... at) { return view.is_active(at...); });
  if constexpr (Node::descriptor.kind == offrampPlace) {
    using T = typename Node::value_type;
    using Atomic = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
    if (op.verb == READ) return cell([&](auto... at) -> T { return view(at...); });
    if (op.verb == STORE) cell([&](auto... at) { view(at...) = op.value; });
    if constexpr (sizeof(T) >= 4)
      if (op.verb == ADD) cell([&](auto... at) { atomicAdd(reinterpret_cast<Atomic *>(&view(at...)), op.value); });
    if constexpr (DynamicAxis >= 0) {
      auto list = [&](auto use) { return spread<DynamicAxis>(op.index, use, std::make_integer_sequence<int, view.rank - 1>()); };
      if (op.verb == APPEND) return list([&](auto... at) { return view.append(op.value, at...); });
      if (op.verb == LENGTH) return list([&](auto... at) { return view.length(at...); });
    }
  } else if (op.verb == ACTIVATE) {
    cell([&](auto... at) { view.activate(at...); });
  }
  if constexpr (IsSparse)
    if (op.verb == DEACTIVATE) cell([&](auto... at) { view.deactivate(at...); });
  return 0;
}

#define APPLY(n, is_sparse, axis) \
  if (op.node == n) answers[thread] = apply<N##n, is_sparse, axis>(tree, op);

__global__ void operate(View<N0> tree, const Operation *operations, int count, uint64_t *answers) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= count) return;
  Operation op = operations[thread];
  NODES(APPLY)
}

// Notes the index of each visit, after a count of them.
#define VISIT(n, ...)                                                                       \
  extern "C" __global__ void visit##n(ActiveCells<N0, N##n> cells, int4 *visits, int room) { \
    cells.for_each([&](auto... at) {                                                        \
      if (int slot = atomicAdd(&visits->x, 1) + 1; slot < room) visits[slot] = {at...};     \
    });                                                                                     \
  }

NODES(VISIT)
