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

/* No node is to blame for a failure, and the log stays empty. */
static __inline__ cudaError_t __offramp_former_instantiate(cudaGraphExec_t *executable,
                                                           cudaGraph_t graph,
                                                           cudaGraphNode_t *culprit, char *log,
                                                           size_t room) {
  if (culprit) *culprit = NULL;
  if (log && room) *log = 0;
  return cudaGraphInstantiate(executable, graph, 0);
}

static __inline__ cudaError_t __offramp_former_update(cudaGraphExec_t executable, cudaGraph_t graph,
                                                      cudaGraphNode_t *culprit,
                                                      cudaGraphExecUpdateResult *result) {
  cudaGraphExecUpdateResultInfo info;
  cudaError_t status = cudaGraphExecUpdate(executable, graph, &info);
  if (culprit) *culprit = info.errorNode;
  if (result) *result = info.result;
  return status;
}
