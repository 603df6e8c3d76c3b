// The CUDA math API. This must come before the C and C++ libraries' headers, which it includes.
#pragma once
#pragma clang system_header

#include "math/functions.h"
#include "math/intrinsics.h"
#include "math/min_max.h"

// These take the device overloads above into `std`. And where a device overload exists already,
// clang leaves the library's constexpr one to the host, which alone can compile its built-ins.
#include <cmath>
#include <cstdlib>
#include <math.h>

#include "math/library_gaps.h"
