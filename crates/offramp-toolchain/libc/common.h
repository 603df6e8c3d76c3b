#pragma once

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A program may define any of the library's functions itself.
#define PUBLIC __attribute__((weak))

// Defines `name(parameters, ...)` as a call that uses its `list`.
#define VARIADIC(name, parameters, last, call) \
  PUBLIC int name parameters {                 \
    va_list list;                              \
    va_start(list, last);                      \
    int result = call;                         \
    va_end(list);                              \
    return result;                             \
  }

// The host-call client's.
void __offramp_strerror(int number, char *text, size_t size);
int64_t __offramp_nanoseconds(int clock);
void *__offramp_aligned_alloc(size_t alignment, size_t bytes);
size_t __offramp_usable_size(void *memory);

// A lock that its owner may take again. Zeros make one that is free.
typedef struct {
  uint64_t owner, depth;
} Lock;

void __offramp_lock(Lock *lock);
void __offramp_unlock(Lock *lock);

static inline size_t least(size_t a, size_t b) { return a < b ? a : b; }

// Tells the device that a loop is waiting for another thread.
static inline void relax(void) { __asm__ volatile("nanosleep.u32 256;"); }

// 36 if it is no digit in any base.
static inline unsigned digit_value(int character) {
  if ((unsigned)(character - '0') < 10) return character - '0';
  return (unsigned)((character | 32) - 'a') < 26 ? (character | 32) - 'a' + 10 : 36;
}
