// AMD's built-ins and atomics, with 32 lanes.

#include "builtins.h"
