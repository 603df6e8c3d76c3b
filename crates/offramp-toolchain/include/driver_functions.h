/* Makers of the structures that describe boxes of memory. Valid C and C++. */
#pragma once

#include "driver_types.h"

__OFFRAMP_HOST_DEVICE cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  cudaExtent extent = {width, height, depth};
  return extent;
}

__OFFRAMP_HOST_DEVICE cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
  cudaPos position = {x, y, z};
  return position;
}

__OFFRAMP_HOST_DEVICE cudaPitchedPtr make_cudaPitchedPtr(void *start, size_t pitch, size_t width,
                                                         size_t height) {
  cudaPitchedPtr memory = {start, pitch, width, height};
  return memory;
}
