/* Where ROCm had it before release 6. */
#include "hipsparse/hipsparse.h"
