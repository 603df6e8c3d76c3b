/* clang's wrapper includes this part of cuRAND last, whether or not the program wants it. */
#pragma GCC system_header

#ifdef __OFFRAMP_IN_CLANG_WRAPPER
#include "offramp/clang_wrapper.h"
#else
#include_next <curand_mtgp32_kernel.h>
#endif
