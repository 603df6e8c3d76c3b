/* Where this header was before version 3 of NVTX. */
#include "nvtx3/nvToolsExtCudaRt.h"
