// Copying by one lane.
#pragma once

#include "machine.h"

typedef uint64_t Pair __attribute__((vector_size(16), may_alias));
typedef uint64_t Word __attribute__((may_alias));

static void SOLO(copy)(char *to, const char *from, size_t bytes) {
  const char *end = from + bytes;
  size_t mismatch = (uintptr_t)to ^ (uintptr_t)from;
#define COPY_WHILE(Type, count, condition)                             \
  _Pragma("nounroll") while (condition) {                              \
    _Pragma("unroll") for (int i = 0; i < count; i++)                  \
      ((Type *)to)[i] = ((const Type *)from)[i];                       \
    to += count * sizeof(Type), from += count * sizeof(Type);          \
  }
  if (mismatch % sizeof(Word) == 0) {
    COPY_WHILE(char, 1, from != end && (uintptr_t)from % sizeof(Word));
    if (mismatch % sizeof(Pair) == 0) {
      COPY_WHILE(Word, 1, end - from >= 8 && (uintptr_t)from % sizeof(Pair));
      COPY_WHILE(Pair, 4, end - from >= 64);
    }
    COPY_WHILE(Word, 1, end - from >= 8);
  }
  COPY_WHILE(char, 1, from != end);
#undef COPY_WHILE
}

// Returns the length, without the zero.
INLINE size_t copy_string(char *to, const char *from, size_t most) {
  size_t length = 0;
#pragma nounroll
  for (char byte; length < most && (byte = from[length]); length++) to[length] = byte;
  return length;
}
