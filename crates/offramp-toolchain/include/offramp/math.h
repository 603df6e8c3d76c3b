// The CUDA math API. This must come before the C and C++ libraries' headers, which it includes.
#pragma once
#pragma clang system_header

// The host's flags may allow reassociation, which would undo the arithmetic on pairs.
#ifndef __CUDA_ARCH__
#pragma float_control(precise, on, push)
#endif
#include "math/functions.h"
#include "math/intrinsics.h"
#include "math/min_max.h"
#ifndef __CUDA_ARCH__
#pragma float_control(pop)
#endif

// These take the device overloads above into `std`. And where a device overload exists already,
// clang leaves the library's constexpr one to the host, which alone can compile its built-ins.
#include <cmath>
#include <cstdlib>
#include <math.h>

#include "math/builtins.h"
#include "math/library_gaps.h"
