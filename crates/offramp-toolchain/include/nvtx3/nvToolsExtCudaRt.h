/* NVTX's names for the runtime's objects. Only a stream's is shown: it names its track. */
#pragma once

#include "../driver_types.h"
#include "nvToolsExt.h"

__OFFRAMP_NVTX_TEXT(void, , nvtxNameCudaStream, cudaStream_t __stream, const)
__OFFRAMP_NVTX_TEXT(void, , nvtxNameCudaDevice, int __device, const)
__OFFRAMP_NVTX_TEXT(void, , nvtxNameCudaEvent, cudaEvent_t __event, const)

#define nvtxNameCudaStream __OFFRAMP_NVTX_USUAL(nvtxNameCudaStream)
#define nvtxNameCudaDevice __OFFRAMP_NVTX_USUAL(nvtxNameCudaDevice)
#define nvtxNameCudaEvent __OFFRAMP_NVTX_USUAL(nvtxNameCudaEvent)
