// nvcc allows spaces within a launch's brackets, here and in a header.
// stdout: 3 << < 12 in spaced_launches.h:5

#include "spaced_launches.h"

int main() {
  add<1> << <1, 12 >> 2 >> > ();
  cudaDeviceSynchronize();
  printf("%d << < ", total);
  launch_from_header();
}
