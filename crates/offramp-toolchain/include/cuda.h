/* The driver interface is not offered. Many programs include this header only for the version, or
 * in the belief that it declares the runtime interface. */
#ifndef OFFRAMP_CUDA_H
#define OFFRAMP_CUDA_H

#include <stdint.h>
#include <stdlib.h>

#include "cuda_runtime_api.h"

#define CUDA_VERSION CUDART_VERSION

#endif
