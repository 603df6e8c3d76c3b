/* Cooperative groups. HIP and CUDA name them alike. */
#pragma once

#include "../cooperative_groups.h"
#include "hip_runtime.h"
