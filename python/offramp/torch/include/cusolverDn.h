// The two types of cuSOLVER that PyTorch's headers name. offramp has none of its calls.
#pragma once

#include <driver_types.h>

// Those headers also hand out PyTorch's own cudaDeviceProp.
#ifndef __OFFRAMP_CUDA_13_PROPERTIES
#error "offramp has no cuSOLVER. If this is an extension of PyTorch, define TORCH_EXTENSION_NAME."
#endif

typedef struct cusolverDnContext *cusolverDnHandle_t;
typedef enum { CUSOLVER_STATUS_SUCCESS = 0 } cusolverStatus_t;
