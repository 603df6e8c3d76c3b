// A bad layout does not compile, and the message gives the rule.
// exit: nonzero
// stderr: a shape's sides are positive
// stderr: a dynamic node has only places as children
// stderr: a dynamic node's axis is used by one of its ancestors
// stderr: the layout overflows: an index does not fit in an int
// stderr: the layout overflows: a container has over 2^30 cells or 2^40 bytes
// stderr: this node is not in the layout

#include <offramp/sparse.h>

using namespace offramp::sparse;
struct X : Place<int> {};

int main() {
  Tree<Root<Dense<Shape<4, 0>, X>>>();
  Tree<Root<Dynamic<0, 8, 2, Dense<Shape<1, 2>, X>>>>();
  Tree<Root<Dense<Shape<4>, Dynamic<0, 8, 2, X>>>>();
  Tree<Root<Pointer<Shape<65536>, Pointer<Shape<65536>, X>>>>();
  Tree<Root<Dense<Shape<32768, 32768>, Dense<Shape<32768, 32768>, X>>>>();
  Tree<Root<Place<float>>>().fill<X>(1);
}
