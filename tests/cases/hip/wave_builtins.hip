// AMD's built-ins and atomics, with 64 lanes.
// run: --offload-arch=gfx908

#include "builtins.h"
