/* CUDA's qualifiers. Outside CUDA source they vanish, so that host compilers can read headers
 * that use them. */
#pragma once

#define __HOST_DEFINES_H__

#if defined(__CUDA__) && defined(__clang__)

/* The C++ library reads this too, and leaves out __float128 when it is set. */
#ifndef __CUDACC__
#define __CUDACC__ 1
#endif
#ifndef __CUDACC_VER_MAJOR__
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define __CUDA_API_VER_MAJOR__ __CUDACC_VER_MAJOR__
#define __CUDA_API_VER_MINOR__ __CUDACC_VER_MINOR__
#endif

/* nvcc gives host code a stand-in for such a lambda, which libraries must look out for. Here it is itself. */
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false

/* The device's target, for headers that may come after __CUDA_ARCH__ has been hidden. */
#ifdef __CUDA_ARCH__
#ifdef __OFFRAMP_WAVEFRONTS
#define __OFFRAMP_ARCH 700
#else
#define __OFFRAMP_ARCH __CUDA_ARCH__
#endif
#endif

#define __OFFRAMP_CUDA_ATTRIBUTE(...) __attribute__((__VA_ARGS__))

/* __noinline__ is one of clang's keywords in CUDA source. As a macro it would break the C++
 * library's own __attribute__((__noinline__)). */

#else
#define __OFFRAMP_CUDA_ATTRIBUTE(...)
#endif

#define __host__ __OFFRAMP_CUDA_ATTRIBUTE(host)
#define __device__ __OFFRAMP_CUDA_ATTRIBUTE(device)
#define __shared__ __OFFRAMP_CUDA_ATTRIBUTE(shared)
#define __grid_constant__ __OFFRAMP_CUDA_ATTRIBUTE(grid_constant)
#define __launch_bounds__(...) __OFFRAMP_CUDA_ATTRIBUTE(launch_bounds(__VA_ARGS__))

/* The device gets every instance of a kernel, even one that only dead code launches. The host must
 * too, since the build pairs them. */
#ifdef __CUDA_ARCH__
#define __global__ __OFFRAMP_CUDA_ATTRIBUTE(global)
#else
#define __global__ __OFFRAMP_CUDA_ATTRIBUTE(global, used)
#endif

/* clang puts a `const __device__` variable in constant memory too. The mark tells them apart. */
#ifdef __CUDA_ARCH__
#define __constant__ __OFFRAMP_CUDA_ATTRIBUTE(constant, annotate("offramp.constant"))
#else
#define __constant__ __OFFRAMP_CUDA_ATTRIBUTE(constant)
#endif

/* clang ignores its `managed` attribute in CUDA source, so the build rewrites what is marked. Of
 * the marks that it could use, only a section is kept on a mere declaration. */
#ifdef __OFFRAMP_CC
#define __managed__ __OFFRAMP_CUDA_ATTRIBUTE(device, section("offramp.managed"))
#else
/* With clang alone nothing rewrites it. Editors can still read the file, and the program stops. */
#define __managed__ __OFFRAMP_CUDA_ATTRIBUTE(device, section("offramp_unmanaged"))
#endif

#ifdef __OFFRAMP_WAVEFRONTS
#define __OFFRAMP_LANES 64
#else
#define __OFFRAMP_LANES 32
#endif

/* Hints that change no result. */
#define __maxnreg__(__registers)
#define __inline_hint__

#define __forceinline__ __inline__ __attribute__((__always_inline__))
#define __align__(__bytes) __attribute__((__aligned__(__bytes)))
#define __builtin_align__(__bytes) __align__(__bytes)
#define __device_builtin__

/* Calling conventions, which matter only on Windows. */
#ifndef CUDARTAPI
#define CUDARTAPI
#endif
#ifndef CUDART_CB
#define CUDART_CB
#endif

/* How these headers define functions: inlined even at -O0, so that none becomes a call, and
   without lines of their own, so that tools name the line that calls them. */
#ifdef __clang__
#define __OFFRAMP_INLINE __forceinline__ __attribute__((__nodebug__))
#else
#define __OFFRAMP_INLINE __forceinline__
#endif
#define __OFFRAMP_DEVICE __device__ __OFFRAMP_INLINE
#ifdef __cplusplus
#define __OFFRAMP_HOST_DEVICE __host__ __device__ __OFFRAMP_INLINE
#else
#define __OFFRAMP_HOST_DEVICE static __OFFRAMP_INLINE
#endif
