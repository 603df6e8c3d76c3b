// Compiled and linked by the host's own compiler.
#include <cstdio>

#include "forces.h"

int main() {
  std::printf("%d ", total_force(5));
  std::printf("%d %d ", steps_taken(), square_on_device(7));
  std::printf("%s", cudaGetErrorName(cudaDeviceSynchronize()));
}
