/* The device functions come with the runtime. */
#pragma once

#include "hip_runtime.h"
