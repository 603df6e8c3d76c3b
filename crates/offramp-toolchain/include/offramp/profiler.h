/* Reading and clearing the records of `--profile` or `--trace`. See docs/profiler.md.
 *
 * Both calls wait for all devices, and return cudaErrorProfilerDisabled if the profiler is off. */
#ifndef OFFRAMP_PROFILER_H
#define OFFRAMP_PROFILER_H

#include <stdint.h>

#include "../driver_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Is told of one kernel's launches. Times are in seconds, and `__name` lasts until this returns. */
typedef void (*offrampKernelVisitor)(const char *__name, uint64_t __count, double __total,
                                     double __min, double __max, void *__user);

/* Visits each kernel, from the longest total down. */
cudaError_t offrampProfilerRead(offrampKernelVisitor __visit, void *__user);

/* Forgets the records and the peak of memory. The trace keeps what it has. */
cudaError_t offrampProfilerClear(void);

#ifdef __cplusplus
}
#endif

#endif
