/* What clang includes first when it is itself given a CUDA installation. Its own file of this name
 * adapts NVIDIA's headers. This one takes its place if it comes earlier on the search path, and
 * otherwise offramp/clang_wrapper.h steps in. */
#pragma once
#pragma clang system_header

#include "cuda_runtime.h"
