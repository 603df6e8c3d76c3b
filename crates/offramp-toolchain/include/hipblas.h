/* Where ROCm had it before release 6. */
#include "hipblas/hipblas.h"
