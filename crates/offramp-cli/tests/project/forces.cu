// Goes into a static library, from which only device code wants it.
#include "forces.h"

__device__ int gravity = 1;
__managed__ int steps = 100;

__device__ int force(int mass) { return mass * gravity; }
