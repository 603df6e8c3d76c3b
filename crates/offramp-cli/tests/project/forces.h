// A small project that is built with Make and with CMake. Its device code spans files.
#pragma once

#include <cuda_runtime.h>

#ifdef __CUDACC__
extern __device__ int gravity;
extern __managed__ int steps;
__device__ int force(int mass);
#endif

int total_force(int bodies);
int steps_taken();
int square_on_device(int value);
