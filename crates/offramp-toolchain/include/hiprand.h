/* Where ROCm had it before release 6. */
#include "hiprand/hiprand.h"
