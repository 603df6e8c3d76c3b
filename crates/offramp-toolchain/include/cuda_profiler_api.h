/* cudaProfilerStart and cudaProfilerStop are declared with the rest of the interface. */
#pragma once

#include "cuda_runtime_api.h"
