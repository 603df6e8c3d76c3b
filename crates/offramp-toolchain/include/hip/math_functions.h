/* The math library comes with the runtime. */
#pragma once

#include "hip_runtime.h"
