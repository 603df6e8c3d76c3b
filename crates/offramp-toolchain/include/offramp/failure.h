// How a thread records an error for the host and stops, leaving the device usable.
#pragma once

#include "shared_state.h"

// A function that waits only for others of its sort, and works for any set of lanes. The CPU device
// knows the prefix and calls them one lane at a time, which keeps their loops out of the kernel.
#define __OFFRAMP_SOLO extern "C" inline __device__ __attribute__((noinline))

namespace offramp::detail {

// Only the first thread to fail may fill in the record, so it is never a mixture.
__OFFRAMP_DEVICE bool claim(Failure *failure, uint32_t kind) { return atomicCAS(&failure->kind, 0u, kind) == 0; }

__OFFRAMP_SOLO void __offramp_solo_v1_fail(Failure *failure, uint32_t kind, uint32_t node, uint64_t a = 0,
                                           uint64_t b = 0, uint64_t c = 0, uint64_t d = 0) {
  if (!claim(failure, kind)) return;
  failure->node = node;
  uint64_t *arguments = failure->arguments;
  arguments[0] = a, arguments[1] = b, arguments[2] = c, arguments[3] = d;
}

__OFFRAMP_SOLO void __offramp_solo_v1_fail_assertion(Failure *failure, const char *text, const uint64_t *arguments,
                                                     uint32_t words) {
  if (!claim(failure, FAILED_ASSERTION)) return;
#pragma nounroll
  for (uint32_t i = 0; i < words; ++i) failure->arguments[i] = arguments[i];
  for (uint32_t i = 0; i < sizeof failure->text && text[i]; ++i) failure->text[i] = text[i];
}

[[noreturn]] __OFFRAMP_DEVICE void stop_thread() { __nvvm_exit(); }

}  // namespace offramp::detail
