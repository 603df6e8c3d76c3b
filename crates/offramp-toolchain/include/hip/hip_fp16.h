/* The half-precision format. HIP and CUDA name it alike. */
#pragma once

#include "../cuda_fp16.h"
#include "hip_vector_types.h"
