/* The atomic functions, which cuda_runtime.h declares. */
#pragma once

#include "cuda_runtime.h"
