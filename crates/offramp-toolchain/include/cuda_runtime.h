/* The CUDA runtime and, in CUDA source, everything that device code can use without an include.
 * Every .cu file gets this header first. Host C and C++ may include it too. */
#pragma once

#include "offramp/host_defines.h"
#include "vector_types.h"

#ifdef __CUDA__
#include "device_launch_parameters.h"
#include "offramp/libc.h"
#include "offramp/sync.h"
#if __has_include("offramp/math.h")
#include "offramp/math.h"
#endif

/* nvcc includes these implicitly, and programs rely on it. <new> brings the device's operators. */
#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>
#endif

#if __has_include("cuda_runtime_api.h")
#include "cuda_runtime_api.h"
#endif
#if defined(__cplusplus) && __has_include("offramp/runtime_templates.h")
#include "offramp/runtime_templates.h"
#endif
