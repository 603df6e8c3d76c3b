/* For any kernel: results, assertions that leave the device usable, random numbers, and a launch
 * shape that fills the device. See docs/tasks.md. */
#ifndef OFFRAMP_TASK_H
#define OFFRAMP_TASK_H

#include "error.h"

#ifdef __cplusplus
extern "C" {
#endif

#define OFFRAMP_TASK_VERSION 1
#define OFFRAMP_TASK_RESULTS 32

typedef uint64_t offrampTask;

/* `version` is OFFRAMP_TASK_VERSION, which fixes what the program's kernels and the library share. */
cudaError_t offrampTaskCreate(uint32_t version, offrampTask *task);
cudaError_t offrampTaskDestroy(offrampTask task);
/* Stores the bytes of an offramp::TaskView, which is how kernels take a task. */
cudaError_t offrampTaskView(offrampTask task, void *view);
/* Starts the random numbers of that many threads afresh. Earlier views must not be used again. */
cudaError_t offrampTaskSeed(offrampTask task, uint64_t key, uint64_t threads);
/* Waits for the stream, fetches the results and any failure, and clears both. */
cudaError_t offrampTaskWait(offrampTask task, cudaStream_t stream, uint64_t results[OFFRAMP_TASK_RESULTS]);

/* A row of blocks that saturates the device, for a kernel with a grid-stride loop. */
cudaError_t offrampDefaultShape(const void *kernel, size_t shared_bytes, unsigned *blocks, unsigned *threads);

#ifdef __cplusplus
}
#if defined(__CUDA__) && __cplusplus >= 201703L
#include "task_templates.h"
#endif
#endif

#endif
