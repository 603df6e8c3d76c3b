// Arrive-wait barriers. CCCL's <cuda/barrier> has the C++ interface.
#pragma once

#include "cuda_awbarrier_primitives.h"
