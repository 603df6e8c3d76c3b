// Goes into a shared library, and is not relocatable.
#include "forces.h"

__managed__ int result;

__global__ void square(int value) { result = value * value; }

int square_on_device(int value) {
  square<<<1, 1>>>(value);
  cudaDeviceSynchronize();
  return result;
}
