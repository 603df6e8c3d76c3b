// The device runtime: CUDA's calls for kernels that launch kernels.
//
// A call only adds an order to a list. The host carries the orders out once the grid has ended, one
// after another, which satisfies every stream and event that the grid could have made.
#pragma once

#include "heap.h"

enum {
  INVALID_VALUE = 1,
  NO_MEMORY = 2,
  INVALID_CONFIGURATION = 9,
  INVALID_DIRECTION = 21,
  TOO_DEEP = 65,
  TOO_MANY_PENDING = 69,
  NON_BLOCKING = 1,
  DISABLE_TIMING = 2,
  SOME_HANDLE = 16,
};

typedef struct {
  uint32_t x, y, z;
} Dim3;

EXPORT struct Orders __offramp_orders;

// The host prepares the list for each kernel that can reach this function.
EXPORT __attribute__((noinline)) struct Orders *__offramp_device_runtime(void) { return &__offramp_orders; }

INLINE uint8_t *last_error(struct Orders *orders) {
#define INDEX(outer, axis, index, count) \
  ((outer) * __nvvm_read_ptx_sreg_##count##_##axis() + __nvvm_read_ptx_sreg_##index##_##axis())
#define WITHIN(outer, index, count) INDEX(INDEX(INDEX(outer, z, index, count), y, index, count), x, index, count)
  return orders->errors + WITHIN(WITHIN((uint64_t)0, ctaid, nctaid), tid, ntid) % orders->threads;
#undef WITHIN
#undef INDEX
}

INLINE int conclude(int status) {
  if (status) {
    struct Orders *orders = __offramp_device_runtime();
    *last_error(orders) = status;
    orders->has_errors = 1;
  }
  return status;
}

INLINE struct Order *new_order(void) {
  struct Orders *orders = __offramp_device_runtime();
  uint64_t place = __atomic_fetch_add(&orders->count, 1, __ATOMIC_RELAXED);
  if (place >= orders->room) return conclude(TOO_MANY_PENDING), NULL;
  struct Order *order = (struct Order *)(orders->list + place * orders->stride);
  order->sort = ORDER_NOTHING;
  return order;
}

EXPORT int cudaPeekAtLastError(void) { return *last_error(__offramp_device_runtime()); }

EXPORT int cudaGetLastError(void) {
  uint8_t *place = last_error(__offramp_device_runtime()), status = *place;
  if (status) *place = 0;
  return status;
}

EXPORT void *cudaGetParameterBuffer(size_t align, size_t bytes) {
  struct Orders *orders = __offramp_device_runtime();
  if (bytes > orders->stride - sizeof(struct Order)) return conclude(INVALID_VALUE), NULL;
  struct Order *order = new_order();
  return order ? order + 1 : NULL;
}

EXPORT int cudaLaunchDevice(void *kernel, void *parameters, Dim3 grid, Dim3 block, uint32_t shared_bytes,
                            void *stream) {
  struct Order *order = parameters ? (struct Order *)parameters - 1 : new_order();
  if (!order) return TOO_MANY_PENDING;
  if (grid.x - 1 >= INT32_MAX || grid.y - 1 >= 65535 || grid.z - 1 >= 65535 || block.x - 1 >= 1024 ||
      block.y - 1 >= 1024 || block.z - 1 >= 64 || block.x * block.y * block.z > 1024)
    return conclude(INVALID_CONFIGURATION);
  if (!__offramp_device_runtime()->may_nest && (uint64_t)stream != TAIL_STREAM) return conclude(TOO_DEEP);
  *order = (struct Order){ORDER_LAUNCH,
                          (uint64_t)stream,
                          (uint64_t)kernel,
                          shared_bytes,
                          grid.x | (uint64_t)block.x << 32,
                          grid.y | (uint64_t)block.y << 32,
                          grid.z | (uint64_t)block.z << 32};
  return 0;
}

INLINE int order_rows(int sort, void *to, size_t to_pitch, uint64_t from, size_t from_pitch, size_t width,
                      size_t height, void *stream) {
  if (height > 1 && (width > to_pitch || width > from_pitch)) return conclude(INVALID_VALUE);
  struct Order *order = new_order();
  if (!order) return TOO_MANY_PENDING;
  *order = (struct Order){sort, (uint64_t)stream, (uint64_t)to, from, width, height, to_pitch, from_pitch};
  return 0;
}

EXPORT int cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                             size_t height, int direction, void *stream) {
  // Only between device memory, or by default.
  if (direction != 3 && direction != 4) return conclude(INVALID_DIRECTION);
  return order_rows(ORDER_COPY, to, to_pitch, (uint64_t)from, from_pitch, width, height, stream);
}

EXPORT int cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height, void *stream) {
  return order_rows(ORDER_FILL, to, pitch, (uint8_t)byte, pitch, width, height, stream);
}

EXPORT int cudaMemcpyAsync(void *to, const void *from, size_t bytes, int direction, void *stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, direction, stream);
}

EXPORT int cudaMemsetAsync(void *to, int byte, size_t bytes, void *stream) {
  return cudaMemset2DAsync(to, bytes, byte, bytes, 1, stream);
}

EXPORT int cudaMalloc(void **pointer, size_t bytes) {
  *pointer = malloc(bytes);
  return conclude(*pointer || !bytes ? 0 : NO_MEMORY);
}

EXPORT int cudaFree(void *pointer) { return free(pointer), 0; }

EXPORT int cudaGetDevice(int *device) { return *device = __offramp_device_runtime()->device, 0; }

EXPORT int cudaStreamCreateWithFlags(void **stream, uint32_t flags) {
  *stream = (void *)SOME_HANDLE;
  return conclude(flags == NON_BLOCKING ? 0 : INVALID_VALUE);
}

EXPORT int cudaEventCreateWithFlags(void **event, uint32_t flags) {
  *event = (void *)SOME_HANDLE;
  return conclude(flags == DISABLE_TIMING ? 0 : INVALID_VALUE);
}

INLINE int check_event(void *event, void *stream) {
  uint64_t number = (uint64_t)stream;
  int is_valid = event == (void *)SOME_HANDLE && number != TAIL_STREAM && number != FIRE_AND_FORGET_STREAM;
  return conclude(is_valid ? 0 : INVALID_VALUE);
}

EXPORT int cudaEventRecord(void *event, void *stream) { return check_event(event, stream); }
EXPORT int cudaStreamWaitEvent(void *stream, void *event, uint32_t flags) { return check_event(event, stream); }
EXPORT int cudaEventDestroy(void *event) { return check_event(event, NULL); }
EXPORT int cudaStreamDestroy(void *stream) { return conclude(stream == (void *)SOME_HANDLE ? 0 : INVALID_VALUE); }
