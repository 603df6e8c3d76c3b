// The rest of <stdlib.h>: allocation, sorting, arithmetic and random numbers.
#pragma once

#include <inttypes.h>

#include "common.h"

PUBLIC void *calloc(size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes)) return errno = ENOMEM, NULL;
  void *memory = malloc(bytes);
  return memory ? memset(memory, 0, bytes) : NULL;
}

PUBLIC void *realloc(void *memory, size_t bytes) {
  if (!memory) return malloc(bytes);
  size_t room = __offramp_usable_size(memory);
  if (bytes <= room && bytes >= room / 2) return memory;
  // Room to spare keeps a series of small steps linear.
  void *moved = bytes > room && bytes < room + room / 2 ? malloc(room + room / 2) : NULL;
  if (!moved && !(moved = malloc(bytes))) return NULL;
  memcpy(moved, memory, least(room, bytes));
  free(memory);
  return moved;
}

PUBLIC void *aligned_alloc(size_t alignment, size_t bytes) {
  if (__builtin_popcountll(alignment) != 1) return errno = EINVAL, NULL;
  return __offramp_aligned_alloc(alignment, bytes);
}

PUBLIC int posix_memalign(void **place, size_t alignment, size_t bytes) {
  if (alignment < sizeof(void *) || __builtin_popcountll(alignment) != 1) return EINVAL;
  void *memory = __offramp_aligned_alloc(alignment, bytes);
  return memory ? *place = memory, 0 : ENOMEM;
}

PUBLIC void *memalign(size_t alignment, size_t bytes) { return aligned_alloc(alignment, bytes); }
PUBLIC size_t memalignment(const void *memory) { return (uintptr_t)memory & -(uintptr_t)memory; }

typedef int (*Comparison)(const void *, const void *);
typedef int (*ComparisonWith)(const void *, const void *, void *);

// Only one of the two functions is given.
#define COMPARE(a, b) (compare ? compare(a, b) : compare_with(a, b, extra))
#define ORDER Comparison compare, ComparisonWith compare_with, void *extra

static void sort_by_insertion(char *first, char *end, size_t size, ORDER) {
  for (char *next = first + size; next < end; next += size)
    for (char *at = next; at > first && COMPARE(at - size, at) > 0; at -= size)
      for (char *a = at - size, *b = at, byte; a < at; a++, b++) byte = *a, *a = *b, *b = byte;
}

// A merge sort, so that equal elements keep their order as they do on the host.
__attribute__((always_inline)) static void sort(void *base, size_t count, size_t size, ORDER) {
  size_t bytes = count * size;
  char *spare = count > 4 ? malloc(bytes) : NULL, *from = base, *to = spare;
  if (!spare) return sort_by_insertion(from, from + bytes, size, compare, compare_with, extra);
  for (size_t run = size; run < bytes; run *= 2) {
    for (size_t out = 0; out < bytes;) {
      size_t left = out, middle = least(out + run, bytes), right = middle, end = least(middle + run, bytes);
      for (; out < end; out += size) {
        bool takes_left = right == end || (left < middle && COMPARE(from + left, from + right) <= 0);
        memcpy(to + out, from + (takes_left ? left : right), size);
        left += takes_left ? size : 0, right += takes_left ? 0 : size;
      }
    }
    char *sorted = to;
    to = from, from = sorted;
  }
  if (from != base) memcpy(base, from, bytes);
  free(spare);
}

PUBLIC void qsort(void *base, size_t count, size_t size, Comparison compare) { sort(base, count, size, compare, NULL, NULL); }

PUBLIC void qsort_r(void *base, size_t count, size_t size, ComparisonWith compare, void *extra) {
  sort(base, count, size, NULL, compare, extra);
}

PUBLIC void *bsearch(const void *key, const void *base, size_t count, size_t size, Comparison compare) {
  for (size_t low = 0, high = count; low < high;) {
    size_t middle = low + (high - low) / 2;
    char *element = (char *)base + middle * size;
    int order = compare(key, element);
    if (order == 0) return element;
    if (order < 0) high = middle;
    else low = middle + 1;
  }
  return NULL;
}

#define ARITHMETIC(prefix, Type)                                       \
  PUBLIC Type prefix##abs(Type x) { return x < 0 ? -x : x; }           \
  PUBLIC prefix##div_t prefix##div(Type x, Type y) { return (prefix##div_t){x / y, x % y}; }
ARITHMETIC(, int)
ARITHMETIC(l, long)
ARITHMETIC(ll, long long)
ARITHMETIC(imax, intmax_t)

// The additive generator that the GNU C library uses, so that a seed gives the same numbers.
enum { LAG = 31, SHORT_LAG = 3, WARM_UP = 310 };
static uint32_t history[LAG], drawn;

static uint32_t draw(void) {
  uint32_t oldest = drawn % LAG;
  drawn = LAG + oldest + 1;
  return history[(oldest + SHORT_LAG) % LAG] += history[oldest];
}

PUBLIC void srand(unsigned seed) {
  int64_t value = history[0] = seed ?: 1;
  for (int i = 1; i < LAG; i++) {
    value = (int32_t)value * 16807ll % INT32_MAX;
    history[i] = value += value < 0 ? INT32_MAX : 0;
  }
  drawn = LAG;
  for (int i = 0; i < WARM_UP; i++) draw();
}

PUBLIC int rand(void) {
  if (!drawn) srand(1);
  return draw() >> 1;
}

PUBLIC void srandom(unsigned seed) { srand(seed); }
PUBLIC long random(void) { return rand(); }

PUBLIC int rand_r(unsigned *seed) {
  int result = 0;
  for (int i = 0; i < 3; i++) result = result << 10 ^ (*seed = *seed * 1103515245 + 12345) >> 16 & (i ? 1023 : 2047);
  return result;
}

// POSIX's generator of 48 bits.
static unsigned short state48[3];

static uint64_t draw48(unsigned short state[3]) {
  uint64_t next = (state[0] | (uint64_t)state[1] << 16 | (uint64_t)state[2] << 32) * 0x5deece66d + 11;
  state[0] = next, state[1] = next >> 16, state[2] = next >> 32;
  return next & 0xffffffffffff;
}

PUBLIC void srand48(long seed) { state48[0] = 0x330e, state48[1] = seed, state48[2] = seed >> 16; }
PUBLIC double erand48(unsigned short state[3]) { return draw48(state) * 0x1p-48; }
PUBLIC double drand48(void) { return draw48(state48) * 0x1p-48; }
PUBLIC long lrand48(void) { return draw48(state48) >> 17; }
PUBLIC long mrand48(void) { return (int32_t)(draw48(state48) >> 16); }
