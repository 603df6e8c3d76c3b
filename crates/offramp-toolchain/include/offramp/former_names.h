/* What earlier releases of CUDA called things, and the forms that some calls had. */
#pragma once

#include "../cuda_runtime_api.h"

#define cudaThreadGetLimit cudaDeviceGetLimit
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadGetCacheConfig cudaDeviceGetCacheConfig
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig
#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo
#define cudaStreamAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define cudaStreamAttributeSynchronizationPolicy cudaLaunchAttributeSynchronizationPolicy
#define cudaStreamAttributePriority cudaLaunchAttributePriority

/* Every device has doubles, so there is nothing to convert. */
static __inline__ cudaError_t cudaSetDoubleForDevice(double *__value) { return (void)__value, cudaSuccess; }
static __inline__ cudaError_t cudaSetDoubleForHost(double *__value) { return (void)__value, cudaSuccess; }

/* No node is to blame for a failure, and the log stays empty. */
static __inline__ cudaError_t __offramp_former_instantiate(cudaGraphExec_t *__executable,
                                                           cudaGraph_t __graph,
                                                           cudaGraphNode_t *__culprit, char *__log,
                                                           size_t __room) {
  if (__culprit) *__culprit = NULL;
  if (__log && __room) *__log = 0;
  return cudaGraphInstantiate(__executable, __graph, 0);
}

static __inline__ cudaError_t __offramp_former_update(cudaGraphExec_t __executable,
                                                      cudaGraph_t __graph,
                                                      cudaGraphNode_t *__culprit,
                                                      cudaGraphExecUpdateResult *__result) {
  cudaGraphExecUpdateResultInfo __info;
  cudaError_t __status = cudaGraphExecUpdate(__executable, __graph, &__info);
  if (__culprit) *__culprit = __info.errorNode;
  if (__result) *__result = __info.result;
  return __status;
}
