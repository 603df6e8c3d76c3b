// The instructions that the client needs and C lacks.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "layout.h"  // Made from src/layout.rs.

#define INLINE static inline __attribute__((always_inline))
#define EXPORT __attribute__((weak))

// A function that waits only for the host or for other such functions, and works for any set of
// lanes. The CPU device knows the prefix: it runs them to their end one lane at a time, so that a
// kernel which may call one stays as fast as if it could not.
#define SOLO(name) __attribute__((noinline)) __offramp_solo_##name

// These three are for the host's memory, and cross the bus.
INLINE uint32_t load_relaxed(const uint32_t *word) {
  uint32_t value;
  __asm__ volatile("ld.relaxed.sys.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
  return value;
}

INLINE uint32_t load_acquire(const uint32_t *word) {
  uint32_t value;
  __asm__ volatile("ld.acquire.sys.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
  return value;
}

INLINE void store_release(uint32_t *word, uint32_t value) {
  __asm__ volatile("st.release.sys.u32 [%0], %1;" ::"l"(word), "r"(value) : "memory");
}

// Locks, and what they guard, are in device memory.
INLINE uint32_t load_on_device(const uint32_t *word) {
  uint32_t value;
  __asm__ volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
  return value;
}

INLINE void store_on_device(uint32_t *word, uint32_t value) {
  __asm__ volatile("st.relaxed.gpu.u32 [%0], %1;" ::"l"(word), "r"(value) : "memory");
}

INLINE _Bool try_lock(uint32_t *lock) {
  uint32_t before;
  __asm__ volatile("atom.acquire.gpu.exch.b32 %0, [%1], 1;" : "=r"(before) : "l"(lock) : "memory");
  return before == 0;
}

INLINE void unlock(uint32_t *lock) {
  __asm__ volatile("st.release.gpu.u32 [%0], 0;" ::"l"(lock) : "memory");
}

INLINE uint32_t lane(void) { return __nvvm_read_ptx_sreg_laneid(); }

INLINE uint32_t active_lanes(void) {
  uint32_t mask;
  __asm__ volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}

EXPORT struct Link *__offramp_link;

// One more turn of a wait, which starts with a delay of zero. Returns the next delay.
INLINE uint32_t pause(uint32_t nanoseconds) {
  __asm__ volatile("nanosleep.u32 %0;" ::"r"(nanoseconds) : "memory");
  if (nanoseconds < 4096) return nanoseconds + 1;
  return nanoseconds < 400000 ? nanoseconds + nanoseconds / 4 : nanoseconds;
}
