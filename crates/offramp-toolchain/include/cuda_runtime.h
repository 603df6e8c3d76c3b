/* The CUDA runtime and, in CUDA source, everything that device code can use without an include.
 * Every .cu file gets this header first. Host C and C++ may include it too. */
#pragma once

/* Programs test this name to learn whether the runtime is declared. */
#define __CUDA_RUNTIME_H__

#include "offramp/host_defines.h"
#include "library_types.h"
#include "vector_types.h"

#ifdef __CUDA__
#include "device_launch_parameters.h"
#include "offramp/atomics.h"
#include "offramp/casts.h"
#include "offramp/compiler_support.h"
#include "offramp/integers.h"
#include "offramp/libc.h"
#include "offramp/memory.h"
#include "offramp/packed_integers.h"
#include "offramp/sync.h"
#ifdef __OFFRAMP_WAVEFRONTS
#include "offramp/wavefront.h"
#else
#include "offramp/warp.h"
#endif

/* Last, because it includes the C++ library, which must see the overloads above. */
#include "offramp/math.h"

/* nvcc includes these implicitly, and programs rely on it. <new> brings the device's operators. */
#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <initializer_list>
#include <new>
#include <utility>

#if !defined(__OFFRAMP_CC) && !defined(__CUDA_ARCH__)
extern "C" __attribute__((__weak__, __visibility__("hidden"))) char __start_offramp_unmanaged;
__attribute__((__constructor__(101))) static void __offramp_refuse_managed() {
  if (!&__start_offramp_unmanaged) return;
  fputs("offramp: a __managed__ variable needs nvcc or `offramp cc` as its compiler\n", stderr);
  _Exit(1);
}
#endif
#endif

#include "cuda_runtime_api.h"
#ifdef __cplusplus
#include "channel_descriptor.h"
#include "offramp/runtime_templates.h"
#endif
#ifdef __CUDA__
#include "cuda_device_runtime_api.h"
#include "offramp/textures.h"
#endif

/* Portable code takes these to mean warps of 32, and NVIDIA's instructions. */
#ifdef __OFFRAMP_WAVEFRONTS
#undef __CUDA_ARCH__
#undef __CUDA_ARCH_LIST__
#undef __CUDACC__
#undef __CUDACC_VER_MAJOR__
#undef __CUDACC_VER_MINOR__
#undef __CUDACC_VER_BUILD__
#undef __NVPTX__
#undef __PTX__
#undef _GLIBCXX_USE_FLOAT128
#endif
