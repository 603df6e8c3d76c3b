/* Device code cannot call the runtime, so this declares only the host's functions. */
#pragma once

#include "cuda_runtime_api.h"
