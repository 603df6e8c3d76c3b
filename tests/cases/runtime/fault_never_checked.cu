// A program that never synchronises or checks still has its kernel's fault reported, and keeps what
// the kernel printed before it.
// stdout: before the fault
// stderr: offramp: error:
// cpu-stderr: careless

#include <cstdio>

__global__ void careless(int *where) {
  printf("before the fault\n");
  *where = 1;
}

int main() { careless<<<1, 1>>>(nullptr); }
