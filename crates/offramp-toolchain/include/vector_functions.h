/* The make_ functions, which are defined with their types. */
#pragma once

#include "vector_types.h"
