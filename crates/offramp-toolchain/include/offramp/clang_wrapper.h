/* For clang, clangd and clang-tidy, when they are given only --cuda-path.
 *
 * They start with a wrapper of their own, which declares the math functions, includes cuda.h, and
 * then defines a device library in terms of NVIDIA's internal headers. This is read from cuda.h, and
 * again as the last of those. The others are empty. */
#pragma clang system_header

#ifndef __OFFRAMP_IN_CLANG_WRAPPER
#define __OFFRAMP_IN_CLANG_WRAPPER

/* clang's library stays out, except for its threadIdx and kin. */
#define __CLANG_CUDA_CMATH_H__
#define __CLANG_CUDA_COMPLEX_BUILTINS
#define __CLANG_CUDA_DEVICE_FUNCTIONS_H__
#define __CLANG_CUDA_INTRINSICS_H__
#define __CLANG_CUDA_LIBDEVICE_DECLARES_H__
#define __CLANG_CUDA_MATH_H__
#define __CLANG_CUDA_TEXTURE_INTRINSICS_H__
#include <__clang_cuda_builtin_vars.h>

#include "../cuda_runtime.h"

/* What the wrapper has declared, and the C++ library would otherwise supply. */
#define __OFFRAMP_CLASSIFY(_Result, __name, __parameters, ...)                                   \
    __OFFRAMP_DEVICE _Result __name __parameters(float) { return __builtin_##__name(__VA_ARGS__); } \
    __OFFRAMP_DEVICE _Result __name __parameters(double) { return __builtin_##__name(__VA_ARGS__); }
#define __OFFRAMP_ONE(_Fp) (_Fp __x)
#define __OFFRAMP_TWO(_Fp) (_Fp __x, _Fp __y)
__OFFRAMP_CLASSIFY(int, fpclassify, __OFFRAMP_ONE, FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL,
                   FP_ZERO, __x)
__OFFRAMP_CLASSIFY(bool, isfinite, __OFFRAMP_ONE, __x)
__OFFRAMP_CLASSIFY(bool, isinf, __OFFRAMP_ONE, __x)
__OFFRAMP_CLASSIFY(bool, isnan, __OFFRAMP_ONE, __x)
__OFFRAMP_CLASSIFY(bool, isnormal, __OFFRAMP_ONE, __x)
__OFFRAMP_CLASSIFY(bool, signbit, __OFFRAMP_ONE, __x)
__OFFRAMP_CLASSIFY(bool, isgreater, __OFFRAMP_TWO, __x, __y)
__OFFRAMP_CLASSIFY(bool, isgreaterequal, __OFFRAMP_TWO, __x, __y)
__OFFRAMP_CLASSIFY(bool, isless, __OFFRAMP_TWO, __x, __y)
__OFFRAMP_CLASSIFY(bool, islessequal, __OFFRAMP_TWO, __x, __y)
__OFFRAMP_CLASSIFY(bool, islessgreater, __OFFRAMP_TWO, __x, __y)
__OFFRAMP_CLASSIFY(bool, isunordered, __OFFRAMP_TWO, __x, __y)
__OFFRAMP_DEVICE float pow(float __x, int __n) { return pow(__x, float(__n)); }
__OFFRAMP_DEVICE double pow(double __x, int __n) { return pow(__x, double(__n)); }

/* What it defines itself gets other names. */
#define __isGlobal __clang_isGlobal
#define __isShared __clang_isShared
#define __isConstant __clang_isConstant
#define __isLocal __clang_isLocal
#define __assert_fail __clang_assert_fail

#else

#undef __isGlobal
#undef __isShared
#undef __isConstant
#undef __isLocal
#undef __assert_fail
#undef __OFFRAMP_IN_CLANG_WRAPPER

/* It declares this next, with another type. */
#define __cudaPushCallConfiguration __clang_push_call_configuration

#endif
