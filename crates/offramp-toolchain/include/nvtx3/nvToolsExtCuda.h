/* NVTX's names for the driver's objects. Only a stream's is shown: it names its track. */
#pragma once

#include "../cuda.h"
#include "nvToolsExt.h"

__OFFRAMP_NVTX_TEXT(void, , nvtxNameCuStream, CUstream __stream, const)
__OFFRAMP_NVTX_TEXT(void, , nvtxNameCuDevice, CUdevice __device, const)
__OFFRAMP_NVTX_TEXT(void, , nvtxNameCuContext, CUcontext __context, const)
__OFFRAMP_NVTX_TEXT(void, , nvtxNameCuEvent, CUevent __event, const)

#define nvtxNameCuStream __OFFRAMP_NVTX_USUAL(nvtxNameCuStream)
#define nvtxNameCuDevice __OFFRAMP_NVTX_USUAL(nvtxNameCuDevice)
#define nvtxNameCuContext __OFFRAMP_NVTX_USUAL(nvtxNameCuContext)
#define nvtxNameCuEvent __OFFRAMP_NVTX_USUAL(nvtxNameCuEvent)
