// Asynchronous copies to shared memory. <cuda/pipeline> has the C++ interface.
#pragma once

#include "cuda_pipeline_primitives.h"
