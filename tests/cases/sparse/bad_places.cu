// A type that a place cannot hold does not compile, and nor does a write that would not activate.
// exit: nonzero
// stderr: a place cannot hold an array; put it in a struct
// stderr: a place cannot hold a constant or a reference
// stderr: a place holds a trivially copyable type
// stderr: a place holds at most 1024 bytes
// stderr: a place holds a type that is aligned to at most 16 bytes
// stderr: bad_places.cu:35:
// stderr: bad_places.cu:36:
// stderr: bad_places.cu:37:
// stderr: bad_places.cu:38:
// stderr: bad_places.cu:39:

#include <offramp/sparse.h>

#include <string>

using namespace offramp::sparse;

struct alignas(32) Wide { double parts[4]; };
struct Huge { float parts[257]; };
Place<float[3]> array;
Place<const int> constant;
Place<std::string> text;
Place<Huge> huge;
Place<Wide> wide;

struct Fluid {
  float density;
  float3 flow;
  __device__ void drain() { density = 0; }
};
using Grid = Root<Dense<Shape<4>, Place<Fluid>, Place<float>>>;
__global__ void lose(View<Grid, Place<Fluid>> fluid, View<Grid, Place<float>> mass) {
  fluid(0).density = 1;
  fluid(0)->flow = make_float3(1, 2, 3);
  fluid(0)->drain();
  atomicAdd(&fluid(0)->density, 1.0f);
  auto stale = mass(0); mass(1) += stale;
}

int main() {}
