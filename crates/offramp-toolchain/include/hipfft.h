/* Where ROCm had it before release 6. */
#include "hipfft/hipfft.h"
