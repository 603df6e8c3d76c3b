/* The runtime's types and the vector types. */
#pragma once

#include "driver_types.h"
#include "vector_types.h"
