/* Sharing with OpenGL, which offramp cannot do. Programs include this whether or not they draw. */
#pragma once

#define __CUDA_GL_INTEROP_H__

#include "cuda_runtime_api.h"

typedef enum cudaGLDeviceList {
  cudaGLDeviceListAll = 1,
  cudaGLDeviceListCurrentFrame,
  cudaGLDeviceListNextFrame
} cudaGLDeviceList;

/* Each passes on the refusal of another call, so that it becomes the last error. */
#pragma GCC system_header
#define __OFFRAMP_REFUSE(__name, ...) \
  static __inline__ cudaError_t __name(__VA_ARGS__) { return cudaGraphicsUnregisterResource(NULL); }
__OFFRAMP_REFUSE(cudaGLGetDevices, unsigned *__count, int *__devices, unsigned __room, cudaGLDeviceList __list)
__OFFRAMP_REFUSE(cudaGLSetGLDevice, int __device)
__OFFRAMP_REFUSE(cudaGraphicsGLRegisterBuffer, cudaGraphicsResource_t *__resource, unsigned __buffer, unsigned __flags)
__OFFRAMP_REFUSE(cudaGraphicsGLRegisterImage, cudaGraphicsResource_t *__resource, unsigned __image, unsigned __target,
                 unsigned __flags)
#undef __OFFRAMP_REFUSE
