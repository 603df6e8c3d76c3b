/* Makers of the structures that describe boxes of memory. Valid C and C++. */
#pragma once

#include "driver_types.h"

__OFFRAMP_HOST_DEVICE cudaExtent make_cudaExtent(size_t __width, size_t __height, size_t __depth) {
  cudaExtent __extent = {__width, __height, __depth};
  return __extent;
}

__OFFRAMP_HOST_DEVICE cudaPos make_cudaPos(size_t __x, size_t __y, size_t __z) {
  cudaPos __position = {__x, __y, __z};
  return __position;
}

__OFFRAMP_HOST_DEVICE cudaPitchedPtr make_cudaPitchedPtr(void *__start, size_t __pitch,
                                                         size_t __width, size_t __height) {
  cudaPitchedPtr __memory = {__start, __pitch, __width, __height};
  return __memory;
}
