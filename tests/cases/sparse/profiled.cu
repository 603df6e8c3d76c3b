// A profile has the report of a tree that was destroyed and of one that lives at the exit, and it
// times the building of lists.
// run: --profile
// stderr: Sparse fields, when destroyed
// stderr: 0.07         5         0
// stderr: 0.07         7         0
// stderr: offramp_sparse_list

#include <offramp/sparse.h>

using namespace offramp::sparse;

struct Value : Place<int> {};
struct Blocks : Pointer<Shape<64>, Dense<Shape<32>, Value>> {};
struct Line : Root<Pointer<Shape<4>, Blocks>> {};

__global__ void mark(View<Line, Value> value) { value(32 * threadIdx.x) = 1; }

int main() {
  Tree<Line> brief, &lasting = *new Tree<Line>;
  mark<<<1, 5>>>(brief);
  mark<<<1, 7>>>(lasting);
  brief.for_each<Blocks>([] __device__(int) {});
}
